"""Changing and deleting the data-blocks that Footfall made, without losing what the user has added to them.

A block is edited in place and never swapped for a new one, so its keys, materials and properties stay.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import Mesh, Object

from ..keys.fcurves import fcurves_of
from .clips import used_actions

_GENERATED_TYPES = ("BOOLEAN", "INT")  # A generated mesh has attributes of these types only.
_OF_SHAPE_OR_VIEW = ("position", ".edge_verts", ".corner_", ".select_", ".hide_", ".uv_select_", ".vs.", ".es.")


def own_data(obj: Any) -> Any:
    """Return an object's data for editing. If another object shares it, this one gets a copy first."""
    if obj.data.users - obj.data.use_fake_user > 1 or obj.data.library:
        obj.data = obj.data.copy()
    return obj.data


def discard(objects: Collection[Object]) -> list[Object]:
    """Delete objects with their data, except those that the user has built on. Return those."""
    if not objects:
        return []
    user_map: Any = bpy.data.user_map
    users = user_map(subset=objects, value_types={"OBJECT"})
    kept = [obj for obj in objects if users[obj] or obj.animation_data]
    data = {obj.data for obj in objects if obj.data}
    bpy.data.batch_remove([obj for obj in objects if obj not in kept])
    bpy.data.batch_remove([each for each in data if not each.users])
    return kept


def is_tied_to_its_points(curve: Any) -> bool:
    """Return whether the user has work on a curve's control points: shape keys, hooks, keys or drivers."""
    data = curve.data
    drivers = data.animation_data.drivers if data.animation_data else ()
    paths = [each.data_path for action in used_actions(data) for each in fcurves_of(action)]
    keyed = any(path.startswith("splines[") for path in (*paths, *(each.data_path for each in drivers)))
    return bool(data.shape_keys) or keyed or any(each.type == "HOOK" for each in curve.modifiers)


def work_on_mesh(obj: Any, made: Any) -> str:
    """Name something of the user's on an object's vertices or faces, which `made` has as they were generated."""
    mesh: Mesh = obj.data
    if mesh.uv_layers:
        return "a UV map"
    for attribute in mesh.attributes:
        if not attribute.name.startswith(_OF_SHAPE_OR_VIEW) and _values(attribute) != _values(
            made.data.attributes.get(attribute.name)
        ):
            return "materials on its faces" if attribute.name == "material_index" else f"the data '{attribute.name}'"
    return "vertex weights" if _weights(obj) != _weights(made) else ""


def _values(attribute: Any) -> Any:
    if attribute is None or attribute.data_type not in _GENERATED_TYPES:
        return attribute
    return [each.value for each in attribute.data]


def _weights(obj: Any) -> list[list[tuple[str, float]]]:
    names = obj.vertex_groups.keys()
    return [[(names[each.group], each.weight) for each in vertex.groups] for vertex in obj.data.vertices]
