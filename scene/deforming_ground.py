"""A terrain whose vertices move, with a ray tree for each frame and place that is asked about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.math import Array, Values
from ..core.math.ground import Hits
from ..core.math.moving_ground import frames_at
from ..core.pausing import pause_point

_ON_SURFACE = 0.05  # of the margin
_MOST_HELD = 2_000_000  # triangles in all of the trees that are kept


@dataclass(frozen=True, eq=False)
class _Patch:
    box: Array  # (2, 2) seen from above, in which the tree has every triangle
    tree: Any
    triangles: Array  # the mesh's number for each of the tree's


class DeformingGround:
    def __init__(self, points: Array, triangles: Array, fps: float, margin: float) -> None:
        """`points` (frames, vertices, 3) are in world space. A tree reaches `margin` beyond what it is built for."""
        self._points, self._triangles, self._fps, self._margin = points, triangles, fps, margin
        self._patches: dict[int, _Patch] = {}

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        rays = np.empty((*origins.shape[:-1], 4))
        rays[..., :3], rays[..., 3] = directions, reach
        rows, ends = rays.reshape(-1, 4).tolist(), origins + rays[..., :3] * rays[..., 3:]
        return self._ask(
            origins, origins, ends, time, lambda tree, at, row: tree.ray_cast(at, rows[row][:3], rows[row][3])
        )[0]

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return self._nearest(points, reach, time)[0]

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        """A point keeps its place in its triangle."""
        hits, triangles = self._nearest(points, _ON_SURFACE * self._margin, time)
        vertices = self._triangles[triangles]
        corners = self._points[self._frames(time)[:, None], vertices].astype(float)
        sides = corners[:, 1:] - corners[:, :1]
        shares = (np.linalg.pinv(sides.swapaxes(1, 2)) @ (hits.point - corners[:, 0])[..., None])[..., 0]
        weights = np.column_stack([1 - shares.sum(1), shares]) * hits.found[:, None]
        moves = self._points[self._frames(times)[..., None], vertices[:, None]] - corners[:, None]
        return np.asarray(points[:, None] + np.einsum("nk,nmki->nmi", weights, moves))

    def _nearest(self, points: Array, reach: float, time: Values) -> tuple[Hits, Array]:
        return self._ask(points, points - reach, points + reach, time, lambda tree, at, _: tree.find_nearest(at, reach))

    def _ask(
        self, origins: Array, low: Array, high: Array, time: Values, ask: Callable[..., Any]
    ) -> tuple[Hits, Array]:
        """Return the answers to queries that each stay between two corners, and the triangles that they met."""
        shape, flat = origins.shape[:-1], origins.reshape(-1, 3)
        frames, corners = np.broadcast_to(self._frames(time), shape).ravel(), np.stack([low, high]).reshape(2, -1, 3)
        points, normals = flat.astype(float), np.tile((0.0, 0, 1), (len(flat), 1))
        distances, triangles = np.full(len(flat), np.inf), np.zeros(len(flat), int)
        for frame in np.unique(frames).tolist():
            pause_point()
            rows = np.flatnonzero(frames == frame)
            patch = self._patch(frame, corners[:, rows, :2].reshape(-1, 2))
            for row, origin in zip(rows.tolist(), flat[rows].tolist(), strict=True):
                point, normal, triangle, distance = ask(patch.tree, origin, row)
                if point is not None:
                    points[row], normals[row], distances[row] = point[:], normal[:], distance
                    triangles[row] = patch.triangles[triangle]
        distances = distances.reshape(shape)
        return Hits(distances, points.reshape(*shape, 3), normals.reshape(*shape, 3), distances < np.inf), triangles

    def _patch(self, frame: int, places: Array) -> _Patch:
        box, known = np.array([places.min(0), places.max(0)]), self._patches.get(frame)
        if known and (box[0] >= known.box[0]).all() and (box[1] <= known.box[1]).all():
            return known
        box += [[-self._margin], [self._margin]]
        points = self._points[frame]
        beyond = np.hstack([points[:, :2] < box[0], points[:, :2] > box[1]]) @ np.array([1, 2, 4, 8], np.uint8)
        inside = np.flatnonzero(np.bitwise_and.reduce(beyond[self._triangles], axis=1) == 0)
        used, triangles = np.unique(self._triangles[inside], return_inverse=True)
        build: Any = BVHTree.FromPolygons
        tree = build(points[used].tolist(), triangles.reshape(-1, 3).tolist(), all_triangles=True)
        if sum(len(each.triangles) for each in self._patches.values()) > _MOST_HELD:
            self._patches.clear()
        self._patches[frame] = _Patch(box, tree, inside)
        return self._patches[frame]

    def _frames(self, time: Values) -> Array:
        return frames_at(time, self._fps, len(self._points))
