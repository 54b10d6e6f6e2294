"""On stairs and slopes the arms help: they drive on the way up, and are held out for balance on the way down."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, axis_angle, smoothstep
from ...rig.arms import Arm
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned. Each pair is for going up and going down.
_SLOPES = (0.08, 0.42)  # the sines over which the arms come to help
_SWING = np.radians((18, 0))  # added each way
_ELBOW = np.radians((38, 16))
_SPREAD = np.radians((3, 16))
_BACK = 8 * DEGREE  # that the elbows go back on the way up, as the forearms rise
_SHORT_STEPS = 3  # times the feet's lead, so that the short steps of stairs give a full swing


def climbing_layers(style: Style) -> list[Layer]:
    arms = [arm for arm in style.character.arms if arm.hangs and style.follows_through]
    return [Layer([arm.shoulder], style.settings.arms, partial(_help, arm)) for arm in arms]


def _help(arm: Arm, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    slopes = smoothstep(np.outer(rhythm.climb, (1, -1)), *_SLOPES)
    if not slopes.any():
        return
    slopes *= ((rhythm.activity - rhythm.running) * np.minimum(rhythm.settings.arms, 1) / (1 + arm.laden))[:, None]
    forward, left, _ = np.moveaxis(pose.rotation(pose.parents[arm.shoulder]), -1, 0)
    swing = slopes @ _SWING * np.tanh(-_SHORT_STEPS * arm.side * rhythm.scissor[:, 0]) - _BACK * slopes[:, 0]
    if arm.elbow is not None:
        pose.swing(arm.elbow, axis_angle(-left, slopes @ _ELBOW * (1 - arm.least_bend / np.pi)))
    pose.swing(arm.shoulder, axis_angle(-left, swing) @ axis_angle(arm.side * forward, slopes @ _SPREAD))
