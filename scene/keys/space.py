"""A clip in the armature's own space, where its keys live."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np

from ...core.clip import Clip
from ...core.math import Array
from ...core.rig.character import Character


@dataclass(frozen=True, eq=False)
class LocalClip:
    """Armature space here is the object's space where the rig rests, even if the object moves during the clip."""

    clip: Clip
    placement: Array  # (4, 4) armature space to world
    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)
    object_motion: Array | None  # (frames, 4, 4) of the armature object
    leg_length: float

    @property
    def legs(self) -> dict[str, int]:
        """The leg of every bone that is part of one or hangs from one."""
        return _roles(self.clip.character)[0]

    @property
    def bearing(self) -> set[str]:
        """The bones that decide where the feet are: the legs and all that carries them."""
        return _roles(self.clip.character)[1]


@lru_cache(maxsize=2)
def _roles(character: Character) -> tuple[dict[str, int], set[str]]:
    skeleton, legs = character.skeleton, {}
    carrying: set[int] = set()
    for number, leg in enumerate(character.anatomy.legs):
        own = [skeleton.index[name] for name in (leg.girdle, *leg.bones) if name]
        legs.update({skeleton.names[bone]: number for bone in skeleton.family(*own)})
        carrying.update(*map(skeleton.ancestors, own))
    return legs, {*legs, *(skeleton.names[bone] for bone in carrying)}


def localize(armature: bpy.types.Object, clip: Clip, placement: Array, moving: Array | None) -> LocalClip:
    """`moving` is the armature's world matrix on every frame, if it moves."""
    to_local = np.linalg.inv(placement)
    turn, shift = to_local[:3, :3], to_local[:3, 3]
    # One product for all frames and bones: (A R B) flattened is R flattened times a Kronecker product.
    rotations = (clip.rotations.reshape(-1, 9) @ np.kron(turn.T, placement[:3, :3])).reshape(clip.rotations.shape)
    scale = abs(np.linalg.det(turn)) ** (1 / 3)
    motion = None if moving is None else to_local @ moving
    heads = _carrying_the_body(armature, clip) @ turn.T + shift
    return LocalClip(clip, placement, rotations, heads, motion, clip.character.leg_length * scale)


def _carrying_the_body(armature: bpy.types.Object, clip: Clip) -> Array:
    """The clip's heads. A body that is connected to its parent cannot move from it, so the parent moves instead."""
    skeleton, heads = clip.character.skeleton, clip.heads
    bone = skeleton.index[clip.character.anatomy.body]
    while (parent := skeleton.parents[bone]) >= 0:
        real = armature.data.bones[skeleton.names[bone]]
        if not (real.use_connect and real.parent and real.parent.name == skeleton.names[parent]):
            break
        heads = heads.copy()
        heads[:, parent] = heads[:, bone] - clip.rotations[:, parent] @ (skeleton.heads[bone] - skeleton.heads[parent])
        bone = parent
    return heads
