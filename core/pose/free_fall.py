"""In the air it is the centre of mass that flies the parabola, so the trunk gives way to what the limbs do."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from ..math import Array
from ..rig.masses import bone_masses
from ..styles.rhythm import Rhythm
from ..styles.style import Style
from ..work import Work
from .feet.rolling import Feet
from .layers.layer import Layer
from .limbs.natural import reach_legs
from .pose import Pose


def falling_freely(
    pose: Pose, style: Style, rhythm: Rhythm, feet: Feet, layers: Sequence[Layer], bob: Array
) -> Work[Feet]:
    """Move the flying trunk, and return the feet moved with it. The limbs are tried on a copy to find their mass."""
    if not rhythm.flights:
        return feet
    trial = copy.copy(pose)
    trial.driven, trial.shifted = dict(pose.driven), set()
    for layer in layers:
        yield
        layer.apply(trial, rhythm, bob)
    reach_legs(trial, style, rhythm.time, feet, feet.ankles)
    move = _off_course(trial, rhythm)
    pose.move(list(pose.driven), move)
    return feet.moved(move[:, None])


def keep_falling_freely(pose: Pose, rhythm: Rhythm) -> None:
    """Take out the little that the finished limbs differ from those that were tried."""
    if rhythm.flights:
        pose.move(list(pose.driven), _off_course(pose, rhythm))


def _off_course(pose: Pose, rhythm: Rhythm) -> Array:
    """Return the moves (frames, 3) that leave the centre only an even drift against the trajectory, which falls."""
    masses = zip(*bone_masses(pose.character), strict=True)
    centre = sum(share * pose.carried(bone, point) for bone, share, point in masses)
    offsets, times = centre - pose.trajectory[1], rhythm.time.times
    move = np.zeros(offsets.shape)
    for flight in rhythm.flights:
        if len(frames := np.flatnonzero((times >= flight.lift) & (times <= flight.land))) > 2:
            move[frames] = np.linspace(offsets[frames[0]], offsets[frames[-1]], len(frames)) - offsets[frames]
    return move
