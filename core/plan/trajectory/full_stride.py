"""Begin and end in full stride: the walk gets a run-up and a run-out, which the clip leaves out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array
from ...math.curves import ease_in
from ..guides import ObjectMotion
from ..start_stop import start_times
from ..timetable import Cue, Timetable
from ..walker import Walker

# Both tuned.
_RUN = 1.5  # strides, of a run-up or a run-out
_STEADY = 0.8  # cycles before the clip begins, in which the clock is left alone


def runs(walker: Walker) -> Array:
    """Return the lengths of the run-up and of the run-out (2,)."""
    return _RUN * walker.cycle.stride * (np.array([walker.settings.begin, walker.settings.end]) == "in-stride")


def run_on(walker: Walker, motion: ObjectMotion) -> tuple[ObjectMotion, Timetable]:
    """Return an object's motion carried on past its ends, from a stand and to one, where the settings ask for that."""
    points, (delay, ramp) = motion.points, start_times(walker)
    before, after = np.ceil((runs(walker) > 0) * (delay + ramp / 2 + _RUN * walker.cycle.seconds) * walker.fps)

    def offsets(count: float, move: Array) -> Array:
        gone = ease_in(np.arange(count + 1) / walker.fps - delay, ramp) * walker.fps
        return np.outer(gone[:-1] - gone[-1], move)

    first, last = offsets(before, points[1] - points[0]), offsets(after, points[-2] - points[-1])[::-1]
    longer = np.vstack([points[0] + first, points, points[-1] + last])
    table = Timetable(len(first), len(first) + len(points) - 1 if after else None)
    table.cues += first_foot_cues(walker, table.run_up) if before else []
    table.cues += last_foot_cues(walker, table, table.last or len(longer))
    return replace(motion, points=longer, turns=np.pad(motion.turns, (len(first), len(last)), "edge")), table


def first_foot_cues(walker: Walker, run_up: int) -> list[Cue]:
    leg = walker.leg_for(walker.settings.first_foot)
    return [] if leg is None else [Cue(run_up, 0, run_up - _STEADY * walker.cycle_frames, leg)]


def last_foot_cues(walker: Walker, table: Timetable, frame: int) -> list[Cue]:
    leg = walker.leg_for(walker.settings.last_foot)
    return [] if leg is None else [Cue(frame, table.cues[-1].frame if table.cues else table.run_up, frame, leg)]
