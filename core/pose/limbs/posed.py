"""Bend legs that a style has already posed, as little as reaches their feet."""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate

import numpy as np

from ...math import (
    DEGREE,
    TINY,
    Array,
    Z,
    axis_angle,
    cos_and_sin,
    cross,
    dot,
    from_rotvec,
    inverse,
    length,
    rotate,
    rotation_between,
    smoothstep,
    unit,
    unrotate,
)
from ...math.filters import Timeline
from ...rig.leg_group import LegGroup
from ...rig.leg_model import LegKind, LegModel
from ...styles.base_pose import BasePose, posed_group, posed_links
from ..feet.rolling import Feet
from ..pose import Pose
from .telescope import drawn_up

_NEXT = np.array([1, 2, 0])  # for each axis, the one after it, for a cross product
_AFTER = np.array([2, 0, 1])  # and the one after that
# All tuned. A fold below 0 straightens every joint by the same share, and above 0 it adds to each.
_TRIED_FOLDS = np.array([-7, -3.5, -2.2, -1.4, -0.8, -0.4, -0.15, 0, 0.15, 0.35, 0.6, 0.9, 1.3, 1.8, 2.5, 3.5])
_REFINEMENTS = 2  # of the fold, between two that were tried
_LEAST_BEND = 10 * DEGREE  # a joint that a clip never bends this far folds as the rig is built
_TIGHTEST = 160 * DEGREE  # that a joint folds
_INERTIA = 0.06  # cycles over which the fold of a leg in the air is evened out
_NEAR_GROUND = (0.7, 0.05)  # the swing's arc, over which a leg that folds late comes to drag
_KNEE_FOLLOW = 0.5  # share of the foot's turn against the hips that the knee takes


def warp_legs(pose: Pose, base: BasePose, time: Timeline, feet: Feet, ankles: Array) -> Array:
    """Pose the legs with their ankles here (frames, legs, 3). Returns how far each falls short (frames, legs)."""
    character = pose.character
    hips, ends = pose.hips(), np.empty(ankles.shape)
    sockets = np.stack([pose.rotation(pose.parents[leg.bones[0]]) for leg in character.legs], 1)
    for group in character.leg_groups:
        own, legs = group.legs, [character.legs[place] for place in group.legs]
        segments, (inward, outward) = posed_group(character, base, group)
        chords = (ankles - hips)[:, own]
        raised, lifted = drawn_up(pose, time, feet, own, chords, length(segments[:, :, 0]) - inward)
        origins, chords = hips[:, own] + raised, chords + lifted - raised
        joints, reached, along = [], segments[:, :, -1], unit(chords, -Z)
        if segments.shape[2] > 1:
            if group not in base.measures:
                firsts = base.turns[:, [[leg.bones[start] for start in leg.starts[:-1]] for leg in legs]]
                base.measures[group] = _Chain(group, segments, firsts)
            joints = list(_bent(base.measures[group], length(chords), time, feet, own))
        for number in reversed(range(len(joints))):
            reached = segments[:, :, number] + rotate(joints[number], reached)
        slides = np.array([leg.max_slide * (leg.kind is LegKind.STIFF) for leg in legs])
        lacking = length(chords) - length(reached)
        drawn = np.clip(lacking, -inward, outward)
        origins = origins + along * np.clip(lacking - drawn, -slides, slides)[..., None]
        yaws = cross(pose.trajectory[0][:, None, :, 1], np.broadcast_to(feet.left, hips.shape)[:, own])
        twist = _KNEE_FOLLOW * np.arcsin(np.clip(dot(yaws, along), -1, 1))
        # By way of the posed chord, since a tight fold may point away from the foot and leave no shortest turn.
        posed = segments.sum(2)
        aim = axis_angle(along, twist) @ rotation_between(rotate(sockets[:, own], posed), along) @ sockets[:, own]
        turns = np.array([*accumulate(joints, np.matmul, initial=aim @ rotation_between(reached, posed))])
        for row, (place, leg) in enumerate(zip(own.tolist(), legs, strict=True)):
            pose.shifted.update(leg.bones[: int(slides[row] > 0)])
            ends[:, place] = _attach(pose, base, leg, turns[:, :, row], origins[:, row], feet.rotation[:, place])
            if drawn[:, row].any():
                pose.move(leg.bones[leg.sole.foot :], slid := along[:, row] * drawn[:, row, None])
                ends[:, place] += slid
    return length(ends - ankles)


