"""How spread wings fold along the body. Those that already lie there, or stand up, stay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, Y, Z, inverse, length, look_rotation, unit
from .anatomy.model import Limb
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


@dataclass(frozen=True, eq=False)
class Wing:
    bone: int  # its first
    side: int
    spread: bool
    folds: dict[int, Array]  # each bone's rotation from the posture, parents first


def measure_wing(posture: Posture, limb: Limb) -> Wing:
    bones = [posture.skeleton.index[name] for name in limb.bones]
    outward = _direction(posture, bones[0])[1]
    side, spread = 1 if outward > 0 else -1, bool(abs(outward) > _SPREAD and not posture.posed[bones[0]])
    folds = _folds(posture, bones, side) if spread else {bones[0]: np.eye(3)}
    return Wing(bones[0], side, spread, folds)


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
