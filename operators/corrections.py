"""Corrections of one click: the selected foot's leg, a knee, the way forward, and detection's doubts."""

from __future__ import annotations

import math

from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Object

from .. import api
from ..api.rigs import selected_bones
from ..core.math import Z, axis_angle
from ..properties.anatomy import changing_legs, show_leg_with
from ..properties.tables import active_row
from .anatomy import needs_legs, needs_selection
from .base import EditOperator


class FOOTFALL_OT_toggle_leg(EditOperator):
    """Make the limb of each selected foot a leg. If it is a leg already, remove it from the legs"""

    bl_idname = "footfall.toggle_leg"
    bl_label = "Add or Remove Leg of Foot"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_selection(rig)

    def run(self, context: Context, rig: Object) -> None:
        bones = selected_bones(rig)
        removes = all(api.leg_of(rig, bone) for bone in bones)
        with changing_legs(rig):
            for bone in bones:
                leg = api.leg_of(rig, bone)
                if removes and leg:
                    api.remove_leg(rig, leg)
                elif not removes and not leg:
                    show_leg_with(api.add_leg_of(rig, bone), {bone})


class _LegsOperator(EditOperator):
    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_legs(rig)


class FOOTFALL_OT_flip_knee(_LegsOperator):
    """Make the knees of the selected legs point the other way. With no bone selected, flip the highlighted leg"""

    bl_idname = "footfall.flip_knee"
    bl_label = "Flip Knee"

    def run(self, context: Context, rig: Object) -> None:
        legs = api.anatomy_of(rig).legs
        chosen = {api.leg_of(rig, bone) for bone in ([] if needs_selection(rig) else selected_bones(rig))}
        for name in sorted(filter(None, chosen)) or [legs[active_row("legs", len(legs))].name]:
            api.flip_knee(rig, name)


class FOOTFALL_OT_turn_forward(_LegsOperator):
    """Change which direction Footfall takes as forward. The rig itself does not move"""

    bl_idname = "footfall.turn_forward"
    bl_label = "Turn Forward"

    angle: FloatProperty(name="Angle", description="To the left", subtype="ANGLE", default=math.pi / 2)

    def run(self, context: Context, rig: Object) -> None:
        forward = axis_angle(Z, math.radians(round(math.degrees(self.angle), 3))) @ api.anatomy_of(rig).forward
        with changing_legs(rig):
            api.face(rig, forward.round(9) + 0.0)


class FOOTFALL_OT_settle_doubt(_LegsOperator):
    """Footfall was not sure about this part of the rig. Choose which answer is right"""

    bl_idname = "footfall.settle_doubt"
    bl_label = "Settle Doubt"

    number: IntProperty(description="Which doubt, counted from 1", default=1, min=1)
    keep: BoolProperty(description="Keep Footfall's answer, instead of taking the other one")

    def run(self, context: Context, rig: Object) -> None:
        with changing_legs(rig):
            (api.keep_reading if self.keep else api.take_other_reading)(rig, self.number)


CLASSES = (FOOTFALL_OT_toggle_leg, FOOTFALL_OT_flip_knee, FOOTFALL_OT_turn_forward, FOOTFALL_OT_settle_doubt)
