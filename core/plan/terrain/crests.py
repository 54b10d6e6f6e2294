"""How high the ground rises under the trunk, so that a low body can be lifted over it."""

from __future__ import annotations

import numpy as np

from ...math import Array, dot, rotate
from ...math.curves import arc_lengths, at, index_of
from ...math.filters import running_max, smooth
from ..plan import Trajectory
from ..walker import Walker

# All tuned. Lengths are in leg lengths.
_SPACING = 0.12
_SLICE, _MOST_SLICES = 0.25, 24
_OVERHANG = 0.3  # of the trunk, past the first and last feet
_PITCH = 0.3  # the slope at which the lift falls off
_SHARED = 0.45  # legs this near to a part of the trunk lift it fully; farther ones less, so that it pitches


def crests_along(walker: Walker, trajectory: Trajectory) -> Array | None:
    """Return `Trajectory.crests`, or None if the ground cannot reach the trunk."""
    size, belly = walker.leg_length, walker.character.belly
    if walker.level or belly > walker.ray_height:
        return None
    keel, homes = _keel(walker), walker.cycle.homes
    apart = np.abs(keel[:, None, 0] - homes[:, 0])
    carriers = apart.argmin(axis=1)
    travelled = arc_lengths(trajectory.homes[:, 0]) / (_SPACING * size)
    frames = index_of(travelled, np.arange(travelled[-1] + 1))[:, None]
    rotations = at(trajectory.home_rotations, frames, carriers)
    floors = at(trajectory.homes, frames, carriers) + rotate(rotations, keel * [1, 1, 0] - homes[carriers])
    ups = rotations[..., 2]
    hits = walker.ground.cast(floors + ups * walker.ray_height, -ups, 2 * walker.ray_height, frames / walker.fps)
    heights = np.where(hits.found, dot(hits.point - floors, ups), -walker.ray_height) - (keel[:, 2] - belly)
    shared = heights[..., None] - _PITCH * np.maximum(apart - _SHARED * size, 0)
    return at(smooth(running_max(shared.max(axis=1), 1), 2), travelled)


def _keel(walker: Walker) -> Array:
    """Return the lowest point (points, 3) of each slice of the trunk, on its middle line in creature space."""
    character, points = walker.character, walker.trunk_points
    # A spider's abdomen counts, but not a long tail, nor one that drags.
    near = (np.abs(points[:, 0]) < walker.half_length + _OVERHANG * walker.leg_length) & (
        points[:, 2] > 0.5 * character.belly
    )
    points = np.vstack([points[near & (points[:, 2] < walker.ray_height)], character.hips])
    # A long body passes over the same ground with every slice, so a few of them serve.
    slices = np.rint(points[:, 0] / max(_SLICE * walker.leg_length, np.ptp(points[:, 0]) / _MOST_SLICES))
    parts = [points[slices == each] for each in np.unique(slices)]
    return np.array([(part[:, 0].mean(), 0, part[:, 2].min()) for part in parts])
