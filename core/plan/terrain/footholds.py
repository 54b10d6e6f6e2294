"""Find where a foot can stand: straight down from its home, or else at the nearest valid point."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, Values, Z, dot, length, look_rotation, reject, rotate, rotation_between, smoothstep, unit
from ...math.curves import at, rotations_at
from ...math.ground import cast_between
from ...math.tables import rows_of
from ..plan import Trajectory
from ..walker import Walker
from . import spiral
from .stairs import onto_treads
from .support import Support, rest_soles

# All tuned. Lengths and penalties are in leg lengths.
REACH_SLACK = 0.04  # past what a leg needs to reach its home
_SEARCH_RADIUS = 0.7
_HIGHEST = 0.42  # above its home, that a foothold may be
_LOWEST = 0.42  # the same below
_GOOD_ENOUGH = 0.03  # a penalty that is not worth a search
_GOOD_ON_STAIRS = 0.45  # the same on stairs, where every step should be like the last
_FOULED = 0.5  # the penalty for a leg that would pass through something
_MOST_STRAIN = 0.16  # share of a straight leg beyond an easy reach, that a crouch and a wait can make up for
_SPRAWLED_STRAIN = 0.6  # share of that which a sprawled leg goes without
_STRAINED = 8.0  # the penalty for each unit of strain
_HOME_SLACK = 0.12  # of reach for the spot right under a home
_SPRAWL_TAKES = 0.1  # of that, which a sprawled leg goes without
_UNSEEN_SLACK = 0.1  # before a ray has found the spot's height
_STEEPEST_CLING = 75.0  # degrees from its own up, that a climbing foot may stand
_SLOPE_SLACK = 0.01  # degrees, so that a slope right at the limit counts
_EASY_DROP = 0.16  # below its home, that a foot goes at no cost
_EASY_TILT = 0.82  # the cosine of a slope that costs nothing
_AWKWARD = 1.5  # the penalty for each unit past either
_TIP_HEIGHT = 0.02  # over a foothold, where the ray up its leg starts
_INWARD = 0.5  # share of the way from its home to the body's middle that a foot may go
_LEAST_INWARD = 0.04  # and at least this far
_HOVER = 0.1  # over its home, from where a climbing foot looks for a surface
_EYE = 0.15  # over its hip, from where it looks for a wall in between
_SURFACE_RADIUS = 1.5  # how far it looks
_AT_STANDSTILL = (0.15, 0.03)  # of progress, over which a footprint moves from its walking home to its standing one


@dataclass(frozen=True, eq=False)
class FootholdQueries:
    """Steps that want a foothold. World space."""

    leg: Array  # (steps,)
    time: Array  # (steps,) seconds, when the foot lands
    home: Array  # (steps, 3)
    rotation: Array  # (steps, 3, 3) of the route there
    anchors: Array  # (steps, 2, 3) a foothold must be within `max_reach` of both
    max_reach: Array  # (steps,)
    beyond: Array  # (steps, 3) a foothold must be on the home's side of this point, if it is not the home
    enough: Array  # (steps,) a penalty up to which the home itself is taken


@dataclass(frozen=True, eq=False)
class Footholds:
    position: Array  # (steps, 3)
    rotation: Array  # (steps, 3, 3)
    penalty: Array  # (steps,) infinite where there is no foothold
    ray: Array  # (steps, 2, 3) the first ray
    direct: Array  # (steps,) bool: the first ray's point was taken
    spiral: Array  # (steps,) objects: the samples tried, as rows of x, y, z and validity; None without a search

    @property
    def found(self) -> Array:
        return np.isfinite(self.penalty)


def foothold_queries(
    walker: Walker, trajectory: Trajectory, legs: Array, frames: Array, spans: Array
) -> FootholdQueries:
    """Return steps at their homes on `frames` (steps,), in reach of their hips on both `spans` (steps, 2)."""
    home, rotation = at(trajectory.homes, frames, legs), rotations_at(trajectory.home_rotations, frames, legs)
    hips, times = walker.hips(trajectory, spans, legs[:, None]), spans[:, 0] / walker.fps
    progress = at(trajectory.progress, frames)
    standing = smoothstep(
        np.abs(progress - trajectory.nearest_standstill(progress)) / walker.leg_length, *_AT_STANDSTILL
    )
    home = home + rotate(rotation, (walker.standing_homes - walker.cycle.homes)[legs]) * standing[:, None]
    if walker.climbs:
        home, rotation = _onto_surface(walker, legs, home, rotation, hips.mean(axis=1), times)
    else:
        rotation = look_rotation(rotation[..., 0], Z)
    treads = trajectory.on_stairs(progress) != 0
    home[treads] = onto_treads(walker, legs[treads], home[treads], rotation[treads], times[treads])
    # However long the stride is, an upright creature can crouch to reach the home itself.
    needed = length(hips - home[:, None]).max(axis=1) + REACH_SLACK * walker.leg_length
    max_reach = np.maximum(walker.reaches[legs], np.where(walker.character.sprawled[legs], 0, needed))
    return FootholdQueries(
        legs,
        times,
        home,
        rotation,
        hips,
        max_reach,
        home,
        np.where(treads, _GOOD_ON_STAIRS, _GOOD_ENOUGH) * walker.leg_length,
    )


def level_footholds(walker: Walker, homes: Array, rotations: Array) -> Footholds:
    """Return footholds right at their homes, as on a level floor."""
    count, rays = len(homes), np.stack([homes + rotations[..., 2] * walker.ray_height, homes], 1)
    return Footholds(homes, rotations, np.zeros(count), rays, np.ones(count, bool), np.full(count, None, object))


def under_homes(walker: Walker, queries: FootholdQueries) -> Support:
    """Return the support under each home, wherever its hip may be."""
    anywhere = replace(queries, anchors=queries.home[:, None].repeat(2, 1), max_reach=queries.max_reach + np.inf)
    return _try(walker, anywhere, queries.home, queries.rotation, 0.0)


def find_footholds(walker: Walker, queries: FootholdQueries, known: Support | None = None) -> Footholds:
    """A biped's `under_homes` may be `known` already."""
    if walker.level:
        return level_footholds(walker, queries.home, queries.rotation)
    count, size = len(queries.leg), walker.leg_length
    tried = np.full(count, None, object)
    centres, frames = queries.home, queries.rotation
    tops = centres + frames[..., 2] * walker.ray_height
    slack = (_HOME_SLACK - _SPRAWL_TAKES * walker.character.sprawl) * size
    first = _try(walker, queries, centres, frames, slack, known=known)
    position, rotation, penalty = first.position.copy(), first.rotation.copy(), first.penalty.copy()
    direct = penalty <= queries.enough
    hard = np.flatnonzero(~direct)
    if len(hard):
        moved, better, tried[hard] = _search(walker, rows_of(queries, hard), centres[hard], frames[hard], penalty[hard])
        rows = hard[moved]
        position[rows], rotation[rows], penalty[rows] = better.position, better.rotation, better.penalty
        direct[hard] = ~moved & np.isfinite(penalty[hard])
    return Footholds(position, rotation, penalty, np.stack([tops, first.position], 1), direct, tried)


