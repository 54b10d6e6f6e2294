"""Which end of the creature is the front. No one clue is always right, so they vote."""

from __future__ import annotations

import numpy as np

from ...math import TINY, Array, X, Y, length, unit
from .branches import Branch
from .clips import OwnWalks
from .feet import SPRAWL
from .names import named_side
from .symmetry import Mirror
from .tree import Tree

# The weight of each clue's vote for the front. All tuned.
_TOES = 2.0  # the way that the feet stick out from the ankles
_FOOT_BONES = 1.0  # the way that the foot bones point
_KNEES = 0.3  # the way that a biped's knees bend
_ELBOWS = 0.8  # against the way that a biped's elbows bend
_SKIN_DETAIL = 1.0  # the end with more vertices, since a face has most
_BONE_DETAIL = 0.8  # the end with more side branches, for the same reason
_TAIL = 0.8  # away from the longest chain on the middle line
_ABDOMEN = 1.0  # away from the end that overhangs six legs or more
_PELVIS = 0.4  # away from the first bone that carries legs, since hierarchies start at the pelvis
_NAMED_ENDS = 1.0  # toward bones that are named as a head, and away from those named as a tail
_NAMED_ROWS = 1.8  # from the legs that are named as hind legs toward those named as front legs
_NAMED_SIDES = 1.2  # the way that puts bones named as left on the left
_OWN_WALK = 2.5  # the way that the rig's own clips walk
_BY_CONVENTION = 0.3  # toward -Y, which Blender's creatures face
_CLEAR_CLUE = 0.7  # share of its whole vote, from which a clue that loses is reported
_SURE = 0.5  # a sum of votes that is smaller than this is reported as a guess
_USUAL_FRONT = unit(0.1 * X - Y)  # with a little X, to settle a creature that lies along X

# The shapes. All tuned.
_LEAST_LEVER = 0.4  # leg lengths; a trunk counts as at least twice this long in judging which end a part is at
_ANKLE_HEIGHT = 0.3  # share of the leg's drop; the joint after the hip is an ankle if it is lower
_HIGH_ANKLE = 0.45  # the same for later joints, which cannot be a low knee
_SOLE_HEIGHT = 0.1  # share of the leg's drop; lower skin is the sole
_SHIN_HEIGHTS = (0.2, 0.6)  # shares of the leg's drop; skin in this range is the shin
_CLEAR_FOOT = 0.08  # leg lengths that a foot must stick out to get its full vote
_CLEAR_SHOE = 0.15  # the same for a shoe with no bone
_CLEAR_KNEE = 0.05  # the same for a knee or an elbow
_SPRAWLED_TOES = 0.3  # share of their vote that the toes of a sprawled leg have
_PLUMB = 0.15  # a leg is plumb if its last joint is within this share of its drop from under the hip
_MANY_LEGS = 6  # a creature with so many has its abdomen behind them
_TRUNK_END = 98  # the percentile of the skin at which the trunk ends, so that feelers do not count
_LEAST_ARM = 0.4  # leg lengths; a shorter branch has no vote as an arm


def find_forward(
    tree: Tree, mirror: Mirror, legs: list[Branch], others: list[Branch], walks: OwnWalks
) -> tuple[Array, str | None]:
    """Return a level unit vector in world space, and the reason for doubting it, if there is one."""
    along = mirror.along
    left = np.array([named_side(tree.names[bone]) for bone in tree.bones]) * mirror.across(tree.heads[tree.bones])
    by_shape = _by_limbs(tree, legs, others) @ along + _by_body(tree, along, legs, others)
    by_names, by_walk = left.sum() / (np.abs(left).sum() + _CLEAR_KNEE * legs[0].length), 0.0
    votes = by_shape + _NAMED_SIDES * by_names
    if abs(votes) < _OWN_WALK + _SURE or votes * by_names < 0:
        by_walk = float(_by_walk(legs, walks) @ along)
    votes += _OWN_WALK * by_walk
    sign = 1 if votes + _BY_CONVENTION * along @ _USUAL_FRONT >= 0 else -1
    if abs(votes) < _SURE:
        return along * sign, "The rig shows no clear front"
    if sign * by_walk < -_CLEAR_CLUE:
        return along * sign, "The rig's own walk goes the other way"
    contradicted = sign * by_names < -_CLEAR_CLUE and sign * by_walk < _CLEAR_CLUE and abs(votes) < _OWN_WALK
    return along * sign, "The bones that are named left are on the right" if contradicted else None


