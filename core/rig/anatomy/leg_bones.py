"""Which bones of a branch are the leg itself: not its girdle, and not what its foot only carries."""

from __future__ import annotations

import numpy as np

from ...math import Array, length, unit
from .branches import Branch
from .symmetry import Mirror
from .tree import TOP, Tree

# All tuned.
_LONGEST_GIRDLE = 0.3  # leg lengths; a longer first bone is not a hip bone or a collar bone
_LONGEST_BLADE = 0.45  # leg lengths; a longer first bone is not a shoulder blade
_STUB = 0.12  # leg lengths; a shorter first bone that does not go down is a girdle
_OUTWARD = 0.7  # a girdle starts within this share of its end's distance from the middle line
_UPRIGHT = 0.95  # the sine of the least slope of a thigh that hangs from such a bone
_CENTRAL = 0.2  # a bone that starts within this share of its end's distance from the middle line starts at the spine
_LEAST_WIDTH = 0.03  # leg lengths; a girdle ends at least this far from the middle line
_SIDEWAYS = 0.94  # a cosine; a bone that is nearer to straight out points sideways
_LENGTHWISE = 0.7  # a cosine; a bone that is nearer to the body's direction points along it
_UNDER_BODY = 0.45  # share of its drop that a leg may stray sideways from the end of its girdle
_ZIGZAG = 0.4  # a cosine; a bird's short thigh goes forward and down by more, and its shin goes back
_ELBOWED = 0.8  # the cosine of the least bend between a girdle and its leg
_STEEP = 0.5  # the sine of a steep bone's slope; also the most spread over drop of a leg under a blade
_LEVEL_WITH_SPINE = 0.05  # leg lengths; a bone that starts no farther below its parent starts from the spine
_SPOKES = 6  # so many bones that start at one spot are spokes
_SAME_JOINT = 0.005  # leg lengths; two joints that are this near are one
_BLADE_BEND = 0.85  # the cosine of the least bend at the point of the shoulder
_ELBOW_HEIGHT = 0.3  # share of the leg's drop; the elbow under a shoulder blade is higher
_ANKLE_HEIGHT = 0.25  # share of the leg's drop; a lower joint is in the foot
_STEP_UP = 0.1  # share of the leg's drop; a last bone that starts this far above such a joint is a claw


def leg_bones(tree: Tree, mirror: Mirror, leg: Branch, forward: Array, is_fore: bool) -> tuple[int | None, list[int]]:
    """Return a leg's girdle, if it has one, and its bones."""
    chain, heights = list(leg.chain), leg.joints[:-1, 2] - leg.low
    is_girdle = len(chain) > 2 and (
        _is_blade(tree, leg, forward, is_fore) or _is_girdle(tree, mirror, leg, forward, is_fore)
    )
    hangs = len(chain) > 2 and heights.argmax() == 0
    if hangs and heights[-2] < _ANKLE_HEIGHT * leg.drop and heights[-1] > heights[-2] + _STEP_UP * leg.drop:
        chain.pop()  # a claw or a guard that is hinged on top of the foot

    while len(chain) > 2 and _is_target(tree, chain, leg.length):
        chain.pop()

    def only_carries(place: int) -> bool:
        """An IK target lies on the joint of the foot that hangs from it."""
        bare = not len(tree.skin_of([chain[place]]))
        return bare and 0 < place < len(chain) - 1 and tree.gap(*chain[place : place + 2]) < _SAME_JOINT * leg.length

    bones = [bone for place, bone in enumerate(chain) if not only_carries(place)][is_girdle:]
    return chain[0] if is_girdle else None, [bone for bone in bones if tree.skeleton.deforms[bone]] or bones


def _is_target(tree: Tree, chain: list[int], size: float) -> bool:
    """Return whether a chain's last bone is an IK target with stray weights, on the joint of the real one."""
    own, above = (len(tree.skin_of([bone])) for bone in (chain[-1], chain[-2]))
    return tree.gap(*chain[-2:]) < _SAME_JOINT * size and own < above / 2


