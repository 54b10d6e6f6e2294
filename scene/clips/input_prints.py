"""What a route keeps of each of its inputs, to notice that Blender no longer evaluates it the same.

Ground that stands still is known by its evaluated surface. What changes with the frame cannot be evaluated while the
sidebar draws, and neither can what is hidden, so those are known by their recipe: all that Blender reads to make them.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array
from ..keys.played import animated_paths
from ..ownership.dependencies import Aspect, Input, changing
from ..ownership.movers import carriers_of
from ..shot.curves import SPEED, is_curve
from ..shot.footprints import is_footprint
from ..shot.marks import clip_of, marks_of
from ..state import revealed
from ..terrain.ground import Source, members_of, points_of, shown_meshes
from .recipes import Clock, Recipe, recipe_of

SURFACES = ("terrain", "no_step")
_SHAPED = ("MESH", "CURVE", "CURVES", "SURFACE", "FONT", "META")
_MOVED = 1e-3  # Leg lengths, summed over all vertices. A smaller change cannot show in a walk. Tuned.
_ROUNDING = 1e-6  # Share of a coordinate that single precision loses in some arithmetic.
_MANY_INSTANCES = 2_000  # More instances take too long to go through after each edit. Tuned.
_ROWS_AT_ONCE = 100_000  # Vertices that are summed at one time, so that a huge mesh needs little more memory.


@dataclass(frozen=True)
class Reading:
    """One input of a rig's route."""

    key: str
    source: Source
    armature: Object
    deck: Object | None  # its motion does not count, as the clip rides on it
    clock: Clock

    def members(self) -> set[Object]:
        """Return its objects, without the creature's own."""
        if self.key not in SURFACES and isinstance(self.source, Object):
            return {self.source}
        shaped = (obj for obj in members_of(self.source) if obj.type in _SHAPED or obj.instance_type != "NONE")
        others = (obj for obj in shaped if not (obj.find_armature() == self.armature or is_footprint(obj)))
        return {obj for obj in others if self.armature not in carriers_of([obj])}

    def record(self) -> dict[str, Any]:
        still, moving = self._parted()
        with revealed(still):
            surface = _surface(still)
        return {
            "blender": bpy.app.version[:2],
            "moving": self._recipe(moving),
            "still": self._recipe(still),
            "surface": surface,
        }

    def matches(self, then: dict[str, Any], leg_length: float) -> bool:
        is_same_release = tuple(then["blender"]) == bpy.app.version[:2]

        def is_as(name: str, objects: set[Object]) -> bool:
            (content, settings), now = then[name], self._recipe(objects)
            comparable = is_same_release and None not in (settings, now.settings)
            return content == now.content and (settings == now.settings or not comparable)

        still, moving = self._parted()
        if not is_as("moving", moving):
            return False
        if not all(obj.visible_get() for obj in still):
            return is_as("still", still)
        if then["surface"]["instances"] > _MANY_INSTANCES and is_same_release and is_as("still", still):
            return True
        surface = _surface(still)
        old, new = np.array(then["surface"]["moments"]), np.array(surface["moments"])
        if (old[3, 3], then["surface"]["corners"]) != (new[3, 3], surface["corners"]):
            return False
        count = max(old[3, 3], 1)
        radius = max(float(np.sqrt(np.trace(old[:3, :3]) / count)), leg_length)
        change = max(np.abs(new - old)[:3, 3].max(), np.abs(new - old)[:3, :3].max() / (2 * radius))
        # Rounding errors mostly cancel out. Where they may have added up, the recipe decides.
        mostly, at_worst = _MOVED * leg_length + _ROUNDING * radius * np.array([np.sqrt(count), count])
        return bool(change <= mostly or (change <= at_worst and is_as("still", still)))

    def _parted(self) -> tuple[set[Object], set[Object]]:
        """Return the objects that are known by their surface, and the others."""
        members = self.members()
        moving = changing(members, also=[self.armature]) if self.key in SURFACES else members
        return members - moving, moving

    def _recipe(self, objects: set[Object]) -> Recipe:
        is_path = self.key == "path" and isinstance(self.source, Object) and self.source in objects
        marks = marks_of(self.source) if is_path and isinstance(self.source, Object) else []
        wanted = [
            Input(
                obj,
                Aspect.SHAPE if self.key in SURFACES else Aspect.LINE if is_path and is_curve(obj) else Aspect.PLACE,
            )
            for obj in objects
        ]
        stop = [*(Input(self.armature, aspect) for aspect in Aspect), Input(self.deck, Aspect.PLACE)]
        recipe = recipe_of([*wanted, *(Input(mark, Aspect.PLACE) for mark in marks)], stop, self.clock)
        extra = sum(mark_print(mark, self.clock) for mark in marks) + (_speed_print(self.source) if is_path else 0)
        return recipe._replace(content=recipe.content + extra)


