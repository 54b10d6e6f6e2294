"""Compare the character that is about to be written with the one that Blender shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array, length, rotate
from ...core.output.game import GameSkeleton
from ..isolation import evaluator
from ..ownership.showing import as_shown
from ..state import read_array
from .shapes import Shapes, playing_shapes
from .takes import Take

_NOTICEABLE_GAP = 0.005  # Share of the creature's size by which a vertex has to be off to be seen. Tuned.
_MOST_VERTICES = 1500  # Vertices of each mesh that are compared, so that the check stays quick. Tuned.
_MOST_CLIPS = 3  # Only this many of the liveliest clips are compared, since they show the most. Tuned.
_POSES_A_CLIP = 4  # Poses that are compared in each clip. Blender evaluates the meshes for each. Tuned.


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some vertices of a mesh as an engine will skin them."""

    count: int  # of all its vertices
    vertices: Array
    points: Array  # (vertices, 3) at rest
    offsets: Mapping[str, tuple[float, Array]]  # per shape key: its value in `points`, and its move (vertices, 3) at 1
    weights: Array  # (vertices, joints)
    trimmed: bool  # some had more weights than the format holds


def differences(
    armature: Object,
    copies: Mapping[Object, Object],
    game: GameSkeleton,
    takes: Sequence[tuple[Take, Array, Shapes]],
    to_copies: Array,
    most_weights: int | None,
) -> list[str]:
    """Return a warning for each mesh that will move otherwise than in Blender, in the liveliest of the takes.

    Each take comes with its joints' world poses and its shape keys.
    `to_copies` (4, 4) takes the world to the copies' space.
    """
    samples = {obj: _sample(copy, game, np.linalg.inv(to_copies), most_weights) for obj, copy in copies.items()}
    worst = dict.fromkeys(samples, (0.0, ""))
    for take, poses, shapes in sorted(takes, key=lambda pair: -_liveliness(pair[1]))[: _MOST_CLIPS * bool(samples)]:
        keys = np.unique(np.linspace(0, len(poses) - 1, _POSES_A_CLIP + 1)[:-1].astype(int))
        with (
            as_shown(armature, take.action),
            playing_shapes(samples, take.action),
            evaluator(samples, len(keys)) as evaluate,
        ):
            for key, graph in zip(keys, map(evaluate, take.frames[keys])):
                moves = np.linalg.pinv(take.steadying[key]) @ poses[key] @ np.linalg.inv(game.rests)
                for obj, sample in samples.items():
                    values = {name: own[key] for name, own in shapes.get(obj.name, {}).items()}
                    gap = _gap(obj.evaluated_get(graph), sample, moves, values)
                    worst[obj] = max(worst[obj], (gap, take.facts.name))
    return [
        f"'{obj.name}' moves differently than in Blender, by up to {gap / game.size:.1%} of the character's size in "
        f"'{clip}'. {_cause(obj, samples[obj], armature)}"
        for obj, (gap, clip) in worst.items()
        if gap > _NOTICEABLE_GAP * game.size
    ]


def _liveliness(poses: Array) -> float:
    return float(np.ptp(np.linalg.solve(poses[:, :1], poses)[..., :3, 3], axis=0).sum())


def _sample(copy: Object, game: GameSkeleton, to_world: Array, most_weights: int | None) -> _Sample:
    mesh = copy.data
    vertices = np.unique(np.linspace(0, len(mesh.vertices) - 1, _MOST_VERTICES).astype(int))
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    basis = read_array(blocks[0].data if blocks else mesh.vertices, "co", 3)[vertices].astype(float)
    moves = {each: read_array(each.data, "co", 3)[vertices] - basis for each in blocks}
    points = basis + sum(each.value * move for each, move in moves.items())
    joints = [game.names.index(name) if name in game.names else 0 for name in copy.vertex_groups.keys()]  # noqa: SIM118
    weights = np.zeros((len(vertices), len(game.names)))
    for row, vertex in enumerate(vertices.tolist()):
        for entry in mesh.vertices[vertex].groups:
            weights[row, joints[entry.group]] += entry.weight
    weak = np.argsort(-weights, axis=1)[:, most_weights or len(game.names) :]
    trimmed = bool(np.take_along_axis(weights, weak, 1).any())
    np.put_along_axis(weights, weak, 0, 1)
    points, weights = rotate(to_world[:3, :3], points) + to_world[:3, 3], weights / weights.sum(1, keepdims=True)
    bound = (weights[:, 0] < 1) | (weights[:, 0] == 1).all()  # Stray vertices on the root have their own warning.
    offsets = {each.name: (each.value, rotate(to_world[:3, :3], move[bound])) for each, move in moves.items()}
    return _Sample(len(mesh.vertices), vertices[bound], points[bound], offsets, weights[bound], trimmed)


def _gap(shown: Object, sample: _Sample, moves: Array, values: Mapping[str, float]) -> float:
    blended = (sample.weights @ moves.reshape(len(moves), 16)).reshape(-1, 4, 4)
    shaped = sample.points + sum((values.get(name, own) - own) * move for name, (own, move) in sample.offsets.items())
    written = rotate(blended[:, :3, :3], shaped) + blended[:, :3, 3]
    world, mesh = np.array(shown.matrix_world), shown.to_mesh()
    points = read_array(mesh.vertices, "co", 3) @ world[:3, :3].T + world[:3, 3]
    shown.to_mesh_clear()
    if len(points) == sample.count:
        return float(length(points[sample.vertices] - written).max())
    if not len(points):
        return float(np.ptp(written, axis=0).max())
    # A modifier gives this pose other vertices, so only the surfaces can be compared.
    return max(float(length(points - point).min()) for point in written[:: len(written) // 100 + 1])


def _cause(obj: Object, sample: _Sample, armature: Object) -> str:
    if sample.trimmed:
        return "A glTF vertex follows its four strongest bones: use Weights > Limit Total, or export an FBX."
    if any(isinstance(each, bpy.types.ArmatureModifier) and each.use_deform_preserve_volume for each in obj.modifiers):
        return "Engines have no Preserve Volume: turn it off to see what they will show."
    if others := [each.name for each in obj.modifiers if each.show_viewport and each.type != "ARMATURE"]:
        return f"Its modifiers are applied at rest, and cannot follow the pose: {', '.join(others)}."
    if any(bone.use_deform and bone.bbone_segments > 1 for bone in armature.data.bones):
        return "Engines have no bendy bones."
    return "Engines move it by its weights alone, with no uneven scale."