def _search(
    walker: Walker, queries: FootholdQueries, centres: Array, frames: Array, to_beat: Array
) -> tuple[Array, Support, Array]:
    """Return which searches found a better spot, the support there, and each search's samples."""
    offsets = spiral.OFFSETS * _SEARCH_RADIUS * walker.leg_length
    owners, samples = [np.zeros(0, int)], [np.zeros((0, 4))]

    def support_at(searches: Array, shifts: Array, most: Values = np.inf) -> Support:
        spots = centres[searches] + rotate(frames[searches, :, :2], shifts)
        return _try(walker, rows_of(queries, searches), spots, frames[searches], 0.0, most)

    def penalties_at(searches: Array, indices: Array, most: Array) -> Array:
        support = support_at(searches, offsets[indices], most)
        owners.append(searches)
        samples.append(np.column_stack([support.position, np.isfinite(support.penalty)]))
        return support.penalty

    best = spiral.search(penalties_at, to_beat, _SEARCH_RADIUS * walker.leg_length)
    moved = np.flatnonzero(best >= 0)
    # No sample lies straight ahead. Where the spot straight ahead is as good, the walk keeps its line.
    shifts = offsets[best[moved]]
    both = support_at(np.tile(moved, 2), np.vstack([shifts, shifts * [1, 0]]))
    penalties = both.penalty.reshape(2, -1)
    straight = penalties[1] <= penalties[0] + 0.5 * np.abs(shifts[:, 1])
    owner, rows, tried = np.concatenate(owners), np.vstack(samples), np.full(len(centres), None, object)
    for search in range(len(centres)):
        tried[search] = rows[owner == search]
    return best >= 0, rows_of(both, np.arange(len(moved)) + straight * len(moved)), tried


