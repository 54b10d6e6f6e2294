"""Read the pose that a rig is in now."""

from __future__ import annotations

import bpy
import numpy as np

from ..core.math import Array, nearest_rotation, rotate
from ..core.rig.skeleton import Skeleton
from .rig_data import pose_bones
from .rig_scale import placement_of


def current_moves(armature: bpy.types.Object, skeleton: Skeleton) -> Array:
    """(bones, 4, 4) each bone's world-space move from rest, constraints included and stretch left out."""
    bpy.context.evaluated_depsgraph_get()  # evaluates pending changes
    world = np.array(armature.matrix_world, float)
    bones = [pose_bones(armature)[name] for name in skeleton.names]
    now = world @ np.array([bone.matrix for bone in bones], float)
    rest = placement_of(armature) @ np.array([bone.bone.matrix_local for bone in bones], float)
    moves = np.tile(np.eye(4), (len(bones), 1, 1))
    moves[:, :3, :3] = nearest_rotation(now[:, :3, :3] @ np.linalg.inv(rest[:, :3, :3]))
    moves[:, :3, 3] = now[:, :3, 3] - rotate(moves[:, :3, :3], skeleton.heads)
    return moves
