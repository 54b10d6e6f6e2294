"""Footsteps along a trajectory: what the planner makes and the body is fitted to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..gait.cycle import Cycle
from ..gait.flights import Flight
from ..gait.footsteps import Footsteps
from ..gait.schedule import GaitSchedule
from ..math import Array, Values, rotate
from ..math.curves import at, index_of, rotations_at
from ..math.ground import Ground
from ..rig.polish import Polish
from ..settings.keys import Keys
from ..styles.acts.model import Act
from .guides import Locked, Span
from .trace import Trace

_SHORTEST_WAIT = 0.3  # cycles without progress that make a standstill; tuned
_STILL = 1e-4  # of the most progress in such a time


@dataclass(frozen=True, eq=False)
class Stairs:
    """One flight, up or down."""

    spots: Array  # where a foot belongs on each tread: samples of a track, or the progress of a trajectory
    tread: float  # from one spot to the next, along the slope
    per_stride: int  # treads
    rising: bool


@dataclass(frozen=True, eq=False)
class Gap:
    """A part of the route that has to be jumped. Places are samples of a track, or the progress of a trajectory."""

    before: float  # the last ground to stand on
    after: float  # and the first beyond
    heights: tuple[float, float]  # of the ground at each
    fault: str = ""  # why it cannot be jumped
    leap: tuple[float, float] | None = None  # where a creature that runs at it leaves the ground, and lands
    least_height: float = 0.0  # that a mark asks of the jump

    def moved(self, new_place: Callable[[Any], Any]) -> Gap:
        leap = self.leap and (new_place(self.leap[0]), new_place(self.leap[1]))
        return replace(self, before=new_place(self.before), after=new_place(self.after), leap=leap)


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
    home_rotations: Array  # (frames, legs, 3, 3) the trajectory's rotation at each leg
    progress: Array  # (frames,) how far the busiest home has moved. Unlike distance, it grows in a turn on the spot
    speed: Array  # (frames,) that is meant, before starts, stops and the ground slow it
    stride_scale: Array  # (frames,) the share of a full stride that suits the ground
    cycle_frames: float  # of the walker's own cycle
    stairs: tuple[Stairs, ...] = ()
    gaps: tuple[Gap, ...] = ()
    hip_turn: Array | None = None  # (frames,) on a route, what `Cycle.hip_turn` is for a loop

    def frame_of(self, progress: Values) -> Array:
        """Return the fractional frames at which the creature has made this progress."""
        return index_of(self._rising, progress)

    def nearest_standstill(self, progress: Array) -> Array:
        """Return the progress at the start, the end or a stop between, whichever is nearest."""
        return self._standstills[np.rint(index_of(self._standstills, progress)).astype(int)]

    @property
    def leaps(self) -> list[tuple[float, float]]:
        """The leaps that it takes between its start and its end."""
        return [gap.leap for gap in self.gaps if gap.leap and 0 < gap.leap[0] < gap.leap[1] < self.progress[-1]]

    def on_stairs(self, progress: Array) -> Array:
        """Return, at each progress, 1 where a foot may be on stairs that rise, -1 on those that fall, and else 0."""
        slope = np.zeros(len(progress))
        for each in self.stairs:
            slope[(progress > each.spots[0] - each.tread) & (progress < each.spots[-1] + each.tread)] = (
                2 * each.rising - 1
            )
        return slope

    def retimed(self, frames: Array) -> Trajectory:
        """Return the same way, with each new frame at one of these fractional old ones."""
        turns = {name: rotations_at(getattr(self, name), frames) for name in ("rotation", "home_rotations")}
        names = ["position", "homes", "progress", "speed", "stride_scale", *["hip_turn"] * (self.hip_turn is not None)]
        return replace(self, **turns, **{name: at(getattr(self, name), frames) for name in names})  # type: ignore[arg-type]

    def counted_from(self, progress: float) -> Trajectory:
        """Return it with this progress as 0."""
        moved = self.with_places(self.stairs, self.gaps, lambda places: places - progress)
        return replace(moved, progress=self.progress - progress)

    def with_places(
        self, stairs: Sequence[Stairs], gaps: Sequence[Gap], progress_at: Callable[[Any], Any]
    ) -> Trajectory:
        """Return it with these stairs and gaps, whose places `progress_at` turns into its progress."""
        return replace(
            self,
            stairs=tuple(replace(each, spots=progress_at(each.spots)) for each in stairs),
            gaps=tuple(each.moved(progress_at) for each in gaps),
        )

    def lasting(self, count: int) -> Trajectory:
        """Return it cut short, or standing still at the end, to last this many frames."""
        rows = np.minimum(np.arange(count), len(self.progress) - 1)
        columns = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(self, **{name: each[rows] for name, each in columns.items() if isinstance(each, np.ndarray)})

    @cached_property
    def _rising(self) -> Array:
        return self.progress + np.arange(len(self.progress)) * 1e-12 * (self.progress[-1] or 1.0)

    @cached_property
    def _standstills(self) -> Array:
        wait = max(int(_SHORTEST_WAIT * self.cycle_frames), 1)
        gained = self.progress[wait:] - self.progress[:-wait]
        still = np.concatenate([[False], gained < _STILL * gained.max(initial=0), [False]])
        return np.unique([0.0, *self.progress[np.flatnonzero(still[1:] & ~still[:-1])], self.progress[-1]])


@dataclass(frozen=True, eq=False)
class Riding:
    """What moving ground does to a plan, which is then in a space that the ground carries along."""

    moves: Array  # (frames, 4, 4) from that space to the clip's
    shift: Array  # (frames, legs, 3) of each foot's footprint from where it was planned; in the air, between two
    turn: Array  # (frames, legs, 3, 3) likewise
    passed: Ground  # still, with each place as it is when the creature passes


@dataclass(frozen=True, eq=False)
class Played:
    """An act in a plan, with a pose for each of the plan's frames."""

    act: Act
    first: int
    mark: str = ""
    upper_body: bool = False

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + self.act.last + 1)


