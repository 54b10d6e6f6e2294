"""The two solids that a creature is made of: rounded blocks and turned parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..math import Array, any_perpendicular, cross, unit

Triple: TypeAlias = Array | Sequence[float]

_CORNER_STEPS = 4  # vertices round each corner of a block
_TURNED_SIDES = 12  # vertices round a lathe part
_ROUNDEST = 0.98  # share of a block's half size that may be rounded, so that no side has zero area
_END_WIDTH = 0.02  # share of the rounding that the end rings keep as width, for the same reason
_BEVEL_RADIUS = 0.82  # share of a drum's radius that its flat ends have
_BEVEL_WIDTH = 0.1  # share of a drum's width that each bevel takes


@dataclass(frozen=True, eq=False)
class Shape:
    """A closed solid as a stack of rings. Each ring runs anticlockwise, seen from the next one."""

    rings: Array  # (rings, sides, 3)

    def faces(self, first_vertex: int) -> list[list[int]]:
        index = first_vertex + np.arange(self.rings[..., 0].size).reshape(self.rings.shape[:2])
        beside = np.roll(index, -1, 1)
        quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], -1).reshape(-1, 4)
        return [*quads.tolist(), index[0, ::-1].tolist(), index[-1].tolist()]


def block(centre: Triple, half: Triple, rounding: float, axes: Array | None = None, taper: float = 1.0) -> Shape:
    """Return a box with round edges, nearly an ellipsoid when `rounding` is the largest half size.

    `axes` (3, 3) holds the box's directions as columns. `taper` scales its +Z end across.
    """
    size = np.asarray(half, float)
    radii = np.minimum(rounding, _ROUNDEST * size)
    quarter = np.linspace(0, np.pi / 2, _CORNER_STEPS)
    around = (np.arange(4)[:, None] * np.pi / 2 + quarter).ravel()
    up = np.concatenate([quarter - np.pi / 2, quarter])[:, None]
    width = np.maximum(np.cos(up), _END_WIDTH)
    ball = np.stack(np.broadcast_arrays(width * np.cos(around), width * np.sin(around), np.sin(up)), -1)
    corner = np.empty_like(ball)
    corner[..., :2] = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], _CORNER_STEPS, 0)
    corner[..., 2] = np.repeat([-1, 1], _CORNER_STEPS)[:, None]
    points = corner * (size - radii) + ball * radii
    points[..., :2] *= 1 + (taper - 1) * (points[..., 2:] / size[2] + 1) / 2
    return Shape(np.asarray(centre) + (points if axes is None else points @ axes.T))


def ball(centre: Triple, radius: float) -> Shape:
    return block(centre, (radius, radius, radius), radius)


def turned(start: Triple, end: Triple, profile: Sequence[tuple[float, float]]) -> Shape:
    """Return a lathe part. `profile` lists (share of the way from start to end, radius)."""
    along = np.subtract(end, start)
    across = any_perpendicular(unit(along))
    angles = np.linspace(0, 2 * np.pi, _TURNED_SIDES, endpoint=False)[:, None]
    circle = np.cos(angles) * across + np.sin(angles) * cross(unit(along), across)
    shares, radii = np.array(profile).T[..., None, None]
    return Shape(np.asarray(start) + shares * along + radii * circle)


def rod(start: Triple, end: Triple, radius: float) -> Shape:
    return turned(start, end, [(0, radius), (1, radius)])


def drum(centre: Triple, axis: Array, radius: float, half_width: float) -> Shape:
    """Return a short cylinder with bevelled rims."""
    rim = _BEVEL_RADIUS * radius
    profile = [(0, rim), (_BEVEL_WIDTH, radius), (1 - _BEVEL_WIDTH, radius), (1, rim)]
    return turned(centre - axis * half_width, centre + axis * half_width, profile)
