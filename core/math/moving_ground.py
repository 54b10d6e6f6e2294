"""Ground that moves: parts that each answer rays at a time, and follow a point of their surface through time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from .ground import Ground, Hits
from .rotations import rotate
from .vectors import Array, Values, Z

_FARTHEST = 1e30  # stands for an endless reach, which times 0 is not a number
_ENDLESS = 2**31  # frames, which no clip has
_SPAN = 16  # frames that share one box round a part, which spares memory. Tuned


class MovingGround(Ground, Protocol):
    def follow(self, points: Array, time: Array, times: Array) -> Array:
        """Return where points (n, 3) that are on the surface at `time` (n,) are at other `times` (n, m): (n, m, 3)."""


def frames_at(time: Values, fps: float, count: int) -> Array:
    """Return the nearest of `count` frames. Ground is known on frames, and stays as it is on the last."""
    return np.asarray(np.minimum(np.maximum(np.rint(np.multiply(time, fps)), 0), count - 1).astype(int))


def moved(moves: Array, points: Array) -> Array:
    """Return points (..., 3) under matrices (..., 4, 4)."""
    return rotate(moves[..., :3, :3], points) + moves[..., :3, 3]


def cast_through(ground: Ground, moves: Array, origins: Array, directions: Array, reach: Values, time: Values) -> Hits:
    """Cast rays from another space. `moves` (..., 4, 4) are rigid, and take each ray into the ground's."""
    return _back(moves, ground.cast(moved(moves, origins), rotate(moves[..., :3, :3], directions), reach, time))


def nearest_through(ground: Ground, moves: Array, points: Array, reach: float, time: Values) -> Hits:
    return _back(moves, ground.nearest(moved(moves, points), reach, time))


def _back(moves: Array, hits: Hits) -> Hits:
    turns = moves[..., :3, :3].swapaxes(-1, -2)
    return Hits(hits.distance, rotate(turns, hits.point - moves[..., :3, 3]), rotate(turns, hits.normal), hits.allowed)


class RigidGround:
    """A still ground, moved as a whole by one of `moves` (frames, 4, 4) on each frame."""

    def __init__(self, ground: Ground, moves: Array, fps: float) -> None:
        self._ground, self._moves, self._fps = ground, moves, fps

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        return cast_through(self._ground, self._back(time), origins, directions, reach, 0.0)

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return nearest_through(self._ground, self._back(time), points, reach, 0.0)

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        return moved(self._moves[self._frames(times)], moved(self._back(time), points)[:, None])

    def _back(self, time: Values) -> Array:
        """A walk meets each part on few of its frames, so the moves are inverted only where they are asked for."""
        frames = self._frames(time)
        first = frames.min(initial=len(self._moves))
        return np.linalg.inv(self._moves[first : frames.max(initial=0) + 1])[frames - first]

    def _frames(self, time: Values) -> Array:
        return frames_at(time, self._fps, len(self._moves))


def moved_box(moves: Array, box: Array) -> Array:
    """Return the boxes (n, 2, 3) round one box (2, 3), or round n, under each of `moves` (n, 4, 4)."""
    middles, halves = moved(moves, box.mean(-2)), rotate(np.abs(moves[:, :3, :3]), np.ptp(box, axis=-2) / 2)
    return np.stack([middles - halves, middles + halves], 1)


class GroundOfParts:
    """A query goes only to the parts whose boxes it meets, so parts that are far away cost next to nothing."""

    def __init__(self, parts: Sequence[MovingGround], boxes: Sequence[Array], fps: float, near: float) -> None:
        """Each part has a box (frames or 1, 2, 3). A point that is followed is at most `near` from its part."""
        self._parts, self._fps, self._near = parts, fps, near
        self._boxes = [_swept(each, _SPAN) + np.array([[-near], [near]]) for each in boxes]
        self._swept = np.concatenate([_swept(each, len(each)) for each in self._boxes])

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        if len(self._parts) == 1:
            return self._parts[0].cast(origins, directions, reach, time)
        return self.cast_at_parts(origins, directions, reach, time)[0]

    def cast_at_parts(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> tuple[Hits, Array]:
        """Return the hits, and the number of the part that each is on, or -1."""
        starts, ways = origins.reshape(-1, 3), np.broadcast_to(directions, origins.shape).reshape(-1, 3)
        reaches = np.broadcast_to(reach, origins.shape[:-1]).ravel()
        ends = starts + ways * np.minimum(reaches, _FARTHEST)[:, None]

        def ask(part: Ground, rows: Array, times: Array) -> Hits:
            return part.cast(starts[rows], ways[rows], reaches[rows], times)

        return self._first(origins, np.minimum(starts, ends), np.maximum(starts, ends), time, ask)

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        if len(self._parts) == 1:
            return self._parts[0].nearest(points, reach, time)
        return self._nearest(points, reach, time)[0]

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        if len(self._parts) == 1:
            return self._parts[0].follow(points, time, times)
        owners = self._nearest(points, self._near, time)[1]
        places = np.repeat(points[:, None], times.shape[1], axis=1)
        for owner in set(owners.tolist()) - {-1}:
            rows = owners == owner
            places[rows] = self._parts[owner].follow(points[rows], time[rows], times[rows])
        return places

    def _nearest(self, points: Array, reach: float, time: Values) -> tuple[Hits, Array]:
        flat = points.reshape(-1, 3)
        return self._first(
            points, flat - reach, flat + reach, time, lambda part, rows, times: part.nearest(flat[rows], reach, times)
        )

    def _first(
        self, origins: Array, low: Array, high: Array, time: Values, ask: Callable[[Ground, Array, Array], Hits]
    ) -> tuple[Hits, Array]:
        """Return the nearest answers to queries that each stay between two corners (n, 3), and their parts."""
        shape, count = origins.shape[:-1], len(low)
        times, owners, distances = np.broadcast_to(time, shape).ravel(), np.full(count, -1), np.full(count, np.inf)
        points, normals = origins.reshape(-1, 3).astype(float), np.tile(Z, (count, 1))
        whole = np.fmin.reduce(low, initial=np.inf), np.fmax.reduce(high, initial=-np.inf)
        spans, low, high = frames_at(times, self._fps, _ENDLESS) // _SPAN, low.T.copy(), high.T.copy()
        for number in np.flatnonzero(_meet(self._swept, *(each[:, None] for each in whole))).tolist():
            rows = np.flatnonzero(_meet(self._swept[number, None], low, high))
            rows = rows[_meet(self._boxes[number].take(spans[rows], 0, mode="clip"), low[:, rows], high[:, rows])]
            if len(rows):
                hits = ask(self._parts[number], rows, times[rows])
                nearer = hits.distance < distances[rows]
                rows = rows[nearer]
                distances[rows], owners[rows] = hits.distance[nearer], number
                points[rows], normals[rows] = hits.point[nearer], hits.normal[nearer]
        owners = owners.reshape(shape)
        hits = Hits(distances.reshape(shape), points.reshape(*shape, 3), normals.reshape(*shape, 3), owners >= 0)
        return hits, owners


def _meet(boxes: Array, low: Array, high: Array) -> Array:
    """Return whether boxes (n, 2, 3) meet those between two corners (3, n)."""
    return np.asarray(((high >= boxes[:, 0].T) & (low <= boxes[:, 1].T)).all(0))


def _swept(boxes: Array, span: int) -> Array:
    """Return a box round each `span` of these boxes (n, 2, 3)."""
    firsts = np.arange(0, len(boxes), span)
    return np.stack([np.minimum.reduceat(boxes[:, 0], firsts), np.maximum.reduceat(boxes[:, 1], firsts)], 1)
