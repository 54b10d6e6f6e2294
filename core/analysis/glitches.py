"""Frames on which a capture loses the body for a moment, and cuts between the moves of one take."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..math import DEGREE, Array, length, nearest_rotation, rotate
from ..math.filters import padded
from ..rig.animation import Animation
from ..rig.character import Character
from .joints import leg_pops

# All tuned on artists' clips and on captures. Lengths are in sizes: the leg's length, or half the height if more.
_LONGEST_GLITCH = 0.14  # seconds
_LEAST_GLITCH = 20 * DEGREE  # that a bone of the body jumps away and back
_WITH_GLITCH = 3 * DEGREE  # the same for any other bone on those frames
_LOST_BODY = 0.15  # share of the body's bones; where so many are glitched, no bone is trusted
_SHIFT_TURN = 5.0  # radians that a jump of one size counts as
_ABRUPT = 3.3  # times the usual change of speed around it, that a glitch or a cut has
_RETURNS = 0.5  # a glitch ends within this share of its jump from where the motion was going
_ROUGHER = 1.05  # a mend that makes the legs pop this many times as sharply was of no glitch
_AROUND = 5  # frames each way that say what is usual
_AT_END = 2.0  # times as large and as abrupt, for a first or last pose, such as a calibration pose
_TELEPORT = 9.0  # sizes a second by which the hips' speed differs from that around it
_STEADY = 0.3  # seconds each way over which that is taken
_POSE_JUMP = 0.06  # that the body's joints jump on average, at a cut
_FEET_JUMP = 2.0  # times that, for the feet alone
_SHORTEST_MOVE = 0.4  # seconds; a pose that jumps nearer than this to an end is a snap, and no cut
_HELD = 1e-4  # a frame on which no joint moves this far is held
_STEPPED = 0.1  # share of the frames that end a hold, in a clip that is animated in steps


def without_glitches(character: Character, animation: Animation) -> tuple[Animation, Array]:
    """Return the animation carried smoothly over its glitches, and the frames that had one."""
    body, size = _body_bones(character), _size(character)
    if len(animation.heads) < 2 * _AROUND or _is_stepped(animation, size):
        return animation, np.zeros(0, int)
    parents = character.skeleton.parents
    turns, shifts = animation.on_parents(parents)
    # The distance between two of these rows is about the angle between two poses of a bone.
    tracks = np.concatenate([turns.reshape(*shifts.shape[:2], 9) / np.sqrt(2), shifts * _SHIFT_TURN / size], -1)
    sharpest, longest = length(np.diff(tracks, 2, axis=0)).max(0), max(round(_LONGEST_GLITCH * animation.fps), 1)
    bad = np.zeros(shifts.shape[:2], bool)
    for bone in (each for each in body if sharpest[each] > _LEAST_GLITCH):
        bad[:, bone] = _glitched(tracks[:, bone], longest, _LEAST_GLITCH)
    if not (frames := bad.any(1)).any():
        return animation, np.zeros(0, int)
    # An eyelid or a trigger is meant to flick, so other bones are only mended together with the body.
    for bone in np.flatnonzero(sharpest > _WITH_GLITCH):
        bad[:, bone] |= frames & _glitched(tracks[:, bone], longest, _WITH_GLITCH)
    trunk = character.skeleton.index[character.anatomy.body]
    bad[(bad[:, body].mean(1) > _LOST_BODY) | bad[:, [trunk, *character.skeleton.ancestors(trunk)]].any(1)] = True
    for bone in np.flatnonzero(bad.any(0)):
        turns[:, bone] = nearest_rotation(_bridged(turns[:, bone], bad[:, bone]))
        shifts[:, bone] = _bridged(shifts[:, bone], bad[:, bone])
    for bone, parent in enumerate(parents.tolist()):
        if parent >= 0:
            shifts[:, bone] = shifts[:, parent] + rotate(turns[:, parent], shifts[:, bone])
            turns[:, bone] = turns[:, parent] @ turns[:, bone]
    frames = bad.any(1)
    # A foot that hangs from the root may snap on its parent while its leg moves smoothly.
    before, after = (leg_pops(character, heads) for heads in (animation.heads, shifts))
    for first, end in np.flatnonzero(np.diff(frames, prepend=False, append=False)).reshape(-1, 2):
        around = slice(max(first - 2, 0), end)
        if after[around].max() > max(_ROUGHER * before[around].max(), _WITH_GLITCH):
            turns[first:end], shifts[first:end] = animation.rotations[first:end], animation.heads[first:end]
            frames[first:end] = False
    return Animation(animation.fps, turns, shifts), np.flatnonzero(frames)


def between_cuts(character: Character, animation: Animation) -> list[range]:
    """Return the frames of each move of a take. At a cut the body jumps to another place or pose, and stays."""
    size, count = _size(character), len(animation.heads)
    if count < 2 * _AROUND or _is_stepped(animation, size):
        return [range(count)]
    hips = np.diff(animation.heads[:, [leg.bones[0] for leg in character.legs], :2].mean(1), axis=0) / size
    cuts = length(hips - _running_median(hips, round(_STEADY * animation.fps))) > _TELEPORT / min(animation.fps, 30)
    inner = slice(reach := round(_SHORTEST_MOVE * animation.fps), len(cuts) - reach)
    feet = [leg.bones[-1] for leg in character.legs]
    for joints in (animation.heads[:, _body_bones(character)] / size, animation.heads[:, feet] / size / _FEET_JUMP):
        cuts[inner] |= _jumps(np.diff(joints, axis=0))[inner]
    return [range(*ends) for ends in pairwise([0, *(np.flatnonzero(cuts) + 1).tolist(), count])]


def _jumps(moves: Array) -> Array:
    """Return which of these moves of some joints (frames - 1, joints, 3) are a jump of the pose."""
    jumps = length(moves - _running_median(moves, 1)).mean(1)
    usual = _running_median(length(np.diff(moves, axis=0, append=moves[-1:])).mean(1), _AROUND)
    return np.asarray((jumps > np.maximum(_POSE_JUMP, _ABRUPT * usual)) & (length(moves).mean(1) > _POSE_JUMP))


def _glitched(track: Array, longest: int, smallest: float) -> Array:
    """Return on which frames one bone's track (frames, n) has jumped away from its motion."""
    moves, bad = np.diff(track, axis=0), np.zeros(len(track), bool)
    changes = length(np.diff(moves, axis=0, append=moves[-1:]))
    usual, found = _ABRUPT * _running_median(changes, _AROUND + longest), []
    for width in range(1, min(longest + 1, len(moves) - 1)):
        away = np.arange(len(moves) - width)
        before, after = away - 1, away + width + 1
        before, after = np.where(before < 0, after, before), np.where(after < len(moves), after, before)
        going = (moves[before] + moves[after]) / 2
        jump = np.minimum(length(moves[away] - going), length(moves[away + width] - going))
        missed = length(track[away + width + 1] - track[away] - (width + 1) * going)
        least = np.maximum(np.maximum(smallest, usual[away]), length(moves[before] - moves[after]))
        found += [(missed[at] / jump[at], at, width) for at in away[(jump > least) & (missed < _RETURNS * jump)]]
    for _, at, width in sorted(found):
        # The good frames between two glitches look like one too.
        bad[at + 1 : at + width + 1] |= not bad[at : at + width + 2].any()
    for end, inward in ((0, 1), (-1, -1)):
        jump, next_moves = length(moves[end]), length(moves[end + inward :: inward][:2]).max()
        bad[end] = not bad[end + inward] and jump > _AT_END * max(smallest, _ABRUPT * next_moves)
    return bad


