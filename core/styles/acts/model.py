"""A clip that plays once, learned so that it can be played anywhere and on any rig with as many legs."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, Z, axis_angle, from_quaternion, length, rotate, unit
from ...math.curves import at
from ...rig.character import Character
from ..example.channels import Channels
from ..example.model import Roles

KINDS = ("jump", "start", "stop", "turn")
# The columns of `Act.feet`.
ANKLE = slice(0, 3)
FOOT = slice(3, 7)  # a quaternion from the posture

_END = 0.15  # seconds at each end, over which the speed there is taken. Tuned
_STANDING = 0.45  # leg lengths a second, below which an end of a clip is a stand. Tuned


@dataclass(frozen=True, eq=False)
class Act:
    """Lengths are in leg lengths. Poses are in creature space, which travels along `path`."""

    name: str
    gait: str  # one of `KINDS`, or empty
    roles: Roles
    fps: float
    path: Array  # (frames, 3) forward, left, and radians to the left, from the first frame
    bones: Array  # (frames, bones, 7) as in `Tracks`
    feet: Array  # (frames, legs, 7)
    down: Array  # (frames, legs) bool
    own_legs: bool = True  # `bones` pose the legs too. On another rig only the feet carry over
    channels: Channels | None = None  # on every frame, and on its own rig only

    @property
    def last(self) -> int:
        """Its last frame, counted from 0."""
        return len(self.path) - 1

    @property
    def turn(self) -> float:
        return float(self.path[-1, 2] - self.path[0, 2])

    @property
    def moving_ends(self) -> Array:
        """(2,) bool: it is under way on its first frame, and on its last."""
        return end_speeds(self.path, self.fps) > _STANDING

    @property
    def foot_turns(self) -> Array:
        return from_quaternion(unit(self.feet[..., FOOT]))

    def soles(self, character: Character) -> Array:
        """Return the spot on the floor under the middle of each sole (frames, legs, 3), in the world's units."""
        middles = self.feet[..., ANKLE] * character.leg_length - rotate(self.foot_turns, character.ankles)
        return middles * (1, 1, 0)

    def at(self, frames: Array) -> Act:
        """Return the act with each new frame at one of these fractional old ones."""
        nearest, path = np.rint(np.clip(frames, 0, self.last)).astype(int), at(self.path, frames)
        turn = path[:, 2] - path[0, 2]
        path = rotate(axis_angle(Z, -path[0, 2]), path - path[0])
        path[:, 2] = turn
        channels = self.channels
        if channels:
            stepped = np.array([[name.stepped] for name in channels.names])
            values = np.where(stepped, channels.values[nearest], at(channels.values, frames))
            channels = replace(channels, values=values)
        bones, feet = at(self.bones, frames), at(self.feet, frames)
        return replace(self, path=path, bones=bones, feet=feet, down=self.down[nearest], channels=channels)


def end_speeds(path: Array, fps: float) -> Array:
    """Return how fast a path goes at its start and at its end (2,)."""
    frames = min(max(round(_END * fps), 1), len(path) - 1)
    return length((path[[frames, -1]] - path[[0, -1 - frames]])[:, :2]) * fps / frames


def longest_flights(down: Array) -> Array:
    """Return the last frame down and the first frame down again (flights, 2) of each flight, the longest first."""
    runs = np.flatnonzero(np.diff(~down.any(1), prepend=False, append=False)).reshape(-1, 2) - (1, 0)
    runs = runs[(runs[:, 0] >= 0) & (runs[:, 1] < len(down))]
    return runs[np.argsort(runs[:, 0] - runs[:, 1], kind="stable")]
