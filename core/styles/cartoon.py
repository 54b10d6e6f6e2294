"""A brisk game cycle, whose timing follows from the speed in body heights."""

from __future__ import annotations

import numpy as np

from ..gait.style import Timing
from ..gait.tables import Gait
from ..math import DEGREE, Array, smoothstep
from ..math.curves import bump
from ..rig.arms import Arm
from ..rig.backbone import Backbone
from ..rig.neck import Neck
from .rhythm import Rhythm
from .stiff import StiffLegged, mirrored_arm_swing
from .style import ArmPose, FootRoll, HeadPose, TrunkSway

# All tuned.
_CYCLE_SPEEDS = (1 / 3, 1.5)  # body heights a second
_CYCLE_TIMES = (0.8, 0.45)  # seconds that a cycle takes at each of those speeds
_WALKING_SPEED = 0.75  # body heights a second
_FASTEST_FOR_LEGS = 2.4  # hip heights a second; limits the walking speed of a tall body on short legs
_WALKING_FROUDE = 0.2  # a gait with a higher Froude number than this goes faster than the walk
_SPEED_POWER = 0.35  # such a gait's speed grows with this power of its Froude number
_LOWEST_STEP = 0.03  # hip heights; a foot leaves the ground even if the knee hardly bends
_NOD_LAG = 0.6  # radians by which the head's nod follows each step
_ELBOW_BEND = 22 * DEGREE  # with the arm hanging straight down
_ELBOW_FOLLOW = 1 / 3  # share of the shoulder's swing that adds to that bend


class Cartoon(StiffLegged):
    even_frames = False

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        if asked.stride:
            return asked
        speed, stride, seconds = asked
        height, leg = max(self.character.height, self.character.hip_height), self.character.pendulum
        usual = min(_WALKING_SPEED * height, _FASTEST_FOR_LEGS * leg) * shortening
        usual *= max(gait.froude / _WALKING_FROUDE, 1) ** _SPEED_POWER
        if self.settings.hip_swing:
            stride = 2 * leg * np.sin(self.settings.hip_swing * DEGREE) / (self.settings.duty_factor or gait.duty)
        if speed and stride:
            return Timing(speed, stride, stride / speed)
        seconds = seconds or float(np.interp((speed or usual) / height, _CYCLE_SPEEDS, _CYCLE_TIMES))
        return Timing(speed, stride or (speed or usual) * seconds, seconds)

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        """As high as bending the knee lifts the foot."""
        if gait.has_flight:
            return usual
        give, bend = self.settings.knee_give * DEGREE, self.settings.knee_bend * DEGREE
        lifts = [leg.chord_when_bent(give) - leg.chord_when_bent(bend) for leg in self.character.legs]
        return max(float(np.mean(lifts)), _LOWEST_STEP * self.character.pendulum)

    def foot_roll(self, rhythm: Rhythm) -> FootRoll:
        """Planted feet stay flat, and paws follow the leg in the air."""
        share = (1 - self.settings.paw_flatten) * np.minimum(rhythm.settings.foot_roll, 1)[:, None]
        paws = self.character.has_foot & ~self.character.sprawled
        pitch = rhythm.lean * share * smoothstep(bump(rhythm.contacts.swing)) * paws
        return FootRoll(pitch, pitch)

    def stance_chords(self, rhythm: Rhythm) -> Array:
        chords = self.character.chords
        given = chords - [leg.chord_when_bent(self.settings.knee_give * DEGREE) for leg in self.character.legs]
        return chords - given * np.sin(np.pi * rhythm.stance_share) ** 2 * rhythm.stepping

    def sway(self, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
        sway = super().sway(rhythm, backbone)
        roll = -self.settings.body_roll * DEGREE * rhythm.settings.pelvis * np.sin(rhythm.beat) * rhythm.activity
        sway.carrying[..., 0], sway.chest[:, 0] = roll[:, None], roll
        return sway

    def head(self, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose:
        nod = -self.settings.head_nod * DEGREE * np.cos(2 * rhythm.beat - _NOD_LAG) * rhythm.activity
        return HeadPose(nod, 0 * nod)

    def arm(self, rhythm: Rhythm, arm: Arm) -> ArmPose:
        swing = -arm.side * mirrored_arm_swing(self.character, rhythm) * rhythm.settings.arms
        return ArmPose(swing, _ELBOW_BEND + _ELBOW_FOLLOW * swing)
