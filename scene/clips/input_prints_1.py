"""Format 1 of a route's prints of its inputs, for the clips that were baked with it. It must give the same numbers."""

from __future__ import annotations

import zlib
from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array
from ..keys.fcurves import fcurves_of
from ..keys.layers import played_actions
from ..keys.records import bone_of
from ..ownership.movers import carriers_of
from ..shot.curves import SPEED
from ..shot.footprints import is_footprint
from ..shot.marks import marks_of
from ..state import AT_REST, read_array
from ..terrain.ground import Source, members_of
from .input_prints import mark_print

_SHAPED = ("MESH", "CURVE", "CURVES", "SURFACE", "FONT", "META")
_TRANSFORMS = (*AT_REST, "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")


def source_print(source: Source, armature: Object, deck: Object | None, key: str, clock: tuple[float, ...]) -> int:
    """Return a number that changes with the shape, placing or animation of the objects, but not with the frame."""
    if key in ("parent or constraint target", "path", "face_target", "look_at", "director") and isinstance(
        source, Object
    ):
        members, shaped = [source], [source] if source.type in ("CURVE", "CURVES") else []
    else:
        members = [obj for obj in members_of(source) if armature not in carriers_of([obj])]
        members = [obj for obj in members if obj.type in _SHAPED or obj.instance_type != "NONE"]
        members = shaped = [obj for obj in members if not (obj.find_armature() == armature or is_footprint(obj))]
    marks = marks_of(source) if key == "path" and isinstance(source, Object) else []
    prints = [_object_print(obj, clock) for obj in carriers_of([*members, *marks], deck)]
    return sum(prints) + sum(map(_shape_print, shaped)) + sum(mark_print(mark, clock) for mark in marks)


def _object_print(obj: Any, clock: tuple[float, ...]) -> int:
    curves, driven = _animation_of(obj)
    parts = [obj.matrix_parent_inverse, *(getattr(obj, name) for name in _TRANSFORMS if name not in driven)]
    for keys in (read_array(each.keyframe_points, "co", 2) for each in curves if not bone_of(each.data_path)):
        parts += [np.round(keys[:, 0] * clock[0] + clock[1], 1) + 0.0, keys[:, 1]]  # Adding 0 turns -0 into 0.
    if isinstance(speed := obj.get(SPEED), int | float) and f'["{SPEED}"]' not in driven:
        parts.append(speed)
    return _digest(parts)


def _shape_print(obj: Any) -> int:
    driven = _animation_of(obj)[1]
    return _digest([*_shape_of(obj.data), *(_numbers_of(each, driven) for each in obj.modifiers if each.show_viewport)])


def _animation_of(obj: Object) -> tuple[list[bpy.types.FCurve], set[str]]:
    """Return the curves that the object plays, and every path that they or a driver decide."""
    curves = [fcurve for action in played_actions(obj) for fcurve in fcurves_of(action, obj)]
    return curves, {each.data_path for each in (*curves, *(obj.animation_data.drivers if obj.animation_data else ()))}


def _digest(parts: list[Any]) -> int:
    return zlib.crc32(b"".join(np.array(part, np.float32).tobytes() for part in parts))


def _shape_of(data: Any) -> list[Array]:
    if isinstance(data, bpy.types.Curve):
        knots = [(spline.bezier_points, name) for spline in data.splines for name in ("co", "handle_left")]
        points = [read_array(spline.points, "co", 4) for spline in data.splines]
        closed = np.array([spline.use_cyclic_u for spline in data.splines])
        return [*points, *(read_array(each, name, 3) for each, name in knots), closed]
    if isinstance(data, bpy.types.Mesh):  # In Edit mode its attributes are empty, but its vertices are as they were.
        return [read_array(data.vertices, "co", 3), np.array(len(data.polygons))]
    return [read_array(data.points, "position", 3)] if isinstance(data, bpy.types.Curves) else []


def _numbers_of(modifier: Any, driven: Collection[str]) -> list[float]:
    """Return the numbers that are not at their defaults, which keeps the list the same in other versions of Blender."""
    items = [item for item in modifier.bl_rna.properties if item.type in ("FLOAT", "INT") and not item.is_readonly]
    free = [item for item in items if not item.is_array and modifier.path_from_id(item.identifier) not in driven]
    return sorted(value for item in free if (value := getattr(modifier, item.identifier)) != item.default)
