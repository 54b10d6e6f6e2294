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
        probes = pose.character.standing_sole_probes.offsets.shape[-1] if pose.surroundings.floor is None else 1
        self.bumps = np.zeros((*soles.shape[:2], probes))  # of the ground over each footprint
        self._read_at, self._size = np.full(soles.shape, np.inf), pose.character.leg_length
        self._slack = 0.0 if is_take else _MOST_DRAGGED * self._size
        # A foot leaves a slope against gravity, and so heights are taken that way.
        if not pose.plan.climbs and flat[..., 2, 2].min() < 1 - 1e-9:
            self._axes = flat * (1, 1, 0) + np.outer(Z, Z)
            self._to_axes = np.linalg.inv(self._axes)

    def moves(self, probes: Array, held: Array | bool = True) -> Array:
        """Return moves (frames, legs, 3) for probes (frames, legs, 3, probes) that are from the middles."""
        self._points = points = self._over_ground(probes, np.s_[:])
        self._lowest, self._slips = least(points[:, :, 2]), _slips(points[:-1], points[1:], self._slack)
        return self._locked(replace(self._rhythm.contacts, down=self._rhythm.contacts.down & held))

    def moves_after(self, frames: Array, legs: Array, probes: Array) -> Array:
        """Return `moves` once only these soles have other probes (n, 3, probes) than they had the last time."""
        self._points[frames, legs] = points = self._over_ground(probes, (frames, legs))
        self._lowest[frames, legs] = least(points[:, 2])
        frames, legs = np.append(frames - 1, frames).clip(0, len(self._slips) - 1), np.tile(legs, 2)
        self._slips[frames, legs] = _slips(self._points[frames, legs], self._points[frames + 1, legs], self._slack)
        return self._locked(self._rhythm.contacts)

    def _locked(self, contacts: Contacts) -> Array:
        return rotate(self._axes, _locked(self._rhythm.time, contacts, self._lowest, self._slips))

    def _over_ground(self, probes: Array, own: slice | tuple[Array, Array]) -> Array:
        """Return some soles' probes along the footprints' axes, each with its height over the ground under it."""
        points: Array = self._to_axes[own] @ probes
        if self._around.floor is None:
            middles = np.einsum("...k->...", probes) / probes.shape[-1]
            moved = self._rhythm.contacts.down[own] & (length(middles - self._read_at[own]) > _STALE * self._size)
            frames, legs = where = tuple(each[own][moved] for each in np.indices(self.bumps.shape[:2]))
            heights = points[..., 2, :][moved]
            found = self._around.bumps(frames, legs, self._soles[where], probes[moved], heights)
            # A sole may rest between its probes, so it is let down only a little.
            hollow = np.maximum(least(heights - found) - least(heights) - _DEEPEST_HOLLOW * self._size, 0)
            self.bumps[where], self._read_at[where] = found + hollow[:, None], middles[moved]
            points[..., 2, :] -= self.bumps[own]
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
    """Return moves (frames, legs, 3) for soles' points (frames, legs, 3, probes), both along the footprints' axes."""
    return _locked(time, contacts, least(points[:, :, 2]), _slips(points[:-1], points[1:], slack))


def _slips(points: Array, later: Array, slack: float) -> Array:
    """Return how far (..., 2) what bears a sole moves from these points (..., 3, probes) to those a frame later.

    A point that is stiller than the lowest is held in its place, if it is no more than `slack` higher.
    """
    # From a frame to the next a foot rolls on what touches first, and of that on what stays lowest.
    # Skin that the shin drags along may dip a little lower, and holding that would slide the rest of the foot.
    x, y = (later[..., axis, :] - points[..., axis, :] for axis in range(2))
    dragged = np.minimum(_DRAGGED * (np.abs(x) + np.abs(y)), slack)
    pivots = (points[..., 2, :] + _STAYING_LOW * later[..., 2, :] + dragged).argmin(-1, keepdims=True)
    return np.concatenate([np.take_along_axis(each, pivots, -1) for each in (x, y)], -1)


def _locked(time: Timeline, contacts: Contacts, lowest: Array, slips: Array) -> Array:
    down, legs, slip = contacts.down, np.arange(lowest.shape[1]), np.concatenate([np.zeros_like(slips[:1]), slips])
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
