"""A path from points on the ground, as the user draws one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import SettingError
from ..core.math import Array, length
from ..core.math.curves import arc_lengths, at, index_of
from ..scene.course import add_path
from ..scene.rig import require_armature
from ..scene.stored_settings import route_inputs, store_values
from .examples import character_of

_DRAWN = "footfall_drawn"
_KNOT_SPACING, _SHORTEST = 1.5, 0.25  # leg lengths. Tuned: few enough knots to edit, and no tremor of the hand
_MOST_KNOTS = 200


def draw_path(armature: Object, points: Iterable[Sequence[float]], ground: Iterable[Object] = ()) -> Object:
    """Make a smooth curve from where the rig stands through these world points, and choose it as the rig's path.

    A path that was drawn before is reshaped, and keeps its marks, unless another rig walks it too.
    `ground` becomes the terrain if the rig has none.
    """
    require_armature(armature)
    character, inputs = character_of(armature), route_inputs(armature)
    knots = _knots(character.origin, points, character.leg_length)
    path: Any = add_path(f"{armature.name} Path", knots, "BEZIER")
    before: Any = inputs.get("path")
    if before is not None and before.get(_DRAWN) and not before.library and not _is_shared(before, armature):
        path.data.transform(before.matrix_world.inverted_safe())
        old, before.data = before.data, path.data
        bpy.data.batch_remove([path, *[old] * (not old.users)])
        path = before
    path[_DRAWN], path.show_in_front = True, True
    store_values(armature, path=path, **({} if "terrain" in inputs else _terrain(armature, set(ground))))
    return path


def _is_shared(path: Object, armature: Object) -> bool:
    others = (each for each in bpy.data.objects if each.type == "ARMATURE" and each != armature)
    return any(route_inputs(each).get("path") == path for each in others)


def _knots(start: Array, points: Iterable[Sequence[float]], size: float) -> Array:
    try:
        stroke = np.array([*points], float).reshape(-1, 3)
    except (TypeError, ValueError) as error:
        raise SettingError("'points' must be places in the world, each three numbers.") from error
    if not np.isfinite(stroke).all() or length(stroke - start).max(initial=0) < _SHORTEST * size:
        raise SettingError("The path goes nowhere. Drag over the ground from the creature to where it should walk.")
    # A stroke that begins on the creature would first send it back to that spot.
    away = np.maximum.accumulate(length(stroke - start) >= _SHORTEST * size)
    stroke = np.vstack([start, stroke[away]])
    along = arc_lengths(stroke)
    count = int(np.clip(round(along[-1] / (_KNOT_SPACING * size)), 1, _MOST_KNOTS)) + 1
    return at(stroke, index_of(along, np.linspace(0, along[-1], count)))


def _terrain(armature: Object, ground: set[Object]) -> dict[str, Any]:
    if len(ground) < 2:
        return {"terrain": next(iter(ground), None)}
    collection = bpy.data.collections.new(f"{armature.name} Terrain")
    for each in ground:
        collection.objects.link(each)
    return {"terrain": collection}
