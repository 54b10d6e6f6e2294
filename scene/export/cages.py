"""Skin weights for a mesh that the rig moves through a cage or a lattice, which no engine has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree

from ...core.math import Array

_NEIGHBOURS = 4  # A vertex takes its weights from this many of a cage's nearest ones: the corners of a quad.


def weigh_like_cages(
    copy: Object, vertices: list[int], cages: Sequence[Object], deforming: Collection[str], matrix: Array
) -> list[int]:
    """Give these vertices the weights of the cages' nearest points, and return those that got none.

    `matrix` (4, 4) takes the world to the copy's space.
    """
    points: list[tuple[Vector, dict[str, float]]] = []
    for cage in cages:
        names, to_copy = cage.vertex_groups.keys(), Matrix(matrix.tolist()) @ cage.matrix_world
        own: Any = cage.data.points if cage.type == "LATTICE" else cage.data.vertices
        for point in own:
            weights = {names[each.group]: each.weight for each in point.groups if names[each.group] in deforming}
            if total := sum(weights.values()):
                points.append((to_copy @ point.co, {name: weight / total for name, weight in weights.items()}))
    if not points:
        return vertices
    tree = KDTree(len(points))
    for index, (place, _) in enumerate(points):
        tree.insert(place, index)
    tree.balance()
    for vertex in vertices:
        near: Any = tree.find_n(copy.data.vertices[vertex].co, _NEIGHBOURS)
        shares = 1 / np.maximum([distance for *_, distance in near], 1e-12) ** 2
        mixed: dict[str, float] = defaultdict(float)
        for (_, index, _), share in zip(near, shares / shares.sum()):
            for name, weight in points[index][1].items():
                mixed[name] += share * weight
        for name, weight in mixed.items():
            (copy.vertex_groups.get(name) or copy.vertex_groups.new(name=name)).add([vertex], weight, "REPLACE")
    return []
