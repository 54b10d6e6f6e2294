"""Bend the gait's clock a little, so that a foot lands on the frame that the user or the ground asks for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...math import Array
from ...math.curves import at
from ..plan import Stairs, Trajectory
from ..timetable import Cue
from ..walker import Walker
from .leaps import over_gap
from .treads import on_treads

_MOST_SLOWING = 0.05  # of the cycles up to a cue; slower steps are longer, and legs have little reach to spare. Tuned
_JUST_BEFORE = 0.01  # frames, so that rounding never leaves the foot in the air on its frame


def on_cue(
    walker: Walker, trajectory: Trajectory, gait: GaitSchedule, clock: Array, start: float, locked: float = 0.0
) -> Array:
    """Return the clock (frames,) with each cue, flight of stairs and leap met in turn.

    `start` is the gait's phase on the first frame. Up to frame `locked` the clock stays as it is.
    """
    events: list[tuple[float, Cue | Stairs | Array]] = [(cue.frame, cue) for cue in walker.timetable.cues]
    cued = [cue.frame for cue in walker.timetable.cues]
    for stairs in trajectory.stairs:  # a cue parts a flight, so that the treads after it do not undo it
        for spots in np.split(stairs.spots, np.searchsorted(trajectory.frame_of(stairs.spots), cued)):
            events += [(float(trajectory.frame_of(spots[-1])), replace(stairs, spots=spots))] if len(spots) else []
    events += [(frames[1], frames) for frames in map(trajectory.frame_of, map(np.array, trajectory.leaps))]
    events = [event for event in events if event[0] > locked + 1]
    for frame, event in sorted(events, key=lambda each: each[0]):
        if isinstance(event, Cue):
            clock, locked = _met(gait, clock, start, event, locked), frame
        elif isinstance(event, Stairs):
            clock, locked = on_treads(walker, trajectory, gait, clock, start, event, locked), frame
        else:
            clock, locked = over_gap(walker, gait, clock, start, event, locked), frame
    return clock


def _met(gait: GaitSchedule, clock: Array, start: float, cue: Cue, locked: float) -> Array:
    frames = np.arange(len(clock))
    frame = cue.frame - _JUST_BEFORE
    cue = replace(cue, since=max(cue.since, locked)) if locked < min(cue.until, frame) - 1 else cue
    if cue.until - cue.since < 1 or frame >= frames[-1]:
        return clock
    legs = slice(None) if cue.leg is None else [cue.leg]
    hurries = (at(gait.phases, frame)[legs] - at(clock, frame) - start) % 1
    spare = _MOST_SLOWING * float(at(clock, cue.until) - at(clock, cue.since))
    shifts = np.where(1 - hurries < spare, hurries - 1, hurries)
    return clock + shifts[np.abs(shifts).argmin()] * np.interp(frames, (cue.since, min(cue.until, frame)), (0, 1))
