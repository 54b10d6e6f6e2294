"""Read a rig that rests in mid-stride or curled. Its limbs are paired by their build, which no pose changes."""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, length, path_length, reject, unit
from .branches import hubless_spokes, main_line
from .names import named_side, sideless
from .pose import posed
from .squaring import SAME_SOCKET, LimbPair, Reposing, mirror_limbs, mirrored, planted_share, straighten_trunk
from .symmetry import Mirror
from .tree import TOP, Tree

# All tuned.
POSED = 0.03  # limb lengths between a joint and its partner's mirror image, from which a rig counts as posed
_SYMMETRIC = 0.9  # a rig is left as it is if this share of its joints have a mirror image
_EXACT = 0.002  # share of the creature's size; a bone that is this near to another's image was mirrored from it
_MOST_SAMPLES = 100  # bones whose images are sought
_LIMB = 0.06  # share of the creature's size; shorter chains are not paired
_MOST_SIBLINGS = 24  # the longest children of one bone that are paired, and the pairs whose planes are tried
_ARM_BONES = 3  # chains of so many bones are paired even if one has more
_ABOVE = 0.75  # the least sine of the slope from the hips to the shoulders of an erect body
_ACROSS = 0.6  # least cosine between the line from twin to twin and the mirror's normal
_BY_PLACE = 8.0  # how much more it counts that two limbs lie straight across from each other than that they are alike
_CLEARLY_MORE = 1.2  # another plane replaces the given one if it pairs this many times as much of the body
_STRAIGHT_BACK = 0.03  # a back is straight if it strays sideways by less than this share of its length
_SQUARE_HIPS = 6 * DEGREE  # hips that are this near to square with an axis were meant to face along it
_SQUARE_BACK = 2 * DEGREE  # the same for a long, straight back
_ON_MIDDLE = 0.25  # share of the width between the main twins, within which a lone chain is a neck or a tail


def squared(tree: Tree, mirror: Mirror) -> tuple[Tree, Mirror]:
    """Return the tree in a symmetric pose, and its mirror. One that is symmetric already is returned as it is."""
    if mirror.fit > _SYMMETRIC or _is_drawn_symmetric(tree, mirror) or hubless_spokes(tree):
        return tree, mirror
    candidates = _candidates(tree)
    pose = Reposing(tree.heads, [tree.parents.get(bone, above) for bone, above in enumerate(tree.skeleton.parents)])
    normals = [mirror.normal, *(unit(reject(_span(tree, pair), Z)) for pair in candidates[:_MOST_SIBLINGS])]
    readings = [_twins(tree, candidates, normal) for normal in normals]
    paired = [sum(_size(tree, pair) * pair.likeness(tree.heads) for pair in twins) for twins in readings]
    twins = readings[0 if _CLEARLY_MORE * paired[0] >= max(paired) else int(np.argmax(paired))]

    def is_symmetric(pairs: list[LimbPair]) -> bool:
        misses = [pair.asymmetry(pose, mirror.normal) for pair in pairs]
        return bool(pairs and np.average(misses, weights=[_size(tree, pair) for pair in pairs]) < POSED)

    if not twins or is_symmetric(readings[0]) or is_symmetric(twins):
        return tree, mirror

    main = min(twins, key=lambda pair: (len(tree.line(pair.chains[0][0])), -_size(tree, pair)))
    trunk = _trunk(tree, twins, _ON_MIDDLE * float(length(_span(tree, main))))
    normal = _normal(tree, main, twins, mirror)
    mirror = Mirror(normal, float(tree.heads[[chain[0] for chain in main.chains]].mean(0) @ normal))
    abreast = [pair for pair in twins if not _are_staggered(tree, *(chain[0] for chain in pair.chains))]
    straighten_trunk(pose, {bone: tree.ends[bone] for bone in trunk}, abreast, normal)
    for bone in trunk:
        pose.shift(bone, -normal * mirror.across(pose.head(bone)))
    for pair in twins:
        lows = [min(pose.carried(bone, tree.points_of([bone]))[:, 2].min() for bone in chain) for chain in pair.chains]
        mirror_limbs(pose, pair, normal, planted_share((lows[0] - lows[1]) / _size(tree, pair)))
        first, second = (pose.head(chain[0]) for chain in pair.chains)
        pose.shift(pair.chains[0][0], (mirror.reflect(second) - first) / 2)
        pose.shift(pair.chains[1][0], (mirror.reflect(first) - second) / 2)
    return Tree(posed(tree.skeleton, pose.moves), tree.skinned, tree.parents), mirror


