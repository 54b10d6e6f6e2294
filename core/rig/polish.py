"""What the user's layers add to a clip."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, inverse, rotate
from .animation import Animation


@dataclass(frozen=True, eq=False)
class Polish:
    """Turns and shifts of some bones on their parents, in the terms of `Animation.on_parents`."""

    parents: Array  # (all bones,)
    bones: Array  # (bones,)
    turns: Array  # (frames, bones, 3, 3)
    shifts: Array  # (frames, bones, 3)

    def on_frames(self, frames: Array) -> Polish:
        frames = np.clip(frames, 0, len(self.turns) - 1)
        return Polish(self.parents, self.bones, self.turns[frames], self.shifts[frames])

    def undoing(self) -> Polish:
        return Polish(self.parents, self.bones, inverse(self.turns), -self.shifts)

    def added_to(self, animation: Animation) -> Animation:
        turns, offsets = animation.on_parents(self.parents)
        turns[:, self.bones] = turns[:, self.bones] @ self.turns
        offsets[:, self.bones] += self.shifts
        level = np.flatnonzero(self.parents < 0)
        while len(level := np.flatnonzero(np.isin(self.parents, level))):
            above = self.parents[level]
            offsets[:, level] = offsets[:, above] + rotate(turns[:, above], offsets[:, level])
            turns[:, level] = turns[:, above] @ turns[:, level]
        return Animation(animation.fps, turns, offsets)
