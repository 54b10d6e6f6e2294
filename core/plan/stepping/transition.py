"""The few steps from one loop's first frame to another's on a level floor. Either may be the idle.

The gait's clock runs a whole number of cycles meanwhile. Before and after, the plan carries on as the loop there
does, so that filters see what they see in that loop.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...errors import SettingError
from ...gait.cycle import Cycle
from ...gait.schedule import GaitSchedule
from ...math import Array, Values, X, Y, rotate, smoothstep
from ...math.curves import at, ease_in, index_of
from ...settings.limits import check_size
from ..plan import Trajectory, rigid_homes
from ..start_stop import FIRST_STANCE, crawling_duties, speed_change_time
from ..terrain.footholds import level_footholds
from ..trajectory.steady import steady_places
from ..walker import Walker
from .steps import Steps

Places = tuple[Array, Array]  # the body's positions (n, 3) and rotations (n, 3, 3)

LONGEST_START = 1.3  # seconds, and likewise for a stop; a player waits for these
# The rest are tuned. Times are in cycles.
_LEAST_TIME = 0.5  # for a loop too slow to start within those seconds
_WEIGHT_SHIFT = 0.1  # before the first step's clock runs
_SETTLING = 0.15  # after the last step's clock has run
_SAME_PATTERN = 0.15  # the most that a leg's phase may change in one cycle
_RUN_UP = 2  # of the loop at each end, which is more than any filter sees
_LATE_SWING = 0.5  # of a swing that may be cut off, for a foot to step at once and not a cycle later
_FOOTPRINT_FADE = (0.9, 0.3)  # shares of the swing between a footprint and an end
_DELAYS = np.linspace(0.05, 0.5, 10)  # shares of the clip that the body may wait for its feet


@dataclass(frozen=True, eq=False)
class _End:
    cycle: Cycle  # a stand borrows the loop's
    speed: float
    homes: Array


def step_between(walker: Walker, leaving: Walker) -> tuple[Steps, range]:
    """Return the steps of a start, a stop or a transition from `leaving`, and the frames that the clip keeps."""
    motion, fps = walker.settings.motion, walker.fps
    moving, standing = _End(walker.cycle, walker.cycle.speed, walker.cycle.homes), None
    if motion == "transition":
        _require_one_line(walker, leaving)
        first, last = _End(leaving.cycle, leaving.cycle.speed, leaving.cycle.homes), moving
    else:
        standing = _End(walker.cycle, 0.0, leaving.standing_homes)
        first, last = (standing, moving) if motion == "start" else (moving, standing)
    cycles, frames = _length(walker, first, last)
    before, after = (math.ceil(_RUN_UP * end.cycle.seconds * fps) * (end is not standing) for end in (first, last))
    check_size(walker.legs, len(walker.character.skeleton.names), before + frames + after)
    times, seconds = np.arange(-before, frames + after + 1) / fps, frames / fps
    clock = _clock(first, last, times, seconds, cycles)
    gait = GaitSchedule.blended([first.cycle, last.cycle], smoothstep(times, 0, seconds))

    for delay in _DELAYS:
        distance, speed = _travel(first, last, times, seconds, delay)
        duties = gait.duties if standing is None else crawling_duties(gait.duties, speed[:, None] / moving.speed)
        timed = replace(gait, duties=duties)
        legs = [
            _leg_steps(leg, first, last, timed, clock, distance, (before, before + frames))
            for leg in range(walker.legs)
        ]
        if (
            standing is None
            or _strain(legs, distance, first is standing) <= FIRST_STANCE * duties.max() * moving.cycle.stride
        ):
            break
    leg, leave, land, places, shares = np.concatenate(legs, axis=1)
    leg = leg.astype(int)
    position, rotation = steady_places(walker, places / moving.speed)
    homes = first.homes[leg] + (last.homes - first.homes)[leg] * shares[:, None]
    footholds = level_footholds(walker, position + rotate(rotation, homes), rotation)

    position, rotation = steady_places(walker, distance / moving.speed)
    homes_over_time, ones = rigid_homes(position, rotation, walker.cycle.homes), np.ones(len(times))
    cruising = np.maximum(speed, moving.speed * (standing is not None))
    trajectory = Trajectory(
        position, rotation, *homes_over_time, distance - distance[0], cruising, ones, walker.cycle_frames
    )
    steps = Steps(trajectory, walker.cycle, timed, leg, leave / fps, land / fps, footholds)
    return steps, range(before, before + frames + 1)


def run_up(walker: Walker, leaving: Walker, frames: int) -> tuple[Array, range]:
    """Return the times of a one-shot of `frames` that leaves a loop and comes back to it, and the frames it keeps."""
    _require_one_line(walker, leaving)
    if walker.settings.direction % 360 or abs(leaving.cycle.speed / walker.cycle.speed - 1) > 1e-6:
        raise SettingError(
            f"A {walker.settings.motion} leaves a forward loop and comes back to it. Choose that one clip at both ends."
        )
    extra = math.ceil(_RUN_UP * walker.cycle_frames)
    check_size(walker.legs, len(walker.character.skeleton.names), frames + 2 * extra)
    return np.arange(-extra, frames + extra + 1) / walker.fps, range(extra, extra + frames + 1)


def steps_along(
    walker: Walker,
    gait: GaitSchedule,
    clock: Array,
    times: Array,
    kept: range,
    way: Callable[[Array], Places],
    widening: Values = 0.0,
    winds: bool = False,
) -> Steps:
    """Return the steps of a one-shot that `run_up` timed. `way` gives the body's places at any times.

    Each foot stands farther out by `widening` (times,). If the body `winds`, each leg goes along the way itself.
    """
    loop, progress = _End(walker.cycle, walker.cycle.speed, walker.cycle.homes), walker.cycle.speed * times
    legs = [_leg_steps(leg, loop, loop, gait, clock, progress, (kept[0], kept[-1])) for leg in range(walker.legs)]
    leg, leave, land, places, _ = np.concatenate(legs, axis=1)
    leg, ahead = leg.astype(int), loop.homes[:, 0] * winds
    (position, rotation), beside = way((places + ahead[leg]) / loop.speed), loop.homes - np.outer(ahead, X)
    outward = np.interp(places / loop.speed, times, widening + 0 * times) * walker.character.sides[leg]
    footholds = level_footholds(walker, position + rotate(rotation, beside[leg] + np.outer(outward, Y)), rotation)
    (position, rotation), ones = way(times), np.ones(len(times))
    middles, rotations = (np.stack(each, 1) for each in zip(*(way(times + lead / loop.speed) for lead in ahead)))
    homes = middles + rotate(rotations, beside), rotations
    trajectory = Trajectory(
        position, rotation, *homes, progress - progress[0], loop.speed * ones, ones, walker.cycle_frames
    )
    return Steps(trajectory, walker.cycle, gait, leg, leave / walker.fps, land / walker.fps, footholds)


def _require_one_line(walker: Walker, leaving: Walker) -> None:
    ways = [(each.settings.direction % 360, each.cycle.turn_rate, each.settings.motion) for each in (walker, leaving)]
    if ways[0][:2] != ways[1][:2] or ways[0][1] or ways[1][2] != "cycle":
        raise SettingError(
            f"A {walker.settings.motion} needs two loops that travel in a straight line, and both the same way. "
            "Choose two such clips."
        )


def _length(walker: Walker, first: _End, last: _End) -> tuple[int, int]:
    """Return the cycles that the clock runs, and the clip's frames."""
    period = (first.cycle.seconds + last.cycle.seconds) / 2
    easy = speed_change_time(walker, last.speed - first.speed)
    if first.speed and last.speed:
        shift = np.abs((last.cycle.phases - first.cycle.phases + 0.5) % 1 - 0.5).max()
        cycles = max(round(easy / period), 1 + int(shift > _SAME_PATTERN))
        return cycles, round(cycles * period * walker.fps)
    longest, waiting = max(LONGEST_START, _LEAST_TIME * period), _SETTLING if first.speed else _WEIGHT_SHIFT
    cycles = max(min(math.ceil(easy / period), round(longest / period - waiting)), 1)
    return cycles, math.floor(min(longest, (cycles + waiting) * period) * walker.fps + 1e-6)


