"""Cut the tree into a trunk and the branches that leave it: legs, arms, tails, ears and the rest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ...math import TINY, Array, length, path_length, unit
from .symmetry import Mirror
from .tree import TOP, Tree, distance_to_segment


@dataclass(frozen=True, eq=False)
class Branch:
    chain: tuple[int, ...]  # its main line, without fingers, spare toes and side-hung twist bones
    joints: Array  # (bones + 1, 3) world space
    length: float
    low: float  # world height of its lowest point
    across: float  # how far to one side it lies; zero on the middle line

    @property
    def drop(self) -> float:
        return float(self.joints[0, 2] - self.low)

    @property
    def height(self) -> float:
        return float(self.joints[:, 2].max() - self.low)

    @property
    def spread(self) -> float:
        """Level distance from its first joint to its tip."""
        return float(np.linalg.norm((self.joints[-1] - self.joints[0])[:2]))


def find_branches(tree: Tree, mirror: Mirror) -> list[Branch]:
    trunk = _trunk(tree, mirror)
    tops = [bone for bone in tree.bones if bone not in trunk and tree.parents[bone] in trunk]
    branches = [make_branch(tree, mirror, main_line(tree, top)) for top in tops]
    sides, lengths = np.array([[branch.across, branch.length] for branch in branches]).reshape(-1, 2).T
    images = mirror.reflect(np.array([branch.joints[:2] for branch in branches]).reshape(-1, 2, 3))

    def only_strays(branch: Branch) -> bool:
        """A curled tail or a crooked head is off the middle line, but has no partner on the other side."""
        first, second = length(images - branch.joints[:2]).T / (branch.length + TINY)
        alike = (first < 0.1) & ((second < 0.02) | (np.abs(lengths - branch.length) < 0.25 * branch.length))
        paired = (alike & (sides * branch.across < 0)).any()
        return not paired and abs(float(mirror.across(branch.joints[0]))) < 0.02 * tree.size

    return [replace(branch, across=0.0) if only_strays(branch) else branch for branch in branches]


def make_branch(tree: Tree, mirror: Mirror, chain: list[int] | tuple[int, ...]) -> Branch:
    joints = tree.joints(chain)
    if len(tree.children[chain[-1]]) > 0:
        joints[-1] = np.mean([tree.ends[tree.tips[child]] for child in tree.children[chain[-1]]], axis=0)
    size = path_length(joints)
    across = float(mirror.across(joints).mean())
    low = float(tree.points_of(tree.family(chain[0]))[:, 2].min())
    return Branch(tuple(chain), joints, size, low, across if abs(across) > 0.025 * size else 0.0)


def main_line(tree: Tree, top: int) -> list[int]:
    """Follow a limb to its end, or to where it fans out into fingers or toes."""
    chain = [top]
    while children := tree.children[chain[-1]]:
        bone = chain[-1]
        children = without_twists(tree, bone)
        spans = {child: float(length(tree.ends[tree.tips[child]] - tree.heads[bone])) for child in children}
        ways = {child: tree.gap(bone, child) + tree.reaches[child] + spans[child] for child in children}
        digits = [child for child in children if ways[child] > 0.7 * max(ways.values())]
        tips = tree.ends[[tree.tips[digit] for digit in digits]]
        aims = unit((tips - tree.heads[bone]) * (1, 1, 0))
        if len(digits) < 2 or (len(digits) == 2 and aims[0] @ aims[1] < 0):  # a toe and a heel
            chain.append(max(ways, key=ways.__getitem__))
            continue
        stem = path_length(tree.heads[chain])
        knuckles = np.mean([tree.gap(bone, digit) for digit in digits])
        if len(chain) > 2 and knuckles < 0.25 * stem:
            break
        # The toes hang straight from the shank, so the middle one serves as the foot.
        chain.append(digits[int(length(tips - tips.mean(0)).argmin())])
    return chain


def without_twists(tree: Tree, bone: int) -> list[int]:
    """A bone's children, less those that only lie along it on the way to another."""
    children = tree.children[bone]
    if not 1 < len(children) < 12:
        return children
    start, ends = tree.heads[bone], tree.heads[children]
    spans = length(ends - start)

    def lies_along(child: int) -> bool:
        misses = distance_to_segment(tree.heads[tree.family(child)][:, None], start, ends).max(0)
        return bool(((tree.gap(bone, child) < 0.95 * spans) & (misses < 0.1 * spans)).any())

    return [child for child in children if not lies_along(child)]


def _trunk(tree: Tree, mirror: Mirror) -> set[int]:
    """The bones where the body forks into limbs, and all above them."""
    trunk = {TOP}
    for bone in tree.bones:
        if tree.parents[bone] == TOP and len(tree.children[TOP]) == 1:
            trunk.add(bone)
        elif len(tree.children[bone]) > 1:
            line = tree.line(bone)
            stem = [above for above in line if above not in trunk]
            if _forks_into_limbs(tree, mirror, stem, line):
                trunk.update(stem)
    return trunk


def _forks_into_limbs(tree: Tree, mirror: Mirror, stem: list[int], line: list[int]) -> bool:
    """Whether the last bone of `stem` is part of the trunk, rather than a hand, a foot or a joint with helpers."""
    bone = stem[-1]
    children = sorted(without_twists(tree, bone), key=lambda child: -tree.reaches[child])[:8]
    if len(children) < 2:
        return False
    above = path_length(tree.heads[stem])
    top = tree.heads[line, 2].max()
    for first, second in combinations(children, 2):
        starts, tips = tree.heads[[first, second]], tree.ends[[tree.tips[first], tree.tips[second]]]
        long, short = tree.reaches[first], tree.reaches[second]
        floor = tips[:, 2].min()
        if starts[:, 2].max() - floor < 0.3 * (top - floor) and long < 0.6 * (top - floor):
            continue  # toes
        size = long + tree.gap(bone, first)
        sides = mirror.across((starts + tips) / 2)
        opposite = sides[0] * sides[1] < 0 and np.abs(sides).min() > 0.03 * size
        elbows_match = length(mirror.reflect(tree.next_joint(first)) - tree.next_joint(second)) < 0.02 * size
        if opposite and (elbows_match or length(mirror.reflect(tips[0]) - tips[1]) < 0.25 * size):
            return True  # a left and a right
        lone_side = np.abs(sides).min() < 0.01 * size and np.abs(sides).max() > 0.06 * size
        if lone_side and short > 0.2 * long and abs(float(mirror.across(tree.heads[bone]))) < 0.01 * size:
            return True  # a limb with no partner, beside the neck or the tail
        if short < 0.4 * long:
            continue
        if np.abs(sides).max() < 0.03 * size:
            return True  # two long branches on the middle line: a tail and an odd leg, say
        level = abs(tips[0, 2] - tips[1, 2]) < 0.3 * long and length(tips[0] - tips[1]) > 0.15 * long
        hanging = starts[:, 2].min() - tips[:, 2].max() > 0.5 * max(top - floor, short)
        if level and short > 0.6 * long and (short > 1.5 * above or (hanging and short > 0.3 * above)):
            return True
    return False
