"""The settings that are saved with an armature. Works whether or not the add-on is registered.

They live in the object's `footfall` property group: one JSON text that holds only what the user
set, by section, and pointers to the objects that a route needs.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import FootfallError

FORMAT = 1
GROUP = "footfall"
OBJECT_INPUTS = ("path", "terrain", "no_step", "face_target")
COLLECTION = "_collection"  # a pointer has one type, so an input that may be a collection has a second one


def stored_values(armature: Object) -> dict[str, Any]:
    """The bake keywords that the user set on this armature, objects included."""
    group = _group(armature) or {}
    objects = {
        name: block
        for name in OBJECT_INPUTS
        for block in (group.get(name + COLLECTION), group.get(name))
        # A library override leaves an empty group where a pointer is not set.
        if isinstance(block, bpy.types.ID) and not is_deleted(block)
    }
    return {**stored_section(armature, "settings"), **objects}


def store_values(armature: Object, **values: Any) -> None:
    """Set bake keywords on the armature and keep its others. None makes one automatic again."""
    plain = {name: value for name, value in values.items() if name not in OBJECT_INPUTS}
    store_section(armature, "settings", {**stored_section(armature, "settings"), **plain})
    group = _group(armature, create=True)
    for name in values.keys() & OBJECT_INPUTS:
        group.pop(name, None)
        group.pop(name + COLLECTION, None)
        if (block := values[name]) is not None:
            group[name + COLLECTION if isinstance(block, bpy.types.Collection) else name] = block


def stored_section(armature: Object, section: str) -> dict[str, Any]:
    """One table of plain values, such as "settings" or "export"."""
    return _document(armature).get(section, {})


def store_section(armature: Object, section: str, values: Mapping[str, Any]) -> None:
    """Replace one table. Values of None are left out."""
    kept = {name: value for name, value in values.items() if value is not None}
    text = json.dumps({**_document(armature), "format": FORMAT, section: kept}, default=vars)
    _group(armature, create=True)["stored"] = text


def stored_text(armature: Object) -> str:
    """Changes whenever any section does."""
    return (_group(armature) or {}).get("stored", "")


def forget_settings(armature: Object) -> None:
    (_group(armature) or {}).pop("stored", None)


def is_deleted(block: Any) -> bool:
    """An object that the user deleted lives on, in no collection, while a pointer holds it."""
    return isinstance(block, Object) and not block.users_collection


def _document(armature: Object) -> dict[str, Any]:
    text = stored_text(armature) or '{"format": 1}'
    try:
        document = json.loads(text)
        newer = document["format"] > FORMAT
    except (ValueError, TypeError, KeyError) as error:
        raise FootfallError(
            f"The Footfall settings on '{armature.name}' are damaged. Click Reset Settings in the sidebar."
        ) from error
    if newer:
        raise FootfallError(
            f"The settings on '{armature.name}' were saved by a newer Footfall (format {document['format']}). "
            "Update Footfall, or click Reset Settings in the sidebar."
        )
    return document


def _group(armature: Any, create: bool = False) -> Any:
    # Blender 5 keeps registered properties apart from custom ones.
    owner = armature.bl_system_properties_get(do_create=create) if bpy.app.version >= (5, 0) else armature
    if owner is None:
        return None
    if create and GROUP not in owner:
        owner[GROUP] = {}
    return owner.get(GROUP)
