"""Clips for a model file, on that file's own joints. All else in it stays as it is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from bpy.types import Object

from ...core.math import Array, cross, dot, length, unit
from ..keys.fcurves import fcurves_of
from ..state import AT_REST
from .takes import Take, follow_helpers, shown_poses

MESH_NODE = "_node"  # This is added to the name of a mesh that is named like a bone.
_CUT_NAME = 50  # Bytes that are sure to survive of a name that is too long for Blender.
_SAME_PLACE = 0.05  # Share of a bone's distance from its parent. Other axes or units are off by far more. Tuned.
_STILL = 1e-5  # Units of rotation or scale, or a share of the skeleton's size. A smaller change is rounding.
_SAME_TURN = 2.0  # The trace of a turn by 60 degrees. A bone with other axes is turned by 90 or more.


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    parent: int | None  # its key in `ModelFile.nodes`
    local: Array  # (4, 4) in its parent's space, when no clip plays
    is_joint: bool


@dataclass(frozen=True, eq=False)
class JointClip:
    entry: Mapping[str, Any]  # as in the sidecar
    times: Array  # (frames,) seconds
    poses: Mapping[int, Array]  # per node: (frames, 4, 4) in its parent's space
    unkeyed: Collection[tuple[int, int]] = ()  # (node, 0 for location, 1 for rotation or 2 for scale) to leave at rest
    shapes: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)  # per mesh and shape key: (frames,)


class ModelFile(Protocol):
    nodes: dict[int, Node]
    axes: Array  # (3, 3) from Blender's world to the file's
    top: Array  # (4, 4) from an imported armature's space to that of the node above its top bones
    metres: float  # in one of the file's units
    by_footfall: bool  # the whole model is one of Footfall's exports

    @property
    def frame_rate(self) -> float | None:
        """The rate at which engines sample the file's animations, if it states one."""

    def set_frame_rate(self, fps: float) -> None: ...

    def read_keys(self, animation: str) -> JointClip:
        """Return an animation that Footfall wrote, with an empty entry."""

    def clips(self) -> dict[str, Mapping[str, Any]]:
        """Return each animation's name, with its sidecar entry if the file holds that."""

    def detach(self, meshes: bool) -> None:
        """Drop the animations, and the meshes unless they are wanted, for the model to be written elsewhere."""

    def rename(self, names: Mapping[str, str]) -> None:
        """Give nodes and meshes that have these names the new ones."""

    def write(self, path: Path, added: Sequence[JointClip], dropped: Collection[str]) -> None:
        """Write the model with some animations added and others dropped."""


def match_joints(armature: Object, nodes: Mapping[int, Node], taken: Collection[int] = ()) -> dict[str, int]:
    """Return the node of each bone that the file has, parents first. Nodes that are `taken` belong to another rig."""
    by_name = defaultdict(list)
    for key, node in nodes.items():
        by_name[_likeness(node.name)].append(key)
    joints: dict[str, int] = {}
    for bone in sorted(armature.data.bones, key=lambda bone: len(bone.parent_recursive)):
        used, ranked = {*taken, *joints.values()}, []
        for key in by_name[_likeness(bone.name)]:
            node = nodes[key]
            above = nodes[node.parent].name if node.parent is not None else ""
            carried = node.parent == joints.get(bone.parent.name, -1) if bone.parent else above == armature.name
            if key not in used and (carried or node.is_joint or not bone.parent):
                ranked.append((carried, node.is_joint, node.name == bone.name, -key))
        if ranked:
            joints[bone.name] = -max(ranked)[-1]
    return joints


def same_rest(armature: Object, model: ModelFile, joints: Mapping[str, int]) -> bool:
    """Return whether the bones have their nodes' axes and units. The file may be posed, so most bones decide."""
    bones, misses = armature.data.bones, []
    for bone, parent in _parents(model, joints).items():
        rest, local = np.array(bones[bone].matrix_local), model.nodes[joints[bone]].local
        if parent:
            offset = np.linalg.solve(np.array(bones[parent].matrix_local), rest)[:3, 3]
            misses += [length(offset - local[:3, 3]) / length(offset)] if length(offset) > 1e-6 else []
        elif bones[bone].children and np.trace(unit(local[:3, :3].T) @ (model.top @ rest)[:3, :3]) < _SAME_TURN:
            return False
    return not misses or bool(np.median(misses) < _SAME_PLACE)


