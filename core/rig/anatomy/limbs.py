"""Which side branches above the legs are arms and wings, and which are ears, hair, capes and props."""

from __future__ import annotations

import numpy as np

from ...math import Array, length, unit
from .branches import Branch, without_twists
from .leg_bones import is_spoke
from .symmetry import Mirror
from .tree import Tree

# All tuned.
_NAMED_SPAN = 0.1  # leg lengths from shoulder to far end; the least for a limb named as an arm or a wing
_JOINTED_SPAN = 0.3  # leg lengths; the least for a limb of several bones with no such name
_ONE_BONE_SPAN = 0.5  # leg lengths; the least for one of a single bone
_CLEAR_OF_HIPS = 0.2  # leg lengths; a branch that hangs from nearer to a hip is not a limb
_TWIN_SOCKET = 0.25  # limb lengths that a twin may start from the mirror image
_MOST_ARMS = 8  # only the longest branches are tried as the arm that holds another
_AT_HAND = 0.15  # share of its distance from a shoulder; a branch that starts this near to the hand is held
_HANGING = 0.7  # a branch hangs if it drops by this share of its length
_EVEN_BONES = 0.1  # the bones of a strand of hair or cloth differ in length by less than this share
_SHORTEST_FINGER = 0.3  # a hand's third finger has at least this share of the longest one's length
_BEHIND_BACK = 0.1  # leg lengths; a branch that hangs this far behind its parent is a cape or hair
_AT_HEAD = 0.7  # share of its distance from the nearest hip; a horn starts nearer than this to the head's joint
_HORN_SLOPE = 0.3  # the sine of the least slope at which a horn rises
_SWEPT_BACK = 0.35  # a limb is swept back if the backward part of its direction is over this
_DROOPING = 0.2  # such a limb is a wing unless the downward part of its direction is over this
_HELD_OUT = 0.3  # a limb is held out if the downward and forward parts of its direction are under this
_ERECT_TRUNK = 1.5  # height over length, from the hips to the limb; a trunk with less is level
_LONG_WING = 1.2  # leg lengths; a longer limb that a level trunk holds out is a wing
_SHEET = 2.5  # so is one whose skin is this many times as broad as it is thick
_BROAD = 0.3  # limb lengths; the least breadth of such a sheet
_LONGEST_COLLAR = 0.3  # limb lengths; a longer first bone is not a collar bone
_LONGEST_WING_COLLAR = 0.15  # limb lengths; the same on a wing, unless the name says otherwise
_STUB = 0.08  # limb lengths; a shorter first bone is always a collar bone
_LONGEST_BLADE = 0.15  # limb lengths; a longer second bone is not a shoulder blade
_COLLAR_INSET = 0.42  # a collar bone starts within this share of its end's distance from the middle line
_BLADE_INSET = 0.7  # the same for a shoulder blade


def possible_limbs(
    tree: Tree, mirror: Mirror, forward: Array, legs: list[Branch], others: list[Branch]
) -> list[Branch]:
    """Return the branches that are arms or wings, unless they turn out to hang from the head."""
    hips, scale = np.array([leg.joints[0] for leg in legs]), float(np.mean([leg.length for leg in legs]))
    sided = [branch for branch in others if branch.across]
    images = mirror.reflect(np.array([branch.joints[0] for branch in sided]).reshape(-1, 3))

    long = sorted(sided, key=lambda branch: -branch.length)[:_MOST_ARMS]

    def is_limb(branch: Branch) -> bool:
        span, bones = length(branch.joints - branch.joints[0]).max() / scale, len(branch.chain)
        if tree.hinted(branch.chain[:1], "trimming", "prop", "face") or all(
            tree.hinted([b], "trunk") for b in branch.chain
        ):
            return False
        if any(_is_held(branch, other) for other in long):
            return False
        if tree.hinted(branch.chain, "arm", "wing"):
            return bool(span > _NAMED_SPAN)
        paired = length(images - branch.joints[0]).min() < _TWIN_SOCKET * branch.length
        clear = length(hips - branch.joints[0]).min() > _CLEAR_OF_HIPS * scale or branch.drop < branch.length / 2
        is_long = span > _JOINTED_SPAN if bones > 1 else span > _ONE_BONE_SPAN and tree.skinned
        return bool(is_long and clear and (paired or bones > 2)) and not tree.hinted(branch.chain, "trimming")

    limbs = list(filter(is_limb, sided))
    if any(len(limb.chain) > 2 for limb in limbs):  # beside real arms, a single bone from the spine is a rib
        limbs = [limb for limb in limbs if len(limb.chain) > 1 or not _is_rib(tree, mirror, limb)]
    solid = [limb for limb in limbs if not _is_strand(tree, forward, limb, scale)]
    return solid or [limb for limb in limbs if not _hangs_behind(tree, forward, limb, scale)]


def _is_rib(tree: Tree, mirror: Mirror, branch: Branch) -> bool:
    from_spine = abs(float(mirror.across(branch.joints[0]))) < _STUB * branch.length
    return from_spine and not tree.hinted(branch.chain, "arm", "wing")


