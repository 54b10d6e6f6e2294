"""The trunk and the head as a few convex shapes, and the skin of each arm that is to stay out of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..math import Array, length, sphere_directions
from .arms import Arm
from .character import Character, per_character
from .loose_chains import loose_chains
from .samples import Samples, sample_skin

FACES = sphere_directions(60)  # the outward normals of every hull, in the posture
# All tuned.
_SPACING = 0.025  # leg lengths between the samples of an arm, which is less than a forearm is thick
_MOST_SAMPLES = 48
_FROM_ARMPIT = 0.5  # arm lengths from the shoulder; skin that is nearer, and above the elbow, always touches the body
_HAND = 0.5  # arm lengths from the wrist; farther skin of a laden hand is its prop


@dataclass(frozen=True, eq=False)
class ArmSkin:
    samples: Samples
    of_arm: Array  # (points,) bool
    of_prop: Array  # (points,) bool


@per_character
def body_hulls(character: Character) -> dict[int, Array]:
    """Return how far out each face is (faces,) from the bone's head, for each bone of the trunk and for the head."""
    skeleton, anatomy, posture = character.skeleton, character.anatomy, character.posture
    trunk = [skeleton.index[name] for name in (anatomy.body, *anatomy.spine, anatomy.head) if name]
    limbs = [arm.shoulder for arm in character.arms] + [wing.bone for wing in character.wings]
    limbs += [tail.bones[0] for tail in character.tails] + [chain.bones[0] for chain in loose_chains(character)]
    # The hands of a biped pass its thighs, which count as part of its hips.
    limbs += [bone for leg in character.legs for bone in leg.bones[int(character.plantigrade) :]]
    apart, groups = set(skeleton.family(*limbs)), dict[int, list[int]]()
    for bone in sorted(set(skeleton.family(trunk[0])) - apart):
        carrier = next(each for each in (bone, *skeleton.ancestors(bone)) if each in trunk)
        groups.setdefault(carrier, []).append(bone)
    skins = {bone: posture.skin_of(bones) for bone, bones in groups.items()}
    return {bone: ((skin - posture.heads[bone]) @ FACES.T).max(0) for bone, skin in skins.items() if len(skin) > 3}


@lru_cache(maxsize=16)
def arm_skin(character: Character, arm: Arm) -> ArmSkin:
    heads, held = character.posture.heads, np.flatnonzero(np.equal(character.parents, arm.hand)).tolist()
    hand = character.skeleton.family(arm.hand, *held)
    rest = [bone for bone in character.skeleton.family(arm.shoulder) if bone not in hand]
    samples = sample_skin(character, [rest, hand], _SPACING, _MOST_SAMPLES)
    away = length(samples.standing - heads[arm.shoulder])
    reach = length(heads[arm.hand] - heads[arm.shoulder]) if arm.laden else away.max()
    on_hand = samples.weights @ np.isin(samples.bones, hand) > 0.5
    of_prop = on_hand & (length(samples.standing - heads[arm.hand]) > _HAND * reach) & arm.laden
    elbow = np.inf if arm.elbow is None else length(heads[arm.elbow] - heads[arm.shoulder])
    return ArmSkin(samples, (away > min(_FROM_ARMPIT * reach, elbow)) & ~of_prop, of_prop)
