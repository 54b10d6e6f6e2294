"""How far along its route the creature is on every frame, so as to meet its marks and to begin and end as asked.

The walk is laid out forward in time. Each timed mark chooses one `hurry` for the way from the timed mark before it, and
what is laid out is never changed. Distances are costs: the distance that would take as long on a straight, level floor.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...math import Array, Values
from ...math.curves import at, index_of
from ...math.filters import smooth
from ...settings.limits import check_route_speed, check_size
from ..guides import Mark
from ..start_stop import EASING, HARDEST, braking_after_leap, first_landing, pulls, settling_frames, start_delay
from ..stepping.rules import rules_for
from ..timetable import Arrival, Cue, Timetable
from ..walker import Walker
from .full_stride import first_foot_cues, last_foot_cues, run_up

# All tuned.
_HURRIES = (-6.0, 2.0)  # below 0 the logarithm of a slowing; at 1 all is at least a run, and at 2 at the top speed
_HALVINGS = 18  # of that range, which finds a speed to 1 part in 30,000
_FROUDES = (1.2, 12.0)  # of an easy run, and of about a racehorse's top speed
_EFFORTS = ((0.5, 1.5), (1.0, HARDEST))  # over these hurries, acceleration and braking grow to these multiples
_PAUSE = 0.1  # of the walking speed; a slower key is a pause, which a mark's hurry does not fill
_STOPPED = 1e-3  # of the walking speed; a last key below this ends the walk
_HOLD = 1.5  # cycles that a pace is kept after a mark, so that the steps up to it do not depend on what follows
_HOLD_SHARE = 1 / 3  # the most of the time and the way to the next timed mark that this may take
_APPROACH = 5.0  # cycles before a stop in which steps adjust, for the last to land on its frame
_SHORTEST_WAIT = 0.4  # cycles; anything less is no standstill
_RUN_OUT_BRAKING = 0.5  # the share of a run-out in which to stop, so that the clip ends at full speed


@dataclass(frozen=True, eq=False)
class Way:
    """What it takes to go along a track."""

    samples: Array  # (n,) of the track
    costs: Array  # (n,) from the first
    lengths: Array  # (n,) the true distance from the first
    top_speeds: Array  # (n - 1,) that the ground allows
    gaps: Array  # the cost at the far side of each

    def cost_at(self, station: float) -> float:
        return float(np.interp(station, self.samples, self.costs))

    def station_at(self, cost: Values) -> Array:
        return np.asarray(np.interp(cost, self.costs, self.samples))


@dataclass(frozen=True, eq=False)
class Waypoint:
    distance: float
    stops: bool
    mark: Mark | None = None
    jump: tuple[float, float] | None = None  # the distance at which a jump from here lands, and its frames


class _Frame(NamedTuple):
    distance: float
    rate: float = 0.0  # of the distance, in a second
    speed: float = 0.0  # over the ground
    asked: float = 0.0  # the rate that the keys and the marks ask for


class _Walk(NamedTuple):
    frames: list[_Frame]
    stands: list[tuple[float, float]]  # for each stop so far, the frames on which the feet settle and the wait ends


class Itinerary:
    """Times a walk along a way. The clip begins at the distance `entry` and ends at `exit_`."""

    def __init__(self, walker: Walker, way: Way, points: Sequence[Waypoint], entry: float, exit_: float) -> None:
        self.walker, self.way, self.entry, self.exit, whole = walker, way, entry, exit_, float(way.costs[-1])
        self.keyed = [walker.cycle.speed] if walker.speeds is None else np.maximum(walker.speeds, 0).tolist()
        if not any(self.keyed):
            raise FootfallError("The speed is never above 0. Key a higher one, or delete the path's 'speed' property.")
        self.goes_on = self.keyed[-1] > _STOPPED * walker.easy_cycle.speed
        more = max(whole * walker.fps - sum(self.keyed), 0) / self.keyed[-1] if self.goes_on else 0
        keyed = float(index_of(np.cumsum([0, *self.keyed]), whole * walker.fps))
        fastest = walker.cycle if walker.speeds is None else walker.cycle_at(max(*self.keyed, walker.cycle.speed))
        check_route_speed(max(self.keyed), keyed + more + fastest.seconds * walker.fps)
        self.timed = [(each, mark, mark.frame) for each in points if (mark := each.mark) and mark.frame is not None]
        self._check_size(max([more, *(frame for *_, frame in self.timed)]))
        self.stops = [each for each in points if each.stops]
        self.stops += [Waypoint(whole, stops=True)] * (not self.stops or self.stops[-1].distance < whole)
        shares = np.maximum(np.diff(way.lengths) / np.diff(way.costs), _STOPPED)  # of a rate, that is travel
        self.even = np.ptp(shares) < _STOPPED and np.isinf(way.top_speeds).all()
        least = np.array([shares.min(), way.top_speeds.min()])
        self.stretches = [each.tolist() for each in (way.costs, way.lengths, shares, way.top_speeds, least)]
        self.delay, self.settling = round(start_delay(walker) * walker.fps), settling_frames(walker)
        if walker.settings.stepping == "reactive":
            rules = rules_for(walker)  # it has no clock to bring the feet in, so each must have had its turn
            self.settling = rules.turns * rules.step_time * walker.fps

    def timetable(self) -> tuple[Array, Array, Timetable]:
        """Return the station on each frame from standing to standing, the speed that is meant there, and the times."""
        walker, standing = self.walker, not self.entry and self.stops[0].distance > 0
        walk, fixed = _Walk([_Frame(self.entry)] * (1 + self.delay * standing), []), [0.0]
        for number, (point, _, due) in enumerate(self.timed):
            if point.distance > self.entry:
                walk = self._meeting(walk, number)
                fixed.append(due if point.stops else len(walk.frames) - 1)
        walk = self._on(walk, 0.0, math.inf)
        covered, rates, _, asked = np.array([*zip(*walk.frames, strict=True)], float)
        moving = np.flatnonzero(rates)  # a body that stands has the speed in mind at which it will set off
        meant = np.maximum(rates, asked)[moving[np.searchsorted(moving[:-1], range(len(rates)))]]
        before = (
            run_up(walker, self.entry, walker.entry.speed if walker.entry else meant[0]) if self.entry else np.zeros(0)
        )
        table, lead = Timetable(len(before)), len(before)
        table.cues += first_foot_cues(walker, lead) if lead else []
        for point, (settled, until) in zip(self.stops, walk.stands, strict=False):
            ends = point.distance == self.exit == self.way.costs[-1]
            leg = walker.leg_for(walker.settings.last_foot) if ends else None
            if settled and (point.mark or leg is not None):
                since = max(settled - _APPROACH * walker.cycle_frames, *(each for each in fixed if each < settled))
                table.cues.append(Cue(lead + settled, lead + since, lead + settled, leg))
            if until > settled and point is not self.stops[-1] and not point.jump:  # it sets off as from the start
                table.cues.append(Cue(lead + until + first_landing(walker), lead + settled, lead + until))
            fixed.append(until + first_landing(walker))
            if mark := point.mark:
                table.least_frames = lead + round(until) + 1
                if settled and mark.frame is not None:
                    wait = until - settled + walker.cycle_frames * (point is self.stops[-1])
                    table.arrivals.append(Arrival(mark, lead + mark.frame, lead + settled, wait))
        covered = np.append(before, covered)
        stations = self._stations(np.pad(covered, (0, math.ceil(walker.cycle_frames)), "edge"))
        for point, mark, due in self.timed:
            if not point.stops and point.distance > self.entry:
                passing = index_of(stations, self.way.station_at(point.distance))
                table.arrivals.append(Arrival(mark, lead + due, float(passing), None))
        if self.exit < self.way.costs[-1]:
            table.last = max(round(float(index_of(covered, self.exit))), lead + 1)
            table.cues += last_foot_cues(walker, table, table.last)
        stations = stations[: int(np.argmax(stations >= stations[-1] - 1e-6)) + 2]
        return stations, at(meant, np.arange(len(stations)) - lead), table

    def _meeting(self, walk: _Walk, number: int) -> _Walk:
        """Return the walk carried on to a timed mark, in no more hurry than gets it there on its frame."""
        (point, mark, due), cycle = self.timed[number], self.walker.cycle_frames
        following, _, later = self.timed[number + 1] if number + 1 < len(self.timed) else (self.stops[-1], 0, math.inf)
        room, station = _HOLD_SHARE * (later - due), self.way.station_at(point.distance)
        until = due - self.settling if point.stops else due + min(2 * EASING * cycle, room)

        def arrives(hurry: float) -> bool:
            frames, stands = self._on(walk, hurry, until)
            if point.stops:
                return len(stands) > self.stops.index(point)
            first = max(int(due - cycle), 0)
            covered = np.array([each.distance for each in frames[min(first, len(frames) - 1) :]])
            return bool(at(self._stations(covered), due - first) >= station)

        low, high = _HURRIES
        if not arrives(high):
            raise FootfallError(
                f"The creature cannot be at the mark '{mark.name}' so soon. Give the mark a later frame, "
                "move it nearer, or shorten any wait before it."
            )
        for _ in range(_HALVINGS):
            low, high = (low, (low + high) / 2) if arrives((low + high) / 2) else ((low + high) / 2, high)
        walk = self._on(walk, high, min(until, due))
        if point.stops:
            return walk
        rate = walk.frames[-1].rate + 1e-12
        spare = (following.distance - point.distance) / rate - rate / (2 * HARDEST * pulls(self.walker)[1])
        return self._on(walk, high, due + min(_HOLD * cycle, room, _HOLD_SHARE * spare * self.walker.fps))

    def _on(self, walk: _Walk, hurry: float, until: float) -> _Walk:
        """Return the walk carried on from stop to stop up to the frame `until`, and through any wait that has begun."""
        walker, frames, stands = self.walker, walk.frames[:], walk.stands[:]
        for point in self.stops[len(stands) :]:
            self._travel(frames, point.distance, hurry, until)
            if frames[-1].distance < point.distance:
                break
            settled = end = len(frames) - 1 + self.settling if point.distance else 0.0
            if mark := point.mark:
                settled = max(settled, mark.frame or 0) * bool(point.distance)
                wait = max(mark.wait * walker.fps, _SHORTEST_WAIT * walker.cycle_frames * (point is not self.stops[-1]))
                end = max(settled, mark.frame or 0) + (wait if settled else mark.wait * walker.fps)
            landing, flight = point.jump or (frames[-1].distance, 0.0)
            self._check_size(end := end + flight)
            stands.append((settled, end))
            still = np.arange(len(frames), round(end) + self.delay + 1)
            crossing = np.interp(still, (end - 2 * flight / 3, end - flight / 3), (frames[-1].distance, landing))
            frames += map(_Frame, crossing.tolist())
        return _Walk(frames, stands)

    def _travel(self, frames: list[_Frame], stop: float, hurry: float, until: float) -> None:
        """Add frames that keep as near to the speed asked as body and ground allow, and brake for the stop."""
        walker, way, tick = self.walker, self.way, 1 / self.walker.fps
        costs, lengths, shares, tops, least = self.stretches
        push, brake = np.multiply(pulls(walker), np.interp(abs(hurry), *_EFFORTS)).tolist()
        distance, rate, speed, _ = frames[-1]
        run_out, last, hurried = _RUN_OUT_BRAKING * (stop - self.exit), len(self.keyed) - 1, self._hurried(hurry)
        leap = float(way.gaps[way.gaps < stop].max(initial=0))
        if self.entry and len(frames) == 1:
            rate = speed = walker.entry.speed if walker.entry else hurried[0]
        # A stop that is too near for an easy braking gets the braking that it needs.
        to_stop = max(brake, rate**2 / (2 * (stop - distance))) if stop > distance else brake
        while distance < stop and len(frames) <= until and (self.goes_on or len(frames) <= last or rate):
            asked = hurried[min(len(frames), last)] * (self.goes_on or len(frames) <= last)
            rate, share = min(max(asked, rate - brake * tick), rate + push * tick), 1.0
            if not self.even:
                here = min(bisect(costs, distance), len(costs) - 1) - 1
                share, fastest, allowed = shares[here], max(asked, rate), math.inf
                gone, lowest = lengths[here] + (distance - costs[here]) * share, min(fastest * least[0], least[1]) ** 2
                for ahead in range(here, len(shares)):
                    if lowest + (braking := 2 * brake * max(lengths[ahead] - gone, 0)) >= allowed:
                        break
                    allowed = min(allowed, min(fastest * shares[ahead], tops[ahead]) ** 2 + braking)
                rate = min(rate, min(math.sqrt(allowed), speed + push * tick) / share)
            to_stop = max(to_stop, rate**2 / (2 * run_out)) if run_out > 0 else to_stop
            to_stop = max(to_stop, braking_after_leap(walker, rate, stop - leap)) if distance < leap else to_stop
            rate = min(rate, math.sqrt(2 * to_stop * (stop - distance)))
            distance, speed = min(distance + rate * tick, stop), rate * share
            frames.append(_Frame(distance, rate, speed, asked))

    def _hurried(self, hurry: float) -> list[float]:
        """Return the keyed speeds in a hurry. The slowest have the most to give, and a run gives last."""
        character, keyed = self.walker.character, np.array(self.keyed)
        aim = math.sqrt(np.interp(hurry, (1, 2), _FROUDES) * character.gravity * character.pendulum)
        slack = np.maximum(aim / np.maximum(keyed, _PAUSE * self.walker.easy_cycle.speed), 1)
        return list((keyed * (slack ** min(hurry, 1) if hurry > 0 else math.exp(hurry))).tolist())

    def _stations(self, covered: Array) -> Array:
        """Return the stations for these distances, eased once for changes of pace and once for changes of ground."""
        radius = EASING * self.walker.cycle_frames
        stations = smooth(self.way.station_at(smooth(covered, radius)), radius)
        return np.append(self.way.station_at(covered[0]), stations[1:])

    def _check_size(self, frames: float) -> None:
        check_size(self.walker.legs, len(self.walker.character.skeleton.names), frames)
