"""Each body imagines the next seconds for several choices of side and pace, and takes the one that costs least."""

from __future__ import annotations

import numpy as np

from ...math import Array
from ...math.curves import at
from .throng import COMFORT, OFF_WALLS, PATIENCE, TOUCH, CrowdState, Throng

# All tuned. Lengths are in leg lengths, and times in cycles of an easy walk.
_FORESIGHT = np.array([0.2, 0.25, 0.3, 0.4, 0.45, 0.5, 0.6])  # the steps in which it imagines what is to come
_SLOW_TO_PASS = 1.4  # times as long as it takes to go its own length, that the last of those cycles last at least
_URGENCY = np.array([1.5, 1.5, 1.3, 1.0, 0.8, 0.55, 0.35])  # how much a meeting in each of those matters
_NEIGHBOURS = 7  # that each body heeds
_SIDES = (0.0, -0.3, 0.3, -0.65, 0.65, -1.1, 1.1, -1.8, 1.8, -3.0, 3.0)  # body widths left of the lane
_PACES = (1.0, 0.65, 0.3)  # shares of the speed that it wants
_HURRY = 1.25  # the same, to get out of somebody's way
_BACKING = -0.35  # of its own speed, at which it steps back
_ESCAPE = 0.7  # of its own speed, at which one that was standing walks out of the way
_THROUGH = 0.8  # of its radius; a choice that goes so deep into a barrier gets no farther
# What a choice costs.
_DELAY = 2.0  # for getting nowhere
_ASIDE = 0.16  # for each body width off the lane
_JUMPING_THE_QUEUE = 1.2  # for each leg length off the lane before a narrow place
_OFF_PACE = 0.1  # for standing, even where that loses nothing
_KEEP_RIGHT = 0.04  # for passing on the left
_WAVERING = 0.12  # for each body width, or whole speed, by which it differs from the last choice
_OFF_THE_END = 1.5  # for each leg length beside the end of the lane
_CLOSE = 2.0  # for having no comfort left, all the time
_BUMP = 14.0  # for touching, all the time
_BARRIER = 12.0  # for being in a barrier up to the middle, all the time

_CHOICES = np.array(
    [(side, pace, 0.0) for pace in _PACES for side in _SIDES]
    + [(0.0, 0.0, 0.0)]
    + [(side, *rest) for side in (0.0, -1.1, 1.1) for rest in ((_HURRY, 0.0), (0.0, _BACKING), (0.0, _ESCAPE))]
)  # rows of a side, a pace, and a speed that is asked whatever it wants


def decide(crowd: Throng, deciding: Array) -> None:
    """Give these movers their best choices."""
    if not len(crowd.fixed):
        deciding = deciding[~crowd.done[deciding]]
    if not len(deciding):
        return
    options = len(_CHOICES)
    who = np.append(crowd.all, deciding.repeat(options))
    choices = np.vstack([crowd.choice, np.tile(_CHOICES, (len(deciding), 1))])
    spans = _FORESIGHT * np.linspace(crowd.cycle, max(crowd.cycle, _SLOW_TO_PASS * crowd.passing_time), len(_FORESIGHT))
    times, states = crowd.time + np.append(0, np.cumsum(spans)), [CrowdState(*(each[who] for each in crowd.state))]
    for time, span in zip(times.tolist(), spans.tolist(), strict=False):
        states.append(crowd.advanced(who, states[-1], choices, time + span / 2, span))
    place, ahead, _, gone, _ = map(np.array, zip(*states, strict=True))
    intents = crowd.everyone(place[:, : crowd.count], ahead[:, : crowd.count], crowd.state.gone, times)
    shape = len(times), len(deciding), options
    place, ahead, gone = (each[:, crowd.count :].reshape(shape) for each in (place, ahead, gone))
    costs = _own_costs(crowd, deciding, place, ahead, gone) + _meeting_costs(crowd, deciding, place, ahead, *intents)
    crowd.choice[deciding] = _CHOICES[costs.argmin(axis=1)]


