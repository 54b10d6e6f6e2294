"""Vectors and rotation matrices, batched over any leading axes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Array | float

TINY = 1e-12
DEGREE = np.pi / 180
X, Y, Z = np.eye(3)
_NEXT, _AFTER = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def path_length(points: Array) -> float:
    return float(length(np.diff(points, axis=0)).sum())


def unit(vectors: Array, fallback: Array | None = None) -> Array:
    """Vectors of length one. A zero vector gives `fallback`, or stays zero."""
    size = length(vectors)[..., None]
    scaled = vectors / np.maximum(size, TINY)
    return scaled if fallback is None else np.where(size > 1e-9, scaled, fallback)


def cross(a: Array, b: Array) -> Array:
    # Several times quicker than np.cross on small arrays.
    return a.take(_NEXT, -1) * b.take(_AFTER, -1) - a.take(_AFTER, -1) * b.take(_NEXT, -1)


def reject(vectors: Array, axis: Array) -> Array:
    """The part of each vector that is square to a unit axis."""
    return vectors - axis * dot(vectors, axis)[..., None]


def turn(rotations: Array, vectors: Array) -> Array:
    """Apply rotations (..., 3, 3) to vectors (..., 3)."""
    return np.einsum("...ij,...j->...i", rotations, vectors)


def unturn(rotations: Array, vectors: Array) -> Array:
    """Apply the inverse of rotations (..., 3, 3) to vectors (..., 3)."""
    return np.einsum("...ji,...j->...i", rotations, vectors)


def inverse(rotations: Array) -> Array:
    return np.swapaxes(rotations, -1, -2)


def about(axis: Array, angle: Values) -> Array:
    """Rotations (..., 3, 3) by `angle` radians about a unit axis, right-handed."""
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


def from_vector(vectors: Array) -> Array:
    """Rotations from rotation vectors (axis times angle)."""
    return about(unit(vectors), length(vectors))


def to_quaternion(rotations: Array) -> Array:
    """Unit quaternions (..., 4) as w, x, y, z, with w >= 0."""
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


def to_vector(rotations: Array) -> Array:
    """Rotation vectors (axis times angle), the short way round."""
    quaternions = to_quaternion(rotations)
    axis = quaternions[..., 1:]
    return unit(axis) * (2 * np.arctan2(length(axis), quaternions[..., 0]))[..., None]


def blend(start: Array, end: Array, share: Values) -> Array:
    """Rotations `share` of the way from `start` to `end`."""
    return from_vector(to_vector(end @ inverse(start)) * np.asarray(share)[..., None]) @ start


def any_square_to(vectors: Array) -> Array:
    return unit(cross(vectors, np.where(np.abs(vectors[..., :1]) < 0.9, X, Y)))


def between(start: Array, end: Array) -> Array:
    """The smallest rotations that turn the directions `start` to `end`."""
    start, end = unit(start), unit(end)
    axis = cross(start, end)
    return about(unit(axis, any_square_to(start)), np.arctan2(length(axis), dot(start, end)))


def signed_angle(start: Array, end: Array, axis: Array) -> Array:
    """The turn about a unit axis that brings `start` nearest to `end`."""
    return np.arctan2(dot(cross(start, end), axis), dot(start, end) - dot(start, axis) * dot(end, axis))


def facing(forward: Array, up: Array) -> Array:
    """Rotations whose columns are forward, left and up. `up` is kept exactly."""
    up = unit(up)
    forward = unit(reject(forward, up), any_square_to(up))
    return np.stack(np.broadcast_arrays(forward, cross(up, forward), up), -1)


def ramp(values: Values, start: Values = 0.0, end: Values = 1.0) -> Array:
    """Smoothstep: 0 up to `start`, 1 from `end` on, level at both."""
    share = np.minimum(np.maximum((np.asarray(values) - start) / (np.asarray(end) - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)