def _clock(first: _End, last: _End, times: Array, seconds: float, cycles: int) -> Array:
    """Return the cycles that have passed. The cadence at each end is the loop's, and a stand waits a moment."""
    total = cycles + _WEIGHT_SHIFT * (not first.speed) + _SETTLING * (not last.speed)
    rates = [1 / end.cycle.seconds if end.speed else total / seconds for end in (first, last)]
    share = np.clip(times / seconds, 0, 1)
    within = total * smoothstep(share) + seconds * share * (1 - share) * (rates[0] * (1 - share) - rates[1] * share)
    outside = rates[0] * np.minimum(times, 0) + rates[1] * np.maximum(times - seconds, 0)
    return np.asarray(within + outside - _WEIGHT_SHIFT * (not first.speed))


def _travel(first: _End, last: _End, times: Array, seconds: float, delay: float) -> tuple[Array, Array]:
    """Return the distance from the clip's start and the speed. At a stand the body is still for `delay` of the clip."""
    begin, end = seconds * delay * (not first.speed), seconds * (1 - delay * (not last.speed))
    gain = last.speed - first.speed
    return (
        first.speed * times + gain * ease_in(times - begin, end - begin),
        first.speed + gain * smoothstep(times, begin, end),
    )


def _leg_steps(
    leg: int, first: _End, last: _End, gait: GaitSchedule, clock: Array, distance: Array, ends: tuple[int, int]
) -> Array:
    """Return rows (5, steps): the leg, the frames of leaving and landing, the footprint's distance, and its share
    of the way from the first end's home to the last's.
    """
    landings = np.maximum.accumulate(clock - gait.phases[:, leg])
    liftings = np.maximum.accumulate(landings - gait.duties[:, leg])
    numbers = np.arange(math.floor(liftings[0]), math.floor(landings[-1]) + 2)
    land, lift = _frames_at(landings, numbers), _frames_at(liftings, numbers)
    landed, lifted = at(distance, land), at(distance, lift)
    places = landed + at(gait.centres[:, leg], land) * (lifted - landed)
    shares = smoothstep((land + lift) / 2, *ends)
    # A foot that is down at either end is just where the loop has it, and so is one that is about to be or just was.
    fits = []
    for side, (end, frame) in enumerate(zip((first, last), ends)):
        since, duty = landings[frame] - numbers, end.cycle.duties[leg]
        swung = (since - duty if side else -since) / (1 - duty)
        steady = distance[frame] + end.speed * end.cycle.seconds * (duty * end.cycle.centres[leg] - since)
        fits.append((side, steady, swung))
    for side, steady, swung in fits:
        weight = smoothstep(swung, *_FOOTPRINT_FADE)
        places, shares = places + weight * (steady - places), shares + weight * (side - shares)
    for side, steady, swung in fits:
        places, shares = np.where(swung < 1e-6, steady, places), np.where(swung < 1e-6, side, shares)

    leave, taken = np.append(-np.inf, lift[:-1]), np.ones(len(numbers), bool)
    if not first.speed:
        begin, swing = _frames_at(clock, 0.0), 1 - gait.duties[0, leg]
        taken &= numbers - np.interp(begin, np.arange(len(clock)), landings) > (1 - _LATE_SWING) * swing
        stand = int(taken.argmax()) - 1
        taken[stand], places[stand], shares[stand] = True, 0.0, 0.0
        leave = np.where(np.arange(len(numbers)) > stand, np.maximum(leave, begin), -np.inf)
    if not last.speed:
        taken &= land <= _frames_at(clock, clock[-1] - _SETTLING / 2)
        final = np.flatnonzero(taken)[-1]
        places[final], shares[final] = distance[-1], 1.0
    land[taken.argmax()] = -np.inf
    return np.array([np.full(len(numbers), leg), leave, land, places, shares])[:, taken]


def _frames_at(rising: Array, values: Array | float) -> Array:
    """Like `index_of`, but carrying on past both ends, and exact on whole frames."""
    before, after = np.minimum(values - rising[0], 0), np.maximum(values - rising[-1], 0)
    beyond = before / (rising[1] - rising[0] + 1e-12) + after / (rising[-1] - rising[-2] + 1e-12)
    return np.asarray(index_of(rising, values) + beyond).round(6)


def _strain(legs: list[Array], distance: Array, starting: bool) -> float:
    """Return how far the body gets from the stand while some foot is on its standing spot."""
    if starting:
        return max(float(at(distance, steps[1, 1])) for steps in legs)
    return max(float(distance[-1] - at(distance, steps[2, -1])) for steps in legs)
