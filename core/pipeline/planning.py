"""From a style and any route to a plan."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.cycle import Cycle, choose_cycle
from ..gait.footsteps import Footsteps
from ..plan.acts.footing import own_turn
from ..plan.edits import apply_edits
from ..plan.guides import Route
from ..plan.jumps.in_stride import step_leap
from ..plan.jumps.one_shot import one_jump
from ..plan.plan import Plan
from ..plan.punctuality import usual_gait, without_runs
from ..plan.report import report
from ..plan.start_stop import cut_in_full_stride
from ..plan.stepping.periodic import step_periodically
from ..plan.stepping.pivot import step_pivot
from ..plan.stepping.steps import Steps
from ..plan.stepping.transition import step_between
from ..plan.stepping.turning import step_round
from ..plan.swings import plain_swings
from ..plan.terrain.ground_space import followed_object, riding, standing_on
from ..plan.trajectory.steady import steady_trajectory
from ..plan.walker import Walker, make_walker
from ..settings.keys import Keys
from ..styles.acts.fitting import turn_for
from ..styles.style import Style
from ..work import Work
from .routes import walk_route

ONE_SHOTS = {"turn": step_round, "jump": one_jump}
_IN_STRIDE = {"pivot": step_pivot, "leap": step_leap}


def cycle_of(style: Style, fps: float) -> Cycle:
    """Return the cycle that a loop has, for the sidebar to show."""
    return choose_cycle(style.character, style.settings, style, fps)


def plan_walk(
    style: Style, fps: float, route: Route | None = None, keys: Keys | None = None, other: Style | None = None
) -> Work[Plan]:
    """Return the footsteps along a route, or without one over a level floor from where the rig rests.

    `other` is the idle that a one-shot there joins, or the loop that a transition leaves.
    """
    walker = make_walker(style, fps, route, keys or Keys())
    if route:
        return (yield from _plan_route(walker, route))
    if walker.loops:
        steps = step_periodically(walker, steady_trajectory(walker))
        if walker.keys.length > 1:  # an idle that follows keys lasts as long as they do
            walker = replace(walker, loops=False)
            steps = steps.lasting(max(walker.keys.length, len(steps.trajectory.position)))
        return _plan_of(walker, steps)
    angle = np.radians(style.settings.turn_angle or 0.0)
    standing = [act for act in style.acts if act.down[[0, -1]].all() and not act.moving_ends.any()]
    if style.settings.motion == "turn" and (turn := turn_for(standing, angle)):
        return _plan_of(walker, own_turn(walker, turn, angle))
    if one_shot := ONE_SHOTS.get(style.settings.motion):
        return _plan_of(walker, one_shot(walker))
    stepper = _IN_STRIDE.get(style.settings.motion, step_between)
    steps, kept = stepper(walker, make_walker(other or idle_of(style), fps, None, Keys()))
    return replace(_plan_of(walker, steps), kept=kept)


def idle_of(style: Style) -> Style:
    still = {"speed": None, "stride": None, "cycle_time": None, "direction": 0.0, "turn_rate": 0.0}
    return style.with_settings(replace(style.settings, motion="idle", idle_kind="calm", **still))  # type: ignore[arg-type]


def _plan_route(walker: Walker, route: Route) -> Work[Plan]:
    route = yield from followed_object(walker, route)
    (timed, trajectory, steps, notes), space = yield from walk_route(walker, route)
    timed, planned = replace(timed, cycle=steps.cycle), steps.footholds.position
    steps, edited = apply_edits(timed, steps, route.edits)
    warnings, trace = report(timed, steps, planned, edited, route.first_frame - timed.timetable.run_up)
    plan = replace(
        _plan_of(timed, steps),
        first_frame=route.first_frame,
        warnings=(*steps.cycle.warnings, *notes, *warnings),
        trace=trace,
        usual_gait=usual_gait(timed, trajectory),
        locked=route.locked,
        edit_shifts=steps.footholds.position - planned if route.edits else None,
    )
    plan = cut_in_full_stride(timed, without_runs(timed, trajectory, plan))
    if not space:
        return plan
    return (yield from riding(walker, route, space, (yield from standing_on(walker, route, space, plan))))


def _plan_of(walker: Walker, steps: Steps) -> Plan:
    controls = plain_swings(walker, steps)
    footholds, frames = steps.footholds, range(len(steps.trajectory.position))
    footsteps = Footsteps(steps.leg, steps.land, steps.lift, footholds.position, footholds.rotation, controls)
    cycle = steps.cycle
    return Plan(
        walker.fps,
        steps.trajectory,
        footsteps,
        steps.gait,
        cycle,
        walker.ground,
        walker.loops,
        frames,
        warnings=cycle.warnings,
        keys=walker.keys,
        flights=steps.flights,
        climbs=walker.climbs,
        acts=steps.acts,
    )
