"""What the sidebar keeps with a rig for its own use: the preset that was chosen, and where it was last exported."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

from ..api.stored import store_section, stored_section
from ..core.settings.presets import MANNER

_SECTION = "sidebar"


def note_preset(rig: Object, name: str | None) -> None:
    _note(rig, preset=name, preset_values=_manner(rig) if name else None)


def preset_label(rig: Object) -> str:
    kept = stored_section(rig, _SECTION)
    if "preset" not in kept:
        return "Presets"
    return kept["preset"] + ", changed" * (kept.get("preset_values") != _manner(rig))


def note_export(rig: Object, path: str) -> None:
    """The path is kept relative to a saved file, so that it holds when the project is moved."""
    with suppress(ValueError):  # A path on another drive cannot be relative.
        path = bpy.path.relpath(path) if bpy.data.filepath else path
    if not rig.library:
        _note(rig, export_path=path)


def export_path(rig: Object) -> str:
    return bpy.path.abspath(stored_section(rig, _SECTION).get("export_path", ""))


def _manner(rig: Object) -> str:
    values = stored_section(rig, "settings")
    return json.dumps({name: values[name] for name in MANNER & values.keys()}, sort_keys=True)


def _note(rig: Object, **values: Any) -> None:
    store_section(rig, _SECTION, {**stored_section(rig, _SECTION), **values})
