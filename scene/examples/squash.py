"""Squash and stretch of the bones that carry the legs. The legs undo it, so that the feet stay planted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Bone, Object

from ...core.math import Array, cross, reject, rotate, rotation_between, unit
from ...core.rig.animation import Channel
from ...core.rig.skeleton import Skeleton
from ..controls.space import LocalClip
from ..keys.tracks import Keying, PoseTrack, path_of
from ..rig.scale import root_scales
from ..state import AT_REST

_UNSEEN = 1e-3  # A scale that differs less from 1 is none. Tuned.
_FLATTEST = 0.2  # A bone that is scaled further down cannot be undone. Tuned.


def with_squash(
    armature: Object, local: LocalClip, keying: Keying, channels: Mapping[Channel, Array]
) -> tuple[Keying, dict[Channel, Array]]:
    """Return a plain rig's keys with every joint in its place under the trunk's scales, and the scales to key."""
    skeleton, bones, count = local.clip.character.skeleton, armature.data.bones, len(local.heads)
    given = {name[:2]: values for name, values in channels.items()}
    scales = {}
    for name in sorted(local.bearing.difference(local.legs)):
        scale = np.column_stack([given.get((path_of(name, "scale"), axis), np.ones(count)) for axis in range(3)])
        if np.abs(scale - 1).max() > _UNSEEN:
            scales[name] = scale
    below = [skeleton.names[bone] for bone in skeleton.family(*(skeleton.index[name] for name in scales))]
    usual = all(bones[name].inherit_scale == "FULL" and bones[name].use_inherit_rotation for name in below)
    usual = usual and bool(below) and _has_own_parents(armature, skeleton)
    if not usual or root_scales(armature) or min(each.min() for each in scales.values()) < _FLATTEST:
        return keying, {}

    tracks = {track.bone: track for track in keying.tracks}
    shown: dict[str, tuple[Array, Array]] = {}  # Each bone's axes and head, as Blender will evaluate them.
    for name in below:
        bone, number = bones[name], skeleton.index[name]
        rest = np.array(bone.matrix_local)
        above, origin = _parent_space(local, shown, bone)
        axes, socket = above @ rest[:3, :3], origin + above @ rest[:3, 3]
        shift = np.linalg.solve(axes, (local.heads[:, number] - socket)[..., None])[..., 0] * (not bone.use_connect)
        head, wanted = socket + rotate(axes, shift), local.rotations[:, number] @ rest[:3, :3]
        turn = tracks[name].rotation if name in tracks else None
        if name in local.legs or (turn is not None and name in local.bearing):
            joined = [skeleton.index[each.name] for each in bone.children if each.use_connect]
            if joined and name in local.legs:
                reach = (local.heads[:, joined[0]] - head) / bone.length
                wanted = rotation_between(wanted[..., 1], reach) @ wanted
                wanted[..., 1] = reach
            turn, scale = _without_shear(np.linalg.solve(axes, wanted))
            if name in local.legs:
                scales[name] = scale
        basis = np.eye(3) if turn is None else turn
        shown[name] = axes @ (basis * scales.get(name, np.ones((count, 3)))[:, None]), head
        if name in tracks or np.abs(shift).max() > _UNSEEN * local.leg_length:
            mode = armature.pose.bones[name].rotation_mode
            if not bone.use_local_location:
                along = np.array(bone.parent.matrix_local.to_3x3()) if bone.parent else np.eye(3)
                shift = shift @ rest[:3, :3].T @ along
            located = None if bone.use_connect else shift
            tracks[name] = PoseTrack(
                armature, name, mode, turn, located, local.leg_length, local.legs.get(name), name in local.bearing
            )
    keyed = {
        Channel(path_of(name, "scale"), axis, AT_REST["scale"][axis], False): scale[:, axis]
        for name, scale in scales.items()
        for axis in range(3)
    }
    return replace(keying, tracks=list(tracks.values())), keyed


def _has_own_parents(armature: Object, skeleton: Skeleton) -> bool:
    """Return whether each bone really hangs from the one that it follows, which is where scale comes from."""
    real = (armature.data.bones[name].parent for name in skeleton.names)
    return [skeleton.index[each.name] if each else -1 for each in real] == skeleton.parents.tolist()


def _parent_space(local: LocalClip, shown: dict[str, tuple[Array, Array]], bone: Bone) -> tuple[Array, Array]:
    """Return the matrix (frames, 3, 3) and the shift that take the rest pose to where the bone's parent holds it."""
    if bone.parent is None:
        moves = np.tile(np.eye(4), (len(local.heads), 1, 1)) if local.object_motion is None else local.object_motion
        return moves[:, :3, :3], moves[:, :3, 3]
    rest, number = np.array(bone.parent.matrix_local), local.clip.character.skeleton.index[bone.parent.name]
    axes, head = shown.get(bone.parent.name) or (local.rotations[:, number] @ rest[:3, :3], local.heads[:, number])
    return axes @ rest[:3, :3].T, head - axes @ rest[:3, :3].T @ rest[:3, 3]


def _without_shear(matrices: Array) -> tuple[Array, Array]:
    """Return the nearest rotations and scales that keep a bone's own length and way exactly."""
    along = unit(matrices[..., 1])
    side = unit(unit(reject(matrices[..., 0], along)) + unit(cross(along, matrices[..., 2])))
    turns = np.stack([side, along, cross(side, along)], -1)
    return turns, (turns * matrices).sum(-2)
