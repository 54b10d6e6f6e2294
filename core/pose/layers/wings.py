"""Fold spread wings along the body. Those that already lie there, or stand up, stay."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, axis_angle, length, rotation_between, slerp, unit
from ...rig.anatomy.model import Limb
from ...rig.character import Character
from ...settings import Settings
from ..pose import Pose
from ..rhythm import Rhythm

_SWEEPS = np.array([78, -62, 97]) * DEGREE  # back from straight out: upper arm, forearm, hand
_FEATHER_SWEEP = 100 * DEGREE
_FLANK = 40 * DEGREE  # slope of a folded wing


def is_spread(character: Character, wing: Limb) -> bool:
    if not wing.bones:
        return False
    bone = character.skeleton.index[wing.bones[0]]
    return bool(abs(_way(character, bone)[1]) > 0.6 and not character.figure.posture.posed[bone])


def fold_wings(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    character = pose.character
    if not settings.wings or not character.anatomy.wings:
        return
    flutter = np.tanh(rhythm.wobble(bob) / (0.04 * character.leg_length)) * (settings.style == "natural")
    flutter = 3 * DEGREE * settings.wings * rhythm.time.delayed(flutter, 0.08)
    for wing in (wing for wing in character.anatomy.wings if wing.bones):
        first = character.skeleton.index[wing.bones[0]]
        side = 1 if _way(character, first)[1] > 0 else -1
        carried = pose.rotation(pose.parents[first]) @ axis_angle(X, -side * flutter)
        folds = _folds(character, wing, side) if is_spread(character, wing) else {first: np.eye(3)}
        for bone in sorted(folds):
            pose.drive(bone, carried @ slerp(np.eye(3), folds[bone], min(settings.wings, 1)))


def _folds(character: Character, wing: Limb, side: int) -> dict[int, Array]:
    """A zigzag for the arm, with the feathers closed like a fan."""
    skeleton, heads = character.skeleton, character.figure.posture.heads
    bones = [skeleton.index[name] for name in wing.bones]
    ways = [*unit(np.diff(heads[bones], axis=0)), _way(character, bones[-1])]
    sweeps = _SWEEPS[np.minimum(np.arange(len(bones)), 2)] if len(bones) > 2 else [82 * DEGREE] * len(bones)
    aims = list(zip(bones, ways, sweeps, strict=True))
    feathers = [child for bone in bones for child in skeleton.children[bone] if child not in bones]
    aims += [(bone, _way(character, bone), _FEATHER_SWEEP) for bone in feathers if skeleton.deforms[bone]]
    folds = {}
    for bone, way, sweep in aims:
        level = unit(way * (1, 1, 0), side * Y)
        yaw = side * (sweep - np.arctan2(-level[0], side * level[1]))
        folds[bone] = axis_angle(X, -side * _FLANK) @ axis_angle(Z, yaw) @ rotation_between(way, level)
    return folds


def _way(character: Character, bone: int) -> Array:
    """From a bone's head to the farthest skin that hangs from it."""
    posture = character.figure.posture
    skin = posture.points_of(character.skeleton, [bone]) - posture.heads[bone]
    return unit(skin[length(skin).argmax()], Y)