def _own_costs(crowd: Throng, deciding: Array, place: Array, ahead: Array, gone: Array) -> Array:
    """Return what each choice costs (deciding, choices) in time, in straying and at barriers."""
    who, (side, pace, asked) = deciding[:, None], _CHOICES.T
    gains = (np.minimum(gone[1:], crowd.lanes.end[who]) - gone[0]).mean(axis=0)
    full = np.maximum(gains[:, :1], 0.25 * crowd.speed[who] * crowd.cycle)
    costs = _DELAY * np.abs(gains[:, :1] - gains) / full + _ASIDE * np.abs(side) + _KEEP_RIGHT * (side > 0)
    costs += (
        _OFF_PACE * np.abs(1 - pace) + np.abs(asked) + _WAVERING * np.abs(_CHOICES - crowd.choice[who]).sum(axis=-1)
    )
    index = crowd.lanes.index(who, gone[1:])
    astray = np.abs(place[1:] - at(crowd.lanes.places, index)) * crowd.lanes.queue[index.astype(int)]
    costs += _JUMPING_THE_QUEUE * (astray / crowd.size[who]).mean(axis=0)
    ends = crowd.lanes.index(who, crowd.lanes.end[who])
    off_end = (place[-1] - at(crowd.lanes.places, ends)) / crowd.lanes.forward[ends.astype(int)]
    beside = np.abs(off_end.imag) / crowd.size[who]
    costs += _OFF_THE_END * beside * (gone[-1] > crowd.lanes.end[who] - crowd.size[who]) * (crowd.party[who] < 0)
    if crowd.surveys:
        # No wall may fit between two probes, and whatever comes after meeting one is no better.
        parts = int(np.clip((np.abs(np.diff(place, axis=0)) / crowd.radius[who]).max() / 2, 0, 5)) + 1
        steps = np.arange(1, parts * len(_FORESIGHT) + 1) / parts
        index = crowd.lanes.index(who, at(gone, steps)).astype(int)
        levers = np.array([crowd.back[who] / 2, crowd.front[who]])
        probes = at(place, steps) + at(ahead, steps) * levers[:, None]
        depths = crowd.barriers(who, probes, index, OFF_WALLS)[0].max(axis=0) / crowd.radius[who]
        depths = np.maximum(depths, np.maximum.accumulate(depths * (depths > _THROUGH)))
        depths = depths.reshape(-1, parts, *costs.shape)
        costs += _BARRIER * np.tensordot(_URGENCY / _URGENCY.sum(), depths.max(axis=1), 1) * _deference(crowd, who)
    return np.asarray(costs)


def _deference(crowd: Throng, who: Array) -> Array:
    return np.asarray(np.exp(-np.maximum(crowd.held_up[who] / (PATIENCE * crowd.cycle) - 1, 0)))


def _meeting_costs(
    crowd: Throng, deciding: Array, place: Array, ahead: Array, places: Array, aheads: Array, floors: Array
) -> Array:
    """Return what each choice costs (deciding, choices) for coming near to what the others intend."""
    apart = np.abs(places[:, None] - place[:, :, :1]).min(axis=0) - crowd.reach
    apart = np.minimum(apart, np.abs(places - place[0, :, :1, None]).min(axis=1) - crowd.reach)
    apart[~crowd.share_a_storey(deciding, floors)] = apart[np.arange(len(deciding)), deciding] = np.inf
    near = np.argsort(apart, axis=1, kind="stable")[:, :_NEIGHBOURS]
    is_near = np.take_along_axis(apart, near, 1) < (crowd.reach[deciding] + 3 * crowd.width[deciding])[:, None]
    rows, columns = np.nonzero(is_near)
    who, other = deciding[rows], near[rows, columns]
    offsets, own, theirs = place[:, rows] - places[:, other, None], ahead[1:, rows], aheads[1:, other, None]
    # Each step is tested where the two come nearest in it, since runners pass each other within one.
    moves = np.diff(offsets, axis=0)
    shares = np.clip(-(offsets[:-1] * moves.conj()).real / (np.abs(moves) ** 2 + 1e-30), 0, 1)
    shares = np.where(np.abs(moves) > crowd.width[who, None], np.maximum(shares, 0.2), 1)
    gaps = crowd.gaps(who[:, None], offsets[:-1] + moves * shares, own, other[:, None], theirs)[0]
    size = np.minimum(crowd.size[who], crowd.size[other])[:, None]
    pains = _CLOSE * np.clip((COMFORT - gaps / size) / (COMFORT - TOUCH), 0, 1) ** 2
    pains += _BUMP * np.clip((TOUCH - gaps / size) / COMFORT, 0, 1.5)
    ranks = crowd.ranks()
    weights = np.where(ranks[other] >= ranks[who], 1, _deference(crowd, who))
    # One that has arrived stays put, unless somebody comes who will not go round it.
    weights *= ~crowd.done[who] | (other >= crowd.count)
    costs = np.zeros(place.shape[1:])
    np.add.at(costs, rows, np.tensordot(_URGENCY / _URGENCY.sum(), pains, 1) * weights[:, None])
    return costs
