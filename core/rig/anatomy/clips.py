"""What the rig's own walks show: which limbs step, and which way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...math import Array, length, rotate, unrotate
from ..animation import Animation
from .branches import Branch
from .tree import TOP, Tree

ReadWalks = Callable[[], Sequence[Animation]]

# All tuned.
_DOWN = 0.06  # limb lengths; a tip that is this near to the clip's floor is down
_DUTY_FACTORS = (0.15, 0.9)  # a limb that steps is down for a share of the clip in this range
_LEAST_STRIDE = 0.15  # limb lengths; a limb that steps pushes the body at least this far


class OwnWalks:
    """`tree` is the rig at rest. Its clips are read when they are first asked about, which most rigs never need."""

    def __init__(self, tree: Tree, read: ReadWalks) -> None:
        self._tree, self._read = tree, read

    @cached_property
    def _clips(self) -> Sequence[Animation]:
        return self._read()

    def strides(self, limbs: Sequence[Branch]) -> Array:
        """Return (limbs, 3) how far each limb pushes the body while it is planted; zero for one that does not step."""
        total = np.zeros((len(limbs), 3))
        for clip in self._clips:
            tips = [self._tip(clip, limb) for limb in limbs]
            floor = np.median(np.min([tip[:, 2] for tip in tips], axis=0))
            total += [self._stride(clip, limb, tip, floor) for limb, tip in zip(limbs, tips, strict=True)]
        return total

    def _tip(self, clip: Animation, limb: Branch) -> Array:
        """Return (frames, 3) the path of the limb's lowest point."""
        last = limb.chain[-1]
        points = self._tree.points_of(self._tree.family(last))
        return clip.heads[:, last] + rotate(
            clip.rotations[:, last], points[points[:, 2].argmin()] - self._tree.heads[last]
        )

    def _stride(self, clip: Animation, limb: Branch, tip: Array, floor: float) -> Array:
        from_hip, carrier = tip - clip.heads[:, limb.chain[0]], self._tree.parents[limb.chain[0]]
        if carrier != TOP:
            from_hip = unrotate(clip.rotations[:, carrier], from_hip)
        # The lower half of its heights, for a walk that hardly lifts its feet.
        down = tip[:, 2] < min(floor + _DOWN * limb.length, (tip[:, 2].min() + tip[:, 2].max()) / 2)
        push = -np.diff(from_hip, axis=0)[down[1:] & down[:-1]].sum(0) * (1, 1, 0)
        steps = _DUTY_FACTORS[0] < down.mean() < _DUTY_FACTORS[1] and length(push) > _LEAST_STRIDE * limb.length
        return push * steps
