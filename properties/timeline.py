"""Following the markers of marks as they are dragged. Blender tells an add-on nothing of that, so a timer looks."""

from __future__ import annotations

from typing import Any

import bpy

from ..api.shots import follow_timeline, marks_of, timeline_print
from ..api.stored import route_inputs
from . import preview
from .session import active_rig, memory_of, redraw

_INTERVAL = 0.2  # Seconds between two looks, which is soon enough to seem at once.
_seen: list[Any] = [None, None]  # The timeline at the last look, and when it was last followed.


def look_at_timeline() -> float:
    """Follow the active rig's marks once they have come to rest, so that keys are moved once for a whole drag."""
    rig = active_rig() if bpy.context.view_layer else None
    path = route_inputs(rig).get("path") if rig and memory_of(rig).progress is None else None
    if path and (marks_of(path) or _seen[1]):
        now, before = timeline_print(path), _seen[0]
        _seen[0] = now
        if now == before != _seen[1] and not _is_dragging():
            follow_timeline(path)
            _seen[:] = [timeline_print(path)] * 2
            preview.after_scene_change()
            redraw()
    return _INTERVAL


def _is_dragging() -> bool:
    windows = bpy.context.window_manager.windows
    running = (each.bl_idname for window in windows for each in window.modal_operators if each)
    return any(name.startswith(("MARKER_OT", "TRANSFORM_OT")) for name in running)


def start() -> None:
    bpy.app.timers.register(look_at_timeline, first_interval=_INTERVAL, persistent=True)


def stop() -> None:
    if bpy.app.timers.is_registered(look_at_timeline):
        bpy.app.timers.unregister(look_at_timeline)
