"""A model of how Blender poses a rig, for all frames at once.

It covers the constraints that rigs are commonly built from, and leaves out scale but for the stretch
of a bone along its length. What it gets
wrong is measured on the real rig and comes back as `corrections`.
"""

from __future__ import annotations

import numpy as np

from ..math import Array, inverse, length, look_rotation, reject, rotate, rotation_between, slerp
from ..math.channels import from_euler, nearest_euler
from .model import CARRIERS, FULL, IN_CHARGE, TRACKS, Constraint, Graph, invert, rigid
from .reach import reach


class Mechanism:
    """Poses are (frames, 4, 4), in armature space, and are worked out when first asked for."""

    def __init__(self, graph: Graph, object_motion: Array, *, with_ik: bool = True) -> None:
        self.graph = graph
        self.with_ik = with_ik
        self.identity = np.tile(np.eye(4), (len(object_motion), 1, 1))
        self.poses: dict[int, Array] = {-1: self.identity, 0: object_motion}
        self.bases: dict[int, Array] = {}
        self.stretches: dict[int, Array] = {}  # (frames,) posed length over rest length
        self.corrections: dict[int, Array] = {}

    def pose(self, number: int) -> Array:
        if number not in self.poses:
            self.poses[number] = self.graph.rests[number, None].repeat(len(self.identity), 0)  # ends a dependency cycle
            for bone, pose in self.work_out(number).items():
                self.poses[bone] = pose @ self.corrections[bone] if bone in self.corrections else pose
        return self.poses[number]

    def work_out(self, number: int) -> dict[int, Array]:
        """Return the node's pose from those that it depends on, with the rest of its IK chain if it is in one."""
        ik = self.graph.chains.get(number)
        if ik is None or ik.influence < IN_CHARGE or not self.with_ik:
            return {number: self._place(number, self.pose(self.graph.nodes[number].parent))}
        poses, parent = [], self.pose(self.graph.nodes[ik.chain[0]].parent)
        for bone in ik.chain:
            poses.append(parent := self._place(bone, parent))
        return dict(zip(ik.chain, self._reach(ik, poses), strict=True))

    def basis(self, number: int, frame: Array) -> Array | None:
        """Return the node's own channels, as a matrix. None at rest."""
        return self.bases.get(number, self.graph.nodes[number].basis)

    def frame(self, number: int, parent: Array) -> Array:
        """Return where the node is with its channels at rest and no constraints."""
        node = self.graph.nodes[number]
        frame = (parent.reshape(-1, 4) @ node.offset).reshape(parent.shape)  # one product, not one for each frame
        if node.parent in self.stretches and not self.graph.in_one_chain(number, node.parent):
            frame[:, :3, 3] += parent[:, :3, 1] * (node.offset[1, 3] * (self.stretches[node.parent] - 1))[:, None]
        if node.hinged_to >= 0:
            rests = self.graph.rests
            frame[:, :3, :3] = self.pose(node.hinged_to)[:, :3, :3] @ (
                rests[node.hinged_to, :3, :3].T @ rests[number, :3, :3]
            )
        return frame

    def constrain(self, number: int, each: Constraint, pose: Array, frame: Array) -> Array:
        if each.influence <= 0:
            return pose
        if each.kind in CARRIERS:
            result = self.pose(each.target) @ each.matrix @ invert(self.pose(each.within)) @ pose
        elif each.kind in TRACKS and each.aim is not None:
            result = pose.copy()
            line = self._goal(each)[:, :3, 3] - pose[:, :3, 3]
            if each.hinge is not None:
                line = reject(line, pose[:, :3, :3] @ each.hinge)
            result[:, :3, :3] = rotation_between(pose[:, :3, :3] @ each.aim, line) @ pose[:, :3, :3]
            if each.rest_length:
                self.stretches[number] = length(line) / each.rest_length
        elif each.limits is not None:
            if not self.with_ik and number in self.graph.chains:  # it only hints to the IK which way to bend
                return pose
            own = invert(frame) @ pose
            own[:, :3, :3] = from_euler(nearest_euler(own[:, :3, :3], each.order).clip(*each.limits), each.order)
            result = frame @ own
        elif not (each.copies_rotation or each.copies_location):
            return pose
        elif each.from_rest:
            rest = self.pose(0) @ self.graph.bind_poses[number]
            result = rest @ _copy(each, invert(rest) @ pose, self._local_goal(number, each))
        elif each.local:
            # Rounding errors would multiply down a chain in which each bone copies the one before.
            result = rigid(frame @ _copy(each, invert(frame) @ pose, self._local_goal(number, each)))
        else:
            result = _copy(each, pose, self._goal(each))
            if each.kind == "COPY_TRANSFORMS" and each.influence > FULL and each.target in self.stretches:
                self.stretches[number] = self.stretches[each.target]
        if each.influence > FULL or result is pose:
            return result
        result = result.copy()
        result[:, :3, :3] = slerp(pose[:, :3, :3], result[:, :3, :3], each.influence)
        result[:, :3, 3] += (1 - each.influence) * (pose - result)[:, :3, 3]
        return result

    def _place(self, number: int, parent: Array) -> Array:
        node = self.graph.nodes[number]
        pose = frame = self.frame(number, parent)
        if (basis := self.basis(number, frame)) is not None:
            pose = frame @ basis
        head = pose[:, :3, 3]
        for each in node.constraints:
            pose = self.constrain(number, each, pose, frame)
        if node.connected and node.constraints:
            pose = pose.copy()
            pose[:, :3, 3] = head
        return pose

    def _goal(self, each: Constraint) -> Array:
        goal = self.pose(each.target)
        if each.along:
            goal = goal.copy()
            goal[:, :3, 3] += goal[:, :3, 1] * np.reshape(each.along * self.stretches.get(each.target, 1.0), (-1, 1))
        return goal

    def _local_goal(self, number: int, each: Constraint) -> Array:
        pose = self.pose(each.target)
        if each.target_from_rest:
            return invert(self.pose(0) @ self.graph.bind_poses[each.target]) @ pose
        goal = invert(self.frame(each.target, self.pose(self.graph.nodes[each.target].parent))) @ pose
        if each.reorient:
            change = np.eye(4)
            change[:3, :3] = self.graph.bind_poses[number, :3, :3].T @ self.graph.bind_poses[each.target, :3, :3]
            goal = change @ goal @ change.T
        return goal

    def _reach(self, ik: Constraint, poses: list[Array]) -> list[Array]:
        bones = [self.graph.nodes[bone] for bone in ik.chain]
        hip, goal = poses[0][:, :3, 3], self.pose(ik.target)[:, :3, 3]
        if ik.pole >= 0:  # the whole chain first turns to face the goal and the pole
            tip = poses[-1][:, :3, 3] + bones[-1].length * poses[-1][:, :3, 1]
            now = look_rotation(pole_side(poses[0][:, :3, :3], ik), tip - hip)
            wanted = look_rotation(self.pose(ik.pole)[:, :3, 3] - hip, goal - hip)
            poses = _swung(poses, wanted @ inverse(now), hip)
        solved, stretches = reach(bones, poses, goal, ik.may_stretch)
        for bone, node, stretch in zip(ik.chain, bones, stretches.T, strict=True):
            if node.ik_weights[3] > 0:
                self.stretches[bone] = stretch
        return list(solved.swapaxes(0, 1))


