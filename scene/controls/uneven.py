"""A clip for an armature that is scaled unevenly. Its bones can only turn in its own, stretched space."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from bpy.types import Object

from ...core.clip import Clip
from ...core.math import Array, nearest_rotation, rotate, rotation_between
from ..rig.data import armature_data


def without_shear(armature: Object, clip: Clip, to_local: Array, turns: Array, heads: Array) -> tuple[Array, Array]:
    """Return true rotations and heads in armature space, from the sheared `turns` and the `heads` of a clip there.

    Each bone still points at its next joint. Where a leg's bones cannot reach theirs, the whole leg moves instead.
    """
    skeleton, bones = clip.character.skeleton, armature_data(armature).bones
    rests, aims = (points @ to_local[:3, :3].T + to_local[:3, 3] for points in (skeleton.heads, skeleton.tails))
    for leg in clip.character.legs:
        aims[leg.bones] = np.vstack([rests[leg.bones[1:]], aims[leg.bones[-1]]])
    aims -= rests
    nearest = nearest_rotation(turns)
    rotations = rotation_between(rotate(nearest, aims), rotate(turns, aims)) @ nearest
    rotations = np.where(aims.any(1)[:, None, None], rotations, nearest)

    reached = heads.copy()
    # A gap shows at a knee or an ankle, but not inside the hip.
    links = (pair for leg in clip.character.legs for pair in pairwise(leg.bones))
    held = {bone for above, bone in links if skeleton.parents[bone] == above}
    held |= {bone for bone, name in enumerate(skeleton.names) if bones[name].use_connect}
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if parent >= 0 and not clip.turned[bone]:  # It gets no keys, so it turns just as its parent does.
            rotations[:, bone] = rotations[:, parent]
        if parent >= 0 and bone in held:
            reached[:, bone] = reached[:, parent] + rotations[:, parent] @ (rests[bone] - rests[parent])
    for leg in clip.character.legs:
        joined = [leg.bones[min(leg.sole.toe, len(leg.bones) - 1)]]  # The foot rolls on this.
        end = aims[joined[0]] * (leg.sole.foot == len(leg.bones))
        gap = heads[:, joined[0]] - reached[:, joined[0]] + (turns - rotations)[:, joined[0]] @ end
        top = leg.bones[0] if leg.girdle is None else leg.girdle
        while joined[-1] in held and joined[-1] != top:
            joined.append(int(skeleton.parents[joined[-1]]))
        if joined[-1] >= 0 and joined[-1] not in held:
            reached[:, skeleton.family(joined[-1])] += gap[:, None]
    return rotations, reached
