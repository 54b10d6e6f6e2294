"""Bones that hang from the root rather than from the body: detached feet, and leftover controls."""

from __future__ import annotations

import numpy as np

from ...math import Array, dot, length, path_length, reject, unit
from .tree import LEAST_WEIGHT, TOP, Tree

# All tuned.
_MOST_MISS = 0.25  # shin lengths that a detached foot may be from the end of its shin
_AIMED_MISS = 0.22  # shin lengths; a shin that points at the foot counts as missing it by no more
_AIMED = 0.97  # the least cosine at which a shin points at a foot
_AWAY = 0.5  # the cosine from which a bone points away from a part, and so does not end in it
_LONGEST_SHIN = 3.0  # thigh lengths; a foot that is farther from the knee is not on that leg
_ANKLE_ABOVE_KNEE = 0.3  # shin lengths that a foot may be higher than its knee
_FOOT_SHARE = 0.7  # a foot is smaller than this share of the rest of its leg
_SLIGHT = 1.8  # radii of its shin; a part that reaches less far from the ankle is no foot
_DAB = 2  # vertices; a loose part that has no more is an IK target with stray weights
_FOLDED = 0.5  # an ankle is at least this many times as far from the top of its limb as the knee is
_HANGING = 0.3  # an upright leg comes down by at least this share of its length
_MOST_TRIED = 8  # each foot is tried on this many of the nearest chains
_LOW = 0.25  # share of the skeleton's height; a joint that is lower is near the floor
_ON_JOINT = 0.12  # an end marker is at the foot if it is within this share of its parent's length
_ABREAST = 0.1  # share of their spread, by which feet on one base may differ in height
_SAME_BONE = 0.01  # share of its length; a last bone that differs less from its parent is a copy of it
_SAME_SPOT = 0.002  # share of the creature's size; two joints that are this near are at one spot
_CLEAR_OF_BODY = 0.1  # share of the creature's size; a part that is farther from the body floats
_FAR_JOINT = 3  # a limb's far joints are more than this many bones from the top of the hierarchy


def join_loose_parts(tree: Tree) -> Tree:
    """Put each detached foot on the end of its leg. Where no skin marks them as unused, drop IK controls."""
    loose, strays = _loose_parts(tree)
    apart = {bone for top in loose for bone in tree.family(top)}
    body = [bone for bone in tree.bones if bone not in apart]
    parents = dict(tree.parents)
    controls = set() if tree.skinned else {top for top in loose if _doubles_body(tree, top, body)}

    feet = [foot for top in loose if top not in controls for foot in _past_controls(tree, top)]
    # A chain also ends where it goes on only in bones with no skin.
    shins = [b for b in tree.bones if len(tree.children[b]) < max(len(tree.skeleton.children[b]), 1)]
    spurs = {spur: foot for foot in feet for spur in _nearest(tree, foot, shins) if _is_spur_beside(tree, spur, foot)}
    shins = [shin for shin in shins if controls.isdisjoint(tree.line(shin))]
    taken: set[int] = set()
    matches = [(_miss(tree, foot, shin), foot, shin) for foot in feet + strays for shin in _nearest(tree, foot, shins)]
    for miss, foot, shin in sorted([*matches, *((0.0, foot, spur) for spur, foot in spurs.items())]):
        if miss <= _MOST_MISS and taken.isdisjoint((foot, shin)) and _could_end(tree, foot, shin):
            taken |= {*tree.family(foot), shin}
            if shin not in spurs and _is_lost_in(tree, foot, shin):
                controls.add(foot)
            else:
                parents[foot] = parents.pop(shin) if shin in spurs or _starts_at(tree, shin, foot) else shin

    for foot in taken.intersection(feet).difference(controls):  # the control that it hung from is left with nothing
        for bone in reversed(tree.line(foot)[:-1]):
            if bone in apart and bone not in parents.values():
                parents.pop(bone, None)
    if not tree.skinned:
        controls |= {top for top in feet if top not in taken and _floats(tree, top, body)}
    for top in controls:
        for bone in tree.family(top):
            del parents[bone]
    return tree if parents == tree.parents else Tree(tree.skeleton, tree.skinned, parents)


