"""Bones that move a limb's skin without hanging from the limb, such as a weighted IK target or a loose claw."""

from __future__ import annotations

import numpy as np

from ..math import length
from .anatomy.model import Anatomy
from .anatomy.validity import parts_of
from .skeleton import Skeleton

# All tuned.
_LEAST_PAINT = 0.02  # in vertices; even so little weight pulls a spike out of a limb that walks away from it
_MOSTLY = 0.6  # a loose bone rides on a limb that has this share of all the skin that it shares
_AT_JOINT = 0.12  # limb lengths; a loose bone that starts this near to a limb's end or far joints belongs there
_FAR_FROM_PARENT = 0.5  # limb lengths; a bone of the trunk is loose if it starts farther than this from its parent
_SMALL = 0.5  # limb lengths; skin that reaches farther from its bone is a prop or a pedestal, and no part of a foot


def riders(skeleton: Skeleton, anatomy: Anatomy) -> dict[int, int]:
    """Return each bone that would leave some of a limb's skin behind, with the limb's bone that it should follow."""
    index, heads = skeleton.index, skeleton.heads
    chains = [leg.bones for leg in anatomy.legs] + [arm.bones for arm in anatomy.arms]
    limbs = [[index[name] for name in chain] for chain in chains if chain]
    known = [index[name] for name, _ in parts_of(anatomy)]
    held = {*known, *skeleton.above(known), *skeleton.family(*(bone for limb in limbs for bone in limb))}
    tops = [bone for bone, parent in enumerate(skeleton.parents.tolist()) if bone not in held and parent in (-1, *held)]
    families = {top: [bone for bone in skeleton.family(top) if skeleton.weights[bone] >= _LEAST_PAINT] for top in tops}
    body, found = set(skeleton.family(index[anatomy.body])), {}
    spots = [np.vstack([heads[limb[1:]], skeleton.tails[limb[-1]]]) for limb in limbs]
    for top, family in ((top, family) for top, family in families.items() if family):
        misses = [length(each - heads[[top, family[0]], None]).min(0) for each in spots]
        place = int(np.argmin([miss.min() for miss in misses]))
        limb, miss = limbs[place], misses[place]
        size = length(spots[place] - heads[limb[0]]).max()
        if top in body and length(heads[family[0]] - heads[skeleton.parents[top]]) < _FAR_FROM_PARENT * size:
            continue
        if place >= len(anatomy.legs) and miss[-2:].min() < _AT_JOINT * size:
            found[top] = limb[-1]  # it is held, whatever its size
            continue
        skin = skeleton.skin.points[skeleton.vertices_of(family)]
        if length(skin - heads[family[0]]).max(initial=0) > _SMALL * size:
            continue
        shared = skeleton.shared_skin(family).sum(0)
        shared[family] = 0
        if shared[limb].sum() > _MOSTLY * shared.sum() > 0:
            found[top] = limb[int(shared[limb].argmax())]
        elif miss.min() < _AT_JOINT * size and not shared.any() and place < len(anatomy.legs):
            found[top] = limb[min(int(miss.argmin()) + 1, len(limb) - 1)]
    return found
