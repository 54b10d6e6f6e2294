"""Keep each ankle far enough below its hip, as short legs need on a slope or a step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import Array, Z, axis_angle, dot, length, rotate, smoothstep, unrotate
from ..math.curves import ease_in, soft_limit
from ..math.filters import Timeline
from ..rig.character import Character
from ..rig.foot_pivots import rolled_ankles
from ..rig.leg_model import LegKind
from ..styles.base_pose import ankles_of
from .feet import Feet
from .pose import Pose

# All tuned.
_TIGHTEST_FOLD = 0.14  # of the way from a leg's least reach to its most
_TIGHTEST_STANCE, _FOLDED_AT_REST = 0.5, 0.8  # of its standing chord: at least while it is down, and at most
_DRAWN_IN = (0.9, 0.5)  # of its chord: a leg with no knee that is so short hardly, and surely, has no way to point
_FOLD_EASE = 0.1  # leg lengths
CRAMPED = 0.02  # leg lengths that a hip may lack before anything is done about it
_FLATTENING_DOWN, _FLATTENING_IN_AIR = 0.05, 0.12  # cycles over which a foot comes flatter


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


def under_hips(pose: Pose, time: Timeline, feet: Feet) -> Feet:
    """Return the feet lowered in the air where their legs would fold flat, and with less heel lift if need be."""
    character, ups = pose.character, feet.flat[..., 2]
    lacking = lacking_height(pose, feet, pose.hips(), ups)
    drop = soft_limit(lacking, feet.spare_lift)
    feet = replace(feet, soles=feet.soles - ups * drop[..., None], ankles=feet.ankles - ups * drop[..., None])
    left = np.maximum(lacking - feet.spare_lift - CRAMPED * character.leg_length, 0)
    left *= character.has_foot & ~character.sprawled
    return _flatter(character, time, feet, left) if left.any() else feet


def _flatter(character: Character, time: Timeline, feet: Feet, drop: Array) -> Feet:
    """Return the feet with their heels lowered, to bring the ankles down by about this much (frames, legs)."""
    noses = (unrotate(feet.flat, each[..., 0]) for each in (feet.rotation, feet.toe_rotation))
    pitches = np.stack([np.arctan2(-nose[..., 2], nose[..., 0]) for nose in noses])
    ankles = rolled_ankles(character.pivots, pitches[0], pitches[1], feet.arc)
    raised = np.maximum(ankles[..., 2] - character.pivots[0, :, 2], 0) + CRAMPED * character.leg_length
    share = np.minimum(drop / raised, 1)
    near, wide = time.cover(share, _FLATTENING_DOWN), time.envelope(share, _FLATTENING_IN_AIR)
    lost = np.maximum(pitches, 0) * np.minimum(near + (wide - near) * smoothstep(feet.arc), 1)
    foot, toes = axis_angle(feet.flat[..., 1], -lost) @ np.stack([feet.rotation, feet.toe_rotation])
    pitch, toe_pitch = pitches - lost
    move = rotate(feet.flat, rolled_ankles(character.pivots, pitch, toe_pitch, feet.arc) - ankles)
    return replace(feet, rotation=foot, toe_rotation=toes, ankles=feet.ankles + move)


def drawn_up_hips(pose: Pose, feet: Feet, ankles: Array) -> Array:
    """Return the hips (frames, legs, 3), with that of a leg with no knee drawn up from an ankle that comes too near."""
    character, hips, ups = pose.character, pose.hips(), feet.flat[..., 2]
    kneeless = (
        np.array([leg.kind is LegKind.STIFF for leg in character.legs]) & ~character.has_knee & ~character.sprawled
    )
    if not kneeless.any():
        return hips
    drawn_in = smoothstep(length(hips - ankles) / character.chords, *_DRAWN_IN)
    lacking = np.maximum(_TIGHTEST_STANCE * character.chords - dot(hips - ankles, ups), 0)
    return hips + ups * (lacking * drawn_in * kneeless)[..., None]