def path_print(path: Object) -> int:
    """Return a number that changes with a path and its marks."""
    marks, clock = marks_of(path), (1.0, 0.0)
    recipe = recipe_of([Input(path, Aspect.LINE), *(Input(mark, Aspect.PLACE) for mark in marks)], (), clock)
    return hash((recipe, _speed_print(path), *(mark_print(mark, clock) for mark in marks)))


def mark_print(mark: Any, clock: tuple[float, ...]) -> int:
    frame = round(mark.get("frame", 0) * clock[0] + clock[1]) if mark.get("timed") else None
    height = [mark["jump_height"]] if mark.get("jump_height") else []  # Without one, a stored print still holds.
    clip, file = clip_of(mark) or ("", "")
    played = [getattr(clip, "name", clip), file, mark.get("upper_body")] if clip or file else []
    return zlib.crc32(repr((frame, mark.get("wait"), mark.get("faces"), *height, *played)).encode())


def _speed_print(path: Any) -> int:
    is_fixed = isinstance(path.get(SPEED), int | float) and f'["{SPEED}"]' not in animated_paths(path)
    return zlib.crc32(repr(float(path[SPEED])).encode()) if is_fixed else 0


def _surface(objects: set[Object]) -> dict[str, Any]:
    """Return sums over the evaluated vertices in world space, which neither their order nor their grouping changes.

    The moments (4, 4) are the sum of the outer product of each (x, y, z, 1) with itself.
    """
    meshes: dict[int, tuple[Array, int, list[Array]]] = {}
    for mesh, matrix in _evaluated(objects):
        if (key := mesh.as_pointer()) not in meshes:
            meshes[key] = _moments(points_of(mesh)), len(mesh.loops), []
        meshes[key][2].append(matrix)
    moments, corners, instances = np.zeros((4, 4)), 0, 0
    for own, count, matrices in meshes.values():
        placed = np.array(matrices, float)
        moments += (placed @ own @ placed.swapaxes(1, 2)).sum(0)
        corners, instances = corners + count * len(placed), instances + len(placed)
    return {"moments": np.nan_to_num(moments).tolist(), "corners": corners, "instances": instances}


def _evaluated(objects: set[Object]) -> Iterator[tuple[Any, Array]]:
    """Only an object that may have instances needs a search through all of the scene's."""
    if not objects:
        return
    graph = bpy.context.evaluated_depsgraph_get()
    plain = {
        obj
        for obj in objects
        if (obj.type, obj.mode, obj.instance_type) == ("MESH", "OBJECT", "NONE")
        and not any(each.type == "NODES" for each in obj.modifiers)
    }
    shown: Any
    for shown in (obj.evaluated_get(graph) for obj in plain):
        if len(shown.data.polygons):
            yield shown.data, np.array(shown.matrix_world)
    for mesh, matrix, _ in shown_meshes(objects - plain, graph) if objects - plain else ():
        if len(mesh.polygons):
            yield mesh, matrix


def _moments(points: Array) -> Array:
    moments = np.zeros((4, 4))
    for first in range(0, len(points), _ROWS_AT_ONCE):
        rows = np.ones((4, len(some := points[first : first + _ROWS_AT_ONCE])))
        rows[:3] = some.T
        moments += rows @ rows.T
    return moments
