"""Pieces that the panels share."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterable
from typing import Any

import bpy
from bpy.types import Context, Object, Panel, UILayout, UIList

from ..core.clip import Quality
from ..core.settings.keys import KEYABLE
from ..properties.anatomy import BODY, BONE_FIELDS, LEG
from ..properties.session import active_rig
from ..properties.tables import CLIP, WALK, Table
from ..properties.view import View, view_of
from ..properties.visible import TAB
from ..scene.director import director_of, keyed_curves

_ALWAYS_SHOWN = ("slide", "sink", "overreach", "seam")  # the other figures appear when they are poor
_LETTER = 6.0  # mean width of a letter, in pixels before interface scaling


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB
    layout: Any


class RigPanel(SidebarPanel):
    """A closed panel under the main one."""

    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = active_rig(context)
        return rig is not None and view_of(rig).anatomy is not None

    def draw(self, context: Context) -> None:
        rig: Any = active_rig(context)
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.layout.enabled = rig.library is None
        self.draw_rig(context, rig, view_of(rig))

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        raise NotImplementedError


class RowList(UIList):
    """A list of the active rig's legs, clips or oscillators."""

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any = 0,
        flt_flag: Any = 0,
    ) -> None:
        rig: Any = active_rig(context)
        self.draw_row(layout, rig, view_of(rig), index)

    def draw_row(self, layout: Any, rig: Object, view: View, index: int) -> None:
        raise NotImplementedError


def draw_field(layout: UILayout, rig: Object, table: Table, name: str) -> None:
    """One setting. An automatic one is dimmed and shows what was chosen; the button beside it holds or resets it."""
    group, view, spec = getattr(bpy.context.scene.footfall, table.key), view_of(rig), table.specs[name]
    split = layout.split(factor=0.42, align=True)
    split.use_property_split = False
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text="" if spec.kind == "switch" else spec.label)
    row = split.row(align=True)
    field = row.row(align=True)
    if table is WALK and name in keyed_curves(director := director_of(rig)):
        field.prop(director, f'["{name}"]', text="")
        _key_button(row, "footfall.clear_setting_keys", name, "X")
        _key_button(row, "footfall.key_setting", name, "DECORATE_KEYFRAME")
        return
    is_set = name in table.own(view)
    is_automatic = not is_set and (table.inherited(view)[name] is None or table is CLIP)
    field.active = not is_automatic
    if table.shown(view, name) is None and spec.kind in ("number", "integer"):
        _button(field, "footfall.hold_setting", table, name, text="Automatic")
    elif spec.kind == "text" and name in (*BONE_FIELDS, "bone"):
        field.prop_search(group, name, rig.data, "bones", text="")
    else:
        field.prop(group, name, text=spec.label if spec.kind == "switch" else "")
    if table in (LEG, BODY) or spec.kind == "text":
        return
    if is_set and (table is CLIP or spec.kind in ("number", "integer")):
        _button(row, "footfall.reset_setting", table, name, text="", icon="LOOP_BACK")
    elif is_automatic and table is not CLIP:
        _button(row, "footfall.hold_setting", table, name, text="", icon="UNLOCKED")
    if table is WALK and name in KEYABLE:
        _key_button(row, "footfall.key_setting", name, "DECORATE_ANIMATE")


def draw_fields(layout: UILayout, rig: Object, table: Table, names: Iterable[str] | None = None) -> None:
    column = layout.column(align=True)
    for name in table.specs if names is None else names:
        draw_field(column, rig, table, name)


def in_groups(table: Table, *groups: str, without: Collection[str] = ()) -> list[str]:
    return [name for name, spec in table.specs.items() if spec.group in groups and name not in without]


def draw_list(layout: UILayout, kind: str, rows: str, count: int, most: int = 6) -> UILayout:
    """A list of `count` rows. Returns the column beside it, for its buttons."""
    lists = bpy.context.window_manager.footfall
    blanks = getattr(lists, rows)
    while len(blanks) != count:
        blanks.add() if len(blanks) < count else blanks.remove(len(blanks) - 1)
    if getattr(lists, f"active_{rows}") >= count > 0:
        setattr(lists, f"active_{rows}", count - 1)
    row = layout.row()
    row.template_list(kind, "", lists, rows, lists, f"active_{rows}", rows=min(max(count, 2), most), maxrows=most)
    return row.column(align=True)


def draw_text(layout: UILayout, text: str, icon: Any = "NONE", alert: bool = False) -> None:
    """A paragraph. Blender's labels do not wrap."""
    scale = bpy.context.preferences.system.ui_scale or 1.0
    width = bpy.context.region.width / scale if bpy.context.region else 280
    column = layout.column(align=True)
    column.scale_y, column.alert = 0.8, alert
    for number, line in enumerate(
        textwrap.wrap(text, max(int((width - (68 if icon == "NONE" else 92)) / _LETTER), 12))
    ):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1")


def _key_button(layout: Any, operator: str, name: str, icon: str) -> None:
    layout.operator(operator, text="", icon=icon).setting = name


def draw_quality(layout: UILayout, quality: Quality, poor: Collection[str]) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.scale_y = 0.85
    for name, value in vars(quality).items():
        if name in _ALWAYS_SHOWN or name in poor:
            cell = grid.row()
            cell.alert = name in poor
            cell.label(text=f"Flip {value:.0f}°" if name == "flip" else f"{name.title()} {value:.1f}%")


def _button(layout: UILayout, operator: str, table: Table, name: str, **look: Any) -> None:
    button: Any = layout.operator(operator, **look)
    button.table, button.setting = table.key, name
