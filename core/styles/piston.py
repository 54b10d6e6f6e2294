"""A machine: each foot orbits an ellipse that the floor cuts flat, while the knees pump up and down."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.cycle import step_scale
from ..gait.schedule import GaitSchedule
from ..gait.style import Lanes, Timing
from ..gait.tables import Gait
from ..math import DEGREE, Array, Y, length, unit
from ..math.curves import bump
from ..rig.arms import Arm
from ..rig.leg_model import LegKind, LegModel
from .base_pose import BasePose
from .rhythm import Rhythm
from .shapes import parameter_at, upright_rise
from .stiff import mirrored_arm_swing
from .style import ArmPose, Style, Swing

# All tuned.
ELLIPSE_CUT = 30 * DEGREE  # the floor cuts the ellipse this far below its middle
_LOWEST_ORBIT = 0.16  # share of `step_scale`; the least step height, so that the orbit can be seen
_FASTEST_JOIN = 2.5  # a foot joins its orbit at no more than this times its mean rate
_ROD_REACH = 2.0  # a telescoping leg reaches this many times its usual reach
_MOST_BELLY_DROP = 0.6  # a low Knee Height may bring the body down by this share of the room under it
_ELBOW_BEND = 22 * DEGREE  # held throughout the swing


class Piston(Style):
    @property
    def fixed_step_height(self) -> float | None:
        return self.settings.ellipse_height or self.settings.step_height

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        return replace(gait, duties=(gait.duty, gait.duty)) if self.settings.ellipse_width else gait

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        if asked.stride or not self.settings.ellipse_width:
            return asked
        stride = self.settings.ellipse_width * np.cos(ELLIPSE_CUT) / (self.settings.duty_factor or gait.duty)
        return Timing(asked.speed, stride, stride / asked.speed if asked.speed else asked.seconds)

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        return max(usual, _LOWEST_ORBIT * step_scale(self.character))

    def lanes(self, gait: Gait, standing: Lanes) -> Array:
        spread = self.settings.leg_spread
        return standing.overtaking(gait) if spread is None else standing.hips + spread

    def swing(self, gait: GaitSchedule, legs: Array, share: Array) -> Swing:
        """The foot joins and leaves the arc above the floor at the ground's own speed."""
        duty = gait.duties.mean(1)
        arc, half_width = np.pi + 2 * ELLIPSE_CUT, duty / (2 * np.cos(ELLIPSE_CUT))
        slope = np.minimum((1 - duty) / (half_width * np.sin(ELLIPSE_CUT) * arc), _FASTEST_JOIN)
        angle = arc * (share + (slope - 1) * share * (1 - share) * (1 - 2 * share)) - ELLIPSE_CUT
        covered = duty / 2 - half_width * np.cos(angle) + (1 - duty) * share
        height = (np.sin(angle) + np.sin(ELLIPSE_CUT)) / (1 + np.sin(ELLIPSE_CUT))
        along = parameter_at(covered)
        return Swing(along, lead=covered - np.clip(covered, 0, 1), rise=height - bump(along))

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        return self.character.usable_reach * [_ROD_REACH if self._telescopes(leg) else 1 for leg in self.character.legs]

    def knee_track(self, leg: LegModel) -> Array | None:
        if not self._telescopes(leg):
            return None
        spread, height = self.settings.leg_spread, self.settings.knee_height
        upper, shin = np.diff(leg.joints, axis=0)
        track, outward = upper[:2], unit(upper * (0, 1, 0), Y)[:2]
        if spread is not None:
            track = track + outward * (spread - abs(leg.joints[2, 1] - leg.hip[1]))
        if height is not None:  # the shin keeps its length, so a lower knee is nearer the body
            rise = np.clip(height - leg.joints[2, 2], length(shin) / 2, length(shin))
            track = track + shin[:2] - outward * np.sqrt(length(shin) ** 2 - rise**2)
        return track

    def bob(self, rhythm: Rhythm) -> Array:
        character, rise = self.character, upright_rise(self.character)
        if self.settings.knee_height is not None:
            knees = [leg.joints[1, 2] for leg in character.legs if leg.rod is None and len(leg.joints) > 2]
            rise = self.settings.knee_height - float(np.mean(knees)) if knees else 0.0
            rise = max(rise, -_MOST_BELLY_DROP * max(character.belly, 0))
        return (
            rise - (self.settings.body_bob * character.leg_length * rhythm.activity * np.cos(2 * rhythm.beat))[:, None]
        )

    def arm(self, rhythm: Rhythm, arm: Arm) -> ArmPose:
        swing = -arm.side * mirrored_arm_swing(self.character, rhythm) * rhythm.settings.arms
        return ArmPose(swing, np.full(len(swing), _ELBOW_BEND))

    def _telescopes(self, leg: LegModel) -> bool:
        return self.settings.telescope and leg.kind is LegKind.TELESCOPING
