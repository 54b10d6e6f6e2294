"""How each kind of leg steps, walking, running and sprinting: the roll of its foot, and its path through the air."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...math import Array, Values, length, smoothstep
from ...rig.character import Character
from ...rig.leg_model import LegKind, LegModel
from ..shapes import LIFT_OFF_RATE, TOUCHDOWN_RATE
from .builds import scuttles

RUNNING_STRIDE = 2.32  # hip heights; a person's stride at 3 m/s, and a dog's is much the same
SPRINTING_STRIDE = 4.6  # hip heights; a person's stride at 9.5 m/s
_JOGGING_STRIDE = 1.6  # hip heights; tuned
_JOGGING_SHARE = 0.55  # share of the running stroke that a jog with that stride has; tuned
_RUNNING_DUTY = (0.5, 0.42)  # duty factors over which a stroke changes from walking to running; tuned


@dataclass(frozen=True)
class Stroke:
    """Angles are degrees in a full stride, positive with the heel up. Fitted to a creature, each is an array."""

    strike: Values = 0.0  # toes up at touchdown
    push: Values = 0.0  # heel up at lift-off
    push_share: Values = 0.35  # of the contact, spent lifting the heel
    fold: Values = 0.0  # added in the swing
    toe_bend: Values = 0.0  # the most that the toes bend back
    curl: Values = 0.0  # of the toes in the swing
    fold_at: Values = 0.435  # share of the swing at which the fold is deepest
    kick: Values = 0.0  # added to the fold for each leg length of step height
    centre: Values = 0.5  # share of its contact at which the foot passes its home
    leaving: Values = LIFT_OFF_RATE
    landing: Values = TOUCHDOWN_RATE
    # Shares of the step by which the foot trails early, in the middle and late in the swing. Below 0 it reaches ahead.
    early_trail: Values = 0.0
    middle_trail: Values = 0.0
    late_trail: Values = 0.0
    lift: Values = 1.0  # times an automatic step height
    late_lift: Values = 0.0  # above 0 the foot is highest late in its swing, and below 0 early
    flick: Values = 0.0  # step heights that it rises both early and late, as a leg with no knee swings up at each end
    # Degrees added to the bend of a wrist or a hock: in mid-stance, at lift-off, in the fold, and reaching to land.
    hock_give: Values = 0.0
    hock_push: Values = 0.0
    hock_fold: Values = 0.0
    hock_reach: Values = 0.0
    early_toes: Values = 0.0  # share of the roll that the toes take from the start


class Strokes(NamedTuple):
    walking: Stroke
    running: Stroke
    sprinting: Stroke


class FittedStrokes:
    """A creature's strokes, with a figure for each leg."""

    def __init__(self, legs: list[Strokes]) -> None:
        self._table = np.array([[list(vars(stroke).values()) for stroke in leg] for leg in legs], float).transpose(
            1, 0, 2
        )
        self.walking = Stroke(*self._table[0].T)

    def blended(self, legs: Array, duty: Values, stride: Values) -> Stroke:
        """Return the stroke of these legs at a duty factor and a stride in hip heights."""
        running = running_share(duty) * np.interp(stride, (_JOGGING_STRIDE, RUNNING_STRIDE), (_JOGGING_SHARE, 1))
        sprinting = running * np.clip((stride - RUNNING_STRIDE) / (SPRINTING_STRIDE - RUNNING_STRIDE), 0, 1)
        legs = np.broadcast_to(legs, np.broadcast(legs, sprinting).shape)
        walk, run, sprint = self._table.swapaxes(1, 2)
        figures = walk.take(legs, 1)
        if running.any():
            figures += (run - walk).take(legs, 1) * running + (sprint - run).take(legs, 1) * sprinting
        return Stroke(*figures)


def running_share(duty: Values) -> Array:
    return smoothstep(duty, *_RUNNING_DUTY)


def _strokes(*gaits: dict[str, float]) -> Strokes:
    """Each gait lists what differs from the one before, and the last goes on."""
    strokes = list(accumulate(gaits, lambda stroke, changes: replace(stroke, **changes), initial=Stroke()))[1:]
    return Strokes(*strokes, *strokes[-1:] * (len(Strokes._fields) - len(strokes)))


