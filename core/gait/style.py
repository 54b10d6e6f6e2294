"""What the planner asks of a style. `styles.style.Style` answers it, and adds what the poser asks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..math import Array, Values
from .tables import Gait

_OVERTAKING_ROOM = 2.4  # a running hind foot lands at least this many half foot widths from the middle line; tuned


class Timing(NamedTuple):
    """Speed is stride over seconds. None is left for the planner to choose."""

    speed: float | None
    stride: float | None
    seconds: float | None


@dataclass(frozen=True, eq=False)
class Lanes:
    """Each pair of legs seen from the front: (pairs,) distances from the middle line."""

    feet: Array
    hips: Array
    narrowest: Array  # at which the two feet just pass each other
    upright: bool  # the feet may walk under the body

    def overtaking(self, gait: Gait) -> Array:
        """Return `feet`, with a running quadruped's hind feet outside the front ones that they overtake."""
        if len(self.feet) != 2 or not (gait.has_flight and self.upright):
            return self.feet
        return np.array([self.narrowest[0], max(self.feet[1], _OVERTAKING_ROOM * self.narrowest[1])])


class GaitStyle(Protocol):
    even_frames: bool  # a free cycle time is rounded to an even count of frames, so that left mirrors right
    idle_seconds: float | None  # the length of the style's own idle, if it has one
    fastest_walk: float  # the Froude number beyond which a walking gait earns a warning

    @property
    def fixed_step_height(self) -> float | None:
        """The step height that the user set, if any."""

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        """Return the table's gait as this style walks it, at the speed that was asked for if any."""

    def hip_turn(self, gait: Gait, way: Values) -> Values:
        """Return how far the hips turn toward the way of travel. Both are radians to the left of the facing."""

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        """Fill in what the style fixes of what the user left open. Steps in this direction are `shortening` as long."""

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        """Return how high a foot rises that goes `step` between its prints."""

    def lanes(self, gait: Gait, standing: Lanes) -> Array:
        """Return how far from the middle line each pair of feet walks (pairs,)."""

    def homes(self, gait: Gait, standing: bool) -> Array:
        """Return where each foot walks, or stands in an idle (legs, 3), in creature space."""

    def centres(self, homes: Array, stride: float, duty: float) -> Array:
        """Return the share of its stance at which each foot passes its home (legs,), walking forward."""

    def swing_skew(self, gait: Gait) -> float:
        """Return how early a forward swing is highest: 0 in its middle, up to 1."""
