"""Carry clips from one export of a character to the next, which may be placed, scaled or laid out otherwise."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from ...core.math import Array, length
from .original import ModelFile, moved_joints, rest_in_file

_SAME_JOINT = 1e-3  # Share of the skeleton's size within which a joint has not moved. It allows for rounding. Tuned.


def fit_between(old: ModelFile, new: ModelFile, keyed: Collection[int]) -> Array | None:
    """Return the matrix (4, 4) from the old file's space to the new one's, or None if the skeleton has changed shape.

    `keyed` are the old file's animated nodes. Joints may have been added or taken away.
    """
    pairs = _pairs(old, new)
    if 2 * len(pairs.keys() & keyed) <= len(keyed):
        return None
    # The root is left out, because its place and its axes depend on the export's settings.
    inner = [key for key in pairs if old.nodes[key].is_joint and _has_joint_above(old, key)]
    if len(inner) < 2:
        return None
    before = np.array([rest_in_file(old, key) for key in inner])
    after = np.array([rest_in_file(new, pairs[key]) for key in inner])
    sizes = [float(length(rests[:, :3, 3] - rests[0, :3, 3]).max()) for rests in (before, after)]
    if not all(sizes):
        return None
    turn = after[0, :3, :3] @ np.linalg.inv(before[0, :3, :3])
    fit = np.eye(4)
    fit[:3, :3] = turn / np.cbrt(np.linalg.det(turn)) * sizes[1] / sizes[0]
    fit[:3, 3] = after[0, :3, 3] - fit[:3, :3] @ before[0, :3, 3]
    return fit if length((fit @ before - after)[:, :3, 3]).max() < _SAME_JOINT * sizes[1] else None


def carried_poses(
    old: ModelFile, new: ModelFile, fit: Array, poses: Mapping[int, Array], keys: int
) -> dict[int, Array]:
    """Return a clip's poses for the new file's joints. A joint that the old file lacks follows its parent."""
    pairs = _pairs(old, new)
    former = {own: key for key, own in pairs.items()}
    joints = [key for key, node in new.nodes.items() if node.is_joint or former.get(key) in poses]

    def move(joint: int | None) -> Array:
        if joint is None:
            return np.tile(np.eye(4), (keys, 1, 1))
        if joint not in former:
            return move(new.nodes[joint].parent)
        posed = np.broadcast_to(rest_in_file(old, former[joint], poses), (keys, 4, 4))
        return fit @ posed @ np.linalg.inv(fit @ rest_in_file(old, former[joint]))

    return moved_joints(new, joints, np.stack([move(joint) for joint in joints], 1))


def _pairs(old: ModelFile, new: ModelFile) -> dict[int, int]:
    """Return the new node of each old one's name."""
    by_name = {(node.name, node.is_joint): key for key, node in new.nodes.items()}
    return {key: by_name[own] for key, node in old.nodes.items() if (own := (node.name, node.is_joint)) in by_name}


def _has_joint_above(model: ModelFile, key: int) -> bool:
    parent = model.nodes[key].parent
    return parent is not None and model.nodes[parent].is_joint
