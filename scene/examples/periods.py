"""One round of a loop that Cycles modifiers make, whose curves may each be keyed over other frames."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import FCurve

from ..state import read_array

_SAME_FRAME = 0.01  # Frames. Periods that fit into each other this nearly do so exactly. Tuned.
_MOST_ROUNDS = 4  # Times the longest curve's period, within which all curves must come round together. Tuned.


def loop_span(curves: Iterable[FCurve]) -> tuple[float, float] | None:
    """Return the first and last frame of the loop, or None if no curve repeats or others play for longer."""
    cyclic, once = [], []
    for curve in (each for each in curves if not each.mute and len(each.keyframe_points) > 1):
        if np.ptp(read_array(curve.keyframe_points, "co", 2)[:, 1]):
            first, last = curve.range()[:]
            if rounds := _rounds(curve):
                cyclic.append((first, (last - first) * rounds))
            else:
                once.append((first, last))
    if not cyclic:
        return None
    starts, periods = np.array(cyclic).T
    tried = periods.max() * np.arange(1, _MOST_ROUNDS + 1)
    misses = np.abs(tried[:, None] - np.rint(tried[:, None] / periods) * periods).max(1)
    period = float(tried[np.argmax(misses < _SAME_FRAME)])
    if not once:
        # The loop starts where most of its curves do.
        values, counts = np.unique(starts, return_counts=True)
        start = float(values[0] if 4 * counts[0] >= counts.max() else values[counts.argmax()])
        return start, start + period
    first, last = float(np.min(once)), float(np.max(once))
    return (first, first + period) if last - first < period + _SAME_FRAME else None


def _rounds(curve: FCurve) -> int:
    """Return how many times a curve's keys play before it is as it began: 2 if mirrored, and 0 if it plays once."""
    modifiers: Any = curve.modifiers
    for each in modifiers:
        if each.type == "CYCLES" and not each.mute and each.mode_after != "NONE":
            return 2 if each.mode_after == "MIRROR" else 1
    return 0
