"""Faults in the joints of any animation: flips, pops, tears, and legs that pass through each other."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..math import TINY, Array, dot, length, rotate
from ..math.filters import padded
from ..rig.animation import Animation
from ..rig.character import Character, per_character

_NEIGHBOURS = 5  # each leg is tested for crossing against this many of the nearest legs
_BETWEEN_FRAMES = 240  # samples a second, at least, at which passing legs are compared
_PAIRS_AT_ONCE = 200_000  # pairs of bones times frames; all of a long clip at once would take gigabytes
# Degrees that a bone may turn in one frame, at these frame rates. A galloping dog's wrist turns 20 in 1/120 s.
_FRAME_RATES = (7.5, 15, 30, 60, 120, 1000)  # frames a second
_FASTEST_TURNS = (150, 110, 70, 44, 27, 10)  # degrees


@lru_cache(maxsize=1)
def fastest_turn(fps: float) -> float:
    """Return the degrees that a bone may turn in one frame."""
    return float(np.interp(fps, _FRAME_RATES, _FASTEST_TURNS))


def turns(animation: Animation, bones: list[int]) -> Array:
    """Return the degrees (frames - 1, bones) by which each bone turns from a frame to the next."""
    return np.degrees(turn_angles(animation.rotations[:, bones]))


def turn_angles(rotations: Array) -> Array:
    """Return the radians (frames - 1, n) from each of these rotations (frames, n, 3, 3) to the next frame's."""
    return np.arccos(((np.einsum("fnij,fnij->fn", rotations[1:], rotations[:-1]) - 1) / 2).clip(-1, 1))


def pops(turning: Array, loop: bool) -> Array:
    """Return by how much each turn (frames - 1, bones) exceeds both the one before and the one after."""
    around = padded(np.vstack([turning, turning[:1]]), 1, loop)[:-1] if loop else padded(turning, 1)
    return turning - np.maximum(around[:-2], around[2:])


def leg_pops(character: Character, heads: Array) -> Array:
    """Return the sharpest change in the turn of any leg's bone, in radians, on each frame but the first and last."""
    ways = np.concatenate([leg.links(heads[:, leg.bones]) for leg in character.legs], 1)
    return np.asarray(length(np.diff(ways, 2, axis=0)).max(1, initial=0))


def tears(character: Character, animation: Animation) -> tuple[Array, list[int]]:
    """Return how far leg bones are from the sockets that the bones above hold for them (frames, n), and the bones."""
    pairs = [
        (leg.bones[place - 1], leg.bones[place])
        for leg in character.legs
        for place in range(1, len(leg.bones))
        if place != leg.rod
    ]
    upper, lower = np.array(pairs, int).reshape(-1, 2).T
    rest, heads = character.skeleton.heads, animation.heads
    sockets = heads[:, upper] + rotate(animation.rotations[:, upper], rest[lower] - rest[upper])
    return length(sockets - heads[:, lower]), lower.tolist()


