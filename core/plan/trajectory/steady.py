"""Travel over a level floor at the cycle's own speed and turning rate, from where the rig rests."""

from __future__ import annotations

import numpy as np

from ...gait.tempo import travel_direction
from ...math import Array, Z, axis_angle, rotate
from ...settings.limits import check_size
from ..plan import Trajectory, rigid_homes
from ..walker import Walker


def steady_trajectory(walker: Walker) -> Trajectory:
    """Return one cycle of a loop."""
    cycle = walker.cycle
    check_size(walker.legs, len(walker.character.skeleton.names), round(walker.cycle_frames))
    travelled = np.arange(round(walker.cycle_frames) + 1) / walker.fps
    position, rotation = steady_places(walker, travelled)
    homes, ones = rigid_homes(position, rotation, cycle.homes), np.ones(len(travelled))
    return Trajectory(
        position, rotation, *homes, cycle.speed * travelled, cycle.speed * ones, ones, walker.cycle_frames
    )


def steady_places(walker: Walker, travelled: Array) -> tuple[Array, Array]:
    """Return creature space's origin (n, 3) and rotation (n, 3, 3) after these seconds (n,) at full speed."""
    character, yaw = walker.character, walker.cycle.turn_rate * travelled
    chord = walker.cycle.speed * travelled * np.sinc(yaw / (2 * np.pi))
    moved = rotate(axis_angle(Z, yaw / 2), travel_direction(walker.settings)) * chord[:, None]
    return character.origin + moved @ character.axes.T, character.axes @ axis_angle(Z, yaw + walker.cycle.hip_turn)
