"""A jump taken in a run. The creature keeps its speed, so the flight lasts as long as the way over does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ...gait.flights import FORE_LEAP, HIND_LEAP, Flight, Moment, tuck_depth
from ...math import Array, X, Z, smoothstep, unrotate
from ...math.curves import at, bump, rotations_at
from ..plan import Gap, Trajectory
from ..stepping.leaps import flight_phases, leap_footfalls
from ..stepping.schedule import gait_schedule
from ..stepping.steps import Steps
from ..walker import Walker
from .sites import is_free
from .standing import body_pitches, crouch_depth, highest_rise, jump_efforts

# All tuned. Lengths are in leg lengths.
_SLOWEST_RUN = 0.4  # a Froude number; a slower creature stops and jumps from a stand
_EDGE_ROOM = 0.12  # between a foot and the edge
_LONGER = (0, 0.2, 0.4, 0.6, 0.85, 1.1, 1.4, 1.8, 2.3)  # tried at each end, for a higher flight; more at speed
_RUN_UP = 1.4  # strides that a leap needs after a standstill
_RUN_OUT = 1.0  # strides that it needs before one
_BETWEEN = 0.7  # strides from one leap to the next, for every foot to come down
_LAUNCHES = (0.45, 1.7)  # the upward speeds that legs can give, as roots of Froude numbers
_STEEPEST = 1.6  # the slope of a launch; a steeper one is no longer a leap in stride
_LEAST_FALL = 0.25  # the same root for the downward speed, so that a leap lands from above
_LEADING_FOOT = 0.25  # ahead of the standing feet, that a flying foot reaches
_TRAILING_FOOT = 0.35  # and behind them
_TUCK = 0.2  # that the flying feet are drawn up
_DIP = (0.25, 0.4)  # of a standing jump's crouch, before the flight and after it
_PITCH = 0.8  # of a standing jump's rearing and diving
_BIPED_SPAN = 0.2  # cycles that a biped's push or landing lasts
_BOUND_SPAN = 0.3  # likewise on four legs, which push and land in pairs
_FADE = 0.55  # cycles beyond those, in which the jump's pose gives way to the run's
_LEAST_EFFORT = 0.8  # of a full jump's pose; any leap in a run is a stretch
_SHARES = np.linspace(0.06, 0.94, 20)  # of a flight, at which it is checked against the ground


def with_leaps(walker: Walker, trajectory: Trajectory, dead_ends: Sequence[float]) -> Trajectory:
    """Return the trajectory with a leap for each gap that the creature runs at, and level on each side of that."""
    character = walker.character
    if not trajectory.gaps or walker.legs not in (1, 2, 4) or character.sprawl or walker.settings.stepping != "gait":
        return trajectory
    gait, gaps = gait_schedule(walker, trajectory), []
    for gap in trajectory.gaps:
        frame = trajectory.frame_of(gap.before)
        runs = at(gait.duties, frame).mean() < 0.5 and not gap.fault
        runs &= _speed_at(walker, trajectory, gap.before) ** 2 > _SLOWEST_RUN * character.gravity * character.pendulum
        footfalls = leap_footfalls(walker, at(gait.phases, frame), at(gait.duties, frame))
        stride = float(at(gait.stride, frame))
        leap = _leap(walker, trajectory, gap, stride, *footfalls) if runs else None
        gaps.append(replace(gap, leap=None if leap and any(cramps(walker, leap, end) for end in dead_ends) else leap))
    # A creature that has to stop for one gap has no run-up for those close to it.
    while cramped := [number for number in range(len(gaps)) if _is_cramped(walker, trajectory, gaps, number)]:
        gaps[cramped[0]] = replace(gaps[cramped[0]], leap=None)
    heights, progress = trajectory.position[:, 2].copy(), trajectory.progress
    for gap in gaps:
        if gap.leap:
            over = (progress > gap.before) & (progress < gap.after)
            sides = np.interp((gap.before, gap.after), progress, heights)
            heights[over] = np.where(progress[over] < np.mean(gap.leap), *sides)
    return replace(_at_heights(trajectory, heights), gaps=tuple(gaps))


def with_flights(walker: Walker, steps: Steps) -> Steps:
    """Return the steps with a flight wherever they leave a gap for a leap."""
    trajectory, flights = steps.trajectory, []
    times, heights = np.arange(len(trajectory.progress)) / walker.fps, trajectory.position[:, 2].copy()
    for leap in trajectory.leaps:
        middle = trajectory.frame_of(sum(leap) / 2) / walker.fps
        rows = np.flatnonzero((steps.leave < middle) & (steps.land > middle))
        if len(rows) == walker.legs:
            flights.append(flight := _flight(walker, steps, rows))
            flying = (times > flight.lift) & (times < flight.land)
            heights[flying] = np.interp(flight.lift, times, trajectory.position[:, 2]) + flight.arc(times[flying])
    return replace(steps, trajectory=_at_heights(trajectory, heights), flights=tuple(flights)) if flights else steps


def cramps(walker: Walker, leap: tuple[float, float], stop: float) -> bool:
    """Return whether a stop at this progress is within a leap's run-up or its run-out."""
    return bool(leap[0] - _RUN_UP * walker.cycle.stride < stop < leap[1] + _RUN_OUT * walker.cycle.stride)


