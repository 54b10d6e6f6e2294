"""How each kind of foot rolls over the ground. Pitch is positive with the heel up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, Values, length
from ..rig.character import Character
from ..rig.standing.figure import LegShape


@dataclass(frozen=True)
class Roll:
    """In a full stride, in degrees."""

    strike: float  # toes up at touchdown
    push: float  # heel up at lift-off
    push_share: float  # of the contact, spent lifting the heel
    fold: float  # added in mid-swing
    toe_bend: float  # the most that the toes bend back
    curl: float  # of the toes in swing


PLANTIGRADE = Roll(strike=14, push=58, push_share=0.68, fold=-22, toe_bend=42, curl=0)
BIRD = Roll(strike=8, push=26, push_share=0.36, fold=26, toe_bend=40, curl=25)
FORE_PAW = Roll(strike=4, push=52, push_share=0.38, fold=28, toe_bend=22, curl=22)
HIND_PAW = Roll(strike=8, push=42, push_share=0.38, fold=22, toe_bend=22, curl=15)
SPRAWLED = Roll(strike=0, push=16, push_share=0.35, fold=6, toe_bend=16, curl=0)

FULL_STRIDE = 1.35  # leg lengths; shorter strides roll less
PUSH_POWER = 3.0  # the heel rises with this power of time
_PUSH_GAIN = 0.175  # of a leg's length, which a person's heel lift adds by toe-off
_TRAILING = 30 * DEGREE  # the leg's angle then
_INSTEP = 0.68  # of a foot's length ahead of the ankle, where a person's ball joint lies
_TRAILING_SLACK = 0.007  # of a leg's length; the trailing knee is already bending as the other heel lands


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


def rolls_of(character: Character) -> Rolls:
    derived = character.figure.derived
    if Rolls not in derived:
        derived[Rolls] = Rolls(*np.array([_fit(character, leg) for leg in range(len(character.sides))]).T)
    return derived[Rolls]


def toe_bend(pitch: Array, early: Values, most: Values) -> Array:
    bend = np.maximum(pitch, 0) * (1 - early)
    return bend * most / (most**4 + bend**4 + 1e-24) ** 0.25


def side_view(points: Array) -> Array:
    """Points as up + forward * 1j, so that a pitch is a product with exp(1j * pitch)."""
    return points[..., 2] + 1j * points[..., 0]


def ankle_on_toes(pivots: Array, pitch: Array, toe_pitch: Array) -> Array:
    ankle, _, ball, tip = side_view(pivots)
    return tip + (ball - tip) * np.exp(1j * toe_pitch) + (ankle - ball) * np.exp(1j * pitch)


def ankle_on_heel(pivots: Array, pitch: Array) -> Array:
    ankle, heel, _, _ = side_view(pivots)
    return heel + (ankle - heel) * np.exp(1j * pitch)


def balanced_centre(character: Character, homes: Array, stride: float, duty: float, strength: float) -> Array:
    """The share of its contact at which a person's foot passes its home (legs,).

    With it, both legs are straight together at touchdown, so neither has to pull the hips down.
    """
    figure, rolls = character.figure, rolls_of(character)
    onward, stance_share = min(stride / character.leg_length / FULL_STRIDE, 1.15), min(0.5 / duty, 0.86)
    rising = np.maximum(1 - (1 - stance_share) / rolls.push_share, 0) ** PUSH_POWER
    pitch = strength * rolls.push * onward**0.6 * rising
    behind = ankle_on_toes(figure.pivots, pitch, pitch - toe_bend(pitch, rolls.early, rolls.toe_bend))
    ahead = ankle_on_heel(figure.pivots, -strength * rolls.strike * onward)
    centres = np.linspace(0.26, 0.5, 49)[:, None]
    places = (homes - character.hips)[:, 0] + centres * stride * duty

    def hip_height(ankle: Array, forward: Array, reach: Array) -> Array:
        return ankle.real + np.sqrt(np.maximum(reach**2 - (ankle.imag + forward) ** 2, 0))

    leading = hip_height(ahead, places, figure.easy)
    trailing = hip_height(behind, places - stance_share * stride * duty, figure.easy * (1 - _TRAILING_SLACK))
    return centres[np.minimum(leading, trailing).argmax(0), 0]


def _kind(character: Character, leg: int) -> Roll:
    if character.figure.sprawled[leg]:
        return SPRAWLED
    if len(character.sides) <= 2:
        return PLANTIGRADE if character.figure.plantigrade else BIRD
    return FORE_PAW if character.hips[leg, 0] > character.hips[:, 0].mean() else HIND_PAW


def _fit(character: Character, place: int) -> list[float]:
    leg, kind = character.figure.legs[place], _kind(character, place)
    sole = leg.sole
    # A ball joint close to the ankle gives little reach, so there the toes roll early too.
    instep = (sole.ball - sole.ankle)[0] / max((sole.tip - sole.ankle)[0], 1e-9)
    early = float(np.clip(1 - instep / _INSTEP, 0, 1)) * sole.skinned
    lever = float(length(sole.ankle - sole.ball - early * (sole.tip - sole.ball))) / leg.size
    scale = DEGREE * min(1, 0.22 / max(lever, 1e-9)) * (not leg.pointed)  # a long foot rises as far, not more
    strike, push, fold = kind.strike * scale, kind.push * scale, kind.fold * scale
    toes = scale * (sole.toe < len(leg.bones))
    most = (kind.toe_bend if sole.skinned else 65) * toes
    if not sole.skinned and kind is not PLANTIGRADE:  # no skin says where a paw ends, so its last bone stays flat
        strike, push, fold = 0.0, push * (toes > 0), fold
    if kind is PLANTIGRADE and not leg.pointed:
        push = _even_push(leg, character.figure.pivots[:, place], early, most)
    return [strike, push, fold, most, kind.curl * toes, kind.push_share, early]


def _even_push(leg: LegShape, pivots: Array, early: float, most: float) -> float:
    """The heel lift that lengthens the trailing leg as much as a person's does, whatever the shoe."""
    pitch = DEGREE * np.linspace(15, PLANTIGRADE.push)
    moved = ankle_on_toes(pivots, pitch, pitch - toe_bend(pitch, early, most)) - side_view(pivots[0])
    gains = np.maximum.accumulate((moved * np.exp(-1j * _TRAILING)).real)
    return float(np.interp(_PUSH_GAIN * leg.limb.longest, gains, pitch))
