"""A jump as seven key moments, and how the body and the feet move between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..math import Array, Values, Z, rotate, smoothstep
from ..math.curves import through_keys
from ..rig.character import Character


class _TuckTimes(NamedTuple):
    """Shares of a foot's time in the air."""

    trails_until: float
    tucked_at: float
    held_until: float


# All tuned.
_BLEND_SHARE = 0.7  # share of the crouch in which the jump blends in, and of the recovery in which it blends out
_DEEPEST_TUCK = 0.5  # the most that a foot is drawn up, as a share of the standing leg
_TUCK_FOLD = 0.7  # a tuck uses at most this share of how far the leg can fold
_FORE_FOLD = 1.25  # times both of those, for a foreleg, whose foot curls back under the elbow and does not hang
_TUCK_TIME = 2.1  # in the air that a full tuck needs, in swings of a pendulum as long as the leg over 2 pi
_HANGING_FOOT = 0.25  # foot lengths; a hanging foot lifts its ankle this far, so the tuck is that much less
_SPRAWLED_TUCK = 0.1  # leg lengths that a sprawled foot rises in the air
_SPRAWLED_SPREAD = 0.08  # share added to a sprawled foot's distance from its hip in the air
_TUCK_LEAD = 0.08  # leg lengths that a tucked foot moves forward, in a jump forward from a stand
_LANDING_LEG_LEAD = 0.34  # leg lengths that it moves forward in a running jump, on a leg that lands first
_PUSHING_LEG_LEAD = -0.3  # the same on a leg that pushed off, which trails behind
_STILL_TRAILING = 0.1  # share of the way to its tuck that a foot has gone when it stops trailing
_BIPED_TUCK = _TuckTimes(trails_until=0.12, tucked_at=0.48, held_until=0.56)  # also for sprawled legs
_FORE_TUCK = _TuckTimes(trails_until=0.05, tucked_at=0.3, held_until=0.55)
_HIND_TUCK = _TuckTimes(trails_until=0.24, tucked_at=0.58, held_until=0.74)
# A running jump's are shares of the flight, which a leg that lands first has lifted before.
_LANDING_LEG_TUCK = _TuckTimes(trails_until=0.0, tucked_at=0.2, held_until=0.3)
_PUSHING_LEG_TUCK = _TuckTimes(trails_until=0.3, tucked_at=0.85, held_until=0.92)
FORE_LEAP = _TuckTimes(trails_until=0.0, tucked_at=0.06, held_until=0.58)  # on four legs
HIND_LEAP = _TuckTimes(trails_until=0.08, tucked_at=0.52, held_until=0.92)
_FOLDED_LEADS = (0.0, -0.68)  # in place of those two leads on four legs: the forelegs fold, and the hind ones trail


class Moment(IntEnum):
    BEGIN = 0
    CROUCHED = 1
    LIFT = 2  # the last foot leaves the ground
    MIDDLE = 3
    LAND = 4  # the first foot is back
    ABSORBED = 5
    END = 6


@dataclass(frozen=True, eq=False)
class Flight:
    """One jump. From `lift` to `land` no foot is down, and the trajectory and the hips fall freely."""

    moments: Array  # (7,) seconds, by `Moment`
    rises: Array  # (7,) how much higher the hips are over the trajectory than when standing
    pitches: Array  # (7,) radians, nose up, of a body on several rows of legs
    launch: Array  # (3,) the trajectory's velocity at `lift`, in creature space
    gravity: float
    effort: float  # near 0 for a skip, and 1 for a full jump
    floors: Array  # (2, legs) the ground's height over each home, before and after
    running: bool = False  # taken in stride, and not from a stand

    @property
    def lift(self) -> float:
        return float(self.moments[Moment.LIFT])

    @property
    def land(self) -> float:
        return float(self.moments[Moment.LAND])

    @property
    def forward(self) -> float:
        """How much of the launch is forward: 0 straight up, and 1 at 45 degrees or flatter."""
        return float(np.clip(self.launch[0] / self.launch[2], -1, 1))

    def keyed(self, times: Values, values: Array | Sequence[float]) -> Array:
        """Return a smooth curve through a value for each `Moment`."""
        return through_keys(times, self.moments, np.asarray(values))

    def share(self, times: Values) -> Array:
        """Return how much of the time in the air has passed."""
        return np.asarray(np.clip((times - self.lift) / (self.land - self.lift), 0, 1))

    def weight(self, times: Values) -> Array:
        """Return how far the jump, and not the gait, moves the body."""
        begin, crouched, *_, absorbed, end = self.moments
        rising = smoothstep(times, begin, begin + _BLEND_SHARE * (crouched - begin))
        return rising * smoothstep(times, end, end - _BLEND_SHARE * (end - absorbed))

    def floor(self, times: Array) -> Array:
        """Return `floors` at these times (times, legs)."""
        return self.floors[0] + np.outer(self.share(times), self.floors[1] - self.floors[0])

    def arc(self, times: Values) -> Array:
        """Return how far the trajectory has risen since the jump began."""
        seconds = self.share(times) * (self.land - self.lift)
        return np.asarray(seconds * (self.launch[2] - self.gravity * seconds / 2))

    def rise(self, times: Values) -> Array:
        """Return `rises` at any time. The legs bring the body to the arc's speed, and take it out again."""
        seconds, rates = self.land - self.lift, np.zeros(len(Moment))
        before, after = self.rises[Moment.LIFT], self.rises[Moment.LAND]
        rates[[Moment.LIFT, Moment.LAND]] = self.launch[2] - (0, self.gravity * seconds) + (after - before) / seconds
        flying = (times > self.lift) & (times < self.land)
        pushed = through_keys(times, self.moments, self.rises, rates)
        return np.where(flying, before + (after - before) * self.share(times), pushed)


