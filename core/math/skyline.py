"""The top of a still ground on a grid. It is the same whoever asks, so it is kept from one bake to the next."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from .ground import Ground, Hits
from .vectors import Array, Z

CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])  # of a cell
_TILE = 16  # cells along a tile's side, a power of two. Tuned
_SIDE = _TILE + 1  # nodes; a tile has all the corners of its cells
_CORNER_COLUMNS = (CORNERS @ (_SIDE, 1))[:, None]
_SLOTS = 4096  # tiles that are found with no search, a power of two
_ROW = 2**32 + 67  # keys in a row of tiles; the prime spreads rows over the slots
_MOST_KEPT = 4000  # tiles of one ground, of 3.5 kB each, beyond which the next bake starts afresh
_DENSE = 16  # cells for each point, up to which a table of them all is quicker than sorting the points. Tuned
_STEEP = 0.5  # the cosine of a slope beyond which a hit says little about the ground beside it
_BOTTOMLESS = 1e30  # the drop where there is no ground, in single precision

_kept: WeakKeyDictionary[Ground, dict[float, Skyline]] = WeakKeyDictionary()


class Skyline:
    """Each node keeps the plane that a ray from `height` met there. It is cast when it is first asked for."""

    def __init__(self, box: Array, cell: float) -> None:
        self.height, self._reach, self._cell = float(box[1, 2] + cell), float(np.ptp(box[:, 2]) + 2 * cell), cell
        self._tiles: dict[int, int] = {}  # each one's number, by its key
        self._recent = np.full(
            (2, _SLOTS), np.iinfo(np.int64).min
        )  # a key and its tile's first column, by the key's end
        self._nodes, self._rows = np.empty((3, 0), np.float32), 1

    @staticmethod
    def of(ground: Ground, cell: float) -> Skyline | None:
        """Return the skyline of a ground that stands still, which is one that has a `box` (2, 3) round it."""
        if (box := getattr(ground, "box", None)) is None:
            return None
        own = _kept.setdefault(ground, {})
        if sum(len(each._tiles) for each in own.values()) > _MOST_KEPT:
            own.clear()
        return own.setdefault(cell, Skyline(box, cell))

    def planes(self, ground: Ground, cells: Array) -> Array:
        """Return the level from `height` and the two slopes (3, 4, n) at the corners of these cells (2, n).

        The slopes are left out while all are 0, as on floors and treads.
        """
        x, y = cells & (_TILE - 1)
        columns = self._firsts(cells // _TILE) + x * _SIDE + y + _CORNER_COLUMNS
        planes = self._nodes[: self._rows].take(columns, 1)
        if len(unknown := np.flatnonzero(np.isnan(planes[0]))):
            new = unknown[distinct(columns.take(unknown)[None])[0]]
            corners, points = np.divmod(new, len(x))
            spots = (cells.T[points] + CORNERS[corners]) * self._cell
            hits = ground.cast(np.column_stack([spots, np.full(len(new), self.height)]), -Z, self._reach)
            self._rows = 3 if (slopes := slopes_of(hits, np.eye(3))).any() else self._rows
            self._nodes[:, columns.take(new)] = -np.minimum(hits.distance, _BOTTOMLESS), *slopes
            planes = self._nodes[: self._rows].take(columns, 1)
        return planes

    def _firsts(self, tiles: Array) -> Array:
        """Return the column of the first node of each tile (2, n), and make room for those that are new."""
        keys, known = tiles[0] * _ROW + tiles[1], self._tiles
        slots = keys & (_SLOTS - 1)
        firsts = self._recent[1].take(slots)
        if not len(others := np.flatnonzero(self._recent[0].take(slots) != keys)):
            return firsts
        one_of_each, own = distinct(tiles.take(others, 1))
        new = keys[others[one_of_each]]
        found = np.array([known.setdefault(key, len(known)) for key in new.tolist()]) * _SIDE**2
        firsts[others], self._recent[:, new & (_SLOTS - 1)] = found.take(own), (new, found)
        if (lacking := len(known) * _SIDE**2 - self._nodes.shape[1]) > 0:
            more = np.full((3, lacking + self._nodes.shape[1] // 4), np.nan, np.float32)
            self._nodes = np.hstack([self._nodes, more])
        return firsts


def slopes_of(hits: Hits, axes: Array) -> Array:
    """Return the ground's slopes (2, n) along the first two of these axes (3, 3). A wall has none."""
    normals = (hits.normal_towards(axes[:, 2]) @ axes).T
    return np.asarray(-normals[:2] / np.maximum(normals[2], _STEEP) * (normals[2] > _STEEP) * hits.found)


def distinct(cells: Array) -> tuple[Array, Array]:
    """Return the column of one of each different cell (1 or 2, n), and for each cell its number among those."""
    if not cells.size:
        return cells[0], cells[0].copy()
    keys, *others = cells - cells.min(1, keepdims=True)
    for other in others:
        keys = keys * (other.max() + 1) + other
    if (last := keys.max()) > _DENSE * len(keys):
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    table = np.full(last + 1, -1)
    table[keys] = np.arange(len(keys))
    used = np.flatnonzero(table >= 0)
    columns, table[used] = table[used], np.arange(len(used))
    return columns, table.take(keys)
