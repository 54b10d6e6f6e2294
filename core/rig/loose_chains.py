"""The chains of bones that hang from a body and follow through on springs: ears, antennae, hair, capes and skirts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, X, length, outermost, path_length, reject, unit
from .anatomy.names import hints
from .character import Character, per_character

# All tuned.
_SHORTEST_NAMED = 0.09  # leg lengths; a shorter chain gets no spring, even if its name says that it is soft
_SHORTEST = 0.15  # leg lengths; the same for a chain that only its shape shows to be soft
_THREAD = 0.12  # chain lengths of girth; a chain that points forward is a feeler if thinner, and else a jaw
_SLENDER = 0.3  # chain lengths of girth; a chain of two bones bends only if it is thinner
_STOUT = 0.4  # the same for a longer chain; a thicker one is part of the body, as the rump of a hen is
_GIRTH_PERCENTILE = 80  # of the skin's distances, so that a few stray vertices do not count
_LOW_PROP = 0.2  # leg lengths; a prop that comes this near to the floor must be kept off it
_ALL_ITS_OWN = 0.99  # a prop's bone has at least this weight on all of its skin
# The directions in which a prop's lowest skin is sought.
_UNDERNEATH = np.array([(0, 0, -1), (1, 0, -1), (-1, 0, -1), (0, 1, -1), (0, -1, -1)])
_FORWARD = 0.3  # a chain points forward if the forward part of its direction is over this
_UPWARD = 0.3  # a chain rises if the upward part of its direction is over this
_DOWNWARD = -0.5  # a chain hangs if the upward part of its direction is under this


@dataclass(frozen=True, eq=False)
class LooseChain:
    """In the posture."""

    bones: list[int]  # from base to tip
    joints: Array  # (bones + 1, 3)
    hangs: bool  # by its own weight, as hair and cloth do. An ear or an antenna holds itself up
    outward: Array  # (3,) level, away from the body


@per_character
def loose_chains(character: Character) -> tuple[LooseChain, ...]:
    """Return the chains that a name or a shape shows to be soft, parents first. Tails have their own layer."""
    skeleton, (trunk, taken) = character.skeleton, _known_bones(character)
    found = []
    for bone, parent in enumerate(character.parents):
        if parent >= 0 and bone not in taken:
            if hints(skeleton.names[bone], "rigid"):
                taken.update(skeleton.family(bone))
            elif _rides_on(character, bone, trunk) and (chain := chain_from(character, bone)):
                taken.update(chain.bones)
                found += [chain] * _is_soft(character, chain)
    return tuple(found)


@per_character
def low_props(character: Character) -> list[tuple[int, Array]]:
    """Return each rigid thing on the trunk that comes near the floor: its bone, and its lowest skin (n, 3)."""
    skeleton, (trunk, taken) = character.skeleton, _known_bones(character)
    taken.update(chain.bones[0] for chain in loose_chains(character))
    found, carriers = [], {*trunk, *skeleton.ancestors(trunk[0])}
    for bone, parent in enumerate(character.parents):
        is_free = skeleton.connected is None or not skeleton.connected[bone]
        if parent in carriers and bone not in taken and is_free:
            family = skeleton.family(bone)
            skin = character.posture.skin_of(family)
            own = skeleton.skin.weights[skeleton.vertices_of(family), 0]
            is_apart = len(skin) and own.min() > _ALL_ITS_OWN and taken.isdisjoint(family)
            if is_apart and skin[:, 2].min() < _LOW_PROP * character.leg_length < skin[:, 2].max():  # not a pedestal
                found.append((bone, skin[outermost(skin, _UNDERNEATH)]))
    return found


def _known_bones(character: Character) -> tuple[list[int], set[int]]:
    """Return the bones of the trunk, neck and head, and every bone that has a role or hangs from a limb."""
    skeleton, anatomy = character.skeleton, character.anatomy
    trunk = [skeleton.index[name] for name in (anatomy.body, *anatomy.spine, *anatomy.neck, anatomy.head) if name]
    limbs = [bone for leg in character.legs for bone in leg.bones] + [arm.shoulder for arm in character.arms]
    limbs += [wing.bone for wing in character.wings] + [tail.bones[0] for tail in character.tails]
    return trunk, {*skeleton.family(*limbs), *trunk, *skeleton.above(limbs + trunk)}


def chain_from(character: Character, first: int) -> LooseChain | None:
    """Return the chain from a bone to its end or its next fork. None if it moves no skin, or has no length."""
    skeleton, posture, bones = character.skeleton, character.posture, [first]
    seen = np.unique(skeleton.skin.bones[skeleton.skin.weights > 0]) if len(skeleton.skin.points) else None

    def shows(bone: int) -> bool:
        return seen is None or bool(np.isin(skeleton.family(bone), seen).any())

    if not shows(first):
        return None
    while len(onward := [child for child in skeleton.children[bones[-1]] if shows(child)]) == 1:
        bones += onward
    if len(onward) > 1 and len(bones) == 1:
        return None  # a hub, such as a skirt's waistband
    last = posture.points_of(bones[-1:])
    reach = length(last - posture.heads[bones[-1]])
    joints = np.vstack([posture.heads[bones], last[reach >= np.percentile(reach, _GIRTH_PERCENTILE)].mean(0)])
    if not length(joints[-1] - joints[0]):
        return None
    outward = unit((joints.mean(0) - posture.heads[character.parents[first]]) * (1, 1, 0), -X)
    hangs = bool(unit(joints[-1] - joints[0])[2] < _DOWNWARD)
    return LooseChain(bones, joints, hangs, outward)


def _rides_on(character: Character, bone: int, trunk: list[int]) -> bool:
    while (bone := character.parents[bone]) >= 0:
        if bone in trunk:
            return True
    return False


def _is_soft(character: Character, chain: LooseChain) -> bool:
    skeleton, first = character.skeleton, chain.bones[0]
    size, way = path_length(chain.joints), unit(chain.joints[-1] - chain.joints[0])
    if any(hints(skeleton.names[bone], "soft") for bone in (first, character.parents[first])):
        return size > _SHORTEST_NAMED * character.leg_length
    skin = character.posture.skin_of(chain.bones) - chain.joints[0]
    if size < _SHORTEST * character.leg_length or len(chain.bones) < 2 or not len(skin):
        return False
    if len(character.legs) == 4 and len(chain.bones) > 2 and way[2] > _UPWARD:
        return False  # antlers would wobble, while stiff ears do no harm
    girth = np.percentile(length(reject(skin, way)), _GIRTH_PERCENTILE) / size
    return bool(girth < (_THREAD if way[0] > _FORWARD else _SLENDER if len(chain.bones) < 3 else _STOUT))
