"""A wind-up toy: stiff legs and arms swing through a fixed angle."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.schedule import GaitSchedule
from ..gait.style import Timing
from ..gait.tables import Gait
from ..math import DEGREE, Array
from ..rig.arms import Arm
from ..rig.backbone import Backbone
from .rhythm import Rhythm
from .shapes import parameter_at
from .stiff import StiffLegged, front_leg_share
from .style import ArmPose, Swing, TrunkSway

# All tuned.
_CYCLE_TIME = 0.8  # seconds, unless the user sets the pace
_STEP_HEIGHT = 2 / 3  # share of how far a leg draws in; the rest lets it pass under the hip
_EVEN_STEP = 0.05  # how near to half a cycle a contact must be for the leg's swing to carry the body


class Toy(StiffLegged):
    leg_slide = 0.07

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        if asked.stride:
            return asked
        sweep = 2 * float(self.character.chords.mean()) * np.sin(self.settings.toy_swing * DEGREE)
        stride = sweep / (self.settings.duty_factor or gait.duty)
        return Timing(asked.speed, stride, stride / asked.speed if asked.speed else asked.seconds or _CYCLE_TIME)

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        return usual if gait.has_flight else _STEP_HEIGHT * self.leg_slide * self.character.leg_length

    def swing(self, gait: GaitSchedule, legs: Array, share: Array) -> Swing:
        return Swing(parameter_at((1 + self._foot_offset(share)) / 2))

    def sway(self, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
        """The body goes where its stance leg's swing puts it, ahead of the even trajectory or behind."""
        steady = rhythm.contacts.down & (np.abs(rhythm.duty - 0.5) < _EVEN_STEP)
        lead = (self._foot_offset(rhythm.stance_share) - (2 * rhythm.stance_share - 1)) * steady
        lead = lead.sum(1) / np.maximum(steady.sum(1), 1)
        return replace(
            super().sway(rhythm, backbone), shift=rhythm.velocity * (lead * rhythm.gait.seconds / 4)[:, None]
        )

    def arm(self, rhythm: Rhythm, arm: Arm) -> ArmPose:
        swing = self._angle(front_leg_share(self.character, rhythm)) * rhythm.activity
        return ArmPose(-arm.side * swing * rhythm.settings.arms, 0 * swing)

    def _angle(self, share: Array) -> Array:
        """A limb's angle over half a cycle."""
        wave = 2 * share - 1 if self.settings.toy_wave == "triangle" else -np.cos(np.pi * share)
        return self.settings.toy_swing * DEGREE * wave

    def _foot_offset(self, share: Array) -> Array:
        """A foot's offset from its hip over half a cycle, from -1 to 1."""
        return np.sin(self._angle(share)) / np.sin(self.settings.toy_swing * DEGREE)
