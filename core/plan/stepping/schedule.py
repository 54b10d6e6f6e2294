"""Choose the gait on every frame of a walk, following its speed smoothly."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array, length
from ...math.curves import at, index_of
from ...math.filters import smooth
from ..plan import Trajectory
from ..start_stop import crawling_duties
from ..walker import Walker
from .keyed import keyed_schedule
from .leaps import gait_for_leaps
from .treads import gait_on_stairs

# All tuned.
_RATIO = 1.3  # between the speeds at which a cycle is chosen
_RUNGS = np.array([-3, -1.5, *range(10)])  # its powers
_NEAR_RUNG = 0.1  # a speed this near to one needs no rung beyond it
_SLOWEST_CADENCE = 1.15  # times the cruising cycle's seconds
_SPEED_SMOOTHING, _CRAWL_SMOOTHING = 0.8, 0.3  # cycles
_LANDED = 0.5  # cycles before a foot lifts
_GAIT_CHANGE = 1.5  # cycles; any quicker, and some leg would have to hurry


def gait_schedule(walker: Walker, trajectory: Trajectory) -> GaitSchedule:
    frames, cruising = walker.cycle_frames, np.array([walker.cycle.speed])
    speeds = smooth(trajectory.speed, _SPEED_SMOOTHING * frames)
    gait, own = keyed_schedule(walker, speeds) if walker.keys.changes_cycle else (_by_speed(walker, speeds), cruising)
    real = smooth(length(np.gradient(trajectory.homes, axis=0)).max(axis=1) * walker.fps, _CRAWL_SMOOTHING * frames)
    # A foot that landed at speed lifts on time. Kept down for a crawl's stance, it would drag the body down.
    real = np.maximum(real, at(real, np.arange(len(real)) - _LANDED * frames))
    gait = replace(gait, duties=crawling_duties(gait.duties, (real / np.minimum(own, cruising))[:, None]))
    return gait_for_leaps(walker, trajectory, gait_on_stairs(walker, trajectory, gait))


def _by_speed(walker: Walker, speeds: Array) -> GaitSchedule:
    cruise, frames = walker.cycle, walker.cycle_frames
    places = index_of(_RATIO**_RUNGS, speeds / cruise.speed)
    own = int(np.flatnonzero(_RUNGS == 0)[0])
    low, high = min(int(places.min() + _NEAR_RUNG), own), max(int(np.ceil(places.max() - _NEAR_RUNG)), own)
    cycles = [walker.cycle_at(cruise.speed * _RATIO**rung) if rung else cruise for rung in _RUNGS[low : high + 1]]
    gait = GaitSchedule.blended(cycles, smooth(places, _GAIT_CHANGE * frames) - low)
    seconds = np.interp(places - low, range(len(cycles)), [cycle.seconds for cycle in cycles])
    strides = np.interp(np.maximum(places, own) - low, range(len(cycles)), [cycle.stride for cycle in cycles])
    return replace(gait, seconds=np.minimum(seconds, _SLOWEST_CADENCE * cruise.seconds), stride=strides)
