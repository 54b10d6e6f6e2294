"""Legs that slide where others bend: those with no knee, and pistons."""

from __future__ import annotations

import numpy as np

from ...math import Array, dot, length, reject, rotate, rotation_between, smoothstep, unit, unrotate
from ...math.filters import Timeline
from ...rig.leg_model import LegKind, LegModel
from ..feet.rolling import Feet
from ..pose import Pose

# All tuned.
_FLATTEST_SHIN = 0.97  # the sine of its lean; beyond that the knee leaves its track
_INERTIA = 0.12  # cycles over which a leg with no knee evens out its drawing in
_IN_THE_AIR = 0.6  # of the swing's arc, by when all of that applies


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


def pump(leg: LegModel, track: Array, hip: Array, socket: Array, ankle: Array) -> tuple[Array, Array, Array]:
    """Return rotations (frames, 2, 3, 3), joints (frames, 3, 3), and how far the rod slides out (frames, 3).

    The knee keeps its place beside the body and only pumps up and down.
    `track` (2,) is the knee's level offset from the hip, and `socket` the rotation of the bone that carries the leg.
    """
    upper, shin = np.diff(leg.joints, axis=0)
    foot = unrotate(socket, ankle - hip)
    lean = foot[:, :2] - track
    lean *= np.minimum(_FLATTEST_SHIN * length(shin) / np.maximum(length(lean), 1e-12), 1)[:, None]
    knee = np.column_stack([foot[:, :2] - lean, foot[:, 2] + np.sqrt(length(shin) ** 2 - length(lean) ** 2)])
    rotations = socket[:, None] @ np.stack([rotation_between(upper, knee), rotation_between(shin, foot - knee)], 1)
    slide = rotate(socket, knee - unit(knee) * length(upper))
    return rotations, np.stack([hip, hip + rotate(socket, knee), ankle], 1), slide
