"""Which bones are selected. Blender 5 moved that from the bone to the pose bone."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import Object


def selected_bones(armature: Object) -> list[str]:
    """Return the selected bones that the user can see. Hidden ones often stay selected from long ago."""
    return [bone.name for bone in _selectable(armature) if bone.select and _is_visible(armature, bone)]


def select_bones(armature: Object, names: Collection[str]) -> int:
    """Select these bones alone, and say how many of them are hidden."""
    hidden = 0
    for bone in _selectable(armature):
        bone.select = bone.name in names
        if hasattr(bone, "select_head"):
            bone.select_head = bone.select_tail = bone.name in names
        hidden += bone.name in names and not _is_visible(armature, bone)
    return hidden


def _selectable(armature: Any) -> Any:
    if armature.data.is_editmode:
        return armature.data.edit_bones
    return armature.pose.bones if bpy.app.version >= (5, 0) else armature.data.bones


def _is_visible(armature: Any, bone: Any) -> bool:
    groups = (bone if armature.data.is_editmode else armature.data.bones[bone.name]).collections
    return not bone.hide and (not groups or any(group.is_visible_effectively for group in groups))