class _Chain:
    """Posed legs as segments (frames, legs, segments, 3) whose joints all open or close by one number, the fold."""

    def __init__(self, group: LegGroup, segments: Array, turns: Array) -> None:
        """`turns` (frames, legs, joints, 3, 3) are those of the segment above each joint."""
        upper, lower = unit(segments[:, :, :-1]), unit(segments[:, :, 1:])
        axes = cross(upper, lower)
        bends = unit(axes) * np.arctan2(length(axes), dot(upper, lower))[..., None]
        mean = unrotate(turns, bends).mean(0)
        built = (
            group.frames[:, None, :, 2]
            * np.sign(group.chains.low[:, 1:] + group.chains.high[:, 1:])[..., None]
            * _LEAST_BEND
        )
        usual = rotate(turns, np.where(length(mean)[..., None] < _LEAST_BEND / 2, mean + built, mean))
        # A joint that is pressed back for a moment still closes its usual way.
        closing = bends - unit(usual) * np.minimum(dot(bends, unit(usual)), 0)[..., None]
        # These are (3, segments or joints, 1, frames, legs), so that each pass of numpy is a long one.
        self._segments, self._bends, self._usual, self._closing = (
            each.transpose(3, 2, 0, 1)[:, :, None].copy() for each in (segments, bends, usual, closing)
        )
        self._room = np.maximum(_TIGHTEST - _sizes(self._bends), 0)
        self.spans = np.minimum.accumulate(self.chords(_TRIED_FOLDS[:, None, None]))

    def changes(self, fold: Array) -> Array:
        """Return what folds ([n,] frames, legs) add to each joint, as rotation vectors (3, joints, n, frames, legs)."""
        more = np.maximum(fold, 0)
        added = (self._closing + self._usual * more) * more
        added *= np.minimum(self._room / np.maximum(_sizes(added), TINY), 1)
        added += self._bends * (np.exp(np.minimum(fold, 0)) - 1)
        return np.asarray(added)

    def chords(self, fold: Array) -> Array:
        """Return the distances (n, frames, legs) from hip to ankle at these folds."""
        changes, end = self.changes(fold), self._segments[:, -1]
        angles = _sizes(changes)
        axes, (cosines, sines) = changes / np.maximum(angles, TINY), cos_and_sin(angles)
        second, third, inward = axes[_NEXT] * sines, axes[_AFTER] * sines, axes * (1 - cosines)
        for joint in reversed(range(len(angles))):
            across = second[:, joint] * end[_AFTER] - third[:, joint] * end[_NEXT]
            across += inward[:, joint] * np.einsum("i...,i...->...", axes[:, joint], end)
            end = across + self._segments[:, joint] + cosines[joint] * end
        return _sizes(end)


def _sizes(vectors: Array) -> Array:
    """Return the lengths of vectors (3, ...)."""
    return np.asarray(np.sqrt(np.einsum("i...,i...->...", vectors, vectors)))


def _bent(chain: _Chain, distance: Array, time: Timeline, feet: Feet, legs: Array) -> Array:
    """Return the turn (joints, frames, legs, 3, 3) that each joint takes for the legs to span these distances."""
    misses = chain.spans - distance
    after = np.clip((misses > np.maximum(misses[-1], 0)).sum(0), 1, len(misses) - 1)[None]
    low, high = _TRIED_FOLDS[after[0] - 1], _TRIED_FOLDS[after[0]]
    over, under = np.take_along_axis(misses, after - 1, 0)[0], np.take_along_axis(misses, after, 0)[0]
    for remaining in reversed(range(_REFINEMENTS + 1)):
        fold = low + (high - low) * np.clip(over / np.maximum(over - under, 1e-30), 0, 1)
        if remaining:
            miss = chain.chords(fold)[0] - distance
            low, over = np.where(miss > 0, fold, low), np.where(miss > 0, miss, over)
            high, under = np.where(miss > 0, high, fold), np.where(miss > 0, under, miss)
    roots, arc = np.exp(fold / 2), feet.arc[:, legs]  # a root's square cannot go negative
    easing = time.smooth_between(roots[..., None], arc == 0, _INERTIA)[..., 0] - roots
    roots += easing * (1 - smoothstep(arc, *_NEAR_GROUND) * (easing < 0))
    return from_rotvec(chain.changes(np.log(roots**2 + 1e-12))[:, :, 0].transpose(1, 2, 3, 0))


def _attach(pose: Pose, base: BasePose, leg: LegModel, turns: Array, origin: Array, foot: Array) -> Array:
    """Drive a leg's bones by its segments' turns (segments, frames, 3, 3) from the base pose. Returns the ankle."""
    turns = turns.take([bisect(leg.starts, place) - 1 for place in range(len(leg.bones))], 0)
    if leg.sole.foot < len(leg.bones):
        turns[leg.sole.foot :] = foot @ inverse(base.turns[:, leg.bones[leg.sole.foot]])
    links = rotate(turns, posed_links(pose.character, base, leg).swapaxes(0, 1))
    heads = np.concatenate([origin[None], links]).cumsum(0)
    pose.driven.update(zip(leg.bones, zip(turns, heads, strict=False), strict=True))
    return np.asarray(heads[min(leg.sole.foot, len(leg.bones))])