def pole_side(first_bone: Array, ik: Constraint) -> Array:
    """Return the direction that Blender turns to the pole, from the rotations (..., 3, 3) of the first bone."""
    return first_bone @ np.array([np.cos(ik.pole_angle), 0.0, np.sin(ik.pole_angle)])


def _swung(poses: list[Array], rotation: Array, pivot: Array) -> list[Array]:
    move = np.zeros_like(poses[0])
    move[:, :3, :3], move[:, :3, 3], move[:, 3, 3] = rotation, pivot - rotate(rotation, pivot), 1
    return [move @ pose for pose in poses]


def _copy(each: Constraint, own: Array, goal: Array) -> Array:
    if each.kind == "COPY_TRANSFORMS":
        return goal if each.mix == "REPLACE" else goal @ own if each.mix == "BEFORE" else own @ goal
    result = own.copy()
    signs = np.where(each.inverted, -1.0, 1.0)
    if each.kind == "COPY_LOCATION":
        added = 0 if each.mix == "REPLACE" else own[:, :3, 3]
        result[:, :3, 3] = np.where(each.axes, signs * goal[:, :3, 3] + added, own[:, :3, 3])
        return result
    mine, rotation = own[:, :3, :3], goal[:, :3, :3]
    if not all(each.axes) or any(each.inverted):
        others = nearest_euler(mine, each.order) if each.mix == "REPLACE" else 0.0
        rotation = from_euler(np.where(each.axes, signs * nearest_euler(rotation, each.order), others), each.order)
    result[:, :3, :3] = (
        rotation if each.mix == "REPLACE" else rotation @ mine if each.mix == "BEFORE" else mine @ rotation
    )
    return result
