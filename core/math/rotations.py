"""Rotation matrices, batched over any leading axes."""

from __future__ import annotations

import numpy as np

from .vectors import MANY, TINY, Array, Values, any_perpendicular, cos_and_sin, cross, dot, length, reject, unit

_EYE = np.eye(3)
_ACUTE = 1e-6  # a cosine; two directions of no length have 0
# (3, 9) From a vector to the matrix that takes the cross product with it.
_CROSSING = np.cross(_EYE[:, None], _EYE).swapaxes(1, 2).reshape(3, 9)
# (9, 4, 4) From a rotation's entries to four times the products of its quaternion's, but for 1 on the diagonal.
_PRODUCTS = np.zeros((9, 4, 4))
_PRODUCTS[:, 0, 0], _PRODUCTS[:, 0, 1:], _PRODUCTS[:, 1:, 0] = _EYE.ravel(), _CROSSING.T, _CROSSING.T
_PRODUCTS[:, 1:, 1:] = (_ENTRIES := np.eye(9).reshape(9, 3, 3)) + _ENTRIES.swapaxes(1, 2)
_PRODUCTS[:, 1:, 1:] -= np.multiply.outer(_EYE.ravel(), _EYE)


def rotate(rotations: Array, vectors: Array) -> Array:
    """Apply rotations (..., 3, 3) to vectors (..., 3)."""
    if vectors.ndim == 1 or (rotations.shape[:-2] == vectors.shape[:-1] and _in_one_order(rotations, vectors)):
        return np.einsum("...ij,...j->...i", rotations, vectors)
    # Where it has to broadcast or to go through memory in two orders, einsum is several times slower than a product.
    if rotations.ndim == 2:
        return vectors @ rotations.T
    if vectors.ndim == 2 and rotations.shape[1:-2] == vectors.shape[:1] and rotations.size > 9 * MANY:
        # Each column has one vector, which one product takes through all the rows.
        columns = rotations.swapaxes(0, 1).reshape(len(vectors), -1, 3) @ vectors[..., None]
        return columns.reshape(len(vectors), -1, 3).swapaxes(0, 1)
    if rotations.shape[-3] == 1:
        return vectors @ rotations[..., 0, :, :].swapaxes(-1, -2)
    return (rotations @ vectors[..., None])[..., 0]


def _in_one_order(a: Array, b: Array) -> bool:
    """Return whether the first two axes of both arrays lie in the same order in memory."""
    return b.ndim < 3 or (a.strides[0] < a.strides[1]) == (b.strides[0] < b.strides[1])


def unrotate(rotations: Array, vectors: Array) -> Array:
    """Apply the inverse of rotations (..., 3, 3) to vectors (..., 3)."""
    return rotate(rotations.swapaxes(-1, -2), vectors)


def inverse(rotations: Array) -> Array:
    return rotations.swapaxes(-1, -2)


def axis_angle(axis: Array, angle: Values) -> Array:
    """Return rotations (..., 3, 3) by `angle` radians about a unit axis, right-handed."""
    cos, sin = cos_and_sin(angle)
    cos, sin = cos[..., None], sin[..., None]
    return _from_parts(axis * sin, axis * (1 - cos), axis, cos)


def _from_parts(sines: Array, left: Array, right: Array, cos: Array) -> Array:
    """Return the matrices that cross with `sines`, plus the outer products of two vectors, plus `cos` (..., 1)."""
    entries = (sines.reshape(-1, 3) @ _CROSSING).reshape(*sines.shape[:-1], 9)
    entries += left.repeat(3, -1) * np.concatenate((right, right, right), -1)
    entries[..., ::4] += cos
    return entries.reshape(*sines.shape[:-1], 3, 3)


def from_rotvec(vectors: Array) -> Array:
    """Return rotations from rotation vectors (axis times angle)."""
    angles = length(vectors)
    return axis_angle(vectors / np.maximum(angles, TINY)[..., None], angles)


def to_quaternion(rotations: Array) -> Array:
    """Return unit quaternions (..., 4) as w, x, y, z, with w >= 0."""
    products = rotations.reshape(-1, 9) @ _PRODUCTS.reshape(9, 16)
    products[:, ::5] += 1
    rows = products.reshape(-1, 4).take(products[:, ::5].argmax(1) + np.arange(0, 4 * len(products), 4), 0)
    sizes = np.maximum(length(rows), TINY)
    return (rows / np.where(rows[:, 0] < 0, -sizes, sizes)[:, None]).reshape(*rotations.shape[:-2], 4)


def from_quaternion(quaternions: Array) -> Array:
    """Return rotations from quaternions (..., 4) of any length, as w, x, y, z."""
    w, axis = quaternions[..., :1], quaternions[..., 1:]
    doubled = axis * (2 / np.maximum(dot(quaternions, quaternions), TINY))[..., None]
    return _from_parts(doubled * w, doubled, axis, 1 - dot(doubled, axis)[..., None])


def to_rotvec(rotations: Array) -> Array:
    """Return rotation vectors (axis times angle), the short way round."""
    quaternions = to_quaternion(rotations)
    sines = length(axis := quaternions[..., 1:])
    return axis * (2 * np.arctan2(sines, quaternions[..., 0]) / np.maximum(sines, TINY))[..., None]


def slerp(start: Array, end: Array, share: Values) -> Array:
    """Return rotations `share` of the way from `start` to `end`."""
    return from_rotvec(to_rotvec(end @ inverse(start)) * np.asarray(share)[..., None]) @ start


def rotation_between(start: Array, end: Array) -> Array:
    """Return the smallest rotations that turn the directions `start` to `end`."""
    start, end = unit(start), unit(end)
    axis, cos = cross(start, end), dot(start, end)
    if (cos > _ACUTE).all():  # Rodrigues' formula needs no angle then.
        return _from_parts(axis, axis / (1 + cos[..., None]), axis, cos[..., None])
    sines = length(axis)
    return axis_angle(_unit_across(axis, sines, start), np.arctan2(sines, cos))


def look_rotation(forward: Array, up: Array) -> Array:
    """Return rotations whose columns are forward, left and up. `up` is kept exactly."""
    up = unit(up)
    forward = _unit_across(forward := reject(forward, up), length(forward), up)
    columns = np.empty((*forward.shape, 3))
    columns[..., 0], columns[..., 1], columns[..., 2] = forward, cross(up, forward), up
    return columns


def _unit_across(vectors: Array, sizes: Array, axis: Array) -> Array:
    """Return vectors of these sizes at length one. One that is too short gives any that is square to the axis."""
    return vectors / sizes[..., None] if (sizes > 1e-9).all() else unit(vectors, any_perpendicular(axis))


def nearest_rotation(matrices: Array) -> Array:
    """Return matrices (..., 3, 3) without their scale and shear. A mirror stays a mirror."""
    left, _, right = np.linalg.svd(matrices)
    return left @ right
