"""The ground's height on a grid, so that thousands of points can be tested against it with few rays."""

from __future__ import annotations

import numpy as np

from .ground import Ground
from .rotations import rotation_between
from .vectors import Array, Z, dot, unit

_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
_ROW = 2**31  # keys in a row of the grid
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
        self._nodes = np.zeros((1, 4))  # the ray's start, the ground's height, and its slope along each axis

    def heights(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how high points (n, 3) are over the first ground below their `tops` (n, 3), and its normals."""
        heights, slopes = self._over(points @ self._axes, tops @ self._axes[:, 2])
        return heights, unit(np.column_stack([-slopes, np.ones(len(slopes))])) @ self._axes.T

    def distances(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return how far points are from the ground, and the way out. Just inside a wall, that is sideways."""
        heights, normals = self.heights(points, tops)
        distances = heights * (normals @ self._axes[:, 2])
        deep = np.flatnonzero(distances < -self._cell)
        if len(deep):
            spots = (points[deep] @ self._axes)[:, None] + _EXITS * self._cell
            beside = self._over(spots.reshape(-1, 3), (tops[deep] @ self._axes[:, 2]).repeat(len(_EXITS)))[0]
            ways = _EXITS * self._cell + Z * np.maximum(-beside, 0).reshape(len(deep), -1, 1)
            way = ways[np.arange(len(deep)), dot(ways, ways).argmin(1)]
            nearer = dot(way, way) < distances[deep] ** 2
            distances[deep[nearer]] = -np.sqrt(dot(way, way))[nearer]
            normals[deep[nearer]] = unit(way[nearer]) @ self._axes.T
        return distances, normals

    def raise_to(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Take the ground under these points to reach up to them, and then return `heights`."""
        local = points @ self._axes
        corners = (np.floor(local[:, :2] / self._cell).astype(np.int64)[:, None] + _CORNERS).reshape(-1, 2)
        self._look_up(corners, (tops @ self._axes[:, 2]).repeat(len(_CORNERS)))
        rows = np.searchsorted(self._keys, corners @ (_ROW, 1))
        np.maximum.at(self._nodes[:, 1], rows, local[:, 2].repeat(len(_CORNERS)))
        self._nodes[rows, 2:] = 0
        return self.heights(points, tops)

    def _over(self, points: Array, tops: Array) -> tuple[Array, Array]:
        """Return the heights of points that are along the grid's axes, and the slopes (n, 2) under them."""
        places = points[:, :2] / self._cell
        corners = np.floor(places).astype(np.int64)[:, None] + _CORNERS
        nodes = self._look_up(corners.reshape(-1, 2), tops.repeat(len(_CORNERS))).reshape(len(points), 4, 4)
        offsets = (places[:, None] - corners) * self._cell
        levels = nodes[..., 1] + nodes[..., 2] * offsets[..., 0] + nodes[..., 3] * offsets[..., 1]
        rows, highest = np.arange(len(points)), levels.argmax(1)
        return points[:, 2] - levels[rows, highest], nodes[rows, highest, 2:]

    def _look_up(self, corners: Array, tops: Array) -> Array:
        keys = corners @ (_ROW, 1)
        nodes, asked = np.empty((len(keys), 4)), np.arange(len(keys))
        while True:
            rows = np.searchsorted(self._keys, keys[asked])
            nodes[asked] = known = self._nodes[rows]
            # A walk may pass over a bridge and later under it, and then a node has two answers.
            starts, levels, wanted = known[:, 0], known[:, 1], tops[asked]
            lowest = np.where(starts - levels > self._depth, starts - self._depth * _NEAR_MISS, levels)
            fits = (lowest <= wanted) & (wanted < starts + self._depth * _NEAR_START)
            asked = asked[~(fits & (self._keys[rows] == keys[asked]))]
            if not len(asked):
                return nodes
            highest_first = asked[np.argsort(-tops[asked], kind="stable")]
            new = highest_first[np.unique(keys[highest_first], return_index=True)[1]]
            self._keys, kept = np.unique(np.append(keys[new], self._keys), return_index=True)
            self._nodes = np.vstack([self._cast(corners[new], tops[new]), self._nodes])[kept]

    def _cast(self, corners: Array, tops: Array) -> Array:
        up = self._axes[:, 2]
        hits = self._ground.cast(np.column_stack([corners * self._cell, tops]) @ self._axes.T, -up, self._depth)
        normals = hits.normal_towards(up) @ self._axes
        slopes = -normals[:, :2] / np.maximum(normals[:, 2:], _STEEP) * (normals[:, 2:] > _STEEP) * hits.found[:, None]
        return np.column_stack([tops, tops - np.minimum(hits.distance, 2 * self._depth), slopes])
