"""Read the meshes that an armature moves, at rest."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math import Array
from ...core.rig.skeleton import Skin
from ..state import read_array
from .data import armature_data, mesh_data
from .meshes import cage_of, mesh_ranks, with_weights_of, without_spares

INFLUENCES = 4  # Bones that are kept for each vertex, as in a game engine.
SAMPLED_VERTICES = 24  # Vertices of each mesh whose weights are sampled. Blender hands them out slowly. Tuned.
_POSING = ("ARMATURE", "MESH_DEFORM", "SURFACE_DEFORM")

_tables: list[dict[int, Array]] = []  # This holds one for each open `weights_read_once`.


def skinned_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the meshes that an Armature modifier binds to this rig, and those that hang from its bones."""
    scene = bpy.context.scene
    objects = scene.objects if scene and scene.objects.get(armature.name) == armature else bpy.data.objects
    return [
        thing
        for thing in objects
        if thing.type == "MESH" and (is_bound(thing, armature) or carrying_bone(thing, armature))
    ]


def carrying_bone(thing: bpy.types.Object, armature: bpy.types.Object) -> str | None:
    """Return the bone that an object hangs from, directly or through other objects."""
    while (parent := thing.parent) is not None:
        if parent == armature:
            on_bone = thing.parent_type == "BONE" and thing.parent_bone in armature_data(armature).bones
            return thing.parent_bone if on_bone else None
        thing = parent
    return None


