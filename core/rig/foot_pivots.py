"""Where the ankle goes as a foot rolls about its heel, or its ball and the tip of its toes. Heel up is positive."""

from __future__ import annotations

import numpy as np

from ..math import Array, Values, length, smoothstep

_PIVOT_BLEND = 0.3  # foot lengths; in the air the pivot passes from toe to heel over this height. Tuned


def side_view(points: Array) -> Array:
    """Return points as up + forward * 1j, so that a pitch is a product with exp(1j * pitch)."""
    return points[..., 2] + 1j * points[..., 0]


def ankle_on_toes(pivots: Array, pitch: Array, toe_pitch: Array) -> Array:
    """Return the ankle's side view, from the middle of the flat sole. `pivots` are as `Character.pivots`."""
    ankle, _, ball, tip = side_view(pivots)
    return tip + (ball - tip) * np.exp(1j * toe_pitch) + (ankle - ball) * np.exp(1j * pitch)


def ankle_on_heel(pivots: Array, pitch: Values) -> Array:
    ankle, heel, _, _ = side_view(pivots)
    return heel + (ankle - heel) * np.exp(1j * pitch)


def rolled_ankles(pivots: Array, pitch: Array, toe_pitch: Array, arc: Array) -> Array:
    """Return ankles from the middle of the flat sole, rolled about the heel, or the ball and the tip of the toes."""
    on_heel, on_toes = ankle_on_heel(pivots, pitch), ankle_on_toes(pivots, pitch, toe_pitch)
    # A sudden change of pivot would jerk the knee as the foot comes level.
    gap = on_toes.real - on_heel.real
    softness = _PIVOT_BLEND * length(pivots[3] - pivots[1]) * smoothstep(arc)
    toward = gap / np.sqrt(gap * gap + softness * softness + 1e-24)
    point = on_heel + (on_toes - on_heel) * (1 + toward) / 2
    return np.stack([point.imag, np.broadcast_to(pivots[0, :, 1], pitch.shape), point.real], -1)
