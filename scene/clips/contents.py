"""What an action of Footfall's holds, and whether a new bake may write over it."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy

from ..keys.fcurves import (
    Curve,
    SavedCurve,
    add_saved,
    fcurves_of,
    has_points,
    read_curve,
    save_fcurve,
    write_curves,
)
from ..keys.layers import is_played_elsewhere, playing_strips
from ..keys.markers import Marker, baked_markers
from ..keys.motion import is_object_path
from ..keys.prints import keys_print, route_print
from ..keys.records import FORMAT, KEY, details_of
from ..recent import held, hold
from .draft import Draft


class Contents(NamedTuple):
    curves: list[Curve]
    carried: list[SavedCurve]  # the user's keys that move the rig
    markers: list[Marker]
    span: tuple[float, ...]
    stamp: dict[str, Any]


def replaceable(
    draft: Draft,
    obj: bpy.types.Object,
    versions: list[bpy.types.Action],
    kept: list[SavedCurve],
) -> tuple[bpy.types.Action | None, Contents | None, list[Marker]]:
    """Return the earlier bake that can be replaced with no loss to the user, what it holds, and their markers in it.

    `kept` are their keys that go on into the clip. Edited markers make an action theirs,
    unless it plays in a strip: that has to follow the bake, so there the markers are kept beside the new ones.
    """
    for action in reversed([each for each in versions if each not in draft.spared]):
        stamp = action[KEY]
        if stamp.get("action") != action.name or action.library or action.override_library or stamp["format"] > FORMAT:
            continue
        if not kept and (old := _as_last_tick_left_it(action)) and not is_played_elsewhere(action, obj):
            return action, old, []
        curves, carried, copied = [], [], set(details_of(action).get("copied", ()))
        unedited = (route_print(kept), *([stamp["route"]] if copied else ()))
        for fcurve in fcurves_of(action):
            path = fcurve.data_path
            if obj == draft.armature and (is_object_path(path) or draft.carries(path) or path in copied):
                carried.append(save_fcurve(fcurve))
            elif curve := read_curve(fcurve):
                curves.append(curve)
            else:
                break
        else:
            planned = baked_markers(action)
            markers = [(marker.name, marker.frame) for marker in action.pose_markers]
            in_strip = any(strip.action == action for strip in playing_strips(obj))
            if (
                keys_print(curves, planned) == stamp["keys"]
                and (not carried or route_print(carried) in unedited)
                and (in_strip or sorted(markers) == sorted(planned))
                and not is_played_elsewhere(action, obj)
            ):
                old = Contents(curves, carried, markers, action.frame_range[:], stamp.to_dict())
                return action, old, [marker for marker in markers if marker not in planned]
    return None, None, []


def _as_last_tick_left_it(action: bpy.types.Action) -> Contents | None:
    """Return what a drag wrote a moment ago, if its keys are still there. The first tick has looked at all else."""
    old: Contents | None = held(("contents", action.session_uid), lambda: None)
    if not old or old.carried or old.markers != baked_markers(action):
        return None
    is_same = [(marker.name, marker.frame) for marker in action.pose_markers] == old.markers
    return old if is_same and has_points(fcurves_of(action), old.curves) else None


def fill(action: bpy.types.Action, owner: str, contents: Contents, old: Contents | None = None) -> None:
    write_curves(action, owner, contents.curves, old=old.curves if old else ())
    add_saved(action, owner, contents.carried)
    hold(("contents", action.session_uid), contents)
    if not old or old.markers != contents.markers:
        for marker in list(action.pose_markers):
            action.pose_markers.remove(marker)
        for name, frame in contents.markers:
            action.pose_markers.new(name).frame = frame
    action.frame_range = contents.span
    action[KEY] = contents.stamp
