"""Many bodies walk their lanes at once, and keep out of each other's way.

A few times a second each one imagines the next seconds for several choices of side and pace. It takes the choice that
gets on best without meeting a barrier or what the others intend. They decide at different moments, so two never mirror
each other. Whoever has waited long goes first if it is ahead, and the others make way. So nobody is stuck for good.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...math import Array
from ...math.curves import arc_lengths, at, index_of
from ...math.filters import running_max, smooth
from ...work import Work
from ..ways.bodies import Capsule, between_lines, direction, in_space, on_map
from ..ways.survey import CELL, Survey
from .passages import Passage

# All tuned. Lengths are in leg lengths, and times in cycles of an easy walk.
_TICK = 0.1  # between two moves
_THINKING = 0.35  # between two decisions of one body
_FORESIGHT = np.array([0.2, 0.25, 0.3, 0.4, 0.45, 0.5, 0.6])  # the steps in which it imagines what is to come
_SLOW_TO_PASS = 1.4  # times as long as it takes to go its own length, that the last of those cycles last at least
_URGENCY = np.array([1.5, 1.5, 1.3, 1.0, 0.8, 0.55, 0.35])  # how much a meeting in each of those matters
_NEIGHBOURS = 7  # that each body heeds
COMFORT = 0.38  # that it likes to have between itself and another
_TOUCH = 0.15  # that it is held to, which leaves room for swaying and for the smoothing
_LOOK_AHEAD = (1.3, 0.8)  # the least length and time to the place on its lane that it heads for
_LEAST_WARNING = 0.5  # to that place, where barriers bring it nearer
_OFF_WALLS = 0.12  # that it likes to keep from a barrier
_BRUSH = 0.05  # of its radius, that its outline may be in one, since a body does not fill that
_HIDDEN = 0.55  # of its radius; a barrier that would come so far into it on the way there hides that place
_LOOKS_BACK = 16  # half leg lengths by which it then aims less far
_NARROW = 0.8  # beside a body, which is too little for another
_HEADWAY = 0.45  # that one in a queue leaves to the one before it
_QUEUE = 3.0  # body lengths before a narrow place, within which going beside the lane is no progress
_SIDES = (0.0, -0.3, 0.3, -0.65, 0.65, -1.1, 1.1, -1.8, 1.8, -3.0, 3.0)  # body widths left of the lane
_PACES = (1.0, 0.65, 0.3)  # shares of the speed that it wants
_HURRY = 1.25  # the same, to get out of somebody's way
_BACKING = -0.35  # of its own speed, at which it steps back
_ESCAPE = 0.7  # of its own speed, at which one that was standing walks out of the way
_GIVING_WAY = 0.18  # of an easy speed, at which each of four pushes may move a body that touches
_IN_A_TURN = 0.3  # of its speed, that a body keeps while it turns round
_FASTEST = 1.25  # times its speed, that keeping its place may ask
_CATCHING_UP = 1.5  # in which one that has times to keep makes up for a lag
_PATIENCE = 1.2  # of being held up, after which it begins to press on
_GIVING_UP = 14  # in which nobody gets any farther, after which they all stay where they are
_EASING = 0.34  # each way, over which the result is smoothed, twice
_THERE = 0.03  # from the end of its lane
_SLOPE_LOSS = 0.45  # share of the speed that is lost for each unit of slope
# What a choice costs.
_DELAY = 2.0  # for getting nowhere
_ASIDE = 0.16  # for each body width off the lane
_JUMPING_THE_QUEUE = 1.2  # for each leg length off the lane before a narrow place
_KEEP_RIGHT = 0.04  # for passing on the left
_WAVERING = 0.12  # for each body width, or whole speed, by which it differs from the last choice
_OFF_THE_END = 1.5  # for each leg length beside the end of the lane
_CLOSE = 2.0  # for having no comfort left, all the time
_BUMP = 14.0  # for touching, all the time
_BARRIER = 12.0  # for being in a barrier up to the middle, all the time

_CHOICES = np.array(
    [(side, pace, 0.0) for pace in _PACES for side in _SIDES]
    + [(0.0, 0.0, 0.0)]
    + [(side, *rest) for side in (0.0, -1.1, 1.1) for rest in ((_HURRY, 0.0), (0.0, _BACKING), (0.0, _ESCAPE))]
)  # rows of a side, a pace, and a speed that is asked whatever it wants


@dataclass(frozen=True, eq=False)
class Mover:
    """Speeds and accelerations are per second."""

    body: Capsule
    lane: Array  # (points, 3)
    heading: float  # at the start
    speed: float  # that it likes
    pulls: tuple[float, float]  # acceleration and braking
    turn_rate: float  # radians
    cycle: float  # seconds of one at an easy walk
    top_speed: float = np.inf
    delay: float = 0.0  # seconds before it sets off
    survey: Survey | None = None
    stations: Array | None = None  # (points,) as in `Lane`, in a party
    party: int = -1
    slot: float = 0.0
    leash: float = np.inf  # the distance from its slot at which it would double its speed
    slowest: float = 1.0  # the share of its speed that it keeps while it waits for the rest
    due: Array | None = None  # (frames,) the station that it should be at
    in_stride: tuple[bool, bool] = (False, False)  # at the start and at the end


class Steered(NamedTuple):
    passage: Passage
    short: float  # how much of its lane it could not walk, for others in the way


class _State(NamedTuple):
    place: Array
    ahead: Array  # the heading, as a direction
    speed: Array
    gone: Array  # along the lane
    sight: Array  # the farthest place on it that no barrier hides; infinite unless the body has lost its lane


def steer(movers: Sequence[Mover], fixed: Sequence[Passage], fps: float, seed: int = 0) -> Work[list[Steered]]:
    """Return how each body gets along its lane. The `fixed` ones go their ways regardless."""
    crowd, random = _Crowd(movers, fixed, fps), np.random.default_rng(seed)
    history, every = [crowd.state], max(round(_THINKING * crowd.cycle / crowd.tick), 1)
    turns = random.permutation(len(movers))
    while not crowd.is_over():
        yield
        if len(history) % (4 * every) == 0:  # Two that decide together would otherwise always do so.
            turns = random.permutation(len(movers))
        crowd.decide(np.flatnonzero((turns + len(history)) % every == 0))
        crowd.move()
        history.append(crowd.state)
    places, aheads, _, gone, _ = map(np.array, zip(*history, strict=True))
    return [crowd.result(each, places[:, each], aheads[:, each], gone[:, each]) for each in range(len(movers))]


def _looks(mover: Mover, places: Array, floors: Array, fenced: Array, most: float) -> tuple[Array, Array]:
    """Return, along a lane, how far ahead a body may aim without cutting a corner, and how fast it may go."""
    size, samples = mover.body.leg_length, np.arange(len(places))
    spacing, least = CELL * size, _LOOK_AHEAD[0] * size
    looks = np.full(len(places), most)
    for look in np.arange(most, least, -size / 2) if mover.survey else ():
        assert mover.survey
        chords = (
            places + (at(places, samples + look / spacing) - places) * np.linspace(0, 1, int(look / spacing))[:, None]
        )
        is_cut = (mover.survey.room_at(chords, floors).min(axis=0) < mover.body.radius) & (fenced > 0)
        looks[is_cut] = max(look - size / 2, least)
    looks = smooth(-running_max(-looks, size / spacing), size / spacing)
    squares = np.where(looks < 0.99 * most, looks / (_LEAST_WARNING * mover.cycle), np.inf) ** 2
    braking = 2 * mover.pulls[1] * spacing * samples
    return looks, np.sqrt(np.minimum.accumulate((squares + braking)[::-1])[::-1] - braking)


class _Crowd:
    """Arrays have a row for each mover. Those of sizes go on with a row for each fixed body."""

    def __init__(self, movers: Sequence[Mover], fixed: Sequence[Passage], fps: float) -> None:
        def column(name: str, of: Sequence[object] = movers) -> Array:
            return np.array([getattr(each, name) for each in of])

        self.movers, self.fixed, self.fps, self.count = movers, fixed, fps, len(movers)
        bodies = [each.body for each in movers] + [each.body for each in fixed]
        self.back, self.front, self.radius = (column(name, bodies) for name in ("back", "front", "radius"))
        self.height, self.size, self.reach = (column(name, bodies) for name in ("height", "leg_length", "reach"))
        self.speed, self.turn_rate, self.delay = column("speed"), column("turn_rate"), column("delay")
        self.party, self.slot, self.leash = column("party"), column("slot"), column("leash")
        (self.push, self.brake), (begins, self.runs_on) = column("pulls").T, column("in_stride").T
        self.slowest = column("slowest")
        self.all, own = np.arange(self.count), slice(self.count)
        self.cycle = float(np.median(column("cycle")))
        self.tick = max(min(_TICK * self.cycle, float((0.7 * self.radius[own] / self.speed).min())), 0.5 / fps)
        lengths = column("length", bodies)[own]
        self.spans = _FORESIGHT * np.linspace(
            self.cycle, max(self.cycle, _SLOW_TO_PASS * np.median(lengths / self.speed)), len(_FORESIGHT)
        )
        self.width = np.maximum(2 * self.radius + COMFORT * self.size, self.reach.max() / 2)[own]
        self.look = np.maximum(_LOOK_AHEAD[0] * self.size[own], _LOOK_AHEAD[1] * self.cycle * self.speed)
        self.surveys = {
            each: column("survey") == each for each in dict.fromkeys(column("survey")) if each and each.has_barriers
        }
        self._lay_lanes()
        self.state = _State(
            np.array([on_map(each.lane[0]) for each in movers]),
            np.exp(1j * column("heading")),
            self.speed * begins,
            np.zeros(self.count),
            np.full(self.count, np.inf),
        )
        self.choice = np.tile(_CHOICES[0], (self.count, 1))
        self.time, self.held_up, self.best, self.last_gain = 0.0, np.zeros(self.count), np.zeros(self.count), 0.0
        self.done, self.done_at = np.zeros(self.count, bool), np.full(self.count, np.inf)
        self.timed = [number for number, each in enumerate(movers) if each.due is not None]
        ends = [each.last for each in fixed] + [len(each.due) for each in movers if each.due is not None]
        self.quiet = max(max(ends, default=0) / fps, float(self.delay.max()))
        frames = np.arange(int(self.quiet * fps) + 2)
        rows = [each.on(frames) for each in fixed]
        self.fixed_points = np.array([each[0] for each in rows]).reshape(len(rows), len(frames), 3).swapaxes(0, 1)
        self.fixed_headings = np.array([each[1] for each in rows]).reshape(len(rows), len(frames)).T
        self.wanted = self._wanted()

    def _lay_lanes(self) -> None:
        """Put all lanes in one table, evenly spaced and carried on straight past their ends."""
        self.spacing, rows, ends = CELL * self.size[: self.count], [], []
        for each, spacing, look in zip(self.movers, self.spacing, self.look, strict=True):
            along = arc_lengths(each.lane * (1, 1, 0))
            wanted = np.arange(0, along[-1] + 6 * look, spacing)
            index, past = index_of(along, wanted), np.maximum(wanted - along[-1], 0)
            points = at(each.lane, index)
            last = direction(on_map(each.lane[-1] - at(each.lane, index_of(along, along[-1] - look / 2))))
            places, samples = on_map(points) + last * past, np.arange(len(wanted))
            forward = direction(at(places, samples + 0.6 * look / spacing) - at(places, samples - 0.2 * look / spacing))
            slopes = np.abs(np.gradient(smooth(points[:, 2], 1 / CELL), spacing))
            ease = smooth(1 - _SLOPE_LOSS * np.minimum(running_max(slopes, 1 / CELL), 1), 1 / CELL)
            # Where the lane itself has no room, it leads over a gap or along a ledge, and it knows best.
            room = each.survey.room_at(places, points[:, 2]) if each.survey else np.full(len(past), np.inf)
            room, span = np.where(past > 0, np.inf, room), each.body.length / spacing
            fenced = 1 - running_max((room < each.body.radius / 2) * 1.0, span)
            narrow = running_max((room < each.body.radius + _NARROW * each.body.leg_length) * 1.0, _QUEUE * span / 2)
            queue = smooth(at(narrow, samples + _QUEUE * span / 2), span / 2)
            stations = (wanted - past if each.stations is None else at(each.stations, index)) + past
            looks, tops = _looks(each, places, points[:, 2], fenced, look)
            tops = tops if each.due is not None else np.minimum(tops, each.top_speed)
            rows.append((places, forward, points[:, 2], ease, fenced, stations, looks, tops, queue))
            ends.append(along[-1])
        columns = map(np.concatenate, zip(*rows, strict=True))
        (
            self.lane,
            self.forward,
            self.floor,
            self.ease,
            self.fenced,
            self.stations,
            self.looks,
            self.tops,
            self.queue,
        ) = columns
        self.rows = np.array([len(each[0]) for each in rows])
        self.first, self.end = np.cumsum(self.rows) - self.rows, np.array(ends)
        self.first_station, self.station_spacing = self.stations.min(), float(np.median(self.spacing))
        grid = np.arange(self.first_station, self.stations.max(), self.station_spacing)
        self.by_station = np.array([at(each[0], index_of(each[5], grid)) for each in rows])

    def is_over(self) -> bool:
        is_stuck = self.time > max(self.last_gain, self.quiet) + _GIVING_UP * self.cycle
        is_still = self.done.all() and not self.state.speed.any()
        return bool(is_stuck or (is_still and self.time >= self.quiet))

    def _index(self, who: Array, gone: Array) -> Array:
        return np.asarray(self.first[who] + np.minimum(np.maximum(gone / self.spacing[who], 0), self.rows[who] - 2))

    def _wanted(self) -> Array:
        """Return the speed that each wants now: its own, or what keeps it in its place or on time."""
        stations = at(self.stations, self._index(self.all, self.state.gone))
        lead, moving = stations - self.slot, (self.party >= 0) & ~self.done & (self.time > self.delay)
        counts = np.bincount(self.party + 1, moving)
        middles = np.bincount(self.party + 1, lead * moving) / np.maximum(counts, 1)
        factor = 1 + (middles[self.party + 1] - lead) * moving / self.leash
        # None dawdles in a gate, since those that it waits for are behind it.
        least = np.maximum(self.slowest, self.queue[self._index(self.all, self.state.gone).astype(int)])
        wanted = self.speed * np.clip(factor, least, _FASTEST)
        for who in self.timed:
            due = self.movers[who].due
            assert due is not None
            now, soon = at(due, (self.time + np.array([0, _CATCHING_UP * self.cycle / 4])) * self.fps)
            rate = (soon - now) / (_CATCHING_UP * self.cycle / 4)
            lag = (now - stations[who]) / (_CATCHING_UP * self.cycle)
            is_over = self.time * self.fps >= len(due)
            wanted[who] = self.speed[who] if is_over else np.clip(rate + lag, 0, _FASTEST * rate + self.speed[who] / 2)
            wanted[who] *= wanted[who] > 0.15 * self.speed[who]  # It does not creep up while the rest wait.
        return np.asarray(np.minimum(wanted, self._headway(stations) / (_HEADWAY * self.cycle)) * ~self.done)

    def _headway(self, stations: Array) -> Array:
        """Return how far each may go before a narrow place. Where two lanes merge, the one behind waits its turn."""
        free, own = np.full(self.count, np.inf), slice(self.count)
        queued = np.flatnonzero(
            (self.queue[self._index(self.all, self.state.gone).astype(int)] > 0.1) & (self.party >= 0)
        )
        leads, reach = stations + 1e-9 * self.all - (stations + 1e-9 * self.all)[queued, None], self.reach[own]
        is_ahead = (leads > 0) & (leads < 2 * (reach + reach[queued, None])) & (self.party == self.party[queued, None])
        rows, other = np.nonzero(is_ahead & ~self.done & (self.time > self.delay))
        who = queued[rows]
        coming = stations[other, None] + reach[other, None] * np.linspace(-1, 2 * _QUEUE, 24)
        index = ((coming - self.first_station) / self.station_spacing).astype(int).clip(0, self.by_station.shape[1] - 1)
        apart = np.abs(self.by_station[who[:, None], index] - self.by_station[other[:, None], index])
        merged = apart < (self.radius[who] + self.radius[other] + COMFORT * self.size[who])[:, None]
        merges = np.where(merged, coming, np.inf).min(axis=1)
        np.minimum.at(free, who, merges - reach[who] - stations[who])
        return np.maximum(free, 0)

    def _advanced(self, who: Array, state: _State, choice: Array, time: float, span: float) -> _State:
        """Return the state a little later. The body heads for a place ahead on its lane, as fast as it may."""
        place, ahead, speed, gone, sight = state
        side, pace, asked = choice.T
        here, left = self._index(who, gone).astype(int), self.end[who] - gone
        far = self._index(who, np.minimum(gone + self.looks[here], sight))
        target = at(self.lane, far) + 1j * self.forward[far.astype(int)] * side * self.width[who]
        error = np.angle((target - place) / ahead)
        going = self.wanted[who] * pace * (time >= self.delay[who])
        is_lost, willing = sight < gone + self.looks[here], going * (left > 0)
        going = np.minimum(going * self.ease[here], self.tops[here]) * np.maximum(np.cos(error), _IN_A_TURN * ~is_lost)
        braking = np.sqrt(2 * self.brake[who] * np.maximum(left - speed * span / 2, 0))
        going = np.where(self.runs_on[who], going, np.minimum(going, braking)) + asked * self.speed[who]
        later = np.minimum(np.maximum(going, speed - 1.5 * self.brake[who] * span), speed + self.push[who] * span)
        # A body that stands does not turn, and one that runs turns widely.
        most = self.turn_rate[who] * span * np.minimum((np.abs(later) + willing * is_lost) / (0.2 * self.speed[who]), 1)
        most = np.minimum(most, 2 * self.push[who] * span / np.maximum(np.abs(later), 1e-9))
        turn = np.exp(0.5j * np.minimum(np.maximum(error * min(2.5 * span / self.cycle, 1), -most), most))
        move = ahead * turn * (speed + later) / 2 * span
        gone = self._projected(who, place + move, gone, np.abs(move))
        return _State(place + move, ahead * turn * turn, later, gone, sight + np.abs(move))

    def _sight(self, place: Array, gone: Array) -> Array:
        """Return `_State.sight`. One that was pushed aside before a gate goes back to where it can see through."""
        sight, here = np.full(self.count, np.inf), self._index(self.all, gone).astype(int)
        who, step = self.all[~self.done] if self.surveys else self.all[:0], 0
        while len(who) and step < _LOOKS_BACK:
            far = gone[who] + self.looks[here[who]] - step * self.size[who] / 2
            way = at(self.lane, self._index(who, far)) - place[who]
            chords = place[who] + way * np.linspace(0, 1, int(np.abs(way / self.radius[who]).max()) + 3)[1:, None]
            depths = self._barriers(who, chords, here[who])[0]
            sight[who], step = far if step else np.inf, step + 1
            who = who[depths.max(axis=0) > _HIDDEN * self.radius[who]]
        return sight

    def _projected(self, who: Array, place: Array, gone: Array, moved: Array) -> Array:
        index = self._index(who, gone)
        gain = ((place - at(self.lane, index)) / self.forward[index.astype(int)]).real
        # In a hairpin the lane comes back to the body, which must not wait for it there.
        look = self.looks[index.astype(int)]
        is_hairpin = np.abs(at(self.lane, self._index(who, gone + look)) - place) < look / 2
        return np.asarray(gone + np.where(is_hairpin, 2 * moved, np.minimum(np.maximum(gain, -moved), 2 * moved)))

    def _barriers(self, who: Array, places: Array, index: Array, room: float = 0.0) -> tuple[Array, Array]:
        """Return how deep the body's side is in a barrier at each of these places, with `room`, and the way out."""
        depth, out = np.zeros(places.shape), np.zeros(places.shape, complex)
        for survey, own in self.surveys.items():
            nodes = survey.nodes_at(places, self.floor[index])
            away = (places - survey.barriers[nodes]) * (nodes >= 0)
            heeded = own[who] * self.fenced[index]
            depth += heeded * np.maximum(self.radius[who] + room * self.size[who] - np.abs(away), 0)
            out += heeded * direction(away)
        return depth, out

    def _everyone(self, place: Array, ahead: Array, gone: Array, times: Array) -> tuple[Array, Array, Array]:
        """Return the places, directions (times, bodies) and floors (bodies,), with the fixed bodies added."""
        points, headings = (at(each, times * self.fps) for each in (self.fixed_points, self.fixed_headings))
        floors = np.append(self.floor[self._index(self.all, gone).astype(int)], points[0, :, 2])
        # One that ends in stride has left the shot.
        floors[: self.count][self.done & self.runs_on] = np.inf
        return np.hstack([place, on_map(points)]), np.hstack([ahead, np.exp(1j * headings)]), floors

    def _share_a_storey(self, who: Array, floors: Array) -> Array:
        with np.errstate(invalid="ignore"):
            rises = floors - floors[who, None]
        return np.asarray((rises < self.height[who, None]) & (-rises < self.height))

    def decide(self, deciding: Array) -> None:
        if not len(self.fixed):
            deciding = deciding[~self.done[deciding]]
        if not len(deciding):
            return
        options = len(_CHOICES)
        who = np.append(self.all, deciding.repeat(options))
        choices = np.vstack([self.choice, np.tile(_CHOICES, (len(deciding), 1))])
        spans = self.spans
        times, states = self.time + np.append(0, np.cumsum(spans)), [_State(*(each[who] for each in self.state))]
        for time, span in zip(times.tolist(), spans.tolist(), strict=False):
            states.append(self._advanced(who, states[-1], choices, time + span / 2, span))
        place, ahead, _, gone, _ = map(np.array, zip(*states, strict=True))
        intents = self._everyone(place[:, : self.count], ahead[:, : self.count], self.state.gone, times)
        shape = len(times), len(deciding), options
        place, ahead, gone = (each[:, self.count :].reshape(shape) for each in (place, ahead, gone))
        costs = self._own_costs(deciding, place, ahead, gone) + self._meeting_costs(deciding, place, ahead, *intents)
        self.choice[deciding] = _CHOICES[costs.argmin(axis=1)]

    def _own_costs(self, deciding: Array, place: Array, ahead: Array, gone: Array) -> Array:
        """Return what each choice costs (deciding, choices) in time, in straying and at barriers."""
        who, (side, pace, asked) = deciding[:, None], _CHOICES.T
        gains = (np.minimum(gone[1:], self.end[who]) - gone[0]).mean(axis=0)
        full = np.maximum(gains[:, :1], 0.25 * self.speed[who] * self.cycle)
        costs = _DELAY * np.abs(gains[:, :1] - gains) / full + _ASIDE * np.abs(side) + _KEEP_RIGHT * (side > 0)
        costs += 0.1 * np.abs(1 - pace) + np.abs(asked) + _WAVERING * np.abs(_CHOICES - self.choice[who]).sum(axis=-1)
        index = self._index(who, gone[1:])
        astray = np.abs(place[1:] - at(self.lane, index)) * self.queue[index.astype(int)]
        costs += _JUMPING_THE_QUEUE * (astray / self.size[who]).mean(axis=0)
        ends = self._index(who, self.end[who])
        beside = np.abs(((place[-1] - at(self.lane, ends)) / self.forward[ends.astype(int)]).imag) / self.size[who]
        costs += _OFF_THE_END * beside * (gone[-1] > self.end[who] - self.size[who]) * (self.party[who] < 0)
        if self.surveys:
            # No wall may fit between two probes, and whatever comes after meeting one is no better.
            parts = int(np.clip((np.abs(np.diff(place, axis=0)) / self.radius[who]).max() / 2, 0, 5)) + 1
            steps = np.arange(1, parts * len(self.spans) + 1) / parts
            index, levers = (
                self._index(who, at(gone, steps)).astype(int),
                np.array([self.back[who] / 2, self.front[who]]),
            )
            probes = at(place, steps) + at(ahead, steps) * levers[:, None]
            depths = self._barriers(who, probes, index, _OFF_WALLS)[0].max(axis=0) / self.radius[who]
            depths = np.maximum(depths, np.maximum.accumulate(depths * (depths > 0.8))).reshape(-1, parts, *costs.shape)
            costs += _BARRIER * np.tensordot(_URGENCY / _URGENCY.sum(), depths.max(axis=1), 1) * self._deference(who)
        return np.asarray(costs)

    def _deference(self, who: Array) -> Array:
        return np.asarray(np.exp(-np.maximum(self.held_up[who] / (_PATIENCE * self.cycle) - 1, 0)))

    def _ranks(self) -> Array:
        """Return who goes first: the one that is farther on. Those that stand for good outrank all."""
        stations = at(self.stations, self._index(self.all, self.state.gone))
        return np.append(np.where(self.done, np.inf, stations + 1e-9 * self.all), np.full(len(self.fixed), np.inf))

    def _meeting_costs(
        self, deciding: Array, place: Array, ahead: Array, places: Array, aheads: Array, floors: Array
    ) -> Array:
        """Return what each choice costs (deciding, choices) for coming near to what the others intend."""
        apart = np.abs(places[:, None] - place[:, :, :1]).min(axis=0) - self.reach
        apart = np.minimum(apart, np.abs(places - place[0, :, :1, None]).min(axis=1) - self.reach)
        apart[~self._share_a_storey(deciding, floors)] = apart[np.arange(len(deciding)), deciding] = np.inf
        near = np.argsort(apart, axis=1, kind="stable")[:, :_NEIGHBOURS]
        is_near = np.take_along_axis(apart, near, 1) < (self.reach[deciding] + 3 * self.width[deciding])[:, None]
        rows, columns = np.nonzero(is_near)
        who, other = deciding[rows], near[rows, columns]
        offsets, own, theirs = place[:, rows] - places[:, other, None], ahead[1:, rows], aheads[1:, other, None]
        # Each step is tested where the two come nearest in it, since runners pass each other within one.
        moves = np.diff(offsets, axis=0)
        shares = np.clip(-(offsets[:-1] * moves.conj()).real / (np.abs(moves) ** 2 + 1e-30), 0, 1)
        shares = np.where(np.abs(moves) > self.width[who, None], np.maximum(shares, 0.2), 1)
        gaps = self._gaps(who[:, None], offsets[:-1] + moves * shares, own, other[:, None], theirs)[0]
        size = np.minimum(self.size[who], self.size[other])[:, None]
        pains = _CLOSE * np.clip((COMFORT - gaps / size) / (COMFORT - _TOUCH), 0, 1) ** 2
        pains += _BUMP * np.clip((_TOUCH - gaps / size) / COMFORT, 0, 1.5)
        ranks = self._ranks()
        weights = np.where(ranks[other] >= ranks[who], 1, self._deference(who))
        # One that has arrived stays put, unless somebody comes who will not go round it.
        weights *= ~self.done[who] | (other >= self.count)
        costs = np.zeros(place.shape[1:])
        np.add.at(costs, rows, np.tensordot(_URGENCY / _URGENCY.sum(), pains, 1) * weights[:, None])
        return costs

    def _gaps(self, who: Array, offset: Array, ahead: Array, other: Array, theirs: Array) -> tuple[Array, Array, Array]:
        """Return the room between pairs, the way from the other to the first, and how far ahead on that it ends."""
        spans = self.front - self.back
        way, share = between_lines(
            offset + ahead * self.back[who], ahead * spans[who], theirs * self.back[other], theirs * spans[other]
        )
        return np.abs(way) - self.radius[who] - self.radius[other], way, self.back[who] + share * spans[who]

    def move(self) -> None:
        before = self.state
        state = self._advanced(self.all, before, self.choice, self.time + self.tick / 2, self.tick)
        self.time += self.tick
        place, ahead, is_beside_one_done = self._parted(state)
        gone = self._projected(self.all, place, state.gone, np.abs(place - state.place))
        self.state = _State(place, ahead, state.speed, gone, self._sight(place, gone))
        is_held = ((gone - before.gone) / self.tick < 0.2 * self.wanted) & (self.time > self.delay) & (self.wanted > 0)
        self.held_up = np.where(is_held, self.held_up + self.tick, np.maximum(self.held_up - 2 * self.tick, 0))
        size, left = self.size[: self.count], self.end - gone
        if (gone > self.best + size / 2).any():
            self.best, self.last_gain = np.maximum(self.best, gone), self.time
        # Whoever finds the end taken makes do with a place near it, and with one farther off the longer it waits.
        slack = np.maximum(self.held_up - _PATIENCE * self.cycle / 2, 0) * 2 * self.speed * is_beside_one_done
        self.done_at[~self.done & (left < _THERE * size + slack)] = self.time
        self.done = np.isfinite(self.done_at)
        self.choice[self.done & (self.choice[:, 2] * len(self.fixed) == 0)] = _CHOICES[0]
        self.wanted = self._wanted()

    def _parted(self, state: _State) -> tuple[Array, Array, Array]:
        """Return places and directions with overlaps pushed apart, and whether each is near one that stands."""
        times = np.array([self.time])
        (places,), (aheads,), floors = self._everyone(state.place[None], state.ahead[None], state.gone, times)
        reach = self.reach + COMFORT * self.size
        is_near = (np.abs(places - state.place[:, None]) < reach + reach[self.all, None] + self.size) & (
            np.arange(len(places)) != self.all[:, None]
        )
        who, other = np.nonzero(is_near & self._share_a_storey(self.all, floors))
        ranks, size = self._ranks(), np.minimum(self.size[who], self.size[other])
        shares = np.where(ranks[other] > ranks[who], 0.8, 0.2)
        shares = np.where(self.done[who], 1.0 * (other >= self.count), np.where(np.isinf(ranks[other]), 1.0, shares))
        index, own = self._index(self.all, state.gone).astype(int), slice(self.count)
        levers, most = (
            np.array([self.back[own], self.front[own]]),
            _GIVING_WAY * np.minimum(self.speed, self.size[own] / self.cycle) * self.tick,
        )
        for _ in range(4):
            gaps, way, lever = self._gaps(who, places[who] - places[other], aheads[who], other, aheads[other])
            way = np.where(np.abs(way) > 1e-6 * size, way, places[who] - places[other] + 1e-6 * size * (who - other))
            pushes = direction(way) * np.maximum(_TOUCH * size - gaps, 0) * shares
            depth, out = self._barriers(self.all, places[own] + aheads[own] * levers, index, _OFF_WALLS)
            pushes, lever = np.append(pushes, 0.5 * 0.5 * depth * out * ~self.done), np.append(lever, levers)
            if not pushes.any():
                break
            whose = np.concatenate([who, self.all, self.all])
            total = np.bincount(whose, pushes.real) + 1j * np.bincount(whose, pushes.imag)
            torque = np.bincount(whose, lever * (pushes / aheads[whose]).imag) / self.reach[own] ** 2
            places[own] += direction(total) * np.minimum(np.abs(total), most)
            aheads[own] *= np.exp(1j * np.clip(torque, -most / self.reach[own], most / self.reach[own]))
        for probe in (*levers, 0) if self.surveys else ():  # However hard it is pushed, it stays out of barriers.
            depth, out = self._barriers(self.all, places[own] + aheads[own] * probe, index)
            places[own] += np.clip(depth - _BRUSH * self.radius[own], 0, self.speed * self.tick) * out * ~self.done
        later = at(self.fixed_points, np.array(self.quiet * self.fps))
        stands = np.append(self.done, np.abs(on_map(later) - places[self.count :]) < self.size[self.count :] / 2)
        return places[own], aheads[own], np.bincount(who, stands[other], self.count) > 0

    def result(self, who: int, places: Array, aheads: Array, gone: Array) -> Steered:
        """Return one body's ticks as smooth frames, up to its last move."""
        mover, radius = self.movers[who], _EASING * self.cycle * self.fps
        floors = at(self.floor, self._index(np.array(who), gone))
        ticks = np.column_stack([in_space(places, floors), np.unwrap(np.angle(aheads))])
        if mover.in_stride[1]:  # A party leaves the shot together.
            together = self.party == mover.party if mover.party >= 0 else self.all == who
            ticks = ticks[: max(round(min(self.done_at[together].min(), self.time) / self.tick), 2) + 1]
        frames = at(ticks, np.arange(int((len(ticks) - 1) * self.tick * self.fps) + 2) / self.fps / self.tick)
        margin = 2 * int(radius) + 2
        for end, runs in enumerate(mover.in_stride):
            widths = (margin * (1 - end), margin * end), (0, 0)
            frames = (
                np.pad(frames[: len(frames) - end * runs], widths, "reflect", reflect_type="odd")
                if runs
                else np.pad(frames, widths, "edge")
            )
        frames = smooth(smooth(frames, radius), radius)[margin : len(frames) - margin * mover.in_stride[1]]
        moves = np.abs(np.diff(frames, axis=0) / (*[mover.body.leg_length] * 3, 1)).max(axis=1)
        frames = frames[: np.flatnonzero(moves > 1e-5).max(initial=0) + 2]
        short = 0.0 if self.done[who] else float(self.end[who] - gone[-1])
        return Steered(Passage(mover.body, frames[:, :3], frames[:, 3]), short)
