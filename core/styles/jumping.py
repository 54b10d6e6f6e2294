"""The key poses of a jump, which every style shares. Each table has degrees for every `Moment`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..gait.flights import Flight, Moment
from ..math import DEGREE, Array
from ..rig.character import Character
from ..settings import Settings
from .natural.rolls import fitted_strokes, toe_bend


class KeyPoses(NamedTuple):
    upward: tuple[float, ...]
    forward: tuple[float, ...]

    def of(self, flight: Flight, times: Array) -> Array:
        """Return radians at these times, between the two tables as the jump goes, and less for a small one."""
        values = np.add(self.upward, np.subtract(self.forward, self.upward) * max(flight.forward, 0))
        return flight.keyed(times, values) * flight.effort * DEGREE


# All tuned. A biped:
LEAN = KeyPoses((0, 38, 3, 9, 9, 32, 0), (0, 52, 30, 14, 16, 42, 0))  # forward
ARM_SWING = KeyPoses((0, -70, 118, 92, 60, 34, 0), (0, -88, 128, 100, 60, 40, 0))  # forward, from hanging
ARM_SPREAD = KeyPoses((0, 6, 8, 26, 38, 24, 0), (0, 6, 6, 24, 36, 22, 0))
ELBOW = KeyPoses((0, 2, 30, 30, 40, 30, 0), (0, 2, 22, 26, 38, 30, 0))
ARM_SETTLING = -20 * DEGREE  # that the arms swing on past hanging, as the body stands up
# A body on several rows of legs:
ARCH = KeyPoses((0, 8, -4, 8, 0, 6, 0), (0, 10, -4, 19, 5, 9, 0))  # at each end of the back
NECK = KeyPoses((0, 12, 0, -4, -6, 12, 0), (0, 12, 10, 12, -16, 6, 0))  # downward
HEAD = KeyPoses((0, -6, 0, -4, 0, -6, 0), (0, -8, -20, -42, -10, -8, 0))  # on the neck; it reaches out over the knees
# Any body. A tail trails the body's rise and fall, and wings beat against them.
TAIL = KeyPoses((0, 12, -16, 10, 34, -8, 0), (0, 12, -8, 18, 36, -4, 0))  # upward, at the tip
WINGS = KeyPoses((0, 18, -8, 34, 48, 8, 0), (0, 18, -8, 34, 48, 8, 0))  # outward

_ON_TOES = {Moment.LIFT: 0.95, Moment.LAND: 0.36}  # share of a full stride's heel lift, at each of these moments
_LEAST_ROLL = 0.5  # share of that heel lift which the smallest jump has


def foot_pitches(character: Character, settings: Settings, moment: Moment, effort: float) -> tuple[Array, Array]:
    """Return the pitch of each foot (legs,) and of its toes, as it leaves the ground or as it lands."""
    strength = min(settings.foot_roll, 1) * (_LEAST_ROLL + (1 - _LEAST_ROLL) * effort) * character.has_foot
    pitch = fitted_strokes(character).walking.push * DEGREE * _ON_TOES[moment] * strength
    return pitch, pitch - bent_toes(character, pitch)


def bent_toes(character: Character, pitch: Array) -> Array:
    """Return how far the toes bend back under feet (..., legs) that stand at this pitch."""
    stroke = fitted_strokes(character).walking
    return toe_bend(pitch, stroke.early_toes, stroke.toe_bend)
