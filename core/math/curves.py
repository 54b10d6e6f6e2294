"""Curves: look-ups along the first axis of an array, the cubic Bézier, and easing."""

from __future__ import annotations

import numpy as np

from .rotations import look_rotation
from .vectors import Array, Values, length


def at(values: Array, index: Values, column: Array | int | None = None) -> Array:
    """Return rows at fractional indices, held at the ends. `column` picks along the second axis."""
    index = np.minimum(np.maximum(index, 0), len(values) - 1)
    low = np.minimum(np.asarray(index).astype(int), max(len(values) - 2, 0))
    high = np.minimum(low + 1, len(values) - 1)
    first, second = (values[low], values[high]) if column is None else (values[low, column], values[high, column])
    share = (index - low).reshape(low.shape + (1,) * (first.ndim - low.ndim))
    return first + (second - first) * share


def rotations_at(rotations: Array, index: Values, column: Array | int | None = None) -> Array:
    mixed = at(rotations, index, column)
    return look_rotation(mixed[..., 0], mixed[..., 2])


def index_of(rising: Array, values: Values) -> Array:
    """Return the fractional index at which an array that never falls reaches each value."""
    return np.asarray(np.interp(values, rising, np.arange(len(rising))))


def running_sum(steps: Array) -> Array:
    return np.concatenate([[0.0], np.cumsum(steps)])


def arc_lengths(points: Array) -> Array:
    return running_sum(length(np.diff(points, axis=0)))


def fill_gaps(values: Array) -> Array:
    """Return a 1-D array with each run of NaN bridged by a straight line; zeros if it is all NaN."""
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) else np.zeros(len(values))


def bearings(vectors: Array, shortest: float) -> Array:
    """Return the unwrapped angle about Z of each vector, bridging those too short to have one."""
    known = length(vectors[:, :2]) > shortest
    angles = np.full(len(vectors), np.nan)
    angles[known] = np.unwrap(np.arctan2(vectors[known, 1], vectors[known, 0]))
    return fill_gaps(angles)


def bezier(start: Array, controls: Array, end: Array, share: Values) -> Array:
    """Return points (..., 3) at parameter `share`, from 0 to 1. `controls` (..., 2, 3) are the inner points."""
    t = np.asarray(share)[..., None]
    s = 1 - t
    return s * s * (s * start + 3 * t * controls[..., 0, :]) + t * t * (3 * s * controls[..., 1, :] + t * end)


def bump(share: Values, rise: Values = 1.0, fall: Values = 1.0) -> Array:
    """Return a curve that is 0 at shares 0 and 1 and peaks at 1. It leaves and meets 0 with these powers."""
    peak = rise / (rise + fall)
    return np.asarray((share / peak) ** rise * ((1 - share) / (1 - peak)) ** fall)


def soft_limit(values: Values, limit: Values) -> Array:
    """Return values that are nearly unchanged while small, and ease toward plus or minus `limit`."""
    return np.asarray(values * limit / np.sqrt(np.sqrt((values**2) ** 2 + (limit**2) ** 2 + 1e-100)))


def ease_in(values: Values, span: float) -> Array:
    """Return the integral of a smoothstep over `span`: 0 up to 0, and `values - span / 2` from `span` on."""
    share = np.clip(values / span, 0, 1)
    return span * share**3 * (1 - share / 2) + np.maximum(values - span, 0)


def through_keys(times: Values, moments: Array, values: Array, rates: Array | None = None) -> Array:
    """Return a cubic Hermite curve through values (keys, ...) at rising moments (keys,), held past the ends.

    Without `rates` it starts and ends at rest and never overshoots a key, like Blender's auto clamped handles.
    """
    values, spans = np.asarray(values, float), np.diff(moments).reshape(-1, *[1] * (np.ndim(values) - 1))
    if rates is None:
        slopes, rates = np.diff(values, axis=0) / spans, np.zeros(values.shape)
        both = slopes[:-1] * slopes[1:]
        np.divide(2 * both, slopes[:-1] + slopes[1:], out=rates[1:-1], where=both > 0)
    place = index_of(moments, times)
    key = np.minimum(place.astype(int), len(moments) - 2)
    t = np.reshape(place - key, np.shape(key) + (1,) * (values.ndim - 1))
    bends = spans[key] * t * (1 - t) * ((1 - t) * rates[key] - t * rates[key + 1])
    return np.asarray(values[key] + (values[key + 1] - values[key]) * t * t * (3 - 2 * t) + bends)