def is_spoke(tree: Tree, bone: int) -> bool:
    """Return whether a bone is one of many that fan out from one spot in the body, to where the limbs begin."""
    siblings = tree.children[tree.parents[bone]]
    return (
        len(siblings) >= _SPOKES
        and (length(tree.heads[siblings] - tree.heads[bone]) < _SAME_JOINT * tree.size).sum() >= _SPOKES
    )


def _is_blade(tree: Tree, leg: Branch, forward: Array, is_fore: bool) -> bool:
    """Return whether the first bone is a shoulder blade: it slopes forward, and the next runs back to a high elbow."""
    blade, arm = np.diff(leg.joints[:3], axis=0)
    if len(leg.chain) < 4 or length(blade) > _LONGEST_BLADE * leg.length or tree.hinted(leg.chain[:1], "thigh"):
        return False
    zigzag = is_fore and blade @ forward > 0 > arm @ forward and unit(blade) @ unit(arm) < _BLADE_BEND
    elbow = leg.joints[2, 2] - leg.low
    high_elbow = elbow > _ELBOW_HEIGHT * leg.drop and leg.spread < _STEEP * leg.drop
    # Where bones are named for their joints, the shoulder is the upper arm, and only the wrist is left below the next.
    keeps_knee = elbow > _ANKLE_HEIGHT * leg.drop
    return bool((tree.hinted(leg.chain[:1], "girdle") and keeps_knee) or (zigzag and high_elbow))


def _is_girdle(tree: Tree, mirror: Mirror, leg: Branch, forward: Array, is_fore: bool) -> bool:
    """Return whether the first bone only leads from the spine out to where the leg hangs."""
    first, joints, parent = leg.chain[0], leg.joints, tree.parents[leg.chain[0]]
    size, (way, onward) = length(joints[1] - joints[0]), unit(np.diff(joints[:3], axis=0))
    if is_spoke(tree, first) and size < _LONGEST_BLADE * leg.length:
        return True
    if size > _LONGEST_GIRDLE * leg.length or tree.hinted([first], "thigh") or tree.hinted(leg.chain[1:2], "knee"):
        return False
    inner, outer, *below = np.abs(mirror.across(joints))
    outward = inner < _OUTWARD * outer and outer > _LEAST_WIDTH * leg.length
    if outward and tree.hinted([first], "girdle"):
        return True
    if np.abs(np.array(below) - outer).max() >= _UNDER_BODY * (joints[1, 2] - leg.low):
        # An insect's leg runs on sideways from its coxa, but no coxa starts on the middle line.
        return bool(outward and inner < _CENTRAL / 2 * outer)
    is_stub = len(leg.chain) > 3 and size < _STUB * leg.length and way[2] > -_STEEP and onward[2] < -_STEEP
    crouching = way @ onward < 0 and abs(way @ mirror.along) > _LENGTHWISE  # a thigh, folded forward over its shin
    crouching |= not is_fore and min(way @ forward, -onward @ forward, -way[2]) > _ZIGZAG  # or a bird's short one
    elbowed = way @ onward < _ELBOWED and way[2] < _STEEP and not crouching
    from_spine = parent != TOP and joints[0, 2] > tree.heads[parent, 2] - _LEVEL_WITH_SPINE * leg.length
    from_pelvis = parent != TOP and tree.gap(first, parent) < _SAME_JOINT * leg.length
    from_spine |= inner < _CENTRAL * outer and onward[2] < -_UPRIGHT
    sideways = abs(way @ mirror.normal) > _SIDEWAYS
    climbs = len(leg.chain) > 3 and way[2] > _STEEP and onward[2] < -_LENGTHWISE  # from the crotch up to the hip
    return bool(is_stub or climbs or (outward and (from_pelvis or (elbowed and (sideways or from_spine)))))
