"""Changing the scene's frame rate so that everything in it lasts as many seconds as before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Action, FCurve

from ...core.math import Array
from ..keys.fcurves import fcurves_of
from ..keys.retiming import still_a_clip
from ..state import change, keep_pose, read_array, scene_rate
from ..stored_settings import store_section, stored_section
from .marks import is_mark
from .timeline import FRAMES, LOCK, STAY

_KEY_PARTS = (*(("keyframe_points", part) for part in ("co", "handle_left", "handle_right")), ("sampled_points", "co"))
_RAW_ENDS = ("frame_start_raw", "frame_end_raw")
_STRIP_FRAMES = (*_RAW_ENDS, "action_frame_start", "action_frame_end")
_STRIP_LENGTHS = ("blend_in", "blend_out")
_SAME_RATE = 1e-4  # Frames a second. Blender keeps the rate in single precision, so it may be off by this much.
# These settings of each type of F-curve modifier are lengths in frames.
_MODIFIER_LENGTHS = {"NOISE": ("scale",), "STEPPED": ("frame_step",)}


@dataclass(frozen=True)
class Stretch:
    """Takes a frame at the old rate to the same moment at the new one."""

    ratio: float
    pivot: float  # the frame that stays

    def __call__(self, frame: Any) -> Any:
        return self.pivot + (frame - self.pivot) * self.ratio


_UNSTRETCHED = Stretch(1, 0)


def _stretch_to(fps: float) -> Stretch:
    scene, rate = bpy.context.scene, scene_rate()
    return Stretch(fps / rate if abs(fps - rate) > _SAME_RATE else 1.0, scene.frame_start)


def set_frame_rate(fps: float) -> None:
    """Set the rate alone. Keys stay on their frames."""
    render = bpy.context.scene.render
    render.fps = max(1, round(fps))
    render.fps_base = render.fps / fps


def change_frame_rate(undo: ExitStack, fps: float) -> list[str]:
    """Set the rate, and stretch actions, NLA strips, markers and ranges from the scene's first frame to suit.

    Returns warnings about what cannot be saved that way.
    """
    scene, stretch = bpy.context.scene, _stretch_to(fps)
    if stretch.ratio == 1:
        return []
    with ExitStack() as poses:
        for obj in (obj for obj in scene.objects if obj.animation_data):  # Moving keys wipes an unkeyed pose.
            keep_pose(undo, obj)
            keep_pose(poses, obj)
        actions = _stretch_scene(undo, fps, stretch)
    linked = ", ".join(f"'{action.name}'" for action in actions if action.library)
    reason = "will play at another speed when this file is opened again. Make them local, or keep the frame rate."
    return [f"The linked actions {linked} {reason}"] if linked else []


def _stretch_scene(undo: ExitStack, fps: float, stretch: Stretch) -> list[Action]:
    """Return the actions that were stretched."""
    scene = bpy.context.scene
    for name in ("fps", "fps_base"):
        undo.callback(setattr, scene.render, name, getattr(scene.render, name))
    set_frame_rate(fps)
    actions, players = _timed()
    for action in actions:
        with still_a_clip(undo, action, stretch):
            _stretch_action(undo, action, stretch)
    for data in players:
        _stretch_strips(undo, _strips(data), stretch)
    mark: Any
    for mark in (obj for obj in scene.objects if is_mark(obj) and not obj.library):
        for name in (name for name in (*FRAMES, STAY) if name in mark):
            undo.callback(mark.__setitem__, name, mark[name])
            mark[name] = round(mark[name] * stretch.ratio if name == STAY else stretch(mark[name]))
    for rig in (obj for obj in scene.objects if obj.type == "ARMATURE" and not obj.library):
        if lock := stored_section(rig, LOCK):
            undo.callback(store_section, rig, LOCK, lock)
            store_section(rig, LOCK, lock | {"last": round(stretch(lock["last"]))})
        examples = stored_section(rig, "examples")
        if examples.get("frames") and not examples.get("file"):  # Another file keeps its own frames.
            undo.callback(store_section, rig, "examples", examples)
            store_section(rig, "examples", examples | {"frames": list(map(stretch, examples["frames"]))})
    for marker in scene.timeline_markers:
        change(undo, marker, frame=round(stretch(marker.frame)))
    _move_span(undo, scene, "frame_start", "frame_end", lambda frame: round(stretch(frame)))
    if scene.use_preview_range:
        _move_span(undo, scene, "frame_preview_start", "frame_preview_end", lambda frame: round(stretch(frame)))
    change(undo, scene, frame_current=round(stretch(scene.frame_current)))
    return actions


def _timed() -> tuple[list[Action], list[Any]]:
    """Return the actions that run on this scene's clock, and the animation data that plays them."""
    here = set(bpy.context.scene.objects)
    foreign = {other for other in bpy.data.scenes if other != bpy.context.scene}
    away = {obj for other in foreign for obj in other.objects} - here
    elsewhere = {*foreign, *away, *({obj.data for obj in away} - {obj.data for obj in here})}
    players: dict[bool, list[Any]] = {True: [], False: []}
    for block in cast(Any, bpy.data).user_map():
        for owner in (block, getattr(block, "node_tree", None)):
            if data := getattr(owner, "animation_data", None):
                players[block not in elsewhere].append(data)
    ours, theirs = ({action for data in players[local] for action in _played(data)} for local in (True, False))
    # An Action constraint looks its action up by a frame number that is not a time.
    holders = [holder for obj in bpy.data.objects for holder in (obj, *(obj.pose.bones if obj.pose else ()))]
    tables = {each.action for holder in holders for each in holder.constraints if each.type == "ACTION"}
    return [action for action in bpy.data.actions if action not in (theirs - ours) | tables], players[True]


