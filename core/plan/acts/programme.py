"""Plan a route as a row of walks, each up to a mark that plays a clip, and on from wherever that ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import FootfallError
from ...gait.footsteps import Footsteps, locate
from ...math import Array, length, smoothstep
from ...math.curves import arc_lengths
from ...math.tables import rows_of
from ...settings.keys import from_frame
from ...settings.limits import check_size
from ...styles.acts.fitting import at_rate
from ...work import Work
from ..guides import Line, Locked, Mark, ObjectMotion, Route
from ..plan import Played, Trajectory
from ..stepping.steps import Steps
from ..timetable import Entry, Timetable
from ..walker import Walker
from .course import OTHER_LAP, MeasuredLine
from .footing import act_steps, locked_steps
from .seams import followed_by

Walked = tuple[Walker, Trajectory, Steps, tuple[str, ...]]  # with its timetable; as planned; the steps; notes
Walk = Callable[[Walker, Route], Work[Walked]]

# All tuned. Lengths are in leg lengths.
_HERE = 0.2  # within which a creature needs no walk to be at a mark
_ARRIVED = 0.01  # from its last place, within which the body has stopped
_UNDER_WAY = 0.3  # a second; a walk takes over in stride from motion that is faster than this
_OUTRUN = 1.6  # times a walk's speed; from motion that is faster, it takes over in a run and then slows
_AGREES = 0.015  # between a new plan and the locked frames, within which it is the same walk
BLEND = 0.45  # seconds over which the walk gives way to a clip, and takes over again


def needs_programme(route: Route) -> bool:
    return bool(route.locked) or any(mark.act for mark in getattr(route.guide, "marks", ()))


def walk_programme(walker: Walker, route: Route, walk: Walk, from_lock: bool) -> Work[Walked]:
    """Return what `walk` does, for a route with clips or locked frames. It may go on from where those end."""
    return _Programme(walker, route, walk).run(route.locked if from_lock else None)


def passing_frame(position: Array, place: Array, distance: float, size: float) -> int:
    """Return the first frame on which a trajectory is at a place, which is about this far along it."""
    costs = length((position - place)[:, :2]) + OTHER_LAP * np.abs(arc_lengths(position) - distance)
    return int(np.argmax(costs < costs.min() + _ARRIVED * size))


def agrees_with_lock(walker: Walker, steps: Steps, locked: Locked) -> bool:
    frames, near = walker.timetable.run_up + np.arange(locked.last + 1), _AGREES * walker.leg_length
    if frames[-1] >= len(steps.trajectory.position):
        return False
    holds = steps.footholds
    own = Footsteps(steps.leg, steps.land, steps.lift, holds.position, holds.rotation, holds.ray)
    new = locate(own, frames / walker.fps, walker.legs)
    old = locate(locked.steps, (frames - frames[0]) / walker.fps, walker.legs)
    apart = length(steps.trajectory.position[frames] - locked.position)
    prints = length(holds.position[new.coming] - locked.steps.position[old.coming])
    return bool((new.down == old.down).all() and max(apart.max(), prints.max()) < near)


@dataclass(eq=False)
class _Programme:
    """What has been planned so far. Frames count from the start of any run-up."""

    walker: Walker
    route: Route
    walk: Walk
    steps: Steps | None = None
    seam: int = 0  # the frame from which it goes on
    run_up: int = 0
    last: int | None = None  # as in `Timetable`
    along: float = 0.0  # the distance on the course that it has got to
    until: float = 0.0  # the frame until which it waits there
    played: Mark | None = None  # the last mark that played a clip
    fixed: bool = False  # its feet are where a clip or a lock has them
    notes: tuple[str, ...] = ()

    def run(self, locked: Locked | None = None) -> Work[Walked]:
        walker, guide = self.walker, self.route.guide
        if locked:
            self.steps, self.seam, self.fixed = locked_steps(walker, locked), locked.last, True
        if isinstance(guide, ObjectMotion):
            yield from self._follow(guide)
            return self._result(())
        course = MeasuredLine.of(walker, guide)
        marks = [(course.place_of(mark), mark) for mark in getattr(guide, "marks", ())]
        marks.sort(key=lambda pair: pair[0])
        marks = self._after_lock(course, marks, locked) if locked else marks
        coming = list(marks)
        while True:
            count = next((n + 1 for n, (_, mark) in enumerate(coming) if mark.act and not mark.upper_body), 0)
            arrived = yield from self._walk_on(course, coming[: count or None], ends=not count)
            if not (count and arrived) or (self.steps and self.steps.setback):
                return self._result([mark for _, mark in marks if mark.act and mark.upper_body])
            self._play(course, coming[count - 1][1], coming := coming[count:])

    def _after_lock(
        self, course: MeasuredLine, marks: list[tuple[float, Mark]], locked: Locked
    ) -> list[tuple[float, Mark]]:
        """Return the marks that are still to come, and wait on at one that it stands at."""
        size, position = self.walker.leg_length, locked.position
        self.along = course.distance_of(position[-1], float(arc_lengths(position)[-1]))
        done, coming = {span.mark: span.last for span in locked.spans}, []
        for distance, mark in marks:
            plays = mark.act and not mark.upper_body
            if mark.name in done and plays:
                self.until = max(self.until, done[mark.name] + mark.wait * self.walker.fps)
            elif distance > self.along + _HERE * size or (plays and distance > self.along - _HERE * size):
                coming.append((distance, mark))
            elif distance > self.along - _HERE * size and mark.wait:
                arrival = passing_frame(position, position[-1], distance, size) if mark.frame is None else mark.frame
                self.until = max(self.until, arrival + mark.wait * self.walker.fps)
        return coming

    def _walk_on(self, course: MeasuredLine, marks: Sequence[tuple[float, Mark]], ends: bool) -> Work[bool]:
        """Walk to the last of these marks, or if it `ends` to the end. Returns whether it gets there."""
        walker, near = self.walker, _HERE * self.walker.leg_length
        goal, before = course.length if ends else marks[-1][0], self.steps
        if before and goal - self.along < near:
            return True
        shift, stays = self.seam - self.run_up, goal - self.along < near
        own = [
            replace(mark, frame=None if mark.frame is None else mark.frame - shift, distance=distance - self.along)
            for distance, mark in marks
        ]
        if not ends:
            own[-1] = replace(own[-1], wait=0.0)
        place, entry = None if before is None else before.trajectory.lasting(self.seam + 1), self._entry()
        if place and not entry:
            wait = max(self.until - self.seam, 0) / walker.fps
            name = self.played.name if self.played else "the last locked frame"
            own.insert(0, Mark(name, place.position[-1], wait=wait, facing=place.rotation[-1, :, 0]))
        # A clip at the very start needs only the stand with which a walk would begin.
        end = min(goal + 2 * walker.leg_length, course.length) if stays and not ends else goal
        back = min((distance for distance, _ in marks if distance > self.along + near), default=end)
        way = place.position[-1] - place.position[-2] if place and entry else None
        points = course.part(self.along, end, back, place.position[-1] if place else None, way)
        begin = "in-stride" if entry else "standing" if before or stays else walker.settings.begin
        steps = yield from self._add(Line(points, marks=tuple(own)), begin, ends, entry)
        if stays and not ends:
            standing = np.isinf(steps.leave)
            columns = {name: getattr(steps, name)[standing] for name in ("leg", "leave", "land")}
            self.steps = replace(steps.lasting(1), **columns, footholds=rows_of(steps.footholds, standing), problems=())
        assert self.steps
        self.along, self.fixed = goal, False
        return stays or bool(length((self.steps.trajectory.position[-1] - points[-1])[:2]) < near)

    def _follow(self, guide: ObjectMotion) -> Work[None]:
        """Follow an animated object on from the seam."""
        if not self.steps:
            yield from self._add(guide, self.walker.settings.begin, True, None)
            return
        points, turns = guide.points[self.seam :], guide.turns[self.seam :]
        if len(points) > 2 and np.ptp(points, axis=0).max() / self.walker.leg_length + np.ptp(turns) > _HERE:
            place, entry = self.steps.trajectory, self._entry()
            fading = smoothstep(np.arange(len(points)), 2 * self.walker.cycle_frames, 0)
            points = points + np.outer(fading, (place.position[-1] - points[0]) * (1, 1, 0))
            yield from self._add(
                replace(guide, points=points, turns=turns), "in-stride" if entry else "standing", True, entry
            )

    def _entry(self) -> Entry | None:
        """Return how it is going at the seam, or None if it stands."""
        steps, walker = self.steps, self.walker
        if not steps or self.until > self.seam:
            return None
        position = steps.trajectory.lasting(self.seam + 1).position
        speed = float(length((position[-1] - position[max(len(position) - 2, 0)])[:2])) * walker.fps
        lands = np.where(steps.land * walker.fps <= self.seam, steps.land * walker.fps, -np.inf)
        since = min(self.seam - lands.max(), walker.cycle_frames)
        return Entry(speed, int(steps.leg[lands.argmax()]), since) if speed > _UNDER_WAY * walker.leg_length else None

    def _add(self, guide: Line | ObjectMotion, begin: str, ends: bool, entry: Entry | None) -> Work[Steps]:
        """Plan one walk, and add it at the seam."""
        walker, route, shift = self.walker, self.route, self.seam - self.run_up
        settings = replace(walker.settings, begin=begin, distance=None)
        settings = replace(settings, first_foot="auto") if self.steps else settings
        settings = settings if ends else replace(settings, end="standing", last_foot="auto")
        outruns = entry and settings.gait == "walk" and entry.speed > _OUTRUN * walker.cycle.speed
        settings = replace(settings, gait="auto") if outruns else settings
        speeds, target = (None if each is None else from_frame(each, shift) for each in (walker.speeds, route.target))
        style, played = walker.style.with_settings(settings), len(self.steps.acts) if self.steps else 0
        own = replace(walker, style=style, keys=walker.keys.since(shift), speeds=speeds, entry=entry, _cycles={})
        try:
            timed, _, steps, notes = yield from self.walk(own, replace(route, guide=guide, target=target, walk=played))
        except FootfallError as error:
            frame = route.first_frame + shift
            if self.played and self.played.act:
                name = self.played.act.name
                raise FootfallError(
                    f"'{name}' plays at the mark '{self.played.name}' until frame {frame}. {error}"
                ) from error
            if self.steps:
                raise FootfallError(f"The frames up to {frame} are locked. {error} Or lock fewer frames.") from error
            raise
        table, self.notes = timed.timetable, (*self.notes, *notes)
        self.last = table.last and table.last + (self.seam - table.run_up) * bool(self.steps)
        self.run_up = self.run_up if self.steps else table.run_up
        self.steps = followed_by(walker, self.steps, self.seam, steps, table.run_up) if self.steps else steps
        return steps

    def _play(self, course: MeasuredLine, mark: Mark, coming: Sequence[tuple[float, Mark]]) -> None:
        """Add the mark's clip, from the frame on which the creature has arrived."""
        walker, steps, size = self.walker, self.steps, self.walker.leg_length
        assert steps
        assert mark.act
        if walker.climbs:
            raise FootfallError(
                f"The mark '{mark.name}' plays a clip, which cannot be done with Walls and Ceilings. "
                "Turn that off, or play the clip on the upper body."
            )
        stopped = float(steps.trajectory.frame_of(steps.trajectory.progress[-1] - _ARRIVED * size))
        ready = max(self.seam, self.until) if self.fixed else max(steps.land.max() * walker.fps - 0.25, stopped, 0)
        due = -math.inf if mark.frame is None else self.run_up + mark.frame
        if self.fixed and 0 < ready - due < math.inf and self.played:
            raise self._too_long(f"is not over by the frame of the mark '{mark.name}'", "Give that mark a later frame")
        first, act = math.ceil(max(ready, due) - 1e-6), at_rate(mark.act, walker.fps, from_a_stand=True)
        check_size(walker.legs, len(walker.character.skeleton.names), first + act.last + mark.wait * walker.fps)
        here, standing = steps.trajectory.lasting(first + 1), steps.footholds.position[np.isinf(steps.lift), 2]
        own = act_steps(walker, Played(act, 0, mark.name), here.position[-1], here.rotation[-1], standing)
        self.steps = followed_by(walker, steps, first, own, brings_feet=not self.fixed)
        self.seam, self.played, self.fixed = first + act.last, mark, True
        self.until = self.seam + mark.wait * walker.fps
        ended = self.steps.trajectory.position[-1]
        self.along = course.distance_of(ended, self.along + float(length(ended - here.position[-1])), self.along)
        for distance, later in coming[:1]:
            if distance < self.along + _HERE * size * (-1 if later.act and not later.upper_body else 1):
                raise self._too_long(f"goes as far as the mark '{later.name}'", "Move the marks farther apart")

    def _too_long(self, fault: str, way_out: str) -> FootfallError:
        assert self.played
        assert self.played.act
        name = self.played.act.name
        return FootfallError(f"'{name}', at the mark '{self.played.name}', {fault}. {way_out}, or play a shorter clip.")

    def _result(self, upper: Sequence[Mark]) -> Walked:
        """Return the whole, with the clips that these marks play on the upper body."""
        walker, steps = self.walker, self.steps
        assert steps
        acts, position = list(steps.acts), steps.trajectory.position[self.run_up :]
        for mark in upper:
            assert mark.act
            frame = passing_frame(position, mark.position, mark.distance, walker.leg_length)
            first = self.run_up + (frame if mark.frame is None else max(round(mark.frame), 0))
            acts.append(Played(at_rate(mark.act, walker.fps), first, mark.name, upper_body=True))
        ends = [each.frames.stop + BLEND * walker.fps for each in acts if each.upper_body]
        frames = max(len(steps.trajectory.position), self.until + 1, walker.keys.frames + self.run_up, *ends)
        steps = replace(steps.lasting(math.ceil(frames)), acts=tuple(acts))
        timed = replace(walker, keys=walker.keys.delayed(self.run_up), timetable=Timetable(self.run_up, self.last))
        return timed, steps.trajectory, steps, self.notes
