"""Choose the branches that the creature stands on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import NoLegsError
from ...math import Array, length
from ...settings.limits import MOST_LEGS
from .branches import Branch, make_branch
from .clips import OwnWalks
from .evidence import NEAR_FLOOR, PLANTED, Evidence, has_foot, panel_share
from .names import NOT_LEGS
from .symmetry import Mirror
from .tree import TOP, Tree, distance_to_segment

# All tuned.
_CLOSE = 1.0  # points either side of zero, within which the user is told
_SPECK = 1e-4  # share of the creature's size; a shorter branch is ignored
_MOST_WEIGHED = 3 * MOST_LEGS  # only this many of the lowest branches are judged, as each is compared with every other
_FLOOR_SEARCH = 0.5  # lengths of the lowest branch; another that ends within this above it may set the floor
_HANGS_BELOW = 0.15  # leg lengths; a body that hangs this far under its feet does not stand
_CROWD = 4  # among more legs than this, some may be pincers
_FAT_END = 1.5  # so may a limb whose end is this many times as thick as most, if it is held up
_HELD_UP = 0.05  # limb lengths over the lowest points of the others
_JAW = 0.12  # limb lengths; the jaws of a pincer are longer
_ON_FLOOR = 0.1  # a branch reaches the floor if it ends within this share of its height
_MISFIT = 0.3  # leg lengths by which an odd leg's bones may differ from another leg's, all together
_SPREAD_MISFIT = 0.35  # leg lengths by which its spread may differ
_STEEP = 0.6  # an odd leg that is built differently spreads by less than this share of its drop
_SIZE_RATIO = 1.6  # such a leg is at most this many times as long or as short as another
_ROOT_HEIGHT = 0.2  # share of a lone leg's drop; a bone above it that lies lower than this is a root
_LONE_DROP = 0.15  # leg lengths; a lone leg's joints come down at least this far from its hip
_LONE_HEIGHT = 0.35  # leg lengths; a lone leg stands at least this high
_LONE_SIZE = 0.2  # a lone leg is longer than this share of the creature's size
_SHOULDER_HEIGHT = 0.2  # share of a lone leg's drop; limbs that start this far above its hip are arms


@dataclass(frozen=True)
class Footing:
    legs: list[Branch]
    doubtful: list[list[Branch]]  # twins or single branches, legs or not, that were nearly read the other way
    stands: bool  # False if the body hangs lower than the feet


def find_legs(tree: Tree, mirror: Mirror, branches: list[Branch], walks: OwnWalks) -> Footing:
    branches = [branch for branch in branches if branch.length > _SPECK * tree.size]
    central = [branch for branch in branches if not branch.across]
    sided = [branch for branch in branches if branch.across]
    if len(sided) > _MOST_WEIGHED:
        floor = min(branch.low for branch in sided)
        _check_count([b for b in sided if b.low - floor < _ON_FLOOR * b.height and not tree.hinted(b.chain, *NOT_LEGS)])
        sided = sorted(sided, key=lambda branch: branch.low)[:_MOST_WEIGHED]
    footing = _side_legs(Evidence(tree, mirror, sided), walks) if sided else Footing([], [], True)
    lone = _lone_leg(tree, central)
    if not footing.legs or (lone and _are_its_arms(tree, footing.legs, lone)):
        return Footing([lone] if lone else [], [], True)
    legs = footing.legs + [leg for branch in central if (leg := _odd_leg(tree, mirror, branch, footing.legs))]
    _check_count(legs)
    return Footing(legs, footing.doubtful, footing.stands)


def _side_legs(evidence: Evidence, walks: OwnWalks) -> Footing:
    """The floor is under the lowest branch that is a leg when it is taken to stand there."""
    branches, order = evidence.branches, np.argsort(evidence.lows, kind="stable")
    highest = evidence.lows[order[0]] + _FLOOR_SEARCH * evidence.lengths[order[0]]
    for lowest in order[evidence.lows[order] <= highest]:
        floor = float(evidence.lows[lowest])
        points = _with_walks(evidence, evidence.points(floor, in_air=False), walks)
        if points[lowest] > 0:
            break
    else:
        return Footing([], [], True)
    stands = _stands(evidence.tree, branches, points > 0, floor)
    if not stands:
        points = evidence.points(floor, in_air=True)
    partners = _partners(evidence)
    points = _without_hands(evidence, points, partners, walks)
    points = np.maximum(points, points[partners])  # one may be lifted
    close = (np.abs(points) < _CLOSE) & (evidence.clearances(floor) < 2 * NEAR_FLOOR)
    doubtful = sorted({tuple(sorted({row, int(partners[row])})) for row in np.flatnonzero(close).tolist()})
    legs = [branch for branch, total in zip(branches, points, strict=True) if total > 0]
    return Footing(legs, [[branches[row] for row in rows] for rows in doubtful], stands)


def _with_walks(evidence: Evidence, points: Array, walks: OwnWalks) -> Array:
    """Return the points with those for the rig's own walks, which are only read if they could change something."""
    if not ((points > -PLANTED) & (points < _CLOSE)).any():
        return points
    asked = np.flatnonzero(points > -PLANTED)
    points = points.copy()
    points[asked] += PLANTED * walks.strides([evidence.branches[row] for row in asked]).any(1)
    return points


