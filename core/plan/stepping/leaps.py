"""The footfalls round a running jump: the clock meets the take-off, and all but stops until the landing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array, smoothstep
from ...math.curves import at, index_of
from ..plan import Trajectory
from ..walker import Walker

# All tuned.
_BOUND = np.array([0.5, 0.6, 0.0, 0.09])  # the forefeet lift, the hind feet push, and the forefeet land first
_BIPED_DUTY = 0.36  # a biped's highest duty factor at a leap, which leaves a flight to stretch
_BOUND_DUTY = 0.26  # likewise on four legs
_GATHERING = (2.2, 0.9)  # strides from the flight, over which the gait changes to a bound
_APPROACH = 2.0  # cycles over which steps adjust to meet the edge
_EASY_SLOWING = 0.06  # of those, that the clock may lose; slower steps are longer, and reach is short


def leap_footfalls(walker: Walker, phases: Array, duties: Array) -> tuple[Array, Array]:
    """Return the phases and duty factors (legs,) to jump from, as near as can be to these."""
    if walker.character.is_biped:
        return phases, np.minimum(duties, _BIPED_DUTY)
    orders = _BOUND[[[0, 1, 2, 3], [1, 0, 2, 3], [0, 1, 3, 2], [1, 0, 3, 2]]]
    changes = ((orders - phases) + np.linspace(0, 1, 20)[:, None, None] + 0.5).reshape(-1, 4) % 1 - 0.5
    return phases + changes[(changes**2).sum(1).argmin()], np.minimum(duties, _BOUND_DUTY)


def flight_phases(walker: Walker, phases: Array, duties: Array) -> tuple[Array, Array]:
    """Return the phases (n,) at which a jump may leave the ground, and how much later the next foot lands."""
    lifts = (phases + duties)[walker.character.backbone.rows[-1]]
    lifts = lifts[~(((lifts[:, None] - phases) % 1 < duties - 1e-6).any(1))]
    return lifts, ((phases - lifts[:, None]) % 1).min(1)


def gait_for_leaps(walker: Walker, trajectory: Trajectory, gait: GaitSchedule) -> GaitSchedule:
    for lift, land in trajectory.leaps:
        frame = trajectory.frame_of(lift)
        strides = np.maximum(lift - trajectory.progress, trajectory.progress - land) / at(gait.stride, frame)
        near = smoothstep(strides, *_GATHERING)[:, None]
        phases, duties = leap_footfalls(walker, at(gait.phases, frame), at(gait.duties, frame))
        gait = replace(
            gait, phases=gait.phases + (phases - gait.phases) * near, duties=gait.duties + (duties - gait.duties) * near
        )
    return gait


def over_gap(walker: Walker, gait: GaitSchedule, clock: Array, start: float, flight: Array, locked: float) -> Array:
    """Return the clock with no foot down between the two frames of `flight`. It is not bent before frame `locked`."""
    if flight[0] < locked + 1:
        return clock
    frames, now = np.arange(len(clock)), float(at(clock, flight[0]))
    since = max(float(index_of(clock, now - _APPROACH)), locked)
    lifts, pauses = flight_phases(walker, at(gait.phases, flight[0]), at(gait.duties, flight[0]))
    hurries = (lifts - start - now) % 1
    shifts = hurries - (1 - hurries < _EASY_SLOWING * (now - at(clock, since)))
    best = np.abs(shifts).argmin()
    before = clock + shifts[best] * np.interp(frames, (since, flight[0]), (0, 1))
    flying = now + shifts[best] + np.interp(frames, flight, (0, pauses[best]))
    return np.where(frames <= flight[0], before, flying + np.maximum(clock - at(clock, flight[1]), 0))
