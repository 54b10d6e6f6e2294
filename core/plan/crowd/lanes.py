"""A lane for each member of a party that shares one way. Lanes keep their distance, and close up where they must."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...math import Array, length
from ...math.curves import arc_lengths, at, bearings, index_of
from ...math.filters import running_max, smooth
from ...work import Work
from ..ways.bodies import Capsule, direction, in_space, on_map
from ..ways.finding import ELBOW_ROOM, evenly
from ..ways.survey import CELL, Survey

# All tuned. Lengths are in leg lengths.
_STATION = 1.5 * CELL  # between stations. A lane may move one cell sideways in that, which is a funnel's angle
_FUNNEL = 1.1  # stations over which a party closes up by one cell
_DETOUR = 4.0  # beyond the outermost lanes, where one may go round something
_TURNING = 2.0  # times half the party's width, over which it wheels round a corner
_CUTTING = 0.6  # times half its width, over which its way is rounded there
_FOLD = 0.25  # of the way's advance, below which a lane on the inside of a bend would double back
_JOINING = 3.0  # over which a lane takes over from where its member stands
_ROOM_IN_FILE = 0.7  # between one's tail and the next one's nose
_WANDER = 0.45  # that a member of a loose herd strays to each side
_WANDER_LENGTH = 9.0  # over which it does
# What a lane pays at one station.
_ASTRAY = 0.01  # for each cell that it is off its line
_VEERING = 0.05  # for moving over by a cell as it goes
_SIDESTEP = 1.5  # for each further cell
_BRUSHING = 0.6  # for having no room to spare
_SHUT = 1e4  # for a place that is too tight
_AT_ONCE = 32  # members whose lanes are found together, which bounds the memory


class Lane(NamedTuple):
    points: Array  # (points, 3)
    stations: Array  # (points,) how far along the party's way each is, from where its middle starts
    slot: float  # how far ahead of the party's middle its member belongs
    shut: Array  # the points, if any, at which no lane gets through


@dataclass(frozen=True, eq=False)
class _Lattice:
    """Rows of places across the way, one for each station."""

    stations: Array  # (rows,)
    places: Array  # (rows, columns)
    heights: Array
    room: Array  # to the nearest barrier; 0 where a lane cannot go
    middle: int  # the column on the way itself
    last: int  # the row at its end


def parties_of(places: Array, bodies: Sequence[Capsule], apart: float) -> list[list[int]]:
    """Return the groups in which each body is within `apart` body lengths of another."""
    lengths = np.array([each.length for each in bodies])
    near = length(places[:, None] - places) < apart * np.maximum(lengths[:, None], lengths)
    labels = np.arange(len(places))
    while not np.array_equal(labels, least := np.where(near, labels, len(labels)).min(axis=1)):
        labels = least[least]
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def breadth(starts: Array, middle: Array, body: Capsule) -> float:
    """Return how far from their way the lanes of a party may go."""
    return float(np.abs(on_map(starts - middle)).max()) + _DETOUR * body.leg_length + body.reach


def lay_lanes(
    way: Array,
    starts: Array,
    bodies: Sequence[Capsule],
    body: Capsule,
    survey: Survey | None,
    formation: str,
    seeds: Sequence[int],
    led: bool = False,
) -> Work[list[Lane]]:
    """Return lanes along a way (points, 3) for members that stand at `starts`. `body` stands for all.

    The party's middle goes from end to end of the way. In a file, or if it is `led`, the foremost one stops there.
    """
    size, wide = body.leg_length, breadth(starts, way[0], body)
    spacing, cell = _STATION * size, CELL * size
    lattice = _lattice(way, wide, body, survey)
    line, across = lattice.places[:, lattice.middle], direction(lattice.places[:, -1] - lattice.places[:, 0])
    # A way may come by again, so a member's station is sought only near the party's.
    offsets = (on_map(starts)[:, None] - line) / across
    rows = (np.abs(offsets.imag) + 0.1 * np.abs(offsets) + 1e9 * (np.abs(lattice.stations) > wide)).argmin(axis=1)
    columns = offsets[np.arange(len(rows)), rows].real / cell
    slots, wanted, order = lattice.stations[rows], columns.copy(), np.argsort(-rows + 1e-3 * np.abs(columns))
    if formation == "file":
        room = [bodies[a].length / 2 + bodies[b].length / 2 + _ROOM_IN_FILE * size for a, b in pairwise(order)]
        slots[order], wanted = slots.max() - np.cumsum([0, *room]), 0 * wanted
    elif led:
        wanted -= wanted[order[0]]
    lasts = np.clip(_last_rows(lattice, slots, formation == "file" or led, body), rows + 2, len(line) - 1)
    lines = np.tile(wanted[:, None], len(line))
    for member in range(len(rows)) if formation == "herd" else ():
        if not (led and member == order[0]):
            lines[member] += _wandering(seeds[member], len(line), rows[member], lasts[member])
    radii, begins = np.array([each.radius for each in bodies]), np.rint(columns).astype(int)

    def cheapest() -> Work[Array]:
        parts = []
        for some in (slice(first, first + _AT_ONCE) for first in range(0, len(rows), _AT_ONCE)):
            yield
            parts.append(_cheapest(lattice, radii[some], lines[some], begins[some], rows[some], lasts[some], size))
        return np.vstack(parts)

    taken = yield from cheapest()
    if (shifts := _squeezing(lattice, taken, lines, rows, lasts, body)).any():
        lines += shifts
        taken = yield from cheapest()
    lanes = []
    for member, start in enumerate(on_map(starts)):
        kept = np.arange(rows[member], lasts[member] + 1)
        own, ideal = taken[member, kept], lines[member, kept]
        is_on_line = own == np.rint(ideal) + lattice.middle
        places = lattice.places[kept, own] + across[kept] * cell * (ideal - np.rint(ideal)) * is_on_line
        fading = np.maximum(1 - np.arange(len(kept)) / min(_JOINING * size / spacing, len(kept) - 1), 0)
        shut = np.flatnonzero((lattice.room[kept, own] < radii[member] - cell / 2) & (fading < 0.5))
        points = in_space(places + (start - places[0]) * fading, lattice.heights[kept, own])
        lanes.append(Lane(points, lattice.stations[kept], float(slots[member]), shut))
    return lanes


def _squeezing(lattice: _Lattice, taken: Array, lines: Array, firsts: Array, lasts: Array, body: Capsule) -> Array:
    """Return how far to move each line (members, rows), for those that share an opening to use all of its width.

    Left to themselves, all that pass outside a gate would brush its nearer post, in one long queue.
    """
    rows, columns = np.arange(lines.shape[1]), np.arange(lattice.room.shape[1])
    is_free = lattice.room >= body.radius + ELBOW_ROOM * body.leg_length / 2
    is_walked, ideal = (firsts[:, None] < rows) & (rows <= lasts[:, None]), lines + lattice.middle
    # Each member's opening ends at the nearest shut place on each side, and widens like a funnel before and after.
    left = np.maximum.accumulate(np.where(is_free, -np.inf, columns + 1), axis=1)[rows, taken]
    right = -np.maximum.accumulate(np.where(is_free, -np.inf, 1 - columns)[:, ::-1], axis=1)[:, ::-1][rows, taken]
    low = _funnelled(np.where(is_walked, np.minimum(left, taken), -np.inf))
    high = np.maximum(-_funnelled(np.where(is_walked, -np.maximum(right, taken), -np.inf)), low)
    shifts = np.zeros(lines.shape)
    for row in np.flatnonzero(((ideal < low) | (ideal > high)).any(axis=0)):
        own, lows, highs = ideal[:, row], low[:, row], high[:, row]
        shares = (lows <= highs[:, None]) & (highs >= lows[:, None]) & is_walked[:, row]
        np.fill_diagonal(shares, True)
        least, most = np.where(shares, own, np.inf).min(axis=1), np.where(shares, own, -np.inf).max(axis=1)
        first, last = np.clip(least, lows, highs), np.clip(most, lows, highs)
        shifts[:, row] = first + (own - least) / np.maximum(most - least, 1e-9) * (last - first) - own
    return shifts * is_walked


def _funnelled(bounds: Array) -> Array:
    """Return the least values (members, rows) on or over the bounds that fall no faster than a funnel's side."""
    slope = np.arange(bounds.shape[1]) / _FUNNEL
    after = np.maximum.accumulate(bounds + slope, axis=1) - slope
    return np.asarray(np.maximum(after, np.maximum.accumulate((bounds - slope)[:, ::-1], axis=1)[:, ::-1] + slope))