def _loose_parts(tree: Tree) -> tuple[list[int], list[int]]:
    """Return the branches that leave the skeleton above its body, and the body's own that start far below it."""
    found, bone = [], TOP
    while tree.children[bone]:
        sizes = {child: len(tree.family(child)) for child in tree.children[bone]}
        main = max(sizes, key=lambda child: sizes[child])
        if sizes[main] < 3:
            break
        found += [child for child in sizes if child != main]
        bone = main
        if not _is_low(tree, bone) and (len(tree.skin_of([bone])) or not tree.skinned):
            below = [child for child in tree.children[bone] if _is_low(tree, child)]
            return found, [child for child in below if tree.gap(bone, child) > tree.reaches[child]]
    return found, []


def _past_controls(tree: Tree, top: int) -> list[int]:
    """Return the first bones of a loose part that move skin, since feet often hang from a control or from one base."""
    below, heads = tree.children[top], tree.heads[tree.children[top]]
    is_control = len(below) == 1 and tree.skeleton.weights[top] < LEAST_WEIGHT
    is_base = len(below) > 1 and np.ptp(heads[:, 2]) < _ABREAST * length(np.ptp(heads, axis=0))
    if tree.skinned and (is_control or (is_base and not len(tree.skin_of([top])))):
        return [foot for child in below for foot in _past_controls(tree, child)]
    return [top]


def _is_low(tree: Tree, bone: int) -> bool:
    heights = tree.heads[tree.bones, 2]
    return bool(tree.heads[bone, 2] - heights.min() <= _LOW * np.ptp(heights))


def _nearest(tree: Tree, foot: int, shins: list[int]) -> list[int]:
    shins = sorted(set(shins).difference(tree.family(foot)))
    tails = tree.skeleton.tails[shins]
    gaps = np.minimum(length(tree.heads[shins] - tree.heads[foot]), length(tails - tree.heads[foot]))
    return [shins[place] for place in np.argsort(gaps)[:_MOST_TRIED]]


def _could_end(tree: Tree, foot: int, shin: int) -> bool:
    """Return whether the part is small enough for a foot, leaving aside what it carries above the ankle."""
    above, ankle = tree.line(foot), tree.heads[foot]
    joints = tree.heads[[*(bone for bone in tree.line(shin) if bone not in above), foot]]
    limb = path_length(joints)
    points = tree.points_of(tree.family(foot))
    size = length(points[points[:, 2] <= max(ankle[2], points[:, 2].min())] - ankle).max()
    is_below = joints[:, 2].max() > ankle[2] + _HANGING * limb
    is_small = min(tree.reaches[foot], size if is_below else np.inf) < _FOOT_SHARE * limb
    hip = next((bone for bone in tree.line(shin) if bone not in above and tree.skeleton.weights[bone] > 0), shin)
    from_hip = length(joints[-2:] - tree.heads[hip])
    leads_on = from_hip[1] > _FOLDED * from_hip[0]
    return shin not in above and foot not in tree.line(shin) and bool(is_small and leads_on)


def _is_spur_beside(tree: Tree, leaf: int, foot: int) -> bool:
    """Return whether a leg's last bone starts where a loose foot does, and is the lesser of the two."""
    parent = tree.parents[leaf]
    if parent == TOP or tree.children[leaf] or tree.gap(leaf, foot) > _ON_JOINT * tree.gap(parent, leaf):
        return False
    own, other = tree.skin_of([leaf]), tree.skin_of(tree.family(foot))
    return 0 < len(own) < len(other) and bool(other[:, 2].min() < own[:, 2].min() + _ON_JOINT * tree.gap(parent, leaf))


