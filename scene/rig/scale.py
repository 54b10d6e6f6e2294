"""A character that was sized by scaling its root bone in Pose mode. Footfall takes that for the rig's own size."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from bpy.types import Object

from ...core.math import Array
from ..keys.fcurves import fcurves_of
from ..recent import Recent, held
from ..state import read_array
from .hierarchy import effective_parents

_UNSCALED = 1e-4  # A scale that is this close to 1 differs only by rounding.
_NOTICEABLE_SCALE = 0.01  # Share by which a scale has to be off to show in a walk. Tuned.

_root_lines: Recent[tuple[object, ...], list[str]] = Recent(32)


def placement_of(armature: Object) -> Array:
    """Return the matrix (4, 4) from the bones at rest to the world, with the root bone's scale."""
    return np.array(armature.matrix_world, float) @ root_scaling(armature)


def is_uneven(placement: Array) -> bool:
    """Return whether a matrix (4, 4) scales more along some axis than along another."""
    return _is_stretched(tuple(placement[:3, :3].ravel().tolist()))


@lru_cache(maxsize=8)
def _is_stretched(entries: tuple[float, ...]) -> bool:
    return bool(np.linalg.cond(np.reshape(entries, (3, 3))) > 1 + _NOTICEABLE_SCALE)


def root_scaling(armature: Object) -> Array:
    """Return what the root bone's scale does to the whole rig: a matrix (4, 4) in armature space."""
    matrix = np.eye(4)
    if scales := root_scales(armature):
        scale = math.prod(scales.values())
        matrix[:3, :3] *= scale
        matrix[:3, 3] = (1 - scale) * np.array(armature.data.bones[next(iter(scales))].head_local)
    return matrix


def world_scaling(armature: Object) -> Array:
    """`root_scaling` in world space."""
    if not root_scales(armature):
        return np.eye(4)
    return placement_of(armature) @ np.linalg.inv(np.array(armature.matrix_world, float))


def root_scales(armature: Object) -> dict[str, float]:
    """Return the even, steady scales of the bones that carry the whole character, top first."""
    return held(("root scales", armature.session_uid), lambda: _read_root_scales(armature))


def _read_root_scales(armature: Object) -> dict[str, float]:
    if armature.pose is None:
        return {}
    values = read_array(armature.pose.bones, "scale", 3)
    if not (np.abs(values - 1) > _UNSCALED).any():
        return {}
    found = {}
    for name in _root_line(armature):
        bone = armature.pose.bones[name]
        low, high = min(bone.scale[:]), max(bone.scale[:])
        if low > 0 and high / low - 1 < _UNSCALED < abs(low - 1) and not _varies(armature, bone.path_from_id("scale")):
            found[name] = low
    return found


def scale_warnings(armature: Object, root: str | None) -> list[str]:
    """Return a warning if the root bone has a pose scale that cannot be taken for the character's size."""
    bone, kept = armature.pose.bones.get(root or ""), root_scales(armature)
    return [
        f"The pose scale of bone '{each.name}' is uneven or does not reach the whole rig, so the clip plays at "
        "scale 1. Scale the armature object instead."
        for each in ([bone, *bone.parent_recursive] if bone else [])
        if np.abs(np.array(each.scale) - 1).max() > _NOTICEABLE_SCALE
        and each.name not in kept
        and not _varies(armature, each.path_from_id("scale"))
    ]


def _varies(armature: Object, path: str) -> bool:
    curves = fcurves_of(getattr(armature.animation_data, "action", None), armature)
    keys = (read_array(each.keyframe_points, "co", 2)[:, 1] for each in curves if each.data_path == path)
    return any(len(values) and np.ptp(values) > _UNSCALED * np.abs(values).max() for values in keys)


def _root_line(armature: Object) -> list[str]:
    """Return the top bone that carries every deforming bone, and those under it that do so from the same point."""
    bones = armature.data.bones
    shape = read_array(bones, "head", 3).tobytes(), read_array(bones, "use_deform", dtype=bool).tobytes()
    key = (armature.session_uid, *bones.keys(), *shape)
    if key not in _root_lines:
        deforming = {bone.name for bone in bones if bone.use_deform} or set(bones.keys())
        lines: dict[str | None, list[str]] = {None: []}
        for name, parent in effective_parents(armature, deforming).items():
            lines[name] = [*lines[parent], name]
        common = [bones[names[0]] for names in zip(*(lines[name] for name in deforming)) if len(set(names)) == 1]
        _root_lines[key] = [
            bone.name for bone in common if (bone.head_local - common[0].head_local).length < _UNSCALED * bone.length
        ]
    # A control rig passes scale on through constraints, and is checked after the bake.
    if any(bone.inherit_scale.startswith("NONE") and bone.parent for bone in bones) and not any(
        bone.constraints for bone in armature.pose.bones
    ):
        return []
    return _root_lines[key]
