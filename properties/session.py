"""What the interface remembers of each rig while a file is open. It holds no Blender data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Object

from ..api.footprints import owner_of
from ..core.clip import Quality


@dataclass(frozen=True)
class Report:
    title: str
    quality: Quality
    warnings: tuple[str, ...]
    obstructed: bool  # the rig does something that Footfall cannot drive


@dataclass
class Memory:
    report: Report | None = None  # of the last bake
    baked: tuple[Any, ...] | None = None  # the signature of its settings
    set_clips: frozenset[str] = frozenset()  # the clips that were last baked as part of the set
    refusal: str = ""  # why the last job or edit could not be done
    progress: float | None = None  # of a bake that is running
    import_notes: tuple[str, ...] = ()
    export_path: str = ""
    preview_seconds: float = 0.0
    previewed_late: bool = False


_memories: dict[int, Memory] = {}


def memory_of(rig: Object) -> Memory:
    return _memories.setdefault(rig.session_uid, Memory())


def forget_reports() -> None:
    for memory in _memories.values():
        memory.report, memory.baked, memory.refusal = None, None, ""


def forget_memories() -> None:
    _memories.clear()


def rig_of(obj: Object | None) -> Object | None:
    """The armature that an object is, is skinned to, hangs from, or is a footprint of."""
    while obj is not None and obj.type != "ARMATURE":
        obj = obj.find_armature() or owner_of(obj) or obj.parent
    return obj


def active_rig(context: Context | None = None) -> Object | None:
    return rig_of((context or bpy.context).view_layer.objects.active)


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
