"""Ground that moves: parts that each answer rays at a time, and follow a point of their surface through time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .ground import Ground, Hits
from .rotations import rotate
from .vectors import Array, Values


class MovingGround(Ground, Protocol):
    def follow(self, points: Array, time: Array, times: Array) -> Array:
        """Return where points (n, 3) that are on the surface at `time` (n,) are at other `times` (n, m): (n, m, 3)."""


def frames_at(time: Values, fps: float, count: int) -> Array:
    """Return the nearest of `count` frames. Ground is known on frames, and stays as it is on the last."""
    return np.asarray(np.clip(np.rint(np.multiply(time, fps)), 0, count - 1).astype(int))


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
        self._ground, self._moves, self._back, self._fps = ground, moves, np.linalg.inv(moves), fps

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        return cast_through(self._ground, self._back[self._frames(time)], origins, directions, reach, 0.0)

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return nearest_through(self._ground, self._back[self._frames(time)], points, reach, 0.0)

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        return moved(self._moves[self._frames(times)], moved(self._back[self._frames(time)], points)[:, None])

    def _frames(self, time: Values) -> Array:
        return frames_at(time, self._fps, len(self._moves))


@dataclass(frozen=True, eq=False)
class GroundOfParts:
    parts: Sequence[MovingGround]
    near: float  # a point that is followed is at most this far from its part

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        return self._first(lambda part: part.cast(origins, directions, reach, time))

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return self._first(lambda part: part.nearest(points, reach, time))

    def follow(self, points: Array, time: Array, times: Array) -> Array:
        if len(self.parts) == 1:
            return self.parts[0].follow(points, time, times)
        owners = np.argmin([part.nearest(points, self.near, time).distance for part in self.parts], axis=0)
        places = np.empty((*times.shape, 3))
        for owner in np.unique(owners).tolist():
            rows = owners == owner
            places[rows] = self.parts[owner].follow(points[rows], time[rows], times[rows])
        return places

    def _first(self, ask: Callable[[Ground], Hits]) -> Hits:
        first, *others = map(ask, self.parts)
        for hits in others:
            nearer = hits.distance < first.distance
            point, normal = (
                np.where(nearer[..., None], getattr(hits, n), getattr(first, n)) for n in ("point", "normal")
            )
            first = Hits(np.minimum(hits.distance, first.distance), point, normal, hits.allowed | first.allowed)
        return first
