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
from .chain import Chains, phasors

__all__ = ["SWEEPS", "TOLERANCE", "ChainSolution", "Chains", "phasors", "solve"]

Sweep = Callable[[Chains, Array, Array], Array]
SWEEPS: dict[str, Sweep] = {"fabrik": fabrik.sweep, "two-bone": two_bone.sweep, "ccd": ccd.sweep}
TOLERANCE = 2e-5  # chain lengths; a tip that is this near to its goal has arrived
_MOST_SWEEPS = 60  # a chain that has not arrived by then is left where it is
_LEAST_GAIN = 1e-3  # share of its miss that a sweep must gain, for there to be another
_LONGEST_LEAP = 0.3  # radians; tuned


@dataclass(frozen=True, eq=False)
class ChainSolution:
    angles: Array  # (chains, bones), inside the limits
    miss: Array  # (chains,) distance from the end to the target
    reached: Array  # (chains,) bool
    sweeps: Array  # (chains,)


def solve(chains: Chains, start: Array, targets: Array, solver: str = "fabrik") -> ChainSolution:
    """Return angles that put each chain's end on its target (chains,), or as near as it gets from the pose `start`."""
    sweep, tolerance = SWEEPS[solver], TOLERANCE * chains.lengths.sum(1)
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
        rows = rows[(left > tolerance[rows]) & (gain > _LEAST_GAIN * left)]
    return ChainSolution(angles, miss, miss <= tolerance, sweeps)


def _leap(chains: Chains, angles: Array, step: Array, targets: Array) -> Array:
    """Carry on along the last sweep's step. Near full reach, plain sweeps crawl."""
    bones = chains.bones(angles)
    drift = 1j * (bones * np.cumsum(step, 1)).sum(1)
    share = ((targets - bones.sum(1)) * drift.conj()).real / np.maximum(np.abs(drift) ** 2, TINY**2)
    most = _LONGEST_LEAP / np.maximum(np.abs(step).max(1), TINY)
    return chains.legal(angles + step * np.clip(share, -most, most)[:, None])
