"""A body that has lifted one end off the ground balances against gravity, and no longer lies along the slope."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...math import Array, smoothstep
from ...math.filters import running_max, smooth
from ...plan.plan import Plan
from ...rig.character import Character
from ...settings import Settings
from ...styles.acts.model import ANKLE, Act
from ...styles.rhythm import Rhythm
from ...styles.take import TakeStyle
from ..trunk.height import ground_under_legs

# All tuned.
_RAISED = (0.15, 0.7)  # leg lengths. Over this range of its lower foot's height, a row stops following the ground
_SETTLING = 0.15  # seconds that finding its balance takes, so that a quick kick does not jolt the body
_MOST_DROP = 0.7  # share of that height that it may give up where the ground rises


class Balance(NamedTuple):
    """Each is (frames, legs)."""

    free: Array  # from 0 to 1, how far a leg has left its own ground for the level of those that stand
    rise: Array  # how much higher that puts it


class ActStyle(TakeStyle):
    """An act as a style, whose raised rows of legs are level with those that it stands on."""

    def __init__(self, character: Character, act: Act, plan: Plan) -> None:
        super().__init__(character, Settings(), act.bones, plan.fps, act.own_legs)
        self._act, self._plan = act, plan

    def bob(self, rhythm: Rhythm) -> Array:
        return self.balance(rhythm).rise @ self.character.backbone.across

    def balance(self, rhythm: Rhythm) -> Balance:
        character, act, plan, backbone = self.character, self._act, self._plan, self.character.backbone
        heights = act.feet[..., ANKLE][..., 2] - character.ankles[:, 2] / character.leg_length
        heights = -backbone.row_max(-heights.clip(0) * ~act.down)
        raised = smoothstep(heights, *_RAISED)
        floors = (plan.trajectory.homes[..., 2] + ground_under_legs(character, plan, rhythm)) @ backbone.across
        standing = 1 - raised
        level = (floors * standing).sum(1, keepdims=True) / np.maximum(standing.sum(1, keepdims=True), 1e-9)
        free = raised * standing.max(1, keepdims=True)  # in a flight there is nothing to balance on
        span = _SETTLING * plan.fps
        free = np.minimum(free, smooth(-running_max(-free, span), 2 * span))
        rise = np.maximum((level - floors) * free, -_MOST_DROP * heights * character.leg_length)
        rows = backbone.across.argmax(1)
        return Balance(free[:, rows], rise[:, rows])
