"""Which bones make the trunk, and how each follows the rows of legs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..gait.lanes import pairs
from ..math import Array
from ..rig.character import Character


@dataclass(frozen=True, eq=False)
class Backbone:
    rows: list[list[int]]
    across: Array  # (legs, rows) averages a value per leg into a value per row
    opposed: Array  # (legs, rows) left minus right, halved
    level: bool  # the legs stand in one row, so they do not pitch the trunk
    bones: list[int]  # those that carry legs, parents first
    follow: Array  # (rows, bones) how much of each row's own sway a bone takes
    slopes: Array  # (rows, bones) fits each bone's direction to the rows' positions
    places: Array  # (bones,) -1 at the hindmost legs, 1 at the foremost
    torso: list[int]  # spine bones above those
    rises: Array  # (torso,) up to 1 at the chest

    def worst(self, values: Array) -> Array:
        """The greater of each row's values: (frames, legs) to (frames, rows)."""
        return np.maximum(values[:, [row[0] for row in self.rows]], values[:, [row[-1] for row in self.rows]])


def backbone_of(character: Character, bends: bool) -> Backbone:
    derived = character.figure.derived
    if (Backbone, bends) not in derived:
        derived[Backbone, bends] = _backbone(character, bends)
    return derived[Backbone, bends]


def _backbone(character: Character, bends: bool) -> Backbone:
    skeleton, anatomy, heads = character.skeleton, character.anatomy, character.figure.posture.heads
    rows = pairs(character.sides)
    across = np.zeros((len(character.sides), len(rows)))
    for place, row in enumerate(rows):
        across[row, place] = 1 / len(row)
    feet_x, hips_x = character.homes[:, 0] @ across, character.hips[:, 0] @ across

    body = skeleton.index[anatomy.body]
    spine = [skeleton.index[name] for name in anatomy.spine]
    above_legs: dict[int, set[int]] = {}
    for leg, side in zip(character.figure.legs, character.sides.tolist(), strict=True):
        bone = leg.bones[0]
        while (bone := character.figure.parents[bone]) >= 0 and bone != body:
            above_legs.setdefault(bone, set()).add(side)
    carrying = sorted({body, *(bone for bone, sides in above_legs.items() if bone in spine or {-1, 1} <= sides)})
    flexible = bends and len(carrying) > 1 and np.ptp(hips_x) > 0.4 * character.leg_length
    bones = carrying if flexible else [body]
    torso = [bone for bone in spine if bone not in above_legs and bone != body] if bends else []

    middles = np.array([_middle(character, bone, bones) for bone in bones])
    if flexible:
        apart = (hips_x[:, None] - np.clip(middles, hips_x.min(), hips_x.max())) / (np.ptp(hips_x) / (len(rows) - 1))
        follow, near = np.exp(-3 * apart**2) + 1e-12, np.exp(-(apart**2)) + 1e-12
    else:
        follow = near = np.ones((len(rows), 1))
    near = near / near.sum(0)
    offsets = feet_x[:, None] - feet_x @ near
    slopes = near * offsets / np.maximum((near * offsets**2).sum(0), 1e-12 * character.leg_length**2)
    places = np.clip((middles - hips_x.mean()) / max(np.ptp(hips_x) / 2, 1e-9), -1, 1) * flexible

    heights = np.cumsum(np.ones(len(torso)) + [0.2 * (heads[bone, 2] > heads[body, 2]) for bone in torso])
    return Backbone(
        rows=rows,
        across=across,
        opposed=across * character.sides[:, None] * (across < 1),
        level=bool(np.ptp(feet_x) < 0.25 * character.leg_length),
        bones=bones,
        follow=follow / follow.sum(0),
        slopes=slopes,
        places=places,
        torso=torso,
        rises=heights / heights.max(initial=1),
    )


def _middle(character: Character, bone: int, bones: list[int]) -> float:
    """How far forward the middle of a trunk bone is."""
    heads = character.figure.posture.heads
    onward = [child for child in character.skeleton.children[bone] if child in bones]
    return float(heads[[bone, *onward], 0].mean())
