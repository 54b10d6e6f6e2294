"""What the styles with stiff limbs share."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.tables import Gait
from ..math import Array
from ..rig.character import Character
from .base_pose import BasePose
from .rhythm import Rhythm
from .style import Style

# Both tuned.
_WIDEST_LEG_SWING = 0.6  # the sine of the widest leg swing that the arms mirror
_ARM_SWING = 1.3  # times the leg's swing


class StiffLegged(Style):
    """Walks in two alternating groups of straight legs, which stand under their hips and carry the body directly."""

    rides_on_legs = True

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        if gait.name != "walk" or len(self.character.legs) % 2:
            return gait
        return replace(gait, spacing=0.5, offset=0.5, duty=0.5, duties=(0.5, 0.5))

    def homes(self, gait: Gait, standing: bool) -> Array:
        character, homes = self.character, self.character.homes.copy()
        homes[:, 0] = np.where(character.sprawled, homes[:, 0], (character.hips - character.ankles)[:, 0])
        return homes

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        reach = self.character.usable_reach
        return np.where(self.character.sprawled, reach, np.minimum(self.stance_chords(rhythm), reach))

    def stance_chords(self, rhythm: Rhythm) -> Array:
        """Return each leg's length from hip to ankle while it carries the body: ([frames,] legs)."""
        return self.character.chords


def front_leg_share(character: Character, rhythm: Rhythm) -> Array:
    """Return where the front left leg is in its swing (frames,): 0 farthest back, 1 farthest forward."""
    phases = rhythm.cycle.phases
    half_cycles = rhythm.beat / np.pi - 2 * (phases[0] - phases[character.sides.argmax()])
    return np.abs((half_cycles + np.count_nonzero(character.sides > 0) - 1) % 2 - 1)


def mirrored_arm_swing(character: Character, rhythm: Rhythm) -> Array:
    """Return the right arm's swing (frames,), which mirrors the front left leg's."""
    leg_swing = np.arcsin(np.minimum(rhythm.gait.stride / (4 * character.leg_length), _WIDEST_LEG_SWING))
    return -_ARM_SWING * leg_swing * np.cos(np.pi * front_leg_share(character, rhythm)) * rhythm.activity
