"""Find stairs along a route, choose the stride that fits their treads, and put a foot where it belongs on one."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...math import Array, Values, Z, smoothstep
from ...math.curves import at
from ...math.filters import running_max
from ..plan import Stairs
from ..walker import Walker

# All tuned. Lengths are in leg lengths.
_CELL = 0.015  # between rays along a flight
_LEVEL = 0.008  # of height from one ray to the next, on one tread
_UPRIGHT = 0.97  # the cosine of a tread's tilt
_SHALLOWEST_TREAD = 0.1  # a shallower ledge is part of a riser
_WIDEST_RISER = 0.08  # between two treads, seen from above
_RISERS = (0.04, 0.45)  # the lowest and the highest that make stairs
_ABOVE = 0.3  # where rays start, over the highest ground nearby
_SIGHT = 0.55  # each way from a foot's home
_ROOM = 0.1  # between a foot and a riser
_LEAST_ROOM = 0.045  # the same on a shallow tread
_EDGE_ROOM = 0.02  # between a foot and the edge
_TREADS_IN_STRIDE = np.array([1, 2, 4])
_STAIR_STRIDE = 0.6  # share of the level stride that suits stairs best, along the slope
_LONGEST_STRIDE = 0.95  # the longest such share
_HIGHEST_SWING = 0.72  # from one footprint to the same foot's next
_LONGEST_FOOT = 1.45  # treads; a longer foot lies across their edges, as on a ramp
_LANDING = 1.7  # times the shallowest tread: a deeper one parts two flights
_SLOWING = 0.8  # over which the stride shortens before the stairs
_AT_ONCE = 200  # steps, which bounds the memory that their rays take


@dataclass(frozen=True, eq=False)
class _Treads:
    """Level stretches of some profiles, in order. Each array is (treads,)."""

    line: Array  # the profile that each is on
    start: Array
    end: Array
    height: Array
    rise: Array  # to the next, or 0 where no riser joins them

    def room_for(self, size: float, feet: Array) -> tuple[Array, Array]:
        """Return the least and the most place on each for the middle of a foot with these `_extents` (5, [treads]).

        On a shallow tread a foot first goes closer to the riser, and then hangs over the edge.
        """
        back, front, hock, bulk, lean = feet
        behind, ahead = np.roll(self.rise, 1) < 0, self.rise > 0
        spare = self.end - self.start - back - front - _EDGE_ROOM * size
        bulging = np.maximum(hock - back, 0) * behind + (bulk - front) * ahead
        room = np.clip(spare, _LEAST_ROOM * size, _ROOM * size + bulging)
        low = self.start + back + np.where(behind, room, _EDGE_ROOM * size)
        high = self.end - front - np.where(ahead, np.maximum(room, lean), _EDGE_ROOM * size)
        only = np.where(behind == ahead, (low + high) / 2, np.where(behind, low, high))
        return np.where(low > high, only, low), np.where(low > high, only, high)


def find_stairs(walker: Walker, ground: Array, rough: Array, spacing: float) -> tuple[Stairs, ...]:
    """Return each flight of stairs, in samples. `ground` (samples, 3) lies on the terrain, and `rough` is a mask."""
    size, found = walker.leg_length, []
    if walker.settings.stepping == "reactive" and not walker.character.is_biped:
        return ()  # no clock keeps its feet to the treads, so it takes stairs as rough ground, with reach to spare
    near = np.flatnonzero(running_max(rough * 1.0, _SIGHT * size / spacing))
    tops = running_max(ground[:, 2], 1) + _ABOVE * size
    for part in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1) if len(near) else ():
        stations = np.arange(part[0], part[-1], _CELL * size / spacing)
        starts = at(ground, stations) * (1, 1, 0) + Z * at(tops, stations)[:, None]
        treads = _treads(walker, stations * spacing, starts[None], 0.0)
        depths = treads.end - treads.start
        landings = depths > np.minimum(walker.cycle.stride, _LANDING * depths[1:-1].min(initial=np.inf))
        keys = np.sign(treads.rise) * (1 + np.cumsum(landings))
        for key, group in groupby(range(len(keys)), keys.__getitem__):
            if key and len(risers := list(group)) > 1 and (stairs := _flight(walker, treads, risers, spacing)):
                found.append(stairs)
    return tuple(found)


def stride_scale_on(walker: Walker, stairs: tuple[Stairs, ...], scale: Array, heights: Array, spacing: float) -> Array:
    """Return `Surface.stride_scale` with each flight's own stride on it. `heights` are the surface's."""
    samples, slowing = np.arange(len(scale)), _SLOWING * walker.leg_length / spacing
    for each in stairs:
        own = smoothstep(np.maximum(each.spots[0] - samples, samples - each.spots[-1]), slowing, 0)
        tread = np.diff(each.spots).mean() * np.hypot(spacing, np.gradient(heights))
        scale = scale + (each.per_stride * tread / walker.cycle.stride - scale) * own
    return scale


def onto_treads(walker: Walker, legs: Array, homes: Array, rotations: Array, times: Array) -> Array:
    """Return each home (steps, 3) moved along its foot to the nearest good place on a tread, if there is one."""
    size, moved = walker.leg_length, homes.copy()
    along = np.arange(-_SIGHT, _SIGHT, _CELL) * size
    for steps in (np.arange(len(legs))[first : first + _AT_ONCE] for first in range(0, len(legs), _AT_ONCE)):
        starts = homes[steps, None] + along[:, None] * rotations[steps, None, :, 0] + Z * walker.ray_height
        treads = _treads(walker, along, starts, times[steps, None])
        own = steps[treads.line]
        places = np.clip(0, *treads.room_for(size, _extents(walker)[:, legs[own]]))
        near = (np.abs(treads.height - homes[own, 2]) <= _RISERS[1] * size) & (np.abs(places) < _SIGHT * size / 2)
        near = np.flatnonzero(near & np.isin(own, own[treads.rise != 0]))
        near = near[np.argsort(np.abs(places[near]), kind="stable")]
        own, best = np.unique(own[near], return_index=True)
        moved[own] += rotations[own, :, 0] * places[near[best], None]
        moved[own, 2] = treads.height[near[best]]
    return moved


def _extents(walker: Walker) -> Array:
    """Return how far each foot reaches back and ahead (5, legs), the same of its leg, and how far its toes lean."""
    rims, bulk = walker.character.foot_rims[..., 0], walker.character.bulk_rims[..., 0]
    hocks = [(leg.sole.middle - leg.joints[1:])[:, 0].max() for leg in walker.character.legs]
    return np.array([-rims.min(1), rims.max(1), np.maximum(hocks, -bulk.min(1)), bulk.max(1), walker.toe_leans])


def _treads(walker: Walker, along: Array, starts: Array, time: Values) -> _Treads:
    """Return the treads under rays from `starts` (lines, cells, 3), which are at these places along each line."""
    size = walker.leg_length
    hits = walker.ground.cast(starts, -Z, 2 * size, time)
    heights, level = hits.point[..., 2], hits.allowed & (np.abs(hits.normal[..., 2]) > _UPRIGHT)
    joined = level[:, 1:] & level[:, :-1] & (np.abs(np.diff(heights)) < _LEVEL * size)
    (line, _), (first, last) = (each.reshape(-1, 2).T for each in np.diff(joined, prepend=0, append=0).nonzero())
    deep = (along[last] - along[first] > _SHALLOWEST_TREAD * size) | (first == 0) | (last == len(along) - 1)
    line, first, last = line[deep], first[deep], last[deep]
    rise = (heights[line, first][1:] - heights[line, last][:-1]) * (np.diff(line) == 0)
    rise *= (np.abs(rise) > _RISERS[0] * size) & (np.abs(rise) < _RISERS[1] * size)
    rise *= along[first[1:]] - along[last[:-1]] < _WIDEST_RISER * size
    return _Treads(line, along[first], along[last], heights[line, (first + last) // 2], np.append(rise, 0)[: len(line)])


def _flight(walker: Walker, treads: _Treads, risers: list[int], spacing: float) -> Stairs | None:
    """Return the stairs that rise or fall from each of these treads, or None if no stride fits them."""
    size, inner = walker.leg_length, risers[1:]
    run, rise = float(np.diff(treads.end[risers]).mean()), float(np.abs(treads.rise[risers]).mean())
    strides = _TREADS_IN_STRIDE * math.hypot(run, rise) / walker.cycle.stride
    fits = (strides < _LONGEST_STRIDE) & (_TREADS_IN_STRIDE * rise < _HIGHEST_SWING * size)
    fits[1:] &= _TREADS_IN_STRIDE[1:] * rise < walker.highest_climb  # short legs bring both feet onto each tread
    if not fits.any() or walker.character.foot_sizes[:, 0].max() > _LONGEST_FOOT * run:
        return None
    per_stride = int(_TREADS_IN_STRIDE[fits][np.abs(np.log(strides[fits] / _STAIR_STRIDE)).argmin()])
    spots = np.mean(treads.room_for(size, _extents(walker).max(1)), axis=0)[inner]
    # The floor at each end counts as treads too, for as long as any foot is on the stairs.
    beyond = run * np.arange(1, 2 + round(walker.half_length / run))
    spots = np.concatenate([spots[0] - beyond[::-1], spots, spots[-1] + beyond])
    return Stairs(spots / spacing, math.hypot(run, rise), per_stride, bool(treads.rise[risers[0]] > 0))
