"""Read any action of a rig into an Animation, as Blender plays it by itself."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.controls.model import rigid
from ...core.errors import FootfallError, SettingError
from ...core.math import Array, inverse
from ...core.rig.animation import Animation
from ...core.rig.character import Character
from ...core.settings.declare import is_finite, shown
from ...core.settings.limits import check_clip_size
from ..controls.reading import has_cycle, is_plain
from ..controls.space import bearing_bones
from ..keys.fcurves import writable_values
from ..keys.motion import is_object_path
from ..keys.tracks import path_of
from ..ownership.actions import playing
from ..ownership.given_motion import read_given_motion
from ..ownership.leftovers import at_rest, own_pose, posed_channels, set_channels
from ..ownership.polish import layers_of
from ..ownership.showing import as_shown, shown_frames
from ..rig.scale import placement_of, root_scaling
from ..rig.shape_keys import shape_curves
from ..sampling import sample_parts
from ..state import AT_REST, change, outside_edit_mode
from .finding import own_curves
from .periods import loop_span

Span = tuple[float, float]
_STRAIGHT = bytes([0, 1])  # Blender's numbers for constant and linear keys, whose handles do not matter.


@dataclass(frozen=True, eq=False)
class Reading:
    animation: Animation  # with the rig standing, on the first frame, where it does now
    frames: Array  # of the action, one for each pose
    placements: Array | None  # (frames, 4, 4) of the armature object, if the action moves that


def checked_span(frames: Any, name: str) -> Span | None:
    """Return a first and last frame that a user gave for the argument of this name."""
    if frames is None:
        return None
    if not (isinstance(frames, list | tuple) and len(frames) == 2 and all(map(is_finite, frames))):
        raise SettingError(f"'{name}' must be a first and a last frame, such as (1, 25), not {shown(frames)}.")
    if not frames[0] < frames[1]:
        raise SettingError(f"'{name}' goes from {frames[0]:g} to {frames[1]:g}. Give the earlier frame first.")
    return float(frames[0]), float(frames[1])


def span_of(armature: Object, action: Action, asked: Span | None = None) -> Span:
    """Return the action's first and last frame, within those asked for."""
    ends = [end for curve in own_curves(armature, action) for end in curve.range()[:]]
    first, last = action.frame_range[:] if action.use_frame_range or not ends else (min(ends), max(ends))
    if not action.use_frame_range and (loop := loop_span(own_curves(armature, action))):
        return asked or loop  # It plays on every frame.
    if asked is None:
        return first, last
    if min(asked[1], last) <= max(asked[0], first):
        raise FootfallError(
            f"'{action.name}' has frames {first:g} to {last:g}, so there is nothing in {asked[0]:g} to {asked[1]:g}. "
            "Choose frames within the clip."
        )
    return max(asked[0], first), min(asked[1], last)


def read_action(
    armature: Object, character: Character, action: Action, span: Span, fps: float, layers: bool = True, count: int = 0
) -> Reading:
    """Return poses spread evenly over the span, `count` or about one a frame. The scene does not change.

    `fps` is the rate of the action's frames. The animation's own differs a little if the span is not whole frames.
    With `layers`, the poses include the action's polish.
    """
    names, length = character.skeleton.names, span[1] - span[0]
    check_clip_size(action.name, len(names), length)
    frames = np.linspace(*span, count or max(round(length), 1) + 1)
    placement, curves = placement_of(armature), own_curves(armature, action)
    moves_object = any(is_object_path(each.data_path) and "[" not in each.data_path for each in curves)
    shown = shown_frames(armature, action, frames) if layers else frames
    with as_made(armature, action, layers), ExitStack() as undo:
        for constraint in armature.constraints if moves_object else ():
            change(undo, constraint, mute=True)
        undo.enter_context(read_given_motion(armature, character.anatomy.root).root_set_free())
        _without_scale(undo, armature, character, action)
        parts = [(armature.parent or armature, ""), *((armature, name) for name in ("", *names))]
        sampled, scaling = sample_parts(parts, shown, settled=has_cycle(armature)), root_scaling(armature)
    if not np.isfinite(sampled).all() or not np.linalg.det(sampled[:, :2]).all():
        raise FootfallError(
            f"'{action.name}' scales the rig to nothing, or is not a number somewhere. Correct its keys."
        )

    placed = sampled[:, 1] @ scaling
    own = np.linalg.solve(sampled[:, 0], placed) if armature.parent else placed
    placements = placement @ np.linalg.solve(own[0], own) if moves_object else None
    posed = ((placement if placements is None else placements) @ np.linalg.inv(placed))[:, None] @ sampled[:, 2:]
    rests = rigid(placement @ np.array([armature.data.bones[name].matrix_local for name in names]))
    rotations = rigid(posed)[..., :3, :3] @ inverse(rests[:, :3, :3])
    rate = fps * (len(frames) - 1) / length if length else fps
    return Reading(
        Animation(rate, rotations, character.skeleton.lifted(rotations, posed[..., :3, 3])), frames, placements
    )


