"""How a body starts and stops: how hard it can push and brake, and how long its feet need at each end.

The gait's clock runs from the first frame, while the body waits for as long as lets the last foot keep up.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..errors import FootfallError
from ..gait.tables import first_leg
from ..math import Array, Values, smoothstep
from ..math.curves import at
from ..math.filters import smooth
from .plan import Plan, Trajectory
from .walker import Walker

_PUSH = 0.3  # gravities; a captured runner is at 4 m/s in about a second and a half
_BRAKE = 0.23  # gravities; and stops from that speed in nearly 2 s
# The rest are tuned.
EASING = 0.25  # cycles each way, over which a change of acceleration is smoothed, twice
HARDEST = 2.2  # times the easy push or braking, which is the most that feet can hold
FIRST_STANCE = 0.6  # of a stance: how far a standing foot may be left behind
_LEAD_IN = 0.2  # cycles for the weight to shift before the first step
_EARLIEST_MOVE = 0.28  # cycles before the body sets off, so that the easing leaves the first frame still
_LATE_SWING = 0.15  # cycles; a swing that began longer than this before a flying start is left out
_SETTLING = 0.85  # cycles from the body's stop to the last landing, less the time from one landing to the next
_RUN_OUT = 1.0  # cycles after a leap, in which the feet land and do not brake yet
_STEADY = 0.7  # cycles at full speed, after which the body moves as in the loop
_CRAWL = (0.7, 0.15)  # shares of a gait's own speed, over which it loses its flight
_CRAWL_DUTY = 0.62  # the duty factor that it then has, which is a walk's


def pulls(walker: Walker) -> tuple[float, float]:
    """Return the acceleration and the braking of a body that is in no hurry."""
    return _PUSH * walker.character.gravity, _BRAKE * walker.character.gravity


def speed_change_time(walker: Walker, gain: float) -> float:
    """Return the seconds that it takes to gain this speed, or to lose it if it is negative."""
    return abs(gain) / pulls(walker)[int(gain < 0)]


def braking_after_leap(walker: Walker, speed: float, room: float) -> float:
    """Return the braking for a stop that is `room` past a leap. Nothing brakes in the air, so it may be harder."""
    room = max(room - speed * _RUN_OUT * walker.cycle.seconds, 1e-9)
    return min(max(speed**2 / (2 * room), pulls(walker)[1]), HARDEST * pulls(walker)[1])


def start_delay(walker: Walker) -> float:
    """Return the seconds before the body sets off."""
    cycle, duties = walker.easy_cycle, crawling_duties(walker.easy_cycle.duties, 0)
    cycles, strides = first_swings(cycle.phases, duties, *opening(walker, cycle.phases, duties, standing=True))
    allowed = strides * cycle.seconds + speed_change_time(walker, cycle.speed) / 2
    allowed = min(allowed, max(math.sqrt(2 * strides * cycle.stride / pulls(walker)[0]), strides * cycle.seconds))
    return max(cycles * cycle.seconds - allowed, _EARLIEST_MOVE * walker.cycle.seconds)


def settling_frames(walker: Walker) -> float:
    """Return the frames from the body's stop until every foot has had its turn to land beside it."""
    beats = len(np.unique(walker.easy_cycle.phases.round(1) % 1))
    return (_SETTLING - min(1 / beats, 0.5)) * walker.easy_cycle.seconds * walker.fps


def first_landing(walker: Walker) -> float:
    """Return the frames from the end of a wait until the first step lands."""
    return (_LEAD_IN + 1 - crawling_duties(walker.easy_cycle.duties, 0).max()) * walker.easy_cycle.seconds * walker.fps


def halted(walker: Walker, trajectory: Trajectory, progress: float) -> Trajectory:
    """Return the trajectory braking to a stop at this progress. Before it has to brake it is as it was."""
    stop, easing = float(trajectory.frame_of(progress)), math.ceil(2 * EASING * walker.cycle_frames)
    before = np.arange(len(trajectory.progress) + speed_change_time(walker, -trajectory.speed.max()) * walker.fps)
    landed = max((land for _, land in trajectory.leaps if land < progress), default=-np.inf)
    brake = braking_after_leap(walker, float(at(trajectory.speed, stop)), progress - landed)
    braking = progress - brake * (before / walker.fps) ** 2 / 2
    lost = np.maximum.accumulate((before - stop + trajectory.frame_of(braking))[: max((braking > 0).sum(), 1)])
    frames = np.arange(int(stop + lost[-1]) + 2 * easing + 2)
    lag = np.maximum(lost[-1] - at(lost, stop + lost[-1] - frames), frames - stop)
    return trajectory.retimed(np.clip(frames - eased(walker, lag), 0, stop)[:-easing])


def eased(walker: Walker, values: Array) -> Array:
    return smooth(smooth(values, EASING * walker.cycle_frames), EASING * walker.cycle_frames)


def crawling_duties(duties: Array, share_of_speed: Values) -> Array:
    """Return duty factors for a share of the gait's own speed. No gait has a flight at a crawl."""
    return duties + smoothstep(share_of_speed, *_CRAWL) * np.maximum(_CRAWL_DUTY - duties, 0)


def opening(walker: Walker, phases: Array, duties: Array, standing: bool) -> tuple[float, float]:
    """Return the gait's phase on the first frame, and the clock's reading before which no swing may begin.

    The clock starts just before a front leg lifts, on a phase at which the loop has a frame.
    """
    leg = walker.leg_for(walker.settings.first_foot) or 0
    lift = float(phases[leg] + duties[leg])
    if not standing:
        return lift, -_LATE_SWING
    phase = math.floor((lift - _LEAD_IN) * walker.cycle_frames) / walker.cycle_frames
    return phase, lift - phase - 1e-6


def first_swings(phases: Array, duties: Array, phase: float, earliest: float) -> tuple[float, float]:
    """Return the cycles until every leg has lifted once, and the strides that the body may go meanwhile."""
    return earliest + float(((phases + duties - phase - earliest) % 1).max()), FIRST_STANCE * float(duties.max())


def cut_in_full_stride(walker: Walker, plan: Plan) -> Plan:
    """Return the plan as a start or a stop, if that is the motion: cut at a frame that is the loop's first."""
    motion, steps, cycle = walker.settings.motion, plan.steps, plan.cycle
    if motion not in ("start", "stop"):
        return plan
    leg, progress = first_leg(walker.character.sides), plan.trajectory.progress
    beats = np.rint((steps.land[steps.leg == leg] - cycle.phases[leg] * cycle.seconds) * plan.fps)
    moving = np.flatnonzero(np.diff(progress) > 1e-9 * progress[-1])
    ramps = np.array([speed_change_time(walker, gain * cycle.speed) for gain in (1, -1)])
    after, before = (ramps + (_STEADY + 2 * EASING) * cycle.seconds) * plan.fps - 2
    beats = beats[(beats >= moving[0] + after) & (beats <= moving[-1] - before)].astype(int).tolist()
    if not beats:
        raise FootfallError(f"The route is too short to reach full stride for a {motion}. Lengthen it, or use 'cycle'.")
    kept = range(plan.kept.start, beats[-1] + 1) if motion == "start" else range(beats[0], plan.kept.stop)
    later = kept.start - plan.kept.start
    return replace(plan, kept=kept, first_frame=None if plan.first_frame is None else plan.first_frame + later)
