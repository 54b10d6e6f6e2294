"""A pose or an idle of the user's as the posture of all that does not carry a leg."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math import nearest_rotation
from .anatomy.model import Anatomy
from .animation import Animation
from .posture import world_posture
from .skeleton import Skeleton

_UNPOSED = 0.02  # a bone whose rotation matrix differs less from its parent's is left as it rests. Tuned


def with_posture(skeleton: Skeleton, anatomy: Anatomy, animation: Animation) -> Anatomy:
    """Return the anatomy standing in an animation's mean pose. Its legs stay, as an idle's often stand unevenly."""
    legs = [skeleton.index[name] for leg in anatomy.legs for name in leg.bones]
    kept = {*skeleton.family(*legs), *skeleton.above(legs)}
    standing, wanted = world_posture(skeleton, anatomy), nearest_rotation(animation.rotations.mean(0))
    turns, heads = standing.turns.copy(), standing.heads.copy()
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if bone not in kept and parent >= 0:
            follows = np.abs(wanted[bone] - wanted[parent]).max() < _UNPOSED
            turns[bone] = turns[parent] if follows else wanted[bone]
            heads[bone] = heads[parent] + turns[parent] @ (skeleton.heads[bone] - skeleton.heads[parent])
    moves = np.tile(np.eye(4), (len(turns), 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = turns, heads - (turns @ skeleton.heads[..., None])[..., 0]
    return replace(anatomy, standing=dict(zip(skeleton.names, map(tuple, moves.reshape(-1, 16).tolist()), strict=True)))
