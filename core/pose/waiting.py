"""What a creature does while it waits: seeded moves from one held pose to the next."""

from __future__ import annotations

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from ..math import Array, smoothstep
from ..math.curves import at, bump
from ..math.filters import Timeline
from ..styles.rhythm import Fidgets


class _Pace(NamedTuple):
    """Seconds."""

    move: float
    shortest_hold: float
    longest_hold: float


# Captured people move their weight over in 1 to 1.5 s, and turn their heads in under half of that. The rest is tuned.
_SHIFTS = _Pace(1.1, 0.9, 2.4)
_GLANCES = _Pace(0.45, 0.6, 1.6)
_EAR_FLICKS = _Pace(0.35, 0.5, 2.2)
_SWISHES = _Pace(1.1, 0.5, 2.4)
_LEAST_SHIFT = 0.75  # of a full one
_LEAST_GLANCE = 0.55  # of a full one
_LOOKS_AHEAD = 0.3  # the chance that a glance comes back to straight ahead
_NODS = (-0.5, 1.0)  # the range of a glance's height
_RESETTLES = 0.6  # the chance that the free foot is resettled after a shift
_FOOT_FREE = 0.7  # share of the shift after which that begins
_EAGER = 0.8  # share of a hold that is left out before the first move
_SHORTEST_WAIT = 1.5  # seconds
_STILL_END = 0.35  # seconds before it sets off or a loop ends, in which what trails on springs comes to rest
_KINDS = {
    "calm": (),
    "shift": ("weight", "foot", "tail"),
    "look": ("glance", "nod", "ears"),
    "restless": tuple(each.name for each in fields(Fidgets)),
}


def fidgets_of(time: Timeline, standing: Array, kind: str, seed: int, strength: Array) -> Fidgets | None:
    """Return the fidgets of an idle of this kind, on the frames on which the creature stands.

    Each wait draws its own numbers in the order of time, so a longer one begins as the shorter did.
    """
    waits = np.flatnonzero(np.diff(standing, prepend=False, append=False)).reshape(-1, 2)
    waits = waits[np.diff(waits)[:, 0] > _SHORTEST_WAIT * time.fps]
    if not (len(waits) and _KINDS[kind] and strength.any()):
        return None
    signals = {each.name: np.zeros(time.frames) for each in fields(Fidgets)}
    for number, (first, end) in enumerate(waits.tolist()):
        own = _one_wait(time.times[: end - first], [seed, list(_KINDS).index(kind), number])
        for name in _KINDS[kind]:
            signals[name][first:end] = getattr(own, name) * strength[first:end]
    return Fidgets(**signals)


def _one_wait(times: Array, seed: list[int]) -> Fidgets:
    end = times[-1] - _STILL_END

    def moves(pace: _Pace, channel: int) -> tuple[Array, Array]:
        """Return the fractional count of moves on each frame, and a side and three random numbers for each (n, 4)."""
        draws = np.random.default_rng([*seed, channel]).random((int(end / (pace.move + pace.shortest_hold)) + 2, 5))
        holds = np.interp(draws[:, 4], (0, 1), pace[1:])
        starts = np.cumsum(holds + pace.move) - pace.move - holds[0] * _EAGER
        starts = starts[: max(np.count_nonzero(starts + 1.5 * pace.move < end), 1)]
        knots = np.column_stack([starts, starts + pace.move]).ravel()
        draws[:, 0] = np.where(draws[0, 0] < 0.5, -1, 1) * (-1) ** np.arange(len(draws))
        return np.interp(times, knots, np.arange(1, len(knots) + 1) // 2), draws[:, :4].T

    def held(count: Array, values: Array, pace: _Pace) -> Array:
        return at(np.append(0, values), np.floor(count) + smoothstep(count % 1)) * smoothstep(
            times, end, end - pace.move
        )

    def passing(count: Array, values: Array) -> Array:
        return values[count.astype(int)] * bump(count % 1, 2, 2) * smoothstep(times, end, end - _GLANCES.move)

    count, (side, size, chance, _) = moves(_SHIFTS, 0)
    weight = held(count, side * np.interp(size, (0, 1), (_LEAST_SHIFT, 1)), _SHIFTS)
    foot = passing(
        np.interp(times - _SHIFTS.move * _FOOT_FREE, times, count),
        side * ((chance < _RESETTLES) | (np.arange(len(side)) == 0)),
    )
    count, (side, size, chance, height) = moves(_GLANCES, 1)
    aside = (chance > _LOOKS_AHEAD) | (np.arange(len(side)) < 2)
    glance = held(count, side * np.interp(size, (0, 1), (_LEAST_GLANCE, 1)) * aside, _GLANCES)
    nod = held(count, np.interp(height**2, (0, 1), _NODS), _GLANCES)
    count, (_, size, _, _) = moves(_EAR_FLICKS, 2)
    ears = passing(count, np.sign(size - 0.5))
    count, (side, size, _, _) = moves(_SWISHES, 3)
    tail = passing(count, side * (1 + size) / 2) * np.sin(2 * np.pi * count)
    return Fidgets(weight, foot, glance, nod, ears, tail)
