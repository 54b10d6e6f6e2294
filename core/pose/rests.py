"""Where a walk stands still, the idle takes over: the breath, which also shifts the weight and turns the head."""

from __future__ import annotations

import numpy as np

from ..math import Array, smoothstep
from ..math.curves import bump
from ..math.filters import Timeline

# All tuned.
_STANDING = 0.5  # of full activity
_BREATH_CYCLES = 3.5  # walk cycles in a breath, as in the idle
_SHORTEST_BREATH = 3.0  # seconds
_SHORTEST_REST = 1.3  # cycles at an end of the clip. Less is just the start or the stop, which must join the idle loop
_EASE = 0.15  # breaths, in which the first one builds up and the last dies away


def breath_at_rests(time: Timeline, activity: Array) -> Array:
    """Return `Rhythm.breath` for a clip that is no loop. Under way it rests on whole turns, which add nothing."""
    frames = (
        max(_BREATH_CYCLES * time.period, _SHORTEST_BREATH) * time.fps if activity.any() else time.period * time.fps
    )
    edges = np.flatnonzero(np.diff(activity < _STANDING, prepend=False, append=False)).reshape(-1, 2)
    breath = np.zeros(time.frames)
    for first, end in edges.tolist():
        count = end - first
        if (first == 0 or end == time.frames) and count < _SHORTEST_REST * time.period * time.fps and activity.any():
            continue
        share = np.linspace(0, 1, count)
        if breaths := round(count / frames):
            covered = np.cumsum(smoothstep(np.minimum(share, 1 - share) * breaths, 0, _EASE))
            breath[first:end] = 2 * np.pi * breaths * covered / covered[-1]
        else:  # no time for a whole breath: part of one, and back
            breath[first:end] = np.pi * count / frames * bump(share, 2, 2)
    return breath
