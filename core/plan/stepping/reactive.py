"""The reactive stepper: a leg steps when its foot is left behind, and the body waits for its legs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...gait.cycle import Cycle
from ...gait.schedule import GaitSchedule
from ...math import Array, dot, length
from ...math.curves import at, index_of, running_sum
from ...math.filters import running_max, smooth
from ...math.tables import joined, rows_of
from ...settings.limits import check_footsteps, check_size
from ...work import Work
from ..plan import Trajectory
from ..terrain.footholds import REACH_SLACK, Footholds, find_footholds, foothold_queries, fouls_leg
from ..trace import Problem
from ..walker import Walker
from .rules import REST_TICKS, SWING_TICKS, Rules, rules_for
from .steps import LEAST_GAIN, NO_MOVE, NUDGE, DeadEnd, Steps, first_stand, from_standing, stride_past

# All tuned. Lengths are in leg lengths.
_PATIENCE = 8 * SWING_TICKS  # ticks without a move, after which the way has ended
_STOP_AHEAD = 4 * SWING_TICKS  # ticks before a stop, from which the feet come together
_AIM_AHEAD = 5 * SWING_TICKS  # ticks; a foot aims no farther than the body will be by then
_EASING = 1.2 * SWING_TICKS  # ticks over which a body is smoothed that its legs held back
_SETTLED = 0.03  # from its home, within which a foot needs no step
_STUCK = 1e-4  # in a tick; a body that gains less is not moving
_HELD_BACK = 0.25  # behind its plan, from which the user is told
_SLOWEST = 0.45  # of the cycle's speed; below it the body keeps the tempo of that speed
_CATCH_UP = 0.7  # of the room that its feet leave it, that the body takes in a tick
_STRAINED = 0.3  # of the greatest lag; a foot that is this much farther behind is worth a warning
_LOST = 3.0  # times the greatest lag, at which a foot with nowhere to go ends the walk
_SETTING_OFF = 0.15  # of the threshold, for the first step from a stand
_NEARLY_DUE = 0.5  # of the threshold, from which a leg steps along with another
_LANDED_SHORT = 0.3  # of the threshold, that a foot which landed short stays down for in any case
_STANCE_CHECKS = np.linspace(0, 1, 6)  # shares of a stance, at which a leg's reach is checked


def step_reactively(walker: Walker, trajectory: Trajectory) -> Work[Steps | DeadEnd]:
    return _Walk(walker, trajectory, rules_for(walker)).run()


class _Walk:
    """One run through time. The body and each foot are followed by their progress along the trajectory."""

    def __init__(self, walker: Walker, trajectory: Trajectory, rules: Rules) -> None:
        self.walker, self.trajectory, self.rules = walker, trajectory, rules
        self.limited = walker.settings.speed_limit
        self.end = float(trajectory.progress[-1])
        slowest = self.end / rules.top_speed if self.limited else 0.0
        check_size(walker.legs, len(walker.character.skeleton.names), slowest * walker.fps)
        speeds = np.maximum(trajectory.speed, np.gradient(trajectory.progress) * walker.fps)
        self.speeds = np.maximum(running_max(speeds, walker.cycle_frames / 2), _SLOWEST * walker.cycle.speed)
        self.rates = SWING_TICKS / (rules.step_times(self.speeds) * walker.fps)  # ticks in each frame
        self.ticks = running_sum(self.rates[1:])
        check_footsteps(max(slowest / rules.quickest, self.ticks[-1] / SWING_TICKS))
        frames = self._frames(np.arange(self.ticks[-1] + 2))
        self.wanted = at(trajectory.progress, frames).tolist()
        self.fastest = at(np.maximum(self.speeds, walker.cycle.speed) / self.rates / walker.fps, frames).tolist()
        self.footholds = [first_stand(walker, trajectory)]
        self.feet = self.footholds[0].position.copy()
        self.marks = [0.0] * walker.legs  # the progress at which each foot is at home
        self.aims = [0.0] * walker.legs  # and at which it was meant to be
        self.landings = [-REST_TICKS] * walker.legs  # ticks
        self.refused: dict[int, tuple[float, Footholds]] = {}  # per leg, the aim that found no foothold
        self.taken: list[tuple[int, int, float]] = []  # leg, tick, aim
        self.body = [0.0]
        self.strained = 0  # the first tick at which a foot was left behind

    def run(self) -> Work[Steps | DeadEnd]:
        idle = 0
        while idle < _PATIENCE:
            yield
            tick = len(self.body) - 1
            stepped = self._lift_feet(tick)
            before = self.body[-1]
            self.body.append(self._advance(tick, before))
            busy = stepped or tick < max(self.landings) + REST_TICKS
            if not busy and before >= self.end - NO_MOVE * self.walker.leg_length and tick >= len(self.wanted):
                return self._steps()
            waiting = self._wanted(tick + 1) - before > NO_MOVE * self.walker.leg_length
            idle = idle + 1 if waiting and not busy and self.body[-1] - before < _STUCK * self.walker.leg_length else 0
            last = min(range(self.walker.legs), key=self.marks.__getitem__)
            if idle > SWING_TICKS and last not in self.refused and self.marks[last] < self.aims[last]:
                # The leg that holds the body has nowhere better to go yet, so it stretches a little.
                self.marks[last] += REACH_SLACK * self.walker.leg_length
            if self.refused and not self.limited and before - min(self.marks) > _LOST * self.rules.max_lag:
                break
        leg = min(self.refused or range(self.walker.legs), key=lambda each: self.marks[each])
        footholds = self.refused[leg][1] if leg in self.refused else rows_of(self.footholds[0], slice(0))
        return DeadEnd(leg, max(self.marks[leg], 0.0), footholds)

    def _frames(self, ticks: Array) -> Array:
        return index_of(self.ticks, ticks) + np.maximum(ticks - self.ticks[-1], 0) / float(self.rates[-1])

    def _wanted(self, tick: int) -> float:
        return self.wanted[min(tick, len(self.wanted) - 1)]

    def _stride_scale(self, progress: float) -> float:
        if self.walker.level:
            return 1.0
        return float(np.interp(progress, self.trajectory.progress, self.trajectory.stride_scale))

    def _pace(self, progress: float) -> float:
        """Return the most progress in a tick."""
        fastest: float = self.fastest[min(len(self.body), len(self.fastest) - 1)]
        return min(self.rules.pace * self._stride_scale(progress), fastest)

    def _advance(self, tick: int, body: float) -> float:
        wanted = self._wanted(tick + 1)
        behind = min(
            (mark for mark, landing in zip(self.marks, self.landings, strict=True) if landing <= tick), default=body
        )
        room = behind + self.rules.max_lag - body
        if not self.limited:
            self.strained = self.strained or (tick if room < -_STRAINED * self.rules.max_lag else 0)
            return wanted
        return max(min(wanted, body + self._pace(body), body + _CATCH_UP * room), body)

    def _forecast(self, tick: int, ticks: int) -> float:
        """Return where the body should be after this many more ticks."""
        wanted, body = self._wanted(tick + ticks), self.body[-1]
        return min(wanted, body + ticks * self._pace(body)) if self.limited else wanted

    def _lift_feet(self, tick: int) -> bool:
        rules, body, size = self.rules, self.body[-1], self.walker.leg_length
        busy = [landing + REST_TICKS > tick for landing in self.landings]
        free = rules.most_in_air - sum(busy)
        if free <= 0:
            return False
        threshold = rules.threshold * self._stride_scale(body)
        landing = self._forecast(tick, SWING_TICKS)
        later = self._forecast(tick, _STOP_AHEAD)
        if stands := later - body < NO_MOVE * size:
            threshold = _SETTLED * size
        elif max(self.aims) - min(self.aims) < _SETTLED * size and not any(busy):
            threshold = _SETTING_OFF * threshold  # setting off, or every leg would fall due at once
        chosen: list[int] = []
        aims = []
        for leg in sorted(range(len(busy)), key=self.aims.__getitem__):
            # A foot that had to land short is due sooner, though not at once.
            lag = body - min(self.aims[leg], max(self.marks[leg], self.aims[leg] - _NEARLY_DUE * threshold))
            lag = max(lag, body - self.marks[leg] - _LANDED_SHORT * threshold)
            # Once one leg goes, those that are nearly due go with it, rather than block their neighbours later.
            due = threshold * (_NEARLY_DUE if chosen and later > body else 1.0) - (landing - body) / SWING_TICKS
            if busy[leg] or lag < due or any(busy[other] for other in rules.neighbours[leg]):
                continue
            aim = min(self._aim(leg, tick, landing), later if stands else np.inf)
            if (
                aim - self.aims[leg] < _SETTLED * size
                or abs(aim - self.refused.get(leg, (-np.inf,))[0]) < _SETTLED * size
            ):
                continue
            busy[leg] = True
            chosen.append(leg)
            aims.append(aim)
            if len(chosen) == free:
                break
        return bool(chosen) and self._place(tick, chosen, aims, landing)

    def _aim(self, leg: int, tick: int, landing: float) -> float:
        """Return an aim as far ahead of its home as it will lift behind, half a stride from the leg across."""
        rules = self.rules
        threshold = rules.threshold * self._stride_scale(landing)
        half_stride = threshold + (landing - self.body[-1]) / 2
        aim = landing + threshold
        if rules.neighbours[leg] and leg not in self.refused:
            aim = max(min(aim, self.marks[rules.neighbours[leg][0]] + half_stride), landing)
        return min(aim, self._wanted(tick + _AIM_AHEAD))

    def _place(self, tick: int, chosen: list[int], aims: list[float], landing: float) -> bool:
        """Start the swings that have somewhere to land. On a level floor all have, and are placed at the end."""
        marks: Sequence[float | None] = (
            aims
            if self.walker.level
            else self._find(np.array(chosen), np.array(aims), min(landing, self._held(chosen)))
        )
        for leg, aim, mark in zip(chosen, aims, marks, strict=True):
            if mark is not None:
                self.refused.pop(leg, None)
                self.marks[leg], self.aims[leg], self.landings[leg] = mark, aim, tick + SWING_TICKS
                self.taken.append((leg, tick, aim))
        return any(mark is not None for mark in marks)

    def _held(self, lifting: list[int]) -> float:
        """Return the farthest that the body can get while the other feet stay where they are."""
        marks = [mark for leg, mark in enumerate(self.marks) if leg not in lifting]
        return max(min(marks) + self.rules.max_lag, self.body[-1]) if marks and self.limited else np.inf

    def _find(self, legs: Array, aims: Array, landing: float) -> list[float | None]:
        """Take a foothold for each leg. Returns their marks, or None where there is no foothold."""
        walker, trajectory, feet = self.walker, self.trajectory, self.feet[legs]
        spans = np.column_stack([np.full(len(legs), landing), np.minimum(aims, landing + NUDGE * walker.leg_length)])
        queries = foothold_queries(walker, trajectory, legs, trajectory.frame_of(aims), trajectory.frame_of(spans))
        stopping = aims.max() >= self.end
        if walker.legs == 2:
            footholds = stride_past(walker, queries, feet, self.feet[1 - legs], stopping)
        else:
            onward = queries.home if stopping else feet + LEAST_GAIN * (queries.home - feet)
            footholds = find_footholds(walker, replace(queries, beyond=onward))
        # A foot that lands early or late is at home that much sooner or later.
        nudge = NUDGE * walker.leg_length
        way = (
            np.diff(at(trajectory.homes, trajectory.frame_of(np.array([aims - nudge, aims])), legs), axis=0)[0] / nudge
        )
        marks = aims + dot(footholds.position - queries.home, way) * ~footholds.direct
        # One that lands at a stretch must leave before its leg runs out, or comes down on something.
        onward = marks[:, None] + self.rules.max_lag * _STANCE_CHECKS
        hips = walker.hips(trajectory, trajectory.frame_of(onward), legs[:, None])
        stretches = length(hips - footholds.position[:, None])
        over = (stretches > walker.reaches[legs, None]) & (np.gradient(stretches, axis=1) > 0)
        over &= walker.character.sprawled[legs, None]
        over |= fouls_leg(walker, queries, hips, footholds.position, queries.rotation[..., 2])
        marks = marks - self.rules.max_lag * np.maximum.accumulate(over, axis=1).mean(axis=1)
        self.footholds.append(rows_of(footholds, footholds.found))
        self.feet[legs[footholds.found]] = footholds.position[footholds.found]
        for row in np.flatnonzero(~footholds.found):
            self.refused[int(legs[row])] = (float(aims[row]), rows_of(footholds, slice(row, row + 1)))
        return [mark if found else None for mark, found in zip(marks.tolist(), footholds.found, strict=True)]

    def _steps(self) -> Steps:
        walker, trajectory = self.walker, self.trajectory
        taken = np.array(self.taken).reshape(-1, 3)
        legs, footholds = taken[:, 0].astype(int), self.footholds
        if walker.level:
            frames = trajectory.frame_of(taken[:, 2])
            footholds = [
                *footholds,
                find_footholds(walker, foothold_queries(walker, trajectory, legs, frames, np.stack([frames] * 2, 1))),
            ]
        leave, land = (self._frames(taken[:, 1] + ticks) / walker.fps for ticks in (0, SWING_TICKS))
        walked, problems = self._walked()
        problems += tuple(Problem(0.0, trajectory.position[0], note) for note in self.rules.notes)
        columns = from_standing(walker, legs, leave, land, joined(footholds))
        cycle, gait = self._gait(len(walked.progress))
        return Steps(walked, cycle, gait, *columns, problems).until_settled(walker)

    def _gait(self, frames: int) -> tuple[Cycle, GaitSchedule]:
        """Return the cycle and the schedule that the rules come to, which the body takes its tempo from."""
        rules, cycle, each = self.rules, self.walker.cycle, np.ones(self.walker.legs)
        speeds = np.append(cycle.speed, at(self.speeds, np.arange(frames)))
        speeds = np.minimum(speeds, rules.top_speed if self.limited else np.inf)
        swings = rules.step_times(speeds)
        seconds = swings + 2 * rules.threshold / speeds
        duties, stride = np.outer(1 - swings / seconds, each), speeds[0] * seconds[0]
        cycle = replace(
            cycle, seconds=seconds[0], stride=stride, duties=duties[0], step_lengths=stride * each, warnings=()
        )
        return cycle, replace(GaitSchedule.steady(cycle, frames), seconds=seconds[1:], duties=duties[1:])

    def _walked(self) -> tuple[Trajectory, tuple[Problem, ...]]:
        """Return the trajectory as the legs allowed it, and what to tell the user about that."""
        walker, trajectory, rules = self.walker, self.trajectory, self.rules
        body = np.array(self.body)
        moments = self._frames(np.arange(len(body) + 1))
        lag = at(np.array(self.wanted), np.arange(len(body))) - body
        frames = np.arange(int(moments[-1]) + 2)
        advice = "Lower the Speed or the Step Time, or raise the Step Threshold or Most Legs in the Air."
        if lag.max() < _SETTLED * walker.leg_length:
            walked, first = trajectory.lasting(max(len(frames), len(trajectory.progress))), self.strained
            message = f"the legs cannot keep up. Their top speed is {rules.top_speed:.3g}, and Speed Limit is off."
        else:
            check_size(walker.legs, len(walker.character.skeleton.names), len(frames))
            # Only where it was held back does the body leave its plan.
            held = smooth(running_max(1.0 * (lag > NO_MOVE * walker.leg_length), 2 * _EASING), _EASING)
            ticks, planned = index_of(moments, frames), at(trajectory.progress, frames)
            progress = planned + at(held, ticks) * (at(np.append(0, smooth(body, _EASING)[1:]), ticks) - planned)
            walked = trajectory.retimed(trajectory.frame_of(np.maximum.accumulate(progress)))
            first = int(np.argmax(lag > _HELD_BACK * walker.leg_length))
            message = (
                f"the legs held the body back, by up to {lag.max():.3g} units. "
                f"Their top speed is {rules.top_speed:.3g}, and less on hard ground."
            )
        if not first:
            return walked, ()
        position = at(walked.position, moments[first])
        return walked, (Problem(moments[first] / walker.fps, position, f"{message} {advice}"),)