def _by_walk(legs: list[Branch], walks: OwnWalks) -> Array:
    """Return the vote of the rig's own clips. Crude ones lift the feet at the wrong time, but bend the right knees."""
    vote = unit(walks.strides(legs)).mean(0) * walks.take_turns(legs)
    if len(legs) <= 2 and all(_is_straight(leg) for leg in legs):
        vote = vote + _vote(walks.knees(legs).mean(0), _CLEAR_KNEE)
    return _vote(vote, 1.0)


def _is_straight(leg: Branch) -> bool:
    """Return whether a leg rests too straight to be a bird's, whose middle joint points backward."""
    high = leg.joints[leg.joints[:, 2] > leg.low + _SOLE_HEIGHT * leg.drop][1:]
    return bool(len(high) and length(np.ptp(high[:, :2], axis=0)) < _PLUMB * leg.drop)


def _by_limbs(tree: Tree, legs: list[Branch], others: list[Branch]) -> Array:
    """Return the votes of the feet, and of a biped's knees and elbows, as a vector."""
    votes = np.mean([_TOES * _toes(tree, leg) + _FOOT_BONES * _foot_bone(tree, leg) for leg in legs], axis=0)
    if len(legs) <= 2:
        votes += _KNEES * np.mean([_bulge(leg, leg.joints[:3]) for leg in legs], axis=0)
        arms = [arm for arm in others if arm.across and arm.length > _LEAST_ARM * legs[0].length and arm.drop > 0]
        middles = [(arm, arm.joints[[0, len(arm.joints) // 2, -1]]) for arm in arms if len(arm.chain) > 1]
        votes -= _ELBOWS * sum(_bulge(*each) for each in middles) / max(len(middles), 1)
    return votes


def _by_body(tree: Tree, along: Array, legs: list[Branch], others: list[Branch]) -> float:
    """Return the votes for `along` of what lies at each end of the body."""
    hips = np.array([leg.joints[0] for leg in legs])
    in_legs = {bone for leg in legs for bone in tree.family(leg.chain[0])}
    rest = [bone for bone in tree.bones if bone not in in_legs]
    leg_length = float(np.mean([leg.length for leg in legs]))
    trunk = np.ptp(tree.points_of(rest) @ along) if rest else 0.0
    lever = float(np.clip(trunk / 2, _LEAST_LEVER * leg_length, leg_length)) / 2 + TINY

    def ahead(points: Array) -> float:
        """-1 to 1: where these points lie from the middle of the hips."""
        return float(np.clip((points.mean(0) - hips.mean(0)) @ along / lever, -1, 1)) if len(points) else 0.0

    def named(part: str) -> float:
        return ahead(tree.heads[[bone for bone in tree.bones if tree.hinted([bone], part)]])

    tails = [branch for branch in others if not branch.across and len(branch.chain) >= 3]
    front, hind = (
        [leg.joints[-1] @ along for leg in legs if tree.hinted(leg.chain, end) and not tree.hinted(leg.chain, other)]
        for end, other in (("front", "hind"), ("hind", "front"))
    )
    rows = np.mean(front) - np.mean(hind) if front and hind else 0.0
    carriers = [tree.line(leg.chain[0])[-2:][0] for leg in legs]
    pelvis = min(carriers, key=lambda bone: len(tree.line(bone)))
    abdomen = _overhang(tree, along, legs, others, lever)
    return (
        _SKIN_DETAIL * ahead(tree.skin_of(rest)) * (1 - abs(abdomen))  # a big abdomen has more vertices than the face
        + _BONE_DETAIL * ahead(np.array([branch.joints[0] for branch in others if branch.across]))
        - _TAIL * (ahead(max(tails, key=lambda tail: tail.length).joints[-1:]) if tails else 0)
        - _PELVIS * ahead(tree.heads[[pelvis]]) * (len(set(carriers)) > 1)
        - _ABDOMEN * abdomen
        + _NAMED_ROWS * float(np.clip(rows / lever, -1, 1))
        + _NAMED_ENDS * (named("head") - named("tail"))
    )


def _overhang(tree: Tree, along: Array, legs: list[Branch], others: list[Branch], lever: float) -> float:
    """Return, from -1 to 1, how much farther the trunk of a spider or an insect sticks out along this way than back."""
    if len(legs) < _MANY_LEGS or any(not limb.across and len(limb.chain) > 1 for limb in others):  # or its bones tell
        return 0.0
    hips = np.array([leg.joints[0] for leg in legs])
    limbs = [limb.chain[min(1, len(limb.chain) - 1)] for limb in (*legs, *others) if limb.across]
    if not len(skin := tree.skin_of(set(tree.bones).difference(*map(tree.family, limbs)))):
        return 0.0
    ahead, behind = (np.percentile(skin @ way, _TRUNK_END) - (hips @ way).max() for way in (along, -along))
    return float(np.clip((ahead - behind) / lever, -1, 1))


def _vote(offset: Array, clear: float) -> Array:
    """Return the level part of an offset as a vote of up to unit length."""
    return offset * (1, 1, 0) / max(float(length(offset * (1, 1, 0))), clear, TINY)


def _low_joints(leg: Branch) -> Array:
    """Return the places of the ankle and the joints after it."""
    heights = np.where(np.arange(len(leg.chain) - 1), _HIGH_ANKLE, _ANKLE_HEIGHT)  # the first may be a low knee
    return np.flatnonzero(leg.joints[1:-1, 2] < leg.low + heights * leg.drop) + 1


def _toes(tree: Tree, leg: Branch) -> Array:
    """Return which way a foot sticks out from its ankle."""
    low = _low_joints(leg)
    if not low.size:
        return _shoe(tree, leg)
    ankle = leg.joints[low[0]]
    sprawls = np.linalg.norm((ankle - leg.joints[0])[:2]) > SPRAWL * leg.drop
    offset = (leg.joints[-1] - ankle) * (1, 1, 0)
    foot = tree.skin_of(tree.family(leg.chain[low[0]]))
    foot = (foot[foot[:, 2] < ankle[2]] - ankle) @ unit(offset)
    if len(foot) and not sprawls:  # the last bone, or the farthest skin, may be a spur, so weigh both overhangs
        offset = unit(offset) * (foot.max() + min(foot.min(), 0))
    return _vote(offset, _CLEAR_FOOT * leg.length) * (_SPRAWLED_TOES if sprawls else 1)


def _foot_bone(tree: Tree, leg: Branch) -> Array:
    """Return which way the rigger drew the foot of an upright leg."""
    low = _low_joints(leg)
    if not low.size or leg.spread > SPRAWL * leg.drop or not tree.tails_are_real:
        return np.zeros(3)
    foot = leg.chain[low[0]]
    return _vote(tree.skeleton.tails[foot] - tree.heads[foot], _CLEAR_FOOT * leg.length)


def _shoe(tree: Tree, leg: Branch) -> Array:
    """Return which way the sole of a plumb leg with no ankle sticks out from its shin."""
    points = tree.points_of(tree.family(leg.chain[0]))
    heights = points[:, 2] - leg.low
    sole = points[heights <= _SOLE_HEIGHT * leg.drop]
    shin = points[(heights > _SHIN_HEIGHTS[0] * leg.drop) & (heights < _SHIN_HEIGHTS[1] * leg.drop)]
    shin = leg.joints[-2:-1] if len(leg.chain) > 1 else shin
    plumb = length((leg.joints[-2] - leg.joints[0])[:2]) < _PLUMB * leg.drop and leg.spread < SPRAWL * leg.drop
    if not (tree.skinned and len(sole) and len(shin) and plumb):
        return np.zeros(3)
    return _vote((sole.min(0) + sole.max(0) - shin.min(0) - shin.max(0)) / 2, _CLEAR_SHOE * leg.length)


def _bulge(limb: Branch, joints: Array) -> Array:
    """Return which way the middle one of three joints sticks out."""
    if len(joints) < 3:
        return np.zeros(3)
    bulge = joints[1] - (joints[0] + joints[2]) / 2
    return bulge * (1, 1, 0) / max(float(length(bulge)), _CLEAR_KNEE * limb.length, TINY)
