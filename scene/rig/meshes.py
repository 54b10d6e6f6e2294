"""Which of a rig's meshes are the character, and which are spares, proxies and deforming cages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils.kdtree import KDTree

from ...core.math.skinning import Skin

_LEAST_WEIGHT = 1e-4  # A vertex whose weights add up to less than this follows no bone.
_CAGE_FIELDS = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}


def cage_of(mesh: Object) -> Object | None:
    """Return the mesh that moves this one through a Mesh Deform or Surface Deform modifier."""
    cages = (getattr(each, _CAGE_FIELDS[each.type]) for each in mesh.modifiers if each.type in _CAGE_FIELDS)
    return next(filter(None, cages), None)


def with_caged(meshes: list[Object]) -> list[Object]:
    """Return the meshes, and after them the others of the scene that one of them moves as a cage."""
    caged = (each for each in bpy.context.scene.objects if each.modifiers and cage_of(each) in meshes)
    return meshes + [each for each in caged if each.type == "MESH" and each not in meshes]


def mesh_ranks(meshes: Sequence[Object]) -> list[int]:
    """Return how surely each mesh is the character: 0 for a cage, and up to 4 if it is both rendered and seen."""
    cages = {cage_of(mesh) for mesh in meshes}
    rendered = set(_rendered_collections(bpy.context.view_layer.layer_collection))

    def rank(mesh: Object) -> int:
        renders = not mesh.hide_render and not rendered.isdisjoint(mesh.users_collection)
        return 1 + 2 * renders + mesh.visible_get()

    return [0 if mesh in cages else rank(mesh) for mesh in meshes]


def _rendered_collections(layer: Any) -> Iterator[Any]:
    if not layer.exclude and not layer.collection.hide_render:
        yield layer.collection
        for child in layer.children:
            yield from _rendered_collections(child)


def with_weights_of(cage: Skin, skin: Skin) -> Skin:
    """Return the skin with each unweighted vertex weighted as the nearest vertex of its cage."""
    tree, bare = KDTree(len(cage.points)), np.flatnonzero(skin.weights[:, 0] <= 0)
    if not len(cage.points):
        return skin
    for number, point in enumerate(cage.points.tolist()):
        tree.insert(point, number)
    tree.balance()
    nearest = [tree.find(point)[1] or 0 for point in skin.points[bare].tolist()]
    bones, weights = skin.bones.copy(), skin.weights.copy()
    bones[bare], weights[bare] = cage.bones[nearest], cage.weights[nearest]
    return Skin(skin.points, bones, weights)


def without_spares(skins: Sequence[Skin], ranks: Sequence[int]) -> Skin:
    """Return one skin, in which each bone has only the vertices of its most prominent meshes. Weights sum to 1."""
    points, bones, weights = (np.concatenate(each) for each in zip(*((s.points, s.bones, s.weights) for s in skins)))
    rank, totals = np.repeat(ranks, [len(skin.points) for skin in skins]), weights.sum(1)
    moved = (totals > _LEAST_WEIGHT) & np.isfinite(points).all(1)
    best = np.zeros(bones.max(initial=0) + 1, int)
    np.maximum.at(best, bones[moved, 0], rank[moved])
    kept = moved & (rank == best[bones[:, 0]])
    if rank[moved].any():  # A cage stands clear of the skin, so none of it counts.
        kept &= rank > 0
    return Skin(points[kept], bones[kept], weights[kept] / totals[kept, None])
