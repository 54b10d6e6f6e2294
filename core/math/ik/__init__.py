"""Inverse kinematics for whole clips at once.

A leg is a chain of hinges in one plane, so its bones keep their lengths and twist by construction,
and its bend side is a joint limit. The caller turns the plane to hold the target.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..vectors import TINY, Array
from . import ccd, fabrik, two_bone
from .chain import Chains

__all__ = ["SWEEPS", "TOLERANCE", "Chains", "Solution", "solve"]

Sweep = Callable[[Chains, Array, Array], Array]
SWEEPS: dict[str, Sweep] = {"fabrik": fabrik.sweep, "two-bone": two_bone.sweep, "ccd": ccd.sweep}
TOLERANCE = 2e-5  # of the chain's length
_MOST_SWEEPS = 60
_RESTARTS = 10
_RESTART_POSES = 96


@dataclass(frozen=True, eq=False)
class Solution:
    angles: Array  # (chains, bones), inside the limits
    miss: Array  # (chains,) distance from the end to the target
    reached: Array  # (chains,) bool
    sweeps: Array  # (chains,)


def solve(chains: Chains, start: Array, targets: Array, solver: str = "fabrik", *, restart: bool = True) -> Solution:
    """Angles that put each chain's end on its target (chains,), or as near as it gets, from the pose `start`.

    With `restart`, a chain that sticks against its limits tries again from other legal poses.
    Those are unlike its neighbours' poses, so animation does without.
    """
    size = chains.lengths.sum(1)
    tolerance = TOLERANCE * size
    angles, miss, sweeps = _descend(chains, start, targets, SWEEPS[solver], tolerance)
    for attempt in range(_RESTARTS if restart else 0):
        rows = np.flatnonzero((miss > tolerance) & (np.abs(targets) <= size))
        if not len(rows):
            break
        fresh = _nearest_random_pose(chains[rows], targets[rows], attempt)
        tried, left, more = _descend(chains[rows], fresh, targets[rows], SWEEPS[solver], tolerance[rows])
        better = left < miss[rows] - tolerance[rows] / 100
        angles[rows[better]], miss[rows[better]] = tried[better], left[better]
        sweeps[rows] += more
    return Solution(angles, miss, miss <= tolerance, sweeps)


def _descend(
    chains: Chains, start: Array, targets: Array, sweep: Sweep, tolerance: Array
) -> tuple[Array, Array, Array]:
    angles, miss = chains.aimed(chains.legal(start), targets)
    sweeps = np.zeros(len(miss), int)
    rows = np.flatnonzero(miss > tolerance)
    for _ in range(_MOST_SWEEPS):
        if not len(rows):
            break
        some, goals, before = chains[rows], targets[rows], angles[rows]
        swept, left = some.aimed(sweep(some, before, goals), goals)
        leapt, left_by_leap = some.aimed(_leap(some, swept, swept - before, goals), goals)
        swept = np.where((left_by_leap < left)[:, None], leapt, swept)
        left = np.minimum(left, left_by_leap)
        gain = miss[rows] - left
        angles[rows[gain > 0]], miss[rows[gain > 0]] = swept[gain > 0], left[gain > 0]
        sweeps[rows] += 1
        rows = rows[(left > tolerance[rows]) & (gain > 1e-3 * left)]
    return angles, miss, sweeps


def _leap(chains: Chains, angles: Array, step: Array, targets: Array) -> Array:
    """Carry on along the last sweep's step. Near full reach, plain sweeps crawl."""
    bones = chains.bones(angles)
    drift = 1j * (bones * np.cumsum(step, 1)).sum(1)
    share = ((targets - bones.sum(1)) * drift.conj()).real / np.maximum(np.abs(drift) ** 2, TINY**2)
    most = 0.3 / np.maximum(np.abs(step).max(1), TINY)
    return chains.legal(angles + step * np.clip(share, -most, most)[:, None])


def _nearest_random_pose(chains: Chains, targets: Array, seed: int) -> Array:
    shares = np.random.default_rng(seed).random((_RESTART_POSES, 1, chains.lengths.shape[1]))
    low, high = np.maximum(chains.low, -np.pi), np.minimum(chains.high, np.pi)
    poses = low + (high - low) * shares
    ends = chains.ends(poses)
    hips = np.clip(poses[..., 0] + np.angle(targets * ends.conj()), chains.low[:, 0], chains.high[:, 0])
    miss = np.abs(ends * np.exp(1j * (hips - poses[..., 0])) - targets)
    return poses[miss.argmin(0), np.arange(len(targets))]
