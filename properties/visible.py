"""What a viewport shows of Footfall."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Object

from ..api.clips import is_route, playing_clip
from ..api.shots import last_clip
from ..core.clip import Clip
from ..core.gait.cycle import Cycle
from ..core.gait.diagram import Diagram
from .session import active_rig
from .view import view_of

TAB = "Footfall"
_NARROWEST = 60  # Pixels. The bars of a narrower diagram are too small to read or drag.


def is_tab_open(context: Context) -> bool:
    space: Any = context.space_data
    if not (space and space.type == "VIEW_3D" and space.show_region_ui):
        return False
    return next(region for region in context.area.regions if region.type == "UI").active_panel_category == TAB


def shown_rig(context: Context) -> Object | None:
    """The active rig, while this viewport has its overlays on and the Footfall tab open."""
    space: Any = context.space_data
    return active_rig(context) if is_tab_open(context) and space.overlay.show_overlays else None


def shown_route(rig: Object) -> Clip | None:
    """The last bake, if it is a route and is the clip that plays."""
    clip, name = last_clip(rig), playing_clip(rig)
    return clip if clip and clip.plan.trace and name and is_route(rig, name) else None


def uncovered_span(context: Context) -> tuple[float, float]:
    """Return the left and right edge, in pixels, of the viewport between the toolbar and the sidebar."""
    overlaps = context.preferences.system.use_region_overlap
    covered = {each.type: each.width * overlaps for each in context.area.regions}
    return covered["TOOLS"], context.region.width - covered["UI"]


def shown_diagram(context: Context) -> tuple[Diagram, Cycle] | None:
    rig = shown_rig(context) if context.scene.footfall.show_diagram else None
    cycle = view_of(rig).cycle if rig else None
    if cycle is None:
        return None
    left, right = uncovered_span(context)
    diagram = Diagram.fitted(len(cycle.phases), left, right, context.region.height, context.preferences.system.ui_scale)
    return (diagram, cycle) if diagram.width > _NARROWEST else None
