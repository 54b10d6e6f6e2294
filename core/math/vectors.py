"""Vectors, batched over any leading axes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Array | float

TINY = 1e-12  # a length that counts as zero, and that is safe to divide by
MANY = 1500  # numbers, from which a few long passes are quicker than one call with a short inner loop. Measured
DEGREE = np.pi / 180
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
X = np.array([1.0, 0.0, 0.0])
Y = np.array([0.0, 1.0, 0.0])
Z = np.array([0.0, 0.0, 1.0])
_NEARLY_PARALLEL = 0.9  # a cosine; a vector this near to X is crossed with Y instead
_NEXT = np.array([1, 2, 0])  # for each axis, the one after it, for the cross product
_AFTER = np.array([2, 0, 1])  # for each axis, the one after that


def dot(a: Array, b: Array) -> Array:
    if a.size > MANY and a.shape[-1] == 3:
        products = a * b
        return products[..., 0] + products[..., 1] + products[..., 2]
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def least(values: Array) -> Array:
    """Return the smallest along the last axis. Where that is short, this takes half the time of `min`."""
    starts = np.arange(0, values.size, values.shape[-1])
    return np.minimum.reduceat(values.ravel(), starts).reshape(values.shape[:-1])


def path_length(points: Array) -> float:
    return float(length(np.diff(points, axis=0)).sum())


def unit(vectors: Array, fallback: Array | None = None) -> Array:
    """Return vectors of length one. A zero vector gives `fallback`, or stays zero."""
    size = length(vectors)[..., None]
    scaled = vectors / np.maximum(size, TINY)
    return scaled if fallback is None else np.where(size > 1e-9, scaled, fallback)


def cross(a: Array, b: Array) -> Array:
    if max(a.size, b.size) > MANY:
        (x, y, z), (u, v, w) = ((each[..., 0], each[..., 1], each[..., 2]) for each in (a, b))
        return np.stack([y * w - z * v, z * u - x * w, x * v - y * u], -1)
    # Several times quicker than np.cross on small arrays.
    return a.take(_NEXT, -1) * b.take(_AFTER, -1) - a.take(_AFTER, -1) * b.take(_NEXT, -1)


def reject(vectors: Array, axis: Array) -> Array:
    """Return the part of each vector that is square to a unit axis."""
    return vectors - axis * dot(vectors, axis)[..., None]


def any_perpendicular(vectors: Array) -> Array:
    return unit(cross(vectors, np.where(np.abs(vectors[..., :1]) < _NEARLY_PARALLEL, X, Y)))


def cos_and_sin(angles: Values) -> tuple[Array, Array]:
    """For many angles, one tangent of each half angle is quicker than both."""
    if np.size(angles) <= MANY:
        return np.cos(angles), np.sin(angles)
    tangents = np.tan(angles / 2)
    scales = 2 / (1 + tangents * tangents)
    return scales - 1, tangents * scales


def signed_angle(start: Array, end: Array, axis: Array) -> Array:
    """Return the turn about a unit axis that brings `start` nearest to `end`."""
    return np.arctan2(dot(cross(start, end), axis), dot(start, end) - dot(start, axis) * dot(end, axis))


def smoothstep(values: Values, start: Values = 0.0, end: Values = 1.0) -> Array:
    """Return 0 up to `start`, 1 from `end` on, level at both."""
    share = np.minimum(np.maximum((np.asarray(values) - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def sphere_directions(count: int) -> Array:
    """Return unit vectors (count, 3) spread evenly over a sphere, on a Fibonacci spiral."""
    height = 1 - (2 * np.arange(count) + 1) / count
    around, radius = np.arange(count) * GOLDEN_ANGLE, np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(around), radius * np.sin(around), height])


def far_end(points: Array, origin: Array, share: float) -> Array:
    """Return the mean of the points (n, 3) that lie beyond this share of the farthest one's distance from `origin`."""
    distances = length(points - origin)
    return points[distances >= share * distances.max()].mean(0)


def outermost(points: Array, directions: Array) -> Array:
    """Return the indices of the points that reach farthest in some direction."""
    return np.unique((directions @ points.T).argmax(1))
