"""The gait clock: legs land in the gait's order, on footholds under where the body will be."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array, dot, length, reject, smoothstep, unit
from ...math.curves import at, index_of, running_sum
from ...math.tables import joined, rows_of
from ...settings.limits import check_footsteps
from ...work import Work
from ..plan import Trajectory
from ..start_stop import first_swings, opening
from ..terrain.footholds import FootholdQueries, Footholds, find_footholds, foothold_queries, under_homes
from ..walker import Walker
from .cues import on_cue
from .schedule import gait_schedule
from .steps import NO_MOVE, DeadEnd, Steps, first_stand, from_standing, stride_past

# All tuned.
_SETTLING_CYCLES = 4  # that the clock runs on after the body has stopped
_SNAP = 0.09  # strides: a step this close to a standstill goes straight to it
_SUDDEN_STRIDE = 0.5  # share of a stride that a start at full speed goes without
_CAUGHT_UP = (0.9, 0.3)  # strides from the start, over which it gets that back
_STANDING = 0.1  # of the cruising speed, on the first frame
_SEARCHES_AT_ONCE = 24  # footholds between two chances to stop
_MOST_FAILURES = 3  # among those, after which the way is taken to have ended
_STEPS_AHEAD = 6  # of a biped, that are tried together
_WORTH_WAITING = 0.2  # leg lengths that a foot lands from its home; for less, the trunk's surge is enough
_WAIT = (-0.45, 1.2)  # the most that the clock hurries and waits for a foot, in the time since the one before


@dataclass(frozen=True, eq=False)
class _Beats:
    """Steps before they have footholds, in the order of their landing. Times are fractional frames."""

    leg: Array
    number: Array  # counts the leg's cycles, and names the step while the clock is being adjusted
    leave: Array
    land: Array
    middle: Array  # when the leg's home passes over the foot
    lift: Array
    progress: Array  # at `middle`, or of the standstill close by
    snapped: Array  # bool


def step_by_clock(walker: Walker, trajectory: Trajectory) -> Work[Steps | DeadEnd]:
    trajectory = trajectory.lasting(len(trajectory.progress) + int(_SETTLING_CYCLES * walker.cycle_frames) + 2)
    gait, standing = gait_schedule(walker, trajectory), first_stand(walker, trajectory)
    place = _place_in_turn if walker.character.is_biped and not walker.level else _place_at_once
    beats, footholds = yield from place(walker, trajectory, gait, _clock(walker, trajectory, gait), standing)
    if not footholds.found.all():
        first = int(np.argmin(footholds.found))
        before = beats.progress[:first][beats.leg[:first] == beats.leg[first]]
        safe = before[-1] if len(before) else 0.0
        return DeadEnd(int(beats.leg[first]), float(safe), rows_of(footholds, slice(first, first + 1)))
    leave, land = beats.leave / walker.fps, beats.land / walker.fps
    columns = from_standing(walker, beats.leg, leave, land, joined([standing, footholds]))
    return Steps(trajectory, walker.cycle, gait, *columns).until_settled(walker)


def _clock(walker: Walker, trajectory: Trajectory, gait: GaitSchedule) -> Array:
    """Return the cycles that have passed on each frame: at the gait's cadence, or faster if the stride needs that."""
    moves, strides = np.diff(trajectory.progress), trajectory.progress / walker.cycle.stride
    # An animated object may set off at full speed. Short first steps catch up with it.
    sudden = min(_first_speed(walker, trajectory), 1.0) * smoothstep(strides, *_CAUGHT_UP)
    longest = gait.stride * trajectory.stride_scale * (1 - _SUDDEN_STRIDE * sudden)
    clock = running_sum(np.maximum(1 / (gait.seconds[1:] * walker.fps), moves / longest[1:]))
    check_footsteps(walker.legs * clock[-1])
    # Nor does it wait for the standing feet to lift, so the clock runs ahead until they have.
    start, earliest = _opening(walker, trajectory, gait)
    cycles, within = first_swings(gait.phases[0], gait.duties[0], start, earliest)
    clock = clock + np.maximum.accumulate(np.maximum(cycles * np.minimum(strides / within, 1) - clock, 0))
    return on_cue(walker, trajectory, gait, clock, start)


