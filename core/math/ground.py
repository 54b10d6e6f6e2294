"""Whatever answers rays. A level floor, stairs and a ceiling are all the same to the planner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .vectors import Array, Values, Z, dot, length, unit


@dataclass(frozen=True, eq=False)
class Hits:
    """Answers to a batch of queries, in world space. A miss keeps the query's own point."""

    distance: Array  # (...,) infinite for a miss
    point: Array  # (..., 3)
    normal: Array  # (..., 3) as the mesh has it, which may be flipped
    allowed: Array  # (...,) bool: a hit, and not on a no-step object

    @property
    def found(self) -> Array:
        return np.isfinite(self.distance)

    def normal_towards(self, side: Array) -> Array:
        return np.where(dot(self.normal, side)[..., None] < 0, -self.normal, self.normal)


class Ground(Protocol):
    """`time` is in seconds from the clip's first frame, for all queries or for each."""

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        """Return the first surface within `reach` along each unit direction. Origins are (..., 3)."""

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        """Return the nearest surface within `reach` of each point (..., 3)."""


def cast_between(ground: Ground, starts: Array, ends: Array, time: Values = 0.0) -> Hits:
    """Return the first surface on the way from each start to its end."""
    ways = ends - starts
    if not ways.size:  # Most tests find nothing that is worth a ray.
        return Hits(ways[..., 0], ways, ways, ways[..., 0] > 0)
    starts = starts if starts.shape == ways.shape else np.broadcast_to(starts, ways.shape)
    return ground.cast(starts, unit(ways, Z), length(ways), time)


@dataclass(frozen=True)
class LevelGround:
    """An endless floor."""

    height: float

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = (self.height - origins[..., 2]) / directions[..., 2]
        found = (distance >= 0) & (distance <= reach) & np.isfinite(distance)
        point = origins + directions * np.where(found, distance, 0.0)[..., None]
        return Hits(np.where(found, distance, np.inf), point, np.broadcast_to(Z, point.shape), found)

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return self.cast(points, np.where(points[..., 2:] < self.height, Z, -Z), reach)


@dataclass(frozen=True)
class RestrictedGround:
    """A ground with no-step objects, which are in the way but carry no foot."""

    ground: Ground
    no_step: Ground
    depth: float  # a no-step surface counts even this far under the ground, like a decal

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        return self._first(*(each.cast(origins, directions, reach, time) for each in (self.ground, self.no_step)))

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        return self._first(*(each.nearest(points, reach, time) for each in (self.ground, self.no_step)))

    def _first(self, open_: Hits, banned: Hits) -> Hits:
        nearer = (banned.distance < open_.distance)[..., None]
        return Hits(
            np.minimum(open_.distance, banned.distance),
            np.where(nearer, banned.point, open_.point),
            np.where(nearer, banned.normal, open_.normal),
            open_.allowed & (banned.distance > open_.distance + self.depth),
        )
