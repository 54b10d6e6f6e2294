"""The cubic Bézier curve that carries the middle of a sole from one footprint to the next."""

from __future__ import annotations

import numpy as np

from ..math import Array, cross, dot, length, rotate, smoothstep, unit
from ..math.curves import at
from .stepping.steps import Steps
from .walker import Walker

# All tuned.
SHUFFLE_LENGTHS = (0, 0.5)  # a step's length against the cycle's; a step shorter than the second is lifted less
SHUFFLE_HEIGHTS = (0.45, 1)  # share of the step height that steps of those lengths get
_TURNING = (0.2, 0.5)  # about the radians between two footprints, over which a swing begins to bow outward
_PASSING = (0.7, 0.4)  # shares of the step from its middle, over which the standing foot comes to be in the way
_WIDEST_BOW = 0.2  # leg lengths


def plain_swings(walker: Walker, steps: Steps) -> Array:
    """Return the inner points (steps, 2, 3) of the swing that arrives at each step, with nothing in the way.

    They stand straight over the footprints, so that a foot leaves and lands without scuffing.
    """
    rows = np.flatnonzero(np.isfinite(steps.leave) & ~steps.out_of_jump)
    fps = walker.fps
    pairs, legs, times = np.column_stack([rows - 1, rows]), steps.leg[rows], (steps.leave + steps.land)[rows] / 2
    ends, rotations = steps.footholds.position[pairs], steps.footholds.rotation[pairs]
    lengths = length(ends[:, 1] - ends[:, 0]) + 1e-12
    height = at(steps.gait.step_height, times * fps) * np.interp(
        lengths / (steps.cycle.step_lengths[legs] + 1e-12), SHUFFLE_LENGTHS, SHUFFLE_HEIGHTS
    )
    skew = at(steps.gait.skew, times * fps)  # from 0 to 1: makes the foot highest early, as a runner's is
    peak = 0.5 - skew / (2 + 2 * np.sqrt(1 + 3 * skew * skew))
    rise = height / (3 * peak * (1 - peak) * (1 + skew * (1 - 2 * peak)))
    rises = rise[:, None] * (1 + np.outer(skew, (1, -1)))
    controls = np.repeat(steps.footholds.position[:, None], 2, axis=1)
    controls[rows] = ends + rotations[..., 2] * rises[..., None]
    if walker.legs == 2 and len(rows):
        controls[rows] += _round_other_foot(walker, steps, rows)[:, None]
    return controls


def _round_other_foot(walker: Walker, steps: Steps, rows: Array) -> Array:
    """Return how far each of a biped's swings bows outward (swings, 3), to pass the standing leg in a turn."""
    position, rotation, legs = steps.footholds.position, steps.footholds.rotation, steps.leg[rows]
    others, middles = np.empty_like(rows), (steps.leave + steps.land)[rows] / 2
    for leg in (0, 1):
        own = np.flatnonzero(steps.leg != leg)
        others[legs == leg] = own[np.maximum(np.searchsorted(steps.land[own], middles[legs == leg]) - 1, 0)]
    start, move = position[rows - 1], position[rows] - position[rows - 1]
    left = unit(cross(rotation[rows, :, 2], move))
    beside = (rotation[rows, :, 1] + rotation[rows - 1, :, 1]) * walker.character.sides[legs, None]
    outward = left * np.sign(dot(left, beside))[:, None]
    ankle = position[others] + rotate(rotation[others], walker.character.ankles[1 - legs])
    share = dot(ankle - start, move) / (dot(move, move) + 1e-18)
    lacking = np.maximum(float(np.ptp(walker.cycle.homes[:, 1])) - dot(start - ankle, outward), 0)
    turning = smoothstep(length(rotation[rows, :, 0] - rotation[rows - 1, :, 0]), *_TURNING)
    passing = smoothstep(np.abs(share - 0.5), *_PASSING)
    return np.asarray(
        outward * (4 / 3 * np.minimum(lacking, _WIDEST_BOW * walker.leg_length) * turning * passing)[:, None]
    )
