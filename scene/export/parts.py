"""Find everything that the user sees as part of the character."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ..rig.skin import is_bound

_SHAPES = ("MESH", "CURVE", "SURFACE", "FONT")  # Blender can turn these types of object into a mesh.
_UNEXPORTABLE = ("META", "CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL")
_CARRYING = ("CHILD_OF", "ARMATURE", "COPY_TRANSFORMS", "COPY_LOCATION")
_CAGES = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target", "LATTICE": "object"}


@dataclass(frozen=True)
class Parts:
    meshes: tuple[Object, ...]
    sockets: tuple[Object, ...]  # empties that follow a bone
    armatures: tuple[Object, ...]  # others that ride on the rig
    everything: tuple[Object, ...]  # those three, and the other empties
    warnings: tuple[str, ...]


def find_parts(armature: Object) -> Parts:
    """Return what the rig moves and a render shows. If a render shows none of the meshes, all of them count."""
    scene = bpy.context.scene
    objects = scene.objects if scene.objects.get(armature.name) == armature else bpy.data.objects
    controls = _controls(armature)
    leaders = {obj: set(_leaders(obj)) for obj in objects if obj not in controls}
    moved = {armature}
    while more := {obj for obj, own in leaders.items() if obj not in moved and own & moved}:
        moved |= more
    parts = [obj for obj in objects if obj in moved and obj != armature]
    rendered = set(_rendered(bpy.context.view_layer.layer_collection))
    shapes = [obj for obj in parts if obj.type in _SHAPES and _has_surface(obj)]
    if rendered.isdisjoint(shapes):
        rendered = {obj for obj in parts if not obj.hide_render or all(each.hide_render for each in shapes)}
    shown = [obj for obj in parts if obj in rendered]
    instances = [obj for obj in shown if obj.instance_type != "NONE" and (obj.instance_collection or obj.children)]
    missing = [obj for obj in shown if obj.type in _UNEXPORTABLE or obj in instances or obj.particle_systems]
    skinning = (obj for obj in parts if obj.type == "ARMATURE")
    armatures = tuple(obj for obj in skinning if any(is_bound(mesh, obj) for mesh in shapes if mesh in rendered))
    return Parts(
        tuple(obj for obj in shapes if obj in rendered),
        _sockets([obj for obj in shown if obj.type == "EMPTY" and followed_bone(obj, armature)], moved),
        armatures,
        (*(obj for obj in shown if obj in shapes or obj.type == "EMPTY"), *armatures),
        tuple(
            f"{'The particles of ' * bool(obj.particle_systems)}'{obj.name}' cannot be exported. "
            "Convert that to a mesh, or make its instances real."
            for obj in missing
        ),
    )


def followed_bone(obj: Object | None, armature: Object) -> str | None:
    """Return the bone that an object hangs from or is tied to, directly or through its parents."""
    while obj is not None and obj != armature:
        for target in _targets(obj):
            if target.target == armature and target.subtarget in armature.data.bones:
                return str(target.subtarget)
        if obj.parent == armature and obj.parent_type == "BONE" and obj.parent_bone in armature.data.bones:
            return obj.parent_bone
        obj = obj.parent
    return None


def moves_by_itself(obj: Object | None, armature: Object) -> bool:
    """Return whether anything but plain parenting may move an object."""
    while obj is not None and obj != armature:
        data = obj.animation_data
        on_other_part = obj.parent_type.startswith("VERTEX") or (obj.parent_type == "BONE" and obj.parent != armature)
        if obj.constraints or on_other_part or (data and data.drivers):
            return True
        obj = obj.parent
    return False


def cages_of(obj: Object) -> list[Object]:
    """Return the meshes and lattices that deform an object."""
    shown = (each for each in obj.modifiers if each.type in _CAGES and each.show_viewport)
    return [cage for each in shown if (cage := getattr(each, _CAGES[each.type]))]


def is_rigid(obj: Object, armature: Object) -> bool:
    return not any(is_bound(each, armature) for each in (obj, *cages_of(obj)))


def _sockets(empties: list[Object], character: set[Object]) -> tuple[Object, ...]:
    """Return the empties but for those that the character's modifiers and constraints use, and importers' bone ends."""
    data: Any = bpy.data
    users = data.user_map(subset=empties) if empties else {}
    helpers = {obj for obj in empties if (users[obj] & character) - set(obj.children)}
    return tuple(obj for obj in empties if obj not in helpers and not obj.name.endswith("_end"))


def _targets(obj: Object | bpy.types.PoseBone) -> Iterator[Any]:
    constraints: Any = obj.constraints
    for constraint in constraints:
        if constraint.type in _CARRYING and not constraint.mute and constraint.influence:
            yield from getattr(constraint, "targets", [constraint])


def _leaders(obj: Object) -> Iterator[Object | None]:
    yield obj.parent
    yield from (target.target for target in _targets(obj))
    yield from cages_of(obj)
    yield from _carriers_of_bones(obj) if obj.pose else ()
    yield from (getattr(each, "object") for each in obj.modifiers if each.type in ("ARMATURE", "HOOK"))  # noqa: B009


def _carriers_of_bones(armature: Object) -> list[Object]:
    """Return the objects that most of an armature's deforming bones are tied to, as a face's are to the body."""
    tied = {bone.name: {target.target for target in _targets(bone)} for bone in armature.pose.bones}
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    lines = (set().union(*(tied[each.name] for each in (bone, *bone.parent_recursive))) for bone in bones)
    counts = Counter(carrier for line in lines for carrier in line)
    return [carrier for carrier, count in counts.items() if 2 * count > len(bones)]


def _controls(armature: Object) -> set[Object | None]:
    """Return the rig's widgets, and the empties and curves that drive it."""
    bones = armature.pose.bones
    ends = (
        getattr(each, end, None) for bone in bones for each in bone.constraints for end in ("target", "pole_target")
    )
    return {bone.custom_shape for bone in bones} | {end for end in ends if end and end.type in ("EMPTY", "CURVE")}


def _rendered(layer: bpy.types.LayerCollection) -> Iterator[Object]:
    if not layer.exclude and not layer.collection.hide_render:
        yield from (obj for obj in layer.collection.objects if not obj.hide_render)
        for child in layer.children:
            yield from _rendered(child)


def _has_surface(obj: Any) -> bool:
    if obj.type == "CURVE":
        return bool(obj.data.bevel_depth or obj.data.bevel_object or obj.data.extrude or obj.modifiers)
    return obj.type != "MESH" or bool(obj.data.vertices or obj.modifiers)
