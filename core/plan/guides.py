"""What the user gives a creature to follow, as plain arrays in world space."""

from __future__ import annotations

from dataclasses import dataclass

from ..math import Array


@dataclass(frozen=True, eq=False)
class Line:
    """A curve, walked by arc length."""

    points: Array  # (points, 3); a closed line does not repeat its first point
    closed: bool = False
    speeds: Array | None = None  # (frames,) keyed speed; the last value goes on
    first_frame: int | None = None  # the scene frame of `speeds[0]`


@dataclass(frozen=True, eq=False)
class Motion:
    """An animated object on each frame of the clip."""

    points: Array  # (frames, 3)
    turns: Array  # (frames,) radians about the vertical since the first frame
    first_frame: int
    heading: float | None = None  # the creature's on the first frame, if the object is the creature itself


@dataclass(frozen=True, eq=False)
class Ahead:
    """No path: straight on from where the creature stands."""


Guide = Line | Motion | Ahead
