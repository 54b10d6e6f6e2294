"""The curves that a data-block plays from its action, its NLA strips and its drivers, and their values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...core.math import Array
from ..isolation import evaluator
from .fcurves import HAS_SLOTS, curves_by_slot
from .layers import playing_strips


def played_curves(block: Any) -> list[tuple[Any, FCurve]]:
    """Return each keyed curve that is not muted, after what plays it: a strip, or the block's animation data."""
    data = getattr(block, "animation_data", None)
    if not data:
        return []
    players = [*playing_strips(block), *[data] * bool(data.action)]
    if solo := next((track for track in data.nla_tracks if track.is_solo and data.use_nla), None):
        players = [inner for strip in solo.strips for inner in strip.strips[:] or [strip] if inner in players]
    return [
        (player, curve)
        for player in players
        for slot, curves in curves_by_slot(player.action)
        if not HAS_SLOTS or slot == player.action_slot
        for curve in curves
        if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
    ]


def drivers_of(block: Any) -> list[FCurve]:
    return [curve for curve in getattr(getattr(block, "animation_data", None), "drivers", ()) if not curve.mute]


def animated_paths(block: Any) -> set[str]:
    """Return the paths of all that keys or drivers decide."""
    return {curve.data_path for curve in (*(curve for _, curve in played_curves(block)), *drivers_of(block))}


def last_change(obj: Object, name: str) -> float:
    """Return a frame after which an animated custom property is taken to stay as it is."""
    curve = _only_curve(obj, name)
    if curve and not len(curve.modifiers) and curve.extrapolation == "CONSTANT":
        return curve.range()[1]
    own = [(player, each) for player, each in played_curves(obj) if each.data_path == f'["{name}"]']
    ends = (player.frame_end if isinstance(player, bpy.types.NlaStrip) else each.range()[1] for player, each in own)
    return max([bpy.context.scene.frame_end, *ends])


def values_on(obj: Object, name: str, frames: Sequence[float]) -> Array:
    """Return what Blender makes of a custom property on each frame."""
    if curve := _only_curve(obj, name):
        return np.array([curve.evaluate(frame) for frame in frames])
    with evaluator([obj], len(frames)) as evaluate:
        return np.array([obj.evaluated_get(graph)[name] for graph in map(evaluate, frames)], float)


def _only_curve(obj: Object, name: str) -> FCurve | None:
    """Return the curve that alone decides a custom property, if there is one. Reading that needs no change of frame."""
    data, path = obj.animation_data, f'["{name}"]'
    own = [(player, curve) for player, curve in played_curves(obj) if curve.data_path == path]
    if len(own) != 1 or own[0][0] != data or any(each.data_path == path for each in drivers_of(obj)):
        return None
    is_whole = data.action_influence == 1 and data.action_blend_type == "REPLACE"
    return own[0][1] if is_whole and data.action_extrapolation == "HOLD" and not data.use_tweak_mode else None
