"""The cubic Bézier curve that carries the middle of a sole from one footprint to the next."""

from __future__ import annotations

import numpy as np

from ..math import Array, Values


def swing_controls(
    start: Array, end: Array, start_up: Array, end_up: Array, height: Values, skew: float = 0.0
) -> Array:
    """Inner control points (..., 2, 3) of a swing that rises by `height`.

    They stand straight over the footprints, so that the foot leaves and lands without scuffing.
    `skew`, from 0 to 1, makes the foot highest early, as a runner's is.
    """
    peak = 0.5 - skew / (2 + 2 * np.sqrt(1 + 3 * skew * skew))
    rise = np.asarray(height)[..., None] / (3 * peak * (1 - peak) * (1 + skew * (1 - 2 * peak)))
    return np.stack([start + start_up * rise * (1 + skew), end + end_up * rise * (1 - skew)], -2)


def bezier(start: Array, controls: Array, end: Array, share: Values) -> Array:
    """Points (..., 3) at parameter `share`, from 0 to 1."""
    t = np.asarray(share)[..., None]
    s = 1 - t
    return s * s * (s * start + 3 * t * controls[..., 0, :]) + t * t * (3 * s * controls[..., 1, :] + t * end)
