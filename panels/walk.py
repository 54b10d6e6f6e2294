"""Walk: gait and pace, with the finer settings below. Panels show whole groups, so a new setting appears by itself."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Context

from ..api.examples import last_carriage, short_name
from ..core.settings.style import STYLES
from ..properties.anatomy import LEG
from ..properties.creature import CREATURE
from ..properties.remembered import preset_label
from ..properties.session import active_rig
from ..properties.tables import LEG_TIMING, OSCILLATOR, SPRING, WALK, RecordTable, active_row
from ..properties.view import View, view_of
from .anatomy import RARE_OF_LEG, draw_doubts
from .presets import FOOTFALL_PT_presets
from .widgets import RigPanel, RowList, draw_field, draw_fields, draw_list, draw_text, in_groups, labelled

_PACE = ("speed", "stride", "cycle_time")
_RARE = ("solver", "speed_factor", "forward_speed", "gravity")
_OF_SETS = ("one_speed", "run_speed", "sprint_speed", "from_clip", "to_clip")
_PLACED = {"main", "timing", "travel", "style", "character", "carriage", "layers", "output", *STYLES}
_PLACED |= {"route", "reactive", "shot", "look", "hands", "herd"}


class FOOTFALL_PT_walk(RigPanel):
    bl_label = "Walk"
    bl_options = set()

    def draw_header_preset(self, context: Context) -> None:
        rig: Any = active_rig(context)
        self.layout.emboss = "NONE"
        self.layout.popover(FOOTFALL_PT_presets.__name__, icon="PRESET", text=preset_label(rig), translate=False)

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        draw_doubts(layout, view)
        if view.creature:
            draw_fields(layout, rig, CREATURE, ["legs"])
        draw_fields(layout, rig, WALK, ["style", "gait"])
        column = draw_fields(layout, rig, WALK, _PACE)
        labelled(column, "In Frames").prop(context.scene.footfall, "cycle_frames", text="")
        draw_fields(
            layout, rig, WALK, ["step_height", *in_groups(WALK, "main", without=("gait", "step_height", *_PACE))]
        )


class WalkPanel(RigPanel):
    bl_parent_id = FOOTFALL_PT_walk.__name__


class FOOTFALL_PT_creature(WalkPanel):
    bl_label = "Creature"

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = active_rig(context)
        return rig is not None and bool(view_of(rig).creature)

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, CREATURE, [name for name in CREATURE.specs if name != "legs"])


class FOOTFALL_PT_style(WalkPanel):
    bl_label = "Character"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        draw_fields(layout, rig, WALK, in_groups(WALK, WALK.shown(view, "style")))
        draw_fields(layout, rig, WALK, in_groups(WALK, "character"))
        is_posed = bool(view.anatomy and view.anatomy.standing)
        row = layout.row(align=True)
        row.operator("footfall.use_current_pose", icon="POSE_HLT", depress=is_posed)
        if is_posed:
            row.operator("footfall.forget_pose", text="", icon="X")
        labelled(layout, WALK.specs["posture"].label).prop_search(
            context.scene.footfall.walk, "posture", bpy.data, "actions", text=""
        )
        _draw_own_carriage(layout, rig, view)
        draw_fields(layout, rig, WALK, in_groups(WALK, "carriage", without=["posture", "own_carriage"]))


def _draw_own_carriage(layout: Any, rig: Any, view: View) -> None:
    """Name the clips that the carriage comes from. Which part each gives is known once they have been read."""
    sources = last_carriage(rig)
    if WALK.shown(view, "posture") or not (view.own_clips or sources or "own_carriage" in WALK.own(view)):
        return
    draw_fields(layout, rig, WALK, ["own_carriage"])
    if not WALK.shown(view, "own_carriage"):
        return
    if any(fitted.roles.names == view.character.skeleton.names for fitted in view.examples or () if view.character):
        draw_text(layout, "Your example has its own.", "ACTION")
    elif sources is None:
        draw_text(layout, f"From {', '.join(map(short_name, view.own_clips))}", "ACTION")
    else:
        for clip in dict.fromkeys(sources.values()):
            parts = ", ".join(part for part, name in sources.items() if name == clip)
            draw_text(layout, f"{parts.capitalize()} from {short_name(clip)}", "ACTION")
        if not sources:
            draw_text(layout, "They hold it as it rests.", "ACTION")


class FOOTFALL_PT_travel(WalkPanel):
    bl_label = "Travel"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, WALK, [*in_groups(WALK, "travel", without=(*_RARE, *_OF_SETS)), "root_motion"])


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


class FOOTFALL_PT_layers(WalkPanel):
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


class FOOTFALL_PT_timing(WalkPanel):
    bl_label = "Timing"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "timing", without=(*_PACE, *_RARE, *_OF_SETS)))
        box = _leg_box(self.layout, view)
        draw_fields(box, rig, LEG_TIMING)
        box.operator("footfall.reset_leg_timing")


class FOOTFALL_PT_clip(WalkPanel):
    bl_label = "Clip and Keys"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(self.layout, rig, WALK, in_groups(WALK, "output", without=["root_motion"]))


class FOOTFALL_PT_advanced(WalkPanel):
    bl_label = "Advanced"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        draw_fields(
            self.layout, rig, WALK, [*_RARE, *(name for name, spec in WALK.specs.items() if spec.group not in _PLACED)]
        )
        column = _leg_box(self.layout, view).column(align=True)
        for name in RARE_OF_LEG:
            draw_field(column, rig, LEG, name)
        self.layout.operator("footfall.clean_copy", icon="DUPLICATE")


def _leg_box(layout: Any, view: Any) -> Any:
    legs, box = view.anatomy.legs, layout.box()
    box.label(text=f"Leg {legs[active_row('legs', len(legs))].name} alone", translate=False)
    return box


CLASSES = (
    FOOTFALL_UL_oscillators,
    FOOTFALL_UL_springs,
    FOOTFALL_PT_style,
    FOOTFALL_PT_travel,
    FOOTFALL_PT_layers,
    FOOTFALL_PT_timing,
    FOOTFALL_PT_clip,
    FOOTFALL_PT_advanced,
)
