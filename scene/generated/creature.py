"""Builds a creature's blueprint as an armature and a skinned mesh, facing -Y."""

from __future__ import annotations

import math
import zlib
from typing import Any

import bpy
import numpy as np

from ...core.creature.blueprint import Blueprint, Paint
from ...core.errors import FootfallError
from ...core.math import Array, cross
from ..ownership.blocks import own_data, work_on_mesh
from ..state import preserved_scene, select_alone

_SKIN = "footfall_creature_skin"
_JOINT_STEPS = 200  # Steps across the rig's size, to which joints are rounded. Edit mode moves them by far less.
_OFF_THE_GRID = 0.137  # Share of such a step. It keeps round coordinates away from the boundary between two steps.
_SHARP_ANGLE = math.radians(42)  # Radians. Corners are shaded sharp and cylinders smooth. Tuned.
_TO_WORLD = np.array([(0.0, 1, 0), (-1, 0, 0), (0, 0, 1)])  # A blueprint faces +X, and a rig in Blender faces -Y.
# Each paint has a linear colour, and is so metallic, so rough and so bright.
_PAINTS = {
    Paint.SHELL: ((0.83, 0.82, 0.78), 0.0, 0.35, 0.0),
    Paint.ACCENT: ((0.95, 0.25, 0.03), 0.0, 0.35, 0.0),
    Paint.FRAME: ((0.03, 0.035, 0.045), 0.0, 0.45, 0.0),
    Paint.STEEL: ((0.5, 0.52, 0.55), 0.8, 0.3, 0.0),
    Paint.GLOW: ((0.05, 0.75, 1.0), 0.0, 0.3, 1.0),
}


def build_creature(blueprint: Blueprint, name: str, size: float) -> bpy.types.Object:
    """Return the new armature, at the origin, selected and active, in Object mode."""
    context = bpy.context
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in context.selected_objects:
        selected.select_set(False)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    _visible_collection().objects.link(armature)
    armature.select_set(True)
    context.view_layer.objects.active = armature
    _set_bones(armature, blueprint, size)
    armature.data.display_type = "STICK"
    _lock_rods(armature, blueprint)
    _visible_collection().objects.link(_skin(armature, blueprint, size))
    context.view_layer.update()
    return armature


def rebuild_creature(armature: Any, old: Blueprint, old_size: float, blueprint: Blueprint, size: float) -> None:
    """Give a generated creature the bones and the mesh of a blueprint, in place of those of the `old` one.

    Whatever the user has added stays. If some of it could not, nothing changes.
    """
    skin, same_faces = skin_of(armature), _layout(old) == _layout(blueprint)
    gone = {bone.name for bone in old.bones} - {bone.name for bone in blueprint.bones}
    if work := _work_on_bones(armature, gone) or ("" if same_faces else _work_on_skin(armature, old, old_size)):
        raise FootfallError(
            f"'{armature.name}' has {work} that you added, and this change would lose it. Add a new creature instead."
        )
    with preserved_scene():
        # Bones can be edited only through a visible object.
        editor = bpy.data.objects.new(armature.name, own_data(armature))
        _visible_collection().objects.link(editor)
        select_alone(editor)
        _set_bones(editor, blueprint, size)
        bpy.data.objects.remove(editor)
    mesh = own_data(skin)
    if same_faces:
        mesh.vertices.foreach_set("co", _points(blueprint, size).ravel())
        mesh.update()
    else:
        mesh.clear_geometry()
        for group in [each for each in skin.vertex_groups if each.name in gone]:
            skin.vertex_groups.remove(group)
        _fill_skin(skin, blueprint, size)
    bpy.context.view_layer.update()
    _lock_rods(armature, blueprint)


def skin_of(armature: Any) -> Any:
    """Return the mesh that was generated with a creature, or None."""
    return next((child for child in armature.children if child.type == "MESH" and _SKIN in child), None)


def creature_print(armature: Any) -> int:
    """Return a number that changes when the user edits a generated creature's bones or its mesh."""
    skin, bones = skin_of(armature), armature.data.bones
    if skin is None or skin.data.shape_keys:
        return 0
    points, joints = np.empty(3 * len(skin.data.vertices), np.float32), np.empty(3 * len(bones), np.float32)
    skin.data.vertices.foreach_get("co", points)
    bones.foreach_get("tail_local", joints)
    # Edit mode rounds the bones even where nothing is moved.
    joints = np.round(joints / (np.abs(joints).max() or 1) * _JOINT_STEPS + _OFF_THE_GRID).astype(np.int32)
    return zlib.crc32(points.tobytes() + joints.tobytes() + "/".join(bones.keys()).encode())


