"""How high each row of hips rides: over the ground that the feet stand on, and as high as the legs allow."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..gait.cycle import spared_leg
from ..math import Array, dot, smoothstep
from ..plan.plan import Plan
from ..rig.character import Character
from ..settings import Settings
from .backbone import Backbone
from .feet import Feet
from .rhythm import Rhythm

STIFF_STYLES = ("toy", "cartoon")
_LANDING_REACH = 0.988  # of a leg's full reach, at touchdown and lift-off
_KNEE_GIVE = 0.016  # of a straight leg's length, as it takes the weight


def ground_under_legs(character: Character, plan: Plan, rhythm: Rhythm) -> Array:
    """A smooth ground height for each leg (frames, legs), along up from its home."""
    trajectory, steps, times = plan.trajectory, plan.steps, plan.times
    ups = trajectory.home_rotations[..., 2]
    if trajectory.crests is None and np.ptp(steps.position[:, 2]) < 1e-9 and ups[..., 2].min() > 1 - 1e-12:
        return steps.position[0, 2] - trajectory.homes[..., 2]
    period = plan.cycle.seconds
    land, lift = np.maximum(steps.land, times[0] - 2 * period), np.minimum(steps.lift, times[-1] + 2 * period)
    settle = np.minimum((lift - land) / 2, 0.4 * period)
    moments = np.column_stack([land + settle, lift - settle])
    ground = np.empty(trajectory.homes.shape)
    bounds = np.searchsorted(steps.leg, np.arange(len(character.sides) + 1))
    for leg, (first, last) in enumerate(pairwise(bounds)):
        for axis, values in enumerate(steps.position[first:last].repeat(2, 0).T):
            ground[:, leg, axis] = np.interp(times, moments[first:last].ravel(), values)
    heights = dot(rhythm.time.smooth(ground, 0.3) - trajectory.homes, ups)
    if trajectory.crests is not None:
        lacking = trajectory.crests - heights - 0.5 * max(character.figure.belly, 0)
        heights = heights + rhythm.time.envelope(np.maximum(lacking, 0), 0.3)
    return heights


def bob(character: Character, plan: Plan, settings: Settings, rhythm: Rhythm, backbone: Backbone) -> Array:
    """The rise and fall that each row would like (frames, rows), from standing height."""
    size, across, time = character.leg_length, backbone.across, rhythm.time
    crouch = max(settings.crouch, plan.cycle.pattern.crouch) + 0.12 * max(settings.weight, 0)
    room = min(0.25 * character.hip_height, 0.6 * max(character.figure.belly, 0))
    height = np.full((time.frames, across.shape[1]), _tallness(character, settings) - crouch * room)
    height -= 0.003 * size * (1 - np.cos(rhythm.breath))[:, None] * settings.bounce
    if settings.style == "piston":
        return height + (settings.body_bob * size * rhythm.activity * (-np.cos(2 * rhythm.beat)))[:, None]
    if settings.style in STIFF_STYLES:
        return height + _spring(character, plan, rhythm, across) * rhythm.running[:, None]

    support = rhythm.load + 1e-3
    vault = -0.5 * ((support * rhythm.ahead**2) @ across) / (support @ across) * size
    vault = time.smooth(vault, 0.1) * (0.55 if len(character.sides) <= 2 else 0.35) * rhythm.activity[:, None]
    if settings.limp:
        lame = spared_leg(character, settings.limp)
        vault -= 0.03 * size * abs(settings.limp) * np.outer(rhythm.load[:, lame] * rhythm.activity, across[lame] > 0)
    springing = rhythm.activity if plan.cycle.pattern.offset == 0 else rhythm.running
    if springing.any():
        vault += (_spring(character, plan, rhythm, across) - vault) * springing[:, None]
    return height + vault * _bounce(settings)


def _bounce(settings: Settings) -> float:
    return settings.bounce * (1 + 0.35 * settings.energy + 0.25 * settings.weight)


def _tallness(character: Character, settings: Settings) -> float:
    """How much higher than in the posture the creature walks."""
    figure = character.figure
    if settings.style == "piston" and settings.knee_height is not None:
        knees = [leg.limb.joints[1, 2] for leg in figure.legs if leg.limb.rod is None and len(leg.limb.joints) > 2]
        rise = settings.knee_height - float(np.mean(knees)) if knees else 0.0
        return max(rise, -0.6 * max(figure.belly, 0))
    if len(character.sides) > 2 or (figure.chords < 0.96 * figure.easy).any():
        return 0.0
    ankles = character.homes + figure.pivots[0] - character.hips
    return float((np.sqrt(np.maximum(figure.easy**2 - ankles[:, 0] ** 2, 0)) + ankles[:, 2]).min())


def _spring(character: Character, plan: Plan, rhythm: Rhythm, across: Array) -> Array:
    """The height of a body that half-sine pushes hold up. With no foot down it falls freely."""
    push = np.sin(np.pi * rhythm.stance_share) * np.pi / (2 * rhythm.duty)
    push = np.where(rhythm.stepping, push, 1)
    lift = push @ across
    own = 0.45 if across.shape[1] == 2 else 0.0  # a galloper rocks from one end to the other
    lift = own * lift + (1 - own) * push.mean(1, keepdims=True)
    gravity = min(character.gravity, 7 * character.hip_height / plan.cycle.seconds**2)
    return rhythm.time.integral(rhythm.time.integral(gravity * (lift - 1) * rhythm.activity[:, None]))


def excess_height(
    character: Character, settings: Settings, rhythm: Rhythm, feet: Feet, hips: Array, ups: Array
) -> Array:
    """How far each hip must come down for its leg to reach (frames, legs). Negative where it has room."""
    figure = character.figure
    reach = figure.usable
    if settings.style in STIFF_STYLES:
        give = np.radians(settings.knee_give) * (settings.style == "cartoon")
        given = np.array([leg.limb.chord - leg.limb.span(give) for leg in figure.legs])
        chords = figure.chords - given * np.sin(np.pi * rhythm.stance_share) ** 2 * rhythm.stepping
        reach = np.where(figure.sprawled, reach, np.minimum(chords, reach))
    elif settings.style == "natural" and figure.plantigrade:
        taking = smoothstep(rhythm.stance_share, 0, 0.18) * smoothstep(rhythm.stance_share, 0.6, 0.18) * rhythm.stepping
        effort = np.minimum(
            np.abs(rhythm.velocity[:, :1]) ** 2 / (0.185 * character.gravity * character.hip_height), 1.6
        )
        reach = reach * (1 - _KNEE_GIVE * effort * taking * figure.jointed)
    elif settings.style == "natural":  # a leg that met the ground dead straight would jerk
        ends = (2 * rhythm.stance_share - 1) ** 2 * rhythm.stepping * rhythm.activity[:, None]
        reach = reach - np.maximum(reach - _LANDING_REACH * figure.longest, 0) * ends * figure.jointed
    if settings.style == "piston" and settings.telescope:
        reach = np.where([leg.limb.rod is not None for leg in figure.legs], 2 * reach, reach)
    toward = hips - feet.ankles
    above = dot(toward, ups)
    allowed = np.sqrt(np.maximum(reach**2 - dot(toward, toward) + above**2, (0.2 * character.hips[:, 2]) ** 2))
    return above - allowed - character.leg_length * feet.arc * (0.08 + 0.6 * feet.arc)


def cramp(character: Character, feet: Feet, hips: Array, ups: Array) -> Array:
    """How far each hip must rise for its leg not to fold flat, as on a high step (frames, legs)."""
    figure = character.figure
    shortest = np.array([leg.limb.shortest for leg in figure.legs])
    least = np.maximum(1.15 * shortest, 0.5 * figure.chords * (1 - feet.arc))
    toward = hips - feet.ankles
    above = dot(toward, ups)
    needed = np.sqrt(np.maximum(least**2 - dot(toward, toward) + above**2, 0))
    return np.maximum(needed - above, 0) * (figure.jointed & ~figure.sprawled)


def follows_exactly(settings: Settings, rhythm: Rhythm) -> bool:
    """Whether the body rides right on its legs, unsmoothed: a stiff style does, and so does an idle."""
    return settings.style in STIFF_STYLES or bool(rhythm.breath.any())


def lowered(
    character: Character, plan: Plan, settings: Settings, rhythm: Rhythm, wanted: Array, excess: Array
) -> Array:
    """The wanted bob (frames, rows), brought down smoothly wherever it is in excess."""
    time, size = rhythm.time, character.leg_length
    excess = np.maximum(excess, 0)
    if follows_exactly(settings, rhythm):
        return wanted - excess
    vaulting = wanted - time.cover(excess, 0.06)

    # Straight legs would have the body vault further than animals do. They bend instead.
    span = rhythm.half_bob + 0.02
    trough, crest = -time.envelope(-vaulting, span), time.envelope(vaulting, span)
    most = (0.055 if len(character.sides) <= 2 else 0.028) * size * _bounce(settings) * (settings.style == "natural")
    walking = trough + (vaulting - trough) * np.minimum(most / np.maximum(crest - trough, 1e-9 * size), 1)
    level = wanted - time.envelope(excess, span)
    springing = 1.0 if plan.cycle.pattern.offset == 0 or settings.style == "piston" else rhythm.running[:, None]
    return vaulting + (walking + (level - walking) * springing - vaulting) * rhythm.activity[:, None]
