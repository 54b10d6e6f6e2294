"""Where a leg is past a limit: in the ground, against another leg, or turning too fast. Depths are in leg lengths."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...analysis.joints import closest_points, fastest_turn
from ...math import DEGREE, Array, dot, inverse, length, to_rotvec, unit
from ...math.filters import Timeline
from ...rig.leg_model import FootKind
from .freedoms import PosedLimb

# All tuned.
UNSEEN = 0.003  # leg lengths; a fault that is not worth a round
_GENTLE = 0.6  # the cosine of the steepest ground that a planted foot rides up on
_TURN_SHARE = 0.85  # of the fastest turn that the report allows
_POP_SHARE = 0.5  # of that turn, by which one frame's may exceed both of its neighbours'
_BONE_GAPS = (0.022, 0.028)  # leg lengths between the bones of two legs, however thin: if they stand closer, or not
_CRAMPED = 0.6  # legs that stand closer than their thickness allows need only this share of their standing gap
_GIVING_WAY = 0.7  # share of the room that two legs lack, that each makes
_LONGEST_PUSH = 0.03  # leg lengths in a round; two long bones that turn soon meet in another place
_DEEPEST_CROSSING = 0.15  # leg lengths; two legs that get farther apart than this have passed each other


@dataclass(frozen=True, eq=False)
class Push:
    """Points of a leg that have to move. Each array has a row for each."""

    rows: Array  # among the frames that were looked at
    points: Array
    shares: Array  # of each part
    ways: Array
    depths: Array


def in_ground(limb: PosedLimb, frames: Array, down: Array, room: Array, ups: Array) -> tuple[Push, Array]:
    """Return the skin that lacks `room` in the air, or is in the ground while its foot is `down`.

    Also returns how much higher each planted foot must rest, where it rolls into rising ground.
    """
    skin, points = limb.skin, limb.points(frames)
    distances, ways = limb.pose.surroundings.distances(points, frames, limb.place)
    # Skin that is in the floor as the rig stands may stay so deep.
    distances = (distances - np.minimum(skin.heights, 0)) / limb.size
    on_foot = skin.shares[:, -1] > 0.5
    resting = down[:, None] & on_foot & (dot(ways, ups[:, None]) > _GENTLE)
    depths = np.where(down[:, None], np.where(on_foot, -np.inf, -UNSEEN), room[:, None]) - distances
    rows, columns = deep = np.nonzero(depths > 0)
    push = Push(rows, points[deep], skin.shares[columns], ways[deep], depths[deep])
    return push, (-distances - UNSEEN).max(1, where=resting, initial=0)


def against_others(limb: PosedLimb, frames: Array, joined: Array, others: list[PosedLimb]) -> Push:
    """Return where the leg lacks room for its thickness. `joined` (frames - 1,) says which frames follow each other."""
    standing = length(np.subtract(*_closest(limb.leg.joints, [other.leg.joints for other in others])))
    girths = np.concatenate([other.skin.girths for other in others])
    thick = np.minimum(np.add.outer(limb.skin.girths, girths), _CRAMPED * standing)
    wanted = np.maximum(thick / limb.size, np.clip(standing / limb.size, *_BONE_GAPS))
    wanted[0, np.cumsum([0, *(len(other.skin.girths) for other in others[:-1])])] = 0  # two legs may share a hip
    mine, theirs = _closest(limb.joints[frames], [other.joints[frames] for other in others])
    apart = (mine - theirs) / limb.size
    # Legs that move quickly are nearest between two frames. Those that stand entwined have no side to keep to.
    moves, next_to = np.diff(apart, axis=0), joined[:, None, None]
    share = -dot(apart[:-1], moves) / np.maximum(dot(moves, moves), 1e-12)
    between = apart[:-1] + moves * share[..., None]
    meets = next_to & (share > 0) & (share < 1) & (length(between) < wanted) & (standing > _BONE_GAPS[1] * limb.size)
    depths, ways = wanted - length(apart), unit(apart)
    if meets.any():
        crossed, passes = _crossings(meets, (length(apart) < _DEEPEST_CROSSING)[:-1] & next_to)
        for ends in (slice(-1), slice(1, None)):
            depths[ends][passes], ways[ends][passes] = (wanted - length(between))[passes], unit(between[passes])
        depths[crossed], ways[crossed] = (wanted + length(apart))[crossed], -unit(apart[crossed])
    rows, segments, _ = deep = np.nonzero(depths > 0)
    return Push(
        rows,
        mine[deep],
        np.eye(len(limb.firsts))[segments],
        ways[deep],
        np.minimum(_GIVING_WAY * depths[deep], _LONGEST_PUSH),
    )


def _crossings(meets: Array, near: Array) -> tuple[Array, Array]:
    """Return the frames on which two segments are through each other and will come back, and the other meetings."""
    crossed, passes = np.zeros((len(meets) + 1, *meets.shape[1:]), bool), meets.copy()
    for pair in zip(*np.nonzero(meets.sum(0) > 1), strict=True):
        times = np.flatnonzero(meets[(slice(None), *pair)]).tolist()
        while len(times) > 1:
            if near[(slice(times[0] + 1, times[1] + 1), *pair)].all():
                crossed[(slice(times[0] + 1, times[1] + 1), *pair)], passes[(times[:2], *pair)] = True, False
                times.pop(0)
            times.pop(0)
    return crossed, passes


def _closest(own: Array, others: list[Array]) -> tuple[Array, Array]:
    """Return the nearest points (..., own segments, others' segments, 3) of chains of joints (..., n, 3)."""
    first, *rest = (np.stack([joints[..., :-1, :], joints[..., 1:, :]], -2) for joints in (own, *others))
    second = np.concatenate(rest, -3)
    return closest_points(np.stack(np.broadcast_arrays(first[..., :, None, :, :], second[..., None, :, :, :]), -3))


def too_fast(limb: PosedLimb, time: Timeline) -> tuple[Array, Array]:
    """Return by how many radians each part turns too far to the next frame (frames, parts), and about what."""
    turns = limb.turns[:, limb.firsts]
    moves = np.zeros((*turns.shape[:2], 3))
    moves[:-1] = to_rotvec(turns[1:] @ inverse(turns[:-1]))
    angles, fastest = length(moves), fastest_turn(time.fps) * DEGREE
    around = time.padded(angles, 1)
    most = np.minimum(np.maximum(around[:-2], around[2:]) + _POP_SHARE * fastest, _TURN_SHARE * fastest)
    excess = np.maximum(angles - most, 0)
    excess[:, -1] *= limb.leg.sole.kind is FootKind.SOLE
    return excess, unit(moves)
