"""Where the middle of each sole is on every frame, in each style's timing."""

from __future__ import annotations

import numpy as np

from ..gait.tempo import ELLIPSE_CUT
from ..math import Array, cross, dot, look_rotation, rotate, smoothstep, unit
from ..plan.contacts import Contacts
from ..plan.plan import Plan
from ..plan.swing import bezier
from ..rig.character import Character
from ..settings import Settings

# Rates of the Bézier parameter at lift-off and at touchdown. Lower is gentler on the knee, higher on the floor.
_PERSON_EASE = (1.3, 0.2)
_ANIMAL_EASE = (0.65, 0.4)
_EASE = 0.06  # share of a swing in which those rates build up from nothing
_TRAIL = 0.12  # of the stride, in mid-swing


def carry_soles(character: Character, plan: Plan, contacts: Contacts, settings: Settings) -> tuple[Array, Array]:
    """Positions (frames, legs, 3) and level rotations (frames, legs, 3, 3), world space."""
    steps, air = plan.steps, ~contacts.down
    position, rotation = steps.position[contacts.step], steps.rotation[contacts.step]
    start, end, share = contacts.step[air], contacts.coming[air], contacts.swing[air]
    if np.ptp(steps.rotation, axis=0).max() > 1e-9:
        rotation[air] = _turning(steps.rotation[start], steps.rotation[end], share * share * (3 - 2 * share))
    along, extra = _timing(character, plan, settings, share)
    position[air] = bezier(steps.position[start], steps.controls[end], steps.position[end], along)
    stride, up = steps.position[end] - steps.position[start], rotation[air][..., 2]
    if extra is not None:
        position[air] += stride * extra[:, :1] + up * extra[:, 1:]
    elif character.figure.plantigrade and settings.style == "natural":
        # A person's shin trails the thigh, unless the curve has something to clear.
        rise = dot(steps.controls[end].sum(1) / 2 - steps.position[start], up) - 4 / 3 * plan.cycle.step_height
        free = smoothstep(
            np.abs(rise) + np.abs(dot(stride, up)), 0.1 * character.leg_length, 0.02 * character.leg_length
        )
        position[air] -= (
            stride
            * (_TRAIL * (0.5 + 0.5 * _personal(character, plan)) * free * 64 * (share * (1 - share)) ** 3)[:, None]
        )
    return position, rotation


def _turning(start: Array, end: Array, share: Array) -> Array:
    up = unit(start[..., 2] + (end[..., 2] - start[..., 2]) * share[:, None], end[..., 2])
    first, last = look_rotation(start[..., 0], up), look_rotation(end[..., 0], up)
    yaw = share * np.arctan2(dot(last[..., 0], first[..., 1]), dot(last[..., 0], first[..., 0]))
    forward = rotate(first, np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]))
    return np.stack([forward, cross(up, forward), up], -1)


def toy_wave(share: Array, settings: Settings) -> Array:
    """A stiff leg's offset from its hip, -1 to 1, over half a cycle."""
    wave = 2 * share - 1 if settings.toy_wave == "triangle" else -np.cos(np.pi * share)
    swing = np.radians(settings.toy_swing)
    return np.sin(swing * wave) / np.sin(swing)


def _timing(character: Character, plan: Plan, settings: Settings, share: Array) -> tuple[Array, Array | None]:
    """The Bézier parameter, and any departure from the curve as (share of the stride, height)."""
    if settings.style == "toy":
        return _parameter_at((1 + toy_wave(share, settings)) / 2), None
    if settings.style == "piston":
        covered, height = _ellipse(share, float(plan.cycle.duties.mean()))
        along = _parameter_at(covered)
        rise = plan.cycle.step_height * (height - 4 * along * (1 - along))
        return along, np.column_stack([covered - np.clip(covered, 0, 1), rise])
    leaving, landing = (
        person + (animal - person) * (1 - _personal(character, plan))
        for person, animal in zip(_PERSON_EASE, _ANIMAL_EASE, strict=True)
    )
    early, late = np.minimum(share, _EASE), np.maximum(share - 1 + _EASE, 0)
    share = ((early * early - late * late) / (2 * _EASE) + share - early) / (1 - _EASE)
    return share + share * (1 - share) * ((leaving - 1) * (1 - share) - (landing - 1) * share), None


def _personal(character: Character, plan: Plan) -> float:
    """1 for a low step that rolls off the toes, which can leave the ground briskly; 0 for any other."""
    figure = character.figure
    if not figure.plantigrade or figure.pointed.any() or plan.cycle.pattern.offset == 0:
        return 0.0
    return float(smoothstep(plan.cycle.step_height / figure.longest.mean(), 0.18, 0.1))


def _parameter_at(covered: Array) -> Array:
    """The parameter at which a swing has covered this share of its stride."""
    return 0.5 - np.sin(np.arcsin(1 - 2 * np.clip(covered, 0, 1)) / 3)


def _ellipse(share: Array, duty: float) -> tuple[Array, Array]:
    """Share of the stride covered, and of the step height, on the arc above the floor.

    The foot joins and leaves the arc at the ground's own speed.
    """
    arc, half_width = np.pi + 2 * ELLIPSE_CUT, duty / (2 * np.cos(ELLIPSE_CUT))
    slope = min((1 - duty) / (half_width * np.sin(ELLIPSE_CUT) * arc), 2.5)
    angle = arc * (share + (slope - 1) * share * (1 - share) * (1 - 2 * share)) - ELLIPSE_CUT
    covered = duty / 2 - half_width * np.cos(angle) + (1 - duty) * share
    return covered, (np.sin(angle) + np.sin(ELLIPSE_CUT)) / (1 + np.sin(ELLIPSE_CUT))
