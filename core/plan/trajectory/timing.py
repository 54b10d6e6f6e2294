"""How far along its route the creature is on every frame, so as to meet its marks and to begin and end as asked.

Distances are costs: the distance that would take as long on a straight, level floor.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...math import Array
from ...math.curves import at, ease_in, index_of
from ...math.filters import smooth
from ...settings.keys import held_before
from ...settings.limits import check_size
from ..guides import Mark
from ..start_stop import braking_time, start_times, start_to_stop
from ..timetable import Arrival, Cue, Timetable
from ..walker import Walker
from .full_stride import first_foot_cues, last_foot_cues

# All tuned. Times are in cycles.
_SPEED_CHANGE = 0.7  # on each side of a mark that is passed in stride
_SETTLING = 0.6  # from the body's arrival to the last landing, less the time from one landing to the next
_SHORTEST_WAIT = 0.4
_TOP_FROUDE = 12.0  # about a racehorse's
_SLOWEST_RUN_UP = 0.2  # of the cruising speed
_ROUNDS, _ON_TIME, _TOO_FAR = 60, 1e-4, 1.01  # of the search for speeds; and shares of a distance


@dataclass(frozen=True, eq=False)
class Waypoint:
    distance: float
    stops: bool
    mark: Mark | None = None


class _Goal(NamedTuple):
    frame: float
    distance: float
    mark: Mark


class Itinerary:
    """Lays the walk out from stop to stop."""

    def __init__(self, walker: Walker, entry: float, early: Mapping[Mark, float]) -> None:
        """The clip begins at the distance `entry`. `early` is how many frames to aim ahead of each mark."""
        self.walker, self.early, self.done = walker, early, entry
        self.keyed = np.array([walker.cycle.speed]) if walker.speeds is None else np.maximum(walker.speeds, 0)
        if not self.keyed.any():
            raise FootfallError("The speed is never above 0. Key a higher one, or delete the path's 'speed' property.")
        self.table = Timetable()
        self.covered, self.speeds = np.zeros(0), np.zeros(0)  # (frames,) each; the speeds are those that are meant

    def walk(self, waypoints: Sequence[Waypoint], exit_: float, whole: float) -> Itinerary:
        """The clip ends at the distance `exit_`, and any run-out at `whole`."""
        if not waypoints or waypoints[-1].distance < whole:
            waypoints = [*waypoints, Waypoint(whole, stops=True)]
        table, passed = self.table, []
        last_leg = self.walker.leg_for(self.walker.settings.last_foot)
        for point in waypoints:
            passed.append(point)
            if point.stops:
                if point.distance > 0:
                    self._go(passed, last_leg if point.distance == exit_ == whole else None)
                if point.mark:
                    self._wait(point.mark, point.distance, is_last=point is waypoints[-1])
                self.done, passed = point.distance, []
        if exit_ < whole:
            table.last = max(round(float(index_of(self.covered, exit_))), table.run_up + 1)
            table.cues += last_foot_cues(self.walker, table, table.last)
        return self

    def _go(self, points: list[Waypoint], last_leg: int | None) -> None:
        """Add the stretch that passes these points and stops at the last."""
        walker, table, stop, first = self.walker, self.table, points[-1], len(self.covered)
        now, flying, settling = first - table.run_up, self.done > 0 and not first, _settling(walker)
        # A body that did not brake would be at the stop this many frames before the last foot lands.
        lead = settling + braking_time(walker) * walker.fps / 2
        goals = [
            _Goal(mark.frame - now - self.early.get(mark, 0) - lead * point.stops, point.distance - self.done, mark)
            for point in points
            if (mark := point.mark) and mark.frame is not None and point.distance > self.done
        ]
        timed = bool(goals) and goals[-1].mark is stop.mark
        speeds = _meeting(walker, self.keyed[min(now, len(self.keyed) - 1) :], goals, flying, timed)
        speeds = self._with_run_up(speeds) if flying else speeds
        covered, meant = start_to_stop(walker, speeds, max(stop.distance - self.done, 1e-6 * walker.leg_length))
        origin, arrival = first + table.run_up * flying, int(np.argmax(covered >= covered[-1] * (1 - 1e-9)))
        settled = origin + goals[-1].frame + lead if timed else first + arrival + settling
        if stop.mark or last_leg is not None:
            table.cues.append(Cue(settled, origin, settled, last_leg))
        for goal in goals[: len(goals) - timed]:
            table.arrivals.append(Arrival(goal.mark, self._due(goal.mark), origin + goal.frame, None))
        frames = np.arange(max(round(settled) - first, arrival + 1) if stop.mark else len(covered))
        self._add(self.done + at(covered, frames), at(meant, frames))

    def _wait(self, mark: Mark, distance: float, is_last: bool) -> None:
        """Stand at a mark from its frame, or else from now, until its wait is over."""
        walker, now = self.walker, len(self.covered)
        until = max(now, self._due(mark) - self.early.get(mark, 0)) + mark.wait * walker.fps
        self.table.least_frames = round(until) + 1
        if now:
            until = max(until + is_last * walker.cycle_frames, now + _SHORTEST_WAIT * walker.cycle_frames)
            if mark.frame is not None:
                self.table.arrivals.append(Arrival(mark, self._due(mark), now, until - now))
        check_size(walker.legs, len(walker.character.skeleton.names), until)
        count = round(until) - now
        self._add(np.full(count, distance), np.full(count, self.speeds[-1] if now else walker.cycle.speed))

    def _with_run_up(self, speeds: Array) -> Array:
        """Return the speeds with a run-up before them, and go back to where that starts."""
        walker, table = self.walker, self.table
        speed, (delay, ramp) = max(float(speeds[0]), _SLOWEST_RUN_UP * walker.cycle.speed), start_times(walker)
        table.run_up = int((delay + ramp / 2 + self.done / speed) * walker.fps)
        table.cues += first_foot_cues(walker, table.run_up)
        self.done -= speed * float(ease_in(table.run_up / walker.fps - delay, ramp))
        return np.concatenate([held_before(np.array([speed]), table.run_up - 1), speeds])

    def _due(self, mark: Mark) -> float:
        return self.table.run_up + (mark.frame or 0)

    def _add(self, covered: Array, speeds: Array) -> None:
        self.covered, self.speeds = np.append(self.covered, covered), np.append(self.speeds, speeds)


def _settling(walker: Walker) -> float:
    """Return the frames from the body's arrival until every foot has had its turn to land beside it."""
    beats = len(np.unique(walker.cycle.phases.round(1) % 1))
    return (_SETTLING - min(1 / beats, 0.5)) * walker.cycle_frames


