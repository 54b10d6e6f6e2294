"""Read the pose that a rig is in now."""

from __future__ import annotations

import bpy
import numpy as np

from ...core.math import Array, length, nearest_rotation, rotate
from ...core.rig.skeleton import Skeleton
from .data import armature_data, pose_bones
from .scale import placement_of


def current_moves(armature: bpy.types.Object, skeleton: Skeleton) -> Array:
    """Return, as (bones, 4, 4), each bone's world-space move from rest, constraints included and stretch left out."""
    bpy.context.evaluated_depsgraph_get()  # This evaluates pending changes.
    world = np.array(armature.matrix_world, float)
    bones = [pose_bones(armature)[name] for name in skeleton.names]
    now = world @ np.array([bone.matrix for bone in bones], float)
    rest = placement_of(armature) @ np.array([bone.bone.matrix_local for bone in bones], float)
    moves = np.tile(np.eye(4), (len(bones), 1, 1))
    moves[:, :3, :3] = nearest_rotation(now[:, :3, :3] @ np.linalg.inv(rest[:, :3, :3]))
    moves[:, :3, 3] = now[:, :3, 3] - rotate(moves[:, :3, :3], skeleton.heads)
    return moves


def bone_served_by(armature: bpy.types.Object, skeleton: Skeleton, name: str) -> int:
    """Return the bone itself if it moves any skin, or else the nearest bone that does, as for a control."""
    weighted = np.isin(np.arange(len(skeleton.names)), skeleton.skin.bones[skeleton.skin.weights > 0])
    real = np.flatnonzero(weighted if weighted.any() else skeleton.deforms)
    if name in skeleton.index and np.isin(skeleton.family(skeleton.index[name]), real).any():
        return skeleton.index[name]
    head = (placement_of(armature) @ np.append(armature_data(armature).bones[name].head_local[:], 1))[:3]
    return int(real[length(skeleton.heads[real] - head).argmin()])
