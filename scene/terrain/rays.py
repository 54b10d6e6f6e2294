"""Triangles in ray trees, which answer the planner's questions about the ground."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.errors import FootfallError
from ...core.math import Array, Values
from ...core.math.ground import Hits
from ...core.math.region import InstancedMesh, Region, box_of, divided, merged
from ...core.settings.limits import check_terrain_near_route
from ...core.work import Work, finish

_MISS = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, np.inf)  # A row of `_hits`: point, normal and distance.
_NO_ANSWER = (None, None, None, None)  # What a tree returns for a miss.
_BATCH = 4096  # Queries that are Python lists at one time, which spares memory.
_SMALL = 20_000  # Triangles. A terrain of fewer is as quick to take whole. Tuned.
_MOST_IN_A_TREE = 200_000  # Triangles. Building a tree cannot be stopped, and this many take a third of a second.
_LEAST_MARGIN = 1e-3  # Share of the terrain's size by which a region grows, so that it cannot creep. Tuned.
_ROUNDING = 1e-5  # Share of the terrain's size by which single precision may move a triangle, with room to spare.
_ENDLESS = 1e30  # World units. It stands for an infinite reach, which cannot be multiplied by zero.

_Held = dict[tuple[InstancedMesh, int, int], Array]  # For each `Piece`, the triangles that are in a tree.


def ray_tree(points: Array, triangles: Array) -> Any:
    build: Any = BVHTree.FromPolygons
    return build(points.tolist(), triangles.tolist(), all_triangles=True)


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
        self._is_small = sum(len(mesh.triangles) * len(mesh.matrices) for mesh in meshes) <= _SMALL
        self._region: Region | None = None
        self._held: _Held = {}
        self._trees: list[Any] = []
        self._boxes: list[Array] = []  # (2, 3) round each tree

    def expect(self, boxes: Array | None) -> Work[None]:
        """Build the trees for queries in these boxes (n, 2, 2), or for any."""
        boxes = self._bounds[None] if boxes is None or self._is_small else np.clip(boxes, *self._bounds)
        if self._region is None or not self._region.covers(boxes).all():
            yield from self._take_in(Region(boxes), {})
            self._margin = float(np.median(np.ptp(boxes, axis=1)))

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        queries = np.empty((*origins.shape[:-1], 7))
        queries[..., :3], queries[..., 3:6], queries[..., 6] = origins - self._centre, directions, reach
        while True:
            if len(self._trees) == 1:
                cast = self._trees[0].ray_cast
                answers = [cast(row[:3], row[3:6], row[6]) for row in _rows(queries)]
            else:
                ends = queries[..., :3] + queries[..., 3:6] * np.minimum(queries[..., 6:], _ENDLESS)
                answers = self._ask(
                    queries, queries[..., :3], ends, lambda tree, row: tree.ray_cast(row[:3], row[3:6], row[6])
                )
            hits = self._hits(origins, answers)
            if self._is_whole or not self._grows(origins, origins + directions * _gone(hits, reach)):
                return hits

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        queries = points - self._centre
        while True:
            if len(self._trees) == 1:
                find = self._trees[0].find_nearest
                answers = [find(row, reach) for row in _rows(queries)]
            else:
                answers = self._ask(
                    queries, queries - reach, queries + reach, lambda tree, row: tree.find_nearest(row, reach)
                )
            hits = self._hits(points, answers)
            if self._is_whole or not self._grows(points - _gone(hits, reach), points + _gone(hits, reach)):
                return hits

    def _ask(self, queries: Array, starts: Array, ends: Array, ask: Callable[[Any, list[float]], Any]) -> list[Any]:
        """Return each query's nearest answer from the trees that lie in the box from its start to its end."""
        low, high = np.minimum(starts, ends).reshape(-1, 3), np.maximum(starts, ends).reshape(-1, 3)
        queries, boxes = queries.reshape(-1, queries.shape[-1]), np.array(self._boxes)
        answers: list[Any] = [_NO_ANSWER] * len(queries)
        meets = ((low[:, None] <= boxes[:, 1]) & (high[:, None] >= boxes[:, 0])).all(2)
        rows, trees = np.nonzero(meets)
        for row, tree, query in zip(rows.tolist(), trees.tolist(), _rows(queries[rows]), strict=True):
            answer, best = ask(self._trees[tree], query), answers[row][3]
            if best is None or (answer[3] is not None and answer[3] < best):
                answers[row] = answer
        return answers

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
        if pieces or not trees:
            points, triangles = yield from merged(pieces)
            room = _ROUNDING * float(np.ptp(self.box, axis=0).max())
            for own, faces in divided(points - self._centre, triangles, _MOST_IN_A_TREE):
                yield
                trees.append(ray_tree(own, faces))
                boxes.append(box_of(own) + np.array([[-room], [room]]))
                yield
        self._trees, self._boxes, self._held = trees, boxes, held
        self._region, self._is_whole = region, bool(region.covers(self._bounds[None])[0])

    def _hits(self, origins: Array, answers: list[Any]) -> Hits:
        rows = [_MISS if far is None else (*point[:], *normal[:], far) for point, normal, _, far in answers]
        table = np.array(rows).reshape(*origins.shape[:-1], 7)
        found = table[..., 6] < np.inf
        return Hits(
            table[..., 6], np.where(found[..., None], table[..., :3] + self._centre, origins), table[..., 3:6], found
        )


def _gone(hits: Hits, reach: Values) -> Array:
    """Return how far each query went (..., 1)."""
    return np.minimum(hits.distance, reach)[..., None]


def _rows(queries: Array) -> Iterator[list[float]]:
    """Yield each query as a list, a batch at a time to spare memory."""
    rows = queries.reshape(-1, queries.shape[-1])
    for first in range(0, len(rows), _BATCH):
        yield from rows[first : first + _BATCH].tolist()
