"""The ground round a creature on each frame, as its skin meets it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..gait.footsteps import locate
from ..math import Array, Z, dot, inverse, length, look_rotation, rotate, rotation_between, unit
from ..math.ground import LevelGround, cast_between
from ..math.relief import Relief
from ..plan.plan import Plan
from ..rig.character import Character

# All tuned.
_FINE_CELL = 0.025  # leg lengths between rays under the legs, which is less than a toe
_COARSE_CELL = 0.08  # the same under the body, which keeps farther off
_NEAR = 0.04  # leg lengths over the ground of its guide, within which a point of a leg is tested on the fine grid
_HIGHEST_BUMP = 0.06  # leg lengths over its footprint, that a planted foot rides up on
_SEEN_BUMP = 0.002  # leg lengths by which the grid may be too high under a planted foot
_STEEPEST_BUMP = 0.25  # more for each unit from the middle of its sole
_DEEPEST = 1.2  # leg lengths that a point of the body can be found to be in the ground
_STEEPEST = 0.7  # the slope at which ground may rise from the legs toward a head or a tail
_RUNGS = np.outer(np.arange(0, 0.5, _FINE_CELL), Z)  # leg lengths; where the top of a thin thing is sought
# Leg lengths. A thin thing is taken to fill these places round it, so that no sample of a swing steps past it.
_PATCH = np.array([(x, y, 0) for x in np.linspace(-0.075, 0.075, 5) for y in np.linspace(-0.04, 0.04, 3)])
_BOX = np.indices((2, 2, 2)).reshape(3, -1) > 0  # a box's corners
_ALL = slice(None)
_DEPTH = 2.5  # leg lengths that a ray goes down; ground below that is out of any swing's way
_AT_ONCE = 12_000  # points, whose planes stay in the processor's cache


class Surroundings:
    """Points are (n, points, 3) in world space. Each row is on one of `frames` (n,), near one of `legs` (n,).

    Rays start a little above that leg's ground, so that what is overhead is not taken for ground.
    """

    def __init__(self, character: Character, plan: Plan) -> None:
        self._character, self._riding, self._climbs = character, plan.riding, plan.climbs
        self._ground = plan.riding.passed if plan.riding else plan.ground
        self.floor = plan.ground.height if isinstance(plan.ground, LevelGround) else None
        self._reliefs: dict[tuple[float, ...], Relief] = {}
        if self.floor is None:
            trajectory, contacts = plan.trajectory, locate(plan.steps, plan.times, len(character.legs))
            ups = np.broadcast_to(Z, trajectory.homes.shape)
            if plan.climbs:  # round a corner, the rays have to see both the foot's surface and the body's
                ups = trajectory.home_rotations[..., 2]
                ups = unit(ups + plan.steps.rotation[[contacts.step, contacts.coming], :, 2].mean(0), ups)
            # A few fixed directions serve all walls and ceilings, so that their rays are shared.
            self._ups = unit(np.rint(ups / np.abs(ups).max(-1, keepdims=True)) + 0.0)
            self._prints = plan.steps.position[contacts.step]
            higher = dot(plan.steps.position[[contacts.step, contacts.coming]] - trajectory.homes, ups).max(0)
            self._tops = trajectory.homes + ups * (np.maximum(higher / 2, 0) + character.ray_height)[..., None]

    def heights(self, points: Array, frames: Array, legs: Array | int) -> Array:
        """Return how high points of a leg are over the ground."""
        return self._asked(Relief.only_heights, self._as_passed(points, frames, legs), frames, legs, _FINE_CELL)[0]

    def distances(
        self,
        points: Array,
        frames: Array,
        leg: int,
        guides: Array,
        only: Array | bool = True,
        some: Array | slice = _ALL,
    ) -> tuple[Array, Array]:
        """Return how far `some` points of a leg are from the ground, which is negative inside it, and the way out.

        Most are well clear, as the ground under each one's guide among the points shows.
        """
        points, near = self._as_passed(points, frames, leg), only
        if self.floor is None:
            few, own = np.unique(guides := guides[some], return_inverse=True)
            axes = rotation_between(Z, self._ups[frames, leg]) if self._climbs else np.eye(3)
            # As (3, points, n) from the first one, and in single precision, they take a third of the time.
            local = inverse(axes) @ points.swapaxes(1, 2) if self._climbs else points.swapaxes(1, 2)
            columns = np.empty((3, *points.shape[1::-1]), np.float32)
            np.subtract(local, local[..., :1], out=columns.transpose(2, 0, 1))
            # A step that reaches to any point is under a corner of the box round them all.
            box = np.where(_BOX, columns.max(1).T[..., None], columns.min(1).T[..., None])
            spots = np.dstack(
                [points.swapaxes(1, 2)[..., few], points[:, 0, :, None] + (axes @ box if self._climbs else box)]
            )
            heights = self._asked(Relief.only_heights, spots.swapaxes(1, 2), frames, leg, _COARSE_CELL)[0]
            heights = heights.T.astype(np.float32, order="C")
            (x, y, z), highest = columns[:, some] - columns[:, guides], (box[:, 2].T - heights[len(few) :]).max(0)
            room = np.minimum(heights[own] + z - np.sqrt(x * x + y * y), columns[2, some] - highest)
            near = only & (room < _NEAR * self._character.leg_length).T.copy()
        return self._asked(Relief.distances, points[:, some], frames, leg, _FINE_CELL, only=near)

    def bumps(self, frames: Array, legs: Array, soles: Array, probes: Array, heights: Array) -> Array:
        """Return how far the ground under each probe of some planted soles is above its footprint (n, probes).

        `probes` (n, 3, probes) are from the middles of the `soles`, at these `heights` over the footprints.
        What is higher than a bump is a wall.
        """
        if self._riding or not len(legs):  # On ground that moves, each footprint follows its own spot.
            return np.zeros(heights.shape)
        points, probes = (probes + soles[..., None]).swapaxes(1, 2), probes.swapaxes(1, 2)
        highest = _HIGHEST_BUMP * self._character.leg_length + _STEEPEST_BUMP * length(probes)
        found = heights - self.heights(points, frames, legs)
        ups, clearances = self._ups[frames, legs], np.where(found < highest, heights - found, np.inf)

        def by_rays(feet: Array, some: Array) -> Array:
            above = ups[feet] * highest[feet, some, None]
            hits = cast_between(self._ground, points[feet, some] + above, points[feet, some] - above)
            return np.asarray((heights + highest)[feet, some] - hits.distance)

        # The grid widens a rock or a tread, which would carry a foot that is only beside it. A ray tells.
        bearing, seen = (np.arange(len(legs)), clearances.argmin(1)), _SEEN_BUMP * self._character.leg_length
        too_high = found[bearing] - by_rays(*bearing)
        room = clearances[bearing] + np.minimum(too_high, highest[bearing])
        doubtful = np.nonzero((too_high > seen)[:, None] & (clearances < room[:, None]))
        found[doubtful] = np.minimum(found[doubtful], by_rays(*doubtful))
        return np.asarray(np.maximum(found, -highest) * (found < highest))

    def feel_along(self, paths: Array, frames: Array, legs: Array) -> None:
        """Look along paths (n, places, 3) for what is too thin for rays from above, such as a fence, and add it."""
        if self.floor is not None:
            return
        size, paths = self._character.leg_length, self._as_passed(paths, frames, legs)
        hits = cast_between(self._ground, paths[:, :-1], paths[:, 1:])
        rows, _ = met = np.nonzero(hits.found)
        where, spots = (frames[rows], legs[rows]), hits.point[met][:, None]
        thin = np.flatnonzero(self._asked(Relief.heights, spots, *where, _FINE_CELL)[0][:, 0] > _FINE_CELL * size)
        where, spots = (frames[rows[thin]], legs[rows[thin]]), spots[thin]
        axes = look_rotation(np.diff(paths, axis=1)[met][thin], self._ups[where])[:, None]
        rungs, across = spots + rotate(axes, _RUNGS * size), axes[..., 0] * _FINE_CELL * size
        blocked = cast_between(self._ground, rungs - across, rungs + across).found
        tops = rungs[np.arange(len(thin)), np.minimum(blocked.sum(1), len(_RUNGS) - 1), None]
        self._asked(Relief.raise_to, tops + rotate(axes, _PATCH * size), *where, _FINE_CELL)

    def body_heights(
        self, points: Array, frames: Array, leg: Array | int, inside: Array, with_normals: bool = True
    ) -> tuple[Array, Array]:
        """Return the heights of points of the body, and the ground's normals, which take half as long again.

        A tail may be far from the legs and their ground, so rays start above each point. If the way to the point from
        a place `inside` the body (n, 3) is open, then what they met is overhead.
        """
        size, points = self._character.leg_length, self._as_passed(points, frames, leg)
        ask = Relief.heights if with_normals else Relief.only_heights
        heights, normals = self._asked(ask, points, frames, leg, _COARSE_CELL, _DEEPEST * size)
        if self.floor is None and heights.min(initial=0) < -_COARSE_CELL * size:
            rows, _ = doubtful = np.nonzero(heights < -_COARSE_CELL * size)
            starts = self._as_passed(inside[rows, None], frames[rows], np.broadcast_to(leg, len(frames))[rows])[:, 0]
            heights[doubtful] *= np.where(cast_between(self._ground, starts, points[doubtful]).found, 1, -1)
        return heights, normals

    def _asked(
        self,
        ask: Callable[[Relief, Array, Array], tuple[Array, Array | None]],
        points: Array,
        frames: Array,
        legs: Array | int,
        cell: float,
        above: float = 0.0,
        only: Array | bool = True,
    ) -> tuple[Array, Array]:
        """With `above`, rays start at least that far over the points that rising ground could reach."""
        if self.floor is not None:
            return points[..., 2] - self.floor, np.broadcast_to(Z, points.shape)
        size, ups, tops = self._character.leg_length, self._ups[frames, legs], self._tops[frames, legs]
        columns, starts = np.ascontiguousarray(points.swapaxes(1, 2)), dot(tops, ups)[:, None]
        over = (ups[:, None] @ columns if self._climbs else columns[:, 2:])[:, 0] - starts
        if above:
            offsets = columns - tops[..., None]
            aside = np.sqrt(np.maximum(np.einsum("nim,nim->nm", offsets, offsets) - over**2, 0))
            near, starts = only & (over < _STEEPEST * aside), starts + np.maximum(over + above, 0)
        else:
            near = only & (over < 0)
        room, normals, width = np.full(near.shape, size), np.broadcast_to(ups[..., None], columns.shape), near.shape[1]
        for up in np.unique(ups, axis=0) if self._climbs else [Z]:
            if (key := (cell, *up)) not in self._reliefs:
                self._reliefs[key] = Relief(self._ground, up, cell * size, _DEPTH * size)
            asked = np.flatnonzero(near & (ups == up).all(1, keepdims=True) if self._climbs else near)
            for some in (asked[first : first + _AT_ONCE] for first in range(0, len(asked), _AT_ONCE)):
                places = some + 2 * width * (rows := some // width) + width * np.arange(3)[:, None]
                spots = columns.take(places).T
                room.ravel()[some], found = ask(self._reliefs[key], spots, starts.take(some if above else rows))
                if found is not None:
                    normals = normals if normals.flags.writeable else normals.copy()
                    normals.ravel()[places] = found.T
        return room, normals.swapaxes(1, 2)

    def _as_passed(self, points: Array, frames: Array, legs: Array | int) -> Array:
        """Moving ground is known as the creature found it, so points go back to there."""
        if not self._riding:
            return points
        feet = self._prints[frames, legs, None]
        return feet + (points - feet - self._riding.shift[frames, legs, None]) @ self._riding.turn[frames, legs]
