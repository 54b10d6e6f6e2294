"""How living arms swing. Angles are degrees and lags cycles."""

from __future__ import annotations

from dataclasses import astuple, dataclass

import numpy as np

from ...math import DEGREE, Array
from ...math.curves import soft_limit
from ...rig.arms import Arm
from ...rig.character import Character
from ..rhythm import Rhythm
from ..style import ArmPose
from .height import heft


@dataclass(frozen=True)
class ArmSwing:
    back: float  # the upper arm's mean, behind the vertical
    swing: float  # each way
    elbow: float
    elbow_swing: float
    inward: float  # of the forearm, across the body
    curl: float  # of each finger joint


# Tuned. A runner's follow Hamner and Delp 2013 and Dorn 2012, with a fuller swing, as an animator would give them.
_STANDING = ArmSwing(back=0, swing=0, elbow=12, elbow_swing=0, inward=0, curl=20)
_WALKING = ArmSwing(back=5, swing=21, elbow=21, elbow_swing=11, inward=0, curl=22)
_RUNNING = ArmSwing(back=33, swing=24, elbow=97, elbow_swing=7, inward=16, curl=50)
_SPRINTING = ArmSwing(back=26, swing=58, elbow=90, elbow_swing=24, inward=8, curl=45)
_PACES = (1.35, 3.1)  # square roots of the Froude number, running and sprinting
_SHOULDER_LAG, _ELBOW_LAG = 0.02, 0.06  # behind the other side's foot, walking
_RUNNING_PEAK = 0.02  # of the cycle after its own side's foot lifts, when a runner's hand is farthest forward

# Tuned. Each is added at 1 of its cause.
_ENERGETIC, _CROUCHED, _STUBBY, _CARRIED, _LADEN = 0.45, -0.45, 0.7, -0.5, -0.15  # shares of the swing
_CROUCH_ELBOW, _STUBBY_ELBOW, _HEAVY_ELBOW, _LADEN_ELBOW = 70, 4, 10, 50
_HEAVY_SPREAD, _STUBBY_BACK, _OUTWARD = 17, 8, 20  # the last keeps a prop or a big fist clear of the body
_HOP_SWING, _HOP_LAG, _HOP_SMOOTHING = 4.5, 0.05, 0.1  # full swings for each leg length that both feet trail
_LADEN_SPREAD, _LADEN_FORWARD = 14, 10  # these take a prop clear of a big head, and of the floor
_LONG_ARM_BACK = 0.22  # of the bend that keeps a long arm off the floor
_LADEN_VIGOUR = 1.5  # the most swing with a prop, in full swings
_BREATH = 1.2


def swing_arm(character: Character, rhythm: Rhythm, arm: Arm) -> ArmPose:
    """Against the leg on its side, or in a hop against both."""
    settings, time, activity = rhythm.settings, rhythm.time, rhythm.activity
    running = rhythm.running * (1 - rhythm.gait.hopping)
    pace = np.abs(rhythm.velocity[:, 0]) / np.sqrt(character.gravity * character.pendulum)
    sprinting = running * np.interp(pace, _PACES, (0, 1))
    weights = np.column_stack([1 - activity, activity - running, running - sprinting, sprinting])
    back, swing, elbow, elbow_swing, inward, curl = (
        weights @ [astuple(each) for each in (_STANDING, _WALKING, _RUNNING, _SPRINTING)]
    ).T

    lead = -arm.side * rhythm.scissor[:, 0]
    if rhythm.gait.hopping.any():
        together = time.smooth(rhythm.ahead.mean(1), _HOP_SMOOTHING) * activity * rhythm.gait.hopping
        lead = lead - _HOP_SWING * time.delayed(together, _HOP_LAG)
    pumping = (
        arm.side
        * np.cos(rhythm.beat - 2 * np.pi * (rhythm.gait.duties.mean(1) + _RUNNING_PEAK))
        * np.tanh(3 * _onward(rhythm))
    )
    shoulder, forearm = (
        time.delayed(lead, lag) * (1 - running) + pumping * running for lag in (_SHOULDER_LAG, _ELBOW_LAG)
    )

    crouch, heavy = np.maximum(settings.crouch, rhythm.gait.crouch), heft(character, rhythm)
    vigour = settings.arms * (1 + _ENERGETIC * settings.energy) * (1 + _CARRIED * (not arm.hangs) + _LADEN * arm.laden)
    vigour *= 1 + _CROUCHED * crouch + _STUBBY * character.stubby * (1 - sprinting)
    elbow += (_CROUCH_ELBOW * crouch + _STUBBY_ELBOW * character.stubby + _HEAVY_ELBOW * heavy) * (1 - running)
    if arm.laden:  # held up and steady
        vigour = soft_limit(vigour, _LADEN_VIGOUR)
        back -= _LADEN_FORWARD
        elbow, elbow_swing = np.maximum(elbow, _LADEN_ELBOW), elbow_swing / 2
    back += (_STUBBY_BACK * character.stubby + _LONG_ARM_BACK * arm.least_bend / DEGREE) * (activity - running)
    return ArmPose(
        swing=(vigour * swing * shoulder - back * arm.hangs + _BREATH * rhythm.inhaled) * DEGREE,
        bend=(elbow + vigour * elbow_swing * forearm) * DEGREE,
        inward=(inward * (not arm.laden) - _OUTWARD * max(character.stubby, arm.laden)) * DEGREE * arm.hangs,
        curl=curl * DEGREE,
        spread=(_HEAVY_SPREAD * heavy + _LADEN_SPREAD * arm.laden * character.stubby) * DEGREE * arm.hangs,
    )


def _onward(rhythm: Rhythm) -> Array:
    """Return the share of the speed that is forward (frames,): below 0 going backward."""
    return rhythm.velocity[:, 0] / (np.hypot(*rhythm.velocity[:, :2].T) + 1e-12)
