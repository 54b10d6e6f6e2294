"""Bring the arms down clear of the torso, and swing them against the legs."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, axis_angle, length, path_length, rotation_between, smoothstep, unit
from ...plan.plan import Plan
from ...rig.anatomy.model import Limb
from ...rig.character import Character
from ...settings import Settings
from ..pose import Pose
from ..rhythm import Rhythm
from ..sway import Sway
from ..swings import toy_wave
from .hands import Finger, curl_fingers, palm_faces_forward, straight_fingers

_PALM_TURN = 80 * DEGREE  # from facing forward to facing the thigh


@dataclass(frozen=True, eq=False)
class _Arm:
    shoulder: int
    elbow: int | None
    hand: int
    side: int
    hang: Array  # (3, 3) brings the upper arm down
    straighten: Array  # (3, 3) brings the forearm in line with it
    hangs: bool  # False for an arm that is carried in front, like a raptor's
    spread: float = 0.0  # radians from the vertical
    least_bend: float = 0.0  # radians at the elbow, to keep a long arm off the floor
    fingers: list[Finger] = field(default_factory=list)


def swing_arms(pose: Pose, plan: Plan, settings: Settings, rhythm: Rhythm, sway: Sway) -> None:
    character = pose.character
    if not settings.arms:
        return
    if _Arm not in character.figure.derived:
        character.figure.derived[_Arm] = [_arm(character, limb) for limb in character.anatomy.arms if limb.bones]
    running, activity = rhythm.running, rhythm.activity
    stubby = character.figure.stubby
    crouch = max(settings.crouch, plan.cycle.pattern.crouch)
    for arm in character.figure.derived[_Arm]:
        if settings.style == "natural":
            together = rhythm.time.smooth(rhythm.ahead.mean(1), 0.1) * activity * (plan.cycle.pattern.offset == 0)
            lead = -4.5 * rhythm.time.delayed(together, 0.05) - arm.side * sway.stride
            vigour = (
                settings.arms
                * (1 + 0.45 * settings.energy)
                * (1 - 0.7 * crouch + 0.4 * stubby)
                * (1 if arm.hangs else 0.4)
            )
            forward = vigour * (19 + 14 * running) * rhythm.time.delayed(lead, 0.02) - (3 + 9 * running) * activity
            follow = vigour * rhythm.time.delayed(lead, 0.06)
            bend = 12 + (9 + 11 * follow) * activity + 62 * running + (70 * crouch + 30 * stubby) * (1 - running)
            forward = forward + 1.2 * (1 - np.cos(rhythm.breath))
        else:
            forward = -arm.side * _stiff_swing(character, plan, settings, rhythm) * settings.arms
            bend = (
                np.full(len(forward), 0 if settings.style == "toy" else 22)
                + (settings.style == "cartoon") * forward / 3
            )
        chest = pose.rotation(pose.parents[arm.shoulder])
        upper = chest @ axis_angle(Y, -DEGREE * forward * (1 if arm.hangs else 0.7))
        pose.drive(arm.shoulder, upper @ arm.hang)
        if arm.elbow is not None:
            bend = np.hypot(DEGREE * bend * (1 if arm.hangs else 0.25), arm.least_bend)
            inward = arm.side * (0.25 * arm.spread + 0.25 * running * arm.hangs)
            axis = unit(
                np.column_stack([-np.sin(inward), -np.cos(inward), -arm.side * np.tan(arm.spread) * np.cos(inward)])
            )
            pose.drive(arm.elbow, upper @ axis_angle(axis, bend) @ arm.straighten)
        if settings.style == "natural":
            curl_fingers(pose, arm.hand, arm.fingers, DEGREE * (17 + 28 * running) * min(settings.arms, 1))


def _stiff_swing(character: Character, plan: Plan, settings: Settings, rhythm: Rhythm) -> Array:
    """The front left leg's swing in degrees, for styles whose arms mirror it."""
    half_cycles = rhythm.beat / np.pi - 2 * (plan.cycle.phases[0] - plan.cycle.phases[character.sides.argmax()])
    half_cycles = half_cycles + (np.count_nonzero(character.sides > 0) - 1)
    share = np.abs(half_cycles % 2 - 1)
    if settings.style == "toy":
        wave = np.arcsin(toy_wave(share, settings) * np.sin(DEGREE * settings.toy_swing))
        return wave / DEGREE * rhythm.activity
    swing = np.arcsin(min(plan.cycle.stride / (4 * character.leg_length), 0.6)) / DEGREE
    return -1.3 * swing * np.cos(np.pi * share) * rhythm.activity


