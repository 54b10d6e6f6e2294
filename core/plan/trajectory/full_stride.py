"""Begin and end in full stride: the walk gets a run-up and a run-out, which the clip leaves out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, length
from ...math.curves import ease_in
from ..guides import ObjectMotion
from ..start_stop import first_landing, start_delay
from ..timetable import Cue, Timetable
from ..walker import Walker

# All tuned.
_RUN = 1.5  # strides, of a run-up or a run-out
_RAMP = 0.7  # cycles in which a run-up reaches its speed; nobody sees it, so it may be quicker than a body is
_STEADY = 0.8  # cycles before the clip begins, in which the clock is left alone
_SET_OFF = 0.01  # leg lengths from its place, at which a body is under way
_SLOWEST = 0.2  # of the walking speed; a run-up to a slower start would take too long


def runs(walker: Walker) -> Array:
    """Return the lengths of the run-up and of the run-out (2,)."""
    wanted = np.array([walker.settings.begin, walker.settings.end]) == "in-stride"
    if walker.entry:  # the clock has to be bent to its last footfall
        return wanted * (2 * _RUN, _RUN) * walker.cycle_at(max(walker.entry.speed, walker.cycle.speed)).stride
    if walker.speeds is None or not wanted.any():
        return _RUN * walker.cycle.stride * wanted
    speeds = np.maximum([walker.speeds[0], walker.speeds.max()], walker.cycle.speed).tolist()
    return _RUN * wanted * [walker.cycle_at(speed).stride for speed in speeds]


def run_up(walker: Walker, distance: float, speed: float) -> Array:
    """Return the distance on each frame before the clip's first, on which it is `distance`, passed at this speed."""
    speed, delay = max(speed, _SLOWEST * walker.easy_cycle.speed), start_delay(walker)
    ramp = min(_RAMP * walker.cycle.seconds, distance / speed)
    gone = speed * ease_in(np.arange(0, delay + ramp / 2 + distance / speed, 1 / walker.fps) - delay, ramp)
    return (distance - gone[-1] + gone)[:-1]


def run_on(walker: Walker, motion: ObjectMotion) -> tuple[ObjectMotion, Timetable]:
    """Return an object's motion carried on past its ends, from a stand and to one, where the settings ask for that."""
    points, distance, speed = motion.points, _RUN * walker.cycle.stride, walker.cycle.speed
    frames = (run_up(walker, distance, speed) - distance) / speed * walker.fps  # from the end, as if at full speed
    before, after = (frames[: len(frames) * (run > 0)] for run in runs(walker))
    first, last = np.outer(before, points[1] - points[0]), np.outer(after, points[-2] - points[-1])[::-1]
    longer = np.vstack([points[0] + first, points, points[-1] + last])
    table = Timetable(len(first), len(first) + len(points) - 1 if len(last) else None)
    table.cues += first_foot_cues(walker, table.run_up) if len(first) else []
    table.cues += _setting_off(walker, points) if motion.steered and not len(first) else []
    table.cues += last_foot_cues(walker, table, table.last or len(longer))
    return replace(motion, points=longer, turns=np.pad(motion.turns, (len(first), len(last)), "edge")), table


def _setting_off(walker: Walker, points: Array) -> list[Cue]:
    """Return the cue for the first step of a body that waits before it goes. A herd is then not in step."""
    moving = int(np.argmax(length(points - points[0]) > _SET_OFF * walker.leg_length))
    wait = moving - start_delay(walker) * walker.fps
    return [Cue(wait + first_landing(walker), 0, wait, walker.leg_for(walker.settings.first_foot) or 0)]


def first_foot_cues(walker: Walker, run_up: int) -> list[Cue]:
    if entry := walker.entry:
        return [Cue(run_up - entry.since, 0, max(run_up - entry.since - _STEADY * walker.cycle_frames, 2), entry.leg)]
    leg = walker.leg_for(walker.settings.first_foot)
    return [] if leg is None else [Cue(run_up, 0, run_up - _STEADY * walker.cycle_frames, leg)]


def last_foot_cues(walker: Walker, table: Timetable, frame: int) -> list[Cue]:
    leg = walker.leg_for(walker.settings.last_foot)
    fixed = [table.run_up, *(cue.frame for cue in table.cues), *(each.due for each in table.arrivals)]
    return [] if leg is None else [Cue(frame, max(fixed), frame, leg)]
