"""How a route starts and stops. The clips that join the idle to a loop are in `stepping.transition`.

The gait's clock runs steadily from the first frame, while the speed rises no faster than lets the last foot keep up.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..errors import FootfallError
from ..gait.tables import first_leg
from ..math import Array, Values, smoothstep
from ..math.curves import at, ease_in, ease_to, index_of, running_sum
from ..math.filters import smooth
from ..settings.limits import check_route_speed, check_size
from .plan import Plan, Trajectory
from .walker import Walker

# All tuned. Times are in cycles.
_LEAD_IN = 0.2  # for the weight to shift before the first step
_EARLIEST_MOVE = 0.15
_LATE_SWING = 0.15  # a swing that began longer than this before a flying start is left out
_RAMP, _HARDEST_PULL = 0.7, 0.6  # for the speed to change, and at most this mean acceleration in gravities
_STEADY = 0.7  # at full speed, after which the body moves as in the loop
_RUNNING_STOP = 2.0
_BRAKING = 0.4  # when the way ends unforeseen
FIRST_STANCE = 0.6  # of a stance: how far a standing foot may be left behind
_CRAWL, _CRAWL_DUTY = (0.7, 0.15), 0.62  # shares of the cruising speed over which any gait's duty rises to this
_KEY_SMOOTHING = 0.2
_STOPPED = 1e-3  # of the highest keyed speed


def start_to_stop(walker: Walker, speeds: Array, distance: float) -> tuple[Array, Array]:
    """Return the distance covered on each frame, from standing to standing, and the speed that is meant there.

    `speeds` (frames,) are as keyed; the last goes on.
    """
    fps, (delay, ramp), braking = walker.fps, start_times(walker), braking_time(walker)
    left = max(distance - speeds.sum() / fps, 0)
    more = left / speeds[-1] * fps if speeds[-1] > _STOPPED * speeds.max() else 0
    check_size(walker.legs, len(walker.character.skeleton.names), more)
    keyed = float(index_of(running_sum(speeds) / fps, distance))
    check_route_speed(speeds.max(), keyed + more + walker.cycle_frames)
    frames = np.arange(len(speeds) + int(more + (delay + ramp + braking) * fps + walker.cycle_frames) + 3)
    speeds = smooth(at(speeds, frames), _KEY_SMOOTHING * walker.cycle_frames).clip(0)
    plain = running_sum(speeds[1:] * np.diff(ease_in(frames / fps - delay, ramp)))
    arrival = float(at(speeds, index_of(plain, distance)))
    return ease_to(plain, distance, arrival * braking / 2), speeds


def halted(walker: Walker, trajectory: Trajectory, progress: float) -> Trajectory:
    """Return the trajectory braking to a stop at this progress."""
    frame = float(trajectory.frame_of(progress))
    braking = max(_BRAKING * trajectory.cycle_frames, start_times(walker)[1] * walker.fps / 2)
    return trajectory.retimed(ease_to(np.arange(int(frame + braking) + 3, dtype=float), frame, braking))


def crawling_duties(duties: Array, share_of_speed: Values) -> Array:
    """Return duty factors for a share of the cruising speed. No gait has a flight at a crawl."""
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
    after, before = (np.array([start_times(walker)[1], braking_time(walker)]) + _STEADY * cycle.seconds) * plan.fps - 2
    beats = beats[(beats >= moving[0] + after) & (beats <= moving[-1] - before)].astype(int).tolist()
    if not beats:
        raise FootfallError(f"The route is too short to reach full stride for a {motion}. Lengthen it, or use 'cycle'.")
    kept = range(plan.kept.start, beats[-1] + 1) if motion == "start" else range(beats[0], plan.kept.stop)
    later = kept.start - plan.kept.start
    return replace(plan, kept=kept, first_frame=None if plan.first_frame is None else plan.first_frame + later)


def braking_time(walker: Walker) -> float:
    """Return the seconds that a stop takes. A runner that stopped within a stride would drop onto its trailing legs."""
    return max(start_times(walker)[1], _RUNNING_STOP * walker.cycle.seconds * walker.cycle.gait.has_flight)


def start_times(walker: Walker) -> tuple[float, float]:
    """Return the seconds before the body moves, and those that it then takes to reach its speed."""
    cycle, duties = walker.cycle, crawling_duties(walker.cycle.duties, 0)
    ramp = max(_RAMP * cycle.seconds, cycle.speed / (_HARDEST_PULL * walker.character.gravity))
    cycles, strides = first_swings(cycle.phases, duties, *opening(walker, cycle.phases, duties, standing=True))
    times = np.linspace(0, ramp + cycle.seconds)
    allowed = float(np.interp(strides * cycle.seconds, ease_in(times, ramp), times))
    return max(cycles * cycle.seconds - allowed, _EARLIEST_MOVE * cycle.seconds), ramp
