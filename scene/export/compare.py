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
from ..keys.fcurves import fcurves_of
from ..ownership.showing import as_shown
from ..state import read_array
from .takes import Take

_NOTICEABLE = 0.005  # of the creature's size; tuned
_MOST_VERTICES, _MOST_CLIPS, _POSES_A_CLIP = 1500, 3, 4


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some vertices of a mesh as an engine will skin them."""

    count: int  # of all its vertices
    vertices: Array
    points: Array  # (vertices, 3) at rest
    weights: Array  # (vertices, joints)
    trimmed: bool  # some had more weights than the format holds


def differences(
    armature: Object,
    copies: Mapping[Object, Object],
    game: GameSkeleton,
    takes: Sequence[tuple[Take, Array]],
    to_copies: Array,
    most_weights: int | None,
) -> list[str]:
    """Return a warning for each mesh that will move otherwise than in Blender, in the liveliest of the takes.

    Each take comes with its joints' world poses. `to_copies` (4, 4) takes the world to the copies' space.
    """
    samples = {obj: _sample(copy, game, np.linalg.inv(to_copies), most_weights) for obj, copy in copies.items()}
    worst = dict.fromkeys(samples, (0.0, ""))
    for take, poses in sorted(takes, key=lambda pair: -_liveliness(pair[1]))[: _MOST_CLIPS * bool(samples)]:
        keys = np.unique(np.linspace(0, len(poses) - 1, _POSES_A_CLIP + 1)[:-1].astype(int))
        with as_shown(armature, take.action), evaluator(samples, len(keys)) as evaluate:
            for key, graph in zip(keys, map(evaluate, take.frames[keys])):
                moves = np.linalg.pinv(take.steadying[key]) @ poses[key] @ np.linalg.inv(game.rests)
                for obj, sample in samples.items():
                    worst[obj] = max(worst[obj], (_gap(obj.evaluated_get(graph), sample, moves), take.facts.name))
    return [
        f"'{obj.name}' moves otherwise than in Blender, by up to {gap / game.size:.1%} of the character's size in "
        f"'{clip}'. {_cause(obj, samples[obj], armature)}"
        for obj, (gap, clip) in worst.items()
        if gap > _NOTICEABLE * game.size
    ]


def _liveliness(poses: Array) -> float:
    return float(np.ptp(np.linalg.solve(poses[:, :1], poses)[..., :3, 3], axis=0).sum())


def _sample(copy: Object, game: GameSkeleton, to_world: Array, most_weights: int | None) -> _Sample:
    mesh = copy.data
    vertices = np.unique(np.linspace(0, len(mesh.vertices) - 1, _MOST_VERTICES).astype(int))
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    basis = read_array(blocks[0].data if blocks else mesh.vertices, "co", 3)[vertices].astype(float)
    points = basis + sum(
        each.value * (read_array(each.data, "co", 3)[vertices] - basis) for each in blocks if each.value
    )
    joints = [game.names.index(name) if name in game.names else 0 for name in copy.vertex_groups.keys()]  # noqa: SIM118
    weights = np.zeros((len(vertices), len(game.names)))
    for row, vertex in enumerate(vertices.tolist()):
        for entry in mesh.vertices[vertex].groups:
            weights[row, joints[entry.group]] += entry.weight
    weak = np.argsort(-weights, axis=1)[:, most_weights or len(game.names) :]
    trimmed = bool(np.take_along_axis(weights, weak, 1).any())
    np.put_along_axis(weights, weak, 0, 1)
    points, weights = rotate(to_world[:3, :3], points) + to_world[:3, 3], weights / weights.sum(1, keepdims=True)
    bound = (weights[:, 0] < 1) | (weights[:, 0] == 1).all()  # stray vertices on the root have their own warning
    return _Sample(len(mesh.vertices), vertices[bound], points[bound], weights[bound], trimmed)


def _gap(shown: Object, sample: _Sample, moves: Array) -> float:
    blended = (sample.weights @ moves.reshape(len(moves), 16)).reshape(-1, 4, 4)
    written = rotate(blended[:, :3, :3], sample.points) + blended[:, :3, 3]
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
    keys = getattr(obj.data, "shape_keys", None)
    data = keys and keys.animation_data
    paths = {curve.data_path for curve in (*data.drivers, *fcurves_of(data.action))} if data else ()
    if moving := [block.name for block in keys.key_blocks if block.path_from_id("value") in paths] if paths else ():
        return f"Its shape keys are exported, but not what animates them: drive {', '.join(moving)} in the engine."
    if sample.trimmed:
        return "A glTF vertex follows its four strongest bones: use Weights > Limit Total, or export an FBX."
    if any(isinstance(each, bpy.types.ArmatureModifier) and each.use_deform_preserve_volume for each in obj.modifiers):
        return "Engines have no Preserve Volume: turn it off to see what they will show."
    if others := [each.name for each in obj.modifiers if each.show_viewport and each.type != "ARMATURE"]:
        return f"Its modifiers are applied at rest, and cannot follow the pose: {', '.join(others)}."
    if any(bone.use_deform and bone.bbone_segments > 1 for bone in armature.data.bones):
        return "Engines have no bendy bones."
    return "Engines move it by its weights alone, with no uneven scale."
