"""What planted feet stand on while the limb solver bends their legs and raises their heels."""

from __future__ import annotations

import numpy as np

from ...math import Array, dot
from ...rig.leg_model import FootKind
from ..feet.lock import FootLock, sole_points_over
from ..feet.rolling import Feet
from ..pose import Pose
from .freedoms import PosedLimb

_HEEL_RISE = 0.2  # radians. Tuned
UNSEEN_SLIP = 0.001  # leg lengths from its place, within which a planted sole counts as there. Tuned


class Bearings:
    """The foot lock watches the soles' skin in every round, so the solver cannot undo it."""

    def __init__(self, pose: Pose, feet: Feet, lock: FootLock, is_locked: bool) -> None:
        """If the soles are not all `is_locked` yet, the solver finishes that too."""
        self._pose, self._feet, self._lock = pose, feet, lock
        self._missed = None if is_locked else self._as_proposed()

    def missed(self, limbs: list[PosedLimb]) -> Array:
        """Return how far each planted sole must move (frames, legs, 3) to be still."""
        soles = self._feet.soles
        if bent := [(limb, frames) for limb in limbs if len(frames := np.flatnonzero(limb.newly_bent & limb.down))]:
            if self._missed is None:
                self._as_proposed()
            rows, legs = np.hstack([(frames, np.full(len(frames), limb.place)) for limb, frames in bent])
            probes = np.concatenate([limb.sole_points(frames) for limb, frames in bent]) - soles[rows, legs, :, None]
            self._missed = self._lock.moves_after(rows, legs, probes)
        for limb in limbs:
            limb.newly_bent[:] = False
        return np.zeros(soles.shape) if self._missed is None else self._missed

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

    def _as_proposed(self) -> Array:
        """Show the lock all the soles as the pose has them, and return their moves."""
        return self._lock.moves(sole_points_over(self._pose, self._feet.soles))
