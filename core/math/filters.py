"""Filters along the first axis of an array. Past the ends it is held, or on a loop it wraps and so loops exactly."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .vectors import Array, Values

_SHORT = 64  # rows; up to here one matrix product is quicker than running sums
_RINGING = 9  # time constants, after which a spring has forgotten the other end of its clip
_NARROWEST = 2.5  # frames; a bell narrower than this has too few samples to smooth anything


def padded(values: Array, reach: int, loop: bool = False) -> Array:
    """Return the values with `reach` more rows at each end. A loop's last row is its first again."""
    return values[_rows(np.arange(-reach, len(values) + reach), len(values), loop)]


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
    """The frames of a clip. Spans are in gait cycles, and reach that far to each side of a frame."""

    frames: int
    fps: float
    period: float  # seconds in a gait cycle
    loop: bool

    @property
    def times(self) -> Array:
        return np.arange(self.frames) / self.fps

    def padded(self, values: Array, reach: int) -> Array:
        return padded(values, reach, self.loop)

    def mean(self, values: Array, span: float) -> Array:
        """Return the running mean."""
        reach = max(1, round(span * self.period * self.fps))
        longer = self.padded(values, reach)
        areas = np.cumsum(longer, 0) - longer / 2
        return (areas[2 * reach :] - areas[: -2 * reach]) / (2 * reach)

    def smooth(self, values: Array, span: float) -> Array:
        return smooth(values, self._radius(span), self.loop)

    def envelope(self, values: Array, span: float) -> Array:
        """Return a smooth signal that is nowhere below `values`, and level between their peaks."""
        return self.smooth(running_max(values, math.ceil(self._radius(span)) - 1, self.loop), span)

    def cover(self, values: Array, span: float) -> Array:
        """Return a smooth signal that is nowhere below `values`, and follows them into their troughs."""
        mean = self.smooth(values, span)
        return mean + self.envelope(np.maximum(values - mean, 0), span)

    def smooth_between(self, values: Array, fixed: Array, span: float) -> Array:
        """Return values (frames, n, m) smoothed except on the `fixed` frames (frames, n), which they join smoothly."""
        radius = span * self.period * self.fps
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
        when = np.subtract.outer(np.arange(self.frames), np.asarray(span) * self.period * self.fps)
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

    def _radius(self, span: float) -> float:
        return max(span * self.period * self.fps, _NARROWEST)


def _rows(rows: Array, count: int, loop: bool) -> Array:
    return rows % (count - 1) if loop else np.minimum(np.maximum(rows, 0), count - 1)


def _convolved(values: Array, radius: float, loop: bool) -> Array:
    """Return the bell is 1 + cosine. Each term is a difference of running sums, so a wide bell costs no more."""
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
