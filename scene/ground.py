"""Terrain as Blender shows it, in a ray tree that is kept until the terrain changes."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.errors import FootfallError
from ..core.math import Array, Values
from ..core.math.ground import Hits
from ..core.pausing import pause_point
from ..core.settings.limits import check_terrain
from .recent import Recent
from .state import read_array, revealed

Source = bpy.types.Object | bpy.types.Collection

_MISS = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, np.inf)
_BETWEEN_PAUSES = 4096  # queries
_trees: Recent[int, MeshGround] = Recent(3)


class MeshGround:
    """A `Ground` of triangles in world space. It stands still, whatever the time."""

    def __init__(self, points: Array, triangles: Array) -> None:
        # The tree is single precision, so it is built round the origin.
        self._centre = (points.min(axis=0) + points.max(axis=0)) / 2
        build: Any = BVHTree.FromPolygons
        self._tree = build((points - self._centre).tolist(), triangles.tolist(), all_triangles=True)

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        queries = np.empty((*origins.shape[:-1], 7))
        queries[..., :3], queries[..., 3:6], queries[..., 6] = origins - self._centre, directions, reach
        cast = self._tree.ray_cast
        return self._hits(origins, [cast(row[:3], row[3:6], row[6]) for row in _rows(queries)])

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        find = self._tree.find_nearest
        return self._hits(points, [find(row, reach) for row in _rows(points - self._centre)])

    def _hits(self, origins: Array, answers: list[Any]) -> Hits:
        rows = [_MISS if far is None else (*point[:], *normal[:], far) for point, normal, _, far in answers]
        table = np.array(rows).reshape(*origins.shape[:-1], 7)
        found = table[..., 6] < np.inf
        return Hits(
            table[..., 6], np.where(found[..., None], table[..., :3] + self._centre, origins), table[..., 3:6], found
        )


def _rows(queries: Array) -> Iterator[list[float]]:
    """Yield each query as a list. Rays are most of a plan's time, so this is where it can be stopped."""
    rows = queries.reshape(-1, queries.shape[-1])
    for first in range(0, len(rows), _BETWEEN_PAUSES):
        pause_point()
        yield from rows[first : first + _BETWEEN_PAUSES].tolist()


def read_ground(source: Source, leave_out: Iterable[bpy.types.Object] = ()) -> MeshGround | None:
    """The faces of an object or a collection, with modifiers and instances. None if there are none."""
    members = members_of(source) - set(leave_out)
    bpy.context.view_layer.update()
    for obj in members:
        if obj.mode == "EDIT":
            obj.update_from_editmode()
    with revealed(members):
        stamp = _stamp(members, source.name)
        if stamp is None:
            return None
        ground = _trees.get(stamp) or MeshGround(*_triangles(members))
    _trees[stamp] = ground
    return ground


def forget_grounds() -> None:
    _trees.clear()


def members_of(source: Source) -> set[bpy.types.Object]:
    """An empty stands for what hangs from it, as the top of an imported level does."""
    if isinstance(source, bpy.types.Collection):
        return set(source.all_objects)
    return {source, *(source.children_recursive if source.type == "EMPTY" else ())}


def placed_points(members: set[bpy.types.Object]) -> dict[bpy.types.Object, Array]:
    """The evaluated vertices (vertices, 3) of each object that has faces, in world space."""
    clouds: dict[bpy.types.Object, list[Array]] = {}
    for mesh, matrix, owner in _meshes(members):
        clouds.setdefault(owner, []).append(_points(mesh) @ matrix[:3, :3].T + matrix[:3, 3])
    return {owner: np.vstack(parts) for owner, parts in clouds.items()}


def _meshes(members: set[bpy.types.Object]) -> Iterator[tuple[Any, Array, bpy.types.Object]]:
    """Each evaluated mesh with its world matrix and its object. A mesh is valid until the next is asked for."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown: Any = instance.object
        owner: Any = instance.parent if instance.is_instance else shown
        if shown.type == "MESH" and owner.original in members:
            if shown.mode == "EDIT" and not instance.is_instance:
                yield shown.to_mesh(), np.array(instance.matrix_world), owner.original
                shown.to_mesh_clear()
            elif len(shown.data.polygons):
                yield shown.data, np.array(instance.matrix_world), owner.original


def _points(mesh: Any) -> Array:
    return read_array(mesh.attributes["position"].data, "vector", 3)


def _stamp(members: set[bpy.types.Object], name: str) -> int | None:
    """A number that changes with any vertex, face or placing."""
    shapes: dict[int, int] = {}
    stamp = triangles = vertices = 0
    for mesh, matrix, _ in _meshes(members):
        if not len(mesh.polygons):
            continue
        if (key := mesh.as_pointer()) not in shapes:
            corners = read_array(mesh.attributes[".corner_vert"].data, "value", dtype=np.int32)
            shapes[key] = zlib.crc32(corners.data, zlib.crc32(_points(mesh).data, len(mesh.polygons)))
        stamp += zlib.crc32(matrix.tobytes(), shapes[key])
        triangles += len(mesh.loops) - 2 * len(mesh.polygons)
        vertices += len(mesh.vertices)
    check_terrain(name, triangles, vertices)
    return stamp if triangles else None


def _triangles(members: set[bpy.types.Object]) -> tuple[Array, Array]:
    shapes: dict[int, tuple[Array, Array]] = {}
    clouds, faces, count = [], [], 0
    for mesh, matrix, _ in _meshes(members):
        if not len(mesh.polygons):
            continue
        if (key := mesh.as_pointer()) not in shapes:
            shapes[key] = _points(mesh), read_array(mesh.loop_triangles, "vertices", 3, dtype=np.int32)
        points, triangles = shapes[key]
        clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(count + (triangles if np.linalg.det(matrix) > 0 else triangles[:, ::-1]))
        count += len(points)
    points = np.vstack(clouds)
    if not np.isfinite(points).all():
        raise FootfallError("The terrain has a vertex that is not a finite number. Repair the mesh.")
    return points, np.vstack(faces)
