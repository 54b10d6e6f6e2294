"""How each kind of leg steps, walking, running and sprinting: the roll of its foot, and its path through the air."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...math import Array, Values, smoothstep
from ...rig.character import Character
from ...rig.leg_model import LegModel
from ..shapes import SWING_RATES

RUNNING_STRIDE, SPRINTING_STRIDE = (
    2.32,
    4.6,
)  # hip heights: a person's at 3 m/s and at 9.5 m/s, and a dog's much the same
_RUNNING_DUTY = (0.5, 0.42)  # between which a stroke changes from walking to running; tuned


@dataclass(frozen=True)
class Stroke:
    """Angles are degrees in a full stride, positive with the heel up. Fitted to a creature, each is an array."""

    strike: Values  # toes up at touchdown
    push: Values  # heel up at lift-off
    push_share: Values  # of the contact, spent lifting the heel
    fold: Values  # added in the swing
    toe_bend: Values  # the most that the toes bend back
    curl: Values  # of the toes in the swing
    fold_at: Values = 0.435  # share of the swing at which the fold is deepest
    kick: Values = 0.0  # added to the fold for each leg length of step height
    centre: Values = 0.5  # share of its contact at which the foot passes its home
    leaving: Values = SWING_RATES[0]
    landing: Values = SWING_RATES[1]
    # Shares of the step by which the foot trails early, in the middle and late in the swing. Below 0 it reaches ahead.
    early_trail: Values = 0.0
    middle_trail: Values = 0.0
    late_trail: Values = 0.0
    lift: Values = 1.0  # times an automatic step height
    late_lift: Values = 0.0  # above 0 the foot is highest late in its swing, and below 0 early
    # Degrees added to the bend of a wrist or a hock: in mid-stance, at lift-off, in the fold, and as it reaches to land.
    hock_give: Values = 0.0
    hock_push: Values = 0.0
    hock_fold: Values = 0.0
    hock_reach: Values = 0.0
    early_toes: Values = 0.0  # share of the roll that the toes take from the start


class Strokes(NamedTuple):
    walking: Stroke
    running: Stroke
    sprinting: Stroke

    def blended(self, legs: Array, duty: Values, stride: Values) -> Stroke:
        """Return the stroke of these legs, once fitted, at a duty factor and a stride in hip heights."""
        running = running_share(duty)
        sprinting = running * np.clip((stride - RUNNING_STRIDE) / (SPRINTING_STRIDE - RUNNING_STRIDE), 0, 1)
        figures = zip(*(vars(stroke).values() for stroke in self), strict=True)
        return Stroke(*(a[legs] + (b - a)[legs] * running + (c - b)[legs] * sprinting for a, b, c in figures))


def running_share(duty: Values) -> Array:
    return smoothstep(duty, *_RUNNING_DUTY)


def _strokes(walking: Stroke, running: dict[str, float], sprinting: dict[str, float] | None = None) -> Strokes:
    """Each gait lists what differs from the one before."""
    faster = replace(walking, **running)
    return Strokes(walking, faster, replace(faster, **sprinting or {}))


# Fitted to people's mean joint angles: walking to Schwartz et al. 2008, and running at 3 m/s to Hamner and Delp 2013,
# and sprinting to Dorn 2012.
PERSON = _strokes(
    Stroke(strike=14, push=58, push_share=0.68, fold=-22, toe_bend=42, curl=0, middle_trail=0.06),
    dict(strike=14, push_share=0.5, fold=-3, fold_at=0.385, kick=160, centre=0.32, leaving=0.6, landing=0.5)
    | dict(early_trail=-0.035, middle_trail=0.07, late_trail=0.068, late_lift=-1.2),
    dict(push=66, push_share=0.56, fold_at=0.33, landing=0.59)
    | dict(early_trail=-0.048, middle_trail=0.044, late_trail=0.082, late_lift=-0.9),
)
# Fitted to one dog (Zhang, Starke, Komura and Saito 2018).
FORE_PAW = _strokes(
    Stroke(strike=4, push=52, push_share=0.38, fold=34, toe_bend=22, curl=22),
    dict(strike=1, push_share=0.46, fold=54)
)
HIND_PAW = _strokes(
    Stroke(strike=8, push=42, push_share=0.38, fold=22, toe_bend=22, curl=15),
    dict(strike=2, push_share=0.46, fold=44)
)
# The rest are tuned.
FORE_HOOF, HIND_HOOF, PILLAR = FORE_PAW, HIND_PAW, HIND_PAW
BIRD = _strokes(
    Stroke(strike=8, push=26, push_share=0.36, fold=26, toe_bend=40, curl=25, centre=0.52),
    dict(strike=2, push=26, push_share=0.43, fold=48, toe_bend=40, curl=25, centre=0.52),
)
SPRAWLED = _strokes(Stroke(strike=0, push=16, push_share=0.35, fold=6, toe_bend=16, curl=0), dict(fold=28))

# What tells the kinds apart, on a hind leg. Lengths are in that leg's.
_PILLAR_WIDTH, _PILLAR_STRAIGHT = 0.18, 0.92  # of its foot, and its chord against its reach
_HOOF_HEIGHT, _CANNON = 0.9, 0.2  # the ankle's height against the sole's length, and the last segment


def strokes_of(character: Character, leg: LegModel) -> Strokes:
    if leg.sprawled:
        return SPRAWLED
    if character.is_biped:
        return PERSON if character.plantigrade else BIRD
    hind, is_fore = character.legs[-1], leg.hip[0] > character.hips[:, 0].mean()
    sole = hind.sole
    if character.foot_sizes[-1, 1] > _PILLAR_WIDTH * hind.length and hind.chord > _PILLAR_STRAIGHT * hind.max_reach:
        return PILLAR
    on_tiptoe = sole.skinned and sole.ankle[2] > _HOOF_HEIGHT * (sole.tip - sole.heel)[0]
    if on_tiptoe and len(hind.lengths) > 2 and hind.lengths[-1] > _CANNON * hind.length:
        return FORE_HOOF if is_fore else HIND_HOOF
    return FORE_PAW if is_fore else HIND_PAW