def _at_heights(trajectory: Trajectory, heights: Array) -> Trajectory:
    shift = np.outer(heights - trajectory.position[:, 2], Z)
    return replace(trajectory, position=trajectory.position + shift, homes=trajectory.homes + shift[:, None])


def _speed_at(walker: Walker, trajectory: Trajectory, progress: float) -> float:
    return float(at(np.gradient(trajectory.progress), trajectory.frame_of(progress))) * walker.fps


def _is_cramped(walker: Walker, trajectory: Trajectory, gaps: list[Gap], number: int) -> bool:
    if not (leap := gaps[number].leap):
        return False
    stride, body = walker.cycle.stride, walker.half_length
    stops = [*trajectory.nearest_standstill(np.array(leap)), 0, trajectory.progress[-1]]
    stops += [place for gap in gaps if not gap.leap for place in (gap.before - body, gap.after + body)]
    if any(cramps(walker, leap, stop) for stop in stops):
        return True
    last = gaps[number - 1].leap if number else None
    return last is not None and leap[0] - last[1] < _BETWEEN * stride


def _leap(
    walker: Walker, trajectory: Trajectory, gap: Gap, stride: float, phases: Array, duties: Array
) -> tuple[float, float] | None:
    """Return the progress at lift-off and at touchdown of the shortest flight that clears the gap."""
    size, gravity, feet = (
        walker.leg_length,
        walker.gravity,
        walker.cycle.homes[:, :1] + walker.character.foot_rims[..., 0],
    )
    (lift, *_), (pause, *_) = flight_phases(walker, phases, duties)
    middles = phases + duties * walker.cycle.centres
    toes = feet.max(1) - (lift - middles) % 1 * stride
    heels = feet.min(1) + (middles - lift - pause) % 1 * stride
    shortest = np.array([gap.before - toes.max() - _EDGE_ROOM * size, gap.after - heels.min() + _EDGE_ROOM * size])
    unit_speed = math.sqrt(gravity * walker.character.pendulum)
    speed = _speed_at(walker, trajectory, gap.before)
    reaches, tucks = _flying_feet(walker, feet)
    for more in sorted(product(_LONGER, _LONGER), key=lambda pair: sum(pair) + abs(pair[0] - pair[1]) / 4):
        places = shortest + np.multiply(more, (-1, 1)) * max(size, speed * unit_speed / gravity)
        frames = trajectory.frame_of(places)
        seconds = float(frames[1] - frames[0]) / walker.fps
        if seconds * walker.fps < 3:
            continue
        ends = np.interp(
            [min(places[0], gap.before), max(places[1], gap.after)], trajectory.progress, trajectory.position[:, 2]
        )
        upward = (ends[1] - ends[0]) / seconds + gravity * seconds / 2
        most = min(_LAUNCHES[1] * unit_speed, _STEEPEST * speed)
        if not _LAUNCHES[0] * unit_speed < upward < most or gravity * seconds - upward < _LEAST_FALL * unit_speed:
            continue
        if upward**2 < 2 * gravity * gap.least_height:
            continue
        between = frames[0] + _SHARES * (frames[1] - frames[0])
        body = at(trajectory.position, between)
        body[:, 2] = ends[0] + _SHARES * seconds * (upward - gravity * _SHARES * seconds / 2)
        rotations = rotations_at(trajectory.rotation, between)
        soles = body[:, None] + np.outer(reaches, X) @ rotations.swapaxes(1, 2)
        soles[..., 2] += tucks - walker.settings.clearance * size * bump(_SHARES)[:, None]
        # Some feet are in the air before the flight and after it, and they have to pass too.
        prints = at(trajectory.position, frames) + rotations[[0, -1], :, 0] * [[toes.max()], [heels.min()]]
        prints[:, 2] = ends + walker.settings.clearance * size
        paths = np.concatenate([prints[None, :1].repeat(3, 1), soles, prints[None, 1:].repeat(3, 1)])
        if is_free(walker, paths, paths[:, 1] + Z * walker.character.hip_height):
            return float(places[0]), float(places[1])
    return None