def _meeting(walker: Walker, speeds: Array, goals: list[_Goal], flying: bool, timed: bool) -> Array:
    """Return the speeds scaled to cover each goal's distance by its frame. `timed`: the last goal is the stop."""
    if not goals:
        return speeds
    times, distances = np.array([goal[:2] for goal in goals], float).T
    check_size(walker.legs, len(walker.character.skeleton.names), times.max())
    (delay, ramp), change = start_times(walker), _SPEED_CHANGE * walker.cycle_frames
    frames = np.arange(max(len(speeds), int(max(times.max(), 0) + walker.cycle_frames + change) + 2))
    speeds, parts = at(speeds, frames), np.minimum(np.searchsorted(times, frames), len(goals) - timed)
    seconds = frames / walker.fps if flying else ease_in(frames / walker.fps - delay, ramp)  # as if at full speed
    most = math.sqrt(_TOP_FROUDE * walker.character.gravity * walker.character.pendulum) / max(speeds.max(), 1e-12)
    wanted, scales = np.diff(distances, prepend=0), np.ones(len(goals) + 1)
    for _ in range(_ROUNDS):
        scaled = speeds * smooth(scales[parts], change)
        covered = at(np.cumsum(scaled * np.diff(seconds, prepend=0)), times)
        lacking = wanted / np.maximum(np.diff(covered, prepend=0), 1e-9 * walker.leg_length)
        if np.abs(lacking - 1).max() < _ON_TIME:
            break
        scales[:-1] = np.minimum(scales[:-1] * lacking, most)
    if (late := (scales[:-1] >= most) & (lacking > _TOO_FAR)).any():
        raise FootfallError(
            f"The creature cannot be at the mark '{goals[late.argmax()].mark.name}' so soon. Give the mark a later "
            "frame, move it nearer, or shorten any wait before it."
        )
    return scaled
