"""Keep the arms, and what they hold, out of the trunk and the head."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...gait.flights import jump_weight
from ...math import DEGREE, Array, axis_angle, cross, inverse, length, unit
from ...rig.arms import Arm
from ...rig.hulls import FACES, arm_skin, body_hulls
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .floor import least_turn
from .layer import Layer

# All tuned.
_SPREADS = np.arange(0, 49, 8) * DEGREE  # that are tried at the shoulder
_WRIST_TURNS = np.arange(0, 61, 10) * DEGREE  # and at the wrist of a hand that holds something
_WIDEST = 62 * DEGREE  # from the vertical; an arm that would have to stand farther out rests on the body
_LIFTING = 0.1  # leg lengths for each radian; a turn that frees an arm more slowly is not worth its look
_GRAZE = 0.006  # leg lengths inside a hull that are allowed, since a hull is fuller than the body
_SMOOTHING = 0.25  # seconds
_FRAMES_AT_ONCE = 256
_FEW_FACES = 4  # of which one is tried first; only the time that it takes depends on this


def clearance_layers(style: Style) -> list[Layer]:
    arms = [arm for arm in style.character.arms if (arm.hangs or arm.laden) and not style.is_take]
    return [Layer([arm.shoulder, arm.hand], style.settings.arms, partial(_clear, arm)) for arm in arms]


def _clear(arm: Arm, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """The shoulder takes the arm out to the side, and then the wrist leans a prop outward."""
    weight = np.ones(rhythm.time.frames)
    if pose.base and pose.base.has_legs:  # an animator's own arms stay, except where something was added to them
        added = jump_weight(rhythm.flights, rhythm.time.times) + np.abs(rhythm.climb) * 2
        weight = np.minimum(added + (np.abs(rhythm.fidgets.weight) if rhythm.fidgets else 0), 1)
    if not weight.any() or not body_hulls(pose.character):
        return
    skin, outward = arm_skin(pose.character, arm), arm.side * pose.whole_rotation(pose.parents[arm.shoulder])[..., 1]
    spreads = np.minimum(_SPREADS, max(_WIDEST - arm.elbow_spread, _SPREADS[1]))
    for joint, own, turns in ((arm.shoulder, skin.of_arm, spreads), (arm.hand, skin.of_prop, _WRIST_TURNS)):
        if not own.any():
            continue
        pivot, give = pose.head(joint), arm.give / pose.character.leg_length * (joint == arm.shoulder)
        levers = pose.skin(skin.samples)[:, own] - pivot[:, None]
        axis = unit(cross(levers[:, length(levers[0]).argmax()], outward))
        turn = np.zeros(len(pivot))
        for frames in np.array_split(np.arange(len(pivot)), -(-len(pivot) // _FRAMES_AT_ONCE)):
            if len(frames := frames[_room(pose, frames, pivot[frames, None] + levers[frames]) < -give]):
                tried = (levers[frames] @ axis_angle(axis[frames], np.full(len(frames), -each)) for each in turns)
                rooms = give + np.column_stack([_room(pose, frames, pivot[frames, None] + each) for each in tried])
                worth = np.minimum(rooms, 0) - _LIFTING * turns * (joint == arm.shoulder)
                turn[frames] = np.minimum(least_turn(rooms[:, None], turns), turns[worth.argmax(1)])
        if turn.any():
            pose.swing(joint, axis_angle(axis, rhythm.time.envelope(turn * weight, rhythm.time.cycles_in(_SMOOTHING))))


def _room(pose: Pose, frames: Array, points: Array) -> Array:
    """Return the leg lengths that the nearest of these points (frames, n, 3) has to spare, on each of these frames."""
    hulls, rooms = body_hulls(pose.character), np.full(len(frames), np.inf)
    columns, local = points.swapaxes(1, 2).copy(), np.ones((4, *points.shape[:2]))
    for bone, faces in hulls.items():
        back = inverse(pose.whole_rotation(bone)[frames]).copy()
        local[:3] = (back @ (columns - pose.head(bone)[frames, :, None])).swapaxes(0, 1)
        planes, flat = np.column_stack([FACES, -faces]), local.reshape(4, -1)
        # A few faces show most points to be farther out than the nearest one so far.
        outside = (planes[::_FEW_FACES] @ flat).max(0).reshape(points.shape[:2])
        least = np.minimum(rooms, (planes @ local[:, np.arange(len(frames)), outside.argmin(1)]).max(0))
        doubtful = np.flatnonzero(outside <= least[:, None])
        outside.ravel()[doubtful] = (planes @ flat.take(doubtful, 1)).max(0)
        rooms = np.minimum(least, outside.min(1))
    return rooms / pose.character.leg_length + _GRAZE
