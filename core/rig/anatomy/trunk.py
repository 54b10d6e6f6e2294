"""Everything but the legs: body, root, spine, neck, head, arms, wings and tails."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...math import Array, Z, length, path_length
from .branches import Branch
from .limbs import arm_bones, is_horn, is_wing, possible_limbs, wing_bones
from .names import named_side
from .symmetry import Mirror
from .tree import TOP, Tree, distance_to_segment

# All tuned.
_SAME_SPOT = 1e-4  # share of the creature's size; two joints that are this near are at one spot
_JOINED = 0.005  # share of the creature's size; a bone that starts this near to its parent's tail is joined
_ASIDE = 0.1  # leg lengths; legs that all end this far to one side are of that side
_ONE_ROW = 0.05  # leg lengths; hips that are this near from front to back are in one row
_DEEPER = 1e-3  # settles a tie between two ends for the one with more bones
_ARM = 0.3  # leg lengths; a shorter branch is not an arm
_SHOULDER_HEIGHT = 0.2  # leg lengths; arms on a torso start at least this far above the hind hips
_ERECT = 2.0  # they also start this many times as far above the hips as ahead of them
_RUMP_AHEAD = 0.35  # leg lengths that a tail may start ahead of the hind hips
_RUMP_ABOVE = 0.3  # leg lengths that it may start above them
_RUMP_SLOPE = 0.7  # it may start this much higher for each unit that it starts behind them
_LEAST_TAIL = 0.25  # leg lengths; a shorter chain is a tail only by its name
_TAIL_BEHIND = 0.1  # leg lengths; a tail reaches at least this far behind the hind hips
_PANELS = 4  # so many like chains that hang from one bone are a skirt
_LIKE_PANELS = 0.25  # share by which they may differ in length
_STRAY_VERTICES = 4  # a bone with no more vertices has only stray weights, or a shadow on the floor
_STRAY_SHARE = 0.001  # the same, as a share of all vertices
_FACE_PARTS = 4  # a short bone with more children than this may only group the face
_TWINS = 0.2  # share of their length by which two such parts may differ, and still be a pair
_BREAST = 0.3  # leg lengths; a bird's neck starts at least this far ahead of its hips
_SPINE_SHARE = 2 / 3  # share of the bones before the head that are spine, where nothing shows the chest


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
    tails += [list(branch.chain) for branch in others if branch.across and tree.hinted(branch.chain[:2], "tail")]
    in_tails = {bone for tail in tails for bone in tree.family(tail[0])}
    middle = [bone for bone in middle if bone not in in_tails] or [tree.bones[0]]
    bearers = {
        bone for branch in (*legs, *others) if branch.length > _ARM * scale for bone in tree.line(branch.chain[0])
    }
    twinned = _twinned(tree, [bone for bone in tree.bones if bone not in in_legs and bone not in aside], bearers)
    top = _main_top(tree, middle, carriers, hips)
    loose = [bone for bone in middle if tree.line(bone)[0] != top and len(tree.skin_of([bone]))]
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
    taken = {body, root, *in_tails}
    limbs = [limb for limb in possible_limbs(tree, mirror, forward, legs, others) if limb.chain[0] not in taken]
    head = _head(tree, axis[bearing + 1 :], limbs, len(legs))
    if head is not None and (horns := [limb for limb in limbs if is_horn(tree, limb, head, legs)]):
        limbs = [limb for limb in limbs if limb not in horns]
        skull = tree.parents[horns[0].chain[0]]  # they turn with the face only if this is taken for the head
        head = skull if skull == tree.parents[head] and skull in axis[bearing + 1 :] else head
    in_head = set() if head is None else set(tree.family(head))
    limbs = [limb for limb in limbs if limb.chain[0] not in in_head]
    axis = axis if head is None else axis[: axis.index(head)]
    chest = len(axis) if head is None else _spine_length(tree, [*axis, head], forward, legs, limbs)
    if head is None and (head := next((bone for bone in loose if tree.hinted([bone], "head")), None)) is not None:
        axis = [*axis, *(bone for bone in tree.line(head)[:-1] if bone in loose)]  # its neck has no parent

    wings = [limb for limb in limbs if is_wing(tree, forward, limb, legs)]
    return Trunk(
        body=body,
        root=root,
        spine=axis[:chest],
        neck=axis[chest:],
        head=head,
        arms=[arm_bones(tree, mirror, limb) for limb in limbs if limb not in wings],
        wings=[wing_bones(tree, mirror, wing) for wing in wings],
        tails=[tail for tail in tails if {body, root, head, *axis}.isdisjoint(tail)],
        rigid=bool(twinned),
    )


def _main_top(tree: Tree, middle: list[int], carriers: set[int], hips: Array) -> int:
    """Return the top-level bone that carries the legs, or else a long chain that starts near them."""
    tops = [bone for bone in middle if tree.parents[bone] == TOP] or tree.line(middle[0])[:1]
    tops = [top for top in tops if not named_side(tree.names[top]) or top in carriers] or tops
    return max(tops, key=lambda top: (top in carriers, tree.reaches[top] - length(hips - tree.heads[top]).min()))


def _twinned(tree: Tree, middle: list[int], bearers: set[int]) -> list[int]:
    """Return the weighted trunk bones of an exported control rig, whose limbs hang from an unweighted second spine."""
    weighted = [bone for bone in middle if len(tree.skin_of([bone]))]
    bare = [bone for bone in middle if bone not in weighted]
    if len(weighted) < 3 or len(bare) < 3:
        return []
    together = length(tree.heads[weighted][:, None] - tree.heads[bare]) < _SAME_SPOT * tree.size
    twinned = [
        bone
        for bone, row in zip(weighted, together, strict=True)
        if any(bare[twin] not in tree.line(bone) and bone not in tree.line(bare[twin]) for twin in np.flatnonzero(row))
    ]
    carries = any(bare[twin] in bearers for twin in np.flatnonzero(together.any(0)))
    return twinned if carries and len(twinned) >= 3 else []


def _is_anchor(tree: Tree, mirror: Mirror, bone: int, carriers: set[int], scale: float) -> bool:
    """Return whether the bone carries several legs of one side."""
    if bone not in carriers:
        return False
    sides = mirror.across(tree.ends[[tree.tips[child] for child in tree.children[bone]]])
    return bool(len(sides) > 1 and (sides.min() > _ASIDE * scale or sides.max() < -_ASIDE * scale))


def _headward(tree: Tree, bone: int, forward: Array, scale: float) -> float:
    """Return how far forward and up a chain ends at this bone. A head's name adds a leg's length."""
    named = tree.hinted(tree.line(bone), "head")
    spot = tree.heads[bone] if tree.children[bone] else (3 * tree.heads[bone] + tree.ends[bone]) / 4
    return float(spot @ (forward + Z)) + scale * (named + _DEEPER * len(tree.line(bone)))


def _tails(
    tree: Tree, forward: Array, middle: list[int], carriers: set[int], others: list[Branch], hips: Array, scale: float
) -> list[list[int]]:
    """Return the chains on the middle line that leave the body near the hind legs, and run or hang behind."""
    rear = hips[hips @ forward < (hips @ forward).min() + _ONE_ROW * scale].mean(0)
    central, taken = set(middle), set(carriers)
    for limb in others:  # what carries arms above the hips is a torso, even if it ends in a ponytail
        place = limb.joints[0] - rear
        erect = place[2] > max(_SHOULDER_HEIGHT * scale, _ERECT * abs(place @ forward))
        if limb.across and limb.length > _ARM * scale and erect:
            taken.update(bone for bone in tree.line(limb.chain[0]) if not tree.hinted([bone], "tail"))
    tails = []
    for base in middle:
        parent = tree.parents[base]
        forks = parent in carriers or len(tree.children[parent]) > 1
        forks &= parent != TOP or (len(tree.family(base)) > 2 and len(tree.skin_of([base])) > 0)
        if base in taken or not (forks or tree.hinted([base], "tail")):
            continue
        chain = [base]
        while onward := [child for child in tree.children[chain[-1]] if child in central]:
            chain.append(max(onward, key=lambda child: tree.gap(chain[-1], child) + tree.reaches[child]))
        joints = tree.joints(chain)
        size, behind, above = path_length(joints), (rear - joints) @ forward, joints[0, 2] - rear[2]
        starts_at_rump = behind[0] > -_RUMP_AHEAD * scale and above < _RUMP_ABOVE * scale + _RUMP_SLOPE * behind[0]
        leaves_backward = (joints[0] - joints[1]) @ forward > length(joints[1] - joints[0]) / 2
        hangs = len(chain) >= 3 and behind[0] > 0 and (behind[-1] > 0 or joints[-1, 2] < joints[0, 2])
        long = size > _LEAST_TAIL * scale and behind.max() > _TAIL_BEHIND * scale
        shaped = starts_at_rump and long and (leaves_backward or hangs) and not _is_panel(tree, chain, size)
        if tree.hinted(chain[:1], "tail") or (shaped and not tree.hinted(chain, "head")):
            if not tree.hinted(chain[:1], "trimming"):
                tails.append(chain)
            taken.update(tree.family(base))
    return tails


def _is_panel(tree: Tree, chain: list[int], size: float) -> bool:
    """Return whether a chain is one of a ring of like chains that hang, as the panels of a skirt do."""
    siblings = [bone for bone in tree.children[tree.parents[chain[0]]] if len(tree.family(bone)) == len(chain)]
    drops = [tree.heads[bone, 2] - tree.ends[tree.tips[bone], 2] for bone in siblings]
    alike = (abs(tree.reaches[bone] - size) < _LIKE_PANELS * size for bone in siblings)
    return chain[0] in siblings and sum(same and drop > size / 2 for same, drop in zip(alike, drops)) >= _PANELS


def _body(tree: Tree, axis: list[int], parts: list[int]) -> int:
    """Return the lowest bone above every part, or a higher one that has skin of its own."""
    lines = [tree.line(part)[:-1] for part in parts]
    shared = [bone for bone in axis if all(bone in line for line in lines if line and line[0] == axis[0])]
    if not any(line and line[0] == axis[0] for line in lines):
        shared = axis[:1]
    least = max(_STRAY_VERTICES, _STRAY_SHARE * len(tree.skeleton.skin.points))
    knees = (tree.heads[parts, 2].min() + tree.heads[tree.bones, 2].min()) / 2  # skin below this is a pedestal
    return next((bone for bone in shared if (tree.skin_of([bone])[:, 2] > knees).sum() > least), shared[-1])


def _head(tree: Tree, axis: list[int], limbs: list[Branch], legs: int) -> int | None:
    """Return the bone beyond the legs and arms that carries most."""
    if named := [bone for bone in axis if tree.hinted([bone], "head")]:
        return named[0]
    shoulders = [axis.index(parent) for limb in limbs if (parent := tree.parents[limb.chain[0]]) in axis]
    if legs > 2 or len(shoulders) < len(limbs):
        shoulders = [place for place in shoulders if place < len(axis) - 1]  # the others are horns or ears
    axis = axis[min(shoulders, default=-1) + 1 :]
    axis = axis[: -1 if axis[1:] and _has_twin(tree, axis[-1]) else None]
    if not axis:
        return None

    def load(bone: int) -> int:
        carried = [bone, *(b for child in tree.children[bone] if child not in axis for b in tree.family(child))]
        return len(tree.skin_of(carried)) if tree.skinned else len(carried)

    def is_joined(place: int) -> bool:
        tail = tree.skeleton.tails[tree.parents[axis[place]]]
        return bool(length(tail - tree.heads[axis[place]]) < _JOINED * tree.size)

    # The chest is heavy too, so later bones count for more.
    place = max(range(len(axis)), key=lambda place: (load(axis[place]) * np.sqrt(place + 1), place))
    sizes = length(tree.skeleton.tails[axis] - tree.heads[axis])
    groups = place and len(tree.children[axis[place]]) > _FACE_PARTS and sizes[place] < sizes[place - 1]
    if groups and not is_joined(place) and is_joined(place - 1):
        place -= 1  # the neck is a joined chain, and this only groups the face
    return axis[place]


def _has_twin(tree: Tree, bone: int) -> bool:
    """Return whether a last bone is one of a pair side by side, as eyes are, even if both start on the middle line."""
    reach = tree.reaches[bone]
    return not tree.children[bone] and any(
        abs(tree.reaches[other] - reach) + abs(tree.ends[other, 2] - tree.ends[bone, 2]) < _TWINS * reach
        and abs(tree.heads[other, 2] - tree.heads[bone, 2]) < _TWINS * reach
        for other in tree.children[tree.parents[bone]]
        if other != bone and not tree.children[other]
    )


def _spine_length(tree: Tree, axis: list[int], forward: Array, legs: list[Branch], limbs: list[Branch]) -> int:
    """Return how many of the bones before the head (the last of `axis`) are spine. The others are neck."""
    count = len(axis) - 1
    roots, ranks = [branch.chain[0] for branch in (*legs, *limbs)], np.zeros(len(tree.heads))
    ranks[axis] = np.arange(len(axis)) + 1
    reached = tree.least_on_lines(-ranks)
    least = max((-int(reached[root]) for root in roots), default=0)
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
            if offset @ forward > max(_BREAST * scale, offset[2]) and climb[2] > length(climb) / 2:
                return place
        return math.ceil(_SPINE_SHARE * count)
    # The shoulders hang from some other bone, so go by where they are.
    shoulder = tree.heads[max(roots, key=lambda root: tree.heads[root] @ (forward + Z))]
    return int(distance_to_segment(shoulder, tree.heads[axis[:-1]], tree.heads[axis[1:]]).argmin()) + 1
