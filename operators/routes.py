"""Footprints and keyed speed."""

from __future__ import annotations

from bpy.props import BoolProperty
from bpy.types import Context, Object

from ..api import clear_footprints, key_speed, pin_footprints, show_footprints
from ..api.shots import SPEED, has_footprints, is_curve, is_footprint, last_clip
from ..api.stored import route_inputs
from ..properties.view import view_of
from .base import RigOperator


class FOOTFALL_OT_show_footprints(RigOperator):
    """Add an object for each footstep. Move, turn or pin one and bake again to keep the edit"""

    bl_idname = "footfall.show_footprints"
    bl_label = "Edit Footprints"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        clip = last_clip(rig)
        return "" if clip and clip.plan.trace else "Bake with a path or a terrain first"

    def run(self, context: Context, rig: Object) -> None:
        self.tell(f"Added {len(show_footprints(rig))} footprints. Move some and bake again")


class FOOTFALL_OT_clear_footprints(RigOperator):
    """Delete the footprint objects, and with them every edit"""

    bl_idname = "footfall.clear_footprints"
    bl_label = "Clear Footprints"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if has_footprints(rig) else "There are no footprint objects"

    def run(self, context: Context, rig: Object) -> None:
        was_active = is_footprint(context.view_layer.objects.active)
        clear_footprints(rig)
        if was_active:
            context.view_layer.objects.active = rig


class FOOTFALL_OT_pin_footprints(RigOperator):
    """Pin the selected footprints so that later bakes keep them, or unpin them so that Footfall places them"""

    bl_idname = "footfall.pin_footprints"
    bl_label = "Pin Footprints"

    pinned: BoolProperty(name="Pinned", default=True, options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if any(map(is_footprint, context.view_layer.objects.selected)) else "Select footprints first"

    def run(self, context: Context, rig: Object) -> None:
        pin_footprints(context.view_layer.objects.selected, self.pinned)


class FOOTFALL_OT_key_speed(RigOperator):
    """Key the speed along the curve on this frame. Change it and key it again on other frames; 0 is a stop"""

    bl_idname = "footfall.key_speed"
    bl_label = "Key Speed"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        path = route_inputs(rig).get("path")
        return "" if path and is_curve(path) else "Choose a curve as the path first"

    def run(self, context: Context, rig: Object) -> None:
        path, cycle = route_inputs(rig)["path"], view_of(rig).cycle
        key_speed(path, path.get(SPEED, cycle.speed if cycle else 1.0))


CLASSES = (FOOTFALL_OT_show_footprints, FOOTFALL_OT_clear_footprints, FOOTFALL_OT_pin_footprints, FOOTFALL_OT_key_speed)
