"""The places where a creature can stand, as a grid with a node for each storey, read from the ground with rays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math import Array, Values, Z
from ...math.curves import arc_lengths, at, index_of
from ...math.ground import Ground
from ...work import Work
from .bodies import Capsule, in_space, on_map

# All tuned. Lengths are in leg lengths.
CELL = 0.25  # less than a tread, and half of the widest gap that is stepped over
MOST_CELLS = 600_000  # in one survey, which is then read in about ten seconds
_TILE = 8  # cells along the side of the squares that a region is made of
_SKY = 500  # above the route, where the rays start
_MOST_SURFACES = 32  # that one ray is followed through
_PAST_SURFACE = 4e-3  # from one surface, where the ray for the next starts
_LEAST_HEADROOM = 0.97  # of the body's height; the head is carried a little lower than it rests
_THICK = 0.71  # cells from a wall within which a node is shut, so that no link can cross a thin wall
_FELT = 1.0  # beyond the body's side, up to which a node knows the nearest barrier
_AT_ONCE = 10_000  # rays between two chances to stop
_ROW = 2**31  # from one row's keys to the next
STEPS = np.array([1, 1j, -1, -1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])  # to the neighbouring cells, the nearest first


@dataclass(frozen=True, eq=False)
class Survey:
    """Nodes are in the order of their cells. The last, number -1, stands for no ground."""

    cell: float
    keys: Array  # (nodes,) of each one's cell
    places: Array  # (nodes,)
    heights: Array  # (nodes,)
    links: Array  # (nodes, 8) the node that each of `STEPS` leads to, or -1
    barriers: Array  # (nodes,) the nearest place of a wall, an edge or ground that bears no foot
    is_open: Array  # (nodes,) no wall is on it
    at_border: Array  # (nodes,) the ground beside it has not been read

    @cached_property
    def room(self) -> Array:
        """(nodes,) the distance to the nearest barrier."""
        return np.asarray(np.abs(self.barriers - self.places) * self.is_open)

    @cached_property
    def has_barriers(self) -> bool:
        return bool((self.room[:-1] < _SKY * self.cell).any())

    @cached_property
    def _storeys(self) -> int:
        return int(np.unique(self.keys, return_counts=True)[1].max())

    def nodes_at(self, places: Array, heights: Values) -> Array:
        """Return the node under or over each place that is nearest to its height, or -1."""
        return _nearest(self.keys, self.heights, _keys(places / self.cell), heights, self._storeys)

    def room_at(self, places: Array, heights: Values) -> Array:
        nodes = self.nodes_at(places, heights)
        return np.asarray(np.abs(self.barriers[nodes] - places) * self.is_open[nodes])

    def laid(self, places: Array, height: float) -> Array:
        """Return the heights along a line that starts near this one, and keeps to its storey."""
        if self._storeys == 1:
            nodes = self.nodes_at(places, height)
            known = np.maximum.accumulate(np.where(nodes >= 0, np.arange(len(nodes)), -1))
            return np.where(known >= 0, self.heights[nodes[known]], height)
        heights = np.empty(len(places))
        for row in range(len(places)):
            node = self.nodes_at(places[row : row + 1], height)[0]
            heights[row] = height = self.heights[node] if node >= 0 else height
        return heights


def cells_along(lines: list[Array], reach: float, body: Capsule) -> Array | None:
    """Return the cells within `reach` of these lines (points, 3), or None if they are too many."""
    tile = _TILE * CELL * body.leg_length
    spread = int(np.ceil(reach / tile))
    lengths = [arc_lengths(line * (1, 1, 0)) for line in lines]
    if max(3 * spread**2, *(each[-1] / tile * spread for each in lengths)) * _TILE**2 > MOST_CELLS:
        return None
    samples = [
        at(line, index_of(each, np.linspace(0, each[-1], int(2 * each[-1] / tile) + 2)))
        for line, each in zip(lines, lengths, strict=True)
    ]
    around = _square(-spread, spread + 1)
    tiles = np.unique(np.round(on_map(np.vstack(samples)) / tile))
    tiles = np.unique(tiles[:, None] + around[np.abs(around) <= spread + 0.5])
    if len(tiles) * _TILE**2 > MOST_CELLS:
        return None
    return np.asarray((tiles[:, None] * _TILE + _square(-_TILE // 2, _TILE // 2)).ravel())


def read_survey(ground: Ground, cells: Array, height: float, body: Capsule) -> Work[Survey]:
    """Return the survey of these cells for a body. `height` is about that of the route."""
    size, region = CELL * body.leg_length, np.sort(_keys(cells))
    cells, heights = yield from _floors(ground, cells, height, body)
    cells, heights = _with_cracks_filled(cells, heights, body.step)
    order = np.argsort(_keys(cells), kind="stable")
    cells, heights = cells[order], heights[order]
    walls = yield from _walls(ground, in_space(cells * size, heights), body)
    keys = np.append(_keys(cells), np.iinfo(np.int64).max)
    links, unread = np.full((len(keys), len(STEPS)), -1), np.zeros((len(keys), 4), bool)
    survey = Survey(size, keys, np.append(cells * size, 0), np.append(heights, 0), links, walls, walls, unread)
    for column, step in enumerate(STEPS):
        yield
        beside = survey.nodes_at((cells + step) * size, heights)
        links[:-1, column] = np.where(np.abs(survey.heights[beside] - heights) <= body.step, beside, -1)
        if column < 4:
            unread[:-1, column] = ~np.isin(_keys(cells + step), region)
    places, barriers = survey.places, np.append(walls, 0)
    is_open = np.abs(barriers - places) > _THICK * size
    for column in range(4):  # The edge is somewhere short of the next cell's middle.
        edge = places + 0.75 * STEPS[column] * size
        is_nearer = (links[:, column] < 0) & ~unread[:, column] & (np.abs(edge - places) < np.abs(barriers - places))
        barriers = np.where(is_nearer, edge, barriers)
    is_open[-1] = False
    yield from _spread(barriers, places, links, body.radius + _FELT * body.leg_length)
    return replace(survey, barriers=barriers, is_open=is_open, at_border=unread.any(axis=1))


def _square(first: int, stop: int) -> Array:
    return np.asarray((np.arange(first, stop)[:, None] + 1j * np.arange(first, stop)).ravel())


def _keys(cells: Array) -> Array:
    return np.asarray(np.rint(cells.real).astype(np.int64) * _ROW + np.rint(cells.imag).astype(np.int64))


def _nearest(keys: Array, heights: Array, wanted: Array, near: Values, storeys: int) -> Array:
    """Return the row with each wanted key whose height is nearest, or -1. The last of the sorted keys is a stop."""
    first = keys.searchsorted(wanted)
    best = np.where(keys[first] == wanted, first, -1)
    for storey in range(1, storeys):
        other = np.minimum(first + storey, len(keys) - 1)
        best = np.where(
            (keys[other] == wanted) & (np.abs(heights[other] - near) < np.abs(heights[best] - near)), other, best
        )
    return best


def _floors(ground: Ground, cells: Array, height: float, body: Capsule) -> Work[tuple[Array, Array]]:
    """Return the cell and the height of each surface that bears a foot and has headroom."""
    size, found = body.leg_length, [(cells[:0], np.zeros(0))]
    for first in range(0, len(cells), _AT_ONCE):
        some = cells[first : first + _AT_ONCE]
        tops, is_inside = np.full(len(some), height + _SKY * size), np.zeros(len(some), bool)
        for _ in range(_MOST_SURFACES):
            yield
            hits = ground.cast(in_space(some * CELL * size, tops), -Z, 2 * _SKY * size)
            up, levels = hits.normal[:, 2], hits.point[:, 2]
            bears = hits.allowed & (np.abs(up) >= np.cos(body.slope) - 1e-4) & ~(is_inside & (up < 0))
            bears &= hits.distance >= _LEAST_HEADROOM * body.height
            found.append((some[bears], levels[bears]))
            some, tops, is_inside = some[hits.found], levels[hits.found] - _PAST_SURFACE * size, up[hits.found] > 0
            if not len(some):
                break
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])


def _with_cracks_filled(cells: Array, heights: Array, step: float) -> tuple[Array, Array]:
    """Add a node wherever a foot steps over one cell, as between stones or across a log."""
    for way in STEPS[:2]:
        order = np.argsort(_keys(cells), kind="stable")
        keys, levels = np.append(_keys(cells[order]), np.iinfo(np.int64).max), np.append(heights[order], np.inf)
        storeys = int(np.unique(keys, return_counts=True)[1].max())
        near, far = (levels[_nearest(keys, levels, _keys(cells + way * count), heights, storeys)] for count in (1, 2))
        cracks = (np.abs(near - heights) > step) & (np.abs(far - heights) <= step)
        cells = np.append(cells, cells[cracks] + way)
        heights = np.append(heights, (heights[cracks] + far[cracks]) / 2)
    return cells, heights


def _walls(ground: Ground, points: Array, body: Capsule) -> Work[Array]:
    """Return the place of a wall, a rail or a post close to each node, or else a place far away.

    One ball as tall as the body clears most nodes. The rest get a stack of small ones, from the highest step up.
    """
    size = CELL * body.leg_length
    lowest, highest = body.step + size, max(_LEAST_HEADROOM * body.height - size, body.step + size)
    places = on_map(points)
    walls = places + _SKY * body.leg_length
    for first in range(0, len(points), _AT_ONCE):
        yield
        rows = np.arange(first, min(first + _AT_ONCE, len(points)))
        rows = rows[ground.nearest(points[rows] + Z * (lowest + highest) / 2, (highest - lowest) / 2 + size).found]
        for level in np.linspace(lowest, highest, int(np.ceil((highest - lowest) / size)) + 1) if len(rows) else ():
            yield
            hits = ground.nearest(points[rows] + Z * level, size)
            met = on_map(hits.point)
            is_nearer = hits.found & (np.abs(met - places[rows]) < np.abs(walls[rows] - places[rows]))
            walls[rows[is_nearer]] = met[is_nearer]
    return walls


def _spread(barriers: Array, places: Array, links: Array, reach: float) -> Work[None]:
    """Hand each barrier on from node to node, for as long as it is the nearest and within reach."""
    changed = np.flatnonzero(np.abs(barriers - places)[:-1] < reach)
    while len(changed):
        yield
        reached = []
        for column in links[changed].T:
            distances = np.abs(barriers[changed] - places[column])
            is_nearer = (column >= 0) & (
                distances < np.minimum(np.abs(barriers[column] - places[column]) * 0.999, reach)
            )
            barriers[column[is_nearer]] = barriers[changed[is_nearer]]
            reached.append(column[is_nearer])
        changed = np.unique(np.concatenate(reached))
