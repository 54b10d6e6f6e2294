"""The menu of presets and saved styles that suit the active rig."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bpy.types import Context, Menu, Panel

from ..api.stored import SHIPPED, preset_suits, user_folder
from ..properties.session import active_rig
from ..properties.view import view_of


class FOOTFALL_PT_presets(Panel):
    """Ways of walking that suit this creature"""

    bl_label = "Walk Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        self.layout.emboss = "PULLDOWN_MENU"
        self.layout.operator_context = "EXEC_DEFAULT"
        self.layout.operator("footfall.reset_settings", text="Default")
        self.layout.separator()
        menu: dict[str, Any] = {
            "operator": "footfall.apply_preset",
            "filter_ext": lambda suffix: suffix.lower() == ".json",
        }
        rig, own = active_rig(context), user_folder()
        anatomy = view_of(rig).anatomy if rig else None
        legs = len(anatomy.legs) if anatomy else 0
        path_menu: Any = Menu.path_menu
        path_menu(self, [str(SHIPPED)], filter_path=lambda file: not legs or preset_suits(SHIPPED / file, legs), **menu)
        path_menu(
            self,
            [str(own if own.is_dir() else SHIPPED)],
            filter_path=lambda _: own.is_dir(),
            display_name=lambda file: Path(file).stem.replace("_", " "),
            add_operator="footfall.save_preset",
            **menu,
        )
