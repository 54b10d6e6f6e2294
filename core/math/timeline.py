"""Filters along the frame axis. On a loop they wrap, so whatever they make loops exactly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .vectors import Array, Values

_SHORT = 64  # frames; up to here one matrix product is quicker than running sums


@dataclass(frozen=True)
class Timeline:
    """Spans are in gait cycles, and reach that far to each side of a frame."""

    frames: int
    fps: float
    period: float  # seconds in a gait cycle
    loop: bool

    def rows(self, frames: Array) -> Array:
        """Any frame numbers as rows of an array."""
        return frames % (self.frames - 1) if self.loop else np.minimum(np.maximum(frames, 0), self.frames - 1)

    def padded(self, values: Array, reach: int) -> Array:
        return values[_padding(self, reach)]

    def reach(self, span: float) -> int:
        return max(1, round(span * self.period * self.fps))

    def mean(self, values: Array, reach: int) -> Array:
        """The running mean over 2 * reach intervals."""
        padded = self.padded(values, reach)
        areas = np.cumsum(padded, 0) - padded / 2
        return (areas[2 * reach :] - areas[: -2 * reach]) / (2 * reach)

    def smooth(self, values: Array, span: float) -> Array:
        reach = self.reach(span / 2)
        if self.frames <= _SHORT:
            return (_smoothing(self, reach) @ values.reshape(self.frames, -1)).reshape(values.shape)
        return self.mean(self.mean(values, reach), reach)

    def highest(self, values: Array, reach: int) -> Array:
        values, width = self.padded(values, reach), 1
        while width < 2 * reach + 1:
            stride = min(width, 2 * reach + 1 - width)
            values, width = np.maximum(values[:-stride], values[stride:]), width + stride
        return values

    def envelope(self, values: Array, span: float) -> Array:
        """A smooth signal that is nowhere below `values`, and level between their peaks."""
        return self.smooth(self.highest(values, 2 * self.reach(span / 2)), span)

    def cover(self, values: Array, span: float) -> Array:
        """A smooth signal that is nowhere below `values`, and follows them into their troughs."""
        smooth = self.smooth(values, span)
        return smooth + self.envelope(np.maximum(values - smooth, 0), span)

    def delayed(self, values: Array, span: Values) -> Array:
        """A signal (frames,) as it was earlier. Spans (n,) give (frames, n)."""
        when = np.subtract.outer(np.arange(self.frames), np.asarray(span) * self.period * self.fps)
        before = np.floor(when).astype(int)
        share = when - before
        return values[self.rows(before)] * (1 - share) + values[self.rows(before + 1)] * share

    def rate(self, values: Array) -> Array:
        """Change per second."""
        padded = self.padded(values, 1)
        return (padded[2:] - padded[:-2]) * self.fps / 2

    def integral(self, values: Array) -> Array:
        """The running integral, less its mean over the surrounding cycle."""
        reach = self.reach(0.5)
        if self.loop:
            values = values - values[:-1].mean(0)
        areas = (np.cumsum(values, 0) - values / 2) / self.fps
        return areas - (areas[:-1].mean(0) if self.loop else self.mean(areas, reach))


@lru_cache(maxsize=32)
def _padding(time: Timeline, reach: int) -> Array:
    return time.rows(np.arange(-reach, time.frames + reach))


@lru_cache(maxsize=32)
def _smoothing(time: Timeline, reach: int) -> Array:
    return time.mean(time.mean(np.eye(time.frames), reach), reach)
