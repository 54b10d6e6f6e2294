"""How the head, arms and tail are carried, on top of any style: the user's offsets, and a shut mouth."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, X, Y, axis_angle, rotate
from ...rig.arms import Arm
from ...rig.neck import Neck
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_LEVELLED_HEAD = 0.55  # of a level neck's rise, that the head takes back to keep its gaze
_TAIL_BASE = 0.6  # of the tail's rise, that its first bone takes


def carriage_layers(style: Style) -> list[Layer]:
    character, settings, layers = style.character, style.settings, []
    if neck := character.neck:
        layers.append(Layer(neck.bones, settings.head, partial(_carry_head, neck)))
    layers += [Layer([arm.shoulder], settings.arms, partial(_carry_arm, arm)) for arm in character.arms]
    return layers + [Layer(tail.bones, settings.tail, partial(_carry_tail, tail.bones)) for tail in character.tails]


def _carry_head(neck: Neck, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    left, up = pose.trajectory[0][..., 1], pose.trajectory[0][..., 2]
    if (rise := rhythm.settings.head_height * DEGREE).any():
        pose.swing(neck.bones[0], axis_angle(left, -rise))
        if len(neck.bones) > 1:
            pose.swing(neck.bones[-1], axis_angle(left, rise * _LEVELLED_HEAD * max(neck.direction[0], 0)))
    if neck.jaw and not (pose.base and (pose.base.has_legs or pose.base.turned[neck.jaw[0]])):
        bone, angle = neck.jaw
        pose.swing(bone, axis_angle(rotate(pose.whole_rotation(bone), Y), np.full(len(up), -angle)))


def _carry_arm(arm: Arm, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    settings, chest = rhythm.settings, pose.rotation(pose.parents[arm.shoulder])
    if arm.elbow is not None and settings.elbow_bend.any():
        pose.swing(arm.elbow, axis_angle(rotate(chest, Y), -settings.elbow_bend * DEGREE))
    if settings.arm_spread.any():
        pose.swing(arm.shoulder, axis_angle(rotate(chest, X), arm.side * settings.arm_spread * DEGREE))


def _carry_tail(bones: list[int], pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if (rise := rhythm.settings.tail_height * DEGREE).any():
        shares = [_TAIL_BASE, *[(1 - _TAIL_BASE) / (len(bones) - 1)] * (len(bones) - 1)] if len(bones) > 1 else [1]
        for bone, share in zip(bones, shares, strict=True):
            pose.swing(bone, axis_angle(pose.trajectory[0][..., 1], rise * share))
