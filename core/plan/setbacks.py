"""What a dead end teaches the next try at a route: not to leap there, or else to stop before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .jumps.joining import Stretch
from .jumps.running import cramps
from .plan import Gap, Trajectory
from .stepping.steps import DeadEnd, Setback

# Both tuned.
_RETREATS = 8  # tries to stand before a dead end; the last stays where the stretch began, which cannot fail
_RETREAT = 0.15  # leg lengths, by how much farther back each one is


def setback_at(
    walk: int,
    stretch: Stretch,
    whole: Trajectory,
    dead_end: DeadEnd,
    stop: float | None,
    gap: Gap | None,
    earlier: Sequence[Setback],
) -> Setback:
    """Return the lesson of a dead end in a stretch that was to `stop` at this progress, before any `gap`."""
    walker, progress = stretch.walker, stretch.progress + dead_end.progress
    if any(cramps(walker, leap, progress) for leap in whole.leaps):
        return Setback(walk, progress, dead_end, gap)
    retreats = [each for each in earlier if each.stop is not None]
    back = _RETREAT * walker.leg_length * (len(retreats) + 1)
    stop = max(min(progress, (whole.progress[-1] if stop is None else stop) - back), stretch.progress)
    first = retreats[0] if retreats else Setback(walk, progress, dead_end, gap)
    return replace(first, progress=progress, stop=stop if len(retreats) + 1 < _RETREATS else stretch.progress)


def dead_ends(setbacks: Sequence[Setback]) -> list[float]:
    """Return the progress of each dead end and retreat. No leap is taken near those."""
    return [place for each in setbacks for place in (each.progress, each.stop) if place is not None]


def retreat_of(setbacks: Sequence[Setback]) -> Setback | None:
    return next((each for each in reversed(setbacks) if each.stop is not None), None)
