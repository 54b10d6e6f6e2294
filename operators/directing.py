"""Keys on settings, marks and the polish layer."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Object

from .. import api
from ..api.clips import playing_clip, polish_layer
from ..api.shots import (
    director_of,
    follow_timeline,
    is_curve,
    keyed_settings,
    last_clip,
    last_first_frame,
    marks_of,
    shown_value,
)
from ..api.stored import route_inputs
from ..core.errors import FootfallError
from ..core.math.curves import at
from ..core.settings.keys import KEYABLE
from ..properties.tables import WALK
from ..properties.view import view_of
from .base import EditOperator, Outcome, RigOperator

_FIELD = f"footfall.{WALK.key}."
_hotkeys: list[tuple[Any, Any]] = []


class _KeyOperator(EditOperator):
    bl_label = "Key Setting"

    setting: StringProperty(options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        director, name = director_of(rig), self.setting
        value = shown_value(director, name) if name in keyed_settings(director) else WALK.shown(view_of(rig), name)
        if value is None and name in KEYABLE:
            raise FootfallError(f"{KEYABLE[name].label} is automatic. Give it a value first.")
        api.key_setting(rig, name, value)


class FOOTFALL_OT_key_setting(_KeyOperator):
    """Key this setting on the current frame. Change it on another frame and key it again"""

    bl_idname = "footfall.key_setting"


class FOOTFALL_OT_key_hovered_setting(_KeyOperator):
    """Key the Footfall setting that is under the mouse"""

    bl_idname = "footfall.key_hovered_setting"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if _hovered(context) in KEYABLE else "Hover over one of Footfall's settings"

    def invoke(self, context: Context, event: Event) -> Outcome:
        self.setting = _hovered(context)
        return self.execute(context)


class FOOTFALL_OT_clear_setting_keys(EditOperator):
    """Remove every key on this setting"""

    bl_idname = "footfall.clear_setting_keys"
    bl_label = "Clear Keys"

    setting: StringProperty(options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        api.clear_setting_keys(rig, self.setting or None)


class FOOTFALL_OT_select_keys(EditOperator):
    """Select the empty that holds the keys on settings. The timeline then shows only those keys"""

    bl_idname = "footfall.select_keys"
    bl_label = "Show Keys in Timeline"
    changes_walk = False

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return (
            "Key a setting first" if not director_of(rig) else "" if context.mode == "OBJECT" else "Go to Object mode"
        )

    def run(self, context: Context, rig: Object) -> None:
        _select(context, route_inputs(rig)["director"])


class FOOTFALL_OT_add_mark(EditOperator):
    """Put a mark where the creature is on this frame. Before a bake, the mark goes to the end of the path"""

    bl_idname = "footfall.add_mark"
    bl_label = "Add Mark"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        path = route_inputs(rig).get("path")
        return "" if path and is_curve(path) else "Choose a curve as the path first"

    def run(self, context: Context, rig: Object) -> None:
        path, clip, frame = route_inputs(rig)["path"], last_clip(rig), context.scene.frame_current
        if clip and clip.plan.trace:
            place = at(clip.plan.trajectory.position[clip.plan.kept], frame - last_first_frame(rig))
            mark = api.add_mark(path, place.tolist(), frame=frame)
        else:
            mark = api.add_mark(path)
        _select(context, mark)


class MarkOperator(EditOperator):
    mark: StringProperty(options={"SKIP_SAVE"})

    def named(self, rig: Object) -> Object:
        for mark in marks_of(route_inputs(rig).get("path")):
            if mark.name == self.mark:
                return mark
        raise FootfallError(f"The path has no mark named '{self.mark}'.")


class FOOTFALL_OT_select_mark(MarkOperator):
    """Select this mark, to move it, turn it or see its settings"""

    bl_idname = "footfall.select_mark"
    bl_label = "Select Mark"
    changes_walk = False

    def run(self, context: Context, rig: Object) -> None:
        _select(context, self.named(rig))


class FOOTFALL_OT_remove_mark(MarkOperator):
    """Delete this mark"""

    bl_idname = "footfall.remove_mark"
    bl_label = "Remove Mark"

    def run(self, context: Context, rig: Object) -> None:
        bpy.data.objects.remove(self.named(rig))
        follow_timeline(route_inputs(rig).get("path"))
        if context.view_layer.objects.active is None:
            _select(context, rig)


class FOOTFALL_OT_add_polish_layer(RigOperator):
    """Add a layer for your own keys. They add to the walk, and stay on top when it is baked again"""

    bl_idname = "footfall.add_polish_layer"
    bl_label = "Add Polish Layer"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "Bake a clip first" if playing_clip(rig) is None else "A layer exists" if polish_layer(rig) else ""

    def run(self, context: Context, rig: Object) -> None:
        self.tell(f"Your keys now go into '{api.add_polish_layer(rig).name}', on top of the walk")


def register_hotkey() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new("User Interface")
        _hotkeys.append((keymap, keymap.keymap_items.new(FOOTFALL_OT_key_hovered_setting.bl_idname, "I", "PRESS")))


def unregister_hotkey() -> None:
    while _hotkeys:
        keymap, item = _hotkeys.pop()
        keymap.keymap_items.remove(item)


def _hovered(context: Any) -> str:
    path = (getattr(context, "property", None) or (None, ""))[1]
    return path.removeprefix(_FIELD) if path.startswith(_FIELD) else ""


def _select(context: Context, obj: Object) -> None:
    if context.mode == "OBJECT" and obj.name in context.view_layer.objects:
        for other in list(context.view_layer.objects.selected):
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj


CLASSES = (
    FOOTFALL_OT_key_setting,
    FOOTFALL_OT_key_hovered_setting,
    FOOTFALL_OT_clear_setting_keys,
    FOOTFALL_OT_select_keys,
    FOOTFALL_OT_add_mark,
    FOOTFALL_OT_select_mark,
    FOOTFALL_OT_remove_mark,
    FOOTFALL_OT_add_polish_layer,
)
