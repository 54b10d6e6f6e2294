"""What every stepper makes: timed footholds, or the place where the way ends."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...errors import FootfallError
from ...gait.cycle import Cycle
from ...gait.flights import Flight
from ...gait.schedule import GaitSchedule
from ...math import Array, dot, length, unit
from ...math.tables import joined, rows_of
from ...settings.limits import check_size
from ..plan import Gap, Played, Trajectory
from ..terrain.footholds import REACH_SLACK, FootholdQueries, Footholds, find_footholds, foothold_queries
from ..terrain.support import Support
from ..trace import Problem
from ..trajectory.full_stride import runs
from ..walker import Walker

# All tuned. Lengths are in leg lengths.
POOR = 0.5  # a foothold's penalty that is worth another kind of step
NO_MOVE = 1e-3  # a step that is shorter is none
NUDGE = 0.1  # of progress, over which the way that a home is going is measured
LEAST_GAIN = 0.3  # of the way to its home, that a foot must go for a step to be worth taking
_SETTLING = 0.35  # cycles
_LATEST_START = 1.5  # past the body's own half, within which a place to stand is sought
_LATEST_SHARE = 0.8  # and within this share of the route
_START_SPACING = 0.15  # between the places that are tried
_LONGEST_STEP = 1.05  # hip heights between a biped's feet
_SHUFFLE_PENALTY = 0.1  # a step that does not pass the other foot must be this much better


@dataclass(frozen=True, eq=False)
class Steps:
    """Sorted by leg and then by time. Each leg's first step is the one that it stands on at the start."""

    trajectory: Trajectory  # as it was walked, which may be later than it was planned
    cycle: Cycle  # likewise
    gait: GaitSchedule
    leg: Array  # (steps,)
    leave: Array  # (steps,) seconds: when the swing that arrives here starts
    land: Array  # (steps,) seconds
    footholds: Footholds
    problems: tuple[Problem, ...] = ()
    failed: Footholds | None = None  # the search that ended the walk early
    flights: tuple[Flight, ...] = ()
    acts: tuple[Played, ...] = ()
    setback: Setback | None = None  # the walk met a dead end, and has to be planned again

    @property
    def lift(self) -> Array:
        """(steps,) seconds; infinite for each leg's last step."""
        following = np.append(self.leave[1:], -np.inf)
        return np.where(np.isfinite(following), following, np.inf)

    @property
    def out_of_jump(self) -> Array:
        """(steps,) bool: the foot arrives here out of a jump."""
        middles = np.array([(flight.lift + flight.land) / 2 for flight in self.flights])
        return np.asarray(((self.leave[:, None] < middles) & (middles < self.land[:, None])).any(1))

    def until_settled(self, walker: Walker) -> Steps:
        """Return the steps with their clip ending a moment after the body and the last foot come to rest."""
        progress = self.trajectory.progress
        arrival = int(np.argmax(progress >= progress[-1] - 1e-6 * walker.leg_length))
        frames = int(max(self.land.max() * walker.fps, arrival) + _SETTLING * self.cycle.seconds * walker.fps) + 2
        frames = max(frames, walker.timetable.least_frames, walker.keys.frames)
        check_size(walker.legs, len(walker.character.skeleton.names), frames)
        return self.lasting(frames)

    def lasting(self, frames: int) -> Steps:
        """Return the steps with their clip cut short, or standing still at the end, to last this many frames."""
        return replace(self, trajectory=self.trajectory.lasting(frames), gait=self.gait.lasting(frames))


@dataclass(frozen=True, eq=False)
class DeadEnd:
    """A leg found nowhere to stand."""

    leg: int
    progress: float  # how far the body can safely go
    footholds: Footholds  # the failed search


@dataclass(frozen=True, eq=False)
class Setback:
    """A dead end that an earlier try met."""

    walk: int  # as in `Route`
    progress: float  # of that whole walk
    dead_end: DeadEnd  # the one to tell the user of
    gap: Gap | None  # that the creature was to stop at anyway
    stop: float | None = None  # the progress to retreat to; None if it only gives up a leap