def _is_lost_in(tree: Tree, foot: int, shin: int) -> bool:
    """Return whether a loose part is too slight to be a foot: a dab of weight, or claws on a thick, flat shin."""
    own, other = tree.skin_of(tree.family(foot)), tree.skin_of([shin])
    if not len(other) or len(own) <= _DAB:
        return len(other) > _DAB
    way = unit(tree.heads[foot] - tree.heads[shin])
    girth = length(reject(other - tree.heads[foot], way)).max()
    return bool(length(own - tree.heads[foot]).max() < _SLIGHT * girth and abs(way[2]) < _HANGING)


def _starts_at(tree: Tree, leaf: int, foot: int) -> bool:
    """Return whether the leaf only marks the end of its parent, where the foot starts."""
    parent = tree.parents[leaf]
    is_marker = parent != TOP and tree.children[parent] == [leaf] and not tree.children[leaf]
    return is_marker and tree.gap(leaf, foot) < _ON_JOINT * tree.gap(parent, leaf)


def _miss(tree: Tree, foot: int, shin: int) -> float:
    """Return how far a foot is from where a chain's last bone ends, in that bone's lengths."""
    if _starts_at(tree, shin, foot):
        return np.inf if len(tree.skin_of([shin])) else 0.0
    ankle, knee = tree.heads[foot], tree.heads[shin]
    span, parent = tree.gap(foot, shin), tree.parents[shin]
    if parent == TOP or span <= _SAME_SPOT * tree.size or ankle[2] > knee[2] + _ANKLE_ABOVE_KNEE * span:
        return np.inf
    if any(tree.gap(child, foot) < span / 2 for child in tree.children[shin]):
        return np.inf  # the chain goes on
    if dot(unit(tree.ends[shin] - knee), unit(ankle - knee)) < -_AWAY:
        return np.inf
    miss = float(length(_end_marks(tree, shin) - ankle).min()) / span
    aimed = dot(unit(tree.skeleton.tails[shin] - knee), unit(ankle - knee)) > _AIMED
    return min(miss, _AIMED_MISS) if aimed and span < _LONGEST_SHIN * tree.gap(parent, shin) else miss


def _end_marks(tree: Tree, bone: int) -> Array:
    """Return the points (n, 3) that show how far a bone reaches: its tail, its skin and its unused children."""
    unused = [child for child in tree.skeleton.children[bone] if child not in tree.parents]
    return np.vstack([tree.skeleton.tails[[bone, *unused]], tree.heads[unused], tree.skin_of([bone])])


def _doubles_body(tree: Tree, top: int, body: list[int]) -> bool:
    """Return whether a part sits exactly on a limb's far joints, as IK targets and foot rolls do."""
    joints = [bone for bone in body if tree.parents[bone] != TOP and bone not in tree.line(top)]
    inner = [bone for bone in joints if tree.children[bone] or not _continues_parent(tree, bone)]
    ends = [bone for bone in inner if tree.reaches[bone] < tree.size / 2 and len(tree.line(bone)) > _FAR_JOINT]
    gaps = length(tree.heads[tree.family(top)][:, None] - tree.heads[ends])
    return bool(gaps.size and gaps.min() < _SAME_SPOT * tree.size)


def _continues_parent(tree: Tree, bone: int) -> bool:
    tails, parent = tree.skeleton.tails, tree.parents[bone]
    own, above = tails[bone] - tree.heads[bone], tails[parent] - tree.heads[parent]
    return bool(length(own - above) < _SAME_BONE * length(above))


def _floats(tree: Tree, top: int, body: list[int]) -> bool:
    """Return whether a part is short and hangs in the air well clear of the body, as a pole target does."""
    clearance = length(tree.heads[body] - tree.heads[top]).min()
    return bool(len(tree.family(top)) <= 2 and clearance > max(_CLEAR_OF_BODY * tree.size, tree.reaches[top]))
