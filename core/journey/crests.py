"""How high the ground rises under the trunk, so that a low body can be lifted over it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import dot, turn
from ..plan import Route
from .signals import arc_lengths, at, index_of, smooth, widen
from .walker import Walker

_SPACING = 0.1  # leg lengths


def with_crests(walker: Walker, route: Route) -> Route:
    if walker.level or walker.stance.figure.belly > walker.ray_height:
        return route
    travelled = arc_lengths(route.position)
    marks = np.arange(0, travelled[-1] + _SPACING * walker.size, _SPACING * walker.size)
    frames = index_of(travelled, marks)
    homes, rotations = at(route.homes, frames), at(route.home_rotations, frames)
    ups = rotations[..., 2]
    under_hips = homes + turn(rotations, walker.low_hips * [1, 1, 0])
    hits = walker.ground.cast(under_hips + ups * walker.ray_height, -ups, 2 * walker.ray_height)
    heights = np.where(hits.found, dot(hits.point - homes, ups), -walker.ray_height)
    # The trunk reaches a little past each hip.
    heights = smooth(widen(heights, 2), 2)
    return replace(route, crests=at(heights, travelled / (_SPACING * walker.size)))
