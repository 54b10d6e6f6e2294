"""Find where a foot can stand: straight down from its home, or else at the nearest valid point."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from ...math import Array, Z, dot, length, look_rotation, reject, rotate, rotation_between, unit
from ...math.ground import cast_between
from ...math.signals import at, rotations_at
from ..trajectory.passage import Passage
from ..walker import Walker
from . import spiral
from .support import Support, rest_soles

# In leg lengths.
_SEARCH_RADIUS = 0.7
_HIGHEST, _LOWEST = 0.42, 0.42
_GOOD_ENOUGH = 0.03
_FOULED = 0.5  # the penalty for a leg that would pass through something

Rows = TypeVar("Rows", bound=Any)


def rows_of(table: Rows, rows: Array | slice) -> Rows:
    """Some rows of a dataclass whose fields are arrays of one length."""
    return type(table)(*(getattr(table, item.name)[rows] for item in fields(table)))


def joined(tables: list[Rows]) -> Rows:
    return type(tables[0])(*(np.concatenate([getattr(t, item.name) for t in tables]) for item in fields(tables[0])))


@dataclass(frozen=True, eq=False)
class Wishes:
    """Steps that want a foothold. World space."""

    leg: Array  # (steps,)
    home: Array  # (steps, 3)
    rotation: Array  # (steps, 3, 3) of the route there
    anchors: Array  # (steps, 2, 3) a foothold must be within `leash` of both
    leash: Array  # (steps,)
    beyond: Array  # (steps, 3) a foothold must be on the home's side of this point, if it is not the home


@dataclass(frozen=True, eq=False)
class Holds:
    position: Array  # (steps, 3)
    rotation: Array  # (steps, 3, 3)
    penalty: Array  # (steps,) infinite where there is no foothold
    ray: Array  # (steps, 2, 3) the first ray
    direct: Array  # (steps,) bool: the first ray's point was taken
    spiral: Array  # (steps,) objects: the samples tried, as rows of x, y, z and validity; None without a search

    @property
    def found(self) -> Array:
        return np.isfinite(self.penalty)


def wish(walker: Walker, passage: Passage, legs: Array, frames: Array, spans: Array) -> Wishes:
    """Steps at their homes on `frames` (steps,), in reach of their hips on both frames of `spans` (steps, 2)."""
    trajectory = passage.trajectory
    home, rotation = at(trajectory.homes, frames, legs), rotations_at(trajectory.home_rotations, frames, legs)
    hips = passage.hips(walker, spans, legs[:, None])
    if walker.climbs:
        home, rotation = _onto_surface(walker, home, rotation, hips.mean(axis=1))
    else:
        rotation = look_rotation(rotation[..., 0], Z)
    # However long the stride is, an upright creature can crouch to reach the home itself.
    needed = length(hips - home[:, None]).max(axis=1) + 0.04 * walker.size
    leash = np.maximum(walker.reaches[legs], np.where(walker.character.figure.sprawled[legs], 0, needed))
    return Wishes(legs, home, rotation, hips, leash, home)


def find_footholds(walker: Walker, wishes: Wishes) -> Holds:
    count, size = len(wishes.leg), walker.size
    tried = np.full(count, None, object)
    centres, frames = wishes.home, wishes.rotation
    tops = centres + frames[..., 2] * walker.ray_height
    if walker.level:
        return Holds(centres, frames, np.zeros(count), np.stack([tops, centres], 1), np.ones(count, bool), tried)

    first = _try(walker, wishes, centres, frames, slack=(0.12 - 0.1 * walker.character.sprawl) * size)
    position, rotation, penalty = first.position.copy(), first.rotation.copy(), first.penalty.copy()
    direct = penalty <= _GOOD_ENOUGH * size
    hard = np.flatnonzero(~direct)
    if len(hard):
        moved, better, tried[hard] = _search(walker, rows_of(wishes, hard), centres[hard], frames[hard], penalty[hard])
        rows = hard[moved]
        position[rows], rotation[rows], penalty[rows] = better.position, better.rotation, better.penalty
        direct[hard] = ~moved & np.isfinite(penalty[hard])
    return Holds(position, rotation, penalty, np.stack([tops, first.position], 1), direct, tried)


def _search(
    walker: Walker, wishes: Wishes, centres: Array, frames: Array, to_beat: Array
) -> tuple[Array, Support, Array]:
    """Which searches found a better spot, the support there, and each search's samples."""
    offsets = spiral.OFFSETS * _SEARCH_RADIUS * walker.size
    owners, samples = [np.zeros(0, int)], [np.zeros((0, 4))]

    def support_at(searches: Array, shifts: Array) -> Support:
        spots = centres[searches] + rotate(frames[searches, :, :2], shifts)
        return _try(walker, rows_of(wishes, searches), spots, frames[searches], slack=0.0)

    def penalties_at(searches: Array, indices: Array) -> Array:
        support = support_at(searches, offsets[indices])
        owners.append(searches)
        samples.append(np.column_stack([support.position, np.isfinite(support.penalty)]))
        return support.penalty

    best = spiral.search(penalties_at, to_beat, _SEARCH_RADIUS * walker.size)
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


