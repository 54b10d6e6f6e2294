"""The switches of the live preview and the overlays."""

from __future__ import annotations

from typing import Any

from bpy.types import Context

from ..properties.view import View
from .widgets import RigPanel, labelled


class FOOTFALL_PT_display(RigPanel):
    bl_label = "Preview and Overlays"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        sidebar = context.scene.footfall
        labelled(self.layout, "Live").prop(sidebar, "live", text="")
        column = self.layout.column(align=True)
        for name in ("play_after_bake", "show_diagram", "show_legs", "show_steps", "show_states", "show_probes"):
            column.prop(sidebar, name)
