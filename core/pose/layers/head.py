"""Hold the head's gaze along the route while the trunk sways, with a nod at each step."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, Y, Z, from_rotvec, inverse, smoothstep, to_rotvec, unit
from ...settings import Settings
from ..pose import Pose
from ..rhythm import Rhythm
from .floor import lift_off_floor
from .wings import is_spread

_PERCHED_NECK = 42 * DEGREE  # above the horizontal


def steady_head(pose: Pose, settings: Settings, rhythm: Rhythm, bob: Array) -> None:
    character = pose.character
    anatomy = character.anatomy
    if anatomy.head is None or not settings.head or settings.style in ("toy", "piston"):
        return
    bones = [character.skeleton.index[name] for name in (*anatomy.neck, anatomy.head)]
    chest, trajectory = pose.rotation(pose.parents[bones[0]]), pose.trajectory[0]
    off = to_rotvec(inverse(chest) @ trajectory)
    if len(character.sides) > 2:  # slopes and bends lead the head; only the sway is taken out
        off = off - rhythm.time.smooth(off, 0.5) * (0, 0.6, 1) * rhythm.activity[:, None]
    neck = unit(pose.standing[bones[-1]] - pose.standing[bones[0]], Z)

    if settings.style == "cartoon":
        nod, droop = -settings.head_nod * np.cos(2 * rhythm.beat - 0.6) * rhythm.activity, np.zeros(len(bob))
    else:
        falling = -rhythm.time.delayed(rhythm.wobble(bob), 0.06) / (0.015 * character.leg_length)
        stepping = np.cos(2 * rhythm.beat - 0.9) * rhythm.activity * (1 - rhythm.running)
        nod = 1.2 * np.tanh(falling) + 0.7 * stepping
        eager = (6 + 6 * rhythm.running) * rhythm.activity * (len(character.sides) > 2) * (1 - character.sprawl)
        droop = max(neck[0], 0) * (2.4 * nod * (1 - 0.7 * character.sprawl) + eager)
        mood = 28 * settings.crouch - 20 * min(settings.energy, 0) - 10 * max(settings.energy, 0) + settings.lean
        droop = droop + max(neck[0], 0) * mood * (1 - 0.7 * character.sprawl)
        nod = nod - 8 * min(settings.energy, 0) + 0.3 * droop
    lowest = character.figure.posture.points_of(character.skeleton, bones)[:, 2].min() / character.leg_length
    room = float(smoothstep(lowest, 0.05, 0.3)) if character.sprawl < 0.5 else 1.0  # a trunk or a beard must not drag
    nod, droop = nod * (0.3 + 0.7 * room), droop * room * DEGREE * settings.head
    if len(character.sides) <= 2 and any(is_spread(character, wing) for wing in anatomy.wings):  # posed in flight
        droop -= max(_PERCHED_NECK - np.arcsin(neck[2]), 0) * min(settings.head, 1)

    gaze = off * 0.85 * min(settings.head, 1) + np.outer(nod * DEGREE * settings.head, Y)
    gaze[:, 2] += DEGREE * 2.5 * settings.head * np.sin(rhythm.breath) * (1 - np.cos(rhythm.breath))
    shares = np.arange(1, len(bones) + 1) / len(bones)
    bends = gaze[:, None] * shares[:, None] + np.multiply.outer(np.outer(droop, shares < 1), Y)
    for bone, bend in zip(bones, from_rotvec(bends).swapaxes(0, 1), strict=True):
        pose.drive(bone, chest @ bend)
    if room < 1:
        lift_off_floor(pose, rhythm, bones, ahead=True)
