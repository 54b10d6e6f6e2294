"""What the rig's own walks show: which limbs step, and which way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ...math import TINY, Array, length, rotate, unit, unrotate
from ..animation import Animation
from .branches import Branch
from .tree import TOP, Tree

ReadWalks = Callable[[], Sequence[Animation]]

# All tuned.
_DOWN = 0.12  # limb lengths; a limb whose end comes this near to the clip's floor lands
_LEAST_STRIDE = 0.12  # limb lengths; the end of a limb that steps travels at least this far
_LEAST_LIFT = 0.01  # limb lengths; it goes forward at least this much higher than it goes back
_ROUND = 0.12  # share of its whole rise; it also does so by this much, unlike a leg that only swings to and fro
_STILL = 0.04  # limb lengths; a limb whose end moves less is carried
_TOGETHER = 0.5  # limbs take turns if less than this share of their motion is common to all
_ALOFT = 0.2  # limb lengths; a limb whose end never comes this near to the floor is carried


class OwnWalks:
    """`tree` is the rig at rest. Its clips are read when they are first asked about, which most rigs never need."""

    def __init__(self, tree: Tree, read: ReadWalks) -> None:
        self._tree, self._read = tree, read

    @cached_property
    def _clips(self) -> Sequence[Animation]:
        return self._read()

    def strides(self, limbs: Sequence[Branch]) -> Array:
        """Return (limbs, 3) how far each limb carries the body in a step; zero for one that does not step."""
        return sum((strides for strides, _ in self._steps(limbs)), np.zeros((len(limbs), 3)))

    def take_turns(self, limbs: Sequence[Branch]) -> bool:
        """Return whether the limbs pass each other in some clip. In a lunge or a pounce they all go one way."""
        for clip in self._clips:
            paths = np.array([self._from_hip(clip, limb, self._ends(clip, limb))[:, :2] for limb in limbs])
            if len(limbs) < 2 or paths.mean(0).var(0).sum() < _TOGETHER * paths.var(1).sum(1).mean():
                return True
        return False

    def carried(self, limbs: Sequence[Branch]) -> Array:
        """Return (limbs,) whether each stays still, or off the ground, in every clip in which others step."""
        walks = [aloft for strides, aloft in self._steps(limbs) if strides.any(1).sum() >= 2]
        return np.all(walks, axis=0) if walks else np.zeros(len(limbs), bool)

    def knees(self, legs: Sequence[Branch]) -> Array:
        """Return (legs, 3) the level way that the clips bend each leg's middle joint from rest, in leg lengths."""
        total = np.zeros((len(legs), 3))
        for clip in self._clips:
            for bulge, leg in zip(total, legs, strict=True):
                joints = np.concatenate([clip.heads[:, leg.chain], self._ends(clip, leg)[:, 1:2]], 1)
                knee = int(length(leg.joints - (leg.joints[0] + leg.joints[-1]) / 2).argmin())
                if 0 < knee < len(leg.chain):
                    thigh, shin = (unit(joints[:, place + 1] - joints[:, place]) for place in (knee - 1, knee))
                    rest = np.diff(unit(np.diff(leg.joints[knee - 1 : knee + 2], axis=0)), axis=0)[0]
                    bulge += unrotate(clip.rotations[:, leg.chain[knee - 1]], thigh - shin).mean(0) + rest
        return total * (1, 1, 0) / max(len(self._clips), 1) / 4

    def _steps(self, limbs: Sequence[Branch]) -> Iterator[tuple[Array, Array]]:
        sizes = np.array([limb.length for limb in limbs])
        for clip in self._clips:
            ends = [self._ends(clip, limb) for limb in limbs]
            lows = np.array([end[..., 2].min() for end in ends])
            strides = np.array([self._stride(clip, limb, end) for limb, end in zip(limbs, ends, strict=True)])
            floor = lows.min(where=strides.any(1), initial=lows.max())
            lands = lows < np.minimum(floor, lows.min() + _ALOFT * sizes) + _DOWN * sizes
            idle = (
                np.array([length(np.ptp(self._from_hip(clip, *each), axis=0)) for each in zip(limbs, ends)])
                < _STILL * sizes
            )
            yield strides * lands[:, None], idle | (lows > floor + _ALOFT * sizes)

    def _ends(self, clip: Animation, limb: Branch) -> Array:
        """Return (frames, 3, 3) the paths of the limb's last joint, its far end, and what is lowest at rest."""
        last, tree = limb.chain[-1], self._tree
        points = tree.points_of(tree.family(last))
        offsets = np.array([tree.heads[last], tree.ends[last], points[points[:, 2].argmin()]]) - tree.heads[last]
        return clip.heads[:, last, None] + rotate(clip.rotations[:, last, None], offsets)

    def _from_hip(self, clip: Animation, limb: Branch, ends: Array) -> Array:
        """Return (frames, 3) the path of the limb's far end, as what carries the limb sees it."""
        offsets, carrier = ends[:, 1] - clip.heads[:, limb.chain[0]], self._tree.parents[limb.chain[0]]
        return offsets if carrier == TOP else unrotate(clip.rotations[:, carrier], offsets)

    def _stride(self, clip: Animation, limb: Branch, ends: Array) -> Array:
        """A foot goes forward high and comes back low, whether or not the clip travels."""
        from_hip = self._from_hip(clip, limb, ends)
        heights, moves = ends[..., 2].min(1), np.diff(from_hip, axis=0) * (1, 1, 0)
        way = unit(((heights[1:] + heights[:-1]) / 2 - heights.mean()) @ moves)
        stride, travel = np.ptp(from_hip @ way), np.abs(moves @ way).sum() + TINY
        lift = 2 * ((heights[1:] + heights[:-1]) / 2 - heights.mean()) @ (moves @ way) / travel
        steps = stride > _LEAST_STRIDE * limb.length and lift > max(_LEAST_LIFT * limb.length, _ROUND * np.ptp(heights))
        return way * stride * steps