def _try(
    walker: Walker,
    queries: FootholdQueries,
    spots: Array,
    frames: Array,
    slack: float,
    most: Values = np.inf,
    known: Support | None = None,
) -> Support:
    """Return the support under each spot. The cheap tests come first, so that most bad spots cost one ray or none."""
    size, ups = walker.leg_length, frames[..., 2]
    position, rotation, penalty = spots.copy(), frames.copy(), np.full(len(spots), np.inf)
    if not len(spots) or not len(rows := _in_reach(walker, queries, spots, slack + _UNSEEN_SLACK * size).nonzero()[0]):
        return Support(position, rotation, penalty)
    tops = spots[rows] + ups[rows] * walker.ray_height
    hits = walker.ground.cast(tops, -ups[rows], walker.ray_height + _LOWEST * size, queries.time[rows])
    position[rows] = np.where(hits.found[:, None], hits.point, spots[rows] - ups[rows] * _LOWEST * size)
    normals = hits.normal_towards(ups[rows])
    rise, upright = (walker.ray_height - hits.distance) / size, dot(normals, ups[rows])
    steepest = _STEEPEST_CLING if walker.climbs else walker.settings.slope_limit + _SLOPE_SLACK
    good = hits.allowed & (rise < _HIGHEST) & (upright >= np.cos(np.radians(steepest)))
    good &= _in_reach(walker, rows_of(queries, rows), hits.point, slack)
    # A ray that starts inside a wall finds the floor under the wall.
    eyes = queries.anchors[rows].mean(axis=1)
    eyes = eyes + ups[rows] * np.maximum(dot(tops - eyes, ups[rows]), 0)[:, None]
    if not walker.climbs:  # The ground under a hip may be far above its foot, as where a long leg trails on stairs.
        floors = queries.anchors[rows, :, 2].mean(1) - walker.character.hips[queries.leg[rows], 2]
        eyes[:, 2] = np.maximum(tops[:, 2], floors + walker.ray_height)
    good[good] = ~cast_between(walker.ground, eyes[good], tops[good], queries.time[rows[good]]).found

    if not len(rows := rows[good]):
        return Support(position, rotation, penalty)
    queries, most = rows_of(queries, rows), np.broadcast_to(most, len(spots))[rows]
    if known:
        support, awkward = rows_of(known, rows), np.zeros(len(rows))
    else:
        support = rest_soles(walker, queries.leg, hits.point[good], normals[good], frames[rows], queries.time, most)
        awkward = _AWKWARD * (np.maximum(-rise[good] - _EASY_DROP, 0) + np.maximum(_EASY_TILT - upright[good], 0))
    awkward += _STRAINED * np.maximum(_strain(queries, support.position) - slack, 0) / size
    if len(left := np.flatnonzero(support.penalty + awkward * size < most)):
        own = rows_of(queries, left)
        awkward[left] += _FOULED * fouls_leg(walker, own, own.anchors, support.position[left], ups[rows[left]]).any(1)
    position[rows], rotation[rows], penalty[rows] = support.position, support.rotation, support.penalty + awkward * size
    return Support(position, rotation, penalty)


def fouls_leg(walker: Walker, queries: FootholdQueries, hips: Array, feet: Array, ups: Array) -> Array:
    """Return whether each leg would slant through something, for each place of its hip (legs, hips)."""
    if walker.character.is_biped:  # its body waits for its feet instead
        return np.zeros(hips.shape[:2], bool)
    tips = (feet + ups * _TIP_HEIGHT * walker.leg_length)[:, None]
    knees = walker.knees(queries.leg[:, None], hips, tips, ups[:, None])
    return cast_between(walker.ground, tips, knees, queries.time[:, None]).found


def _strain(queries: FootholdQueries, points: Array) -> Array:
    """Return how far each point is beyond an easy reach."""
    return length(points[:, None] - queries.anchors).max(axis=1) - queries.max_reach


def _in_reach(walker: Walker, queries: FootholdQueries, points: Array, slack: float) -> Array:
    most = _MOST_STRAIN * walker.character.max_reach[queries.leg] * (1 - _SPRAWLED_STRAIN * walker.character.sprawl)
    near = _strain(queries, points) <= most + slack
    onward = dot(points - queries.beyond, reject(queries.home - queries.beyond, queries.rotation[..., 2])) >= 0
    # A foot keeps to its own side of the body.
    beside = walker.cycle.homes[queries.leg, 1]
    inward = -np.sign(beside) * dot(points - queries.home, queries.rotation[..., 1])
    return near & onward & (inward <= np.maximum(_INWARD * np.abs(beside), _LEAST_INWARD * walker.leg_length) + slack)


def _onto_surface(
    walker: Walker, legs: Array, homes: Array, rotations: Array, hips: Array, times: Array
) -> tuple[Array, Array]:
    """Return the homes and their rotations laid on the nearest surface: on walls each foot has its own down."""
    ups = rotations[..., 2]
    hovers, eyes = homes + ups * _HOVER * walker.leg_length, hips + ups * _EYE * walker.leg_length
    # In a hollow corner the home is inside the wall, and the foot goes where its leg meets the wall.
    wall = cast_between(walker.ground, eyes, hovers, times)
    near = walker.ground.nearest(hovers, _SURFACE_RADIUS * walker.leg_length, times)
    inside = wall.found[:, None]
    points = np.where(inside, wall.point, np.where(near.found[:, None], near.point, homes))
    normals = np.where(inside, wall.normal_towards(eyes - hovers), unit(hovers - near.point, ups))
    # It stands wider there, or the leg would have no room to fold.
    outward = unit(reject(rotations[..., 1] * walker.character.sides[legs, None], normals))
    points = points + inside * outward * walker.unfolding(legs, points - hips, outward)[:, None]
    return points, rotation_between(ups, normals) @ rotations
