"""A whole pose on every frame, for a style that has one. The poser bends it as little as it can."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, length, rotate
from ..rig.character import Character

_UNSEEN = 1e-4  # in radians and in leg lengths; a bone that never moves more than this needs no keys
_STRAIGHTENING = 0.9  # of what a posed leg has left, before the body comes down instead. Tuned


@dataclass(frozen=True, eq=False)
class BasePose:
    """Creature space."""

    turns: Array  # (frames, bones, 3, 3) from the posture
    heads: Array  # (frames, bones, 3)
    turned: Array  # (bones,) bool: it turns on its parent
    shifted: Array  # (bones,) bool: it leaves its socket
    has_legs: bool  # the legs are posed too, and start from that. Otherwise each folds in its own natural way

    @staticmethod
    def of(turns: Array, heads: Array, moves: Array, has_legs: bool) -> BasePose:
        """`moves` (frames, bones, 7) are the same pose as a quaternion and a shift on each bone's parent."""
        used = np.abs(moves).max(0) > _UNSEEN
        return BasePose(turns, heads, used[:, 1:4].any(1), used[:, 4:].any(1), has_legs)


def ankles_of(character: Character, turns: Array, heads: Array) -> Array:
    """Return the ankles (frames, legs, 3) of poses in creature space. A foot with no bone has its sole there."""
    bones = [leg.bones[min(leg.sole.foot, len(leg.bones) - 1)] for leg in character.legs]
    offsets = np.array([leg.joints[-1] for leg in character.legs]) - character.posture.heads[bones]
    return heads[:, bones] + rotate(turns[:, bones], offsets)


def posed_reach(character: Character, base: BasePose) -> Array:
    """Return how far each posed leg may stretch from hip to ankle (frames, legs)."""
    hips = base.heads[:, [leg.bones[0] for leg in character.legs]]
    straight = np.array([length(np.diff(leg.joints, axis=0)).sum() for leg in character.legs])
    chords = np.minimum(length(ankles_of(character, base.turns, base.heads) - hips), straight)
    return chords + _STRAIGHTENING * (straight - chords)
