"""How a clip moves the character over time, for a game that plays it in place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..math import Array, Z, cross, length, rotate, signed_angle
from ..math.curves import arc_lengths, at, running_sum
from .game import GameSkeleton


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


def footprints(
    game: GameSkeleton, moves: Array, carried: Array, contacts: Mapping[str, Sequence[Sequence[float]]], seconds: float
) -> dict[str, list[list[float]]]:
    """Return how far forward and left of the root each sole is in the middle of each of its contacts.

    `moves` (keys, joints - 1, 4, 4) and `carried` (keys, 4, 4) take the joints and the root from rest.
    """
    found, axes = {}, np.column_stack([game.forward, cross(Z, game.forward)])
    for leg, (joint, sole) in game.feet.items():
        if spans := contacts.get(leg):
            path = (np.linalg.pinv(carried) @ moves[:, game.names.index(joint) - 1] @ np.append(sole, 1))[:, :3]
            keys = np.mean(spans, axis=1) / seconds * (len(path) - 1)
            found[leg] = ((at(path, keys) - game.rests[0, :3, 3]) @ axes).tolist()
    return found


def repeated_travel(moves: Array, cycles: int) -> Array:
    """Return a loop's moves (keys, 4, 4) for this many cycles, each of which starts where the last one ended."""
    onward = moves[-1] @ np.linalg.inv(moves[0])
    return np.concatenate([moves[:1], *(np.linalg.matrix_power(onward, cycle) @ moves[1:] for cycle in range(cycles))])
