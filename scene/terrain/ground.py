"""Terrain as Blender shows it, in a ray tree that is kept until the terrain changes."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, cast

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.errors import FootfallError
from ...core.math import Array, Values
from ...core.math.ground import Hits
from ...core.math.region import InstancedMesh, Region, merged
from ...core.settings.limits import check_terrain, check_terrain_near_route
from ..recent import Recent
from ..state import read_array, revealed

Source = bpy.types.Object | bpy.types.Collection

DRAWN = "footfall_drawn"  # a custom property of a path or a collection that Draw Path made
_MISS = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, np.inf)
_BATCH = 4096  # queries
_SMALL = 20_000  # triangles, that are as quick to take whole
_LEAST_MARGIN = 1e-3  # of the terrain's size
_trees: Recent[int, MeshGround] = Recent(3)


class MeshGround:
    """A `Ground` of triangles in world space. It stands still, whatever the time.

    The ray tree of a large terrain holds only a region of it. A query that leaves the region makes it grow, so the
    answers are those of the whole terrain.
    """

    def __init__(self, name: str, meshes: list[InstancedMesh]) -> None:
        self._name, self._meshes = name, meshes
        corners = np.vstack([mesh.bounds.reshape(-1, 3) for mesh in meshes])
        if not np.isfinite(corners).all():
            raise FootfallError("The terrain has a vertex that is not a finite number. Repair the mesh.")
        low, high = self.box = np.array([corners.min(axis=0), corners.max(axis=0)])
        # The tree is single precision, so it is built round the origin.
        self._centre, self._bounds = (low + high) / 2, np.array([low[:2], high[:2]])
        self._is_small = sum(len(mesh.triangles) * len(mesh.matrices) for mesh in meshes) <= _SMALL
        self._region: Region | None = None

    def expect(self, boxes: Array | None) -> None:
        """Build the tree for queries in these boxes (n, 2, 2), or for any."""
        boxes = self._bounds[None] if boxes is None or self._is_small else np.clip(boxes, *self._bounds)
        if self._region is None or not self._region.covers(boxes).all():
            self._margin = float(np.median(np.ptp(boxes, axis=1)))
            self._build(Region(boxes))

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        queries = np.empty((*origins.shape[:-1], 7))
        queries[..., :3], queries[..., 3:6], queries[..., 6] = origins - self._centre, directions, reach
        while True:
            cast = self._tree.ray_cast
            hits = self._hits(origins, [cast(row[:3], row[3:6], row[6]) for row in _rows(queries)])
            if self._is_whole or not self._grows(origins, origins + directions * _gone(hits, reach)):
                return hits

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        while True:
            find = self._tree.find_nearest
            hits = self._hits(points, [find(row, reach) for row in _rows(points - self._centre)])
            if self._is_whole or not self._grows(points - _gone(hits, reach), points + _gone(hits, reach)):
                return hits

    def _grows(self, starts: Array, ends: Array) -> bool:
        """Take in the box from each start to its end. Return whether any was not in the region yet."""
        assert self._region
        boxes = np.stack([np.minimum(starts, ends), np.maximum(starts, ends)], -2).reshape(-1, 2, 3)[..., :2]
        boxes = np.minimum(np.maximum(boxes, self._bounds[0]), self._bounds[1])
        lacking = boxes[~self._region.covers(boxes) & np.isfinite(boxes).all((1, 2))]
        if len(lacking):
            # Each time by more, so that a walk that wanders off costs only a few new trees.
            wider = np.clip(lacking + np.array([[-1], [1]]) * self._margin, *self._bounds)
            self._margin = max(2 * self._margin, _LEAST_MARGIN * float(np.ptp(self._bounds, axis=0).max()))
            self._build(Region(np.vstack([self._region.boxes, wider])))
        return bool(len(lacking))

    def _build(self, region: Region) -> None:
        pieces, count = [], 0
        for mesh in self._meshes:
            for matrix, triangles in mesh.within(region):
                pieces.append((mesh, matrix, triangles))
                check_terrain_near_route(self._name, count := count + len(triangles))
        points, triangles = merged(pieces)
        build: Any = BVHTree.FromPolygons
        self._tree = build((points - self._centre).tolist(), triangles.tolist(), all_triangles=True)
        self._region, self._is_whole = region, bool(region.covers(self._bounds[None])[0])

    def _hits(self, origins: Array, answers: list[Any]) -> Hits:
        rows = [_MISS if far is None else (*point[:], *normal[:], far) for point, normal, _, far in answers]
        table = np.array(rows).reshape(*origins.shape[:-1], 7)
        found = table[..., 6] < np.inf
        return Hits(
            table[..., 6], np.where(found[..., None], table[..., :3] + self._centre, origins), table[..., 3:6], found
        )


def _gone(hits: Hits, reach: Values) -> Array:
    """Return how far each query went (..., 1)."""
    return np.minimum(hits.distance, reach)[..., None]


def _rows(queries: Array) -> Iterator[list[float]]:
    """Yield each query as a list, a batch at a time to spare memory."""
    rows = queries.reshape(-1, queries.shape[-1])
    for first in range(0, len(rows), _BATCH):
        yield from rows[first : first + _BATCH].tolist()


def read_ground(
    source: Source, leave_out: Iterable[bpy.types.Object] = (), near: Array | None = None
) -> MeshGround | None:
    """Return the faces of an object or a collection, with modifiers and instances. None if there are none.

    `near` (n, 2, 2) are the boxes, seen from above, in which most queries will be.
    """
    return read_grounds(source.name, [members_of(source) - set(leave_out)], near)[0]


def read_grounds(name: str, groups: Sequence[set[bpy.types.Object]], near: Array | None) -> list[MeshGround | None]:
    """Return `read_ground` of each group of objects, going through the scene once for all."""
    numbers = {obj: number for number, group in enumerate(groups) for obj in group}
    bpy.context.view_layer.update()
    for obj in numbers:
        if obj.mode == "EDIT":
            obj.update_from_editmode()
    with revealed(numbers):
        stamps = _stamps(numbers, name)
        grounds = {number: known for number, stamp in stamps.items() if (known := _trees.get(stamp))}
        if lacking := {obj: number for obj, number in numbers.items() if number not in grounds}:
            grounds |= {number: MeshGround(name, meshes) for number, meshes in _instanced(lacking).items()}
    for number in sorted(grounds, reverse=True):  # the first groups are the ones that are kept
        grounds[number].expect(near)
        _trees[stamps[number]] = grounds[number]
    return [grounds.get(number) for number in range(len(groups))]


def forget_grounds() -> None:
    _trees.clear()


def members_of(source: Source) -> set[bpy.types.Object]:
    """An empty stands for what hangs from it, as the top of an imported level does."""
    if isinstance(source, bpy.types.Collection):
        members = set(source.all_objects)
        # Deleting an object takes it out of the scene's collections only, and a drawn one is not among those.
        return (members & set(bpy.context.scene.objects) or members) if DRAWN in cast(Any, source) else members
    return {source, *(source.children_recursive if source.type == "EMPTY" else ())}


def placed_triangles(members: set[bpy.types.Object]) -> tuple[Array, Array]:
    """Return the evaluated vertices (n, 3) in world space, and the triangles (m, 3) between them."""
    clouds, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), int)], 0
    for mesh, matrix, _ in shown_meshes(members):
        clouds.append(points_of(mesh) @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(triangles_of(mesh) + count)
        count += len(mesh.vertices)
    return np.vstack(clouds), np.vstack(faces)


def shown_meshes(
    members: Collection[bpy.types.Object], graph: bpy.types.Depsgraph | None = None
) -> Iterator[tuple[Any, Array, bpy.types.Object]]:
    """Each evaluated mesh with its world matrix and its object. A mesh is valid until the next is asked for."""
    for instance in (graph or bpy.context.evaluated_depsgraph_get()).object_instances:
        shown: Any = instance.object
        owner: Any = instance.parent if instance.is_instance else shown
        if shown.type == "MESH" and owner.original in members:
            if shown.mode == "EDIT" and not instance.is_instance:
                yield shown.to_mesh(), np.array(instance.matrix_world), owner.original
                shown.to_mesh_clear()
            elif len(shown.data.polygons):
                yield shown.data, np.array(instance.matrix_world), owner.original


def points_of(mesh: Any) -> Array:
    return read_array(mesh.attributes["position"].data, "vector", 3)


def corners_of(mesh: Any) -> Array:
    """Return the vertex at each corner of each face."""
    if not len(mesh.polygons):
        return np.zeros(0, np.int32)
    return read_array(mesh.attributes[".corner_vert"].data, "value", dtype=np.int32)


def triangles_of(mesh: Any) -> Array:
    # Blender copies these a hundred times faster than it looks up `vertices`, but only as unsigned numbers.
    return corners_of(mesh)[read_array(mesh.loop_triangles, "loops", 3, dtype=np.uint32)]


def _stamps(groups: dict[bpy.types.Object, int], name: str) -> dict[int, int]:
    """Return, for each group that has a face, a number that changes with any vertex, face or placing."""
    shapes: dict[int, int] = {}
    stamps: dict[int, int] = {}
    triangles = vertices = 0
    for mesh, matrix, owner in shown_meshes(groups):
        if not len(mesh.polygons):
            continue
        if (key := mesh.as_pointer()) not in shapes:
            triangles, vertices = triangles + len(mesh.loops) - 2 * len(mesh.polygons), vertices + len(mesh.vertices)
            check_terrain(name, triangles, vertices)
            shapes[key] = zlib.crc32(corners_of(mesh).data, zlib.crc32(points_of(mesh).data, len(mesh.polygons)))
        stamps[groups[owner]] = stamps.get(groups[owner], 0) + zlib.crc32(matrix.tobytes(), shapes[key])
    return stamps


def _instanced(groups: dict[bpy.types.Object, int]) -> dict[int, list[InstancedMesh]]:
    shapes: dict[int, tuple[Array, Array]] = {}
    placings: dict[tuple[int, int], list[Array]] = {}
    for mesh, matrix, owner in shown_meshes(groups):
        if not len(mesh.polygons):
            continue
        if (key := mesh.as_pointer()) not in shapes:
            shapes[key] = points_of(mesh), triangles_of(mesh)
        placings.setdefault((groups[owner], key), []).append(matrix)
    meshes: dict[int, list[InstancedMesh]] = {}
    for (group, key), matrices in placings.items():
        meshes.setdefault(group, []).append(InstancedMesh(*shapes[key], np.array(matrices, float)))
    return meshes
