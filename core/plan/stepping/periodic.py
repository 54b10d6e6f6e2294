"""The periodic stepper: every cycle is the same, in closed form, so that a loop is exact and quick."""

from __future__ import annotations

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import rotate
from ..plan import Trajectory
from ..terrain.footholds import level_footholds
from ..trajectory.steady import steady_places
from ..walker import Walker
from .steps import Steps

_CYCLES = np.arange(-2, 3)  # the clip's own, and those that its first and last swings leave and reach


def step_periodically(walker: Walker, trajectory: Trajectory) -> Steps:
    cycle = walker.cycle
    if walker.settings.motion == "idle":
        leg, passing = np.arange(walker.legs), np.zeros(walker.legs)
        leave = land = np.full(walker.legs, -np.inf)
    else:
        leg, number = np.repeat(np.arange(walker.legs), len(_CYCLES)), np.tile(_CYCLES, walker.legs)
        land, stance = (number + cycle.phases[leg]) * cycle.seconds, cycle.duties[leg] * cycle.seconds
        leave = np.where(number == _CYCLES[0], -np.inf, land + stance - cycle.seconds)
        passing = land + stance * cycle.centres[leg]
    position, rotation = steady_places(walker, passing)
    footholds = level_footholds(walker, position + rotate(rotation, cycle.homes[leg]), rotation)
    return Steps(trajectory, cycle, GaitSchedule.steady(cycle, len(trajectory.position)), leg, leave, land, footholds)
