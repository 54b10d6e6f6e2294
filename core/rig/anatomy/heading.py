"""Which end of the creature is the front. No one clue is always right, so they vote."""

from __future__ import annotations

import numpy as np

from ...math import Array, X, Y, length, unit
from .branches import Branch
from .names import named_side
from .symmetry import Mirror
from .tree import Tree

SURE = 0.5


def find_forward(tree: Tree, mirror: Mirror, legs: list[Branch], others: list[Branch]) -> tuple[Array, bool]:
    """A level unit vector in world space, and whether the clues agree on it."""
    along = mirror.along
    hips = np.array([leg.joints[0] for leg in legs])
    in_legs = {bone for leg in legs for bone in tree.family(leg.chain[0])}
    rest = [bone for bone in tree.bones if bone not in in_legs]
    leg_length = float(np.mean([leg.length for leg in legs]))
    trunk = np.ptp(tree.points_of(rest) @ along) if rest else 0.0
    scale = float(np.clip(0.5 * trunk, 0.4 * leg_length, leg_length))

    def ahead(points: Array) -> float:
        """-1 to 1: where these points lie from the middle of the hips."""
        return float(np.clip((points.mean(0) - hips.mean(0)) @ along / (0.5 * scale), -1, 1)) if len(points) else 0.0

    def named(part: str) -> float:
        return ahead(tree.heads[[bone for bone in tree.bones if tree.hinted([bone], part)]])

    tails = [branch for branch in others if not branch.across and len(branch.chain) >= 3]
    twigs = [branch.joints[0] for branch in others if branch.across]
    left = np.array([named_side(tree.names[bone]) for bone in tree.bones]) * mirror.across(tree.heads[tree.bones])
    carriers = [tree.line(leg.chain[0])[-2:][0] for leg in legs]
    pelvis = min(carriers, key=lambda bone: len(tree.line(bone)))

    clues = (
        2.5 * np.mean([_toes(tree, leg) @ along for leg in legs])
        + 0.3 * np.mean([_knee(leg) @ along for leg in legs]) * (len(legs) <= 2)
        # Faces have most of the detail, in bones and in vertices.
        + 1.0 * ahead(tree.skin_of(rest))
        + 0.8 * ahead(np.array(twigs))
        - 0.8 * (ahead(max(tails, key=lambda tail: tail.length).joints[-1:]) if tails else 0)
        # Hierarchies start at the pelvis.
        - 0.4 * ahead(tree.heads[[pelvis]]) * (len(set(carriers)) > 1)
        + 1.0 * (named("head") - named("tail"))
        + 0.8 * left.sum() / (np.abs(left).sum() + 0.01 * scale)
    )
    custom = 0.3 * along @ unit(0.1 * X - Y)  # Blender's creatures face -Y
    return along * (1 if clues + custom >= 0 else -1), bool(abs(clues) >= SURE)


def _toes(tree: Tree, leg: Branch) -> Array:
    """Which way a foot sticks out from its ankle: up to unit length, less for a sprawling leg."""
    low = np.flatnonzero(leg.joints[1:-1, 2] < leg.low + 0.3 * leg.drop) + 1
    if low.size:
        ankle = leg.joints[low[0]]
        sprawls = np.linalg.norm((ankle - leg.joints[0])[:2]) > 0.9 * leg.drop
        offset = (leg.joints[-1] - ankle) * (1, 1, 0)
        foot = tree.skin_of(tree.family(leg.chain[low[0] - 1]))
        foot = (foot[foot[:, 2] < leg.low + 0.1 * leg.drop] - ankle) @ unit(offset)
        if len(foot) and low.size > 1 and not sprawls:  # the last bone may be a heel or a spur, so weigh both overhangs
            offset = unit(offset) * (foot.max() + min(foot.min(), 0))
        return offset / max(float(length(offset)), 0.08 * leg.length) * (0.3 if sprawls else 1)
    points = tree.points_of(tree.family(leg.chain[0]))
    sole = points[points[:, 2] <= leg.low + 0.1 * leg.drop]
    # With no ankle, a slanted shin would be taken for a foot: compare the sole with the skin just above it.
    shin = points[(points[:, 2] > leg.low + 0.2 * leg.drop) & (points[:, 2] < leg.low + 0.6 * leg.drop)]
    plumb = length((leg.joints[-2] - leg.joints[0])[:2]) < 0.15 * leg.drop
    if len(leg.chain) > 1:
        shin = leg.joints[-2:-1]
    if not (tree.skinned and len(sole) and len(shin) and leg.spread < 0.9 * leg.drop and plumb):
        return np.zeros(3)
    offset = (sole.min(0) + sole.max(0) - shin.min(0) - shin.max(0)) / 2 * (1, 1, 0)
    return offset / max(float(length(offset)), 0.15 * leg.length)


def _knee(leg: Branch) -> Array:
    if len(leg.chain) < 2:
        return np.zeros(3)
    bulge = leg.joints[1] - (leg.joints[0] + leg.joints[2]) / 2
    return bulge * (1, 1, 0) / max(float(length(bulge)), 0.05 * leg.length)
