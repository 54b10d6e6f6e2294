"""Export, from the sidebar or from File > Export."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ..api import export
from ..api.clips import own_clips
from ..api.files import absolute, last_import
from ..core.errors import FootfallError
from ..core.output.engines import SUFFIXES
from ..core.settings.export import ExportSettings
from ..core.settings.names import file_safe
from ..properties.derive import BLEND_RELATIVE, operator_properties, operator_values
from ..properties.remembered import export_path, note_export
from ..properties.session import active_rig, memory_of
from ..properties.tables import EXPORT, export_fields
from ..properties.view import view_of
from .base import Outcome, RigOperator

_FORMATS = (
    (".glb", "glTF Binary (.glb)", "One file. For the web and Godot"),
    (".gltf", "glTF (.gltf)", "Text, with its data in a .bin file beside it"),
    (".fbx", "FBX (.fbx)", "For Unity and Unreal"),
)


class FOOTFALL_OT_export(RigOperator):
    """Write the rig's clips to a glTF or FBX file, with a .footfall.json of speeds and foot contacts"""

    bl_idname = "footfall.export"
    bl_label = "Export"
    bl_options = set()

    __annotations__ = {
        "filepath": StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE", *BLEND_RELATIVE}),
        "check_existing": BoolProperty(default=True, options={"HIDDEN"}),
        "filter_glob": StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"}),
        "file_format": EnumProperty(name="Format", items=_FORMATS, options={"SKIP_SAVE"}),
        "replace": BoolProperty(
            name="Replace File",
            description="Replace the whole file. Its old clips and everything else in it are lost",
            options={"SKIP_SAVE"},
        ),
        "last_format": StringProperty(options={"HIDDEN", "SKIP_SAVE"}),
        **operator_properties(ExportSettings, options={"SKIP_SAVE"}),
    }

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if own_clips(rig) or view_of(rig).export.get("other_actions") else "Bake a clip first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        properties: Any = self.properties
        if not properties.filepath:
            suffix = ".fbx" if EXPORT.shown(view_of(rig), "engine") in ("unity", "unreal") else ".glb"
            beside = Path(bpy.data.filepath).parent / ((Path(bpy.data.filepath).stem or file_safe(rig.name)) + suffix)
            properties.filepath = export_path(rig) or str(beside)
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keep the file's ending and the format in step, whichever the user changed."""
        properties: Any = self.properties
        stem, dot, ending = properties.filepath.rpartition(".")
        suffix, before = (dot + ending).lower(), properties.filepath
        if suffix not in SUFFIXES:
            if bpy.path.basename(before):
                properties.filepath += properties.file_format
        elif properties.last_format not in ("", properties.file_format):
            properties.filepath = stem + properties.file_format
        else:
            properties.file_format = suffix
        properties.last_format = properties.file_format
        return properties.filepath != before

    def draw(self, context: Context) -> None:
        """The rig's own export settings, so that what is chosen here is remembered."""
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.layout.prop(self, "file_format")
        self.layout.prop(self, "replace")
        rig: Any = active_rig(context)
        for name in export_fields(view_of(rig)):
            if EXPORT.shown(view_of(rig), name) is not None:
                self.layout.prop(context.scene.footfall.export, name)

    def run(self, context: Context, rig: Object) -> None:
        if not self.properties.filepath:
            raise FootfallError("The export needs a file. Give a filepath that ends in .glb, .gltf or .fbx.")
        path = str(absolute(self.properties.filepath))
        values = {**view_of(rig).export, **operator_values(ExportSettings, self)}
        if values.get("skeleton") == "original" and not values.get("source"):
            values["source"] = last_import(rig, Path(path).suffix)
        result = export(rig, path, add_to_file=False if self.properties.replace else None, **values)
        memory_of(rig).import_notes = (*result.warnings, *result.notes)
        note_export(rig, path)
        names = ", ".join(file.name for file in result.files[:3]) + (" and more" if len(result.files) > 3 else "")
        self.tell(f"Wrote {names}. The Export to a Game panel lists the import settings", result.warnings)


def draw_in_export_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator(FOOTFALL_OT_export.bl_idname, text="Footfall Clips (.glb/.gltf/.fbx)")


CLASSES = (FOOTFALL_OT_export,)
