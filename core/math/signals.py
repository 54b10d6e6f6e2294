"""Filters and look-ups along the first axis of an array."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .rotations import look_rotation
from .vectors import Array, Values, length


def at(values: Array, index: Values, column: Array | int | None = None) -> Array:
    """Rows at fractional indices, held at the ends. `column` picks along the second axis."""
    index = np.minimum(np.maximum(index, 0), len(values) - 1)
    low = np.minimum(np.asarray(index).astype(int), max(len(values) - 2, 0))
    high = np.minimum(low + 1, len(values) - 1)
    first, second = (values[low], values[high]) if column is None else (values[low, column], values[high, column])
    share = np.reshape(index - low, np.shape(low) + (1,) * (np.ndim(first) - np.ndim(low)))
    return first + (second - first) * share


def rotations_at(rotations: Array, index: Values, column: Array | int | None = None) -> Array:
    mixed = at(rotations, index, column)
    return look_rotation(mixed[..., 0], mixed[..., 2])


def index_of(rising: Array, values: Values) -> Array:
    """The fractional index at which an array that never falls reaches each value."""
    return np.asarray(np.interp(values, rising, np.arange(len(rising))))


def running_sum(steps: Array) -> Array:
    return np.concatenate([[0.0], np.cumsum(steps)])


def arc_lengths(points: Array) -> Array:
    return running_sum(length(np.diff(points, axis=0)))


def _windows(values: Array, radius: int) -> Array:
    held = np.concatenate([np.repeat(values[:1], radius, 0), values, np.repeat(values[-1:], radius, 0)])
    return sliding_window_view(held, 2 * radius + 1, axis=0)


def smooth(values: Array, radius: float) -> Array:
    """A bell-shaped average over `radius` rows each way. The end rows are taken to go on."""
    whole = int(np.ceil(radius))
    if radius <= 1:
        return values
    bell = 1 + np.cos(np.pi * np.clip(np.arange(-whole, whole + 1) / radius, -1, 1))
    return _windows(values, whole) @ (bell / bell.sum())


def widen(values: Array, radius: float) -> Array:
    """The largest value within `radius` rows each way."""
    return _windows(values, round(float(radius))).max(-1)


def fill_gaps(values: Array) -> Array:
    """A 1-D array with each run of NaN bridged by a straight line; zeros if it is all NaN."""
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) else np.zeros(len(values))


def bearings(vectors: Array, shortest: float) -> Array:
    """The unwrapped angle about Z of each vector, bridging those too short to have one."""
    known = length(vectors[:, :2]) > shortest
    angles = np.full(len(vectors), np.nan)
    angles[known] = np.unwrap(np.arctan2(vectors[known, 1], vectors[known, 0]))
    return fill_gaps(angles)


def ease_to(values: Array, end: float, braking: float) -> Array:
    """Rising values that slow evenly over their last `braking` units and stop at `end`.

    They get there when the plain values reach `end + braking`.
    """
    braking = max(min(braking, end), 1e-12)
    left = np.clip(end + braking - values, 0, None)
    return np.where(values < end - braking, values, end - left**2 / (4 * braking))
