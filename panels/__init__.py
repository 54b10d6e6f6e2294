"""Drawing only: the sidebar, the footfall diagram and the viewport overlay."""

from __future__ import annotations

from typing import Any

import bpy

from . import anatomy, diagram, examples, game, main, overlay, settings, shot

# In the order in which the panels stand in the sidebar.
CLASSES: tuple[Any, ...] = (
    *main.CLASSES,
    *examples.CLASSES,
    *anatomy.CLASSES,
    *settings.CLASSES,
    *shot.CLASSES,
    *game.CLASSES,
    settings.FOOTFALL_PT_display,
    *diagram.CLASSES,
)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