def sample_joints(
    armature: Object, take: Take, model: ModelFile, joints: Mapping[str, int], root: int | None
) -> dict[int, Array]:
    """Return each node's poses (frames, 4, 4) in its parent's space.

    The top joints take on the object's keys. If `root` is given, that node above them carries their travel.
    """
    sampled = shown_poses(armature, take.action, list(joints), take.frames)
    if take.facts.generated:
        follow_helpers(armature, list(joints), sampled[:, 1:])
    world = dict(zip(joints, sampled[:, 1:].swapaxes(0, 1)))
    travels = any(fcurve.data_path in AT_REST for fcurve in fcurves_of(take.action))
    placed, poses = sampled[:1, 0] if travels else sampled[:, 0], {}
    if root is not None:
        rest = np.array(armature.matrix_world)
        carried = model.top @ np.linalg.pinv(rest) @ take.carried @ rest @ np.linalg.inv(model.top)
        poses[root] = model.nodes[root].local @ carried
        placed = take.carried @ rest if travels else placed @ np.linalg.pinv(rest) @ take.carried @ rest
    top = model.top @ np.linalg.pinv(placed)
    return poses | {
        joints[bone]: (np.linalg.pinv(world[parent]) if parent else top) @ world[bone]
        for bone, parent in _parents(model, joints).items()
    }


def root_node(armature: Object, model: ModelFile, joints: Mapping[str, int]) -> int | None:
    """Return the file's root joint if the importer made the armature object of it, as it does with Unreal's."""
    above = {model.nodes[joints[bone]].parent for bone, parent in _parents(model, joints).items() if not parent}
    key = above.pop() if len(above) == 1 else None
    is_root = key is not None and (model.nodes[key].is_joint or model.nodes[key].name.lower() == "root")
    return key if is_root else None


def rest_in_file(model: ModelFile, key: int | None, poses: Mapping[int, Array] | None = None) -> Array:
    """Return a node's matrix (..., 4, 4) in the file's space: at rest, but for the nodes that have `poses`."""
    matrix = np.eye(4)
    while key is not None:
        matrix, key = (poses or {}).get(key, model.nodes[key].local) @ matrix, model.nodes[key].parent
    return matrix


def moved_joints(model: ModelFile, keys: Sequence[int], moves: Array) -> dict[int, Array]:
    """Return poses in their parents' spaces, from the nodes' moves from rest (frames, nodes, 4, 4) in the file's."""
    posed = dict(zip(keys, (moves @ np.array([rest_in_file(model, key) for key in keys])).swapaxes(0, 1)))
    parents = {key: model.nodes[key].parent for key in keys}
    return {
        key: np.linalg.inv(posed[parent] if parent in posed else rest_in_file(model, parent)) @ posed[key]
        for key, parent in parents.items()
    }


def resting_channels(model: ModelFile, clips: Sequence[Mapping[int, Array]], size: float) -> set[tuple[int, int]]:
    """Return the channels that no clip moves. All clips key the rest, so that none inherits a value from another."""
    resting = set()
    for key in {key for clip in clips for key in clip}:
        poses = np.concatenate([model.nodes[key].local[None], *(clip[key] for clip in clips if key in clip)])
        rotations, scales = split_scale(poses)
        for channel, values in enumerate((poses[:, :3, 3] / size, rotations, scales / 10)):
            if np.ptp(values, axis=0).max() < _STILL:
                resting.add((key, channel))
    return resting


def shapes_of(clip: JointClip, *names: str) -> Mapping[str, Array]:
    """Return a clip's shape keys for the mesh that a file has under these names."""
    spellings = (*names, *(name.removesuffix(MESH_NODE) for name in names))
    alike = {_likeness(name): shapes for name, shapes in clip.shapes.items()}
    found = [*(clip.shapes.get(name) for name in spellings), *(alike.get(_likeness(name)) for name in spellings)]
    return next(filter(None, found), {})


def on_every_key(values: Array, keys: int) -> Array:
    """Return a channel's values (keys, ...). Footfall keys each on every frame, unless it holds still."""
    if len(values) != keys and np.ptp(values, axis=0).max() > _STILL * max(np.abs(values).max(), 1):
        raise ValueError("its keys are not on every frame")
    return values if len(values) == keys else values[[0] * keys]


def split_scale(poses: Array) -> tuple[Array, Array]:
    """Return the rotations (..., 3, 3) and scales (..., 3) of matrices (..., 4, 4)."""
    linear = poses[..., :3, :3]
    mirrored = dot(cross(linear[..., 0], linear[..., 1]), linear[..., 2]) < 0
    scales = length(linear.swapaxes(-1, -2)) * np.where(mirrored, -1, 1)[..., None]
    return linear / np.where(scales == 0, 1, scales)[..., None, :], scales


def _parents(model: ModelFile, joints: Mapping[str, int]) -> dict[str, str | None]:
    bones: dict[int | None, str] = {key: bone for bone, key in joints.items()}
    return {bone: bones.get(model.nodes[key].parent) for bone, key in joints.items()}


def _likeness(name: str) -> bytes:
    """Return what Blender's importers keep of a name: they number repeats and cut long ones."""
    return re.sub(r"\.\d{3}$", "", name).encode(errors="replace")[:_CUT_NAME]
