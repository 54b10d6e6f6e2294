"""The ground that any animation walks on, read from where its feet rest: its tilt, and anything that it stands on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, Z, length, rotation_between, unit
from ..math.filters import Timeline, smooth
from ..rig.character import Character
from .contacts import FLOOR_PERCENTILE, TOUCH
from .footfalls import foot_motion, runs_of

# All tuned on captures. Lengths are in leg lengths.
_RESTING = 0.25  # a second; a foot that is slower than this rests
_RESTING_SHARE = 0.3  # and so does one that is slower than this share of the body
_LONG_REST = 0.25  # seconds; no foot hangs still for this long at the top of a jump
_PASSING = 0.2  # that the body goes past a foot, which must then be standing on something
_STEADYING = 0.25  # seconds each way, over which the body's speed is taken
_TILTS = (0.6 * DEGREE, 5 * DEGREE)  # a floor that is less off level is level, and a steeper one is meant to slope
_SHORTEST_BASE = 0.5  # footprints that are spread less widely than this say little of a tilt
_MOST_TRIED = 50  # steps whose slopes are tried
_SAME_LEVEL = 0.06  # that a foot's rests may differ in height by chance
_LEAST_RISE = 0.1  # the ground is one floor unless the feet rest at heights this far apart
_MOST_LEVELS = 3  # ground with more of them is a slope or stairs
_HIGHEST_SOLE = 0.15  # a foot that rests on its bones may do so this far above its lowest point
_DEEP_TOES = 0.04  # through the rig's floor; toes that go less deep do not hide when their foot is down
_RESTS_IN_REACH = 8  # for each leg, before and after a frame, among which the ground under a foot is looked for


@dataclass(frozen=True, eq=False)
class Rests:
    """Each time that a foot stands still on something. Arrays have a row for each, in order of time."""

    legs: Array
    frames: Array  # the middle one
    places: Array  # (rests, 3) under the middle of the sole


def find_rests(character: Character, soles: Array, hips: Array, fps: float) -> Rests:
    """`soles` are (frames, legs, 3, probes), and `hips` (frames, 3)."""
    size, time = character.leg_length, Timeline(len(soles), fps, 1.0, False)
    places = np.concatenate([soles[:, :, :2].mean(-1), soles[:, :, 2:].min(-1)], -1)
    speeds = np.hypot(length(foot_motion(soles, time)[1]).min(-1), time.rate(places[..., 2]))
    body = length(smooth(time.rate(hips[:, :2]), _STEADYING * fps))
    found = []
    for leg, first, end in runs_of(speeds < np.maximum(_RESTING * size, _RESTING_SHARE * body)[:, None]):
        own = places[first:end]
        lowest = np.median(own[:, leg, 2] - own[..., 2].min(1)) < _SAME_LEVEL * size
        if (lowest and end - first > _LONG_REST * fps) or body[first:end].sum() / fps > _PASSING * size:
            found.append(((first + end) // 2, leg, *np.median(own[:, leg], axis=0)))
    rows = np.array(sorted(found)).reshape(-1, 5)
    return Rests(rows[:, 1].astype(int), rows[:, 0].astype(int), rows[:, 2:])


def sole_levels(character: Character, soles: Array, heights: Array, rests: Rests) -> Array:
    """Return at which of its `heights` (frames, legs) each foot lies flat, since toes may go far through the floor.

    That is where it rests. In a clip in place no foot does, but it may keep to the floor that the rig stands on.
    """
    size, standing = character.leg_length, character.origin[2] - (soles[0, :, 2].min(-1) - heights[0])
    on_standing, on_lowest = ((np.abs(heights - each) < TOUCH * size).mean(0) for each in (standing, 0))
    keeps_to_it = on_standing > np.maximum(on_lowest, FLOOR_PERCENTILE / 100)
    levels = standing * (keeps_to_it & (standing > _DEEP_TOES * size))
    for leg in set(rests.legs.tolist()):
        levels[leg] = np.median(heights[rests.frames[rests.legs == leg], leg])
    return np.asarray(levels * ((levels > 0) & (levels < _HIGHEST_SOLE * size)))


def find_levelling(character: Character, soles: Array, hips: Array, time: Timeline) -> Array | None:
    """Return the move (4, 4) that makes the floor level, if it is a little off and was only meant to be."""
    rests, way = find_rests(character, soles, hips, time.fps), hips[-1] - hips[0]
    slope = _floor_slope(character, rests)
    if time.loop and length(way[:2]) > _SHORTEST_BASE * character.leg_length:
        slope = way[:2] * way[2] / (way[:2] @ way[:2])
    if not _TILTS[0] < np.arctan(length(slope)) < _TILTS[1]:
        return None
    move, pivot = np.eye(4), np.append(hips[0, :2], soles[0, :, 2].min())
    move[:3, :3] = rotation_between(np.append(-slope, 1), Z)
    move[:3, 3] = pivot - move[:3, :3] @ pivot
    # The foot of a hill is no tilted floor.
    return move if len(set(_levels(character, rests.places @ move[2, :3]))) <= _MOST_LEVELS else None


def _floor_slope(character: Character, rests: Rests) -> Array:
    """Return the floor's rise (2,) for each unit along X and Y. A step up or down is no part of it."""
    trails = [rests.places[rests.legs == leg] / character.leg_length for leg in range(len(character.legs))]
    steps = np.vstack([np.diff(places, axis=0) for places in trails])
    if not len(steps):
        return np.zeros(2)
    # Each step suggests a slope along its own way. Those that the likeliest one does not explain go up or down.
    tried = steps[:: len(steps) // _MOST_TRIED + 1]
    ways, slopes = unit(tried * (1, 1, 0)), tried[:, 2] / np.maximum(length(tried[:, :2]), _SHORTEST_BASE)

    def misses(steps: Array) -> Array:
        along = steps @ ways.T
        across = np.sqrt(np.maximum(length(steps[:, :2])[:, None] ** 2 - along**2, 0))
        return np.maximum(np.abs(steps[:, 2:] - along * slopes) - np.tan(_TILTS[1]) * across, 0)

    best, spreads = np.minimum(misses(steps), _SAME_LEVEL).sum(0).argmin(), []
    for places in (each for each in trails if len(each)):
        climbs = misses(np.diff(places, axis=0))[:, best] > _SAME_LEVEL
        spreads += [each - each.mean(0) for each in np.split(places, np.flatnonzero(climbs) + 1)]
    spread = np.vstack(spreads)
    widths, axes = np.linalg.eigh(spread[:, :2].T @ spread[:, :2])
    known = widths > _SHORTEST_BASE**2 * len(spread) / 2
    return np.asarray(axes[:, known] @ (spread[:, 2] @ spread[:, :2] @ axes[:, known] / widths[known]))


def _levels(character: Character, heights: Array) -> Array:
    """Return the heights of rests, with those that are on one floor made the same."""
    size, order, levels = character.leg_length, np.argsort(heights), heights.copy()
    for group in np.split(order, np.flatnonzero(np.diff(heights[order]) > _SAME_LEVEL * size) + 1):
        if len(group) and np.ptp(heights[group]) < _LEAST_RISE * size:
            levels[group] = np.median(heights[group])
    return levels


def ground_rises(character: Character, soles: Array, rests: Rests) -> tuple[Array, bool]:
    """Return how far the ground under each foot is above the lowest (frames, legs), and if it is a slope or stairs."""
    size, heights, lowest = character.leg_length, rests.places[:, 2], soles[:, :, 2].min(-1)
    if not len(heights) or np.ptp(heights) < _LEAST_RISE * size:
        return np.zeros(lowest.shape), False
    levels = _levels(character, heights)
    # A foot is over the nearest place at which any foot rests, unless it is well below that.
    reach = _RESTS_IN_REACH * len(character.legs)
    near = (np.searchsorted(rests.frames, np.arange(len(soles)))[:, None] + np.arange(-reach, reach)).clip(
        0, len(levels) - 1
    )
    rises = np.empty(lowest.shape)
    for leg, own in enumerate(lowest.T):
        apart = length(np.column_stack([soles[:, leg, :2].mean(-1), own])[:, None] - rests.places[near])
        apart[levels[near] > own[:, None] + _LEAST_RISE * size / 2] = np.inf
        under = levels[near[np.arange(len(near)), apart.argmin(1)]]
        rises[:, leg] = np.where(np.isfinite(apart.min(1)), under - levels.min(), 0)
    return rises, len(set(levels.tolist())) > _MOST_LEVELS