def _is_drawn_symmetric(tree: Tree, mirror: Mirror) -> bool:
    """Return whether the bones mirror each other, however unevenly the skin is shared out among them."""
    skeleton = tree.skeleton
    aside = [bone for bone in tree.bones if abs(mirror.across(skeleton.tails[bone])) > _EXACT * tree.size]
    points = np.stack([skeleton.heads, skeleton.tails], 1)
    misses = [
        length(points - image).max(1).min()
        for image in mirror.reflect(points[aside[:: len(aside) // _MOST_SAMPLES + 1]])
    ]
    return bool(misses and max(misses) < _EXACT * tree.size)


def _candidates(tree: Tree) -> list[LimbPair]:
    """Return the pairs of chains that are built alike, and are siblings or named as twins, longest first."""
    groups = _named_twins(tree)
    named = {bone for pair in groups for bone in pair}
    for parent, children in tree.children.items():
        # A side that was copied whole hangs from a second bone in the same place.
        copies = [bone for bone in children if parent != TOP and tree.gap(parent, bone) < _EXACT * tree.size]
        siblings = [*children, *(bone for copy in copies for bone in tree.children[copy] if tree.children[copy][2:])]
        groups.append([bone for bone in siblings if bone not in named])
    found = []
    for group in groups:
        limbs = [bone for bone in group if tree.reaches[bone] > _LIMB * tree.size]
        if len(limbs) > 1:
            limbs = sorted(limbs, key=lambda bone: -tree.reaches[bone])[:_MOST_SIBLINGS]
            for first, second in combinations([main_line(tree, bone) for bone in limbs], 2):
                if (count := min(len(first), len(second))) >= _ARM_BONES:
                    first, second = first[:count], second[:count]  # one of them runs on into a finger
                pair = LimbPair((first, second), tree.ends[[first[-1], second[-1]]])
                if len(first) == len(second) and pair.likeness(tree.heads) > 0:
                    found.append(pair)
    return sorted(found, key=lambda pair: -_size(tree, pair))


def _named_twins(tree: Tree) -> list[list[int]]:
    """Return the limbs, two by two, that are named as twins but were each hung from the nearest bone of the back."""
    named = defaultdict(list)
    for bone in tree.bones:
        name, parent = tree.names[bone], tree.parents[bone]
        if parent != TOP and named_side(name) and not named_side(tree.names[parent]):
            named[sideless(name)].append(bone)
    return [bones for bones in named.values() if len(bones) == 2 and _are_staggered(tree, *bones)]


def _are_staggered(tree: Tree, first: int, second: int) -> bool:
    """Return whether one of two limbs hangs from a bone that is farther along the back than the other's."""
    upper, lower = sorted((tree.parents[first], tree.parents[second]), key=lambda bone: len(tree.line(bone)))
    return upper != lower and upper in tree.line(lower) and tree.gap(upper, lower) >= _EXACT * tree.size


def _twins(tree: Tree, candidates: list[LimbPair], normal: Array) -> list[LimbPair]:
    """Return the candidates that lie across a plane, using each bone once."""

    def fit(pair: LimbPair) -> float:
        sides = [named_side(tree.names[chain[0]]) for chain in pair.chains]
        return abs(float(unit(_span(tree, pair)) @ normal)) - (1 - _ACROSS) * (sides[0] * sides[1] > 0)

    twins, used = [], set[int]()
    across = [pair for pair in candidates if fit(pair) > _ACROSS]
    for pair in sorted(across, key=lambda pair: -_BY_PLACE * fit(pair) - pair.likeness(tree.heads)):
        if used.isdisjoint(chain[0] for chain in pair.chains):
            used.update(chain[0] for chain in pair.chains)
            twins.append(pair if _span(tree, pair) @ normal > 0 else LimbPair(pair.chains[::-1], pair.ends[::-1]))
    return [pair for pair in twins if used.isdisjoint(tree.line(pair.chains[0][0])[:-1])]  # not fingers


def _normal(tree: Tree, main: LimbPair, twins: list[LimbPair], mirror: Mirror) -> Array:
    """Return the mirror's normal if a long back lies straight in it, or else the level direction across the hips."""
    across, back = reject(_span(tree, main), Z), tree.heads[sorted(_back(tree, twins))].reshape(-1, 3)
    if _are_staggered(tree, *(chain[0] for chain in main.chains)):
        along = reject(back[-1] - back[0], Z)  # Only a level back shows the heading then.
        across = reject(across, unit(along) * (length(along) > length(across)))
    long, wide = (np.ptp(back @ way) if len(back) else 0 for way in (mirror.along, mirror.normal))
    # Shoulders above the hips turn against them, so the two together show the heading.
    rises = [unit(tree.heads[pair.chains[0][0]] - tree.heads[main.chains[0][0]])[2] for pair in twins]
    shoulders = [pair for pair, rise in zip(twins, rises, strict=True) if rise > _ABOVE][:1]
    hips = unit(unit(across) + sum(unit(reject(_span(tree, pair), Z)) for pair in shoulders))
    axis = max((X, -X, Y, -Y), key=lambda axis: float(axis @ hips))
    if long > length(across) and wide < _STRAIGHT_BACK * long and abs(hips @ mirror.normal) > _ACROSS:
        normal = mirror.normal * np.sign(across @ mirror.normal)
        return axis if max(axis @ normal, axis @ hips) > np.cos(_SQUARE_BACK) else normal
    return axis if max(axis @ hips, axis @ unit(across)) > np.cos(_SQUARE_HIPS) else hips


def _back(tree: Tree, twins: list[LimbPair]) -> set[int]:
    """Return the bones that carry twins, and those between."""
    lines = [tree.line(chain[0])[:-1] for pair in twins for chain in pair.chains]
    shared = [bone for bone in lines[0] if all(bone in line for line in lines)]
    return {bone for line in lines for bone in line} - set(shared[:-1])


def _size(tree: Tree, pair: LimbPair) -> float:
    return path_length(tree.joints(pair.chains[0]))


def _span(tree: Tree, pair: LimbPair) -> Array:
    """Return the line from the second limb's socket to the first's."""
    spans = tree.joints(pair.chains[0]) - tree.joints(pair.chains[1])
    return spans[int(length(spans[0]) < SAME_SOCKET * _size(tree, pair))]


def _trunk(tree: Tree, twins: list[LimbPair], slack: float) -> list[int]:
    """Return the bones between the twins and the neck and tails that go on from those, parents first."""
    trunk = _back(tree, twins)
    limbs = {chain[0] for pair in twins for chain in pair.chains}
    sideways: dict[int, Array] = {}
    for bone in tree.bones:
        parent = tree.parents[bone]
        spans = [unit(_span(tree, pair)) for pair in twins if tree.parents[pair.chains[0][0]] == bone]
        sideways[bone] = spans[0] if spans else sideways.get(parent, np.zeros(3))
        if parent != TOP and parent in trunk and bone not in limbs:
            others = [child for child in tree.children[parent] if child != bone]
            offset = tree.heads[bone] - tree.heads[parent]
            image = tree.heads[parent] + mirrored(offset, sideways[parent])
            aside = abs(offset @ sideways[parent])
            has_partner = (length(tree.heads[others] - image) < aside).any()
            if not others or (aside < slack and not has_partner):
                trunk.add(bone)
    return [bone for bone in tree.bones if bone in trunk]
