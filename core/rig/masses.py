"""Where a creature's mass is."""

from __future__ import annotations

import numpy as np

from ..math import Array, length, sphere_directions
from .character import Character, per_character

_FEWEST_VERTICES = 4  # that have a volume
_FACES = sphere_directions(80)  # the outward normals of the hull round one bone's skin
_PROBES = np.stack(np.meshgrid(*[np.linspace(-0.9, 0.9, 10)] * 3), -1).reshape(-1, 3)  # even, in a box from -1 to 1


@per_character
def bone_masses(character: Character) -> tuple[list[int], Array, Array]:
    """Return the bones that have mass, each one's share of it, and its centre in the posture (bones, 3).

    The body is taken to be evenly dense. With no skin, the bones are rods.
    """
    skeleton, posture = character.skeleton, character.posture
    skins = {
        bone: posture.points[own] for bone, own in enumerate(skeleton.own_vertices) if len(own) >= _FEWEST_VERTICES
    }
    volumes, centres = zip(*map(_solid, skins.values()), strict=True) if skins else ((), ())
    if sum(volumes) > 0:
        return list(skins), np.divide(volumes, sum(volumes)), np.array(centres)
    bones = skeleton.family(skeleton.index[character.anatomy.body])
    lengths = length(posture.tails[bones] - posture.heads[bones]) + 1e-9 * character.leg_length
    return bones, lengths / lengths.sum(), (posture.heads[bones] + posture.tails[bones]) / 2


def _solid(skin: Array) -> tuple[float, Array]:
    """Return the volume and the centre of the hull round these points, which do not depend on where they crowd."""
    axes = np.linalg.eigh(np.cov(skin.T))[1]
    low, high = (skin @ axes).min(0), (skin @ axes).max(0)
    middle, half = (low + high) / 2, np.maximum((high - low) / 2, 1e-12)
    inside = (((skin @ axes - middle) / half @ _FACES.T).max(0) >= _PROBES @ _FACES.T).all(1)
    centre = _PROBES[inside].sum(0) / max(inside.sum(), 1)
    return float(np.prod(high - low) * inside.mean()), axes @ (middle + half * centre)
