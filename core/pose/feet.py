"""Heel strike, flat, heel-off, toe-off and the fold in swing. Angles are positive with the heel up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, dot, length, rotate, smoothstep
from ..math.timeline import Timeline
from ..plan.contacts import Contacts
from ..plan.plan import Plan
from ..rig.character import Character
from ..settings import Settings
from ..styles.rolls import FULL_STRIDE, PUSH_POWER, ankle_on_heel, ankle_on_toes, rolls_of, side_view, toe_bend
from .foot_lock import grip
from .rhythm import Rhythm

_SETTLE_SHARE = 0.2  # of a contact, for the foot to come flat
_TUCK = (-0.45, 0.2)  # shares of the swing at which the tuck begins and is fullest


@dataclass(frozen=True, eq=False)
class Feet:
    """Arrays are (frames, legs, ...), world space."""

    time: Timeline
    walking: Array  # (frames,) bool
    shortest_swing: float  # share of the cycle
    contacts: Contacts
    soles: Array  # the middle of the sole, were the foot flat
    level: Array  # rotation of the flat foot
    pitch: Array
    toe_pitch: Array
    ankles: Array
    arc: Array  # 0 on the ground, 1 in mid-swing
    tuck: Array  # 0 under load, 1 where the leg folds as it does in the air


def roll_feet(
    character: Character, plan: Plan, settings: Settings, contacts: Contacts, soles: Array, level: Array, rhythm: Rhythm
) -> Feet:
    arc = 4 * contacts.swing * (1 - contacts.swing)
    to_lift = (plan.times[:, None] - plan.steps.lift[contacts.step]) / ((1 - plan.cycle.duties) * plan.cycle.seconds)
    lifting = np.where(contacts.down, np.minimum(to_lift, 0), contacts.swing)
    tuck = smoothstep(lifting, _TUCK[0], _TUCK[1]) * smoothstep(lifting, 1, _TUCK[1])
    tuck = np.where(rhythm.duty > 0.5, tuck, smoothstep(contacts.swing, 0, 0.3) * smoothstep(contacts.swing, 1, 0.5))
    tuck *= settings.style == "natural"
    pitch = toe_pitch = np.zeros(arc.shape)
    ankles = soles
    figure = character.figure
    lean = -np.arcsin(np.clip(rhythm.ahead * character.leg_length / figure.chords, -0.6, 0.6))
    if settings.style == "natural" and not figure.pointed.all():
        pitch, toe_pitch = _natural(character, plan, settings, contacts, rhythm)
    elif settings.style == "cartoon":
        share = (1 - settings.paw_flatten) * min(settings.foot_roll, 1) * smoothstep(arc)  # planted feet stay flat
        pitch = toe_pitch = lean * share * ~figure.sprawled * ~figure.pointed

    rolling = figure.shod | ~figure.pointed
    if rolling.any():
        ankles = _ankles(character, pitch, toe_pitch, arc)
        points = _rolled(character, pitch + lean * figure.shod, toe_pitch, ankles) * rolling[:, None, None]
        ankles = soles + rotate(level, ankles + grip(rhythm.time, contacts, points))
    walking, swing = rhythm.running < 0.5, 1 - float(plan.cycle.duties.max())
    return Feet(rhythm.time, walking, swing, contacts, soles, level, pitch, toe_pitch, ankles, arc, tuck)


def pitched(level: Array, pitch: Array) -> Array:
    """Rotations turned nose-down about their own left axis."""
    cos, sin = np.cos(pitch)[..., None], np.sin(pitch)[..., None]
    forward, up = level[..., 0], level[..., 2]
    return np.stack([forward * cos - up * sin, level[..., 1], forward * sin + up * cos], -1)


def _natural(
    character: Character, plan: Plan, settings: Settings, contacts: Contacts, rhythm: Rhythm
) -> tuple[Array, Array]:
    steps, period = plan.steps, plan.cycle.seconds
    rolls = rolls_of(character)
    strike, push, fold, push_share = (
        each[steps.leg] for each in (rolls.strike, rolls.push, rolls.fold, rolls.push_share)
    )
    strength = min(settings.foot_roll, 1.5)

    # Each swing is described at the step that it leaves.
    follows = steps.followed
    move = (np.roll(steps.position, -1, 0) - steps.position) * follows[:, None] / character.leg_length
    flight = np.where(follows, np.roll(steps.land, -1), period) - np.where(follows, steps.lift, 0)
    reach = np.clip(dot(move, steps.rotation[..., 0]) / FULL_STRIDE, -1, 1.15)
    climb = dot(move, steps.rotation[..., 2])
    onward, backward = np.maximum(reach, 0), np.maximum(-reach, 0)
    held = np.minimum(steps.lift - steps.land, 2 * flight)
    running = smoothstep(held / (held + flight), 0.5, 0.4)
    sidle = np.minimum(np.abs(dot(move, steps.rotation[..., 1])), 0.6)
    tiptoe = np.radians(22) * plan.cycle.pattern.on_toes * (push > 0)
    leave = strength * (push * (onward**0.6 * (1 - 0.25 * (tiptoe > 0)) + 0.3 * sidle) - strike * backward)
    arrive = -strike * onward * (1 - 0.8 * running) * (1 - smoothstep(np.abs(climb), 0.03, 0.15))
    arrive = strength * (arrive + push * (0.5 * backward + 0.2 * sidle + 0.35 * smoothstep(-climb, 0.05, 0.3)) + tiptoe)
    arrived = np.roll(arrive * follows, 1)
    pushing = push_share * (1 + 0.2 * running) * held
    pushing = np.maximum(np.where(np.isinf(steps.land), np.minimum(pushing, steps.lift), pushing), 1e-6)
    settling = np.minimum(steps.lift - steps.land, 2 * np.roll(flight, 1)) * (_SETTLE_SHARE + 0.3 * (arrived > 0))
    folding = strength * (fold + np.radians(22) * running * (push > 0)) * np.minimum(1.4 * onward + 0.5 * sidle, 1)

    step, share, times = contacts.step, contacts.swing, plan.times[:, None]
    power = np.clip(3 * pushing / flight, 2, PUSH_POWER)
    rising = np.clip(1 - (steps.lift[step] - times) / pushing[step], 0, 1) ** power[step]
    planted = (
        arrived[step] * smoothstep(times - steps.land[step], np.maximum(settling, 1e-6)[step], 0) + leave[step] * rising
    )
    rest = 1 - share
    momentum = np.minimum(power * flight / pushing, 3.5)[step] * share * rest**3
    airborne = leave[step] * (1 + momentum) + (arrive - leave)[step] * smoothstep(share, 0, 0.94)
    airborne += folding[step] * 23.5 * share**2 * rest**2.6
    pitch = np.where(contacts.down, planted, airborne)

    bend = toe_bend(pitch, rolls.early, rolls.toe_bend) * (smoothstep(share, 0.5, 0) + smoothstep(share, 0.6, 1))
    curling = strength * rolls.curl * onward[step] * 16 * (share * rest) ** 2
    return pitch, pitch - bend + curling


def _ankles(character: Character, pitch: Array, toe_pitch: Array, arc: Array) -> Array:
    """Ankles from the middle of the flat sole, rolled about the heel, or the ball and the tip of the toes."""
    pivots = character.figure.pivots
    on_heel, on_toes = ankle_on_heel(pivots, pitch), ankle_on_toes(pivots, pitch, toe_pitch)
    # In the air the pivot passes gradually from toe to heel, or the knee would jerk as the foot comes level.
    gap = on_toes.real - on_heel.real
    softness = 0.3 * length(pivots[3] - pivots[1]) * smoothstep(arc)
    toward = np.where(arc > 0, gap / np.sqrt(gap * gap + softness * softness + 1e-24), np.sign(pitch))
    point = on_heel + (on_toes - on_heel) * (1 + toward) / 2
    return np.stack([point.imag, np.broadcast_to(pivots[0, :, 1], pitch.shape), point.real], -1)


def _rolled(character: Character, pitch: Array, toe_pitch: Array, ankles: Array) -> Array:
    """The soles' probes (frames, legs, 3, probes) from the middle of the flat sole, before the legs are posed."""
    figure = character.figure
    points, (ankle, _, ball, _) = side_view(figure.probes.points), side_view(figure.pivots)[..., None]
    toes = figure.probes.on_toes * (points - ball)
    rolled = (points - ankle - toes) * np.exp(1j * pitch)[..., None] + toes * np.exp(1j * toe_pitch)[..., None]
    rolled = rolled + side_view(ankles)[..., None]
    return np.stack([rolled.imag, np.zeros(rolled.shape), rolled.real], 2)
