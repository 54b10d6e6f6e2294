"""Rotation matrices as the numbers that Blender keys, with no jump from one frame to the next."""

from __future__ import annotations

import numpy as np

from .rotations import axis_angle, to_quaternion
from .vectors import Array, Y, dot, length, unit

_AXES = np.eye(3)
SUBFRAMES = 8  # samples a frame at which Axis Angle channels are checked, and keyed if they stray
_MOST_STRAY = 1e-3  # radians that such channels may stray from the true rotation between two frames
_GIMBAL_LOCK = 1e-5  # radians from a right angle, within which the first Euler angle is held


def rotation_channels(rotations: Array, mode: str) -> Array:
    """Return rotations (frames, bones, 3, 3) as (frames, bones, 3 or 4) in one of Blender's rotation modes."""
    if mode == "QUATERNION":
        return _quaternions(rotations)
    return _axis_angles(rotations) if mode == "AXIS_ANGLE" else _eulers(rotations, mode)


def fine_axis_angles(rotations: Array) -> tuple[Array, Array]:
    """Return one bone's rotations (frames, 3, 3) as Axis Angle channels, `SUBFRAMES` to a frame, and which are keys.

    Blender blends the axis and the angle apart, which goes astray where a bone passes close to its rest pose.
    Such a frame needs keys within it.
    """
    quaternions = _quaternions(rotations)
    times = np.arange((len(rotations) - 1) * SUBFRAMES + 1) / SUBFRAMES

    def blended(keys: Array) -> Array:
        return np.column_stack([np.interp(times, np.arange(len(keys)), column) for column in keys.T])

    wanted = from_channels(blended(quaternions), "QUATERNION")
    values = _axis_angles(wanted)
    strays = np.abs(from_channels(blended(values[::SUBFRAMES]), "AXIS_ANGLE") - wanted).max((1, 2)) > _MOST_STRAY
    needed = np.append(np.repeat(strays[:-1].reshape(-1, SUBFRAMES).any(1), SUBFRAMES), True)
    needed[::SUBFRAMES] = True
    return values, needed


def from_channels(values: Array, mode: str) -> Array:
    """Return rotations from the channels (..., 3 or 4) of one of Blender's rotation modes."""
    if len(mode) == 3:
        return from_euler(values, mode)
    first, axis = values[..., 0], values[..., 1:]
    return axis_angle(unit(axis, Y), first if mode == "AXIS_ANGLE" else 2 * np.arctan2(length(axis), first))


def from_euler(angles: Array, order: str) -> Array:
    """Return rotations from X, Y and Z angles (..., 3), applied in `order`."""
    turns = axis_angle(_AXES, angles)
    first, second, third = (turns[..., axis, :, :] for axis in map("XYZ".index, order))
    return third @ second @ first


def nearest_euler(rotations: Array, order: str) -> Array:
    """Return X, Y and Z angles (frames, ..., 3) whose middle turn is within a right angle."""
    i, j, k = map("XYZ".index, order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    level = np.hypot(rotations[..., k, j], rotations[..., k, k])
    angles = np.empty(rotations.shape[:-1])
    angles[..., i] = _held(np.arctan2(sign * rotations[..., k, j], rotations[..., k, k]), level > _GIMBAL_LOCK)
    angles[..., j] = np.arctan2(-sign * rotations[..., k, i], level)
    # The last angle comes from what the first leaves, so the three agree in gimbal lock too.
    first = angles[..., i, None]
    left = rotations[..., j] * np.cos(first) - rotations[..., k] * (sign * np.sin(first))
    angles[..., k] = np.arctan2(-sign * left[..., i], left[..., j])
    return angles


def _quaternions(rotations: Array) -> Array:
    quaternions = to_quaternion(rotations)
    return quaternions * _signs(quaternions)[..., None]


def _axis_angles(rotations: Array) -> Array:
    quaternions = _quaternions(rotations)
    vectors = quaternions[..., 1:]
    axes = _held(unit(vectors, Y), length(vectors)[..., None] > 1e-7)
    axes = axes * _signs(axes)[..., None]
    halves = np.unwrap(np.arctan2(dot(vectors, axes), quaternions[..., 0]), axis=0)
    return np.concatenate([2 * halves[..., None], axes], -1)


def _eulers(rotations: Array, order: str) -> Array:
    near = nearest_euler(rotations, order)
    far = near + np.pi  # every rotation has a second set of angles
    middle = "XYZ".index(order[1])
    far[..., middle] = np.pi - near[..., middle]
    crosses = np.cos(near[1:] - far[:-1]).sum(-1) > np.cos(near[1:] - near[:-1]).sum(-1)
    beyond = np.zeros(near.shape[:-1], bool)
    beyond[1:] = np.logical_xor.accumulate(crosses, axis=0)
    return np.unwrap(np.where(beyond[..., None], far, near), axis=0)


def _signs(vectors: Array) -> Array:
    """Return, per frame, the sign that keeps each vector on the side of the one before."""
    signs = np.ones(vectors.shape[:-1])
    signs[1:] = np.cumprod(np.where(dot(vectors[1:], vectors[:-1]) < 0, -1.0, 1.0), axis=0)
    return signs


def _held(values: Array, defined: Array) -> Array:
    """Return the values with undefined frames taking the last defined one, or else the first to come."""
    if defined.all():
        return values
    frames = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
    source = np.maximum.accumulate(np.where(defined, frames, defined.argmax(0)), axis=0)
    return np.take_along_axis(values, np.broadcast_to(source, values.shape), axis=0)
