"""Other armatures that ride on the rig and deform meshes, such as a face's. Their bones become joints too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.math import Array, length, nearest_rotation
from ...core.output.game import GameSkeleton, transforms, unused_name, with_joints
from ..ownership.showing import as_shown
from ..rig.scale import world_scaling
from ..rig.skin import is_bound
from ..sampling import Part, sample_parts
from .game_meshes import Skinning, unposed_twins
from .original import ModelFile, match_joints, rest_in_file
from .parts import Parts
from .takes import Take

_MOST_KEYS = 200  # Keys that are compared to find a joint's parent. More would only be slower. Tuned.


@dataclass(frozen=True, eq=False)
class Passenger:
    armature: Object
    bones: tuple[str, ...]  # those that deform, parents first
    meshes: tuple[Object, ...]
    carries_all: bool  # every vertex of its meshes follows its bones, and nothing else


def passengers_of(armature: Object, parts: Parts) -> list[Passenger]:
    found = []
    for other in parts.armatures:
        bones = sorted(
            (bone for bone in other.data.bones if bone.use_deform), key=lambda own: len(own.parent_recursive)
        )
        names, meshes = (
            tuple(bone.name for bone in bones),
            tuple(each for each in parts.meshes if is_bound(each, other)),
        )
        if names and meshes:
            carries_all = all(not is_bound(mesh, armature) and _is_weighted(mesh, names) for mesh in meshes)
            found.append(Passenger(other, names, meshes, carries_all))
    return found


def bones_of(passengers: Sequence[Passenger]) -> list[Part]:
    return [(each.armature, bone) for each in passengers for bone in each.bones]


def seat_passengers(
    armature: Object, game: GameSkeleton, takes: Sequence[Take], passengers: Sequence[Passenger]
) -> tuple[GameSkeleton, list[Take], dict[Object, Skinning]]:
    """Return the skeleton and the takes with the passengers' joints, and how each of their meshes is skinned.

    The last of the takes' riders are `bones_of(passengers)`.
    """
    skinnings: dict[Object, Skinning] = {}
    takes, column = list(takes), -len(bones_of(passengers))
    for passenger in passengers:
        shift, rests = _rests(armature, passenger)
        joints: dict[str, str] = {}
        for bone, rest in zip(passenger.bones, rests):
            moves = [take.riders[:, column] @ np.linalg.pinv(rest) for take in takes]
            above = (joints.get(each.name) for each in passenger.armature.data.bones[bone].parent_recursive)
            parent = next(filter(None, above), None) or _steadiest_joint(game, takes, moves, rest[:3, 3])
            joints[bone] = unused_name(bone, game.names)
            axes = nearest_rotation(rest[:3, :3] * np.sign(np.linalg.det(rest[:3, :3])))
            game = with_joints(game, [joints[bone]], [game.names.index(parent)], transforms(axes, rest[:3, 3])[None])
            takes = [
                replace(take, moves=np.concatenate([take.moves, own[:, None]], 1)) for take, own in zip(takes, moves)
            ]
            column += 1
        skinnings |= dict.fromkeys(passenger.meshes, Skinning(joints, shift))
    return game, takes, skinnings


def passenger_poses(
    armature: Object,
    passengers: Sequence[Passenger],
    take: Take,
    model: ModelFile,
    joints: Mapping[str, int],
    poses: Mapping[int, Array],
) -> dict[int, Array]:
    """Return the poses of a model's nodes with those of the passengers' bones added, as far as it has them.

    `joints` are the nodes of the rig's own bones.
    """
    posed, (anchor, anchor_node) = dict(poses), next(iter(joints.items()))
    for passenger in passengers:
        own = match_joints(passenger.armature, model.nodes, taken=posed)
        with as_shown(armature, take.action):
            sampled = sample_parts([(armature, anchor), *((passenger.armature, bone) for bone in own)], take.frames)
        to_file = rest_in_file(model, anchor_node, posed) @ np.linalg.pinv(sampled[:, 0])
        for key, world in zip(own.values(), sampled[:, 1:].swapaxes(0, 1)):
            posed[key] = np.linalg.pinv(rest_in_file(model, model.nodes[key].parent, posed)) @ to_file @ world
    return posed


def _rests(armature: Object, passenger: Passenger) -> tuple[Array, Array]:
    """Return the move (4, 4) that seats a passenger on the rig at rest, and its bones' matrices there."""
    with unposed_twins(armature, [passenger.armature]) as (twin,):
        world, top = np.array(twin.matrix_world), twin.pose.bones[passenger.bones[0]]
        seated = world @ np.array(top.matrix) @ np.linalg.inv(np.array(top.bone.matrix_local))
    seated = seated if passenger.carries_all and np.linalg.det(seated) else world
    rests = np.array([passenger.armature.data.bones[bone].matrix_local for bone in passenger.bones])
    return seated @ np.linalg.pinv(world), world_scaling(armature) @ seated @ rests


def _steadiest_joint(game: GameSkeleton, takes: Sequence[Take], moves: Sequence[Array], head: Array) -> str:
    """Return the joint that a bone strays least from, or with no clips to tell by, the nearest."""
    if not takes:
        return game.names[int(length(game.rests[:, :3, 3] - head).argmin())]
    theirs = np.concatenate([np.concatenate([take.carried[:, None], take.moves], 1) for take in takes])
    some = slice(None, None, len(theirs) // _MOST_KEYS + 1)
    points = np.vstack([head[:, None] + game.size * np.eye(3, 4), np.ones(4)])
    strays = np.abs((theirs[some] - np.concatenate(moves)[some, None]) @ points).max((0, 2, 3))
    return game.names[int(strays.argmin())]


def _is_weighted(mesh: Object, bones: Sequence[str]) -> bool:
    groups = {group.index for group in mesh.vertex_groups if group.name in bones}
    return mesh.type == "MESH" and all(
        any(each.group in groups and each.weight for each in vertex.groups) for vertex in mesh.data.vertices
    )