# fmt: off
# Fitted to people's mean joint angles: walking to Schwartz et al. 2008, and running at 3 m/s to Hamner and Delp 2013,
# and sprinting to Dorn 2012.
PERSON = _strokes(
    dict(strike=14, push=58, push_share=0.68, fold=-22, toe_bend=42, curl=0, middle_trail=0.06),
    dict(strike=15, push=61, push_share=0.53, fold=-5, fold_at=0.37, kick=160, centre=0.35, leaving=0.5, landing=0.44,
         early_trail=-0.036, middle_trail=0.066, late_trail=0.088, late_lift=-1.17),
    dict(push=66, push_share=0.55, fold_at=0.3, centre=0.31, leaving=0.63, landing=0.53,
         early_trail=-0.059, middle_trail=0.034, late_lift=-0.87),
)
# The paths and the hocks are fitted to one dog's walk, trot and gallop (Zhang, Starke, Komura and Saito 2018).
FORE_PAW = _strokes(
    dict(strike=4, push=52, push_share=0.38, fold=38, toe_bend=22, curl=22, fold_at=0.4, centre=0.45,
         landing=0.6, late_trail=0.008, lift=1.2, late_lift=0.3, hock_give=-18, hock_push=-5, hock_fold=48),
    dict(strike=1, push_share=0.46, fold=54, fold_at=0.34, centre=0.43, middle_trail=-0.013, late_lift=0.65,
         hock_give=-30, hock_push=-20, hock_fold=62),
    dict(fold_at=0.27, leaving=0.85, landing=0.74, middle_trail=-0.055, late_trail=0.004, lift=1.9, late_lift=1.2,
         hock_give=-45, hock_push=-24, hock_reach=6),
)
HIND_PAW = _strokes(
    dict(strike=8, push=42, push_share=0.38, fold=14, toe_bend=22, curl=15, centre=0.49, early_trail=-0.02,
         leaving=0.8, landing=0.58, late_trail=0.02, hock_give=6, hock_push=-11, hock_fold=-9),
    dict(strike=2, push_share=0.46, fold=44, landing=0.72, early_trail=-0.036, middle_trail=0.016, late_trail=0.042,
         hock_give=12, hock_fold=-12),
    dict(leaving=0.63, early_trail=-0.055, middle_trail=0.028, late_trail=0.055, lift=1.75, late_lift=-0.85,
         hock_give=25, hock_push=-15, hock_fold=-28),
)
# The rest are tuned. A hoof lands flat, breaks over at its toe, and flicks back as the knee or the hock lifts it.
FORE_HOOF = _strokes(
    dict(strike=3, push=48, push_share=0.3, fold=48, toe_bend=14, curl=30, fold_at=0.4, lift=1.45, hock_fold=34,
         landing=0.55, centre=0.46, late_lift=0.3),
    dict(fold=66, push_share=0.42, late_lift=0.5, hock_fold=40),
    dict(fold_at=0.34, middle_trail=-0.04, lift=1.7, late_lift=0.9),
)
HIND_HOOF = _strokes(
    dict(strike=5, push=44, push_share=0.32, fold=40, toe_bend=14, curl=24, lift=1.15, hock_push=-6, hock_fold=10),
    dict(fold=56, push_share=0.42, late_lift=-0.3, hock_give=8),
    dict(early_trail=-0.03, late_trail=0.03, lift=1.4, late_lift=-0.6),
)
# A pillar stays straight under its load, and its foot is lifted and set down nearly level.
PILLAR = _strokes(
    dict(strike=7, push=24, push_share=0.3, fold=22, toe_bend=10, curl=5, lift=0.9, hock_fold=22),
    dict(push=32, fold=34, hock_fold=30),
)
# A bird peels its foot off behind, lets the toes hang curled, and spreads them as it reaches to land.
BIRD = _strokes(
    dict(strike=10, push=44, push_share=0.45, fold=28, toe_bend=44, curl=42, centre=0.44, late_lift=0.2, hock_push=-14),
    dict(strike=3, fold=52, late_lift=0.4),
)
# Under a massive body the same leg lifts its foot nearly level, holds it high, and brings it down hard.
STAMP = _strokes(
    dict(strike=8, push=24, push_share=0.35, fold=4, toe_bend=30, curl=8, centre=0.46, lift=1.7, late_lift=0.6),
    dict(fold=20, lift=1.2),
)
# A dinosaur or a machine peels its foot off late, carries it low and nearly level, and sets it down from above.
STRIDE = _strokes(
    dict(strike=12, push=36, push_share=0.4, fold=2, toe_bend=36, curl=16, centre=0.45, late_lift=0.5, hock_push=-14),
    vars(BIRD.running),
)
# Short legs under a big head step heel first with the toes well up, and kick the foot up behind.
STUBBY = _strokes(
    dict(strike=40, push=64, push_share=0.55, fold=8, toe_bend=42, curl=0, fold_at=0.35,
         early_trail=0.05, late_trail=-0.04, flick=0.2),
    vars(PERSON.running) | dict(strike=24, lift=1.3),
    vars(PERSON.sprinting),
)
KNEELESS = _strokes(dict(early_trail=0.08, late_trail=-0.06, flick=0.4, lift=0.5), dict(flick=0.4))
SPRAWLED = _strokes(dict(strike=0, push=16, push_share=0.35, fold=6, toe_bend=16, curl=0), dict(fold=28))
# The tip stands steeply under the arch, and curls in further in the air.
_ARCH = dict(late_lift=0.25, hock_give=16, hock_push=10, hock_fold=26, hock_reach=12)
ARCHED = Strokes(*(replace(stroke, **_ARCH) for stroke in SPRAWLED))
# The first pair reaches high, and feels for the ground.
FEELING = Strokes(replace(ARCHED.walking, lift=1.8, late_lift=0.5, hock_fold=10, hock_reach=-6), *ARCHED[1:])
# fmt: on

