"""Add > Armature > Footfall Creature."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import FloatVectorProperty
from bpy.types import Context, Event, Operator
from mathutils import Vector

from .. import api
from ..core.creature import CreatureSettings
from ..core.errors import FootfallError
from ..properties.derive import operator_properties, operator_values
from .base import Outcome

_ROOM = 1.5  # World units that a creature of size 1 needs on each side, so that its legs are in view.
_LANDSCAPE = 12.0  # World units at size 1. A wider mesh is taken for ground, so the creature is not moved off it.


class FOOTFALL_OT_add_creature(Operator):
    """Add a rigged, skinned robot with any number of legs"""

    bl_idname = "footfall.add_creature"
    bl_label = "Footfall Creature"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        **operator_properties(CreatureSettings),
        "location": FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"}),
    }

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Switch to Object mode to add a creature")
        return context.mode == "OBJECT"

    def invoke(self, context: Context, event: Event) -> Outcome:
        properties: Any = self.properties
        if not properties.is_property_set("location"):
            properties.location = _free_spot(context, properties.size)
        return self.execute(context)

    def execute(self, context: Context) -> Outcome:
        try:
            rig = api.add_creature(**operator_values(CreatureSettings, self))
        except FootfallError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        rig.location = self.properties.location
        context.view_layer.update()
        return {"FINISHED"}


def _free_spot(context: Context, size: float) -> Vector:
    """The 3D cursor, or beside it if the creature would be hidden there, as it would inside the default cube."""
    spot, boxes = context.scene.cursor.location.copy(), []
    for obj in context.visible_objects or ():
        if obj.type == "MESH" and max(obj.dimensions[:]) < _LANDSCAPE * size:
            corners = [obj.matrix_world @ Vector(corner) for corner in obj.bound_box]
            boxes.append([(min(axis), max(axis)) for axis in zip(*corners)])
    for (left, right), (near, far), (bottom, top) in sorted(boxes):
        overlaps = left <= spot.x + 0.5 * size and spot.x - 0.5 * size <= right and near <= spot.y <= far
        if overlaps and bottom < spot.z + size and top > spot.z + 0.3 * size:
            spot.x = right + _ROOM * size
    return spot


def draw_in_add_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(FOOTFALL_OT_add_creature.bl_idname, icon="OUTLINER_OB_ARMATURE")


CLASSES = (FOOTFALL_OT_add_creature,)
