"""The clip of one jump, from the idle pose to the idle pose."""

from __future__ import annotations

import math

import numpy as np

from ...gait.flights import Moment
from ...gait.schedule import GaitSchedule
from ...gait.tempo import travel_direction
from ...math.tables import joined
from ...settings.limits import check_size
from ..plan import Trajectory, rigid_homes
from ..stepping.steps import Steps, from_standing, stand_at
from ..walker import Walker
from .standing import standing_jump

# Tuned.
_USUAL_HEIGHT = 0.45  # hip heights, of an easy jump on the spot
_HEIGHT_PER_LENGTH = 0.16  # of the distance, for a launch at about 40 degrees


def one_jump(walker: Walker) -> Steps:
    """Return the steps of the jump that the settings ask for, over a level floor from where the rig rests."""
    character, settings = walker.character, walker.settings
    distance = settings.jump_distance or 0.0
    height = settings.jump_height or max(_USUAL_HEIGHT * character.pendulum, _HEIGHT_PER_LENGTH * distance)
    position = character.origin + np.outer((0, distance), character.axes @ travel_direction(settings))
    rotation = np.array([character.axes] * 2)
    homes = rigid_homes(position, rotation, walker.cycle.homes)
    ends = Trajectory(position, rotation, *homes, np.array([0, distance]), np.zeros(2), np.ones(2), walker.cycle_frames)
    footholds = stand_at(walker, ends, 0.0), stand_at(walker, ends, 1.0)
    jump = standing_jump(walker, ends, footholds, height, 0.0)
    check_size(walker.legs, len(character.skeleton.names), jump.flight.moments[Moment.END] * walker.fps)
    frames = math.ceil(jump.flight.moments[Moment.END] * walker.fps) + 1
    return Steps(
        jump.trajectory(np.arange(frames) / walker.fps),
        walker.cycle,
        GaitSchedule.steady(walker.cycle, frames),
        *from_standing(walker, np.arange(walker.legs), jump.leave, jump.land, joined(footholds)),
        flights=(jump.flight,),
    )
