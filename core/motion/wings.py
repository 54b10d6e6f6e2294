"""Fold spread wings along the body. Those that already lie there, or stand up, stay."""

from __future__ import annotations

import numpy as np

from ..anatomy.model import Limb
from ..arrays import DEGREE, Array, X, Y, Z, about, between, blend, length, unit
from ..settings import Settings
from ..stance import Stance
from .pose import Pose
from .rhythm import Rhythm

_SWEEPS = np.array([78, -62, 97]) * DEGREE  # back from straight out: upper arm, forearm, hand
_FEATHER_SWEEP = 100 * DEGREE
_FLANK = 40 * DEGREE  # slope of a folded wing


def is_spread(stance: Stance, wing: Limb) -> bool:
    if not wing.bones:
        return False
    bone = stance.skeleton.index[wing.bones[0]]
    return bool(abs(_way(stance, bone)[1]) > 0.6 and not stance.figure.posture.posed[bone])


def fold_wings(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    stance = pose.stance
    if not settings.wings or not stance.anatomy.wings:
        return
    flutter = np.tanh(rhythm.wobble(bob) / (0.04 * stance.leg_length)) * (settings.style == "natural")
    flutter = 3 * DEGREE * settings.wings * rhythm.time.delayed(flutter, 0.08)
    for wing in (wing for wing in stance.anatomy.wings if wing.bones):
        first = stance.skeleton.index[wing.bones[0]]
        side = 1 if _way(stance, first)[1] > 0 else -1
        carried = pose.rotation(pose.parents[first]) @ about(X, -side * flutter)
        folds = _folds(stance, wing, side) if is_spread(stance, wing) else {first: np.eye(3)}
        for bone in sorted(folds):
            pose.drive(bone, carried @ blend(np.eye(3), folds[bone], min(settings.wings, 1)))


def _folds(stance: Stance, wing: Limb, side: int) -> dict[int, Array]:
    """A zigzag for the arm, with the feathers closed like a fan."""
    skeleton, heads = stance.skeleton, stance.figure.posture.heads
    bones = [skeleton.index[name] for name in wing.bones]
    ways = [*unit(np.diff(heads[bones], axis=0)), _way(stance, bones[-1])]
    sweeps = _SWEEPS[np.minimum(np.arange(len(bones)), 2)] if len(bones) > 2 else [82 * DEGREE] * len(bones)
    aims = list(zip(bones, ways, sweeps, strict=True))
    feathers = [child for bone in bones for child in skeleton.children[bone] if child not in bones]
    aims += [(bone, _way(stance, bone), _FEATHER_SWEEP) for bone in feathers if skeleton.deforms[bone]]
    folds = {}
    for bone, way, sweep in aims:
        level = unit(way * (1, 1, 0), side * Y)
        yaw = side * (sweep - np.arctan2(-level[0], side * level[1]))
        folds[bone] = about(X, -side * _FLANK) @ about(Z, yaw) @ between(way, level)
    return folds


def _way(stance: Stance, bone: int) -> Array:
    """From a bone's head to the farthest skin that hangs from it."""
    posture = stance.figure.posture
    skin = posture.points_of(stance.skeleton, [bone]) - posture.heads[bone]
    return unit(skin[length(skin).argmax()], Y)
