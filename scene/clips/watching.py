"""Tidying up when the user picks another action in Blender's own menus.

Blender leaves a channel at its last value when the new action does not key it, and knows nothing of
a clip's actions on target objects.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..isolation import is_temporary
from ..keys.fcurves import active_action, fcurves_of, set_action
from ..keys.layers import is_clip, keys_the_legs, played_actions, playing_stack
from ..keys.records import details_of, is_readable, stamp_of
from ..ownership.actions import hand_back, note_action, noted_actions
from ..ownership.clips import note_originals, save_names
from ..ownership.polish import is_put_away, play
from ..recent import end_drag
from ..shot.packing import pack_all
from ..state import all_or_nothing

# New keys change none of these kinds of data, so a report on one means that something else was edited.
_NOT_POSED: tuple[Any, ...] = ("ARMATURE", "MESH", "COLLECTION")
_frames: dict[int, float] = {}  # by object: the frame on which its noted action was last evaluated


def start_watching() -> None:
    stop_watching()
    for handlers, handler in _handlers():
        handlers.append(handler)


def stop_watching() -> None:
    for handlers, handler in _handlers():
        for each in [each for each in handlers if getattr(each, "func", each) is handler]:
            handlers.remove(each)


def watch_this_file() -> None:
    """Watch until another file is opened, for scripts that bake without enabling the add-on."""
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
    pack_all()


@persistent
def _start_afresh(*_: Any) -> None:
    end_drag()
    noted_actions.clear()
    _frames.clear()
    for obj in bpy.data.objects:
        if obj.type == "ARMATURE":
            note_action(obj)


@persistent
def _after_update(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    if any(map(graph.id_type_updated, _NOT_POSED)):
        end_drag()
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
    if noted == (action and action.session_uid):
        return
    if noted is None and not is_readable(action):
        note_action(obj)
        return
    former = next((each for each in bpy.data.actions if each.session_uid == noted), None)
    if action and obj.pose and _changes_layers(obj, former, action):
        set_action(obj, former)
        with all_or_nothing() as undo:
            play(undo, obj, action)
        return
    former = former if is_readable(former) else None
    pushed_down = not is_clip(action) and former in played_actions(obj)
    if pushed_down or (stamp_of(action) is not None and not is_readable(action)):
        note_action(obj)
    else:
        hand_back(obj, former, action, spare=_posed_since(obj, former, frame))


def _changes_layers(obj: Any, former: bpy.types.Action | None, action: bpy.types.Action) -> bool:
    """Return whether the user has picked a clip that has polish of its own, or one that another clip's would spoil."""
    data, clips = obj.animation_data, playing_stack(obj).clips
    if data.use_tweak_mode or not data.use_nla:
        return False
    was_layer = former is not None and stamp_of(former) is None
    is_whole = is_clip(action) or (
        was_layer
        and bool(clips)
        and is_clip(clip := clips[0].action)
        and keys_the_legs(action, clip)
        and "legs" in details_of(clip)
    )
    return is_put_away(obj, action) or (is_whole and bool(clips) and data.action_blend_type != "REPLACE")


def _posed_since(obj: Any, former: bpy.types.Action | None, frame: float) -> set[str]:
    """Return the paths that no longer hold the value that `former` gave them: somebody has set them since."""
    found = set()
    for fcurve in fcurves_of(former):
        try:
            value = obj.path_resolve(f"{fcurve.data_path}[{fcurve.array_index}]")
        except ValueError:
            continue
        if abs(value - fcurve.evaluate(frame)) > 1e-5 * (1 + abs(value)):
            found.add(fcurve.data_path)
    return found
