"""Cut the tree into a trunk and the branches that leave it: legs, arms, tails, ears and the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ...math import TINY, Array, length, path_length, unit
from .names import named_side
from .symmetry import ON_PLANE, Mirror
from .tree import TOP, Tree, distance_to_segment

# All tuned.
OFF_MIDDLE = 0.025  # chain lengths from the middle line, from which a chain has a side
_TWIN_SOCKET = 0.1  # chain lengths that a twin's first joint may be from the mirror image
_TWIN_JOINT = 0.02  # chain lengths that its second joint may be from the mirror image
_TWIN_LENGTH = 0.25  # chain lengths by which twins may differ in length, or at their tips
_DIGIT = 0.7  # a chain beside the longest way on from a joint is a digit if it has this share of its length
_KNUCKLES = 0.25  # share of the limb so far; digits that start nearer fan out from a hand or a foot
_LONGEST_DIGIT = 0.8  # share of the limb so far; longer chains are no digits
_RISING = 0.5  # the sine of a slope from which a chain counts as going up or down
_MOST_BESIDE = 12  # among this many siblings, none is taken for a twist bone
_SHORT_OF_NEXT = 0.95  # a twist bone starts within this share of the way to the next joint
_ALONG = 0.1  # share of that way, within which a point lies on it
_HUB = 0.04  # share of the creature's size; bones that start this near to each other fan out from one spot
_FEWEST_SPOKES = 6  # of like length, that do so
_MOST_COMPARED = 8  # only this many of a bone's longest children are compared as limbs
_TOE_HEIGHT = 0.3  # toes start below this share of the height of all that carries them
_TOE_LENGTH = 0.6  # toes are shorter than this share of that height
_CENTRED = 0.01  # chain lengths; anything nearer to the middle line is on it
_ASIDE = 0.03  # chain lengths; anything farther from the middle line is to one side
_FAR_ASIDE = 0.06  # chain lengths; a limb with no partner must be this far to the side
_WELL_ASIDE = 0.2  # chain lengths; a chain this far out that is named for a side needs no partner
_LONE_LIMB = 0.2  # share of the longer chain at a fork that a limb with no partner must have
_SECOND_LIMB = 0.4  # the same for a second branch on the middle line
_EQUAL_LIMB = 0.6  # the same for a second leg on one side
_LEVEL = 0.3  # chain lengths; the ends of two legs on one side differ by less in height
_APART = 0.15  # chain lengths; those ends are at least this far apart
_HANGING = 0.5  # two legs hang if they drop by this share of the height of all that carries them
_LONG_ON_STEM = 1.5  # two legs are this many times as long as the bones from the trunk to their fork
_HANGING_ON_STEM = 0.3  # the same for two legs that hang
_THIGH = 0.3  # a bone that is this much of the way down a limb is part of it, whatever else hangs from it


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

    def from_bone(self, tree: Tree, bone: int) -> Branch:
        """Return the rest of the branch, from one of its bones on."""
        place = self.chain.index(bone)
        joints = self.joints[place:]
        return Branch(self.chain[place:], joints, path_length(joints), tree.lowest(bone), self.across)


def find_branches(tree: Tree, mirror: Mirror) -> list[Branch]:
    trunk = _trunk(tree, mirror)
    tops = [bone for bone in tree.bones if bone not in trunk and tree.parents[bone] in trunk]
    branches = [make_branch(tree, mirror, main_line(tree, top)) for top in tops]
    sides, lengths = np.array([[branch.across, branch.length] for branch in branches]).reshape(-1, 2).T
    images = mirror.reflect(np.array([branch.joints[:2] for branch in branches]).reshape(-1, 2, 3))

    def only_strays(branch: Branch) -> bool:
        """A curled tail or a crooked head is off the middle line, but has no partner on the other side."""
        if abs(float(mirror.across(branch.joints[0]))) >= ON_PLANE * tree.size:
            return False
        if named_side(tree.names[branch.chain[0]]) and abs(branch.across) > _WELL_ASIDE * branch.length:
            return False
        first, second = length(images - branch.joints[:2]).T / (branch.length + TINY)
        as_long = np.abs(lengths - branch.length) < _TWIN_LENGTH * branch.length
        return not ((first < _TWIN_SOCKET) & ((second < _TWIN_JOINT) | as_long) & (sides * branch.across < 0)).any()

    return [replace(branch, across=0.0) if only_strays(branch) else branch for branch in branches]


def make_branch(tree: Tree, mirror: Mirror, chain: Sequence[int]) -> Branch:
    joints = tree.joints(chain)
    if tree.children[chain[-1]]:
        joints[-1] = np.mean([tree.ends[tree.tips[child]] for child in tree.children[chain[-1]]], axis=0)
    size, across = path_length(joints), float(mirror.across(joints).mean())
    return Branch(tuple(chain), joints, size, tree.lowest(chain[0]), across if abs(across) > OFF_MIDDLE * size else 0.0)


def main_line(tree: Tree, top: int) -> list[int]:
    """Follow a limb to its end, or to where it fans out into fingers or toes."""
    chain = [top]
    while tree.children[chain[-1]]:
        digits, stem = _ways_on(tree, chain), path_length(tree.heads[chain])
        tips = tree.ends[[tree.tips[digit] for digit in digits]]
        aims = unit((tips - tree.heads[chain[-1]]) * (1, 1, 0))
        if len(chain) > 2 and _is_hand(tree, chain[-1], stem):
            break
        if len(digits) < 2 or (len(digits) == 2 and aims[0] @ aims[1] < 0):  # a toe and a heel
            chain.append(digits[0])
        elif len(chain) > 2 and np.mean([tree.gap(chain[-1], digit) for digit in digits]) < _KNUCKLES * stem:
            break
        else:  # the toes hang straight from the shank, so the middle one serves as the foot
            chain.append(digits[int(length(tips - tips.mean(0)).argmin()) if len(digits) > 2 else 0])
    return chain


def _is_hand(tree: Tree, bone: int, stem: float) -> bool:
    """Return whether four or more short digits fan out from the end of a limb that is laid out level."""
    level = abs(unit(tree.heads[bone] - tree.heads[tree.parents[bone]])[2]) < _RISING
    sizes = np.array([tree.gap(bone, child) + tree.reaches[child] for child in tree.children[bone]])
    return bool(
        (sizes > _DIGIT * sizes.max()).sum() >= 4
        and sizes.max() < _LONGEST_DIGIT * stem
        and len(tree.skin_of([bone]))
        and level
    )


def _ways_on(tree: Tree, chain: list[int]) -> list[int]:
    """Return the children of a chain's last bone that could carry the limb on, the likeliest first."""
    bone, children = chain[-1], without_twists(tree, chain[-1])
    # A heel is a last bone only on a foot that has no toe. One with children of its own is the foot.
    children = [each for each in children if tree.children[each] or not tree.hinted([each], "heel")] or children
    if len(children) == 1:
        return children
    spans = {child: tree.ends[tree.tips[child]] - tree.heads[bone] for child in children}
    if unit(tree.heads[bone] - tree.heads[chain[0]])[2] < -_RISING:  # a limb that comes down does not go on upward
        children = [child for child in children if unit(spans[child])[2] < _RISING] or children
    gaps = {child: tree.gap(bone, child) for child in children}

    def way(child: int) -> float:
        """A limb goes on from the far end of the bone, and down; cloth and pistons start on the way there."""
        reach, depth = tree.reaches[child], max(float(tree.heads[bone, 2]) - tree.lowest(child), 0)
        on_tail = tree.tails_are_real and length(tree.skeleton.tails[bone] - tree.heads[child]) < _ALONG * gaps[child]
        return gaps[child] * (1 + bool(on_tail)) + min(gaps[child], reach) + reach + float(length(spans[child])) + depth

    ways = {child: way(child) for child in children}
    best, *others = sorted(children, key=lambda child: -ways[child])
    beside = [child for child in others if tree.gap(best, child) < max(tree.reaches[best] / 2, gaps[child])]
    return [best, *(child for child in beside if ways[child] > _DIGIT * ways[best])]


