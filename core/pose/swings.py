"""Where the middle of each sole is on every frame, were the foot flat."""

from __future__ import annotations

import numpy as np

from ..gait.footsteps import Contacts
from ..math import DEGREE, Array, Z, axis_angle, cross, dot, look_rotation, rotate, smoothstep, unit
from ..math.curves import bezier, soft_limit
from ..math.tables import rows_of
from ..plan.plan import Plan
from ..styles.shapes import least_lift
from ..styles.style import Style

_SOMETHING_TO_CLEAR = (0.02, 0.1)  # leg lengths by which a swing climbs or is raised: not at all, and surely. Tuned
_TOE_ROOM = 0.035  # leg lengths of a swing's height that a style's own lift leaves alone. Tuned
_SPARE_LIFT = 0.75  # of its height that a foot can do without. Tuned


def carry_soles(plan: Plan, style: Style, contacts: Contacts) -> tuple[Array, Array, Array]:
    """Return positions (frames, legs, 3) and rotations (frames, legs, 3, 3) in world space.

    Also returns how much lower each could be (frames, legs), as it has nothing to clear.
    """
    steps, air = plan.steps, ~contacts.down
    position, rotation = steps.position[contacts.step], steps.rotation[contacts.step]
    start, end, share = contacts.step[air], contacts.coming[air], contacts.swing[air]
    if np.ptp(steps.rotation, axis=0).max() > 1e-9:
        rotation[air] = _turning(steps.rotation[start], steps.rotation[end], smoothstep(share))
    frames, legs = np.nonzero(air)
    gait = rows_of(plan.gait, frames)
    swing = style.swing(gait, legs, share)
    move, up = steps.position[end] - steps.position[start], rotation[air][..., 2]
    blocked = _blocked(plan, start, end, gait.step_height, style.character.leg_length)
    position[air] = bezier(steps.position[start], steps.controls[end], steps.position[end], swing.along)
    line = steps.position[start] + move * smoothstep(swing.along)[:, None]
    height = dot(position[air] - line, up)
    height -= soft_limit(height, _TOE_ROOM * style.character.leg_length)
    position[air] += move * (swing.lead - swing.trail * (1 - blocked))[:, None]
    position[air] += up * (swing.rise * gait.step_height + height * (swing.lift - 1) * (1 - blocked))[:, None]
    covered = smoothstep(swing.along)
    if swing.own_path is not None:
        covered, offset = swing.own_path
        own = steps.position[start] + move * covered[:, None] + rotate(rotation[air], offset)
        position[air] += (own - position[air]) * (1 - blocked)[:, None]
    hump, least = _hump(plan, start, end, covered), least_lift(share) * style.character.leg_length
    position[air] += up * np.maximum(hump - np.maximum(dot(position[air] - line, up) - least, 0), 0)[:, None]
    spare = np.zeros(air.shape)
    spare[air] = _SPARE_LIFT * dot(position[air] - line, up)
    spare[air] = (spare[air] - least / 2) * (1 - blocked)
    if style.settings.toe_out:
        rotation = rotation @ axis_angle(Z, style.character.sides * style.settings.toe_out * DEGREE)
    if plan.riding:
        position, rotation = position + plan.riding.shift, plan.riding.turn @ rotation
    return position, rotation, np.maximum(spare, 0)


def _hump(plan: Plan, start: Array, end: Array, covered: Array) -> Array:
    """Return how high the ground bulges under each foot, between footprints that tilt away from each other."""
    steps = plan.steps
    tilt = steps.rotation[end, :, 2] - steps.rotation[start, :, 2]
    bulge = np.maximum(dot(steps.position[end] - steps.position[start], tilt), 0)
    return bulge * np.maximum(covered * (1 - covered), 0) / 2


def _blocked(plan: Plan, start: Array, end: Array, step_heights: Array, size: float) -> Array:
    """Return from 0 to 1 whether swings between these footsteps have something to clear. It holds for a whole swing."""
    steps = plan.steps
    ups = steps.rotation[[start, end], :, 2]
    raised = dot(steps.controls[end].mean(1) - steps.position[start], unit(ups.sum(0), Z)) - 4 / 3 * step_heights
    climb = np.abs(dot(steps.position[end] - steps.position[start], ups)).max(0)
    return smoothstep((np.abs(raised) + climb) / size, *_SOMETHING_TO_CLEAR)


def _turning(start: Array, end: Array, share: Array) -> Array:
    """Return footprints' rotations (n, 3, 3) part of the way to others, tilting and turning separately."""
    up = unit(start[..., 2] + (end[..., 2] - start[..., 2]) * share[:, None], end[..., 2])
    first, last = look_rotation(start[..., 0], up), look_rotation(end[..., 0], up)
    yaw = share * np.arctan2(dot(last[..., 0], first[..., 1]), dot(last[..., 0], first[..., 0]))
    forward = rotate(first, np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]))
    return np.stack([forward, cross(up, forward), up], -1)
