"""The armature object's own motion, which a walk along a route has to allow for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.math import Array
from ...core.math.channels import from_channels
from ..state import AT_REST, DELTAS, read_array
from .fcurves import active_action, fcurves_of
from .paths import keyed_paths
from .tracks import rotation_property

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


def keyed_matrices(obj: Any, frames: Sequence[float]) -> Array | None:
    """Return the object's world matrices (frames, 4, 4) from its curves, which is far quicker than playing the scene.

    None unless plain keys on its location, rotation and scale are all that places it.
    """
    data, fcurves = obj.animation_data, fcurves_of(active_action(obj), obj)
    if not fcurves or has_other_movers(obj) or obj.rigid_body or data.action_influence < 1:
        return None
    if data.action_blend_type != "REPLACE" or any(
        getattr(obj, name)[:] != AT_REST[name.removeprefix("delta_")] for name in DELTAS
    ):
        return None
    channels = {name: np.tile(getattr(obj, name)[:], (len(frames), 1)) for name in AT_REST}
    for curve in fcurves:
        is_off = curve.mute or (curve.group and curve.group.mute) or curve.is_empty or not curve.is_valid
        if is_off or curve.data_path not in channels or curve.array_index >= channels[curve.data_path].shape[1]:
            return None
        channels[curve.data_path][:, curve.array_index] = [*map(curve.evaluate, frames)]
    matrices, turns = np.tile(np.eye(4), (len(frames), 1, 1)), channels[rotation_property(obj.rotation_mode)]
    matrices[:, :3, :3] = from_channels(turns if np.ptp(turns, 0).any() else turns[:1], obj.rotation_mode)
    matrices[:, :3, :3] *= channels["scale"][:, None]
    matrices[:, :3, 3] = channels["location"]
    return matrices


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
