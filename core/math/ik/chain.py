"""A chain of hinges in its own plane. Points are complex numbers, with the hip at zero."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..vectors import Array, cos_and_sin


def phasors(angles: Array) -> Array:
    """Return the unit complex numbers at these angles, in a fraction of the time of a complex exponential."""
    ways = np.empty(angles.shape, complex)
    ways.real, ways.imag = cos_and_sin(angles)
    return ways


@cache
def _running_sums(count: int) -> Array:
    """Return the matrix that adds up a row, which is quicker than `cumsum` along so short an axis."""
    return np.tri(count).T.copy()


@dataclass(frozen=True, eq=False)
class Chains:
    """Many like-shaped chains. Every array is (chains, bones).

    An angle is a bone's turn from the bone before it; the first is from the plane's real axis.
    """

    lengths: Array
    low: Array
    high: Array

    def __getitem__(self, rows: Array) -> Chains:
        return Chains(self.lengths[rows], self.low[rows], self.high[rows])

    def bones(self, angles: Array) -> Array:
        headings = angles.reshape(-1, angles.shape[-1]) @ _running_sums(angles.shape[-1])
        return self.lengths * phasors(headings.reshape(angles.shape))

    def ends(self, angles: Array) -> Array:
        return np.einsum("...i->...", self.bones(angles))

    def legal(self, angles: Array) -> Array:
        return np.minimum(np.maximum(angles, self.low), self.high)

    def turned(self, angles: Array, joint: int, by: Array) -> Array:
        """Return one joint's angle after a turn, stopped at its limits."""
        return np.minimum(np.maximum(angles[:, joint] + by, self.low[:, joint]), self.high[:, joint])

    def aimed(self, angles: Array, targets: Array) -> tuple[Array, Array]:
        """Return the chains swung at the hip to point at their targets, and the distances still to go."""
        ends = self.ends(angles)
        hips = self.turned(angles, 0, np.angle(targets * ends.conj()))
        miss = np.abs(ends * phasors(hips - angles[:, 0]) - targets)
        return np.column_stack([hips, angles[:, 1:]]), miss
