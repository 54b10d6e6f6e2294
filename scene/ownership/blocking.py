"""Travel that the animator has blocked out, with keys on the armature object or on a bone that carries the whole rig.

Keys on the object go on into the clip. A bone gets the clip's own keys, so the clip points to the action instead.
"""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from ..keys.fcurves import active_action, fcurves_of, set_action
from ..keys.layers import is_clip, playing_stack, playing_strips, shown_action
from ..keys.motion import is_object_path
from ..keys.records import bone_of, details_of
from ..state import change, keep_pose, outside_tweak_mode, read_array, scene_rate
from .actions import keep_action, note_action
from .leftovers import at_rest, kept_scales, set_channels

_FOLLOWS = "footfall_follows"


class Blocking(NamedTuple):
    action: Action | None  # None if only strips or the clip's own carried keys hold the travel
    bone: str  # empty if only the object is keyed
    span: tuple[float, ...]  # the first and last frame of the bone's keys


def find_blocking(armature: Object, line: Sequence[str], upper_body: Collection[str], chosen: bool) -> Blocking | None:
    """Return the travel in what the rig plays. `line` are the bones that carry all of it, lowest first.

    An action that moves more than those and the `upper_body` is a finished clip. It counts only if the armature was
    `chosen` as the path.
    """
    shown, stack = shown_action(armature), playing_stack(armature)
    strips = [each for each in playing_strips(armature) if each not in stack.layers and not is_clip(each.action)]
    action = followed_action(shown) if is_clip(shown) else None if stack.active else active_action(armature)
    players = [(each, each.action) for each in strips] + ([(None, action)] if action else [])
    is_route = bool(details_of(shown).get("inputs"))
    moves_object = is_route and any(is_object_path(each.data_path) for each in fcurves_of(shown, armature))
    bones, ends, scene = set(), list[float](), bpy.context.scene
    for strip, own in players:
        moving = [each for each in fcurves_of(own, armature) if _moves(each)]
        if not (chosen or {bone_of(each.data_path) for each in moving} <= {"", *line, *upper_body}):
            action = action if strip else None
            continue
        moves_object |= strip is None and any(is_object_path(each.data_path) for each in moving)
        for curve in (
            each for each in moving if bone_of(each.data_path) in line and ".constraints[" not in each.data_path
        ):
            bones.add(bone_of(curve.data_path))
            ends += (strip.frame_start, strip.frame_end) if strip else curve.range()[:]
            ends += (scene.frame_start, scene.frame_end) if curve.modifiers else ()
    if not (bones or moves_object):
        return None
    bone = next((name for name in line if name in bones), "")
    return Blocking(action if bone else None, bone, (min(ends), max(ends)) if ends else ())


@contextmanager
def blocked_out(armature: Object, blocking: Blocking) -> Iterator[None]:
    """Within the block the rig plays only its blocking: no clip, and no polish."""
    stack = playing_stack(armature)
    with outside_tweak_mode(armature), ExitStack() as undo:
        keep_pose(undo, armature)
        keep_action(undo, armature)
        scales, hidden = kept_scales(armature), [each for each in stack.clips if is_clip(each.action)]
        actions = filter(None, [active_action(armature), *(each.action for each in (*hidden, *stack.layers))])
        paths = {curve.data_path for action in actions for curve in fcurves_of(action, armature)}
        for strip in (*hidden, *stack.layers):
            change(undo, strip, mute=True)
        change(undo, armature.data, pose_position="POSE")
        change(undo, armature.animation_data, action_blend_type="REPLACE", action_influence=1.0)
        set_action(armature, blocking.action)
        note_action(armature)
        set_channels(armature, at_rest(paths) | scales)
        yield


def followed_action(clip: Any) -> Action | None:
    return clip.get(_FOLLOWS) if clip else None


def note_followed(undo: ExitStack, clip: Any, action: Action | None) -> None:
    """Have a clip point to the action whose travel it follows, or to none."""
    undo.callback(_point, clip, followed_action(clip))
    _point(clip, action)


def has_changed(clip: Action) -> bool:
    """Return whether the action that a clip follows has been edited since the bake."""
    if (action := followed_action(clip)) is None:
        return False
    details = details_of(clip)
    (then, began), (now, begins) = details["followed"], blocking_print(action, details["clip"]["first_frame"])
    return then != now or abs(begins - began) * scene_rate() > 1


def blocking_print(action: Action, first_frame: int) -> tuple[int, float]:
    """Return a number that changes with the keys but not with the frame rate, and when they begin, in seconds."""
    start, rate, total = action.curve_frame_range[0], scene_rate(), 0
    for curve in fcurves_of(action):
        keys = read_array(curve.keyframe_points, "co", 2).astype(float)
        total += zlib.crc32(np.round((keys[:, 0] - start) / rate, 3).tobytes() + keys[:, 1].tobytes())
    return total, (start - first_frame) / rate


def _point(clip: Any, action: Action | None) -> None:
    if action:
        clip[_FOLLOWS] = action
    else:
        clip.pop(_FOLLOWS, None)


def _moves(curve: Any) -> bool:
    values = read_array(curve.keyframe_points, "co", 2)[:, 1]
    return not curve.mute and bool(curve.modifiers or (len(values) and np.ptp(values) > 0))
