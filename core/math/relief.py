"""The ground's height on a grid, so that thousands of points can be tested against it with few rays."""

from __future__ import annotations

import numpy as np

from .ground import Ground
from .rotations import rotation_between
from .vectors import Array, Z, dot, unit

_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
_ROW = 2**31  # keys in a row of the grid
_CORNER_KEYS = (_CORNERS @ (_ROW, 1))[:, None]
_DENSE = 16  # cells for each point, up to which a table of them all is quicker than sorting the points. Tuned
_NEAR_START = 0.1  # of a ray's length; one that started no more than this lower has the same answer. Tuned
_NEAR_MISS = 0.25  # the same for one that met nothing, and started higher. Tuned
_STEEP = 0.5  # the cosine of a slope beyond which a hit says little about the ground beside it
_EXIT_ANGLES = np.radians(np.arange(0, 360, 45))
_EXIT_WAYS = np.column_stack([np.cos(_EXIT_ANGLES), np.sin(_EXIT_ANGLES), 0 * _EXIT_ANGLES])
_EXITS = np.multiply.outer((0.5, 1.5, 3, 6), _EXIT_WAYS).reshape(-1, 3)  # cells; where a way out sideways is sought


class Relief:
    """Each node of the grid keeps the plane that a ray down met there. It is cast when it is first asked for.

    A point's ground is the highest of the four planes round it. That is exact on a slope, and makes a step up to one
    cell wider than it is.
    """

    def __init__(self, ground: Ground, up: Array, cell: float, depth: float) -> None:
        """Rays go `depth` down. One that started much lower than a later query asks is cast again."""
        self._ground, self._axes, self._cell, self._depth = ground, rotation_between(Z, up), cell, depth
        self._keys = np.array([np.iinfo(np.int64).max])
        # The ground's height, its slope along each axis, and the lowest and the highest start that has this answer.
        self._nodes = np.zeros((5, 1))

    def heights(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how high points (n, 3) are over the first ground below the heights `tops` (n,), and its normals."""
        heights, slopes = self._over(self._local(points), tops)
        upward = 1 / np.sqrt(1 + slopes[0] ** 2 + slopes[1] ** 2)
        return heights, (self._axes @ np.vstack([-upward * slopes, upward])).T

    def only_heights(self, points: Array, tops: Array) -> tuple[Array, None]:
        """Return `heights` without the normals, which take as long again."""
        local = self._local(points)
        return local[:, 2] - self._levels(local, tops)[0].max(0), None

    def distances(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how far points are from the ground, and the way out. Just inside a wall, that is sideways."""
        heights, normals = self.heights(points, tops)
        distances = heights * (normals @ self._axes[:, 2])
        deep = np.flatnonzero(distances < -self._cell)
        if len(deep):
            spots = (points[deep] @ self._axes)[:, None] + _EXITS * self._cell
            beside = self._over(spots.reshape(-1, 3), tops[deep].repeat(len(_EXITS)))[0]
            ways = _EXITS * self._cell + Z * np.maximum(-beside, 0).reshape(len(deep), -1, 1)
            way = ways[np.arange(len(deep)), dot(ways, ways).argmin(1)]
            nearer = dot(way, way) < distances[deep] ** 2
            distances[deep[nearer]] = -np.sqrt(dot(way, way))[nearer]
            normals[deep[nearer]] = unit(way[nearer]) @ self._axes.T
        return distances, normals

    def raise_to(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Take the ground under these points to reach up to them, and then return `heights`."""
        local = points @ self._axes
        cells = np.floor(local[:, :2] / self._cell)
        self._look_up(cells, tops)
        rows = np.searchsorted(self._keys, _keys(cells))
        # numpy 1.26 reads past the end of values that `at` has to broadcast.
        np.maximum.at(self._nodes[0], rows.ravel(), np.tile(local[:, 2], len(rows)))
        self._nodes[1:3, rows] = 0
        return self.heights(points, tops)

    def _local(self, points: Array) -> Array:
        """Return points along the grid's axes, with each axis in one piece of memory."""
        return (self._axes.T @ points.T).T

    def _over(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return the heights of points that are along the grid's axes, and the slopes (2, n) under them."""
        levels, planes, own = self._levels(points, tops)
        level, corner = levels[0], np.zeros(len(points), int)
        for other in range(1, len(_CORNERS)):
            corner = np.maximum(corner, other * (levels[other] > level))
            level = np.maximum(level, levels[other])
        return points[:, 2] - level, planes[1:].reshape(2, -1).take(corner * planes.shape[2] + own, 1)

    def _levels(self, points: Array, tops: Array) -> tuple[Array, Array, Array]:
        """Return the heights (4, n) of the planes round each point, those planes (3, 4, m), and each point's column.

        Thousands of points lie in a few cells, so each cell is looked up once, for the highest of its tops.
        """
        flat = np.ascontiguousarray(points[:, :2].T)
        cells = np.floor(flat / self._cell)
        one_of_each, own = _distinct(cells.astype(np.int64))
        highest = np.full(len(one_of_each), -np.inf)
        np.maximum.at(highest, own, tops)
        nodes = self._look_up(cells[:, one_of_each].T, highest)
        if len(lower := np.flatnonzero(tops < nodes[3].max(0).take(own))):
            own[lower] = len(one_of_each) + np.arange(len(lower))
            nodes = np.concatenate([nodes, self._look_up(cells[:, lower].T, tops[lower])], 2)
        x, y = flat - cells * self._cell
        at_origin = nodes[0] - (nodes[1:3] * _CORNERS.T[..., None]).sum(0) * self._cell
        levels = np.empty((len(_CORNERS), len(own)))
        for level, height, along_x, along_y in zip(levels, at_origin, nodes[1], nodes[2], strict=True):
            level[:] = height.take(own)
            if along_x.any() or along_y.any():  # Floors and treads are level.
                level += along_x.take(own) * x
                level += along_y.take(own) * y
        return levels, nodes[:3], own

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
        normals = (hits.normal_towards(up) @ self._axes).T
        slopes = -normals[:2] / np.maximum(normals[2], _STEEP) * (normals[2] > _STEEP) * hits.found
        levels = tops - np.minimum(hits.distance, 2 * depth)
        return np.vstack(
            [levels, slopes, np.where(hits.found, levels, tops - depth * _NEAR_MISS), tops + depth * _NEAR_START]
        )


def _distinct(cells: Array) -> tuple[Array, Array]:
    """Return the column of one of each different cell (2, n), and for each cell its number among those."""
    if not cells.size:
        return cells[0], cells[0].copy()
    x, y = cells - cells.min(1, keepdims=True)
    keys = x * (y.max() + 1) + y
    if keys.max() > _DENSE * len(keys):
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    table = np.full(keys.max() + 1, -1)
    table[keys] = np.arange(len(keys))
    used = np.flatnonzero(table >= 0)
    columns, table[used] = table[used], np.arange(len(used))
    return columns, table.take(keys)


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
