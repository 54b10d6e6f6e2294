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
    is_take = True

    def __init__(
        self, character: Character, settings: Settings, walked: Animation, trajectory: tuple[Array, Array], loop: bool
    ) -> None:
        """`trajectory` is the positions and rotations that the animation is taken to travel along."""
        super().__init__(character, settings)
        self.idle_seconds = walked.seconds
        moves = local_moves(character, *in_creature_space(character, walked, *trajectory))
        moves = closed_moves(moves) if loop else moves
        turns, heads = posed(character.parents, character.posture.heads / character.leg_length, moves)
        self._pose = BasePose.of(turns, heads * character.leg_length, moves, has_legs=True)

    def base_pose(self, rhythm: Rhythm) -> BasePose:
        return self._pose

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        return posed_reach(self.character, self._pose)

    def bob(self, rhythm: Rhythm) -> Array:
        return np.zeros((rhythm.time.frames, 1))

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        return vaulting
