"""Dragging a bar of the footfall diagram."""

from __future__ import annotations

from typing import Any

from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..api.stored import store_section
from ..core.errors import FootfallError
from ..properties.preview import after_edit
from ..properties.session import active_rig
from ..properties.tables import PER_LEG, set_active_row, store_per_leg
from ..properties.view import fresh_view, view_of
from ..properties.visible import shown_diagram
from .base import EditOperator, Outcome

_SNAP = 1 / 24  # Share of a cycle. Halves, thirds, quarters, sixths and eighths all fall on it.


class FOOTFALL_OT_retime_leg(EditOperator):
    """Drag a bar to change when that foot lands, or its end to change how long it stays down"""

    bl_idname = "footfall.retime_leg"
    bl_label = "Retime Leg"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    leg: StringProperty(name="Leg", options={"SKIP_SAVE"})
    phase: FloatProperty(name="Phase", description="In degrees of the cycle", options={"SKIP_SAVE"})
    duty_factor: FloatProperty(name="Duty Factor", options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        view = fresh_view(rig)
        names = [leg.name for leg in view.anatomy.legs] if view.anatomy else []
        if self.leg not in names:
            raise FootfallError(view.problem or f"There is no leg '{self.leg}'. The legs are {', '.join(names)}.")
        if self.properties.is_property_set("duty_factor"):
            store_per_leg(rig, "leg_duty_factors", self.leg, round(self.duty_factor, 4))
        if self.properties.is_property_set("phase"):
            store_per_leg(rig, "leg_phases", self.leg, round(self.phase, 2) % 360)

    def invoke(self, context: Context, event: Event) -> Outcome:
        shown = shown_diagram(context)
        if shown is None:
            return {"CANCELLED"}
        diagram, cycle = shown
        x, y = event.mouse_x, event.mouse_y
        if event.value == "CLICK_DRAG":  # Some keymaps start a gizmo only after the mouse has moved.
            x, y = event.mouse_prev_press_x, event.mouse_prev_press_y
        grabbed = diagram.grab(x - context.region.x, y - context.region.y, cycle.phases, cycle.duties)
        if grabbed is None or event.value == "RELEASE":
            return {"CANCELLED"}
        row, self._by_end = grabbed
        rig: Any = active_rig(context)
        self._rig = rig
        view: Any = view_of(self._rig)
        self._before, self.leg = view.values, view.anatomy.legs[row].name
        self._share = float((cycle.duties if self._by_end else cycle.phases)[row])
        self._x, self._width = x, diagram.width
        set_active_row("legs", row)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "MOUSEMOVE" and event.mouse_x != self._x:
            self._share += (event.mouse_x - self._x) / self._width * (0.1 if event.shift else 1)
            self._x = event.mouse_x
            self._follow(context, round(self._share / _SNAP) * _SNAP if event.ctrl else self._share)
        elif event.type in ("ESC", "RIGHTMOUSE"):
            store_section(self._rig, "settings", self._before)
            after_edit(self._rig)
            context.area.header_text_set(None)
            return {"CANCELLED"}
        elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
            context.area.header_text_set(None)
            context.area.tag_redraw()
            return {"CANCELLED" if view_of(self._rig).values == self._before else "FINISHED"}
        return {"RUNNING_MODAL"}

    def _follow(self, context: Context, share: float) -> None:
        if self._by_end:
            limits = PER_LEG["leg_duty_factors"]
            name, value = "leg_duty_factors", round(min(max(share, limits.low), limits.high), 3)
            text = f"down for {value:.0%} of the cycle"
        else:
            name, value = "leg_phases", round(share * 360 - self._before.get("phase_offset", 0), 1) % 360
            text = f"lands at {value:.0f}°"
        store_per_leg(self._rig, name, self.leg, value)
        after_edit(self._rig)
        context.area.header_text_set(f"Leg {self.leg} {text}.   Ctrl snaps, Shift drags slowly, Esc cancels")


CLASSES = (FOOTFALL_OT_retime_leg,)
