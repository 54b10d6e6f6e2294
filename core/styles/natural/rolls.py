"""How far each kind of foot rolls, fitted to the feet at hand. Pitch is positive with the heel up."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...math import DEGREE, Array, Values, length
from ...math.curves import soft_limit
from ...rig.character import Character
from ...rig.foot_pivots import ankle_on_heel, ankle_on_toes, side_view
from ...rig.leg_model import FootKind, LegModel


@dataclass(frozen=True)
class Roll:
    """In a full stride, in degrees."""

    strike: float  # toes up at touchdown
    push: float  # heel up at lift-off
    push_share: float  # of the contact, spent lifting the heel
    fold: float  # added in mid-swing
    toe_bend: float  # the most that the toes bend back
    curl: float  # of the toes in swing


# Tuned against people's mean joint angles (Schwartz et al. 2008).
PLANTIGRADE = Roll(strike=14, push=58, push_share=0.68, fold=-22, toe_bend=42, curl=0)
PUSH_POWER = 3.0  # the heel rises with this power of time
_PUSH_GAIN = 0.175  # of a leg's length, which a person's heel lift adds by toe-off
_TRAILING = 30 * DEGREE  # the leg's angle then
_INSTEP = 0.68  # of a foot's length ahead of the ankle, where a person's ball joint lies
_TRAILING_SLACK = 0.007  # of a leg's length; the trailing knee is already bending as the other heel lands
_LATEST_OVERLAP = 0.86  # of one foot's stance, by when the other has landed

# Tuned.
BIRD = Roll(strike=8, push=26, push_share=0.36, fold=26, toe_bend=40, curl=25)
FORE_PAW = Roll(strike=4, push=52, push_share=0.38, fold=28, toe_bend=22, curl=22)
HIND_PAW = Roll(strike=8, push=42, push_share=0.38, fold=22, toe_bend=22, curl=15)
SPRAWLED = Roll(strike=0, push=16, push_share=0.35, fold=6, toe_bend=16, curl=0)
FULL_STRIDE, LONGEST_STRIDE = 1.35, 1.15  # in leg lengths, and in full strides; the roll grows up to the second
PUSH_GROWTH = 0.6  # the heel lift grows with this power of the stride
MOST_ROLL = 1.5  # of the Foot Roll slider that counts
_LONG_FOOT = 0.22  # leg lengths from ankle to ball; a longer foot rises as far, not more
_TOE_EASE = 2 * DEGREE
_BARE_TOE_BEND = 65  # degrees, where there is no skin to crease
_TRIED_PUSHES = np.linspace(15, PLANTIGRADE.push) * DEGREE
_TRIED_CENTRES = np.linspace(0.26, 0.5, 49)[:, None]


@dataclass(frozen=True, eq=False)
class Rolls:
    """A Roll fitted to each foot: arrays (legs,), in radians."""

    strike: Array
    push: Array
    fold: Array
    toe_bend: Array
    curl: Array
    push_share: Array
    early: Array  # share of the roll that the toes take from the start


@lru_cache(maxsize=4)
def rolls_of(character: Character) -> Rolls:
    return Rolls(*np.array([_fit(leg, _kind(character, leg)) for leg in character.legs]).T)


def toe_bend(pitch: Array, early: Values, most: Values) -> Array:
    """Return how far the toes bend back under a foot at this pitch, easing in and out of their range."""
    bend = (np.hypot(np.maximum(pitch, 0), _TOE_EASE) - _TOE_EASE) * (1 - early)
    return soft_limit(bend, most)


def balanced_centres(character: Character, homes: Array, stride: float, duty: float, strength: float) -> Array:
    """Return the share of its contact at which a person's foot passes its home (legs,).

    With it, both legs are straight together at touchdown, so neither has to pull the hips down.
    """
    rolls, pivots = rolls_of(character), character.pivots
    onward, overlap = min(stride / character.leg_length / FULL_STRIDE, LONGEST_STRIDE), min(0.5 / duty, _LATEST_OVERLAP)
    rising = np.maximum(1 - (1 - overlap) / rolls.push_share, 0) ** PUSH_POWER
    pitch = strength * rolls.push * onward**PUSH_GROWTH * rising
    behind = ankle_on_toes(pivots, pitch, pitch - toe_bend(pitch, rolls.early, rolls.toe_bend))
    ahead = ankle_on_heel(pivots, -strength * rolls.strike * onward)
    places = (homes - character.hips)[:, 0] + _TRIED_CENTRES * stride * duty

    def hip_height(ankle: Array, forward: Array, reach: Array) -> Array:
        return ankle.real + np.sqrt(np.maximum(reach**2 - (ankle.imag + forward) ** 2, 0))

    leading = hip_height(ahead, places, character.easy_reach)
    trailing = hip_height(behind, places - overlap * stride * duty, character.easy_reach * (1 - _TRAILING_SLACK))
    return _TRIED_CENTRES[np.minimum(leading, trailing).argmax(0), 0]


def _kind(character: Character, leg: LegModel) -> Roll:
    if leg.sprawled:
        return SPRAWLED
    if character.is_biped:
        return PLANTIGRADE if character.plantigrade else BIRD
    return FORE_PAW if leg.hip[0] > character.hips[:, 0].mean() else HIND_PAW


def _fit(leg: LegModel, kind: Roll) -> list[float]:
    """Return one leg's row of `Rolls`."""
    sole = leg.sole
    # A ball joint close to the ankle gives little reach, so there the toes roll early too.
    instep = (sole.ball - sole.ankle)[0] / max((sole.tip - sole.ankle)[0], 1e-9)
    early = float(np.clip(1 - instep / _INSTEP, 0, 1)) * sole.skinned
    lever = float(length(sole.ankle - sole.ball - early * (sole.tip - sole.ball))) / leg.length
    scale = DEGREE * min(1, _LONG_FOOT / max(lever, 1e-9)) * (sole.kind is FootKind.SOLE)
    strike, push = kind.strike * scale, kind.push * scale
    toes = scale * (sole.toe < len(leg.bones))
    most = (kind.toe_bend if sole.skinned else _BARE_TOE_BEND) * toes
    if not sole.skinned and kind is not PLANTIGRADE:  # no skin says where a paw ends, so its last bone stays flat
        strike, push = 0.0, push * (toes > 0)
    if kind is PLANTIGRADE and scale:
        push = _persons_push(leg, early, most)
    return [strike, push, kind.fold * scale, most, kind.curl * toes, kind.push_share, early]


def _persons_push(leg: LegModel, early: float, most: float) -> float:
    """Return the heel lift that lengthens the trailing leg as much as a person's does, whatever the shoe."""
    pivots, pitch = np.array([leg.sole.ankle, leg.sole.heel, leg.sole.ball, leg.sole.tip]), _TRIED_PUSHES
    moved = ankle_on_toes(pivots, pitch, pitch - toe_bend(pitch, early, most)) - side_view(pivots[0])
    gains = np.maximum.accumulate((moved * np.exp(-1j * _TRAILING)).real)
    return float(np.interp(_PUSH_GAIN * leg.max_reach, gains, pitch))
