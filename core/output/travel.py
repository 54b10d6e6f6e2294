"""How a clip moves the character over time, for a game that plays it in place."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, Z, cross, length, rotate, signed_angle
from ..math.curves import arc_lengths, running_sum


@dataclass(frozen=True, eq=False)
class Travel:
    """A row for each key, from where the root is on the first."""

    offsets: Array  # (keys, 3) forward, left and up, as the character faces on the first key
    turn: Array  # (keys,) degrees to the left

    @staticmethod
    def of(moves: Array, spot: Array, forward: Array) -> Travel:
        """From the world-space moves (keys, 4, 4) of a root that rests at `spot` and faces `forward`."""
        places, facings = rotate(moves[:, :3, :3], spot) + moves[:, :3, 3], moves[:, :3, :3] @ forward
        ahead = facings[0] / length(facings[0])
        offsets = (places - places[0]) @ np.column_stack([ahead, cross(Z, ahead), Z])
        return Travel(offsets, np.degrees(running_sum(signed_angle(facings[:-1], facings[1:], Z))))

    @property
    def distance(self) -> Array:
        """(keys,) along the ground."""
        return arc_lengths(self.offsets[:, :2])

    def end_speeds(self, seconds: float) -> tuple[float, float]:
        """Return the speeds along the ground on the first key and on the last."""
        distance = self.distance
        speeds = np.gradient(distance, seconds / (len(distance) - 1), edge_order=2 if len(distance) > 2 else 1).clip(0)
        return float(speeds[0]), float(speeds[-1])


def repeated_travel(moves: Array, cycles: int) -> Array:
    """Return a loop's moves (keys, 4, 4) for this many cycles, each of which starts where the last one ended."""
    onward = moves[-1] @ np.linalg.inv(moves[0])
    return np.concatenate([moves[:1], *(np.linalg.matrix_power(onward, cycle) @ moves[1:] for cycle in range(cycles))])
