"""How spread wings fold along the body. Those that already lie there, or stand up, stay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, X, Y, Z, axis_angle, length, rotation_between, unit
from .anatomy.model import Limb
from .posture import Posture

# All tuned. Sweeps are back from straight out.
_SWEEPS = np.array([78, -62, 97]) * DEGREE  # upper arm, forearm, hand
_SHORT_SWEEP = 82 * DEGREE  # of a wing with too few bones to zigzag
_FEATHER_SWEEP = 100 * DEGREE
_FLANK = 40 * DEGREE  # slope of a folded wing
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
    return Wing(bones[0], side, spread, _folds(posture, bones, side) if spread else {bones[0]: np.eye(3)})


def _folds(posture: Posture, bones: list[int], side: int) -> dict[int, Array]:
    """Return a zigzag for the arm, with the feathers closed like a fan."""
    skeleton = posture.skeleton
    ways = [*unit(np.diff(posture.heads[bones], axis=0)), _direction(posture, bones[-1])]
    sweeps = _SWEEPS[np.minimum(np.arange(len(bones)), 2)] if len(bones) > 2 else [_SHORT_SWEEP] * len(bones)
    aims = list(zip(bones, ways, sweeps, strict=True))
    feathers = [child for bone in bones for child in skeleton.children[bone] if child not in bones]
    aims += [(bone, _direction(posture, bone), _FEATHER_SWEEP) for bone in feathers if skeleton.deforms[bone]]
    folds = {}
    for bone, way, sweep in sorted(aims, key=lambda aim: aim[0]):
        level = unit(way * (1, 1, 0), side * Y)
        yaw = side * (sweep - np.arctan2(-level[0], side * level[1]))
        folds[bone] = axis_angle(X, -side * _FLANK) @ axis_angle(Z, yaw) @ rotation_between(way, level)
    return folds


def _direction(posture: Posture, bone: int) -> Array:
    """Return the vector from a bone's head to the farthest skin that hangs from it."""
    skin = posture.points_of([bone]) - posture.heads[bone]
    return unit(skin[length(skin).argmax()], Y)
