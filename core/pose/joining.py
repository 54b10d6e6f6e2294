"""Make a one-shot begin and end exactly on its neighbours' poses, and hold the pose of a fall."""

from __future__ import annotations

import numpy as np

from ..gait.footsteps import Contacts
from ..math import (
    Array,
    Z,
    axis_angle,
    from_quaternion,
    from_rotvec,
    inverse,
    rotate,
    smoothstep,
    to_quaternion,
    to_rotvec,
    unit,
)
from ..math.curves import at
from ..plan.plan import Plan
from ..rig.character import Character
from ..styles.base_pose import BasePose, ankles_of, foot_bones
from ..styles.example.tracks import continuous, in_creature_space, local_moves, posed
from ..styles.rhythm import Rhythm
from .feet.rolling import Feet
from .limbs.posed import warp_legs
from .pose import Pose
from .surroundings import Surroundings

_FADE = 0.4  # seconds over which a difference at an end dies away; tuned


def moves_of(pose: Pose, plan: Plan) -> Array:
    """Return each bone's quaternion and shift on its parent (frames, bones, 7), as the clip's travel sees them."""
    rotation, position = plan.trajectory.rotation @ axis_angle(Z, -plan.hip_turn), plan.trajectory.position
    return local_moves(pose.character, *in_creature_space(pose.character, pose.animation(plan.fps), position, rotation))


def replayed(character: Character, plan: Plan, moves: Array, around: Surroundings | None = None) -> Pose:
    """Return the pose that plays these moves along the plan's trajectory."""
    return Pose(character, plan, _base(character, moves), around)


def joined(pose: Pose, plan: Plan, rhythm: Rhythm, neighbours: tuple[Array, Array]) -> Pose:
    """Return the pose with the moves (bones, 7) of its neighbours on the first and the last frame that are kept.

    Each difference fades out over a moment. The feet take only their own share of it, which for a planted one is
    none, and the legs bend to keep them there.
    """
    character, moves = pose.character, moves_of(pose, plan)
    own, ends = _base(character, moves), (plan.kept.start, plan.kept.stop - 1)
    feet = foot_bones(character)
    ankles, foot_turns = ankles_of(character, own.turns, own.heads), own.turns[:, feet]
    turns, fade = _turns(moves), min(_FADE * plan.fps, (ends[1] - ends[0]) / 2)
    for frame, wanted in zip(ends, neighbours):
        weight = smoothstep(np.abs(np.arange(len(moves)) - frame), fade, 0)[:, None, None]
        target = _base(character, wanted[None])
        turns = from_rotvec(weight * to_rotvec(_turns(wanted) @ inverse(turns[frame]))) @ turns
        moves[..., 4:] += weight * (wanted[:, 4:] - moves[frame, :, 4:])
        weight = _while_unchanged(rhythm.contacts, frame, fade)[..., None]
        ankles = ankles + weight * (ankles_of(character, target.turns, target.heads)[0] - ankles[frame])
        foot_turns = from_rotvec(weight * to_rotvec(target.turns[0, feet] @ inverse(foot_turns[frame]))) @ foot_turns
    moves[..., :4] = continuous(to_quaternion(turns))

    result, (rotation, position) = replayed(character, plan, moves), pose.trajectory
    assert result.base is not None
    result.own_bones = pose.walks_own() if pose.borrowed else pose.own_bones
    ankles, foot_turns = rotate(rotation[:, None], ankles) + position[:, None], rotation[:, None] @ foot_turns
    none = np.zeros(ankles.shape[:2])
    placed = Feet(ankles, foot_turns, foot_turns, foot_turns, ankles, none, none, none, none, rotation[:, None, :, 1])
    warp_legs(result, result.base, rhythm.time, placed, ankles)
    return result


def held(moves: Array, span: tuple[float, float], frames: int) -> Array:
    """Return a loop of moves that drifts from the span's second frame to its first and back."""
    drift = (1 - np.cos(np.linspace(0, 2 * np.pi, frames + 1))) / 2
    return at(moves, span[1] + (span[0] - span[1]) * drift)


def _while_unchanged(contacts: Contacts, frame: int, fade: float) -> Array:
    """Return weights (frames, legs) that fall from 1 on this frame to 0 by the time that each foot lands or lifts."""
    state, offsets = contacts.step + contacts.coming, np.arange(len(contacts.step))[:, None] - frame
    before, after = (np.where((state != state[frame]) & (way > 0), way, fade).min(0) for way in (-offsets, offsets))
    return smoothstep(np.abs(offsets) / np.minimum(np.where(offsets < 0, before, after), fade), 1, 0)


def _turns(moves: Array) -> Array:
    return from_quaternion(unit(moves[..., :4]))


def _base(character: Character, moves: Array) -> BasePose:
    turns, heads = posed(character.parents, character.posture.heads / character.leg_length, moves)
    return BasePose.of(turns, heads * character.leg_length, moves, has_legs=True)
