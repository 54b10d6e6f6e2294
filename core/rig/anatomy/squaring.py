"""Make a posed skeleton symmetric: straighten its trunk, and turn each pair of limbs to mirror each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math import TINY, Array, Values, dot, length, path_length, reject, rotate, rotation_between, smoothstep, unit

_SAME_BUILD = 0.2  # limb lengths by which the bones of twins may differ, all together. Tuned
_LIFTED = (0.01, 0.05)  # leg lengths of lift, over which a leg's shape comes to count for nothing. Tuned
SAME_SOCKET = 0.02  # limb lengths; two limbs that start this near start together. Tuned
_MOST_TURN = np.cos(np.radians(50))  # a trunk bone that would turn farther has been misread. Tuned
_KEEP_ROLL = 0.02  # how firmly a trunk bone keeps its roll where no limbs show a better one. Tuned


class Reposing:
    """A pose that is built bone by bone. Each change carries the bone's descendants along."""

    def __init__(self, heads: Array, parents: Sequence[int]) -> None:
        self.parents = parents
        self.moves = np.tile(np.eye(4), (len(heads), 1, 1))  # (bones, 4, 4) from the first pose
        self._heads = heads
        self._children: list[list[int]] = [[] for _ in parents]
        for bone, parent in enumerate(parents):
            if parent >= 0:
                self._children[parent].append(bone)

    def carried(self, bone: int, points: Array) -> Array:
        """Return where points of the first pose are now, if they ride on this bone."""
        return rotate(self.moves[bone, :3, :3], points) + self.moves[bone, :3, 3]

    def head(self, bone: int) -> Array:
        return self.carried(bone, self._heads[bone])

    def joints(self, chain: Sequence[int], end: Array) -> Array:
        """Return (bones + 1, 3): the chain's heads, then a point `end` that rides on its last bone."""
        return np.array([*map(self.head, chain), self.carried(chain[-1], end)])

    def turn(self, bone: int, rotation: Array) -> None:
        """Rotate a bone about its head."""
        self._move(bone, rotation, self.head(bone) - rotation @ self.head(bone))

    def shift(self, bone: int, offset: Array) -> None:
        self._move(bone, np.eye(3), offset)

    def _move(self, bone: int, rotation: Array, offset: Array) -> None:
        move, family = np.eye(4), [bone]
        move[:3, :3], move[:3, 3] = rotation, offset
        for member in family:
            family.extend(self._children[member])
        self.moves[family] = move @ self.moves[family]


@dataclass(frozen=True, eq=False)
class LimbPair:
    """Two chains with as many bones. The first is on the side that the mirror's normal points to."""

    chains: tuple[Sequence[int], Sequence[int]]
    ends: Array  # (2, 3) a point that shows where each last bone aims

    def joints(self, pose: Reposing) -> Array:
        """Return (2, bones + 1, 3)."""
        return np.array([pose.joints(chain, end) for chain, end in zip(self.chains, self.ends, strict=True)])

    def sockets(self, pose: Reposing) -> Array:
        """Return (2, 3) where the limbs start, or their next joints if they start together."""
        joints = self.joints(pose)
        return joints[:, int(length(joints[0, 0] - joints[1, 0]) < SAME_SOCKET * path_length(joints[0]))]

    def likeness(self, heads: Array) -> float:
        """Return 1 for limbs whose bones are equally long, and 0 or less for two that are not twins."""
        count = max(len(self.chains[0]), 2)  # the end of a last bone is a guess, so it is asked only of a lone one
        joints = [
            np.vstack([heads[list(chain)], end])[:count] for chain, end in zip(self.chains, self.ends, strict=True)
        ]
        first, second = length(np.diff(joints, axis=1))
        return float(1 - np.abs(first - second).sum() / (_SAME_BUILD * max(first.sum(), second.sum()) + TINY))

    def asymmetry(self, pose: Reposing, normal: Array) -> float:
        """Return the widest gap between a joint and its partner's mirror image, in limb lengths."""
        first, second = self.joints(pose)
        gaps = (first - first[0]) - mirrored(second - second[0], normal)
        return float(length(gaps).max() / (path_length(first) + TINY))


def mirrored(vectors: Array, normal: Array) -> Array:
    return vectors - 2 * dot(vectors, normal)[..., None] * normal


def straighten_trunk(pose: Reposing, ends: dict[int, Array], pairs: Sequence[LimbPair], normal: Array) -> None:
    """Turn each trunk bone so that the next lies in the mirror plane, and its limbs lie across that.

    `ends` has the trunk's bones, parents first, each with a point that shows where it aims if it is a last one.
    """
    for bone, end in ends.items():
        sockets = [pair.sockets(pose) for pair in pairs if pose.parents[pair.chains[0][0]] == bone]
        onward = [pose.head(child) for child in ends if pose.parents[child] == bone]
        onward += [(first + second) / 2 for first, second in sockets]
        within = np.array(onward or [pose.carried(bone, end)]) - pose.head(bone)
        across = np.array([first - second for first, second in sockets]).reshape(-1, 3)
        size = (within**2).sum() + (across**2).sum()
        if size > TINY**2:
            # The bone's own sideways axis, by least squares.
            fit = across.T @ across - within.T @ within + _KEEP_ROLL * size * np.outer(normal, normal)
            sideways = np.linalg.eigh(fit)[1][:, -1]
            if abs(sideways @ normal) > _MOST_TURN:
                pose.turn(bone, rotation_between(sideways * np.sign(sideways @ normal), normal))


def planted_share(lift: float) -> float:
    """Return how much the second leg's shape counts, if the first ends this many leg lengths above it.

    A leg in the air is folded, so the mean of the two would crouch.
    """
    return float(1 + np.sign(lift) * smoothstep(abs(lift), *_LIFTED)) / 2


def mirror_limbs(pose: Reposing, pair: LimbPair, normal: Array, share: Values = 0.5) -> None:
    """Turn both limbs to one shape, `share` of the way from the first's to the second's. It may be given per bone."""
    first, second = unit(np.diff(pair.joints(pose), axis=1))
    second = mirrored(second, normal)
    sideways = np.outer((first + second) @ normal / 2, normal)  # always the mean, since the body sways over one foot
    wanted = unit(reject(first + (second - first) * np.reshape(share, (-1, 1)), normal) + sideways)
    count = len(wanted) - int(first[-1] @ second[-1] < 0)  # ends that disagree so much were made up by an importer
    for chain, end, ways in zip(pair.chains, pair.ends, (wanted, mirrored(wanted, normal)), strict=True):
        for place in range(count):
            start, onward = pose.joints(chain[place : place + 2], end)[:2]
            if length(onward - start) > TINY and ways[place].any():
                pose.turn(chain[place], rotation_between(onward - start, ways[place]))