def _played(data: Any) -> Iterator[Action]:
    return filter(None, (data.action, *(strip.action for strip in _strips(data))))


def _strips(data: Any) -> list[Any]:
    """Return every NLA strip, those inside a meta strip after it."""
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in strips:
        strips.extend(strip.strips)
    return strips


def _stretch_action(undo: ExitStack, action: Action, stretch: Stretch) -> None:
    keys = {name: _read_keys(fcurve) for name, fcurve in _curves(action).items()}
    markers = [marker.frame for marker in action.pose_markers]

    def put(move: Stretch, modifiers: Stretch) -> None:
        # Looked up each time: a bake that fails makes its own action's curves and markers anew.
        for name, fcurve in _curves(action).items():
            _write_keys(fcurve, keys[name], move)
            _stretch_modifiers(fcurve, modifiers)
        for marker, frame in zip(action.pose_markers, markers):
            marker.frame = round(move(frame))
        action.update_tag()

    undo.callback(put, _UNSTRETCHED, Stretch(1 / stretch.ratio, stretch.pivot))
    put(stretch, stretch)
    if action.use_frame_range:
        _move_span(undo, action, "frame_start", "frame_end", stretch)


def _curves(action: Action) -> dict[tuple[str, int, int], FCurve]:
    """Return the curves by path and component. An action with several slots can repeat those, so they are counted."""
    curves, seen = {}, Counter[tuple[str, int]]()
    for fcurve in fcurves_of(action):
        seen[channel := (fcurve.data_path, fcurve.array_index)] += 1
        curves[*channel, seen[channel]] = fcurve
    return curves


def _read_keys(fcurve: FCurve) -> dict[tuple[str, str], Array]:
    return {part: read_array(keys, part[1], 2) for part in _KEY_PARTS if len(keys := getattr(fcurve, part[0]))}


def _write_keys(fcurve: FCurve, keys: dict[tuple[str, str], Array], stretch: Stretch) -> None:
    axes = slice(2 if fcurve.data_path == "strip_time" else 1)  # That curve's values are frames too.
    for (kind, part), points in keys.items():
        moved = points.copy()
        moved[:, axes] = stretch(points[:, axes].astype(float))
        getattr(fcurve, kind).foreach_set(part, moved.ravel())


def _stretch_modifiers(fcurve: FCurve, stretch: Stretch) -> None:
    modifier: Any
    for modifier in fcurve.modifiers:
        for name in _MODIFIER_LENGTHS.get(modifier.type, ()):
            setattr(modifier, name, getattr(modifier, name) * stretch.ratio)
        if modifier.use_restricted_range:
            _set_span(modifier, "frame_start", "frame_end", stretch(modifier.frame_start), stretch(modifier.frame_end))
        if modifier.type == "GENERATOR" and modifier.mode == "POLYNOMIAL":  # Animate Path makes such a one.
            old_terms = modifier.coefficients[:]
            back = np.polynomial.Polynomial([stretch.pivot * (1 - 1 / stretch.ratio), 1 / stretch.ratio])
            terms = np.polynomial.Polynomial(old_terms)(back).coef
            modifier.coefficients = np.pad(terms, (0, len(old_terms) - len(terms))).tolist()


def _stretch_strips(undo: ExitStack, strips: Any, stretch: Stretch) -> None:
    old = [{name: getattr(strip, name) for name in (*_STRIP_FRAMES, *_STRIP_LENGTHS, "scale")} for strip in strips]
    undo.callback(_place_strips, strips, old)
    new = [
        values
        | {name: stretch(values[name]) for name in _STRIP_FRAMES}
        | {name: values[name] * stretch.ratio for name in _STRIP_LENGTHS}
        for values in old
    ]
    for strip in strips:
        for fcurve in strip.fcurves:
            undo.callback(_write_keys, fcurve, keys := _read_keys(fcurve), _UNSTRETCHED)
            _write_keys(fcurve, keys, stretch)
    _place_strips(strips, new)


def _place_strips(strips: Any, places: list[dict[str, float]]) -> None:
    """Setting one strip's range pushes its neighbours about, so the ends come last, by the setters that do not."""
    for names in (("action_frame_end", "action_frame_start", "action_frame_end", "scale"), _RAW_ENDS, _STRIP_LENGTHS):
        for strip, values in zip(strips, places):
            for name in names if strip.action or names[0] != "action_frame_end" else ():
                setattr(strip, name, values[name])


def _move_span(undo: ExitStack, owner: Any, first: str, last: str, move: Callable[[Any], Any]) -> None:
    start, end = getattr(owner, first), getattr(owner, last)
    undo.callback(_set_span, owner, first, last, start, end)
    _set_span(owner, first, last, move(start), move(end))


def _set_span(owner: Any, first: str, last: str, start: float, end: float) -> None:
    for name, frame in ((last, end), (first, start), (last, end)):  # Blender keeps each end on its side of the other.
        setattr(owner, name, frame)
