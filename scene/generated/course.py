"""Obstacle courses, sized to a creature: for the demo, and to try a rig on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.errors import SettingError
from ...core.math import Array, smoothstep
from ..ownership.blocks import own_data
from ..state import preserved_scene, world_matrix
from .creature import material

# A piece is laid along X from 0, in leg lengths, and starts and ends at height 0.
# It is a list of solids, and a solid is its outline from the side, (points, 2) as X and Z, left to right.
_Piece = list[Array]
_BASE = -0.5  # Leg lengths from a piece's lowest point to its underside, so that it looks solid.
_BEVEL_WIDTH = 0.006  # Leg lengths. Edges catch the light, but a foot does not notice. Tuned.
_COLOUR = (0.45, 0.42, 0.36)  # Linear RGB, like stone.


class Course(NamedTuple):
    path: bpy.types.Object
    terrain: bpy.types.Object


def _flat(length: float = 2.5) -> _Piece:
    return [np.array([(0, 0), (length, 0)])]


def _hills() -> _Piece:
    x = np.linspace(0, 10, 81)
    return [
        np.column_stack(
            [
                x,
                0.42 * np.sin(x * 1.25) * smoothstep(x, 0, 2.5) * smoothstep(x, 10, 7.5)
                + 0.3 * np.sin(np.pi * x / 10) ** 2,
            ]
        )
    ]


def _ramp() -> _Piece:
    run, rise = 3.0, 3.0 * np.tan(np.radians(30))
    return [np.array([(0, 0), (run, rise), (run + 2, rise), (2 * run + 2, 0)])]


def _stairs(steps: int = 5, tread: float = 0.42, riser: float = 0.2) -> _Piece:
    up = np.array([(step * tread, (step + high) * riser) for step in range(steps) for high in (0, 1)])
    return [np.vstack([up, up[::-1] * (-1, 1) + (2 * up[-1, 0] + 2, 0)])]


def _stones(count: int = 6, stone: float = 0.42, gap: float = 0.2) -> _Piece:
    starts = gap + np.arange(count + 1) * (stone + gap)
    return [
        np.array([(x, top), (x + stone, top)])
        for x, top in zip(starts, 0.03 * np.sin(2.0 * np.arange(count, -1, -1)), strict=True)
    ]


def _log(height: float = 1 / 3) -> _Piece:
    angles = np.linspace(1.4 * np.pi, -0.4 * np.pi, 28)
    round_ = np.column_stack([np.cos(angles), np.sin(angles) + 1]) * height / 2 + (0.5, 0)
    return [np.vstack([(0, 0), (round_[0, 0], 0), round_, (round_[-1, 0], 0), (1, 0)])]


PIECES: dict[str, Callable[[], _Piece]] = {
    "hills": _hills,
    "ramp": _ramp,
    "stairs": _stairs,
    "stones": _stones,
    "log": _log,
}


def build_course(
    leg_length: float,
    pieces: Sequence[str] = ("hills", "log", "stairs", "stones", "ramp"),
    *,
    width: float = 4.0,
    name: str = "Course",
) -> Course:
    """Return a terrain with these pieces in a row from the origin along -Y, and a path over it.

    `width` is in leg lengths.
    """
    if unknown := [piece for piece in pieces if piece not in PIECES]:
        raise SettingError(f"There is no course piece named '{unknown[0]}'. Choose from: {', '.join(PIECES)}.")
    solids, end = [np.array([(-2.5, 0), (1.5, 0)])], 1.5
    for piece in [part for name_ in pieces for part in (PIECES[name_](), _flat(1.8))] + [_flat()]:
        for outline in piece:
            placed = outline + (end, 0)
            if np.allclose(placed[0], solids[-1][-1]):
                solids[-1] = np.vstack([solids[-1], placed[1:]])
            else:
                solids.append(placed)
        end = solids[-1][-1, 0]
    terrain = extrude(name, solids, leg_length, width)
    terrain.data.materials.append(material("Footfall Course", _COLOUR))
    edges: Any = terrain.modifiers.new("Worn Edges", "BEVEL")
    edges.width, edges.angle_limit = _BEVEL_WIDTH * leg_length, np.radians(60)
    along = np.array([0, end - 2.2])
    return Course(add_path(f"{name} Path", np.column_stack([0 * along, -along, 0 * along]) * leg_length), terrain)


def extrude(name: str, outlines: Sequence[Array], leg_length: float, width: float) -> bpy.types.Object:
    """Return one mesh of solids. Each is an outline from the side (points, 2), as distance along -Y and height."""
    points: list[tuple[float, float, float]] = []
    faces: list[Sequence[int]] = []
    for outline in outlines:
        base = min(outline[:, 1].min(), 0) + _BASE
        ring = np.vstack([outline, (outline[-1, 0], base), (outline[0, 0], base)])
        first, count = len(points), len(ring)
        points += [(side * width / 2, -along, up) for side in (1, -1) for along, up in ring.tolist()]
        left, right = first + np.arange(count), first + count + np.arange(count)
        faces += np.column_stack([left, right, np.roll(right, -1), np.roll(left, -1)]).tolist()
        faces += [left.tolist(), right[::-1].tolist()]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((np.array(points) * leg_length).tolist(), [], faces)
    return _linked(name, mesh)


def add_path(name: str, points: Array, kind: Any = "POLY", closed: bool = False) -> bpy.types.Object:
    """Return a curve through, or for NURBS near, these points (points, 3)."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    _add_spline(curve, points, kind, closed)
    return _linked(name, curve)


def reshape_path(path: bpy.types.Object, points: Array) -> None:
    """Lay a curve's longest spline through these world points (points, 3). All else about the curve stays."""
    to_own = np.linalg.pinv(world_matrix(path))
    with preserved_scene():  # Edit mode would put the old spline back.
        curve = own_data(path)
        if len(curve.splines):
            curve.splines.remove(max(curve.splines, key=lambda spline: spline.calc_length()))
        _add_spline(curve, points @ to_own[:3, :3].T + to_own[:3, 3], "BEZIER", closed=False)


def _add_spline(curve: bpy.types.Curve, points: Array, kind: Any, closed: bool) -> None:
    spline = curve.splines.new(kind)
    spline.use_cyclic_u = closed
    if kind == "BEZIER":
        spline.bezier_points.add(len(points) - 1)
        for knot, point in zip(spline.bezier_points, points, strict=True):
            knot.co = point
            knot.handle_left_type = knot.handle_right_type = "AUTO"
    else:
        spline.points.add(len(points) - 1)
        spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
        spline.use_endpoint_u, spline.order_u = not closed, 4


def _linked(name: str, data: bpy.types.ID) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj
