"""Feet with no legs above them, as many game characters have. Each swings from a hip that the rig does not have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...math import Array, length, unrotate
from ..skeleton import Skeleton
from .names import hints
from .pose import posed

# All tuned.
_MOST_FEET = 4  # more limbs of one bone are an insect's
_LOW_JOINT = 0.6  # a foot's joint is less high than this share of its distance from its farthest skin
_CLEAR = 0.5  # or the body is this many times the foot's height above it
_UNDER_BODY = 2.5  # the middle of the body is at least this many times as high as that joint
_BESIDE_BODY = 1.3  # half widths of the body, within which the foot's middle lies
_PEG = 0.8  # height over length, from which a foot is a leg of its own and swings from its top
_LEG = 2.0  # lengths of any other foot, at which its hip stands


def with_virtual_hips(skeleton: Skeleton, chains: Sequence[Sequence[int]], moves: Array | None = None) -> Skeleton:
    """Return the skeleton with the first joint of each chain that is only a foot lifted to where a hip would be.

    `moves` (bones, 4, 4) stand the rig up, if it does not rest so.
    """
    feet = [chain for chain in chains if _could_float(skeleton, chain)]
    if not 0 < len(feet) <= _MOST_FEET:
        return skeleton
    standing, lifts = skeleton if moves is None else posed(skeleton, moves), np.zeros(skeleton.heads.shape)
    points = standing.skin.points
    body = np.delete(points, skeleton.vertices_of(skeleton.family(*(chain[0] for chain in chains))), 0)
    for chain in feet if len(body) else ():
        hip = _hip_over(points[skeleton.vertices_of(skeleton.family(chain[0]))], standing.heads[list(chain)], body)
        lifts[chain[0]] = hip - standing.heads[chain[0]]
    if not lifts.any():
        return skeleton
    lifts = lifts if moves is None else unrotate(moves[:, :3, :3], lifts)
    return replace(skeleton, heads=skeleton.heads + lifts, lifts=lifts)


def floats(skeleton: Skeleton, chains: Sequence[Sequence[int]]) -> bool:
    """Return whether any of these legs is only a foot."""
    return with_virtual_hips(skeleton, chains) is not skeleton


def _could_float(skeleton: Skeleton, chain: Sequence[int]) -> bool:
    """Return whether a chain is one bone with skin, or a foot and its toes, and is free to leave its parent."""
    is_short = len(chain) == 1 or (len(chain) == 2 and hints(skeleton.names[chain[0]], "foot"))
    is_free = skeleton.connected is None or not skeleton.connected[chain[0]]
    return is_short and is_free and len(skeleton.own_vertices[chain[0]]) > 0


def _hip_over(foot: Array, joints: Array, body: Array) -> Array:
    """Return the hip for a chain with this skin under this body. That is its own first joint, if it is a real leg."""
    (low, high), (body_low, body_high) = ((each.min(0), each.max(0)) for each in (foot, body))
    size, middle, body_middle = high - low, (low + high) / 2, (body_low + body_high) / 2
    rise, room = joints[:, 2].max() - low[2], body_middle[2] - low[2]
    floats = rise < _LOW_JOINT * length(foot - joints[0]).max() or body_low[2] - high[2] > _CLEAR * size[2]
    is_under = (np.abs(middle - body_middle) < _BESIDE_BODY * (body_high - body_middle) + size / 2)[:2].all()
    if not (floats and is_under and room > max(_UNDER_BODY * rise, size[2])):
        return np.asarray(joints[0])
    height = size[2] if size[2] > _PEG * size[:2].max() else min(_LEG * size[:2].max(), room)
    return np.append(middle[:2], low[2] + max(height, min(body_low[2] - low[2], room)))
