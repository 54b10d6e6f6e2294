"""Choose the branches that the creature stands on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import NoLegsError
from ...math import length, unit
from ...settings.limits import MOST_LEGS
from .branches import Branch, make_branch
from .symmetry import Mirror
from .tree import TOP, Tree

# Heights of a limb's lowest point over the floor, as shares of the limb's own height.
TOUCHING = 0.03
NEAR = 0.25


@dataclass(frozen=True)
class Footing:
    legs: list[Branch]
    doubtful: list[Branch]  # near enough to the floor that the user may have meant them as legs
    stands: bool  # False if the body hangs lower than the feet


def find_legs(tree: Tree, mirror: Mirror, branches: list[Branch]) -> Footing:
    branches = [branch for branch in branches if branch.length > 1e-4 * tree.size]
    sided = [branch for branch in branches if branch.across]
    central = [branch for branch in branches if not branch.across]
    lowest = _lowest(_without_arms(mirror, sided))
    _check_count(tree, lowest)
    floor = min((branch.low for branch in lowest), default=np.inf)
    low_limbs = [branch for branch in sided if _clearance(branch, floor) < NEAR]
    lone = _lone_leg(tree, mirror, central)
    if not lowest or not _could_carry(tree, lowest[0], low_limbs) or (lone and _are_its_arms(tree, low_limbs, lone)):
        return Footing([lone] if lone else [], [], True)

    longest = max(branch.length for branch in lowest)
    others = [branch for branch in sided if branch not in lowest and branch.length > 0.35 * longest]
    legs = [branch for branch in lowest if not _is_arm(mirror, branch, lowest)]
    plain = [leg for leg in legs if not _is_trimming(tree, leg)]
    legs = plain if any(tree.hinted(leg.chain, "leg") for leg in plain) else legs
    aside = {bone for branch in sided if branch not in legs for bone in tree.family(branch.chain[0])}
    body = [bone for bone in tree.bones if bone not in aside and (tree.parents[bone] != TOP or tree.skinned)]
    stands = bool(tree.points_of(body or tree.bones)[:, 2].min() > floor - 0.15 * longest)

    hanging = [branch for branch in others if _dangles_with(branch, legs)]
    if not stands or (len(legs) <= 2 and len(hanging) >= 4 and not any(map(_has_foot, legs))):
        legs += [branch for branch in hanging if not _is_trimming(tree, branch)]
    near = [branch for branch in others if branch not in legs and _clearance(branch, floor) < NEAR]
    legs += [
        branch for branch in near if not _is_trimming(tree, branch) and _is_lifted_leg(mirror, branch, legs, floor)
    ]
    legs += [branch for branch in others if branch not in legs and _partners(mirror, branch, legs, sided)]
    legs += [leg for branch in central if (leg := _odd_leg(tree, mirror, branch, legs, floor))]
    _check_count(tree, legs)
    doubtful = [branch for branch in (*lowest, *near) if branch not in legs and not _is_trimming(tree, branch)]
    return Footing(legs, doubtful, stands)


def split_girdle(tree: Tree, mirror: Mirror, leg: Branch) -> tuple[int | None, tuple[int, ...]]:
    """A leg's shoulder blade or hip bone, if its first bone is one, and the bones after it."""
    first, joints = leg.chain[0], leg.joints
    step = joints[1] - joints[0]
    if len(leg.chain) > 3 and tree.hinted([first], "girdle") and length(step) < 0.45 * leg.length:
        return first, leg.chain[1:]
    if len(leg.chain) < 3 or length(step) > 0.3 * leg.length or tree.hinted([first], "thigh"):
        return None, leg.chain
    inner, outer, *below = np.abs(mirror.across(joints))
    outward = inner < 0.7 * outer and outer > 0.03 * leg.length
    sideways = abs(unit(step) @ mirror.normal) > 0.94
    under_body = np.abs(np.array(below) - outer).max() < 0.45 * (joints[1, 2] - leg.low)
    straightness = unit(step) @ unit(joints[2] - joints[1])
    crouching = straightness < 0 and abs(unit(step) @ mirror.along) > 0.7  # a thigh, folded forward over its shin
    elbowed = straightness < 0.8 and unit(step)[2] < 0.5 and not crouching
    parent = tree.parents[first]
    from_spine = parent != TOP and joints[0, 2] > tree.heads[parent, 2] - 0.05 * leg.length
    named = tree.hinted([first], "girdle") and (outward or len(leg.chain) > 3)
    from_pelvis = parent != TOP and tree.gap(first, parent) < 0.005 * leg.length
    stub = len(leg.chain) > 3 and length(step) < 0.12 * leg.length and unit(step)[2] > -0.5
    hangs = joints[2, 2] < joints[1, 2] - 0.5 * length(joints[2] - joints[1])  # unlike an insect's leg from its coxa
    if (
        named
        or (stub and hangs and under_body)
        or (outward and under_body and (from_pelvis or (elbowed and (sideways or from_spine))))
    ):
        return first, leg.chain[1:]
    return None, leg.chain


