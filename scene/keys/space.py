"""A clip in the armature's own space, where its keys live."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ...core.clip import Clip


@dataclass(frozen=True, eq=False)
class LocalClip:
    """Armature space here is the object's space where the rig rests, even if the object moves during the clip."""

    clip: Clip
    placement: Array  # (4, 4) armature space to world
    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)
    object_motion: Array | None  # (frames, 4, 4) of the armature object
    leg_length: float

    @cached_property
    def legs(self) -> dict[str, int]:
        """The leg of every bone that is part of one or hangs from one."""
        skeleton, found = self.clip.stance.skeleton, {}
        for number, leg in enumerate(self.clip.stance.anatomy.legs):
            top = [skeleton.index[name] for name in (leg.girdle, *leg.bones) if name]
            found.update({skeleton.names[bone]: number for bone in skeleton.family(*top)})
        return found

    @cached_property
    def bearing(self) -> set[str]:
        """The bones that decide where the feet are: the legs and all that carries them."""
        skeleton, found = self.clip.stance.skeleton, set(self.legs)
        parents = skeleton.parents.tolist()
        for name in self.legs:
            bone = parents[skeleton.index[name]]
            while bone >= 0 and skeleton.names[bone] not in found:
                found.add(skeleton.names[bone])
                bone = parents[bone]
        return found


def localize(clip: Clip, placement: Array, moving: Array | None) -> LocalClip:
    """`moving` is the armature's world matrix on every frame, if it moves."""
    to_local = np.linalg.inv(placement)
    turn, shift = to_local[:3, :3], to_local[:3, 3]
    # One product for all frames and bones: (A R B) flattened is R flattened times a Kronecker product.
    rotations = (clip.rotations.reshape(-1, 9) @ np.kron(turn.T, placement[:3, :3])).reshape(clip.rotations.shape)
    scale = abs(np.linalg.det(turn)) ** (1 / 3)
    motion = None if moving is None else to_local @ moving
    return LocalClip(clip, placement, rotations, clip.heads @ turn.T + shift, motion, clip.stance.leg_length * scale)
