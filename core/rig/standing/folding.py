"""How a leg's hinges fold: the side of each, its limits, and the poses from straight to tight."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, TINY, Array, length, to_rotvec
from ..anatomy.feet import IN_LINE
from ..anatomy.knees import CLEAR_BEND, lead_joint
from ..anatomy.model import Leg
from ..leg_model import FOLD_STEPS, chords_of, fold_place
from ..posture import Posture
from ..skeleton import Skeleton

# All tuned.
STRAIGHTEST = 1.5 * DEGREE  # a knee never locks, so it keeps its side
_TIGHTEST = 160 * DEGREE  # the most that a joint folds, unless it stands tighter
_WIDEST_THIGH = 80 * DEGREE  # from the line between hip and ankle, on a leg with IK
_AT_ANKLE = 0.15  # of the shin's length; an IK chain that ends this near to its ankle is the leg's
_CURVED = 4 * IN_LINE  # in a leg of many joints, even so slight a bend shows the side that a joint folds to
_EASY_KNEE = 5 * DEGREE  # a relaxed leg keeps at least this bend in its main joint
_EASY_SHARE = 0.45  # a relaxed joint keeps this share of the bend that it stands with
_SHARING = 0.7  # exponent; below 1, the less bent joints take more than their share of a fold
_MAIN_JOINT = 0.99  # a joint that takes this share of the most that any joint folds is the main one
_COXA = 0.15  # share of a sprawled leg's length; joints that are nearer to the hip hardly fold
_COXA_SHARE = 0.05  # share of the fold that such a joint takes
_WRIST_LIFT = 0.17  # leg lengths; in the air, the joints above a paw that is longer than this fold less
_SHORTEST = 0.1  # no leg folds to less than this share of its longest chord
_FOLDS_TO = 0.45  # share of its length; a leg that cannot fold this short may fold its main joint alone
_SAMPLES = 120  # poses that are tried between the standing one and each extreme


def bend_sides(bends: Array, leg: Leg) -> Array:
    """Return the sign of each joint's bend. Nearly straight ones make an arch or a zigzag with their neighbours."""
    sides = np.where(np.abs(bends) >= CLEAR_BEND, np.sign(bends), 0)
    if not len(bends):
        return sides
    lead, pattern = lead_joint(bends), 1 if leg.knee in ("out", "up") else -1
    sides[lead] = sides[lead] or -1
    for joint in [*range(lead + 1, len(bends)), *range(lead - 1, -1, -1)]:
        neighbour = sides[joint - 1 if joint > lead else joint + 1]
        curved = len(bends) > 3 and abs(bends[joint]) > _CURVED
        sides[joint] = sides[joint] or (np.sign(bends[joint]) if curved else pattern * neighbour)
    return sides


def hinge_limits(
    skeleton: Skeleton,
    posture: Posture,
    bones: list[int],
    axes: Array,
    hinge: Array,
    angles: Array,
    start: Array,
    sides: Array,
    lengths: Array,
) -> tuple[Array, Array]:
    """Return the bones' own IK limits about the hinge axis, inside those that keep the bend side."""
    tightest = np.maximum(_tightest(skeleton, bones, lengths), np.abs(angles[1:]))
    straightest = np.where(start[1:] * sides < 0, start[1:] * sides, STRAIGHTEST)
    low = np.append(-np.inf, np.where(sides > 0, straightest, -tightest))
    high = np.append(np.inf, np.where(sides > 0, tightest, -straightest))
    for joint, bone in enumerate(bones):
        alignment = hinge @ axes[joint]
        axis = int(np.abs(alignment).argmax())
        own = np.sort(skeleton.limits[bone, axis] * np.sign(alignment[axis]))
        if not np.isfinite(own).any() or (own[0] == own[1] and len(bones) < 3):
            continue
        parent = skeleton.parents[bone]
        posed = to_rotvec(posture.turns[bone] @ posture.turns[parent].T) @ hinge if parent >= 0 else 0
        own = own + angles[joint] - posed
        low[joint], high[joint] = np.clip((low[joint], high[joint]), *own)
    return low, high


def _tightest(skeleton: Skeleton, bones: list[int], lengths: Array) -> float:
    """On the rig's own IK, a thigh must not come square to the line from hip to ankle, where a pole loses its hold."""
    if len(bones) != 2 or skeleton.ik_ends is None or lengths[1] <= lengths[0]:
        return _TIGHTEST
    if (np.abs(length(skeleton.ik_ends - skeleton.heads[bones[1]]) / lengths[1] - 1) > _AT_ANKLE).all():
        return _TIGHTEST
    return float(_WIDEST_THIGH + np.arcsin(np.sin(_WIDEST_THIGH) * lengths[0] / lengths[1]))


def fold_poses(
    lengths: Array, start: Array, sides: Array, low: Array, high: Array, leg: Leg, wrist: bool
) -> tuple[Array, float, float, float]:
    """Return poses from straight to folded, with the longest, shortest and easy chords.

    Joints share a fold by how bent they stand, so a horse's straight knee stays straight under load.
    In the air it is the first to fold.
    """
    if len(lengths) == 1:
        return np.zeros((2, FOLD_STEPS, 1)), float(lengths[0]), float(lengths[0]), float(lengths[0])
    straight, tight = (np.append(0, np.where(sides * way > 0, low[1:], high[1:])) for way in (1, -1))
    start = np.append(0, start[1:])
    bends = np.append(0, np.maximum(start[1:] * sides, 0))
    loaded = (bends / max(bends.max(), TINY)) ** _SHARING
    if bends.max() < CLEAR_BEND and leg.knee in ("out", "up"):
        loaded = np.append(0, np.where(np.cumsum(lengths)[:-1] < _COXA * lengths.sum(), _COXA_SHARE, 1))
    share = np.linspace(0, 1, _SAMPLES)[:, None]
    alone = loaded * (loaded > _MAIN_JOINT)
    shared, single = (chords_of(lengths, start + (tight - start) * share * each).min() for each in (loaded, alone))
    if shared > max(single, _FOLDS_TO * lengths.sum()):  # a lesser joint that folds the other way undoes the main one
        loaded = alone
    lifted = np.append(min(_WRIST_LIFT * lengths.sum() / lengths[-1], 1) * loaded[:-1], 1) if wrist else loaded
    opening = straight + (start - straight) * share[:-1]
    paths = [np.vstack([opening, start + (tight - start) * share * each]) for each in (loaded, lifted)]
    spans = [np.minimum.accumulate(chords_of(lengths, path)) for path in paths]
    longest = float(spans[0][0])
    shortest = max(float(spans[0][-1]), _SHORTEST * longest)
    folds = np.empty((2, FOLD_STEPS, len(lengths)))
    for fold, path, span in zip(folds, paths, spans, strict=True):
        places, first = np.unique(fold_place(span, longest, min(shortest, span[-1])), return_index=True)
        wanted = longest - (longest - shortest) * np.linspace(0, 1, FOLD_STEPS) ** 2
        wanted = fold_place(wanted, longest, min(shortest, span[-1]))
        fold[:] = np.column_stack([np.interp(wanted, places, joint) for joint in path[first].T])
        fold[:, 0] = -np.angle((lengths * np.exp(1j * np.cumsum(fold, 1))).sum(1))
    relaxed = np.append(0, sides * np.maximum(_EASY_SHARE * bends[1:], _EASY_KNEE * (loaded[1:] > _MAIN_JOINT)))
    relaxed = np.clip(np.where(bends > 0, relaxed, start), low, high)
    return folds, longest, shortest, min(float(chords_of(lengths, relaxed)), longest)
