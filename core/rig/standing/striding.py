"""Stand a rig evenly that was modelled, or exported, in the middle of a step."""

from __future__ import annotations

import numpy as np

from ...math import Array, Y, axis_angle, length
from ..anatomy.feet import leg_size
from ..anatomy.model import Anatomy
from ..posture import Posture
from ..skeleton import Skeleton

_UNEVEN = 0.12  # of a leg's length, between a joint and its partner seen from the side
_TILTS = np.radians(np.arange(-70, 71, 1.0))


def squared_up(skeleton: Skeleton, anatomy: Anatomy, posture: Posture) -> Posture:
    """The posture with each uneven pair of upright legs turned to their mean, on flat feet."""
    left, right = ([leg for leg in anatomy.legs if leg.side == side] for side in "LR")
    if len(left) != len(right) or len(left) > 2 or anatomy.standing:
        return posture
    moves = np.tile(np.eye(4), (len(skeleton.names), 1, 1))
    for pair in zip(left, right, strict=True):
        if len(pair[0].bones) == len(pair[1].bones) and all(leg.knee in ("forward", "backward") for leg in pair):
            chains = [[skeleton.index[name] for name in leg.bones] for leg in pair]
            feet = [leg.bones.index(leg.foot) for leg in pair if leg.foot in leg.bones[1:]]
            _square_pair(skeleton, posture, chains, min(feet, default=None), moves)
    return posture if (moves == np.eye(4)).all() else posture.reposed(moves)


def _square_pair(skeleton: Skeleton, posture: Posture, chains: list[list[int]], foot: int | None, moves: Array) -> None:
    skins = [posture.points_of(chain[foot or -1 :]) for chain in chains]
    joints = posture.heads[chains]
    if foot is None:
        ends = [
            skin[length(skin - leg[-1]) >= 0.9 * length(skin - leg[-1]).max()]
            for skin, leg in zip(skins, joints, strict=True)
        ]
        joints = np.concatenate([joints, [[end.mean(0)] for end in ends]], 1)
    else:
        joints = joints[:, : foot + 1]
    steps, size = np.diff(joints, axis=1), leg_size(posture.heads[chains[0]], skins[0])
    apart = np.cumsum(steps[0] - steps[1], 0) * (1, 0, 1)
    if length(apart).max() < _UNEVEN * size or np.abs(length(steps[0]) - length(steps[1])).max() > 0.05 * size:
        return
    pitches = np.arctan2(-steps[..., 0], -steps[..., 2])
    # A leg in the air is folded, so the mean would crouch. Take the other one's shape then.
    drops = -steps[..., 2].sum(1)
    lifted = np.ptp([skin[:, 2].min() for skin in skins]) > 0.03 * size
    wanted = pitches[drops.argmax()] if lifted else pitches.mean(0)
    if foot is not None:  # with the ankle under the hip
        chord = (length(steps[0] * (1, 0, 1)) * np.exp(1j * wanted)).sum()
        wanted = wanted - np.angle(chord)
    turns = wanted - pitches
    if foot is not None:  # the flatter foot shows how both stand
        onward = [posture.heads[chain[foot + 1]] if chain[foot + 1 :] else None for chain in chains]
        ways = [skin.mean(0) if toe is None else toe for skin, toe in zip(skins, onward, strict=True)] - joints[:, -1]
        slopes, tilts = np.arctan2(-ways[:, 2], ways[:, 0]), np.array([_flattening(skin) for skin in skins])
        turns = np.column_stack([turns, (slopes + tilts)[np.abs(tilts).argmin()] - slopes])
    for chain, angles in zip(chains, turns, strict=True):
        for place, (bone, angle) in enumerate(zip(chain, angles, strict=False)):
            head = posture.heads[bone]
            socket = (moves[chain[place - 1]] @ np.append(head, 1))[:3] if place else head
            move = np.eye(4)
            move[:3, :3] = axis_angle(Y, angle)
            move[:3, 3] = socket - move[:3, :3] @ head
            moves[skeleton.family(bone)] = move


def _flattening(foot: Array) -> float:
    """The pitch that lays the longest stretch of a foot's points on the floor."""
    side = (foot[:, 0] + 1j * foot[:, 2]) * np.exp(-1j * _TILTS)[:, None]
    touching = side.imag < side.imag.min(1, keepdims=True) + 0.015 * length(np.ptp(foot, axis=0))
    spans = side.real.max(1, where=touching, initial=-np.inf) - side.real.min(1, where=touching, initial=np.inf)
    return float(_TILTS[(spans * np.cos(_TILTS / 2)).argmax()])
