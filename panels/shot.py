"""Direct a Shot: the path and its marks, the ground, the look, hands, keyed settings and the polish layer."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from bpy.types import Context

from ..api import locked_frame
from ..api.clips import layers_put_away, polish_layer
from ..api.examples import short_name
from ..api.shots import SPEED, clip_of, director_of, has_footprints, keyed_names, keyed_settings, marks_of
from ..api.stored import COLLECTION, PREFIX, is_deleted
from ..core.settings.keys import OF_CLIPS, OF_OBJECTS
from ..properties.session import active_rig
from ..properties.tables import WALK
from ..properties.view import View, view_of
from .widgets import RigPanel, draw_fields, draw_text, in_groups, labelled

_OF_FACING = ("facing", "facing_angle")
_OF_ROUTE = ("distance", "stepping")


class FOOTFALL_PT_shot(RigPanel):
    bl_label = "Direct a Shot"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout, path = self.layout, rig.footfall_path
        if path is None:
            draw_text(layout, "Show the creature where to go. It walks there, over the ground that you see.")
        draw_way_buttons(layout)
        column = layout.column(align=True)
        labelled(column, "Goal").prop(context.scene.footfall, "goal", text="")
        if context.scene.footfall.goal:
            labelled(column, "").operator("footfall.go_there")
        column = layout.column(align=True)
        for name in ("path", "terrain"):
            _draw_input(column, rig, name)
        _draw_object(layout, rig, "look_at", "look_strength")
        for mark in (marks := marks_of(path)):
            # A click on a mark's name opens it by selecting it, which only Object mode allows.
            is_open = len(marks) == 1 or mark.select_get() or context.mode != "OBJECT"
            _draw_mark(layout.box().column(align=True), mark, is_open)
        row = layout.row(align=True)
        row.operator("footfall.add_mark", icon="MARKER_HLT")
        row.operator("footfall.key_speed", icon="KEY_HLT")
        if path and SPEED in path:
            labelled(layout, "Keyed Speed").prop(path, f'["{SPEED}"]', text="")
        row = layout.row(align=True)
        if (locked := locked_frame(rig)) is None:
            row.operator("footfall.lock_frames", icon="UNLOCKED")
        else:
            row.operator("footfall.lock_frames", text=f"Locked Up to {locked}", icon="LOCKED", depress=True)
            row.operator("footfall.unlock_frames", text="", icon="X")


def draw_way_buttons(layout: Any) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.3
    row.operator("footfall.draw_path", icon="GREASEPENCIL")
    row.operator("footfall.click_goal", icon="TRACKER")


class ShotPanel(RigPanel):
    bl_parent_id = FOOTFALL_PT_shot.__name__


class FOOTFALL_PT_hands(ShotPanel):
    bl_label = "Hands"

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig: Any = active_rig(context)
        return super().poll(context) and bool(getattr(view_of(rig).anatomy, "arms", ()))

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        for hand in ("left_hand", "right_hand"):
            _draw_object(self.layout, rig, hand, f"{hand}_strength")
        self.layout.operator("footfall.carry", icon="VIEW_PAN")


class FOOTFALL_PT_route(ShotPanel):
    bl_label = "Route"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        draw_fields(layout, rig, WALK, in_groups(WALK, "shot"))
        _draw_input(draw_fields(layout, rig, WALK, _OF_FACING), rig, "face_target")
        draw_fields(layout, rig, WALK, [*_OF_ROUTE, *in_groups(WALK, "reactive")])


class FOOTFALL_PT_ground(ShotPanel):
    bl_label = "Ground and Footprints"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        _draw_input(layout.column(align=True), rig, "no_step")
        draw_fields(layout, rig, WALK, in_groups(WALK, "route", without=(*_OF_FACING, *_OF_ROUTE)))
        if not has_footprints(rig):
            layout.operator("footfall.show_footprints", icon="MOD_DYNAMICPAINT")
            return
        row = layout.row(align=True)
        row.operator("footfall.pin_footprints", text="Pin", icon="PINNED")
        row.operator("footfall.pin_footprints", text="Unpin", icon="UNPINNED").pinned = False
        row.operator("footfall.clear_footprints", text="Clear", icon="X")


class FOOTFALL_PT_keys(ShotPanel):
    bl_label = "Keys and Polish"

    def draw_rig(self, context: Context, rig: Any, view: View) -> None:
        layout = self.layout
        _draw_input(layout, rig, "director")
        column = layout.column(align=True)
        for name, label in OF_CLIPS.items():
            if not _draw_keyed_name(column, rig, name, label):
                labelled(column, label).operator("footfall.key_by_name", icon="DECORATE_ANIMATE").setting = name
        if (keyed := keyed_settings(director_of(rig))) or keyed_names(director_of(rig)):
            draw_fields(layout, rig, WALK, keyed)
            layout.operator("footfall.select_keys", icon="ACTION")
        else:
            draw_text(layout, "To key a setting, click the diamond beside it, or hover over it and press I.")
        if layer := polish_layer(rig):
            draw_text(layout, f"Your own keys go into '{layer.name}', and stay through a bake.", "NLA")
        else:
            layout.operator("footfall.add_polish_layer", icon="NLA")
        for layer in layers_put_away(rig):
            draw_text(layout, f"'{layer.name}' is kept. It comes back when its own clip plays.", "INFO")


def _draw_input(layout: Any, rig: Any, name: str) -> None:
    """Draw an object field and its collection field, or whichever of them is filled."""
    keys = [key for key in (PREFIX + name, PREFIX + name + COLLECTION) if hasattr(rig, key)]
    for key in [key for key in keys if getattr(rig, key)] or keys:
        labelled(layout, rig.bl_rna.properties[key].name).prop(rig, key, text="")
    if is_deleted(single := getattr(rig, keys[0])):
        draw_text(layout, f"'{single.name}' has been deleted, so it is ignored.", "ERROR")


def _draw_object(layout: Any, rig: Any, name: str, strength: str) -> None:
    """Draw an object that can change during the shot, and how strongly it acts."""
    column, obj = layout.column(align=True), getattr(rig, PREFIX + name)
    row = labelled(column, OF_OBJECTS[name])
    row.prop(rig, PREFIX + name, text="")  # It holds until the first key.
    if not (is_keyed := _draw_keyed_name(column, rig, name, "Keyed To")):
        row.operator("footfall.key_by_name", text="", icon="DECORATE_ANIMATE").setting = name
    if is_deleted(obj):
        draw_text(column, f"'{obj.name}' has been deleted, so it is ignored.", "ERROR")
    if obj or is_keyed:
        draw_fields(column, rig, WALK, [strength])


def _draw_keyed_name(layout: Any, rig: Any, name: str, label: str) -> bool:
    """Draw what an object or a clip is keyed to on this frame. Returns whether it is keyed."""
    if is_keyed := name in keyed_names(director := director_of(rig)):
        row = labelled(layout, label)
        row.prop(director, f'["{name}"]', text="")
        row.operator("footfall.clear_setting_keys", text="", icon="X").setting = name
        row.operator("footfall.key_by_name", text="", icon="DECORATE_KEYFRAME").setting = name
    return is_keyed


def _draw_clip(layout: Any, mark: Any) -> None:
    clip, file = clip_of(mark) or ("", "")
    name = PurePath((clip if isinstance(clip, str) else clip.name) or file).name
    row = layout.split(factor=0.42, align=True)
    row.label(text="Play")
    row = row.row(align=True)
    row.operator("footfall.play_at_mark", text=short_name(name) or "Choose", translate=not name).mark = mark.name
    row.operator(
        "footfall.play_nothing" if name else "footfall.play_file_at_mark", text="", icon="X" if name else "FILE_FOLDER"
    ).mark = mark.name
    switches = {"upper_body": name and "Upper Body", "move_keys": mark.get("timed") and "Move Keys"}
    row = layout.row(align=True)
    for switch, label in switches.items():
        if label and switch in mark:
            row.prop(mark, f'["{switch}"]', text=label)


def _draw_mark(layout: Any, mark: Any, is_open: bool) -> None:
    row, title = layout.row(align=True), mark.name
    if not is_open and mark.get("timed"):
        title += f", frame {mark['frame']:g}"
    select = row.operator("footfall.select_mark", text=title, translate=False, depress=mark.select_get())
    select.mark = row.operator("footfall.remove_mark", text="", icon="X").mark = mark.name
    if not is_open:
        return
    _switched(layout, mark, "timed", "Arrive On").prop(mark, '["frame"]', text="Frame")
    _switched(layout, mark, "faces", "Face").prop(mark, "rotation_euler", index=2, text="")
    row = layout.split(factor=0.42, align=True)
    row.label(text="Wait")
    row.prop(mark, '["wait"]', text="")
    if "jump_height" in mark:
        row = layout.split(factor=0.42, align=True)
        row.label(text="Jump Height")
        row.prop(mark, '["jump_height"]', text="")
    _draw_clip(layout, mark)


def _switched(layout: Any, mark: Any, switch: str, label: str) -> Any:
    """Draw a checkbox, and return the place beside it, which is dimmed while it is off."""
    row = layout.split(factor=0.42, align=True)
    row.prop(mark, f'["{switch}"]', text=label)
    field = row.row(align=True)
    field.active = bool(mark.get(switch))
    return field


CLASSES = (FOOTFALL_PT_shot, FOOTFALL_PT_hands, FOOTFALL_PT_route, FOOTFALL_PT_ground, FOOTFALL_PT_keys)
