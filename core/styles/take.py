"""A clip played just as it is, frame for frame, so that the poser can plant its feet."""

from __future__ import annotations

import numpy as np

from ..analysis.joints import leg_pops
from ..math import DEGREE, Array, length
from ..math.filters import Timeline
from ..rig.animation import Animation
from ..rig.character import Character
from ..settings import Settings
from .base_pose import BasePose, ankles_of, posed_reach, straight_reach
from .example.tracks import closed_moves, in_creature_space, local_moves, posed
from .rhythm import Rhythm
from .style import Style

# All tuned.
UNSEEN_POP = 900 * DEGREE  # a second squared; a change in a bone's turn that nobody sees
_AT_KNEE = 0.4  # share of a kink in a foot's path that reaches the knee, since the limb solver eases the rest
_MOST_SLACK = 0.05  # share of its length by which a straight leg is shortened
_SLACK_SPAN = 0.1  # cycles on each side of a kink, for which it is
_RIDE_SMOOTHING = 0.15  # cycles over which a take's body comes down to its feet


class TakeStyle(Style):
    has_base_pose = True
    _longest: Array | float = np.inf  # (frames, legs) from hip to ankle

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
        return np.minimum(posed_reach(self.character, self._pose), self._longest)

    def keep_knees_bent(self, time: Timeline, ankles: Array) -> None:
        """Shorten each leg's reach so that its ankle can go here (frames, legs, 3), in creature space, with no pop.

        A leg that is a share `s` short of straight turns its bones by `1 / sqrt(2 s)` times any change in that share.
        """
        character, base = self.character, self._pose
        hips = base.heads[:, [leg.bones[0] for leg in character.legs]]
        straight = straight_reach(character, base)[0]
        stretch = (length(ankles - hips) - length(ankles_of(character, base.turns, base.heads) - hips)) / straight
        allowed = max(leg_pops(character, base.heads).max(initial=0), UNSEEN_POP / time.fps**2)
        kinks = _AT_KNEE * np.diff(time.padded(stretch, 1), 2, axis=0)
        slack = time.envelope(np.minimum((kinks / allowed) ** 2 / 2, _MOST_SLACK), _SLACK_SPAN)
        self._longest = np.where(character.has_knee, straight * (1 - slack), np.inf)

    def bob(self, rhythm: Rhythm) -> Array:
        return np.zeros((rhythm.time.frames, 1))

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        return -rhythm.time.cover(-vaulting, _RIDE_SMOOTHING) if self.is_take else vaulting