def without_twists(tree: Tree, bone: int) -> list[int]:
    """Return a bone's children, less those that only lie along it on the way to another."""
    children = tree.children[bone]
    if not 1 < len(children) < _MOST_BESIDE:
        return children
    start, ends = tree.heads[bone], tree.heads[children]
    spans = length(ends - start)

    def lies_along(child: int) -> bool:
        def within(bones: list[int]) -> Array:
            return np.asarray(distance_to_segment(tree.heads[bones][:, None], start, ends).max(0) < _ALONG * spans)

        near = (tree.gap(bone, child) < _SHORT_OF_NEXT * spans) & within([child])
        return bool(near.any() and (near & within(tree.family(child))).any())

    return [child for child in children if not lies_along(child)]


def _trunk(tree: Tree, mirror: Mirror) -> set[int]:
    """Return the bones where the body forks into limbs, and all above them."""
    trunk = {TOP, *hubless_spokes(tree)}
    for bone in tree.bones:
        if tree.parents[bone] == TOP and len(tree.children[TOP]) == 1:
            trunk.add(bone)
        elif len(tree.children[bone]) > 1 and bone not in trunk:
            stem = [above for above in tree.line(bone) if above not in trunk]
            children = sorted(without_twists(tree, bone), key=lambda child: -tree.reaches[child])[:_MOST_COMPARED]
            if not _is_inside_limb(tree, mirror, stem) and any(
                _are_limbs(tree, mirror, stem, *pair) for pair in combinations(children, 2)
            ):
                trunk.update(stem)
    return trunk


