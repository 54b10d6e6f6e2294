"""What both steppers make: timed footholds, or the place where the way ends."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...errors import FootfallError
from ...math import Array, dot, length, unit
from ..terrain.footholds import Holds, Wishes, find_footholds, wish
from ..trace import Problem
from ..trajectory.passage import Passage
from ..walker import Walker

POOR = 0.5  # a foothold's penalty, in leg lengths, that is worth another kind of step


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


def stand_at(walker: Walker, passage: Passage, frame: float) -> Holds:
    frames = np.full((walker.legs, 2), frame)
    return find_footholds(walker, wish(walker, passage, np.arange(walker.legs), frames[:, 0], frames))


def first_stand(walker: Walker, passage: Passage) -> Holds:
    holds = stand_at(walker, passage, 0.0)
    if not holds.found.all():
        raise FootfallError(
            f"Leg {walker.leg_name(int(np.argmin(holds.found)))} has nothing to stand on at the start of the route. "
            "Start it farther from the terrain's edge and from no-step objects, or raise the slope limit."
        )
    return holds


def stride_past(walker: Walker, wishes: Wishes, own: Array, other: Array, stopping: bool) -> Holds:
    """A biped's foothold, within a long step of its other foot. It passes that foot if it can."""
    home, longest = wishes.home, min(walker.character.reaches.min(), 1.05 * walker.character.hip_height)
    leash = np.maximum(longest, length(home - other) + 0.04 * walker.size)
    wishes = replace(wishes, anchors=np.array([[other, other]]), leash=leash)
    if stopping:
        return find_footholds(walker, wishes)
    way = unit(home - own)
    passing = home - 0.5 * way * np.maximum(dot(home - other, way), 0)[:, None]
    holds = find_footholds(walker, replace(wishes, beyond=passing))
    if holds.penalty[0] < POOR * walker.size:
        return holds
    shuffle = find_footholds(walker, replace(wishes, beyond=own + 0.3 * (home - own)))
    return shuffle if shuffle.penalty[0] < holds.penalty[0] - 0.1 * walker.size else holds


def standing_times(walker: Walker) -> Array:
    return np.full(walker.legs, -np.inf)
