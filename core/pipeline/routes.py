"""From a route to its footsteps. The planner's only retries are made here, in one loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import FootfallError
from ..math import Array
from ..math.curves import at
from ..math.ground import LevelGround
from ..plan.acts.programme import Walked, agrees_with_lock, needs_programme, walk_programme
from ..plan.guides import ObjectMotion, Route
from ..plan.jumps.joining import Stretch, joined_steps, jump_frames, jump_from, stretch_after
from ..plan.jumps.running import with_flights, with_leaps
from ..plan.jumps.sites import find_site, stop_before, stops_for
from ..plan.jumps.standing import Jump
from ..plan.plan import Trajectory
from ..plan.punctuality import timing_warnings
from ..plan.report import stopped_short
from ..plan.setbacks import dead_ends, retreat_of, setback_at
from ..plan.start_stop import halted
from ..plan.stepping import STEPPERS
from ..plan.stepping.steps import DeadEnd, Setback, Steps, first_footing, standing_still
from ..plan.terrain.ground_space import (
    GroundSpace,
    drift,
    ground_space_of,
    in_ground_space,
)
from ..plan.trajectory.following import follow_track, progress_at_wall
from ..plan.trajectory.full_stride import run_on
from ..plan.trajectory.pacing import Pace, pace
from ..plan.trajectory.track import Track, lay_track
from ..plan.walker import Walker
from ..work import Work

# Both tuned.
_GROUND_SPACE_TRIES = 4  # on moving ground, until a walk agrees with the ground that it was made for
_DRIFT = 0.05  # leg lengths within which they agree
_NO_RUN_UP = "There is too little ground behind the start of the route for a run-up, so it is not in full stride there."


def walk_route(walker: Walker, route: Route) -> Work[tuple[Walked, GroundSpace | None]]:
    """Return the walk, and on ground that moves the space that it is in, unless it outlasts what is known of that.

    Each try mends one thing for the next, and what is mended stays so. The timing on moving ground comes first, since
    it may do away with a dead end. Locked frames come last, since only a finished walk can agree with them.
    """
    space, setbacks, from_lock, ground_tries = None, tuple[Setback, ...](), False, _GROUND_SPACE_TRIES
    seen = replace(route, ground=LevelGround(float(walker.character.origin[2]))) if route.motion else route
    while True:
        walk = partial(_steps_on_time, setbacks=setbacks)
        walk = partial(walk_programme, walk=walk, from_lock=from_lock) if needs_programme(route) else walk
        try:
            timed, _, steps, _ = walked = yield from walk(replace(walker, ground=seen.ground), seen)
        except FootfallError:  # The fault may lie in the part that is locked, which needs no plan.
            if from_lock or not route.locked:
                raise
            setbacks, from_lock = (), True
            continue
        if len(steps.trajectory.position) > route.frames:  # The caller has to read more of the ground's motion first.
            return walked, None
        if route.motion and ground_tries:
            found = yield from ground_space_of(walker, route, steps.trajectory, timed.timetable.run_up)
            if not space or drift(space, found) >= _DRIFT * walker.leg_length:
                space, seen, ground_tries = found, in_ground_space(walker, route, found), ground_tries - 1
                continue
        if steps.setback:
            setbacks += (steps.setback,)
        elif route.locked and not from_lock and not agrees_with_lock(timed, steps, route.locked):
            setbacks, from_lock = (), True
        else:
            return walked, space
        ground_tries += 1  # Either changes the timing.


def _steps_on_time(walker: Walker, route: Route, setbacks: Sequence[Setback]) -> Work[Walked]:
    setbacks = [each for each in setbacks if each.walk == route.walk]
    if isinstance(route.guide, ObjectMotion):
        guide, table = run_on(walker, route.guide)
        walker, route = replace(walker, timetable=table), replace(route, guide=guide)
    timed, trajectory, wall, notes = _trajectory(walker, route, lay_track(walker, route.guide), setbacks)
    steps = yield from _steps_and_jumps(timed, route, trajectory, wall, setbacks)
    return timed, trajectory, steps, (*notes, *timing_warnings(timed, trajectory, steps))


def _trajectory(
    walker: Walker, route: Route, track: Track, setbacks: Sequence[Setback]
) -> tuple[Walker, Trajectory, float | None, tuple[str, ...]]:
    """Return the walker with its timetable, the trajectory, the progress at any wall across it, and notes.

    With no room to stand, the walk starts later. If it has times to keep, its jumps from a stand get time of their own.
    """

    def along(track: Track, jumps: Sequence[Array] = ()) -> tuple[Walker, Pace, Trajectory]:
        paced = pace(walker, route.guide, track, route.target, jumps)
        timed = replace(walker, timetable=paced.timetable, keys=walker.keys.delayed(paced.timetable.run_up))
        return timed, paced, follow_track(timed, track, paced, route.guide)

    (timed, paced, trajectory), notes = along(track), []
    if not isinstance(route.guide, ObjectMotion) and (frame := first_footing(timed, trajectory)):
        track = replace(track, start=float(at(paced.stations, frame)))
        timed, paced, trajectory = along(track)
        if walker.settings.begin == "in-stride":
            notes += [_NO_RUN_UP] * bool((track.entry - track.start) * track.spacing < walker.cycle.stride)
        else:
            notes.append("There is no room to stand at the start of the route, so the walk starts a little along it.")
    if timed.has_times and track.stations is None and trajectory.gaps:
        whole, jumps, landed = with_leaps(timed, trajectory, dead_ends(setbacks)), [], 0.0
        for gap in stops_for(whole, None):
            if not (site := find_site(timed, whole, gap, landed)):
                break
            landed, ends = site.landing, np.interp([site.take_off, site.landing], whole.progress, paced.stations)
            jumps.append(np.append(ends, jump_frames(timed, whole, site)))
        timed, paced, trajectory = along(track, jumps)
    return timed, trajectory, progress_at_wall(timed, track, paced, trajectory), tuple(notes)


def _steps_and_jumps(
    walker: Walker, route: Route, trajectory: Trajectory, wall: float | None, setbacks: Sequence[Setback]
) -> Work[Steps]:
    """Return the steps of a route up to any wall. The creature stops for each gap that it does not leap, and jumps it.

    At a dead end the steps have a `setback`, and only their trajectory is of use.
    """
    whole, retreat = with_leaps(walker, trajectory, dead_ends(setbacks)), retreat_of(setbacks)
    wall = min((each for each in (wall, *(each.stop for each in setbacks)) if each is not None), default=None)
    stretch, walks, jumps, setback = Stretch(0, 0.0, walker, whole), [], list[Jump](), None
    on_time = walker.has_times or isinstance(route.guide, ObjectMotion)
    for gap in [*stops_for(whole, wall), None]:
        site = find_site(walker, whole, gap, stretch.progress) if gap else None
        stop = site.take_off if site else stop_before(walker, gap, wall)
        steps = yield from STEPPERS[walker.settings.stepping](stretch.walker, _until(stretch, stop))
        if isinstance(steps, DeadEnd):
            setback = setback_at(route.walk, stretch, whole, steps, stop, None if site else gap, setbacks)
            steps = standing_still(stretch.walker, _until(stretch, setback.progress))
        walks.append((stretch, with_flights(walker, steps)))
        if setback or not site:
            break
        jumps.append(jump_from(stretch, steps, whole, site, jumps[-1].flight.moments[-1] if jumps else 0.0))
        stretch = stretch_after(walker, whole, jumps[-1], site, on_time)
    steps = replace(joined_steps(whole, walks, jumps), setback=setback)
    dead_end, gap = (retreat.dead_end, retreat.gap) if retreat else (None, gap)
    if stop is not None and (problem := stopped_short(walker, route, steps, dead_end, gap)):
        return replace(steps, problems=(*steps.problems, problem), failed=dead_end.footholds if dead_end else None)
    return steps


def _until(stretch: Stretch, stop: float | None) -> Trajectory:
    """Return a stretch's trajectory, braking to any stop at this progress of the whole route."""
    walker, trajectory = stretch.walker, stretch.trajectory
    return trajectory if stop is None else halted(walker, trajectory, max(stop - stretch.progress, 0))
