"""Settings for the files that an export writes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .declare import build, setting

ENGINES = {
    "web": "three.js, Babylon.js and other readers: Y up, plain clip names",
    "godot": "Godot 4: Y up, metres, loops named so that they import as loops",
    "unity": "Unity: Y up, metres, no scale or rotation on the top node",
    "unreal": "Unreal Engine: an FBX is Z up and in centimetres",
}
PLACEMENTS = {
    "auto": "At the origin for Godot, Unity and Unreal. For the web, where the rig stands in the scene",
    "origin": "Standing on the origin and facing the engine's forward",
    "scene": "Where the rig stands in the scene",
}
SKELETONS = {
    "game": "A clean skeleton: a root on the ground and the deforming bones, with no scale",
    "original": "The joints of the file that the rig came from, for a character that is already in the game",
}


# fmt: off
@dataclass(frozen=True)
class ExportSettings:
    engine: str = setting(
        "web", "choice", "Engine", "Decides the axes, scale, root and clip names", "export", choices=ENGINES)
    engine_setup: bool = setting(
        False, "switch", "Engine Setup",
        "Also write a character that is ready to steer for Godot or three.js, or an import script for Unity or Unreal",
        "export")
    skeleton: str = setting(
        "game", "choice", "Skeleton", "Which joints the clips are written on", "export", choices=SKELETONS)
    source: str = setting(
        "", "text", "Source File",
        "The model that the original skeleton is taken from. By default, the command uses its input, and the sidebar "
        "uses the file that you imported last", "export", unit="file")
    file_per_clip: bool = setting(
        False, "switch", "File per Clip", "Write each clip to a file of its own", "export")
    mesh: bool = setting(True, "switch", "Mesh", "Include the meshes, not only the skeleton", "export")
    other_actions: bool = setting(
        False, "switch", "Other Actions", "Include the rig's other actions as well as Footfall's clips", "export")
    loops: str = setting(
        "", "text", "Loops", "Other actions to export as loops. Put commas between their names", "export")
    one_shots: str = setting(
        "", "text", "One-Shots", "Other actions to export as clips that play once. Put commas between their names",
        "export")
    placement: str = setting(
        "auto", "choice", "Placement", "Where the character stands in the file", "export", choices=PLACEMENTS)
    export_scale: float | None = setting(
        None, "number", "Export Scale",
        "How many metres one Blender unit becomes. By default, it is the scene's unit scale, or 1 for the web",
        "export", low=1e-6, high=1e6, positive=True)

    @staticmethod
    def of(**values: Any) -> ExportSettings:
        """Settings from outside values. Raises SettingError, naming the one at fault."""
        return build(ExportSettings, values)
# fmt: on
