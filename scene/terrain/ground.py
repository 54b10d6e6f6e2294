"""Terrain as Blender shows it, read once and kept until the terrain changes."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, cast

import bpy
import numpy as np

from ...core.math import Array
from ...core.math.region import InstancedMesh
from ...core.settings.limits import check_terrain
from ...core.work import Work
from ..recent import Recent
from ..state import read_array, revealed
from .rays import MeshGround

Source = bpy.types.Object | bpy.types.Collection

DRAWN = "footfall_drawn"  # This custom property is on a path or a collection that Draw Path made.
_grounds: Recent[int, MeshGround] = Recent(3)


def read_ground(
    source: Source, leave_out: Iterable[bpy.types.Object] = (), near: Array | None = None
) -> Work[MeshGround | None]:
    """Return the faces of an object or a collection, with modifiers and instances. None if there are none.

    `near` (n, 2, 2) are the boxes, seen from above, in which most queries will be.
    """
    return (yield from read_grounds(source.name, [members_of(source) - set(leave_out)], near))[0]


def read_grounds(
    name: str, groups: Sequence[set[bpy.types.Object]], near: Array | None
) -> Work[list[MeshGround | None]]:
    """Return `read_ground` of each group of objects, going through the scene once for all."""
    numbers = {obj: number for number, group in enumerate(groups) for obj in group}
    bpy.context.view_layer.update()
    for obj in numbers:
        if obj.mode == "EDIT":
            obj.update_from_editmode()
    with revealed(numbers):
        stamps = _stamps(numbers, name)
        grounds = {number: known for number, stamp in stamps.items() if (known := _grounds.get(stamp))}
        yield
        lacking = {obj: number for obj, number in numbers.items() if number not in grounds}
        unread = _instanced(lacking) if lacking else {}
    for number, meshes in unread.items():
        yield
        grounds[number] = MeshGround(name, meshes)
    for number in sorted(grounds, reverse=True):  # The first groups are the ones that are kept.
        yield from grounds[number].expect(near)
        _grounds[stamps[number]] = grounds[number]
    return [grounds.get(number) for number in range(len(groups))]


def forget_grounds() -> None:
    _grounds.clear()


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
    """Yield each evaluated mesh with its world matrix and its object. A mesh is valid only until the next."""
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
