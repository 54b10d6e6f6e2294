"""A guide laid on the ground and measured by arc length, before it has any timing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import FootfallError, SettingError
from ...gait.tempo import travel_direction
from ...math import Array, Values, X, unit, unrotate
from ...math.curves import arc_lengths, at, bearings, index_of
from ...math.filters import running_max, smooth
from ...math.ground import LevelGround
from ...settings.limits import check_footsteps, check_route_cycle, check_size
from ..guides import Ahead, Guide, Line, ObjectMotion
from ..terrain.cling import cling, crawl, even_out, project
from ..terrain.drape import Surface, drape, level_surface
from ..walker import Walker
from .full_stride import runs

# All tuned. Lengths are in leg lengths.
_SPACING = 0.1  # between samples, finer than any tread
_LINE_SMOOTHING = 2.5  # samples each way, which takes the kinks out of a drawn line
_SHARP_CORNER = np.radians(75)  # within that smoothing; at a sharper one the creature turns on the spot
_PIVOT_CHORD = 0.5  # samples each way, along which it faces at such a corner
_SHORTEST = 0.02  # of a route; less is no step
_ROUNDING = 0.9  # of that, which a path must measure, since its points are rounded
_END_TANGENT = 0.2  # at each end of a line, which gives the way that it runs on
_HALF_CHORD = (0.35, 0.8)  # the bounds on half the chord that a body faces along
_STRIDES_AHEAD = 12  # with no path and no end to the ground, enough to judge a walk by
_STRIDES_AFTER_KEYS = 4  # to show the last keyed change
FARTHEST_AHEAD = 60  # over terrain with no path, which keeps such a bake quick


@dataclass(frozen=True, eq=False)
class Track:
    """Evenly spaced samples, which run on past both ends so that a long body has ground under it."""

    surface: Surface
    spacing: float
    headings: Array  # (samples,) radians in the surface's base, unwrapped, as a body would take the bends
    start: float  # sample
    end: float
    entry: float  # where the clip begins, which is after `start` if there is a run-up
    exit: float
    stations: Array | None  # (frames,) the sample that an animated object is at


def lay_track(walker: Walker, guide: Guide) -> Track:
    spacing, shortest = _SPACING * walker.leg_length, _SHORTEST * walker.leg_length
    if (walker.settings.distance or shortest) < shortest:
        raise SettingError(f"'distance' is too short for a step. Use at least {shortest:.2g}.")
    points = line_ahead(walker) if isinstance(guide, Ahead) else guide.points
    closed = isinstance(guide, Line) and guide.closed
    points = np.vstack([points, points[:1]]) if closed else points
    if not np.isfinite(points).all():
        raise FootfallError("The route has a point that is not a finite number. Repair the path.")
    distances = arc_lengths(points if walker.climbs else points * [1, 1, 0])
    whole = total = float(distances[-1])
    if not isinstance(guide, ObjectMotion):
        if whole < _ROUNDING * shortest:
            raise FootfallError("The path has no length along the ground. Move its points apart.")
        wanted = walker.settings.distance or whole
        total = wanted if closed else min(wanted, whole)
    _check_length(walker, guide, total)

    before, after = runs(walker) * (not isinstance(guide, ObjectMotion))
    margin = int((walker.half_length + 2 * walker.leg_length) / spacing)
    extra = margin + int(before / spacing)
    along = np.arange(-extra, int((total + after) / spacing) + margin + 2) * spacing
    line = at(points, index_of(distances, along % whole if closed else along))
    if not closed:
        line = line + _run_on(walker, points, distances, along)
    ends = np.array([-before, total + after, 0, total])
    stations = extra + np.append(ends, distances if isinstance(guide, ObjectMotion) else []) / spacing

    if walker.climbs:
        line, normals, moved = even_out(*project(walker, line), spacing)
        stations = at(moved, stations) / spacing
        surface = cling(walker, line, normals, spacing)
    elif isinstance(walker.ground, LevelGround):
        surface = level_surface(smooth(line, _LINE_SMOOTHING), walker.ground.height)
    else:
        surface = drape(walker, smooth(line, _LINE_SMOOTHING), spacing, extra)
    headings = _headings(walker, surface, spacing, pivots=isinstance(guide, Line))
    start, end, entry, exit_ = stations[:4]
    followed = stations[4:] if isinstance(guide, ObjectMotion) else None
    return Track(surface, spacing, headings, start, end, entry, exit_, followed)


def _check_length(walker: Walker, guide: Guide, total: float) -> None:
    speed = walker.cycle.speed if walker.speeds is None else max(float(walker.speeds.max()), walker.cycle.speed)
    frames = total / speed * walker.fps
    if isinstance(guide, ObjectMotion):
        frames = len(guide.points)
    # No creature covers more than a leg length in a frame, whatever speed is asked of it.
    check_size(walker.legs, len(walker.character.skeleton.names), max(frames, total / walker.leg_length))
    check_footsteps(walker.legs * total / walker.cycle.stride)
    check_route_cycle(walker.cycle_frames)


def line_ahead(walker: Walker) -> Array:
    """Return a line straight on, for the distance asked, or else to the end of the terrain."""
    character, distance = walker.character, walker.settings.distance
    ahead = character.axes @ travel_direction(walker.settings)
    if distance is None:
        endless = walker.level or walker.climbs
        distance = _STRIDES_AHEAD * walker.cycle.stride if endless else FARTHEST_AHEAD * walker.leg_length
        if walker.keys.length > 1 or walker.speeds is not None:  # for as long as anything changes, and a little more
            frames = np.arange(walker.keys.length + _STRIDES_AFTER_KEYS * walker.cycle_frames)
            speeds = at(np.array([walker.cycle.speed]) if walker.speeds is None else walker.speeds, frames)
            distance = max(float(speeds.sum()) / walker.fps, walker.cycle.stride if endless else distance)
    _check_length(walker, Ahead(), distance)
    if walker.climbs:
        return crawl(walker, character.origin, ahead, distance)
    return np.array([character.origin, character.origin + ahead * distance])


def _run_on(walker: Walker, points: Array, distances: Array, along: Array) -> Array:
    """Return offsets that carry samples straight on past each end of an open line."""
    total, reach = distances[-1], _END_TANGENT * walker.leg_length
    first, second, last_but_one, last = at(points, index_of(distances, np.array([0, reach, total - reach, total])))
    keep = np.array([1, 1, 1 if walker.climbs else 0])
    forward = walker.character.axes @ X
    before, after = unit((second - first) * keep, forward), unit((last - last_but_one) * keep, forward)
    return before * np.minimum(along, 0)[:, None] + after * np.maximum(along - total, 0)[:, None]


def _headings(walker: Walker, surface: Surface, spacing: float, pivots: bool) -> Array:
    """Return headings along the chord from the hind to the fore feet, which swings round at once in a hairpin.

    If it `pivots`, the creature walks right up to any sharp corner and turns there on the spot.
    """
    half = np.clip(walker.half_length, *np.multiply(_HALF_CHORD, walker.leg_length)) / spacing
    index = np.arange(len(surface.points))

    def along(reach: Values) -> Array:
        chords = unrotate(surface.bases, at(surface.points, index + reach) - at(surface.points, index - reach))
        return bearings(chords, 1e-3 * spacing)

    tangents = along(_PIVOT_CHORD)
    corners = np.abs(at(tangents, index + _LINE_SMOOTHING) - at(tangents, index - _LINE_SMOOTHING)) > _SHARP_CORNER
    return along(np.where(running_max(corners & pivots, half), _PIVOT_CHORD, half))
