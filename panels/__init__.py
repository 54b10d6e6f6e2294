"""Drawing only: the sidebar, the footfall diagram and the viewport overlay."""

from __future__ import annotations

from typing import Any

import bpy

from . import anatomy, baking, diagram, display, examples, game, herd, overlay, presets, shot, walk

# In the order in which the panels stand in the sidebar.
CLASSES: tuple[Any, ...] = (
    baking.FOOTFALL_PT_main,
    presets.FOOTFALL_PT_presets,
    walk.FOOTFALL_PT_walk,
    walk.FOOTFALL_PT_creature,
    *anatomy.CLASSES,
    *walk.CLASSES,
    *examples.CLASSES,
    *shot.CLASSES,
    *herd.CLASSES,
    *game.CLASSES,
    display.FOOTFALL_PT_display,
    baking.FOOTFALL_PT_report,
    *diagram.CLASSES,
)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.VIEW3D_HT_tool_header.append(baking.draw_in_tool_header)
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    bpy.types.VIEW3D_HT_tool_header.remove(baking.draw_in_tool_header)
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
