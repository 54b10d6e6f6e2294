"""Where a leg is past a limit: in the ground, against another leg, or turning too fast. Depths are in leg lengths."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...analysis.joints import closest_points, fastest_turn, nearby_legs, turn_angles
from ...math import DEGREE, TINY, Array, dot, least, length, reject, tables
from ...math.filters import Timeline
from ...rig.character import Character, per_character
from ...rig.leg_model import FootKind
from ...rig.leg_skin import LegSkin, leg_skins
from .freedoms import PosedLimb, has_toe

# All tuned.
UNSEEN = 0.003  # leg lengths; a fault that is not worth a round
_PLANTED_ROOM = 0.03  # leg lengths between the ground and a leg above its foot
_PLANTED_SHARE = 0.3  # and at most this share of what that skin has standing
_SOLE = 0.06  # leg lengths; skin of a foot that stands lower is its sole
_EDGE_ROOM = 0.018  # leg lengths more, between that skin and an edge or a wall
_EDGE_GAIN = 3.0  # all of which is wanted once the way out is 48 degrees from up
_TURN_SHARE = 0.85  # of the fastest turn that the report allows
_POP_SHARE = 0.5  # of that turn, by which one frame's may exceed both of its neighbours'
_BONE_GAPS = (0.022, 0.028)  # leg lengths between the bones of two legs, however thin: if they stand closer, or not
_CRAMPED = 0.6  # legs that stand closer than their thickness allows need only this share of their standing gap
_GIVING_WAY = 0.7  # share of the room that two legs lack, that each makes
_FLATTENING = 0.15  # of distances from one leg toward the other
_LONGEST_PUSH = 0.03  # leg lengths in a round; two long bones that turn soon meet in another place
_DEEPEST_CROSSING = 0.15  # leg lengths; two legs that get farther apart than this have passed each other
_FRAMES_AT_ONCE = 2000  # that are skinned together, which bounds the memory that a long clip takes


@dataclass(frozen=True, eq=False)
class Push:
    """Points of a leg that have to move. Each array has a row for each."""

    rows: Array  # among the frames that were looked at
    points: Array
    shares: Array  # of each part
    ways: Array
    depths: Array


def in_ground(limb: PosedLimb, frames: Array, down: Array, room: Array) -> Push:
    """Return the skin that lacks `room` in the air, or is in the ground while its foot is `down`."""
    if len(frames) > _FRAMES_AT_ONCE:
        half = len(frames) // 2
        first, second = (in_ground(limb, frames[part], down[part], room[part]) for part in np.s_[:half, half:])
        return tables.joined([first, replace(second, rows=second.rows + half)])
    skin, around, rows = limb.skin, limb.pose.surroundings, np.arange(len(frames))
    up = limb.pose.plan.trajectory.home_rotations[frames, limb.place, :, 2]
    sunk, planted = _standing_room(skin, limb.size)
    wanted = np.maximum(planted, np.where(down, -np.inf, room)[:, None])
    if around.floor is not None and up[:, 2].min(initial=1) > 1 - TINY:  # Heights alone tell which are clear.
        heights = limb.points(frames, slice(2, 3))[..., 0] - (around.floor + sunk)
        rows = np.unique(np.flatnonzero(heights < wanted * limb.size) // len(sunk))
        if not len(rows):
            return Push(rows, np.zeros((0, 3)), skin.shares[rows], np.zeros((0, 3)), np.zeros(0))
    points, wanted = limb.points(frames[rows]), wanted[rows]
    distances, ways = around.distances(points, frames[rows], limb.place, skin.guides, wanted > -np.inf)
    depths = wanted - (distances - sunk) / limb.size
    low, columns = near = np.nonzero(depths > -_EDGE_ROOM)
    # Where the way out is not up, the edge of a step may be poking between two samples.
    edge_room, ways = np.clip(skin.heights / limb.size, 0, _EDGE_ROOM) * ~skin.on_foot, ways[near]
    depths = depths[near] + edge_room[columns] * np.minimum(_EDGE_GAIN * (1 - dot(ways, up[rows[low]])), 1)
    return tables.rows_of(Push(rows[low], points[near], skin.shares[columns], ways, depths), depths > 0)


@lru_cache(maxsize=16)
def _standing_room(skin: LegSkin, size: float) -> tuple[Array, Array]:
    """Return how deep each sample is in the floor as the rig stands, and the room that it needs while planted.

    It may stay so deep. A planted sole is the foot lock's, and the rest of that foot only has to stay out.
    """
    planted = np.minimum(np.maximum(skin.heights * (_PLANTED_SHARE / size), 0), _PLANTED_ROOM) - UNSEEN
    return np.minimum(skin.heights, 0), np.where(
        skin.on_foot, np.where(skin.heights > _SOLE * size, -UNSEEN, -np.inf), planted
    )


def against_other(limb: PosedLimb, other: PosedLimb, frames: Array, sides: Array) -> Push | None:
    """Return where the leg is not far enough to its own side of another for their thickness."""
    wanted, sides = rooms_of(limb.pose.character)[limb.place][other.place], sides[frames, :, None]
    mine, theirs = limb.line(frames) / limb.size, other.line(frames) / limb.size
    rows = np.flatnonzero(least((mine @ sides)[..., 0]) + least((theirs @ -sides)[..., 0]) < wanted.max())
    if not len(rows):
        return None
    # Flattened toward the plane between the legs, the nearest points are where one lies behind the other.
    ways = sides[rows].swapaxes(1, 2)
    mine, theirs = _closest(*(_stretched(each[rows], ways, _FLATTENING) for each in (mine, theirs)))
    ways = np.broadcast_to(ways[:, None], mine.shape)
    apart = mine - theirs
    free = wanted**2 - length(reject(apart, ways)) ** 2
    depths = np.sqrt(np.abs(free)) - dot(apart, ways) / _FLATTENING
    near, segments, _ = deep = np.nonzero((free > 0) & (depths > 0) & (depths < _DEEPEST_CROSSING))
    points = _stretched(mine[deep], ways[deep], 1 / _FLATTENING) * limb.size
    pushes = np.minimum(_GIVING_WAY * depths[deep], _LONGEST_PUSH)
    return Push(rows[near], points, np.eye(len(limb.firsts))[segments], ways[deep], pushes)


def _stretched(points: Array, ways: Array, times: float) -> Array:
    return points + ways * (dot(points, ways) * (times - 1))[..., None]


@per_character
def rooms_of(character: Character) -> list[dict[int, Array]]:
    """Return, for each leg and each of its neighbours, the gaps that their bones need."""
    size, rooms = character.leg_length, [dict[int, Array]() for _ in character.legs]
    lines, girths = zip(*(_standing_line(character, place) for place in range(len(rooms))), strict=True)
    joints = np.array([line.take(range(max(map(len, lines))), 0, mode="clip") for line in lines]) / size
    pairs = [(own, other) for own, others in enumerate(nearby_legs(character)) for other in others]
    gaps = length(np.subtract(*_closest(*joints[np.array(pairs, int).reshape(-1, 2).T])))
    for (own, other), standing in zip(pairs, gaps, strict=True):
        thick = np.add.outer(girths[own], girths[other]) / size
        standing = standing[: len(thick), : thick.shape[1]]
        rooms[own][other] = np.maximum(np.minimum(thick, _CRAMPED * standing), standing.clip(*_BONE_GAPS))
        rooms[own][other][0, 0] = 0  # two legs may share a hip
    return rooms


def _standing_line(character: Character, place: int) -> tuple[Array, Array]:
    """Return a standing leg's `line`, and the girth of each piece. A foot counts as its bare bone."""
    leg, girths = character.legs[place], leg_skins(character)[place].girths
    if not has_toe(leg):
        return leg.joints, girths
    return np.vstack([leg.joints, character.posture.heads[leg.bones[-1]]]), np.append(girths, 0)


def _closest(own: Array, other: Array) -> tuple[Array, Array]:
    """Return the nearest points (..., own segments, other's, 3) of two chains of joints (..., n, 3)."""
    first, second = (np.stack([joints[..., :-1, :], joints[..., 1:, :]], -2) for joints in (own, other))
    return closest_points(np.stack(np.broadcast_arrays(first[..., :, None, :, :], second[..., None, :, :, :]), -3))


def too_fast(limb: PosedLimb, time: Timeline) -> Array:
    """Return by how many radians each part turns too far to the next frame (frames, parts)."""
    angles, fastest = np.zeros((time.frames, len(limb.firsts))), fastest_turn(time.fps) * DEGREE
    angles[:-1] = turn_angles(limb.turns[:, limb.firsts])
    angles[:, -1] *= limb.leg.sole.kind is FootKind.SOLE
    around = time.padded(angles, 1)
    most = np.minimum(np.maximum(around[:-2], around[2:]) + _POP_SHARE * fastest, _TURN_SHARE * fastest)
    return np.asarray(np.maximum(angles - most, 0))
