"""Filters along the first axis of an array. Past the ends it is held, or on a loop it wraps and so loops exactly."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .vectors import Array, Values

_SHORT = 64  # rows; up to here one matrix product is quicker than several
_BLOCK = 32  # rows that one product smooths. Measured
_WIDE = 150  # rows each way, beyond which running sums are quicker than products. Measured
_RINGING = 9  # time constants, after which a spring has forgotten the other end of its clip
_RADIUS_STEP = 1.25  # between the radii that are blended where a span changes over time; tuned
_NARROWEST = 2.5  # frames; a bell narrower than this has too few samples to smooth anything


def padded(values: Array, reach: int, loop: bool = False) -> Array:
    """Return the values with `reach` more rows at each end. A loop's last row is its first again."""
    return values.take(_rows(np.arange(-reach, len(values) + reach), len(values), loop), 0)


def smooth(values: Array, radius: float, loop: bool = False) -> Array:
    """Return a bell-shaped average over `radius` rows each way."""
    if radius <= 1:
        return values
    if loop and len(values) <= _SHORT:
        return (_loop_smoothing(len(values), radius) @ values.reshape(len(values), -1)).reshape(values.shape)
    return _convolved(values, radius, loop)


def running_max(values: Array, radius: float, loop: bool = False) -> Array:
    """Return the largest value within `radius` rows each way."""
    reach = round(float(radius))
    values, width = padded(values, reach, loop), 1
    while width < 2 * reach + 1:
        step = min(width, 2 * reach + 1 - width)
        values, width = np.maximum(values[:-step], values[step:]), width + step
    return values


@dataclass(frozen=True)
class Timeline:
    """The frames of a clip. Spans are in gait cycles, and reach that far to each side of a frame.

    A span may differ from frame to frame.
    """

    frames: int
    fps: float
    period: float  # seconds in a gait cycle
    loop: bool
    slowness: Values = 1.0  # how many times `period` the cycle lasts on each frame

    @property
    def times(self) -> Array:
        return np.arange(self.frames) / self.fps

    def padded(self, values: Array, reach: int) -> Array:
        return padded(values, reach, self.loop)

    def cycles_in(self, seconds: float) -> Values:
        return seconds / (self.period * self.slowness)

    def mean(self, values: Array, span: Values) -> Array:
        """Return the running mean."""

        def within(radius: float) -> Array:
            reach = max(1, round(radius))
            longer = self.padded(values, reach)
            areas = np.cumsum(longer, 0) - longer / 2
            return (areas[2 * reach :] - areas[: -2 * reach]) / (2 * reach)

        return self._over(span, within)

    def smooth(self, values: Array, span: Values) -> Array:
        return self._over(span, lambda radius: smooth(values, max(radius, _NARROWEST), self.loop))

    def envelope(self, values: Array, span: Values) -> Array:
        """Return a smooth signal that is nowhere below `values`, and level between their peaks."""

        def within(radius: float) -> Array:
            radius = max(radius, _NARROWEST)
            return smooth(running_max(values, math.ceil(radius) - 1, self.loop), radius, self.loop)

        return self._over(span, within)

    def cover(self, values: Array, span: Values) -> Array:
        """Return a smooth signal that is nowhere below `values`, and follows them into their troughs."""
        mean = self.smooth(values, span)
        return mean + self.envelope(np.maximum(values - mean, 0), span)

    def smooth_between(self, values: Array, fixed: Array, span: float) -> Array:
        """Return values (frames, n, m) smoothed except on the `fixed` frames (frames, n), which they join smoothly."""
        return self._over(span, lambda radius: self._smooth_between(values, fixed, radius))

    def _smooth_between(self, values: Array, fixed: Array, radius: float) -> Array:
        once = smooth(values, radius, self.loop)
        result = 2 * once - smooth(once, radius, self.loop)  # giving back what a second pass takes keeps the peaks
        reach = math.ceil(2 * radius) + 1
        offsets, held = self.padded(values - result, reach), self.padded(fixed, reach)
        rows, (free, columns) = np.arange(len(held))[:, None], np.nonzero(~fixed)
        before = np.maximum.accumulate(np.where(held, rows, 1))[free + reach, columns]
        after = np.minimum.accumulate(np.where(held, rows, len(held) - 2)[::-1])[::-1][free + reach, columns]
        fading = np.minimum(2 * radius, after - before)[:, None]
        for edge, inward in ((before, -1), (after, 1)):
            offset = offsets[edge, columns]
            slope = (offset - offsets[edge + inward, columns]) * fading
            share = np.minimum(np.abs(free + reach - edge)[:, None] / fading, 1)
            result[free, columns] += (1 - share) ** 2 * (offset * (1 + 2 * share) + slope * share)
        return np.where(fixed[..., None], values, result)

    def delayed(self, values: Array, span: Values) -> Array:
        """Return a signal (frames,) as it was earlier. Spans (n,) give (frames, n)."""
        lags = np.multiply.outer(self.slowness * np.ones(self.frames), np.asarray(span) * self.period * self.fps)
        when = (np.arange(self.frames) - lags.T).T
        before = np.floor(when).astype(int)
        first, second = (values[_rows(rows, self.frames, self.loop)] for rows in (before, before + 1))
        return first + (second - first) * (when - before)

    def spring(self, values: Array, frequencies: Array, damping: float) -> Array:
        """Return where masses on springs are (frames, n, ...) that follow the values. Frequencies (n,) are in radians.

        Each harmonic is filtered alone, so a loop closes exactly. Otherwise the masses start at rest.
        """
        reach = 0 if self.loop else math.ceil(_RINGING * self.fps / (damping * frequencies.min()))
        longer = values[:-1] if self.loop else self.padded(values, reach)
        ratios = 2 * np.pi * np.fft.rfftfreq(len(longer), 1 / self.fps)[:, None] / frequencies
        gains = (1 / (1 - ratios**2 + 2j * damping * ratios)).reshape(*ratios.shape, *[1] * (values.ndim - 1))
        moved = np.fft.irfft(np.fft.rfft(longer, axis=0)[:, None] * gains, len(longer), axis=0)
        return moved[(reach + np.arange(self.frames)) % len(longer)]

    def rate(self, values: Array) -> Array:
        """Return the change per second."""
        longer = self.padded(values, 1)
        return (longer[2:] - longer[:-2]) * self.fps / 2

    def integral(self, values: Array) -> Array:
        """Return the running integral, less its mean over the surrounding cycle."""
        if self.loop:
            values = values - values[:-1].mean(0)
        areas = (np.cumsum(values, 0) - values / 2) / self.fps
        return areas - (areas[:-1].mean(0) if self.loop else self.mean(areas, 0.5))

    def on_frames(self, between: Array) -> Array:
        """Return values (frames - 1, ...) that lie between frames as values on them."""
        first, last = (between[-1:], between[:1]) if self.loop else (between[:1], between[-1:])
        longer = np.concatenate([first, between, last])
        return (longer[1:] + longer[:-1]) / 2

    def _over(self, span: Values, filtered: Callable[[float], Array]) -> Array:
        """Return what a filter gives for a radius in frames. Where that changes, the nearest two radii are blended."""
        radii = np.asarray(span * self.period * self.fps * self.slowness).ravel()
        if len(radii) == 1 or (radii == radii[0]).all():
            return filtered(float(radii[0]))
        steps = (np.log((radii + 1e-12) / (radii[0] + 1e-12)) / math.log(_RADIUS_STEP)).round(6)
        if not steps.any():
            return filtered(float(radii[0]))
        parts = (
            filtered(radii[0] * _RADIUS_STEP**step).T * np.maximum(1 - np.abs(steps - step), 0)
            for step in range(math.floor(steps.min()), math.ceil(steps.max()) + 1)
        )
        return np.asarray(sum(parts)).T