def _check_count(tree: Tree, limbs: list[Branch]) -> None:
    """Stop before every limb is compared with every other."""
    count = sum(not _is_trimming(tree, limb) for limb in limbs) if len(limbs) > MOST_LEGS else 0
    if count > MOST_LEGS:
        raise NoLegsError(
            f"The rig has {count:,} legs or more, and the limit is {MOST_LEGS}. "
            "Select the bones of each leg that should walk in Pose mode, and click Add Leg."
        )


def _clearance(branch: Branch, floor: float) -> float:
    return (branch.low - floor) / max(float(branch.joints[:, 2].max()) - floor, 0.3 * branch.length)


def _without_arms(mirror: Mirror, branches: list[Branch]) -> list[Branch]:
    """A hand, or the staff in it, may reach lower than the feet. It must not be taken for the floor."""
    floor = min((branch.low for branch in branches), default=0.0)
    footed = [b for b in branches if _has_foot(b) and b.drop > 0.5 * b.length and _clearance(b, floor) < 2 * NEAR]
    return [
        branch
        for branch in branches
        if not (len(footed) <= 4 and _is_arm(mirror, branch, [b for b in footed if b.length > 0.25 * branch.length]))
    ]


def _lowest(branches: list[Branch]) -> list[Branch]:
    """The branches that touch the floor, less short ones such as fangs."""
    while branches:
        floor = min(branch.low for branch in branches)
        longest = max(branch.length for branch in branches if _clearance(branch, floor) < NEAR)
        touching = [branch for branch in branches if _clearance(branch, floor) < TOUCHING]
        short = [branch for branch in touching if branch.length < 0.35 * longest]
        if not short:
            return touching
        branches = [branch for branch in branches if branch not in short]
    return []


def _could_carry(tree: Tree, limb: Branch, low_limbs: list[Branch]) -> bool:
    """The lowest limbs of a bust are its arms, and those of a fish its fins."""
    if sum(_resembles(other, limb) for other in low_limbs) > 2 or tree.hinted(limb.chain, "leg"):
        return True
    above = tree.line(limb.chain[0])[:-1]
    trunk = [bone for bone in above if len(tree.skin_of([bone]))] if tree.skinned else above[1:]
    rises_to_it = bool(trunk) and tree.heads[trunk, 2].min() < limb.low - 0.15 * limb.length
    if tree.hinted(limb.chain, "trimming") or tree.hinted(limb.chain, "wing") or rises_to_it:
        return False
    return limb.length > 0.08 * tree.size and limb.height > 0.2 * limb.length


def _is_trimming(tree: Tree, branch: Branch) -> bool:
    return any(tree.hinted(branch.chain, part) for part in ("trimming", "wing", "tail"))


def _is_arm(mirror: Mirror, branch: Branch, legs: list[Branch]) -> bool:
    """However long they are, limbs that start straight above other legs are arms."""
    offsets = branch.joints[0] - np.array([leg.joints[0] for leg in legs]).reshape(-1, 3)
    high = offsets[:, 2] > 0.3 * np.array([leg.length for leg in legs])
    return bool((high & (np.abs(offsets @ mirror.along) < 0.6 * offsets[:, 2])).any())


def _has_foot(branch: Branch) -> bool:
    last = branch.joints[-1] - branch.joints[-2]
    return len(branch.chain) > 1 and bool(abs(last[2]) < 0.6 * length(last))


def _resembles(branch: Branch, leg: Branch) -> bool:
    return (
        abs(len(branch.chain) - len(leg.chain)) <= 1
        and 0.7 < branch.length / leg.length < 1.45
        and abs(branch.joints[0, 2] - leg.joints[0, 2]) < 0.3 * leg.length
        and _has_foot(branch) == _has_foot(leg)
    )


