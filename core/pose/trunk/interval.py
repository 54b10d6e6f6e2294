"""Keep each row of hips within its interval of heights.

Reach gives the ceiling. The legs' fold, and the skin under the trunk and on low-slung legs, give the floor.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...math import Array, Values, unrotate
from ...rig.backbone import Backbone
from ...rig.leg_model import LegKind
from ...rig.leg_skin import leg_skins
from ...rig.low_parts import low_parts
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..feet.rolling import Feet
from ..limbs.natural import reach_legs
from ..pose import Pose
from ..swings.folding import CRAMPED, lacking_height, spare_lift
from .height import cushioning, excess_height, follows_exactly, lowered, wanted_heights

# All tuned.
_ROUNDS = 5  # in which the rows are brought into their intervals
_UNSEEN = 0.015  # leg lengths outside its interval, that are not worth a round
_EMPTY = 0.04  # leg lengths by which a floor is above a ceiling, from which the feet are asked to give way
_DEEPEST_DIP = 0.25  # of its standing chord, by which a leg may pull the body under the style's height before that
_EASY_DIP = 0.15  # the same, before the trunk goes toward that foot instead
_FLATTEST_LEG = 0.4  # of its standing chord; a hip is not counted on to come lower over its ankle
_UPRIGHT = 0.3  # of that chord; a foot that is no farther ahead or behind gains nothing from a surge
_SURGE_SMOOTHING = 0.35  # cycles over which the trunk surges
_RISE_SMOOTHING = 0.2  # cycles over which a row rises to its floor
_DROP_SMOOTHING = 0.1  # cycles over which it comes down to its ceiling
_BELLY_ROOM = 0.05  # leg lengths between the trunk and the ground
_BELLY_SHARE = 0.25  # and at most this share of what the standing trunk has
_HIP_ROOM = 0.12  # leg lengths between a hip and the ground, for the top of its leg
_HIP_SHARE = 0.5  # and at most this share of what it has standing
_GIVE_GAIN = 2.0  # times what a row lacks, since its neighbours take part of any rise
_MOST_GIVE = 0.25  # leg lengths that a leg with no knee may come out of its hip


def fit_heights(
    place: Callable[[Array, Values], Array], pose: Pose, style: Style, rhythm: Rhythm, feet: Feet, backbone: Backbone
) -> tuple[Array, Array]:
    """Pose the trunk as near to the style's heights as fits.

    Returns its bob (frames,), and by how much each leg is too short (frames, legs) for the trunk to be above its floor.
    `place` poses it with its rows at given heights (frames, rows) and a surge ahead (frames,), and returns the hips.
    """
    character, time, size = pose.character, rhythm.time, pose.character.leg_length
    ups, reach = pose.plan.trajectory.home_rotations[..., 2], style.leg_reach(rhythm, pose.base)

    def under_floor(hips: Array) -> Array:
        folded = lacking_height(pose, feet, hips, ups) - spare_lift(character, feet) - CRAMPED * size
        legs = backbone.row_max(np.maximum(folded, _legs_in_ground(pose, style, rhythm, feet)))
        return np.maximum(legs, _trunk_in_ground(pose, backbone, hips))

    hips = place(wanted := wanted_heights(style, rhythm), 0.0)
    if (lacking := under_floor(hips)).any():
        hips = place(wanted := wanted + time.envelope(lacking, _RISE_SMOOTHING), 0.0)
    if np.any(surge := 0.0 if style.is_take else _surge(pose, rhythm, feet, hips, reach)):
        hips = place(wanted, surge)
    excess = excess_height(character, reach, feet, hips, ups)
    if character.sprawl > 0.5 and len(backbone.bones) == 1:
        excess = excess.max(1, keepdims=True).repeat(excess.shape[1], 1)
    dips = (excess - _DEEPEST_DIP * character.chords) * character.has_knee
    heights, given = lowered(style, rhythm, wanted, backbone.row_max(excess)), 0 * excess
    slides = np.minimum([leg.max_slide * (leg.kind is LegKind.STIFF) for leg in character.legs], _MOST_GIVE * size)
    # A spine does not follow every row exactly, so the rows are brought into their intervals together.
    for rounds_left in reversed(range(_ROUNDS)):
        hips = place(heights, surge)
        lacking, excess = under_floor(hips), excess_height(character, reach, feet, hips, ups)
        # Where an interval is empty, a leg with no knee comes a little out of its hip.
        giving = np.minimum(_GIVE_GAIN * lacking @ (backbone.across.T > 0), slides)
        given = np.maximum(given, time.envelope(giving, 2 * _RISE_SMOOTHING))
        over = backbone.row_max(excess - given)
        rise, fall = np.minimum(lacking, -over).clip(0), over.clip(0) * (not backbone.one_row)
        if not rounds_left or max(rise.max(), fall.max()) < _UNSEEN * size:
            break
        heights = heights + time.envelope(rise, _RISE_SMOOTHING) - time.envelope(fall, _DROP_SMOOTHING)
    # Where it is still empty, the ceiling wins, so that the feet stay planted.
    drop, up = np.maximum(over.max(1), 0), pose.trajectory[0][..., 2]
    if not follows_exactly(style, rhythm):
        drop = time.envelope(drop, _DROP_SMOOTHING)
        drop = drop + (0 if time.loop or style.is_take else cushioning(rhythm, pose.hips().mean(1), up, drop, size))
    pose.move(list(pose.driven), -up * drop[:, None])
    strain = np.maximum(excess - given + lacking.max(1, keepdims=True), dips)
    return heights.mean(1) - drop, strain * (strain > _EMPTY * size) * rhythm.contacts.down


def _surge(pose: Pose, rhythm: Rhythm, feet: Feet, hips: Array, reach: Array) -> Array:
    """Return how far the trunk goes ahead of its place (frames,), or holds back, where it would have to dip far."""
    chords, down = pose.character.chords, rhythm.contacts.down
    ahead, aside, below = unrotate(pose.plan.trajectory.home_rotations, feet.ankles - hips).transpose(2, 0, 1)
    above = np.maximum(-below - _EASY_DIP * chords, np.minimum(-below, _FLATTEST_LEG * chords))
    room = np.where(down, np.sqrt(np.maximum(reach**2 - aside**2 - above**2, (_UPRIGHT * chords) ** 2)), np.inf)
    least, most = (ahead - room).max(1), (ahead + room).min(1)
    # Between two feet that are too far apart, it keeps to the middle.
    surge = (np.maximum(least, np.minimum(most, 0)) + np.minimum(most, np.maximum(least, 0))) / 2
    if not surge.any():
        return np.asarray(surge)
    return np.asarray(rhythm.time.envelope(np.outer(surge, (1, -1)).clip(0), _SURGE_SMOOTHING) @ (1, -1))


def _trunk_in_ground(pose: Pose, backbone: Backbone, hips: Array) -> Array:
    """Return how far each row must rise (frames, rows) for the trunk's skin near it to clear the ground."""
    character, frames, places = pose.character, np.arange(len(hips)), pose.character.hips[:, 0] @ backbone.across
    frame, leg = np.indices(hips.shape[:2]).reshape(2, -1)
    middles = hips.mean(1)[frame]
    over, _ = pose.surroundings.body_heights(hips.reshape(-1, 1, 3), frame, leg, middles, with_normals=False)
    room = np.minimum(_HIP_SHARE * character.hips[:, 2], _HIP_ROOM * character.leg_length)
    lacking = backbone.row_max(room - over.reshape(hips.shape[:2])).clip(0) * (pose.surroundings.floor is None)
    for samples in low_parts(character)[1]:
        leg = character.leg_near(samples.standing.mean(0))
        heights = pose.surroundings.body_heights(pose.skin(samples), frames, leg, hips[:, leg], with_normals=False)[0]
        depths, nearest = (
            _room_for(pose, samples.standing[:, 2]) - heights,
            np.abs(samples.standing[:, :1] - places).argmin(1),
        )
        for row in set(nearest.tolist()):
            lacking[:, row] = np.maximum(lacking[:, row], depths[:, nearest == row].max(1))
    return lacking


