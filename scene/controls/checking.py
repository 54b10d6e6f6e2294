"""How closely the evaluated rig follows a clip, and what is in the way when it does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.analysis.quality import Assessment
from ...core.controls.model import rigid
from ...core.math import Array, inverse, length, reject, rotate
from ...core.rig.leg_model import LegModel
from ...core.work import Work
from ..isolation import evaluator
from ..rig.scale import is_uneven
from ..sampling import Part, matrix_reader, sampling
from ..state import change
from .drivers import driven_channel
from .reading import Rig
from .space import LocalClip

_FOOT_MISS = 0.0025  # Leg lengths that a foot may be from its place in the clip. More is seen as sliding. Tuned.
_JOINT_MISS = 0.02  # The same for a leg's other bones, which do not touch the ground. Tuned.
_OTHER_MISS = 0.1  # The same for the rest of the body, where only a gross miss matters. Tuned.
_ASTRAY = 0.2  # Leg lengths. A rig's own IK may put a knee this far from its place without spoiling the walk. Tuned.
_SOLE_WIDTH = 0.05  # Leg lengths from a bone's head to a point beside it, which shows its roll. Tuned.
_HELPS = 0.5  # A constraint is blamed if at most this share of a miss is left without it. Tuned.


@dataclass(frozen=True)
class Obstacle:
    """Something in the rig that Footfall cannot work through."""

    bone: str  # the deforming bone that does not follow
    owner: str  # the bone or object that has the constraint or the driver
    constraint: str  # its name, or empty for a driver

    @property
    def cause(self) -> str:
        """One sentence, without the way out."""
        cause = f"the constraint '{self.constraint}'" if self.constraint else "a driver"
        return f"Bone '{self.bone}' does not follow the walk because of {cause} on '{self.owner}'."

    def __str__(self) -> str:
        return f"{self.cause} Turn that off, or make a Clean Copy of the deforming skeleton and bake onto the copy."


@dataclass(frozen=True)
class UnevenScale(Obstacle):
    """`owner` is an armature that is stretched along some axis, so its limbs stretch as they turn."""

    @property
    def cause(self) -> str:
        return f"'{self.owner}' is scaled unevenly, so its limbs change shape as they turn."

    def __str__(self) -> str:
        return f"{self.cause} Make a Clean Copy and bake onto the copy, or use Object > Apply > Scale."


class Checker:
    """Compares the evaluated rig with the clip, for the bones that the clip poses."""

    def __init__(self, armature: bpy.types.Object, local: LocalClip, bones: Sequence[int], first_frame: int) -> None:
        self.armature, self.local, self.first_frame = armature, local, first_frame
        skeleton, anatomy = local.clip.character.skeleton, local.clip.character.anatomy
        self.bones = list(bones)
        self.names = [skeleton.names[bone] for bone in bones]
        self._parts = [(armature, name) for name in (*self.names, local.anchor)]
        feet = {name for leg in anatomy.legs for name in leg.bones[leg.bones.index(leg.foot) if leg.foot else -1 :]}
        joints = {name for leg in anatomy.legs for name in leg.bones}
        shares = [_FOOT_MISS if name in feet else _JOINT_MISS if name in joints else _OTHER_MISS for name in self.names]
        self.allowed = np.array(shares) * local.clip.character.leg_length
        # The `misses` that do no harm while the feet stay planted, since knees may go where the rig's IK takes them.
        swivels = [max(_bow(leg), _ASTRAY * local.clip.character.leg_length) for leg in local.clip.character.legs]
        swivel = [swivels[local.legs[name]] if name in local.legs else 0 for name in self.names]
        self.leeway = np.maximum(swivel / self.allowed, 1)
        # Three points on each bone: head, tail, and one beside the head. A pointed leg's last bone counts by its tip.
        heads, tails = skeleton.heads[self.bones], skeleton.tails[self.bones]
        sides = heads + skeleton.axes[self.bones, :, 0] * _SOLE_WIDTH * local.clip.character.leg_length
        self._points = np.stack([heads, tails, sides], 1)
        pointed = [self.names.index(leg.bones[-1]) for leg in anatomy.legs if not leg.foot]
        self._points[pointed] = tails[pointed, None]
        rests = [armature.data.bones[name].matrix_local for name in self.names]
        self._from_rest = np.linalg.inv(local.placement @ np.array(rests))

    def moves(self, frames: Sequence[int]) -> Work[Array]:
        """Return each bone's real move from rest on these frames of the clip: (frames, bones, 4, 4), world space."""
        sampled = yield from sampling(self._parts, [self.first_frame + at for at in frames])
        return self.moves_of(self.local.as_planned(frames, sampled))

    def moves_of(self, matrices: Array) -> Array:
        return matrices @ self._from_rest

    def misses(self, frames: Sequence[int], moves: Array) -> Array:
        """Return each bone's distance from the clip (frames, bones), as a share of what is allowed."""
        clip, at = self.local.clip, np.ix_(frames, self.bones)
        real = rotate(moves[:, :, None, :3, :3], self._points) + moves[:, :, None, :3, 3]
        skeleton = clip.character.skeleton
        arms = self._points - skeleton.lifted(np.eye(3), skeleton.heads, -1)[self.bones, None]
        heads = self.local.heads[at] @ self.local.placement[:3, :3].T + self.local.placement[:3, 3]
        wanted = rotate(clip.rotations[at][:, :, None], arms) + heads[:, :, None]
        return length(real - wanted).max(-1) / self.allowed

    def assess(self, moves: Array) -> Work[Assessment]:
        """Measure the rig's real moves on all of the clip's frames."""
        yield
        rotations, heads = yield from self._poses(moves)
        return self.local.clip.assess(rotations, heads)

    def _poses(self, moves: Array) -> Work[tuple[Array, Array]]:
        """Return a clip's rotations and heads from the moves on all its frames. Other bones keep their local pose."""
        clip, skeleton = self.local.clip, self.local.clip.character.skeleton
        rotations, heads = clip.rotations.copy(), clip.heads.copy()
        columns, axes = {bone: column for column, bone in enumerate(self.bones)}, skeleton.axes[self.bones]
        turns = rigid(moves @ _framed(axes))[..., :3, :3] @ axes.swapaxes(1, 2)
        turns = moves[..., :3, :3] if is_uneven(self.local.placement) else turns  # The skin stretches with its bones.
        for bone, parent in enumerate(skeleton.parents.tolist()):
            if (column := columns.get(bone, columns.get(parent))) is not None:
                columns[bone], carrier = column, self.bones[column]
                back = inverse(clip.rotations[:, carrier])
                rotations[:, bone] = turns[:, column] @ back @ clip.rotations[:, bone]
                place = skeleton.heads[carrier] + rotate(back, clip.heads[:, bone] - clip.heads[:, carrier])
                heads[:, bone] = rotate(moves[:, column, :3, :3], place) + moves[:, column, :3, 3]
                yield
        return rotations, heads

    def blame(self, rig: Rig, frame: int, column: int) -> Work[Obstacle | None]:
        """Turn off each constraint and driver that can move the bone, and see which one brings it back."""
        suspects = [(obj, bone, *each) for obj, bone in self._causes(rig, column) for each in _suspects(obj, bone)]
        read, found = matrix_reader(self._parts), None
        with evaluator([self.armature], len(suspects) + 1) as evaluate:

            def miss() -> float:
                sampled = self.local.as_planned([frame], read(evaluate(self.first_frame + frame))[None])
                return float(self.misses([frame], self.moves_of(sampled))[0, column])

            least = miss() * _HELPS
            for obj, bone, name, items in suspects:
                if least <= 0:
                    break
                yield
                with ExitStack() as undo:
                    undo.callback(obj.update_tag)
                    for item in items:
                        change(undo, item, mute=True)
                    obj.update_tag()
                    if (without := miss()) < least:
                        least, found = without * _HELPS - 1, Obstacle(self.names[column], bone or obj.name, name)
        return found or self._nearest(rig, column)

    def _causes(self, rig: Rig, column: int) -> list[Part]:
        """Return whatever can move the bone. A cause comes before what passes it on."""
        upstream = rig.graph.upstream([rig.graph.bones[self.bones[column]]])
        below = self.armature.pose.bones[self.names[column]].children_recursive
        chain_ends = [bone for bone in below if any(each.type.endswith("IK") for each in bone.constraints)]
        parts = [rig.parts[number] for number in rig.graph.order if number in upstream]
        return parts + [(self.armature, bone.name) for bone in chain_ends]

    def _nearest(self, rig: Rig, column: int) -> Obstacle | None:
        """Return the first suspect on the way up from the bone, for when no one thing is to blame."""
        for obj, bone in [(self.armature, self.names[column]), *reversed(self._causes(rig, column))]:
            for name, _ in _suspects(obj, bone):
                return Obstacle(self.names[column], bone or obj.name, name)
        return None


def _bow(leg: LegModel) -> float:
    """Return how far a leg's knees stand out from its line. A knee that moves as far swivels by 60 degrees."""
    return float(length(reject(leg.joints - leg.hip, leg.frame[:, 0])).max())


def _suspects(obj: bpy.types.Object, bone: str) -> Iterator[tuple[str, list[Any]]]:
    """Yield the constraints in use on a bone or an object, last first, and then a bone's drivers."""
    for constraint in reversed((obj.pose.bones[bone] if bone else obj).constraints):
        if constraint.influence > 0 and not constraint.mute:
            yield constraint.name, [constraint]
    drivers = obj.animation_data.drivers if bone and obj.animation_data else ()
    if own := [fcurve for fcurve in drivers if not fcurve.mute and driven_channel(fcurve.data_path)[0] == bone]:
        yield "", own


def _framed(axes: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(axes), 1, 1))
    matrices[:, :3, :3] = axes
    return matrices
