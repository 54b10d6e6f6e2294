"""The head, tails and wings, which trail the trunk's motion."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, X, Y, Z, about, between, cross, from_vector, inverse, length, to_vector, unit
from ..settings import Settings
from .pose import Pose
from .rhythm import Rhythm

_DEGREE = np.pi / 180


def steady_head(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    """Hold the head's gaze along the route while the trunk sways, with a nod at each step."""
    stance = pose.stance
    anatomy = stance.anatomy
    if anatomy.head is None or not settings.head or settings.style in ("toy", "piston"):
        return
    bones = [stance.skeleton.index[name] for name in (*anatomy.neck, anatomy.head)]
    chest, route = pose.rotation(pose.parents[bones[0]]), pose.route[0]
    off = to_vector(inverse(chest) @ route)
    if len(stance.sides) > 2:
        off = off - rhythm.time.smooth(off, 0.5) * (0, 0.6, 1) * rhythm.activity[:, None]  # slopes and bends lead it
    carried = unit(pose.standing[bones[-1]] - pose.standing[bones[0]], Z)[0] if len(bones) > 1 else 0.0
    if settings.style == "cartoon":
        nod, droop = -settings.head_nod * np.cos(2 * rhythm.beat - 0.6) * rhythm.activity, 0 * bob
    else:
        falling = -rhythm.time.delayed(_wobble(rhythm, bob), 0.06) / (0.015 * stance.leg_length)
        stepping = np.cos(2 * rhythm.beat - 0.9) * rhythm.activity * (1 - rhythm.running)
        nod = 1.2 * np.tanh(falling) + 0.6 * stepping
        droop = max(carried, 0) * (2.2 * nod + (5 + 5 * rhythm.running) * rhythm.activity * (len(stance.sides) > 2))
        nod = nod - 8 * min(settings.energy, 0) + 0.3 * droop
    turn = off * 0.85 * min(settings.head, 1) + np.outer(nod * _DEGREE * settings.head, Y)
    turn[:, 2] += _DEGREE * 2.5 * settings.head * np.sin(rhythm.breath) * (1 - np.cos(rhythm.breath))
    shares = np.arange(1, len(bones) + 1) / len(bones)
    necks = turn[:, None] * shares[:, None] + np.multiply.outer(
        np.outer(droop * _DEGREE * settings.head, shares < 1), Y
    )
    for bone, bend in zip(bones, from_vector(necks).swapaxes(0, 1), strict=True):
        pose.drive(bone, chest @ bend)


def sway_tails(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    """A wave a cycle runs down each tail, and the body's bob follows it."""
    stance = pose.stance
    if not settings.tail:
        return
    wobble = np.tanh(_wobble(rhythm, bob) / (0.04 * stance.leg_length))
    for names in filter(None, stance.anatomy.tails):
        bones = [stance.skeleton.index[name] for name in names]
        skin = stance.figure.posture.points_of(stance.skeleton, bones)
        reach = skin[length(skin - pose.standing[bones[0]]).argmax()] - pose.standing[bones[0]]
        along = np.arange(1, len(bones) + 1) / len(bones)
        grow = 0.35 + 0.65 * along
        slow = np.sin(rhythm.beat[:, None] - 1.7 * along) - np.sin(-1.7 * along)
        wave = np.sin(rhythm.beat[:, None] - 0.6 - 1.9 * along) * rhythm.activity[:, None]
        if settings.style == "natural":
            heavy = 0.5 if length(reach) > 1.5 * stance.leg_length or stance.sprawl > 0.5 else 1.0
            wag = heavy * (15 * wave * (1 - 0.55 * rhythm.running[:, None]) + 5 * slow * rhythm.breath.any()) * grow
            lift = heavy * -14 * rhythm.time.delayed(wobble, 0.04 + 0.16 * along) * grow
            lift += np.outer(rhythm.activity * (5 + 22 * rhythm.running), grow) * max(-unit(reach)[2], 0)
        else:
            wag, lift = settings.tail_sway * wave * grow, 0 * wave
        # A tail that hangs or stands has to swing sideways, not twist about its own length.
        sideways = unit(cross(Y, unit(reach * (1, 0, 1), -X)))
        bends = np.multiply.outer(wag, sideways) + np.multiply.outer(lift, Y)
        bends = bends * _DEGREE * settings.tail + np.multiply.outer(_off_ground(pose, skin, bones[0], bob), Y)[:, None]
        base = pose.rotation(pose.parents[bones[0]])
        for bone, bend in zip(bones, from_vector(bends).swapaxes(0, 1), strict=True):
            pose.drive(bone, base @ bend)


def _off_ground(pose: Pose, skin: Array, base: int, bob: Array) -> Array:
    """The lift, in radians, that keeps a low tail above the floor when the body is at its lowest."""
    low = skin[skin[:, 2].argmin()]
    sunk = 0.03 * pose.stance.leg_length - low[2] - bob
    behind = max(pose.standing[base, 0] - low[0], 0.3 * pose.stance.leg_length)
    return np.clip(sunk / behind, 0, 0.5)


def fold_wings(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    """Lay spread wings back along the body. Those that already lie there, or stand up, stay."""
    stance = pose.stance
    if not settings.wings:
        return
    flutter = np.tanh(_wobble(rhythm, bob) / (0.04 * stance.leg_length)) * (settings.style == "natural")
    for wing in (wing for wing in stance.anatomy.wings if wing.bones):
        bones = [stance.skeleton.index[name] for name in wing.bones]
        skin = stance.figure.posture.points_of(stance.skeleton, bones[:1])
        span = unit(skin[length(skin - pose.standing[bones[0]]).argmax()] - pose.standing[bones[0]])
        side = 1 if span[1] > 0 else -1
        spread = abs(span[1]) > 0.6 and not stance.figure.posture.posed[bones[0]]
        back = unit(np.array([-1, 0.16 * side, -0.05]))
        fold = to_vector(about(back, side * _DEGREE * 55) @ between(span, back)) * min(settings.wings, 1) * spread
        flap = about(X, -side * _DEGREE * 3 * settings.wings * rhythm.time.delayed(flutter, 0.08))
        pose.drive(bones[0], pose.rotation(pose.parents[bones[0]]) @ flap @ from_vector(fold))


def _wobble(rhythm: Rhythm, bob: Array) -> Array:
    """The bob about its running mean."""
    return (bob - rhythm.time.mean(bob, rhythm.time.reach(0.5))) * rhythm.activity
