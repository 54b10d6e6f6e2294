"""Triangles in ray trees, which answer the planner's questions about the ground."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.errors import FootfallError
from ...core.math import Array, Values, Z, cross, unit
from ...core.math.ground import Hits
from ...core.math.region import InstancedMesh, Region, box_of, divided, merged
from ...core.settings.limits import check_terrain_near_route
from ...core.work import Work, finish

_MISS = np.array([0, 0, 0, 0, 0, 1, np.inf])  # A row of answers: point, normal and distance. A ray's has no point.
_BATCH = 4096  # Queries that are Python lists at one time, which spares memory.
_FEW = 50  # Rays. For no more, finding out whether they are alike takes longer than it saves. Tuned.
_SMALL = 20_000  # Triangles. A terrain of fewer is as quick to take whole. Tuned.
_MOST_IN_A_TREE = 200_000  # Triangles. Building a tree cannot be stopped, and this many take under half a second.
_LEAST_MARGIN = 1e-3  # Share of the terrain's size by which a region grows, so that it cannot creep. Tuned.
_ROUNDING = 1e-5  # Share of the terrain's size by which single precision may move a triangle, with room to spare.
_ENDLESS = 1e30  # World units. It stands for an infinite reach, which cannot be multiplied by zero.

_Held = dict[tuple[InstancedMesh, int, int], Array]  # For each `Piece`, the triangles that are in a tree.


def ray_tree(points: Array, triangles: Array) -> Any:
    build: Any = BVHTree.FromPolygons
    # Tuples of numbers leave Python's collector alone, where a list for each row would double the time.
    return build([*zip(*points.T.tolist())], [*zip(*triangles.T.tolist())], all_triangles=True)


class _Tree(NamedTuple):
    rays: Any
    normals: Array  # (triangles + 1, 3) The last is a miss's. A tree hands out its own far more slowly.


class MeshGround:
    """A `Ground` of triangles in world space. It stands still, whatever the time.

    The ray trees of a large terrain hold only a region of it. A query that leaves the region makes it grow, so the
    answers are those of the whole terrain.
    """

    def __init__(self, name: str, meshes: list[InstancedMesh]) -> None:
        self._name, self._meshes = name, meshes
        corners = np.vstack([mesh.bounds.reshape(-1, 3) for mesh in meshes])
        if not np.isfinite(corners).all():
            raise FootfallError("The terrain has a vertex that is not a finite number. Repair the mesh.")
        low, high = self.box = np.array([corners.min(axis=0), corners.max(axis=0)])
        # A tree is single precision, so it is built round the origin.
        self._centre, self._bounds = (low + high) / 2, np.array([low[:2], high[:2]])
        self._count = sum(len(mesh.triangles) * len(mesh.matrices) for mesh in meshes)
        self._region: Region | None = None
        self._held: _Held = {}
        self._trees: list[_Tree] = []
        self._boxes = np.zeros((0, 2, 3))  # Each is round one tree.

    def expect(self, boxes: Array | None) -> Work[None]:
        """Build the trees for queries in these boxes (n, 2, 2), or for any."""
        boxes = self._bounds[None] if boxes is None or self._count <= _SMALL else np.clip(boxes, *self._bounds)
        if self._region is None or not self._region.covers(boxes).all():
            yield from self._take_in(Region(boxes), {})
            self._margin = float(np.median(np.ptp(boxes, axis=1)))

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        rays = np.empty((*origins.shape[:-1], 7), np.float32)
        rays[..., :3], rays[..., 3:6], rays[..., 6] = origins - self._centre, directions, reach
        while True:
            answers, is_sure = self._ask(rays.reshape(-1, 7), _cast, _ends_of_rays)
            answers = answers.reshape(*origins.shape[:-1], 4)
            found = (distances := answers[..., 3]) < np.inf
            points = origins + directions * np.where(found, distances, 0)[..., None]
            hits = Hits(distances, points, answers[..., :3], found)
            if is_sure or not self._grows(origins, origins + directions * _gone(hits, reach)):
                return hits

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        searches = np.empty((*points.shape[:-1], 4))
        searches[..., :3], searches[..., 3] = points - self._centre, reach
        while True:
            answers, is_sure = self._ask(searches.reshape(-1, 4), _find, _ends_of_searches)
            answers = answers.reshape(*points.shape[:-1], 7)
            found = (distances := answers[..., 6]) < np.inf
            spots = np.where(found[..., None], answers[..., :3] + self._centre, points)
            hits = Hits(distances, spots, answers[..., 3:6], found)
            if is_sure or not self._grows(points - _gone(hits, reach), points + _gone(hits, reach)):
                return hits

    def _ask(
        self, queries: Array, ask: Callable[[_Tree, Array], Array], ends_of: Callable[[Array], Array]
    ) -> tuple[Array, bool]:
        """Return each query's nearest answer, and whether the box round all their ends (2, n, 3) is in the region."""
        if not len(queries) or (self._is_whole and len(self._trees) == 1):
            return ask(self._trees[0], queries), True
        assert self._region
        corners = (ends := ends_of(queries)).reshape(-1, 3).T.copy()
        # A query that is not a number must not hide the trees from the others.
        box = np.array([np.fmin.reduce(corners, 1), np.fmax.reduce(corners, 1)])
        flat = np.minimum(np.maximum(box[:, :2] + self._centre[:2], self._bounds[0]), self._bounds[1])
        is_sure = self._is_whole or self._region.covers_box(*flat.tolist())
        if len(self._trees) == 1:
            return ask(self._trees[0], queries), is_sure
        lows, highs = self._boxes[:, 0], self._boxes[:, 1]
        (near,) = ((box[0] <= highs) & (box[1] >= lows)).all(1).nonzero()
        if len(near) == 1:  # The queries of one footstep nearly always stay within one tree.
            return ask(self._trees[near[0]], queries), is_sure
        miss, low, high = _MISS[3:] if ask is _cast else _MISS, np.minimum(*ends), np.maximum(*ends)
        answers = np.tile(miss, (len(queries), 1))
        for tree in near.tolist():
            (rows,) = ((low <= highs[tree]) & (high >= lows[tree])).all(1).nonzero()
            found = ask(self._trees[tree], queries[rows])
            nearer = found[:, -1] < answers[rows, -1]
            answers[rows[nearer]] = found[nearer]
        return answers, is_sure

    def _grows(self, starts: Array, ends: Array) -> bool:
        """Take in the box from each start to its end. Return whether any was not in the region yet."""
        assert self._region
        boxes = np.stack([np.minimum(starts, ends), np.maximum(starts, ends)], -2).reshape(-1, 2, 3)[..., :2]
        boxes = np.minimum(np.maximum(boxes, self._bounds[0]), self._bounds[1])
        lacking = boxes[~self._region.covers(boxes) & np.isfinite(boxes).all((1, 2))]
        if len(lacking):
            # Each time by more, so that a walk that wanders off costs only a few new trees.
            wider = np.clip(lacking + np.array([[-1], [1]]) * self._margin, *self._bounds)
            self._margin = max(2 * self._margin, _LEAST_MARGIN * float(np.ptp(self._bounds, axis=0).max()))
            finish(self._take_in(Region(np.vstack([self._region.boxes, wider])), self._held))
        return bool(len(lacking))

    def _take_in(self, region: Region, held: _Held) -> Work[None]:
        """Build trees for a region's triangles, except those that are `held`. If none is, the old trees go.

        Nothing changes until the last step.
        """
        trees, boxes = (list(self._trees), list(self._boxes)) if held else ([], [])
        is_whole = bool(region.covers(self._bounds[None])[0])
        pieces, held, count = [], dict(held), sum(map(np.count_nonzero, held.values()))
        for mesh in self._meshes:
            for piece in mesh.within(region):
                if (known := held.get(piece[:3])) is not None:
                    piece = piece._replace(kept=piece.kept & ~known)
                if new := int(np.count_nonzero(piece.kept)):
                    check_terrain_near_route(self._name, count := count + new)
                    pieces.append(piece)
                    held[piece[:3]] = piece.kept if known is None else piece.kept | known
                yield
        # Where a region would hold most of one tree anyway, all of it spares each query the check of its bounds.
        if not trees and self._count / 2 < count < self._count <= _MOST_IN_A_TREE and not is_whole:
            return (yield from self._take_in(Region(self._bounds[None]), {}))
        if pieces or not trees:
            points, triangles = yield from merged(pieces)
            room = _ROUNDING * float(np.ptp(self.box, axis=0).max())
            for own, faces in divided(points - self._centre, triangles, _MOST_IN_A_TREE):
                yield
                trees.append(_Tree(ray_tree(own, faces), _normals(own, faces)))
                boxes.append(box_of(own) + np.array([[-room], [room]]))
                yield
        self._trees, self._boxes, self._held = trees, np.array(boxes), held
        self._region, self._is_whole = region, is_whole


