"""The pose being built: which bones are driven, and where the others ride."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..math import Array, inverse, rotate
from ..plan.plan import Plan
from ..rig.animation import Animation
from ..rig.character import Character
from ..rig.samples import Samples
from ..styles.base_pose import BasePose
from .surroundings import Surroundings


class Pose:
    """Rotations (frames, 3, 3) take the standing posture to the world. Heads are (frames, 3), world space.

    Where the style has a base pose, they take that to the world instead, so that all that drives a bone adds to it.
    """

    def __init__(
        self, character: Character, plan: Plan, base: BasePose | None, around: Surroundings | None = None
    ) -> None:
        """Bones with no driven ancestor ride on the plan's trajectory."""
        self.character, self.standing = character, character.posture.heads
        self.parents, self.plan = character.parents, plan
        self.trajectory = plan.trajectory.rotation, plan.trajectory.position
        self.surroundings, self.base = around or Surroundings(character, plan), base
        self.driven: dict[int, tuple[Array, Array]] = {}
        self.shifted: set[int] = set()
        self.hip_slides: Array | None = None  # (frames, legs, 3) out of their sockets, in world space
        self.own_bones: Array | None = None  # `walks_own` of the pose that this one was made from
        self.borrowed: set[int] = set()  # bones that only the user's own poses drive

    def carrier(self, bone: int) -> int:
        """Return the nearest driven bone, from this one upward; -1 for the trajectory."""
        while bone >= 0 and bone not in self.driven:
            bone = self.parents[bone]
        return bone

    def rotation(self, bone: int) -> Array:
        return self.driven.get(self.carrier(bone), self.trajectory)[0]

    def whole_rotation(self, bone: int) -> Array:
        """Return a bone's rotation from the posture, with the base pose in it."""
        return self.rotation(bone) @ self.base.turns[:, bone] if self.base and bone >= 0 else self.rotation(bone)

    def carried(self, bone: int, points: Array) -> Array:
        """Return where points (3,) or (n, 3) of the posture go when they ride on this bone: (frames, [n,] 3)."""
        return self._riding(self.carrier(bone), bone, points)

    def skin(self, samples: Samples) -> Array:
        """Return where samples of the skin are (frames, points, 3)."""
        return samples.from_posture(*self.of_bones(samples.bones))

    def of_bones(self, bones: list[int]) -> tuple[Array, Array]:
        """Return the `whole_rotation` (frames, n, 3, 3) and the `head` (frames, n, 3) of each of these bones."""
        carriers = [self.carrier(bone) for bone in bones]
        sources = [self.driven.get(carrier, self.trajectory) for carrier in carriers]
        turns, heads = (np.array(each) for each in zip(*sources, strict=True))
        rides = carriers != bones
        if self.base:
            turns, heads = turns.swapaxes(0, 1), heads.swapaxes(0, 1)
            if rides:
                pivots = self.base.heads[:, carriers] * (np.array(carriers) >= 0)[:, None]
                heads = heads + rotate(turns, self.base.heads[:, bones] - pivots)
            return turns @ self.base.turns[:, bones], heads
        if rides:
            offsets = self.standing[bones] - self.standing[carriers] * (np.array(carriers) >= 0)[:, None]
            heads += (turns.reshape(len(bones), -1, 3) @ offsets[..., None]).reshape(heads.shape)
        return turns.swapaxes(0, 1), heads.swapaxes(0, 1)

    def head(self, bone: int) -> Array:
        return self.driven[bone][1] if bone in self.driven else self.socket(bone)

    def socket(self, bone: int) -> Array:
        """Return where a bone's parent holds its head (frames, 3)."""
        carrier = self.carrier(self.parents[bone])
        rotation, head = self.driven.get(carrier, self.trajectory)
        if self.base:
            return head + rotate(rotation, self._from_carrier(self.base, carrier, bone))
        return self._riding(carrier, bone, self.standing[bone])

    def hips(self) -> Array:
        """Return every leg's socket (frames, legs, 3)."""
        hips, bones = self.character.hips, [leg.bones[0] for leg in self.character.legs]
        carriers = np.array([self.carrier(self.parents[bone]) for bone in bones])
        if self.base:
            sources = (self.driven.get(carrier, self.trajectory) for carrier in carriers.tolist())
            turns, heads = (np.array(each).swapaxes(0, 1) for each in zip(*sources, strict=True))
            offsets = self.base.heads[:, bones] - self.base.heads[:, carriers] * (carriers >= 0)[:, None]
            return np.asarray(heads + rotate(turns, offsets))
        sockets = np.empty((len(self.trajectory[1]), *hips.shape))
        for carrier in set(carriers.tolist()):
            sockets[:, carriers == carrier] = self.carried(carrier, hips[carriers == carrier])
        return sockets if self.hip_slides is None else sockets + self.hip_slides

    def drive(self, bone: int, rotation: Array, head: Array | None = None) -> None:
        """Turn a bone. Without `head` it stays in its socket, so drive parents first."""
        self.driven[bone] = rotation, self.socket(bone) if head is None else head

    def place(self, bone: int, whole_rotation: Array, head: Array) -> None:
        """Drive a bone to a rotation from the posture, whatever the base pose does with it."""
        self.driven[bone] = whole_rotation @ inverse(self.base.turns[:, bone]) if self.base else whole_rotation, head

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
        shifted |= self.base.shifted if self.base else False
        turned = shifted | (self.base.turned if self.base else False)
        turned[list(self.driven)] = True
        for bone in np.flatnonzero(character.posture.bent & ~turned).tolist():  # or what it carries is out of place
            turned[bone] = turned[skeleton.family(bone)].any()
        return turned, shifted

    def walks_own(self) -> Array:
        """Return the bones (bones,) that a built-in walk turns, and not only the user's clips."""
        if self.own_bones is not None:
            return self.own_bones
        turned = self.key_masks()[0] & (not (self.base and self.base.has_legs))
        turned[list(self.borrowed)] = False
        return turned

    def animation(self, fps: float) -> Animation:
        carriers = [self.carrier(bone) for bone in range(len(self.parents))]
        sources = [self.driven.get(carrier, self.trajectory) for carrier in carriers]
        if self.base:
            turns, heads = (np.array(each) for each in zip(*sources, strict=True))
            pivots = np.concatenate([self.base.heads, np.zeros((turns.shape[1], 1, 3))], 1)[:, carriers]
            own = self.base.turns.swapaxes(0, 1).reshape(len(turns), -1, 3) @ self.character.posture.turns
            heads += rotate(turns, (self.base.heads - pivots).swapaxes(0, 1))
            return Animation(fps, (turns @ own.reshape(turns.shape)).swapaxes(0, 1), heads.swapaxes(0, 1))
        rotations = np.stack([source[0] for source in sources]).reshape(len(sources), -1, 3)
        offsets = self.standing - np.vstack([self.standing, np.zeros(3)])[carriers]
        moved = rotations @ np.concatenate([self.character.posture.turns, offsets[..., None]], -1)
        moved = moved.reshape(len(sources), -1, 3, 4).swapaxes(0, 1)
        return Animation(fps, moved[..., :3], moved[..., 3] + np.stack([source[1] for source in sources], 1))

    def _riding(self, carrier: int, bone: int, points: Array) -> Array:
        """Return points of the posture on `bone`, where `carrier` takes them."""
        rotation, head = self.driven.get(carrier, self.trajectory)
        if self.base and bone >= 0:
            head = head + rotate(rotation, self._from_carrier(self.base, carrier, bone))
            offsets = points - self.standing[bone]
            rotation = rotation @ self.base.turns[:, bone]
        else:
            offsets = points - self.standing[carrier] if carrier >= 0 else points
        moved = rotation.reshape(-1, 3).dot(offsets.T)
        if points.ndim == 1:
            return np.asarray(head + moved.reshape(-1, 3))
        return np.asarray((moved.reshape(len(head), 3, -1) + head[..., None]).transpose(0, 2, 1))

    @staticmethod
    def _from_carrier(base: BasePose, carrier: int, bone: int) -> Array:
        return base.heads[:, bone] - base.heads[:, carrier] if carrier >= 0 else base.heads[:, bone]