def _lattice(way: Array, wide: float, body: Capsule, survey: Survey | None) -> _Lattice:
    """Return the rows along the way, which is carried on straight past both ends."""
    spacing, cell = _STATION * body.leg_length, CELL * body.leg_length
    way = evenly(way, spacing)
    spacing, line, more = float(arc_lengths(way * (1, 1, 0))[-1]) / (len(way) - 1), on_map(way), int(wide / spacing) + 1
    chord = min(len(line) - 1, int(body.length / spacing) + 1)
    beyond = np.arange(1, more + 1) * max(spacing, cell)
    before, after = direction(line[0] - line[chord]) * beyond[::-1], direction(line[-1] - line[-1 - chord]) * beyond
    first, last = more, more + len(line) - 1
    line = np.concatenate([line[0] + before, line, line[-1] + after])
    if not body.jump:  # The wider the party, the wider it takes a corner.
        line[1:-1] = on_map(smooth(in_space(line, 0.0), _CUTTING * (wide - _DETOUR * body.leg_length) / spacing))[1:-1]
    stations = arc_lengths(in_space(line, 0.0))
    turning = _TURNING * max(wide - _DETOUR * body.leg_length, body.length / 2) / spacing
    headings = smooth(bearings(in_space(np.gradient(line), 0.0), 1e-9 * spacing), turning)
    half = int(wide / cell)
    places = line[:, None] + 1j * np.exp(1j * headings)[:, None] * cell * np.arange(-half, half + 1)
    heights, room = np.full(places.shape, float(way[0, 2])), np.full(places.shape, np.inf)
    if survey:
        heights[first:, half] = survey.laid(line[first:], float(way[0, 2]))
        heights[first::-1, half] = survey.laid(line[first::-1], float(way[0, 2]))
        for column in (*range(half + 1, 2 * half + 1), *range(half - 1, -1, -1)):
            inner = heights[:, column - np.sign(column - half)]
            nodes = survey.nodes_at(places[:, column], inner)
            heights[:, column] = np.where(nodes >= 0, survey.heights[nodes], inner)
        room = survey.room_at(places, heights)
        # On the outside of a bend the rows are farther apart, and a wall could hide between two.
        room = np.where(2 * room > np.abs(np.gradient(places, axis=0)), room, 0)
        if body.jump:  # The way itself knows where to jump.
            is_gap = running_max((room[:, half] < body.radius / 2) * 1.0, body.length / spacing) > 0
            room[is_gap & (np.arange(len(line)) <= last)] = np.inf
    advance = (np.gradient(places, axis=0) / np.gradient(line)[:, None]).real
    is_folded = (advance < _FOLD) & (np.abs(stations - stations[first]) > wide)[:, None]
    return _Lattice(stations - stations[first], places, heights, np.where(is_folded, 0, room), half, last)


