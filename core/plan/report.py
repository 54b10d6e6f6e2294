"""What a route tells the user: warnings that name the frame, and the trace for the overlay."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.flights import jump_weight
from ..math import Array, length
from ..math.filters import running_max
from ..math.tables import joined
from ..rig.animation import Animation
from ..rig.character import Character
from .acts.advice import clip_advice
from .guides import Ahead, Route
from .plan import Gap, Plan
from .stepping.steps import DeadEnd, Steps
from .terrain.support import OVERHANG_PENALTY
from .trace import Problem, Trace
from .walker import Walker

_MOST_WARNINGS = 6
_JOLT_RATE = 30  # frames a second, at which the next two hold
_JOLT = 0.06  # leg lengths by which the hips' move in a frame differs from the one before, where it shows. Tuned
_RUNNING_JOLT = 0.1  # the same in a run
_UNUSUAL = 1.3  # times the sharpest change of a level step; a bouncy walk has no jolt below this. Tuned
_LEVEL = 0.01  # leg lengths a second; a route that climbs less is level
_ROUND_GIVEN = 0.05  # seconds on each side of the user's own poses, in which a jolt is theirs
_SHORTEST_SWING = 1.5  # frames; any fewer, and a foot may never be seen in the air


def stopped_short(
    walker: Walker, route: Route, steps: Steps, dead_end: DeadEnd | None, gap: Gap | None
) -> Problem | None:
    """Return what to say of a walk that ends at a wall, a dead end or a gap that it cannot jump."""
    # With no path and no distance, the end of the terrain is where the walk is meant to end.
    open_ended = isinstance(route.guide, Ahead) and walker.settings.distance is None
    if open_ended and not gap and steps.trajectory.progress[-1] > walker.leg_length:
        return None
    message = "something is in the way, so the creature stops before it. Lead the route round it"
    message += "." if walker.climbs else f", or turn on {'' if walker.settings.jump else 'Jump or '}Walls and Ceilings."
    position = steps.trajectory.position[-1]
    if gap:
        fault = gap.fault or "a jump has no room to start, to land or to pass"
        advice = (
            "Bring the two sides closer, or raise Longest Jump" if gap.fault else "Make room, or lengthen the route"
        )
        message = f"{fault}. The creature stops before it. {advice}."
    elif dead_end:
        message = (
            f"leg {walker.leg_name(dead_end.leg)} has no foothold in reach, so the creature stops at the edge. The "
            "route leaves the terrain here, or meets a gap, slope or no-step object that is too much to cross."
        )
        message += "" if walker.settings.jump or walker.climbs else " Jump, if it is turned on, clears a gap."
        position = dead_end.footholds.position[0] if len(dead_end.footholds.position) else position
    return Problem(max(float(steps.land.max()), 0.0), position, message)


def report(walker: Walker, steps: Steps, planned: Array, edited: Array, first_frame: int) -> tuple[list[str], Trace]:
    """Return the warnings and the trace. The arrays are as in `Trace`."""
    poor = steps.footholds.penalty >= OVERHANG_PENALTY * walker.leg_length
    found = sorted([*steps.problems, *_faults(walker, steps, poor)], key=lambda problem: problem.seconds)
    problems = tuple(
        replace(each, message=f"At frame {first_frame + round(each.seconds * walker.fps)} {each.message}")
        for each in found
    )
    warnings = [problem.message for problem in problems]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS - 1 : -1] = [f"The overlay shows {len(warnings) - _MOST_WARNINGS} more problems."]

    footholds, seconds = steps.footholds, np.maximum(steps.land, 0)
    if (failed := steps.failed) is not None:
        footholds, seconds = joined([footholds, failed]), np.append(seconds, np.full(len(failed.ray), seconds.max()))
    searches = [(rows, when) for rows, when in zip(footholds.spiral, seconds, strict=True) if rows is not None]
    samples = np.vstack([np.zeros((0, 4)), *(rows for rows, _ in searches)])
    return warnings, Trace(
        rays=footholds.ray,
        ray_valid=footholds.direct,
        ray_seconds=seconds,
        samples=samples[:, :3],
        sample_valid=samples[:, 3] > 0,
        sample_seconds=np.concatenate([np.zeros(0), *(np.full(len(rows), when) for rows, when in searches)]),
        bad_steps=poor,
        bad_swings=np.zeros(len(poor), bool),
        problems=problems,
        planned=np.where(np.isin(np.arange(len(planned)), edited)[:, None], planned, steps.footholds.position),
        edited=edited,
    )


def jolt_warnings(character: Character, plan: Plan, animation: Animation) -> list[str]:
    """Say where the hips change their speed much more sharply than they do in level steps. A jump is meant to."""
    hips, stride = (
        animation.heads[:, [leg.bones[0] for leg in character.legs]].mean(1),
        max(round(plan.fps / _JOLT_RATE), 1),
    )
    jolts = np.pad(length(hips[2 * stride :] + hips[: -2 * stride] - 2 * hips[stride:-stride]), stride)[: len(hips)]
    jolts *= (plan.fps / stride / _JOLT_RATE) ** 2 / character.leg_length * (jump_weight(plan.flights, plan.times) == 0)
    jolts *= ~running_max(plan.given, _ROUND_GIVEN * plan.fps)
    # A flight of stairs may be most of a route, so the walk's own bounce is read where the ground is flattest.
    step, heights = plan.trajectory.cycle_frames / 2, plan.trajectory.position[:, 2] / character.leg_length
    climb = running_max(np.abs(np.diff(heights, append=heights[-1])), step)
    usual = float(np.median(running_max(jolts, step)[climb <= max(np.median(climb), _LEVEL / plan.fps)]))
    frame, running = int(jolts[plan.kept].argmax()), plan.gait.duties.mean(1) < 0.5
    if jolts[plan.kept[frame]] < max(_RUNNING_JOLT if running.any() else _JOLT, _UNUSUAL * usual):
        return []
    return [
        f"At frame {(plan.first_frame or 0) + frame} the body jolts. Slow the walk down there, or smooth the ground."
    ]


def _faults(walker: Walker, steps: Steps, poor: Array) -> list[Problem]:
    """Return one problem for each kind of fault, at its first step."""
    hurried = np.subtract(steps.land, steps.leave, where=np.isfinite(steps.land), out=np.full(len(poor), np.inf))
    kinds = (
        (poor & steps.footholds.found, "finds no room for its whole sole", "Make the treads or stones larger"),
        (
            hurried * walker.fps < _SHORTEST_SWING,
            "has too few frames to swing",
            "Slow the route down or raise the frame rate",
        ),
    )
    problems = []
    for faulty, fault, advice in kinds:
        if faulty.any():
            step = int(np.argmin(np.where(faulty, np.maximum(steps.land, 0), np.inf)))
            more = f", here and in {faulty.sum() - 1} later steps" if faulty.sum() > 1 else ""
            own = clip_advice(steps.acts, round(max(float(steps.land[step]), 0.0) * walker.fps))
            message = f"leg {walker.leg_name(int(steps.leg[step]))} {fault}{more}. {own or advice + '.'}"
            problems.append(Problem(max(float(steps.land[step]), 0.0), steps.footholds.position[step], message))
    return problems
