"""Marks on the timeline: each has a marker, which retimes it, and the keys round it move with it.

A mark remembers the frame that its marker was last seen on, and the frame that the keys were made for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...core.math import Array
from ...core.settings.declare import is_finite
from ..keys.fcurves import active_action, fcurves_of
from ..keys.layers import blends
from ..keys.records import details_of
from ..ownership.actions import own_clips
from ..ownership.movers import carriers_of
from ..ownership.polish import layers_of
from ..stored_settings import route_inputs, stored_section
from .director import director_of
from .marks import marks_of

FRAMES = ("frame", "shown", "keyed_for")  # These properties of a mark are frames of the scene.
STAY = "stay"  # This one is how many frames the creature stayed at the mark in the last bake.
LOCK = "lock"  # This stored section has the name of a rig's locked clip, and its last locked frame.
CARRY = "Footfall Carry"  # The name of the constraint by which a rig carries an object.
_MARKERS = "footfall_markers"  # This property of a path has the name of each of its marks' markers.


def follow_timeline(path: Any) -> None:
    """Bring a path's marks, their markers and the keys of the rigs that walk it into agreement."""
    if not isinstance(path, Object) or path.library or path.type == "ARMATURE":
        return
    marks: list[Any] = marks_of(path)
    marks = [each for each in marks if not each.library and is_finite(each.get("frame"))]
    markers = _markers(path, marks)
    for mark, marker in zip(marks, markers, strict=True):
        if marker and marker.frame != mark.get("shown", marker.frame):
            mark["timed"], mark["frame"] = True, marker.frame
        if mark.get("timed"):
            _show(path, mark, round(mark["frame"]))
    timed = sorted((each for each in marks if each.get("timed")), key=lambda each: each.get("keyed_for", each["shown"]))
    old, new = np.array([(each.get("keyed_for", each["shown"]), each["shown"]) for each in timed]).reshape(-1, 2).T
    if (np.diff(new) <= 0).any():  # The bake refuses marks that are out of order, and the keys wait until they are not.
        return
    moved = np.where([each.get("move_keys", True) for each in timed], new, old)
    if (moved != old).any():
        for rig in [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and not obj.library]:
            _move_keys(rig, path, old, moved, np.array([each.get(STAY, 0) for each in timed]))
    for mark in timed:
        _set(mark, "keyed_for", mark["shown"])


def note_arrival(path: Object, mark: Any, frame: int, stay: int) -> None:
    """Note when a bake reached a mark, and for how many frames it stayed. One without a frame of its own shows that."""
    if not (path.library or mark.library):
        _set(mark, STAY, stay)
        if not mark.get("timed"):
            _show(path, mark, frame)
            _set(mark, "keyed_for", frame)


def timeline_print(path: Any) -> tuple[Any, ...]:
    """Return a value that changes whenever `follow_timeline` may have something to do."""
    marks: list[Any] = marks_of(path)
    frames = [(each.name, each.get("timed"), each.get("frame")) for each in marks]
    return *frames, *((each.name, each.frame) for each in bpy.context.scene.timeline_markers)


def _markers(path: Any, marks: Sequence[Any]) -> list[Any]:
    """Return each mark's marker or None, and remove those of marks that were deleted or renamed."""
    markers, own = bpy.context.scene.timeline_markers, path.get(_MARKERS, {})
    for name in [name for name in own if name not in [mark.name for mark in marks]]:
        if marker := markers.get(own[name]):
            markers.remove(marker)
        del own[name]
    return [markers.get(own[mark.name]) if mark.name in own else None for mark in marks]


def _show(path: Any, mark: Any, frame: int) -> None:
    markers, name = bpy.context.scene.timeline_markers, path.get(_MARKERS, {}).get(mark.name)
    if not (name and (marker := markers.get(name))):
        marker = markers.new(f"{mark.name} on {path.name}" if mark.name in markers else mark.name, frame=frame)
        marker.select = False
        path[_MARKERS] = {**path.get(_MARKERS, {}), mark.name: marker.name}
    if marker.frame != frame:
        marker.frame = frame
    _set(mark, "shown", frame)


def _set(mark: Any, name: str, value: int) -> None:
    if mark.get(name) != value:
        mark[name] = value


def _move_keys(rig: Object, path: Object, old: Array, new: Array, stays: Array) -> None:
    """Keys move with a mark for as long as the creature stays there, and are spread evenly between marks."""
    start = max(bpy.context.scene.frame_start, stored_section(rig, LOCK).get("last", -np.inf))
    if not (later := np.minimum(old, new) > start).any():
        return
    old, new, stays = old[later], new[later], stays[later]
    stays = np.minimum(stays, np.append(np.minimum(np.diff(old), np.diff(new)) - 1, np.inf)).clip(0)
    knots = np.append(start, np.column_stack([old, old + stays]))
    for curve in dict.fromkeys(_curves(rig, path)):
        keys = list(curve.keyframe_points)
        frames = np.array([key.co[0] for key in keys])
        shifts = np.interp(frames, knots, np.append(0, (new - old).repeat(2)))
        shifts = shifts.round() if (np.diff(frames + shifts.round()) > 0).all() else shifts
        for key, shift in zip(keys, shifts.tolist(), strict=True):
            key.co[0], key.handle_left[0], key.handle_right[0] = (
                each[0] + shift for each in (key.co, key.handle_left, key.handle_right)
            )
        curve.update()
        curve.id_data.update_tag()


def _curves(rig: Object, path: Object) -> Iterator[FCurve]:
    """Yield the curves of a rig that walks this path: its keyed settings, its polish, and when it carries things."""

    def walks(action: Any) -> bool:
        return any(
            each[:2] == ["path", path.name] for each in (details_of(action).get("inputs") or {}).get("sources", ())
        )

    clips = list(filter(walks, own_clips(rig).values()))
    if not clips and route_inputs(rig).get("path") != path:
        return
    director = director_of(rig)
    actions = [active_action(director)] if director else []
    actions += [each.action for clip in clips for each in layers_of(rig, clip).players if blends(each)]
    for action in actions:
        yield from fcurves_of(action) if action and not action.library else ()
    for obj in bpy.context.scene.objects:
        if CARRY in obj.constraints and rig in carriers_of([obj]):
            influence = obj.constraints[CARRY].path_from_id("influence")
            yield from (each for each in fcurves_of(active_action(obj), obj) if each.data_path == influence)
