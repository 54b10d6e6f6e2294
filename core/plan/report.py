"""What a journey tells the user: warnings that name the frame, and the trace for the overlay."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import Array
from .stepping.steps import Steps
from .terrain.footholds import Holds, joined
from .terrain.support import OVERHANG_PENALTY
from .trace import Problem, Trace
from .walker import Walker

_MOST_WARNINGS = 6


def report(
    walker: Walker, steps: Steps, failed: Holds | None, stuck: Array, planned: Array, edited: Array, first_frame: int
) -> tuple[list[str], Trace]:
    """`failed` is the search that ended the walk early. The arrays are as in `Trace`."""
    poor = steps.holds.penalty >= OVERHANG_PENALTY * walker.size
    found = sorted([*steps.problems, *_faults(walker, steps, poor, stuck)], key=lambda problem: problem.seconds)
    problems = tuple(
        replace(each, message=f"At frame {first_frame + round(each.seconds * walker.fps)} {each.message}")
        for each in found
    )
    warnings = [problem.message for problem in problems]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS - 1 : -1] = [f"The overlay shows {len(warnings) - _MOST_WARNINGS} more problems."]

    holds, seconds = steps.holds, np.maximum(steps.land, 0)
    if failed is not None:
        holds, seconds = joined([holds, failed]), np.append(seconds, np.full(len(failed.ray), seconds.max()))
    searches = [(rows, when) for rows, when in zip(holds.spiral, seconds, strict=True) if rows is not None]
    samples = np.vstack([np.zeros((0, 4)), *(rows for rows, _ in searches)])
    return warnings, Trace(
        rays=holds.ray,
        ray_valid=holds.direct,
        ray_seconds=seconds,
        samples=samples[:, :3],
        sample_valid=samples[:, 3] > 0,
        sample_seconds=np.concatenate([np.zeros(0), *(np.full(len(rows), when) for rows, when in searches)]),
        bad_steps=poor,
        bad_swings=stuck,
        problems=problems,
        planned=planned,
        edited=edited,
    )


def _faults(walker: Walker, steps: Steps, poor: Array, stuck: Array) -> list[Problem]:
    """One problem for each kind of fault, at its first step."""
    hurried = np.subtract(steps.land, steps.leave, where=np.isfinite(steps.land), out=np.full(len(poor), np.inf))
    kinds = (
        (poor & steps.holds.found, "finds no room for its whole sole", "Make the treads or stones larger"),
        (stuck, "cannot clear an obstacle", "Lower the obstacle or lead the route round it"),
        (hurried * walker.fps < 1.5, "has too few frames to swing", "Slow the route down or raise the frame rate"),
    )
    problems = []
    for faulty, fault, advice in kinds:
        if faulty.any():
            step = int(np.argmin(np.where(faulty, np.maximum(steps.land, 0), np.inf)))
            more = f", here and in {faulty.sum() - 1} later steps" if faulty.sum() > 1 else ""
            message = f"leg {walker.leg_name(int(steps.leg[step]))} {fault}{more}. {advice}."
            problems.append(Problem(max(float(steps.land[step]), 0.0), steps.holds.position[step], message))
    return problems
