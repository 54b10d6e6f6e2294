"""Pieces that the panels share."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Context, Object, Panel, UILayout, UIList

from ..api.shots import director_of, keyed_settings
from ..core.clip import Quality
from ..core.settings.keys import KEYABLE
from ..properties.anatomy import BODY, BONE_FIELDS, LEG
from ..properties.applicable import applies
from ..properties.session import active_rig, memory_of
from ..properties.tables import CLIP, WALK, Table
from ..properties.view import View, view_of
from ..properties.visible import TAB

_ALWAYS_SHOWN = ("slide", "sink", "overreach")  # The other figures appear only when they are poor.
_LETTER = 5.8  # Pixels before interface scaling. This is the mean width of a letter in Blender's font.
_ICON = 24  # Pixels that an icon takes from a line.
_MARGINS = 68  # Pixels of the sidebar that its tabs and the borders of panels and boxes take.
_USUAL_WIDTH = 280  # Pixels. The sidebar is this wide at first, so it stands in where there is no region.
_WIDEST = 320  # Pixels. A popover is drawn with the sidebar's region, so text must not be wider than a popover.
_FEWEST_LETTERS = 12  # Letters in a line, so that a very narrow sidebar does not break every word.
_LINE_HEIGHT = 0.8  # Share of a row's height, so that lines read as one paragraph.
_LABEL_SHARE = 0.4  # Share of a row's width that a label takes, as in Blender's own panels.


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB
    layout: Any


class RigPanel(SidebarPanel):
    """A panel for a rig whose legs are known."""

    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = active_rig(context)
        return rig is not None and view_of(rig).anatomy is not None

    def draw(self, context: Context) -> None:
        rig: Any = active_rig(context)
        self.layout.enabled = rig.library is None and memory_of(rig).progress is None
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


def labelled(layout: UILayout, label: str) -> Any:
    """Draw a label, and return the row beside it."""
    split = layout.split(factor=_LABEL_SHARE, align=True)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def draw_field(layout: UILayout, rig: Object, table: Table, name: str, keyable: bool = True) -> None:
    """One setting. An automatic one shows what was chosen, and editing it takes it over."""
    group, view, spec = getattr(bpy.context.scene.footfall, table.key), view_of(rig), table.specs[name]
    row = field = labelled(layout, "" if spec.kind == "switch" else spec.label)
    if keyable and table is WALK and name in keyed_settings(director := director_of(rig)):
        field.prop(director, f'["{name}"]', text="")
        _key_button(row, "footfall.clear_setting_keys", name, "X")
        _key_button(row, "footfall.key_setting", name, "DECORATE_KEYFRAME")
        return
    is_set = name in table.own(view)
    is_automatic = not is_set and (table.inherited(view)[name] is None or table is CLIP)
    if table.shown(view, name) is None and spec.kind in ("number", "integer"):
        _button(field, "footfall.hold_setting", table, name, text="Automatic")
        is_automatic = False  # That button is enough.
    elif spec.kind == "text" and name in (*BONE_FIELDS, "bone"):
        field.prop_search(group, name, rig.data, "bones", text="")
    else:
        field.prop(group, name, text=spec.label if spec.kind == "switch" else "")
    if table in (LEG, BODY) or spec.kind == "text":
        return
    if is_set and (table is CLIP or spec.kind in ("number", "integer")):
        _button(row, "footfall.reset_setting", table, name, text="", icon="LOOP_BACK")
    elif is_automatic and table is not CLIP:
        _button(row, "footfall.hold_setting", table, name, text="", icon="EVENT_A")
    if keyable and table is WALK and name in KEYABLE:
        _key_button(row, "footfall.key_setting", name, "DECORATE_ANIMATE")


def draw_fields(layout: UILayout, rig: Object, table: Table, names: Iterable[str] | None = None) -> UILayout:
    """Draw those of the settings that apply, and return their column."""
    column, view = layout.column(align=True), view_of(rig)
    for name in table.specs if names is None else names:
        if applies(table, view, name):
            draw_field(column, rig, table, name)
    return column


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


def wrapped(text: str, icon: str = "NONE", most_lines: int | None = None) -> list[str]:
    """Break a text to the sidebar's width. Blender's labels do not wrap."""
    scale = bpy.context.preferences.system.ui_scale or 1.0
    width = bpy.context.region.width / scale if bpy.context.region else _USUAL_WIDTH
    room = min(width, _WIDEST) - _MARGINS - _ICON * (icon != "NONE")
    return textwrap.wrap(text, max(int(room / _LETTER), _FEWEST_LETTERS), max_lines=most_lines, placeholder="...")


def draw_text(layout: UILayout, text: str, icon: Any = "NONE", alert: bool = False) -> None:
    for column, line, shown in _paragraph(layout, wrapped(text, icon), icon, alert):
        column.label(text=line, icon=shown)


def draw_warning(
    layout: UILayout, text: str, icon: str = "ERROR", alert: bool = False, lines: Sequence[str] = ()
) -> None:
    """Draw a paragraph that goes to its frame when it is clicked."""
    for column, line, shown in _paragraph(layout, lines or wrapped(text, icon), icon, alert):
        row = column.row()
        row.alignment = "LEFT"
        row.operator("footfall.show_frame", text=line or " ", icon=shown, emboss=False, translate=False).warning = text


def _paragraph(layout: UILayout, lines: Sequence[str], icon: str, alert: bool) -> Iterator[tuple[Any, str, Any]]:
    column = layout.column(align=True)
    column.scale_y, column.alert = _LINE_HEIGHT, alert
    for number, line in enumerate(lines):
        yield column, line, icon if number == 0 or icon == "NONE" else "BLANK1"


def _key_button(layout: Any, operator: str, name: str, icon: str) -> None:
    layout.operator(operator, text="", icon=icon).setting = name


def draw_quality(layout: UILayout, quality: Quality, poor: Collection[str], loops: bool) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.scale_y = 0.85
    for name, value in vars(quality).items():
        if name in _ALWAYS_SHOWN or name in poor or (name == "seam" and loops):
            cell = grid.row()
            cell.alert = name in poor
            cell.label(text=f"Flip {value:.0f}°" if name == "flip" else f"{name.title()} {value:.1f}%")


def _button(layout: UILayout, operator: str, table: Table, name: str, **look: Any) -> None:
    button: Any = layout.operator(operator, **look)
    button.table, button.setting = table.key, name
