"""The settings that are saved with an armature. Works whether or not the add-on is registered.

They are registered properties of the object: one JSON text that holds only what the user set, by section, and
pointers to examples and to a route's objects. They are not in a group, because Blender 5 drops a group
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
from ..core.settings.limits import MOST_EXAMPLES

FORMAT = 1  # The format of the stored settings.
PREFIX = "footfall_"
TEXT = PREFIX + "stored"
RIG_ID = PREFIX + "rig_id"  # A clip knows its rig by this, whatever the rig is called.
DIRECTED = ("look_at", "left_hand", "right_hand", "director")  # These inputs act over time, with or without a route.
OBJECT_INPUTS = ("path", "terrain", "no_step", "face_target", *DIRECTED)
EXAMPLES = tuple(f"{PREFIX}example_{place}" for place in range(MOST_EXAMPLES))  # These properties point to actions.
COLLECTION = "_collection"  # A pointer has one type, so an input that may be a collection has a second one.
_POINTERS = (
    *((name, PREFIX + name + COLLECTION) for name in ("terrain", "no_step")),
    *((name, PREFIX + name) for name in OBJECT_INPUTS),
)


def stored_values(armature: Object) -> dict[str, Any]:
    """Return the bake keywords that the user set on this armature, objects included."""
    return {**stored_section(armature, "settings"), **route_inputs(armature)}


def route_inputs(armature: Object) -> dict[str, Any]:
    """Return the objects and collections that are set, by keyword."""
    with properties_declared():
        # Reading a pointer that is not set would add it to the object.
        blocks = [(name, getattr(armature, key)) for name, key in _POINTERS if armature.is_property_set(key)]
    return {name: block for name, block in blocks if block is not None and not is_deleted(block)}


def store_values(armature: Object, **values: Any) -> None:
    """Set bake keywords on the armature and keep its others. None makes one automatic again."""
    plain = {name: value for name, value in values.items() if name not in OBJECT_INPUTS}
    with properties_declared():
        store_section(armature, "settings", {**stored_section(armature, "settings"), **plain})
        for name in values.keys() & OBJECT_INPUTS:
            key = PREFIX + name
            for each in [each for of, each in _POINTERS if of == name]:
                armature.property_unset(each)
            if (block := values[name]) is not None:
                setattr(armature, key + COLLECTION if isinstance(block, bpy.types.Collection) else key, block)


def stored_section(armature: Object, section: str) -> dict[str, Any]:
    """Return one table of plain values, such as "settings" or "export"."""
    return _document(armature).get(section, {})


def store_section(armature: Object, section: str, values: Mapping[str, Any]) -> None:
    """Replace one table. Values of None are left out."""
    kept = {name: value for name, value in values.items() if value is not None}
    text = json.dumps({**_document(armature), "format": FORMAT, section: kept}, default=vars)
    write_text(armature, TEXT, text)


def stored_text(armature: Object) -> str:
    """Changes whenever any section does."""
    return read_text(armature, TEXT)


def forget_settings(armature: Object) -> None:
    write_text(armature, TEXT, "")


def clear_stored(armature: Any) -> None:
    """Take everything off a duplicate: its original's settings, objects, examples, id and other records."""
    with properties_declared():
        for key in (TEXT, RIG_ID, *EXAMPLES, *(key for _, key in _POINTERS)):
            armature.property_unset(key)
        for key in [key for key in armature.keys() if key.startswith(PREFIX)]:  # noqa: SIM118  not iterable in 4.2
            del armature[key]


def read_text(armature: Object, key: str) -> str:
    """Return one of the text properties, or an empty text."""
    with properties_declared():
        return getattr(armature, key)


def write_text(armature: Object, key: str, text: str) -> None:
    """Set one of the text properties. An empty text removes it."""
    with properties_declared():
        if text:
            setattr(armature, key, text)
        else:
            armature.property_unset(key)


def is_deleted(block: Any) -> bool:
    """An object that the user deleted lives on, in no collection, while a pointer holds it."""
    return isinstance(block, Object) and not block.users_collection


@contextmanager
def properties_declared() -> Iterator[None]:
    """Within the block the properties exist, with or without the add-on.

    Load or save a .blend within it too: Blender drops undeclared properties from a library override.
    """
    with ExitStack() as undo:
        if not hasattr(Object, TEXT):
            props: Any = bpy.props
            overridable = {"override": {"LIBRARY_OVERRIDABLE"}}
            wanted = {key: props.StringProperty(**overridable) for key in (TEXT, RIG_ID)}
            for _, key in _POINTERS:
                kind = bpy.types.Collection if key.endswith(COLLECTION) else Object
                wanted[key] = props.PointerProperty(type=kind, **overridable)
            wanted |= {key: props.PointerProperty(type=bpy.types.Action, **overridable) for key in EXAMPLES}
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
