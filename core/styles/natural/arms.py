"""How living arms swing. Angles are degrees."""

from __future__ import annotations

from dataclasses import astuple, dataclass

import numpy as np

from ...math import DEGREE, Array, length, smoothstep
from ...math.curves import soft_limit
from ...rig.arms import Arm
from ...rig.character import Character
from ..exaggeration import boldness, stubbiness
from ..rhythm import Rhythm
from ..style import ArmPose
from .height import heaviness, sidestepping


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
_WALKING = ArmSwing(back=6, swing=20, elbow=21, elbow_swing=12, inward=6, curl=26)
_RUNNING = ArmSwing(back=33, swing=24, elbow=97, elbow_swing=7, inward=16, curl=50)
_SPRINTING = ArmSwing(back=26, swing=66, elbow=88, elbow_swing=26, inward=8, curl=45)
_RUNNING_PACE = 1.45  # square root of the Froude number, at which the arms start to change to a sprint's
_SPRINTING_PACE = 2.6  # the pace at which they have changed
_SHOULDER_LAG = 0.02  # cycles by which a walker's shoulder follows the other side's foot
_ELBOW_LAG = 0.06  # cycles by which the elbow follows that foot
_RUNNING_PEAK = 0.02  # a runner's hand is farthest forward this many cycles after its own side's foot lifts

# Tuned.
_ENERGETIC_SWING = 0.45  # share added to the swing at an energy of 1
_CROUCHED_SWING = -0.45  # share added at a crouch of 1
_STUBBY_SWING = 0.2  # share added on short legs under a big head
_BOLD_SWING = 1.05  # share added in a walk, at a boldness of 1
_STUBBY_BOLD = 0.7  # share of that which a stubby body has already
_BOLD_BACK = 10  # degrees that the arms are held back then, so that they swing as far behind as ahead
_BOLD_ELBOW = 12  # degrees added to the elbow then
_BOLD_SPREAD = 16  # degrees that slim elbows stand out from the body then
_WRIST_DRAG = 22  # degrees that the hand trails the swing then
_WRIST_LAG = 0.3  # cycles by which it follows the other side's foot
_SIDESTEP_SWING = 0.55  # share of a full swing that the arms have in a sideways walk
_SIDESTEP_ELBOW = 28  # degrees added to the elbow then
_SIDESTEP_SPREAD = 7  # degrees that the arms stand out then
_LONG_SWING = -0.3  # share added for a long arm, whose hand goes far enough with less
_LONG_ARMS = (0.7, 1.2)  # leg lengths from shoulder to wrist, over which an arm comes to be long
_RAISED_SWING = -0.5  # share added for an arm that is held up and does not hang
_LADEN_SWING = -0.15  # share added for an arm that carries a prop
_CROUCH_ELBOW = 70  # degrees added to a walker's elbow at a crouch of 1
_STUBBY_ELBOW = 8  # degrees added on a stubby body
_HEAVY_ELBOW = 10  # degrees added at a heaviness of 1
_LADEN_ELBOW = 50  # degrees; the least bend of an arm that carries a prop
_HEAVY_SPREAD = 17  # degrees that the elbows stand out from the body at a heaviness of 1
_WIDE_ELBOWS = 70  # degrees; elbows that a wide body holds out so far are neither spread nor bent more
_STUBBY_BACK = 11  # degrees that a stubby walker's arms are held back
_FOREARM_OUTWARD = 20  # degrees; keeps a prop, or a runner's big fist, clear of the body
_HOP_SWING = 4.5  # in a hop, full swings of the arms for each leg length that both feet trail
_HOP_LAG = 0.05  # cycles by which the arms follow the feet in a hop
_HOP_SMOOTHING = 0.1  # cycles over which the feet's motion is smoothed for that
_LADEN_SPREAD = 14  # degrees outward, which take a prop clear of a big head
_LADEN_FORWARD = 10  # degrees forward, which take a prop clear of the floor
_LONG_ARM_BACK = 0.22  # a long arm is held back by this share of the elbow bend that keeps it off the floor
_LADEN_VIGOUR = 1.5  # the most swing with a prop, in full swings
_FOREARM_LEAD = 0.7  # share of an elbow's bend, by which an arm that has none is held less far back
_BREATH_SWING = 1.2  # degrees that the arms move each way with a breath


