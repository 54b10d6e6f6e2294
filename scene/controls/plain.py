"""Tracks for a rig with no constraints: every bone is keyed directly, all in one pass."""

from __future__ import annotations

import bpy
import numpy as np

from ...core.math import Array, length, rotate, unrotate
from ...core.rig.skeleton import Skeleton
from ..keys.records import bone_numbers
from ..keys.tracks import Keying, PoseTrack
from ..recent import held
from ..state import read_array, read_matrices
from .space import LocalClip

_NO_SHIFT = 1e-4  # Leg lengths. A bone that moves less on its parent needs no location keys. Tuned.
_TORN = 0.005  # Leg lengths. If a connected bone is this far from its place, a foot is seen to slide. Tuned.


def key_plain_rig(armature: bpy.types.Object, local: LocalClip) -> Keying:
    clip = local.clip
    skeleton, anatomy = clip.character.skeleton, clip.character.anatomy
    names = skeleton.names
    bones = held(("plain", armature.session_uid, skeleton), lambda: _read_bones(armature, skeleton))
    rest, parents, connected, inherits, local_location = bones

    # The object itself is one more bone, at index -1: the parent of those that have none.
    rest = np.concatenate([rest, np.eye(4)[None]])
    carrier = np.tile(np.eye(4), (len(local.heads), 1, 1)) if local.object_motion is None else local.object_motion
    rotations = np.concatenate([local.rotations, carrier[:, None, :3, :3]], 1)
    heads = np.concatenate([local.heads, carrier[:, None, :3, 3]], 1)
    axes, sockets = rest[:, :3, :3], rest[:-1, :3, 3] - rest[parents, :3, 3]

    shifts = heads[:, :-1] - heads[:, parents] - rotate(rotations[:, parents], sockets)
    gaps = length(shifts).max(0) / local.leg_length
    shifted = (clip.shifted | (gaps > _NO_SHIFT)) & ~connected
    turned = clip.turned | (~inherits & (parents >= 0)) | (parents != skeleton.parents)
    if local.object_motion is not None:
        turned = turned | (parents < 0)

    turning, moving = np.flatnonzero(turned), np.flatnonzero(shifted)
    followed = np.where(inherits, parents, -1)[turning]
    turns = _in_own_axes(rotations[:, followed], rotations[:, turning], axes[turning])
    along = axes[np.where(local_location[moving], moving, parents[moving])]
    moves = unrotate(rotations[:, parents[moving]] @ along, shifts[:, moving])

    turn_of = dict(zip(turning.tolist(), turns, strict=True))
    move_of = dict(zip(moving.tolist(), moves.swapaxes(0, 1), strict=True))
    tracks = []
    for bone in np.flatnonzero(turned | shifted).tolist():
        name = names[bone]
        motion = armature.pose.bones[name].rotation_mode, turn_of.get(bone), move_of.get(bone)
        tracks.append(PoseTrack(armature, name, *motion, local.leg_length, local.legs.get(name), name in local.bearing))
    stuck = [names[bone] for bone in np.flatnonzero(connected & (gaps > _TORN))]
    warnings = [
        f"Bone '{name}' has to move away from its parent, but is connected to it, so feet may slide. "
        "Turn off Connected for it in Edit mode."
        for name in stuck[:1]
    ]
    bearing = [(armature, name) for name in names if name in local.bearing]
    return Keying(tracks, bearing, [], [(armature, anatomy.root)] if anatomy.root else [], warnings=tuple(warnings))


def _read_bones(armature: bpy.types.Object, skeleton: Skeleton) -> tuple[Array, ...]:
    """Return the bones' rest matrices, their real parents, and their Connected, Inherit Rotation and Local Location."""
    bones, order = armature.data.bones, bone_numbers(armature, skeleton.names)
    connected, inherits, local_location = (
        read_array(bones, flag, dtype=bool)[order]
        for flag in ("use_connect", "use_inherit_rotation", "use_local_location")
    )
    parents = np.array([skeleton.index[parent.name] if (parent := bone.parent) else -1 for bone in bones])[order]
    return read_matrices(bones, "matrix_local")[order], parents, connected & (parents >= 0), inherits, local_location


def _in_own_axes(parents: Array, rotations: Array, axes: Array) -> Array:
    """Return turns on their parents (bones, frames, 3, 3) in each bone's own axes, from turns (frames, bones, 3, 3).

    Long products by bone are several times quicker than a small one for every frame.
    """
    a, b = (np.ascontiguousarray(each.transpose(2, 3, 1, 0)) for each in (parents, rotations))
    relative = a[0, :, None] * b[0] + a[1, :, None] * b[1] + a[2, :, None] * b[2]
    change = (axes[:, :, None, :, None] * axes[:, None, :, None, :]).reshape(-1, 9, 9)
    return (np.ascontiguousarray(relative.reshape(9, len(axes), -1).transpose(1, 2, 0)) @ change).reshape(
        len(axes), -1, 3, 3
    )
