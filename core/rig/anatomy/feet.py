"""Where a leg's foot begins, and which way its knee points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math import Array, Z, cross, dot, length, path_length, reject, unit
from ..skeleton import Skeleton
from .model import Knee

IN_LINE = np.radians(0.5)  # a joint straighter than this only splits a bone for twisting
CLEAR_BEND = np.radians(12)  # a joint bent more than this shows which way it folds
SOLE_DEPTH = 0.012  # skin within this many leg lengths of the lowest point is sole


def leg_points(skeleton: Skeleton, bones: Sequence[int]) -> Array:
    """The leg's skin at rest, or its joints and last tail when it has none: (points, 3), world space."""
    skin = skeleton.skin.points[skeleton.vertices_of(skeleton.family(*bones))]
    return skin if len(skin) else np.vstack([skeleton.heads[list(bones)], skeleton.tails[bones[-1]]])


def leg_size(joints: Array, points: Array) -> float:
    """From the hip along the joints to the farthest point."""
    tip = points[length(points - joints[0]).argmax()]
    return path_length(np.vstack([joints, tip]))


def lead_joint(bends: Array) -> int:
    """The joint that a leg's knee direction describes: the first clearly bent, else the most bent."""
    clear = np.flatnonzero(np.abs(bends) >= CLEAR_BEND)
    return int(clear[0]) if len(clear) else int(np.abs(bends).argmax())


def shin_end(joints: Array, tail: Array, points: Array, size: float) -> Array:
    """Where a standing leg with no foot bone meets the floor, given its joints, its last tail and its skin.

    A shoe on the shin sticks out ahead. Its middle would make a straight leg look bent backward.
    """
    floor = points[:, 2].min()
    if len(joints) > 1:
        shoe = points[points[:, 2] <= floor + 0.25 * max(joints[-1, 2] - floor, 0), :2]
        for way in unit(np.array([tail - joints[-1], joints[-1] - joints[-2]])):
            end = joints[-1] + way * (floor - joints[-1, 2]) / min(way[2], -0.1)
            if way[2] < -0.9 and (shoe.min(0) < end[:2]).all() and (end[:2] < shoe.max(0)).all():
                return end
    sole = points[points[:, 2] <= floor + SOLE_DEPTH * size, :2]
    return np.append((sole.min(0) + sole.max(0)) / 2, floor)


def guess_foot(skeleton: Skeleton, bone_names: Sequence[str]) -> str | None:
    """The first bone that stays level with the ground, or None for a leg that ends in a point."""
    bones = [skeleton.index[name] for name in bone_names]
    joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
    floor = min(points[:, 2].min(), joints[:, 2].min())
    tip = points[length(points - joints[0]).argmax()]
    size = leg_size(joints, points)
    height = joints[:, 2].max() - floor
    if height < 0.2 * length(tip - joints[0]):
        return None
    sprawled = _is_sprawled(joints[0], points)
    directions = unit(np.diff(joints, axis=0))
    for place in range(1, len(bones)):
        if place < len(directions) and dot(directions[place - 1], directions[place]) > np.cos(IN_LINE):
            continue
        rise = (joints[place:, 2].max() - floor) / height  # a spider's hip is low, but its knee is not
        own = skeleton.skin.points[skeleton.vertices_of([bones[place]])]
        touches = len(own) > 0 and own[:, 2].min() < floor + 0.01 * height
        last = place == len(bones) - 1
        if rise < 0.22 or (touches and rise < 0.36 and (place > 1 or not last)):
            foot = leg_points(skeleton, bones[place:])
            sole = foot[foot[:, 2] < floor + 0.03 * size]
            span = length(np.ptp(sole if sprawled and len(sole) else foot, axis=0))
            return bone_names[place] if span > (0.1 if sprawled else 0.04) * size else None
    return None


def guess_knee(skeleton: Skeleton, bone_names: Sequence[str], forward: Sequence[float] | Array) -> Knee:
    bones = [skeleton.index[name] for name in bone_names]
    joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
    if _is_sprawled(joints[0], points):
        return "up"
    foot = guess_foot(skeleton, bone_names)
    if foot is None:
        joints = np.vstack([joints, shin_end(joints, skeleton.tails[bones[-1]], points, leg_size(joints, points))])
    else:
        joints = joints[: list(bone_names).index(foot) + 1]
    if len(joints) < 3:
        return "forward"
    ahead, chord = np.asarray(forward, float), joints[-1] - joints[0]
    pole = unit(reject(ahead, unit(chord)), Z)
    offsets = reject(joints - joints[0], unit(chord))
    sideways = np.abs(offsets @ cross(unit(chord), pole)).max()
    if sideways > max(1.5 * np.abs(offsets @ pole).max(), 0.08 * length(chord)):
        return "out"
    segments = np.diff(joints, axis=0)
    bends = np.diff(np.arctan2(segments @ pole, segments @ unit(chord)))
    bend = bends[lead_joint(bends)]
    spread = skeleton.heads - joints[0]
    is_foreleg = np.median(spread @ ahead) < -0.25 * length(chord)
    top = skeleton.skin.points[:, 2].max(initial=skeleton.heads[:, 2].max()) - joints[0, 2]
    is_erect = top > max(0.35 * length(chord), 0.7 * np.ptp(spread @ ahead))
    if is_erect and not is_foreleg and bend < CLEAR_BEND:  # people's knees are often modelled pressed back
        return "forward"
    if abs(bend) > 2 * IN_LINE:
        return "forward" if bend < 0 else "backward"
    return "backward" if is_foreleg else "forward"


def _is_sprawled(hip: Array, points: Array) -> bool:
    """Whether the leg's end is farther beside its hip than below it."""
    far = points[length(points - hip).argmax()] - hip
    low = points[points[:, 2].argmin()] - hip
    sole = points[points[:, 2] - hip[2] < 0.85 * low[2]] - hip
    if -low[2] > 0.4 * length(far) and length(np.clip(0, sole.min(0), sole.max(0))[:2]) < -0.4 * low[2]:
        return False  # it stands under its hip, on a long foot
    end = far if -low[2] < 0.3 * length(far) else (far + low) / 2
    return bool(length(end[:2]) > -0.9 * end[2])