def _dangles_with(branch: Branch, legs: list[Branch]) -> bool:
    """For a rig posed in the air, where the feet share no floor."""
    return branch.joints[-1, 2] < branch.joints[0, 2] + 0.15 * branch.length and any(
        abs(len(branch.chain) - len(leg.chain)) <= 1
        and 0.55 < branch.length / leg.length < 1.8
        and abs(branch.joints[0, 2] - leg.joints[0, 2]) < 0.4 * leg.length
        for leg in legs
    )


def _is_lifted_leg(mirror: Mirror, branch: Branch, legs: list[Branch], floor: float) -> bool:
    """A limb that ends a little above the floor is a leg if it is like the others, or if the body needs it."""
    if _is_arm(mirror, branch, legs):
        return False
    if any(_resembles(branch, leg) for leg in legs):
        return True
    lever = min(abs((branch.joints[0] - leg.joints[0]) @ mirror.along) / leg.length for leg in legs)
    reaches_floor = branch.length > 0.85 * (branch.joints[0, 2] - floor)
    return len(legs) <= 4 and lever > 0.35 and reaches_floor and _clearance(branch, floor) < 0.2


def _partners(mirror: Mirror, branch: Branch, legs: list[Branch], sided: list[Branch]) -> bool:
    """Whether a raised limb is the other side's copy of a leg that has no other."""

    def mirrors(first: Branch, second: Branch) -> bool:
        return (
            first.across * second.across < 0
            and len(first.chain) == len(second.chain)
            and abs(first.length - second.length) < 0.15 * first.length
            and bool(length(mirror.reflect(first.joints[0]) - second.joints[0]) < 0.1 * first.length)
        )

    return any(
        mirrors(leg, branch) and not any(mirrors(leg, other) for other in sided if other is not branch) for leg in legs
    )


def _odd_leg(tree: Tree, mirror: Mirror, branch: Branch, legs: list[Branch], floor: float) -> Branch | None:
    """A branch on the middle line is a leg only if it is built like one. Tails touch the ground too."""
    if _clearance(branch, floor) > 0.1 or _is_trimming(tree, branch):
        return None
    for leg in legs:
        if len(branch.chain) >= len(leg.chain):
            # The trunk's last bones may lead up to it.
            own = make_branch(tree, mirror, branch.chain[-len(leg.chain) :])
            steps, model = np.diff(own.joints, axis=0), np.diff(leg.joints, axis=0)
            misfit = np.abs(length(steps) - length(model)).sum() + np.abs(steps[:, 2] - model[:, 2]).sum()
            if misfit < 0.3 * leg.length and abs(own.spread - leg.spread) < 0.35 * leg.length:
                return own
    steep = branch.spread < 0.6 * branch.drop
    sized = any(0.6 < branch.length / leg.length < 1.6 for leg in legs)
    return branch if sized and (tree.hinted(branch.chain, "leg") or (steep and _has_foot(branch))) else None


def _lone_leg(tree: Tree, mirror: Mirror, central: list[Branch]) -> Branch | None:
    """The leg of a creature that has none at its sides: a hopper, or a lamp."""
    floor = min((branch.low for branch in central), default=0.0)
    legs = []
    for branch in central:
        if _clearance(branch, floor) > 0.1 or _is_trimming(tree, branch):
            continue
        named = [place for place, bone in enumerate(branch.chain) if tree.hinted([bone], "leg")]
        above = tree.line(branch.chain[0])[:-1]
        # With nothing above it but a root on the floor, the chain's first bone is the body.
        is_body = not above or tree.heads[above[-1], 2] < floor + 0.2 * branch.drop
        if chain := branch.chain[named[0] if named and is_body else int(is_body) :]:
            leg = make_branch(tree, mirror, chain)
            stands = leg.drop > 0.15 * leg.length and leg.height > 0.35 * leg.length
            if leg.length > 0.2 * tree.size and (stands or named):
                legs.append(leg)
    return max(legs, key=lambda leg: tree.hinted(leg.chain, "leg") + leg.height / leg.length, default=None)


def _are_its_arms(tree: Tree, limbs: list[Branch], leg: Branch) -> bool:
    """Whether a pair of limbs starts above a lone leg and ends well short of its floor."""
    if len(limbs) > 2 or min(limb.low for limb in limbs) < leg.low + 0.15 * leg.drop:
        return False
    if any(tree.hinted(limb.chain, "leg") for limb in limbs):
        return False
    return tree.hinted(leg.chain, "leg") or limbs[0].joints[0, 2] > leg.joints[0, 2] + 0.2 * leg.drop
