"""A wave a cycle runs down each tail, and the body's bob follows it."""

from __future__ import annotations

import numpy as np

from ..arrays import DEGREE, Array, X, Y, about, cross, dot, length, ramp, reject, unit
from ..settings import Settings
from ..stance import Stance
from .floor import lift_off_floor
from .pose import Pose
from .rhythm import Rhythm


def sway_tails(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    stance, activity, running = pose.stance, rhythm.activity[:, None], rhythm.running[:, None]
    if not settings.tail:
        return
    wobble = np.tanh(rhythm.wobble(bob) / (0.04 * stance.leg_length))
    for names in filter(None, stance.anatomy.tails):
        bones = [stance.skeleton.index[name] for name in names]
        skin = stance.figure.posture.points_of(stance.skeleton, bones) - pose.standing[bones[0]]
        reach = skin[length(skin).argmax()]
        along = np.arange(1, len(bones) + 1) / len(bones)
        grow = 0.35 + 0.65 * along
        wave = np.sin(rhythm.beat[:, None] - 0.6 - 1.9 * along) * activity
        if settings.style == "natural":
            heavy = 0.5 if length(reach) > 1.5 * stance.leg_length or stance.sprawl > 0.5 else 1.0
            idling = np.sin(2 * rhythm.breath[:, None] - 1.7 * along) + np.sin(1.7 * along)
            wag = heavy * (17 * wave * (1 - 0.55 * running) + 6 * idling) * grow
            lift = heavy * -16 * rhythm.time.delayed(wobble, 0.04 + 0.16 * along) * grow
            lift += activity * (18 + 26 * running) * grow * max(-unit(reach)[2], 0) * (1 - stance.sprawl)
            spirits = (22 * settings.energy - 18 * settings.crouch) * (1 - stance.sprawl) * (len(stance.sides) > 2)
            lift += spirits * grow * (1 if spirits > 0 else ramp(unit(reach)[2], -0.7, -0.1))
        else:
            wag, lift = settings.tail_sway * wave * grow, 0 * wave
        hang = _hang(stance, bones, skin, reach, along) * (1 - 0.6 * running) * min(settings.tail, 1)
        lift = lift * DEGREE * settings.tail - hang
        base = pose.rotation(pose.parents[bones[0]])
        if len(stance.sides) > 2:  # uphill, the tail stays nearer level than the back
            uphill = rhythm.time.smooth(dot(base[..., 0], pose.route[0][..., 2]), 0.4)
            lift += 0.7 * np.maximum(uphill - 0.1, 0)[:, None] * grow * (1 - stance.sprawl) * min(settings.tail, 1)
        # A tail that hangs or stands has to swing sideways, not twist about its own length.
        sideways = cross(Y, unit(reach * (1, 0, 1), -X))
        bends = about(Y, lift) @ about(sideways, wag * DEGREE * settings.tail)
        for place, bone in enumerate(bones):
            _drive(pose, bone, base @ bends[:, place])
        lift_off_floor(pose, rhythm, bones, ahead=False)


def _drive(pose: Pose, bone: int, rotation: Array) -> None:
    """A tail whose bones point at the body bends at their tails."""
    posture, parent = pose.stance.figure.posture, pose.parents[bone]
    head, tail = posture.heads[bone], posture.tails[bone]
    if parent < 0 or min(length(tail - posture.heads[parent]), length(tail - posture.tails[parent])) > 0.02 * length(
        tail - head
    ):
        pose.drive(bone, rotation)
    else:
        pose.drive(bone, rotation, pose.carried(parent, tail) + rotation @ (head - tail))
        pose.shifted.add(bone)


def _hang(stance: Stance, bones: list[int], skin: Array, reach: Array, along: Array) -> Array:
    """How far each bone droops. Riggers lay a tail out straight; a thin one hangs and a bushy one sags.

    A biped's tail is its counterweight, and stays up.
    """
    way, size = unit(reach), float(length(reach))
    joints = stance.figure.posture.heads[bones] - stance.figure.posture.heads[bones[0]]
    laid_out = len(bones) > 1 and way[0] < -0.96 and length(reject(joints, way)).max() < 0.08 * size
    if not laid_out or len(stance.sides) <= 2 or stance.sprawl > 0.5 or stance.figure.posture.posed[bones].any():
        return 0 * along
    girth = float(np.percentile(length(reject(skin, way))[dot(skin, way) > 0.3 * size], 80)) / size
    thin = float(ramp(girth, 0.135, 0.1))
    room = max(np.arcsin(np.clip(0.7 * stance.figure.posture.heads[bones[0], 2] / size, 0, 1)) + np.arcsin(way[2]), 0)
    return np.minimum((thin * 88 * along + (1 - thin) * 38 * np.sin(2.5 * along**0.8)) * DEGREE, 1.15 * room)
