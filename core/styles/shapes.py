"""Shapes of motion that several styles are made from."""

from __future__ import annotations

import numpy as np

from ..math import Array, Values
from ..math.curves import bump
from ..rig.character import Character
from ..rig.tails import Tail
from .rhythm import Rhythm

# All tuned.
LIFT_OFF_RATE = 0.65  # a swing's rate at lift-off, times its mean; lower spares the knee, higher clears the floor
TOUCHDOWN_RATE = 0.4  # the same rate as the foot lands
_SWING_EASE = 0.06  # share of a swing in which those rates build up from nothing
_TOE_CLEARANCE = 0.025  # leg lengths that a swinging foot stays above the ground, as people's do
_QUICK_LIFT = 6  # a power; the higher it is, the earlier in the swing a foot has that clearance
_GALLOP_ROCK = 0.55  # share of a quadruped's push that lifts only its own end
_LONGEST_FALL = 7.0  # hip heights per cycle squared; a slow hop falls more gently than gravity, or it would tower
_NEARLY_STRAIGHT = 0.96  # share of its easy reach at which a standing leg counts as straight
_TAIL_BASE_LAG = 0.6  # radians by which a tail's base follows the beat
_TAIL_TIP_LAG = 2.3  # radians by which its tip follows its base
_TAIL_BASE_SWING = 0.25  # share of the tip's swing that the base has


def eased_swing(share: Array, leaving: Values, landing: Values) -> Array:
    """Return a curve's parameter that builds up to one rate at lift-off, and dies away from another at touchdown."""
    early, late = np.minimum(share, _SWING_EASE), np.maximum(share - 1 + _SWING_EASE, 0)
    share = ((early * early - late * late) / (2 * _SWING_EASE) + share - early) / (1 - _SWING_EASE)
    return share + share * (1 - share) * ((leaving - 1) * (1 - share) - (landing - 1) * share)


def least_lift(share: Values) -> Array:
    """Return the height in leg lengths that keeps a foot from dragging, at each share of its swing."""
    return _TOE_CLEARANCE * (1 - (1 - bump(share)) ** _QUICK_LIFT)


def parameter_at(covered: Array) -> Array:
    """Return the parameter at which a swing's curve has covered this share of its step."""
    return 0.5 - np.sin(np.arcsin(1 - 2 * np.clip(covered, 0, 1)) / 3)


def upright_rise(character: Character) -> float:
    """Return how much higher than in the posture a biped stands whose legs are nearly straight."""
    if not character.is_biped or (character.chords < _NEARLY_STRAIGHT * character.easy_reach).any():
        return 0.0
    chords: Array = character.homes + character.ankles - character.hips
    return float((np.sqrt(np.maximum(character.easy_reach**2 - chords[:, 0] ** 2, 0)) + chords[:, 2]).min())


def spring_bob(character: Character, rhythm: Rhythm) -> Array:
    """Return the height (frames, rows) of a body that half-sine pushes hold up. With no foot down it falls freely."""
    across = character.backbone.across
    push = np.where(rhythm.stepping, np.sin(np.pi * rhythm.stance_share) * np.pi / (2 * rhythm.duty), 1)
    own = _GALLOP_ROCK * (across.shape[1] == 2)
    lift = own * push @ across + (1 - own) * push.mean(1, keepdims=True)
    gravity = np.minimum(character.gravity, _LONGEST_FALL * character.hip_height / rhythm.gait.seconds**2)
    return rhythm.time.integral(rhythm.time.integral((gravity * rhythm.activity)[:, None] * (lift - 1)))


def tail_spread(tail: Tail) -> Array:
    """Return the share (bones,) of a tail's swing that each bone has."""
    return _TAIL_BASE_SWING + (1 - _TAIL_BASE_SWING) * tail.along


def tail_wave(rhythm: Rhythm, tail: Tail) -> Array:
    """Return a wave (frames, bones) that runs down a tail once a cycle, and grows to 1 at its tip."""
    wave = np.sin(rhythm.beat[:, None] - _TAIL_BASE_LAG - _TAIL_TIP_LAG * tail.along)
    return wave * rhythm.activity[:, None] * tail_spread(tail)