def _rows(rows: Array, count: int, loop: bool) -> Array:
    return rows % (count - 1) if loop else np.minimum(np.maximum(rows, 0), count - 1)


def _convolved(values: Array, radius: float, loop: bool) -> Array:
    """Return `smooth`, whose bell is 1 + cosine. It is one product for each block of rows."""
    reach = math.ceil(radius) - 1
    if reach > _WIDE:
        return _by_running_sums(values, radius, loop)
    band, count = _band(radius), len(values)
    rows = np.arange(-reach, count + reach + -count % _BLOCK)
    longer = (values.take(_rows(rows, count, loop), 0) - values[0]).reshape(len(rows), values[0].size)
    shape = len(rows[2 * reach :: _BLOCK]), band.shape[1], longer.shape[1]
    blocks: Array = np.ndarray(shape, longer.dtype, longer, 0, (_BLOCK * longer.strides[0], *longer.strides))
    return values[0] + (band @ blocks).reshape(shape[0] * _BLOCK, *values.shape[1:])[:count]


@lru_cache(maxsize=128)
def _band(radius: float) -> Array:
    """Return the weights (block, block + 2 * reach) that give a block of rows from those round it."""
    reach = math.ceil(radius) - 1
    bell, band = 1 + np.cos(np.pi / radius * np.arange(-reach, reach + 1)), np.zeros((_BLOCK, _BLOCK + 2 * reach + 1))
    band[:, : len(bell)] = bell / bell.sum()
    return band.ravel()[:-_BLOCK].reshape(_BLOCK, -1)  # Rows that are one shorter each begin one later.


def _by_running_sums(values: Array, radius: float, loop: bool) -> Array:
    """Return `smooth`. Each term of the bell is a difference of running sums, so a wide bell costs no more."""
    reach = math.ceil(radius) - 1
    longer = padded(values, reach, loop) - values[0]
    turns = np.exp(1j * np.pi / radius * np.arange(len(longer))).reshape(-1, *[1] * (values.ndim - 1))

    def window_sums(rows: Array) -> Array:
        sums = np.cumsum(rows, 0)
        return sums[2 * reach :] - (sums - rows)[: len(values)]

    total = window_sums(longer) + (window_sums(longer * turns) / turns[reach : reach + len(values)]).real
    return values[0] + total / (2 * reach + 1 + np.cos(np.pi / radius * np.arange(-reach, reach + 1)).sum())


@lru_cache(maxsize=64)
def _loop_smoothing(count: int, radius: float) -> Array:
    return _convolved(np.eye(count), radius, loop=True)
