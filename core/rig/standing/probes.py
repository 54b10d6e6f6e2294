"""The skin of every sole that may touch the ground, stacked so that all legs are skinned at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math import Array, inverse
from .posture import Posture
from .soles import Sole


@dataclass(frozen=True, eq=False)
class Probes:
    bones: Array  # (legs, carriers) those that move the probes
    offsets: Array  # (legs, carriers * 4, probes) per carrier: weighted offsets from its head, then the weights
    points: Array  # (legs, probes, 3) from the middle of the sole
    on_toes: Array  # (legs, probes) share of the weight

    def skinned(self, rotations: Array, heads: Array, origins: Array, axes: Array) -> Array:
        """The probes (frames, legs, 3, probes), from origins (frames, legs, 3) along axes (frames, legs, 3, 3).

        `rotations` (frames, legs, carriers, 3, 3) take the posture to the world; `heads` go with them.
        """
        frames, legs = origins.shape[:2]
        moves = np.concatenate([rotations, (heads - origins[:, :, None])[..., None]], -1)
        moves = inverse(axes) @ moves.swapaxes(2, 3).reshape(frames, legs, 3, -1)
        points = moves.swapaxes(0, 1).reshape(legs, 3 * frames, -1) @ self.offsets
        return points.reshape(legs, frames, 3, -1).swapaxes(0, 1)


def stack_probes(posture: Posture, soles: Sequence[Sole]) -> Probes:
    """Legs with fewer probes repeat some, and legs with fewer carriers get weightless ones."""
    used = [np.unique(sole.carriers[sole.weights > 0]) for sole in soles]
    carriers, count = max(map(len, used)), max(len(sole.probes) for sole in soles)
    bones = np.array([np.resize(each, carriers) for each in used])
    offsets = np.zeros((len(soles), carriers, 4, count))
    points, on_toes = np.empty((len(soles), count, 3)), np.empty((len(soles), count))
    for leg, (sole, own) in enumerate(zip(soles, used, strict=True)):
        rows = np.arange(count) % len(sole.probes)
        shares = ((sole.carriers[rows] == own[:, None, None]) * sole.weights[rows]).sum(-1)
        offsets[leg, : len(own), :3] = (sole.probes[rows] - posture.heads[own, None]).swapaxes(1, 2) * shares[:, None]
        offsets[leg, : len(own), 3] = shares
        points[leg], on_toes[leg] = sole.probes[rows] - sole.middle, sole.on_toes[rows]
    return Probes(bones, offsets.reshape(len(soles), -1, count), points, on_toes)