def _last_rows(lattice: _Lattice, slots: Array, by_foremost: bool, body: Capsule) -> Array:
    """Return the row in which each member stops. None goes past the end of the way into a wall or off the ground."""
    beyond = lattice.room[lattice.last :, lattice.middle] >= body.radius
    farthest = lattice.last + max(
        int(np.argmin(np.append(beyond, False)) - body.reach / (_STATION * body.leg_length)) - 1, 0
    )
    stations = lattice.stations[lattice.last] + slots - slots.max() * by_foremost
    return np.asarray(np.minimum(np.rint(index_of(lattice.stations, stations)).astype(int), farthest))


def _wandering(seed: int, count: int, first: int, last: int) -> Array:
    """Return how many cells a member of a loose herd is off its line at each station."""
    places: Array = (np.arange(count) - first).clip(0, last - first) * (_STATION / _WANDER_LENGTH)
    knots = np.random.default_rng([seed, 1]).uniform(-1, 1, int(places[-1]) + 2)
    strays = smooth(at(np.append(0, knots), places), _WANDER_LENGTH / _STATION / 2)
    return np.asarray((strays - strays[first]) * _WANDER / CELL)


def _cheapest(
    lattice: _Lattice, radii: Array, lines: Array, columns: Array, firsts: Array, lasts: Array, size: float
) -> Array:
    """Return each member's column in every row (members, rows), by dynamic programming from the last row back."""
    count, width = lattice.room.shape
    numbers, members = np.arange(width), np.arange(len(radii))
    ahead, walls = np.zeros((count + 1, len(radii), width)), np.zeros((count, len(radii), width))
    for row in range(int(lasts.max()), int(firsts.min()) - 1, -1):
        spare = (lattice.room[row] - radii[:, None]) / size
        tolls = np.where(spare < -CELL / 2, _SHUT, _BRUSHING * np.clip(1 - spare / ELBOW_ROOM, 0, 1) ** 2)
        walls[row] = np.cumsum(tolls + _SIDESTEP, axis=1)
        going = np.pad(ahead[row + 1], ((0, 0), (1, 1)), constant_values=np.inf)
        going = np.minimum(going[:, 1:-1], np.minimum(going[:, 2:], going[:, :-2]) + _VEERING)
        left = np.minimum.accumulate(going - walls[row], axis=1) + walls[row]
        right = np.minimum.accumulate((going + walls[row])[:, ::-1], axis=1)[:, ::-1] - walls[row]
        astray = np.abs(numbers - lattice.middle - np.rint(lines[:, row, None]))
        straying = astray * (_ASTRAY + _VEERING * (row == lasts[:, None]))
        ahead[row] = (np.minimum(left, right) + tolls + straying) * (row <= lasts)[:, None]
    taken, here = np.zeros((len(radii), count), int), np.clip(columns + lattice.middle, 0, width - 1)
    for row in range(int(firsts.min()), int(lasts.max()) + 1):
        taken[:, row] = here
        if row + 1 < count:
            # It sidesteps in this row to within a cell of where it enters the next.
            beside = numbers - np.sign(numbers - here[:, None])
            crossing = np.abs(walls[row][members[:, None], beside] - walls[row][members, here, None])
            best = (ahead[row + 1] + crossing + _VEERING * (numbers != here[:, None])).argmin(axis=1)
            here = np.where(row >= firsts, best, here)
    return taken