def jump_weight(flights: Sequence[Flight], times: Array) -> Array:
    return sum((flight.weight(times) for flight in flights), np.zeros(len(times)))


def foot_moments(character: Character, flight: Flight, leg: int, span: Array) -> Array:
    """Return the seconds (5,) at which a foot lifts, stops trailing, is tucked, lets go and lands.

    `span` has the first and the last.
    """
    if not flight.running:
        shares = _FORE_TUCK if character.hips[leg, 0] > character.hips[:, 0].mean() else _HIND_TUCK
        shares = _BIPED_TUCK if character.backbone.one_row or character.sprawled[leg] else shares
        return np.asarray(span[0] + np.array([0, *shares, 1]) * np.ptp(span))
    leads = _lands_first(flight, span)
    pair = (_LANDING_LEG_TUCK, _PUSHING_LEG_TUCK) if character.is_biped else (FORE_LEAP, HIND_LEAP)
    moments = flight.lift + np.multiply(pair[not leads], flight.land - flight.lift)
    if leads:
        moments[0] = span[0] + _BIPED_TUCK.trails_until * (flight.lift - span[0])
    return np.array([span[0], *moments, span[1]])


def tuck_depth(character: Character, leg: int) -> float:
    """Return how far an upright leg draws its sole up in a full jump."""
    model = character.legs[leg]
    fold = min(_DEEPEST_TUCK * model.chord, _TUCK_FOLD * min(model.chord - model.min_reach, model.hip[2]))
    if len(character.legs) == 4 and character.ranks[leg] == 0 and len(model.lengths) > 2:
        return float(_FORE_FOLD * fold)
    return float(max(fold - _HANGING_FOOT * character.foot_sizes[leg, 0] * character.has_foot[leg], fold / 2))


def flying_sole(
    character: Character, flight: Flight, leg: int, span: Array, ends: Array, body: Array, times: Array
) -> Array:
    """Return a sole from its hip (n, 3) at these times in the air: it trails, tucks and reaches.

    `ends` (2, 3) are the sole from the hip as it lifts and as it lands, at the seconds `span` (2,).
    `body` is the trunk's rotation between.
    """
    model = character.legs[leg]
    tucked = model.home - model.hip
    if model.sprawled:
        tucked = tucked * (1 + _SPRAWLED_SPREAD, 1 + _SPRAWLED_SPREAD, 1) + Z * _SPRAWLED_TUCK * model.length
    else:
        lead = _TUCK_LEAD * flight.forward
        if flight.running:
            leads = (_LANDING_LEG_LEAD, _PUSHING_LEG_LEAD) if character.is_biped else _FOLDED_LEADS
            lead = leads[not _lands_first(flight, span)]
        # In a short flight a full tuck would be a snatch.
        leisure = min(np.ptp(span) ** 2 * flight.gravity / (_TUCK_TIME**2 * character.pendulum), 1)
        tucked = tucked + flight.effort * np.array([lead * model.length, 0, leisure * tuck_depth(character, leg)])
    tucked = rotate(body, tucked)
    keys = np.array([ends[0], ends[0] + _STILL_TRAILING * (tucked - ends[0]), tucked, tucked, ends[1]])
    return through_keys(times, foot_moments(character, flight, leg, span), keys)


def _lands_first(flight: Flight, span: Array) -> bool:
    return bool(flight.lift - span[0] > span[1] - flight.land)
