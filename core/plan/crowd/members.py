"""One creature of a crowd: what it has been given to follow, and what it is to follow among the others."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...math import Array
from ...math.curves import arc_lengths, at, index_of
from ..guides import Guide, Line, ObjectMotion, Route
from ..start_stop import pulls, start_delay
from ..trajectory.pacing import TURN_PER_STRIDE
from ..walker import Walker
from ..ways.bodies import Capsule, capsule_of, on_map
from .movers import Mover
from .passages import Passage

# All tuned.
_HURRIES = (2.4, 1.8, 1.4, 1.15)  # times its own speed, that are tried on a gait
_OUTER_FEET = 1.15  # times as fast as the body, that feet go in a bend
_LEAST_DELAY = 0.65  # cycles before a steered body sets off, so that the smoothing leaves its first frame still
_TURNING = 0.85  # of the fastest turn on the spot


@dataclass(frozen=True, eq=False)
class Member:
    walker: Walker
    route: Route | None  # None for one that stays where it is
    scene_start: int
    sharing: int | None = None  # the same for all that were given one path, and that start where they stand
    middle: Array | None = None  # of its party, if the others are not being planned

    @cached_property
    def outline(self) -> Capsule:
        return capsule_of(self.walker.character, self.walker.settings)

    @cached_property
    def body(self) -> Capsule:
        """The room that it is given."""
        return self.outline if self.faces_its_way else self.outline.as_disc()

    @property
    def faces_something(self) -> bool:
        facing = self.walker.settings.facing
        return facing in ("fixed", "target") or bool(self.route and self.route.target is not None and facing == "auto")

    @property
    def faces_its_way(self) -> bool:
        return not (self.faces_something or self.walker.settings.direction or self.walker.settings.facing_angle)

    @property
    def heading(self) -> float:
        return float(np.angle(on_map(self.walker.character.axes[:, 0])))

    @property
    def keyed_speeds(self) -> Array | None:
        speeds = self.walker.speeds
        return speeds if speeds is not None and np.ptp(speeds) else None

    @property
    def speed(self) -> float:
        return self.walker.cycle.speed if self.walker.speeds is None else float(self.walker.speeds.max())

    @cached_property
    def top_speed(self) -> float:
        """The fastest that it may be asked to go: what its gait allows, and never less than its own."""
        allowed = (each for each in _HURRIES if not self.walker.cycle_at(self.speed * each * _OUTER_FEET).warnings)
        return self.speed * next(allowed, 1.0)

    @cached_property
    def delay(self) -> float:
        """The seconds before it can set off."""
        if self.walker.settings.begin == "in-stride":
            return 0.0
        return max(start_delay(self.walker), _LEAST_DELAY * self.walker.easy_cycle.seconds)

    @cached_property
    def line(self) -> Array:
        """(points, 3) all that it would walk of a curve or behind an object, lap after lap."""
        guide = self.route.guide if self.route else None
        assert isinstance(guide, Line | ObjectMotion)
        points, speeds = guide.points, self.walker.speeds
        if isinstance(guide, ObjectMotion):
            return points
        points = np.vstack([points, points[:1]]) if guide.closed else points
        whole = float(arc_lengths(points * (1, 1, 0))[-1])
        wanted = self.walker.settings.distance or whole
        if speeds is not None and speeds[-1] <= 0:
            wanted = min(wanted, float(np.maximum(speeds, 0).sum()) / self.walker.fps)
        points = np.vstack([points[:1], *[points[1:]] * (int(wanted / whole) + 1 if guide.closed and whole else 1)])
        last = float(index_of(arc_lengths(points * (1, 1, 0)), wanted))
        return np.vstack([points[: int(np.ceil(last))], at(points, last)])

    def standing(self) -> Passage:
        return Passage(self.body, self.walker.character.origin[None], np.array([self.heading]))

    def mover(self, lane: Array, heading: float, wait: float = 0.0, **more: Any) -> Mover:
        """Return it as the steering sees it. It sets off `wait` seconds later than it could."""
        walker, seconds = self.walker, self.walker.easy_cycle.seconds
        in_stride = walker.settings.begin == "in-stride", walker.settings.end == "in-stride"
        delay = 0.0 if in_stride[0] else self.delay + wait
        more.setdefault("speed", self.speed)
        if in_stride[0] or not self.faces_its_way:
            heading = float(np.angle(on_map(lane[min(4, len(lane) - 1)] - lane[0])))
        turn_rate = _TURNING * TURN_PER_STRIDE / seconds
        return Mover(
            self.body,
            lane,
            heading,
            pulls=pulls(walker),
            turn_rate=turn_rate,
            cycle=seconds,
            delay=delay,
            in_stride=in_stride,
            top_speed=self.top_speed,
            **more,
        )

    def following(self, passage: Passage) -> ObjectMotion:
        """Return the guide with which it walks a steered passage."""
        turns = passage.headings - passage.headings[0]
        if self.faces_something:
            return ObjectMotion(passage.points, 0 * turns, self.scene_start, steered=True)
        heading = float(passage.headings[0] - np.radians(self.walker.settings.direction))
        return ObjectMotion(passage.points, turns, self.scene_start, heading, steered=True)


class Course(NamedTuple):
    """What the planning of a crowd gives one member."""

    passage: Passage
    guide: Guide | None = None  # in place of its own
    middle: Array | None = None  # of its party, if it is in one
    notes: tuple[str, ...] = ()
