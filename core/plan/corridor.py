"""The strip of ground that a walk is likely to look at."""

from __future__ import annotations

import numpy as np

from ..gait.tempo import travel_direction
from ..math import Array
from ..math.curves import arc_lengths, at, index_of
from ..rig.character import Character
from ..settings import Settings
from .guides import Ahead, Guide
from .trajectory.track import FARTHEST_AHEAD

# In leg lengths, past the feet. Only the time that a bake takes depends on these.
_BESIDE = 1.2  # to each side, which covers the search for a foothold
_PAST_ENDS = 2.5  # beyond each end, which covers the ground under a long body
_MOST_BOXES = 10_000  # a longer route gets larger boxes, not more


def corridor(guide: Guide, character: Character, settings: Settings) -> Array:
    """Return boxes (n, 2, 2) along the guide, as a `Region` takes them."""
    size = character.leg_length
    if isinstance(guide, Ahead):
        ahead = character.axes @ travel_direction(settings) * (settings.distance or FARTHEST_AHEAD * size)
        points = np.array([character.origin, character.origin + ahead])
    else:
        points = np.vstack([guide.points, guide.points[: getattr(guide, "closed", False) * 1]])
    points = np.nan_to_num(points[:, :2], posinf=0, neginf=0)  # the planner refuses such a path
    distances = arc_lengths(points)
    count = int(min(2 * distances[-1] / size, _MOST_BOXES)) + 2
    middles = at(points, index_of(distances, np.linspace(0, distances[-1], count)))
    length, width = np.abs(character.homes[:, :2]).max(axis=0)
    halves = np.full(count, width + _BESIDE * size + distances[-1] / count / 2)
    halves[[0, -1]] += length + _PAST_ENDS * size
    return middles[:, None] + np.multiply.outer(halves, [[-1, -1], [1, 1]])
