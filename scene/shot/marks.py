"""Marks: empties under a curve that say when to be there, how long to wait and which way to face."""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...core.errors import FootfallError, SettingError
from ...core.math import Array, length, unit
from ...core.plan.guides import Mark
from ...core.settings.declare import build, is_finite, specs
from ...core.settings.shot import MarkSettings
from ..ownership.belongings import tie
from ..state import scene_rate, world_matrix

FORMAT = 1  # The format of the record on a mark.
KEY = "footfall_mark"


def is_mark(obj: Any) -> bool:
    return KEY in obj


def marks_of(path: Object | None) -> list[Object]:
    """Return the curve's marks, by frame; those without one come last."""
    marks: list[Any] = [obj for obj in path.children if is_mark(obj) and obj.users_collection] if path else []
    return sorted(
        marks,
        key=lambda mark: (not mark.get("timed"), frame if is_finite(frame := mark.get("frame")) else 0, mark.name),
    )


def mark_at(path: Object, position: Array, distance: float, reach: float) -> Object | None:
    """Return the mark that is within `reach` of this place, unless it was put there for another lap of the curve."""
    near: Any = (mark for mark in marks_of(path) if length(world_matrix(mark)[:3, 3] - position) < reach)
    return next(
        (mark for mark in near if abs(mark.get("distance", distance) - distance) < reach and not mark.library), None
    )


def set_mark(
    mark: Any, path: Object, position: Array, facing: Array, settings: MarkSettings, faces: bool, size: float
) -> Object:
    """Set up a mark, or with None a new one. The empty's arrow, which is its Z axis, points along `facing`."""
    if mark is None:
        mark = bpy.data.objects.new("Mark", None)
        homes = [each for each in path.users_collection if not (each.library or each.override_library)]
        (homes[0] if homes else bpy.context.scene.collection).objects.link(mark)
    mark.empty_display_type, mark.empty_display_size = "SINGLE_ARROW", size
    mark.show_name = mark.show_in_front = True
    mark.parent, mark.matrix_parent_inverse = path, Matrix(world_matrix(path).tolist()).inverted_safe()
    mark.location, mark.rotation_euler = position, (math.pi / 2, 0, math.atan2(facing[0], -facing[1]))
    mark.lock_rotation, mark.lock_scale = (True, True, False), (True, True, True)
    mark[KEY], mark["timed"], mark["faces"] = FORMAT, settings.frame is not None, faces
    mark["frame"] = bpy.context.scene.frame_current if settings.frame is None else settings.frame
    mark["distance"] = settings.distance or 0.0
    mark["wait"], known = settings.wait, specs(MarkSettings)
    mark["jump_height"] = settings.jump_height
    mark.id_properties_ui("jump_height").update(description=known["jump_height"].help, min=0.0, subtype="DISTANCE")
    mark.id_properties_ui("timed").update(description="Arrive here on a given frame. The speed is changed to fit")
    mark.id_properties_ui("frame").update(description=known["frame"].help)
    mark.id_properties_ui("wait").update(description=known["wait"].help, min=0.0, precision=2, subtype="TIME_ABSOLUTE")
    mark.id_properties_ui("faces").update(description="Stop here, and face the way that the mark's arrow points")
    mark["upper_body"], mark["move_keys"] = settings.upper_body, settings.move_keys
    for name in ("upper_body", "move_keys"):
        mark.id_properties_ui(name).update(description=known[name].help)
    tie(path, marks_of(path))
    return mark


def set_clip(mark: Any, clip: Action | str, file: str) -> None:
    """Have a mark play a clip, or with neither a clip nor a file nothing. An action is held, so it can be renamed."""
    for name, value in (("play", clip), ("play_file", file)):
        mark.pop(name, None)
        if value:
            mark[name] = value
    mark["upper_body"] = bool(mark.get("upper_body"))  # A mark from an earlier release has no such switch.


def clip_of(mark: Any) -> tuple[Action | str, str] | None:
    """Return the clip that a mark plays and its file, either of which may be empty."""
    clip, file = mark.get("play") or "", mark.get("play_file") or ""
    if not (isinstance(clip, Action | str) and isinstance(file, str)):
        raise SettingError(f"On the mark '{mark.name}', the clip to play is damaged. Choose it again.")
    return (clip, file) if clip or file else None


def read_marks(path: Object, first: int, fps: float) -> tuple[Mark, ...]:
    """Return the curve's marks for a clip that starts on the scene frame `first`."""
    return tuple(_read(mark, first, fps) for mark in marks_of(path))


def _read(mark: Any, first: int, fps: float) -> Mark:
    if mark[KEY] > FORMAT:
        raise FootfallError(f"The mark '{mark.name}' was saved by a newer Footfall. Update Footfall, or delete it.")
    names = ["wait", "jump_height", "distance", *["frame"] * bool(mark.get("timed"))]
    try:
        given = build(MarkSettings, {name: mark.get(name) for name in names})
    except SettingError as error:
        raise SettingError(f"On the mark '{mark.name}', {error}") from error
    matrix = world_matrix(mark)
    frame = None if given.frame is None else (given.frame - first) * fps / scene_rate()
    facing = unit(np.array(matrix[:3, 2])) if mark.get("faces") else None
    return Mark(
        mark.name, matrix[:3, 3], frame, given.wait, facing, given.distance or 0.0, jump_height=given.jump_height
    )
