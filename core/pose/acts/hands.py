"""Take a wrist to an object. The chest and the shoulder help, and the elbow keeps to its natural side."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...math import (
    DEGREE,
    Array,
    X,
    axis_angle,
    cross,
    dot,
    from_rotvec,
    ik,
    inverse,
    length,
    reject,
    rotate,
    rotation_between,
    signed_angle,
    smoothstep,
    to_rotvec,
    unit,
    unrotate,
)
from ...math.curves import at, soft_limit
from ...math.vectors import far_end
from ...rig.arms import Arm
from ...rig.character import Character
from ...settings.keys import Hold
from ...styles.rhythm import Rhythm
from ..pose import Pose

# All tuned. Lengths are in arm lengths.
_BENDS = (8 * DEGREE, 150 * DEGREE)  # the range of an elbow
_EASY_REACH = 0.92  # beyond which the chest helps
_CHEST = 70 * DEGREE  # the most that it turns for that
_STEADY_HEAD = 0.6  # share of that turn that the neck takes back
_COLLAR = 14 * DEGREE  # that a collarbone swings toward a far object
_STRETCHED = (0.6, 1.1)  # distances over which it comes to
_ELBOW = np.array([-0.45, 0.55, -1.0])  # forward, outward and up: the way that an elbow points
_STRAIGHT = 0.05  # the sine of a bend, below which an arm's hinge is taken from how it is built
_ROUNDS = 3  # of the chest's help, and of the elbow's bend
_SMOOTHING = 0.2  # seconds over which the chest's help and the place on a rail change
_CHANGE_OVER = 0.35  # seconds on each side of a key, over which a hand goes from one object to another
_ON_A_RAIL = np.array([0.45, 0.0, -0.6])  # from the shoulder, where a hand likes to be
_WRIST = 0.07  # from the side of a box to the wrist of a hand that lies on it
_FAR_END = 0.8  # skin beyond this share of its reach stands in for a hand that has no bone
_WRIST_TURN = 100 * DEGREE  # the most that a hand turns on its forearm, to follow its object
_MISSED = 0.04  # from its object, at which a hand is reported


def arm_on(character: Character, side: int) -> Arm | None:
    """Return the foremost, and then the highest, arm of a side."""
    arms = [arm for arm in character.arms if arm.side == side]
    return max(arms, key=lambda arm: character.posture.heads[arm.shoulder] @ (1, 0, 1), default=None)


def reach_hands(pose: Pose, rhythm: Rhythm, solver: str, helped: bool = True) -> None:
    """Pose the arms. If a hand falls short although the chest has `helped`, the plan gets a warning."""
    sides = {hold.side for hold, _ in pose.plan.keys.hands}
    arms = [arm for side in sorted(sides) if (arm := arm_on(pose.character, side))]
    # What one hand carries has to be in place before the other goes to it.
    carriers = [hold.bone for hold, _ in pose.plan.keys.hands]
    arms.sort(key=lambda arm: set(carriers).isdisjoint(pose.character.skeleton.family(arm.shoulder)))
    if helped and arms:
        _help_with_chest(pose, rhythm, arms)
    for arm in arms:
        target, strength, _ = _target(pose, rhythm, arm)
        if not strength.any():
            continue
        _reach(pose, arm, target, strength, solver)
        if helped:  # A second pass, over polish, would undo the user's own keys on the hand.
            _turn_hand(pose, rhythm, arm)
        missed = (length(_wrist(pose, arm) - target) * (strength > 0.99) / _reach_of(pose, arm))[pose.plan.kept]
        if helped and missed.max() > _MISSED:
            frame = (1 if pose.plan.first_frame is None else pose.plan.first_frame) + int(np.argmax(missed > _MISSED))
            name = "left" if arm.side > 0 else "right"
            warning = f"At frame {frame} the {name} hand cannot reach its object. Move that, or key the strength down."
            pose.plan = replace(pose.plan, warnings=(*pose.plan.warnings, warning))


def _wrist(pose: Pose, arm: Arm) -> Array:
    """An arm whose hand has no bone of its own ends where its skin does."""
    if arm.hand not in (arm.shoulder, arm.elbow):
        return pose.head(arm.hand)
    skin, head = pose.character.posture.points_of([arm.hand]), pose.standing[arm.hand]
    return pose.carried(arm.hand, far_end(skin, head, _FAR_END))


def _reach_of(pose: Pose, arm: Arm) -> float:
    joints = [pose.head(arm.shoulder)[0], pose.head(arm.elbow or arm.shoulder)[0], _wrist(pose, arm)[0]]
    return float(length(np.diff(joints, axis=0)).sum()) + 1e-9 * pose.character.leg_length


def _holds(pose: Pose, rhythm: Rhythm, arm: Arm) -> Iterator[tuple[Hold, Array]]:
    """Yield what a hand goes to, each with its weight (frames,)."""
    time, settings = rhythm.time, rhythm.settings
    strength = settings.left_hand_strength if arm.side > 0 else settings.right_hand_strength
    for hold, on in pose.plan.keys.hands:
        if hold.side == arm.side and hold.bone not in pose.character.skeleton.family(arm.shoulder):
            yield hold, time.smooth(at(on, np.arange(time.frames)), time.cycles_in(_CHANGE_OVER)) * strength


def _target(pose: Pose, rhythm: Rhythm, arm: Arm) -> tuple[Array, Array, Array]:
    """Return where the wrist is to be, the strength, and the share of that in which the object is in the world."""
    wrist, frames = _wrist(pose, arm), np.arange(rhythm.time.frames)
    target, total, free = wrist, 0.0 * frames, 0.0 * frames
    for hold, weight in _holds(pose, rhythm, arm):
        target = target + (_place(pose, rhythm, arm, hold) - wrist) * weight[:, None]
        total, free = total + weight, free + weight * at(hold.places[:, 3], frames)
    return target, total, free


def _turn_hand(pose: Pose, rhythm: Rhythm, arm: Arm) -> None:
    """On an object that turns, keep the grip that the hand has when it takes hold, as far as the wrist allows."""
    for hold, weight in _holds(pose, rhythm, arm) if arm.hand not in (arm.shoulder, arm.elbow) else ():
        if hold.turns is not None:
            own, turns = pose.whole_rotation(arm.hand), at(hold.turns, np.arange(len(weight)))
            turns = inverse(pose.plan.riding.moves[:, :3, :3]) @ turns if pose.plan.riding else turns
            taken = int(np.argmax(weight >= 0.99 * weight.max()))
            turn = to_rotvec(turns @ inverse(turns[taken]) @ own[taken] @ inverse(own))
            # Half a turn either way is the same place, so the hand eases back before it would flip over.
            angle = soft_limit(length(turn), _WRIST_TURN) * smoothstep(length(turn), np.pi, _WRIST_TURN)
            pose.swing(arm.hand, from_rotvec(unit(turn) * (angle * weight)[:, None]))


def _place(pose: Pose, rhythm: Rhythm, arm: Arm, hold: Hold) -> Array:
    plan, character, (rotation, position) = pose.plan, pose.character, pose.trajectory
    frames = np.arange(len(position))
    places = at(hold.places, frames)
    free = places[:, 3:]
    if plan.riding:
        places = (np.linalg.inv(plan.riding.moves) @ places[..., None])[..., 0]
    places = places[:, :3]
    if plan.loop:  # it travels with the creature, or the clip would not loop
        places = position * free + rotate(rotation, unrotate(rotation[0], places[0] - position[0] * free[0]))
    left = rotation[..., 1]
    if hold.carried_at is not None:
        carrier = pose.whole_rotation(hold.bone)
        offset = character.posture.turns[hold.bone] @ (hold.carried_at - character.skeleton.heads[hold.bone])
        places = places + (pose.head(hold.bone) + carrier @ offset) * (1 - free)
        left = unit(left * free + carrier[..., 1] * (1 - free))
    if hold.box is not None:
        width = np.abs(left[:, None] @ at(hold.box, frames)).sum(-1) * free + hold.carried_width * (1 - free)
        places = places + arm.side * left * (width + _WRIST * _reach_of(pose, arm))
    if hold.rail is not None:
        easy = pose.head(arm.shoulder) + rotate(rotation, _ON_A_RAIL) * _reach_of(pose, arm) - places
        nearest = np.array([length(hold.rail - each).argmin() for each in easy], float)
        places = places + at(hold.rail, rhythm.time.smooth(nearest, rhythm.time.cycles_in(2 * _SMOOTHING)))
    return places


def _help_with_chest(pose: Pose, rhythm: Rhythm, arms: list[Arm]) -> None:
    character, time = pose.character, rhythm.time
    torso = [bone for bone in character.backbone.torso if bone in character.skeleton.ancestors(arms[0].shoulder)]
    goals, plain, turn = [_target(pose, rhythm, arm) for arm in arms], dict(pose.driven), np.zeros((time.frames, 3))
    for _ in range(_ROUNDS if torso else 0):
        pulls, pivot = [], (pose.head(torso[0]) + pose.head(torso[len(torso) // 2])) / 2
        for arm, (target, _, free) in zip(arms, goals, strict=True):
            shoulder, reach = pose.head(arm.shoulder), _reach_of(pose, arm)
            lacking = unit(target - shoulder) * np.maximum(length(target - shoulder) - _EASY_REACH * reach, 0)[:, None]
            lever = shoulder - pivot
            pulls.append(cross(lever, lacking) * (smoothstep(free) / (dot(lever, lever) + 1e-12))[:, None])
        pull = sum(pulls) / np.maximum(sum(free for *_, free in goals), 1)[:, None]
        if not np.any(pull):
            break
        turn = time.smooth(turn + pull, time.cycles_in(_SMOOTHING))
        turn = unit(turn) * soft_limit(length(turn), _CHEST)[:, None]
        pose.driven.clear()
        pose.driven.update(plain)
        for bone in torso:
            pose.swing(bone, from_rotvec(turn / len(torso)))
        if character.neck:
            pose.swing(character.neck.bones[0], from_rotvec(-_STEADY_HEAD * turn))


def _reach(pose: Pose, arm: Arm, target: Array, strength: Array, solver: str) -> None:
    character, collar = pose.character, pose.parents[arm.shoulder]
    if len(character.skeleton.children[collar]) == 1 and collar not in character.backbone.torso:
        base, shoulder = pose.head(collar), pose.head(arm.shoulder)
        turn = to_rotvec(rotation_between(shoulder - base, target - base))
        share = strength * smoothstep(length(target - shoulder) / _reach_of(pose, arm), *_STRETCHED)
        pose.swing(collar, from_rotvec(unit(turn) * (soft_limit(length(turn), _COLLAR) * share)[:, None]))
    shoulder = pose.head(arm.shoulder)
    along = unit(target - shoulder)
    for _ in range(_ROUNDS if arm.elbow is not None else 0):
        assert arm.elbow is not None
        upper, fore = pose.head(arm.elbow) - shoulder, _wrist(pose, arm) - pose.head(arm.elbow)
        hinge = _hinge(pose, arm, upper, fore)
        bend = signed_angle(upper, fore, hinge)
        # A free arm keeps whatever bend it has, and one that reaches keeps within the elbow's range.
        beyond, free = (bend - np.clip(bend, *_BENDS)) * (1 - strength), np.full(len(bend), np.inf)
        low = np.column_stack([-free, _BENDS[0] + beyond.clip(max=0)])
        high = np.column_stack([free, _BENDS[1] + beyond.clip(0)])
        chains = ik.Chains(np.column_stack([length(upper), length(fore)]), low, high)
        angles = ik.solve(chains, np.column_stack([0 * bend, bend]), length(target - shoulder) + 0j, solver).angles
        pose.swing(arm.elbow, axis_angle(hinge, angles[:, 1] - bend))
    pose.swing(arm.shoulder, rotation_between(_wrist(pose, arm) - shoulder, along))
    if arm.elbow is not None:
        upper, fore = pose.head(arm.elbow) - shoulder, _wrist(pose, arm) - pose.head(arm.elbow)
        natural = rotate(pose.whole_rotation(collar), _ELBOW * (1, arm.side, 1))
        swivel = signed_angle(cross(along, _hinge(pose, arm, upper, fore)), natural, along)
        # Each reach takes the short way round from where it is strongest.
        for own in np.split(np.arange(len(swivel)), np.flatnonzero(np.diff(strength > 0)) + 1):
            whole = np.unwrap(swivel[own])
            swivel[own] = whole + (swivel[own] - whole)[strength[own].argmax()]
        pose.swing(arm.shoulder, axis_angle(along, swivel * strength))


def _hinge(pose: Pose, arm: Arm, upper: Array, fore: Array) -> Array:
    """Return the axis (frames, 3) about which the elbow closes."""
    assert arm.elbow is not None
    first = unit(pose.standing[arm.elbow] - pose.standing[arm.shoulder])
    built = unit(cross(first, X), np.array([0.0, -1.0, 0.0]))
    built = rotate(pose.whole_rotation(arm.shoulder), built)
    return unit(reject(cross(unit(upper), unit(fore)) + _STRAIGHT * built, unit(upper)))
