"""Footsteps along a route: what every planner makes and the body is fitted to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..math import Array, rotate

if TYPE_CHECKING:
    from ..gait.cycle import Cycle


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Where the creature is on every frame, in world space, before any bob, sway or lean.

    Rotations take creature space to the world: their columns are forward, left and up. Up is
    against gravity, also on a slope, unless the creature clings to walls. All of it must be
    smooth. Heights need only be near the ground: the body takes its height from the feet.
    """

    position: Array  # (frames, 3) creature space's origin
    rotation: Array  # (frames, 3, 3)
    homes: Array  # (frames, legs, 3) each leg's preferred spot; a long body bends to follow these
    home_rotations: Array  # (frames, legs, 3, 3) the route's rotation at each leg
    # (frames, legs) the highest ground under the trunk near each hip, along up from that leg's home.
    crests: Array | None = None

    @staticmethod
    def rigid(position: Array, rotation: Array, homes: Array) -> Trajectory:
        """A route for a body that does not bend. `homes` is (legs, 3) in creature space."""
        each = np.broadcast_to(rotation[:, None], (len(position), len(homes), 3, 3))
        return Trajectory(position, rotation, position[:, None] + rotate(each, homes), each)


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Every footprint, in world space, sorted by leg and then by time. Frame 0 is at 0 seconds.

    Each leg's first step lands at or before the first frame and its last lifts at or after the
    last frame. Those two times may be infinite, for a foot that stands.
    """

    leg: Array  # (steps,)
    land: Array  # (steps,) seconds
    lift: Array  # (steps,) seconds
    position: Array  # (steps, 3) the middle of the sole
    rotation: Array  # (steps, 3, 3) columns: the way the creature faces, left, the ground's normal
    controls: Array  # (steps, 2, 3) inner Bézier points of the swing that arrives here

    @property
    def followed(self) -> Array:
        """(steps,) bool: the next step is the same leg's."""
        return np.append(self.leg[1:] == self.leg[:-1], False)


@dataclass(frozen=True, eq=False)
class Plan:
    fps: float
    trajectory: Trajectory
    steps: Footsteps
    cycle: Cycle  # the gait at cruising speed; sets the tempo of the body's own motion
    loop: bool = False  # the last frame is the first again, one period further on
    keep: slice | None = None  # the frames that the clip keeps, when the rest is run-up
    first_frame: int | None = None  # the scene frame that the clip must start on, if it matters
    warnings: tuple[str, ...] = ()
    trace: Any = None  # what the planner tried, for the viewport overlay

    @property
    def times(self) -> Array:
        return np.arange(len(self.trajectory.position)) / self.fps
