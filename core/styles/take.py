"""A clip played just as it is, frame for frame, so that the poser can plant its feet."""

from __future__ import annotations

import numpy as np

from ..math import Array
from ..rig.animation import Animation
from ..rig.character import Character
from ..settings import Settings
from .base_pose import BasePose, posed_reach
from .example.tracks import closed_moves, in_creature_space, local_moves, posed
from .rhythm import Rhythm
from .style import Style


class TakeStyle(Style):
    has_base_pose = True
    slack = 0.0  # leg lengths of its reach that a leg keeps in hand

    def __init__(
        self, character: Character, settings: Settings, moves: Array, fps: float, has_legs: bool = True
    ) -> None:
        """`moves` are `Tracks.bones` on every frame."""
        super().__init__(character, settings)
        self.idle_seconds, self.is_take = (len(moves) - 1) / fps, has_legs
        turns, heads = posed(character.parents, character.posture.heads / character.leg_length, moves)
        self._pose = BasePose.of(turns, heads * character.leg_length, moves, has_legs)

    @staticmethod
    def of(
        character: Character, settings: Settings, walked: Animation, trajectory: tuple[Array, Array], loop: bool
    ) -> TakeStyle:
        """`trajectory` is the positions and rotations that the animation is taken to travel along."""
        moves = local_moves(character, *in_creature_space(character, walked, *trajectory))
        return TakeStyle(character, settings, closed_moves(moves) if loop else moves, walked.fps)

    def base_pose(self, rhythm: Rhythm) -> BasePose:
        return self._pose

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        if not self._pose.has_legs:
            return self.character.usable_reach
        return posed_reach(self.character, self._pose) - self.slack * self.character.leg_length

    def bob(self, rhythm: Rhythm) -> Array:
        return np.zeros((rhythm.time.frames, 1))

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        return vaulting
