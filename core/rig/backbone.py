"""Which bones make the trunk, and how each follows the rows of legs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import Array
from .anatomy.model import Anatomy
from .leg_model import LegModel, leg_rows
from .posture import Posture

# All tuned.
_BENDING_LENGTH = 0.4  # leg lengths from the first hips to the last; a shorter trunk moves as one
_ONE_ROW = 0.25  # leg lengths; feet that stand closer than this from front to back do not pitch the trunk
_FOLLOW_SHARPNESS = 3.0  # a row's sway fades along the back this many times as fast as its slope does
_RISING_BONE = 0.2  # extra share of the twist that a torso bone above the pelvis takes


@dataclass(frozen=True, eq=False)
class Backbone:
    rows: list[list[int]]
    across: Array  # (legs, rows) averages a value per leg into a value per row
    opposed: Array  # (legs, rows) left minus right, halved
    one_row: bool  # the legs stand side by side, so they do not pitch the trunk
    bones: list[int]  # those that carry legs, parents first
    follow: Array  # (rows, bones) how much of each row's own sway a bone takes
    slopes: Array  # (rows, bones) fits each bone's direction to the rows' positions
    places: Array  # (bones,) -1 at the hindmost legs, 1 at the foremost
    torso: list[int]  # spine bones above those
    rises: Array  # (torso,) up to 1 at the chest

    def row_max(self, values: Array) -> Array:
        """Return the greater of each row's values: (frames, legs) to (frames, rows)."""
        return np.maximum(values[:, [row[0] for row in self.rows]], values[:, [row[-1] for row in self.rows]])


def measure_backbone(
    posture: Posture, anatomy: Anatomy, parents: list[int], legs: Sequence[LegModel], bends: bool
) -> Backbone:
    skeleton, heads = posture.skeleton, posture.heads
    sides, leg_length = np.array([leg.side for leg in legs]), np.mean([leg.length for leg in legs])
    rows = leg_rows(sides)
    across = np.zeros((len(legs), len(rows)))
    for place, row in enumerate(rows):
        across[row, place] = 1 / len(row)
    feet_x, hips_x = np.array([(leg.home[0], leg.hip[0]) for leg in legs]).T @ across

    body = skeleton.index[anatomy.body]
    spine = [skeleton.index[name] for name in anatomy.spine]
    above_legs: dict[int, set[int]] = {}
    for leg in legs:
        bone = leg.bones[0]
        while (bone := parents[bone]) >= 0 and bone != body:
            above_legs.setdefault(bone, set()).add(leg.side)
    carrying = sorted({body, *(bone for bone, under in above_legs.items() if bone in spine or {-1, 1} <= under)})
    flexible = bends and len(carrying) > 1 and np.ptp(hips_x) > _BENDING_LENGTH * leg_length
    bones = carrying if flexible else [body]
    torso = [bone for bone in spine if bone not in above_legs and bone != body] if bends else []

    middles = np.array([heads[[bone, *set(skeleton.children[bone]).intersection(bones)], 0].mean() for bone in bones])
    if flexible:
        apart = (hips_x[:, None] - np.clip(middles, hips_x.min(), hips_x.max())) / (np.ptp(hips_x) / (len(rows) - 1))
        follow, near = np.exp(-_FOLLOW_SHARPNESS * apart**2) + 1e-12, np.exp(-(apart**2)) + 1e-12
    else:
        follow = near = np.ones((len(rows), 1))
    near = near / near.sum(0)
    offsets = feet_x[:, None] - feet_x @ near
    heights = np.cumsum(1 + _RISING_BONE * (heads[torso, 2] > heads[body, 2]))
    return Backbone(
        rows=rows,
        across=across,
        opposed=across * sides[:, None] * (across < 1),
        one_row=bool(np.ptp(feet_x) < _ONE_ROW * leg_length),
        bones=bones,
        follow=follow / follow.sum(0),
        slopes=near * offsets / np.maximum((near * offsets**2).sum(0), 1e-12 * leg_length**2),
        places=np.clip((middles - hips_x.mean()) / max(np.ptp(hips_x) / 2, 1e-9), -1, 1) * flexible,
        torso=torso,
        rises=heights / heights.max(initial=1),
    )
