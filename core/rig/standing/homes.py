"""Where the feet stand, and how far the floor is below the body."""

from __future__ import annotations

import numpy as np

from ...math import Array, X, Y, length, unit
from ..leg_model import LegModel


def place_homes(legs: tuple[LegModel, ...], sides: Array, standing: Array, belly: float) -> tuple[Array, float]:
    """Where each sole stands (legs, 3), and the floor's height in the posture."""
    homes = np.array([leg.sole.middle for leg in legs])
    hips = np.array([leg.hip for leg in legs])
    size = float(np.mean([leg.length for leg in legs]))
    ahead = float(homes[:, 0].mean())
    if standing.any():
        floor = float(np.quantile(homes[standing, 2], 0.5, method="lower"))
        if all(leg.sprawled for leg in legs) or belly - floor < 0.1 * size:
            floor = min(floor, max(belly - 0.1 * size, floor - 0.1 * size))  # rise off the belly to walk
        squat = max((0.55 * leg.max_reach - leg.chord for leg in legs if not leg.sprawled), default=0)
        floor -= max(squat, 0)
    else:
        depth = min(leg.max_reach * (0.33 if leg.sprawled else 0.7) - leg.hip[2] for leg in legs)
        floor = max(min(-depth, belly - 0.12 * size), -depth - 0.2 * size)
    for home, hip, leg, side, stands in zip(homes, hips, legs, sides, standing, strict=True):
        away = (home - hip) * (1, 1, 0)
        if leg.sprawled:
            room = np.sqrt(max(leg.easy_reach**2 - (hip[2] - floor) ** 2, 0)) - (0.2 if stands else 0.3) * leg.length
            room = max(room, 0.25 * leg.length) + length(leg.sole.ankle[:2])
            home[:] = hip + unit(away, side * Y + 1e-3 * X) * (min(length(away), room) if stands else room)
            cramped = 0.48 * leg.max_reach - leg.chord  # a sitting frog's legs have to open first
            home[:] += unit((leg.joints[-1] - hip) * (0.5, 1, 0), side * Y) * 1.3 * max(cramped, 0) * stands
        elif len(legs) == 2:
            width = max(abs(hip[1] - hips[:, 1].mean()) * 1.15, 0.6 * np.ptp(leg.sole.hull[:, 1]), 0.1 * leg.length)
            home[1] = hips[:, 1].mean() + np.clip(home[1] - hips[:, 1].mean(), -width, width)
            home[0] = ahead  # a rig modelled in mid-stride walks evenly
        elif not stands:  # legs that dangle in a bunch spread out to stand
            along = (hip[0] - hips[:, 0].mean()) / max(np.ptp(hips[:, 0]), 1e-9)
            home[:] = hip + leg.max_reach * np.array([0.45 * along, 0.45 * side, 0])
        else:
            home[0] += 0.6 * (0.02 * leg.length - away[0])
    if all(leg.sprawled for leg in legs) and np.ptp(hips[:, 0]) < 0.6 * size:
        for side in (-1, 1):
            homes[sides == side] = _fanned(hips[sides == side], homes[sides == side])
    return homes, floor


def _fanned(hips: Array, homes: Array) -> Array:
    """One side's feet, spread between the first and the last, so that neighbours have room to step."""
    if len(homes) < 3:
        return homes
    away = (homes - hips) @ (1, 1j, 0)
    # A leg that points sideways sweeps the widest angle, so it gets the most room.
    first, last = np.log(np.tan(np.clip(np.abs(np.angle(away[[0, -1]])), 0.3, 2.8) / 2))
    angles = 2 * np.arctan(np.exp(np.linspace(first, last, len(away)))) * np.sign(away.imag.sum())
    away[1:-1] = (np.abs(away) * np.exp(1j * angles))[1:-1]
    return np.column_stack([hips[:, 0] + away.real, hips[:, 1] + away.imag, homes[:, 2]])
