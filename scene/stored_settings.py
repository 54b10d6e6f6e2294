"""The settings that are saved with an armature. Works whether or not the add-on is registered.

They are properties of the object: one JSON text that holds only what the user set, by section, and
pointers to the objects that a route needs. They are not in a group, because Blender 5 drops a group
from a library override when the linked object has none.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import FootfallError

FORMAT = 1
PREFIX = "footfall_"
TEXT = PREFIX + "stored"
OBJECT_INPUTS = ("path", "terrain", "no_step", "face_target")
COLLECTION = "_collection"  # a pointer has one type, so an input that may be a collection has a second one


def stored_values(armature: Object) -> dict[str, Any]:
    """The bake keywords that the user set on this armature, objects included."""
    return {**stored_section(armature, "settings"), **route_inputs(armature)}


def route_inputs(armature: Object) -> dict[str, Any]:
    """The objects and collections that are set, by keyword."""
    group = _group(armature)
    return {
        name: block
        for name in OBJECT_INPUTS
        for block in (group.get(PREFIX + name + COLLECTION), group.get(PREFIX + name))
        # A library override leaves an empty group where a pointer is not set.
        if isinstance(block, bpy.types.ID) and not is_deleted(block)
    }


def store_values(armature: Object, **values: Any) -> None:
    """Set bake keywords on the armature and keep its others. None makes one automatic again."""
    plain = {name: value for name, value in values.items() if name not in OBJECT_INPUTS}
    store_section(armature, "settings", {**stored_section(armature, "settings"), **plain})
    group = _group(armature, create=True)
    for name in values.keys() & OBJECT_INPUTS:
        key = PREFIX + name
        group.pop(key, None)
        group.pop(key + COLLECTION, None)
        if (block := values[name]) is not None:
            group[key + COLLECTION if isinstance(block, bpy.types.Collection) else key] = block


def stored_section(armature: Object, section: str) -> dict[str, Any]:
    """One table of plain values, such as "settings" or "export"."""
    return _document(armature).get(section, {})


def store_section(armature: Object, section: str, values: Mapping[str, Any]) -> None:
    """Replace one table. Values of None are left out."""
    kept = {name: value for name, value in values.items() if value is not None}
    text = json.dumps({**_document(armature), "format": FORMAT, section: kept}, default=vars)
    _group(armature, create=True)[TEXT] = text


def stored_text(armature: Object) -> str:
    """Changes whenever any section does."""
    return _group(armature).get(TEXT, "")


def forget_settings(armature: Object) -> None:
    _group(armature).pop(TEXT, None)


def is_deleted(block: Any) -> bool:
    """An object that the user deleted lives on, in no collection, while a pointer holds it."""
    return isinstance(block, Object) and not block.users_collection


@contextmanager
def properties_declared() -> Iterator[None]:
    """Load or save a .blend within this: without the add-on, Blender drops these from a library override."""
    props: Any = bpy.props
    overridable = {"override": {"LIBRARY_OVERRIDABLE"}}
    wanted = {TEXT: props.StringProperty(**overridable)}
    for name in OBJECT_INPUTS:
        wanted[PREFIX + name] = props.PointerProperty(type=Object, **overridable)
        wanted[PREFIX + name + COLLECTION] = props.PointerProperty(type=bpy.types.Collection, **overridable)
    with ExitStack() as undo:
        if not hasattr(Object, TEXT):
            for name, made in wanted.items():
                setattr(Object, name, made)
                undo.callback(delattr, Object, name)
        yield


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
    if bpy.app.version < (5, 0):
        return armature
    group = armature.bl_system_properties_get(do_create=create)
    return {} if group is None else group
