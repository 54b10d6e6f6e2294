"""The panel for directing a shot: marks, the route's ends, the look, keyed settings and the polish layer."""

from __future__ import annotations

from typing import Any

from bpy.types import Context

from ..properties.tables import WALK
from ..properties.view import View
from ..scene.director import director_of, keyed_curves
from ..scene.marks import marks_of
from ..scene.ownership.polish import polish_layer
from .widgets import RigPanel, draw_fields, draw_text, in_groups


class FOOTFALL_PT_shot(RigPanel):
    bl_label = "Direct a Shot"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        layout.prop(rig, "footfall_path")
        for mark in marks_of(rig.footfall_path):
            _draw_mark(layout.box().column(align=True), mark)
        layout.operator("footfall.add_mark", icon="MARKER_HLT")
        draw_fields(layout, rig, WALK, in_groups(WALK, "shot"))

        layout.separator()
        layout.prop(rig, "footfall_look_at")
        draw_fields(layout, rig, WALK, in_groups(WALK, "look"))

        layout.separator()
        keyed = [name for name in keyed_curves(director_of(rig)) if name not in in_groups(WALK, "look")]
        layout.prop(rig, "footfall_director")
        if keyed:
            draw_fields(layout, rig, WALK, keyed)
        if keyed_curves(director_of(rig)):
            layout.operator("footfall.select_keys", icon="ACTION")
        else:
            draw_text(layout, "To key a setting, click the diamond beside it, or hover over it and press I.")

        layout.separator()
        if layer := polish_layer(rig):
            draw_text(layout, f"Your own keys go into '{layer.name}', and stay through a bake.", "NLA")
        else:
            layout.operator("footfall.add_polish_layer", icon="NLA")


def _draw_mark(layout: Any, mark: Any) -> None:
    layout.use_property_split = False
    row = layout.row(align=True)
    select = row.operator("footfall.select_mark", text=mark.name, translate=False, depress=mark.select_get())
    select.mark = row.operator("footfall.remove_mark", text="", icon="X").mark = mark.name
    _switched(layout, mark, "timed", "Arrive On").prop(mark, '["frame"]', text="Frame")
    _switched(layout, mark, "faces", "Face").prop(mark, "rotation_euler", index=2, text="")
    row = layout.split(factor=0.42, align=True)
    row.label(text="Wait")
    row.prop(mark, '["wait"]', text="")


def _switched(layout: Any, mark: Any, switch: str, label: str) -> Any:
    """Draw a checkbox, and return the place beside it, which is dimmed while it is off."""
    row = layout.split(factor=0.42, align=True)
    row.prop(mark, f'["{switch}"]', text=label)
    field = row.row(align=True)
    field.active = bool(mark.get(switch))
    return field


CLASSES = (FOOTFALL_PT_shot,)
