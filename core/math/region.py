"""A part of the world seen from above, and the triangles of a large terrain that lie in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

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

    def within(self, region: Region) -> Iterator[tuple[Array, Array]]:
        """Yield the matrix of each instance that reaches into the region, with its triangles that may."""
        for matrix in self.matrices[region.overlaps(*region.cells(self.bounds[..., :2]).swapaxes(0, 1)) > 0]:
            cells = np.vstack([region.cells(rows @ matrix[:2, :3].T + matrix[:2, 3]) for rows in _parts(self.points)])
            for rows in _parts(self.triangles):
                a, b, c = (cells.take(corner, axis=0) for corner in rows.T)
                kept = rows[region.overlaps(np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)) > 0]
                if len(kept):
                    yield matrix, kept


def merged(pieces: Sequence[tuple[InstancedMesh, Array, Array]]) -> tuple[Array, Array]:
    """Return the points in the world, and the triangles, of some pieces: a mesh, its matrix and its triangles."""
    clouds, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), int)], 0
    for mesh, matrix, triangles in pieces:
        used, corners = np.unique(triangles, return_inverse=True)
        clouds.append(mesh.points[used] @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(count + corners.reshape(-1, 3)[:, :: 1 if np.linalg.det(matrix) > 0 else -1])
        count += len(used)
    return np.vstack(clouds), np.vstack(faces)


def _parts(rows: Array) -> Iterator[Array]:
    return (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))
