"""Polish: the user's layers over a clip. They belong to that clip, and play only while it does.

A polished clip plays in an NLA strip, under an active action that adds to it. When another clip plays, the stack is put
away: the active action is pushed down, the strips are muted, and the rig keeps a list of their names.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ..keys.fcurves import active_action, fcurves_of, set_action
from ..keys.layers import (
    Stack,
    blends,
    is_clip,
    is_layer,
    is_played_elsewhere,
    playing_stack,
    playing_strips,
    strips_in,
    track_of,
)
from ..keys.records import details_of, stamp_of
from ..state import all_or_nothing, change, keep_pose, outside_tweak_mode, read_array
from ..stored_settings import store_section, stored_section
from .actions import assign, companions, hand_back, keep_action, note_action
from .leftovers import at_rest, kept_scales, set_channels
from .strips import add_strip, put_under_layers, set_strip_action

_SECTION = "layers"
_SAME_FRAME = 1e-3  # Frames. Blender keeps them in single precision, so they may be off by this much.


def polish_layer(armature: Object) -> Action | None:
    """Return the user's active action, if it adds to the NLA stack."""
    action, data = active_action(armature), armature.animation_data
    return action if action and stamp_of(action) is None and data.action_blend_type == "COMBINE" else None


def add_layer(armature: Object, clip: Action) -> Action:
    """Put the clip in a strip, under a new active action. Return that action."""
    data: Any = armature.animation_data
    if data.action and stamp_of(data.action) is None:
        raise FootfallError(
            f"'{data.action.name}' is the active action, and a new layer would take its place. Push it down in the "
            "NLA editor first, or set its Blending to Combine to make it the layer."
        )
    with outside_tweak_mode(armature), all_or_nothing() as undo:
        keep_action(undo, armature)
        layer = bpy.data.actions.new(f"{clip.name} Polish")
        undo.callback(bpy.data.actions.remove, layer)
        layer.use_fake_user = True
        set_action(armature, layer)
        change(undo, data, use_nla=True, action_blend_type="COMBINE", action_influence=1.0, action_extrapolation="HOLD")
        put_clip_under_layers(undo, armature, clip)
        if clip.use_cyclic:  # Blender then makes each new curve repeat with the loop.
            layer.use_frame_range, layer.use_cyclic, layer.frame_range = True, True, clip.frame_range
            change(undo, bpy.context.scene.tool_settings, use_keyframe_cycle_aware=True)
        note_action(armature)
    return layer


def put_clip_under_layers(undo: ExitStack, armature: Object, clip: Action) -> None:
    """Have a clip play in a strip, and its actions on the rig's targets too, so that they repeat together."""
    put_under_layers(undo, armature, clip)
    for target, companion in companions(clip).items():
        if active_action(target) == companion:
            keep_action(undo, target)
            set_action(target, None)
            note_action(target)
            put_under_layers(undo, target, companion)


def layers_of(armature: Object, action: Action) -> Stack:
    """Return the strips of an action, and the layers that play with it, whether or not it plays now."""
    data = armature.animation_data
    if not data or not data.nla_tracks:
        return Stack([], [], None)
    shown, strips = playing_stack(armature), playing_strips(armature)
    own = [strip for strip in strips if strip.action == action][-1:]
    if own and data.action != action:
        beside = [strip for strip, _ in strips_in(track_of(armature, own[0]).strips)]
        layers = [strip for strip in strips if strip not in beside and is_layer(strip, action)]
        return Stack(own, layers, data if is_layer(data, action) else None)
    # These are under any clip, and show wherever it has no keys.
    general = [strip for strip in strips if strip not in (*shown.clips, *shown.layers) and is_layer(strip, action)]
    for stack in _stacks_put_away(armature):
        if own := [strip for strip in stack.clips if strip.action == action][-1:]:
            return Stack(own, [*general, *stack.layers], stack.active)
    return Stack([], general, None)


def layer_actions(armature: Object) -> set[Action]:
    """Return the actions that only add to one of the rig's clips, and so are no clips themselves."""
    stacks = [playing_stack(armature), *_stacks_put_away(armature)]
    return {each.action for stack in stacks for each in stack.players if blends(each)}