def leg_gaps(character: Character, animation: Animation, within: float) -> tuple[Array, Array, Array]:
    """Return the least distances (frames - 1, n) between the bones of two legs, below their first joints.

    Also returns the two legs of each column (n, 2), and the same distance standing (n,). A distance of more than
    `within` may be understated, down to that.
    """
    legs, bones = _bone_pairs(character)
    standing = _segment_gaps(character.posture.heads[bones])
    step = max(_PAIRS_AT_ONCE // max(len(bones), 1), 1)
    stretches = (
        animation.heads[first : first + step + 1] for first in range(0, max(len(animation.heads) - 1, 1), step)
    )
    return np.vstack([_least_gaps(heads, bones, animation.fps, within) for heads in stretches]), legs, standing


def _least_gaps(heads: Array, bones: Array, fps: float, within: float) -> Array:
    """Return `_passing_gaps`. Most pairs stay farther apart than `within` along the line between their middles."""
    ends = np.ascontiguousarray(heads.transpose(1, 2, 0))[bones]
    ways = ends[:, 0, 0] + ends[:, 0, 1] - ends[:, 1, 0] - ends[:, 1, 1]
    ways = ways[..., 1:] + ways[..., :-1]
    # Joints go straight from a frame to the next, so a plane that parts two bones on both does so in between.
    along = np.array([np.einsum("pbeif,pif->bepf", each, ways) for each in (ends[..., 1:], ends[..., :-1])])
    sizes = np.maximum(np.sqrt(np.einsum("pif,pif->pf", ways, ways)), TINY)
    gaps = ((along[:, 0].min(1) - along[:, 1].max(1)).min(0) / sizes).T
    if len(near := np.flatnonzero(gaps.min(0, initial=np.inf) < within)):
        gaps[:, near] = _passing_gaps(heads[:, bones[near]], fps, within)
    return np.asarray(gaps)


def _passing_gaps(joints: Array, fps: float, within: float) -> Array:
    """Return the least distances (frames - 1, n) between pairs of bones (frames, n, 2 bones, 2 ends, 3)."""
    gaps = _segment_gaps(joints)
    # Legs that cross quickly are apart on both frames, so look between those that are near enough to have met.
    moves = np.diff(joints, axis=0)
    closing = length(moves - moves[:, :, :1, :1]).max(-1).sum(-1)
    gaps = np.minimum(gaps[:-1], gaps[1:])
    near = np.nonzero(gaps - closing / 2 < within)
    shares = np.linspace(0, 1, int(np.ceil(_BETWEEN_FRAMES / fps)) + 1)[1:-1, None, None, None, None]
    gaps[near] = np.minimum(gaps[near], _segment_gaps(joints[near] + moves[near] * shares).min(0, initial=np.inf))
    return gaps


@per_character
def nearby_legs(character: Character) -> list[list[int]]:
    """Return, for each leg, the others that it might meet."""
    order = np.argsort(length(character.homes[:, None] - character.homes), axis=1, kind="stable")
    near = np.zeros(order.shape, bool)
    np.put_along_axis(near, order[:, : _NEIGHBOURS + 1], True, 1)
    return [np.flatnonzero(row).tolist() for row in (near | near.T) & ~np.eye(len(near), dtype=bool)]


@per_character
def _bone_pairs(character: Character) -> tuple[Array, Array]:
    """Return the bones that might meet: their legs (n, 2), and the bones at their two ends (n, 2, 2)."""
    legs = character.legs
    pairs = [(leg, other) for leg, others in enumerate(nearby_legs(character)) for other in others if leg < other]
    lower = [list(zip(leg.bones[1:], leg.bones[2:], strict=False)) for leg in legs]
    rows = [((first, second), (a, b)) for first, second in pairs for a in lower[first] for b in lower[second]]
    return np.array([row[0] for row in rows], int).reshape(-1, 2), np.array([row[1] for row in rows], int).reshape(
        -1, 2, 2
    )


def _segment_gaps(ends: Array) -> Array:
    return length(np.subtract(*closest_points(ends)))


def closest_points(ends: Array) -> tuple[Array, Array]:
    """Return the point of each of two segments (..., 2, 2, 3) that is nearest to the other."""
    first, second = ends[..., 0, 1, :] - ends[..., 0, 0, :], ends[..., 1, 1, :] - ends[..., 1, 0, :]
    apart = ends[..., 0, 0, :] - ends[..., 1, 0, :]
    aa, bb, ab = dot(first, first) + 1e-30, dot(second, second) + 1e-30, dot(first, second)
    ac, bc = dot(first, apart), dot(second, apart)
    along_first = np.clip((ab * bc - ac * bb) / np.maximum(aa * bb - ab * ab, 1e-12 * aa * bb), 0, 1)
    along_second = np.clip((ab * along_first + bc) / bb, 0, 1)
    along_first = np.clip((ab * along_second - ac) / aa, 0, 1)
    return ends[..., 0, 0, :] + first * along_first[..., None], ends[..., 1, 0, :] + second * along_second[..., None]