def hubless_spokes(tree: Tree) -> list[int]:
    """Return the first bones of limbs that fan out from one spot with no bone for the body, and so share its skin."""
    top = tree.bones[0]
    if not (len(tree.skin_of([top])) and tree.children[top]):
        return []
    near = [bone for bone in tree.bones if tree.gap(bone, top) < _HUB * tree.size and tree.children[bone]]
    spans = [max(tree.gap(bone, child) for child in tree.children[bone]) for bone in near]
    alike = len(near) >= _FEWEST_SPOKES and np.ptp(spans) < _TWIN_LENGTH * max(spans)
    return near if alike and all(tree.parents[bone] in (TOP, *near) for bone in near) else []


def _is_inside_limb(tree: Tree, mirror: Mirror, stem: list[int]) -> bool:
    """Return whether the stem lies to one side, and has come a good part of the way down by its next joint."""
    onward = _ways_on(tree, stem)[0]
    joints = tree.heads[[*stem, onward]]
    size = path_length(joints) + tree.reaches[onward]
    aside, top = np.abs(mirror.across(joints[-2:])).min() > _ASIDE * size, joints[:, 2].max()
    return bool(aside and top - joints[-1, 2] > _THIGH * max(top - tree.lowest(onward), size / 2))


def _are_limbs(tree: Tree, mirror: Mirror, stem: list[int], longer: int, shorter: int) -> bool:
    """Return whether two children of the stem's last bone are limbs of a trunk, rather than digits or helpers."""
    bone, top = stem[-1], tree.tops[stem[-1]]
    starts, tips = tree.heads[[longer, shorter]], tree.ends[[tree.tips[longer], tree.tips[shorter]]]
    long, short, floor = tree.reaches[longer], tree.reaches[shorter], tips[:, 2].min()
    if starts[:, 2].max() - floor < _TOE_HEIGHT * (top - floor) and long < _TOE_LENGTH * (top - floor):
        return False
    size = long + tree.gap(bone, longer) + TINY
    sides = mirror.across((starts + tips) / 2) / size
    inner, outer = np.sort(np.abs(sides))
    elbows_match = length(mirror.reflect(tree.next_joint(longer)) - tree.next_joint(shorter)) < _TWIN_JOINT * size
    tips_match = length(mirror.reflect(tips[0]) - tips[1]) < _TWIN_LENGTH * size
    if sides[0] * sides[1] < 0 and inner > _ASIDE and (elbows_match or tips_match):
        return True  # a left and a right
    centred = abs(float(mirror.across(tree.heads[bone]))) < _CENTRED * size
    if centred and inner < _CENTRED and outer > _FAR_ASIDE and short > _LONE_LIMB * long:
        return True  # a limb with no partner, beside the neck or the tail
    if outer < _ASIDE and short >= _SECOND_LIMB * long:
        return True  # two long branches on the middle line: a tail and an odd leg, say
    # Legs of one side, on a bone that carries them all.
    above = path_length(tree.heads[stem])
    level = abs(tips[0, 2] - tips[1, 2]) < _LEVEL * long and length(tips[0] - tips[1]) > _APART * long
    hanging = starts[:, 2].min() - tips[:, 2].max() > _HANGING * max(top - floor, short)
    outgrow = short > (_HANGING_ON_STEM if hanging else _LONG_ON_STEM) * above
    ground, height = tree.heads[tree.bones, 2].min(), np.ptp(tree.heads[tree.bones, 2])
    low = floor - ground < long + _TOE_HEIGHT * height  # unlike the claws of an arm that is held out
    return bool(low and level and short > _EQUAL_LIMB * long and outgrow)
