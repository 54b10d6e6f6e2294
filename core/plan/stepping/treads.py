"""Lock the gait's clock to the treads of stairs, so that every step on them is like the last."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array
from ...math.curves import at, index_of
from ...math.filters import smooth
from ..plan import Stairs, Trajectory
from ..walker import Walker

# All tuned, in cycles.
_APPROACH = 1.5  # over which steps adjust to meet the first tread
_EASY_SLOWING = 0.12  # of the approach; slower steps are longer, and legs have little reach to spare
_MOST_BEND = (-0.6, 0.4)  # of the time since the last tread
_PAUSE = 2.5  # times its due: a tread that takes longer is lingered on
_SETTLING = 0.25  # strides round a standstill, where the feet come together
_STAIR_DUTY = 0.58
_OVER_LOWER_FOOT = 0.14  # of its stance, by which a foot passes its home later going up, and sooner going down
_PHASES = np.linspace(0, 1, 48, endpoint=False)[:, None]


def gait_on_stairs(walker: Walker, trajectory: Trajectory, gait: GaitSchedule) -> GaitSchedule:
    """Return the gait with the hips over the lower foot while two are down, and with that time short.

    The lower leg then holds the body as high as it can, which leaves the upper one room to fold.
    """
    if not trajectory.stairs:
        return gait
    slope = smooth(trajectory.on_stairs(trajectory.progress), walker.cycle_frames)[:, None]
    slope *= 1 - walker.character.sprawl
    duties = gait.duties - np.maximum(gait.duties - _STAIR_DUTY, 0) * np.abs(slope)
    centres = gait.centres + (0.5 - gait.centres) * np.abs(slope) + _OVER_LOWER_FOOT * slope
    return replace(gait, duties=duties, centres=centres)


def on_treads(
    walker: Walker,
    trajectory: Trajectory,
    gait: GaitSchedule,
    clock: Array,
    start: float,
    stairs: Stairs,
    locked: float,
) -> Array:
    """Return the clock (frames,) in step with the stairs. It is not bent before frame `locked`."""
    frames = np.arange(len(clock))
    beat, due, spots = 1 / stairs.per_stride, None, stairs.spots
    spots = spots[(spots > 0) & (spots < trajectory.progress[-1])]
    moving = np.abs(spots - trajectory.nearest_standstill(spots)) > _SETTLING * walker.cycle.stride
    for frame, passes in zip(trajectory.frame_of(spots).tolist(), moving, strict=True):
        if not passes or frame < locked + 1:
            due = None
            continue
        now = float(at(clock, frame))
        since = max(float(index_of(clock, now - _APPROACH)), locked) if due is None else locked
        passed = now - float(at(clock, since))
        if due is None or passed > _PAUSE * beat:
            hurry = (_best_phase(walker, stairs, gait, frame) - start - now) % beat
            due = now + hurry - beat * (beat - hurry < _EASY_SLOWING * passed)
        shift = np.clip(due - now, *np.multiply(_MOST_BEND, passed))
        clock, locked, due = clock + shift * np.interp(frames, (since, frame), (0, 1)), frame, due + beat
    return clock


def _best_phase(walker: Walker, stairs: Stairs, gait: GaitSchedule, frame: float) -> float:
    """Return the phase at which the body should pass a spot, for all feet to land as near to spots as they can."""
    over_foot = at(gait.phases + gait.duties * gait.centres, frame)
    misses = (over_foot - _PHASES) * stairs.per_stride + walker.cycle.homes[:, 0] / stairs.tread
    return float(_PHASES[(((misses + 0.5) % 1 - 0.5) ** 2).sum(1).argmin(), 0])
