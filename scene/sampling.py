"""What Blender really shows, frame by frame, with every constraint and driver evaluated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import bpy
import numpy as np

from ..core.math import Array
from ..core.work import Work, finish
from .isolation import evaluator
from .state import read_array

Part = tuple[bpy.types.Object, str]  # a bone of an armature, or with no name the object itself
_ITSELF = np.eye(4, dtype=np.float32)[None]  # an object's place in its own space
_SETTLED = 1e-4  # Radians. A dependency cycle is at rest once no bone turns farther in an evaluation. Tuned.
_MOST_EVALUATIONS = 60  # Of one frame, for a cycle that never comes to rest. Tuned.


def sample_pose(armature: bpy.types.Object, bone_names: Sequence[str], frames: Iterable[float]) -> Array:
    """Return the world matrices (frames, bones, 4, 4). Frames may be fractions. The current frame is restored."""
    return sample_parts([(armature, name) for name in bone_names], frames)


def sample_parts(parts: Sequence[Part], frames: Iterable[float], settled: bool = False) -> Array:
    """Return the world matrices (frames, parts, 4, 4) of bones and objects.

    Bones in a dependency cycle start from their last pose. With `settled`, each frame is evaluated until they stop.
    """
    return finish(sampling(parts, frames, settled))


def sampling(parts: Sequence[Part], frames: Iterable[float], settled: bool = False) -> Work[Array]:
    """`sample_parts`, a frame at a time."""
    frames, read = list(frames), matrix_reader(parts)
    rows = np.empty((len(frames), len(parts), 4, 4))
    with evaluator(dict.fromkeys(obj for obj, _ in parts), len(frames)) as evaluate:
        for row, frame in zip(rows, frames, strict=True):
            row[:] = read(evaluate(frame))
            for _ in range(_MOST_EVALUATIONS * settled):
                before, row[:] = row[:, :3, :3].copy(), read(evaluate(frame))
                if np.abs(row[:, :3, :3] - before).max() <= _SETTLED * np.abs(before).max():
                    break
            yield
    return rows


def matrix_reader(parts: Sequence[Part]) -> Callable[[bpy.types.Depsgraph], Array]:
    """Return a function from an evaluated scene to the world matrices (parts, 4, 4) of bones and objects."""
    by_object: dict[bpy.types.Object, tuple[list[int], list[int]]] = {}
    for column, (obj, name) in enumerate(parts):
        bone = obj.pose.bones.find(name) if name else -1
        if name and bone < 0:
            raise KeyError(f"'{obj.name}' has no bone named '{name}'")
        columns, bones = by_object.setdefault(obj, ([], []))
        columns.append(column)
        bones.append(bone)
    indices = {obj: np.array(each) for obj, each in by_object.items()}

    def read(graph: bpy.types.Depsgraph) -> Array:
        matrices = np.empty((len(parts), 4, 4))
        for obj, (columns, bones) in indices.items():
            shown = obj.evaluated_get(graph)
            posed = read_array(shown.pose.bones, "matrix", 4, 4) if bones.max() >= 0 else _ITSELF[:0]
            matrices[columns] = np.array(shown.matrix_world) @ np.concatenate([posed, _ITSELF])[bones].swapaxes(1, 2)
        return matrices

    return read