def skin_signature(mesh: bpy.types.Object, armature: bpy.types.Object) -> tuple[object, ...]:
    """Cheap to take, and different after nearly any edit to the mesh."""
    vertices = mesh_data(mesh).vertices
    sampled = range(0, len(vertices), len(vertices) // SAMPLED_VERTICES + 1) if mesh.vertex_groups else ()
    return (
        _rest_matrix(mesh, armature),
        carrying_bone(mesh, armature),
        zlib.crc32(_positions(mesh_data(mesh)).data),
        mesh.vertex_groups.keys(),
        [(entry.group, entry.weight) for vertex in sampled for entry in vertices[vertex].groups],
        [(modifier.type, modifier.show_viewport, getattr(modifier, "levels", 0)) for modifier in mesh.modifiers],
    )


def read_skin(
    armature: bpy.types.Object, meshes: list[bpy.types.Object], index: dict[str, int], with_modifiers: bool
) -> tuple[Skin, tuple[str, ...]]:
    """Return the world-space vertices and their weights on the bones in `index`.

    Unweighted and spare ones are left out. The names of the meshes that show any unweighted ones come second.
    """
    shaped = [mesh for mesh in meshes if with_modifiers and _is_reshaped(mesh)]
    with _unposed(shaped):
        graph = bpy.context.evaluated_depsgraph_get() if shaped else None
        shown = {mesh: mesh_data(mesh.evaluated_get(graph) if graph and mesh in shaped else mesh) for mesh in meshes}
        parts = {mesh: _read_part(mesh, data, armature, index) for mesh, data in shown.items()}
        ranks = mesh_ranks(meshes)
        seen = (mesh for mesh, rank in zip(meshes, ranks, strict=True) if rank == max(ranks) and not cage_of(mesh))
        unweighted = tuple(mesh.name for mesh in seen if _shows_unweighted(mesh, shown[mesh], parts[mesh]))
    skins = [
        with_weights_of(parts[cage], part) if (cage := cage_of(mesh)) in parts else part for mesh, part in parts.items()
    ]
    return without_spares(skins, ranks) if meshes else Skin.empty(), unweighted


def _shows_unweighted(mesh: bpy.types.Object, data: bpy.types.Mesh, part: Skin) -> bool:
    """Return whether some of a mesh's faces follow no bone while others do. Envelopes need no weights."""
    bare = part.weights[:, 0] <= 0
    if bare.all() or not bare.any() or any(getattr(each, "use_bone_envelopes", False) for each in mesh.modifiers):
        return False
    return bool(bare[read_array(data.loops, "vertex_index", dtype=np.int32)].any())


def is_bound(mesh: bpy.types.Object, armature: bpy.types.Object) -> bool:
    return (mesh.parent_type == "ARMATURE" and mesh.parent == armature) or any(
        isinstance(modifier, bpy.types.ArmatureModifier) and modifier.object == armature for modifier in mesh.modifiers
    )


def _is_reshaped(mesh: bpy.types.Object) -> bool:
    """Return whether what the user sees differs from the stored mesh: mirrored, subdivided, shape-keyed."""
    keys = mesh_data(mesh).shape_keys
    return any(modifier.show_viewport and modifier.type not in _POSING for modifier in mesh.modifiers) or bool(
        keys and any(block.value for block in keys.key_blocks[1:])
    )


@contextmanager
def _unposed(meshes: list[bpy.types.Object]) -> Iterator[None]:
    posing = [m for mesh in meshes for m in mesh.modifiers if m.type in _POSING and m.show_viewport]
    try:
        for modifier in posing:
            modifier.show_viewport = False
        yield
    finally:
        for modifier in posing:
            modifier.show_viewport = True


def _rest_matrix(thing: bpy.types.Object, armature: bpy.types.Object) -> Matrix:
    """Return where an object is in the world when the rig is at rest."""
    if thing == armature or thing.constraints:
        return thing.matrix_world.copy()
    if thing.parent is None:
        return thing.matrix_basis.copy()
    above = _rest_matrix(thing.parent, armature)
    if thing.parent == armature and (name := carrying_bone(thing, armature)):
        bone = armature_data(armature).bones[name]
        if not bone.use_relative_parent:
            above = above @ bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    elif thing.parent_type not in ("OBJECT", "ARMATURE"):
        return thing.matrix_world.copy()
    return above @ thing.matrix_parent_inverse @ thing.matrix_basis


def _positions(data: bpy.types.Mesh) -> Array:
    flat = np.empty(len(data.vertices) * 3, np.float32)
    if data.is_editmode:  # Attributes are empty in Edit mode.
        data.vertices.foreach_get("co", flat)
    elif flat.size:
        cast(bpy.types.FloatVectorAttribute, data.attributes["position"]).data.foreach_get("vector", flat)
    return flat


@contextmanager
def weights_read_once() -> Iterator[None]:
    """Within the block, in which no mesh may be edited, objects that share a mesh share one reading of its weights."""
    _tables.append({})
    try:
        yield
    finally:
        _tables.pop()


def _weight_table(data: bpy.types.Mesh) -> Array:
    """Return a row of the vertex, the group and the weight for each weight that a mesh has."""
    known = _tables[-1] if _tables and not data.is_evaluated else {}
    if data.session_uid not in known:
        # One flat row of numbers, since a tuple for each weight would keep Python's collector busy.
        numbers: list[float] = []
        for vertex, stored in enumerate(data.vertices):
            for entry in stored.groups:
                numbers += vertex, entry.group, entry.weight
        known[data.session_uid] = np.array(numbers, float).reshape(-1, 3)
    return known[data.session_uid]


def _read_part(mesh: bpy.types.Object, data: bpy.types.Mesh, armature: bpy.types.Object, index: dict[str, int]) -> Skin:
    matrix = np.array(_rest_matrix(mesh, armature), float)
    points = _positions(data).reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    bones, weights = np.zeros((len(points), INFLUENCES), int), np.zeros((len(points), INFLUENCES))
    if is_bound(mesh, armature):
        rig_bones = armature_data(armature).bones
        bone_of = {
            group.index: index[group.name]
            for group in mesh.vertex_groups
            if group.name in index and rig_bones[group.name].use_deform
        }
        table = _weight_table(data)
        of_groups = np.array([*(bone_of.get(group, -1) for group in range(len(mesh.vertex_groups))), -1])
        table = np.column_stack([table[:, 0], of_groups.take(table[:, 1].astype(int), mode="clip"), table[:, 2]])
        table = table[table[:, 1] >= 0]
        table = table[np.lexsort((-table[:, 2], table[:, 0]))]
        vertices = table[:, 0].astype(int)
        ranks = np.arange(len(table)) - np.searchsorted(vertices, vertices)
        strong = ranks < INFLUENCES
        bones[vertices[strong], ranks[strong]] = table[strong, 1]
        weights[vertices[strong], ranks[strong]] = table[strong, 2]
    if carrier := carrying_bone(mesh, armature):
        loose = weights[:, 0] <= 0
        bones[loose, 0], weights[loose, 0] = index[carrier], 1
    return Skin(points, bones, weights)
