"""Rays straight down at places along a way, each of which starts from what the one before it found."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from .ground import Ground
from .vectors import Array, Z

_LONGEST_RUN = 64  # samples that are cast at once


class Sounding(NamedTuple):
    height: float  # minus infinity for a miss
    upright: float  # the cosine of the surface's tilt
    allowed: bool


_MISS = Sounding(-inf, 1.0, False)


class Soundings:
    """One ray costs a hundred times more alone than in a batch, so the next ones are cast ahead, from `spare` higher.

    Such an answer serves if it shows that nothing lies between its start and the one that is then asked for.
    """

    def __init__(self, ground: Ground, places: Array, spare: float) -> None:
        """`places` are (samples, lanes, 3), and their heights do not count."""
        self._ground, self._places, self._spare = ground, places, spare
        self._first, self._reach = 0, 0.0
        self._rows: list[list[list[float]]] = []  # for each sample and lane, the ray's start and its `Sounding`

    def under(self, sample: int, tops: Sequence[float], depth: float) -> list[Sounding]:
        """Return the first surface in each lane, from its top to `depth` below."""
        row = sample - self._first
        if not (0 <= row < len(self._rows) and all(map(self._serves, self._rows[row], tops, [depth] * len(tops)))):
            # Where answers seldom serve, as under a low ceiling, few are cast in vain.
            self._cast(sample, tops, depth, min(2 * max(row, 1), _LONGEST_RUN))
            row = 0
        return [
            Sounding(height, upright, bool(allowed)) if height >= top - depth else _MISS
            for (_, height, upright, allowed), top in zip(self._rows[row], tops, strict=True)
        ]

    def _serves(self, answer: list[float], top: float, depth: float) -> bool:
        start, height = answer[:2]
        return height <= top <= start and (height > -inf or start - self._reach <= top - depth)

    def _cast(self, sample: int, tops: Sequence[float], depth: float, count: int) -> None:
        origins = self._places[sample : sample + count].copy()
        origins[0, :, 2], origins[1:, :, 2] = tops, max(tops) + self._spare
        self._first, self._reach = sample, depth + 2 * self._spare
        hits, starts = self._ground.cast(origins, -Z, self._reach), origins[..., 2]
        self._rows = np.stack([starts, starts - hits.distance, np.abs(hits.normal[..., 2]), hits.allowed], -1).tolist()
