"""From footsteps to a pose per frame: feet, then trunk, then legs, then the rest."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, length, turn
from ..clip import Clip
from ..contacts import locate
from ..limits import check_size
from ..plan import Plan
from ..settings import Settings
from ..stance import Stance
from .arms import swing_arms
from .backbone import backbone_of
from .feet import Feet, roll_feet
from .finish import finish
from .grip import grip
from .head import steady_head
from .legs import reach_legs
from .oscillators import chain_of, oscillate
from .pose import Pose
from .rhythm import Rhythm, feel_rhythm
from .sway import sway_trunk
from .swings import carry_soles
from .tail import sway_tails
from .trunk import fit_trunk
from .wings import fold_wings

_GRIP_PASSES = 4
_GRIP_TOLERANCE = 0.001  # of leg length


def animate(stance: Stance, plan: Plan, settings: Settings) -> Clip:
    check_size(len(stance.sides), len(stance.skeleton.names), len(plan.route.position))
    swings = [(each, chain_of(stance, each)) for each in settings.oscillators if each.bone]
    contacts = locate(plan.steps, plan.times, len(stance.sides))
    soles, level = carry_soles(stance, plan, contacts, settings)
    rhythm = feel_rhythm(stance, plan, contacts, soles, idle=plan.loop and settings.motion == "idle")
    feet = roll_feet(stance, plan, settings, contacts, soles, level, rhythm)

    backbone = backbone_of(stance, bends=settings.spine > 0)
    sway = sway_trunk(stance, plan, settings, rhythm, feet, backbone)
    pose = Pose(stance, plan.route.rotation, plan.route.position)
    bob = fit_trunk(pose, plan, settings, rhythm, feet, backbone, sway)
    steady_head(pose, settings, rhythm, bob)
    swing_arms(pose, plan, settings, rhythm, sway)
    sway_tails(pose, settings, rhythm, bob)
    fold_wings(pose, settings, rhythm, bob)

    # Oscillators above the legs come first, so that the feet stay planted under them.
    in_legs = {bone for leg in stance.figure.legs for bone in stance.skeleton.family(*leg.bones)} if swings else set()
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
        move = turn(feet.level, grip(rhythm.time, feet.contacts, _sole_points(pose, feet)))
        move *= (short.max(0, where=feet.contacts.down, initial=0) < 0.05 * pose.stance.leg_length)[:, None]
        worst = float(length(move).max()) / pose.stance.leg_length
        if worst < _GRIP_TOLERANCE / 2:
            break
        ankles = ankles + move
        short = reach_legs(pose, settings, feet, ankles)
        if worst < 6 * _GRIP_TOLERANCE:
            break
    return np.where(feet.contacts.down, short, 0)


def _sole_points(pose: Pose, feet: Feet) -> Array:
    probes = pose.stance.figure.probes
    bones, shape = probes.bones.ravel().tolist(), (len(feet.soles), *probes.bones.shape, 3)
    rotations = np.stack([pose.rotation(bone) for bone in bones], 1).reshape(*shape, 3)
    heads = np.stack([pose.head(bone) for bone in bones], 1).reshape(shape)
    return probes.skinned(rotations, heads, feet.soles, feet.level)
