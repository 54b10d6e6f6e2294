"""Which side of one another legs keep to, and which of them come near enough to need a closer look."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...analysis.joints import nearby_legs
from ...math import TINY, Array
from .freedoms import PosedLimb
from .limits import Push, against_other, rooms_of

_ORDER = (
    2.0  # times that the way between two splayed legs as they stand counts, against the way between them now. Tuned
)
_AT_ONCE = 50_000  # pairs of legs times frames, which bounds the memory that a long clip takes


class Neighbours:
    """All pairs of legs as they are proposed. Frames are the last axis here, which numpy goes along fastest."""

    def __init__(self, limbs: Sequence[PosedLimb]) -> None:
        character, self._limbs = limbs[0].pose.character, limbs
        self._nearby, self._turns = nearby_legs(character), limbs[0].pose.trajectory[0].transpose(2, 1, 0).copy()
        lines = [limb.line(slice(None)).transpose(1, 2, 0) for limb in limbs]
        joints = np.empty((len(limbs), max(map(len, lines)), *lines[0].shape[1:]))
        for own, line in zip(joints, lines, strict=True):
            own[: len(line)], own[len(line) :] = line, line[-1]
        counts = [limb.joints.shape[1] for limb in limbs]
        self._chords = joints[range(len(limbs)), np.subtract(counts, 1)] - joints[:, 0]
        self._middles = np.array([own[:count].sum(0) / count for own, count in zip(joints, counts, strict=True)])
        self._standing = np.array([limb.leg.joints.sum(0) / count for limb, count in zip(limbs, counts, strict=True)])
        self._standing *= _ORDER * character.splay
        self._sides: dict[tuple[int, int], Array] = {}
        self._clear: set[tuple[int, int]] = set()

        pairs = [(own, other) for own, others in enumerate(self._nearby) for other in others if own < other]
        step, rooms = _AT_ONCE // joints.shape[-1] + 1, rooms_of(character)
        for some in (pairs[first : first + step] for first in range(0, len(pairs), step)):
            ones, others = np.array(some).T
            sides = self._ways(ones, others)
            mine, theirs = (np.einsum("pjif,pif->pjf", joints[legs], sides) for legs in (ones, others))
            gaps = (mine.min(1) - theirs.max(1)).min(1) / character.leg_length
            for (one, other), gap in zip(some, gaps.tolist(), strict=True):
                self._clear.update(pair for pair in ((one, other), (other, one)) if gap > rooms[pair[0]][pair[1]].max())

    def pushes(self, limb: PosedLimb, frames: Array) -> list[Push]:
        """Return where a leg is too near to each of its neighbours now."""
        found = []
        for place in self._nearby[limb.place]:
            other, pair = self._limbs[place], (limb.place, place)
            if pair in self._clear and not (limb.is_bent or other.is_bent):
                continue
            if pair not in self._sides:
                self._sides[pair] = self._ways(*np.array([pair]).T)[0].T.copy()
            found.append(against_other(limb, other, frames, self._sides[pair]))
        return [push for push in found if push]

    def _ways(self, ones: Array, others: Array) -> Array:
        """Return the way (pairs, 3, frames) from each other leg to its one. Each keeps to its own side."""
        along = _unit(self._chords[ones] + self._chords[others])
        # Splayed legs stay in the order in which they stand. Those under a body may overtake each other.
        order = ((self._standing[ones] - self._standing[others]) @ self._turns.reshape(3, -1)).reshape(along.shape)
        apart = self._middles[ones] - self._middles[others] + order
        return _unit(apart - along * np.einsum("pif,pif->pf", apart, along)[:, None])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.sqrt(np.einsum("pif,pif->pf", vectors, vectors)), TINY)[:, None])
