"""Build a game skeleton as a real armature, with its meshes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...core.output.game import GameSkeleton
from ..state import preserved_scene, select_alone

_KINDS = ("objects", "meshes", "armatures", "actions", "materials", "images", "collections", "scenes")


@contextmanager
def borrowed_scene(*, keep_new: bool) -> Iterator[None]:
    """Put the scene back after the block, and delete what the block added: with `keep_new`, only if it fails."""
    with preserved_scene(), _new_data(keep_new):
        yield


@contextmanager
def _new_data(keep: bool) -> Iterator[None]:
    before = {block.session_uid for kind in _KINDS for block in getattr(bpy.data, kind)}
    kept = False
    try:
        yield
        kept = keep
    finally:
        if not kept:
            blocks = [block for kind in _KINDS for block in getattr(bpy.data, kind)]
            bpy.data.batch_remove([block for block in blocks if block.session_uid not in before])


def metres_per_unit() -> float:
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def build_armature(game: GameSkeleton, name: str, meshes: Iterable[Object]) -> Object:
    """Return an armature at the current scene's origin that deforms `meshes`. It ends up active, and selected alone."""
    data = bpy.data.armatures.new(name)
    rig = bpy.data.objects.new(name, data)
    collection = bpy.context.scene.collection
    collection.objects.link(rig)
    select_alone(rig)
    with bpy.context.temp_override(active_object=rig, object=rig):
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            _add_bones(data, game)
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")
    for mesh in meshes:
        collection.objects.link(mesh)
        mesh.parent = rig
        modifier: Any = mesh.modifiers.new("Armature", "ARMATURE")
        modifier.object = rig
    return rig


def _add_bones(data: bpy.types.Armature, game: GameSkeleton) -> None:
    bones: list[bpy.types.EditBone] = []
    for name, parent, rest, size in zip(game.names, game.parents, game.rests, game.lengths):
        bone = data.edit_bones.new(name)
        bone.tail = (0, size, 0)
        bone.matrix = Matrix(rest.tolist())
        bone.parent = bones[parent] if parent >= 0 else None
        bones.append(bone)
