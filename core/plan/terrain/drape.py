"""Lay a line on the ground under gravity, wherever above or below it the line was drawn."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...errors import FootfallError
from ...math import Array, Z, cross, dot, length, smoothstep, unit
from ...math.curves import at, fill_gaps, index_of
from ...math.filters import running_max, smooth
from ...math.ground import cast_between
from ...math.soundings import Soundings
from ...rig.leg_skin import leg_skins
from ..plan import Gap, Stairs
from ..walker import Walker
from .gaps import find_gaps
from .stairs import find_stairs, stride_scale_on

# All tuned. Lengths are in leg lengths.
_DROP = 0.6  # below the last ground, beyond which there is a gap
_NARROW = 0.35  # half the width of the pits and logs that the body ignores
_MOST_LAYERS = 32  # surfaces above the start that are counted
_FAR = 1e4  # that a ray goes to find the ground at the start
_PAST_SURFACE = 2e-3  # from one surface, where the ray for the next starts
_NARROWEST_LANE = 0.1  # from the middle line to the rays on each side
_RAMP_SMOOTHING = 0.7  # over which steps become a ramp
_STRIDE_SMOOTHING = 0.6  # over which a stride changes
_STEP_EDGE = 0.05  # a sharper bend of the profile is rough ground
_LOOK_AHEAD = 0.3  # past the body, at which strides shorten
_WALL_HEIGHT = 0.9  # of the rays' height
_GAP_SLACK = 0.4  # the most by which the far side of a gap may be higher or lower
_STEEPEST_DESCENT = 1.2  # the slope that the rays follow down
_STEEPEST_BANK = 0.6  # the same across the way
_ROUGH_LOSS = 0.28  # share that strides lose on rough ground
_SLOPE_LOSS = 0.4  # the same on a steep slope
_SLOPES = (0.08, 0.75)  # over which a slope comes to be steep
_SLOPE_CLIMB = 0.75  # of the highest climb, in one stride on a slope
_SLUNG_LOW = 2  # times over that legs with little room under them take those losses
_HURDLE_LOSS = 0.2  # share that strides lose before something to step over
_HURDLES = (0.18, 0.3)  # heights over which a bump comes to be that


@dataclass(frozen=True, eq=False)
class Surface:
    """The ground along a line, smooth enough for a body to follow. World space."""

    points: Array  # (samples, 3)
    bases: Array  # (samples, 3, 3) an untwisted frame whose Z is up
    gradients: Array  # (samples, 3) rise per unit along each axis of the base
    stride_scale: Array  # (samples,) the share of a full stride that suits the ground
    blocked: int | None = None  # the first sample that a wall keeps the body from
    stairs: tuple[Stairs, ...] = ()
    gaps: tuple[Gap, ...] = ()


def level_surface(points: Array, height: float) -> Surface:
    count = len(points)
    flat = points * [1, 1, 0] + Z * height
    return Surface(flat, np.broadcast_to(np.eye(3), (count, 3, 3)), np.zeros((count, 3)), np.ones(count))


def drape(walker: Walker, points: Array, spacing: float, start: int) -> Surface:
    """Follow the ground from sample `start`, both ways. Points are `spacing` apart, seen from above."""
    size, per_leg = walker.leg_length, walker.leg_length / spacing
    ahead = unit(np.gradient(points * [1, 1, 0], axis=0))
    left, width = cross(Z, ahead), max(walker.half_width, _NARROWEST_LANE * size)
    lanes = points[:, None] + left[:, None] * np.array([0, width, -width])[:, None]
    first = first_height(walker, lanes[start : start + int(per_leg) + 1].reshape(-1, 3))
    gaps = find_gaps(walker, lanes, spacing, start, first)
    jumped = [gap for gap in gaps if not gap.fault]
    if not jumped:
        return replace(_stretch(walker, lanes, spacing, start, first), gaps=tuple(gaps))

    # The ground on each side of a jump is laid by itself, so that the body keeps its height right up to the edge.
    firsts, lasts = [0, *(int(gap.after) for gap in jumped)], [*(int(gap.before) for gap in jumped), len(lanes) - 1]
    starts = [(start, first), *((0, gap.heights[1]) for gap in jumped)]
    parts = [_stretch(walker, lanes[a : b + 1], spacing, *c) for a, b, c in zip(firsts, lasts, starts, strict=True)]
    laid = np.concatenate([np.arange(a, b + 1) for a, b in zip(firsts, lasts, strict=True)])
    rows = index_of(laid, np.arange(len(lanes)))
    heights, gradients, scale = (
        at(np.concatenate([getattr(part, name) for part in parts]), rows)
        for name in ("points", "gradients", "stride_scale")
    )
    stairs = [
        replace(each, spots=each.spots + a) for a, part in zip(firsts, parts, strict=True) for each in part.stairs
    ]
    blocked = next((a + part.blocked for a, part in zip(firsts, parts, strict=True) if part.blocked is not None), None)
    bases = np.broadcast_to(np.eye(3), (len(points), 3, 3))
    return Surface(points * (1, 1, 0) + heights * Z, bases, gradients, scale, blocked, tuple(stairs), tuple(gaps))


def _stretch(walker: Walker, lanes: Array, spacing: float, start: int, first: float) -> Surface:
    """Return the surface under lanes (samples, 3, 3) with no jump in them. At sample `start` it is at `first`."""
    size, per_leg, points = walker.leg_length, walker.leg_length / spacing, lanes[:, 0]
    width = float(length(lanes[0, 1] - points[0]))
    left = unit(lanes[:, 1] - points)
    ahead = cross(left, Z)
    heights, easy = np.empty((len(points), 3)), np.empty(len(points), bool)
    for part in (slice(start, None), slice(start, None, -1)):
        heights[part], easy[part] = _follow(walker, lanes[part], first, spacing, width)

    middle = np.where(np.isnan(heights[:, 0]), np.fmax(heights[:, 1], heights[:, 2]), heights[:, 0])
    middle = fill_gaps(middle) if not np.isnan(middle).all() else np.full(len(points), first)
    even = _even(middle, per_leg)
    # A ledge on one side is no bank: both sides must agree.
    rises = [_even(fill_gaps(heights[:, lane] - middle), per_leg) * sign / width for lane, sign in ((1, 1), (2, -1))]
    bank = np.where(rises[0] * rises[1] > 0, (rises[0] + rises[1]) / 2, 0.0)
    body = max(walker.half_length / spacing, 0.5 * per_leg)
    gradients = smooth(ahead * np.gradient(even, spacing)[:, None] + left * bank[:, None], min(body, per_leg))

    jumps = np.abs(np.diff(heights, 2, axis=0)).max(axis=1) > _STEP_EDGE * size
    rough = ~easy | np.concatenate([[False], jumps, [False]])
    sight = body + _LOOK_AHEAD * per_leg
    stride_scale = 1 - _ROUGH_LOSS * running_max(rough * 1.0, sight)
    stride_scale *= 1 - _SLOPE_LOSS * smoothstep(running_max(length(gradients), body), *_SLOPES)
    stride_scale *= 1 - _HURDLE_LOSS * smoothstep(running_max(middle - even, sight) / size, *_HURDLES)
    if any(skin.is_slung_low for skin in leg_skins(walker.character)):
        stride_scale = stride_scale**_SLUNG_LOW
    climbs = np.sin(np.arctan(running_max(np.abs(dot(gradients, ahead)), body))) * walker.cycle.stride
    stride_scale = np.minimum(stride_scale, _SLOPE_CLIMB * walker.highest_climb / np.maximum(climbs, 1e-9))
    stairs = find_stairs(walker, points * [1, 1, 0] + Z * middle[:, None], rough, spacing)
    stride_scale = stride_scale_on(walker, stairs, smooth(stride_scale, _STRIDE_SMOOTHING * per_leg), even, spacing)
    laid = points * [1, 1, 0] + Z * even[:, None]
    eyes = points * [1, 1, 0] + Z * (np.maximum(even, middle)[:, None] + _WALL_HEIGHT * walker.ray_height)
    walls = np.flatnonzero(cast_between(walker.ground, eyes[start:-1], eyes[start + 1 :]).found)
    bases = np.broadcast_to(np.eye(3), (len(points), 3, 3))
    return Surface(laid, bases, gradients, stride_scale, start + int(walls[0]) if len(walls) else None, stairs)


def _even(heights: Array, per_leg: float) -> Array:
    """Return the heights with narrow pits filled, narrow bumps cut off and stairs made a ramp."""
    radius = _NARROW * per_leg
    filled = -running_max(-running_max(heights, radius), radius)
    return smooth(running_max(-running_max(-filled, radius), radius), _RAMP_SMOOTHING * per_leg)


def _follow(walker: Walker, lanes: Array, height: float, spacing: float, width: float) -> tuple[Array, Array]:
    """Return the heights (samples, 3) under each lane, NaN over a gap, and whether all three can be stood on.

    Each ray starts just above the ground found before it, so that the walk stays under a bridge.
    """
    soundings, rows = Soundings(walker.ground, lanes, walker.ray_height), []
    offsets, gap = [0.0, 0.0, 0.0], 0.0
    for sample in range(len(lanes)):
        slack = min(0.5 * gap, _GAP_SLACK * walker.leg_length)
        tops = [height + offset + walker.ray_height + slack for offset in offsets]
        rows.append(soundings.under(sample, tops, walker.ray_height + _DROP * walker.leg_length + 2 * slack))
        found = [(lane, each.height) for lane, each in enumerate(rows[-1]) if each.height > -np.inf]
        gap = 0.0 if found else gap + spacing
        if found:
            # Coming down slowly keeps the far side of a pit below the rays' start.
            height = max(found[0][1] - offsets[found[0][0]], height - _STEEPEST_DESCENT * spacing)
            for lane, level in found:
                offsets[lane] = min(max(level - height, -_STEEPEST_BANK * width), width) if lane else 0.0
    heights, upright, allowed = np.array(rows).transpose(2, 0, 1)
    easy = (allowed > 0) & (upright >= np.cos(np.radians(walker.settings.slope_limit)))
    return np.where(np.isfinite(heights), heights, np.nan), easy.all(axis=1)


def first_height(walker: Walker, points: Array, time: float = 0.0) -> float:
    """Return the floor that the user means, at the first of these points that has any."""
    for point in points:
        from_height = point[2] + walker.ray_height
        start = np.array([point[0], point[1], from_height])
        above, below = _layers(walker, start, Z, _MOST_LAYERS, time), _layers(walker, start, -Z, 1, time)
        # Under an odd number of surfaces the point is inside a solid, unless the floor says otherwise.
        if below and (len(above) % 2 == 0 or _is_room(walker, point[2], below[0], above[0][0])):
            return below[0][0]
        if above:
            return above[1 - len(above) % 2][0]
    raise FootfallError(
        "There is no terrain above or below the start of the route. Move the route or the creature over the terrain."
    )


def _is_room(walker: Walker, height: float, floor: tuple[float, bool], ceiling: float) -> bool:
    """Tell a room from a slab with flipped normals. They are the same shape, but a route in a room is low in it."""
    level, faces_up = floor
    return faces_up and ceiling - level > walker.character.height and height - level < ceiling - height


def _layers(walker: Walker, point: Array, direction: Array, most: int, time: float) -> list[tuple[float, bool]]:
    """Return the height of each surface along a ray, and whether its normal points up."""
    layers: list[tuple[float, bool]] = []
    while len(layers) < most:
        hit = walker.ground.cast(point[None], direction, _FAR * walker.leg_length, time)
        if not hit.found[0]:
            break
        layers.append((float(hit.point[0, 2]), bool(hit.normal[0, 2] > 0)))
        point = hit.point[0] + direction * _PAST_SURFACE * walker.leg_length
    return layers
