"""The gait on every frame of a walk whose settings are keyed."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np

from ...gait.cycle import Cycle
from ...gait.schedule import GaitSchedule
from ...math import Array
from ...math.curves import at
from ...math.filters import smooth
from ..walker import Walker

# All tuned.
_SPEED_STEP, _SLOWEST = 1.05, 0.45  # between the speeds at which a cycle is chosen, and of a gait's own speed
_SLOWEST_CADENCE = 1.15  # times a gait's own seconds
_CHANGE = 0.9  # cycles on each side of a key, over which one gait becomes another


def keyed_schedule(walker: Walker, speeds: Array) -> tuple[GaitSchedule, Array]:
    """Return the schedule for these smooth speeds (frames,), and the speed that each frame's own gait cruises at."""

    @cache
    def cycle_of(keyed: Walker, steps: int) -> Cycle:
        own = keyed.cycle
        cycle = keyed.cycle_at(own.speed * _SPEED_STEP**steps) if steps else own
        if steps >= 0:
            return cycle
        return replace(cycle, seconds=min(cycle.seconds, _SLOWEST_CADENCE * own.seconds), stride=own.stride)

    walkers, places = walker.as_keyed(len(speeds))
    cruising = np.array([each.cycle.speed for each in walkers])
    shares = np.interp(np.arange(len(walkers)), places, speeds) / cruising
    steps = np.rint(np.log(np.maximum(shares, _SLOWEST)) / np.log(_SPEED_STEP)).astype(int).tolist()
    gait = GaitSchedule.blended(list(map(cycle_of, walkers, steps)), places)
    gait = replace(gait, phases=_never_later(gait.phases))
    columns = (smooth(column, _CHANGE * walker.cycle_frames) for column in vars(gait).values())
    return GaitSchedule(*columns), at(cruising, places)


def _never_later(phases: Array) -> Array:
    """Return phases (frames, legs) with the same differences, in which legs hurry into a new gait and none waits.

    A foot that waited for its new turn would be left behind.
    """
    delays = np.diff(phases, axis=0, prepend=phases[:1]).max(axis=1)
    return phases - np.cumsum(np.maximum(delays, 0))[:, None]