def layers_put_away(armature: Object) -> list[Action]:
    """Return the layers that are muted until their own clip plays again."""
    return [each.action for stack in _stacks_put_away(armature) for each in stack.players]


def is_put_away(armature: Object, action: Action) -> bool:
    return any(strip.action == action for stack in _stacks_put_away(armature) for strip in stack.clips)


def play(undo: ExitStack, armature: Object, action: Action) -> None:
    """Have the rig play an action with its own layers, and without those of any other."""
    with outside_tweak_mode(armature):
        make_room(undo, armature, lambda each: each == action)
        stack = playing_stack(armature)
        if stack.players and any(strip.action == action for strip in stack.clips):
            return
        if (data := armature.animation_data) and data.action not in (None, action) and data.use_nla and blends(data):
            put_under_layers(undo, armature, action)
        else:
            assign(armature, action)


def make_room(undo: ExitStack, armature: Object, is_wanted: Callable[[Action], bool]) -> None:
    """Put away the layers of whatever else plays, and bring back those of the wanted action."""
    if not (data := armature.animation_data) or not data.nla_tracks:
        return
    stack = playing_stack(armature)
    if any(is_wanted(strip.action) for strip in stack.clips):
        if stack.layers and is_clip(data.action):  # It would cover them.
            _switch(undo, armature, None)
        return
    if stack.clips and (stack.players or blends(data)):
        _put_away(undo, armature, stack)
    for stack in _stacks_put_away(armature):
        if any(is_wanted(strip.action) for strip in stack.clips):
            _bring_back(undo, armature, stack)
            return


def follow_bake(undo: ExitStack, armature: Object, action: Action, old: Sequence[float]) -> None:
    """Stretch the polish that repeats with a loop from the loop's `old` range to its new one."""
    first, last = action.frame_range[:]
    if (first, last) == tuple(old) or not action.use_cyclic:
        return
    for layer in {each.action for each in layers_of(armature, action).players if blends(each)}:
        if layer.library or is_played_elsewhere(layer, armature):
            continue
        if layer.use_cyclic and layer.frame_range[:] == tuple(old):
            undo.callback(setattr, layer, "frame_range", tuple(old))
            layer.frame_range = first, last
        for curve in fcurves_of(layer, armature):
            period = curve.range()[1] - curve.range()[0]
            if repeats(curve) and abs(period - (old[1] - old[0])) < _SAME_FRAME:
                for name in ("co", "handle_left", "handle_right"):
                    points = read_array(curve.keyframe_points, name, 2)
                    undo.callback(curve.keyframe_points.foreach_set, name, points.flatten())
                    points[:, 0] = first + (points[:, 0] - old[0]) * (last - first) / period
                    curve.keyframe_points.foreach_set(name, points.ravel())
        layer.update_tag()


def repeats(curve: bpy.types.FCurve) -> bool:
    return any(each.type == "CYCLES" and not each.mute for each in curve.modifiers)


def hand_over_layers(undo: ExitStack, armature: Object, old: Action, new: Action) -> None:
    """Give a new bake the layers that are put away with an earlier one."""
    for strip in [each for stack in _stacks_put_away(armature) for each in stack.clips if each.action == old]:
        undo.callback(set_strip_action, strip, old)
        set_strip_action(strip, new)


def active_settings(armature: Object, player: Any) -> dict[str, Any]:
    """Return the animation data's settings for playing a `Stack.active` as the active action."""
    if player == armature.animation_data:
        return {}
    influence = next((row["influence"] for row in _rows(armature) if row["active"] == player.name), 1.0)
    return {
        "action_blend_type": player.blend_type,
        "action_extrapolation": player.extrapolation,
        "action_influence": influence,
    }


def _rows(armature: Object) -> list[dict[str, Any]]:
    return stored_section(armature, _SECTION).get("put_away", [])


def _store_rows(undo: ExitStack, armature: Object, rows: list[dict[str, Any]]) -> None:
    undo.callback(store_section, armature, _SECTION, stored_section(armature, _SECTION))
    store_section(armature, _SECTION, {"put_away": rows or None})


