"""The route frame by frame, with how much stepping each part of it takes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Values, Z, about, between, dot, length, ramp, signed_angle, turn, unit, unturn
from ..plan import Route
from .crests import crests_along
from .pacing import TURN_PER_STRIDE, Pace
from .signals import arc_lengths, at, ease_to, index_of, rotations_at, running_sum, smooth, widen
from .track import Track
from .walker import Walker


@dataclass(frozen=True, eq=False)
class Passage:
    route: Route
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
        route = self.route
        rotations = at(route.home_rotations, frames, legs)
        hips = at(route.homes, frames, legs) + turn(rotations, walker.low_hips[legs])
        if route.crests is None:
            return hips
        lift = np.maximum(at(route.crests, frames, legs) - 0.5 * walker.stance.figure.belly, 0)
        return hips + rotations[..., 2] * lift[..., None]

    def retimed(self, frames: Array) -> Passage:
        """The same way, with each new frame at one of these fractional old ones."""
        route = self.route
        moved = Route(
            at(route.position, frames),
            rotations_at(route.rotation, frames),
            at(route.homes, frames),
            rotations_at(route.home_rotations, frames),
            None if route.crests is None else at(route.crests, frames),
        )
        return Passage(moved, at(self.progress, frames), at(self.care, frames))

    def lasting(self, count: int) -> Passage:
        """Cut short, or standing still at the end, to last this many frames."""
        rows, route = np.minimum(np.arange(count), len(self.progress) - 1), self.route
        held = Route(*(None if values is None else values[rows] for values in vars(route).values()))  # type: ignore[arg-type]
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
    rotation = about(Z, pace.headings)
    if walker.climbs:
        rotation = rotations_at(surface.bases, pace.stations) @ rotation
    if walker.bendiness and pace.along_route:
        route = Route(position, rotation, *_bent(walker, track, pace, position))
    else:
        route = Route.rigid(position, rotation, walker.cycle.homes)
        if not walker.level:
            gradients = at(surface.gradients, pace.stations)[:, None]
            homes = position[:, None] + _tilted(route.homes - position[:, None], gradients)
            route = Route(position, rotation, homes, route.home_rotations)
    if walker.stance.sprawl > 0.5 and not walker.level and not walker.climbs:
        route = _lying_on_slopes(route, at(surface.gradients, pace.stations))
    effort, awkward = _effort(walker, route)
    route = _feet_apart(walker, route, effort, awkward)
    route = replace(route, crests=crests_along(walker, route))
    return Passage(route, running_sum(effort), at(surface.care, pace.stations))


def _lying_on_slopes(route: Route, gradients: Array) -> Route:
    """A sprawling body lies parallel to the slope, where an upright one stands against gravity."""
    return replace(route, home_rotations=between(Z, Z - gradients)[:, None] @ route.home_rotations)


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
    height = walker.stance.hip_height
    distances = arc_lengths(surface.points + surface.bases[..., 2] * height)
    stations = index_of(distances, at(distances, pace.stations)[:, None] + knots * lengthwise)
    gaps = np.diff(knots)
    most = walker.bendiness * gaps
    bends = _outward(np.clip(np.diff(at(smooth(track.headings, 3), stations), axis=1), -most, most), middle)
    bends = smooth(bends, 0.5 * walker.cycle.seconds * walker.fps)
    rotations = about(Z, pace.headings[:, None] + bends)
    if walker.climbs:
        rotations = rotations_at(surface.bases, stations) @ rotations
    gradients = at(surface.gradients, stations)
    ahead = _tilted(rotations[..., 0], gradients)
    spine = position[:, None] + _outward(unit(ahead[:, 1:] + ahead[:, :-1]) * gaps[:, None], middle)
    spine += (rotations[:, middle : middle + 1, :, 2] - rotations[..., 2]) * height
    sideways = _tilted(turn(rotations[:, own], homes * [0, 1, 0]), gradients[:, own])
    return spine[:, own] + sideways, rotations[:, own]


def _outward(changes: Array, middle: int) -> Array:
    """Running sums along the body (axis 1) that are zero at its middle."""
    sums = np.concatenate([np.zeros_like(changes[:, :1]), np.cumsum(changes, axis=1)], axis=1)
    return sums - sums[:, middle : middle + 1]


def _effort(walker: Walker, route: Route) -> tuple[Array, Array]:
    """(frames - 1,) progress in each frame, and how much of it is sidestepping or turning.

    Those two need more steps than their distance says.
    """
    moves = unturn(route.home_rotations[1:], np.diff(route.homes, axis=0))
    moves[..., 1] *= walker.sidestep_cost
    turns = signed_angle(route.rotation[:-1, :, 0], route.rotation[1:, :, 0], route.rotation[1:, :, 2])
    turning = np.abs(turns) * walker.cycle.stride / TURN_PER_STRIDE
    effort = np.maximum(length(moves).max(axis=1), turning)
    return effort, np.maximum(np.abs(moves[..., 1]).max(axis=1), 0.5 * turning)


def _feet_apart(walker: Walker, route: Route, effort: Array, awkward: Array) -> Route:
    """Widen a narrow stance while the creature sidesteps or turns, so that its feet do not meet."""
    stance, cycle = walker.stance, walker.cycle
    apart = stance.figure.foot_sizes[:, 1] / 2 + 0.22 * cycle.stride / walker.sidestep_cost
    lacking = np.maximum(apart - np.abs(cycle.homes[:, 1]), 0) * stance.sides
    if not lacking.any() or awkward.sum() < 0.01 * walker.size:
        return route
    # Measured by progress, so that the stance does not change while the creature stands.
    progress, spacing = running_sum(effort), cycle.stride / 8
    marks = np.arange(0, progress[-1] + 2 * spacing, spacing)
    shares = np.diff(np.interp(marks, progress, running_sum(awkward))) / spacing
    widening = at(smooth(widen(ramp(shares, 0.1, 0.9), 3), 4), progress / spacing)
    return replace(route, homes=route.homes + route.home_rotations[..., 1] * np.outer(widening, lacking)[..., None])