def _legs_in_ground(pose: Pose, style: Style, rhythm: Rhythm, feet: Feet) -> Array:
    """Return how deep the upper skin of each low or thick leg is in the ground (frames, legs), unless it can lift."""
    character, depths = pose.character, np.zeros(feet.arc.shape)
    every, uneven = enumerate(leg_skins(character)), pose.surroundings.floor is None
    skins = {place: skin for place, skin in every if skin.is_slung_low or (skin.is_thick and uneven)}
    if skins:
        reach_legs(pose, style, rhythm.time, feet, feet.ankles)
    for place, skin in skins.items():
        points, frames = pose.skin(skin.samples), np.arange(len(depths))
        distances = pose.surroundings.distances(points, frames, place, skin.guides, some=skin.upper)[0]
        depths[:, place] = (_room_for(pose, skin.heights[skin.upper]) - distances).max(1)
    return depths * (1 - feet.arc)


def _room_for(pose: Pose, standing: Array) -> Array:
    """Return how high skin that stands at these heights is to stay. What stands in the floor may stay so deep."""
    lies = pose.base is not None and pose.surroundings.floor is not None  # an animator's pose may touch the floor
    return np.minimum(
        np.minimum(standing, _BELLY_SHARE * standing), _BELLY_ROOM * pose.character.leg_length * (not lies)
    )
