"""How spread wings are put away: a bird's along the body, and a dragon's half furled over it.

Those that already lie there, or stand up, stay.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, X, Y, Z, axis_angle, inverse, length, look_rotation, unit
from .anatomy.model import Anatomy, Limb
from .posture import Posture

# All tuned. The vectors are directions on a folded left wing, in creature space.
_FOREARM = np.array([1, 0.14, 0.05])  # it folds forward from the elbow
_HAND = np.array([-1, -0.12, -0.02])  # it folds back again from the wrist
_FEATHER = np.array([-1, -0.3, 0.15])  # a feather on the arm
_SHORT_WING = np.array([-1, 0.14, -0.1])  # a whole wing with too few bones to zigzag
_UPPER_ARM_DROP = 0.1  # share of its length by which the upper arm slopes down
_UPPER_ARM_OUT = (0.5, 0.8)  # the range of the share of its length by which it points outward
_FLANK = np.array([0, 0.88, 0.47])  # the upper side of the parts that lie on the flank
_PRIMARY = np.array([-0.6, -0.6, 0.45])  # a feather on the hand, which lies over the back
_BACK = np.array([0, 0.55, 0.85])  # the upper side of such a feather
_ROOM = 1.1  # the elbow lies this many of the body's half widths from the middle line
_SPREAD = 0.6  # a wing whose direction is this much sideways is spread
# A sail is furled in its own plane, since a membrane that is folded across itself crumples.
_SAIL_RISE = 52 * DEGREE  # of that plane above level
_SAIL_PITCH = 8 * DEGREE  # by which its trailing edge is lowered
_SAIL_SWEEPS = np.radians((32, -12, 72))  # backward from straight out: the upper arm, the forearm and the hand
_FAN = 0.55  # share of its angle from the hand that each finger keeps
_PLAIN_SWEEP = 35 * DEGREE  # of a sail with too few bones to furl
_LONG_TAIL = 0.7  # wing lengths; a biped with a longer tail is a wyvern, not a bird


@dataclass(frozen=True, eq=False)
class Wing:
    bone: int  # its first
    side: int
    spread: bool
    folds: dict[int, Array]  # each bone's rotation from the posture, parents first
    is_sail: bool = False  # a membrane, like a dragon's or a demon's


def measure_wing(posture: Posture, anatomy: Anatomy, limb: Limb) -> Wing:
    bones = [posture.skeleton.index[name] for name in limb.bones]
    outward = _direction(posture, bones[0])[1]
    side, spread = 1 if outward > 0 else -1, bool(abs(outward) > _SPREAD and not posture.posed[bones[0]])
    firsts = [bones[0], *(posture.skeleton.index[tail[0]] for tail in anatomy.tails if tail)]
    span, *tails = (length(posture.points_of([bone]) - posture.heads[bone]).max() for bone in firsts)
    is_sail = len(anatomy.legs) == 4 or (
        len(anatomy.legs) == 2 and (bool(anatomy.arms) or max(tails, default=0) > _LONG_TAIL * span)
    )
    folds = (_furls if is_sail else _folds)(posture, bones, side) if spread else {bones[0]: np.eye(3)}
    return Wing(bones[0], side, spread, folds, is_sail)


def _furls(posture: Posture, bones: list[int], side: int) -> dict[int, Array]:
    """Return turns that raise a sail and half close it."""
    skeleton, span = posture.skeleton, _direction(posture, bones[0])
    level = axis_angle(X, -side * np.arctan2(span[2], abs(span[1])))
    raised = axis_angle(Y, -_SAIL_PITCH) @ axis_angle(X, side * _SAIL_RISE)

    def sweep(way: Array) -> float:
        x, y, _ = level @ way
        return float(np.arctan2(-x, side * y))

    turns = {bones[0]: max(_PLAIN_SWEEP - sweep(span), 0)}
    if len(bones) > 2:
        ways = [*np.diff(posture.heads[bones[:3]], axis=0), _direction(posture, bones[2])]
        turns = {bone: aim - sweep(way) for bone, way, aim in zip(bones, ways, _SAIL_SWEEPS, strict=False)}
        for finger in (child for bone in bones[:3] for child in skeleton.children[bone] if child not in bones):
            own = sweep(_direction(posture, finger))
            if own > 0:  # a thumb points forward, and stays with the wrist
                turns[finger] = _SAIL_SWEEPS[2] + _FAN * (own - sweep(ways[2])) - own
    return {bone: raised @ axis_angle(Z, side * turns[bone]) @ level for bone in sorted(turns)}


def _folds(posture: Posture, bones: list[int], side: int) -> dict[int, Array]:
    """Return a zigzag for the arm, with the feathers closed like a fan."""
    skeleton = posture.skeleton
    ways = [*unit(np.diff(posture.heads[bones], axis=0)), _direction(posture, bones[-1])]
    aims = [_upper_arm(posture, bones, side), _FOREARM, *[_HAND] * len(bones)] if len(bones) > 2 else [_SHORT_WING] * 2
    parts = [(bone, way, aim, _FLANK) for bone, way, aim in zip(bones, ways, aims, strict=False)]
    feathers = [child for bone in bones for child in skeleton.children[bone] if child not in bones]
    for bone in filter(skeleton.deforms.__getitem__, feathers):
        on_hand = skeleton.parents[bone] in bones[2:]
        aim, up = (_PRIMARY, _BACK) if on_hand else (_FEATHER, _FLANK)
        parts.append((bone, _direction(posture, bone), aim, up))
    mirror = (1, side, 1)
    return {
        bone: _frame(aim * mirror, up * mirror) @ inverse(_frame(way, Z))
        for bone, way, aim, up in sorted(parts, key=lambda part: part[0])
    }


def _upper_arm(posture: Posture, bones: list[int], side: int) -> Array:
    """Return the way that takes a left wing's elbow back, and just clear of the body."""
    shoulder, elbow = posture.heads[bones[:2]]
    parent = int(posture.skeleton.parents[bones[0]])
    body = posture.skin_of([parent, *posture.skeleton.ancestors(parent)]) if parent >= 0 else shoulder[None]
    out = np.clip(
        (_ROOM * (side * body[:, 1]).max(initial=0) - side * shoulder[1]) / length(elbow - shoulder), *_UPPER_ARM_OUT
    )
    return np.array([-np.sqrt(1 - out**2), out, -_UPPER_ARM_DROP])


def _frame(way: Array, up: Array) -> Array:
    """Return a rotation whose first column is exactly this way."""
    return look_rotation(way, unit(up - unit(way) * (up @ unit(way)), Y))


def _direction(posture: Posture, bone: int) -> Array:
    """Return the vector from a bone's head to the farthest skin that hangs from it."""
    skin = posture.points_of([bone]) - posture.heads[bone]
    return unit(skin[length(skin).argmax()], Y)
