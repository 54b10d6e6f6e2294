"""Where the skin of a finished walk meets its terrain, for the report."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..analysis.contacts import TOUCH, Supports, sole_heights, sole_points
from ..analysis.skin import InGround, body_in_terrain
from ..math import Array, Z, length, reject
from ..math.filters import running_max
from ..math.ground import cast_between
from ..plan.plan import Plan
from ..rig.animation import Animation
from ..rig.character import Character
from ..rig.leg_skin import leg_skins, whole_skins
from ..rig.loose_chains import low_props
from ..rig.low_parts import low_parts
from ..rig.samples import Samples, sample_skin
from .surroundings import Surroundings

_FRAMES_AT_ONCE = 2000  # that are skinned together, which bounds the memory that a long clip takes
_MOMENT = 0.15  # seconds; all of a leg's vertices are tested no more often than this. Tuned
# In leg lengths, and tuned.
_SHALLOW = 0.005  # skin that is no deeper than this is not worth a ray
_OUTSIDE = 0.1  # beyond the surface that the grid of heights has, where a ray is sure to start in the open


def with_bumps(
    character: Character, plan: Plan, around: Surroundings, animation: Animation, supports: Supports
) -> Supports:
    """Return the footprints with the ground under each probe. One just inside a riser is not as deep as the step."""
    soles = sole_points(character, animation)
    heights = sole_heights(soles, supports)
    bumps, down = np.zeros(heights.shape), np.nonzero(supports.planted)
    frames, origins = np.array(plan.kept)[down[0]], supports.origins[down]
    bumps[down] = around.bumps(frames, down[1], origins, soles[down] - origins[..., None], heights[down])
    if not plan.riding:
        deep = np.nonzero(bumps - heights > TOUCH * character.leg_length)
        nearest = plan.ground.nearest(soles.swapaxes(2, 3)[deep], character.leg_length)
        bumps[deep] = np.minimum(bumps[deep], heights[deep] + nearest.distance)
    return replace(supports, bumps=bumps)


def in_terrain(character: Character, plan: Plan, around: Surroundings, animation: Animation) -> InGround:
    """The grid of heights finds the points that may be in the ground, and rays then measure those exactly."""
    found = []
    for first in range(0, len(plan.kept), _FRAMES_AT_ONCE):
        rows = slice(first, first + _FRAMES_AT_ONCE + 1)  # one more, to see where the last frame's skin goes
        some = Animation(animation.fps, animation.rotations[rows], animation.heads[rows])
        found.append(_stretch(character, plan, around, some, np.array(plan.kept[rows])))
    depths, heights, scraping = (
        np.vstack([getattr(each, name)[:_FRAMES_AT_ONCE] for each in found])
        for name in ("depths", "leg_heights", "scraping")
    )
    return InGround(depths, found[0].bones, heights, scraping)


def _stretch(character: Character, plan: Plan, around: Surroundings, animation: Animation, frames: Array) -> InGround:
    parts, trunk = low_parts(character)
    hips = animation.heads[:, [leg.bones[0] for leg in character.legs]]
    struck, parts_struck = body_in_terrain(character, animation, plan.ground, plan.times[frames[0]])
    columns, lowest = list(zip(struck.T, parts_struck, strict=True)), []
    scraping = np.full(hips.shape[:2], np.inf)

    def skinned(samples: Samples, looked: Array | slice = np.s_[:]) -> Array:
        turns, heads = animation.rotations[looked], animation.heads[looked]
        return samples.skinned(turns[:, samples.bones], heads[:, samples.bones])

    def depths_of(samples: Samples, points: Array, heights: Array, ways: Array, looked: Array | None = None) -> Array:
        rows, points_in = deep = np.nonzero(heights < -_SHALLOW * character.leg_length)
        rows = rows if looked is None else looked[rows]
        spots, times = points[deep], plan.times[frames[rows]]
        starts = spots + ways[deep] * (_OUTSIDE * character.leg_length - heights[deep])[:, None]
        inside = cast_between(plan.ground, starts, spots, times).found
        depths, bones = np.zeros((len(frames), len(samples.bones))), samples.weights.argmax(1)[points_in[inside]]
        nearest = plan.ground.nearest(spots[inside], 2 * character.leg_length, times[inside])
        np.maximum.at(depths, (rows[inside], bones), np.where(nearest.found, nearest.distance, 0))
        return depths

    for place, skin in enumerate(leg_skins(character)):
        points = skinned(samples := skin.samples)
        heights, ways = around.distances(points, frames, place, skin.guides)
        columns.extend(zip(depths_of(samples, points, heights, ways).T, samples.bones, strict=True))
        lowest.append(heights.min(1))
        # Where a sample is at the edge of a step, a vertex beside it may be in the step.
        worst, beside = _deepest_moments(-lowest[-1] / character.leg_length, animation.fps), np.zeros(len(frames))
        if len(worst):
            every = skinned(whole := whole_skins(character)[place], worst)
            found = around.distances(every, frames[worst], place, np.zeros(every.shape[1], int))
            beside = depths_of(whole, every, *found, worst).max(1)
        columns.append((beside, character.legs[place].bones[-1]))
        rows, _ = touches = np.nonzero(heights <= TOUCH * character.leg_length)
        moves = reject(np.diff(points, axis=0, append=points[-1:])[touches], ways[touches] if plan.climbs else Z)
        np.minimum.at(scraping[:, place], rows, length(moves))
    props = [sample_skin(character, [character.skeleton.family(bone)], 1, 0) for bone, _ in low_props(character)]
    for samples in dict.fromkeys([*trunk, *props, *(part.samples for part in parts)]):
        points, leg = skinned(samples), character.leg_near(samples.standing.mean(0))
        depths = depths_of(samples, points, *around.body_heights(points, frames, leg, hips[:, leg]))
        columns.extend(zip(depths.T, samples.bones, strict=True))
    values, bones = zip(*columns, strict=True)
    return InGround(np.column_stack(values), np.array(bones), np.column_stack(lowest), scraping)


def _deepest_moments(depths: Array, fps: float) -> Array:
    """Return the worst frame of each graze. A slight one counts too, since it may hide the deepest vertex of all."""
    peaks = np.flatnonzero((depths > _SHALLOW) & (depths >= running_max(depths, _MOMENT * fps)))
    return peaks[np.diff(peaks, prepend=-np.inf) > _MOMENT * fps]
