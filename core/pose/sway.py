"""How the trunk sways, rolls, turns and leans. Angles are about creature axes; positive pitch is nose down."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, length, smoothstep
from ..plan.plan import Plan
from ..rig.character import Character
from ..settings import Settings
from .backbone import Backbone
from .feet import Feet
from .rhythm import Rhythm
from .swings import toy_wave


@dataclass(frozen=True, eq=False)
class Sway:
    shift: Array  # (frames, 3) of the whole trunk, creature space
    carrying: Array  # (frames, backbone bones, 3) roll, pitch, yaw
    chest: Array  # (frames, 3) roll, pitch, yaw of the top of the torso
    stride: Array  # (frames,) the front left foot's lead on the right, -1 to 1 in a full stride


def sway_trunk(
    character: Character, plan: Plan, settings: Settings, rhythm: Rhythm, feet: Feet, backbone: Backbone
) -> Sway:
    time, size, activity = rhythm.time, character.leg_length, rhythm.activity
    stride = time.smooth(rhythm.ahead @ backbone.opposed, 0.1) / 0.42 * activity[:, None]
    weight = 2 * time.smooth(rhythm.load @ backbone.opposed, 0.1) * activity[:, None]
    shift, chest = np.zeros((time.frames, 3)), np.zeros((time.frames, 3))
    rows = np.zeros((*stride.shape, 3))
    biped, walking = backbone.level, 1 - rhythm.running
    pelvis = settings.pelvis * (1 + 0.5 * settings.weight)

    if settings.style == "natural":
        if biped:
            track = float(np.ptp(plan.cycle.homes[:, 1]))
            shift[:, 1] = min(0.13 * track, 0.05 * size) * pelvis * weight[:, 0] * (0.3 + 0.7 * walking)
            rows[..., 0] = DEGREE * pelvis * (2.6 * weight + 1.6 * stride)
            rows[..., 2] = -DEGREE * settings.pelvis * 5.5 * stride
            chest[:, 0] = -DEGREE * settings.spine * weight[:, 0] * (1 + 1.5 * max(settings.weight, 0))
            chest[:, 2] = DEGREE * settings.spine * stride[:, 0] * (5 + 4 * rhythm.running + 2 * settings.energy)
        else:
            rigid = len(backbone.bones) == 1
            shift[:, 1] = 0.012 * size * pelvis * weight.mean(1) * walking
            rows[..., 0] = DEGREE * pelvis * (3.5 if rigid else 2.6) * weight * (0.4 + 0.6 * walking[:, None])
            turning = (
                settings.pelvis if rigid else settings.spine * (1 + character.sprawl * min(len(backbone.rows) - 0.5, 4))
            )
            rows[..., 2] = -DEGREE * 4.5 * turning * stride * (0.5 + 0.5 * walking[:, None])
            chest[:, 2] = DEGREE * 2 * settings.spine * stride[:, 0]
    elif settings.style == "cartoon":
        rows[..., 0] = -DEGREE * settings.body_roll * settings.pelvis * (np.sin(rhythm.beat) * activity)[:, None]
        chest[:, 0] = rows[:, 0, 0]
    elif settings.style == "toy":
        shift += _surge(plan, settings, rhythm, feet)

    carrying = np.einsum("frk,rb->fbk", rows, backbone.follow)
    if settings.style == "natural" and len(backbone.rows) == 2:
        gathered = time.smooth(rhythm.ahead @ backbone.across @ (-1, 1), 0.1) * activity
        gathered = 0.72 * gathered + 0.28 * np.hypot(gathered, 0.2) - 0.056  # a back arches more than it hollows
        carrying[..., 1] += DEGREE * 18 * settings.spine * np.outer(gathered * rhythm.running, backbone.places)

    lean, bank = _lean(character, plan, settings, rhythm, biped)
    shift[:, 1] -= np.sin(bank) * character.hip_height * 0.6
    carrying[..., 0] += bank[:, None]
    carrying[..., 1] += lean[:, None] * (0.55 if backbone.torso else 1.0 if biped else 0.3)
    chest[:, 0] += bank
    chest[:, 1] += lean * 1.15 - DEGREE * 0.7 * (1 - np.cos(rhythm.breath)) * settings.spine

    settling = np.sin(rhythm.breath) * (1 - np.cos(rhythm.breath)) / 1.3 * settings.pelvis
    shift[:, 1] += (0.018 if biped else 0.01) * size * settling
    carrying[..., 0] += DEGREE * (1.2 if biped else 0.6) * settling[:, None]
    return Sway(shift, carrying, chest, stride[:, 0])


def _lean(character: Character, plan: Plan, settings: Settings, rhythm: Rhythm, biped: bool) -> tuple[Array, Array]:
    """Forward lean, and the bank into a bend: each (frames,)."""
    lean = np.full(rhythm.time.frames, DEGREE * settings.lean)
    if settings.style != "natural":
        return lean, 0 * lean
    pull = np.clip(rhythm.acceleration / character.gravity, -0.45, 0.45)
    if biped:
        upright = character.figure.posture.heads[_top(character)] - character.hips.mean(0)
        erect = float(smoothstep(np.arctan2(upright[2], abs(upright[0])), 0.5, 1.1))
        pace = np.clip(rhythm.velocity[:, 0] / np.sqrt(character.gravity * character.hip_height), -0.3, 1.6)
        stoop = 26 * max(settings.crouch, plan.cycle.pattern.crouch) - 5 * min(settings.energy, 0)
        velocity = rhythm.time.smooth(rhythm.velocity, 0.4)
        climb = np.maximum(velocity[:, 2], 0) / np.maximum(length(velocity), 0.2 * plan.cycle.speed + 1e-9)
        stoop = stoop + 22 * climb
        if plan.cycle.pattern.offset == 0:  # a hopper folds forward over each landing
            stoop = stoop + 22 * rhythm.time.smooth(np.sin(np.pi * rhythm.stance_share).mean(1), 0.2) * rhythm.activity
        lean += (
            DEGREE * (pace * (6 - 3 * character.figure.stubby + 6 * rhythm.running) + stoop) + 0.4 * pull[:, 0]
        ) * (0.4 + 0.6 * erect)
    return lean, -np.arctan(pull[:, 1]) * (0.8 - 0.6 * character.sprawl)


def _top(character: Character) -> int:
    anatomy = character.anatomy
    return character.skeleton.index[anatomy.head or (anatomy.body, *anatomy.spine)[-1]]


def _surge(plan: Plan, settings: Settings, rhythm: Rhythm, feet: Feet) -> Array:
    """A toy's body goes where its stance leg's swing puts it, ahead of the even route or behind."""
    steady = feet.contacts.down & (np.abs(rhythm.duty - 0.5) < 0.05)
    lead = (toy_wave(rhythm.stance_share, settings) - (2 * rhythm.stance_share - 1)) * steady
    lead = lead.sum(1) / np.maximum(steady.sum(1), 1)
    return rhythm.velocity * (lead * plan.cycle.seconds / 4)[:, None]
