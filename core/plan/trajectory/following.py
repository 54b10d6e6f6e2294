"""The trajectory of a creature that follows a track, with how much stepping each part of it takes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import FootfallError
from ...gait.tempo import travel_direction
from ...math import (
    Array,
    X,
    Y,
    Z,
    axis_angle,
    dot,
    length,
    rotate,
    rotation_between,
    signed_angle,
    smoothstep,
    unit,
    unrotate,
)
from ...math.curves import arc_lengths, at, index_of, rotations_at, running_sum
from ...math.filters import running_max, smooth
from ..guides import Guide, Line, ObjectMotion
from ..plan import Trajectory, rigid_homes
from ..walker import Walker
from .marks import gaps_as_marked
from .pacing import TURN_PER_STRIDE, Pace
from .track import Track

# All tuned.
_NOSE_ROOM = 0.3  # leg lengths nearer to a wall than the feet, that a nose may stop
_NO_TRAVEL = 0.01  # leg lengths
_HEADING_SMOOTHING = 3  # samples of the track, over which a body's bend is read
_BEND_SMOOTHING = 0.5  # cycles over which that bend changes
_SIDESTEP_ROOM = 0.22  # of a sideways stride, between a foot and the body's middle
_MARKS = 8  # places in a stride at which the stance's width is chosen
_WIDE_FOR = 3  # such places on each side of a sidestep, for which it stays wide
_WIDENS_OVER = 4  # such places over which it widens
_STANDING = (0.02, 0.2)  # leg lengths of progress from a standstill, where the feet come together again
_GATHERING_SLOPES = (0.15, 0.5)  # over which the feet come under their hips
_GATHERED = 0.8  # of the way there
_SIDEWAYS = (0.1, 0.9)  # shares of the progress over which the feet move apart


def follow_track(walker: Walker, track: Track, pace: Pace, guide: Guide) -> Trajectory:
    surface = track.surface
    position = at(surface.points, pace.stations)
    if isinstance(guide, ObjectMotion) and not walker.climbs:  # the object fixes the place, seen from above
        position[:, :2] = guide.points[:, :2]
    rotation = axis_angle(Z, pace.headings)
    if walker.climbs:
        rotation = rotations_at(surface.bases, pace.stations) @ rotation
    gradients = at(surface.gradients, pace.stations)
    if walker.bendiness and pace.along_route:
        homes, home_rotations = _bent(walker, track, pace, position)
    else:
        homes, home_rotations = rigid_homes(position, rotation, walker.cycle.homes)
        if not walker.level:
            homes = position[:, None] + _tilted(homes - position[:, None], gradients[:, None])
    if walker.character.splay and not walker.level and not walker.climbs:
        # A splayed body lies parallel to the slope, where an upright one stands against gravity.
        home_rotations = rotation_between(Z, Z - gradients * walker.character.splay)[:, None] @ home_rotations
    effort, awkward = _effort(walker, rotation, homes, home_rotations)
    if effort.sum() < _NO_TRAVEL * walker.leg_length:
        raise FootfallError("The path neither moves nor turns. Key its location, or choose a curve as the path.")
    speeds = length(np.gradient(homes, axis=0)).max(axis=1) * walker.fps if pace.speeds is None else pace.speeds
    scales = at(surface.stride_scale, pace.stations)
    trajectory = Trajectory(
        position,
        rotation,
        homes,
        home_rotations,
        running_sum(effort),
        speeds,
        scales,
        walker.cycle_frames,
        hip_turn=pace.hip_turn,
    )
    apart = np.abs(trajectory.progress - trajectory.nearest_standstill(trajectory.progress)) / walker.leg_length
    wider = _widening(walker, effort, awkward) * smoothstep(apart, *_STANDING)[:, None]
    shifts = wider[..., None] * Y + _gait_homes(
        walker, np.minimum(speeds, np.gradient(trajectory.progress) * walker.fps)
    )
    trajectory = replace(trajectory, homes=homes + rotate(home_rotations, shifts + _gathering(walker, gradients)))
    gaps = gaps_as_marked(walker, track, guide.marks if isinstance(guide, Line) else ())
    gaps = [gap for gap in gaps if gap.before < pace.stations[-1]]
    return trajectory.with_places(surface.stairs, gaps, partial(np.interp, xp=pace.stations, fp=trajectory.progress))


def progress_at_wall(walker: Walker, track: Track, pace: Pace, trajectory: Trajectory) -> float | None:
    """Return the progress at which the creature must stop for its nose not to meet a wall, if there is one."""
    if track.surface.blocked is None:
        return None
    nose = max(walker.half_length, walker.trunk_points[:, 0].max() - _NOSE_ROOM * walker.leg_length)
    last = track.surface.blocked - (nose + walker.leg_length / 2) / track.spacing
    return float(np.interp(last, pace.stations, trajectory.progress)) if last < pace.stations[-1] else None


def _tilted(offsets: Array, gradients: Array) -> Array:
    """Return level offsets laid on a slope, keeping their length."""
    return unit(offsets + Z * dot(offsets, gradients)[..., None]) * length(offsets)[..., None]


def _bent(walker: Walker, track: Track, pace: Pace, position: Array) -> tuple[Array, Array]:
    """Return homes and their rotations for a body that follows the track as closely as it can bend."""
    surface, homes = track.surface, walker.cycle.homes
    knots = np.unique(np.concatenate([homes[:, 0], [0.0]]))
    middle, own = int(np.searchsorted(knots, 0.0)), np.searchsorted(knots, homes[:, 0])
    lengthwise = np.cos(np.radians(walker.settings.direction - walker.settings.facing_angle))
    # It is the back that keeps its length, and in a corner that is not the length of the ground under it.
    height = walker.character.hip_height
    distances = arc_lengths(surface.points + surface.bases[..., 2] * height)
    stations = index_of(distances, at(distances, pace.stations)[:, None] + knots * lengthwise)
    gaps = np.diff(knots)
    most = walker.bendiness * gaps
    bends = _outward(
        np.clip(np.diff(at(smooth(track.headings, _HEADING_SMOOTHING), stations), axis=1), -most, most), middle
    )
    bends = smooth(bends, _BEND_SMOOTHING * walker.cycle_frames)
    rotations = axis_angle(Z, pace.headings[:, None] + bends)
    if walker.climbs:
        rotations = rotations_at(surface.bases, stations) @ rotations
    gradients = at(surface.gradients, stations)
    ahead = _tilted(rotations[..., 0], gradients)
    spine = position[:, None] + _outward(unit(ahead[:, 1:] + ahead[:, :-1]) * gaps[:, None], middle)
    spine += (rotations[:, middle : middle + 1, :, 2] - rotations[..., 2]) * height
    sideways = _tilted(rotate(rotations[:, own], homes * [0, 1, 0]), gradients[:, own])
    return spine[:, own] + sideways, rotations[:, own]


def _outward(changes: Array, middle: int) -> Array:
    """Return running sums along the body (axis 1) that are zero at its middle."""
    sums = np.concatenate([np.zeros_like(changes[:, :1]), np.cumsum(changes, axis=1)], axis=1)
    return sums - sums[:, middle : middle + 1]


def _effort(walker: Walker, rotation: Array, homes: Array, home_rotations: Array) -> tuple[Array, Array]:
    """Return the progress in each frame (frames - 1,), and how much of it is sidestepping or turning.

    Those two need more steps than their distance says, unless the cycle was chosen for going sideways.
    """
    costs = np.array([1, walker.sidestep_cost, 1])
    way = axis_angle(Z, -walker.cycle.hip_turn) @ travel_direction(walker.settings)
    moves = unrotate(home_rotations[1:], np.diff(homes, axis=0)) * costs / length(way * costs)
    turns = signed_angle(rotation[:-1, :, 0], rotation[1:, :, 0], rotation[1:, :, 2])
    turning = np.abs(turns) * walker.cycle.stride / TURN_PER_STRIDE
    effort = np.maximum(length(moves).max(axis=1), turning)
    return effort, np.maximum(np.abs(moves[..., 1]).max(axis=1), turning / 2)


def _gait_homes(walker: Walker, speeds: Array) -> Array:
    """Return how each home moves (frames, legs, 3) with a faster gait, and with keys on the gait and stance width."""
    cycles, places = walker.cycles_along(speeds, least=1.0)
    shifts = smooth(at(np.array([each.homes for each in cycles]), places), walker.cycle_frames) - walker.cycle.homes
    return shifts - shifts.mean(1, keepdims=True)  # the body is placed over their middle


def _gathering(walker: Walker, gradients: Array) -> Array:
    """Return how each home moves (frames, legs, 3) on a slope, to bring the ankle of an upright leg under its hip.

    A leg that slants has no reach to spare, and feet that stand farther apart than their hips tip the trunk over.
    """
    character = walker.character
    slants = (walker.cycle.homes + character.ankles - character.hips)[:, 0] * (character.has_knee & ~character.sprawled)
    slants = slants - slants.mean() * (not character.backbone.one_row)
    return -_GATHERED * smoothstep(length(gradients), *_GATHERING_SLOPES)[:, None, None] * slants[:, None] * X


def _widening(walker: Walker, effort: Array, awkward: Array) -> Array:
    """Return how far left each home moves (frames, legs) in a sidestep or a turn, so that the feet do not meet."""
    character, cycle = walker.character, walker.cycle
    apart = character.foot_sizes[:, 1] / 2 + _SIDESTEP_ROOM * cycle.stride / walker.sidestep_cost
    lacking = np.maximum(apart - np.abs(cycle.homes[:, 1]), 0) * character.sides
    if not lacking.any() or awkward.sum() < _NO_TRAVEL * walker.leg_length:
        return np.zeros((len(effort) + 1, walker.legs))
    # Measured by progress, so that the feet do not move while the creature stands.
    progress, spacing = running_sum(effort), cycle.stride / _MARKS
    marks = np.arange(0, progress[-1] + 2 * spacing, spacing)
    shares = np.diff(np.interp(marks, progress, running_sum(awkward))) / spacing
    widened = smooth(running_max(smoothstep(shares, *_SIDEWAYS), _WIDE_FOR), _WIDENS_OVER)
    return np.outer(at(widened, progress / spacing), lacking)
