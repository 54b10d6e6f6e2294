"""What the interface remembers of each rig while a file is open. It holds no Blender data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Object

from ..api import ClipCheck
from ..api.clips import own_clips, stale_warnings
from ..api.shots import is_mark, owner_of
from ..api.stored import route_inputs
from ..core.clip import Quality
from ..core.plan.crowd.passages import Passage


@dataclass(frozen=True)
class Report:
    title: str
    quality: Quality
    poor: frozenset[str]  # These figures of the quality caused a warning.
    warnings: tuple[str, ...]
    obstructed: bool  # The rig does something that Footfall cannot drive.
    loops: bool = True  # Only a loop has a seam to report.


@dataclass
class Memory:
    report: Report | None = None  # This describes the last bake.
    baked: tuple[Any, ...] | None = None  # This is the signature of the last bake's settings.
    set_clips: frozenset[str] = frozenset()  # These clips were last baked as part of the set.
    refusal: str = ""  # This says why the last job or edit could not be done.
    progress: float | None = None  # It goes from 0 to 1 while a bake runs.
    doing: str = ""  # This names the job that is running.
    import_notes: tuple[str, ...] = ()
    stroke: tuple[tuple[float, ...], ...] = ()  # These are the points of a path that is being drawn.
    route_print: tuple[Any, ...] = ()  # This is the state of the path, marks and footprints at the last bake.
    crowd: tuple[Passage, ...] = ()  # These are the paths of its crowd, while they are previewed.
    crowd_notes: tuple[str, ...] = ()
    preview_seconds: float = 0.0
    previewed_late: bool = False
    check: ClipCheck | None = None  # This is the result of the last Check.
    stale: tuple[str, ...] | None = None  # These warn of clips that are out of date. It is None until asked for.


_memories: dict[int, Memory] = {}
_last_rig: list[str] = []  # This holds the name of the last active rig, if there was one.


def memory_of(rig: Object) -> Memory:
    return _memories.setdefault(rig.session_uid, Memory())


def forget_reports() -> None:
    for memory in _memories.values():
        memory.report, memory.baked, memory.refusal = None, None, ""


def forget_crowds() -> None:
    for memory in _memories.values():
        memory.crowd, memory.crowd_notes = (), ()


def stale_clips(rig: Object) -> tuple[str, ...]:
    """Warnings of the rig's clips that are out of date, worked out once after each change to the scene."""
    memory = memory_of(rig)
    if memory.stale is None:
        memory.stale = () if rig.data.is_editmode else tuple(stale_warnings(rig, own_clips(rig)))
    return memory.stale


def forget_stale_clips() -> None:
    for memory in _memories.values():
        memory.stale = None


def forget_memories() -> None:
    _memories.clear()
    _last_rig.clear()


def rig_of(obj: Object | None) -> Object | None:
    """The armature that an object is, is skinned to, hangs from, or is a footprint of."""
    while obj is not None and obj.type != "ARMATURE":
        obj = obj.find_armature() or owner_of(obj) or obj.parent
    return obj


def active_rig(context: Context | None = None) -> Object | None:
    """The rig that the sidebar is about. It stays so while the user edits that rig's path, marks or terrain."""
    context = context or bpy.context
    active = getattr(context, "active_object", None) or context.view_layer.objects.active
    rig = rig_of(active) or _rig_that_uses(active, context)
    rig = rig or next((obj for obj in context.view_layer.objects.selected if obj.type == "ARMATURE"), None)
    if rig:
        _last_rig[:] = [rig.name]
    return rig


def _rig_that_uses(obj: Object | None, context: Context) -> Object | None:
    """The last rig, if the object is one of its inputs. Or else any rig whose path or mark it is."""
    if obj is None:
        return None
    path, last = obj.parent if is_mark(obj) else obj, context.scene.objects.get(_last_rig[0]) if _last_rig else None
    if last and last.type == "ARMATURE":
        inputs = route_inputs(last).values()
        if any(block in (obj, path) or obj.name in getattr(block, "all_objects", ()) for block in inputs):
            return last
    rigs = (each for each in context.scene.objects if each.type == "ARMATURE") if path and path.type == "CURVE" else ()
    return next((rig for rig in rigs if route_inputs(rig).get("path") == path), None)


def redraw_sidebars() -> None:
    """Leave the viewports as they are: drawing a heavy scene at every step of a bake would slow it."""
    areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
    for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
        if region.type == "UI":
            region.tag_redraw()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
