"""The footfall diagram's layout, in pixels from the bottom left of a viewport."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array

# In pixels, before interface scaling.
_PICK_RADIUS = 6.0  # how near the end of a bar the mouse must be
_ROW_HEIGHT = 18.0  # of one leg's row
_LABEL_WIDTH = 34.0  # room for the legs' names, left of the bars
_BARS_WIDTH = 320.0  # where the viewport is wide enough
_SIDE_MARGIN = 22.0  # kept free on the left and on the right
_BOTTOM_MARGIN = 33.0  # kept free under the last row

_TALLEST = 0.16  # share of the viewport's height; with many legs the rows get thinner
_MOST_CYCLES = 10  # cycles of a route that are shown at one time


@dataclass(frozen=True)
class Diagram:
    """One row for each leg, the first on top. A row's width is one cycle, or a stretch of a route."""

    left: float
    bottom: float
    width: float
    row: float
    legs: int
    scale: float

    @staticmethod
    def fitted(legs: int, left: float, right: float, height: float, scale: float) -> Diagram:
        """Return a diagram beside the sidebar, clear of Blender's redo panel, which opens on the left."""
        end = right - _SIDE_MARGIN * scale
        width = min(_BARS_WIDTH * scale, end - left - (_SIDE_MARGIN + _LABEL_WIDTH) * scale)
        row = min(_ROW_HEIGHT * scale, _TALLEST * height / legs)
        return Diagram(end - width, _BOTTOM_MARGIN * scale, width, row, legs, scale)

    @property
    def top(self) -> float:
        return self.bottom + self.row * self.legs

    @property
    def label_left(self) -> float:
        return self.left - _LABEL_WIDTH * self.scale

    def x_of(self, share: float) -> float:
        return self.left + share * self.width

    def y_of(self, leg: int) -> float:
        """Return the bottom of a leg's row."""
        return self.top - (leg + 1) * self.row

    def grab(self, x: float, y: float, phases: Array, duties: Array) -> tuple[int, bool] | None:
        """Return the leg whose bar is under the mouse, and whether that is the bar's end."""
        near = _PICK_RADIUS * self.scale
        if not (self.bottom < y <= self.top and self.left - near <= x <= self.left + self.width + near):
            return None
        leg = min(int((self.top - y) / self.row), self.legs - 1)
        since_landing = ((x - self.left) / self.width - phases[leg]) % 1
        if abs((since_landing - duties[leg] + 0.5) % 1 - 0.5) * self.width <= near:
            return leg, True
        return (leg, False) if since_landing < duties[leg] else None


def bar_spans(phase: float, duty: float) -> list[tuple[float, float]]:
    """Return the shares of the cycle in which a foot is down. A bar that runs off the end comes back at the start."""
    end = phase + duty
    return [(phase, end)] if end <= 1 else [(phase, 1.0), (0.0, end - 1)]


def route_window(seconds: float, cycle: float, now: float) -> tuple[float, float]:
    """Return the seconds that the diagram shows of a route: all of a short one, and of a long one those around now."""
    width = min(seconds, _MOST_CYCLES * cycle)
    start = min(max(now - width / 2, 0.0), seconds - width)
    return start, start + width


def stance_spans(lands: Array, lifts: Array, start: float, end: float) -> list[tuple[float, float]]:
    """Return the shares of that window in which a foot is down."""
    shares = ((np.stack([lands, lifts], -1) - start) / (end - start)).clip(0, 1)
    return [(first, last) for first, last in shares.tolist() if last > first]
