"""What both steppers make: timed footholds, or the place where the way ends."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import FootfallError
from .footholds import Holds, find_footholds, wish
from .passage import Passage
from .trace import Problem
from .walker import Walker


@dataclass(frozen=True, eq=False)
class Steps:
    """Sorted by leg and then by time. Each leg's first step is the one that it stands on at the start."""

    passage: Passage  # as it was walked, which may be later than it was planned
    leg: Array  # (steps,)
    leave: Array  # (steps,) seconds: when the swing that arrives here starts
    land: Array  # (steps,) seconds
    holds: Holds
    problems: tuple[Problem, ...] = ()

    @property
    def lift(self) -> Array:
        """(steps,) seconds; infinite for each leg's last step."""
        following = np.append(self.leave[1:], -np.inf)
        return np.where(np.isfinite(following), following, np.inf)


@dataclass(frozen=True, eq=False)
class DeadEnd:
    """A leg found nowhere to stand."""

    leg: int
    progress: float  # how far the body can safely go
    holds: Holds  # the failed search


def first_stand(walker: Walker, passage: Passage) -> Holds:
    legs = np.arange(walker.legs)
    holds = find_footholds(walker, wish(walker, passage, legs, np.zeros(len(legs)), np.zeros((len(legs), 2))))
    if not holds.found.all():
        raise FootfallError(
            f"Leg {walker.leg_name(int(np.argmin(holds.found)))} has nothing to stand on at the start of the route. "
            "Start it farther from the terrain's edge and from no-step objects, or raise the slope limit."
        )
    return holds


def standing_times(walker: Walker) -> Array:
    return np.full(walker.legs, -np.inf)
