"""The clip of one jump in a run, from the loop's first frame to the same frame."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array, smoothstep
from ..plan import Gap
from ..stepping.leaps import flight_phases, leap_footfalls
from ..stepping.steps import Steps
from ..stepping.transition import run_up, steps_along
from ..trajectory.steady import steady_places
from ..walker import Walker
from .running import with_flights

# All tuned.
_USUAL_HEIGHT = 0.35  # hip heights
_GATHERED = 0.3  # of the spread of their phases, that legs keep when they all spring together
_SPRINGING_DUTY = 0.35  # and their duty factor then
_GATHERING = 1.35  # cycles at each end, in which the footfalls change to those of the leap
_RUN_IN = 0.6  # cycles before the take-off and after the landing, if the footfalls stay as they are


def step_leap(walker: Walker, leaving: Walker) -> tuple[Steps, range]:
    """Return the steps, and the frames that the clip keeps. The gait's clock all but stops for the flight."""
    cycle, fps = walker.cycle, walker.fps
    phases, duties = _footfalls(walker)
    lifts, pauses = flight_phases(walker, phases, duties)
    run_in = _RUN_IN if np.allclose(phases, cycle.phases) else _GATHERING
    lifts = (lifts - run_in) % 1 + run_in
    lift, pause = float(lifts.min()), float(pauses[lifts.argmin()])
    cycles = math.ceil(lift + pause + run_in)
    height = walker.settings.jump_height or _USUAL_HEIGHT * walker.character.pendulum
    flying = max(math.sqrt(8 * height / walker.gravity), pause * cycle.seconds)
    frames = math.ceil(((cycles - pause) * cycle.seconds + flying) * fps)
    (times, kept), seconds = run_up(walker, leaving, frames), frames / fps

    flight = np.array([lift * cycle.seconds, seconds - (cycles - lift - pause) * cycle.seconds])
    clock = times / cycle.seconds - np.interp(times, flight, (0, seconds / cycle.seconds - cycles))
    near = smoothstep(np.minimum(clock, cycles - clock), 0, run_in)[:, None]
    gait = GaitSchedule.steady(cycle, len(times))
    gait = replace(
        gait, phases=gait.phases + (phases - gait.phases) * near, duties=gait.duties + (duties - gait.duties) * near
    )
    steps = steps_along(walker, gait, clock, times, kept, partial(steady_places, walker))
    before, after = (cycle.speed * (flight - times[0])).tolist()
    floor = float(walker.character.origin[2])
    gap = Gap(before, after, (floor, floor), leap=(before, after))
    return with_flights(walker, replace(steps, trajectory=replace(steps.trajectory, gaps=(gap,)))), kept


def _footfalls(walker: Walker) -> tuple[Array, Array]:
    """Return phases and duty factors (legs,) that leave a moment with no foot down."""
    cycle, character = walker.cycle, walker.character
    if character.is_biped or (walker.legs == 4 and not character.sprawl):
        own = leap_footfalls(walker, cycle.phases, cycle.duties)
    else:
        own = cycle.phases, np.minimum(cycle.duties, _SPRINGING_DUTY)
    if len(flight_phases(walker, *own)[0]):
        return own
    # The last row pushes last, so it keeps its phase and the others come up to it.
    last = cycle.phases[character.backbone.rows[-1][0]]
    earlier = (last - cycle.phases) % 1
    return cycle.phases + earlier * (1 - _GATHERED), np.full(walker.legs, _SPRINGING_DUTY)
