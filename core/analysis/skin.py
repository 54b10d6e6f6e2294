"""How deep the skin of any animation goes into the ground."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, length, sphere_directions
from ..math.ground import Ground, cast_between
from ..rig.animation import Animation
from ..rig.character import Character

_POINTS_AT_ONCE = 50_000  # that are skinned together, which bounds the memory that a long clip takes
_RAYS_A_SECOND = 10  # frames at which skin is tested against terrain, which takes a ray for each point
_OUTLINE = sphere_directions(26)  # the points that stick out farthest in these directions meet terrain first
_ELSEWHERE = np.array([0.01, 0.01, 0.03])  # leg lengths from the hips
_SAME_SURFACE = 1e-3  # leg lengths; two rays that hit this near to each other hit the same surface


@dataclass(frozen=True, eq=False)
class InGround:
    depths: Array  # (frames, n) of the skin of some bones
    bones: Array  # (n,)
    leg_heights: Array | float = np.inf  # (frames, legs) of each leg's lowest skin, where the ground is not one plane
    scraping: Array | float = np.inf  # (frames, legs) the least move to the next frame of its skin that touches there


def under_floor(character: Character, animation: Animation, floor: float) -> InGround:
    bones, probes = character.skin_probes
    low, heights = probes.lowest(animation.rotations, animation.heads, floor)
    return InGround(floor - heights, bones[low])


def body_in_terrain(character: Character, animation: Animation, ground: Ground, start: float) -> tuple[Array, Array]:
    """Return how deep the skin above the legs is in anything, overhead too (frames, n), and its bones (n,)."""
    skeleton, (bones, probes) = character.skeleton, character.skin_probes
    others = np.flatnonzero(~np.isin(bones, skeleton.family(*(bone for leg in character.legs for bone in leg.bones))))
    probes, depths = probes.part(others), np.zeros((len(animation.heads), len(others)))
    hips = [leg.bones[0] for leg in character.legs]
    looked = np.arange(0, len(depths) * bool(len(others)), max(int(animation.fps / _RAYS_A_SECOND), 1))
    each = probes.offsets.shape[-1]
    step = _POINTS_AT_ONCE // (each * len(others) + 1) + 1
    outermost = []
    for some in (looked[first : first + step] for first in range(0, len(looked), step)):
        points = probes.skinned(animation.rotations[some][:, probes.bones], animation.heads[some][:, probes.bones])
        points = points.swapaxes(1, 2).reshape(len(some), 3, -1)
        outer = np.sort([(_OUTLINE @ frame).argmax(1) for frame in points])
        rows, _ = distinct = np.nonzero(np.diff(outer, prepend=-1))
        outermost.append((some[rows], outer[distinct] // each, points[rows, :, outer[distinct]]))
    if outermost:
        frames, groups, spots = map(np.concatenate, zip(*outermost, strict=True))
        centres, times = animation.heads[:, hips].mean(1)[frames], start + frames / animation.fps
        entry = cast_between(ground, centres, spots, times)
        if len(rows := np.flatnonzero(entry.found)):
            # A point is inside if the way back from it meets the same surface, and not the far side of something.
            back, entered = cast_between(ground, spots[rows], centres[rows], times[rows]).point, entry.point[rows]
            reach = 2 * float(length(spots[rows] - entered).max())
            rows = rows[length(back - entered) < _SAME_SURFACE * character.leg_length]
            # A ray that only grazes an edge meets it once too, but a ray from elsewhere then meets nothing.
            aside = centres[rows] + _ELSEWHERE * character.leg_length
            rows = rows[cast_between(ground, aside, spots[rows], times[rows]).found]
            nearest = ground.nearest(spots[rows], reach, times[rows])
            np.maximum.at(depths, (frames[rows], groups[rows]), np.where(nearest.found, nearest.distance, 0))
    return depths, bones[others]
