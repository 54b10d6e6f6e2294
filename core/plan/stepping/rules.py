"""When the reactive stepper may lift a leg, and the top speed that follows from that."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...gait.cycle import choose_cycle
from ...gait.reach import longest_sweeps
from ...gait.tempo import travel_direction
from ...math import Array, length
from ..walker import Walker

SWING_TICKS = 6  # time runs in ticks that scale with the step time, so that every speed does too
REST_TICKS = 1  # a foot takes the weight for this long before a neighbour may lift
# All tuned.
_QUICKEST = 0.55  # an automatic step time shortens to this share of the natural one to keep up
_SPEED_IN_HAND = 1.2  # and aims at this many times the speed that is wanted
_DUTIES = (0.55, 0.68)  # the range of a walk's duty factor, from which the automatic rules come
_FULL_SWINGS = 2.6  # with more turns than this, swings get shorter
_GRACE = 0.2  # of the threshold, that a foot may lag beyond it before the body waits
_LEAST_GRACE = 0.06  # leg lengths, so that a small threshold does not stall the body
_NOTICEABLE = 1.02  # times the farthest threshold, from which lowering it is worth a warning


@dataclass(frozen=True, eq=False)
class Rules:
    step_time: float  # at an easy speed
    quickest: float  # that it shortens to, to keep up
    threshold: float  # progress by which a foot's home may pass it before it steps
    max_lag: float  # and before the body must wait
    most_in_air: int
    neighbours: list[list[int]]  # per leg, the leg across from it first
    turns: int  # swings in a row that it takes for every leg to step
    notes: tuple[str, ...]

    @property
    def pace(self) -> float:
        """The most progress in a tick: a foot may stay down for two thresholds, and must while the others step."""
        return 2 * self.threshold / (self.turns * (SWING_TICKS + REST_TICKS) - SWING_TICKS)

    @property
    def top_speed(self) -> float:
        return self.pace * SWING_TICKS / self.quickest

    def step_times(self, speeds: Array) -> Array:
        return np.clip(self.pace * SWING_TICKS / (_SPEED_IN_HAND * speeds + 1e-12), self.quickest, self.step_time)


def rules_for(walker: Walker) -> Rules:
    """Return the rules that the settings ask for. Those that are automatic come from the creature's own walk."""
    settings, character = walker.settings, walker.character
    walking = replace(settings, gait="walk", speed=None, leg_duty_factors={}, cycle_time=None, duty_factor=None)
    walk = choose_cycle(character, walking, walker.style, walker.fps)
    duty = float(np.clip(walk.duties.mean(), *_DUTIES))
    threshold = settings.step_threshold * walker.leg_length if settings.step_threshold else duty * walk.stride / 2
    # Past this the leg would run out before it stepped.
    farthest = max(float(longest_sweeps(character, travel_direction(settings), 0.5).min()) / 2, duty * walk.stride / 2)
    note = (
        f"the step threshold is more than the legs can reach, so it was lowered to {farthest / walker.leg_length:.2f}."
    )
    notes, threshold = (note,) * (threshold > _NOTICEABLE * farthest), min(threshold, farthest)
    most = min(settings.legs_in_air or max(walker.legs // 2, 1), walker.legs)
    neighbours = _neighbours(walker)
    turns = max(-(-walker.legs // most), 1 if walker.legs == 1 else 3 if walker.legs == 3 else 2)
    natural = (1 - duty) * walk.seconds * min(1, _FULL_SWINGS / turns)
    max_lag = threshold + max(_GRACE * threshold, _LEAST_GRACE * walker.leg_length)
    times = (settings.step_time or natural, settings.step_time or _QUICKEST * natural)
    return Rules(*times, threshold, max_lag, most, neighbours, turns, notes)


def _neighbours(walker: Walker) -> list[list[int]]:
    """Return, per leg, the leg across the body, then the ones before and behind on the same side."""
    sides, ranks, homes = walker.character.sides, walker.character.ranks, walker.cycle.homes
    links: list[list[int]] = [[] for _ in sides]
    for leg, side in enumerate(sides):
        others = np.flatnonzero(sides != side)
        if len(others):
            across = others[np.lexsort((length(homes[others] - homes[leg]), np.abs(ranks[others] - ranks[leg])))[0]]
            links[leg].insert(0, int(across))
            links[across].append(leg)
        links[leg] += np.flatnonzero((sides == side) & (np.abs(ranks - ranks[leg]) == 1)).tolist()
    return [list(dict.fromkeys(each)) for each in links]
