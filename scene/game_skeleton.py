"""Build a game skeleton as a real armature, with its meshes and its keys."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ..core.math import Array
from ..core.math.channels import rotation_channels
from ..core.output.game import GameSkeleton, local_channels
from .keys.fcurves import Curve, write_curves
from .keys.tracks import path_of
from .state import AT_REST, preserved_scene, read_matrices

_KINDS = ("objects", "meshes", "armatures", "actions", "materials", "images", "collections", "scenes")
_STILL = 1e-6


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
            bpy.context.view_layer.update()


def metres_per_unit() -> float:
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def select_alone(obj: Object) -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()  # or it still lists objects that were just deleted
    objects = bpy.context.view_layer.objects
    for selected in list(objects.selected):
        selected.select_set(False)
    obj.select_set(True)
    objects.active = obj


def build_armature(game: GameSkeleton, name: str, meshes: Iterable[Object]) -> Object:
    """An armature at the current scene's origin that deforms `meshes`. It ends up active, and selected alone."""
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


def key_clips(rig: Object, game: GameSkeleton, clips: Sequence[Array]) -> list[Action]:
    """An action from frame 0 for each clip's poses (frames, bones, 4, 4).

    All have the same channels, so that no clip inherits a value from the one before it.
    """
    # Blender rounds a bone's rest axes, so the keys are worked out from what it kept.
    rests = read_matrices(rig.data.bones, "matrix_local")[[rig.data.bones.find(name) for name in game.names]]
    built = replace(game, rests=rests)
    channels = [_channels(built, poses) for poses in clips]
    keyed = []
    for name, unit in (("location", 10 * game.size), ("rotation_quaternion", 1.0), ("scale", 100.0)):
        moves = np.max([np.abs(clip[name] - AT_REST[name]).max((0, 2)) for clip in channels], axis=0) > _STILL * unit
        moves[0] = name != "scale"
        keyed += [(int(bone), name) for bone in np.flatnonzero(moves)]

    actions = []
    for clip in channels:
        action = bpy.data.actions.new("Footfall export")
        curves = [
            Curve(path_of(game.names[bone], name), axis, game.names[bone], _points(values))
            for bone, name in sorted(keyed)
            for axis, values in enumerate(clip[name][:, bone].T)
        ]
        write_curves(action, rig.name, curves)
        actions.append(action)
    return actions


def _add_bones(data: bpy.types.Armature, game: GameSkeleton) -> None:
    bones: list[bpy.types.EditBone] = []
    for name, parent, rest, size in zip(game.names, game.parents, game.rests, game.lengths):
        bone = data.edit_bones.new(name)
        bone.tail = (0, size, 0)
        bone.matrix = Matrix(rest.tolist())
        bone.parent = bones[parent] if parent >= 0 else None
        bones.append(bone)


def _channels(game: GameSkeleton, poses: Array) -> dict[str, Array]:
    locations, rotations, scales = local_channels(game, poses)
    quaternions = rotation_channels(rotations, "QUATERNION")
    return {"location": locations, "rotation_quaternion": quaternions, "scale": np.repeat(scales[..., None], 3, -1)}


def _points(values: Array) -> Array:
    return np.column_stack([np.arange(len(values)), values]).astype(np.float32)
