"""Keep each ankle far enough below its hip, as short legs need on a slope or a step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import Array, Z, dot, length, reject, smoothstep
from ..math.curves import ease_in, soft_limit
from ..math.filters import Timeline
from ..rig.character import Character
from ..rig.leg_model import LegKind
from ..styles.base_pose import ankles_of
from ..styles.shapes import least_lift
from .feet import Feet
from .pose import Pose

# All tuned.
_TIGHTEST_FOLD = 0.14  # of the way from a leg's least reach to its most
_TIGHTEST_STANCE = 0.5  # share of its standing chord that a planted leg keeps
_FOLDED_AT_REST = 0.8  # any leg may fold to this share, however it stands
_INERTIA = 0.12  # cycles over which a leg with no knee evens out its drawing in
_IN_THE_AIR = 0.6  # of the swing's arc, by when all of that applies
_FOLD_EASE = 0.1  # leg lengths
_SPARE_LIFT = 0.75  # share of its height that a foot in the air can do without
CRAMPED = 0.02  # leg lengths that a hip may lack before anything is done about it


def lacking_height(pose: Pose, feet: Feet, hips: Array, ups: Array) -> Array:
    """Return how much farther each ankle must be below its hip for the leg not to fold flat (frames, legs).

    A leg whose ankle comes up to its hip has no direction, and flips as the foot goes past.
    """
    character, base = pose.character, pose.base
    lacking = _lacking(character, feet.arc, hips - feet.ankles, ups)
    if not (base and base.has_legs):
        return lacking
    own = base.heads[:, [leg.bones[0] for leg in character.legs]] - ankles_of(character, base.turns, base.heads)
    return np.maximum(lacking - _lacking(character, feet.arc, own, Z), 0)  # a posed leg may fold as far as it does


def _lacking(character: Character, arc: Array, from_ankles: Array, ups: Array) -> Array:
    folded = character.min_reach + _TIGHTEST_FOLD * (character.max_reach - character.min_reach)
    least = np.minimum(
        np.maximum(folded, _TIGHTEST_STANCE * character.chords * (1 - arc)), _FOLDED_AT_REST * character.chords
    )
    least = np.where(character.has_knee, least, _TIGHTEST_STANCE * character.chords)  # it draws into its hip
    above = dot(from_ankles, ups)
    lacking = least * np.exp((above**2 - dot(from_ankles, from_ankles)) / (2 * least**2 + 1e-30)) - above
    lacking = np.where(character.sprawled, least - length(from_ankles), lacking)  # these pass beside their hips
    ease = _FOLD_EASE * character.leg_lengths
    return ease_in(lacking / ease + 0.5, 1.0) * ease


def spare_lift(character: Character, feet: Feet) -> Array:
    """Return how much lower each foot in the air could be."""
    least = least_lift(0.5 - np.sqrt(np.maximum(1 - feet.arc, 0)) / 2) * character.leg_length
    return np.maximum(_SPARE_LIFT * feet.lift - least / 2, 0)


def under_hips(pose: Pose, feet: Feet) -> Feet:
    """Return the feet lowered in the air where their legs would fold flat."""
    ups = feet.flat[..., 2]
    drop = soft_limit(lacking_height(pose, feet, pose.hips(), ups), spare_lift(pose.character, feet))
    return replace(feet.moved(-ups * drop[..., None]), lift=feet.lift - drop)


def drawn_up(pose: Pose, time: Timeline, feet: Feet, legs: Array, chords: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the moves (frames, legs, 3) of these legs' hips and ankles, for those that have no knee to bend.

    Such a leg draws straight up into the body until it has its length. Drawn along itself, it would spin round as
    its foot came near the hip. In the air it draws in evenly, and the foot follows.
    """
    character, ups = pose.character, pose.plan.trajectory.home_rotations[..., 2][:, legs]
    slides = np.array([character.legs[leg].max_slide * (character.legs[leg].kind is LegKind.STIFF) for leg in legs])
    if not (slides := slides * ~(character.has_knee | character.sprawled)[legs]).any():
        return 0 * chords, 0 * chords
    rise = (np.sqrt((lengths**2 - length(reject(chords, ups)) ** 2).clip(0)) + dot(chords, ups)).clip(0)
    more = (time.cover(rise, _INERTIA) - rise) * smoothstep(feet.arc[:, legs], 0, _IN_THE_AIR) * (slides > 0)
    return ups * np.clip(rise + more, 0, slides)[..., None], ups * more[..., None]
