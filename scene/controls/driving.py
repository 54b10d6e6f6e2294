"""Tracks for a rig with constraints."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ...core.controls.model import rigid
from ...core.controls.solve import Solution, Solver
from ...core.controls.tangles import shared_bones
from ...core.controls.wishes import Motion, Wishes
from ...core.math import Array
from ...core.work import Work
from ..keys.paths import keyed_paths
from ..keys.records import bone_of
from ..keys.tracks import Keying, PoseTrack
from ..ownership.given_motion import GivenMotion
from ..ownership.leftovers import own_pose
from ..recent import held, is_mid_drag
from ..rig.scale import root_scaling
from ..sampling import sampling
from .reading import Rig, carried_bones, read_rig
from .space import LocalClip


def _read_controls(given: GivenMotion, local: LocalClip, posed: Sequence[int]) -> tuple[Rig, Wishes, list[int]]:
    """Return all that no clip changes: the rig, its wishes, and those of the `posed` bones that are not carried."""
    skeleton = local.clip.character.skeleton
    needed = {
        bone: skeleton.names[bone] for bone in sorted({*posed, *(skeleton.index[name] for name in local.bearing)})
    }
    bpy.context.view_layer.update()  # Drivers may decide influences.
    rig, carried = read_rig(given, needed, local, keyed_paths(bpy.data.actions)), carried_bones(given.armature, local)
    limbs = [bone for leg in local.clip.character.legs for bone in leg.bones]
    seen = {*limbs, *np.flatnonzero(skeleton.weights).tolist()}
    seen |= skeleton.above(seen)
    # Riggers often leave Deform on for a control. With no skin, it has no pose of its own and serves its leg.
    steering = rig.graph.upstream([rig.graph.bones[bone] for bone in limbs])
    free = [bone for bone in posed if bone in seen or rig.graph.bones[bone] not in steering]
    free = [bone for bone in free if skeleton.names[bone] not in carried]
    legs = {skeleton.index[name]: leg for name, leg in local.legs.items()}
    return rig, Wishes(rig.graph, free, legs, local.leg_length), free


class Drive:
    """The controls of one rig, posed to show one clip. `solve` poses them."""

    _solution: Solution

    def __init__(
        self, given: GivenMotion, local: LocalClip, spared: Collection[int] = (), roaming: Collection[str] | None = None
    ) -> None:
        """The bones in `spared` are left to whatever else is keyed.

        `roaming` is given where the user's own keys play beside the clip's, and names the bones whose keys may hold a
        travel of their own. The others bend tangled IK chains just as the user had them, which solving cannot match.
        """
        armature = given.armature
        self.armature, self.local = armature, local
        clip = local.clip
        skeleton, anatomy = clip.character.skeleton, clip.character.anatomy
        index = skeleton.index
        # A limb on IK would stay behind unless its target were keyed, even when the clip leaves it still.
        chains = [leg.bones for leg in anatomy.legs] + [limb.bones for limb in anatomy.arms + anatomy.wings]
        limbs = [index[name] for chain in chains for name in chain]
        moved = {*np.flatnonzero(clip.turned | clip.shifted).tolist(), *limbs}.difference(spared)
        posed = tuple(sorted(moved | skeleton.above(moved)))
        made_of = armature.session_uid, clip.character, posed, local.anchor, len(bpy.data.objects)
        self.rig, wishes, self.posed = held(("controls", *made_of), lambda: _read_controls(given, local, posed))
        poses = local.root_poses
        fixed = {} if poses is None else {self.rig.parts.index((armature, local.anchor)): rigid(poses)}

        still = np.tile(np.eye(4), (len(local.heads), 1, 1))
        travel = np.linalg.inv(local.placement) @ clip.travel @ local.placement if clip.root_motion else still
        moving = still if local.object_motion is None else local.object_motion
        self._legs = wishes.legs
        self._solver = Solver(wishes, Motion(local.rotations, local.heads, travel, moving, clip.turned, fixed))
        if roaming is not None:
            parts = enumerate(self.rig.parts)
            taken = {number for number, (obj, bone) in parts if obj != armature or bone in roaming}
            # On uneven ground legs fold in ways that the user's keys do not show. Only a pole serves any fold.
            self._solver.leave_tangles(
                taken | (set() if clip.surroundings.floor is not None else shared_bones(self.rig.graph))
            )
        self._bearing = self._solver.wishes.bearing
        # A head that tracks a camera, or a hand that holds a prop, is meant to differ from the walk.
        graph, free = self.rig.graph, self.rig.targets.watching - self._bearing
        for number in graph.order if free else ():
            if number not in self._bearing and not free.isdisjoint(graph.inputs[number]):
                free.add(number)
        self.posed = [bone for bone in self.posed if graph.bones[bone] not in free]

    def solve(self) -> Work[None]:
        self._solution = yield from self._solver.solve(sketched=is_mid_drag())

    @property
    def bones(self) -> set[str]:
        """The armature's bones that have a say in the pose, and are not left to the user's keys."""
        parts = enumerate(self.rig.parts)
        return {bone for number, (obj, bone) in parts if obj == self.armature and number not in self._solver.left}

    def keying(self) -> Keying:
        rig, tracks = self.rig, []
        keyed = self._solution.keyed
        for number in rig.graph.order:
            if number in keyed:
                (obj, bone), unit, (rotation, location, source) = rig.parts[number], rig.units[number], keyed[number]
                mode = (obj.pose.bones[bone] if bone else obj).rotation_mode
                motion = mode, rotation, None if location is None else location / unit, self.local.leg_length / unit
                tracks.append(PoseTrack(obj, bone, *motion, self._legs.get(source), number in self._bearing))
        bearing = [rig.parts[number] for number in rig.graph.order if number in self._bearing and rig.parts[number][1]]
        bearing = [part for part in bearing if part[0] in rig.targets.controls]
        roots = [rig.parts[number] for number in self._solver.roots()]
        by_hand = set(map(bone_of, own_pose(self.armature))) if self._solver.left else set()
        presets = rig.presets.union(
            rig.parts[number] for number in self._solver.left if rig.parts[number][1] in by_hand
        )
        return Keying(tracks, bearing, rig.switches, roots, presets, rig.targets.warnings)

    def sample(self, frames: range) -> Work[Array]:
        """Return the real world matrices (frames, nodes, 4, 4) on all the clip's frames."""
        played = [*frames[:-1], *frames] if self.rig.lags and self.local.clip.loop else frames
        sampled = (yield from sampling([*self.rig.parts, (self.armature, self.local.anchor)], played))[-len(frames) :]
        sampled[:, 0] = sampled[:, 0] @ root_scaling(self.armature)
        return self.local.as_planned(range(len(frames)), sampled)

    def refine(self, real: Array) -> Work[bool]:
        """Pose the controls again, allowing for how the rig really followed their keys. Returns whether any moved."""
        before = self._solution
        yield from self._solver.learn(self._solution, np.linalg.inv(self.local.placement) @ real)
        yield from self.solve()
        return not self._solution.is_like(before, self.local.leg_length)
