"""Tracks for a rig with no constraints: every bone is keyed directly, all in one pass."""

from __future__ import annotations

import bpy
import numpy as np

from ...core.math import Array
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
    carrier = np.eye(4)[None] if local.object_motion is None else local.object_motion
    # Frames come last, since long passes by bone are several times quicker than a small product for every frame.
    rotations, heads = np.empty((len(rest), 3, 3, len(local.heads))), np.empty((len(rest), 3, len(local.heads)))
    rotations[:-1], rotations[-1] = local.rotations.transpose(1, 2, 3, 0), carrier[:, :3, :3].transpose(1, 2, 0)
    heads[:-1], heads[-1] = local.heads.transpose(1, 2, 0), carrier[:, :3, 3].T
    axes, sockets = rest[:, :3, :3], rest[:-1, :3, 3] - rest[parents, :3, 3]

    shifts = heads[:-1] - heads[parents] - np.einsum("bijf,bj->bif", rotations[parents], sockets)
    gaps = np.sqrt(np.einsum("bif,bif->bf", shifts, shifts).max(1)) / local.leg_length
    shifted = (clip.shifted | (gaps > _NO_SHIFT)) & ~connected
    turned = clip.turned | (~inherits & (parents >= 0)) | (parents != skeleton.parents)
    if local.object_motion is not None:
        turned = turned | (parents < 0)

    turning, moving = np.flatnonzero(turned), np.flatnonzero(shifted)
    followed = np.where(inherits, parents, -1)[turning]
    turns = _in_own_axes(rotations[followed], rotations[turning], axes[turning])
    along = axes[np.where(local_location[moving], moving, parents[moving])]
    moves = np.einsum("bijf,bif->bfj", rotations[parents[moving]], shifts[moving]) @ along

    turn_of = dict(zip(turning.tolist(), turns, strict=True))
    move_of = dict(zip(moving.tolist(), moves, strict=True))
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
    """Return turns on their parents (bones, frames, 3, 3) in each bone's own axes, from turns (bones, 3, 3, frames)."""
    bones, frames = len(axes), rotations.shape[-1]
    relative = np.einsum("bkif,bkjf->bijf", parents, rotations).reshape(bones, 9, frames)
    change = (axes[:, :, None, :, None] * axes[:, None, :, None, :]).reshape(bones, 9, 9)
    return np.asarray(relative.swapaxes(1, 2) @ change).reshape(bones, frames, 3, 3)
