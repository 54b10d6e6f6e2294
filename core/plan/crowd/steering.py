"""Many bodies walk their lanes at once, and keep out of each other's way.

A few times a second each one imagines the next seconds for several choices of side and pace. It takes the choice that
gets on best without meeting a barrier or what the others intend. They decide at different moments, so two never mirror
each other. Whoever has waited long goes first if it is ahead, and the others make way. So nobody is stuck for good.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...math import Array
from ...math.curves import at
from ...math.filters import smooth
from ...work import Work
from ..ways.bodies import in_space
from .choosing import decide
from .movers import Mover
from .passages import Passage
from .throng import Throng

# All tuned. Lengths are in leg lengths, and times in cycles of an easy walk.
_THINKING = 0.35  # between two decisions of one body
_EASING = 0.34  # each way, over which the result is smoothed, twice


class Steered(NamedTuple):
    passage: Passage
    short: float  # how much of its lane it could not walk, for others in the way


def steer(movers: Sequence[Mover], fixed: Sequence[Passage], fps: float, seed: int = 0) -> Work[list[Steered]]:
    """Return how each body gets along its lane. The `fixed` ones go their ways regardless."""
    crowd, random = Throng(movers, fixed, fps), np.random.default_rng(seed)
    history, every = [crowd.state], max(round(_THINKING * crowd.cycle / crowd.tick), 1)
    turns = random.permutation(len(movers))
    while not crowd.is_over():
        yield
        if len(history) % (4 * every) == 0:  # Two that decide together would otherwise always do so.
            turns = random.permutation(len(movers))
        decide(crowd, np.flatnonzero((turns + len(history)) % every == 0))
        crowd.move()
        history.append(crowd.state)
    places, aheads, _, gone, _ = map(np.array, zip(*history, strict=True))
    return [_result(crowd, each, places[:, each], aheads[:, each], gone[:, each]) for each in range(len(movers))]


def _result(crowd: Throng, who: int, places: Array, aheads: Array, gone: Array) -> Steered:
    """Return one body's ticks as smooth frames, up to its last move."""
    mover, radius = crowd.movers[who], _EASING * crowd.cycle * crowd.fps
    floors = at(crowd.lanes.floor, crowd.lanes.index(np.array(who), gone))
    ticks = np.column_stack([in_space(places, floors), np.unwrap(np.angle(aheads))])
    if mover.in_stride[1]:  # A party leaves the shot together.
        together = crowd.party == mover.party if mover.party >= 0 else crowd.all == who
        ticks = ticks[: max(round(min(crowd.done_at[together].min(), crowd.time) / crowd.tick), 2) + 1]
    frames = at(ticks, np.arange(int((len(ticks) - 1) * crowd.tick * crowd.fps) + 2) / crowd.fps / crowd.tick)
    margin = 2 * int(radius) + 2
    for end, runs in enumerate(mover.in_stride):
        widths = (margin * (1 - end), margin * end), (0, 0)
        mode: dict[str, Any] = {"mode": "reflect", "reflect_type": "odd"} if runs else {"mode": "edge"}
        frames = np.pad(frames[: len(frames) - end * runs], widths, **mode)
    frames = smooth(smooth(frames, radius), radius)[margin : len(frames) - margin * mover.in_stride[1]]
    moves = np.abs(np.diff(frames, axis=0) / (*[mover.body.leg_length] * 3, 1)).max(axis=1)
    frames = frames[: np.flatnonzero(moves > 1e-5).max(initial=0) + 2]
    short = 0.0 if crowd.done[who] else float(crowd.lanes.end[who] - gone[-1])
    return Steered(Passage(mover.body, frames[:, :3], frames[:, 3]), short)
