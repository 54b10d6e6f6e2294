"""The pose being built: which bones are driven, and where the others ride."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..math import Array, rotate
from ..math.ground import Ground
from ..rig.animation import Animation
from ..rig.character import Character


class Pose:
    """Rotations (frames, 3, 3) take the standing posture to the world. Heads are (frames, 3), world space."""

    def __init__(self, character: Character, rotation: Array, position: Array, ground: Ground) -> None:
        """Bones with no driven ancestor ride on the trajectory's `rotation` and `position`."""
        self.character, self.standing = character, character.posture.heads
        self.parents = character.parents
        self.trajectory = rotation, position
        self.ground = ground
        self.driven: dict[int, tuple[Array, Array]] = {}
        self.shifted: set[int] = set()

    def carrier(self, bone: int) -> int:
        """Return the nearest driven bone, from this one upward; -1 for the trajectory."""
        while bone >= 0 and bone not in self.driven:
            bone = self.parents[bone]
        return bone

    def rotation(self, bone: int) -> Array:
        return self.driven.get(self.carrier(bone), self.trajectory)[0]

    def carried(self, bone: int, points: Array) -> Array:
        """Return where points (3,) or (n, 3) of the posture go when they ride on this bone: (frames, [n,] 3)."""
        carrier = self.carrier(bone)
        rotation, head = self.driven.get(carrier, self.trajectory)
        offsets = points - self.standing[carrier] if carrier >= 0 else points
        moved = (rotation.reshape(-1, 3) @ offsets.T).reshape(len(head), 3, -1) + head[..., None]
        return moved[..., 0] if points.ndim == 1 else moved.transpose(0, 2, 1)

    def head(self, bone: int) -> Array:
        return self.driven[bone][1] if bone in self.driven else self.carried(bone, self.standing[bone])

    def hips(self) -> Array:
        """Return every leg's socket (frames, legs, 3)."""
        hips = self.character.hips
        carriers = np.array([self.carrier(self.parents[leg.bones[0]]) for leg in self.character.legs])
        sockets = np.empty((len(self.trajectory[1]), *hips.shape))
        for carrier in set(carriers.tolist()):
            sockets[:, carriers == carrier] = self.carried(carrier, hips[carriers == carrier])
        return sockets

    def drive(self, bone: int, rotation: Array, head: Array | None = None) -> None:
        """Turn a bone. Without `head` it stays in its socket, so drive parents first."""
        self.driven[bone] = rotation, self.carried(self.parents[bone], self.standing[bone]) if head is None else head

    def swing(self, bone: int, by: Array) -> None:
        """Turn a bone further, in world space, with all that hangs from it."""
        pivot = self.head(bone)
        self.driven[bone] = self.rotation(bone), pivot
        for each in self.character.skeleton.family(bone):
            if each in self.driven:
                rotation, head = self.driven[each]
                self.driven[each] = by @ rotation, pivot + rotate(by, head - pivot)

    def move(self, bones: Iterable[int], by: Array) -> None:
        for bone in bones:
            rotation, head = self.driven[bone]
            self.driven[bone] = rotation, head + by

    def key_masks(self) -> tuple[Array, Array]:
        """Return which bones need rotation keys (bones,), and which need location keys."""
        character = self.character
        skeleton, anatomy = character.skeleton, character.anatomy
        root = skeleton.index[anatomy.root or anatomy.body]
        shifted = character.posture.posed | (skeleton.parents != self.parents)
        shifted[[root, skeleton.index[anatomy.body], *self.shifted]] = True
        carried = np.zeros(len(shifted), bool)
        carried[[*skeleton.family(root), *skeleton.ancestors(root)]] = True
        for bone, parent in enumerate(self.parents):  # loose bones have to be told to come along
            shifted[bone] |= not carried[bone] and (parent < 0 or carried[parent])
        for leg in character.legs:
            for upper, lower in zip(leg.bones, leg.bones[1:], strict=False):
                shifted[lower] |= self.carrier(self.parents[lower]) != upper
        turned = shifted.copy()
        turned[list(self.driven)] = True
        return turned, shifted

    def animation(self, fps: float) -> Animation:
        carriers = [self.carrier(bone) for bone in range(len(self.parents))]
        sources = [self.driven.get(carrier, self.trajectory) for carrier in carriers]
        rotations = np.stack([source[0] for source in sources]).reshape(len(sources), -1, 3)
        offsets = self.standing - np.vstack([self.standing, np.zeros(3)])[carriers]
        moved = rotations @ np.concatenate([self.character.posture.turns, offsets[..., None]], -1)
        moved = moved.reshape(len(sources), -1, 3, 4).swapaxes(0, 1)
        return Animation(fps, moved[..., :3], moved[..., 3] + np.stack([source[1] for source in sources], 1))
