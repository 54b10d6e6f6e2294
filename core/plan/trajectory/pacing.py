"""When the creature is where along its track, and which way it faces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import FootfallError
from ...math import Array, X, length, smoothstep, unrotate
from ...math.curves import at, bearings, running_sum
from ...math.filters import smooth
from ...settings.keys import held_before
from ..guides import Guide, Line, ObjectMotion
from ..timetable import Timetable
from ..walker import Walker
from .marks import place_marks, turned_at_marks
from .timing import Itinerary, Way, Waypoint
from .track import Track

# All tuned.
TURN_PER_STRIDE = np.radians(90)  # the most that a body turns on the spot in one cycle
_OUTER_FOOT = 1.3  # how much faster than the body's speed a foot on the outside of a bend may go
_WIDEST_BODY = 1.5  # leg lengths of radius; a longer body bends, so its feet go no farther in a turn
_PIVOT_COST = 1.2  # times the arc that the feet go in a turn on the spot
_PACED_TURN = 0.3  # cycles over which a turn is smoothed that the timing has made room for
_SUDDEN_TURN = 0.6  # cycles, for any other turn
_STAIR_CADENCE = 2.4  # times a walk's; a person trots down stairs at under five steps a second
_TARGET_UNDERFOOT = 0.05  # leg lengths, within which a target has no bearing
_DRIFT = np.radians((10, 30))  # between the facing and the way of travel, over which the hips come to answer
_UNDER_WAY = (0.0, 0.7)  # shares of the easy speed over which they turn
_HIPS_SWING_ROUND = 0.7  # cycles in which they change over, as from running sideways to running backward
_LEAST_TURN = 0.02  # radians, for an object to count as turning


@dataclass(frozen=True, eq=False)
class Pace:
    stations: Array  # (frames,) fractional samples of the track
    headings: Array  # (frames,) radians in the track's base
    speeds: (
        Array | None
    )  # (frames,) that are meant, before the ground slows them; None where an animated object sets them
    along_route: bool  # the body lies along the track, and may bend with it
    timetable: Timetable
    hip_turn: Array  # (frames,) that the headings include


def pace(walker: Walker, guide: Guide, track: Track, target: Array | None, jumps: Sequence[Array] = ()) -> Pace:
    """Time the walk along its track. `target` is (frames, 3), the place to look at; its last row goes on.

    Time is kept free for `jumps` from a stand. Each is the stations of its take-off and landing, and its frames.
    """
    facing, stations = _facing(walker, guide, target), track.stations
    speeds, table = None, walker.timetable
    placed = place_marks(walker, track, guide.marks) if isinstance(guide, Line) else []
    if stations is None:
        between = np.arange(np.floor(track.start) + 1, track.end)
        samples = np.unique([track.start, *between, *(each.station for each in placed), track.end])
        headings = _headings(walker, guide, track, facing, samples, None if target is None else target[:1])
        headings = headings + walker.style.hip_turn(walker.cycle.gait, _askew(track, samples, headings))
        way = _way(walker, track, samples, turned_at_marks(walker, track, placed, samples, headings))
        points = [Waypoint(way.cost_at(each.station), each.stops, each.mark) for each in placed]
        points += [Waypoint(way.cost_at(jump[0]), True, jump=(way.cost_at(jump[1]), jump[2])) for jump in jumps]
        points.sort(key=lambda each: each.distance)
        entry = way.cost_at(track.entry) * (walker.settings.begin == "in-stride")
        stations, speeds, table = Itinerary(walker, way, points, entry, way.cost_at(track.exit)).timetable()
    target = None if target is None else held_before(target, table.run_up)
    stations, speeds, keyed = _keyed_facing(walker, stations, speeds, table, holds=track.stations is None)
    headings = _headings(walker, guide, track, facing, stations, target) + keyed
    hip_turn = _hip_turns(walker, track, stations, _askew(track, stations, headings))
    headings = turned_at_marks(walker, track, placed, stations, headings)
    if facing in ("route", "target"):
        # Nothing has made time for these turns, unless the route is a curve that it faces along.
        paced = facing == "route" and track.stations is None
        headings = smooth(headings, (_PACED_TURN if paced else _SUDDEN_TURN) * walker.cycle_frames)
    along_route = facing == "route" or (facing == "object" and isinstance(guide, ObjectMotion) and guide.steered)
    return Pace(stations, headings + hip_turn, speeds, along_route, table, hip_turn)


def _keyed_facing(
    walker: Walker, stations: Array, speeds: Array | None, table: Timetable, holds: bool
) -> tuple[Array, Array | None, Array | float]:
    """Return the stations and speeds, and the radians that keys add to the facing angle.

    If it `holds`, a creature that has arrived stays to make the turns that are keyed later.
    """
    if (angles := walker.keys.values.get("facing_angle")) is None:
        return stations, speeds, 0.0
    angles, radius = held_before(angles, table.run_up), _SUDDEN_TURN * walker.cycle_frames
    frames = np.arange(max(len(stations), int(len(angles) + 2 * radius) * (holds and table.last is None)))
    turns = smooth(np.radians(at(angles, frames) - walker.settings.facing_angle), radius)
    return at(stations, frames), None if speeds is None else at(speeds, frames), turns


def _askew(track: Track, stations: Array, headings: Array) -> Array:
    """Return the way of travel, in radians to the left of these headings. A slight drift counts as none."""
    way = (at(track.headings, stations) - headings + np.pi) % (2 * np.pi) - np.pi
    return way * smoothstep(np.abs(way), *_DRIFT)


def _hip_turns(walker: Walker, track: Track, stations: Array, askew: Array) -> Array:
    """Return how far the hips turn toward the way of travel (frames,), in the gait that each frame has."""
    if walker.legs != 2 or not askew.any():
        return 0 * askew
    speeds = np.abs(np.gradient(stations)) * track.spacing * walker.fps
    cycles, places = walker.cycles_along(speeds, least=1.0)
    turns = [walker.style.hip_turn(cycles[round(place)].gait, way) for place, way in zip(places, askew, strict=True)]
    under_way = smoothstep(speeds / walker.easy_cycle.speed, *_UNDER_WAY)
    return smooth(np.array(turns), _HIPS_SWING_ROUND * walker.cycle_frames) * under_way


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


def _way(walker: Walker, track: Track, samples: Array, headings: Array) -> Way:
    moves = np.diff(at(track.surface.points, samples), axis=0)
    for gap in track.surface.gaps:  # a jump's rise takes no time of its own
        moves[(samples[1:] > gap.before) & (samples[:-1] < gap.after), 2] = 0
    travel = length(moves)
    turn, radius = np.abs(np.diff(headings)), min(walker.radius, _WIDEST_BODY * walker.leg_length)
    on_the_spot = max(_PIVOT_COST * radius * walker.sidestep_cost, walker.cycle.stride / TURN_PER_STRIDE)
    cost = np.maximum(np.maximum(travel, (travel + radius * turn) / _OUTER_FOOT), on_the_spot * turn)
    tops = np.full(len(cost), np.inf)
    if walker.settings.slow_down:
        cost /= at(track.surface.stride_scale, samples[1:])
        if not walker.settings.direction:
            askew = (at(track.headings, samples) - headings)[1:]
            cost *= np.hypot(np.cos(askew), walker.sidestep_cost * np.sin(askew))
        for stairs in track.surface.stairs:
            top = stairs.per_stride * stairs.tread * _STAIR_CADENCE / walker.easy_cycle.seconds
            tops[(samples[1:] > stairs.spots[0]) & (samples[:-1] < stairs.spots[-1])] = top
    costs = running_sum(cost + 1e-9 * walker.leg_length)
    gaps = np.interp([gap.after for gap in track.surface.gaps], samples, costs)
    return Way(samples, costs, running_sum(travel), tops, gaps)
