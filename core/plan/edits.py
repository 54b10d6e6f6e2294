"""Footprints that the user has moved, turned or pinned, put in place of the planned ones."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import Array, length
from .guides import Edit
from .stepping.steps import Steps
from .terrain.support import rest_soles
from .trace import Problem
from .walker import Walker

_LATENESS = 0.02  # leg lengths that a second between an edit and a step counts as; tuned
_EDITED_REACH = 1.2  # times the leg's reach, since the trunk goes part of the way with it; tuned


def apply_edits(walker: Walker, steps: Steps, edits: tuple[Edit, ...]) -> tuple[Steps, Array]:
    """Return the steps with the edits in place, and for each edit the step that it took, or -1.

    An edit takes its leg's nearest step, so it survives a change of speed, gait or route.
    """
    if not edits:
        return steps, np.zeros(0, int)
    footholds, size = steps.footholds, walker.leg_length
    position, rotation, penalty = footholds.position.copy(), footholds.rotation.copy(), footholds.penalty.copy()
    names = np.array([leg.name for leg in walker.character.legs])[steps.leg]
    seconds = np.maximum(steps.land, 0)
    taken, problems = np.full(len(edits), -1), list(steps.problems)
    for number, edit in enumerate(edits):
        distances = length(footholds.position - edit.planned)
        free = (names == edit.leg) & (distances < max(walker.cycle.stride, size))
        free[taken[taken >= 0]] = False
        if not free.any():
            message = f"an edited footprint of leg {edit.leg} is not near the route and was left out. Delete it."
            problems.append(Problem(edit.seconds, edit.position, message))
            continue
        lateness = _LATENESS * size * np.abs(seconds - edit.seconds)
        step = taken[number] = int(np.argmin(np.where(free, distances + lateness, np.inf)))
        position[step], rotation[step], fault = _settle(walker, int(steps.leg[step]), edit, seconds[step])
        fault = fault or _overreach(walker, steps, step, position[step])
        penalty[step] = np.inf if fault else 0.0
        if fault:
            message = f"the edited footprint of leg {edit.leg} {fault}. Move it, or delete it to undo the edit."
            problems.append(Problem(float(seconds[step]), position[step], message))
    footholds = replace(footholds, position=position, rotation=rotation, penalty=penalty)
    return replace(steps, footholds=footholds, problems=tuple(problems)), taken


def _settle(walker: Walker, leg: int, edit: Edit, time: float) -> tuple[Array, Array, str]:
    """Return an edited footprint dropped onto any terrain, and what is wrong with it there."""
    if walker.level:
        return edit.position, edit.rotation, ""
    up = edit.rotation[:, 2] if walker.climbs else np.array([0.0, 0.0, 1.0])
    hits = walker.ground.cast(
        edit.position[None] + up * walker.ray_height, -up, walker.ray_height + walker.leg_length, time
    )
    if not hits.found[0]:
        return edit.position, edit.rotation, "has no ground under it"
    support = rest_soles(
        walker, np.array([leg]), hits.point, hits.normal_towards(up), edit.rotation[None], np.array([time])
    )
    sound = hits.allowed[0] and np.isfinite(support.penalty[0])
    return support.position[0], support.rotation[0], "" if sound else "is on an edge or on a no-step object"


def _overreach(walker: Walker, steps: Steps, step: int, position: Array) -> str:
    leg = int(steps.leg[step])
    frames = np.array([steps.land[step], steps.lift[step]]) * walker.fps
    hips = walker.hips(steps.trajectory, frames, leg)
    planned = length(hips - steps.footholds.position[step]).max()
    return (
        "is out of reach"
        if length(hips - position).max() > _EDITED_REACH * max(walker.character.sole_reach[leg], planned)
        else ""
    )
