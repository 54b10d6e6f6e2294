"""A temporary scene that holds only what is exported, so that the exporters never touch the user's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..state import in_scene

SCENE_NAME = "Footfall export"  # An FBX keeps this name, which tells Footfall's own files from others.


@contextmanager
def workshop() -> Iterator[bpy.types.Scene]:
    """Yield a new scene that is the current one within the block. The caller deletes the data."""
    scene = bpy.data.scenes.new(SCENE_NAME)
    scene.frame_current = bpy.context.scene.frame_current
    with in_scene(scene):
        yield scene
