"""What a planted foot stands on while the limb solver raises its heel."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...math import Array, axis_angle, dot, rotate
from ...styles.rhythm import Rhythm
from ..feet import Feet
from ..foot_lock import FootLock
from ..planting import sole_points_over
from ..pose import Pose


class Bearings:
    """A foot is held by its tip. Toes that are in the air come down first, and those over an edge go on down."""

    def __init__(self, pose: Pose, rhythm: Rhythm, feet: Feet) -> None:
        self._pose, self._rhythm, self._feet = pose, rhythm, feet

    def moves(self, leg: int, tips: Array, pitches: Array) -> Array:
        """Return how far the tips (frames, 3) move for the sole to stay on its ground with so much more pitch."""
        moves = np.zeros(tips.shape)
        if len(frames := np.flatnonzero(pitches > 0)):
            points, gaps = (each[frames, leg] for each in self._probes)
            turns, arms = axis_angle(self._feet.left[frames, leg], pitches[frames]), points - tips[frames, None]
            swept, ups = rotate(turns[:, None], arms) - arms, self._feet.flat[frames, leg, :, 2]
            heights = gaps - gaps.min(1, keepdims=True) + dot(swept, ups[:, None])
            swept = swept[np.arange(len(frames)), heights.argmin(1)]
            moves[frames] = ups * (dot(swept, ups) - heights.min(1))[:, None] - swept
        return moves

    @cached_property
    def _probes(self) -> tuple[Array, Array]:
        """The soles' probes as they were planted (frames, legs, probes, 3), and their heights over the ground."""
        feet, probes = self._feet, sole_points_over(self._pose, self._feet)
        heights = FootLock(self._pose, self._rhythm, feet.soles, feet.flat).over_ground(probes)[:, :, 2]
        return probes.swapaxes(2, 3) + feet.soles[:, :, None], heights
