"""Draw Path: drag over the ground, and the creature walks there."""

from __future__ import annotations

from typing import Any, cast

import bpy
from bpy.props import CollectionProperty, FloatVectorProperty
from bpy.types import Context, Event, Object, PropertyGroup
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from .. import api
from ..properties.pickers import is_scenery
from ..properties.session import active_rig, memory_of, redraw
from ..properties.view import view_of
from .baking import NAVIGATION
from .base import Outcome, RigOperator

_MOST_LAYERS = 32  # Surfaces that a ray may pass through, such as the creature's own, before it gives up.
_NUDGE = 1e-3  # Leg lengths that a ray skips past such a surface, so that it does not hit it again.
_FARTHEST = 500  # Leg lengths. Near the horizon one pixel is a long way, so farther points are ignored.


class StrokePoint(PropertyGroup):
    location: FloatVectorProperty(subtype="XYZ")


class StrokeOperator(RigOperator):
    """Collects the places on the ground that the mouse passes while its button is down."""

    hint = ""

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if view_of(rig).character else view_of(rig).problem

    def finish(self, context: Context, stroke: tuple[tuple[float, ...], ...]) -> Outcome:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Outcome:
        if context.area is None or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, f"{self.bl_label} works in the 3D Viewport")
            return {"CANCELLED"}
        rig: Any = active_rig(context)
        self._memory = memory_of(rig)
        self._region = next(region for region in context.area.regions if region.type == "WINDOW")
        self._ground: set[Object] = set()
        self._dragging = False
        context.window.cursor_modal_set("PAINT_BRUSH")
        context.area.header_text_set(self.hint)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        # The rig is looked up on each event, since an undo or a deletion in another window may have freed it.
        rig = active_rig(context)
        if event.type in ("ESC", "RIGHTMOUSE") or rig is None or memory_of(rig) is not self._memory:
            self.cancel(context)
            return {"CANCELLED"}
        is_click = event.type == "LEFTMOUSE"
        if is_click and event.value == "RELEASE" and self._dragging:
            stroke = self._memory.stroke
            self.cancel(context)
            return self.finish(context, stroke)
        self._dragging |= is_click and event.value == "PRESS"
        if self._dragging and (is_click or event.type == "MOUSEMOVE"):
            self._extend(context, rig, (event.mouse_x - self._region.x, event.mouse_y - self._region.y))
        return {"PASS_THROUGH" if event.type in NAVIGATION else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._memory.stroke = ()
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)
        redraw()

    def _extend(self, context: Context, rig: Object, pixel: tuple[int, int]) -> None:
        view: Any = self._region, self._region.data, pixel
        origin, way = view3d_utils.region_2d_to_origin_3d(*view), view3d_utils.region_2d_to_vector_3d(*view)
        point, ground = ground_under(context, rig, origin, way)
        if point is not None:
            self._memory.stroke += (point[:],)
            self._ground |= {ground} if ground else set()
            redraw()


class FOOTFALL_OT_draw_path(StrokeOperator):
    """Drag over the ground, and the creature walks there"""

    bl_idname = "footfall.draw_path"
    bl_label = "Draw Path"
    bl_options = {"UNDO"}
    hint = "Drag over the ground from the creature to where it should walk, or click a place.   Esc cancels"

    stroke: CollectionProperty(type=StrokePoint, options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        api.draw_path(rig, [each.location for each in self.stroke], getattr(self, "_ground", ()))

    def finish(self, context: Context, stroke: tuple[tuple[float, ...], ...]) -> Outcome:
        for point in stroke:
            self.stroke.add().location = point
        outcome, operators, rig = self.execute(context), cast(Any, bpy.ops).footfall, active_rig(context)
        if "FINISHED" in outcome:
            leads = rig is not None and api.herd_of(rig)[0] == rig and len(api.herd_of(rig)) > 1
            (operators.preview_paths if leads else operators.bake)("INVOKE_DEFAULT", True)
        return outcome


def ground_under(context: Context, rig: Object, origin: Vector, way: Vector) -> tuple[Vector | None, Object | None]:
    """Return where a ray meets scenery, and that object. With none in its way, it meets the rig's floor."""
    character: Any = view_of(rig).character
    scene: Any = context.scene
    graph, start = context.evaluated_depsgraph_get(), origin
    for _ in range(_MOST_LAYERS):
        found, point, _, _, hit, _ = scene.ray_cast(graph, start, way)
        if not found:
            break
        if is_scenery(rig, hit.original):
            return point, hit.original
        start = point + way * _NUDGE * character.leg_length
    home = Vector((view_of(rig).move @ (*character.origin, 1))[:3])
    point = geometry.intersect_line_plane(origin, origin + way, home, Vector((0, 0, 1)))
    is_near = (
        point is not None and (point - origin).dot(way) > 0 and (point - home).length < _FARTHEST * character.leg_length
    )
    return (point if is_near else None), None


CLASSES = (StrokePoint, FOOTFALL_OT_draw_path)
