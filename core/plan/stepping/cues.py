"""Bend the gait's clock a little, so that a foot lands on the frame that the user asked for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array
from ...math.curves import at
from ..walker import Walker

_MOST_SLOWING = 0.05  # of the cycles up to a cue; slower steps are longer, and legs have little reach to spare. Tuned
_JUST_BEFORE = 0.01  # frames


def on_cue(walker: Walker, gait: GaitSchedule, clock: Array, start: float, locked: list[float]) -> Array:
    """Return the clock (frames,) with each of the walker's cues met. `start` is the gait's phase on the first frame.

    The clock is not bent before any of the frames `locked`, such as the end of stairs, that comes before the cue.
    """
    frames = np.arange(len(clock))
    for cue in walker.timetable.cues:
        frame = cue.frame - _JUST_BEFORE
        cue = replace(cue, since=max([cue.since, *(each for each in locked if each < min(cue.until, frame) - 1)]))
        if cue.until - cue.since < 1 or frame >= frames[-1]:
            continue
        legs = slice(None) if cue.leg is None else [cue.leg]
        hurries = (at(gait.phases, frame)[legs] - at(clock, frame) - start) % 1
        spare = _MOST_SLOWING * float(at(clock, cue.until) - at(clock, cue.since))
        shifts = np.where(1 - hurries < spare, hurries - 1, hurries)
        clock = clock + shifts[np.abs(shifts).argmin()] * np.interp(frames, (cue.since, min(cue.until, frame)), (0, 1))
    return clock