def _stacks_put_away(armature: Object) -> list[Stack]:
    """Strips that the user has since deleted or set playing are left out."""
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    muted = {strip.name: strip for track in tracks for strip, _ in strips_in(track.strips) if track.mute or strip.mute}

    def find(names: list[str]) -> list[Any]:
        return [muted[name] for name in names if name in muted]

    rows = _rows(armature) if muted else []
    stacks = [Stack(find(row["clips"]), find(row["layers"]), muted.get(row["active"])) for row in rows]
    return [stack for stack in reversed(stacks) if stack.clips]


def _put_away(undo: ExitStack, armature: Any, stack: Stack) -> None:
    data, strips = armature.animation_data, [*stack.clips, *stack.layers]
    actions = [each.action for each in (*stack.clips, *stack.players)]
    row = {"clips": [each.name for each in stack.clips], "layers": [each.name for each in stack.layers], "active": ""}
    keep_pose(undo, armature)
    keep_action(undo, armature)
    if stack.active:
        holder = add_strip(undo, armature, data.action)
        holder.blend_type, holder.extrapolation = data.action_blend_type, data.action_extrapolation
        strips.append(holder)
        row |= {"active": holder.name, "influence": data.action_influence}
        set_action(armature, None)
    _store_rows(undo, armature, [*(each for each in _rows(armature) if each["clips"] != row["clips"]), row])
    _mute(undo, armature, strips)
    change(undo, data, action_blend_type="REPLACE", action_influence=1.0)
    # A channel keeps its last value when nothing keys it any more.
    paths = {curve.data_path for action in actions for curve in fcurves_of(action, armature)}
    before = {path: value for action in actions for path, value in details_of(action).get("before", {}).items()}
    set_channels(armature, at_rest(paths) | before | kept_scales(armature))
    for clip in stack.clips:
        for target, companion in companions(clip.action).items():
            keep_pose(undo, target)
            keep_action(undo, target)
            _mute(undo, target, [strip for strip in playing_strips(target) if strip.action == companion])
            if active_action(target) in (None, companion):
                set_action(target, displaced := bpy.data.actions.get(details_of(companion).get("displaced", "")))
                hand_back(target, companion, displaced)
    note_action(armature)


def _bring_back(undo: ExitStack, armature: Any, stack: Stack) -> None:
    data, names = armature.animation_data, [each.name for each in stack.clips]
    _switch(undo, armature, None)
    _unmute(undo, armature, [*stack.clips, *stack.layers])
    change(undo, data, use_nla=True)
    if holder := stack.active:
        change(undo, data, **active_settings(armature, holder))
        set_action(armature, holder.action, getattr(holder, "action_slot", None))
        _remove_holder(undo, armature, holder)
    _store_rows(undo, armature, [row for row in _rows(armature) if not set(names) & set(row["clips"])])
    for clip in stack.clips:
        for target, companion in companions(clip.action).items():
            tracks = target.animation_data.nla_tracks if target.animation_data else ()
            own = [strip for track in tracks for strip, _ in strips_in(track.strips) if strip.action == companion]
            _switch(undo, target, None if own else companion)
            _unmute(undo, target, own)
    note_action(armature)


def _switch(undo: ExitStack, obj: Object, action: Action | None) -> None:
    for each in (obj, *companions(active_action(obj))):
        keep_pose(undo, each)
        keep_action(undo, each)
    assign(obj, action)


def _remove_holder(undo: ExitStack, armature: Object, holder: Any) -> None:
    track, action = track_of(armature, holder), holder.action
    values = {name: getattr(holder, name) for name in ("name", "blend_type", "extrapolation")}

    def put_back() -> None:
        strip = add_strip(ExitStack(), armature, action)
        change(ExitStack(), strip, **values)
        track_of(armature, strip).mute = True

    undo.callback(put_back)
    if len(track.strips) > 1:
        track.strips.remove(holder)
    else:
        armature.animation_data.nla_tracks.remove(track)


def _mute(undo: ExitStack, obj: Object, strips: list[Any]) -> None:
    """Blender resets the channels of a muted strip on every frame, but ignores a muted track."""
    for strip in strips:
        track = track_of(obj, strip)
        change(undo, track if all(each in strips for each in track.strips) else strip, mute=True)


def _unmute(undo: ExitStack, obj: Object, strips: list[Any]) -> None:
    for strip in strips:
        change(undo, strip, mute=False)
        change(undo, track_of(obj, strip), mute=False)
