"""How a living body carries its head, tail and wings. Figures are tuned; angles are degrees and lags cycles."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, length, smoothstep, unit
from ...rig.character import Character
from ...rig.neck import Neck
from ...rig.tails import Tail
from ...settings.keys import FrameSettings
from ..rhythm import Rhythm
from ..shapes import tail_spread, tail_wave
from ..style import HeadPose, TailPose
from .height import heft

_HEAD_JOLT, _FULL_JOLT = 0.015, 0.04  # leg lengths of bob that move the head fully, and a wing

_FALL_NOD, _FALL_LAG = 1.2, 0.06  # as the body falls
_STEP_NOD, _STEP_LAG = 0.7, 0.9  # at each walking step; this lag is in radians
_STUBBY_NOD, _HEAVY_NOD = 2.2, 1.5  # shares added to both
_NECK_NOD, _HEAD_DROOP = 1.2, 0.3  # a level neck's share of the nod, and the head's of the neck's droop
_FORELEG_NOD, _FORELEG_SMOOTHING = 8.5, 0.12  # a level neck is lowest as each foreleg bears most
_GALLOP_NOD = 2  # less in a run, when the whole trunk pitches
_PECK, _PECK_LAG = 9, 1.2  # of a bird's neck at each step, and radians
_EAGER_NECK = (7, 1)  # an animal lowers its neck under way, and more as it runs
_CROUCH_NECK, _WEARY_NECK, _LIVELY_NECK, _WEARY_HEAD, _HEAVY_NECK = 28, 20, -10, 12, 8
_SPRAWLED_NECK = 0.3  # of all that

_FEATHERED_TAIL, _LEVELLING = 0.25, 1.0  # shares: of the motion, and of a long tail's rise that a biped lets down
_WAG, _RUNNING_WAG = 14, 0.4  # and the share of it that is left in a run
_IDLE_WAG, _IDLE_WAG_LAG = 6, 1.7  # this lag is in radians, at the tip
_TAIL_LIFT = (44, 16)  # of a hanging tail under way, and added running
_LIVELY_TAIL, _CROUCH_TAIL = 22, -18
_ROOM_TO_DROOP = (-0.7, -0.1)  # the tail's upward direction, from none to enough
_LONG_TAIL, _HEAVY_TAIL = 1.5, 0.5  # leg lengths, and the share of the motion that a longer or a dragged tail has

_FLAP, _FLAP_LAG = 3, 0.08


def carry_head(character: Character, settings: FrameSettings, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose:
    level = max(neck.direction[0], 0)
    falling = -rhythm.time.delayed(rhythm.wobble(bob), _FALL_LAG) / (_HEAD_JOLT * character.leg_length)
    stepping = np.cos(2 * rhythm.beat - _STEP_LAG) * rhythm.activity * (1 - rhythm.running)
    heavy = heft(character, rhythm)
    nod = (_FALL_NOD * np.tanh(falling) + _STEP_NOD * stepping) * (
        1 + _STUBBY_NOD * character.stubby + _HEAVY_NOD * heavy
    )
    upright = 1 + (_SPRAWLED_NECK - 1) * character.sprawl
    droop = level * _NECK_NOD * nod * upright
    if not character.is_biped:
        bearing = (np.sin(np.pi * rhythm.stance_share) ** 2 * rhythm.stepping)[:, character.backbone.rows[0]].sum(1)
        bearing = rhythm.wobble(rhythm.time.smooth(bearing, _FORELEG_SMOOTHING))
        droop += (
            2
            * level
            * bearing
            * (_FORELEG_NOD + (_GALLOP_NOD - _FORELEG_NOD) * rhythm.running)
            * (1 - character.sprawl)
        )
    pecking = 0 * nod
    if character.is_bird:  # it thrusts its head at each step, where a dinosaur holds it steady
        pecking = _PECK * np.cos(2 * rhythm.beat - _PECK_LAG) * (rhythm.activity - rhythm.running)

    weary, lively = np.maximum(-settings.energy, 0), np.maximum(settings.energy, 0)
    mood = _CROUCH_NECK * settings.crouch + _WEARY_NECK * weary + _LIVELY_NECK * lively + _HEAVY_NECK * heavy
    eager = _with_running(_EAGER_NECK, rhythm) * rhythm.activity * (not character.is_biped) * (1 - character.sprawl)
    hung = level * ((mood + settings.lean) * upright + eager)
    carriage = (_WEARY_HEAD * weary + _HEAD_DROOP * hung) * DEGREE, hung * DEGREE
    return HeadPose((nod + _HEAD_DROOP * droop) * DEGREE, (droop + pecking) * DEGREE, carriage)


def sway_tail(character: Character, settings: FrameSettings, rhythm: Rhythm, tail: Tail) -> TailPose:
    """A wave a cycle runs down it. Its spring adds the body's bob."""
    along, upward, upright = tail.along, unit(tail.reach)[2], 1 - character.sprawl
    is_heavy = length(tail.reach) > _LONG_TAIL * character.leg_length or character.sprawl > 0.5
    spread, freedom = tail_spread(tail), _FEATHERED_TAIL if character.is_bird else _HEAVY_TAIL if is_heavy else 1.0
    idling = np.sin(2 * rhythm.breath[:, None] - _IDLE_WAG_LAG * along) + np.sin(_IDLE_WAG_LAG * along)
    wag = _WAG * tail_wave(rhythm, tail) * (1 + (_RUNNING_WAG - 1) * rhythm.running[:, None])
    wag += _IDLE_WAG * idling * spread
    raised = rhythm.activity * _with_running(_TAIL_LIFT, rhythm) * max(-upward, 0) * upright
    spirits = (_LIVELY_TAIL * settings.energy + _CROUCH_TAIL * settings.crouch) * upright * (not character.is_biped)
    spirits *= np.where(spirits > 0, 1, smoothstep(upward, *_ROOM_TO_DROOP))
    carriage = (raised + spirits)[:, None] * spread * DEGREE
    if character.is_bird or (character.is_biped and is_heavy):  # a counterweight is carried level
        carriage = carriage - _LEVELLING * np.arcsin(max(upward, 0)) * rhythm.activity[:, None]
    return TailPose(freedom * wag * DEGREE, 0 * wag, carriage, freedom)


def flap_wings(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    return _FLAP * DEGREE * rhythm.time.delayed(_jolt(character, rhythm, bob), _FLAP_LAG)


def _jolt(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    """The body's bob, from -1 to 1."""
    return np.tanh(rhythm.wobble(bob) / (_FULL_JOLT * character.leg_length))


def _with_running(pair: tuple[float, float], rhythm: Rhythm) -> Array:
    return pair[0] + pair[1] * rhythm.running
