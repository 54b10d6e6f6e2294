"""Pose the legs, look at their skinned soles, and pose them again until those stay still on the ground."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, Z, inverse, length
from ...math.curves import bump
from ...styles.base_pose import BasePose, ankles_of
from ...styles.rhythm import Rhythm
from ...styles.shapes import least_lift
from ...styles.style import Style
from ...work import Work
from ..feet.lock import FootLock, lock_feet, sole_points_over
from ..feet.rolling import Feet
from ..pose import Pose
from .bearing import UNSEEN_SLIP, Bearings
from .natural import reach_legs
from .solver import solve_limbs
from .takes import solve_take

# All tuned. Lengths are in leg lengths.
_PASSES = 4
_UNSEEN = 0.0005  # a correction that is not worth making
_LAST_MOVE = 0.006  # a correction that leaves no more than that
_SHRINKING = 0.35  # if it is under this share of the one before
_OUT_OF_REACH = 0.05  # a leg that falls shorter than this is left to the limb solver


def plant_legs(pose: Pose, style: Style, rhythm: Rhythm, feet: Feet, held: Rhythm | None = None) -> Work[Array]:
    """Bend the legs, lock the feet and meet the limbs' limits. Returns how far planted legs fall short (frames, legs).

    A pose that the user keyed has `held`, in which only the feet to lock are down.
    """
    ankles, down, size = feet.ankles, (held or rhythm).contacts.down, pose.character.leg_length
    short = reach_legs(pose, style, rhythm.time, feet, ankles)
    lock, worst = FootLock(pose, held or rhythm, feet.soles, feet.flat, style.is_take), np.inf
    for _ in range(_PASSES):
        yield
        move = lock.moves(sole_points_over(pose, feet.soles), held=short < _OUT_OF_REACH * size)
        last, worst = worst, float(length(move).max()) / size
        if is_locked := worst < _UNSEEN:
            break
        ankles = ankles + move
        short = reach_legs(pose, style, rhythm.time, feet, ankles)
        if is_locked := worst < min(_LAST_MOVE, _SHRINKING * last):
            break
    short = np.where(down, short, 0)
    if style.is_take:
        yield from solve_take(pose, rhythm, feet)
        return short
    bearings = Bearings(pose, feet, lock, is_locked and short.max() < UNSEEN_SLIP * size)
    return np.minimum(short, length((yield from solve_limbs(pose, rhythm, feet, bearings))))


def feet_as_posed(pose: Pose, base: BasePose, rhythm: Rhythm, rises: Array) -> Feet:
    """Return the feet where a base pose has them, held still while they are down and clear of the floor between.

    `rises` (frames, legs) are the heights over the floor of what each foot stands on.
    """
    character, (rotation, position), swing = pose.character, pose.trajectory, rhythm.contacts.swing
    ankles = ankles_of(character, base.turns, base.heads) @ inverse(rotation) + position[:, None]
    turns = (
        rotation[:, None] @ base.turns[:, [leg.bones[min(leg.sole.foot, len(leg.bones) - 1)] for leg in character.legs]]
    )
    lift = least_lift(swing) * character.leg_length
    soles = Z * (position[:, None, 2] + rises + lift)[..., None] + position[0] * (1, 1, 0)
    flat, arc = np.broadcast_to(np.eye(3), turns.shape), bump(swing)
    feet = Feet(soles, flat, turns, turns, ankles, arc, 0 * arc, 0 * arc, lift, rotation[:, None, :, 1])
    return replace(feet, ankles=ankles + lock_feet(rhythm.time, rhythm.contacts, sole_points_over(pose, soles)))
