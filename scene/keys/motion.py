"""The armature object's own motion, which a walk along a route has to allow for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..state import AT_REST, DELTAS, read_array
from .fcurves import active_action, fcurves_of
from .paths import keyed_paths

_CHANNELS = {*AT_REST, *DELTAS}


def is_object_path(path: str) -> bool:
    """Return whether a curve with this path moves the object rather than a bone."""
    return path in _CHANNELS or path.startswith("constraints[")


def object_fcurves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Return the curves of the active action that move the object itself."""
    return [fcurve for fcurve in fcurves_of(active_action(obj), obj) if is_object_path(fcurve.data_path)]


def is_keyed_to_travel(obj: bpy.types.Object, distance: float) -> bool:
    if "location" not in keyed_paths(filter(None, [active_action(obj)])):
        return False
    keys = (fcurve.keyframe_points for fcurve in object_fcurves(obj) if fcurve.data_path == "location")
    return any(len(points) > 1 and np.ptp(read_array(points, "co", 2)[:, 1]) > distance for points in keys)


def animated_range(obj: bpy.types.Object, carriers: Iterable[bpy.types.Object] = ()) -> tuple[int, float]:
    """Return the range of the object's keys; with the scene's range too, if something else may move it.

    It lasts as long as any of the `carriers` is animated.
    """
    scene, fcurves = bpy.context.scene, object_fcurves(obj)
    ends = [end for fcurve in fcurves for end in (fcurve.range().x, fcurve.range().y)]
    if not ends or has_other_movers(obj) or any(fcurve.modifiers for fcurve in fcurves):
        ends += [scene.frame_start, scene.frame_end]
    blocks = [block for each in carriers for block in (each, each.data) if getattr(block, "animation_data", None)]
    return int(np.floor(min(ends))), max(ends + [_last_frame(block) for block in blocks])


def _last_frame(block: Any) -> float:
    strips = [strip for track in block.animation_data.nla_tracks if not track.mute for strip in track.strips]
    keys = [fcurve.range().y for fcurve in fcurves_of(active_action(block), block)]
    return max([*keys, *(strip.frame_end for strip in strips)], default=-np.inf)


def has_other_movers(obj: bpy.types.Object) -> bool:
    data = obj.animation_data
    return bool(obj.parent or obj.constraints or (data and (data.drivers or data.nla_tracks)))


def is_moved_from_outside(armature: bpy.types.Object) -> bool:
    """Return whether the object may move whatever its active action: by a parent, a constraint, a driver or a strip."""
    obj: bpy.types.Object | None = armature
    while obj:
        if obj.constraints or obj.parent_type != "OBJECT" or (obj != armature and object_fcurves(obj)):
            return True
        if obj != armature and obj.type == "CURVE":
            return True
        if data := obj.animation_data:
            strips = [strip for track in data.nla_tracks if not track.mute for strip in track.strips]
            fcurves = [*data.drivers, *(fcurve for strip in strips for fcurve in fcurves_of(strip.action))]
            if any(is_object_path(fcurve.data_path) for fcurve in fcurves):
                return True
        obj = obj.parent
    return False
