"""Resetting settings, and presets."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object

from ..api import preset_values, save_preset
from ..api.stored import Choice, delete_preset, forget_settings, preset_description, store_section, store_values
from ..core.errors import FootfallError, SettingError
from ..core.settings.presets import MANNER
from ..properties.automatic import starting_value
from ..properties.groups import TABLES
from ..properties.remembered import note_preset
from ..properties.tables import PER_LEG, Table
from ..properties.view import fresh_view, view_of
from .base import EditOperator
from .examples import choose


class _FieldOperator(EditOperator):
    table: StringProperty(default="walk")
    setting: StringProperty()

    def field(self) -> Table:
        if self.table not in TABLES or self.setting not in TABLES[self.table].specs:
            raise SettingError(f"The sidebar has no setting '{self.setting}' under '{self.table}'.")
        return TABLES[self.table]


class FOOTFALL_OT_reset_setting(_FieldOperator):
    """You set this value. Click to go back to the automatic one"""

    bl_idname = "footfall.reset_setting"
    bl_label = "Reset Setting"

    def run(self, context: Context, rig: Object) -> None:
        self.field().write(rig, self.setting, None)


class FOOTFALL_OT_hold_setting(_FieldOperator):
    """Automatic: Footfall chooses this value to suit the rig. Drag the field to set your own, or click to keep it"""

    bl_idname = "footfall.hold_setting"
    bl_label = "Hold Setting"

    def run(self, context: Context, rig: Object) -> None:
        table, view = self.field(), view_of(rig)
        value = table.shown(view, self.setting)
        spec = table.specs[self.setting]
        if value is None or (spec.positive and value <= 0):
            value = starting_value(self.setting, spec, view.character, view.cycle)
        table.write(rig, self.setting, value)


class FOOTFALL_OT_reset_settings(EditOperator):
    """Make every setting of the walk automatic again. Legs, route and set stay as they are"""

    bl_idname = "footfall.reset_settings"
    bl_label = "Reset Settings"

    def run(self, context: Context, rig: Object) -> None:
        if fresh_view(rig).readable:
            _replace_manner(rig, {})
            note_preset(rig, None)
        else:
            forget_settings(rig)


class FOOTFALL_OT_reset_leg_timing(EditOperator):
    """Give every leg the gait's own phase and duty factor again"""

    bl_idname = "footfall.reset_leg_timing"
    bl_label = "Reset All Legs"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if PER_LEG.keys() & view_of(rig).values.keys() else "No leg has a timing of its own"

    def run(self, context: Context, rig: Object) -> None:
        store_values(rig, **dict.fromkeys(PER_LEG))


class FOOTFALL_OT_apply_preset(EditOperator):
    """Replace the walk's settings with this preset's"""

    bl_idname = "footfall.apply_preset"
    bl_label = "Apply Preset"

    filepath: StringProperty(name="Preset", description="A preset's name or file")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        try:
            return preset_description(properties.filepath)
        except FootfallError as error:
            return str(error)

    def run(self, context: Context, rig: Object) -> None:
        values = preset_values(self.filepath, _leg_length(rig))
        if saved_style := values.pop("example_file", None):
            choose(rig, Choice(files=(saved_style,)))
        _replace_manner(rig, values)
        note_preset(
            rig, bpy.path.display_name(self.filepath.replace("-", " "), has_ext=self.filepath.lower().endswith(".json"))
        )


class FOOTFALL_OT_save_preset(EditOperator):
    """Save the walk's settings as a preset, relative to leg length"""

    bl_idname = "footfall.save_preset"
    bl_label = "Save Preset"
    bl_options = {"INTERNAL"}
    changes_walk = False

    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    remove_name: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})  # Blender's preset menu sets this.

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Delete this preset" if properties.remove_name else ""

    def run(self, context: Context, rig: Object) -> None:
        if self.remove_name:
            delete_preset(self.name)
            return
        values = {name: value for name, value in fresh_view(rig).values.items() if name in MANNER}
        self.tell(f"Saved {save_preset(self.name, values, _leg_length(rig))}")


def _leg_length(rig: Object) -> float:
    view = fresh_view(rig)
    if view.character is None:
        raise FootfallError(view.problem)
    return view.character.leg_length


def _replace_manner(rig: Object, values: dict[str, Any]) -> None:
    kept = {name: value for name, value in view_of(rig).values.items() if name in _SETTINGS - MANNER}
    store_section(rig, "settings", {**kept, **values})


_SETTINGS = TABLES["walk"].defaults.keys()

CLASSES = (
    FOOTFALL_OT_reset_setting,
    FOOTFALL_OT_hold_setting,
    FOOTFALL_OT_reset_settings,
    FOOTFALL_OT_reset_leg_timing,
    FOOTFALL_OT_apply_preset,
    FOOTFALL_OT_save_preset,
)