def material(
    name: str, colour: tuple[float, float, float], metallic: float = 0.0, roughness: float = 0.8, glow: float = 0.0
) -> bpy.types.Material:
    """Return the material of this name, made if the file has none. It looks alike in the viewport and in renders."""
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = bpy.data.materials.new(name)
    made.diffuse_color, made.metallic, made.roughness = (*colour, 1), metallic, roughness
    if made.node_tree is None:  # It is always there from Blender 5.
        made.use_nodes = True
    shader: Any = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    values = {"Base Color": (*colour, 1), "Metallic": metallic, "Roughness": roughness, "Emission Strength": glow}
    for socket, value in (values | {"Emission Color": (*colour, 1)}).items():
        shader.inputs[socket].default_value = value
    return made


def _visible_collection() -> bpy.types.Collection:
    """Bones can be edited only on a visible object."""
    active = bpy.context.view_layer.active_layer_collection
    usable = active.is_visible and not active.collection.library and not active.collection.override_library
    return active.collection if usable else bpy.context.scene.collection


def _set_bones(armature: Any, blueprint: Blueprint, size: float) -> None:
    """A bone that the armature has already is moved, so it keeps its colour, its collections and its constraints."""
    bpy.ops.object.mode_set(mode="EDIT")
    edits, names = armature.data.edit_bones, {bone.name for bone in blueprint.bones}
    for edit in edits:
        edit.use_connect = False
    for edit in [each for each in edits if each.name not in names]:
        edits.remove(edit)
    for bone in blueprint.bones:
        edit = edits.get(bone.name) or edits.new(bone.name)
        edit.head, edit.tail = size * _TO_WORLD @ bone.head, size * _TO_WORLD @ bone.tail
        edit.align_roll(_TO_WORLD @ cross(bone.hinge, bone.axes[:, 2]))
        edit.parent = edits[bone.parent.name] if bone.parent else None
        edit.use_connect = bool(bone.parent and not bone.slides and np.allclose(bone.head, bone.parent.tail))
    bpy.ops.object.mode_set(mode="OBJECT")


def _work_on_bones(armature: Any, names: set[str]) -> str:
    """Name something of the user's that is on one of these bones."""
    bones = [armature.pose.bones[name] for name in sorted(names)]
    found = [
        f"a constraint or a property on the bone '{each.name}'" for each in bones if each.constraints or each.keys()
    ]
    held = [each for each in armature.children if each.parent_type == "BONE" and each.parent_bone in names]
    return next(iter([*found, *(f"an object on the bone '{each.parent_bone}'" for each in held)]), "")


def _work_on_skin(armature: Any, blueprint: Blueprint, size: float) -> str:
    made: Any = bpy.data.objects.new("", bpy.data.meshes.new(""))
    try:
        _fill_skin(made, blueprint, size)
        return work_on_mesh(skin_of(armature), made)
    finally:
        bpy.data.batch_remove([made, made.data])


def _layout(blueprint: Blueprint) -> list[tuple[object, ...]]:
    """Blueprints with the same layout have the same faces, weights and paint."""
    return [(part.bone.name, part.paint, part.shape.rings.shape) for part in blueprint.parts]


def _points(blueprint: Blueprint, size: float) -> Array:
    return np.asarray(np.vstack([part.shape.rings.reshape(-1, 3) for part in blueprint.parts]) @ (size * _TO_WORLD).T)


def _lock_rods(armature: Any, blueprint: Blueprint) -> None:
    for bone in blueprint.bones:
        posed = armature.pose.bones[bone.name]
        posed.lock_ik_x = posed.lock_ik_y = posed.lock_ik_z = bone.slides


def _skin(armature: bpy.types.Object, blueprint: Blueprint, size: float) -> bpy.types.Object:
    """Return one mesh in which every part follows one bone rigidly."""
    mesh = bpy.data.meshes.new(f"{armature.name} Body")
    for paint, look in _PAINTS.items():
        mesh.materials.append(material(f"Footfall {paint.name.title()}", *look))
    skin = bpy.data.objects.new(mesh.name, mesh)
    skin.parent, skin[_SKIN] = armature, True
    modifier: Any = skin.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    _fill_skin(skin, blueprint, size)
    return skin


def _fill_skin(skin: Any, blueprint: Blueprint, size: float) -> None:
    faces: list[list[int]] = []
    slots: list[int] = []
    followers: dict[str, list[int]] = {}
    count = 0
    for part in blueprint.parts:
        own_faces, own_count = part.shape.faces(count), part.shape.rings[..., 0].size
        faces += own_faces
        slots += [list(_PAINTS).index(part.paint)] * len(own_faces)
        followers.setdefault(part.bone.name, []).extend(range(count, count + own_count))
        count += own_count
    mesh = skin.data
    mesh.from_pydata(_points(blueprint, size).tolist(), [], faces)
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=_SHARP_ANGLE)
    for bone, vertices in followers.items():
        (skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)).add(vertices, 1.0, "REPLACE")
