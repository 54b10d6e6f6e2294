"""Use My Clip: the examples to walk by, and Check and Fix Feet for any clip."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from bpy.types import Context, UILayout

from ..api import ClipCheck
from ..api.clips import shown_action
from ..api.examples import short_name
from ..api.stored import Choice, stored_choice
from ..properties.session import memory_of
from ..properties.tables import WALK
from ..properties.view import View
from .widgets import RigPanel, draw_fields, draw_quality, draw_text, draw_warning


class FOOTFALL_PT_examples(RigPanel):
    bl_label = "Use My Clip"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout, choice = self.layout, stored_choice(rig)
        if choice:
            draw_fields(layout, rig, WALK, ["style"])
            _draw_choice(layout.box(), choice, view)
        else:
            draw_text(layout, "Add a walk that you like, and Bake plays it at any speed and on any ground.")
        row = layout.row(align=True)
        row.operator("footfall.add_example", icon="ADD")
        row.operator("footfall.example_file", text="From File", icon="FILE_FOLDER")
        row = layout.row(align=True)
        frames = f"{choice.frames[0]:g} to {choice.frames[1]:g}" if choice.frames else "All Frames"
        row.operator("footfall.example_frames", text=frames, icon="PREVIEW_RANGE")
        row.operator("footfall.save_style", icon="PRESET_NEW")

        column, action = layout.column(align=True), shown_action(rig)
        column.label(text="Measure a clip, or plant its feet:")
        name = short_name(action.name) if action else "Choose a Clip"
        column.operator("footfall.pick_clip", text=name, icon="ACTION", translate=not action)
        row = column.row(align=True)
        row.operator("footfall.check_clip", icon="VIEWZOOM")
        row.operator("footfall.fix_clip", icon="MOD_DYNAMICPAINT")
        if found := memory_of(rig).check:
            _draw_check(layout.box(), found)


def _draw_choice(layout: UILayout, choice: Choice, view: View) -> None:
    column = layout.column(align=True)
    kinds: dict[str, str] = {}
    for example in view.examples or ():  # A jump, a start, a stop or a turn comes after its clip's cycle.
        kinds[example.name] = example.gait.title()
    for file in choice.files:
        _draw_row(
            column, PurePath(file).name, "" if choice.clips else kinds.pop(PurePath(file).stem, ""), "FILE"
        ).file = file
    names = [action.name for action in choice.actions] or choice.clips
    if not names and view.examples is None and not choice.files[0].lower().endswith((".json", ".bvh")):
        draw_text(column, "If it has several clips, choose with Add Clip.", "INFO")
    gaits = list(kinds.values())
    for place, name in enumerate(names):
        _draw_row(column, short_name(name), gaits[place] if len(gaits) == len(names) else "", "ACTION").index = place
    for name, kind in kinds.items() if not names and len(kinds) > 1 else ():
        _draw_name(column.row(align=True), name, kind, "ACTION")


def _draw_row(layout: UILayout, name: str, kind: str, icon: Any) -> Any:
    """Returns the properties of its button, which removes it."""
    _draw_name(row := layout.row(align=True), name, kind, icon)
    return row.operator("footfall.remove_example", text="", icon="X", emboss=False)


def _draw_name(row: UILayout, name: str, kind: str, icon: Any) -> None:
    row.label(text=name, icon=icon, translate=False)
    if kind:
        note = row.row()
        note.alignment, note.active = "RIGHT", False
        note.label(text=kind)


def _draw_check(layout: UILayout, found: ClipCheck) -> None:
    column = layout.column(align=True)
    column.label(text=short_name(found.name), icon="ERROR" if found.warnings else "CHECKMARK", translate=False)
    cycle = f"Cycle on frames {found.cycle[0]:g} to {found.cycle[1]:g}" if found.cycle else "No cycle"
    way = f", {abs(found.direction):.0f}° {'left' if found.direction > 0 else 'right'}" * (abs(found.direction) > 0.5)
    draw_text(column, f"{(found.gait or 'steps').title()} at {found.speed:.3g} units a second{way}. {cycle}.")
    draw_quality(column, found.quality, found.poor, loops=bool(found.cycle))
    for warning in found.warnings:
        draw_warning(layout, warning)


CLASSES = (FOOTFALL_PT_examples,)