def _first_speed(walker: Walker, trajectory: Trajectory) -> float:
    """Return the speed on the first frame, as a share of the cruising speed."""
    return float(trajectory.progress[1]) * walker.fps / walker.cycle.speed


def _opening(walker: Walker, trajectory: Trajectory, gait: GaitSchedule) -> tuple[float, float]:
    return opening(walker, gait.phases[0], gait.duties[0], _first_speed(walker, trajectory) < _STANDING)


def _beats(walker: Walker, trajectory: Trajectory, gait: GaitSchedule, clock: Array) -> _Beats:
    start, earliest = _opening(walker, trajectory, gait)
    landings = np.maximum.accumulate(clock[:, None] + start - gait.phases, axis=0)
    liftings = np.maximum.accumulate(landings - gait.duties, axis=0)
    columns = []
    for leg in range(walker.legs):
        numbers = np.arange(np.ceil(liftings[0, leg] + 1 + earliest), landings[-1, leg])
        lifts = index_of(liftings[:, leg], np.append(numbers - 1, numbers[-1:]))
        land = index_of(landings[:, leg], numbers)
        columns.append((np.full(len(land), leg), numbers, lifts[:-1], land, lifts[1:]))
    legs, numbers, leave, land, lift = (np.concatenate(column) for column in zip(*columns, strict=True))

    landed, lifted = at(trajectory.progress, land), at(trajectory.progress, lift)
    progress = landed + at(gait.centres, land, legs) * (lifted - landed)
    middle = np.clip(trajectory.frame_of(progress), land, lift)
    nearest = trajectory.nearest_standstill(progress)
    # A creature that has not set off yet does not fidget.
    early = np.abs(nearest - landed) < NO_MOVE * walker.leg_length
    snapped = np.abs(nearest - progress) < _SNAP * (1 + early) * walker.cycle.stride * at(
        trajectory.stride_scale, middle
    )
    progress = np.where(snapped, nearest, progress)
    previous = np.where(np.diff(legs, prepend=-1) != 0, 0.0, np.roll(progress, 1))
    moving = np.flatnonzero(progress - previous > NO_MOVE * walker.leg_length)
    beats = _Beats(legs, numbers, leave, land, middle, lift, progress, snapped)
    return rows_of(beats, moving[np.argsort(land[moving], kind="stable")])


def _queries(walker: Walker, trajectory: Trajectory, beats: _Beats) -> FootholdQueries:
    spans = np.column_stack([beats.land, beats.lift])
    return foothold_queries(walker, trajectory, beats.leg, trajectory.frame_of(beats.progress), spans)


def _place_at_once(
    walker: Walker, trajectory: Trajectory, gait: GaitSchedule, clock: Array, standing: Footholds
) -> Work[tuple[_Beats, Footholds]]:
    beats = _beats(walker, trajectory, gait, clock)
    queries, placed = _queries(walker, trajectory, beats), [rows_of(standing, slice(0))]
    batch = len(beats.leg) + 1 if walker.level else max(2 * walker.legs, _SEARCHES_AT_ONCE)
    for first in range(0, len(beats.leg), batch):
        yield
        placed.append(find_footholds(walker, rows_of(queries, slice(first, first + batch))))
        # A search that fails is the dearest kind, and past a real edge they all fail.
        if (~placed[-1].found).sum() > _MOST_FAILURES:
            return rows_of(beats, slice(first + batch)), joined(placed)
    return beats, joined(placed)


