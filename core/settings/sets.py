"""A locomotion set: a list of clips, each a name and the settings in which it differs from the rig's walk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import SettingError
from . import Settings
from .cycle import LOOP_TO_LOOP
from .declare import is_text, shown
from .families import PACE
from .full_set import Entry
from .names import folded
from .reading import setting_values

IDLE = "Idle"
WALK = "Walk"
RUN = "Run"
FALL = "Fall"
DEFAULT_SET: tuple[Entry, ...] = (
    {"name": "Idle", "motion": "idle"},
    {"name": WALK},
    {"name": "Run", "gait": "run"},
    {"name": "WalkBack", "direction": 180.0},
    {"name": "StrafeLeft", "direction": 90.0},
    {"name": "StrafeRight", "direction": -90.0},
    {"name": "TurnLeft", "motion": "turn", "direction": 90.0},
    {"name": "TurnRight", "motion": "turn", "direction": -90.0},
    {"name": "Start", "motion": "start"},
    {"name": "Stop", "motion": "stop"},
)
MOST_CLIPS = 200  # Clips in a set, which is over four times the full set.

_BETWEEN_LOOPS = {
    "start": (IDLE, WALK),
    "stop": (WALK, IDLE),
    "transition": (WALK, RUN),
    "pivot": (RUN, RUN),
    "leap": (RUN, RUN),
}
_ENDS = ("from_clip", "to_clip")
_JUMP = ("jump_height", "jump_distance", "jump_part")
_TRAVEL = ("motion", "idle_kind", "direction", "turn_rate", "turn_angle", *_JUMP, *_ENDS)
_FOOTFALL = ("duty_factor", "phase_spacing", "side_offset", "leg_phases", "leg_duty_factors")


def checked_set(clips: Sequence[Mapping[str, Any] | str], known: Sequence[Entry] = DEFAULT_SET) -> list[Entry]:
    """The list in its stored form. A bare name stands for the clip of that name in `known`."""
    if not isinstance(clips, list | tuple) or not 0 < len(clips) <= MOST_CLIPS:
        raise SettingError(f'A set is a list of 1 to {MOST_CLIPS} clips, such as [{{"name": "Jog", "speed": 2}}].')
    entries = [_checked_entry(_named(clip, known) if isinstance(clip, str) else clip) for clip in clips]
    names = [entry["name"] for entry in entries]
    for name in names:
        if names.count(name) > 1:
            raise SettingError(f"The set has two clips named '{name}'. Rename one of them.")
    return entries


def set_values(entries: Sequence[Entry], walk: Mapping[str, Any], known: Sequence[Entry] = ()) -> list[dict[str, Any]]:
    """The settings of each clip, given those of the rig's forward walk. None means automatic.

    Style and character carry over to every clip. The walk's pace and footfall pattern carry over
    only where they still make sense: a run at the walk's speed would not be a run. A one-shot takes the settings
    of the clip that it must join, which is looked for in the set and then among the `known` ones.
    """
    values = []
    for entry in entries:
        ends = neighbours(entry)
        own = _found(ends[entry["motion"] != "stop"], [*entries, *known]) if ends else None
        if own is None or entry["motion"] not in _BETWEEN_LOOPS:
            values.append(_clip_values(entry, walk))
        elif entry.keys() & {"gait", *PACE, *_TRAVEL} <= {"motion", *_ENDS}:
            values.append({**_clip_values(own, walk), **dict(zip(_ENDS, ends or ())), **entry})
        else:
            values.append({**_clip_values(entry, _clip_values(own, walk)), **dict(zip(_ENDS, ends or ()))})
    return values


def neighbours(values: Mapping[str, Any]) -> tuple[str, str] | None:
    """Return the names of the clips that a one-shot on a level floor begins and ends on."""
    motion, part = values.get("motion"), values.get("jump_part") or "whole"
    if motion == "jump" and part != "fall":
        usual = (FALL if part == "land" else IDLE, FALL if part == "start" else IDLE)
    elif motion == "turn" and values.get("turn_angle"):
        usual = (IDLE, IDLE)
    elif motion in _BETWEEN_LOOPS:
        usual = _BETWEEN_LOOPS[motion]
    else:
        return None
    return values.get("from_clip") or usual[0], values.get("to_clip") or usual[1]


def other_end(entry: Entry, clips: Sequence[Entry], walk: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return the settings of the idle that a one-shot joins, or of the loop that a transition leaves."""
    if not (ends := neighbours(entry)):
        return None
    motion = entry["motion"]
    own, other = ends if motion == "stop" or entry.get("jump_part") == "land" else ends[::-1]
    if motion in _BETWEEN_LOOPS:
        _require_motion(entry, _named(own, clips), "cycle")
    values = _clip_values(
        _require_motion(entry, _named(other, clips), "cycle" if motion in LOOP_TO_LOOP else "idle"), walk
    )
    # What the one-shot sets for its body, such as a crouch, holds while it stands too.
    body = {name: value for name, value in entry.items() if name not in ("gait", *PACE, *_TRAVEL, *_FOOTFALL)}
    return values if motion in LOOP_TO_LOOP else {**values, **body}


def _require_motion(entry: Entry, neighbour: Entry, motion: str) -> Entry:
    if neighbour.get("motion", "cycle") != motion:
        kind = "an idle" if motion == "idle" else "a travelling loop"
        raise SettingError(f"'{entry['name']}' must join {kind} there, and '{neighbour['name']}' is not one.")
    return neighbour


def _clip_values(entry: Entry, walk: Mapping[str, Any]) -> dict[str, Any]:
    dropped, aside = list(_TRAVEL), entry.get("direction", 0) % 360
    if "gait" in entry:
        dropped += [*PACE, *_FOOTFALL]
    elif entry.get("motion") == "idle" or any(name in entry for name in (*PACE, "speed_factor")):
        dropped += PACE
    elif entry.get("motion") == "turn" or "forward_speed" in entry or (aside and not walk.get("one_speed")):
        dropped += ["speed", "stride"]
    elif aside and walk.get("speed"):
        dropped += ["stride", "cycle_time"]
    return {**walk, **dict.fromkeys(dropped), **entry}


def _found(name: str, known: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in known if folded(entry["name"]) == folded(name.strip())), None)


def _named(name: str, known: Sequence[Entry]) -> Entry:
    if entry := _found(name, known):
        return entry
    names = ", ".join(dict.fromkeys(entry["name"] for entry in known))
    raise SettingError(f"The set has no clip named {shown(name)}. It has: {names}.")


def _checked_entry(clip: Mapping[str, Any]) -> Entry:
    table = setting_values(clip) if isinstance(clip, Mapping) else {}
    if not is_text(table.get("name")) or not table["name"].strip():
        raise SettingError(f"Each clip of a set needs a name, and {shown(clip)} has none.")
    values = {name: value for name, value in table.items() if value is not None}
    try:
        settings = Settings.of(**values)
    except SettingError as error:
        raise SettingError(f"Clip '{table['name']}': {error}") from error
    return {name: getattr(settings, name) for name in values}
