"""Where the middle of each sole is on every frame, in each style's timing."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, cross, dot, facing, turn, unit
from ..contacts import Contacts
from ..plan import Plan
from ..settings import Settings
from ..swing import bezier
from ..tempo import ELLIPSE_CUT

_EASE = 0.16  # share of a swing spent speeding up, and again slowing down


def carry_soles(plan: Plan, contacts: Contacts, settings: Settings) -> tuple[Array, Array]:
    """Positions (frames, legs, 3) and level rotations (frames, legs, 3, 3), world space."""
    steps, air = plan.steps, ~contacts.down
    position, rotation = steps.position[contacts.step], steps.rotation[contacts.step]
    start, end, share = contacts.step[air], contacts.coming[air], contacts.swing[air]
    if not np.allclose(steps.rotation, steps.rotation[0]):
        rotation[air] = _turning(steps.rotation[start], steps.rotation[end], share * share * (3 - 2 * share))
    along, extra = _timing(plan, settings, share)
    position[air] = bezier(steps.position[start], steps.controls[end], steps.position[end], along)
    if extra is not None:
        stride = steps.position[end] - steps.position[start]
        position[air] += stride * extra[:, :1] + rotation[air][..., 2] * extra[:, 1:]
    return position, rotation


def _turning(start: Array, end: Array, share: Array) -> Array:
    up = unit(start[..., 2] + (end[..., 2] - start[..., 2]) * share[:, None], end[..., 2])
    first, last = facing(start[..., 0], up), facing(end[..., 0], up)
    yaw = share * np.arctan2(dot(last[..., 0], first[..., 1]), dot(last[..., 0], first[..., 0]))
    forward = turn(first, np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]))
    return np.stack([forward, cross(up, forward), up], -1)


def toy_wave(share: Array, settings: Settings) -> Array:
    """A stiff leg's offset from its hip, -1 to 1, over half a cycle."""
    wave = 2 * share - 1 if settings.toy_wave == "triangle" else -np.cos(np.pi * share)
    swing = np.radians(settings.toy_swing)
    return np.sin(swing * wave) / np.sin(swing)


def _timing(plan: Plan, settings: Settings, share: Array) -> tuple[Array, Array | None]:
    """The Bézier parameter, and any departure from the curve as (share of the stride, height)."""
    if settings.style == "toy":
        return _parameter_at((1 + toy_wave(share, settings)) / 2), None
    if settings.style == "piston":
        covered, height = _ellipse(share, float(plan.cycle.duties.mean()))
        along = _parameter_at(covered)
        rise = plan.cycle.step_height * (height - 4 * along * (1 - along))
        return along, np.column_stack([covered - np.clip(covered, 0, 1), rise])
    early, late = np.minimum(share, _EASE), np.maximum(share - 1 + _EASE, 0)
    eased = (early * early / (2 * _EASE) + share - early - late * late / (2 * _EASE)) / (1 - _EASE)
    return 0.7 * eased + 0.3 * share, None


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