def _try(walker: Walker, wishes: Wishes, spots: Array, frames: Array, slack: float) -> Support:
    """The support under each spot. The cheap tests come first, so that most bad spots cost one ray or none."""
    size, ups = walker.size, frames[..., 2]
    position, rotation, penalty = spots.copy(), frames.copy(), np.full(len(spots), np.inf)
    rows = np.flatnonzero(_in_reach(walker, wishes, spots, slack + 0.1 * size))
    tops = spots[rows] + ups[rows] * walker.ray_height
    hits = walker.ground.cast(tops, -ups[rows], walker.ray_height + _LOWEST * size)
    position[rows] = np.where(hits.found[:, None], hits.point, spots[rows] - ups[rows] * _LOWEST * size)
    normals = hits.normal_towards(ups[rows])
    rise, upright = (walker.ray_height - hits.distance) / size, dot(normals, ups[rows])
    steepest = 75 if walker.climbs else walker.settings.slope_limit + 0.01
    good = hits.allowed & (rise < _HIGHEST) & (upright >= np.cos(np.radians(steepest)))
    good &= _in_reach(walker, rows_of(wishes, rows), hits.point, slack)
    # A ray that starts inside a wall finds the floor under the wall.
    eyes = wishes.anchors[rows].mean(axis=1)
    eyes = eyes + ups[rows] * np.maximum(dot(tops - eyes, ups[rows]), 0)[:, None]
    if not walker.climbs:
        eyes[:, 2] = tops[:, 2]
    good[good] = ~cast_between(walker.ground, eyes[good], tops[good]).found

    rows = rows[good]
    support = rest_soles(walker, wishes.leg[rows], hits.point[good], normals[good], frames[rows])
    awkward = 1.5 * np.maximum(-rise[good] - 0.16, 0) + 1.5 * np.maximum(0.82 - upright[good], 0)
    awkward += _FOULED * fouls_leg(walker, wishes.leg[rows], wishes.anchors[rows], support.position, ups[rows]).any(1)
    position[rows], rotation[rows], penalty[rows] = support.position, support.rotation, support.penalty + awkward * size
    return Support(position, rotation, penalty)


def fouls_leg(walker: Walker, legs: Array, hips: Array, feet: Array, ups: Array) -> Array:
    """(legs, hips) whether a leg would slant through something between its foot and each place of its hip."""
    rows = np.full(len(legs), walker.legs > 2)  # a biped's body waits for its feet instead
    tips = (feet + ups * 0.02 * walker.size)[rows, None]
    fouled = np.zeros(hips.shape[:2], bool)
    fouled[rows] = cast_between(
        walker.ground, tips, walker.knees(legs[rows, None], hips[rows], tips, ups[rows, None])
    ).found
    return fouled


def _in_reach(walker: Walker, wishes: Wishes, points: Array, slack: float) -> Array:
    near = length(points[:, None] - wishes.anchors).max(axis=1) <= wishes.leash + slack
    onward = dot(points - wishes.beyond, reject(wishes.home - wishes.beyond, wishes.rotation[..., 2])) >= 0
    # A foot keeps to its own side of the body.
    beside = walker.cycle.homes[wishes.leg, 1]
    inward = -np.sign(beside) * dot(points - wishes.home, wishes.rotation[..., 1])
    return near & onward & (inward <= np.maximum(0.5 * np.abs(beside), 0.04 * walker.size) + slack)


def _onto_surface(walker: Walker, homes: Array, rotations: Array, hips: Array) -> tuple[Array, Array]:
    """On walls and pipes each foot has its own down: towards the surface nearest to its home."""
    ups = rotations[..., 2]
    hovers, eyes = homes + ups * 0.1 * walker.size, hips + ups * 0.15 * walker.size
    # In a hollow corner the home is inside the wall, and the foot goes where its leg meets the wall.
    wall, near = cast_between(walker.ground, eyes, hovers), walker.ground.nearest(hovers, 1.5 * walker.size)
    inside = wall.found[:, None]
    points = np.where(inside, wall.point, np.where(near.found[:, None], near.point, homes))
    normals = np.where(inside, wall.normal_towards(eyes - hovers), unit(hovers - near.point, ups))
    return points, rotation_between(ups, normals) @ rotations
