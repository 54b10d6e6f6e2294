"""The user's marks on a track: where each is, and the turn that it asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...errors import FootfallError
from ...math import Array, dot, length, smoothstep, unrotate
from ...math.curves import at
from ...settings.limits import check_size
from ..guides import Mark
from ..plan import Gap
from ..walker import Walker
from .track import Track

# All tuned, in leg lengths.
_AT_END = 0.15  # a mark this near to an end of the route is at it
_AT_JUMP = 1.5  # a mark this near to a gap, beyond the half length of the body, is at its jump
_SAME_SPOT = 0.25  # a route that comes this nearly as close to a mark again passes it twice
_TURNING_ROOM = (0.2, 0.12)  # over which the body turns before a mark and after it, and more for each radian


@dataclass(frozen=True, eq=False)
class PlacedMark:
    mark: Mark
    station: float  # a fractional sample of the track
    stops: bool


def place_marks(walker: Walker, track: Track, marks: Sequence[Mark]) -> list[PlacedMark]:
    """Return the marks at their nearest points of the track, in the order that they are reached."""
    placed = []
    for mark in marks:
        station, stops = _nearest(walker, track, mark), mark.wait > 0 or mark.facing is not None
        if track.start < station == track.entry and (stops or mark.frame):
            raise FootfallError(
                f"The mark '{mark.name}' holds the creature at the start of the path, so it cannot begin in stride. "
                "Set Begin to Standing, or move the mark."
            )
        placed.append(PlacedMark(mark, station, stops or station in (track.start, track.end)))
    placed.sort(key=lambda each: each.station)
    for first, second in pairwise(placed):
        if (second.station - first.station) * track.spacing < _AT_END * walker.leg_length:
            raise FootfallError(
                f"The marks '{first.mark.name}' and '{second.mark.name}' are at the same place on the path. "
                "Move one of them, or delete it and give the other a wait."
            )
    timed = [(each.mark.frame, each.mark.name) for each in placed if each.mark.frame is not None]
    for (early, name), (late, other) in pairwise(timed):
        if late <= early:
            raise FootfallError(
                f"The mark '{other}' is farther along the path than '{name}', but its frame is not later. "
                "Change a frame, or move a mark."
            )
    return placed


def turned_at_marks(
    walker: Walker, track: Track, placed: Sequence[PlacedMark], stations: Array, headings: Array
) -> Array:
    """Return the headings at these stations, turning to each mark's facing on the way in and back on the way out."""
    stops = [each for each in placed if each.stops]
    around = [-np.inf, *(each.station for each in stops), np.inf]
    turned = headings.copy()
    for before, each, after in zip(around, stops, around[2:], strict=False):
        if each.mark.facing is None:
            continue
        x, y, _ = unrotate(at(track.surface.bases, each.station), each.mark.facing)
        turn = (np.arctan2(y, x) - np.interp(each.station, stations, headings) + np.pi) % (2 * np.pi) - np.pi
        room = (_TURNING_ROOM[0] + _TURNING_ROOM[1] * abs(turn)) * walker.leg_length / track.spacing
        coming = smoothstep(stations, max(each.station - room, before), each.station)
        turned += turn * coming * smoothstep(stations, min(each.station + room, after), each.station)
    return turned


def gaps_as_marked(walker: Walker, track: Track, marks: Sequence[Mark]) -> list[Gap]:
    """Return the track's gaps, each with the height that a mark at it asks of its jump."""
    gaps = list(track.surface.gaps)
    for mark in marks:
        if mark.jump_height:
            station = _nearest(walker, track, mark)
            apart = [max(gap.before - station, station - gap.after) * track.spacing for gap in gaps]
            if min(apart, default=np.inf) > _AT_JUMP * walker.leg_length + walker.half_length:
                raise FootfallError(
                    f"The mark '{mark.name}' has a jump height, but nothing is jumped there. "
                    "Turn on Jump and move the mark to a gap or an obstacle, or set its jump height to 0."
                )
            check_size(
                walker.legs,
                len(walker.character.skeleton.names),
                np.sqrt(8 * mark.jump_height / walker.gravity) * walker.fps,
            )
            nearest = int(np.argmin(apart))
            gaps[nearest] = replace(gaps[nearest], least_height=mark.jump_height)
    return gaps


def _nearest(walker: Walker, track: Track, mark: Mark) -> float:
    """Return the station nearest to a mark, seen from above unless the creature climbs."""
    seen, size = np.array([1, 1, walker.climbs]), walker.leg_length
    ends = max(track.start, track.entry), track.exit
    stations = np.linspace(*ends, int(ends[1] - ends[0]) + 2)
    points = (at(track.surface.points, stations) - mark.position) * seen
    moves = np.diff(points, axis=0)
    shares = np.clip(-dot(points[:-1], moves) / np.maximum(dot(moves, moves), 1e-18 * size**2), 0, 1)
    distances = length(points[:-1] + moves * shares[:, None])
    around = np.pad(distances, 1, constant_values=np.inf)
    passes = np.flatnonzero(
        (distances <= np.minimum(around[:-2], around[2:])) & (distances < distances.min() + _SAME_SPOT * size)
    )
    best = passes[np.abs((stations[passes] - track.entry) * track.spacing - mark.distance).argmin()]
    station = float(at(stations, best + shares[best]))
    end = min(ends, key=lambda each: abs(each - station))
    return end if abs(end - station) * track.spacing < _AT_END * size else station
