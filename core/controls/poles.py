"""Where to put one pole target that several legs share."""

from __future__ import annotations

import numpy as np

from ..math import Array, cross, length, reject, signed_angle, unit

# All tuned.
_STIFFNESS = 0.02  # keeps the pole from chasing small gains a long way
_DISTANCE_WEIGHT = 0.2  # radians of knee turn that cost as much as a factor of e in distance from a leg's line
_NEAREST = 0.05  # a pole counts as at least this share of its wanted distance from a leg's line
_ROUNDS = 5  # steps of the search


def shared_pole(places: Array, lines: Array, outs: Array) -> Array:
    """Return the place (frames, 3) that turns the knees least, and keeps clear of the lines where they would flip.

    Each argument is (frames, legs, 3): where a leg would have the pole, the unit line from its hip to the end of its
    chain, and the offset from that line to the place.
    """
    place = middle = places.mean(1)
    sizes = length(outs)
    tether = _STIFFNESS * (sizes**-2).sum(1)[:, None]
    for _ in range(_ROUNDS):  # Gauss-Newton
        offsets = reject(place[:, None] - places, lines) + outs
        distances = np.maximum(length(offsets), _NEAREST * sizes)
        outward = unit(offsets) / distances[..., None]
        errors = np.hstack([signed_angle(outs, offsets, lines), _DISTANCE_WEIGHT * np.log(distances / sizes)])
        rates = np.concatenate([cross(lines, outward), _DISTANCE_WEIGHT * outward], 1)
        stiffness = rates.swapaxes(1, 2) @ rates + tether[..., None] * np.eye(3)
        pull = (rates * errors[..., None]).sum(1) + tether * (place - middle)
        place = place - np.linalg.solve(stiffness, pull[..., None])[..., 0]
    return place
