"""Heel strike, flat, heel-off, toe-off and the fold in swing. Angles are positive with the heel up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Values, dot, length, ramp, turn
from ..contacts import Contacts
from ..plan import Plan
from ..settings import Settings
from ..stance import Stance
from ..standing.figure import LegShape
from .grip import grip
from .rhythm import Rhythm
from .timeline import Timeline


@dataclass(frozen=True)
class Roll:
    """How a kind of foot rolls in a full stride. Angles are degrees."""

    strike: float  # toes up at touchdown
    push: float  # heel up at lift-off
    push_share: float  # of the contact, spent lifting the heel
    fold: float  # added in swing
    toe_bend: float  # the most that toes bend back; below zero in swing is `curl`
    curl: float


PLANTIGRADE = Roll(strike=14, push=58, push_share=0.68, fold=-22, toe_bend=42, curl=0)
BIRD = Roll(strike=8, push=26, push_share=0.36, fold=26, toe_bend=40, curl=25)
FORE_PAW = Roll(strike=4, push=52, push_share=0.38, fold=28, toe_bend=22, curl=22)
HIND_PAW = Roll(strike=8, push=42, push_share=0.38, fold=22, toe_bend=22, curl=15)
SPRAWLED = Roll(strike=0, push=16, push_share=0.35, fold=6, toe_bend=16, curl=0)
_FULL_STRIDE = 1.35  # leg lengths
_SETTLE_SHARE = 0.2
_PUSH_POWER = 3.0
_PUSH_GAIN = 0.175  # of a leg's length, by toe-off
_TRAILING = np.radians(30)  # the leg's angle then
_TUCK = (-0.45, 0.2)  # shares of the swing at which the tuck begins and is fullest
_INSTEP = 0.68  # share of a foot's length ahead of the ankle that a person's ball joint lies at


@dataclass(frozen=True, eq=False)
class Feet:
    """Arrays are (frames, legs, ...), world space."""

    time: Timeline
    walking: Array  # (frames,) bool
    contacts: Contacts
    soles: Array  # the middle of the sole, were the foot flat
    level: Array  # rotation of the flat foot
    pitch: Array
    toe_pitch: Array
    ankles: Array
    arc: Array  # 0 on the ground, 1 in mid-swing
    tuck: Array  # 0 under load, 1 where the leg folds as it does in the air


def roll_feet(
    stance: Stance, plan: Plan, settings: Settings, contacts: Contacts, soles: Array, level: Array, rhythm: Rhythm
) -> Feet:
    arc = 4 * contacts.swing * (1 - contacts.swing)
    to_lift = (plan.times[:, None] - plan.steps.lift[contacts.step]) / ((1 - plan.cycle.duties) * plan.cycle.seconds)
    lifting = np.where(contacts.down, np.minimum(to_lift, 0), contacts.swing)
    tuck = ramp(lifting, _TUCK[0], _TUCK[1]) * ramp(lifting, 1, _TUCK[1])
    tuck = np.where(rhythm.duty > 0.5, tuck, ramp(contacts.swing, 0, 0.3) * ramp(contacts.swing, 1, 0.5))
    tuck *= settings.style == "natural"
    pitch = toe_pitch = np.zeros(arc.shape)
    ankles = soles
    if not stance.figure.pointed.all():
        if settings.style == "natural":
            pitch, toe_pitch = _natural(stance, plan, settings, contacts, rhythm)
        elif settings.style == "cartoon":
            lean = -np.arcsin(np.clip(rhythm.ahead * stance.leg_length / stance.figure.chords, -0.6, 0.6))
            share = (1 - settings.paw_flatten) * min(settings.foot_roll, 1) * rhythm.activity[:, None]
            pitch = toe_pitch = lean * share * ~stance.figure.sprawled * ~stance.figure.pointed
        ankles = _ankles(stance, pitch, toe_pitch, arc)
        ankles = soles + turn(level, ankles + grip(rhythm.time, contacts, _rolled(stance, pitch, toe_pitch, ankles)))
    return Feet(rhythm.time, rhythm.running < 0.5, contacts, soles, level, pitch, toe_pitch, ankles, arc, tuck)


def pitched(level: Array, pitch: Array) -> Array:
    """Rotations turned nose-down about their own left axis."""
    cos, sin = np.cos(pitch)[..., None], np.sin(pitch)[..., None]
    forward, up = level[..., 0], level[..., 2]
    return np.stack([forward * cos - up * sin, level[..., 1], forward * sin + up * cos], -1)


def _kinds(stance: Stance) -> Array:
    """Each leg's Roll as columns (7, legs), in radians, then the share of the roll that its toes take at once."""
    kinds = []
    for leg, hip in zip(stance.figure.legs, stance.hips, strict=True):
        if leg.sprawled:
            kind = SPRAWLED
        elif len(stance.sides) <= 2:
            kind = PLANTIGRADE if stance.figure.plantigrade else BIRD
        else:
            kind = FORE_PAW if hip[0] > stance.hips[:, 0].mean() else HIND_PAW
        sole = leg.sole
        # A ball joint close to the ankle gives little reach, so there the toes roll early too.
        instep = (sole.ball - sole.ankle)[0] / max((sole.tip - sole.ankle)[0], 1e-9)
        early = float(np.clip(1 - instep / _INSTEP, 0, 1))
        lever = length(sole.ankle - sole.ball - early * (sole.tip - sole.ball)) / leg.size
        scale = np.radians(min(1, 0.22 / max(lever, 1e-9))) * (not leg.pointed)  # a long foot rises as far, not more
        angles = np.array([kind.strike, kind.push, kind.fold, kind.toe_bend, kind.curl]) * scale
        if kind is PLANTIGRADE and not leg.pointed:
            angles[1] = _even_push(leg, early, angles[3])
        angles[3:] *= sole.toe < len(leg.bones)
        kinds.append([*angles, kind.push_share, early])
    return np.array(kinds).T


