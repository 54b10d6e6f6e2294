"""An animation taken apart for blending: each bone's move on its parent, and each foot's roll and path."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...math import Array, Y, Z, axis_angle, from_quaternion, inverse, rotate, to_quaternion, to_rotvec, unrotate
from ...rig.animation import Animation
from ...rig.character import Character

NO_TURN = np.array([1.0, 0, 0, 0, 0, 0, 0])  # a row of `Tracks.bones` for a bone that stays as in the posture
# The columns of a foot's track.
PITCH = 0  # radians of the foot, heel up
TOE_PITCH = 1  # radians of the toes
TWIST = slice(2, 5)  # a rotation vector for the rest of the foot's turn
PATH = slice(5, 8)  # leg lengths from the straight line between the footprints


@dataclass(frozen=True, eq=False)
class Tracks:
    """Creature space, with lengths in leg lengths. A cycle's tracks leave out the frame that repeats the first."""

    bones: Array  # (frames, bones, 7) a quaternion and a shift, from the posture, in the parent's axes
    # (frames, legs, 8) the foot's pitch and its toes', a rotation vector for the rest of its turn, and where its swing
    # is against an eased straight line between its footprints.
    feet: Array


def in_creature_space(
    character: Character, animation: Animation, position: Array, rotation: Array
) -> tuple[Array, Array]:
    """Return each bone's turn from the posture (frames, bones, 3, 3) and its head, as this trajectory sees them."""
    turns = inverse(rotation)[:, None] @ animation.rotations @ inverse(character.posture.turns)
    heads = (animation.heads - position[:, None]) @ rotation
    # What carries the body carries the travel, which the trajectory now has.
    above = character.skeleton.ancestors(character.skeleton.index[character.anatomy.body])
    turns[:, above], heads[:, above] = np.eye(3), character.posture.heads[above]
    return turns, heads


def local_moves(character: Character, turns: Array, heads: Array) -> Array:
    """Return `Tracks.bones` for poses in creature space."""
    parents, standing = character.parents, np.vstack([character.posture.heads, np.zeros(3)])
    above = np.concatenate([turns, np.broadcast_to(np.eye(3), (len(turns), 1, 3, 3))], 1)[:, parents]
    sockets = np.concatenate([heads, np.zeros((len(heads), 1, 3))], 1)[:, parents]
    shifts = unrotate(above, heads - sockets) - (standing[:-1] - standing[parents])
    if (connected := character.skeleton.connected) is not None:  # only stretching moves these, and nothing scales
        fixed = connected & (character.skeleton.parents == parents)
        fixed[character.skeleton.index[character.anatomy.body]] = False
        shifts[:, fixed] = 0
    return np.concatenate([continuous(to_quaternion(inverse(above) @ turns)), shifts / character.leg_length], -1)


def posed(parents: list[int], standing: Array, bones: Array) -> tuple[Array, Array]:
    """Return the turns and heads that `Tracks.bones` make of a posture's heads (bones, 3), in its units."""
    local, shifts = from_quaternion(bones[..., :4].swapaxes(0, 1)), bones[..., 4:].swapaxes(0, 1)
    turns, heads = local.copy(), shifts + standing[:, None]
    for level in _generations(tuple(parents)):
        above = np.array(parents)[level]
        heads[level] = heads[above] + rotate(turns[above], heads[level] - standing[above, None])
        turns[level] = turns[above] @ local[level]
    return turns.swapaxes(0, 1), heads.swapaxes(0, 1)


@lru_cache(maxsize=8)
def _generations(parents: tuple[int, ...]) -> list[Array]:
    """Return the bones below the top ones in groups, each of which hangs from the one before."""
    groups, level = [], np.flatnonzero(np.array(parents) < 0)
    while len(level := np.flatnonzero(np.isin(parents, level))):
        groups.append(level)
    return groups


def foot_rolls(character: Character, turns: Array) -> Array:
    """Return `Tracks.feet` with the rolls filled in. A foot with no bone has none."""
    feet = np.zeros((len(turns), len(character.legs), PATH.stop))
    for track, leg in zip(feet.swapaxes(0, 1), character.legs, strict=True):
        if leg.sole.foot < len(leg.bones):
            foot = turns[:, leg.bones[leg.sole.foot]]
            toes = turns[:, leg.bones[leg.sole.toe]] if leg.sole.toe < len(leg.bones) else foot
            # A constraint that copies a control which points the other way turns a foot round for the whole clip.
            if foot[:, 0, 0].max() < 0 < foot[:, 2, 2].min():
                foot, toes = foot @ axis_angle(Z, np.pi), toes @ axis_angle(Z, np.pi)
            for column, turn in ((PITCH, foot), (TOE_PITCH, toes)):
                pitch = np.unwrap(np.arctan2(-turn[:, 2, 0], turn[:, 0, 0]))
                track[:, column] = pitch - 2 * np.pi * np.round(np.median(pitch) / (2 * np.pi))
            track[:, TWIST] = to_rotvec(axis_angle(Y, -track[:, PITCH]) @ foot)
    return feet


def continuous(quaternions: Array) -> Array:
    """Return quaternions (frames, ..., 4) with the signs that keep each near the one before."""
    flips = np.cumprod(np.where((quaternions[1:] * quaternions[:-1]).sum(-1) < 0, -1.0, 1.0), axis=0)
    return np.concatenate([quaternions[:1], quaternions[1:] * flips[..., None]])


def closed(track: Array) -> Array:
    """Return a track with the difference between its first and last frames spread evenly over it."""
    return track - np.multiply.outer(np.linspace(0, 1, len(track)), track[-1] - track[0])


def closed_moves(bones: Array) -> Array:
    """Return `Tracks.bones` closed. A bone that spins a whole turn in the loop, and so changes sign, stays as it is."""
    spins = (bones[0, :, :4] * bones[-1, :, :4]).sum(-1) < 0
    return np.where(spins[:, None], bones, closed(bones))


def sampled(track: Array, phases: Array, parts: Array) -> Array:
    """Return these parts of a cycle's track (frames, parts, columns) at their phases, on a Catmull-Rom spline."""
    frames = phases * len(track)
    before = np.floor(frames).astype(int)
    t = (frames - before)[..., None]
    a, b, c, d = (track[(before + step) % len(track), parts] for step in (-1, 0, 1, 2))
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
