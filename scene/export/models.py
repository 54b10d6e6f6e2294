"""Write a character at rest with Blender's exporters, as a model that clips are then added to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

import bpy
import numpy as np
from bpy.types import Object

from ...core.output.engines import Space
from ...core.output.game import UPRIGHT, GameSkeleton, unused_name
from ..files.gltf import export_glb
from ..files.loading import GLTF_SUFFIXES, blender_errors, switched_on
from ..files.parsing import is_text_fbx, parsing
from ..state import change
from .fbx import export_fbx, header_only
from .game_meshes import copy_properties
from .game_skeleton import build_armature
from .original import MESH_NODE, ModelFile
from .original_fbx import FbxFile
from .original_gltf import GltfFile
from .parts import Parts
from .workshop import workshop

# Unreal is reported to skip a node of this name; under any other it would become a bone above the root.
# It is also what Blender calls the armature that it makes for joints that have nothing above them.
TOP_NODE = "Armature"
_CENTIMETRE = 0.01  # Metres. It is the usual unit of an FBX.

Opener = Callable[[bool], ModelFile]  # reads a model afresh, with or without its meshes


def read_model(path: Path) -> ModelFile:
    with parsing(path):
        return FbxFile(path) if path.suffix.lower() == ".fbx" else GltfFile(path)


def can_be_source(path: Path) -> bool:
    """Return whether an input is of a kind whose joints an export can keep."""
    return path.suffix.lower() in GLTF_SUFFIXES or (path.suffix.lower() == ".fbx" and not is_text_fbx(path))


def game_model(
    armature: Object,
    game: GameSkeleton,
    meshes: Mapping[Object, Object],
    sockets: Mapping[str, Object],
    path: Path,
    fps: float,
    space: Space,
) -> tuple[Opener, list[str]]:
    """Export the game skeleton and the copies of the meshes, which are laid out in `space`. Also returns warnings."""
    with workshop():
        rig = build_armature(game, TOP_NODE, meshes.values())
        copy_properties(armature, rig)
        for bone in rig.pose.bones:
            posed = armature.pose.bones.get(bone.name)
            for source in (posed.bone, posed) if posed else [sockets[bone.name]] if bone.name in sockets else ():
                copy_properties(source, bone)  # An FBX takes them from the one, and a glTF from the other.
                copy_properties(source, bone.bone)
        # Blender's names are unique, so the real ones go in afterwards. Engines find bones by name, and rename
        # one that shares its name with another node.
        taken, names = set(game.names), {}
        for wanted, obj in ((TOP_NODE, rig), *((original.name, copy) for original, copy in meshes.items())):
            taken.add(name := unused_name(wanted + MESH_NODE if wanted in taken else wanted, taken))
            obj.name = obj.data.name = uuid4().hex
            names[obj.name] = name
        warnings = _export(path, fps, header_only(space.up, 1 / space.units_per_metre))

    def opened(with_meshes: bool) -> ModelFile:
        model = read_model(path)
        model.detach(with_meshes)
        model.rename(names)
        return model

    return opened, warnings


def blender_model(armature: Object, parts: Parts, path: Path, fps: float) -> tuple[Opener, list[str]]:
    """Export the user's own objects, in the axes and units that the armature shows it was imported from."""
    objects, layout = {armature, *parts.everything}, _imported_layout(armature)
    while parents := {obj.parent for obj in objects if obj.parent} - objects:
        objects |= parents
    with ExitStack() as undo, workshop() as scene:
        for obj in sorted(objects, key=lambda obj: obj.name):
            scene.collection.objects.link(obj)
            change(undo, obj, hide_viewport=False)
        change(undo, armature.data, pose_position="REST")
        bpy.context.view_layer.update()
        warnings = _export(path, fps, layout, as_modelled=True)

    def opened(with_meshes: bool) -> ModelFile:
        model = read_model(path)
        model.detach(with_meshes)
        if isinstance(model, FbxFile) and layout:
            for key, node in model.nodes.items():
                if node.name == TOP_NODE and node.parent is None and np.allclose(node.local, np.eye(4), atol=1e-4):
                    model.dissolve(key)
        return model

    return opened, warnings


def _imported_layout(armature: Object) -> dict[str, Any]:
    """The importer leaves a file's up axis and unit on its top objects. Without those, Blender's defaults hold."""
    top = armature
    while top.parent:
        top = top.parent
    linear = np.array(top.matrix_world)[:3, :3]
    for up, axes, metres in (("Y", UPRIGHT, _CENTIMETRE), ("Y", UPRIGHT, 1.0), ("Z", np.eye(3), _CENTIMETRE)):
        if np.allclose(linear / metres, axes, atol=1e-4):
            scale = {"apply_scale_options": "FBX_SCALE_NONE" if metres == _CENTIMETRE else "FBX_SCALE_ALL"}
            return {"axis_up": up, "axis_forward": "-Z" if up == "Y" else "Y", **scale}
    return {}


def _export(path: Path, fps: float, layout: dict[str, Any], as_modelled: bool = False) -> list[str]:
    """`as_modelled` has the exporter apply modifiers, which costs a mesh its shape keys."""
    is_fbx = path.suffix == ".fbx"
    modifiers = (each for obj in bpy.context.scene.objects for each in obj.modifiers)
    apply = as_modelled and any(each.type != "ARMATURE" and each.show_viewport for each in modifiers)
    way_out = "Check that the disk has room, or try another format, or no mesh."
    with switched_on(path.suffix), blender_errors("Blender's exporter could not write the model", way_out):
        if is_fbx:
            return export_fbx(path, fps, {**layout, "use_mesh_modifiers": apply})
        export_glb(path, apply)
    return []
