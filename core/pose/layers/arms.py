"""Bring the arms down clear of the torso, swing them, and relax the hands."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import Array, X, Y, axis_angle, dot, from_rotvec, unit
from ...rig.arms import Arm
from ...rig.hands import FINGER_BONES
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_CARRIED_SWING = 0.7  # share of the swing that an arm has which is carried in front
_CARRIED_BEND = 0.25  # the same for the elbow's bend
_PLUMB = 0.9  # of the chest's stoop, that a living arm hangs against
_POSED_BEND = 0.3  # of the style's bend under way, that is added to an elbow which the user posed more bent
_STEADY_PROP = 0.45  # of the arm's swing, that the wrist takes out
_LONG_ARM = 0.5  # radians of elbow that keep it off the floor, from which an arm counts as long
_KNUCKLES_UP = 0.6  # of such an arm's swing back, that its elbow takes out
_SPREAD_INWARD = 0.25  # of the arm's spread, by which the forearm turns in


def arm_layers(style: Style) -> list[Layer]:
    arms = style.character.arms
    return [Layer([arm.shoulder, arm.hand], style.settings.arms, partial(_swing, style, arm)) for arm in arms]


def _swing(style: Style, arm: Arm, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if (wanted := style.arm(rhythm, arm)) is None:
        return
    chest = pose.rotation(pose.parents[arm.shoulder])
    swing = wanted.swing * (1 if arm.hangs else _CARRIED_SWING)
    stoop = -np.arcsin(np.clip(dot(chest[..., 0], pose.trajectory[0][..., 2]), -1, 1))
    plumb = _PLUMB * stoop * arm.hangs * style.follows_through
    swung = chest @ axis_angle(Y, -swing - plumb)  # only the elbow is spread, and the forearm hangs from it
    pose.drive(arm.shoulder, swung @ axis_angle(X, arm.side * wanted.spread) @ arm.hang)
    if arm.elbow is not None:
        # A long arm bends more as it swings back, or its knuckles would drag.
        least = arm.least_bend + np.maximum(-swing, 0) * min(arm.least_bend / _LONG_ARM, 1) * _KNUCKLES_UP
        bend = np.hypot(wanted.bend * (1 if arm.hangs else _CARRIED_BEND), least)
        bend = np.maximum(bend - arm.own_bend, _POSED_BEND * bend * rhythm.activity) if arm.own_bend else bend
        inward = arm.side * (_SPREAD_INWARD * arm.spread + wanted.inward)
        axis = -np.stack([np.sin(inward), np.cos(inward), arm.side * np.tan(arm.spread) * np.cos(inward)], -1)
        pose.drive(arm.elbow, swung @ axis_angle(unit(axis), bend) @ arm.straighten)
    if arm.laden:
        steadied = _STEADY_PROP * swing * rhythm.activity
        upright = axis_angle(chest[..., 0], np.full(len(chest), -arm.side * arm.spread))  # or it leans over the head
        pose.drive(arm.hand, upright @ axis_angle(chest[..., 1], steadied) @ pose.rotation(arm.hand))
    elif wanted.wrist is not None and arm.hangs and arm.hand not in (arm.shoulder, arm.elbow):
        pose.drive(arm.hand, axis_angle(chest[..., 1], -wanted.wrist) @ pose.rotation(arm.hand))
    if wanted.curl is not None and arm.fingers:
        curls = np.outer(range(1, FINGER_BONES + 1), wanted.curl)
        bends = np.multiply.outer(np.array([axis for _, axis in arm.fingers]), curls)
        rotations = pose.rotation(arm.hand) @ from_rotvec(np.moveaxis(bends, 1, -1))
        for (bones, _), joints in zip(arm.fingers, rotations, strict=True):
            for bone, rotation in zip(bones, joints, strict=False):
                pose.drive(bone, rotation)
