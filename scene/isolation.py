"""Evaluating a few objects on other frames without the rest of the scene.

A change of frame evaluates everything in a scene. A temporary scene that holds only the wanted objects evaluates just
those and what they depend on, which Blender works out by itself, and it leaves the user's frame and poses alone.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import bpy
from bpy.types import Depsgraph, Object, Scene

from .state import change, preserved_frame, revealed

_MARK = "footfall_temporary"
# Frames times objects that are animated or deformed. For fewer, setting up a scene takes longer than it saves. Tuned.
_LEAST_EVALUATIONS = 40
_LEAST_BYSTANDERS = 20  # Other objects in the scene. With fewer, updating all of it is quicker too. Tuned.
_TIMING = ("fps", "fps_base", "use_simplify", "simplify_subdivision")
_SIMULATED = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "PARTICLE_SYSTEM", "NODES"}


@contextmanager
def evaluator(objects: Collection[Object], frames: int) -> Iterator[Callable[[float], Depsgraph]]:
    """Yield a function that evaluates the objects on a frame, even if they are hidden. It is wanted `frames` times.

    The scene's frame and its unkeyed poses are as before after the block.
    """
    scene = bpy.context.scene
    animated = sum(obj.animation_data is not None or bool(obj.modifiers) for obj in scene.objects)
    with ExitStack() as undo:
        bpy.context.view_layer.update()  # Whichever scene is played, the user's is left up to date.
        undo.enter_context(revealed(objects))
        if frames * animated >= _LEAST_EVALUATIONS and not scripts_follow_frames():
            with _scene_of(objects) as own:
                if _stands_alone(own):
                    yield partial(_evaluate, own)
                    return
        undo.enter_context(preserved_frame())
        change(undo, scene.render, frame_map_new=scene.render.frame_map_old)  # Time Stretching would shift the frames.
        yield _evaluate_all


@contextmanager
def without_bystanders(objects: Collection[Object]) -> Iterator[None]:
    """Within the block the context's scene may hold only these objects, so that updating it is quick.

    Their unkeyed poses are lost, so preserve the frame round it.
    """
    with ExitStack() as undo:
        if len(bpy.context.scene.objects) - len(objects) >= _LEAST_BYSTANDERS and not scripts_follow_frames():
            undo.enter_context(revealed(objects))
            if _stands_alone(own := undo.enter_context(_scene_of(objects))):
                undo.enter_context(bpy.context.temp_override(scene=own, view_layer=own.view_layers[0]))
        yield


def updated_by_frames(frames: Iterable[float]) -> dict[Object, bool]:
    """Return the objects that Blender evaluates anew on going to these frames, with whether it does their geometry."""
    found: dict[Object, bool] = {}

    def note(_: Scene, graph: Depsgraph) -> None:
        for update in graph.updates:
            if isinstance(obj := update.id.original, Object):
                found[obj] = found.get(obj, False) or update.is_updated_geometry

    handlers: Any = bpy.app.handlers
    with preserved_frame(), ExitStack() as undo:
        for listeners in (handlers.frame_change_post, handlers.depsgraph_update_post):
            listeners.append(note)
            undo.callback(listeners.remove, note)
        for frame in frames:
            _evaluate_all(frame)
    return found


def is_temporary(scene: Any) -> bool:
    return _MARK in scene


@contextmanager
def _scene_of(objects: Collection[Object]) -> Iterator[Scene]:
    scene, own = bpy.context.scene, bpy.data.scenes.new("Footfall")
    try:
        own[_MARK], own.frame_end, own.frame_start = True, scene.frame_end, scene.frame_start
        for name in _TIMING:
            setattr(own.render, name, getattr(scene.render, name))
        for obj in objects:
            own.collection.objects.link(obj)
        yield own
    finally:
        bpy.data.scenes.remove(own)


def _set_frame(scene: Any, frame: float) -> None:
    scene.frame_set(math.floor(frame), subframe=float(frame % 1))


def _evaluate(scene: Any, frame: float) -> Depsgraph:
    _set_frame(scene, frame)
    return scene.view_layers[0].depsgraph


def _evaluate_all(frame: float) -> Depsgraph:
    _set_frame(bpy.context.scene, frame)
    return bpy.context.evaluated_depsgraph_get()


def scripts_follow_frames() -> bool:
    """Return whether somebody else's handler runs on a change of frame. It might move anything."""
    handlers = (*bpy.app.handlers.frame_change_pre, *bpy.app.handlers.frame_change_post)
    ours = __name__.rpartition(".")[0]
    return not all(str(getattr(getattr(each, "func", each), "__module__", "")).startswith(ours) for each in handlers)


def _stands_alone(own: Scene) -> bool:
    """Return whether all that a temporary scene's objects depend on moves there as it does in the user's scene."""
    graph = _evaluate(own, bpy.context.scene.frame_float)
    return all(_needs_no_scene(block.original, own) for block in graph.ids)


def _needs_no_scene(block: Any, own: Scene) -> bool:
    """Return whether a data-block is the same in any scene: it is not simulated, and no driver of it reads one."""
    if isinstance(block, Scene):
        return block == own
    if isinstance(block, Object) and (block.rigid_body or any(each.type in _SIMULATED for each in block.modifiers)):
        return False
    drivers = [curve.driver for curve in getattr(getattr(block, "animation_data", None), "drivers", ())]
    return not any(
        (driver.type == "SCRIPTED" and not driver.is_simple_expression)
        or any(variable.type == "CONTEXT_PROP" for variable in driver.variables)
        for driver in drivers
    )
