"""Bones that hang from the root rather than from the body: detached feet, and leftover controls."""

from __future__ import annotations

import numpy as np

from ...math import dot, length, path_length, unit
from .tree import TOP, Tree

MOST_MISS = 0.25  # how far a foot may be from the end of a shin, in shin lengths


def join_loose_parts(tree: Tree) -> Tree:
    """Put each detached foot on the end of its leg. Where no skin marks them as unused, drop IK controls."""
    loose = _loose_parts(tree)
    apart = {bone for top in loose for bone in tree.family(top)}
    body = [bone for bone in tree.bones if bone not in apart]
    leaves = [bone for bone in tree.bones if not tree.children[bone]]
    parents = dict(tree.parents)
    controls = set() if tree.skinned else {top for top in loose if _doubles_body(tree, top, body)}

    feet = [top for top in loose if top not in controls]
    leaves = [leaf for leaf in leaves if controls.isdisjoint(tree.line(leaf))]
    taken: set[int] = set()
    matches = [(_miss(tree, foot, leaf), foot, leaf) for foot in feet for leaf in _nearest(tree, foot, leaves)]
    for miss, foot, leaf in sorted(matches):
        if miss <= MOST_MISS and taken.isdisjoint((foot, leaf)) and _could_end(tree, foot, leaf):
            taken |= {*tree.family(foot), leaf}
            if _starts_at(tree, leaf, foot):  # the leaf only marked the end of the shin
                parents[foot] = parents.pop(leaf)
            else:
                parents[foot] = leaf

    if not tree.skinned:
        controls |= {top for top in feet if top not in taken and _floats(tree, top, body)}
    for top in controls:
        for bone in tree.family(top):
            del parents[bone]
    return tree if parents == tree.parents else Tree(tree.skeleton, tree.skinned, parents)


def _loose_parts(tree: Tree) -> list[int]:
    """The small branches that leave the skeleton above its body."""
    found, bone = [], TOP
    while tree.children[bone]:
        sizes = {child: len(tree.family(child)) for child in tree.children[bone]}
        main = max(sizes, key=lambda child: sizes[child])
        limb = max((tree.reaches[child] for child in tree.children[main]), default=0.0)
        if sizes[main] < 3:
            break
        found += [
            child
            for child in sizes
            if child != main and (tree.reaches[child] < 0.6 * limb or _is_low(tree, child) or not tree.skinned)
        ]
        bone = main
        if len(tree.skin_of([bone])) or (not tree.skinned and not _is_low(tree, bone)):
            break
    return found


def _is_low(tree: Tree, bone: int) -> bool:
    heights = tree.heads[tree.bones, 2]
    return bone == TOP or bool(tree.heads[bone, 2] - heights.min() <= 0.25 * np.ptp(heights))


def _nearest(tree: Tree, foot: int, leaves: list[int]) -> list[int]:
    tails = tree.skeleton.tails[leaves]
    gaps = np.minimum(length(tree.heads[leaves] - tree.heads[foot]), length(tails - tree.heads[foot]))
    return [leaves[place] for place in np.argsort(gaps)[:8]]


def _could_end(tree: Tree, foot: int, leaf: int) -> bool:
    """A foot is much shorter than the rest of its leg."""
    above = tree.line(foot)
    limb = [bone for bone in tree.line(leaf) if bone not in above]
    return foot not in tree.line(leaf) and tree.reaches[foot] < 0.7 * path_length(tree.heads[[*limb, foot]])


def _starts_at(tree: Tree, leaf: int, foot: int) -> bool:
    parent = tree.parents[leaf]
    return parent != TOP and tree.children[parent] == [leaf] and tree.gap(leaf, foot) < 0.1 * tree.gap(parent, leaf)


def _miss(tree: Tree, foot: int, leaf: int) -> float:
    """How far a foot is from where a chain's last bone ends, in that bone's lengths."""
    if _starts_at(tree, leaf, foot):
        return np.inf if len(tree.skin_of([leaf])) else 0.0
    ankle, knee = tree.heads[foot], tree.heads[leaf]
    span, parent = tree.gap(foot, leaf), tree.parents[leaf]
    if parent == TOP or span <= 1e-6 * tree.size or ankle[2] > knee[2] + 0.3 * span:
        return np.inf
    tail = tree.skeleton.tails[leaf]
    marks = np.vstack([tail, tree.heads[list(tree.skeleton.children[leaf])], tree.skin_of([leaf])])
    miss = float(length(marks - ankle).min()) / span
    aimed = dot(unit(tail - knee), unit(ankle - knee)) > 0.97 and span < 3 * tree.gap(parent, leaf)
    return min(miss, 0.9 * MOST_MISS) if aimed else miss


def _doubles_body(tree: Tree, top: int, body: list[int]) -> bool:
    """IK targets and foot rolls sit exactly on joints that the body already has."""
    joints = [bone for bone in body if tree.parents[bone] != TOP and bone not in tree.line(top)]
    inner = [bone for bone in joints if tree.children[bone] or not _continues_parent(tree, bone)]
    if not inner:
        return False
    family = tree.family(top)
    # A limb starts on the body, but a control is found on a limb's far joints.
    ends = [bone for bone in inner if tree.reaches[bone] < 0.5 * tree.size and len(tree.line(bone)) > 3]
    gaps = length(tree.heads[family][:, None] - tree.heads[ends])
    return bool(gaps.size and gaps.min() < 0.002 * tree.size)


def _continues_parent(tree: Tree, bone: int) -> bool:
    tails, parent = tree.skeleton.tails, tree.parents[bone]
    own, above = tails[bone] - tree.heads[bone], tails[parent] - tree.heads[parent]
    return bool(length(own - above) < 0.01 * length(above))


def _floats(tree: Tree, top: int, body: list[int]) -> bool:
    """Pole targets are short and hang in the air, well clear of the body."""
    clearance = length(tree.heads[body] - tree.heads[top]).min()
    return bool(len(tree.family(top)) <= 2 and clearance > max(0.1 * tree.size, tree.reaches[top]))
