"""Where a creature's mass is."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..math import Array, length
from .character import Character

_FEWEST_VERTICES = 4  # that have a volume


@lru_cache(maxsize=4)
def bone_masses(character: Character) -> tuple[list[int], Array, Array]:
    """Return the bones that have mass, each one's share of it, and its centre in the posture (bones, 3).

    The body is taken to be evenly dense. With no skin, the bones are rods.
    """
    skeleton, posture = character.skeleton, character.posture
    skins = {
        bone: posture.points[own] for bone, own in enumerate(skeleton.own_vertices) if len(own) >= _FEWEST_VERTICES
    }
    volumes, centres = [], []
    for skin in skins.values():
        # A box along the skin's own axes does not depend on where its vertices crowd.
        axes = np.linalg.eigh(np.cov(skin.T))[1]
        low, high = (skin @ axes).min(0), (skin @ axes).max(0)
        volumes.append(np.prod(high - low))
        centres.append(axes @ (low + high) / 2)
    if sum(volumes) > 0:
        return list(skins), np.divide(volumes, sum(volumes)), np.array(centres)
    bones = skeleton.family(skeleton.index[character.anatomy.body])
    lengths = length(posture.tails[bones] - posture.heads[bones]) + 1e-9 * character.leg_length
    return bones, lengths / lengths.sum(), (posture.heads[bones] + posture.tails[bones]) / 2
