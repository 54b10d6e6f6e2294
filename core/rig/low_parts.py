"""The parts of a body, other than its legs, that can meet the ground, and the joints that lift each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, X, Y, Z, cross, length, unit
from .character import Character, per_character
from .leg_skin import leg_parts
from .loose_chains import chain_from, loose_chains, low_props
from .samples import Samples, sample_skin

# All tuned.
_SPACING = 0.07  # leg lengths between the points that stand for a part's skin
_MOST_SAMPLES = 24
_MOST_JOINTS = 5  # of a chain, that share its lift; more would look no smoother
_UPRIGHT = 0.8  # the sine of the slope at which a chain hangs or stands
_KEEL = 0.2  # leg lengths above its lowest skin, within which the trunk meets the ground first
_SEAT = 0.25  # leg lengths over the floor; a tail that starts lower is sat on
_SLENDER = 0.25  # leg lengths; a part with no role is swung aside if it reaches this far from its base


@dataclass(frozen=True, eq=False)
class LowPart:
    role: str  # the setting that is its strength, or "loose" or "torso"
    joints: list[int]  # from base to tip
    axes: Array  # (joints, 3) in creature space; a turn about each lifts what lies beyond it
    samples: Samples
    lifts: Array  # (points,) bool; a torso bows forward for what is behind it, and backward for what is in front


@per_character
def low_parts(character: Character) -> tuple[list[LowPart], list[Samples]]:
    """Return the parts that swing up, and the skin that is left, which only the whole trunk can lift."""
    skeleton, anatomy, parts = character.skeleton, character.anatomy, list[LowPart]()
    taken = {bone for leg in character.legs for bone in np.flatnonzero(leg_parts(character, leg) >= 0).tolist()}
    taken.update(skeleton.family(*(bone for bone, _ in low_props(character))))
    keel = character.belly + _KEEL * character.leg_length

    def add(role: str, joints: list[int], *axes: Array, below: float = np.inf) -> None:
        if bones := [bone for bone in skeleton.family(*joints) if bone not in taken]:
            samples = sample_skin(character, [bones], _SPACING, _MOST_SAMPLES * (1 + (len(joints) > 2)), below)
            joints = joints[:: -(-len(joints) // _MOST_JOINTS)]
            for axis in axes:
                own = [_lifting(character, joint, axis) if role in ("loose", "tail") else axis for joint in joints]
                rising = cross(axis, samples.standing - character.posture.heads[joints[0]])[:, 2] > 0
                parts.append(LowPart(role, joints, np.array(own), samples, rising | (len(axes) == 1)))
            taken.update(bones)

    for chain in loose_chains(character)[::-1]:
        add("loose", chain.bones, cross(-Z, chain.outward))
    for tail in character.tails:
        add("tail", tail.bones, Y)
    for wing in character.wings:
        add("wings", [wing.bone], Y)
    for arm in character.arms:
        # An arm bends its elbow, and spreads for what is left.
        if arm.elbow is not None:
            add("arms", [arm.elbow], -Y)
            taken.difference_update(skeleton.family(arm.elbow))
        add("arms", [arm.shoulder], arm.side * X)
    if character.neck:
        add("head", character.neck.bones, -Y)
    legs = [leg.bones[0] for leg in character.legs]
    trunk = {*skeleton.above(legs), *character.backbone.torso, skeleton.index[anatomy.body]}
    for bone, parent in enumerate(character.parents):
        if parent in trunk and bone not in trunk | taken and taken.isdisjoint(skeleton.family(bone)):
            reach = character.posture.skin_of(skeleton.family(bone)) - character.posture.heads[bone]
            if length(reach).max(initial=0) > _SLENDER * character.leg_length:
                own, outward = chain_from(character, bone), unit(reach.mean(0) * (1, 1, 0), -X)
                add("loose", own.bones if own else [bone], cross(-Z, outward))
    if character.backbone.torso:
        add("torso", character.backbone.torso, Y, -Y, below=keel)
    rest = sorted(set(skeleton.family(skeleton.index[anatomy.body])).difference(taken, character.backbone.bones))
    # On a rig with a skin, bones that have none are helpers, which may go where they like.
    is_seen = not len(skeleton.skin.points) or len(skeleton.vertices_of(rest))
    pieces = [[bone] for bone in character.backbone.bones] + ([rest] if is_seen else [])
    # No joint of a tail can lift its root, if the creature sits on that.
    roots = (tail.bones[:1] for tail in character.tails)
    pieces += [root for root in roots if character.posture.heads[root[0], 2] < _SEAT * character.leg_length]
    # A long spine is sampled bone by bone, so that the work grows only as its length does.
    return parts, [sample_skin(character, [piece], _SPACING, _MOST_SAMPLES, keel) for piece in pieces if piece]


def _lifting(character: Character, joint: int, otherwise: Array) -> Array:
    """Return the level axis across a chain at a joint. A chain that hangs or stands has none of its own."""
    way = unit(character.posture.points_of([joint]).mean(0) - character.posture.heads[joint])
    return unit(cross(way, Z)) if abs(way[2]) < _UPRIGHT else otherwise
