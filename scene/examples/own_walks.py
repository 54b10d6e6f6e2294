"""A rig's own walks, read straight from their curves so that detection changes nothing in the scene."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.math import Array, nearest_rotation
from ...core.math.channels import from_channels
from ...core.rig.anatomy.names import hints
from ...core.rig.animation import Animation
from ...core.rig.skeleton import Skeleton
from ..keys.records import stamp_of
from ..keys.tracks import path_of, rotation_property
from ..ownership.clips import used_actions
from ..rig.data import pose_bones
from ..rig.scale import placement_of
from ..state import AT_REST
from .finding import fits, own_curves

_MOST_CLIPS = 2  # Clips of a rig's own that are read to find its legs. Each takes time to play. Tuned.
_MOST_SAMPLES = 32  # Poses that are read of each, enough to see every foot lift. Tuned.
_FRAMES_APART = 2  # Frames between two of those poses at the most, so that a swing is not missed. Tuned.


def own_walks(armature: Object, skeleton: Skeleton) -> list[Animation]:
    """Return the start of the artist's clips that are named as forward walks, or of the rig's only clip.

    Curves alone do not show what a rig with constraints does, so such a rig has none.
    """
    if any(bone.constraints for bone in pose_bones(armature)):
        return []
    clips = [each for each in bpy.data.actions if stamp_of(each) is None and not hints(each.name, "sideways")]
    named = [each for each in clips if hints(each.name, "walk") and fits(armature, each)]
    named.sort(key=lambda each: hints(each.name, "run"))  # A walk's mean pose is nearer to standing.
    chosen = named or [each for each in clips if len(clips) == 1 and fits(armature, each)]
    return [_animation(armature, skeleton, action) for action in chosen[:_MOST_CLIPS]]


def own_clip(armature: Object, skeleton: Skeleton) -> Animation | None:
    """Return the start of the first clip that fits a rig without constraints."""
    if any(bone.constraints for bone in pose_bones(armature)):
        return None
    clips = (each for each in bpy.data.actions if stamp_of(each) is None and fits(armature, each))
    played = used_actions(armature)
    action = min(clips, key=lambda each: each not in played, default=None)
    return _animation(armature, skeleton, action) if action else None


def _animation(armature: Object, skeleton: Skeleton, action: Action) -> Animation:
    first, last = action.frame_range[:]
    frames = np.linspace(first, min(last, first + _MOST_SAMPLES * _FRAMES_APART), _MOST_SAMPLES)
    return posed_by_curves(armature, skeleton, action, frames)


def posed_by_curves(armature: Object, skeleton: Skeleton, action: Action, frames: Array) -> Animation:
    """Return the poses of a rig without constraints on these frames."""
    curves = {(curve.data_path, curve.array_index): curve for curve in own_curves(armature, action)}

    def channels(bone: str, name: str) -> Array:
        values = np.tile(np.array(AT_REST[name], float), (len(frames), 1))
        for index in range(values.shape[1]):
            if curve := curves.get((path_of(bone, name), index)):
                values[:, index] = list(map(curve.evaluate, frames.tolist()))
        return values

    placement = placement_of(armature)
    moves = np.tile(np.eye(4), (len(frames), len(skeleton.names) + 1, 1, 1))  # The last stands for no parent.
    for bone in sorted(pose_bones(armature), key=lambda bone: len(bone.parent_recursive)):
        name, basis = bone.name, moves[:, -1].copy()
        number, parent = skeleton.index[name], skeleton.index[bone.parent.name] if bone.parent else -1
        basis[:, :3, :3] = from_channels(channels(name, rotation_property(bone.rotation_mode)), bone.rotation_mode)
        basis[:, :3, 3] = channels(name, "location") * (not bone.bone.use_connect)
        rest = placement @ np.array(bone.bone.matrix_local)
        moves[:, number] = moves[:, parent] @ rest @ basis @ np.linalg.inv(rest)
    turns, shifts = moves[:, :-1, :3, :3], moves[:, :-1, :3, 3]
    return Animation(1.0, nearest_rotation(turns), (turns @ skeleton.heads[..., None])[..., 0] + shifts)
