"""A gait's family: its loops in other directions and its arcs, which keep pace with its forward loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .full_set import WAYS, Entry

PACE = ("speed", "stride", "cycle_time")
GAIT_SPEEDS = {"Run": "run_speed", "Sprint": "sprint_speed"}
_SPRINT = 1.5  # Times a run's speed that was set, for a sprint's that was not. Tuned.
_HEADS = {
    **{gait + way: gait for gait in ("Walk", "Run", "Sprint", "CrouchWalk") for way in (*WAYS, "ArcLeft", "ArcRight")},
    **{f"Strafe{way}": "Walk" for way in WAYS},
}


def in_families(clips: Sequence[Entry], walk: Mapping[str, Any]) -> list[Entry]:
    """Return the clips, with the pace of its family on each that has none of its own.

    `walk` holds the rig's settings. Of two clips with one name, the first is the one that others follow.
    """
    heads = {entry["name"]: entry for entry in reversed(clips)}
    given = {gait: _has_pace(heads.get(gait, {})) for gait in (*GAIT_SPEEDS, "Walk", "CrouchWalk")}
    speeds = {"Walk": _speed(heads["Walk"] if given["Walk"] else walk)}
    for gait, slower, factor in (("Run", "Walk", None), ("Sprint", "Run", _SPRINT), ("CrouchWalk", "Walk", None)):
        head = heads.get(gait, {})
        factor = head.get("speed_factor") if gait == "CrouchWalk" else factor
        following = factor * speed if factor and (speed := speeds[slower]) else None
        speeds[gait] = _speed(head) if given[gait] else walk.get(GAIT_SPEEDS.get(gait, "")) or following

    def paced(entry: Entry) -> Entry:
        name, gait = entry["name"], _HEADS.get(entry["name"], entry["name"])
        if _has_pace(entry) or name == "Walk" or gait not in speeds or entry.get("motion", "cycle") != "cycle":
            return entry
        head = heads.get(gait, {})
        if name == gait:
            return {**entry, "speed": speeds[gait]} if speeds[gait] else entry
        if not entry.get("direction") and (given[gait] or (gait == "Walk" and _has_pace(walk))):
            return {**entry, **{key: head[key] for key in PACE if key in head}}
        if speeds[gait]:
            return {"forward_speed": speeds[gait], **entry}
        return {**{key: head[key] for key in ("speed_factor",) if key in head}, **entry}

    return [paced(entry) for entry in clips]


def _has_pace(values: Mapping[str, Any]) -> bool:
    return any(values.get(name) for name in PACE)


def _speed(values: Mapping[str, Any]) -> float | None:
    speed, stride, seconds = map(values.get, PACE)
    return speed or (stride / seconds if stride and seconds else None)
