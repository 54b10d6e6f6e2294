"""Bend a line that is walked to a timetable, so that the body passes others and is still at each mark on its frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math import Array, length, smoothstep
from ...math.curves import arc_lengths, at, index_of
from ...math.filters import smooth
from ..ways.bodies import direction, in_space, on_map
from ..ways.finding import evenly
from ..ways.survey import CELL, Survey
from .passages import Passage, gaps_to
from .throng import COMFORT

# All tuned. Lengths are in leg lengths.
_OFFSETS = np.arange(0.25, 4.1, 0.25)  # that are tried, to each side
_RAMP = (1.5, 2.5)  # over which a detour leaves the line, and more for each unit of its offset
_AT_MARK = 1.5  # from a mark or an end, within which it comes back
_GAIN = 0.05  # of room, that a detour must make if it cannot make enough


def detour(
    line: Array, pins: Array, passage: Passage, others: Sequence[Passage], survey: Survey | None
) -> Array | None:
    """Return the line (points, 3) bent round the first meeting, or None if that is no help. It keeps its `pins`."""
    body, size = passage.body, passage.body.leg_length
    frames = passage.first + np.arange(len(passage.points))
    gaps = gaps_to(passage, others, frames).min(axis=0, initial=np.inf)
    line = evenly(line, CELL * size)
    along, gone = arc_lengths(line * (1, 1, 0)), arc_lengths(passage.points * (1, 1, 0))
    fixed = np.array([0, along[-1], *(along[length((line - pin)[:, :2]).argmin()] for pin in pins)])
    free = smoothstep(np.abs(along[:, None] - fixed).min(axis=1), 0, _AT_MARK * size)
    close = np.flatnonzero((gaps < COMFORT * size / 2) & (np.interp(gone, along, free) > 0))
    if not len(close):
        return None
    close = close[gone[close] < gone[close[0]] + 2 * body.length]
    low, high = gone[close[0]] - body.length / 2, gone[close[-1]] + body.length / 2
    left, rows = 1j * direction(on_map(smooth(np.gradient(line, axis=0), 4))), index_of(along, gone)
    near = (gone > low - 2 * body.length) & (gone < high + 2 * body.length)
    best, most = None, gaps[near].min() + _GAIN * size
    for offset in np.outer(_OFFSETS * size, (-1, 1)).ravel():
        ramp = _RAMP[0] * size + _RAMP[1] * abs(offset)
        leaves, rejoins = fixed[fixed < low].max(initial=low - ramp), fixed[fixed > high].min(initial=high + ramp)
        aside = offset * free * smoothstep(along, leaves, low) * smoothstep(along, rejoins, high)
        points = passage.points + at(in_space(left * aside, 0.0), rows)
        tried = Passage(body, points, passage.headings + np.arctan(at(np.gradient(aside, along), rows)), passage.first)
        if survey:
            before, after = (survey.room_at(on_map(each), each[:, 2]) for each in (passage.points, points))
            if (after < np.minimum(before, body.radius) - survey.cell / 2).any():
                continue
        if (room := gaps_to(tried, others, frames[near]).min()) > most:
            best, most = line + in_space(left * aside, 0.0), room
        if most >= COMFORT * size:
            break
    return best
