"""A part of the world seen from above, and the triangles of a large terrain that lie in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..work import Work
from .vectors import Array

_CELLS = 384  # along a region's longer side
_ROWS_AT_ONCE = 500_000  # so that a huge mesh needs little more memory than it has


class Region:
    """The cells of a grid that some boxes overlap. A box is (2, 2): its lowest X and Y, and its highest."""

    def __init__(self, boxes: Array) -> None:
        self.boxes = boxes
        low, high = boxes[:, 0].min(0), boxes[:, 1].max(0)
        self._size = max(float((high - low).max()), 1e-9) / _CELLS
        # A rim of cells outside the region stands for all that lies beyond it.
        self._origin, self._last = low - 2 * self._size, ((high - low) / self._size).astype(int) + 4
        (x0, y0), (x1, y1) = self.cells(boxes[:, 0]).T, self.cells(boxes[:, 1]).T + 1
        corners = np.zeros(self._last + 2, int)
        for x, y, sign in ((x0, y0, 1), (x1, y0, -1), (x0, y1, -1), (x1, y1, 1)):
            np.add.at(corners, (x, y), sign)
        inside = corners.cumsum(0).cumsum(1)[:-1, :-1] > 0
        self._sums = np.pad(inside.cumsum(0).cumsum(1), ((1, 0), (1, 0))).astype(np.int32)  # a summed-area table

    def cells(self, points: Array) -> Array:
        """Return the cell (..., 2) that each point (..., 2) lies in."""
        return np.minimum(np.maximum((points - self._origin) / self._size, 0), self._last).astype(np.int16)

    def overlaps(self, first: Array, last: Array) -> Array:
        """Return how many cells of each block, from `first` (n, 2) to `last` (n, 2), are in the region."""
        (x0, y0), (x1, y1), sums = first.T, last.T + 1, self._sums
        return sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0]

    def covers(self, boxes: Array) -> Array:
        """Return whether each box (n, 2, 2) lies wholly in the region."""
        first, last = self.cells(boxes).swapaxes(0, 1)
        return self.overlaps(first, last) == (last - first + 1).prod(axis=1)

    def covers_box(self, low: Sequence[float], high: Sequence[float]) -> bool:
        """Return `covers` of one box, in a tenth of the time. One that is not a number is not covered."""
        (left, front), (right, back), count = self._origin.tolist(), self._last.tolist(), self._sums.item
        x0, x1 = (low[0] - left) / self._size, (high[0] - left) / self._size
        y0, y1 = (low[1] - front) / self._size, (high[1] - front) / self._size
        if not (0 <= x0 <= x1 < right and 0 <= y0 <= y1 < back):
            return False
        x0, y0, x1, y1 = int(x0), int(y0), int(x1) + 1, int(y1) + 1
        return bool(count(x1, y1) - count(x0, y1) - count(x1, y0) + count(x0, y0) == (x1 - x0) * (y1 - y0))


@dataclass(frozen=True, eq=False)
class InstancedMesh:
    points: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3)
    matrices: Array  # (instances, 4, 4) to the world

    @cached_property
    def bounds(self) -> Array:
        """(instances, 2, 3) the lowest and the highest corner of a box round each, in the world."""
        corners = np.array([*product(*((each.min(), each.max()) for each in self.points.T))])
        placed = corners @ self.matrices[:, :3, :3].swapaxes(1, 2) + self.matrices[:, None, :3, 3]
        return np.stack([placed.min(axis=1), placed.max(axis=1)], 1)

    def within(self, region: Region) -> Iterator[Piece]:
        """Yield the triangles that may reach into the region, in pieces. A piece may be empty."""
        reaching = region.overlaps(*region.cells(self.bounds[..., :2]).swapaxes(0, 1)) > 0
        for instance in np.flatnonzero(reaching).tolist():
            matrix = self.matrices[instance]
            cells = np.vstack([region.cells(rows @ matrix[:2, :3].T + matrix[:2, 3]) for rows in _parts(self.points)])
            for part, rows in enumerate(_parts(self.triangles)):
                a, b, c = (cells.take(corner, axis=0) for corner in rows.T)
                kept = region.overlaps(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)) > 0
                yield Piece(self, instance, part * _ROWS_AT_ONCE, kept)


class Piece(NamedTuple):
    """Some triangles of one instance of a mesh."""

    mesh: InstancedMesh
    instance: int
    first: int  # the triangle at which `kept` begins
    kept: Array  # (triangles,) bool


def merged(pieces: Sequence[Piece]) -> Work[tuple[Array, Array]]:
    """Return the points in the world, and the triangles, of some pieces."""
    clouds, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), int)], 0
    for mesh, instance, first, kept in pieces:
        points, triangles = _used(mesh.points, mesh.triangles[first : first + len(kept)][kept])
        matrix = mesh.matrices[instance]
        clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(count + triangles[:, :: 1 if np.linalg.det(matrix) > 0 else -1])
        count += len(points)
        yield
    return np.vstack(clouds), np.vstack(faces)


def divided(points: Array, triangles: Array, most: int) -> Iterator[tuple[Array, Array]]:
    """Yield the points and triangles of compact parts of a mesh, none with more than `most` triangles."""
    if len(triangles) <= most:
        yield points, triangles
        return
    waiting = [triangles]
    while waiting:
        if len(part := waiting.pop()) <= most:
            yield _used(points, part)
            continue
        places = max((axis[part[:, 0]] for axis in points.T), key=np.ptp)
        waiting += np.array_split(part.take(np.argpartition(places, len(part) // 2), axis=0), 2)


def box_of(points: Array) -> Array:
    """Return the lowest and the highest corner. The box round nothing meets no other."""
    return np.array([(axis.min(initial=np.inf), axis.max(initial=-np.inf)) for axis in points.T], float).T


def _used(points: Array, triangles: Array) -> tuple[Array, Array]:
    """Return the points that these triangles use, and the triangles between those."""
    first = triangles.min()
    used = np.zeros(triangles.max() + 1 - first, bool)
    used[corners := triangles - first] = True
    return points[first : first + len(used)][used], (np.cumsum(used) - 1)[corners]


def _parts(rows: Array) -> Iterator[Array]:
    return (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))
