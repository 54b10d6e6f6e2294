"""What a viewport shows of Footfall."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Object

from ..core.gait.cycle import Cycle
from ..core.gait.diagram import Diagram
from .session import active_rig
from .view import view_of

TAB = "Footfall"
_NARROWEST = 60


def shown_rig(context: Context) -> Object | None:
    """The active rig, while this viewport has its overlays on and the Footfall tab open."""
    space: Any = context.space_data
    if not (space and space.type == "VIEW_3D" and space.show_region_ui and space.overlay.show_overlays):
        return None
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    return active_rig(context) if sidebar.active_panel_category == TAB else None


def shown_diagram(context: Context) -> tuple[Diagram, Cycle] | None:
    rig = shown_rig(context) if context.scene.footfall.show_diagram else None
    cycle = view_of(rig).cycle if rig else None
    if cycle is None:
        return None
    system, region = context.preferences.system, context.region
    covered = {each.type: each.width * system.use_region_overlap for each in context.area.regions}
    right = region.width - covered["UI"]
    diagram = Diagram.fitted(len(cycle.phases), covered["TOOLS"], right, region.height, system.ui_scale)
    return (diagram, cycle) if diagram.width > _NARROWEST else None
