"""The cubic Bézier curve that carries the middle of a sole from one footprint to the next."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, length
from ..math.curves import at
from .stepping.steps import Steps
from .walker import Walker

_SHUFFLE = ((0, 0.5), (0.45, 1))  # a step's length against the cycle's, and the share of the height that it gets; tuned


@dataclass(frozen=True, eq=False)
class Swings:
    """World space."""

    leg: Array  # (swings,)
    time: Array  # (swings,) seconds, in mid-swing
    ends: Array  # (swings, 2, 3) the footprints left and reached
    rotations: Array  # (swings, 2, 3, 3)
    controls: Array  # (swings, 2, 3) the curve's inner points
    hips: Array  # (swings, 2, 3) the leg's hip as the foot lifts and as it lands


def plain_swings(walker: Walker, steps: Steps, rows: Array) -> Swings:
    """Return the swings that arrive at these steps, as they are with nothing in the way.

    The inner points stand straight over the footprints, so that a foot leaves and lands without scuffing.
    """
    fps = walker.fps
    pairs, legs, times = np.column_stack([rows - 1, rows]), steps.leg[rows], (steps.leave + steps.land)[rows] / 2
    ends, rotations = steps.footholds.position[pairs], steps.footholds.rotation[pairs]
    lengths = length(ends[:, 1] - ends[:, 0]) + 1e-12
    height = at(steps.gait.step_height, times * fps) * np.interp(
        lengths / (steps.cycle.step_lengths[legs] + 1e-12), *_SHUFFLE
    )
    skew = at(steps.gait.skew, times * fps)  # from 0 to 1: makes the foot highest early, as a runner's is
    peak = 0.5 - skew / (2 + 2 * np.sqrt(1 + 3 * skew * skew))
    rise = height / (3 * peak * (1 - peak) * (1 + skew * (1 - 2 * peak)))
    rises = rise[:, None] * (1 + np.outer(skew, (1, -1)))
    hips = walker.hips(steps.trajectory, np.column_stack([steps.leave, steps.land])[rows] * fps, legs[:, None])
    return Swings(legs, times, ends, rotations, ends + rotations[..., 2] * rises[..., None], hips)
