"""Where each foot goes in the air. The style proposes a path, which is raised over the ground on its way."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np

from ...gait.footsteps import Contacts
from ...math import DEGREE, Array, Z, axis_angle, cross, dot, length, look_rotation, reject, rotate, smoothstep, unit
from ...math.curves import at, bezier, bump, soft_limit
from ...math.tables import rows_of
from ...plan.plan import Plan
from ...plan.swings import SHUFFLE_HEIGHTS, SHUFFLE_LENGTHS
from ...styles.shapes import LIFT_OFF_RATE, TOUCHDOWN_RATE, eased_swing, least_lift
from ...styles.style import Style
from ...work import Work
from ..feet.rolling import Feet
from ..pose import Pose

# All tuned. Lengths are in leg lengths.
_TOE_ROOM = 0.035  # of a swing's height, that a style's own lift leaves alone
_SHARES = np.linspace(0.07, 0.93, 13)  # of a swing's time, at which the foot is tested against the ground
_ROOM_RISE = 5.0  # how soon after its footprint a foot wants all of its clearance
_GRAZE = 0.004  # a lack of room that is not worth a change
_SWEPT = [0, 1, 3, 4, 5, 7]  # points of a foot's rim: the toe, the heel and the corners
_TOE_CORNERS = [1, 5]  # among those
_HIGHEST_RAISE = 0.8  # of an inner point of the curve
_EARLY_SHARES = np.array([0, 0.2, 0.4, 0.5, 0.6, 0.8, 1])  # of a raise, that may go to the first inner point
_WIDENINGS = np.array(list(product((0, 0.14, 0.34), repeat=2)))  # that each inner point may move away from the other
_WORTH_WIDENING = 0.04  # a swing that lacks less room is only raised
_WIDENING_COST = 0.9  # against 1 for a raise by as much
_LIFT_COST = 3.0  # the same for the foot's highest point
_TOO_LOW_COST = 40.0  # the same for room that is still lacking
_SWINGS_AT_ONCE = 64


def carry_soles(plan: Plan, style: Style, contacts: Contacts) -> tuple[Array, Array, Array]:
    """Return the middles (frames, legs, 3) and the rotations of the soles as the style proposes them, were they flat.

    Also returns how high each is over the line between its footprints (frames, legs).
    """
    steps, air, size = plan.steps, ~contacts.down, style.character.leg_length
    position, rotation, lift = steps.position[contacts.step], steps.rotation[contacts.step], np.zeros(air.shape)
    start, end, share = contacts.step[air], contacts.coming[air], contacts.swing[air]
    if np.ptp(steps.rotation, axis=0).max() > 1e-9:
        rotation[air] = _turning(steps.rotation[start], steps.rotation[end], smoothstep(share))
    frames, legs = np.nonzero(air)
    gait = rows_of(plan.gait, frames)
    swing = style.swing(gait, legs, share)
    move, up = steps.position[end] - steps.position[start], rotation[air][..., 2]
    covered = smoothstep(swing.along) + swing.lead - swing.trail
    line = steps.position[start] + move * smoothstep(swing.along)[:, None]
    offset = bezier(steps.position[start], steps.controls[end], steps.position[end], swing.along) - line
    height = dot(offset, up) - soft_limit(dot(offset, up), _TOE_ROOM * size)
    offset += up * (swing.rise * gait.step_height + height * (swing.lift - 1))[:, None]
    # A leg with no knee draws its whole lift into the body, so it eases into that, and lifts less in a hurried step.
    seconds, usual = steps.land[end] - steps.lift[start], (1 - plan.gait.duties[air]) * gait.seconds
    spare = np.maximum(dot(offset, up) - least_lift(share) * size, 0) * ~style.character.has_knee[legs]
    offset -= up * (spare * (1 - bump(share) * np.minimum(seconds / usual, 1) ** 2))[:, None]
    if swing.own_path is not None:
        # A step with less time or length than its example's is lower, or the foot would be flung up.
        haste = np.minimum(seconds / (1 - plan.cycle.duties[legs]) / plan.cycle.seconds, 1)
        shuffle = np.interp(length(move) / (plan.cycle.step_lengths[legs] + 1e-12), SHUFFLE_LENGTHS, SHUFFLE_HEIGHTS)
        ahead, own = swing.own_path
        least = Z * np.minimum(own[:, 2], least_lift(share) * size)[:, None]
        own = rotate(rotation[air], least + (own - least) * np.minimum(haste**2, shuffle)[:, None])
        if style.character.is_biped:  # An example walks straight, and has no bow round the other foot in a turn.
            own += reject(reject(offset, up), unit(reject(move, up)))
        covered += (ahead - covered) * swing.own_share
        offset += (own - offset) * np.reshape(swing.own_share, (-1, 1))
    position[air], lift[air] = steps.position[start] + move * covered[:, None] + offset, dot(offset, up)
    if style.settings.toe_out:
        rotation = rotation @ axis_angle(Z, style.character.sides * style.settings.toe_out * DEGREE)
    if plan.riding:
        position, rotation = position + plan.riding.shift, plan.riding.turn @ rotation
    return position, rotation, lift


def over_ground(pose: Pose, plan: Plan, contacts: Contacts, feet: Feet, clearance: float) -> Work[Feet]:
    """Return the feet clear of the ground on their way. The pose's plan gets the curves that do that."""
    steps, air = plan.steps, ~contacts.down
    shifts = np.zeros(steps.controls.shape)
    if pose.surroundings.floor is not None and not plan.flights:
        return feet
    arriving = np.unique(contacts.coming[air])
    for first in range(0, len(arriving), _SWINGS_AT_ONCE):
        yield
        rows = arriving[first : first + _SWINGS_AT_ONCE]
        shifts[rows] = _least_shifts(pose, plan, feet, rows, clearance * pose.character.leg_length)
    pose.plan = replace(plan, steps=replace(steps, controls=steps.controls + shifts))
    move = (_bumps(contacts.swing)[..., None] * shifts[contacts.coming]).sum(-2)
    return replace(feet.moved(move), lift=feet.lift + dot(move, feet.flat[..., 2]))


