"""The bones that make up the creature, joined as its body is joined."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ...math import TINY, Array, dot, length, unit
from ...math.vectors import far_end
from ..skeleton import Skeleton
from .names import hints

TOP = -1  # stands for the parent of every top-level bone
# All tuned.
LEAST_WEIGHT = 0.5  # in vertices; a stray dab of paint does not make a bone part of the body
_MOST_WIDTHS = 4  # a long creature's size is at most this many times its width
_LEAST_OF_LENGTH = 0.1  # its size is still at least this share of its length
_FAR_END = 0.85  # skin beyond this share of its reach stands for the end of a bone
_AIMED = 0.9  # the least cosine at which a bone points at its child
_MOSTLY_AIMED = 0.4  # the tails are the rigger's own if this share of the bones point at their children
_ON_TAIL = 0.05  # share of its parent's length; an end marker starts this near to the parent's tail


class Tree:
    """A skeleton without its unused bones. Bones keep the skeleton's numbers; points are in world space.

    `skinned` says whether the skin is to be believed. Without it, every deforming bone counts.
    """

    def __init__(self, skeleton: Skeleton, skinned: bool, parents: dict[int, int]) -> None:
        self.skeleton, self.skinned, self.parents = skeleton, skinned, parents
        self.heads, self.names = skeleton.heads, skeleton.names
        self._spots = skeleton.heads.tolist()
        self.children: dict[int, list[int]] = {bone: [] for bone in (TOP, *parents)}
        for bone, parent in parents.items():
            self.children[parent].append(bone)
        self.bones = self.family(TOP)[1:]

    @staticmethod
    def of(skeleton: Skeleton, skinned: bool) -> Tree:
        parents = skeleton.parents.tolist()
        if skinned:
            used = skeleton.weights >= LEAST_WEIGHT
        else:
            used = skeleton.deforms & ~np.array([_is_end_marker(skeleton, bone) for bone in range(len(parents))])
        for bone in reversed(range(len(parents))):
            if used[bone] and parents[bone] != TOP:
                used[parents[bone]] = True
        return Tree(skeleton, skinned, {bone: parent for bone, parent in enumerate(parents) if used[bone]})

    def family(self, bone: int) -> list[int]:
        """Return a bone and its descendants, parents first."""
        found = [bone]
        for member in found:
            found.extend(self.children[member])
        return found

    def line(self, bone: int) -> list[int]:
        """Return the bones from the top one down to this one."""
        found = []
        while bone != TOP:
            found.append(bone)
            bone = self.parents[bone]
        return found[::-1]

    def skin_of(self, bones: Iterable[int]) -> Array:
        """(vertices, 3) that follow these bones more than any other."""
        return np.concatenate([np.zeros((0, 3)), *(self._owned[bone] for bone in bones)])

    def points_of(self, bones: Sequence[int]) -> Array:
        """(points, 3): the skin of these bones, or their joints where they have none."""
        skin = self.skin_of(bones)
        return skin if len(skin) else np.concatenate([self.heads[list(bones)], self.ends[list(bones)]])

    def joints(self, chain: Sequence[int]) -> Array:
        """(bones + 1, 3): each head, then the end of the last bone."""
        return np.vstack([self.heads[list(chain)], self.ends[chain[-1]]])

    def hinted(self, bones: Iterable[int], *parts: str) -> bool:
        """Return whether the name of any of the bones hints at any of the parts."""
        return any(hints(self.names[bone], part) for bone in bones for part in parts)

    def least_on_lines(self, values: Array) -> dict[int, float]:
        """Return for each bone the least of the values (skeleton's bones,) from the top bone down to it."""
        least = {TOP: np.inf}
        for bone in self.bones:
            least[bone] = min(least[self.parents[bone]], float(values[bone]))
        return least

    @cached_property
    def tops(self) -> dict[int, float]:
        """Per bone, the height of the highest joint from the top bone down to it."""
        return {bone: -depth for bone, depth in self.least_on_lines(-self.heads[:, 2]).items()}

    def lowest(self, bone: int) -> float:
        """Return the height of the lowest point of a bone and its descendants."""
        skin, joints = self._lows
        return float(skin[bone] if np.isfinite(skin[bone]) else joints[bone])

    @cached_property
    def _lows(self) -> Array:
        """(2, skeleton's bones) the lowest skin and the lowest joint of each bone's family."""
        skin = [owned[:, 2].min(initial=np.inf) for owned in self._owned]
        lows = np.array([skin, np.minimum(self.heads[:, 2], self.ends[:, 2])])
        for bone in reversed(self.bones):
            if (parent := self.parents[bone]) != TOP:
                lows[:, parent] = lows[:, [parent, bone]].min(1)
        return lows

    @cached_property
    def size(self) -> float:
        """The creature's longest extent, but a centipede counts as no longer than four times its width."""
        points = np.vstack([self.heads[self.bones], self.ends[self.bones]])
        _, middle, longest = np.sort([*np.ptp(points[:, :2] @ self.level_axes, axis=0), np.ptp(points[:, 2])])
        return float(min(longest, max(_MOST_WIDTHS * middle, _LEAST_OF_LENGTH * longest)))

    @cached_property
    def level_axes(self) -> Array:
        """(2, 2) columns: the directions along the ground in which the bones spread least and most."""
        points = np.vstack([self.heads[self.bones], self.ends[self.bones]])
        return np.linalg.eigh(np.cov(points[:, :2].T))[1]

    @cached_property
    def ends(self) -> Array:
        """(skeleton's bones, 3) where each bone would end if it were the last of its chain."""
        ends = self.skeleton.tails.copy() if self.tails_are_real else self.heads.copy()
        for bone, owned in enumerate(self._owned):
            if len(owned):
                ends[bone] = far_end(owned, self.heads[bone], _FAR_END)
        return ends

    @cached_property
    def tips(self) -> dict[int, int]:
        """Per bone, the last bone of the longest chain that starts there."""
        tips: dict[int, int] = {}
        for bone in reversed(self.bones):
            tips[bone] = tips[self.main_child(bone)] if self.children[bone] else bone
        return tips

    @cached_property
    def reaches(self) -> dict[int, float]:
        """Per bone, the length of the longest chain that starts there."""
        reaches: dict[int, float] = {}
        for bone in reversed(self.bones):
            ways = [self.gap(bone, child) + reaches[child] for child in self.children[bone]]
            reaches[bone] = max(ways, default=float(length(self.ends[bone] - self.heads[bone])))
        return reaches

    def next_joint(self, bone: int) -> Array:
        return self.heads[self.main_child(bone)] if self.children[bone] else self.ends[bone]

    def gap(self, first: int, second: int) -> float:
        return math.dist(self._spots[first], self._spots[second])

    def main_child(self, bone: int) -> int:
        return max(self.children[bone], key=lambda child: self.gap(bone, child) + self.reaches[child])

    @cached_property
    def _owned(self) -> list[Array]:
        skin, count = self.skeleton.skin, len(self.names)
        if not self.skinned:
            return [np.zeros((0, 3))] * count
        return [skin.points[vertices] for vertices in self.skeleton.own_vertices]

    @cached_property
    def tails_are_real(self) -> bool:
        """Whether the tails mostly point at the next joint, unlike those that importers invent."""
        tails, below = self.skeleton.tails, self.skeleton.children
        aims = [
            dot(unit(self.heads[list(below[bone])] - self.heads[bone]), unit(tails[bone] - self.heads[bone])).max()
            for bone in self.bones
            if len(below[bone]) == 1
        ]
        return not aims or bool(np.mean(np.array(aims) > _AIMED) >= _MOSTLY_AIMED)


def _is_end_marker(skeleton: Skeleton, bone: int) -> bool:
    """Return whether an exporter added the bone, only to say where its parent ends."""
    parent = skeleton.parents[bone]
    if parent == TOP or skeleton.children[bone] or len(skeleton.children[parent]) > 1:
        return False
    head, tail = skeleton.heads[parent], skeleton.tails[parent]
    marks_tail = length(skeleton.heads[bone] - tail) < _ON_TAIL * length(tail - head)
    return bool(marks_tail) and hints(skeleton.names[bone], "end")


def distance_to_segment(points: Array, start: Array, end: Array) -> Array:
    span = end - start
    share = np.clip(dot(points - start, span) / np.maximum(dot(span, span), TINY**2), 0, 1)
    return length(points - start - share[..., None] * span)
