"""The ground's height on a grid, so that thousands of points can be tested against it with few rays."""

from __future__ import annotations

import numpy as np

from .ground import Ground
from .rotations import rotation_between
from .skyline import CORNERS, Skyline, distinct, slopes_of
from .vectors import Array, Z, dot, unit

_ROW = 2**31  # keys in a row of the grid
_CORNER_KEYS = (CORNERS @ (_ROW, 1))[:, None]
_INDOORS = 2000  # points of one query that are under something, from which the skyline is not worth a look. Tuned
_NEAR_START = 0.1  # of a ray's length; one that started no more than this lower has the same answer. Tuned
_NEAR_MISS = 0.25  # the same for one that met nothing, and started higher. Tuned
_EXIT_ANGLES = np.radians(np.arange(0, 360, 45))
_EXIT_WAYS = np.column_stack([np.cos(_EXIT_ANGLES), np.sin(_EXIT_ANGLES), 0 * _EXIT_ANGLES])
_EXITS = np.multiply.outer((0.5, 1.5, 3, 6), _EXIT_WAYS).reshape(-1, 3)  # cells; where a way out sideways is sought


class Relief:
    """Each node of the grid keeps the plane that a ray down met there. It is cast when it is first asked for.

    A point's ground is the highest of the four planes round it. That is exact on a slope, and makes a step up to one
    cell wider than it is. Under an open sky, the planes are those of the ground's `Skyline`.
    """

    def __init__(self, ground: Ground, up: Array, cell: float, depth: float) -> None:
        """Rays go `depth` down. One that started much lower than a later query asks is cast again."""
        self._ground, self._axes, self._cell, self._depth = ground, rotation_between(Z, up), cell, depth
        self._is_upright = bool(up[2] == 1)
        self._skyline = Skyline.of(ground, cell) if self._is_upright else None
        self._keys = np.array([np.iinfo(np.int64).max])
        # The ground's height, its slope along each axis, and the lowest and the highest start that has this answer.
        self._nodes = np.zeros((5, 1))

    def heights(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how high points (n, 3) are over the first ground below the heights `tops` (n,), and its normals."""
        heights, slopes = self._over(points, tops, with_slopes=True)
        normals = np.empty((3, len(heights)))
        normals[2] = 1 / np.sqrt(1 + slopes[0] ** 2 + slopes[1] ** 2)
        normals[:2] = -normals[2] * slopes
        return heights, (normals if self._is_upright else self._axes @ normals).T

    def only_heights(self, points: Array, tops: Array) -> tuple[Array, None]:
        """Return `heights` without the normals, which take half as long again."""
        return self._over(points, tops)[0], None

    def distances(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how far points are from the ground, and the way out. Just inside a wall, that is sideways."""
        heights, normals = self.heights(points, tops)
        distances = heights * (normals @ self._axes[:, 2])
        deep = np.flatnonzero(distances < -self._cell)
        if len(deep):
            spots = points[deep, None] + _EXITS @ self._axes.T * self._cell
            beside = self._over(spots.reshape(-1, 3), tops[deep].repeat(len(_EXITS)))[0]
            ways = _EXITS * self._cell + Z * np.maximum(-beside, 0).reshape(len(deep), -1, 1)
            way = ways[np.arange(len(deep)), dot(ways, ways).argmin(1)]
            nearer = dot(way, way) < distances[deep] ** 2
            distances[deep[nearer]] = -np.sqrt(dot(way, way))[nearer]
            normals[deep[nearer]] = unit(way[nearer]) @ self._axes.T
        return distances, normals

    def raise_to(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Take the ground under these points to reach up to them, and then return `heights`."""
        local, self._skyline = points @ self._axes, None
        cells = np.floor(local[:, :2] / self._cell)
        self._look_up(cells, tops)
        rows = np.searchsorted(self._keys, _keys(cells))
        # numpy 1.26 reads past the end of values that `at` has to broadcast.
        np.maximum.at(self._nodes[0], rows.ravel(), np.tile(local[:, 2], len(rows)))
        self._nodes[1:3, rows] = 0
        return self.heights(points, tops)

    def _over(self, points: Array, tops: Array, with_slopes: bool = False) -> tuple[Array, Array]:
        """Return the heights of points, and the slopes (2, n) under them if those are asked for."""
        local = np.ascontiguousarray(points.T if self._is_upright else self._axes.T @ points.T)
        cells = np.floor(places := local[:2] / self._cell)
        cells, offsets = cells.astype(np.int64), (places - cells) * self._cell
        if not (sky := self._skyline):
            levels, slopes = self._highest(self._planes(cells, tops), offsets, with_slopes)
            return local[2] - levels, slopes
        levels, slopes = self._highest(sky.planes(self._ground, cells), offsets.astype(np.float32), with_slopes)
        levels = np.maximum(levels.astype(float) + sky.height, tops - 2 * self._depth)
        if len(under := np.flatnonzero(levels > tops)):
            planes = self._planes(cells.take(under, 1), tops[under])
            levels[under], slopes[:, under] = self._highest(planes, offsets[:, under], with_slopes)
            self._skyline = None if len(under) > _INDOORS else sky
        return local[2] - levels, slopes

    def _highest(self, planes: Array, offsets: Array, with_slopes: bool) -> tuple[Array, Array]:
        """Return the level of the highest of planes (3, 4, n) at offsets (2, n) into their cells, and its slopes."""
        levels, slopes = planes[0], np.zeros(offsets.shape, planes.dtype)
        if not planes[1:].any():  # Floors and treads are level.
            return levels.max(0), slopes
        rises = offsets[:, None] - (CORNERS.T[..., None] * self._cell).astype(planes.dtype)
        rises *= planes[1:]
        levels = levels + rises[0] + rises[1]
        highest = levels.max(0)
        if with_slopes:
            lower, corners = levels[0] < highest, np.zeros(len(highest), np.int8)
            for level in levels[1:]:
                corners += lower
                lower &= level < highest
            slopes = planes[1:].reshape(2, -1).take(corners.astype(int) * len(highest) + np.arange(len(highest)), 1)
        return highest, slopes

    def _planes(self, cells: Array, tops: Array) -> Array:
        """Return the planes (3, 4, n) round cells (2, n). Many are alike, so each is looked up for its highest top."""
        one_of_each, own = distinct(cells)
        highest = np.full(len(one_of_each), -np.inf)
        np.maximum.at(highest, own, tops)
        nodes = self._look_up(cells[:, one_of_each].T, highest)
        if len(lower := np.flatnonzero(tops < nodes[3].max(0).take(own))):
            own[lower] = len(one_of_each) + np.arange(len(lower))
            nodes = np.concatenate([nodes, self._look_up(cells[:, lower].T, tops[lower])], 2)
        return nodes[:3].take(own, 2)

    def _look_up(self, cells: Array, tops: Array) -> Array:
        """Return the nodes (5, 4, n) at the corners of these cells (n, 2)."""
        keys = _keys(cells)
        rows = np.searchsorted(self._keys, keys)
        nodes = self._nodes.take(rows, 1)
        unknown = (self._keys.take(rows) != keys) | ~_serves(nodes, tops)
        # A walk may pass over a bridge and later under it, and then a node has two answers.
        while unknown.any():
            corners, points = asked = np.nonzero(unknown)
            new, own = np.unique(keys[asked], return_inverse=True)
            highest = np.full(len(new), -np.inf)
            np.maximum.at(highest, own, starts := tops[points])
            self._keep(new, answers := self._cast(_corners(new), highest))
            nodes[:, corners, points] = answers = answers.take(own, 1)
            unknown[asked] = ~_serves(answers, starts)
        return nodes

    def _keep(self, keys: Array, nodes: Array) -> None:
        """Put nodes with rising keys among the others, or in place of them."""
        rows = np.searchsorted(self._keys, keys)
        is_new = self._keys.take(rows) != keys
        columns = np.arange(len(self._keys))
        columns[rows[~is_new]] = len(columns) + np.flatnonzero(~is_new)
        columns = np.insert(columns, rows[is_new], len(columns) + np.flatnonzero(is_new))
        self._keys, self._nodes = (
            np.append(self._keys, keys).take(columns),
            np.hstack([self._nodes, nodes]).take(columns, 1),
        )

    def _cast(self, corners: Array, tops: Array) -> Array:
        up, depth = self._axes[:, 2], self._depth
        hits = self._ground.cast(np.column_stack([corners * self._cell, tops]) @ self._axes.T, -up, depth)
        levels, slopes = tops - np.minimum(hits.distance, 2 * depth), slopes_of(hits, self._axes)
        return np.vstack(
            [levels, slopes, np.where(hits.found, levels, tops - depth * _NEAR_MISS), tops + depth * _NEAR_START]
        )


def _keys(cells: Array) -> Array:
    """Return a number for each corner (4, n) of these cells."""
    x, y = cells.T.astype(np.int64)
    return x * _ROW + y + _CORNER_KEYS


def _corners(keys: Array) -> Array:
    """Return the corners (n, 2) that have these numbers."""
    x = (keys + _ROW // 2) // _ROW
    return np.column_stack([x, keys - x * _ROW])


def _serves(nodes: Array, tops: Array) -> Array:
    """Return whether nodes have the answer of rays that start at these heights."""
    return np.asarray((nodes[3] <= tops) & (tops < nodes[4]))
