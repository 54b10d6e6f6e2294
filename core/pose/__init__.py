"""From footsteps to a pose per frame: feet, then trunk, then legs, then the rest."""

from __future__ import annotations

import numpy as np

from ..clip import Clip
from ..math import Array, length, rotate
from ..plan.contacts import locate
from ..plan.plan import Plan
from ..rig.character import Character
from ..settings import Settings
from ..settings.limits import check_size
from .backbone import backbone_of
from .feet import Feet, roll_feet
from .finish import finish
from .foot_lock import grip
from .layers.arms import swing_arms
from .layers.head import steady_head
from .layers.oscillators import chain_of, oscillate
from .layers.tail import sway_tails
from .layers.wings import fold_wings
from .legs import reach_legs
from .pose import Pose
from .rhythm import Rhythm, feel_rhythm
from .sway import sway_trunk
from .swings import carry_soles
from .trunk import fit_trunk

_GRIP_PASSES = 4
_GRIP_TOLERANCE = 0.001  # of leg length


def animate(character: Character, plan: Plan, settings: Settings) -> Clip:
    check_size(len(character.sides), len(character.skeleton.names), len(plan.trajectory.position))
    swings = [(each, chain_of(character, each)) for each in settings.oscillators if each.bone]
    contacts = locate(plan.steps, plan.times, len(character.sides))
    soles, level = carry_soles(character, plan, contacts, settings)
    rhythm = feel_rhythm(character, plan, contacts, soles, idle=plan.loop and settings.motion == "idle")
    feet = roll_feet(character, plan, settings, contacts, soles, level, rhythm)

    backbone = backbone_of(character, bends=settings.spine > 0)
    sway = sway_trunk(character, plan, settings, rhythm, feet, backbone)
    pose = Pose(character, plan.trajectory.rotation, plan.trajectory.position)
    bob = fit_trunk(pose, plan, settings, rhythm, feet, backbone, sway)
    steady_head(pose, settings, rhythm, bob)
    swing_arms(pose, plan, settings, rhythm, sway)
    sway_tails(pose, settings, rhythm, bob)
    fold_wings(pose, settings, rhythm, bob)

    # Oscillators above the legs come first, so that the feet stay planted under them.
    in_legs = (
        {bone for leg in character.figure.legs for bone in character.skeleton.family(*leg.bones)} if swings else set()
    )
    for oscillator, bones in swings:
        if bones[0] not in in_legs:
            oscillate(pose, oscillator, bones, rhythm)
    short = _plant(pose, plan, settings, rhythm, feet)
    for oscillator, bones in swings:
        if bones[0] in in_legs:
            oscillate(pose, oscillator, bones, rhythm)
    return finish(pose, plan, settings, contacts, rhythm, short)


def _plant(pose: Pose, plan: Plan, settings: Settings, rhythm: Rhythm, feet: Feet) -> Array:
    """Pose the legs until their skin grips. Returns how far each planted leg falls short (frames, legs)."""
    ankles = feet.ankles
    short = reach_legs(pose, settings, feet, ankles)
    for _ in range(_GRIP_PASSES):
        move = rotate(feet.level, grip(rhythm.time, feet.contacts, _sole_points(pose, feet)))
        move *= (short.max(0, where=feet.contacts.down, initial=0) < 0.05 * pose.character.leg_length)[:, None]
        worst = float(length(move).max()) / pose.character.leg_length
        if worst < _GRIP_TOLERANCE / 2:
            break
        ankles = ankles + move
        short = reach_legs(pose, settings, feet, ankles)
        if worst < 6 * _GRIP_TOLERANCE:
            break
    return np.where(feet.contacts.down, short, 0)


def _sole_points(pose: Pose, feet: Feet) -> Array:
    probes = pose.character.figure.probes
    bones, shape = probes.bones.ravel().tolist(), (len(feet.soles), *probes.bones.shape, 3)
    rotations = np.stack([pose.rotation(bone) for bone in bones], 1).reshape(*shape, 3)
    heads = np.stack([pose.head(bone) for bone in bones], 1).reshape(shape)
    return probes.skinned(rotations, heads, feet.soles, feet.level)