def _place_in_turn(
    walker: Walker, trajectory: Trajectory, gait: GaitSchedule, clock: Array, standing: Footholds
) -> Work[tuple[_Beats, Footholds]]:
    """Find a biped's footholds in turn, with the clock waiting for a foot that has to land early or late.

    A biped has no reach to spare. On stairs this makes one step a tread.
    """
    beats = _beats(walker, trajectory, gait, clock)
    placed, feet = [rows_of(standing, slice(0))], standing.position.copy()
    done, borne = 0, 0.0
    while done < len(beats.leg):
        yield
        passed = beats.progress[max(done - 1, 0)], *beats.progress[done : done + _STEPS_AHEAD]
        leaps = np.diff(np.searchsorted([np.mean(leap) for leap in trajectory.leaps], passed)).nonzero()[0]
        some = rows_of(beats, slice(done, done + max(min(leaps, default=_STEPS_AHEAD), 1)))
        queries = _queries(walker, trajectory, some)
        if 0 in leaps:
            footholds = find_footholds(walker, queries)
        else:
            footholds = _strides(walker, queries, feet, some.snapped, borne)
        placed.append(footholds)
        done, last = done + len(footholds.found), len(footholds.found) - 1
        if not footholds.found[last]:
            return rows_of(beats, slice(done)), joined(placed)
        feet[some.leg[: last + 1]], beat = footholds.position, rows_of(some, slice(last, last + 1))
        borne = max(borne, *footholds.penalty) if footholds.direct[last] else 0.0
        shift = footholds.position[last] - queries.home[last]
        if (
            length(reject(shift, queries.rotation[last, :, 2])) > _WORTH_WAITING * walker.leg_length
            and not beat.snapped[0]
        ):
            since = beats.middle[done - 2] if done > 1 else 0.0
            adjusted = _wait_for(walker, trajectory, clock, beat, since, shift)
            start = _opening(walker, trajectory, gait)[0]
            adjusted = on_cue(walker, trajectory, gait, adjusted, start, float(beat.lift[0]))
            later = _beats(walker, trajectory, gait, adjusted)
            if all(np.array_equal(getattr(later, key)[:done], getattr(beats, key)[:done]) for key in ("leg", "number")):
                clock, beats = adjusted, later
    return beats, joined(placed)


def _strides(walker: Walker, queries: FootholdQueries, feet: Array, stopping: Array, borne: float) -> Footholds:
    """Return footholds up to the first that is not right under its home. The later ones had counted on that.

    A foot has lately `borne` this penalty for want of a better spot. One with a higher penalty is likely to move.
    """
    known = under_homes(walker, queries)
    rows = _up_to(known.penalty > np.maximum(queries.enough, borne))
    queries, known, stands = rows_of(queries, rows), rows_of(known, rows), np.tile(feet, (rows.stop, 1, 1))
    for step, leg in enumerate(queries.leg.tolist()):
        stands[step + 1 :, leg] = known.position[step]
    own, other = (stands[range(len(stands)), legs] for legs in (queries.leg, (queries.leg + 1) % walker.legs))
    footholds = stride_past(walker, queries, own, other, stopping[rows], known)
    return rows_of(footholds, _up_to(~footholds.direct))


def _up_to(marked: Array) -> slice:
    """Return the rows up to and with the first that is marked."""
    return slice(int(marked.argmax()) + 1 if marked.any() else len(marked))


def _wait_for(walker: Walker, trajectory: Trajectory, clock: Array, beat: _Beats, since: float, shift: Array) -> Array:
    """Return the clock, stretched after frame `since` for the body to be over the foot at the beat's middle."""
    middle, homes = float(beat.middle[0]), trajectory.homes[:, int(beat.leg[0])]
    way = at(homes, middle + 0.5) - at(homes, middle - 0.5)
    if length(way) < NO_MOVE * walker.leg_length or middle - since < 2:
        return clock
    delay = np.clip(dot(shift, unit(way)) / length(way), *np.multiply(_WAIT, middle - since))
    frames = np.arange(len(clock), dtype=float)
    old = np.where(frames < since, frames, frames - delay * np.minimum((frames - since) / (middle + delay - since), 1))
    return at(clock, old) + np.maximum(old - frames[-1], 0) * (clock[-1] - clock[-2])
