"""A wave a cycle runs down each tail, and the body's bob follows it."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, X, Y, axis_angle, cross, dot, length, reject, smoothstep, unit
from ...rig.character import Character
from ...settings import Settings
from ..pose import Pose
from ..rhythm import Rhythm
from .floor import lift_off_floor


def sway_tails(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    character, activity, running = pose.character, rhythm.activity[:, None], rhythm.running[:, None]
    if not settings.tail:
        return
    wobble = np.tanh(rhythm.wobble(bob) / (0.04 * character.leg_length))
    for names in filter(None, character.anatomy.tails):
        bones = [character.skeleton.index[name] for name in names]
        skin = character.figure.posture.points_of(character.skeleton, bones) - pose.standing[bones[0]]
        reach = skin[length(skin).argmax()]
        along = np.arange(1, len(bones) + 1) / len(bones)
        grow = 0.35 + 0.65 * along
        wave = np.sin(rhythm.beat[:, None] - 0.6 - 1.9 * along) * activity
        if settings.style == "natural":
            heavy = 0.5 if length(reach) > 1.5 * character.leg_length or character.sprawl > 0.5 else 1.0
            idling = np.sin(2 * rhythm.breath[:, None] - 1.7 * along) + np.sin(1.7 * along)
            wag = heavy * (17 * wave * (1 - 0.55 * running) + 6 * idling) * grow
            lift = heavy * -16 * rhythm.time.delayed(wobble, 0.04 + 0.16 * along) * grow
            lift += activity * (18 + 26 * running) * grow * max(-unit(reach)[2], 0) * (1 - character.sprawl)
            spirits = (
                (22 * settings.energy - 18 * settings.crouch) * (1 - character.sprawl) * (len(character.sides) > 2)
            )
            lift += spirits * grow * (1 if spirits > 0 else smoothstep(unit(reach)[2], -0.7, -0.1))
        else:
            wag, lift = settings.tail_sway * wave * grow, 0 * wave
        hang = _hang(character, bones, skin, reach, along) * (1 - 0.6 * running) * min(settings.tail, 1)
        lift = lift * DEGREE * settings.tail - hang
        base = pose.rotation(pose.parents[bones[0]])
        if len(character.sides) > 2:  # uphill, the tail stays nearer level than the back
            uphill = rhythm.time.smooth(dot(base[..., 0], pose.trajectory[0][..., 2]), 0.4)
            lift += 0.7 * np.maximum(uphill - 0.1, 0)[:, None] * grow * (1 - character.sprawl) * min(settings.tail, 1)
        # A tail that hangs or stands has to swing sideways, not twist about its own length.
        sideways = cross(Y, unit(reach * (1, 0, 1), -X))
        bends = axis_angle(Y, lift) @ axis_angle(sideways, wag * DEGREE * settings.tail)
        for place, bone in enumerate(bones):
            _drive(pose, bone, base @ bends[:, place])
        lift_off_floor(pose, rhythm, bones, ahead=False)


def _drive(pose: Pose, bone: int, rotation: Array) -> None:
    """A tail whose bones point at the body bends at their tails."""
    posture, parent = pose.character.figure.posture, pose.parents[bone]
    head, tail = posture.heads[bone], posture.tails[bone]
    if parent < 0 or min(length(tail - posture.heads[parent]), length(tail - posture.tails[parent])) > 0.02 * length(
        tail - head
    ):
        pose.drive(bone, rotation)
    else:
        pose.drive(bone, rotation, pose.carried(parent, tail) + rotation @ (head - tail))
        pose.shifted.add(bone)


def _hang(character: Character, bones: list[int], skin: Array, reach: Array, along: Array) -> Array:
    """How far each bone droops. Riggers lay a tail out straight; a thin one hangs and a bushy one sags.

    A biped's tail is its counterweight, and stays up.
    """
    way, size = unit(reach), float(length(reach))
    joints = character.figure.posture.heads[bones] - character.figure.posture.heads[bones[0]]
    laid_out = len(bones) > 1 and way[0] < -0.96 and length(reject(joints, way)).max() < 0.08 * size
    if (
        not laid_out
        or len(character.sides) <= 2
        or character.sprawl > 0.5
        or character.figure.posture.posed[bones].any()
    ):
        return 0 * along
    girth = float(np.percentile(length(reject(skin, way))[dot(skin, way) > 0.3 * size], 80)) / size
    thin = float(smoothstep(girth, 0.135, 0.1))
    room = max(
        np.arcsin(np.clip(0.7 * character.figure.posture.heads[bones[0], 2] / size, 0, 1)) + np.arcsin(way[2]), 0
    )
    return np.minimum((thin * 88 * along + (1 - thin) * 38 * np.sin(2.5 * along**0.8)) * DEGREE, 1.15 * room)