def _even_push(leg: LegShape, early: float, toe_bend: float) -> float:
    """The heel lift that lengthens the trailing leg as much as a person's does, whatever the shoe."""
    ankle, ball, tip = (point[2] + 1j * point[0] for point in (leg.sole.ankle, leg.sole.ball, leg.sole.tip))
    pitch = np.radians(np.linspace(15, PLANTIGRADE.push))
    toe_pitch = pitch - _toe_bend(pitch, early, toe_bend)
    moved = tip + (ball - tip) * np.exp(1j * toe_pitch) + (ankle - ball) * np.exp(1j * pitch) - ankle
    gains = np.maximum.accumulate((moved * np.exp(-1j * _TRAILING)).real)
    return float(np.interp(_PUSH_GAIN * leg.limb.longest, gains, pitch))


def _toe_bend(pitch: Array, early: Values, most: Values) -> Array:
    bend = np.maximum(pitch, 0) * (1 - early)
    return bend * most / (most**4 + bend**4 + 1e-24) ** 0.25


def _natural(stance: Stance, plan: Plan, settings: Settings, contacts: Contacts, rhythm: Rhythm) -> tuple[Array, Array]:
    steps, period = plan.steps, plan.cycle.seconds
    strike, push, fold, toe_bend, curl, push_share, early = _kinds(stance)[:, steps.leg]
    strength = min(settings.foot_roll, 1.5)

    # Each swing is described at the step that it leaves.
    follows = np.roll(steps.leg, -1) == steps.leg
    move = (np.roll(steps.position, -1, 0) - steps.position) * follows[:, None] / stance.leg_length
    flight = np.where(follows, np.roll(steps.land, -1), period) - np.where(follows, steps.lift, 0)
    reach = np.clip(dot(move, steps.rotation[..., 0]) / _FULL_STRIDE, -1, 1.15)
    climb = dot(move, steps.rotation[..., 2])
    onward, backward = np.maximum(reach, 0), np.maximum(-reach, 0)
    held = np.minimum(steps.lift - steps.land, 2 * flight)
    running = ramp(held / (held + flight), 0.5, 0.4)
    sidle = np.minimum(np.abs(dot(move, steps.rotation[..., 1])), 0.6)
    tiptoe = np.radians(22) * plan.cycle.pattern.on_toes * (push > 0)
    leave = strength * (push * (onward**0.6 * (1 - 0.25 * (tiptoe > 0)) + 0.3 * sidle) - strike * backward)
    arrive = -strike * onward * (1 - 0.8 * running) * (1 - ramp(np.abs(climb), 0.03, 0.15))
    arrive = strength * (arrive + push * (0.5 * backward + 0.2 * sidle + 0.35 * ramp(-climb, 0.05, 0.3)) + tiptoe)
    arrived = np.roll(arrive * follows, 1)
    pushing = np.maximum(push_share * (1 + 0.2 * running) * held, 1e-6)
    settling = np.minimum(steps.lift - steps.land, 2 * np.roll(flight, 1)) * (_SETTLE_SHARE + 0.3 * (arrived > 0))
    folding = strength * (fold + np.radians(22) * running * (push > 0)) * np.minimum(1.4 * onward + 0.5 * sidle, 1)

    step, share, times = contacts.step, contacts.swing, plan.times[:, None]
    power = np.clip(3 * pushing / flight, 2, _PUSH_POWER)
    rising = np.clip(1 - (steps.lift[step] - times) / pushing[step], 0, 1) ** power[step]
    planted = arrived[step] * ramp(times - steps.land[step], np.maximum(settling, 1e-6)[step], 0) + leave[step] * rising
    rest = 1 - share
    momentum = np.minimum(power * flight / pushing, 3.5)[step] * share * rest**3
    airborne = leave[step] * (1 + momentum) + (arrive - leave)[step] * ramp(share, 0, 0.94)
    airborne += folding[step] * 23.5 * share**2 * rest**2.6
    pitch = np.where(contacts.down, planted, airborne)

    bend = _toe_bend(pitch, early[step], toe_bend[step]) * (ramp(share, 0.5, 0) + ramp(share, 0.6, 1))
    curling = strength * (curl * onward)[step] * 16 * (share * rest) ** 2
    return pitch, pitch - bend + curling


