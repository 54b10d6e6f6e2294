"""The panel in which every part of the anatomy can be corrected."""

from __future__ import annotations

from typing import Any

from bpy.types import Context

from ..core.rig.anatomy.model import Chain
from ..operators.anatomy import PARTS
from ..properties.anatomy import BODY, LEG
from ..properties.tables import active_row
from ..properties.view import View
from .widgets import RigPanel, draw_fields, draw_text


class FOOTFALL_PT_anatomy(RigPanel):
    bl_label = "Anatomy"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout: Any = self.layout
        anatomy: Any = view.anatomy
        index = active_row("legs", len(anatomy.legs))
        box = layout.box()
        row = box.row()
        row.label(text=f"Leg {anatomy.legs[index].name}", translate=False)
        _button(row, "select_part", "legs", index, text="Select", icon="RESTRICT_SELECT_OFF")
        draw_text(box, ", ".join(anatomy.legs[index].bones))
        draw_fields(box, rig, LEG)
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

        row = layout.row(align=True)
        row.operator("footfall.use_current_pose", icon="POSE_HLT", depress=bool(anatomy.standing))
        if anatomy.standing:
            row.operator("footfall.forget_pose", text="", icon="X")
        layout.operator("footfall.clean_copy", icon="DUPLICATE")


def draw_corrections(layout: Any, view: View) -> None:
    """Draw the corrections of one click, and each doubt with its other reading."""
    row = layout.row(align=True)
    row.operator("footfall.toggle_leg", text="Foot", icon="BONE_DATA")
    row.operator("footfall.flip_knee", text="Knee", icon="ARROW_LEFTRIGHT")
    row.operator("footfall.turn_forward", text="Turn", icon="LOOP_BACK")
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


CLASSES = (FOOTFALL_PT_anatomy,)
