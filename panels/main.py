"""The panel that is always open: legs, gait, pace, Bake and Export."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bpy.types import Context, Menu, Object, Panel, UILayout

from ..api.presets import SHIPPED, user_folder
from ..operators.baking import selected_rigs
from ..properties.preview import signature
from ..properties.session import Report, active_rig, memory_of, stale_clips
from ..properties.tables import WALK
from ..properties.view import View, view_of
from .anatomy import draw_corrections
from .colours import leg_colour
from .widgets import RowList, SidebarPanel, draw_fields, draw_list, draw_quality, draw_text, in_groups


class FOOTFALL_UL_legs(RowList):
    def draw_row(self, layout: Any, rig: Any, view: View, index: int) -> None:
        anatomy = view.anatomy
        if anatomy and index < len(anatomy.legs):
            leg = anatomy.legs[index]
            split = layout.split(factor=0.3, align=True)
            row = split.row(align=True)
            row.template_node_socket(color=leg_colour(index))
            row.label(text=leg.name, translate=False)
            split.label(text=f"{leg.bones[0]}  ({len(leg.bones)})", translate=False)


class FOOTFALL_PT_presets(Panel):
    """Blender's usual preset menu."""

    bl_label = "Walk Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        self.layout.emboss = "PULLDOWN_MENU"
        self.layout.operator_context = "EXEC_DEFAULT"
        self.layout.operator("footfall.reset_settings", text="Default")
        self.layout.separator()
        menu: dict[str, Any] = {
            "operator": "footfall.apply_preset",
            "filter_ext": lambda suffix: suffix.lower() == ".json",
        }
        path_menu: Any = Menu.path_menu
        path_menu(self, [str(SHIPPED)], **menu)
        own = user_folder()
        path_menu(
            self,
            [str(own if own.is_dir() else SHIPPED)],
            filter_path=lambda _: own.is_dir(),
            display_name=lambda file: Path(file).stem.replace("_", " "),
            add_operator="footfall.save_preset",
            **menu,
        )


class FOOTFALL_PT_main(SidebarPanel):
    bl_label = "Walk"

    def draw_header_preset(self, context: Context) -> None:
        if active_rig(context):
            self.layout.emboss = "NONE"
            self.layout.popover(FOOTFALL_PT_presets.__name__, icon="PRESET", text="Presets")

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, active_rig(context)
        if rig is None:
            draw_text(layout, "Select an armature, or start with a creature.")
            row = layout.row()
            row.scale_y = 1.5
            row.operator("footfall.add_creature", text="Add Creature", icon="OUTLINER_OB_ARMATURE")
            return
        view = view_of(rig)
        if rig != context.active_object:
            layout.label(text=rig.name, icon="OUTLINER_OB_ARMATURE", translate=False)
        layout.enabled = memory_of(rig).progress is None
        if not view.readable:
            draw_text(layout.box(), view.problem, "ERROR", alert=True)
            layout.operator("footfall.reset_settings")
            return
        _draw_legs(layout, rig, view)
        if view.anatomy:
            draw_fields(layout, rig, WALK, in_groups(WALK, "main"))
        _draw_buttons(layout, context, rig, view)
        _draw_outcome(layout, rig, view)


def _draw_legs(layout: UILayout, rig: Object, view: View) -> None:
    count = len(view.anatomy.legs) if view.anatomy else 0
    row = layout.row()
    row.label(text=f"{count or 'No'} leg{'s' * (count != 1)}", icon="ARMATURE_DATA")
    row.operator("footfall.detect_legs")
    if not count:
        layout.operator("footfall.toggle_leg", text="Add Leg of Selected Foot", icon="BONE_DATA")
        layout.operator("footfall.add_leg", text="Add Leg from Selection", icon="ADD")
        layout.operator("footfall.use_current_pose", icon="POSE_HLT")
        return
    buttons = draw_list(layout, FOOTFALL_UL_legs.__name__, "legs", count, most=4)
    buttons.operator("footfall.add_leg", text="", icon="ADD")
    buttons.operator("footfall.remove_leg", text="", icon="REMOVE")
    draw_corrections(layout, view)


def _draw_buttons(layout: UILayout, context: Context, rig: Object, view: View) -> None:
    progress = memory_of(rig).progress
    row = layout.row(align=True)
    row.scale_y = 1.5
    if progress is not None:
        row.progress(factor=progress, text=f"Baking: {progress:.0%}. Esc cancels")
        return
    row.operator("footfall.bake", icon="PLAY")
    row.operator("footfall.export", icon="EXPORT")
    if (count := len(selected_rigs(context))) > 1:
        split = layout.split(factor=0.62, align=True)
        button: Any = split.operator("footfall.bake_selected", text=f"Bake {count} Rigs", icon="COMMUNITY")
        button.seed = context.scene.footfall.crowd_seed
        split.prop(context.scene.footfall, "crowd_seed")


def _draw_outcome(layout: UILayout, rig: Object, view: View) -> None:
    memory = memory_of(rig)
    if problem := memory.refusal or view.problem:
        draw_text(layout.box(), problem, "ERROR", alert=True)
    for warning in stale_clips(rig):
        draw_text(layout.box(), warning, "FILE_REFRESH", alert=True)
    if memory.report:
        _draw_report(layout.box(), memory.report, memory.baked != signature(rig))
    for note in view.anatomy.notes if view.anatomy else ():
        is_doubt = view.anatomy and any(note == doubt.taken for doubt in view.anatomy.doubts)
        if not is_doubt and (not memory.report or note not in memory.report.warnings):
            draw_text(layout.box(), note, "INFO")


def _draw_report(layout: UILayout, report: Report, is_stale: bool) -> None:
    column = layout.column(align=True)
    column.label(text=report.title, icon="ERROR" if report.warnings else "CHECKMARK", translate=False)
    draw_quality(column, report.quality, report.poor)
    for warning in report.warnings[:6]:
        draw_text(layout, warning, "DOT")
    if len(report.warnings) > 6:
        draw_text(layout, f"The Info editor has {len(report.warnings) - 6} more.", "DOT")
    if report.obstructed:
        layout.operator("footfall.bake_clean_copy", icon="DUPLICATE")
    if is_stale:
        draw_text(layout, "Settings have changed. Bake again to see them.", "FILE_REFRESH")
    elif not report.checked:
        draw_text(layout, "This is a preview. Bake to check it on the rig itself.", "FILE_REFRESH")


CLASSES = (FOOTFALL_UL_legs, FOOTFALL_PT_presets, FOOTFALL_PT_main)
