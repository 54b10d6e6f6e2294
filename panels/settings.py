"""The closed panels of settings. Each shows whole groups, so a new setting appears by itself."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context

from ..api.footprints import has_footprints
from ..core.settings.style import STYLES
from ..properties.tables import LEG_TIMING, OSCILLATOR, SPRING, WALK, RecordTable, active_row
from ..properties.view import View
from ..scene.curves import SPEED
from ..scene.stored_settings import COLLECTION, PREFIX, is_deleted
from .widgets import RigPanel, RowList, draw_fields, draw_list, draw_text, in_groups

_PLACED = {"main", "timing", "travel", "style", "character", "layers", "route", "reactive", "output", *STYLES}
_PLACED |= {"carriage", "shot", "look"}
# Settings that only some gaits read.
_GAITS_OF = {
    "lead": ("auto", "canter", "gallop", "rotary-gallop"),
    "wave_count": ("metachronal",),
    "wave_direction": ("metachronal",),
}
_MOTION_OF = {"turn_angle": "turn", "jump_height": "jump", "jump_distance": "jump", "gravity": "jump"}
_MOTION_OF |= {"jump_part": "jump", "from_clip": "transition", "to_clip": "transition"}


class FOOTFALL_PT_timing(RigPanel):
    bl_label = "Timing"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        legs = view.anatomy.legs if view.anatomy else ()
        gait = WALK.shown(view, "gait")
        gait = "metachronal" if gait == "walk" and len(legs) > 8 else gait
        unread = [name for name, gaits in _GAITS_OF.items() if gait not in gaits]
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "timing", without=unread))
        box = self.layout.box()
        box.label(text=f"Leg {legs[active_row('legs', len(legs))].name} alone")
        draw_fields(box, rig, LEG_TIMING)
        box.operator("footfall.reset_leg_timing")


class FOOTFALL_PT_style(RigPanel):
    bl_label = "Style and Character"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "style", WALK.shown(view, "style")))
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "character"))


class FOOTFALL_PT_carriage(RigPanel):
    bl_label = "Carriage"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        self.layout.prop_search(context.scene.footfall.walk, "posture", bpy.data, "actions")
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "carriage", without=["posture"]))


class _BoneList(RowList):
    setting: str
    icon: str

    def draw_row(self, layout: Any, rig: Any, view: View, index: int) -> None:
        rows = view.values.get(self.setting, ())
        if index < len(rows):
            layout.label(text=rows[index].get("bone", ""), icon=self.icon, translate=False)


class FOOTFALL_UL_oscillators(_BoneList):
    setting, icon = "oscillators", "FORCE_HARMONIC"


class FOOTFALL_UL_springs(_BoneList):
    setting, icon = "springs", "MOD_CLOTH"


class FOOTFALL_PT_layers(RigPanel):
    bl_label = "Body Layers"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "layers"))
        _draw_records(self.layout, rig, view, SPRING, FOOTFALL_UL_springs)
        _draw_records(self.layout, rig, view, OSCILLATOR, FOOTFALL_UL_oscillators)


def _draw_records(layout: Any, rig: Any, view: View, table: RecordTable, listing: type[_BoneList]) -> None:
    rows = view.values.get(table.setting, ())
    if not rows:
        layout.operator(f"footfall.add_{table.key}", icon=listing.icon)
        return
    buttons = draw_list(layout, listing.__name__, table.setting, len(rows))
    buttons.operator(f"footfall.add_{table.key}", text="", icon="ADD")
    buttons.operator(f"footfall.remove_{table.key}", text="", icon="REMOVE")
    draw_fields(layout, rig, table)


class FOOTFALL_PT_route(RigPanel):
    bl_label = "Path and Terrain"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout, path = self.layout, rig.footfall_path
        _draw_input(layout, rig, "path")
        if path and SPEED in path:
            row = layout.row(align=True)
            row.prop(path, f'["{SPEED}"]', text="Keyed Speed")
            row.operator("footfall.key_speed", text="", icon="KEY_HLT")
        elif path and path.type == "CURVE":
            layout.operator("footfall.key_speed", icon="KEY_HLT")
        for name in ("terrain", "no_step", "face_target"):
            _draw_input(layout, rig, name)
        jumps = WALK.shown(view, "jump")
        draw_fields(layout, rig, WALK, in_groups(WALK, "route", without=() if jumps else ("longest_jump",)))
        if WALK.shown(view, "stepping") == "reactive":
            draw_fields(layout, rig, WALK, in_groups(WALK, "reactive"))
        if not has_footprints(rig):
            layout.operator("footfall.show_footprints", icon="MOD_DYNAMICPAINT")
            return
        row = layout.row(align=True)
        row.operator("footfall.pin_footprints", text="Pin", icon="PINNED")
        row.operator("footfall.pin_footprints", text="Unpin", icon="UNPINNED").pinned = False
        row.operator("footfall.clear_footprints", text="Clear", icon="X")


class FOOTFALL_PT_clip(RigPanel):
    bl_label = "Clip"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        unused = [name for name, motion in _MOTION_OF.items() if WALK.shown(view, "motion") != motion]
        unread = () if WALK.shown(view, "reduce_keys") else ("key_tolerance", "key_poses")
        draw_fields(self.layout, rig, WALK, ["name", *in_groups(WALK, "travel", without=unused)])
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "output", without=("name", *unread)))
        draw_fields(self.layout, rig, WALK, [name for name, spec in WALK.specs.items() if spec.group not in _PLACED])


class FOOTFALL_PT_display(RigPanel):
    bl_label = "Preview and Overlays"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        sidebar = context.scene.footfall
        self.layout.prop(sidebar, "live")
        column = self.layout.column(align=True)
        column.use_property_split = False
        for name in ("play_after_bake", "show_diagram", "show_legs", "show_steps", "show_states", "show_probes"):
            column.prop(sidebar, name)


def _draw_input(layout: Any, rig: Any, name: str) -> None:
    """An object field, with a collection field under it while both are empty."""
    column, key = layout.column(align=True), PREFIX + name
    single, many = getattr(rig, key), getattr(rig, key + COLLECTION, None)
    if not many:
        column.prop(rig, key)
    if not single and hasattr(rig, key + COLLECTION):
        column.prop(rig, key + COLLECTION, **({} if many else {"text": "or"}))
    if is_deleted(single):
        draw_text(column, f"'{single.name}' has been deleted, so it is ignored.", "ERROR")


CLASSES = (
    FOOTFALL_UL_oscillators,
    FOOTFALL_UL_springs,
    FOOTFALL_PT_timing,
    FOOTFALL_PT_style,
    FOOTFALL_PT_carriage,
    FOOTFALL_PT_layers,
    FOOTFALL_PT_route,
    FOOTFALL_PT_clip,
)