def _ankles(stance: Stance, pitch: Array, toe_pitch: Array, arc: Array) -> Array:
    """Ankles from the middle of the flat sole, rolled about the heel, or the ball and the tip of the toes."""
    ankle, heel, ball, tip = (point[:, 2] + 1j * point[:, 0] for point in stance.figure.pivots)
    spin = np.exp(1j * pitch)
    on_heel = heel + (ankle - heel) * spin
    on_toes = tip + (ball - tip) * np.exp(1j * toe_pitch) + (ankle - ball) * spin
    # In the air the pivot passes gradually from toe to heel, or the knee would jerk as the foot comes level.
    gap = on_toes.real - on_heel.real
    softness = 0.3 * np.abs(tip - heel) * ramp(arc)
    toward = np.where(arc > 0, gap / np.sqrt(gap * gap + softness * softness + 1e-24), np.sign(pitch))
    point = on_heel + (on_toes - on_heel) * (1 + toward) / 2
    return np.stack([point.imag, np.broadcast_to(stance.figure.pivots[0, :, 1], pitch.shape), point.real], -1)


def _rolled(stance: Stance, pitch: Array, toe_pitch: Array, ankles: Array) -> Array:
    """The soles' probes (frames, legs, 3, probes) from the middle of the flat sole, before the legs are posed."""
    figure = stance.figure
    points, on_toes = figure.probes.points, figure.probes.on_toes
    ankle, ball = (figure.pivots[pivot, :, 2:] + 1j * figure.pivots[pivot, :, :1] for pivot in (0, 2))
    toes = on_toes * (points[..., 2] + 1j * points[..., 0] - ball)
    foot = points[..., 2] + 1j * points[..., 0] - ankle - toes
    rolled = foot * np.exp(1j * pitch)[..., None] + toes * np.exp(1j * toe_pitch)[..., None]
    rolled = (rolled + (ankles[..., 2:] + 1j * ankles[..., :1])) * ~figure.pointed[:, None]
    return np.stack([rolled.imag, np.zeros(rolled.shape), rolled.real], 2)
