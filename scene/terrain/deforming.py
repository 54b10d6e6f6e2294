"""A terrain whose vertices move, with a ray tree for each frame and place that is asked about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.math import Array, Values, Z
from ...core.math.ground import Hits
from ...core.math.moving_ground import frames_at, moved
from .rays import ray_tree

_ON_SURFACE = 0.05  # Share of the margin within which a point lies on the ground, and is carried by it. Tuned.
_FASTEST = 0.5  # Share of the margin that ground may move in a frame. A surface farther off is another one. Tuned.
_MOST_HELD = 2_000_000  # Triangles in all of the trees that are kept, which bounds their memory. Tuned.


@dataclass(frozen=True, eq=False)
class Shape:
    """An object's faces on one frame. Shapes with the same faces share one array of triangles."""

    points: Array  # (vertices, 3) in world space
    triangles: Array  # (triangles, 3)


@dataclass(frozen=True, eq=False)
class _Patch:
    box: Array  # (2, 2) seen from above, in which the tree has every triangle
    tree: Any
    triangles: Array  # the mesh's number for each of the tree's


class DeformingGround:
    """A mesh that keeps its faces."""

    def __init__(self, shapes: Sequence[Shape], fps: float, margin: float) -> None:
        """There is a shape for each frame. A tree reaches `margin` beyond what it is built for."""
        self._shapes, self._fps, self._margin = shapes, fps, margin
        self._patches: dict[int, _Patch] = {}
        self._held = 0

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
        vertices = self._shapes[0].triangles[triangles]
        corners = self._corners(vertices, time[:, None])[:, 0]
        sides = corners[:, 1:] - corners[:, :1]
        shares = (np.linalg.pinv(sides.swapaxes(1, 2)) @ (hits.point - corners[:, 0])[..., None])[..., 0]
        weights = np.column_stack([1 - shares.sum(1), shares]) * hits.found[:, None]
        moves = self._corners(vertices, times) - corners[:, None]
        return np.asarray(points[:, None] + np.einsum("nk,nmki->nmi", weights, moves))

    def _corners(self, vertices: Array, times: Array) -> Array:
        """Return where the vertices (n, 3) of some triangles are at `times` (n, m): (n, m, 3, 3)."""
        frames, rows = np.unique(self._frames(times), return_inverse=True)
        places = np.array([self._shapes[frame].points[vertices] for frame in frames.tolist()], float)
        return places.reshape(len(frames), len(vertices), 3, 3)[
            rows.reshape(times.shape), np.arange(len(times))[:, None]
        ]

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
        points, faces = self._shapes[frame].points, self._shapes[frame].triangles
        beyond = np.hstack([points[:, :2] < box[0], points[:, :2] > box[1]]) @ np.array([1, 2, 4, 8], np.uint8)
        inside = np.flatnonzero(np.bitwise_and.reduce(beyond[faces], axis=1) == 0)
        used, triangles = np.unique(faces[inside], return_inverse=True)
        tree = ray_tree(points[used], triangles.reshape(-1, 3))
        if self._held > _MOST_HELD:
            self._patches, self._held = {}, 0
        self._held += len(inside) - len(self._patches[frame].triangles if frame in self._patches else ())
        self._patches[frame] = _Patch(box, tree, inside)
        return self._patches[frame]

    def _frames(self, time: Values) -> Array:
        return frames_at(time, self._fps, len(self._shapes))


class RemadeGround(DeformingGround):
    """A mesh whose faces come and go, so that no vertex can be followed."""

    def __init__(self, shapes: Sequence[Shape], moves: Array, fps: float, margin: float) -> None:
        """`moves` (frames, 4, 4) are those of its object."""
        super().__init__(shapes, fps, margin)
        self._moves, self._back = moves, np.linalg.pinv(moves)

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        """A point goes with the object, and straight up or down with the surface, from one frame to the next."""
        starts, frames = self._frames(time), self._frames(times)
        places = np.repeat(points[:, None], times.shape[1], axis=1)
        for start in np.unique(starts).tolist():
            rows = starts == start
            first, last = min(start, frames[rows].min()), max(start, frames[rows].max())
            track = {start: points[rows]}
            for frame in (*range(start + 1, last + 1), *range(start - 1, first - 1, -1)):
                before = frame - 1 if frame > start else frame + 1
                track[frame] = self._settled(moved(self._moves[frame] @ self._back[before], track[before]), frame)
            tracks = np.array([track[frame] for frame in range(first, last + 1)])
            places[rows] = tracks[frames[rows] - first, np.arange(rows.sum())[:, None]]
        return places

    def _settled(self, points: Array, frame: int) -> Array:
        reach = _FASTEST * self._margin
        hits = self.cast(points + Z * reach, -Z, 2 * reach, frame / self._fps)
        return np.where(hits.found[:, None], hits.point, points)
