"""What the user gives a creature to follow, as plain arrays in world space."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..gait.footsteps import Footsteps
from ..math import Array
from ..math.ground import Ground
from ..math.moving_ground import MovingGround
from ..rig.animation import Animation
from ..styles.acts.model import Act


@dataclass(frozen=True, eq=False)
class Mark:
    """A place on a curve, with when to be there, how long to stand and which way to face."""

    name: str
    position: Array  # (3,) at or near the curve
    frame: float | None = None  # of the clip, from 0
    wait: float = 0.0  # seconds
    facing: Array | None = None  # (3,) direction
    distance: float = 0.0  # along the curve when it was placed, to tell apart two passes of one spot
    jump_height: float | None = None  # of the jump that it is at
    act: Act | None = None  # a clip to play here, as this creature plays it
    upper_body: bool = False  # it plays above the legs alone


@dataclass(frozen=True, eq=False)
class Line:
    """A curve, walked by arc length."""

    points: Array  # (points, 3); a closed line does not repeat its first point
    closed: bool = False
    speeds: Array | None = None  # (frames,) keyed speed; the last value goes on
    first_frame: int | None = None  # the scene frame of `speeds[0]`
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, eq=False)
class ObjectMotion:
    """An animated object on each frame of the clip."""

    points: Array  # (frames, 3)
    turns: Array  # (frames,) radians about the vertical since the first frame
    first_frame: int
    heading: float | None = None  # the creature's on the first frame, if the object is the creature itself
    steered: bool = False  # planned for this creature in a crowd, so its body lies along the way


@dataclass(frozen=True, eq=False)
class Ahead:
    """No path: straight on from where the creature stands."""


Guide = Line | ObjectMotion | Ahead


@dataclass(frozen=True, eq=False)
class Edit:
    """A footprint that the user has moved, turned or pinned."""

    leg: str
    planned: Array  # (3,) where the planner had put the footprint
    seconds: float  # when it landed; tells apart the laps of a closed route
    position: Array  # (3,) where the user wants it
    rotation: Array  # (3, 3)


@dataclass(frozen=True, eq=False)
class GroundMotion:
    """How a route's ground moves. Frames count from the route's first."""

    ground: MovingGround  # what feet can stand on
    fps: float
    start: Array  # (4, 4) takes the guide from where it was read to where it is on the first frame
    deck: Array | None = None  # (frames, 4, 4) the same on each frame, if all that was read rides on a deck
    scene_frames: int = 0  # to the end of the scene


class Span(NamedTuple):
    """Frames that belong together: those of a jump, or of the clip that a mark plays."""

    first: int
    last: int
    mark: str = ""


@dataclass(frozen=True, eq=False)
class Locked:
    """The approved beginning of a shot. Arrays have a row for each of its frames."""

    animation: Animation
    position: Array  # (frames, 3) of its trajectory
    rotation: Array  # (frames, 3, 3)
    steps: Footsteps  # each leg's, up to the one that it is on or is heading for
    spans: tuple[Span, ...]

    @property
    def last(self) -> int:
        return len(self.position) - 1


@dataclass(frozen=True, eq=False)
class Route:
    guide: Guide
    ground: Ground
    first_frame: int = 1  # the scene frame that the walk starts on
    target: Array | None = None  # (frames, 3) the place to face; its last row goes on
    edits: tuple[Edit, ...] = ()
    motion: GroundMotion | None = None
    frames: float = math.inf  # for which the ground is known
    locked: Locked | None = None
    walk: int = 0  # which of the walks that marks with clips part it into
