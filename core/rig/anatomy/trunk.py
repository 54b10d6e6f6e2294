"""Everything but the legs: body, root, spine, neck, head, arms, wings and tails."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, Z, length, path_length
from .branches import Branch, without_twists
from .symmetry import Mirror
from .tree import TOP, Tree, distance_to_segment


@dataclass(frozen=True)
class Trunk:
    """Bones by number; the parts are those of Anatomy."""

    body: int
    root: int | None
    spine: list[int]
    neck: list[int]
    head: int | None
    arms: list[list[int]]
    wings: list[list[int]]
    tails: list[list[int]]
    rigid: bool  # the spine cannot bend without tearing the skin


def find_trunk(tree: Tree, mirror: Mirror, forward: Array, legs: list[Branch], others: list[Branch]) -> Trunk:
    scale = float(np.mean([leg.length for leg in legs]))
    hips = np.array([leg.joints[0] for leg in legs])
    in_legs = {bone for leg in legs for bone in tree.family(leg.chain[0])}
    aside = {bone for branch in others if branch.across for bone in tree.family(branch.chain[0])}
    carriers = {bone for leg in legs for bone in tree.line(leg.chain[0])[:-1]}
    middle = [bone for bone in tree.bones if bone not in in_legs and bone not in aside]
    middle = [
        bone for bone in middle if tree.parents[bone] == TOP or not _is_anchor(tree, mirror, bone, carriers, scale)
    ]

    tails = _tails(tree, forward, middle, carriers, others, hips, scale)
    tails += [list(branch.chain) for branch in others if branch.across and tree.hinted(branch.chain[:1], "tail")]
    in_tails = {bone for tail in tails for bone in tree.family(tail[0])}
    middle = [bone for bone in middle if bone not in in_tails] or [tree.bones[0]]
    twinned = _twinned(tree, [bone for bone in tree.bones if bone not in in_legs and bone not in aside])
    top = _main_top(tree, middle, carriers, hips)
    middle = [bone for bone in middle if tree.line(bone)[0] == top]
    forks = {tree.parents[bone] for bone in middle}
    axis = tree.line(
        max((bone for bone in middle if bone not in forks), key=lambda bone: _headward(tree, bone, forward, scale))
    )
    body = _body(tree, axis, [leg.chain[0] for leg in legs] + [tail[0] for tail in tails])
    root = axis[0] if axis[0] != body else None
    axis = axis[axis.index(body) + 1 :]
    if twinned:
        body = _body(tree, tree.line(body), [*twinned, *(leg.chain[0] for leg in legs)])
        root, axis, tails = root if root != body else None, [], []

    bearing = max((place for place, bone in enumerate(axis) if bone in carriers), default=-1)
    limbs = [
        branch
        for branch in others
        if branch.chain[0] not in {body, root, *in_tails} and _is_limb(tree, branch, hips, scale)
    ]
    head = _head(tree, axis[bearing + 1 :], limbs, len(legs))
    in_head = set() if head is None else set(tree.family(head))
    limbs = [limb for limb in limbs if limb.chain[0] not in in_head]
    axis = axis if head is None else axis[: axis.index(head)]
    chest = len(axis) if head is None else _spine_length(tree, [*axis, head], forward, legs, limbs)

    wings = [limb for limb in limbs if _is_wing(tree, forward, limb, hips, scale)]
    return Trunk(
        body=body,
        root=root,
        spine=axis[:chest],
        neck=axis[chest:],
        head=head,
        arms=[_arm_bones(tree, mirror, limb) for limb in limbs if limb not in wings],
        wings=[_without_collar(tree, mirror, wing, 0.15) for wing in wings],
        tails=[tail for tail in tails if {body, root, head, *axis}.isdisjoint(tail)],
        rigid=bool(twinned),
    )


def _main_top(tree: Tree, middle: list[int], carriers: set[int], hips: Array) -> int:
    """Of several top-level bones, the one that carries the legs, or else a long chain that starts near them."""
    tops = [bone for bone in middle if tree.parents[bone] == TOP] or tree.line(middle[0])[:1]
    return max(tops, key=lambda top: (top in carriers, tree.reaches[top] - length(hips - tree.heads[top]).min()))


def _twinned(tree: Tree, middle: list[int]) -> list[int]:
    """The weighted trunk bones of an exported control rig, whose limbs hang from an unweighted second spine."""
    weighted = [bone for bone in middle if len(tree.skin_of([bone]))]
    bare = [bone for bone in middle if bone not in weighted]
    if len(weighted) < 3 or len(bare) < 3:
        return []
    together = length(tree.heads[weighted][:, None] - tree.heads[bare]) < 1e-4 * tree.size
    twinned = [
        bone
        for bone, row in zip(weighted, together, strict=True)
        if any(bare[twin] not in tree.line(bone) and bone not in tree.line(bare[twin]) for twin in np.flatnonzero(row))
    ]
    return twinned if len(twinned) >= 3 else []


def _is_anchor(tree: Tree, mirror: Mirror, bone: int, carriers: set[int], scale: float) -> bool:
    """A bone that carries several legs of one side."""
    if bone not in carriers:
        return False
    sides = mirror.across(tree.ends[[tree.tips[child] for child in tree.children[bone]]])
    return bool(len(sides) > 1 and (sides.min() > 0.1 * scale or sides.max() < -0.1 * scale))


def _headward(tree: Tree, bone: int, forward: Array, scale: float) -> float:
    named = tree.hinted(tree.line(bone), "head")
    spot = tree.heads[bone] if tree.children[bone] else (3 * tree.heads[bone] + tree.ends[bone]) / 4
    return float(spot @ (forward + Z)) + scale * (named + 1e-3 * len(tree.line(bone)))


def _tails(
    tree: Tree, forward: Array, middle: list[int], carriers: set[int], others: list[Branch], hips: Array, scale: float
) -> list[list[int]]:
    """Chains on the middle line that leave the body near the hind legs and run backward or hang behind."""
    rear = hips[hips @ forward < (hips @ forward).min() + 0.05 * scale].mean(0)
    central, taken = set(middle), set(carriers)
    for limb in others:  # what carries arms above the hips is a torso, even if it ends in a ponytail
        place = limb.joints[0] - rear
        if limb.across and limb.length > 0.3 * scale and place[2] > max(0.2 * scale, 2 * abs(place @ forward)):
            taken.update(bone for bone in tree.line(limb.chain[0]) if not tree.hinted([bone], "tail"))
    tails = []
    for base in middle:
        parent = tree.parents[base]
        forks = parent in carriers or len(tree.children[parent]) > 1
        if base in taken or parent == TOP or not (forks or tree.hinted([base], "tail")):
            continue
        chain = [base]
        while onward := [child for child in tree.children[chain[-1]] if child in central]:
            chain.append(max(onward, key=lambda child: tree.gap(chain[-1], child) + tree.reaches[child]))
        joints = tree.joints(chain)
        size, behind = path_length(joints), (rear - joints) @ forward
        starts_at_rump = behind[0] > -0.35 * scale and joints[0, 2] - rear[2] < 0.3 * scale + 0.7 * behind[0]
        leaves_backward = (joints[0] - joints[1]) @ forward > 0.5 * length(joints[1] - joints[0])
        hangs = len(chain) >= 3 and behind[0] > 0 and (behind[-1] > 0 or joints[-1, 2] < joints[0, 2])
        shaped = starts_at_rump and size > 0.25 * scale and behind.max() > 0.1 * scale and (leaves_backward or hangs)
        if tree.hinted(chain[:1], "tail") or (shaped and not tree.hinted(chain, "head")):
            if not tree.hinted(chain[:1], "trimming"):
                tails.append(chain)
            taken.update(tree.family(base))
    return tails


def _body(tree: Tree, axis: list[int], parts: list[int]) -> int:
    """The lowest bone above every part, or a higher one that has skin of its own."""
    lines = [tree.line(part)[:-1] for part in parts]
    shared = [bone for bone in axis if all(bone in line for line in lines if line and line[0] == axis[0])]
    if not any(line and line[0] == axis[0] for line in lines):
        shared = axis[:1]
    least = max(4, 0.001 * len(tree.skeleton.skin.points))  # more than stray weights, or a shadow on the floor
    knees = (tree.heads[parts, 2].min() + tree.heads[tree.bones, 2].min()) / 2  # skin below this is a pedestal
    return next((bone for bone in shared if (tree.skin_of([bone])[:, 2] > knees).sum() > least), shared[-1])


def _is_limb(tree: Tree, branch: Branch, hips: Array, scale: float) -> bool:
    """An arm or a wing, not an ear, a breast or a strand of skirt."""
    if not branch.across or tree.hinted(branch.chain, "trimming"):
        return False
    single = len(branch.chain) == 1
    clear_of_hips = length(hips - branch.joints[0]).min() > 0.2 * scale or branch.drop < 0.5 * branch.length
    span = length(branch.joints - branch.joints[0]).max()
    if tree.hinted(branch.chain, "arm") or tree.hinted(branch.chain, "wing"):
        return bool(span > 0.1 * scale)
    return bool(clear_of_hips and span > (0.5 if single else 0.3) * scale) and (tree.skinned or not single)


def _head(tree: Tree, axis: list[int], limbs: list[Branch], legs: int) -> int | None:
    """Of the bones beyond the legs and arms, the one that carries most."""
    if named := [bone for bone in axis if tree.hinted([bone], "head")]:
        return named[0]
    shoulders = [axis.index(parent) for limb in limbs if (parent := tree.parents[limb.chain[0]]) in axis]
    if legs > 2 or len(shoulders) < len(limbs):
        shoulders = [place for place in shoulders if place < len(axis) - 1]  # the others are horns or ears
    axis = axis[min(shoulders, default=-1) + 1 :]
    if not axis:
        return None

    def load(bone: int) -> int:
        carried = [bone, *(b for child in tree.children[bone] if child not in axis for b in tree.family(child))]
        return len(tree.skin_of(carried)) if tree.skinned else len(carried)

    def is_joined(place: int) -> bool:
        tail = tree.skeleton.tails[tree.parents[axis[place]]]
        return bool(length(tail - tree.heads[axis[place]]) < 0.005 * tree.size)

    # The chest is heavy too, so later bones count for more.
    place = max(range(len(axis)), key=lambda place: (load(axis[place]) * (place + 1) ** 0.5, place))
    sizes = length(tree.skeleton.tails[axis] - tree.heads[axis])
    groups = place and len(tree.children[axis[place]]) > 4 and sizes[place] < sizes[place - 1]
    if groups and not is_joined(place) and is_joined(place - 1):
        place -= 1  # the neck is a joined chain, and this only groups the face
    return axis[place]


def _spine_length(tree: Tree, axis: list[int], forward: Array, legs: list[Branch], limbs: list[Branch]) -> int:
    """How many of the bones before the head (the last of `axis`) are spine. The others are neck."""
    count = len(axis) - 1
    roots = [branch.chain[0] for branch in (*legs, *limbs)]
    least = max((axis.index(bone) + 1 for root in roots for bone in tree.line(root) if bone in axis), default=0)
    named = [place for place, bone in enumerate(axis[:-1]) if place >= least and tree.hinted([bone], "neck")]
    if named:
        return named[0]
    if least or not count:
        return min(least, count)
    if len(legs) <= 2 and not limbs:
        # A bird's neck starts where the chain climbs from the front of a level trunk.
        hips, scale = np.mean([leg.joints[0] for leg in legs], 0), legs[0].length
        for place, offset in enumerate(tree.heads[axis[:-1]] - hips):
            climb = tree.heads[axis[-1]] - tree.heads[axis[place]]
            if offset @ forward > max(0.3 * scale, offset[2]) and climb[2] > 0.5 * length(climb):
                return place
        return (2 * count + 2) // 3
    # The shoulders hang from some other bone, so go by where they are.
    shoulder = tree.heads[max(roots, key=lambda root: tree.heads[root] @ (forward + Z))]
    return int(distance_to_segment(shoulder, tree.heads[axis[:-1]], tree.heads[axis[1:]]).argmin()) + 1


def _is_wing(tree: Tree, forward: Array, limb: Branch, hips: Array, scale: float) -> bool:
    if tree.hinted(limb.chain, "wing") or tree.hinted(limb.chain, "hand"):
        return tree.hinted(limb.chain, "wing")
    span, trunk = limb.joints[-1] - limb.joints[0], limb.joints[0] - hips.mean(0)
    swept_back = -(span @ forward) > 0.35 * length(span) and span[2] > -0.2 * length(span)
    level_trunk = trunk[2] < 1.5 * abs(trunk @ forward)
    held_out = span[2] > -0.3 * length(span) and span @ forward < 0.3 * length(span)
    return bool(swept_back or (level_trunk and held_out and limb.length > 1.2 * scale))


def _without_collar(tree: Tree, mirror: Mirror, limb: Branch, longest: float) -> list[int]:
    chain = list(limb.chain)
    if len(chain) < 3 or tree.hinted(chain[:1], "thigh"):
        return chain
    share = length(limb.joints[1] - limb.joints[0]) / limb.length
    inner, outer = np.abs(mirror.across(limb.joints[:2]))
    named = tree.hinted(chain[:1], "girdle") and share < 0.3
    if not (named or share < 0.08 or (share < longest and inner < 0.42 * outer)):
        return chain
    blade = len(chain) > 4 and tree.hinted(chain[1:2], "girdle") and outer < 0.7 * abs(mirror.across(limb.joints[2]))
    return chain[2:] if blade and length(limb.joints[2] - limb.joints[1]) < 0.15 * limb.length else chain[1:]


def _arm_bones(tree: Tree, mirror: Mirror, limb: Branch) -> list[int]:
    chain = _without_collar(tree, mirror, limb, 0.3)
    hands = [
        place
        for place, bone in enumerate(chain)
        if place and (tree.hinted([bone], "hand") or len(without_twists(tree, bone)) > 2)
    ]
    return chain[: hands[0] + 1] if hands else chain
