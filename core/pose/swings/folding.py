"""Keep each ankle far enough below its hip, as short legs need on a slope or a step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, Z, dot, length
from ...math.curves import ease_in, soft_limit
from ...rig.character import Character
from ...styles.base_pose import ankles_of
from ...styles.shapes import least_lift
from ..feet.rolling import Feet
from ..pose import Pose

# All tuned.
_TIGHTEST_FOLD = 0.14  # of the way from a leg's least reach to its most
_TIGHTEST_STANCE = 0.5  # share of its standing chord that a planted leg keeps
_FOLDED_AT_REST = 0.8  # any leg may fold to this share, however it stands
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
