"""Export, from the sidebar or from File > Export."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ..api.exporting import export
from ..core.engines import SUFFIXES
from ..core.errors import FootfallError
from ..core.settings.export import ExportSettings
from ..properties.derive import operator_properties, operator_values, to_blender
from ..properties.session import active_rig, memory_of
from ..properties.tables import EXPORT
from ..properties.view import view_of
from ..scene.actions import own_clips
from .base import Outcome, RigOperator

_FORMATS = (
    (".glb", "glTF Binary (.glb)", "One file. For the web and Godot"),
    (".gltf", "glTF (.gltf)", "Text, with its data in a .bin file beside it"),
    (".fbx", "FBX (.fbx)", "For Unity and Unreal"),
)


def _change_suffix(operator: Any, _: Context) -> None:
    if Path(operator.filepath).suffix.lower() in SUFFIXES:
        operator.filepath = str(Path(operator.filepath).with_suffix(operator.file_format))


class FOOTFALL_OT_export(RigOperator):
    """Write the rig's clips to a glTF or FBX file, with a .footfall.json of speeds and foot contacts"""

    bl_idname = "footfall.export"
    bl_label = "Export"
    bl_options = set()

    __annotations__ = {
        "filepath": StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"}),
        "check_existing": BoolProperty(default=True, options={"HIDDEN"}),
        "filter_glob": StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"}),
        "file_format": EnumProperty(name="Format", items=_FORMATS, update=_change_suffix, options={"SKIP_SAVE"}),
        **operator_properties(ExportSettings, options={"SKIP_SAVE"}),
    }

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if own_clips(rig) or view_of(rig).export.get("other_actions") else "Bake a clip first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        properties: Any = self.properties
        stored = view_of(rig).export
        for name in stored.keys() & EXPORT.specs.keys():
            if not properties.is_property_set(name):
                setattr(self, name, stored[name] if EXPORT.specs[name].choices else _number(name, stored[name]))
        if not properties.filepath:
            suffix = ".fbx" if properties.engine in ("unity", "unreal") else ".glb"
            beside = Path(bpy.data.filepath).parent / (bpy.path.clean_name(rig.name) + suffix)
            properties.filepath = memory_of(rig).export_path or str(beside)
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keep the file's ending and the format in step."""
        properties: Any = self.properties
        file = Path(properties.filepath)
        if file.suffix.lower() in SUFFIXES:
            if properties.file_format != file.suffix.lower():
                properties.file_format = file.suffix.lower()
        elif Path(properties.filepath + "x").name != "x":
            properties.filepath += properties.file_format
        return True

    def run(self, context: Context, rig: Object) -> None:
        if not self.properties.filepath:
            raise FootfallError("The export needs a file. Give a filepath that ends in .glb, .gltf or .fbx.")
        path = bpy.path.abspath(self.properties.filepath)
        result = export(rig, path, **operator_values(ExportSettings, self))
        memory = memory_of(rig)
        memory.export_path, memory.import_notes = path, (*result.warnings, *result.notes)
        names = ", ".join(file.name for file in result.files[:3]) + (" and more" if len(result.files) > 3 else "")
        self.tell(f"Wrote {names}. The Export panel lists the import settings", result.warnings)


def _number(name: str, value: Any) -> Any:
    return to_blender(EXPORT.specs[name], value)


def draw_in_export_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator(FOOTFALL_OT_export.bl_idname, text="Footfall Clips (.glb/.gltf/.fbx)")


CLASSES = (FOOTFALL_OT_export,)
