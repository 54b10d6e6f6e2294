"""Linear blend skinning: a whole mesh in one pose, or a few of its vertices over many frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .rotations import rotate
from .vectors import Array


@dataclass(frozen=True, eq=False)
class Skin:
    """Vertices and the bones that move them."""

    points: Array  # (vertices, 3)
    bones: Array  # (vertices, influences), strongest first; padding has weight 0
    weights: Array  # (vertices, influences), rows sum to 1

    @staticmethod
    def empty() -> Skin:
        return Skin(np.zeros((0, 3)), np.zeros((0, 1), int), np.zeros((0, 1)))

    def part(self, vertices: Array) -> Skin:
        return Skin(self.points[vertices], self.bones[vertices], self.weights[vertices])

    def moved(self, rotations: Array, shifts: Array) -> Skin:
        """Return the skin after each bone's rotation (bones, 3, 3) about the origin and shift (bones, 3)."""
        points = np.zeros_like(self.points)
        for bones, weights in zip(self.bones.T, self.weights.T, strict=True):
            points += weights[:, None] * (rotate(rotations[bones], self.points) + shifts[bones])
        return Skin(points, self.bones, self.weights)


@dataclass(frozen=True, eq=False)
class Probes:
    """Groups of vertices, stacked so that one matrix product skins them all on every frame."""

    bones: Array  # (groups, carriers) those that move the group
    offsets: Array  # (groups, carriers * 4, probes) per carrier: weighted offsets from its head, then the weights

    @staticmethod
    def of(groups: Sequence[Skin], heads: Array) -> Probes:
        """Stack groups whose bones have these `heads` (bones, 3). Smaller groups repeat some of their vertices."""
        used = [np.unique(group.bones[group.weights > 0]) for group in groups]
        carriers, count = max(map(len, used), default=1), max((len(group.points) for group in groups), default=1)
        offsets = np.zeros((len(groups), carriers, 4, count))
        for rows, group, own in zip(offsets, groups, used, strict=True):
            padded = group.part(np.arange(count) % len(group.points))
            shares = ((padded.bones == own[:, None, None]) * padded.weights).sum(-1)
            rows[: len(own), :3] = (padded.points - heads[own, None]).swapaxes(1, 2) * shares[:, None]
            rows[: len(own), 3] = shares
        bones = np.array([np.resize(own, carriers) for own in used], int).reshape(len(groups), carriers)
        return Probes(bones, offsets.reshape(len(groups), carriers * 4, count))

    def part(self, groups: Array) -> Probes:
        return Probes(self.bones[groups], self.offsets[groups])

    def turned(self, turns: Array) -> Probes:
        """Return the probes with these turns (bones, 3, 3) built in, so that they take the rotations from there on."""
        offsets = self.offsets.reshape(*self.bones.shape, 4, self.offsets.shape[-1]).copy()
        offsets[:, :, :3] = turns[self.bones] @ offsets[:, :, :3]
        return Probes(self.bones, offsets.reshape(self.offsets.shape))

    def lowest(self, rotations: Array, heads: Array, floor: float) -> tuple[Array, Array]:
        """Return the groups (n,) that may come under a level floor, and their least heights (frames, n).

        `rotations` (frames, bones, 3, 3) and `heads` (frames, bones, 3) are those of all the bones.
        """
        moves = np.empty((heads.shape[1], 4, len(heads)))
        moves[:, :3], moves[:, 3] = rotations[:, :, 2].transpose(1, 2, 0), heads[..., 2].T
        low, high = (each[self.bones].reshape(*self.offsets.shape[:2], 1) for each in (moves.min(2), moves.max(2)))
        may_sink = np.minimum(low * self.offsets, high * self.offsets).sum(1) < floor
        groups = np.flatnonzero(may_sink.any(1))
        heights = np.empty((len(groups), len(heads)))
        for row, group in zip(heights, groups.tolist(), strict=True):
            row[:] = (self.offsets[group].T[may_sink[group]] @ moves[self.bones[group]].reshape(-1, len(heads))).min(0)
        return groups, heights.T

    def skinned(self, rotations: Array, heads: Array) -> Array:
        """Return the probes (frames, groups, axes, probes).

        `rotations` (frames, groups, carriers, axes, 3) and `heads` (frames, groups, carriers, axes) are those of
        `bones`. Pass only the rows of the axes that are wanted.
        """
        frames, groups, carriers, axes = heads.shape
        moves = np.empty((groups, frames, axes, carriers, 4))
        moves[..., :3], moves[..., 3] = rotations.transpose(1, 0, 3, 2, 4), heads.transpose(1, 0, 3, 2)
        points = moves.reshape(groups, frames * axes, self.offsets.shape[1]) @ self.offsets
        return points.reshape(groups, frames, axes, self.offsets.shape[2]).swapaxes(0, 1)
