"""Hang each tail, and swing it."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import Array, X, Y, axis_angle, cross, dot, from_rotvec, rotate, unit
from ...rig.tails import Tail
from ...styles.rhythm import Rhythm
from ...styles.shapes import tail_spread
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer
from .springs import MASSIVE_TAIL, TAIL, follow_through, spring_of

# All tuned.
_STREAMING = (0.15, 0.45)  # share of its droop that a tail loses under way, and more in a run
_UPHILL_LEVELLING = 0.7  # share of the back's pitch that a tail takes back uphill
_GENTLE_SLOPE = 0.1  # the sine of a pitch that it leaves alone
_SLOPE_SMOOTHING = 0.4  # cycles


def tail_layers(style: Style) -> list[Layer]:
    return [Layer(tail.bones, style.settings.tail, partial(_sway, style, tail)) for tail in style.character.tails]


def _sway(style: Style, tail: Tail, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if (wanted := style.tail(rhythm, tail, bob)) is None:
        return
    character, weight = pose.character, rhythm.settings.tail[:, None]
    base = pose.rotation(pose.parents[tail.bones[0]])
    carriage = -tail.droop * (1 - _STREAMING[0] * rhythm.activity - _STREAMING[1] * rhythm.running)[:, None]
    if not character.is_biped:  # uphill, the tail stays nearer level than the back
        uphill = rhythm.time.smooth(dot(base[..., 0], pose.trajectory[0][..., 2]), _SLOPE_SMOOTHING)
        levelling = _UPHILL_LEVELLING * np.maximum(uphill - _GENTLE_SLOPE, 0) * (1 - character.sprawl)
        carriage += np.outer(levelling, tail_spread(tail))
    # A tail that hangs or stands has to swing sideways, not twist about its own length.
    sideways = cross(Y, unit(tail.reach * (1, 0, 1), -X))
    carried = axis_angle(Y, wanted.carriage + carriage)
    bends = carried @ axis_angle(Y, wanted.lift * weight) @ axis_angle(sideways, wanted.wag * weight)
    if (spring := spring_of(style, tail.bones)).strength * style.settings.follow_through:
        joints = np.vstack([character.posture.heads[tail.bones], character.posture.heads[tail.bones[0]] + tail.reach])
        swings = follow_through(pose, rhythm, tail.bones[0], joints, MASSIVE_TAIL if tail.massive else TAIL, spring)
        bends = from_rotvec(rotate(carried, swings) * (wanted.freedom * weight)[..., None]) @ bends
    for bone, is_reversed, bend in zip(tail.bones, tail.reversed, bends.swapaxes(0, 1), strict=True):
        rotation, head = base @ bend, None
        if is_reversed:
            joint = character.posture.tails[bone]
            head = pose.carried(pose.parents[bone], joint) + rotation @ (pose.standing[bone] - joint)
            pose.shifted.add(bone)
        pose.drive(bone, rotation, head)
