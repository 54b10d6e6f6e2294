"""The gait on every frame of a clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import Array
from ..math.curves import at
from .cycle import Cycle


@dataclass(frozen=True, eq=False)
class GaitSchedule:
    """`Cycle` and its `Gait` as arrays with a first axis of frames. Between two gaits the values are blended."""

    seconds: Array
    stride: Array
    step_height: Array
    skew: Array
    crouch: Array
    on_toes: Array  # 0 to 1
    hopping: Array  # 0 to 1: left and right land together
    alternating: Array  # 0 to 1: left and right land half a cycle apart
    phases: Array  # (frames, legs) unwrapped, so that they change the short way round
    duties: Array  # (frames, legs)
    centres: Array  # (frames, legs)
    mix: Array  # (frames, weights)

    @staticmethod
    def blended(cycles: Sequence[Cycle], places: Array) -> GaitSchedule:
        """Return the schedule that is at a fractional index into `cycles` on each frame."""
        rows = [
            (c.seconds, c.stride, c.step_height, c.skew, g.crouch, g.on_toes, g.hops, g.offset == 0.5)
            for c, g in ((cycle, cycle.gait) for cycle in cycles)
        ]
        phases = np.array([cycle.phases for cycle in cycles])
        per_leg = (
            np.unwrap(phases, period=1, axis=0) if len(cycles) > 1 else phases,
            np.array([cycle.duties for cycle in cycles]),
            np.array([cycle.centres for cycle in cycles]),
            np.array([cycle.gait.mix for cycle in cycles]),
        )
        columns = [*np.array(rows, float).T, *per_leg]
        if len(cycles) == 1:
            return GaitSchedule(*(each.repeat(len(places), 0) for each in columns))
        return GaitSchedule(*(at(each, places) for each in columns))

    def lasting(self, frames: int) -> GaitSchedule:
        """Return it cut short, or with its last frame held."""
        rows = np.minimum(np.arange(frames), len(self.seconds) - 1)
        return GaitSchedule(*(each[rows] for each in vars(self).values()))

    @staticmethod
    def steady(cycle: Cycle, frames: int) -> GaitSchedule:
        return GaitSchedule.blended([cycle], np.zeros(frames))