def swing_arm(character: Character, rhythm: Rhythm, arm: Arm) -> ArmPose:
    """An arm swings against the leg on its side. In a hop it swings against both legs."""
    settings, time, activity = rhythm.settings, rhythm.time, rhythm.activity
    running = rhythm.running * (1 - rhythm.gait.hopping)
    pace = np.abs(rhythm.velocity[:, 0]) / np.sqrt(character.gravity * character.pendulum)
    sprinting = running * np.interp(pace, (_RUNNING_PACE, _SPRINTING_PACE), (0, 1))
    weights = np.column_stack([1 - activity, activity - running, running - sprinting, sprinting])
    back, swing, elbow, elbow_swing, inward, curl = (
        weights @ [astuple(each) for each in (_STANDING, _WALKING, _RUNNING, _SPRINTING)]
    ).T

    bold = boldness(character, settings.exaggeration) * (activity - running)
    aside = sidestepping(character, rhythm)
    lead = -arm.side * (rhythm.scissor[:, 0] + _SIDESTEP_SWING * aside * np.cos(rhythm.beat))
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

    crouch, heavy = np.maximum(settings.crouch, rhythm.gait.crouch), heaviness(character, rhythm)
    vigour = (
        settings.arms
        * (1 + _ENERGETIC_SWING * settings.energy)
        * (1 + _RAISED_SWING * (not arm.hangs) + _LADEN_SWING * arm.laden)
    )
    stubby = stubbiness(character, settings.exaggeration) * (1 + running) * (1 - sprinting)
    vigour *= 1 + _CROUCHED_SWING * crouch + _STUBBY_SWING * stubby + _BOLD_SWING * bold * (1 - _STUBBY_BOLD * stubby)
    hanging = max(1 - arm.elbow_spread / DEGREE / _WIDE_ELBOWS, 0)  # an elbow that stands out is bent already
    reach = length(np.subtract(*character.posture.heads[[arm.hand, arm.shoulder]])) / character.leg_length
    vigour *= 1 + _LONG_SWING * smoothstep(reach, *_LONG_ARMS) * max(hanging, character.bulk) * (1 - running)
    elbow_swing *= 1 - np.minimum(stubby, 1) / 2  # or so wide a swing would hold the forearm out level
    elbow += _BOLD_ELBOW * bold * (1 - character.stubby) + _SIDESTEP_ELBOW * aside
    back += _BOLD_BACK * bold * (1 - character.stubby)
    spread = _HEAVY_SPREAD * heavy + _BOLD_SPREAD * bold * (1 - character.stylised) + _SIDESTEP_SPREAD * aside
    elbow += (_CROUCH_ELBOW * crouch + _STUBBY_ELBOW * character.stubby + _HEAVY_ELBOW * heavy) * (1 - running)
    spread, elbow = spread * hanging, elbow * (1 - (1 - hanging) ** 2 * (1 - running))
    if arm.laden:  # held up and steady
        vigour = soft_limit(vigour, _LADEN_VIGOUR)
        back -= _LADEN_FORWARD
        elbow, elbow_swing = np.maximum(elbow, _LADEN_ELBOW), elbow_swing / 2
    back += (_STUBBY_BACK * character.stubby + _LONG_ARM_BACK * arm.least_bend / DEGREE) * (activity - running)
    if arm.elbow is None:  # no forearm comes forward from it, so the whole arm takes the line from shoulder to hand
        back, spread = np.maximum(back - _FOREARM_LEAD * elbow, 0), 0 * spread
    return ArmPose(
        swing=(vigour * swing * shoulder - back * arm.hangs + _BREATH_SWING * rhythm.inhaled) * DEGREE,
        bend=(elbow + vigour * elbow_swing * forearm) * DEGREE,
        inward=(inward * (not arm.laden) - _FOREARM_OUTWARD * np.maximum(character.stubby * running, arm.laden))
        * DEGREE
        * arm.hangs,
        curl=curl * DEGREE,
        spread=(spread + _LADEN_SPREAD * arm.laden * character.stubby) * DEGREE * arm.hangs,
        wrist=_WRIST_DRAG * DEGREE * bold * np.minimum(settings.arms, 1) * np.tanh(time.delayed(lead, _WRIST_LAG)),
    )


def _onward(rhythm: Rhythm) -> Array:
    """Return the share of the speed that is forward (frames,): below 0 going backward."""
    return rhythm.velocity[:, 0] / (np.hypot(*rhythm.velocity[:, :2].T) + 1e-12)
