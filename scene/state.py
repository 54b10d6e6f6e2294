"""Putting the scene back as it was, after a job or after a failure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ..core.math import Array

# Every transform channel of a pose bone or an object, with its value at rest.
AT_REST = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_MODE_NAMES = {"PAINT_WEIGHT": "WEIGHT_PAINT", "PAINT_VERTEX": "VERTEX_PAINT", "PAINT_TEXTURE": "TEXTURE_PAINT"}


@contextmanager
def all_or_nothing() -> Iterator[ExitStack]:
    """Yield a stack for callbacks that undo the block's changes. They run only if it fails or is closed."""
    with ExitStack() as undo:
        yield undo
        undo.pop_all()


def change(undo: ExitStack, owner: Any, **values: Any) -> None:
    """Set attributes, and note on `undo` how to set them back."""
    for name, value in values.items():
        if (before := getattr(owner, name)) != value:
            setattr(owner, name, value)
            undo.callback(setattr, owner, name, before)


@contextmanager
def revealed(objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """Within the block Blender evaluates these objects, even if they or their collections are disabled or excluded.

    Otherwise such an object does not animate, and after a file load its world matrix is the identity.
    """
    with ExitStack() as undo:
        top = bpy.context.scene.collection.objects
        for obj in objects:
            if not obj.visible_get():
                change(undo, obj, hide_viewport=False)
                if obj.name not in top:
                    top.link(obj)
                    undo.callback(top.unlink, obj)
        yield


def world_matrix(obj: bpy.types.Object) -> Array:
    """Return the matrix (4, 4) on the current frame, up to date even if the object is hidden."""
    with revealed([obj]):
        bpy.context.view_layer.update()
        return np.array(obj.matrix_world)


def read_array(collection: Any, name: str, *shape: int, dtype: type = np.float32) -> Array:
    """Return one property of every item of a Blender collection, as (items, *shape)."""
    values: Array = np.empty((len(collection), *shape), dtype)
    collection.foreach_get(name, values.reshape(-1))
    return values


def read_matrices(collection: Any, name: str) -> Array:
    """Return one matrix of every item, as (items, 4, 4) in rows."""
    return read_array(collection, name, 4, 4).transpose(0, 2, 1).astype(float)


def read_pose(armature: bpy.types.Object) -> dict[str, Array]:
    """Return each transform channel of every pose bone, as (bones, 3 or 4)."""
    return {name: read_array(armature.pose.bones, name, len(rest)) for name, rest in AT_REST.items()}


def keep_pose(undo: ExitStack, obj: bpy.types.Object) -> None:
    """Note on `undo` how to bring back the object's transform and its bones' present pose."""
    undo.callback(_put_back, [(obj, *_channels_of(obj))])


@contextmanager
def preserved_frame() -> Iterator[None]:
    """The frame is restored after the block, and so are the unkeyed edits that a change of frame overwrites."""
    scene = bpy.context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    bpy.context.view_layer.update()
    animated = [obj for obj in scene.objects if (data := obj.animation_data) and (data.action or data.nla_tracks)]
    poses = [(obj, *_channels_of(obj)) for obj in animated]
    try:
        yield
    finally:
        if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
            scene.frame_set(frame, subframe=subframe)
        _put_back(poses)


@contextmanager
def on_frame(frame: int | None) -> Iterator[None]:
    """Within the block the scene is on this frame. With None it stays where it is."""
    with ExitStack() as undo:
        if frame is not None:
            undo.enter_context(preserved_frame())
            bpy.context.scene.frame_set(frame)
        yield


def _channels_of(obj: bpy.types.Object) -> tuple[dict[str, Any], dict[str, Array]]:
    return {name: getattr(obj, name)[:] for name in AT_REST}, read_pose(obj) if obj.pose else {}


def _put_back(poses: list[tuple[bpy.types.Object, dict[str, Any], dict[str, Array]]]) -> None:
    bpy.context.view_layer.update()  # Otherwise an action that was just put back would overwrite unkeyed edits.
    for obj, own, bones in poses:
        own_now, bones_now = _channels_of(obj)
        for name, values in own.items():
            if own_now[name] != values:
                setattr(obj, name, values)
        for name, array in bones.items():
            # A rig that was rebuilt has other bones, which the old pose does not fit.
            if bones_now[name].shape == array.shape and not np.array_equal(bones_now[name], array):
                obj.pose.bones.foreach_set(name, array.reshape(-1))
                obj.update_tag(refresh={"OBJECT", "DATA"})
    bpy.context.view_layer.update()


@contextmanager
def outside_edit_mode(armature: bpy.types.Object) -> Iterator[None]:
    """Bones are out of date while their armature is being edited."""
    with ExitStack() as undo:
        if armature.data.is_editmode:
            undo.enter_context(preserved_scene())
        yield


@contextmanager
def outside_tweak_mode(obj: bpy.types.Object) -> Iterator[None]:
    """An object's action cannot be changed while one of its NLA strips is being tweaked."""
    with ExitStack() as undo:
        if obj.animation_data:
            change(undo, obj.animation_data, use_tweak_mode=False)
        yield


@contextmanager
def preserved_scene() -> Iterator[None]:
    """Run the block in Object mode and outside NLA tweak mode.

    The mode, the active object, the selection, the frame, tweak mode and which NLA tracks play are restored after it.
    """
    layer = bpy.context.view_layer
    with ExitStack() as undo:
        active = layer.objects.active
        if active and active.mode != "OBJECT":
            mode = _MODE_NAMES.get(active.mode, active.mode)
            together = [obj for obj in layer.objects if obj and obj.mode == active.mode]
            selected = list(layer.objects.selected)
            _set_mode(active, "OBJECT")
            undo.callback(_select, selected, active)
            undo.callback(_set_mode, active, mode)
            undo.callback(_select, together, active)  # Every selected armature enters the mode with the active one.
        else:
            undo.callback(_select, list(layer.objects.selected), active)
        undo.enter_context(preserved_frame())
        for obj in bpy.context.scene.objects:
            if data := obj.animation_data:
                undo.enter_context(outside_tweak_mode(obj))
                tracks = [(track.name, track.mute, track.is_solo) for track in data.nla_tracks]
                undo.callback(_restore_tracks, obj, data.use_nla, tracks)
        yield


@contextmanager
def in_scene(scene: bpy.types.Scene) -> Iterator[None]:
    """Within the block this scene is the current one, for operators too."""
    with ExitStack() as undo:
        context: dict[str, Any] = {"scene": scene, "view_layer": scene.view_layers[0]}
        if window := bpy.context.window or next(iter(bpy.context.window_manager.windows), None):
            undo.callback(_show_layer, window, window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
            window.scene = scene
            context["window"] = window
        undo.enter_context(bpy.context.temp_override(**context))
        yield


def _show_layer(window: bpy.types.Window, layer: bpy.types.ViewLayer) -> None:
    if window.view_layer != layer:  # Setting it rebuilds the scene's dependency graph, even to the same one.
        window.view_layer = layer


def _set_mode(obj: bpy.types.Object, mode: Any) -> None:
    with ExitStack() as undo:
        change(undo, obj, hide_viewport=False)
        with bpy.context.temp_override(active_object=obj, object=obj):
            bpy.ops.object.mode_set(mode=mode)


def _select(selected: list[bpy.types.Object], active: bpy.types.Object | None) -> None:
    layer = bpy.context.view_layer
    layer.update()
    wanted = set(selected)
    for obj in layer.objects:
        if obj.select_get() != (obj in wanted):
            obj.select_set(obj in wanted)
    if layer.objects.active != active:
        layer.objects.active = active


def _restore_tracks(obj: bpy.types.Object, use_nla: bool, tracks: list[tuple[str, bool, bool]]) -> None:
    if not (data := obj.animation_data):
        return
    if data.use_nla != use_nla:
        data.use_nla = use_nla
    for track, (name, mute, solo) in zip(data.nla_tracks, tracks, strict=False):
        if track.name == name and (track.mute, track.is_solo) != (mute, solo):
            track.mute = mute
            if track.is_solo != solo:
                track.is_solo = solo


def scene_rate() -> float:
    """Return the scene's frames a second."""
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def select_alone(obj: bpy.types.Object) -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()  # Otherwise it still lists objects that were just deleted.
    objects = bpy.context.view_layer.objects
    for selected in list(objects.selected):
        selected.select_set(False)
    obj.select_set(True)
    objects.active = obj