def _normals(points: Array, triangles: Array) -> Array:
    a, b, c = (points.astype(np.float32).astype(float).take(corner, 0) for corner in triangles.T)
    sides = cross(unit(b - a), unit(c - a))
    return np.vstack([unit(sides), Z]).astype(np.float32)


def _cast(tree: _Tree, rays: Array) -> Array:
    """Each ray is an origin, a direction and a reach, in the tree's single precision.

    No list is kept for any ray, which would set off Python's collector again and again.
    """
    answers = np.empty((len(rays), 4))
    for first in range(0, len(rays), _BATCH):
        some, rows = rays[first : first + _BATCH], answers[first : first + _BATCH]
        if len(some) > _FEW and (some[:, 3:] == some[0, 3:]).all():  # The rays of a grid differ only in their origins.
            *way, reach = some[0, 3:].tolist()
            hits = map(tree.rays.ray_cast, zip(*some.T[:3].tolist()), repeat(tuple(way)), repeat(reach))
        else:
            x, y, z, along_x, along_y, along_z, reaches = some.T.tolist()
            hits = map(tree.rays.ray_cast, zip(x, y, z), zip(along_x, along_y, along_z), reaches)
        # A miss has None for both, which becomes NaN.
        found = np.fromiter(chain.from_iterable(map(itemgetter(2, 3), hits)), np.float32, 2 * len(some))
        rows[:, :3] = tree.normals.take(np.fmax(found[::2], -1).astype(int), 0)
        rows[:, 3] = np.fmin(found[1::2], np.inf)
    return answers


def _ends_of_rays(rays: Array) -> Array:
    return np.array([rays[:, :3], rays[:, :3] + rays[:, 3:6] * np.minimum(rays[:, 6:], _ENDLESS)])


def _find(tree: _Tree, searches: Array) -> Array:
    """Each search is a point and a reach."""
    found = (tree.rays.find_nearest(row[:3], row[3]) for row in _rows(searches))
    rows = (_MISS if far is None else (*point[:], *normal[:], far) for point, normal, _, far in found)
    return np.fromiter(rows, (float, 7), len(searches))


def _ends_of_searches(searches: Array) -> Array:
    return np.array([searches[:, :3] - searches[:, 3:], searches[:, :3] + searches[:, 3:]])


def _gone(hits: Hits, reach: Values) -> Array:
    """Return how far each query went (..., 1)."""
    return np.minimum(hits.distance, reach)[..., None]


def _rows(queries: Array) -> Iterator[list[float]]:
    """Yield each query as a list, a batch at a time to spare memory."""
    for first in range(0, len(queries), _BATCH):
        yield from queries[first : first + _BATCH].tolist()
