"""Rigid parts and sockets: each is put on the joint that it moves with, or gets a joint of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.math import Array, length, nearest_rotation
from ...core.output.game import GameSkeleton, transforms, unused_name, with_joints
from ..rig.scale import world_scaling
from .game_meshes import unposed_twins
from .parts import Parts, followed_bone, is_rigid, moves_by_itself
from .takes import Take

_TOGETHER = 1e-3  # Share of the creature's size within which a part keeps to a joint. It is too little to see. Tuned.
_MOST_KEYS = 200  # Keys that are compared to find that joint. More would only be slower. Tuned.


def nearest_joint(armature: Object, game: GameSkeleton, obj: Object) -> str | None:
    """Return the joint that an object hangs from, or the first above the bone that it does."""
    if name := followed_bone(obj, armature):
        line = (bone.name for bone in (armature.data.bones[name], *armature.data.bones[name].parent_recursive))
        return next((each for each in line if each in game.names), game.names[0])
    return game.names[0] if is_rigid(obj, armature) else None


def riders_of(armature: Object, game: GameSkeleton, parts: Parts) -> list[Object]:
    """Return the objects whose motion must be sampled."""
    rigid = [mesh for mesh in parts.meshes if is_rigid(mesh, armature)]
    plain = (None, *game.names)
    loose = [mesh for mesh in rigid if moves_by_itself(mesh, armature) or followed_bone(mesh, armature) not in plain]
    return [*loose, *parts.sockets]


def seat_riders(
    armature: Object, game: GameSkeleton, takes: Sequence[Take], riders: Sequence[Object], socket_axes: Array
) -> tuple[GameSkeleton, list[Take], dict[Object, str]]:
    """Return the skeleton and the takes with any new joints, and each rider's joint.

    A socket always gets one, turned by `socket_axes` (3, 3) as the format would turn an empty.
    """
    with unposed_twins(armature, riders) as twins:
        rests = [world_scaling(armature) @ np.array(twin.matrix_world) for twin in twins]
    at_rest = np.tile(np.eye(4), (1, len(game.names), 1, 1))
    bones = np.concatenate([at_rest, *(np.concatenate([take.carried[:, None], take.moves], 1) for take in takes)])
    some = slice(None, None, len(bones) // _MOST_KEYS + 1)
    seats, added = {}, []
    for column, (obj, rest) in enumerate(zip(riders, rests)):
        own = np.concatenate([rest[None], *(take.riders[:, column] for take in takes)]) @ np.linalg.pinv(rest)
        corners = rest @ np.column_stack([np.array(obj.bound_box), np.ones(8)]).T
        strays = length(((bones[some] - own[some, None]) @ corners).swapaxes(-1, -2)).max((0, 2)) / game.size
        parent = game.names.index(nearest_joint(armature, game, obj) or game.names[0])
        on_passenger = obj.parent_type == "BONE" and obj.parent != armature
        if on_passenger or strays[parent] > _TOGETHER > strays.min():
            parent = int(strays.argmin())
        seats[obj] = game.names[parent]
        if obj.type == "EMPTY" or strays[parent] > _TOGETHER:
            wanted = obj.name if obj.type == "EMPTY" else f"{obj.name}_joint"
            seats[obj] = unused_name(wanted, {*game.names, *seats.values()})
            axes = nearest_rotation(rest[:3, :3] * np.sign(np.linalg.det(rest[:3, :3]))) @ socket_axes
            added.append((column, seats[obj], parent, transforms(axes, rest[:3, 3])))
    if not added:
        return game, list(takes), seats
    columns, names, parents, joints = (list(each) for each in zip(*added))
    unrest = np.linalg.pinv(np.array(rests)[columns])
    takes = [replace(take, moves=np.concatenate([take.moves, take.riders[:, columns] @ unrest], 1)) for take in takes]
    return with_joints(game, names, parents, np.array(joints)), takes, seats