@contextmanager
def as_made(armature: Object, action: Action, layers: bool = True) -> Iterator[None]:
    """Within the block the rig plays this action, and nothing is left over from any other."""
    pose = own_pose(armature)
    with outside_edit_mode(armature), (as_shown if layers else playing)(armature, action):
        set_channels(armature, at_rest(posed_channels(armature)) | pose)
        action.update_tag()
        armature.update_tag()
        bpy.context.view_layer.update()
        yield


def action_print(armature: Object, action: Action) -> tuple[Any, ...]:
    """Return a value that changes with the action's curves and polish, and with whatever no action keys."""
    layers = [each.action for each in layers_of(armature, action).players]
    digest, curves = 0, [curve for each in (action, *layers) for curve in own_curves(armature, each)]
    curves += shape_curves(armature, action).values()
    for curve in curves:
        keys = curve.keyframe_points
        kinds, points = np.empty(len(keys), np.int32), np.empty(2 * len(keys), np.float32)
        keys.foreach_get("interpolation", kinds)
        digest = zlib.crc32(kinds.data, digest)
        for name in ("co", "handle_left", "handle_right") if kinds.tobytes().strip(_STRAIGHT) else ("co",):
            keys.foreach_get(name, points)
            digest = zlib.crc32(points.data, digest)
    modes = [bone.rotation_mode for bone in armature.pose.bones]
    manual = action.use_frame_range and action.frame_range[:]
    return digest, list(map(_options, curves)), manual, modes, own_pose(armature), _machinery(armature)


def _options(curve: FCurve) -> tuple[Any, ...]:
    modifiers = [_repeats(each) if each.type == "CYCLES" else writable_values(each) for each in curve.modifiers]
    return curve.data_path, curve.array_index, curve.mute, curve.extrapolation, modifiers


def _repeats(cycles: Any) -> tuple[Any, ...]:
    return cycles.mute, cycles.mode_before, cycles.mode_after, cycles.cycles_before, cycles.cycles_after


def _machinery(armature: Object) -> list[Any]:
    """Return the influence of each constraint, and the numbers that drivers may read."""
    owners = [] if is_plain(armature) else [armature, *armature.pose.bones]
    numbers = [value for owner in owners for value in owner.values() if isinstance(value, int | float)]
    return [*numbers, *((each.influence, each.mute) for owner in owners for each in owner.constraints)]


def _without_scale(undo: ExitStack, armature: Object, character: Character, action: Action) -> None:
    """Hold the scale of every bone that carries no foot at 1. It is played from its own keys, and would count twice."""
    paths = {path_of(name, "scale") for name in set(character.skeleton.names) - bearing_bones(character)}
    undo.callback(action.update_tag)
    for curve in own_curves(armature, action):
        if curve.data_path in paths:
            change(undo, curve, mute=True)
    set_channels(armature, dict.fromkeys(paths, AT_REST["scale"]))
    action.update_tag()
