"""Where a leg's foot begins, and where the leg meets the floor."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math import DEGREE, Array, dot, length, path_length, unit
from ..skeleton import Skeleton
from .names import hints

# All tuned.
IN_LINE = 0.5 * DEGREE  # a joint straighter than this only splits a bone for twisting
SOLE_DEPTH = 0.012  # skin within this many leg lengths of the lowest point is sole
_SHOE_HEIGHT = 0.25  # skin below this share of the last joint's height is the shoe
_PLUMB = 0.9  # least downward part of the direction of a shin that stands in its shoe
_FLAT_LEG = 0.2  # height over length of a leg that lies too flat to show a foot
_ANKLE_HEIGHT = 0.22  # share of the leg's height; a foot's joints all lie lower
_HIGH_ANKLE = 0.36  # the same, if the bone's own skin touches the floor or it is named as a foot on tiptoe
_STRAIGHT = 0.98  # chord over length; a leg that is straighter down to a named foot stands on tiptoe
_LONGEST_FLAT_FOOT = 0.45  # on a leg that lies flat, a foot is shorter than this share of the leg above it
_TOUCHES = 0.01  # share of the leg's height; skin that is this near to the floor touches it
_SOLE_BAND = 0.03  # leg lengths above the floor in which a sprawled leg's sole is measured
_LEAST_FOOT = 0.04  # leg lengths; a shorter foot is too small to roll over
_LEAST_SPRAWLED_FOOT = 0.1  # leg lengths; the same for the sole of a sprawled leg
_SHARED_END = 0.25  # the shin has more than this weight on most of a stump's skin
_ROUND = 1.5  # a stump reaches less than this many times as far from its joint one way as the other, seen from above
_BOOT_ANKLE = 0.5  # share of the leg's height; a joint this high is an ankle, over a sole that is longer still
_ON_TIPTOE = np.sin(60 * DEGREE)  # a last bone with no skin that is steeper than this stands on its tip
_DEEP = 0.4  # drop over reach; a leg with more surely goes down
_SHALLOW = 0.3  # drop over reach; a leg with less hardly goes down, so its lowest point says little
_LOWEST_PART = 0.85  # skin beyond this share of a leg's drop is taken for its sole
_UNDER_HIP = 0.4  # a leg stands under its hip if its sole comes within this share of its drop, seen from above
SPRAWL = 0.9  # a leg is sprawled if it ends more than this times as far beside its hip as below it


def leg_points(skeleton: Skeleton, bones: Sequence[int]) -> Array:
    """Return the leg's skin at rest, or its joints and last tail when it has none: (points, 3), world space."""
    skin = skeleton.skin.points[skeleton.vertices_of(skeleton.family(*bones))]
    return skin if len(skin) else np.vstack([skeleton.heads[list(bones)], skeleton.tails[bones[-1]]])


def leg_size(joints: Array, points: Array) -> float:
    """Return the distance from the hip along the joints to the farthest point."""
    tip = points[length(points - joints[0]).argmax()]
    return path_length(np.vstack([joints, tip]))


def shin_end(joints: Array, tail: Array, points: Array, size: float) -> Array:
    """Return where a standing leg with no foot bone meets the floor, given its joints, its last tail and its skin.

    A shoe on the shin sticks out ahead. Its middle would make a straight leg look bent backward.
    """
    floor = points[:, 2].min()
    if len(joints) > 1:
        shoe = points[points[:, 2] <= floor + _SHOE_HEIGHT * max(joints[-1, 2] - floor, 0), :2]
        for way in unit(np.array([tail - joints[-1], joints[-1] - joints[-2]])):
            if way[2] < -_PLUMB:
                end = joints[-1] + way * (floor - joints[-1, 2]) / way[2]
                if (shoe.min(0) < end[:2]).all() and (end[:2] < shoe.max(0)).all():
                    return end
    sole = points[points[:, 2] <= floor + SOLE_DEPTH * size, :2]
    return np.append((sole.min(0) + sole.max(0)) / 2, floor)