def _is_held(branch: Branch, arm: Branch) -> bool:
    """Return whether a branch starts at the hand of another, as a prop on the hand's IK target does."""
    start = branch.joints[0]
    from_hand = length(arm.joints[len(arm.joints) // 2 + 1 :] - start).min(initial=np.inf)
    return arm is not branch and len(arm.chain) > 1 and bool(from_hand < _AT_HAND * length(arm.joints[0] - start))


def _is_strand(tree: Tree, forward: Array, limb: Branch, scale: float) -> bool:
    """Return whether a branch is cloth or hair: it hangs behind the back, or in bones that were divided evenly."""
    if tree.hinted(limb.chain, "arm", "wing") or len(tree.family(limb.chain[0])) > len(limb.chain):
        return False
    bones = length(np.diff(limb.joints[:-1], axis=0))
    even = len(bones) > 1 and np.ptp(bones) < _EVEN_BONES * bones.mean() and limb.drop > _HANGING * limb.length
    return bool(even) or _hangs_behind(tree, forward, limb, scale)


def _hangs_behind(tree: Tree, forward: Array, limb: Branch, scale: float) -> bool:
    behind = (tree.heads[tree.line(limb.chain[0])[-2:][0]] - limb.joints) @ forward
    return bool(limb.drop > _HANGING * limb.length and behind.min() > _BEHIND_BACK * scale)


def is_horn(tree: Tree, limb: Branch, head: int, legs: list[Branch]) -> bool:
    """Return whether a branch rises from the head of a beast, as antlers and feelers do, whatever it hangs from."""
    start, tip = limb.joints[[0, -1]]
    at_head = length(start - tree.heads[head]) < _AT_HEAD * min(length(start - leg.joints[0]) for leg in legs)
    rises = unit(tip - start)[2] > _HORN_SLOPE
    return len(legs) > 2 and bool(at_head and rises) and not tree.hinted(limb.chain, "arm", "wing", "pincer")


def is_wing(tree: Tree, forward: Array, limb: Branch, legs: list[Branch]) -> bool:
    if tree.hinted(limb.chain, "wing", "hand"):
        return tree.hinted(limb.chain, "wing")
    way, trunk = unit(limb.joints[-1] - limb.joints[0]), limb.joints[0] - np.mean([leg.joints[0] for leg in legs], 0)
    swept_back = way @ forward < -_SWEPT_BACK and way[2] > -_DROOPING
    held_out = way[2] > -_HELD_OUT and way @ forward < _HELD_OUT
    level_trunk = trunk[2] < _ERECT_TRUNK * abs(trunk @ forward)
    long = limb.length > _LONG_WING * np.mean([leg.length for leg in legs])
    skin = tree.skin_of(tree.family(limb.chain[0]))
    broad = (
        len(skin) > 0
        and not tree.hinted(limb.chain, "arm")
        and np.ptp(skin @ forward) > max(_SHEET * np.ptp(skin[:, 2]), _BROAD * limb.length)
    )
    return bool(swept_back or ((level_trunk or broad) and held_out and long))


def wing_bones(tree: Tree, mirror: Mirror, limb: Branch) -> list[int]:
    return _without_collar(tree, mirror, limb, _LONGEST_WING_COLLAR)


def arm_bones(tree: Tree, mirror: Mirror, limb: Branch) -> list[int]:
    """Return the bones from the upper arm to the hand."""
    chain = _without_collar(tree, mirror, limb, _LONGEST_COLLAR)
    named = [place for place, bone in enumerate(chain) if place and tree.hinted([bone], "hand")]
    forked = [place for place, bone in enumerate(chain) if place and _has_fingers(tree, bone)]
    return chain[: (named or forked or [len(chain)])[0] + 1]


def _has_fingers(tree: Tree, bone: int) -> bool:
    """Return whether three or more chains of like length leave the bone, unlike an elbow's helpers."""
    reaches = sorted((tree.reaches[child] for child in without_twists(tree, bone)), reverse=True)
    return len(reaches) > 2 and reaches[2] > _SHORTEST_FINGER * reaches[0]


def _without_collar(tree: Tree, mirror: Mirror, limb: Branch, longest: float) -> list[int]:
    """Return the limb's bones after its collar bone and shoulder blade."""
    chain = list(limb.chain)
    if len(chain) > 1 and is_spoke(tree, chain[0]):
        return chain[1:]
    if len(chain) < 3 or tree.hinted(chain[:1], "thigh"):
        return chain
    collar, blade = length(np.diff(limb.joints[:3], axis=0)) / limb.length
    inner, outer, beyond = np.abs(mirror.across(limb.joints[:3]))
    named = tree.hinted(chain[:1], "girdle") and collar < _LONGEST_COLLAR
    if not (named or collar < _STUB or (collar < longest and inner < _COLLAR_INSET * outer)):
        return chain
    has_blade = len(chain) > 4 and tree.hinted(chain[1:2], "girdle") and outer < _BLADE_INSET * beyond
    return chain[2:] if has_blade and blade < _LONGEST_BLADE else chain[1:]
