"""Stand a rig up that was imported lying on its back or its side, or that rests in the middle of a leap."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...errors import NoLegsError
from ...math import Array, X, Y, Z, axis_angle, cross, length, path_length, reject, rotation_between, unit
from ..anatomy.clips import ReadWalks
from ..anatomy.detect import find_anatomy, lies_down
from ..anatomy.feet import leg_points
from ..anatomy.floating import with_virtual_hips
from ..anatomy.model import Anatomy
from ..anatomy.names import hints
from ..anatomy.pose import posed, with_standing
from ..binding import is_off_its_bones
from ..collapsed_rest import standing_moves
from ..skeleton import Skeleton

_TURNS = [axis_angle(axis, angle).round() for axis in (X, Y) for angle in (np.pi / 2, -np.pi / 2)]
_PLUMB = 0.6  # a leg stands if it comes down by this share of its length. Tuned
_LEVEL = 0.5  # the cosine of the steepest plane that feet may rest in. Tuned
_TRAILING = 0.8  # a leg trails if it points straight back by this share of its length. Tuned
_LET_DOWN = "The legs trail behind in the rest pose, so they are swung down to stand."
_AS_IT_WALKS = "The rest pose does not stand, so the standing pose is the mean of the rig's own walk."
_STOOD_UP = "The rig lies down, so its clips stand it upright. Turn the armature upright to keep it so in the scene."


def as_it_walks(skeleton: Skeleton, read_walks: ReadWalks) -> Anatomy | None:
    """Return the reading of the rig in the mean pose of its own walk, if it stands on pairs of legs there."""
    for clip in read_walks()[:1]:
        if not is_off_its_bones(skeleton) and (found := _upright(skeleton, standing_moves(skeleton, clip))):
            return replace(found[1], notes=(_AS_IT_WALKS,))
    return None


def stood_up(skeleton: Skeleton, by_name: bool) -> Anatomy | None:
    """Return the reading of the rig on pairs of legs after a quarter turn.

    With `by_name`, those must be named as legs or be more than four, since a fish can be stood on its fins.
    """
    if is_off_its_bones(skeleton):
        return None
    points = skeleton.skin.points if len(skeleton.skin.points) else skeleton.heads
    found = []
    for plumb, anatomy in filter(None, (_upright(skeleton, _turned(skeleton, points, turn)) for turn in _TURNS)):
        named = all(any(hints(name, "leg") for name in leg.bones) for leg in anatomy.legs)
        found += [(named + plumb + len(anatomy.legs) * (len(anatomy.legs) > 4), anatomy)] * (
            named or not by_name or len(anatomy.legs) > 4
        )
    return replace(max(found, key=lambda each: each[0])[1], notes=(_STOOD_UP,)) if found else None


def with_legs_let_down(skeleton: Skeleton, anatomy: Anatomy) -> Anatomy | None:
    """Return the reading with each leg swung down from its hip, if all of them trail behind as in flight."""
    moves = np.tile(np.eye(4), (len(skeleton.names), 1, 1))
    for leg, (hip, end) in zip(anatomy.legs, _hips_and_ends(skeleton, anatomy), strict=True):
        bones = [skeleton.index[name] for name in leg.bones]
        # A guard that hangs from the thigh may reach farther back than the leg's own skin.
        own = np.vstack([skeleton.heads[bones], skeleton.skin.points[skeleton.vertices_of(bones)]])
        if (unit(hip - [end, own[length(own - hip).argmax()]]) @ anatomy.forward).min() < _TRAILING:
            return None
        family = skeleton.family(*bones)
        turn = rotation_between(reject(end - hip, cross(Z, np.array(anatomy.forward))), -Z)
        moves[family, :3, :3], moves[family, :3, 3] = turn, hip - turn @ hip
    found = _upright(skeleton, moves)
    return replace(found[1], notes=(_LET_DOWN,)) if found and len(found[1].legs) == len(anatomy.legs) else None


def _hips_and_ends(skeleton: Skeleton, anatomy: Anatomy) -> Array:
    """Return each leg's first joint and its farthest point (legs, 2, 3)."""
    chains = ([skeleton.index[name] for name in leg.bones] for leg in anatomy.legs)
    clouds = ((skeleton.heads[chain[0]], leg_points(skeleton, chain)) for chain in chains)
    return np.array([(hip, points[length(points - hip).argmax()]) for hip, points in clouds])


def is_on_edge(skeleton: Skeleton, anatomy: Anatomy) -> bool:
    """Return whether the ends of many legs lie in a plane that is nearer to upright than to level."""
    ends = _hips_and_ends(skeleton, anatomy)[:, 1]
    return bool(abs(np.linalg.svd(ends - ends.mean(0))[2][-1, 2]) < _LEVEL)


def _upright(skeleton: Skeleton, moves: Array) -> tuple[float, Anatomy] | None:
    """Return how plumb the legs are after these moves, and the reading that stands so, if any does."""
    try:
        anatomy = find_anatomy(turned := posed(skeleton, moves))
    except NoLegsError:
        return None
    sides = [leg.side for leg in anatomy.legs]
    if not sides.count("L") == sides.count("R") > 0:
        return None
    plumb = _plumbness(turned, anatomy)
    # Many legs are often modelled flat.
    if is_on_edge(turned, anatomy) if len(sides) > 4 else plumb <= _PLUMB or lies_down(anatomy):
        return None
    return plumb, with_standing(skeleton, anatomy, _unstretched(skeleton, anatomy, moves))


def _unstretched(skeleton: Skeleton, anatomy: Anatomy, moves: Array) -> Array:
    """Return the moves with each leg's joints in their sockets. A clip may stretch bones, but a posture cannot."""
    moves = moves.copy()
    for leg in anatomy.legs:
        for above, bone in pairwise(skeleton.index[name] for name in leg.bones):
            moves[skeleton.family(bone), :, 3] += (moves[above] - moves[bone]) @ np.append(skeleton.heads[bone], 1)
    return moves


def _turned(skeleton: Skeleton, points: Array, turn: Array) -> Array:
    """Return moves (bones, 4, 4) that turn the whole rig where it lies, and put it down on its floor."""
    middle, low, high = points.mean(0), points[:, 2].min(), points[:, 2].max()
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = turn, middle - turn @ middle
    move[2, 3] = (0 if low <= 0 <= high else low) - (points @ turn[2]).min()
    return np.tile(move, (len(skeleton.names), 1, 1))


def _plumbness(skeleton: Skeleton, anatomy: Anatomy) -> float:
    """Return the least share of its length by which any leg comes down."""
    chains = [[skeleton.index[name] for name in leg.bones] for leg in anatomy.legs]
    skeleton, shares = with_virtual_hips(skeleton, chains), []
    for bones in chains:
        joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
        size = path_length(joints) + length(points - joints[-1]).min() + max(joints[-1, 2] - points[:, 2].min(), 0)
        shares.append((joints[0, 2] - points[:, 2].min()) / size)
    return float(min(shares))
