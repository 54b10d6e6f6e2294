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


def sample_pose(armature: bpy.types.Object, bone_names: Sequence[str], frames: Iterable[float]) -> Array:
    """Return the world matrices (frames, bones, 4, 4). Frames may be fractions. The current frame is restored."""
    return sample_parts([(armature, name) for name in bone_names], frames)


def sample_parts(parts: Sequence[Part], frames: Iterable[float]) -> Array:
    """Return the world matrices (frames, parts, 4, 4) of bones and objects."""
    return finish(sampling(parts, frames))


def sampling(parts: Sequence[Part], frames: Iterable[float]) -> Work[Array]:
    """`sample_parts`, a frame at a time."""
    frames, read = list(frames), matrix_reader(parts)
    rows = np.empty((len(frames), len(parts), 4, 4))
    with evaluator(dict.fromkeys(obj for obj, _ in parts), len(frames)) as evaluate:
        for row, graph in zip(rows, map(evaluate, frames), strict=True):
            row[:] = read(graph)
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