# These tell the kinds of leg apart. Pillars and hooves are measured on a hind leg.
_PILLAR_WIDTH = 0.18  # leg lengths; a pillar's foot is wider than this
_PILLAR_STRAIGHT = 0.92  # a pillar stands at more than this share of its full reach
_HOOF_HEIGHT = 0.9  # sole lengths; a hoof's ankle is higher than this
_CANNON = 0.2  # leg lengths; the segment above a hoof, the cannon bone, is longer than this
_ROOM_TO_ARCH = (0.38, 0.52)  # leg lengths from hip to foot, seen from above; any nearer, and lifted knees meet


def arching(character: Character) -> float:
    """Return how much room sprawled, pointed legs have for high steps, from 0 to 1."""
    spread = length((character.homes - character.hips)[:, :2]).mean() / character.leg_length
    return float(smoothstep(spread, *_ROOM_TO_ARCH)) * (not character.has_foot.any())


def strokes_of(character: Character, leg: LegModel) -> Strokes:
    if leg.sprawled:
        feels = scuttles(character) and character.ranks[character.legs.index(leg)] == 0
        return _mixed(SPRAWLED, FEELING if feels else ARCHED, arching(character))
    if character.is_biped and len(leg.lengths) == 1 and leg.kind is LegKind.STIFF:
        return _mixed(PERSON, KNEELESS, character.stubby)
    if character.plantigrade:
        return _mixed(PERSON, STUBBY, character.stubby)
    if character.is_biped:
        return _mixed(STRIDE if character.is_strider else BIRD, STAMP, character.bulk)
    hind, is_fore = character.legs[-1], leg.hip[0] > character.hips[:, 0].mean()
    sole = hind.sole
    if character.foot_sizes[-1, 1] > _PILLAR_WIDTH * hind.length and hind.chord > _PILLAR_STRAIGHT * hind.max_reach:
        return PILLAR
    on_tiptoe = sole.skinned and sole.ankle[2] > _HOOF_HEIGHT * (sole.tip - sole.heel)[0]
    if on_tiptoe and len(hind.lengths) > 2 and hind.lengths[-1] > _CANNON * hind.length:
        return FORE_HOOF if is_fore else HIND_HOOF
    return FORE_PAW if is_fore else HIND_PAW


def _mixed(first: Strokes, second: Strokes, share: float) -> Strokes:
    figures = np.array([[[*vars(stroke).values()] for stroke in strokes] for strokes in (first, second)])
    return Strokes(*(Stroke(*row) for row in np.tensordot((1 - share, share), figures, 1)))
