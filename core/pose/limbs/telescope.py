"""A telescoping leg: the knee keeps its place beside the body and only pumps up and down."""

from __future__ import annotations

import numpy as np

from ...math import Array, length, rotate, rotation_between, unit, unrotate
from ...rig.leg_model import LegModel

_FLATTEST_SHIN = 0.97  # the sine of its lean; beyond that the knee leaves its track. Tuned


def pump(leg: LegModel, track: Array, hip: Array, socket: Array, ankle: Array) -> tuple[Array, Array, Array]:
    """Return rotations (frames, 2, 3, 3), joints (frames, 3, 3), and how far the rod slides out (frames, 3).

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
