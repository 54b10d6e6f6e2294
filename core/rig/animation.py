"""Poses over time, whoever made them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math import Array, inverse, unrotate


class Channel(NamedTuple):
    """One animated number that is not part of a pose, such as a bone's scale or a custom property."""

    path: str
    component: int
    rest: float | None  # its value where nothing animates it, if it has one
    stepped: bool  # it jumps from value to value


@dataclass(frozen=True, eq=False)
class Animation:
    """A pose per frame for every bone of a skeleton, in world space.

    A point `p` that rests on bone `b` moves to `heads[f, b] + rotations[f, b] @ (p - skeleton.heads[b])`.
    Nothing scales. A loop of N frames holds N + 1 poses.
    """

    fps: float
    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)

    @property
    def seconds(self) -> float:
        return (len(self.heads) - 1) / self.fps

    def part(self, frames: slice | Array) -> Animation:
        return Animation(self.fps, self.rotations[frames], self.heads[frames])

    def moved(self, moves: Array) -> Animation:
        """Return the animation with each frame carried by a rigid move (frames, 4, 4)."""
        turns = moves[:, :3, :3]
        still = bool((turns == turns[0]).all() and turns[0].trace() == 3)
        rotations = self.rotations if still else turns[:, None] @ self.rotations
        return Animation(self.fps, rotations, self.heads @ inverse(turns) + moves[:, None, :3, 3])

    def on_parents(self, parents: Array) -> tuple[Array, Array]:
        """Return the rotations and heads as each bone's parent sees them. A top bone's are as they stand."""
        hangs = parents >= 0
        above = np.where(hangs[:, None, None], self.rotations[:, parents], np.eye(3))
        return inverse(above) @ self.rotations, unrotate(above, self.heads - self.heads[:, parents] * hangs[:, None])
