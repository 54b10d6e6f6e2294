"""The search for a foothold: outward along an evenly spaced spiral."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...math import GOLDEN_ANGLE, Array

_COUNT = 600
_RINGS = (12, 52, 90, 140, 210, 300, 400, 500, _COUNT)

# A sunflower's seeds: each has the same area to itself. Within a unit disc, nearest first.
RADII = np.sqrt(np.arange(1, _COUNT + 1) / _COUNT)
OFFSETS = RADII[:, None] * np.stack([f(np.arange(_COUNT) * GOLDEN_ANGLE) for f in (np.cos, np.sin)], -1)


def search(penalties_at: Callable[[Array, Array, Array], Array], to_beat: Array, radius: float) -> Array:
    """Return, for each of several searches, the sample with the least distance plus penalty, or -1.

    `penalties_at(searches, samples, most)` takes two flat index arrays and the penalties that are too high to matter,
    and gives infinity where a sample is not valid. A sample must cost less than `to_beat` (searches,).
    """
    best, costs = np.full(len(to_beat), -1), to_beat.astype(float)
    for first, last in zip((0, *_RINGS), _RINGS, strict=False):
        distances = RADII[first:last] * radius
        searches, samples = np.nonzero(distances < costs[:, None])
        if not len(searches):
            break
        ring, away = np.full((len(costs), last - first), np.inf), distances[samples]
        ring[searches, samples] = away + penalties_at(searches, first + samples, costs[searches] - away)
        better = ring.min(axis=1) < costs
        best[better], costs[better] = first + ring.argmin(axis=1)[better], ring.min(axis=1)[better]
    return best