def _flying_feet(walker: Walker, feet: Array) -> tuple[Array, Array]:
    """Return how far ahead the body's front, middle and back are (3,), and how high each is drawn up (shares, 3)."""
    character, size = walker.character, walker.leg_length
    reaches = np.array([_LEADING_FOOT, 0, -_TRAILING_FOOT]) * size
    if character.is_biped:
        return reaches + np.array([feet.max(), 0, feet.min()]), np.outer(bump(_SHARES), [_TUCK * size] * 3)
    # Four legs fold under the body, which rears to lift the forefeet and dives to lift the hind.
    rearing, diving = np.sin(body_pitches(walker, np.ones(2)) * _PITCH * _LEAST_EFFORT) * walker.half_length
    fore = smoothstep(_SHARES, 1, FORE_LEAP.held_until) * tuck_depth(character, 0) * _LEAST_EFFORT
    hind = smoothstep(_SHARES, *HIND_LEAP[:2]) * tuck_depth(character, -1) * _LEAST_EFFORT
    heights = fore + rearing * (1 - _SHARES), np.full(len(fore), character.belly / 2), hind - diving * _SHARES
    return reaches / 2 + np.array([feet.max(), 0, feet.min()]), np.column_stack(heights)


def _flight(walker: Walker, steps: Steps, rows: Array) -> Flight:
    """Return the flight that ends on these steps (legs,)."""
    character, trajectory, gravity = walker.character, steps.trajectory, walker.gravity
    lift, land = float(steps.leave[rows].max()), float(steps.land[rows].min())
    ends, seconds = trajectory.retimed(np.array([lift, land]) * walker.fps), land - lift
    launch = unrotate(ends.rotation[0], ends.position[1] - ends.position[0]) / seconds + Z * gravity * seconds / 2
    vertical = np.maximum([launch[2], gravity * seconds - launch[2]], 1e-6)
    efforts = jump_efforts(walker, vertical)
    pitches = body_pitches(walker, np.ones(2)) * _PITCH * efforts

    prints = np.array([steps.footholds.position[rows - 1], steps.footholds.position[rows]])
    legs = steps.leave[rows].argmax(), steps.land[rows].argmin()
    shifts = [
        unrotate(ends.rotation[end], ends.homes[end, leg] - prints[end, leg]) * (1, 1, 0)
        for end, leg in enumerate(legs)
    ]
    reached = [
        highest_rise(walker, shift, pitch, moment, efforts[0])[leg]
        for shift, pitch, moment, leg in zip(shifts, pitches, (Moment.LIFT, Moment.LAND), legs, strict=True)
    ]
    dips = np.minimum(reached, 0) - crouch_depth(walker) * efforts * _DIP
    period = float(at(steps.gait.seconds, lift * walker.fps))
    span, fade = (_BIPED_SPAN if character.is_biped else _BOUND_SPAN) * period, _FADE * period
    return Flight(
        moments=np.array(
            [lift - span - fade, lift - span, lift, lift + seconds / 2, land, land + span, land + span + fade]
        ),
        rises=np.array([0, dips[0], reached[0], np.mean(reached), reached[1], dips[1], 0]),
        pitches=np.array([0, pitches[0] / 3, pitches[0], pitches.mean(), pitches[1], pitches[1] / 4, 0]),
        launch=launch,
        gravity=gravity,
        effort=max(float(efforts[0]), _LEAST_EFFORT),
        floors=prints[..., 2] - ends.homes[..., 2],
        running=True,
    )
