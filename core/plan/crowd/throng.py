"""The bodies of a crowd at one moment: how they move on, keep their places, queue and are held apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...math import Array
from ...math.curves import at
from ..ways.bodies import between_lines, direction, on_map
from .movers import QUEUE, LaneTable, Mover
from .passages import Passage

# All tuned. Lengths are in leg lengths, and times in cycles of an easy walk.
_TICK = 0.1  # between two moves
COMFORT = 0.38  # that it likes to have between itself and another
TOUCH = 0.15  # that it is held to, which leaves room for swaying and for the smoothing
OFF_WALLS = 0.12  # that it likes to keep from a barrier
_BRUSH = 0.05  # of its radius, that its outline may be in one, since a body does not fill that
_HIDDEN = 0.55  # of its radius; a barrier that would come so far into it on the way there hides that place
_LOOKS_BACK = 16  # half leg lengths by which it then aims less far
_HEADWAY = 0.45  # that one in a queue leaves to the one before it
_GIVING_WAY = 0.18  # of an easy speed, at which each of four pushes may move a body that touches
_IN_A_TURN = 0.3  # of its speed, that a body keeps while it turns round
_FASTEST = 1.25  # times its speed, that keeping its place may ask
_CATCHING_UP = 1.5  # in which one that has times to keep makes up for a lag
PATIENCE = 1.2  # of being held up, after which it begins to press on
_GIVING_UP = 14  # in which nobody gets any farther, after which they all stay where they are
_THERE = 0.03  # from the end of its lane
_WALL_PUSH = 0.25  # share of its depth in the room by a barrier, by which each push moves it out
_YIELDING = 0.8  # share of an overlap that the one behind gives way for
_LONGEST_MOVE = 0.7  # of its radius in one tick, so that no body can step through a wall
_CRAWL = 0.2  # of its speed; a slower body is held up, and hardly turns
_STEERING = 2.5  # the rate, for each cycle, at which it turns toward where it aims

STRAIGHT_ON = (0.0, 1.0, 0.0)  # the choice of a body that has nothing in its way


class CrowdState(NamedTuple):
    place: Array
    ahead: Array  # the heading, as a direction
    speed: Array
    gone: Array  # along the lane
    sight: Array  # the farthest place on it that no barrier hides; infinite unless the body has lost its lane


class Throng:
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
        self.tick = max(
            min(_TICK * self.cycle, float((_LONGEST_MOVE * self.radius[own] / self.speed).min())), 0.5 / fps
        )
        self.passing_time = float(np.median(column("length", bodies)[own] / self.speed))
        self.width = np.maximum(2 * self.radius + COMFORT * self.size, self.reach.max() / 2)[own]
        self.surveys = {
            each: column("survey") == each for each in dict.fromkeys(column("survey")) if each and each.has_barriers
        }
        self.lanes = LaneTable(movers, self.cycle)
        self.state = CrowdState(
            np.array([on_map(each.lane[0]) for each in movers]),
            np.exp(1j * column("heading")),
            self.speed * begins,
            np.zeros(self.count),
            np.full(self.count, np.inf),
        )
        # Rows of a side, a pace, and a speed that is asked whatever it wants.
        self.choice = np.tile(STRAIGHT_ON, (self.count, 1))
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

    def is_over(self) -> bool:
        is_stuck = self.time > max(self.last_gain, self.quiet) + _GIVING_UP * self.cycle
        is_still = self.done.all() and not self.state.speed.any()
        return bool(is_stuck or (is_still and self.time >= self.quiet))

    def _wanted(self) -> Array:
        """Return the speed that each wants now: its own, or what keeps it in its place or on time."""
        index = self.lanes.index(self.all, self.state.gone)
        stations, queue = at(self.lanes.stations, index), self.lanes.queue[index.astype(int)]
        lead, moving = stations - self.slot, (self.party >= 0) & ~self.done & (self.time > self.delay)
        counts = np.bincount(self.party + 1, moving)
        middles = np.bincount(self.party + 1, lead * moving) / np.maximum(counts, 1)
        factor = 1 + (middles[self.party + 1] - lead) * moving / self.leash
        # None dawdles in a gate, since those that it waits for are behind it.
        wanted = self.speed * np.clip(factor, np.maximum(self.slowest, queue), _FASTEST)
        for who in self.timed:
            due = self.movers[who].due
            assert due is not None
            now, soon = at(due, (self.time + np.array([0, _CATCHING_UP * self.cycle / 4])) * self.fps)
            rate = (soon - now) / (_CATCHING_UP * self.cycle / 4)
            lag = (now - stations[who]) / (_CATCHING_UP * self.cycle)
            is_over = self.time * self.fps >= len(due)
            wanted[who] = self.speed[who] if is_over else np.clip(rate + lag, 0, _FASTEST * rate + self.speed[who] / 2)
            wanted[who] *= wanted[who] > 0.15 * self.speed[who]  # It does not creep up while the rest wait.
        return np.asarray(np.minimum(wanted, self._headway(stations, queue) / (_HEADWAY * self.cycle)) * ~self.done)

    def _headway(self, stations: Array, queue: Array) -> Array:
        """Return how far each may go before a narrow place. Where two lanes merge, the one behind waits its turn."""
        free, own = np.full(self.count, np.inf), slice(self.count)
        queued = np.flatnonzero((queue > 0.1) & (self.party >= 0))
        leads, reach = stations + 1e-9 * self.all - (stations + 1e-9 * self.all)[queued, None], self.reach[own]
        is_ahead = (leads > 0) & (leads < 2 * (reach + reach[queued, None])) & (self.party == self.party[queued, None])
        rows, other = np.nonzero(is_ahead & ~self.done & (self.time > self.delay))
        who = queued[rows]
        coming = stations[other, None] + reach[other, None] * np.linspace(-1, 2 * QUEUE, 24)
        index = ((coming - self.lanes.first_station) / self.lanes.station_spacing).astype(int)
        index = index.clip(0, self.lanes.by_station.shape[1] - 1)
        apart = np.abs(self.lanes.by_station[who[:, None], index] - self.lanes.by_station[other[:, None], index])
        merged = apart < (self.radius[who] + self.radius[other] + COMFORT * self.size[who])[:, None]
        merges = np.where(merged, coming, np.inf).min(axis=1)
        np.minimum.at(free, who, merges - reach[who] - stations[who])
        return np.maximum(free, 0)

    def advanced(self, who: Array, state: CrowdState, choice: Array, time: float, span: float) -> CrowdState:
        """Return the state a little later. The body heads for a place ahead on its lane, as fast as it may."""
        place, ahead, speed, gone, sight = state
        side, pace, asked = choice.T
        here, left = self.lanes.index(who, gone).astype(int), self.lanes.end[who] - gone
        far = self.lanes.index(who, np.minimum(gone + self.lanes.looks[here], sight))
        target = at(self.lanes.places, far) + 1j * self.lanes.forward[far.astype(int)] * side * self.width[who]
        error = np.angle((target - place) / ahead)
        going = self.wanted[who] * pace * (time >= self.delay[who])
        is_lost, willing = sight < gone + self.lanes.looks[here], going * (left > 0)
        going = np.minimum(going * self.lanes.ease[here], self.lanes.tops[here]) * np.maximum(
            np.cos(error), _IN_A_TURN * ~is_lost
        )
        braking = np.sqrt(2 * self.brake[who] * np.maximum(left - speed * span / 2, 0))
        going = np.where(self.runs_on[who], going, np.minimum(going, braking)) + asked * self.speed[who]
        later = np.minimum(np.maximum(going, speed - 1.5 * self.brake[who] * span), speed + self.push[who] * span)
        # A body that stands does not turn, and one that runs turns widely.
        most = (
            self.turn_rate[who] * span * np.minimum((np.abs(later) + willing * is_lost) / (_CRAWL * self.speed[who]), 1)
        )
        most = np.minimum(most, 2 * self.push[who] * span / np.maximum(np.abs(later), 1e-9))
        turn = np.exp(0.5j * np.minimum(np.maximum(error * min(_STEERING * span / self.cycle, 1), -most), most))
        move = ahead * turn * (speed + later) / 2 * span
        gone = self._projected(who, place + move, gone, np.abs(move))
        return CrowdState(place + move, ahead * turn * turn, later, gone, sight + np.abs(move))

    def _sight(self, place: Array, gone: Array) -> Array:
        """Return `CrowdState.sight`. One that was pushed aside before a gate goes back to where it can see through."""
        sight, here = np.full(self.count, np.inf), self.lanes.index(self.all, gone).astype(int)
        who, step = self.all[~self.done] if self.surveys else self.all[:0], 0
        while len(who) and step < _LOOKS_BACK:
            far = gone[who] + self.lanes.looks[here[who]] - step * self.size[who] / 2
            way = at(self.lanes.places, self.lanes.index(who, far)) - place[who]
            chords = place[who] + way * np.linspace(0, 1, int(np.abs(way / self.radius[who]).max()) + 3)[1:, None]
            depths = self.barriers(who, chords, here[who])[0]
            sight[who], step = far if step else np.inf, step + 1
            who = who[depths.max(axis=0) > _HIDDEN * self.radius[who]]
        return sight

    def _projected(self, who: Array, place: Array, gone: Array, moved: Array) -> Array:
        index = self.lanes.index(who, gone)
        gain = ((place - at(self.lanes.places, index)) / self.lanes.forward[index.astype(int)]).real
        # In a hairpin the lane comes back to the body, which must not wait for it there.
        look = self.lanes.looks[index.astype(int)]
        is_hairpin = np.abs(at(self.lanes.places, self.lanes.index(who, gone + look)) - place) < look / 2
        return np.asarray(gone + np.where(is_hairpin, 2 * moved, np.minimum(np.maximum(gain, -moved), 2 * moved)))

    def barriers(self, who: Array, places: Array, index: Array, room: float = 0.0) -> tuple[Array, Array]:
        """Return how deep the body's side is in a barrier at each of these places, with `room`, and the way out."""
        depth, out = np.zeros(places.shape), np.zeros(places.shape, complex)
        for survey, own in self.surveys.items():
            nodes = survey.nodes_at(places, self.lanes.floor[index])
            away = (places - survey.barriers[nodes]) * (nodes >= 0)
            heeded = own[who] * self.lanes.fenced[index]
            depth += heeded * np.maximum(self.radius[who] + room * self.size[who] - np.abs(away), 0)
            out += heeded * direction(away)
        return depth, out

    def everyone(self, place: Array, ahead: Array, gone: Array, times: Array) -> tuple[Array, Array, Array]:
        """Return the places, directions (times, bodies) and floors (bodies,), with the fixed bodies added."""
        points, headings = (at(each, times * self.fps) for each in (self.fixed_points, self.fixed_headings))
        floors = np.append(self.lanes.floor[self.lanes.index(self.all, gone).astype(int)], points[0, :, 2])
        # One that ends in stride has left the shot.
        floors[: self.count][self.done & self.runs_on] = np.inf
        return np.hstack([place, on_map(points)]), np.hstack([ahead, np.exp(1j * headings)]), floors

    def share_a_storey(self, who: Array, floors: Array) -> Array:
        with np.errstate(invalid="ignore"):
            rises = floors - floors[who, None]
        return np.asarray((rises < self.height[who, None]) & (-rises < self.height))

    def ranks(self) -> Array:
        """Return who goes first: the one that is farther on. Those that stand for good outrank all."""
        stations = at(self.lanes.stations, self.lanes.index(self.all, self.state.gone))
        return np.append(np.where(self.done, np.inf, stations + 1e-9 * self.all), np.full(len(self.fixed), np.inf))

    def gaps(self, who: Array, offset: Array, ahead: Array, other: Array, theirs: Array) -> tuple[Array, Array, Array]:
        """Return the room between pairs, the way from the other to the first, and how far ahead on that it ends."""
        spans = self.front - self.back
        way, share = between_lines(
            offset + ahead * self.back[who], ahead * spans[who], theirs * self.back[other], theirs * spans[other]
        )
        return np.abs(way) - self.radius[who] - self.radius[other], way, self.back[who] + share * spans[who]

    def move(self) -> None:
        before = self.state
        state = self.advanced(self.all, before, self.choice, self.time + self.tick / 2, self.tick)
        self.time += self.tick
        place, ahead, is_beside_one_done = self._parted(state)
        gone = self._projected(self.all, place, state.gone, np.abs(place - state.place))
        self.state = CrowdState(place, ahead, state.speed, gone, self._sight(place, gone))
        is_held = (
            ((gone - before.gone) / self.tick < _CRAWL * self.wanted) & (self.time > self.delay) & (self.wanted > 0)
        )
        self.held_up = np.where(is_held, self.held_up + self.tick, np.maximum(self.held_up - 2 * self.tick, 0))
        size, left = self.size[: self.count], self.lanes.end - gone
        if (gone > self.best + size / 2).any():
            self.best, self.last_gain = np.maximum(self.best, gone), self.time
        # Whoever finds the end taken makes do with a place near it, and with one farther off the longer it waits.
        slack = np.maximum(self.held_up - PATIENCE * self.cycle / 2, 0) * 2 * self.speed * is_beside_one_done
        self.done_at[~self.done & (left < _THERE * size + slack)] = self.time
        self.done = np.isfinite(self.done_at)
        self.choice[self.done & (self.choice[:, 2] * len(self.fixed) == 0)] = STRAIGHT_ON
        self.wanted = self._wanted()

    def _parted(self, state: CrowdState) -> tuple[Array, Array, Array]:
        """Return places and directions with overlaps pushed apart, and whether each is near one that stands."""
        times = np.array([self.time])
        (places,), (aheads,), floors = self.everyone(state.place[None], state.ahead[None], state.gone, times)
        reach = self.reach + COMFORT * self.size
        is_near = np.abs(places - state.place[:, None]) < reach + reach[self.all, None] + self.size
        np.fill_diagonal(is_near, False)
        who, other = np.nonzero(is_near & self.share_a_storey(self.all, floors))
        ranks, size = self.ranks(), np.minimum(self.size[who], self.size[other])
        shares = np.where(ranks[other] > ranks[who], _YIELDING, 1 - _YIELDING)
        shares = np.where(self.done[who], 1.0 * (other >= self.count), np.where(np.isinf(ranks[other]), 1.0, shares))
        index, own = self.lanes.index(self.all, state.gone).astype(int), slice(self.count)
        levers = np.array([self.back[own], self.front[own]])
        most = _GIVING_WAY * np.minimum(self.speed, self.size[own] / self.cycle) * self.tick
        for _ in range(4):
            gaps, way, lever = self.gaps(who, places[who] - places[other], aheads[who], other, aheads[other])
            way = np.where(np.abs(way) > 1e-6 * size, way, places[who] - places[other] + 1e-6 * size * (who - other))
            pushes = direction(way) * np.maximum(TOUCH * size - gaps, 0) * shares
            depth, out = self.barriers(self.all, places[own] + aheads[own] * levers, index, OFF_WALLS)
            pushes, lever = np.append(pushes, _WALL_PUSH * depth * out * ~self.done), np.append(lever, levers)
            if not pushes.any():
                break
            whose = np.concatenate([who, self.all, self.all])
            total = np.bincount(whose, pushes.real) + 1j * np.bincount(whose, pushes.imag)
            torque = np.bincount(whose, lever * (pushes / aheads[whose]).imag) / self.reach[own] ** 2
            places[own] += direction(total) * np.minimum(np.abs(total), most)
            aheads[own] *= np.exp(1j * np.clip(torque, -most / self.reach[own], most / self.reach[own]))
        for probe in (*levers, 0) if self.surveys else ():  # However hard it is pushed, it stays out of barriers.
            depth, out = self.barriers(self.all, places[own] + aheads[own] * probe, index)
            places[own] += np.clip(depth - _BRUSH * self.radius[own], 0, self.speed * self.tick) * out * ~self.done
        later = at(self.fixed_points, np.array(self.quiet * self.fps))
        stands = np.append(self.done, np.abs(on_map(later) - places[self.count :]) < self.size[self.count :] / 2)
        return places[own], aheads[own], np.bincount(who, stands[other], self.count) > 0
