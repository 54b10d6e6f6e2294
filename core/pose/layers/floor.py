"""Keep what hangs low, such as a tail, an elephant's trunk or a sword, from going into the ground."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, axis_angle, cross, dot, length, reject, unit
from ...math.ground import LevelGround
from ...rig.loose_chains import low_props
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned.
_TAIL_SMOOTHING, _HEAD_SMOOTHING, _ARM_SMOOTHING = 0.15, 0.3, 0.5  # cycles
_POSED_SMOOTHING = 0.1  # cycles; the user's own motion is changed only where it has to be
_GAP = 0.015  # leg lengths
_RAYS_A_CYCLE = 10
_FEELERS = np.array([(0, 0, -1), (1, 0, -1), (-1, 0, -1), (1, 0, 0), (-1, 0, 0)])  # creature space
_TRIED_TURNS = np.arange(0, 101, 5) * DEGREE


def floor_layers(style: Style) -> list[Layer]:
    """A head, a tail or a wing swings up about its base. An arm bends its elbow, or with none it spreads."""
    character, settings = style.character, style.settings

    def layer(weight: float, base: int, undersides: list[tuple[int, Array]], axis: Array, span: float) -> Layer:
        span = _POSED_SMOOTHING if style.has_base_pose else span
        return Layer([base], weight, partial(lift_off_ground, base, undersides, axis, span))

    layers = [layer(settings.tail, tail.bones[0], tail.undersides, Y, _TAIL_SMOOTHING) for tail in character.tails]
    layers += [layer(settings.wings, wing.bone, wing.undersides, Y, _TAIL_SMOOTHING) for wing in character.wings]
    if neck := character.neck:
        layers.append(layer(settings.head, neck.bones[0], neck.undersides, -Y, _HEAD_SMOOTHING))
    for arm in character.arms:
        base, axis = (arm.shoulder, arm.side * X) if arm.elbow is None else (arm.elbow, -Y)
        layers.append(layer(settings.arms, base, arm.undersides, axis, _ARM_SMOOTHING))
    if not style.has_base_pose:
        layers += [Layer([bone], 1.0, partial(_raise_prop, bone, skin)) for bone, skin in low_props(character)]
    return layers


def _raise_prop(bone: int, skin: Array, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    """Carry a rigid thing that rides on the trunk, such as a staff, high enough to pass over the ground."""
    pivot = pose.head(bone)
    _, _, room = _room(pose, rhythm, pivot, pose.carried(bone, skin))
    if room.min() < 0:
        rise = rhythm.time.envelope(np.maximum(-room.min(1), 0), _ARM_SMOOTHING)
        pose.drive(bone, pose.rotation(bone), pivot + pose.trajectory[0][..., 2] * rise[:, None])
        pose.shifted.add(bone)


def lift_off_ground(
    base: int, undersides: list[tuple[int, Array]], axis: Array, span: float, pose: Pose, rhythm: Rhythm, bob: Array
) -> None:
    """Swing a posed bone about a creature axis as far as the skin on it needs, smoothly over `span` cycles."""
    pivot, axis = pose.head(base), (pose.trajectory[0] @ axis)[:, None]
    points, up, room = _room(pose, rhythm, pivot, np.hstack([pose.carried(bone, skin) for bone, skin in undersides]))
    if room.min() >= 0:
        return
    levers = reject(points - pivot[:, None], axis)
    gains = np.multiply.outer(dot(cross(axis, levers), up), np.sin(_TRIED_TURNS))
    gains += np.multiply.outer(dot(levers, up), np.cos(_TRIED_TURNS) - 1)
    best = np.maximum.accumulate((room[..., None] + gains).min(1), axis=1)
    # The turn at which the room reaches 0, or else the best that there is.
    gained = np.clip(-best[:, :-1] / np.maximum(np.diff(best), 1e-12), 0, 1) * (best[:, :-1] < best[:, -1:])
    pose.swing(base, axis_angle(axis[:, 0], rhythm.time.envelope(gained @ np.diff(_TRIED_TURNS), span)))


def _room(pose: Pose, rhythm: Rhythm, pivot: Array, points: Array) -> tuple[Array, Array, Array]:
    """Return the points (frames, n, 3) that count, the ground's normal at each, and the room that each has to spare."""
    if isinstance(pose.ground, LevelGround):
        up, room = Z, points[..., 2] - pose.ground.height
    else:
        points, up, room = _against_terrain(pose, rhythm, pivot, points)
    return (
        points,
        up,
        room - _GAP * pose.character.leg_length * (pose.base is None),
    )  # a posed tail may lie on the floor


def _against_terrain(pose: Pose, rhythm: Rhythm, pivot: Array, points: Array) -> tuple[Array, Array, Array]:
    """Return the outermost points (frames, n, 3), the normal of any terrain before each, and its height over that."""
    outer = (points @ pose.trajectory[0] @ _FEELERS.T).argmax(1)
    points, time = np.take_along_axis(points, outer[..., None], 1), rhythm.time
    some = slice(None, None, max(int(time.period * time.fps / _RAYS_A_CYCLE), 1))
    levers = points[some] - pivot[some, None]
    reach = length(levers) + 2 * _GAP * pose.character.leg_length
    hits = pose.ground.cast(points[some] - levers, unit(levers, Z), reach, time.times[some, None])
    up, room = np.zeros(points.shape), np.full(outer.shape, pose.character.leg_length)
    up[some] = hits.normal_towards(-levers)
    room[some] = np.where(hits.found, dot(points[some] - hits.point, up[some]), room[some])
    return points, up, room
