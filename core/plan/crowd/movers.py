"""What steering needs to know of each body and of its lane."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math import Array
from ...math.curves import arc_lengths, at, index_of
from ...math.filters import running_max, smooth
from ..ways.bodies import Capsule, direction, on_map
from ..ways.survey import CELL, Survey

# All tuned. Lengths are in leg lengths, and times in cycles of an easy walk.
_LOOK_AHEAD = (1.3, 0.8)  # the least length and time to the place on its lane that it heads for
_LEAST_WARNING = 0.5  # to that place, where barriers bring it nearer
_NARROW = 0.8  # beside a body, which is too little for another
QUEUE = 3.0  # body lengths before a narrow place, within which going beside the lane is no progress
_SLOPE_LOSS = 0.45  # share of the speed that is lost for each unit of slope


@dataclass(frozen=True, eq=False)
class Mover:
    """Speeds and accelerations are per second."""

    body: Capsule
    lane: Array  # (points, 3)
    heading: float  # at the start
    speed: float  # that it likes
    pulls: tuple[float, float]  # acceleration and braking
    turn_rate: float  # radians
    cycle: float  # seconds of one at an easy walk
    top_speed: float = np.inf
    delay: float = 0.0  # seconds before it sets off
    survey: Survey | None = None
    stations: Array | None = None  # (points,) as in `Lane`, in a party
    party: int = -1
    slot: float = 0.0
    leash: float = np.inf  # the distance from its slot at which it would double its speed
    slowest: float = 1.0  # the share of its speed that it keeps while it waits for the rest
    due: Array | None = None  # (frames,) the station that it should be at
    in_stride: tuple[bool, bool] = (False, False)  # at the start and at the end


class LaneTable:
    """All lanes end to end in each array, evenly spaced and carried on straight past their ends."""

    def __init__(self, movers: Sequence[Mover], cycle: float) -> None:
        sizes, speeds = np.array([(each.body.leg_length, each.speed) for each in movers]).T
        self.spacing, rows, ends = CELL * sizes, [], []
        aims = np.maximum(_LOOK_AHEAD[0] * sizes, _LOOK_AHEAD[1] * cycle * speeds)
        for each, spacing, look in zip(movers, self.spacing, aims, strict=True):
            along = arc_lengths(each.lane * (1, 1, 0))
            wanted = np.arange(0, along[-1] + 6 * look, spacing)
            index, past = index_of(along, wanted), np.maximum(wanted - along[-1], 0)
            points = at(each.lane, index)
            last = direction(on_map(each.lane[-1] - at(each.lane, index_of(along, along[-1] - look / 2))))
            places, samples = on_map(points) + last * past, np.arange(len(wanted))
            forward = direction(at(places, samples + 0.6 * look / spacing) - at(places, samples - 0.2 * look / spacing))
            slopes = np.abs(np.gradient(smooth(points[:, 2], 1 / CELL), spacing))
            ease = smooth(1 - _SLOPE_LOSS * np.minimum(running_max(slopes, 1 / CELL), 1), 1 / CELL)
            # Where the lane itself has no room, it leads over a gap or along a ledge, and it knows best.
            room = each.survey.room_at(places, points[:, 2]) if each.survey else np.full(len(past), np.inf)
            room, span = np.where(past > 0, np.inf, room), each.body.length / spacing
            fenced = 1 - running_max((room < each.body.radius / 2) * 1.0, span)
            narrow = running_max((room < each.body.radius + _NARROW * each.body.leg_length) * 1.0, QUEUE * span / 2)
            queue = smooth(at(narrow, samples + QUEUE * span / 2), span / 2)
            stations = (wanted - past if each.stations is None else at(each.stations, index)) + past
            looks, tops = _looks(each, places, points[:, 2], fenced, look)
            tops = tops if each.due is not None else np.minimum(tops, each.top_speed)
            rows.append((places, forward, points[:, 2], ease, fenced, stations, looks, tops, queue))
            ends.append(along[-1])
        columns = [np.concatenate(each) for each in zip(*rows, strict=True)]
        self.places, self.forward, self.floor = columns[:3]
        self.ease = columns[3]  # the share of its speed that the slope leaves
        self.fenced = columns[4]  # 1 where barriers count
        self.stations, self.looks, self.tops = columns[5:8]
        self.queue = columns[8]  # 1 before a narrow place
        self.rows = np.array([len(each[0]) for each in rows])
        self.first, self.end = np.cumsum(self.rows) - self.rows, np.array(ends)
        self.first_station, self.station_spacing = self.stations.min(), float(np.median(self.spacing))
        grid = np.arange(self.first_station, self.stations.max(), self.station_spacing)
        self.by_station = np.array([at(each[0], index_of(each[5], grid)) for each in rows])

    def index(self, who: Array, gone: Array) -> Array:
        """Return the fractional rows for movers that have gone so far."""
        return np.asarray(self.first[who] + np.minimum(np.maximum(gone / self.spacing[who], 0), self.rows[who] - 2))


def _looks(mover: Mover, places: Array, floors: Array, fenced: Array, most: float) -> tuple[Array, Array]:
    """Return, along a lane, how far ahead a body may aim without cutting a corner, and how fast it may go."""
    size, samples = mover.body.leg_length, np.arange(len(places))
    spacing, least = CELL * size, _LOOK_AHEAD[0] * size
    looks = np.full(len(places), most)
    for look in np.arange(most, least, -size / 2) if mover.survey else ():
        assert mover.survey
        chords = (
            places + (at(places, samples + look / spacing) - places) * np.linspace(0, 1, int(look / spacing))[:, None]
        )
        is_cut = (mover.survey.room_at(chords, floors).min(axis=0) < mover.body.radius) & (fenced > 0)
        looks[is_cut] = max(look - size / 2, least)
    looks = smooth(-running_max(-looks, size / spacing), size / spacing)
    squares = np.where(looks < 0.99 * most, looks / (_LEAST_WARNING * mover.cycle), np.inf) ** 2
    braking = 2 * mover.pulls[1] * spacing * samples
    return looks, np.sqrt(np.minimum.accumulate((squares + braking)[::-1])[::-1] - braking)
