"""The route frame by frame, with how much stepping each part of it takes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math import (
    Array,
    Values,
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
from ...math.signals import arc_lengths, at, ease_to, index_of, rotations_at, running_sum, smooth, widen
from ..plan import Trajectory
from ..terrain.crests import crests_along
from ..walker import Walker
from .pacing import TURN_PER_STRIDE, Pace
from .track import Track


@dataclass(frozen=True, eq=False)
class Passage:
    trajectory: Trajectory
    # (frames,) how far the busiest foot's home has moved. Unlike distance, it grows in a turn on the spot.
    progress: Array
    care: Array  # (frames,) the share of a full stride that suits the ground

    @cached_property
    def _rising(self) -> Array:
        return self.progress + np.arange(len(self.progress)) * 1e-12 * (self.progress[-1] or 1.0)

    def frame_of(self, progress: Values) -> Array:
        return index_of(self._rising, progress)

    def hips(self, walker: Walker, frames: Array, legs: Array | int) -> Array:
        """Where these legs' hips are on these frames, as low as the body can go."""
        trajectory = self.trajectory
        rotations = at(trajectory.home_rotations, frames, legs)
        hips = at(trajectory.homes, frames, legs) + rotate(rotations, walker.low_hips[legs])
        if trajectory.crests is None:
            return hips
        lift = np.maximum(at(trajectory.crests, frames, legs) - 0.5 * walker.character.figure.belly, 0)
        return hips + rotations[..., 2] * lift[..., None]

    def retimed(self, frames: Array) -> Passage:
        """The same way, with each new frame at one of these fractional old ones."""
        trajectory = self.trajectory
        moved = Trajectory(
            at(trajectory.position, frames),
            rotations_at(trajectory.rotation, frames),
            at(trajectory.homes, frames),
            rotations_at(trajectory.home_rotations, frames),
            None if trajectory.crests is None else at(trajectory.crests, frames),
        )
        return Passage(moved, at(self.progress, frames), at(self.care, frames))

    def lasting(self, count: int) -> Passage:
        """Cut short, or standing still at the end, to last this many frames."""
        rows, trajectory = np.minimum(np.arange(count), len(self.progress) - 1), self.trajectory
        held = Trajectory(*(None if values is None else values[rows] for values in vars(trajectory).values()))  # type: ignore[arg-type]
        return Passage(held, self.progress[rows], self.care[rows])

    def halted(self, progress: float, cycle_frames: float) -> Passage:
        """Braking to a stop at this progress."""
        frame = float(self.frame_of(progress))
        braking = 0.4 * cycle_frames
        return self.retimed(ease_to(np.arange(int(frame + braking) + 3, dtype=float), frame, braking))


def make_passage(walker: Walker, track: Track, pace: Pace, points: Array | None) -> Passage:
    """`points` (frames, 3), if given, fix the creature's place as seen from above."""
    surface = track.surface
    position = at(surface.points, pace.stations)
    if points is not None and not walker.climbs:
        position[:, :2] = points[:, :2]
    rotation = axis_angle(Z, pace.headings)
    if walker.climbs:
        rotation = rotations_at(surface.bases, pace.stations) @ rotation
    if walker.bendiness and pace.along_route:
        trajectory = Trajectory(position, rotation, *_bent(walker, track, pace, position))
    else:
        trajectory = Trajectory.rigid(position, rotation, walker.cycle.homes)
        if not walker.level:
            gradients = at(surface.gradients, pace.stations)[:, None]
            homes = position[:, None] + _tilted(trajectory.homes - position[:, None], gradients)
            trajectory = Trajectory(position, rotation, homes, trajectory.home_rotations)
    if walker.character.sprawl > 0.5 and not walker.level and not walker.climbs:
        trajectory = _lying_on_slopes(trajectory, at(surface.gradients, pace.stations))
    effort, awkward = _effort(walker, trajectory)
    trajectory = _feet_apart(walker, trajectory, effort, awkward)
    trajectory = replace(trajectory, crests=crests_along(walker, trajectory))
    return Passage(trajectory, running_sum(effort), at(surface.care, pace.stations))


def _lying_on_slopes(trajectory: Trajectory, gradients: Array) -> Trajectory:
    """A sprawling body lies parallel to the slope, where an upright one stands against gravity."""
    return replace(trajectory, home_rotations=rotation_between(Z, Z - gradients)[:, None] @ trajectory.home_rotations)


def _tilted(offsets: Array, gradients: Array) -> Array:
    """Level offsets laid on a slope, keeping their length."""
    return unit(offsets + Z * dot(offsets, gradients)[..., None]) * length(offsets)[..., None]


def _bent(walker: Walker, track: Track, pace: Pace, position: Array) -> tuple[Array, Array]:
    """Homes and their rotations for a body that follows the track as closely as it can bend."""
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
    bends = _outward(np.clip(np.diff(at(smooth(track.headings, 3), stations), axis=1), -most, most), middle)
    bends = smooth(bends, 0.5 * walker.cycle.seconds * walker.fps)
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
    """Running sums along the body (axis 1) that are zero at its middle."""
    sums = np.concatenate([np.zeros_like(changes[:, :1]), np.cumsum(changes, axis=1)], axis=1)
    return sums - sums[:, middle : middle + 1]


def _effort(walker: Walker, trajectory: Trajectory) -> tuple[Array, Array]:
    """(frames - 1,) progress in each frame, and how much of it is sidestepping or turning.

    Those two need more steps than their distance says.
    """
    moves = unrotate(trajectory.home_rotations[1:], np.diff(trajectory.homes, axis=0))
    moves[..., 1] *= walker.sidestep_cost
    turns = signed_angle(trajectory.rotation[:-1, :, 0], trajectory.rotation[1:, :, 0], trajectory.rotation[1:, :, 2])
    turning = np.abs(turns) * walker.cycle.stride / TURN_PER_STRIDE
    effort = np.maximum(length(moves).max(axis=1), turning)
    return effort, np.maximum(np.abs(moves[..., 1]).max(axis=1), 0.5 * turning)


def _feet_apart(walker: Walker, trajectory: Trajectory, effort: Array, awkward: Array) -> Trajectory:
    """Widen a narrow stance while the creature sidesteps or turns, so that its feet do not meet."""
    character, cycle = walker.character, walker.cycle
    apart = character.figure.foot_sizes[:, 1] / 2 + 0.22 * cycle.stride / walker.sidestep_cost
    lacking = np.maximum(apart - np.abs(cycle.homes[:, 1]), 0) * character.sides
    if not lacking.any() or awkward.sum() < 0.01 * walker.size:
        return trajectory
    # Measured by progress, so that the stance does not change while the creature stands.
    progress, spacing = running_sum(effort), cycle.stride / 8
    marks = np.arange(0, progress[-1] + 2 * spacing, spacing)
    shares = np.diff(np.interp(marks, progress, running_sum(awkward))) / spacing
    widening = at(smooth(widen(smoothstep(shares, 0.1, 0.9), 3), 4), progress / spacing)
    return replace(
        trajectory, homes=trajectory.homes + trajectory.home_rotations[..., 1] * np.outer(widening, lacking)[..., None]
    )
