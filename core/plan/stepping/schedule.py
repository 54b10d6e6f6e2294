"""Choose the gait on every frame of a walk, from the speed, the ground and the keyed settings at that moment."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array, length
from ...math.curves import at
from ...math.filters import running_max, smooth
from ..plan import Trajectory
from ..start_stop import crawling_duties
from ..walker import Walker
from .leaps import gait_for_leaps
from .treads import gait_on_stairs

# All tuned.
_SLOWEST = 0.38  # of the easy speed; below it steps only get shorter, since a foot cannot hang in the air
_SIGHT = 0.5  # cycles each way; a slower moment within that is a start or a stop, which keeps its cadence
_CHANGE = 0.8  # easy cycles each way, in which one gait becomes another; any quicker, and some leg has to hurry
_CRAWL_SMOOTHING = 0.3  # cycles over which a run loses or gains its flight
_LANDED = 0.5  # cycles from a foot's landing to its lift


def gait_schedule(walker: Walker, trajectory: Trajectory) -> GaitSchedule:
    cycle, table, scale = walker.cycle_frames, walker.timetable, trajectory.stride_scale
    frames, (walkers, places) = np.arange(len(scale)), walker.as_keyed(len(scale))
    easy = at(np.array([each.easy_cycle.speed for each in walkers]), places)
    # A run-up and a run-out have the gait of the clip's ends.
    seen = np.clip(frames, table.run_up, table.last)
    real, meant = at(np.gradient(trajectory.progress) * walker.fps, seen), at(trajectory.speed, seen)
    least = np.clip(running_max(meant, _SIGHT * cycle), _SLOWEST * easy, easy)
    # Hard ground shortens the steps and keeps their cadence, but the footfalls are those of the speed that is left.
    tempo = GaitSchedule.blended(*walker.cycles_along(np.maximum(np.minimum(real / scale, meant), least)))
    left = np.maximum(np.minimum(real, meant), np.maximum(least * scale, _SLOWEST * easy))
    gait = GaitSchedule.blended(*walker.cycles_along(left))
    # Stairs have one stride at any speed, which `stride_scale` gives as a share of the walker's own.
    stride = np.where(trajectory.on_stairs(trajectory.progress), walker.cycle.stride, tempo.stride)
    gait = replace(gait, seconds=tempo.seconds, stride=stride, phases=_never_later(gait.phases))
    change = _CHANGE * walker.easy_cycle.seconds * walker.fps
    gait = GaitSchedule(*(smooth(column, change) for column in vars(gait).values()))
    moving = smooth(length(np.gradient(trajectory.homes, axis=0)).max(axis=1) * walker.fps, _CRAWL_SMOOTHING * cycle)
    # A foot that landed at speed lifts on time. Kept down for a crawl's stance, it would drag the body down.
    moving = np.maximum(moving, at(moving, frames - _LANDED * cycle))
    gait = replace(gait, duties=crawling_duties(gait.duties, (moving / least)[:, None]))
    return gait_for_leaps(walker, trajectory, gait_on_stairs(walker, trajectory, gait))


def _never_later(phases: Array) -> Array:
    """Return phases (frames, legs) with the same differences, in which legs hurry into a new gait and none waits.

    A foot that waited for its new turn would be left behind.
    """
    delays = np.diff(phases, axis=0, prepend=phases[:1]).max(axis=1)
    return phases - np.cumsum(np.maximum(delays, 0))[:, None]
