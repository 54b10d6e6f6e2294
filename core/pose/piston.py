"""A telescoping leg: the knee keeps its place beside the body and only pumps up and down."""

from __future__ import annotations

import numpy as np

from ..math import Array, Y, length, rotate, rotation_between, unit, unrotate
from ..rig.character import Character
from ..settings import Settings


def pump(
    character: Character, settings: Settings, leg: int, hip: Array, socket: Array, ankle: Array
) -> tuple[Array, Array, Array]:
    """Rotations (frames, 2, 3, 3), joints (frames, 3, 3), and how far the rod slides out (frames, 3)."""
    joints = character.figure.legs[leg].limb.joints
    upper, shin = np.diff(joints, axis=0)
    offset = upper[:2].copy()
    outward = unit(upper * (0, 1, 0), Y)[:2]
    if settings.leg_spread is not None:
        offset += outward * (settings.leg_spread - abs(joints[2, 1] - joints[0, 1]))
    if settings.knee_height is not None:  # the shin keeps its length, so a lower knee is nearer the body
        rise = np.clip(settings.knee_height - joints[2, 2], 0.5 * length(shin), length(shin))
        offset += shin[:2] - outward * np.sqrt(length(shin) ** 2 - rise**2)

    foot = unrotate(socket, ankle - hip)
    lean = foot[:, :2] - offset
    lean *= np.minimum(0.97 * length(shin) / np.maximum(length(lean), 1e-12), 1)[:, None]
    knee = np.column_stack([foot[:, :2] - lean, foot[:, 2] + np.sqrt(length(shin) ** 2 - length(lean) ** 2)])
    rotations = socket[:, None] @ np.stack([rotation_between(upper, knee), rotation_between(shin, foot - knee)], 1)
    slide = rotate(socket, knee - unit(knee) * length(upper))
    return rotations, np.stack([hip, hip + rotate(socket, knee), ankle], 1), slide
