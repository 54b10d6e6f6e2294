"""The armature object's own motion, which a walk along a route has to allow for."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
import numpy as np

from ...core.errors import FootfallError
from ...core.math import Array
from ..actions import active_action
from ..sampling import sample_parts
from ..state import AT_REST, read_array
from .fcurves import fcurves_of
from .leftovers import keyed_paths

_CHANNELS = {*AT_REST, "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"}
_MOST_GROWTH = 0.003


def is_object_path(path: str) -> bool:
    """Whether a curve with this path moves the object rather than a bone."""
    return path in _CHANNELS or path.startswith("constraints[")


def object_fcurves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """The curves of the active action that move the object itself."""
    return [fcurve for fcurve in fcurves_of(active_action(obj), obj) if is_object_path(fcurve.data_path)]


def is_keyed_to_travel(obj: bpy.types.Object, distance: float) -> bool:
    if "location" not in keyed_paths(filter(None, [active_action(obj)])):
        return False
    keys = (fcurve.keyframe_points for fcurve in object_fcurves(obj) if fcurve.data_path == "location")
    return any(len(points) > 1 and np.ptp(read_array(points, "co", 2)[:, 1]) > distance for points in keys)


def placement_of(armature: bpy.types.Object) -> Array:
    """(4, 4) armature space to world."""
    return np.array(armature.matrix_world)


def object_motion(
    armature: bpy.types.Object, frames: Iterable[float], placement: Array, is_route: bool
) -> Array | None:
    """The object's world matrices (frames, 4, 4), or None if it will stand still under the clip."""
    if not (is_route or is_moved_from_outside(armature)):
        return None
    moving = sample_parts([(armature, "")], frames)[:, 0]
    if not is_route and not object_fcurves(armature) and np.allclose(moving, placement):
        return None
    sizes = np.linalg.svd(np.linalg.inv(placement[:3, :3]) @ moving[:, :3, :3], compute_uv=False)
    if np.abs(sizes - 1).max() > _MOST_GROWTH:
        raise FootfallError(
            f"'{armature.name}' changes its scale during the walk, so its feet could not stay planted. "
            "Remove the scale keys from it and from its parents."
        )
    return moving


def is_moved_from_outside(armature: bpy.types.Object) -> bool:
    """Whether the object may move whatever its active action: by a parent, a constraint, a driver or a strip."""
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
