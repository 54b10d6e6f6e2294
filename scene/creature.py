"""Builds a creature's blueprint as an armature and a skinned mesh, facing -Y."""

from __future__ import annotations

import math
import zlib
from typing import Any

import bpy
import numpy as np

from ..core.creature.blueprint import Blueprint, Paint
from ..core.math import cross

_SKIN = "footfall_creature_skin"
_JOINT_STEPS, _OFF_THE_GRID = 200, 0.137
_TO_WORLD = np.array([(0.0, 1, 0), (-1, 0, 0), (0, 0, 1)])
# Linear colour, metallic, roughness, glow.
_PAINTS = {
    Paint.SHELL: ((0.83, 0.82, 0.78), 0.0, 0.35, 0.0),
    Paint.ACCENT: ((0.95, 0.25, 0.03), 0.0, 0.35, 0.0),
    Paint.FRAME: ((0.03, 0.035, 0.045), 0.0, 0.45, 0.0),
    Paint.STEEL: ((0.5, 0.52, 0.55), 0.8, 0.3, 0.0),
    Paint.GLOW: ((0.05, 0.75, 1.0), 0.0, 0.3, 1.0),
}


def build_creature(blueprint: Blueprint, name: str, size: float) -> bpy.types.Object:
    """The new armature, at the origin, selected and active, in Object mode."""
    context = bpy.context
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in context.selected_objects:
        selected.select_set(False)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    _visible_collection().objects.link(armature)
    armature.select_set(True)
    context.view_layer.objects.active = armature
    _add_bones(armature, blueprint, size)
    _visible_collection().objects.link(_skin(armature, blueprint, size))
    context.view_layer.update()
    return armature


def rebuild_creature(armature: Any, blueprint: Blueprint, size: float) -> None:
    """Give a generated creature new bones and a new mesh. The objects stay, with all that is set on them."""
    skin, layer = skin_of(armature), bpy.context.view_layer
    old_bones, old_mesh, active = armature.data, skin.data, layer.objects.active
    selected = list(bpy.context.selected_objects)
    made = build_creature(blueprint, armature.name, size)
    (made_skin,) = made.children
    for slot, own in zip(range(len(_PAINTS)), old_mesh.materials):
        made_skin.data.materials[slot] = own
    armature.data, skin.data = made.data, made_skin.data
    armature.data.display_type = old_bones.display_type
    bpy.data.batch_remove([made, made_skin])
    for new, old in ((armature.data, old_bones), (skin.data, old_mesh)):
        name = old.name
        if not old.users:
            bpy.data.batch_remove([old])
        new.name = name
    for each in selected:
        each.select_set(True)
    layer.objects.active = active
    layer.update()
    _lock_rods(armature, blueprint)


def skin_of(armature: Any) -> Any:
    """The mesh that was generated with a creature, or None."""
    return next((child for child in armature.children if child.type == "MESH" and _SKIN in child), None)


def creature_print(armature: Any) -> int:
    """A number that changes when the user edits a generated creature's bones or its mesh."""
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
    """The material of this name, made if the file has none. It looks alike in the viewport and in renders."""
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = bpy.data.materials.new(name)
    made.diffuse_color, made.metallic, made.roughness = (*colour, 1), metallic, roughness
    if made.node_tree is None:  # always there from Blender 5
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


def _add_bones(armature: Any, blueprint: Blueprint, size: float) -> None:
    bpy.ops.object.mode_set(mode="EDIT")
    made = {}
    for bone in blueprint.bones:
        made[bone.name] = edit = armature.data.edit_bones.new(bone.name)
        edit.head, edit.tail = size * _TO_WORLD @ bone.head, size * _TO_WORLD @ bone.tail
        edit.align_roll(_TO_WORLD @ cross(bone.hinge, bone.axes[:, 2]))
        if bone.parent:
            edit.parent = made[bone.parent.name]
            edit.use_connect = not bone.slides and bool(np.allclose(bone.head, bone.parent.tail))
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.data.display_type = "STICK"
    _lock_rods(armature, blueprint)


def _lock_rods(armature: Any, blueprint: Blueprint) -> None:
    for bone in blueprint.bones:
        posed = armature.pose.bones[bone.name]
        posed.lock_ik_x = posed.lock_ik_y = posed.lock_ik_z = bone.slides


def _skin(armature: bpy.types.Object, blueprint: Blueprint, size: float) -> bpy.types.Object:
    """One mesh in which every part follows one bone rigidly."""
    mesh = bpy.data.meshes.new(f"{armature.name} Body")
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
    points = np.vstack([part.shape.rings.reshape(-1, 3) for part in blueprint.parts]) @ (size * _TO_WORLD).T
    mesh.from_pydata(points.tolist(), [], faces)
    for paint, look in _PAINTS.items():
        mesh.materials.append(material(f"Footfall {paint.name.title()}", *look))
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=math.radians(42))

    skin = bpy.data.objects.new(mesh.name, mesh)
    skin.parent, skin[_SKIN] = armature, True
    modifier: Any = skin.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    for bone, vertices in followers.items():
        skin.vertex_groups.new(name=bone).add(vertices, 1.0, "REPLACE")
    return skin
