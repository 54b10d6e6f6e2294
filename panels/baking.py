"""Bake, and what came of it. The top panel keeps its height, so that a report moves nothing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bpy.types import Context, Object, UILayout

from ..api import herd_of
from ..operators.baking import selected_rigs
from ..properties.preview import signature, stays_sketched
from ..properties.session import active_rig, memory_of, stale_clips
from ..properties.view import View, view_of
from ..properties.visible import is_tab_open
from .widgets import SidebarPanel, draw_quality, draw_text, draw_warning, wrapped

_STATUS_LINES = 2  # Lines of text. The number is fixed, so that the panels below never move.


@dataclass(frozen=True)
class Message:
    text: str
    icon: str
    alert: bool = False


def messages(rig: Object, view: View) -> list[Message]:
    """Return all that there is to say of the rig and its last bake, the most pressing first."""
    memory, found = memory_of(rig), []
    report = memory.report
    if problem := memory.refusal or view.problem:
        found.append(Message(problem, "CANCEL", alert=True))
    found += [Message(each, "FILE_REFRESH", alert=True) for each in stale_clips(rig)]
    if report and memory.baked != signature(rig):
        found.append(Message("Settings have changed. Bake again to see them.", "FILE_REFRESH"))
    warnings = report.warnings if report else ()
    found += [Message(each, "ERROR") for each in warnings]
    if stays_sketched(rig):
        found.append(Message("This is a preview. Bake to check it on the rig itself.", "INFO"))
    if view.anatomy:
        told = {*warnings, *(doubt.taken for doubt in view.anatomy.doubts)}
        found += [Message(note, "INFO") for note in view.anatomy.notes if note not in told]
    return found


class FOOTFALL_PT_main(SidebarPanel):
    bl_label = "Footfall"

    def draw_header_preset(self, context: Context) -> None:
        if rig := active_rig(context):
            self.layout.label(text=rig.name + " ", icon="OUTLINER_OB_ARMATURE", translate=False)

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, active_rig(context)
        if rig is None:
            draw_text(layout, "Select an armature, or start with a creature.")
            row = layout.row()
            row.scale_y = 1.5
            row.operator("footfall.add_creature", text="Add Creature", icon="OUTLINER_OB_ARMATURE")
            return
        view = view_of(rig)
        if view.anatomy is None:
            _draw_way_out(layout, view)
            return
        _draw_buttons(layout, context, rig)
        _draw_status(layout.box().column(align=True), rig, view)


def _draw_way_out(layout: UILayout, view: View) -> None:
    draw_text(layout.box(), view.problem, "ERROR", alert=True)
    if not view.readable:
        layout.operator("footfall.reset_settings")
        return
    layout.operator("footfall.toggle_leg", text="Add Leg of Selected Foot", icon="BONE_DATA")
    layout.operator("footfall.add_leg", text="Add Leg from Selection", icon="ADD")
    layout.operator("footfall.use_current_pose", icon="POSE_HLT")
    layout.operator("footfall.detect_legs", icon="VIEWZOOM")


def _draw_buttons(layout: UILayout, context: Context, rig: Object) -> None:
    progress = memory_of(rig).progress
    row = layout.row(align=True)
    row.scale_y = 1.5
    if progress is not None:
        row.progress(factor=progress, text=f"{memory_of(rig).doing or 'Baking'}: {progress:.0%}. Esc cancels")
    else:
        row.operator("footfall.bake", icon="PLAY")
        row.operator("footfall.export", icon="EXPORT")
    layout = layout.column()
    layout.enabled = progress is None
    if (count := len(selected_rigs(context))) > 1:
        split = layout.split(factor=0.62, align=True)
        button: Any = split.operator("footfall.bake_selected", text=f"Bake {count} Rigs", icon="COMMUNITY")
        button.seed = context.scene.footfall.crowd_seed
        split.prop(context.scene.footfall, "crowd_seed")
    elif len(herd_of(rig)) > 1:
        layout.operator("footfall.bake_herd", icon="COMMUNITY")


def _draw_status(layout: Any, rig: Object, view: View) -> None:
    """Draw the clip's name, which opens the whole report, and the start of the first message."""
    report, said = memory_of(rig).report, messages(rig, view)
    count = len(report.warnings) if report else 0
    title = report.title if report else "Report"
    icon = "ERROR" if count else "CHECKMARK" if report else "INFO"
    layout.popover(FOOTFALL_PT_report.__name__, text=title + f"  ({count})" * bool(count), icon=icon, translate=False)
    quiet = "No warnings." if report else "Bake makes the clip and plays it."
    first = said[0] if said else Message(quiet, "NONE")
    lines = wrapped(first.text, first.icon, _STATUS_LINES)
    draw_warning(layout, first.text, first.icon, first.alert, lines + [""] * (_STATUS_LINES - len(lines)))


class FOOTFALL_PT_report(SidebarPanel):
    """The last bake's figures and every warning"""

    bl_label = "Report"
    bl_options = {"DEFAULT_CLOSED"}
    bl_ui_units_x = 13

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_rig(context) is not None

    def draw(self, context: Context) -> None:
        rig: Any = active_rig(context)
        layout, report, said = self.layout, memory_of(rig).report, messages(rig, view_of(rig))
        if report:
            layout.label(text=report.title, translate=False)
            draw_text(layout, "The worst moment, in percent of a leg's length:")
            draw_quality(layout, report.quality, report.poor, report.loops)
        elif not said:
            draw_text(layout, "Nothing has been baked since the file was opened.")
        for message in said:
            draw_warning(layout, message.text, message.icon, message.alert)
        if report and report.obstructed:
            layout.operator("footfall.bake_clean_copy", icon="DUPLICATE")


def draw_in_tool_header(header: Any, context: Context) -> None:
    """Keep Bake in sight, however far the sidebar is scrolled."""
    if is_tab_open(context) and active_rig(context):
        header.layout.operator("footfall.bake", icon="PLAY")