def acted(acts: Sequence[Played], frames: int) -> Array:
    """Return on which frames (frames,) an act has the whole body."""
    found = np.zeros(frames, bool)
    for each in acts:
        found[each.frames] |= not each.upper_body
    return found


@dataclass(frozen=True, eq=False)
class Plan:
    fps: float
    trajectory: Trajectory
    steps: Footsteps
    gait: GaitSchedule
    cycle: Cycle  # the one that the settings choose; its time is the unit of every filter
    ground: Ground
    loop: bool  # the last frame is the first again, one cycle further on
    kept: range  # the frames that the clip keeps; the rest is run-up
    first_frame: int | None = None  # the scene frame that the clip must start on, if it matters
    warnings: tuple[str, ...] = ()
    trace: Trace | None = None  # what the planner tried on a route, for the viewport overlay
    flights: tuple[Flight, ...] = ()  # one for each jump, in order
    riding: Riding | None = None
    usual_gait: str | None = None  # on a route, whose speeds may call for another gait than the cycle's
    keys: Keys = field(default_factory=Keys)
    climbs: bool = False  # down is toward the surface, on walls and ceilings too
    acts: tuple[Played, ...] = ()
    locked: Locked | None = None  # the first frames that are kept
    polish: Polish | None = None  # on the frames that are kept
    edit_shifts: Array | None = None  # (steps, 3) by which the user has moved footprints

    @property
    def given(self) -> Array:
        """(frames,) bool: the pose is the user's, from an act or a lock."""
        found = acted(self.acts, len(self.trajectory.position))
        found[: self.kept.start + self.locked.last + 1 if self.locked else 0] = True
        return found

    @property
    def spans(self) -> list[Span]:
        """Those of its jumps and acts, counted from the first frame that is kept."""
        own = [Span(each.first, each.first + each.act.last, each.mark) for each in self.acts]
        own += [Span(int(each.moments[0] * self.fps), int(each.moments[-1] * self.fps) + 1) for each in self.flights]
        own = [Span(first - self.kept.start, last - self.kept.start, mark) for first, last, mark in own]
        return sorted({*own, *(self.locked.spans if self.locked else ())})

    @property
    def hip_turn(self) -> Array:
        """(frames,) radians to the left that the trajectory and the legs face, of the way that the creature does."""
        own = self.trajectory.hip_turn
        return np.full(len(self.trajectory.position), self.cycle.hip_turn) if own is None else own

    @property
    def times(self) -> Array:
        return np.arange(len(self.trajectory.position)) / self.fps


def rigid_homes(position: Array, rotation: Array, homes: Array) -> tuple[Array, Array]:
    """Return `Trajectory.homes` and their rotations for a body that does not bend. `homes` are in creature space."""
    each = np.broadcast_to(rotation[:, None], (len(position), len(homes), 3, 3))
    return position[:, None] + rotate(each, homes), each
