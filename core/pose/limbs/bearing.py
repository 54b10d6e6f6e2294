"""What planted feet stand on while the limb solver bends their legs and raises their heels."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...math import TINY, Array, dot
from ...rig.leg_model import FootKind
from ..feet.lock import FootLock, sole_points_over
from ..feet.rolling import Feet
from ..pose import Pose
from .freedoms import PosedLimb

# Tuned.
_HEEL_RISE = 0.2  # radians
_SHALLOW = 0.006  # leg lengths that a sole may stay in the ground, where the lock left it so


class Bearings:
    """The foot lock watches the soles' skin in every round, so the solver cannot undo it."""

    def __init__(self, pose: Pose, feet: Feet, lock: FootLock) -> None:
        self._pose, self._feet, self._lock, self._missed = pose, feet, lock, np.zeros(feet.soles.shape)

    def missed(self, limbs: list[PosedLimb]) -> Array:
        """Return how far each planted sole must move (frames, legs, 3) to be as still as it was before the solver."""
        if bent := [(limb, frames) for limb in limbs if len(frames := np.flatnonzero(limb.newly_bent & limb.down))]:
            left, soles = self._left, self._feet.soles
            rows, legs = np.hstack([(frames, np.full(len(frames), limb.place)) for limb, frames in bent])
            probes = np.concatenate([limb.sole_points(frames) for limb, frames in bent]) - soles[rows, legs, :, None]
            now, places = self._lock.moves_after(rows, legs, probes), np.unique(legs)
            # What the lock left undone is excused, but a sole that has become stiller is not sent back.
            excused = np.clip(dot(now, left) / (dot(left, left) + TINY**2), 0, 1)
            self._missed[:, places] = (now - left * excused[..., None])[:, places]
        for limb in limbs:
            limb.newly_bent[:] = False
        return self._missed

    def leading(self, limb: PosedLimb) -> Array:
        """Return the point (frames, 3) that keeps to a swing's path: the ankle, and toward both ends the toes.

        So a heel that has to be high on its footprint can be high just before and after.
        """
        sole, grounded = limb.leg.sole, 1 - self._feet.arc[:, limb.place, None]
        toes = limb.turns[:, limb.firsts[-1]] @ (sole.tip - sole.ankle)
        return np.asarray(limb.joints[:, -1] + toes * grounded * (sole.kind is FootKind.SOLE))

    def holds(self, limb: PosedLimb, frames: Array) -> tuple[Array, Array]:
        """Return the point (frames, 3) that the leg is held by, and its shares of the parts.

        On the ground it is the skin that would bear if the heel rose a little.
        """
        points, shares = self.leading(limb)[frames], np.eye(len(limb.firsts))[np.full(len(frames), limb.held_part)]
        if len(rows := np.flatnonzero(np.asarray(limb.down)[frames])):
            own = frames[rows], limb.place
            probes = limb.sole_points(frames[rows]).swapaxes(1, 2)
            ahead, _, up = self._feet.flat[own].transpose(2, 0, 1)
            tilted = up - _HEEL_RISE * ahead * (limb.leg.sole.kind is FootKind.SOLE)
            bearing = (dot(probes, tilted[:, None]) - self._lock.bumps[own]).argmin(1)
            points[rows], shares[rows] = probes[np.arange(len(rows)), bearing], limb.skin.sole_shares[bearing]
        return points, shares

    @cached_property
    def _left(self) -> Array:
        """What the lock left undone."""
        left = self._lock.moves(sole_points_over(self._pose, self._feet.soles))
        sunk = dot(left, ups := self._feet.flat[..., 2]) - _SHALLOW * self._pose.character.leg_length
        return np.asarray(left - ups * np.maximum(sunk, 0)[..., None])
