"""A clip in the armature's own space, where its keys live."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np

from ...core.clip import Clip
from ...core.math import Array
from ...core.rig.character import Character
from ..keys.tracks import PoseTrack
from ..ownership.given_motion import Moving
from ..ownership.movers import targets_of
from ..rig.scale import is_uneven, root_scales, root_scaling
from .uneven import without_shear

_PASS_SCALE_ON = ("ARMATURE", "CHILD_OF", "COPY_TRANSFORMS")


@dataclass(frozen=True, eq=False)
class LocalClip:
    """Armature space here is the object's space where the rig rests, even if the object moves during the clip."""

    clip: Clip
    placement: Array  # (4, 4) armature space to world
    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)
    object_motion: Array | None  # (frames, 4, 4) of the armature object
    leg_length: float
    root_poses: Array | None  # (frames, 4, 4) of a root bone that its constraints carry
    anchor: str  # that bone, or else empty for the object
    anchored: Array  # (frames, 4, 4) the anchor's world matrix as the keys assume it

    def as_planned(self, frames: Sequence[int], sampled: Array) -> Array:
        """Take the anchor's unplanned motion out of world matrices (frames, parts + 1, 4, 4), which end with it."""
        return self.anchored[list(frames), None] @ np.linalg.inv(sampled[:, -1:]) @ sampled[:, :-1]

    @property
    def legs(self) -> dict[str, int]:
        """The leg of every bone that is part of one or hangs from one."""
        return _roles(self.clip.character)[0]

    @property
    def bearing(self) -> set[str]:
        """The bones that decide where the feet are: the legs and all that carries them."""
        return _roles(self.clip.character)[1]


def bearing_bones(character: Character) -> set[str]:
    """Return the legs' bones and all that carries them."""
    return _roles(character)[1]


@lru_cache(maxsize=2)
def _roles(character: Character) -> tuple[dict[str, int], set[str]]:
    skeleton, legs = character.skeleton, {}
    carrying: set[int] = set()
    for number, leg in enumerate(character.anatomy.legs):
        own = [skeleton.index[name] for name in (leg.girdle, *leg.bones) if name]
        legs.update({skeleton.names[bone]: number for bone in skeleton.family(*own)})
        carrying.update(own)
    return legs, {*legs, *(skeleton.names[bone] for bone in skeleton.above(carrying))}


def localize(armature: bpy.types.Object, clip: Clip, placement: Array, moving: Moving, root: str) -> LocalClip:
    """`root` names the bone that `moving` may carry."""
    to_local = np.linalg.inv(placement)
    turn, shift = to_local[:3, :3], to_local[:3, 3]
    rotations = clip.rotations
    if (placement[:3, :3] != np.eye(3)).any():
        # One product for all frames and bones: (A R B) flattened is R flattened times a Kronecker product.
        rotations = (rotations.reshape(-1, 9) @ np.kron(turn.T, placement[:3, :3])).reshape(rotations.shape)
    scale = abs(np.linalg.det(turn)) ** (1 / 3)
    motion = None if moving.placement is None else to_local @ moving.placement
    heads = _carrying_the_body(armature, clip) @ turn.T + shift
    if is_uneven(placement):
        rotations, heads = without_shear(armature, clip, to_local, rotations, heads)
    parts = clip, placement, rotations, heads, motion, clip.character.leg_length * scale
    if moving.root is not None:
        return LocalClip(*parts, to_local @ moving.root, root, moving.root)
    placed = (placement if moving.placement is None else moving.placement) @ np.linalg.inv(root_scaling(armature))
    return LocalClip(*parts, None, "", np.broadcast_to(placed, (len(heads), 4, 4)))


def outside_root_scale(armature: bpy.types.Object, tracks: list[PoseTrack]) -> list[PoseTrack]:
    """Return the tracks, with the locations that a scaled root bone does not scale put into their own units."""
    if not (scales := root_scales(armature)):
        return tracks
    scaling, found = root_scaling(armature), []
    for track in tracks:
        if track.obj == armature and track.location is not None and not _is_hung(armature, track.bone):
            bone = armature.data.bones[track.bone]
            above = math.prod(scales.get(each.name, 1.0) for each in bone.parent_recursive)
            location = track.location * (scaling[0, 0] / above)
            if bone.parent is None:
                rest = np.array(bone.matrix_local)
                shift = (scaling @ rest - rest)[:3, 3]
                location = location + (shift @ rest[:3, :3] if bone.use_local_location else shift)
            track = track._replace(location=location)
        found.append(track)
    return found


def _is_hung(armature: bpy.types.Object, name: str) -> bool:
    """Return whether the bone or a parent hangs from another by a constraint, and so gets the root's scale."""
    bone = armature.pose.bones[name]
    constraints = (each for owner in (bone, *bone.parent_recursive) for each in owner.constraints)
    return any(each.type in _PASS_SCALE_ON and armature in targets_of(each) for each in constraints)


def _carrying_the_body(armature: bpy.types.Object, clip: Clip) -> Array:
    """Return the clip's heads as Blender has them.

    A body or a stiff leg that is connected to its parent cannot move from it, so the parent moves instead.
    """
    skeleton = clip.character.skeleton
    heads = skeleton.lifted(clip.rotations, clip.heads, -1)
    for leg in clip.character.legs:
        hip, girdle = leg.bones[0], leg.girdle
        if leg.max_slide and girdle is not None and armature.data.bones[skeleton.names[hip]].use_connect:
            heads = heads.copy()
            heads[:, girdle] = heads[:, hip] - clip.rotations[:, girdle] @ (
                skeleton.heads[hip] - skeleton.heads[girdle]
            )
    bone = skeleton.index[clip.character.anatomy.body]
    while (parent := skeleton.parents[bone]) >= 0:
        real = armature.data.bones[skeleton.names[bone]]
        if not (real.use_connect and real.parent and real.parent.name == skeleton.names[parent]):
            break
        heads = heads.copy()
        heads[:, parent] = heads[:, bone] - clip.rotations[:, parent] @ (skeleton.heads[bone] - skeleton.heads[parent])
        bone = parent
    return heads
