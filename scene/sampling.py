"""What Blender really shows, frame by frame, with every constraint and driver evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import bpy
import numpy as np

from ..core.math import Array
from ..core.work import Work, finish
from .isolation import evaluator
from .state import read_matrices

Part = tuple[bpy.types.Object, str]  # a bone of an armature, or with no name the object itself


def sample_pose(armature: bpy.types.Object, bone_names: Sequence[str], frames: Iterable[float]) -> Array:
    """Return the world matrices (frames, bones, 4, 4). Frames may be fractions. The current frame is restored."""
    return sample_parts([(armature, name) for name in bone_names], frames)


def sample_parts(parts: Sequence[Part], frames: Iterable[float]) -> Array:
    """Return the world matrices (frames, parts, 4, 4) of bones and objects."""
    return finish(sampling(parts, frames))


def sampling(parts: Sequence[Part], frames: Iterable[float]) -> Work[Array]:
    """`sample_parts`, a frame at a time."""
    by_object: dict[bpy.types.Object, tuple[list[int], list[int]]] = {}
    for column, (obj, name) in enumerate(parts):
        bone = obj.pose.bones.find(name) if name else -1
        if name and bone < 0:
            raise KeyError(f"'{obj.name}' has no bone named '{name}'")
        columns, bones = by_object.setdefault(obj, ([], []))
        columns.append(column)
        bones.append(bone)
    frames = list(frames)
    rows = np.empty((len(frames), len(parts), 4, 4))
    with evaluator(by_object, len(frames)) as evaluate:
        for row, graph in zip(rows, map(evaluate, frames), strict=True):
            for obj, (columns, bones) in by_object.items():
                shown = obj.evaluated_get(graph)
                posed = read_matrices(shown.pose.bones, "matrix") if max(bones) >= 0 else np.empty((0, 4, 4))
                row[columns] = np.array(shown.matrix_world) @ np.concatenate([posed, np.eye(4)[None]])[bones]
            yield
    return rows
