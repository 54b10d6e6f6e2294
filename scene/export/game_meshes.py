"""Copies of a rig's meshes as a game needs them: at rest, modifiers applied, every vertex on a bone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast
from uuid import uuid4

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.math import Array, unit
from ..rig.scale import world_scaling
from ..rig.skin import is_bound
from ..state import read_array
from ..stored_settings import PREFIX
from .cages import weigh_like_cages
from .parts import cages_of

_EVEN = 1.001  # Ratio between the scales of two axes up to which they differ only by rounding.


class Skinning(NamedTuple):
    """How a mesh follows another armature than the rig."""

    joints: Mapping[str, str]  # for each of that armature's deforming bones
    shift: Array  # (4, 4) in the world, from where the mesh is modelled to where it sits on the rig


def copy_meshes(
    armature: Object,
    carriers: Mapping[Object, str | None],
    root: str,
    matrix: Array,
    skinnings: Mapping[Object, Skinning] | None = None,
) -> tuple[dict[Object, Object], list[str]]:
    """Return a new object, in no scene, for each original; and warnings.

    `carriers` gives the joint that carries each original's unweighted vertices, if one does: a mesh that hangs
    from a bone is skinned to it, which every engine reads the same way. `matrix` (4, 4) takes the world to the
    space of the copies.
    """
    copies, matrix = {}, matrix @ world_scaling(armature)
    warnings: list[str] = []
    cages = {original: [cage for cage in cages_of(original) if is_bound(cage, armature)] for original in carriers}
    with unposed_twins(armature, list(carriers)) as twins:
        for (original, carrier), twin in zip(carriers.items(), twins):
            data = _shaped(twin, warnings, original.name)
            if not data.vertices:
                continue
            copy = bpy.data.objects.new(original.name, data)
            for slot, source in zip(copy.material_slots, original.material_slots):
                slot.material = source.material
            copy_properties(original, copy)
            skinning = (skinnings or {}).get(original, Skinning({}, np.eye(4)))
            _transform(data, matrix @ skinning.shift @ np.array(twin.matrix_world))
            deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
            loose = _keep_weights(copy, deforming if is_bound(original, armature) else set(), skinning.joints)
            if loose and cages[original]:
                loose = weigh_like_cages(copy, loose, cages[original], deforming, matrix)
            _bind(copy, loose, carrier or root)
            if loose and not carrier:
                warnings.append(
                    f"{len(loose)} vertices of '{original.name}' follow no bone, so they move with the root."
                )
            copies[original] = copy
    return copies, warnings


def copy_properties(source: Any, target: Any) -> None:
    """Copy the custom properties that hold plain values. Those of add-ons, Footfall's among them, stay behind."""
    for name in source.keys():  # noqa: SIM118  not iterable in every version
        plain = name not in source.bl_rna.properties and not name.startswith(("_", PREFIX))
        if plain and not isinstance(source[name], bpy.types.ID):
            target[name] = source[name]


@contextmanager
def unposed_twins(armature: Object, originals: Sequence[Object]) -> Iterator[list[Object]]:
    """Stand-ins that Blender evaluates at rest, even if the originals are hidden."""
    if not originals:
        yield []
        return
    position, twins = armature.data.pose_position, []
    try:
        armature.data.pose_position = "REST"
        for original in originals:
            twin = original.copy()
            twins.append(twin)
            twin.animation_data_clear()
            twin.hide_viewport = False
            if twin.parent_type == "ARMATURE":  # This deforms as a modifier does.
                inverse = twin.matrix_parent_inverse.copy()
                twin.parent_type, twin.matrix_parent_inverse = "OBJECT", inverse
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
    """Return the mesh with its modifiers applied and, where that is possible, its shape keys."""
    if twin.type != "MESH" or (twin.modifiers and not twin.data.shape_keys):
        return _evaluated(twin)
    twin.data = mesh = cast(Mesh, twin.data.copy())
    if keys := mesh.shape_keys:
        keys.animation_data_clear()
        _rebase_shape_keys(twin)
    if not twin.modifiers:
        return mesh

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
        added.slider_min, added.slider_max = block.slider_min, block.slider_max
        added.value = block.value
    bpy.data.batch_remove([holder, *shapes[1:]])
    return mesh


def _rebase_shape_keys(twin: Object) -> None:
    """Make each key a plain offset from the first, which is all that a file can hold."""
    basis, *blocks = twin.data.shape_keys.key_blocks
    points = {block: read_array(block.data, "co", 3) for block in (basis, *blocks)}
    for block in blocks:
        offsets = points[block] - points[block.relative_key]
        if group := twin.vertex_groups.get(block.vertex_group):
            weights = [sum(e.weight for e in vertex.groups if e.group == group.index) for vertex in twin.data.vertices]
            offsets *= np.array(weights, np.float32)[:, None]
        block.data.foreach_set("co", (points[basis] + offsets).ravel())
        block.relative_key, block.vertex_group = basis, ""
        block.value, block.mute = block.value * (not block.mute), False


def _evaluated(twin: Object) -> Mesh:
    graph = bpy.context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(twin.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)


def _transform(mesh: Mesh, matrix: Array) -> None:
    linear = matrix[:3, :3]
    mirrored, uneven = np.linalg.det(linear) < 0, np.linalg.cond(linear) > _EVEN
    # Blender keeps custom normals relative to the faces, so only a turn or an even scale carries them along.
    normals = read_array(mesh.corner_normals, "vector", 3) if mesh.has_custom_normals and (mirrored or uneven) else None
    mesh.transform(Matrix(matrix.tolist()), shape_keys=True)
    order = np.arange(len(mesh.loops))
    if mirrored:
        mesh.flip_normals()  # This keeps each face's first corner, and reverses the rest.
        starts, sizes = (read_array(mesh.polygons, name, dtype=np.int32) for name in ("loop_start", "loop_total"))
        starts, sizes = starts.repeat(sizes), sizes.repeat(sizes)
        order = starts + (starts - order) % sizes
    if normals is not None:
        mesh.normals_split_custom_set(unit(normals[order] @ np.linalg.pinv(linear)).tolist())


def _keep_weights(copy: Object, deforming: set[str], others: Mapping[str, str]) -> list[int]:
    """Keep only the weights that deform, and return the vertices that have none.

    `others` gives the joints of another armature's bones. They get the vertices that the rig's own do not.
    """
    groups = copy.vertex_groups
    for name in set(groups.keys()) - deforming - others.keys():
        groups.remove(groups[name])
    theirs = {group: others[group.name] for group in groups if group.name not in deforming}
    if theirs and (own := {group.index for group in groups if group not in theirs}):
        held = [
            vertex.index for vertex in copy.data.vertices if any(e.group in own and e.weight for e in vertex.groups)
        ]
        for group in theirs:
            group.remove(held)
    for group in theirs:  # One's new name may be another's old one.
        group.name = uuid4().hex
    for group, joint in theirs.items():
        group.name = joint
    # The glTF exporter ignores weights below 0.0001, and invents a bone for a vertex left with none.
    return [vertex.index for vertex in copy.data.vertices if not any(entry.weight > 2e-4 for entry in vertex.groups)]


def _bind(copy: Object, vertices: list[int], joint: str) -> None:
    if vertices:
        group = copy.vertex_groups.get(joint) or copy.vertex_groups.new(name=joint)
        group.add(vertices, 1.0, "REPLACE")
