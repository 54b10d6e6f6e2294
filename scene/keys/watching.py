"""Tidying up when the user picks another action in Blender's own menus.

Blender leaves a channel at its last value when the new action does not key it, and knows nothing of
a clip's actions on target objects.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..actions import active_action, hand_back, noted_actions
from ..isolation import is_temporary
from ..ownership.clips import note_originals, save_names
from .fcurves import fcurves_of
from .records import is_readable, stamp_of

_frames: dict[int, float] = {}  # by object: the frame on which its noted action was last evaluated


def register() -> None:
    unregister()
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in _handlers():
        for each in [each for each in handlers if getattr(each, "func", each) is handler]:
            handlers.remove(each)


def watch_this_file() -> None:
    """For scripts that bake without enabling the add-on. Blender drops these handlers with the file."""
    for handlers, handler in _handlers():
        if not any(getattr(each, "func", each) is handler for each in handlers):
            handlers.append(partial(handler))


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    afresh = [(each, _start_afresh) for each in (handlers.load_post, handlers.undo_post, handlers.redo_post)]
    files = [(handlers.load_post, _after_load), (handlers.save_pre, _before_save)]
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.frame_change_pre, _before_frame),
        *afresh,
        *files,
    ]


@persistent
def _after_load(*_: Any) -> None:
    note_originals()


@persistent
def _before_save(*_: Any) -> None:
    save_names()


@persistent
def _start_afresh(*_: Any) -> None:
    noted_actions.clear()
    _frames.clear()
    for obj in bpy.data.objects:
        if obj.type == "ARMATURE" and is_readable(action := active_action(obj)) and action:
            noted_actions[obj.session_uid] = action.session_uid


@persistent
def _after_update(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    for update in graph.updates:
        if isinstance(update.id, bpy.types.Object) and update.id.type == "ARMATURE":
            _follow(update.id.original, scene)


@persistent
def _before_frame(scene: bpy.types.Scene, *_: Any) -> None:
    app: Any = bpy.app
    if noted_actions and not app.is_job_running("RENDER"):
        for obj in scene.objects:
            if obj.session_uid in noted_actions:
                _follow(obj, bpy.context.scene if is_temporary(scene) else scene)


def _follow(obj: Any, scene: Any) -> None:
    action, noted = active_action(obj), noted_actions.get(obj.session_uid)
    frame = _frames.get(obj.session_uid, scene.frame_current_final)
    _frames[obj.session_uid] = scene.frame_current_final
    if noted == (action and action.session_uid) or (noted is None and not is_readable(action)):
        return
    former = next((each for each in bpy.data.actions if each.session_uid == noted and is_readable(each)), None)
    strips = [strip for track in obj.animation_data.nla_tracks for strip in track.strips] if obj.animation_data else []
    pushed_down = action is None and any(strip.action == former for strip in strips)
    if pushed_down or (stamp_of(action) is not None and not is_readable(action)):
        noted_actions.pop(obj.session_uid, None)
    else:
        hand_back(obj, former, action, spare=_posed_since(obj, former, frame))


def _posed_since(obj: Any, former: bpy.types.Action | None, frame: float) -> set[str]:
    """Paths that no longer hold the value that `former` gave them: somebody has set them since."""
    found = set()
    for fcurve in fcurves_of(former):
        try:
            value = obj.path_resolve(f"{fcurve.data_path}[{fcurve.array_index}]")
        except ValueError:
            continue
        if abs(value - fcurve.evaluate(frame)) > 1e-5 * (1 + abs(value)):
            found.add(fcurve.data_path)
    return found
