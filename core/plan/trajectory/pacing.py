"""When the creature is where along its track, and which way it faces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import FootfallError
from ...math import Array, X, length, unrotate
from ...math.curves import at, bearings, index_of, running_sum
from ...math.filters import smooth
from ..guides import Guide, Line, ObjectMotion
from ..start_stop import start_to_stop
from ..walker import Walker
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


def pace(walker: Walker, guide: Guide, track: Track, target: Array | None) -> Pace:
    """Time the walk along its track. `target` is (frames, 3), the place to look at; its last row goes on."""
    facing, stations = _facing(walker, guide, target), track.stations
    speeds = None
    if stations is None:
        marks = np.concatenate([[track.start], np.arange(np.floor(track.start) + 1, track.end), [track.end]])
        headings = _headings(walker, guide, track, facing, marks, None if target is None else target[:1])
        keyed = guide.speeds if isinstance(guide, Line) else None
        stations, speeds = _walk_along(walker, track, marks, _costs(walker, track, marks, headings), keyed)
    headings = _headings(walker, guide, track, facing, stations, target)
    if facing in ("route", "target"):
        # Nothing has made time for these turns, unless the route is a curve that it faces along.
        paced = facing == "route" and track.stations is None
        headings = smooth(headings, (_PACED_TURN if paced else _SUDDEN_TURN) * walker.cycle_frames)
    return Pace(stations, headings, speeds, facing == "route")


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


def _costs(walker: Walker, track: Track, marks: Array, headings: Array) -> Array:
    """Return, at each mark, the distance that would take as long on a straight, level floor."""
    travel = length(np.diff(at(track.surface.points, marks), axis=0))
    turn, radius = np.abs(np.diff(headings)), min(walker.radius, _WIDEST_BODY * walker.leg_length)
    on_the_spot = max(_PIVOT_COST * radius * walker.sidestep_cost, walker.cycle.stride / TURN_PER_STRIDE)
    cost = np.maximum(np.maximum(travel, (travel + radius * turn) / _OUTER_FOOT), on_the_spot * turn)
    if walker.settings.slow_down:
        cost /= at(track.surface.stride_scale, marks[1:])
        if not walker.settings.direction:
            askew = (at(track.headings, marks) - headings)[1:]
            cost *= np.hypot(np.cos(askew), walker.sidestep_cost * np.sin(askew))
    return running_sum(cost + 1e-9 * walker.leg_length)


def _walk_along(walker: Walker, track: Track, marks: Array, costs: Array, keyed: Array | None) -> tuple[Array, Array]:
    """Return the stations from standing to standing, and the speed that is meant at each."""
    speeds = np.array([walker.cycle.speed]) if keyed is None else np.maximum(keyed, 0)
    if not speeds.any():
        raise FootfallError("The path's speed is never above 0. Key a higher speed, or delete its 'speed' property.")
    spent, speeds = start_to_stop(walker, speeds, costs[-1])
    stations = smooth(at(marks, index_of(costs, spent)), _STATION_SMOOTHING * walker.cycle_frames)
    stations[0] = track.start
    stations = stations[: int(np.argmax(stations >= stations[-1] - 1e-6)) + 2]
    slowing = at(track.surface.stride_scale, stations) if walker.settings.slow_down else 1.0
    return stations, speeds[: len(stations)] * slowing