def _without_hands(evidence: Evidence, points: Array, partners: Array, walks: OwnWalks) -> Array:
    """Return the points, less those of limbs that are built to grip, or that the rig's own walk carries."""
    legs = np.flatnonzero(points > 0)
    if len(legs) <= _CROWD and (len(legs) <= 2 or points[legs].min() > 2 * _CLOSE):
        return points
    carried = walks.carried([evidence.branches[row] for row in legs])
    steps = walks.strides([evidence.branches[row] for row in legs]).any(1)
    if len(legs) <= _CROWD:
        carried = ~steps & (points[legs] <= 2 * _CLOSE) & (steps.sum() >= 2)
    grips = np.array([_grips(evidence.tree, evidence.branches[row]) for row in legs])
    girths = np.array([_end_girth(evidence.tree, evidence.branches[row]) for row in legs])
    grips |= (girths > _FAT_END * np.median(girths)) & (
        evidence.lows[legs] > np.median(evidence.lows[legs]) + _HELD_UP * evidence.lengths[legs]
    )
    grips |= np.isin(partners[legs], legs[grips])  # a fiddler crab has one large claw and one small
    points = points.copy()
    points[legs[grips & ~steps & (grips.sum() <= 2) & (len(legs) > _CROWD)]] = -_CLOSE / 2
    points[legs[carried]] = -PLANTED
    return points


