"""The closed-form solution: the law of cosines at one knee, with the bones on each side held rigid."""

from __future__ import annotations

import numpy as np

from ..vectors import TINY, Array
from .chain import Chains


def sweep(chains: Chains, angles: Array, targets: Array) -> Array:
    """Bend the joint that gets nearest to the target's distance; of equals, the one that turns least."""
    if angles.shape[1] < 2:
        return angles
    ends = np.cumsum(chains.bones(angles), 1)
    upper, lower = ends[:, :-1], ends[:, -1:] - ends[:, :-1]
    a, b, c = np.abs(upper), np.abs(lower), np.abs(targets)[:, None]
    needed = np.arccos(np.clip((c * c - a * a - b * b) / np.maximum(2 * a * b, TINY), -1, 1))
    present = np.angle(lower * upper.conj())
    low, high = chains.low[:, 1:], chains.high[:, 1:]
    side = np.where(np.abs(present) > 1e-9, np.sign(present), np.where(high > -low, 1, -1))
    bent = np.clip(angles[:, 1:] + side * needed - present, low, high)
    change = bent - angles[:, 1:]
    miss = np.abs(np.abs(upper + lower * np.exp(1j * change)) - c)
    knees = (miss / chains.lengths.sum(1, keepdims=True) + 1e-7 * np.abs(change)).argmin(1)
    rows = np.arange(len(angles))
    angles = angles.copy()
    angles[rows, knees + 1] = bent[rows, knees]
    return angles