def guess_foot(skeleton: Skeleton, bone_names: Sequence[str]) -> str | None:
    """Return the first bone that stays level with the ground, or None for a leg that ends in a point."""
    bones = [skeleton.index[name] for name in bone_names]
    joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
    floor = min(points[:, 2].min(), joints[:, 2].min())
    height = joints[:, 2].max() - floor
    if height < _FLAT_LEG * length(points - joints[0]).max() or is_laid_out(joints, leg_size(joints, points)):
        return _flat_foot(skeleton, bones)
    directions = unit(np.diff(joints, axis=0))
    for place in range(1, len(bones)):
        if place < len(directions) and dot(directions[place - 1], directions[place]) > np.cos(IN_LINE):
            continue
        steep = place < len(directions) and directions[place, 2] < -_PLUMB
        if (
            steep
            and place > 3
            and len(bones) == place + 2
            and hints(bone_names[place + 1], "foot")
            and not hints(bone_names[place], "foot")
        ):
            continue  # the last of many short bones in a leg
        rise = (joints[place:, 2].max() - floor) / height  # a spider's hip is low, but its knee is not
        own = skeleton.skin.points[skeleton.vertices_of([bones[place]])]
        touches = len(own) > 0 and own[:, 2].min() < floor + _TOUCHES * height
        straight = place > 1 and length(joints[place] - joints[0]) > _STRAIGHT * path_length(joints[: place + 1])
        on_tiptoe = straight and hints(bone_names[place], "foot")
        sole = own[own[:, 2] < floor + _SHOE_HEIGHT * rise * height]
        is_long = len(sole) > 0 and length(np.ptp(sole, axis=0)) > rise * height
        is_boot = touches and place > 1 and rise < _BOOT_ANKLE and is_long
        if rise < _ANKLE_HEIGHT or is_boot or (rise < _HIGH_ANKLE and (on_tiptoe or (touches and place > 1))):
            is_foot = _is_foot(skeleton, bones[place:], floor, leg_size(joints, points), is_sprawled(joints[0], points))
            return bone_names[place] if is_foot else None
    return None


def is_laid_out(joints: Array, size: float) -> bool:
    """Return whether a leg's joints lie in a level line, whatever a broad foot on its end touches."""
    span = float(length(joints[-1] - joints[0]))
    straight = len(joints) > 2 and span > max(_STRAIGHT * path_length(joints), size / 2)
    return bool(straight and np.ptp(joints[:, 2]) < _FLAT_LEG * span)


def _flat_foot(skeleton: Skeleton, bones: list[int]) -> str | None:
    """Return the foot of a leg that lies flat, where only toes or a name tell it from a pointed end."""
    for place, bone in enumerate(bones[2:], 2):
        rest = length(leg_points(skeleton, bones[place:]) - skeleton.heads[bone]).max()
        is_short = rest < (1 if len(skeleton.children[bone]) > 3 else _LONGEST_FLAT_FOOT) * path_length(
            skeleton.heads[bones[: place + 1]]
        )
        if is_short and (len(skeleton.children[bone]) > 2 or hints(skeleton.names[bone], "foot")):
            return skeleton.names[bone]
    return None


def _is_foot(skeleton: Skeleton, bones: list[int], floor: float, size: float, sprawled: bool) -> bool:
    """Return whether a leg's low bones are long enough, and flat enough, to roll over."""
    points = leg_points(skeleton, bones)
    shin = int(skeleton.parents[bones[0]])
    if (
        shin >= 0
        and not len(skeleton.vertices_of(skeleton.family(*bones)))
        and skeleton.skin.points[skeleton.own_vertices[shin], 2].min(initial=np.inf) < floor + _SOLE_BAND * size
    ):
        return False  # the shin has the shoe, so turning this bone would not turn it
    if _is_stump(skeleton, bones):
        return False
    if len(bones) == 1 and not len(skeleton.skin.points) and unit(points[-1] - points[0])[2] < -_ON_TIPTOE:
        return False
    sole = points[points[:, 2] < floor + _SOLE_BAND * size]
    span = length(np.ptp(sole if sprawled and len(sole) else points, axis=0))
    return bool(span > (_LEAST_SPRAWLED_FOOT if sprawled else _LEAST_FOOT) * size)


def _is_stump(skeleton: Skeleton, bones: list[int]) -> bool:
    """Return whether low bones share a round end with the shin, as on a soft toy. Rolling them would only knead it."""
    if not len(own := skeleton.vertices_of(skeleton.family(*bones))):
        return False
    on_shin = ((skeleton.skin.bones[own] == skeleton.parents[bones[0]]) * skeleton.skin.weights[own]).sum(1)
    reaches = np.linalg.svd(skeleton.skin.points[own, :2] - skeleton.heads[bones[0], :2], compute_uv=False)
    return bool(np.median(on_shin) > _SHARED_END and reaches[0] < _ROUND * reaches[-1])


def is_sprawled(hip: Array, points: Array) -> bool:
    """Return whether the leg's end is farther beside its hip than below it."""
    far = points[length(points - hip).argmax()] - hip
    low = points[points[:, 2].argmin()] - hip
    drop, sole = -low[2], points[points[:, 2] - hip[2] < _LOWEST_PART * low[2]] - hip
    if drop > _DEEP * length(far) and length(np.clip(0, sole.min(0), sole.max(0))[:2]) < _UNDER_HIP * drop:
        return False  # it stands under its hip, on a long foot
    end = far if drop < _SHALLOW * length(far) else (far + low) / 2
    return bool(length(end[:2]) > -SPRAWL * end[2])
