"""Stride, cadence and gait on every frame, following the speed smoothly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, length, smoothstep
from ...math.signals import at, index_of, smooth
from ..trajectory.passage import Passage
from ..walker import Walker

_RATIO = 1.3  # between the speeds at which a gait is chosen
_MOST_GAITS = 9
_SLOWEST_DUTY = 0.62


@dataclass(frozen=True, eq=False)
class Tempo:
    rates: Array  # (frames,) cycles a frame
    strides: Array  # (frames,) the longest stride that suits the speed
    phases: Array  # (frames, legs) touchdown, in cycles
    duties: Array  # (frames, legs)
    centres: Array  # (frames, legs)


def tempo_of(walker: Walker, passage: Passage) -> Tempo:
    cruise = walker.cycle
    cycle_frames = cruise.seconds * walker.fps
    speeds = smooth(length(np.gradient(passage.trajectory.homes, axis=0)).max(axis=1) * walker.fps, 0.8 * cycle_frames)
    top = int(np.clip(np.ceil(np.log(max(speeds.max() / cruise.speed, 1)) / np.log(_RATIO) - 0.1), 0, _MOST_GAITS))
    ladder = cruise.speed * _RATIO ** np.array([-3.0, -1.5, *range(top + 1)])
    cycles = [cruise if rung == 2 else walker.cycle_at(float(speed)) for rung, speed in enumerate(ladder)]
    rungs = index_of(ladder, speeds)

    def each(name: str) -> Array:
        return np.array([getattr(cycle, name) for cycle in cycles])

    # A change of gait takes a few cycles, or some leg would have to hurry.
    settled = smooth(rungs, 1.5 * cycle_frames)
    duties = at(each("duties"), settled)
    # No gait has a flight at a crawl.
    crawling = 1 - smoothstep(speeds / cruise.speed, 0.15, 0.7)[:, None]
    return Tempo(
        rates=1 / (np.minimum(at(each("seconds"), rungs), 1.15 * cruise.seconds) * walker.fps),
        strides=at(each("stride"), np.maximum(rungs, 2)),
        phases=at(np.unwrap(each("phases"), period=1, axis=0), settled),
        duties=duties + crawling * np.maximum(_SLOWEST_DUTY - duties, 0),
        centres=at(each("centres"), settled),
    )
