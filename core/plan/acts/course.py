"""The line that a route follows, by distance, so that a walk can take up any part of it from anywhere near."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, length, smoothstep, unit
from ...math.curves import arc_lengths, at, index_of
from ..guides import Ahead, Line, Mark
from ..trajectory.track import line_ahead
from ..walker import Walker

# All tuned, in leg lengths.
_SPACING = 0.04  # between the points of a part
_REJOINING = 2.5  # the least length over which a walk comes back to the line
_MERGING = 3.0  # of that length, for each unit that the walk is off the line
OTHER_LAP = 0.02  # that a place counts as farther away, for each unit between its distance and the one expected
_LEVEL = np.array([1, 1, 0])


@dataclass(frozen=True, eq=False)
class MeasuredLine:
    points: Array  # (points, 3)
    distances: Array  # (points,) seen from above, unless the creature climbs
    size: float  # the leg length
    seen: Array  # (3,) the axes that count

    @staticmethod
    def of(walker: Walker, guide: Line | Ahead) -> MeasuredLine:
        closed, seen = isinstance(guide, Line) and guide.closed, np.ones(3) if walker.climbs else _LEVEL
        points = line_ahead(walker) if isinstance(guide, Ahead) else guide.points
        points = np.vstack([points, points[:1]]) if closed else points
        own = arc_lengths(points * seen)
        wanted = walker.settings.distance or own[-1]
        total = wanted if closed else min(wanted, own[-1])
        distances = np.linspace(0, total, int(total / (_SPACING * walker.leg_length)) + 2)
        places = at(points, index_of(own, distances % own[-1] if closed else distances))
        return MeasuredLine(places, distances, walker.leg_length, seen)

    @property
    def length(self) -> float:
        return float(self.distances[-1])

    def distance_of(self, place: Array, expected: float, least: float = 0.0) -> float:
        """Return how far along it, from `least` on, a place is. Of two passes, the one nearer to `expected` counts."""
        apart = length((self.points - place) * self.seen)
        around = np.pad(np.where(self.distances < least, np.inf, apart), 1, constant_values=np.inf)
        passes = np.flatnonzero((around[1:-1] <= np.minimum(around[:-2], around[2:])) & np.isfinite(around[1:-1]))
        costs = apart[passes] + OTHER_LAP * np.abs(self.distances[passes] - expected)
        return float(self.distances[passes[costs.argmin()]]) if len(passes) else self.length

    def place_of(self, mark: Mark) -> float:
        return self.distance_of(mark.position, mark.distance)

    def part(self, start: float, end: float, by: float, place: Array | None, way: Array | None) -> Array:
        """Return the points between two distances. They set off from any `place` and `way`, and are back `by` then."""
        along = np.linspace(0, end - start, int((end - start) / (_SPACING * self.size)) + 2)
        points = at(self.points, index_of(self.distances, start + along))
        if place is None:
            return points
        offset = place - points[0]
        room = min(max(_REJOINING * self.size, _MERGING * float(length(offset * self.seen))), by - start)
        shares = np.minimum(along / room, 1)
        bend = 0 * offset if way is None else unit(way * self.seen) - unit((points[1] - points[0]) * self.seen)
        return points + np.outer(smoothstep(shares, 1, 0), offset) + np.outer(room * shares * (1 - shares) ** 2, bend)
