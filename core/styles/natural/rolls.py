"""Fit each kind of stroke to the feet at hand. Pitch is positive with the heel up."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import DEGREE, Array, Values, length, smoothstep
from ...math.curves import soft_limit
from ...rig.character import Character, per_character
from ...rig.foot_pivots import ankle_on_heel, ankle_on_toes, side_view
from ...rig.leg_model import FootKind, LegModel
from .strokes import PERSON, FittedStrokes, Stroke, Strokes, strokes_of

# Tuned against people's mean joint angles (Schwartz et al. 2008).
PUSH_POWER = 3.0  # the heel rises with this power of time
_PUSH_GAIN = 0.175  # share of a leg's length that a person's heel lift adds by toe-off
_TRAILING = 30 * DEGREE  # the leg's angle behind the vertical at toe-off
_INSTEP = 0.68  # a person's ball joint lies this share of the way from the ankle to the tip
_TRAILING_SLACK = 0.007  # share of a leg's length; the trailing knee is already bending as the other heel lands
_LATEST_OVERLAP = 0.86  # share of one foot's stance by which the other has landed

# Tuned.
FULL_STRIDE = 1.35  # leg lengths; the stride in which a foot has its stroke's own angles
LONGEST_STRIDE = 1.15  # full strides; the roll grows no more beyond this
PUSH_GROWTH = 0.6  # the heel lift grows with this power of the stride
MOST_ROLL = 1.5  # higher values of the Foot Roll slider count as this
_LONG_FOOT = 0.22  # leg lengths from ankle to ball; a longer foot rises as far, not more
_ROOMY_BELLY = 0.48  # leg lengths under the trunk; an animal that has less lifts its feet that much less in a walk
_CRAMPED_STEP = 0.6  # share of that lift that is left, however low the belly is
_FOLD_OVER_FOOT = 0.1  # share of its fold that a wrist keeps, where a foot bone does the rest
_TRAILS_FARTHER = 0.05  # share of its contact by which a straight foreleg with one joint passes its home sooner
_KINKING = 0.55  # share of its lift and its push that a straight foreleg with one joint goes without
_PRANCING = 0.35  # the same of its lift alone, where that joint is a wrist
_STRAIGHT = (0.88, 0.97)  # shares of its reach over which it comes to count as straight
_MID_LEG = (0.6, 1.0)  # its upper part against its lower, over which the joint comes to show in the middle of the leg
_TOE_EASE = 2 * DEGREE  # the pitch over which the toes ease into bending
_BARE_TOE_BEND = 65  # degrees, where there is no skin to crease
_TRIED_PUSHES = np.linspace(15, PERSON.walking.push)  # degrees of heel lift, among which a foot's is sought
_TRIED_CENTRES = np.linspace(0.26, 0.5, 49)[:, None]  # the values of `Stroke.centre` that are compared


@per_character
def fitted_strokes(character: Character) -> FittedStrokes:
    def fitted(leg: LegModel) -> Strokes:
        is_person = character.plantigrade and not leg.sprawled
        walking, *faster = (_fit(leg, stroke, is_person) for stroke in strokes_of(character, leg))
        if leg.hip[0] < character.hips[:, 0].mean() and not character.is_biped:  # a heel rises toward the rump
            room = room_to_lift(character)
            walking = replace(walking, push=walking.push * room, fold=walking.fold * room)
        return Strokes(walking, *faster)

    return FittedStrokes([fitted(leg) for leg in character.legs])


def room_to_lift(character: Character) -> float:
    """Return the share of a walk's usual lift that an animal's legs have room for under its belly."""
    if not (character.is_strider or len(character.legs) == 4) or character.sprawl:
        return 1.0
    return float(np.clip(character.belly / character.leg_length / _ROOMY_BELLY, _CRAMPED_STEP, 1))


def toe_bend(pitch: Array, early: Values, most: Values) -> Array:
    """Return how far the toes bend back under a foot at this pitch, easing up to `most` degrees."""
    bend = (np.hypot(np.maximum(pitch, 0), _TOE_EASE) - _TOE_EASE) * (1 - early)
    return soft_limit(bend, most * DEGREE)


def balanced_centres(character: Character, homes: Array, stride: float, duty: float, strength: float) -> Array:
    """Return the share of its contact at which a person's foot passes its home (legs,).

    With it, both legs are straight together at touchdown, so neither has to pull the hips down.
    """
    rolls, pivots = fitted_strokes(character).walking, character.pivots
    onward, overlap = min(stride / character.leg_length / FULL_STRIDE, LONGEST_STRIDE), min(0.5 / duty, _LATEST_OVERLAP)
    rising = np.maximum(1 - (1 - overlap) / rolls.push_share, 0) ** PUSH_POWER
    pitch = strength * rolls.push * DEGREE * onward**PUSH_GROWTH * rising
    behind = ankle_on_toes(pivots, pitch, pitch - toe_bend(pitch, rolls.early_toes, rolls.toe_bend))
    ahead = ankle_on_heel(pivots, -strength * rolls.strike * DEGREE * onward)
    places = (homes - character.hips)[:, 0] + _TRIED_CENTRES * stride * duty

    def hip_height(ankle: Array, forward: Array, reach: Array) -> Array:
        return ankle.real + np.sqrt(np.maximum(reach**2 - (ankle.imag + forward) ** 2, 0))

    leading = hip_height(ahead, places, character.easy_reach)
    trailing = hip_height(behind, places - overlap * stride * duty, character.easy_reach * (1 - _TRAILING_SLACK))
    return _TRIED_CENTRES[np.minimum(leading, trailing).argmax(0), 0]


def _fit(leg: LegModel, kind: Stroke, is_person: bool) -> Stroke:
    sole = leg.sole
    # A ball joint close to the ankle gives little reach, so there the toes roll early too.
    instep = (sole.ball - sole.ankle)[0] / max((sole.tip - sole.ankle)[0], 1e-9)
    early = float(np.clip(1 - instep / _INSTEP, 0, 1)) * sole.skinned
    lever = float(length(sole.ankle - sole.ball - early * (sole.tip - sole.ball))) / leg.length
    scale = min(1, _LONG_FOOT / max(lever, 1e-9)) * (sole.kind is FootKind.SOLE)
    strike, push = kind.strike * scale, kind.push * scale
    toes = scale * (sole.toe < len(leg.bones))
    most = (kind.toe_bend if sole.skinned else _BARE_TOE_BEND) * toes
    if not sole.skinned and not is_person:  # no skin says where a paw ends, so its last bone stays flat
        strike, push = 0.0, push * (toes > 0)
    if is_person and scale:
        push = _persons_push(leg, early, most) * kind.push / PERSON.walking.push
    scaled = {"fold": kind.fold * scale, "kick": kind.kick * scale, "curl": kind.curl * toes}
    if scale and not is_person:  # a long foot that hangs already lifts its leg
        scaled["lift"] = kind.lift * scale
    if len(leg.lengths) == 2 and kind.hock_fold > 0 and not leg.sprawled:  # one joint alone would kink to lift it
        straight = float(smoothstep(leg.chord / leg.max_reach, *_STRAIGHT))
        scaled["lift"] = scaled.get("lift", kind.lift) * (1 - (_KINKING if leg.has_elbow else _PRANCING) * straight)
        straight *= float(smoothstep(leg.lengths[0] / leg.lengths[1], *_MID_LEG)) * leg.has_elbow
        scaled["centre"], push = kind.centre - _TRAILS_FARTHER * straight, push * (1 - _KINKING * straight)
    if sole.kind is FootKind.SOLE and kind.hock_fold > 0:
        scaled["hock_fold"] = kind.hock_fold * _FOLD_OVER_FOOT
    return replace(kind, strike=strike, push=push, toe_bend=most, early_toes=early, **scaled)


def _persons_push(leg: LegModel, early: float, most: Values) -> float:
    """Return the heel lift that lengthens the trailing leg as much as a person's does, whatever the shoe."""
    pivots, pitch = np.array([leg.sole.ankle, leg.sole.heel, leg.sole.ball, leg.sole.tip]), _TRIED_PUSHES * DEGREE
    moved = ankle_on_toes(pivots, pitch, pitch - toe_bend(pitch, early, most)) - side_view(pivots[0])
    gains = np.maximum.accumulate((moved * np.exp(-1j * _TRAILING)).real)
    return float(np.interp(_PUSH_GAIN * leg.max_reach, gains, _TRIED_PUSHES))