def _arm(character: Character, limb: Limb) -> _Arm:
    skeleton, posture = character.skeleton, character.figure.posture
    bones = [skeleton.index[name] for name in limb.bones]
    joints, skin = posture.heads[bones], posture.points_of(skeleton, bones[:1])
    side = 1 if joints[0, 1] + skin[:, 1].mean() > 2 * character.hips[:, 1].mean() else -1
    if len(bones) < 3:
        far = length(skin - joints[-1])
        joints = np.vstack([joints, skin[far >= 0.8 * far.max()].mean(0)])
    elbow = int(length(joints[1:-1] - (joints[0] + joints[-1]) / 2).argmin()) + 1 if len(joints) > 2 else None
    upper, fore = joints[elbow or -1] - joints[0], joints[-1] - joints[elbow or 0]
    whole = unit(joints[-1] - joints[0])
    hangs = not posture.posed[bones[0]] and not (whole[0] > 0.4 and whole[0] > abs(whole[1]))
    named = bones[0], elbow and bones[elbow], bones[-1], side
    if not hangs or length(upper) < 1e-6 * character.leg_length:
        return _Arm(*named, np.eye(3), np.eye(3), hangs=False)

    spread, least_bend = _clear_spread(character, bones, joints, side), 0.0
    tip = max(float(((skin - joints[elbow or 0]) @ unit(fore)).max()), 1e-6 * character.leg_length)
    room = joints[0, 2] - 0.3 * character.hip_height
    if elbow is None:
        spread = max(spread, float(np.arccos(np.clip(room / tip, 0.2, 1))))
    else:
        least_bend = float(np.arccos(np.clip((room / np.cos(spread) - length(upper)) / tip, 0.2, 1)))
    down = axis_angle(X, side * spread) @ -Z
    hang = rotation_between(upper, down)
    straighten = rotation_between(hang @ fore, down) @ hang
    if abs(whole[2]) < 0.5 and elbow is not None and palm_faces_forward(character, bones[-1], unit(fore)):
        hang, straighten = (
            axis_angle(down, side * _PALM_TURN / 3) @ hang,
            axis_angle(down, side * _PALM_TURN) @ straighten,
        )
    fingers = straight_fingers(character, bones[-1], straighten.T @ (-side * Y))
    return _Arm(*named, hang, straighten, hangs, spread, least_bend, fingers)


def _clear_spread(character: Character, bones: list[int], joints: Array, side: int) -> float:
    """The least angle from the vertical at which the arm passes the torso and the hips."""
    skeleton, posture = character.skeleton, character.figure.posture
    reach = path_length(joints)
    own = posture.points[skeleton.vertices_of(bones[len(bones) // 2 :][:-1] or bones)] - joints[-1]
    way = unit(joints[-1] - joints[-2])
    radius = float(np.median(length(own - np.outer(own @ way, way)))) if len(own) else 0.06 * reach
    limbs = [skeleton.index[limb.bones[0]] for limb in character.anatomy.arms + character.anatomy.wings if limb.bones]
    trunk = [skeleton.index[name] for name in (character.anatomy.body, *character.anatomy.spine)]
    trunk += [bone for leg in character.figure.legs for bone in leg.bones[:2] if bone not in limbs]
    body = np.vstack([posture.points[skeleton.vertices_of(trunk)], character.hips * (1, 1.7, 1)]) - joints[0]
    beside = body[(-body[:, 2] > 0.45 * reach) & (-body[:, 2] < 1.2 * reach) & (np.abs(body[:, 0]) < 0.5 * reach)]
    needed = np.arctan2(side * beside[:, 1], -beside[:, 2]) + np.arctan2(radius, length(beside[:, 1:]))
    stout = float(smoothstep(radius / reach, 0.08, 0.25))
    return float(np.clip(needed.max(initial=0) + 2 * DEGREE, (7 + 10 * stout) * DEGREE, 55 * DEGREE))