def standing_still(walker: Walker, trajectory: Trajectory) -> Steps:
    """Return a trajectory with no steps along it."""
    gait, none = GaitSchedule.steady(walker.cycle, len(trajectory.position)), np.zeros(0, int)
    return Steps(
        trajectory, walker.cycle, gait, *from_standing(walker, none, none, none, first_stand(walker, trajectory))
    )


def stand_at(walker: Walker, trajectory: Trajectory, frame: float) -> Footholds:
    frames = np.full((walker.legs, 2), frame)
    return find_footholds(walker, foothold_queries(walker, trajectory, np.arange(walker.legs), frames[:, 0], frames))


def first_footing(walker: Walker, trajectory: Trajectory) -> float:
    """Return the first frame on which all feet can stand well, if it is within a body's length. Otherwise 0."""
    farthest = min(
        walker.half_length + runs(walker)[0] + _LATEST_START * walker.leg_length,
        _LATEST_SHARE * float(trajectory.progress[-1]),
    )
    for progress in np.arange(0, farthest, _START_SPACING * walker.leg_length):
        frame = float(trajectory.frame_of(progress))
        footholds = stand_at(walker, trajectory, frame)
        if footholds.found.all() and (not progress or footholds.direct.all()):
            return frame
    return 0.0


def first_stand(walker: Walker, trajectory: Trajectory) -> Footholds:
    footholds = stand_at(walker, trajectory, 0.0)
    if not footholds.found.all():
        name = walker.leg_name(int(np.argmin(footholds.found)))
        raise FootfallError(
            f"Leg {name} has nothing to stand on at the start of the route. "
            "Start it farther from the terrain's edge and from no-step objects, or raise the slope limit."
        )
    return footholds


def stride_past(
    walker: Walker,
    queries: FootholdQueries,
    own: Array,
    other: Array,
    stopping: Array | bool,
    known: Support | None = None,
) -> Footholds:
    """Return a biped's footholds, each within a long step of its other foot. It passes that foot if it can."""
    size, home = walker.leg_length, queries.home
    longest = min(walker.character.sole_reach.min(), _LONGEST_STEP * walker.character.hip_height)
    max_reach = np.maximum(longest, length(home - other) + REACH_SLACK * size)
    # A foot that is at its home has found no better place before, and must not go back.
    enough = queries.enough + 2 * POOR * size * (length(home - own) < NUDGE * size)
    way, onward = unit(home - own), np.where(np.reshape(stopping, (-1, 1)), home, own + LEAST_GAIN * (home - own))
    passes = ((past := dot(home - other, way)) > 0) & np.logical_not(stopping)
    queries = replace(queries, anchors=np.stack([other, other], 1), max_reach=max_reach, enough=enough, beyond=onward)
    halfway = np.where(passes[:, None], home - way * past[:, None] / 2, onward)
    footholds = find_footholds(walker, replace(queries, beyond=halfway), known)
    if not len(poor := np.flatnonzero(passes & (footholds.penalty >= POOR * size))):
        return footholds
    shuffles, rows = find_footholds(walker, rows_of(queries, poor)), np.arange(len(home))
    better = np.flatnonzero(shuffles.penalty < footholds.penalty[poor] - _SHUFFLE_PENALTY * size)
    rows[poor[better]] = len(home) + better
    return rows_of(joined([footholds, shuffles]), rows)


def from_standing(
    walker: Walker, legs: Array, leave: Array, land: Array, footholds: Footholds
) -> tuple[Array, Array, Array, Footholds]:
    """Return the last fields of `Steps`, from steps in the order taken. `footholds` begin with the stand."""
    forever = np.full(walker.legs, -np.inf)
    legs, leave, land = np.append(np.arange(walker.legs), legs), np.append(forever, leave), np.append(forever, land)
    order = np.argsort(legs, kind="stable")
    return legs[order], leave[order], land[order], rows_of(footholds, order)