def _bumps(shares: Array) -> Array:
    """Return how much of a move of each inner point (..., 2) a foot has at these shares of its swing."""
    along = eased_swing(shares, LIFT_OFF_RATE, TOUCHDOWN_RATE)
    return 3 * (along * (1 - along))[..., None] * np.stack([1 - along, along], -1)


def _least_shifts(pose: Pose, plan: Plan, feet: Feet, rows: Array, clearance: float) -> Array:
    """Return the least moves (swings, 2, 3) of their inner points that clear the swings which arrive at these steps."""
    character, steps, size = pose.character, plan.steps, pose.character.leg_length
    legs, ends = steps.leg[rows, None], np.column_stack([rows - 1, rows])
    frames = (steps.lift[rows - 1, None] * (1 - _SHARES) + steps.land[rows, None] * _SHARES) * plan.fps
    soles, ups, lift = (at(each, frames, legs) for each in (feet.soles, feet.flat[..., 2], feet.lift))
    rims = (character.foot_rims[:, _SWEPT] - character.ankles[:, None])[legs]
    points = at(feet.ankles, frames, legs)[:, :, None] + rotate(at(feet.rotation, frames, legs)[:, :, None], rims)
    points += ups[:, :, None] * np.maximum(dot(soles[:, :, None] - points, ups[:, :, None]), 0)[..., None]  # toes bend
    lift, room = np.maximum(lift, least_lift(_SHARES) * size / 2), np.minimum(_ROOM_RISE * _SHARES * (1 - _SHARES), 1)
    prints, normals = steps.position[ends], steps.rotation[ends, :, 2]
    nearest = np.clip(np.rint(frames).astype(int), 0, len(plan.times) - 1)

    toes = points[:, :, _TOE_CORNERS].swapaxes(1, 2).reshape(-1, len(_SHARES), 3)
    pose.surroundings.feel_along(toes, nearest[:, len(_SHARES) // 2].repeat(2), legs.repeat(2))

    def lacking(swings: Array, moved: Array) -> Array:
        """A foot keeps the height that it would have over a floor, and more over what sticks up, to the clearance."""
        spots = points[swings] + moved[:, :, None]
        where = nearest[swings].ravel(), legs[swings].repeat(len(_SHARES))
        heights = pose.surroundings.heights(spots.reshape(-1, len(_SWEPT), 3), *where).reshape(spots.shape[:-1])
        over_prints = dot(spots[:, None] - prints[swings, :, None, None], normals[swings, :, None, None]).max(1)
        wanted = np.minimum(lift[swings, :, None] + np.maximum(over_prints - heights, 0), clearance * room[:, None])
        return np.maximum((wanted - heights).max(-1) - _GRAZE * size, 0)

    shifts, bumps = np.zeros((len(rows), 2, 3)), _bumps(_SHARES)
    plain = lacking(np.arange(len(rows)), 0 * soles)
    blocked = np.flatnonzero(plain.any(1))
    outward = unit(reject(prints[:, 1] - prints[:, 0], unit(normals.sum(1))))[blocked, None] * [[-1], [1]]
    widened = _WIDENINGS[:, None, :, None] * outward * size
    needs, steep = (
        np.tile(plain[blocked, None], (len(widened), 1, 1, 1)),
        plain[blocked].max(1) > _WORTH_WIDENING * size,
    )
    for need, each in zip(needs[1:] if steep.any() else (), widened[1:], strict=False):
        need[steep, 0] = lacking(blocked[steep], bumps @ each[steep])
    ratios = np.column_stack([_EARLY_SHARES, 1 - _EARLY_SHARES])
    curves = ratios @ bumps.T
    raises = np.minimum((needs / curves).max(-1), _HIGHEST_RAISE * size / ratios.max(1))
    lifts = raises[..., None] * curves
    highest = (lifts + dot(soles - soles[:, :1], ups)[blocked, None]).max(-1)
    costs = raises + _LIFT_COST * highest + _TOO_LOW_COST * np.maximum(needs - lifts, 0).max(-1)
    costs += _WIDENING_COST * length(widened).sum(-1)[..., None]
    wide, ratio = np.divmod(costs.swapaxes(0, 1).reshape(-1, len(widened) * len(ratios)).argmin(1), len(ratios))
    each = np.arange(len(blocked))
    shifts[blocked] = (
        widened[wide, each] + (raises[wide, each, ratio, None] * ratios[ratio])[..., None] * normals[blocked]
    )
    return shifts


def _turning(start: Array, end: Array, share: Array) -> Array:
    """Return footprints' rotations (n, 3, 3) part of the way to others, tilting and turning separately."""
    up = unit(start[..., 2] + (end[..., 2] - start[..., 2]) * share[:, None], end[..., 2])
    first, last = look_rotation(start[..., 0], up), look_rotation(end[..., 0], up)
    yaw = share * np.arctan2(dot(last[..., 0], first[..., 1]), dot(last[..., 0], first[..., 0]))
    forward = rotate(first, np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]))
    return np.stack([forward, cross(up, forward), up], -1)
