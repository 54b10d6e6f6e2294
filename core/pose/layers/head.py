"""Hold the head's gaze along the trajectory while the trunk sways."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, Y, Z, axis_angle, from_rotvec, inverse, smoothstep, to_rotvec
from ...rig.neck import Neck
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_STEADYING = 0.85  # share of the trunk's sway that the head takes out
_BIG_HEAD_STEADYING = 0.2  # of its roll, for a big head, which wobbles; and half as loosely of the rest
_LED = (0, 0.6, 1)  # shares of a slow roll, pitch and yaw that an animal's head goes with
_LED_SMOOTHING = 0.5  # cycles; a turn that takes longer is slow
_ROOM_TO_NOD = (0.05, 0.3)  # leg lengths under a trunk or a beard, from none to enough
_LEAST_NOD = 0.3  # the share that is left with none
_PERCHED_NECK = 58 * DEGREE  # above the horizontal, for a bird that was posed in flight
_IDLE_GLANCE = 2.5 * DEGREE


def head_layers(style: Style) -> list[Layer]:
    neck = style.character.neck
    return [Layer(neck.bones, style.settings.head, partial(_steady, style, neck))] if neck else []


def _steady(style: Style, neck: Neck, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if (wanted := style.head(rhythm, neck, bob)) is None:
        return
    character, weight, bones = pose.character, rhythm.settings.head, neck.bones
    chest = pose.rotation(pose.parents[bones[0]])
    sway = to_rotvec(inverse(chest) @ pose.trajectory[0] @ axis_angle(Z, -rhythm.hip_turn))
    if not character.is_biped:  # slopes and bends lead the head; only the sway is taken out
        sway = sway - rhythm.time.smooth(sway, _LED_SMOOTHING) * _LED * rhythm.activity[:, None]
    room = float(smoothstep(neck.lowest / character.leg_length, *_ROOM_TO_NOD)) if character.sprawl < 0.5 else 1.0
    nod = (wanted.nod * weight + wanted.carriage[0]) * (_LEAST_NOD + (1 - _LEAST_NOD) * room)
    droop = wanted.droop * weight + wanted.carriage[1]
    droop = np.where(droop > 0, droop * room, droop)
    if character.is_biped and any(wing.spread and not wing.is_sail for wing in character.wings):
        droop -= max(_PERCHED_NECK - np.arcsin(neck.direction[2]), 0)

    steadying = (
        _STEADYING
        + (_BIG_HEAD_STEADYING - _STEADYING) * np.array([1, 0.5, 0.5]) * character.stubby * style.follows_through
    )
    gaze = sway * steadying * np.minimum(weight, 1)[:, None] + np.outer(nod, Y)
    gaze[:, 0] += wanted.tilt * weight
    gaze[:, 2] += wanted.turn * weight
    gaze[:, 2] += _IDLE_GLANCE * weight * np.sin(rhythm.breath) * rhythm.inhaled
    shares = np.arange(1, len(bones) + 1) / len(bones)
    bends = gaze[:, None] * shares[:, None] + np.multiply.outer(np.outer(droop, shares < 1), Y)
    for bone, bend in zip(bones, from_rotvec(bends).swapaxes(0, 1), strict=True):
        pose.drive(bone, chest @ bend)
