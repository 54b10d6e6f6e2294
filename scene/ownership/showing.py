"""Playing one action for a while as the user sees it: with its layers, and without any other clip."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from bpy.types import Action, NlaStrip, Object

from ...core.math import Array
from ..keys.fcurves import fcurves_of, set_action, slot_players
from ..keys.layers import Stack, strips_in, track_of
from ..state import change, read_array
from .actions import companions, note_action, playing
from .copies import following_original, player_of
from .polish import active_settings, layers_of, repeats
from .strips import add_strip, plays_in_place, set_timing

_SAME_REPEAT = 1e-3  # Repeats of a strip. A count that is this far over a whole number is rounding.


@contextmanager
def as_shown(armature: Object, action: Action) -> Iterator[None]:
    """Within the block the rig plays all of this action under its layers, on the frames that `shown_frames` gives."""
    if (original := player_of(armature, action)) != armature:
        with playing(armature, None), as_shown(original, action), following_original(armature):
            yield
        return
    stack, data = layers_of(armature, action), armature.animation_data
    if not stack.players:
        with playing(armature, action):
            yield
        return
    layer = stack.active and (stack.active.action, getattr(stack.active, "action_slot", None))
    names = ("action_blend_type", "action_influence")
    settings = {name: getattr(data, name) for name in names} | active_settings(armature, stack.active) if layer else {}
    with playing(armature, action), ExitStack() as undo:
        _only(undo, armature, stack.layers)
        if stack.clips:
            for obj, own in {armature: action, **companions(action)}.items():
                _in_strip_like(undo, obj, own, stack.clips[0])
            for obj in slot_players(action, armature):
                _in_strip_like(undo, obj, action, stack.clips[0])
        if layer:
            set_action(armature, *layer)
            change(undo, data, **settings)
            note_action(armature)
        yield


def shown_frames(armature: Object, action: Action, frames: Array) -> Array:
    """Return the scene's frames on which `as_shown` plays these frames of the action."""
    stack = layers_of(player_of(armature, action), action)
    return _scene_frames(stack.clips[0], frames) if stack.players and stack.clips else frames


def polished_cycles(armature: Object, action: Action) -> int:
    """Return for how many cycles of a loop the layers over it keep changing without repeating."""
    stack = layers_of(armature, action)
    if not (stack.clips and stack.players and plays_in_place(action)):
        return 1
    strip, tracks = stack.clips[0], list(armature.animation_data.nla_tracks)
    level = tracks.index(track_of(armature, strip))
    over = [each for each in stack.layers if tracks.index(track_of(armature, each)) > level]
    last = max((_last_change(armature, each, stack) for each in (*over, *filter(None, [stack.active]))), default=0.0)
    first, end = _scene_frames(strip, np.array(action.frame_range[:]))
    return math.ceil(max(min((last - first) / (end - first), strip.repeat), 1) - _SAME_REPEAT)


def _last_change(armature: Object, player: Any, stack: Stack) -> float:
    """Return the scene's frame after which a layer holds still or repeats."""
    last = -math.inf
    for curve in fcurves_of(player.action, armature):
        keys = read_array(curve.keyframe_points, "co", 2)
        changes = np.flatnonzero(np.diff(keys[:, 1]))
        if len(changes) and not (curve.mute or repeats(curve)):
            last = max(last, float(keys[changes[-1] + 1, 0]))
    if isinstance(player, NlaStrip) and player != stack.active:
        return min(float(_scene_frames(player, np.array(last))), player.frame_end)
    return last


def _scene_frames(strip: Any, frames: Array) -> Array:
    return np.asarray(strip.frame_start + (frames - strip.action_frame_start) * strip.scale)


def _only(undo: ExitStack, obj: Object, wanted: list[Any]) -> None:
    """Have only these of the object's strips play."""
    change(undo, obj.animation_data, use_nla=True)
    for track in obj.animation_data.nla_tracks:
        strips = [strip for strip, _ in strips_in(track.strips)]
        plays = any(strip in wanted for strip in strips)
        change(undo, track, is_solo=False, mute=not plays)
        for strip in strips if plays else ():
            change(undo, strip, mute=strip not in wanted)


def _in_strip_like(undo: ExitStack, obj: Object, action: Action, model: Any) -> None:
    """Move the object's active action into a strip that keeps time with `model`, but is not trimmed or faded."""
    is_rig = obj == model.id_data
    if not is_rig:
        _only(undo, obj, [])
    strip = add_strip(undo, obj, action, track_of(obj, model) if is_rig else None)
    first, last = np.sort([*action.frame_range[:], *action.curve_frame_range[:], model.action_frame_end])[[0, -1]]
    if repeated := plays_in_place(model.action) and model.repeat > 1:
        first, last = action.frame_range[:]
    strip.scale = model.scale
    set_timing(
        strip, first, last, math.ceil(model.repeat) if repeated else 1, float(_scene_frames(model, np.array(first)))
    )
    set_action(obj, None)
    note_action(obj)
