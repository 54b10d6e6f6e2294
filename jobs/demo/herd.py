"""The demonstration's herd: robots find the gate in a wall, squeeze through it, and spread out on the hills beyond."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.math import Array
from ...scene.generated.creature import material
from ...scene.stored_settings import store_values
from ..bake.goals import go_to
from ..rig.creatures import add_creature
from ..shot.herds import add_herd

VIEW = (1.0, -0.75, 0.62)  # The direction from the herd to a camera, which sees over the wall.
# All in metres.
_FIELD = ((-16, 12), (-24, 12))  # From side to side, and from end to end.
_CELL = 0.4  # Between the field's vertices.
_WALL = -7.0  # Where it crosses the field.
_GATE = (-0.9, 2.5)  # From one side of it to the other.
_GOAL = (-0.5, -13.5, 0.0)


class Pasture(NamedTuple):
    rigs: list[Object]
    terrain: bpy.types.Collection


def build_herd(count: int = 9) -> Pasture:
    """Set the herd up in the open scene, with its way found, ready to bake."""
    terrain = bpy.data.collections.new("Pasture")
    bpy.context.scene.collection.children.link(terrain)
    x, y = np.meshgrid(*(np.arange(low, high + _CELL / 2, _CELL) for low, high in _FIELD), indexing="ij")
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1) + np.array([0, x.shape[1], x.shape[1] + 1, 1])
    field = bpy.data.meshes.new("Field")
    field.from_pydata(np.column_stack([x.ravel(), y.ravel(), _height(x, y).ravel()]).tolist(), [], corners.tolist())
    field.shade_smooth()
    field.materials.append(material("Footfall Grass", (0.2, 0.3, 0.13)))
    terrain.objects.link(bpy.data.objects.new("Field", field))
    for left, right in ((_FIELD[0][0], _GATE[0]), (_GATE[1], _FIELD[0][1])):
        bpy.ops.mesh.primitive_cube_add(size=1)
        wall: Any = bpy.context.object
        wall.name, mesh = "Wall", wall.data
        mesh.transform(Matrix.LocRotScale(((left + right) / 2, _WALL, 0.2), None, (right - left, 0.4, 1.6)))
        mesh.materials.append(material("Footfall Course", (0.45, 0.42, 0.36)))
        wall.users_collection[0].objects.unlink(wall)
        terrain.objects.link(wall)
    bpy.context.scene.collection.objects.link(goal := bpy.data.objects.new("Goal", None))
    goal.location = _GOAL
    leader = add_creature(4, name="Robot")
    store_values(leader, terrain=terrain, speed=1.5)
    rigs = add_herd(leader, count, seed=1)
    go_to(rigs, goal)
    return Pasture(rigs, terrain)


def _height(x: Array, y: Array) -> Array:
    """The hills are level along the wall, and where the leader stands."""
    return np.asarray(0.45 * np.sin(y * np.pi / _WALL) * np.cos(x / 3))
