"""What is wrong with how a mesh is bound to its bones. No reading of the rig can mend that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..math import length
from ..math.skinning import Skin
from .leg_model import FootKind, LegModel
from .skeleton import Skeleton

_OFF_ITS_BONES = (
    "The mesh does not lie on its bones in the rest pose, so any pose tears it apart. "
    "Move the armature or the mesh until the two agree, or export the model again in its bind pose."
)
# All tuned.
_FAR = 0.3  # share of the skin's size; most bones of a sound rig are nearer to their own skin
_FEWEST_BONES = 8  # with fewer, the skin may be a few blocks that are far from their pivots
_STRAY = 10  # times the size of the skeleton; skin that is farther from its bone is no part of the creature
_PULLED = 0.15  # a sole with this much weight on another leg or a stray bone is seen to stretch toward it
_MOST_SAMPLED = 50  # vertices of each bone


def binding_notes(skeleton: Skeleton) -> list[str]:
    unweighted = (
        f"Some of the mesh '{name}' has no weights, so it stays behind. In Edit mode, choose "
        "Select > Select All by Trait > Ungrouped Vertices, and assign those to a bone."
        for name in skeleton.unweighted[:1]
    )
    return [_OFF_ITS_BONES] if is_off_its_bones(skeleton) else list(unweighted)


def sole_notes(skeleton: Skeleton, legs: Sequence[LegModel]) -> list[str]:
    """Tell of the first foot that a bone outside its leg pulls at. A robe's hem has no foot bone, and is meant to."""
    for leg in legs:
        bones, weights = leg.sole.probes.bones, leg.sole.probes.weights
        own = [*skeleton.family(*leg.bones), *skeleton.above(leg.bones)]
        pulling = bones[~np.isin(bones, own) & (weights > _PULLED)]
        if leg.sole.kind is FootKind.SOLE and len(pulling):
            name = skeleton.names[pulling[0]]
            return [
                f"The foot of leg {leg.name} is partly weighted to '{name}', so it stretches and cannot "
                f"stay planted. In Edit mode, select that foot's vertices and remove them from the group '{name}'."
            ]
    return []


def without_strays(skeleton: Skeleton) -> Skeleton:
    """Return the skeleton without skin that lies far from all of the rest, as a prop in the wrong unit does."""
    skin, reach = skeleton.skin, np.ptp(skeleton.heads, axis=0).max()
    near = length(skin.points - skeleton.heads[skin.bones[:, 0]]) < _STRAY * reach
    if near.all() or len(np.unique(skin.bones[near, 0])) < _FEWEST_BONES:
        return skeleton
    return replace(skeleton, skin=Skin(skin.points[near], skin.bones[near], skin.weights[near]))


def is_off_its_bones(skeleton: Skeleton) -> bool:
    """Return whether the mesh was bound in another pose than the one that the bones rest in."""
    owned = {bone: own[:: len(own) // _MOST_SAMPLED + 1] for bone, own in enumerate(skeleton.own_vertices) if len(own)}
    if len(owned) < _FEWEST_BONES:
        return False
    skins = [skeleton.skin.points[own] for own in owned.values()]
    gaps = [length(skin - skeleton.heads[bone]).min() for bone, skin in zip(owned, skins, strict=True)]
    return bool(np.median(gaps) > _FAR * np.ptp(np.vstack(skins), axis=0).max())
