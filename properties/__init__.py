"""The state behind the sidebar: its fields, what it remembers, and the live preview."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..api.clips import stamp_of, start_watching, stop_watching
from ..api.examples import forget_examples
from ..api.rigs import forget_skeletons
from ..api.shots import forget_clips
from . import preview, timeline
from .groups import CLASSES, PROPERTIES
from .session import forget_crowds, forget_memories, forget_reports, forget_stale_clips
from .view import forget_views

_clips_before_undo: list[tuple[str, Any]] = []


def _clip_prints() -> list[tuple[str, Any]]:
    return [(action.name, stamp.get("keys")) for action in bpy.data.actions if (stamp := stamp_of(action))]


@persistent
def _before_load(*_: Any) -> None:
    preview.cancel()
    forget_views()
    forget_memories()
    forget_clips()
    forget_skeletons()
    forget_examples()


@persistent
def _before_save(*_: Any) -> None:
    preview.settle_sketches()


@persistent
def _before_undo(*_: Any) -> None:
    _clips_before_undo[:] = _clip_prints()


@persistent
def _after_undo(*_: Any) -> None:
    forget_views()
    forget_stale_clips()
    forget_crowds()
    if _clip_prints() != _clips_before_undo:  # Reports and overlays would describe a clip that is gone.
        forget_reports()
        forget_clips()
    preview.after_undo()


@persistent
def _after_change(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    forget_stale_clips()
    if depsgraph.id_type_updated("ARMATURE") and bpy.context.mode != "EDIT_ARMATURE":
        forget_views()
    preview.after_scene_change()


_HANDLERS = {
    "load_pre": _before_load,
    "save_pre": _before_save,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "depsgraph_update_post": _after_change,
}


def register() -> None:
    for group in CLASSES:
        bpy.utils.register_class(group)
    for owner, name, made in PROPERTIES:
        setattr(owner, name, made)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
    start_watching()
    timeline.start()


def unregister() -> None:
    timeline.stop()
    stop_watching()
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    _before_load()
    for manager in bpy.data.window_managers:
        manager.property_unset("footfall")
    for owner, name, _ in PROPERTIES:
        delattr(owner, name)
    for group in reversed(CLASSES):
        bpy.utils.unregister_class(group)
