"""Which way a leg's knee points: as it is clearly bent, or else as such a leg does in nature."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math import DEGREE, Array, Z, cross, length, reject, unit
from ..skeleton import Skeleton
from .feet import IN_LINE, guess_foot, is_sprawled, leg_points, leg_size, shin_end
from .model import Chain, Knee

# All tuned.
CLEAR_BEND = 12 * DEGREE  # a joint bent more than this shows which way it folds
REVERSED_BEND = (
    20 * DEGREE
)  # a leg under an erect body or a quadruped's is only a pillar if it is bent the wrong way by less
_CLOSE_BEND = 4 * DEGREE  # the user is told of a bend that is this near to such a limit
_BOWED = 1.5  # a knee points out if the joints lie this many times as far aside as ahead
_LEAST_BOW = 0.08  # they must also lie aside by this share of the line from hip to ankle
_PILLAR_BOW = 0.16  # the same with four legs or fewer, whose thighs often slope out round a wide belly
_FORE = 0.25  # leg lengths ahead of the other hips, or of most bones, from which a leg is a foreleg
_WRIST_HEIGHT = 0.73  # share of the chest's clearance; an elbow is at the chest, so a joint that is lower is a wrist
_BLADE = 0.25  # share of a leg's height; a bone of its own that hangs down by more is a shoulder blade
_ERECT_HEIGHT = 0.35  # leg lengths; an erect body rises at least this far above its hips
_ERECT_SHAPE = 0.7  # it also rises by at least this share of its depth from front to back


def lead_joint(bends: Array) -> int:
    """Return the joint that a leg's knee direction describes: the first clearly bent, else the most bent."""
    clear = np.flatnonzero(np.abs(bends) >= CLEAR_BEND)
    return int(clear[0]) if len(clear) else int(np.abs(bends).argmax())


def guess_knees(skeleton: Skeleton, legs: Sequence[Chain], forward: Sequence[float] | Array) -> list[Knee]:
    """Return a direction for each of a creature's legs."""
    return [knee for knee, _ in read_knees(skeleton, legs, forward)]


def read_knees(skeleton: Skeleton, legs: Sequence[Chain], forward: Sequence[float] | Array) -> list[tuple[Knee, bool]]:
    """Return a direction for each leg, and whether it was a close call."""
    hips = skeleton.heads[[skeleton.index[leg[0]] for leg in legs]]
    forward = np.asarray(forward, float)
    chest = _chest_level(skeleton, legs, forward, hips)
    # Under a shoulder blade, the first joint is the elbow however low it is.
    elbows = [-np.inf if _hangs_from_blade(skeleton, leg, legs) else chest for leg in legs]
    knees = [_guess_knee(skeleton, leg, forward, hips, elbow) for leg, elbow in zip(legs, elbows, strict=True)]
    if len(legs) > 4 and 2 * sum(knee in ("up", "out") for knee, _ in knees) >= len(
        legs
    ):  # a crab's steep legs sprawl too
        return [(knee if knee == "out" else "up", False) for knee, _ in knees]
    return knees


def _chest_level(skeleton: Skeleton, legs: Sequence[Chain], forward: Array, hips: Array) -> float:
    """Return the height of the underside of a quadruped's chest, or minus infinity where no skin shows it."""
    if len(legs) != 4:
        return -np.inf
    limbs = skeleton.family(*(skeleton.index[name] for leg in legs for name in leg))
    trunk = np.delete(skeleton.skin.points, skeleton.vertices_of(limbs), 0)
    along, places = trunk @ forward, hips @ forward
    chest = trunk[(along > places.mean()) & (along < places.max()), 2]
    return float(chest.min()) if len(chest) else -np.inf


def _hangs_from_blade(skeleton: Skeleton, leg: Chain, legs: Sequence[Chain]) -> bool:
    first, last = skeleton.index[leg[0]], skeleton.index[leg[-1]]
    parent, heights = int(skeleton.parents[first]), skeleton.heads[:, 2]
    if len(legs) != 4 or parent < 0 or sum(parent in skeleton.ancestors(skeleton.index[each[0]]) for each in legs) > 1:
        return False
    return bool(heights[parent] - heights[first] > _BLADE * (heights[first] - heights[last]))


def _guess_knee(skeleton: Skeleton, names: Chain, forward: Array, hips: Array, elbow: float) -> tuple[Knee, bool]:
    """`elbow` is the height at which a foreleg's elbow would be."""
    bones = [skeleton.index[name] for name in names]
    joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
    if is_sprawled(joints[0], points):
        return "up", False
    foot = guess_foot(skeleton, names)
    if foot is None:
        joints = np.vstack([joints, shin_end(joints, skeleton.tails[bones[-1]], points, leg_size(joints, points))])
    else:
        joints = joints[: names.index(foot) + 1]
    if len(joints) < 3:
        return "forward", False
    chord = joints[-1] - joints[0]
    along, reach = unit(chord), float(length(chord))
    pole, offsets = unit(reject(forward, along), Z), reject(joints - joints[0], along)
    if np.abs(offsets @ cross(along, pole)).max() > max(
        _BOWED * np.abs(offsets @ pole).max(), (_LEAST_BOW if len(hips) > 4 else _PILLAR_BOW) * reach
    ):
        return "out", False

    segments = np.diff(joints, axis=0)
    bends = np.diff(np.arctan2(segments @ pole, segments @ along))  # positive where a joint points backward
    lead = lead_joint(bends)
    others = hips if len(hips) > 2 else skeleton.heads
    is_fore = np.median((joints[0] - others) @ forward) > _FORE * reach
    unclear = False
    against = -bends[lead] if is_fore else bends[lead]
    if len(hips) == 4 and np.ptp(hips @ forward) > 2 * _FORE * reach:
        floor = points[:, 2].min()
        low = joints[1, 2] - floor < _WRIST_HEIGHT * (elbow - floor)
        if is_fore and len(bends) == 1 and low and against > -IN_LINE:
            is_fore, against = False, -against  # its one joint is the wrist, which folds as a knee does
        # Under a straight knee or elbow, the first clear bend is a hock's or a wrist's.
        limit = np.pi if lead == 1 and abs(bends[0]) > IN_LINE else REVERSED_BEND
    else:  # people's knees are often modelled pressed back
        erect = not is_fore and _is_erect(skeleton, joints, forward)
        limit = REVERSED_BEND if erect else 2 * IN_LINE
        unclear = erect and CLEAR_BEND - _CLOSE_BEND < against < limit
    is_close = len(hips) <= 4 and against > 2 * IN_LINE and (unclear or abs(against - limit) < _CLOSE_BEND)
    return "backward" if is_fore != (against > limit) else "forward", bool(is_close)


def _is_erect(skeleton: Skeleton, joints: Array, forward: Array) -> bool:
    top = skeleton.skin.points[:, 2].max(initial=skeleton.heads[:, 2].max()) - joints[0, 2]
    return bool(
        top > max(_ERECT_HEIGHT * length(joints[-1] - joints[0]), _ERECT_SHAPE * np.ptp(skeleton.heads @ forward))
    )
