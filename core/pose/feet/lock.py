"""Foot lock: keep the skin itself still on the ground.

Real soles are rounded and blend between bones, so rolling a foot about ideal pivots leaves a little
slip and sink. This measures both on the skinned sole, and gives the ankle's move that cancels them.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.footsteps import Contacts
from ...math import Array, Z, inverse, least, length, rotate, smoothstep
from ...math.filters import Timeline
from ...styles.rhythm import Rhythm
from ..pose import Pose

_STAYING_LOW = 0.07  # tuned
_DRAGGED = 0.35  # of its slip, by which a point counts as higher. Tuned
_MOST_DRAGGED = 0.007  # leg lengths; the limit of that, within which the stiller point is still seen to touch
_DEEPEST_HOLLOW = 0.03  # leg lengths under its footprint, that a planted foot is let down. Tuned
_STALE = 0.015  # leg lengths that a sole moves before the ground under it is read again. Tuned


class FootLock:
    """For soles whose middles are here when they lie flat. In a take, height alone picks what bears."""

    def __init__(self, pose: Pose, rhythm: Rhythm, soles: Array, flat: Array, is_take: bool = False) -> None:
        self._around, self._rhythm, self._soles = pose.surroundings, rhythm, soles
        self._axes, self._to_axes = flat, inverse(flat)
        self.bumps = np.zeros((*soles.shape[:2], 1))  # (frames, legs, probes) of the ground over each footprint
        self._read_at, self._size = np.full(soles.shape, np.inf), pose.character.leg_length
        self._slack = 0.0 if is_take else _MOST_DRAGGED * self._size
        # A foot leaves a slope against gravity, and so heights are taken that way.
        if not pose.plan.climbs and flat[..., 2, 2].min() < 1 - 1e-9:
            self._axes = flat * (1, 1, 0) + np.outer(Z, Z)
            self._to_axes = np.linalg.inv(self._axes)

    def moves(self, probes: Array, held: Array | bool = True) -> Array:
        """Return moves (frames, legs, 3) for probes (frames, legs, 3, probes) that are from the middles."""
        contacts = replace(self._rhythm.contacts, down=self._rhythm.contacts.down & held)
        return rotate(self._axes, lock_feet(self._rhythm.time, contacts, self._over_ground(probes), self._slack))

    def _over_ground(self, probes: Array) -> Array:
        """Return the probes along the footprints' axes, each with its height over the ground under it."""
        points: Array = self._to_axes @ probes
        if self._around.floor is None:
            middles = probes.mean(-1)
            moved = self._rhythm.contacts.down & (length(middles - self._read_at) > _STALE * self._size)
            found = self._around.bumps(np.arange(len(points)), self._soles, probes, points[:, :, 2], moved)
            # A sole may rest between its probes, so it is let down only a little.
            hollow = (points[:, :, 2] - found).min(-1) - points[:, :, 2].min(-1)
            found += np.maximum(hollow - _DEEPEST_HOLLOW * self._size, 0)[..., None]
            self.bumps = np.where(moved[..., None], found, self.bumps)
            self._read_at[moved] = middles[moved]
            points[:, :, 2] -= self.bumps
        return points


def _last_and_next(marked: Array) -> tuple[Array, Array]:
    """Return, for each frame (frames, legs), the last marked one and the next, or else the first and the last."""
    rows = np.arange(len(marked))[:, None]
    return np.maximum.accumulate(rows * marked), np.minimum.accumulate(np.where(marked, rows, rows[-1])[::-1])[::-1]


def sole_points_over(pose: Pose, soles: Array) -> Array:
    """Return the soles' probes (frames, legs, 3, probes) from the middle of each flat sole."""
    probes = pose.character.standing_sole_probes
    shape = (len(soles), *probes.bones.shape, 3)
    rotations, heads = pose.of_bones(probes.bones.ravel().tolist())
    return probes.skinned(rotations.reshape(*shape, 3), heads.reshape(shape) - soles[:, :, None])


def lock_feet(time: Timeline, contacts: Contacts, points: Array, slack: float = 0.0) -> Array:
    """Return moves (frames, legs, 3) for soles' points (frames, legs, 3, probes), both along the footprints' axes.

    A point that is stiller than the lowest is held in its place, if it is no more than `slack` higher.
    """
    down, frames, legs = contacts.down, np.arange(time.frames)[:, None], np.arange(points.shape[1])
    lowest, slip = least(points[:, :, 2]), np.zeros((*down.shape, 2))
    # From a frame to the next a foot rolls on what touches first, and of that on what stays lowest.
    # Skin that the shin drags along may dip a little lower, and holding that would slide the rest of the foot.
    dragged = np.abs(np.diff(points[:, :, 0], axis=0)) + np.abs(np.diff(points[:, :, 1], axis=0))
    dragged = np.minimum(_DRAGGED * dragged, slack)
    pivots = (points[:-1, :, 2] + _STAYING_LOW * points[1:, :, 2] + dragged).argmin(-1)
    slip[1:] = points[frames[1:], legs, :2, pivots] - points[frames[:-1], legs, :2, pivots]
    slip[1:] *= (down[1:] & down[:-1] & (contacts.step[1:] == contacts.step[:-1]))[..., None]

    # A contact that spans a loop's end is one contact, so work on the loop with a copy on each side.
    reach = time.frames + 1 if time.loop else 0
    if time.loop:
        slip[0] = slip[-1]
        slip -= slip[1:].mean(0) * down.all(0)[:, None]
    down, lowest, slip, swing = (time.padded(each, reach) for each in (down, lowest, slip, contacts.swing))
    (before, after), (landed, lifted), last = _last_and_next(down), _last_and_next(~down), len(down) - 1
    drift = np.cumsum(slip, 0)
    # The footprint is true on average over a contact, or else at the end of the clip where the creature stands.
    totals = np.cumsum(drift, 0)
    mean = (totals[lifted - 1, legs] - totals[landed, legs]) / np.maximum(lifted - 1 - landed, 1)[..., None]
    standing = np.where((landed == 0)[..., None], drift[reach], drift[last])
    true = np.where(((landed == 0) | (lifted == last))[..., None], standing, mean)
    move = np.concatenate([true - drift, -lowest[..., None]], -1)
    move *= down[..., None]  # a clip may begin or end with a foot in the air

    share = smoothstep(swing)[..., None]
    flying = move[before, legs] * (1 - share) + move[after, legs] * share
    flying[..., 2] = np.maximum(flying[..., 2], -lowest)
    return np.where(down[..., None], move, flying)[reach : reach + time.frames]
