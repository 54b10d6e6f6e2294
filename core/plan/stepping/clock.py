"""The gait clock: legs land in the gait's order, on footholds under where the body will be."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, dot, length, smoothstep, unit
from ...math.signals import at, index_of, running_sum
from ...settings.limits import check_footsteps
from ..terrain.footholds import Holds, Wishes, find_footholds, joined, rows_of, wish
from ..trajectory.passage import Passage
from ..walker import Walker
from .gait_track import Tempo, tempo_of
from .steps import POOR, DeadEnd, Steps, first_stand, standing_times, stride_past

_SETTLING_CYCLES = 4
_ATTEMPTS = 3
_LEAD_IN = 0.2  # cycles for the weight to shift before the first step
_FIRST_STANCE = 0.6  # of a stance: how far a standing foot may be left behind
_SNAP = 0.09  # strides: a step this close to a standstill goes straight to it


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


def step_by_clock(walker: Walker, passage: Passage) -> Steps | DeadEnd:
    cycle_frames = walker.cycle.seconds * walker.fps
    passage = passage.lasting(len(passage.progress) + int(_SETTLING_CYCLES * cycle_frames) + 2)
    tempo, standing = tempo_of(walker, passage), first_stand(walker, passage)
    moves = np.diff(passage.progress)
    # An animated object may set off at full speed. Short first steps catch up with it.
    sudden = min(moves[:3].mean() * cycle_frames / walker.cycle.stride, 1.0)
    care = passage.care * (1 - 0.5 * sudden * (1 - smoothstep(passage.progress / walker.cycle.stride, 0.3, 0.9)))
    best, fewest = None, np.inf
    for _ in range(_ATTEMPTS):
        clock = running_sum(np.maximum(tempo.rates[1:], moves / (tempo.strides * care)[1:]))
        check_footsteps(walker.legs * clock[-1])
        clock = _hurry_first_steps(walker, passage, tempo, clock)
        place = _place_in_turn if walker.legs <= 2 and not walker.level else _place_at_once
        beats, holds = place(walker, passage, tempo, clock, standing)
        poor = holds.penalty >= POOR * walker.size
        if holds.found.all():
            if poor.sum() >= fewest:
                break
            best, fewest = _steps(walker, passage, beats, holds, standing), poor.sum()
            if not fewest or walker.legs <= 2:
                break
        # Shorter strides leave each leg more reach to spare.
        failed = np.sort(beats.progress[poor])
        nearest = failed[np.rint(index_of(failed, passage.progress)).astype(int)]
        care = care * (1 - 0.35 * (1 - smoothstep(np.abs(passage.progress - nearest) / walker.size, 1.0, 2.0)))
    if best:
        return best
    first = int(np.argmin(holds.found))
    before = beats.progress[:first][beats.leg[:first] == beats.leg[first]]
    safe = before[-1] if len(before) else 0.0
    return DeadEnd(int(beats.leg[first]), float(safe), rows_of(holds, slice(first, first + 1)))


def _opening(walker: Walker, passage: Passage, tempo: Tempo) -> tuple[float, float]:
    """The gait's phase on the first frame, and the clock's reading before which no swing may begin."""
    # The clock starts just before a front leg lifts, unless the body is already moving.
    wait = _LEAD_IN * (passage.progress[2] < 0.01 * walker.size)
    # A swing that would be well under way at the start is left out.
    return tempo.phases[0, 0] + tempo.duties[0, 0] - wait, wait - 0.01 if wait else -0.15


def _hurry_first_steps(walker: Walker, passage: Passage, tempo: Tempo, clock: Array) -> Array:
    """The clock, run ahead so that every leg has lifted before the body is half a stance from where it stood.

    A standing foot is already in the middle of its stance, and an animated object does not wait for it.
    """
    start, earliest = _opening(walker, passage, tempo)
    needed = earliest + ((tempo.phases[0] + tempo.duties[0] - start - earliest) % 1).max()
    reach = _FIRST_STANCE * tempo.duties[0].max() * walker.cycle.stride
    behind = needed * np.minimum(passage.progress / reach, 1) - clock
    return clock + np.maximum.accumulate(np.maximum(behind, 0))


def _beats(walker: Walker, passage: Passage, tempo: Tempo, clock: Array) -> _Beats:
    start, earliest = _opening(walker, passage, tempo)
    landings = np.maximum.accumulate(clock[:, None] + start - tempo.phases, axis=0)
    liftings = np.maximum.accumulate(landings - tempo.duties, axis=0)
    columns = []
    for leg in range(walker.legs):
        numbers = np.arange(np.ceil(liftings[0, leg] + 1 + earliest), landings[-1, leg])
        lifts = index_of(liftings[:, leg], np.append(numbers - 1, numbers[-1:]))
        land = index_of(landings[:, leg], numbers)
        columns.append((np.full(len(land), leg), numbers, lifts[:-1], land, lifts[1:]))
    legs, numbers, leave, land, lift = (np.concatenate(column) for column in zip(*columns, strict=True))

    landed, lifted = at(passage.progress, land), at(passage.progress, lift)
    progress = landed + at(tempo.centres, land, legs) * (lifted - landed)
    middle = np.clip(passage.frame_of(progress), land, lift)
    rests = _standstills(walker, passage)
    nearest = rests[np.rint(index_of(rests, progress)).astype(int)]
    # A creature that has not set off yet does not fidget.
    early = np.abs(nearest - landed) < 1e-3 * walker.size
    snapped = np.abs(nearest - progress) < _SNAP * (1 + early) * walker.cycle.stride * at(passage.care, middle)
    progress = np.where(snapped, nearest, progress)
    previous = np.where(np.diff(legs, prepend=-1) != 0, 0.0, np.roll(progress, 1))
    moving = np.flatnonzero(progress - previous > 1e-3 * walker.size)
    beats = _Beats(legs, numbers, leave, land, middle, lift, progress, snapped)
    return rows_of(beats, moving[np.argsort(land[moving], kind="stable")])


def _standstills(walker: Walker, passage: Passage) -> Array:
    """The progress at the start, at the end and at each stop between."""
    wait = max(int(0.3 * walker.cycle.seconds * walker.fps), 1)
    progress = passage.progress
    still = np.concatenate([[False], progress[wait:] - progress[:-wait] < 1e-4 * walker.size, [False]])
    return np.unique([0.0, *progress[np.flatnonzero(still[1:] & ~still[:-1])], progress[-1]])


def _wishes(walker: Walker, passage: Passage, beats: _Beats) -> Wishes:
    spans = np.column_stack([beats.land, beats.lift])
    return wish(walker, passage, beats.leg, passage.frame_of(beats.progress), spans)


def _place_at_once(
    walker: Walker, passage: Passage, tempo: Tempo, clock: Array, standing: Holds
) -> tuple[_Beats, Holds]:
    beats = _beats(walker, passage, tempo, clock)
    wishes, placed = _wishes(walker, passage, beats), [rows_of(standing, slice(0))]
    batch = len(beats.leg) + 1 if walker.level else max(2 * walker.legs, 24)
    for first in range(0, len(beats.leg), batch):
        placed.append(find_footholds(walker, rows_of(wishes, slice(first, first + batch))))
        # A search that fails is the dearest kind, and past a real edge they all fail.
        if (~placed[-1].found).sum() > 3:
            return rows_of(beats, slice(first + batch)), joined(placed)
    return beats, joined(placed)


def _place_in_turn(
    walker: Walker, passage: Passage, tempo: Tempo, clock: Array, standing: Holds
) -> tuple[_Beats, Holds]:
    """A biped has no reach to spare, so its clock waits for a foot that has to land early or late.

    On stairs that makes one step a tread.
    """
    beats = _beats(walker, passage, tempo, clock)
    placed, feet = [rows_of(standing, slice(0))], standing.position.copy()
    done = 0
    while done < len(beats.leg):
        beat = rows_of(beats, slice(done, done + 1))
        leg, wishes = int(beat.leg[0]), _wishes(walker, passage, beat)
        holds = stride_past(walker, wishes, feet[leg], feet[(leg + 1) % walker.legs], bool(beat.snapped[0]))
        placed.append(holds)
        done += 1
        if not holds.found[0]:
            return rows_of(beats, slice(done)), joined(placed)
        feet[leg] = holds.position[0]
        if not holds.direct[0] and not beat.snapped[0]:
            since = beats.middle[done - 2] if done > 1 else 0.0
            adjusted = _wait_for(walker, passage, clock, beat, since, holds.position[0] - wishes.home[0])
            later = _beats(walker, passage, tempo, adjusted)
            if all(np.array_equal(getattr(later, key)[:done], getattr(beats, key)[:done]) for key in ("leg", "number")):
                clock, beats = adjusted, later
    return beats, joined(placed)


def _wait_for(walker: Walker, passage: Passage, clock: Array, beat: _Beats, since: float, shift: Array) -> Array:
    """The clock, stretched after frame `since` so that the beat's middle comes when the body is over the foot."""
    middle, homes = float(beat.middle[0]), passage.trajectory.homes[:, int(beat.leg[0])]
    way = at(homes, middle + 0.5) - at(homes, middle - 0.5)
    if length(way) < 1e-3 * walker.size or middle - since < 2:
        return clock
    delay = np.clip(dot(shift, unit(way)) / length(way), -0.45 * (middle - since), 1.2 * (middle - since))
    frames = np.arange(len(clock), dtype=float)
    old = np.where(frames < since, frames, frames - delay * np.minimum((frames - since) / (middle + delay - since), 1))
    return at(clock, old) + np.maximum(old - frames[-1], 0) * (clock[-1] - clock[-2])


def _steps(walker: Walker, passage: Passage, beats: _Beats, holds: Holds, standing: Holds) -> Steps:
    legs = np.concatenate([np.arange(walker.legs), beats.leg])
    leave, land = (
        np.concatenate([standing_times(walker), frames / walker.fps]) for frames in (beats.leave, beats.land)
    )
    order = np.argsort(legs, kind="stable")
    return Steps(passage, legs[order], leave[order], land[order], rows_of(joined([standing, holds]), order))
