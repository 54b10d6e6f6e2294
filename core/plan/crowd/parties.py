"""Creatures that stand together and share one path: their way from where they stand, their lanes and their pace."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...math import Array, length
from ...math.curves import arc_lengths, at, index_of, running_sum
from ...math.ground import Ground
from ...work import Work
from ..guides import Line, ObjectMotion
from ..ways.bodies import Capsule, capsule_for_all, direction, on_map
from ..ways.finding import evenly, find_way, way_over, with_nose_room
from ..ways.survey import CELL, Survey
from .lanes import Lane, breadth, lay_lanes
from .members import Member
from .movers import Mover
from .passages import Passage

# All tuned. Lengths are in leg lengths, and times in cycles.
APART = 3.0  # body lengths from all the others, beyond which a creature makes its own way
_MERGING = 2.0  # along the path, for each unit that the party stands beside it
_KEEPING_UP = 0.85  # of the slowest member's top speed, which leaves it some to catch up with
_ON_CUE = 0.5  # of its usual time to set off, that a member takes when the party has times to keep
_OWN_PACE = 0.25  # the power with which a member's own speed counts against the party's


class _Manner(NamedTuple):
    spread: float  # share by which the members' speeds differ
    dawdling: float  # the longest that one takes to set off
    leash: float  # as in `Mover`
    slowest: float  # likewise


_MANNERS = {
    "herd": _Manner(0.07, 1.1, 14.0, 0.8),
    "file": _Manner(0.0, 0.35, 4.0, 0.55),
    "keep": _Manner(0.0, 0.35, 2.5, 0.5),
}


@dataclass(frozen=True, eq=False)
class Party:
    number: int
    members: Sequence[Member]

    @cached_property
    def starts(self) -> Array:
        return np.array([each.walker.character.origin for each in self.members])

    @cached_property
    def middle(self) -> Array:
        return self.starts.mean(axis=0) if (known := self.members[0].middle) is None else known

    @cached_property
    def body(self) -> Capsule:
        return capsule_for_all([each.body for each in self.members])

    @property
    def breadth(self) -> float:
        return breadth(self.starts, self.middle, self.body)

    @property
    def ground(self) -> Ground:
        return self.members[0].walker.ground

    @property
    def is_led(self) -> bool:
        """Marks are kept by the foremost member, and the rest keep time with that one."""
        route = self.members[0].route
        return bool(route and isinstance(route.guide, Line) and route.guide.marks)

    def way(self) -> Work[Array]:
        """Return the way (points, 3) from the party's middle, onto the path and along it."""
        size = self.body.leg_length
        path = self.members[0].line
        if not np.isfinite(path).all() or arc_lengths(path * (1, 1, 0))[-1] < CELL * size:
            raise FootfallError("The path has no length along the ground. Move its points apart.")
        path = evenly(path, CELL * size)
        along, places = arc_lengths(path * (1, 1, 0)), on_map(path) - on_map(self.middle)
        nearest = int(np.abs(places[along <= min(self.breadth, along[-1] / 2)]).argmin())
        beside = abs((places[nearest] / direction(np.gradient(places)[nearest])).imag)
        is_far = abs(places[nearest]) > self.breadth
        joins = 0.0 if is_far else min(along[nearest] + _MERGING * beside + size / 2, (along[nearest] + along[-1]) / 2)
        rest, lead_in = path[along >= joins], self.middle[None]
        if abs(on_map(rest[0] - self.middle)) > self.body.length:
            with suppress(FootfallError):  # The middle may be in a pond. The lanes then find their own ways.
                found = yield from find_way(self.ground, self.middle, rest[0], self.body)
                lead_in = lead_in if found.short else found.points[:-1]
        return np.vstack([lead_in, rest])

    def lanes(self, way: Array, survey: Survey | None) -> Work[tuple[list[Lane], list[tuple[str, ...]]]]:
        """Return each member's lane, and what to tell the user of it."""
        formation, bodies = self.members[0].walker.settings.formation, [each.body for each in self.members]
        seeds = [each.walker.settings.seed + place for place, each in enumerate(self.members)]
        lanes = yield from lay_lanes(way, self.starts, bodies, self.body, survey, formation, seeds, self.is_led)
        notes: list[tuple[str, ...]] = [()] * len(lanes)
        for place, lane in enumerate(lanes if survey else ()):
            assert survey
            if len(lane.shut):
                lane, notes[place] = yield from self._round_what_is_shut(lane, bodies[place], survey)
            points = with_nose_room(self.ground, lane.points, bodies[place])
            lanes[place] = lane._replace(points=points, stations=lane.stations[: len(points)])
        return lanes, notes

    def _round_what_is_shut(self, lane: Lane, body: Capsule, survey: Survey) -> Work[tuple[Lane, tuple[str, ...]]]:
        room = int(2 * body.length / length(lane.points[1] - lane.points[0])) + 1
        first, last = max(int(lane.shut[0]) - room, 0), min(int(lane.shut[-1]) + room, len(lane.points) - 1)
        points, is_through = lane.points[first : max(int(lane.shut[0]), first + 2)], False
        with suppress(FootfallError):
            found = yield from way_over(survey, self.ground, lane.points[first], lane.points[last], body)
            points, is_through = found.points, not found.short
        gone, rest = arc_lengths(points), slice(last + 1 if is_through else len(lane.points), None)
        stations = lane.stations[first] + (
            gone * (lane.stations[last] - lane.stations[first]) / gone[-1] if is_through else gone
        )
        x, y, _ = lane.points[lane.shut[0]]
        note = f"It finds no way along the path at ({x:.1f}, {y:.1f}), and stops there. Lead the path round that place."
        is_at_end = lane.stations[-1] - lane.stations[lane.shut[0]] < 2 * body.length
        return lane._replace(
            points=np.vstack([lane.points[:first], points, lane.points[rest]]),
            stations=np.concatenate([lane.stations[:first], stations, lane.stations[rest]]),
        ), (note,) * (not is_through and not is_at_end)

    def leading(self, place: int, lane: Lane) -> Line:
        """Return the path for the member that keeps its marks: from where that one stands."""
        route = self.members[place].route
        assert route and isinstance(route.guide, Line)
        path = evenly(self.members[place].line, CELL * self.body.leg_length)
        # It is on the path itself from the first mark on, or from where its lane has come to it.
        along, marks = arc_lengths(path), np.array([each.position for each in route.guide.marks])
        own = np.abs(on_map(path[along <= self.breadth * 2] - self.starts[place]))
        first_mark = np.abs(on_map(path[:, None] - marks)).argmin(axis=0).min()
        joins = min(
            int(index_of(along, along[own.argmin()] + _MERGING * own.min())) + 1,
            max(first_mark, own.argmin() + 1),
            len(path) - 1,
        )
        before = int(
            np.abs(on_map(lane.points - path[joins])).argmin() - _MERGING * self.breadth / CELL / self.body.leg_length
        )
        return replace(route.guide, points=np.vstack([lane.points[: max(before, 1)], path[joins:]]), closed=False)

    def movers(
        self, lanes: Sequence[Lane], survey: Survey | None, leader: tuple[int, Passage] | None
    ) -> dict[int, Mover]:
        """Return all but the leader as the steering sees them, by their places in the party."""
        speeds = np.array([each.speed for each in self.members])
        pace = min(float(np.exp(np.log(speeds).mean())), _KEEPING_UP * min(each.top_speed for each in self.members))
        pace, movers = max(pace, float(speeds.min())), {}
        spread, dawdling, leash, slowest = _MANNERS[self.members[0].walker.settings.formation]
        for place, (member, lane) in enumerate(zip(self.members, lanes, strict=True)):
            if leader and place == leader[0]:
                continue
            random, walker = np.random.default_rng([member.walker.settings.seed, place]), member.walker
            speed = pace * (member.speed / pace) ** (_OWN_PACE * bool(spread)) * (1 + random.uniform(-spread, spread))
            wait = random.uniform(0, dawdling) * walker.easy_cycle.seconds
            gone = self._schedule(member, lane, (lanes[leader[0]], leader[1]) if leader else None)
            due = None
            if gone is not None:
                wait *= _ON_CUE
                due = lane.slot + at(gone, np.arange(len(gone) + int(wait * walker.fps)) - wait * walker.fps)
                speed = max(speed, float(np.diff(gone).max(initial=0)) * walker.fps * 0.7)
            movers[place] = member.mover(
                lane.points,
                member.heading,
                wait + (lane.stations[0] - lane.slot) / pace * (due is None),
                speed=speed,
                survey=survey,
                stations=lane.stations,
                party=self.number,
                slot=lane.slot,
                leash=leash * self.body.leg_length,
                slowest=slowest,
                due=due,
            )
        return movers

    def _schedule(self, member: Member, lane: Lane, leader: tuple[Lane, Passage] | None) -> Array | None:
        """Return how far the party is to have gone on each frame, if anything says so."""
        assert member.route
        guide, whole = member.route.guide, lane.stations[-1] - lane.slot
        if leader:
            gone = arc_lengths(leader[1].points * (1, 1, 0))
            return np.asarray(gone * (leader[0].stations[-1] - leader[0].slot) / gone[-1])
        if isinstance(guide, ObjectMotion):
            gone = arc_lengths(guide.points * (1, 1, 0))
            frames = np.arange(max(len(gone) + guide.first_frame - member.scene_start, 2))
            return np.asarray(at(gone * whole / gone[-1], frames - guide.first_frame + member.scene_start))
        if (speeds := member.keyed_speeds) is None:
            return None
        more = int(whole / speeds[-1] * member.walker.fps) if speeds[-1] > 0.01 * speeds.max() else 0
        speeds = np.pad(np.maximum(speeds, 0), (0, more + int(member.delay * member.walker.fps)), "edge")
        gone = running_sum(speeds * (np.arange(len(speeds)) >= member.delay * member.walker.fps)) / member.walker.fps
        return gone[: max(int(np.searchsorted(gone, whole)) + 1, 2)]
