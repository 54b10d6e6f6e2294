"""A path from points on the ground, as the user draws one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import SettingError
from ...core.math import Array, length
from ...core.math.curves import arc_lengths, at, index_of
from ...core.rig.character import Character
from ...scene.generated.course import add_path, reshape_path
from ...scene.ownership.blocks import is_tied_to_its_points
from ...scene.rig.reading import require_armature
from ...scene.stored_settings import route_inputs, store_values, stored_section
from ...scene.terrain.drawn import ground_along
from ...scene.terrain.ground import DRAWN, Source, members_of
from ..rig.anatomy import character_of
from ..rig.herds import values_of

_DRAWN_ON = "footfall_drawn_on"
_KNOT_SPACING = 1.5  # Leg lengths between knots. They are few enough to edit, and hide the hand's tremor. Tuned.
_SHORTEST = 0.25  # Leg lengths. A stroke that stays this close to the creature goes nowhere. Tuned.
_MOST_KNOTS = 200  # A longer path gets its knots farther apart, so that it can still be edited. Tuned.


def draw_path(armature: Object, points: Iterable[Sequence[float]], ground: Iterable[Object] = ()) -> Object:
    """Make a smooth curve from where the rig stands through these world points, and choose it as the rig's path.

    A path that was drawn before is reshaped, and keeps its marks and keys. A new one is made if another rig walks it
    too, or if its points have keys or hooks.
    The visible ground along the way becomes the terrain, unless the user has chosen one. So do the objects in `ground`,
    but for creatures and what is overhead.
    """
    require_armature(armature)
    character, inputs = character_of(armature), route_inputs(armature)
    knots = _knots(character.origin, points, character.leg_length)
    under = (
        None if has_chosen_terrain(values_of(armature)) else _ground(armature, character, inputs, knots, set(ground))
    )
    path: Any = inputs.get("path")
    if path is not None and _may_reshape(path, armature):
        reshape_path(path, knots)
    else:
        path = add_path(f"{armature.name} Path", knots, "BEZIER")
    path[DRAWN], path.show_in_front = True, True
    store_values(armature, path=path)
    if under is not None:
        store_terrain(armature, path, inputs.get("terrain"), under)
    return path


def _may_reshape(path: Any, armature: Object) -> bool:
    is_drawn = path.get(DRAWN) and path.type == "CURVE" and not (path.library or path.override_library)
    return bool(is_drawn) and not (_is_shared(path, armature) or is_tied_to_its_points(path))


def _is_shared(block: Source, armature: Object) -> bool:
    others = (each for each in bpy.data.objects if each.type == "ARMATURE" and each != armature)
    return any(block in route_inputs(each).values() for each in others)


def _knots(start: Array, points: Iterable[Sequence[float]], size: float) -> Array:
    try:
        stroke = np.array([*points], float).reshape(-1, 3)
    except (TypeError, ValueError) as error:
        raise SettingError("'points' must be places in the world, each three numbers.") from error
    if not np.isfinite(stroke).all() or length(stroke - start).max(initial=0) < _SHORTEST * size:
        raise SettingError("The path is too short. Drag over the ground from the creature to where it should walk.")
    # A stroke that begins on the creature would first send it back to that spot.
    away = np.maximum.accumulate(length(stroke - start) >= _SHORTEST * size)
    stroke = np.vstack([start, stroke[away]])
    along = arc_lengths(stroke)
    count = int(np.clip(round(along[-1] / (_KNOT_SPACING * size)), 1, _MOST_KNOTS)) + 1
    return at(stroke, index_of(along, np.linspace(0, along[-1], count)))


def has_chosen_terrain(inputs: dict[str, Any]) -> bool:
    """A drawn path remembers the object that it made the terrain, and a drawn collection the size that it had."""
    terrain = inputs.get("terrain")
    if isinstance(terrain, bpy.types.Collection):
        return bool(terrain.children) or cast(Any, terrain).get(DRAWN, -1) != len(terrain.objects)
    return terrain is not None and terrain != inputs.get("path", {}).get(_DRAWN_ON)


def _ground(
    armature: Object, character: Character, inputs: dict[str, Any], knots: Array, met: set[Object]
) -> set[Object]:
    others = {inputs.get("path", armature), *(members_of(inputs["no_step"]) if "no_step" in inputs else ())}
    return ground_along(knots, character, met, others, bool(stored_section(armature, "settings").get("climb")))


def store_terrain(armature: Object, path: Any, before: Any, ground: set[Object]) -> None:
    is_ours = isinstance(before, bpy.types.Collection) and not (before.library or _is_shared(before, armature))
    path.pop(_DRAWN_ON, None)
    if len(ground) < 2:
        store_values(armature, terrain=next(iter(ground), None))
        if ground:
            path[_DRAWN_ON] = next(iter(ground))
        if is_ours and not before.users:
            bpy.data.collections.remove(before)
        return
    # The rig is its only user, unless it has been put in the scene or to some other use.
    collection = before if is_ours and before.users == 1 else bpy.data.collections.new(f"{armature.name} Terrain")
    for each in set(collection.objects) - ground:
        collection.objects.unlink(each)
    for each in sorted(ground - set(collection.objects), key=lambda obj: obj.name):
        collection.objects.link(each)
    collection[DRAWN] = len(ground)
    store_values(armature, terrain=collection)
