"""When the creature is where along its track, and which way it faces."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import FootfallError
from ...math import Array, X, length, unrotate
from ...math.curves import at, bearings, index_of, running_sum
from ...math.filters import smooth
from ...settings.keys import held_before
from ..guides import Guide, Line, Mark, ObjectMotion
from ..timetable import Timetable
from ..walker import Walker
from .marks import PlacedMark, place_marks, turned_at_marks
from .timing import Itinerary, Waypoint
from .track import Track

# All tuned.
TURN_PER_STRIDE = np.radians(90)
_OUTER_FOOT = 1.3  # how much faster than the body's speed a foot on the outside of a bend may go
_WIDEST_BODY, _PIVOT_COST = 1.5, 1.2  # the radius in leg lengths; times the arc that the feet go on the spot
_PACED_TURN, _SUDDEN_TURN, _STATION_SMOOTHING = 0.3, 0.6, 0.25  # cycles
_TARGET_UNDERFOOT = 0.05  # leg lengths, within which a target has no bearing
_LEAST_TURN = 0.02  # radians, for an object to count as turning


@dataclass(frozen=True, eq=False)
class Pace:
    stations: Array  # (frames,) fractional samples of the track
    headings: Array  # (frames,) radians in the track's base
    speeds: Array | None  # (frames,) that the gait is chosen for; None where an animated object sets them
    along_route: bool  # the body lies along the track, and may bend with it
    timetable: Timetable


def pace(walker: Walker, guide: Guide, track: Track, target: Array | None, early: Mapping[Mark, float]) -> Pace:
    """Time the walk along its track. `target` is (frames, 3), the place to look at; its last row goes on.

    `early` is how many frames to aim ahead of each mark.
    """
    facing, stations = _facing(walker, guide, target), track.stations
    speeds, table = None, walker.timetable
    placed = place_marks(walker, track, guide.marks) if isinstance(guide, Line) else []
    if stations is None:
        between = np.arange(np.floor(track.start) + 1, track.end)
        samples = np.unique([track.start, *between, *(each.station for each in placed), track.end])
        headings = _headings(walker, guide, track, facing, samples, None if target is None else target[:1])
        costs = _costs(walker, track, samples, turned_at_marks(walker, track, placed, samples, headings))
        stations, speeds, table = _walk_along(walker, track, samples, costs, placed, early)
    target = None if target is None else held_before(target, table.run_up)
    headings = turned_at_marks(
        walker, track, placed, stations, _headings(walker, guide, track, facing, stations, target)
    )
    if facing in ("route", "target"):
        # Nothing has made time for these turns, unless the route is a curve that it faces along.
        paced = facing == "route" and track.stations is None
        headings = smooth(headings, (_PACED_TURN if paced else _SUDDEN_TURN) * walker.cycle_frames)
    return Pace(stations, headings, speeds, facing == "route", table)


def _headings(walker: Walker, guide: Guide, track: Track, facing: str, stations: Array, target: Array | None) -> Array:
    if facing == "route":
        headings = at(track.headings, stations) - np.radians(walker.settings.direction)
    elif facing == "target" and target is not None:
        looks = at(target, np.arange(len(stations))) - at(track.surface.points, stations)
        headings = bearings(unrotate(at(track.surface.bases, stations), looks), _TARGET_UNDERFOOT * walker.leg_length)
    elif facing == "object" and isinstance(guide, ObjectMotion):
        headings = guide.turns + _object_heading(walker, guide, track)
    else:
        headings = np.full(len(stations), _own_heading(walker))
    return headings + np.radians(walker.settings.facing_angle)


def _facing(walker: Walker, guide: Guide, target: Array | None) -> str:
    facing = walker.settings.facing
    if facing == "target" and target is None:
        raise FootfallError("Facing is set to Target, but there is no target. Choose an object to face.")
    if facing == "object" and not isinstance(guide, ObjectMotion):
        raise FootfallError("Facing is set to Object, but the path is not an animated object. Choose another facing.")
    if facing != "auto":
        return facing
    if target is not None:
        return "target"
    turns = isinstance(guide, ObjectMotion) and (guide.heading is not None or np.ptp(guide.turns) > _LEAST_TURN)
    return "object" if turns and not walker.climbs else "route"


def _own_heading(walker: Walker) -> float:
    forward = walker.character.axes @ X
    return float(np.arctan2(forward[1], forward[0]))


def _object_heading(walker: Walker, motion: ObjectMotion, track: Track) -> float:
    """Return the heading on the first frame. An object has no front, so it is the side that mostly leads."""
    if motion.heading is not None:
        return motion.heading
    moves = np.diff(motion.points[:, 0] + 1j * motion.points[:, 1]) * np.exp(-1j * motion.turns[1:])
    if abs(moves.sum()) < track.spacing:
        return _own_heading(walker)
    return float(np.angle(moves.sum()) - np.radians(walker.settings.direction))


def _costs(walker: Walker, track: Track, samples: Array, headings: Array) -> Array:
    """Return, at each sample, the distance that would take as long on a straight, level floor."""
    moves = np.diff(at(track.surface.points, samples), axis=0)
    for gap in track.surface.gaps:  # a jump's rise takes no time of its own
        moves[(samples[1:] > gap.before) & (samples[:-1] < gap.after), 2] = 0
    travel = length(moves)
    turn, radius = np.abs(np.diff(headings)), min(walker.radius, _WIDEST_BODY * walker.leg_length)
    on_the_spot = max(_PIVOT_COST * radius * walker.sidestep_cost, walker.cycle.stride / TURN_PER_STRIDE)
    cost = np.maximum(np.maximum(travel, (travel + radius * turn) / _OUTER_FOOT), on_the_spot * turn)
    if walker.settings.slow_down:
        cost /= at(track.surface.stride_scale, samples[1:])
        if not walker.settings.direction:
            askew = (at(track.headings, samples) - headings)[1:]
            cost *= np.hypot(np.cos(askew), walker.sidestep_cost * np.sin(askew))
    return running_sum(cost + 1e-9 * walker.leg_length)


def _walk_along(
    walker: Walker, track: Track, samples: Array, costs: Array, placed: list[PlacedMark], early: Mapping[Mark, float]
) -> tuple[Array, Array, Timetable]:
    """Return the stations from standing to standing, the speed that is meant at each, and the timetable."""
    entry, exit_, *distances = np.interp([track.entry, track.exit, *(each.station for each in placed)], samples, costs)
    waypoints = [Waypoint(distance, each.stops, each.mark) for distance, each in zip(distances, placed, strict=True)]
    timing = Itinerary(walker, entry * (walker.settings.begin == "in-stride"), early).walk(waypoints, exit_, costs[-1])
    plain = at(samples, index_of(costs, timing.covered))
    stations = smooth(plain, _STATION_SMOOTHING * walker.cycle_frames)
    stations[0] = plain[0]
    stations = stations[: int(np.argmax(stations >= stations[-1] - 1e-6)) + 2]
    slowing = at(track.surface.stride_scale, stations) if walker.settings.slow_down else 1.0
    return stations, timing.speeds[: len(stations)] * slowing, timing.table
