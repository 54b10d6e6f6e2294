"""Export to a Game: the set of clips and the export."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bpy.types import Context

from ..api.clips import own_clips, shown_action
from ..core.settings.full_set import full_set
from ..core.settings.sets import DEFAULT_SET
from ..properties.remembered import export_path
from ..properties.session import memory_of
from ..properties.tables import CLIP, EXPORT, WALK, export_fields
from ..properties.view import View
from .widgets import RigPanel, RowList, draw_field, draw_fields, draw_list, draw_text, in_groups

_FIRST = ("name", "motion", "direction", "turn_rate", "gait", "speed", "stride", "cycle_time", "step_height")
_OF_THE_SET = ("run_speed", "sprint_speed")
_FIRST_OF_EXPORT = ("engine", "engine_setup")


class FOOTFALL_UL_clips(RowList):
    def draw_row(self, layout: Any, rig: Any, view: View, index: int) -> None:
        clips = view.clips
        if index < len(clips):
            name = clips[index]["name"]
            layout.label(text=name, translate=False)
            if action := own_clips(rig).get(name):
                icon = "RADIOBUT_ON" if action == shown_action(rig) else "PLAY"
                layout.operator("footfall.play_clip", text="", icon=icon, emboss=False).name = name


class FOOTFALL_PT_game(RigPanel):
    bl_label = "Export to a Game"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        row, names = layout.row(align=True), [clip["name"] for clip in view.clips]
        legs = len(view.anatomy.legs) if view.anatomy else 0
        for text, clips in (("Standard Set", DEFAULT_SET), ("Full Set", full_set(legs))):
            is_chosen = names == [clip["name"] for clip in clips]
            row.operator("footfall.reset_set", text=text, depress=is_chosen).full = clips is not DEFAULT_SET
        buttons = draw_list(layout, FOOTFALL_UL_clips.__name__, "clips", len(view.clips), most=5)
        buttons.operator_menu_enum("footfall.add_clip", "kind", text="", icon="ADD")
        buttons.operator("footfall.remove_clip", text="", icon="REMOVE")
        column = layout.column(align=True)
        for name in ("speed", *_OF_THE_SET):
            draw_field(column, rig, WALK, name, keyable=False)  # A set ignores keys.
        draw_fields(layout, rig, WALK, ["root_motion", "one_speed"])
        draw_fields(layout, rig, EXPORT, _FIRST_OF_EXPORT)
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("footfall.bake_set", icon="ACTION")
        row.operator("footfall.export", icon="EXPORT")
        if path := export_path(rig):
            box = layout.box()
            box.label(text=f"Wrote {Path(path).name}", icon="CHECKMARK", translate=False)
            for note in memory_of(rig).import_notes:
                draw_text(box, note, "DOT")


class FOOTFALL_PT_set(RigPanel):
    bl_label = "Chosen Clip"
    bl_parent_id = FOOTFALL_PT_game.__name__

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, CLIP, _FIRST)
        header, body = self.layout.panel("footfall_clip_more", default_closed=True)
        header.label(text="More for This Clip")
        if body:
            for groups in (
                ("main", "timing", "travel"),
                ("style", CLIP.shown(view, "style")),
                ("character",),
                ("layers", "output"),
            ):
                draw_fields(body, rig, CLIP, in_groups(CLIP, *groups, without=(*_FIRST, *_OF_THE_SET)))


class FOOTFALL_PT_export(RigPanel):
    bl_label = "Export Options"
    bl_parent_id = FOOTFALL_PT_game.__name__

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, EXPORT, [name for name in export_fields(view) if name not in _FIRST_OF_EXPORT])


CLASSES = (FOOTFALL_UL_clips, FOOTFALL_PT_game, FOOTFALL_PT_set, FOOTFALL_PT_export)
