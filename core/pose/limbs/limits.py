"""Where a leg is past a limit: in the ground, against another leg, or turning too fast. Depths are in leg lengths."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...analysis.joints import closest_points, fastest_turn, nearby_legs, turn_angles
from ...math import DEGREE, Array, dot, length, reject, tables, unit
from ...math.filters import Timeline
from ...rig.character import Character
from ...rig.leg_model import FootKind
from ...rig.leg_skin import leg_skins
from .freedoms import PosedLimb

# All tuned.
UNSEEN = 0.003  # leg lengths; a fault that is not worth a round
HIGHEST_REST = 0.06  # leg lengths over its footprint, that a planted foot may ride up
_GENTLE = 0.6  # the cosine of the steepest ground that a planted foot rides up on
_TURN_SHARE = 0.85  # of the fastest turn that the report allows
_POP_SHARE = 0.5  # of that turn, by which one frame's may exceed both of its neighbours'
_BONE_GAPS = (0.022, 0.028)  # leg lengths between the bones of two legs, however thin: if they stand closer, or not
_CRAMPED = 0.6  # legs that stand closer than their thickness allows need only this share of their standing gap
_GIVING_WAY = 0.7  # share of the room that two legs lack, that each makes
_LONGEST_PUSH = 0.03  # leg lengths in a round; two long bones that turn soon meet in another place
_DEEPEST_CROSSING = 0.15  # leg lengths; two legs that get farther apart than this have passed each other
_FRAMES_AT_ONCE = 2000  # that are skinned together, which bounds the memory that a long clip takes
_ENDS = (slice(-1), slice(1, None))  # of the intervals between rows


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
    if len(frames) > _FRAMES_AT_ONCE:
        half = len(frames) // 2
        halves = (in_ground(limb, *(each[part] for each in (frames, down, room, ups))) for part in np.s_[:half, half:])
        (first, before), (second, after) = halves
        return tables.joined([first, replace(second, rows=second.rows + half)]), np.append(before, after)
    skin, points = limb.skin, limb.points(frames)
    distances, ways = limb.pose.surroundings.distances(points, frames, limb.place, skin.guides)
    # Skin that is in the floor as the rig stands may stay so deep.
    distances = (distances - np.minimum(skin.heights, 0)) / limb.size
    on_foot = skin.shares[:, -1] > 0.5
    levels = dot(points, ups[:, None]) / limb.size
    underside = on_foot & (levels < levels.min(1, keepdims=True) + HIGHEST_REST)
    resting = down[:, None] & underside & (dot(ways, ups[:, None]) > _GENTLE)
    depths = np.where(down[:, None], np.where(on_foot, -np.inf, -UNSEEN), room[:, None]) - distances
    rows, columns = deep = np.nonzero(depths > 0)
    push = Push(rows, points[deep], skin.shares[columns], ways[deep], depths[deep])
    return push, (-distances - UNSEEN).max(1, where=resting, initial=0)


def might_meet(limb: PosedLimb, others: list[PosedLimb]) -> list[PosedLimb]:
    """Return the legs that no plane keeps apart from this one, on some frame or on the way to the next."""
    if not others:
        return []
    count = max(each.joints.shape[1] for each in others)
    theirs = np.array([each.joints[:, np.minimum(range(count), each.joints.shape[1] - 1)] for each in others])
    along = unit(limb.joints[:, -1] - limb.joints[:, 0] + theirs[:, :, -1] - theirs[:, :, 0])
    ways = unit(reject(theirs.mean(2) - limb.joints.mean(1), along))[:, :-1, :, None]
    gaps = [(theirs[:, ends] @ ways).min((2, 3)) - (limb.joints[ends] @ ways).max((2, 3)) for ends in _ENDS]
    rooms = [_rooms(limb.pose.character)[limb.place][each.place][1].max() for each in others]
    return [each for each, gap, room in zip(others, np.min(gaps, (0, 2)), rooms, strict=True) if gap < room * limb.size]


@lru_cache(maxsize=4)
def _rooms(character: Character) -> list[dict[int, tuple[Array, Array]]]:
    nearby = enumerate(nearby_legs(character))
    return [{other: _room_between(character, own, other) for other in others} for own, others in nearby]


def _room_between(character: Character, own: int, other: int) -> tuple[Array, Array]:
    """Return the gaps (own segments, other's) between two legs' bones as they stand, and those that they need."""
    size, joints = character.leg_length, [character.legs[place].joints for place in (own, other)]
    standing = length(np.subtract(*_closest(joints[0], joints[1:]))) / size
    girths = np.add.outer(leg_skins(character)[own].girths, leg_skins(character)[other].girths) / size
    wanted = np.maximum(np.minimum(girths, _CRAMPED * standing), np.clip(standing, *_BONE_GAPS))
    wanted[0, 0] = 0  # two legs may share a hip
    return standing, wanted


def against_others(limb: PosedLimb, frames: Array, joined: Array, others: list[PosedLimb], share: float) -> Push:
    """Return where the leg lacks this `share` of room for its thickness. `joined` frames follow each other."""
    standing, wanted = np.dstack([_rooms(limb.pose.character)[limb.place][other.place] for other in others])
    mine, theirs = _closest(limb.joints[frames], [other.joints[frames] for other in others])
    apart, wanted = (mine - theirs) / limb.size, wanted * share
    # Legs that move quickly are nearest between two frames. Those that stand entwined have no side to keep to.
    moves, next_to = np.diff(apart, axis=0), joined[:, None, None]
    when = -dot(apart[:-1], moves) / np.maximum(dot(moves, moves), 1e-12)
    between = apart[:-1] + moves * when[..., None]
    meets = next_to & (when > 0) & (when < 1) & (length(between) < wanted) & (standing > _BONE_GAPS[1])
    depths, ways = wanted - length(apart), unit(apart)
    if meets.any():
        crossed, passes = _crossings(meets, (length(apart) < _DEEPEST_CROSSING)[:-1] & next_to)
        for ends in _ENDS:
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
    first, *rest = (np.stack([joints[..., ends, :] for ends in _ENDS], -2) for joints in (own, *others))
    second = np.concatenate(rest, -3)
    return closest_points(np.stack(np.broadcast_arrays(first[..., :, None, :, :], second[..., None, :, :, :]), -3))


def too_fast(limb: PosedLimb, time: Timeline) -> Array:
    """Return by how many radians each part turns too far to the next frame (frames, parts)."""
    angles, fastest = np.zeros((time.frames, len(limb.firsts))), fastest_turn(time.fps) * DEGREE
    angles[:-1] = turn_angles(limb.turns[:, limb.firsts])
    angles[:, -1] *= limb.leg.sole.kind is FootKind.SOLE
    around = time.padded(angles, 1)
    most = np.minimum(np.maximum(around[:-2], around[2:]) + _POP_SHARE * fastest, _TURN_SHARE * fastest)
    return np.asarray(np.maximum(angles - most, 0))