def _end_girth(tree: Tree, limb: Branch) -> float:
    """Return how thick the skin of a limb's outer half is."""
    bones = limb.chain[len(limb.chain) // 2 :]
    skin, joints = tree.skin_of(bones), limb.joints[len(limb.chain) // 2 :]
    return float(np.median(distance_to_segment(skin[:, None], joints[:-1], joints[1:]).min(1))) if len(skin) else 0.0


def _grips(tree: Tree, limb: Branch) -> bool:
    """Return whether a limb is named as a pincer from its root, or ends in two long jaws."""
    forks = (tree.children[bone] for bone in limb.chain[1:])
    jaws = any(len(pair) == 2 and min(tree.reaches[jaw] for jaw in pair) > _JAW * limb.length for pair in forks)
    return jaws or tree.hinted(limb.chain[:1], "pincer")


def _partners(evidence: Evidence) -> Array:
    """Return each branch's twin on the other side, or itself."""
    own = np.arange(len(evidence.branches))
    gaps = length(evidence.mirror.reflect(evidence.tips)[:, None] - evidence.tips)
    gaps = np.where(evidence.twins & (evidence.counts[:, None] == evidence.counts), gaps, np.inf)
    nearest = np.where(np.isfinite(gaps).any(1), gaps.argmin(1), own)
    return np.where(nearest[nearest] == own, nearest, own)


def _stands(tree: Tree, branches: Sequence[Branch], is_leg: Array, floor: float) -> bool:
    aside = {bone for branch, leg in zip(branches, is_leg) if not leg for bone in tree.family(branch.chain[0])}
    body = [bone for bone in tree.bones if bone not in aside and (tree.parents[bone] != TOP or tree.skinned)]
    longest = max(branch.length for branch, leg in zip(branches, is_leg) if leg)
    return bool(tree.points_of(body or tree.bones)[:, 2].min() > floor - _HANGS_BELOW * longest)


def _check_count(limbs: list[Branch]) -> None:
    if len(limbs) > MOST_LEGS:
        raise NoLegsError(
            f"The rig has {len(limbs):,} legs or more, and the limit is {MOST_LEGS}. "
            "Select the bones of each leg that should walk in Pose mode, and click Add Leg."
        )


def _reaches(branch: Branch, floor: float) -> bool:
    return branch.low - floor <= _ON_FLOOR * (branch.height + branch.low - floor)


def _odd_leg(tree: Tree, mirror: Mirror, branch: Branch, legs: list[Branch]) -> Branch | None:
    """Return the leg in a branch on the middle line, if it is built like the others. Tails touch the ground too."""
    named = tree.hinted(branch.chain, "leg")
    if not _reaches(branch, min(leg.low for leg in legs)) or (tree.hinted(branch.chain, *NOT_LEGS) and not named):
        return None
    for leg in legs:
        if len(branch.chain) >= len(leg.chain):
            own = make_branch(tree, mirror, branch.chain[-len(leg.chain) :])  # the trunk's last bones may lead to it
            steps, model = np.diff(own.joints, axis=0), np.diff(leg.joints, axis=0)
            misfit = np.abs(length(steps) - length(model)).sum() + np.abs(steps[:, 2] - model[:, 2]).sum()
            if misfit < _MISFIT * leg.length and abs(own.spread - leg.spread) < _SPREAD_MISFIT * leg.length:
                return own
    sized = any(1 / _SIZE_RATIO < branch.length / leg.length < _SIZE_RATIO for leg in legs)
    return branch if sized and (named or (branch.spread < _STEEP * branch.drop and has_foot(branch))) else None


def _lone_leg(tree: Tree, central: list[Branch]) -> Branch | None:
    """Return the leg of a creature that has none at its sides: a hopper, or a lamp."""
    floor = min((branch.low for branch in central), default=0.0)
    legs = []
    for branch in central:
        named = [place for place, bone in enumerate(branch.chain) if tree.hinted([bone], "leg")]
        if not _reaches(branch, floor) or (tree.hinted(branch.chain, *NOT_LEGS) and not named):
            continue
        above = tree.line(branch.chain[0])[:-1]
        # With nothing above it but a root on the floor, the chain's first bone is the body.
        is_body = not above or tree.heads[above[-1], 2] < floor + _ROOT_HEIGHT * branch.drop
        if start := branch.chain[named[0] if named and is_body else int(is_body) :]:
            leg = branch.from_bone(tree, start[0])
            stands = (
                leg.joints[0, 2] - leg.joints[1 : max(len(leg.chain), 2), 2].min() > _LONE_DROP * leg.length
                and leg.height > _LONE_HEIGHT * leg.length
            )
            if leg.length > _LONE_SIZE * tree.size and (named or (stands and not panel_share(tree, leg))):
                legs.append(leg)
    return max(legs, key=lambda leg: tree.hinted(leg.chain, "leg") + leg.height / leg.length, default=None)


def _are_its_arms(tree: Tree, limbs: list[Branch], leg: Branch) -> bool:
    """Return whether a pair of limbs starts above a lone leg and ends well short of its floor."""
    if len(limbs) > 2 or min(limb.low for limb in limbs) < leg.low + _HANGS_BELOW * leg.drop:
        return False
    if any(tree.hinted(limb.chain, "leg") for limb in limbs):
        return False
    return tree.hinted(leg.chain, "leg") or limbs[0].joints[0, 2] > leg.joints[0, 2] + _SHOULDER_HEIGHT * leg.drop
