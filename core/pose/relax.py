"""Take the jerk out of swinging legs.

Near full reach, a small move of the foot is a large turn of the knee, and more so on a short bone.
Where a bone's turning rate would change faster than an animal's does, the frames in the air give way.
"""

from __future__ import annotations

import numpy as np

from ..math import DEGREE, Array
from ..math.timeline import Timeline

_SHARPEST = 8400 * DEGREE  # per cycle squared; a walking person's shin peaks at about two thirds of this
_PASSES = 60
_MOST_CHANGE = 10 * DEGREE
_USUAL_SWING = 0.33  # of the cycle; a shorter swing has to be sharper


def relax(time: Timeline, angles: Array, free: Array, swing: float) -> Array:
    """Changes to angles (frames, legs, segments) on the `free` frames (frames, legs).

    `swing` is the share of the cycle that a foot is in the air.
    """
    most = _SHARPEST / (time.period * time.fps * min(swing / _USUAL_SWING, 1)) ** 2
    changes, free = np.zeros(angles.shape), free[..., None]
    for _ in range(_PASSES):
        bends = _second_difference(time, angles + changes)
        excess = bends - np.clip(bends, -most, most)
        if np.abs(excess).max() < 0.05 * most:
            break
        changes -= 0.12 * _second_difference(time, excess) * free
    return np.clip(changes, -_MOST_CHANGE, _MOST_CHANGE)


def _second_difference(time: Timeline, values: Array) -> Array:
    padded = time.padded(values, 1)
    return padded[2:] - 2 * values + padded[:-2]
