"""How a living body carries its head, arms, tail and wings. Figures are tuned; angles are degrees and lags cycles."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, length, smoothstep, unit
from ...rig.arms import Arm
from ...rig.character import Character
from ...rig.neck import Neck
from ...rig.tails import Tail
from ...settings.keys import FrameSettings
from ..rhythm import Rhythm
from ..shapes import tail_spread, tail_wave
from ..style import ArmPose, HeadPose, TailPose

_HEAD_JOLT, _FULL_JOLT = 0.015, 0.04  # leg lengths of bob that move the head fully, and a tail or a wing

_FALL_NOD, _FALL_LAG = 1.2, 0.06  # as the body falls
_STEP_NOD, _STEP_LAG = 0.7, 0.9  # at each walking step; this lag is in radians
_NECK_NOD, _HEAD_DROOP = 2.4, 0.3  # a level neck's share of the nod, and the head's of the neck's droop
_EAGER_NECK = (6, 6)  # an animal lowers its neck under way, and more as it runs
_CROUCH_NECK, _WEARY_NECK, _LIVELY_NECK, _WEARY_HEAD = 28, 20, -10, 8
_SPRAWLED_NECK = 0.3  # of all that

_ARM_SWING, _ARM_BACK = (19, 14), (3, 9)  # each walking, and added running
_ELBOW, _MOVING_ELBOW, _ELBOW_SWING, _RUNNING_ELBOW = 12, 9, 11, 62
_CROUCH_ELBOW, _STUBBY_ELBOW = 70, 30
_SHOULDER_LAG, _ELBOW_LAG = 0.02, 0.06
_ENERGETIC_ARMS, _CROUCH_ARMS, _STUBBY_ARMS, _CARRIED_ARMS = 0.45, -0.7, 0.4, 0.4  # shares of the swing
_HOP_ARMS, _HOP_LAG, _HOP_SMOOTHING = 4.5, 0.05, 0.1  # full swings for each leg length that both feet trail
_BREATH_ARMS, _RUNNING_INWARD = 1.2, 14.3
_FINGER_CURL = (17, 28)  # walking, and added running

_WAG, _RUNNING_WAG = 17, 0.45  # and the share of it that is left in a run
_IDLE_WAG, _IDLE_WAG_LAG = 6, 1.7  # this lag is in radians, at the tip
_TAIL_BOB, _TAIL_BOB_LAG = 16, (0.04, 0.16)  # at the base, and added at the tip
_TAIL_LIFT = (18, 26)  # of a hanging tail under way, and added running
_LIVELY_TAIL, _CROUCH_TAIL = 22, -18
_ROOM_TO_DROOP = (-0.7, -0.1)  # the tail's upward direction, from none to enough
_LONG_TAIL, _HEAVY_TAIL = 1.5, 0.5  # leg lengths, and the share of the motion that a longer or a dragged tail has

_FLAP, _FLAP_LAG = 3, 0.08


def carry_head(character: Character, settings: FrameSettings, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose:
    level = max(neck.direction[0], 0)
    falling = -rhythm.time.delayed(rhythm.wobble(bob), _FALL_LAG) / (_HEAD_JOLT * character.leg_length)
    stepping = np.cos(2 * rhythm.beat - _STEP_LAG) * rhythm.activity * (1 - rhythm.running)
    nod = _FALL_NOD * np.tanh(falling) + _STEP_NOD * stepping
    weary, lively = np.maximum(-settings.energy, 0), np.maximum(settings.energy, 0)
    mood = _CROUCH_NECK * settings.crouch + _WEARY_NECK * weary + _LIVELY_NECK * lively + settings.lean
    eager = _with_running(_EAGER_NECK, rhythm) * rhythm.activity * (not character.is_biped) * (1 - character.sprawl)
    droop = level * ((_NECK_NOD * nod + mood) * (1 + (_SPRAWLED_NECK - 1) * character.sprawl) + eager)
    return HeadPose((nod + _WEARY_HEAD * weary + _HEAD_DROOP * droop) * DEGREE, droop * DEGREE)


def swing_arm(character: Character, settings: FrameSettings, rhythm: Rhythm, arm: Arm) -> ArmPose:
    """Against the leg on its side, or in a hop against both."""
    time, activity, running = rhythm.time, rhythm.activity, rhythm.running
    crouch, lead = np.maximum(settings.crouch, rhythm.gait.crouch), -arm.side * rhythm.scissor[:, 0]
    if rhythm.gait.hopping.any():
        together = time.smooth(rhythm.ahead.mean(1), _HOP_SMOOTHING) * activity * rhythm.gait.hopping
        lead = lead - _HOP_ARMS * time.delayed(together, _HOP_LAG)
    vigour = settings.arms * (1 + _ENERGETIC_ARMS * settings.energy) * (1 if arm.hangs else _CARRIED_ARMS)
    vigour = vigour * (1 + _CROUCH_ARMS * crouch + _STUBBY_ARMS * character.stubby)
    swing = vigour * _with_running(_ARM_SWING, rhythm) * time.delayed(lead, _SHOULDER_LAG)
    swing += _BREATH_ARMS * rhythm.inhaled - _with_running(_ARM_BACK, rhythm) * activity
    bend = _ELBOW + (_MOVING_ELBOW + _ELBOW_SWING * vigour * time.delayed(lead, _ELBOW_LAG)) * activity
    bend += _RUNNING_ELBOW * running + (_CROUCH_ELBOW * crouch + _STUBBY_ELBOW * character.stubby) * (1 - running)
    curl = _with_running(_FINGER_CURL, rhythm) * np.minimum(settings.arms, 1)
    return ArmPose(swing * DEGREE, bend * DEGREE, _RUNNING_INWARD * DEGREE * running * arm.hangs, curl * DEGREE)


def sway_tail(character: Character, settings: FrameSettings, rhythm: Rhythm, tail: Tail, bob: Array) -> TailPose:
    """A wave a cycle runs down it, and the body's bob follows."""
    along, upward, upright = tail.along, unit(tail.reach)[2], 1 - character.sprawl
    is_heavy = length(tail.reach) > _LONG_TAIL * character.leg_length or character.sprawl > 0.5
    spread, freedom = tail_spread(tail), _HEAVY_TAIL if is_heavy else 1.0
    idling = np.sin(2 * rhythm.breath[:, None] - _IDLE_WAG_LAG * along) + np.sin(_IDLE_WAG_LAG * along)
    wag = _WAG * tail_wave(rhythm, tail) * (1 + (_RUNNING_WAG - 1) * rhythm.running[:, None])
    wag += _IDLE_WAG * idling * spread
    jolt = rhythm.time.delayed(_jolt(character, rhythm, bob), _TAIL_BOB_LAG[0] + _TAIL_BOB_LAG[1] * along)
    raised = rhythm.activity * _with_running(_TAIL_LIFT, rhythm) * max(-upward, 0) * upright
    spirits = (_LIVELY_TAIL * settings.energy + _CROUCH_TAIL * settings.crouch) * upright * (not character.is_biped)
    spirits *= np.where(spirits > 0, 1, smoothstep(upward, *_ROOM_TO_DROOP))
    return TailPose(
        freedom * wag * DEGREE, ((raised + spirits)[:, None] - freedom * _TAIL_BOB * jolt) * spread * DEGREE
    )


def flap_wings(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    return _FLAP * DEGREE * rhythm.time.delayed(_jolt(character, rhythm, bob), _FLAP_LAG)


def _jolt(character: Character, rhythm: Rhythm, bob: Array) -> Array:
    """The body's bob, from -1 to 1."""
    return np.tanh(rhythm.wobble(bob) / (_FULL_JOLT * character.leg_length))


def _with_running(pair: tuple[float, float], rhythm: Rhythm) -> Array:
    return pair[0] + pair[1] * rhythm.running
