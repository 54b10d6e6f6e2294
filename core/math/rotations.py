"""Rotation matrices, batched over any leading axes."""

from __future__ import annotations

import numpy as np

from .vectors import Array, Values, any_perpendicular, cross, dot, length, reject, unit


def rotate(rotations: Array, vectors: Array) -> Array:
    """Apply rotations (..., 3, 3) to vectors (..., 3)."""
    return np.einsum("...ij,...j->...i", rotations, vectors)


def unrotate(rotations: Array, vectors: Array) -> Array:
    """Apply the inverse of rotations (..., 3, 3) to vectors (..., 3)."""
    return np.einsum("...ji,...j->...i", rotations, vectors)


def inverse(rotations: Array) -> Array:
    return np.swapaxes(rotations, -1, -2)


def axis_angle(axis: Array, angle: Values) -> Array:
    """Return rotations (..., 3, 3) by `angle` radians about a unit axis, right-handed."""
    sin, cos = np.sin(angle), np.cos(angle)
    x, y, z = axis[..., 0], axis[..., 1], axis[..., 2]
    rest = 1 - cos
    xr, yr, xs, ys, zs = x * rest, y * rest, x * sin, y * sin, z * sin
    xy, xz, yz = xr * y, xr * z, yr * z
    out = np.empty((*np.shape(xy), 3, 3))
    out[..., 0, 0], out[..., 0, 1], out[..., 0, 2] = cos + xr * x, xy - zs, xz + ys
    out[..., 1, 0], out[..., 1, 1], out[..., 1, 2] = xy + zs, cos + yr * y, yz - xs
    out[..., 2, 0], out[..., 2, 1], out[..., 2, 2] = xz - ys, yz + xs, cos + z * z * rest
    return out


def from_rotvec(vectors: Array) -> Array:
    """Return rotations from rotation vectors (axis times angle)."""
    return axis_angle(unit(vectors), length(vectors))


def to_quaternion(rotations: Array) -> Array:
    """Return unit quaternions (..., 4) as w, x, y, z, with w >= 0."""
    m = rotations
    a, b, c = m[..., 0, 0], m[..., 1, 1], m[..., 2, 2]
    wx, wy, wz = m[..., 2, 1] - m[..., 1, 2], m[..., 0, 2] - m[..., 2, 0], m[..., 1, 0] - m[..., 0, 1]
    xy, xz, yz = m[..., 0, 1] + m[..., 1, 0], m[..., 0, 2] + m[..., 2, 0], m[..., 1, 2] + m[..., 2, 1]
    ww, xx, yy, zz = 1 + a + b + c, 1 + a - b - c, 1 - a + b - c, 1 - a - b + c
    products = np.stack([ww, wx, wy, wz, wx, xx, xy, xz, wy, xy, yy, yz, wz, xz, yz, zz], -1)
    steadiest = np.stack([ww, xx, yy, zz], -1).argmax(-1)
    rows = products.reshape(-1, 4, 4)[np.arange(steadiest.size), steadiest.ravel()]
    rows = unit(rows).reshape(*steadiest.shape, 4)
    return np.where(rows[..., :1] < 0, -rows, rows)


def from_quaternion(quaternions: Array) -> Array:
    """Return rotations from unit quaternions (..., 4) as w, x, y, z."""
    return axis_angle(unit(quaternions[..., 1:]), 2 * np.arctan2(length(quaternions[..., 1:]), quaternions[..., 0]))


def to_rotvec(rotations: Array) -> Array:
    """Return rotation vectors (axis times angle), the short way round."""
    quaternions = to_quaternion(rotations)
    axis = quaternions[..., 1:]
    return unit(axis) * (2 * np.arctan2(length(axis), quaternions[..., 0]))[..., None]


def slerp(start: Array, end: Array, share: Values) -> Array:
    """Return rotations `share` of the way from `start` to `end`."""
    return from_rotvec(to_rotvec(end @ inverse(start)) * np.asarray(share)[..., None]) @ start


def rotation_between(start: Array, end: Array) -> Array:
    """Return the smallest rotations that turn the directions `start` to `end`."""
    start, end = unit(start), unit(end)
    axis = cross(start, end)
    return axis_angle(unit(axis, any_perpendicular(start)), np.arctan2(length(axis), dot(start, end)))


def look_rotation(forward: Array, up: Array) -> Array:
    """Return rotations whose columns are forward, left and up. `up` is kept exactly."""
    up = unit(up)
    forward = unit(reject(forward, up), any_perpendicular(up))
    return np.stack(np.broadcast_arrays(forward, cross(up, forward), up), -1)


def nearest_rotation(matrices: Array) -> Array:
    """Return matrices (..., 3, 3) without their scale and shear. A mirror stays a mirror."""
    left, _, right = np.linalg.svd(matrices)
    return left @ right
