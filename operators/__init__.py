"""The buttons. Each polls with a reason, calls the API and reports."""

from __future__ import annotations

import bpy

from . import (
    acting,
    anatomy,
    baking,
    chains,
    clips,
    corrections,
    creature,
    diagram,
    directing,
    examples,
    exporting,
    herds,
    paths,
    routes,
    settings,
)

_CLASSES = [
    operator
    for module in (
        acting,
        anatomy,
        baking,
        chains,
        clips,
        corrections,
        creature,
        diagram,
        directing,
        examples,
        exporting,
        herds,
        paths,
        routes,
        settings,
    )
    for operator in module.CLASSES
]
_MENU_ENTRIES = {
    "VIEW3D_MT_armature_add": creature.draw_in_add_menu,
    "TOPBAR_MT_file_export": exporting.draw_in_export_menu,
}


def register() -> None:
    for operator in _CLASSES:
        bpy.utils.register_class(operator)
    for menu, draw in _MENU_ENTRIES.items():
        getattr(bpy.types, menu).append(draw)
    directing.register_hotkey()


def unregister() -> None:
    directing.unregister_hotkey()
    for menu, draw in _MENU_ENTRIES.items():
        getattr(bpy.types, menu).remove(draw)
    for operator in reversed(_CLASSES):
        bpy.utils.unregister_class(operator)
