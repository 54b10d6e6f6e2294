"""The legs that were found, and the corrections of every part of the anatomy."""

from __future__ import annotations

from typing import Any

from bpy.types import Context

from ..core.rig.anatomy.model import Chain
from ..operators.anatomy import PARTS
from ..properties.anatomy import BODY, LEG
from ..properties.session import active_rig
from ..properties.tables import active_row
from ..properties.view import View, view_of
from .colours import leg_colour
from .widgets import RigPanel, RowList, draw_fields, draw_list, draw_text

RARE_OF_LEG = ("girdle", "sole_offset")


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


class FOOTFALL_PT_legs(RigPanel):
    bl_label = "Legs"
    bl_parent_id = "FOOTFALL_PT_walk"

    def draw_header_preset(self, context: Context) -> None:
        rig: Any = active_rig(context)
        if anatomy := view_of(rig).anatomy:
            self.layout.label(text=f"{len(anatomy.legs)} found ")

    def draw_rig(self, context: Context, rig: Any, view: Any) -> None:
        buttons = draw_list(self.layout, FOOTFALL_UL_legs.__name__, "legs", len(view.anatomy.legs), most=4)
        buttons.operator("footfall.add_leg", text="", icon="ADD")
        buttons.operator("footfall.remove_leg", text="", icon="REMOVE")
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator("footfall.toggle_leg", text="Toggle Foot", icon="BONE_DATA")
        grid.operator("footfall.flip_knee", icon="ARROW_LEFTRIGHT")
        grid.operator("footfall.turn_forward", icon="LOOP_BACK")
        grid.operator("footfall.detect_legs", icon="VIEWZOOM")


class FOOTFALL_PT_anatomy(RigPanel):
    bl_label = "Anatomy"
    bl_parent_id = FOOTFALL_PT_legs.__name__

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout: Any = self.layout
        anatomy: Any = view.anatomy
        index = active_row("legs", len(anatomy.legs))
        box = layout.box()
        row = box.row()
        row.label(text=f"Leg {anatomy.legs[index].name}", translate=False)
        _button(row, "select_part", "legs", index, text="Select", icon="RESTRICT_SELECT_OFF")
        draw_text(box, ", ".join(anatomy.legs[index].bones))
        draw_fields(box, rig, LEG, [name for name in LEG.specs if name not in RARE_OF_LEG])
        draw_fields(layout, rig, BODY)

        column = layout.column(align=True)
        for part, label, _ in PARTS:
            found = getattr(anatomy, part)
            if part in ("spine", "neck"):
                _draw_chain(column, label, part, 0, found)
                continue
            for index, each in enumerate(found):
                _draw_chain(column, f"{label} {getattr(each, 'side', '')}", part, index, getattr(each, "bones", each))
        row = layout.row(align=True)
        for part, label, _ in PARTS[2:]:
            _button(row, "assign_part", part, -1, text=label, icon="ADD")


def draw_doubts(layout: Any, view: View) -> None:
    """Draw each doubt with its other reading."""
    for number, doubt in enumerate(view.anatomy.doubts if view.anatomy else (), 1):
        box = layout.box()
        draw_text(box, doubt.taken, "QUESTION")
        row = box.row(align=True)
        for text, keep in ((doubt.other, False), ("Keep", True)):
            button = row.operator("footfall.settle_doubt", text=text)
            button.number, button.keep = number, keep


def _draw_chain(layout: Any, label: str, part: str, index: int, bones: Chain) -> None:
    split = layout.split(factor=0.26, align=True)
    split.label(text=label)
    row = split.row(align=True)
    picker = row.row(align=True)
    picker.enabled = bool(bones)
    text = f"{bones[0]}  ({len(bones)})" if bones else "None"
    _button(picker, "select_part", part, index, text=text, translate=False)
    _button(row, "assign_part", part, index, text="", icon="EYEDROPPER")
    if bones:
        _button(row, "remove_part", part, index, text="", icon="X")


def _button(layout: Any, operator: str, part: str, index: int, **look: Any) -> None:
    button = layout.operator(f"footfall.{operator}", **look)
    button.part, button.index = part, index


CLASSES = (FOOTFALL_UL_legs, FOOTFALL_PT_legs, FOOTFALL_PT_anatomy)
