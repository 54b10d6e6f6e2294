"""Take the jerk out of swinging legs.

Near full reach, a small move of the foot is a large turn of the knee, and more so on a short bone.
Where a bone's turning rate would change faster than an animal's does, the frames in the air give way.
"""

from __future__ import annotations

import numpy as np

from ..arrays import DEGREE, Array
from .timeline import Timeline

_SHARPEST = 8400 * DEGREE  # per cycle squared; a walking person's shin peaks at about two thirds of this
_PASSES = 24


def relax(time: Timeline, angles: Array, free: Array) -> Array:
    """Changes to angles (frames, legs, segments) on the `free` frames (frames, legs)."""
    most = _SHARPEST / (time.period * time.fps) ** 2
    changes, free = np.zeros(angles.shape), free[..., None]
    for _ in range(_PASSES):
        bends = _second_difference(time, angles + changes)
        excess = bends - np.clip(bends, -most, most)
        if np.abs(excess).max() < 0.05 * most:
            break
        changes -= 0.12 * _second_difference(time, excess) * free
    return changes


def _second_difference(time: Timeline, values: Array) -> Array:
    padded = time.padded(values, 1)
    return padded[2:] - 2 * values + padded[:-2]