def _bridged(values: Array, bad: Array) -> Array:
    """Return the values with each bad stretch on a cubic through the good frames beside it, or at an end on a line."""
    values, good = values.copy(), np.flatnonzero(~bad)
    for frame in np.flatnonzero(bad):
        place = int(np.searchsorted(good, frame))
        near = good[max(place - 2, 0) : place + 2]
        shares = [np.prod([(frame - other) / (own - other) for other in near if other != own]) for own in near]
        values[frame] = np.tensordot(shares, values[near], 1)
    return values


def _running_median(values: Array, reach: int) -> Array:
    longer = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), "reflect")
    return np.asarray(np.median(sliding_window_view(longer, 2 * reach + 1, axis=0), axis=-1))


def _is_stepped(animation: Animation, size: float) -> bool:
    held = padded(np.abs(np.diff(animation.heads, axis=0)).max((1, 2)) < _HELD * size, 1)
    return bool((held[:-1] & ~held[1:]).mean() > _STEPPED)


def _size(character: Character) -> float:
    return max(character.leg_length, character.height / 2)


def _body_bones(character: Character) -> list[int]:
    """Return the bones of the legs, the arms and the neck, and all that carry them."""
    bones = [bone for leg in character.legs for bone in leg.bones] + [arm.hand for arm in character.arms]
    bones += character.neck.bones if character.neck else []
    return sorted({*bones, *character.skeleton.above(bones)})
