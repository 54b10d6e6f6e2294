"""Where the ankle goes as a foot rolls about its heel, or its ball and the tip of its toes. Heel up is positive."""

from __future__ import annotations

import numpy as np

from ..math import Array


def side_view(points: Array) -> Array:
    """Return points as up + forward * 1j, so that a pitch is a product with exp(1j * pitch)."""
    return points[..., 2] + 1j * points[..., 0]


def ankle_on_toes(pivots: Array, pitch: Array, toe_pitch: Array) -> Array:
    """`pivots` are as `Character.pivots`. The result is a side view, from the middle of the flat sole."""
    ankle, _, ball, tip = side_view(pivots)
    return tip + (ball - tip) * np.exp(1j * toe_pitch) + (ankle - ball) * np.exp(1j * pitch)


def ankle_on_heel(pivots: Array, pitch: Array) -> Array:
    ankle, heel, _, _ = side_view(pivots)
    return heel + (ankle - heel) * np.exp(1j * pitch)
