"""Linked duplicates of a whole character, as Alt+D makes them, but without its animation and whatever is hidden."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.math import Array
from ..keys.layers import played_actions
from ..keys.paths import keyed_paths
from ..stored_settings import PREFIX
from .leftovers import at_rest, set_channels


def character_objects(armature: Object, props: Collection[Object] = ()) -> list[Object]:
    """Return the rig, all that hangs from it or is deformed by it, and the empties and curves that drive its bones.

    `props` are left out, with all that follows only them.
    """
    objects = [each for each in bpy.context.scene.objects if not any(key.startswith(PREFIX) for key in _markings(each))]
    ends = (each for bone in armature.pose.bones for constraint in bone.constraints for each in _pointed_to(constraint))
    found = {armature, *(each for each in ends if each.type in ("EMPTY", "CURVE"))}
    leaders = {
        obj: {obj.parent, *(each for owner in (*obj.constraints, *_deformers(obj)) for each in _pointed_to(owner))}
        for obj in objects
        if obj.type not in ("CAMERA", "LIGHT") and obj not in props
    }
    while more := {obj for obj, own in leaders.items() if obj not in found and own & found}:
        found |= more
    return [armature, *sorted(found - {armature}, key=lambda obj: obj.name)]


def duplicate(undo: ExitStack, objects: Sequence[Object], collection: bpy.types.Collection) -> list[Object]:
    """Return a copy of each object. They share the originals' data, and point to each other as those do."""
    copies: dict[Object, Any] = {}
    for obj in objects:
        undo.callback(bpy.data.objects.remove, copy := obj.copy())
        collection.objects.link(copies.setdefault(obj, copy))
    for obj, copy in copies.items():
        if obj.parent in copies:
            inverse = obj.matrix_parent_inverse.copy()
            copy.parent = copies[obj.parent]
            copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = obj.parent_type, obj.parent_bone, inverse
        bones = copy.pose.bones if copy.pose else ()
        for owner in (*copy.modifiers, *copy.constraints, *(each for bone in bones for each in bone.constraints)):
            _repoint(owner, copies)
        if data := copy.animation_data:
            for target in (each for curve in data.drivers for one in curve.driver.variables for each in one.targets):
                target.id = copies.get(target.id, target.id) if target.id else None
            data.use_tweak_mode = False
            for track in list(data.nla_tracks):
                data.nla_tracks.remove(track)
            data.action = None
            set_channels(copy, at_rest(keyed_paths(played_actions(obj))))
        copy.select_set(False)
        copy.hide_set(obj.hide_get())
        copy.hide_render |= all(each.hide_render for each in obj.users_collection)
    return list(copies.values())


def carry(undo: ExitStack, objects: Sequence[Object], originals: Sequence[Array], move: Array) -> None:
    """Put a character where `move` (4, 4) takes these world matrices. What hangs from another part just follows."""
    for obj, matrix in zip(objects, originals, strict=True):
        if obj.parent not in objects:
            above = np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse) if obj.parent else np.eye(4)
            undo.callback(setattr, obj, "matrix_basis", obj.matrix_basis.copy())
            obj.matrix_basis = Matrix((np.linalg.pinv(above) @ move @ matrix).tolist())


def _markings(obj: Any) -> list[str]:
    """Footfall's own empties, such as marks and footprints, belong to a shot and not to the character."""
    return [] if obj.type != "EMPTY" else list(obj.keys())


def _deformers(obj: Object) -> list[Any]:
    return [
        each for each in obj.modifiers if each.type in ("ARMATURE", "HOOK", "MESH_DEFORM", "SURFACE_DEFORM", "LATTICE")
    ]


def _pointers(owner: Any) -> Iterator[tuple[Any, str]]:
    """Yield each property of a modifier or a constraint that holds an object, with what has it."""
    for each in (owner, *getattr(owner, "targets", ())):
        for known in each.bl_rna.properties:
            if (
                known.type == "POINTER"
                and not known.is_readonly
                and isinstance(getattr(each, known.identifier), Object)
            ):
                yield each, known.identifier


def _pointed_to(owner: Any) -> list[Object]:
    return [getattr(each, name) for each, name in _pointers(owner)]


def _repoint(owner: Any, copies: Mapping[Object, Object]) -> None:
    for each, name in _pointers(owner):
        if getattr(each, name) in copies:
            setattr(each, name, copies[getattr(each, name)])
