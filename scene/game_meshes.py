"""Copies of a rig's meshes as a game needs them: at rest, modifiers applied, every vertex on a bone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ..core.math import Array
from .rig_scale import world_scaling
from .rig_skin import carrying_bone, is_bound, skinned_meshes


def copy_meshes(armature: Object, root: str, matrix: Array) -> tuple[dict[str, Object], list[str]]:
    """New objects, in no scene, by the names of their originals; and warnings.

    `matrix` (4, 4) takes the world to the space of the copies. A mesh that hangs from a bone is
    skinned to it, which every engine reads the same way.
    """
    originals = [mesh for mesh in skinned_meshes(armature) if mesh.data.vertices or mesh.modifiers]
    originals = [mesh for mesh in originals if not mesh.hide_render] or originals
    copies, matrix = {}, matrix @ world_scaling(armature)
    warnings: list[str] = []
    with _unposed_twins(armature, originals) as twins:
        for original, twin in zip(originals, twins):
            data = _shaped(twin, warnings, original.name)
            copy = bpy.data.objects.new(original.name, data)
            for slot, source in zip(copy.material_slots, original.material_slots):
                slot.material = source.material
            _transform(data, matrix @ np.array(twin.matrix_world))
            carrier = carrying_bone(original, armature)
            loose = _bind(copy, armature if is_bound(original, armature) else None, carrier or root)
            if loose and not carrier:
                warnings.append(f"{loose} vertices of '{original.name}' follow no bone, so they ride on the root.")
            copies[original.name] = copy
    return copies, warnings


@contextmanager
def _unposed_twins(armature: Object, originals: Sequence[Object]) -> Iterator[list[Object]]:
    """Stand-ins that Blender evaluates at rest, even if the originals are hidden."""
    position, twins = armature.data.pose_position, []
    try:
        armature.data.pose_position = "REST"
        for original in originals:
            twin = original.copy()
            twins.append(twin)
            twin.animation_data_clear()
            twin.hide_viewport = False
            for modifier in [each for each in twin.modifiers if each.type == "ARMATURE" or not each.show_viewport]:
                twin.modifiers.remove(modifier)
            bpy.context.scene.collection.objects.link(twin)
        bpy.context.view_layer.update()
        yield twins
    finally:
        armature.data.pose_position = position
        for twin in twins:
            bpy.data.objects.remove(twin)


def _shaped(twin: Object, warnings: list[str], name: str) -> Mesh:
    """The mesh with its modifiers applied and, where that is possible, its shape keys."""
    keys = twin.data.shape_keys
    if not twin.modifiers:
        mesh = cast(Mesh, twin.data.copy())
        if keys:
            mesh.shape_keys.animation_data_clear()
        return mesh
    if not keys:
        return _evaluated(twin)

    twin.show_only_shape_key = True
    shapes = []
    for twin.active_shape_key_index in range(len(keys.key_blocks)):
        shapes.append(_evaluated(twin))
    holder = bpy.data.objects.new(name, mesh := shapes[0])
    for block, shape in zip(keys.key_blocks, shapes):
        if len(shape.vertices) != len(mesh.vertices):
            warnings.append(f"Shape key '{block.name}' of '{name}' is left out: a modifier changes its vertex count.")
            continue
        points = np.empty(3 * len(shape.vertices), np.float32)
        shape.vertices.foreach_get("co", points)
        added = holder.shape_key_add(name=block.name, from_mix=False)
        added.data.foreach_set("co", points)
        added.value = block.value
    bpy.data.batch_remove([holder, *shapes[1:]])
    return mesh


def _evaluated(twin: Object) -> Mesh:
    graph = bpy.context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(twin.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)


def _transform(mesh: Mesh, matrix: Array) -> None:
    mesh.transform(Matrix(matrix.tolist()), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()


def _bind(copy: Object, deformer: Object | None, fallback: str) -> int:
    """Keep only the weights that deform, and give vertices with none to `fallback`. Returns their number."""
    deforming = {bone.name for bone in deformer.data.bones if bone.use_deform} if deformer else set()
    for name in set(copy.vertex_groups.keys()) - deforming:
        copy.vertex_groups.remove(copy.vertex_groups[name])
    # The glTF exporter ignores weights below 0.0001, and invents a bone for a vertex left with none.
    loose = [vertex.index for vertex in copy.data.vertices if not any(entry.weight > 2e-4 for entry in vertex.groups)]
    if loose:
        group = copy.vertex_groups.get(fallback) or copy.vertex_groups.new(name=fallback)
        group.add(loose, 1.0, "REPLACE")
    return len(loose)
