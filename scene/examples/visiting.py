"""Open another file inside this one, for as long as it takes to read its clips."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ..files.loading import import_model, libraries, reading
from ..ownership.files import same_file
from ..rig.reading import prominence
from ..state import in_scene, preserved_scene
from ..stored_settings import properties_declared


class Visit(NamedTuple):
    armatures: list[Object]  # the most prominent first
    actions: dict[str, Action]  # by the names that they have in that file


@contextmanager
def visiting(path: Path) -> Iterator[Visit]:
    """Within the block the file's scene is the current one, at its own frame rate. Nothing of it stays behind."""
    before, taken = set(_all_data()), set(bpy.data.actions.keys())
    with ExitStack() as undo:
        undo.enter_context(preserved_scene())
        undo.callback(lambda: bpy.data.batch_remove([block for block in _all_data() if block not in before]))
        with reading(path):
            if path.suffix.lower() == ".blend":
                scene, actions = _append(undo, path)
                _mute_scripts([block for block in _all_data() if block not in before])
                undo.enter_context(in_scene(scene))
            else:
                undo.enter_context(in_scene(bpy.data.scenes.new("Footfall example")))
                import_model(path, None)
                actions = {}
                for action in (each for each in bpy.data.actions if each not in before):
                    plain = re.sub(r"\.\d{3}$", "", action.name)  # Blender numbers a name that this file has too.
                    actions[plain if plain in taken and plain not in actions else action.name] = action
        bpy.context.view_layer.update()
        armatures = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"]
        if not armatures:
            raise FootfallError(f"'{path.name}' has no armature. Choose a file with an animated rig as the example.")
        yield Visit(sorted(armatures, key=prominence, reverse=True), actions)


def _all_data() -> list[Any]:
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    return [block for kind in kinds for block in getattr(bpy.data, kind)]


def _append(undo: ExitStack, path: Path) -> tuple[bpy.types.Scene, dict[str, Action]]:
    """Return the scene of a .blend that has the most armatures, and all its actions."""
    if any(same_file(path, known) for known in (Path(bpy.data.filepath), *libraries())):
        # Blender appends nothing from the open file, and would share what this one links.
        path = Path(shutil.copy(path, undo.enter_context(tempfile.TemporaryDirectory())))
    load: Any = bpy.data.libraries.load
    try:
        with properties_declared(), load(str(path)) as (there, here):
            names = list(there.actions)
            here.scenes, here.actions = list(there.scenes), list(names)
    except OSError as error:
        raise RuntimeError("Blender cannot open it") from error
    scenes = [scene for scene in here.scenes if scene] or [bpy.data.scenes.new("Footfall example")]
    scene = max(scenes, key=lambda each: sum(obj.type == "ARMATURE" for obj in each.objects))
    return scene, {name: action for name, action in zip(names, here.actions, strict=True) if action}


def _mute_scripts(blocks: list[Any]) -> None:
    """This file may be trusted to run Python in its drivers. That trust does not extend to the other."""
    for owner in (each for block in blocks for each in (block, getattr(block, "node_tree", None))):
        data = getattr(owner, "animation_data", None)
        for curve in data.drivers if data else ():
            if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression:
                curve.mute = True
