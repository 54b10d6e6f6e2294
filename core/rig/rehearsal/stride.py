"""A rough stride, which is enough to show whether a reading of a rig holds together."""

from __future__ import annotations

import numpy as np

from ...math import Array, X, rotate, rotation_between
from ..character import Character
from ..leg_skin import leg_parts

_STEP = 0.3  # leg lengths that each foot goes forward or back. Tuned


class Stride:
    """Each leg swung from its hip to the end of a step, against its neighbours. All is in creature space."""

    def __init__(self, character: Character) -> None:
        self.character = character
        count = len(character.parents)
        ways = np.where(character.sides < 0, -1, 1) * (-1) ** character.ranks
        rests = np.array([leg.sole.middle for leg in character.legs]) - character.hips
        steps: Array = rests + np.outer(ways * _STEP * character.leg_lengths, X)
        self.legs = np.full(count, -1)  # the leg that each bone rides on
        for place, leg in enumerate(character.legs):
            self.legs[leg_parts(character, leg) >= 0] = place
        self._turns = np.concatenate([rotation_between(rests, steps), [np.eye(3)]])
        self._pivots = np.vstack([character.hips, np.zeros(3)])

    def carried(self, bones: Array, points: Array) -> Array:
        """Return where points (..., 3) of the posture go if each rides on one bone (...)."""
        legs = self.legs[bones]
        return self._pivots[legs] + rotate(self._turns[legs], points - self._pivots[legs])
