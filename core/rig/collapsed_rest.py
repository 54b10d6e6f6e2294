"""A body to stand in for a rest pose that is none, as in captures whose bones all rest along one axis."""

from __future__ import annotations

import numpy as np

from ..math import TINY, Array, Z, axis_angle, inverse, length, nearest_rotation, rotate
from .animation import Animation
from .skeleton import Skeleton

# All tuned.
_TALLER = 1.4  # a rest pose is no body if its clip stands this many times as tall
_LINE = 0.03  # or if its joints are only this share as wide as they are long
_UPENDED = 0.5  # or if its bones rise by this share of their length, and by as much more than in the clip
_FEET = 0.15  # share of the height; the bones below it are the feet
_DOWN_PERCENTILE = 35  # a foot stands on the frames on which it is lower than this


def standing_moves(skeleton: Skeleton, clip: Animation) -> Array:
    """Return the moves (bones, 4, 4) from rest to the clip's mean pose, where it starts and with its feet flat."""
    parents, middles = skeleton.parents, clip.heads - clip.heads.mean(1, keepdims=True)
    trunk = max(range(len(parents)), key=lambda bone: (len(skeleton.children[bone]) > 2, -bone))
    turned = clip.rotations[:, trunk] @ inverse(clip.rotations[0, trunk])
    yaw = np.arctan2(turned[:, 1, 0] - turned[:, 0, 1], turned[:, 0, 0] + turned[:, 1, 1])
    facing = Animation(clip.fps, clip.rotations, middles).moved(_as_moves(axis_angle(Z, -yaw), 0 * middles[:, 0]))
    heights = clip.heads[..., 2] - clip.heads[..., 2].min(1, keepdims=True)
    feet = heights.mean(0) < _FEET * heights.max(1).mean()
    low = clip.heads[..., 2] <= np.percentile(clip.heads[..., 2], _DOWN_PERCENTILE, axis=0)
    turns = nearest_rotation((facing.rotations * (low | ~feet)[..., None, None]).sum(0))
    heads = facing.on_parents(parents)[1].mean(0)
    for bone, parent in enumerate(parents.tolist()):
        heads[bone] = heads[parent] + turns[parent] @ heads[bone] if parent >= 0 else heads[bone]
    heads += clip.heads[0].mean(0)
    heads[:, 2] += np.median(clip.heads[..., 2].min(1)) - heads[:, 2].min()
    return _as_moves(turns, heads - rotate(turns, skeleton.heads))


def is_collapsed(skeleton: Skeleton, clip: Animation) -> bool:
    spreads = np.linalg.svd(skeleton.heads - skeleton.heads.mean(0), compute_uv=False)
    tall = np.median(np.ptp(clip.heads[:, skeleton.parents >= 0, 2], axis=1)) if skeleton.parents.max() >= 0 else 0
    ways = [each[..., 1:, :] - each[..., skeleton.parents[1:].clip(0), :] for each in (skeleton.heads, clip.heads)]
    rest_rise, rise = (each[..., 2].sum() / (length(each).sum() + TINY) for each in ways)
    is_line = spreads[1:2].sum() < _LINE * spreads[0]
    return bool(tall > _TALLER * np.ptp(skeleton.heads[:, 2]) or is_line or rest_rise > max(rise + _UPENDED, _UPENDED))


def _as_moves(turns: Array, shifts: Array) -> Array:
    moves = np.tile(np.eye(4), (len(turns), 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = turns, shifts
    return moves
