"""Curves and animated objects, read as something to follow."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...core.errors import FootfallError
from ...core.math import Array, length
from ...core.math.curves import arc_lengths
from ...core.plan.guides import Line, ObjectMotion
from ...core.rig.character import Character
from ...core.settings.limits import check_size
from ...core.work import Work
from ..keys.motion import animated_range, has_other_movers, object_fcurves
from ..keys.played import animated_paths, last_change, values_on
from ..ownership.given_motion import GivenMotion
from ..ownership.movers import carriers_of
from ..state import read_array, scene_rate, world_matrix

SPEED = "speed"  # This custom property of a curve sets, or keys, the speed along it.
_RESOLUTION = 48  # Points for each segment of a spline, so that a walk does not feel the corners. Tuned.
_RESHAPING = {"HOOK", "SHRINKWRAP", "LATTICE", "CURVE", "ARMATURE", "SIMPLE_DEFORM", "SMOOTH", "CAST", "WARP", "WAVE"}


def is_curve(obj: bpy.types.Object) -> bool:
    return obj.type in ("CURVE", "CURVES")


def read_line(curve: Any, fps: float) -> Line:
    """Return the middle of the curve's longest spline, whatever its bevel, in world space."""
    matrix = world_matrix(curve)
    if curve.mode == "EDIT":
        curve.update_from_editmode()
    if curve.type == "CURVES":
        splines = [(read_array(each.points, "position", 3), False) for each in curve.data.curves]
    else:
        splines = _splines(curve, _RESHAPING | {"NODES"}) or _splines(curve, _RESHAPING)
    if not splines:
        raise FootfallError(f"The path '{curve.name}' has no length. Give it at least two points, apart.")
    placed = [(points @ matrix[:3, :3].T + matrix[:3, 3], closed) for points, closed in splines]
    points, closed = max(placed, key=lambda spline: arc_lengths(spline[0])[-1])
    return Line(points, closed, *_speeds(curve, fps))


def _splines(curve: Any, modifiers: set[str]) -> list[tuple[Array, bool]]:
    """Blender evaluates a bare copy, so that every spline type, shape key and hook counts as it does on screen.

    There are none if these kinds of modifier make faces of the curve, as nodes that build a road do.
    """
    with ExitStack() as undo:
        bare, data = curve.copy(), curve.data.copy()
        undo.callback(bpy.data.curves.remove, data)
        undo.callback(bpy.data.objects.remove, bare)
        bare.data, bare.hide_viewport = data, False
        data.bevel_mode, data.bevel_depth, data.bevel_object, data.extrude, data.offset = "ROUND", 0, None, 0, 0
        data.dimensions = "3D"
        for spline in data.splines:
            spline.resolution_u = _RESOLUTION
        for modifier in [modifier for modifier in bare.modifiers if modifier.type not in modifiers]:
            bare.modifiers.remove(modifier)
        shown = bare
        if bare.modifiers or data.shape_keys:
            bpy.context.scene.collection.objects.link(bare)
            shown = bare.evaluated_get(bpy.context.evaluated_depsgraph_get())
        mesh = shown.to_mesh()
        undo.callback(shown.to_mesh_clear)
        if mesh is None or not len(mesh.edges) or len(mesh.polygons):
            return []
        points, edges = read_array(mesh.vertices, "co", 3), read_array(mesh.edges, "vertices", 2, dtype=np.int32)
    # Each spline's points are in order, and only a closed one has an edge that leaps back.
    edges = np.sort(edges, axis=1)
    onward = edges[:, 1] - edges[:, 0] == 1
    ends = np.setdiff1d(np.arange(len(points)), edges[onward, 0]) + 1
    return [(points[first:end], first in edges[~onward, 0]) for first, end in zip([0, *ends], ends, strict=False)]


def _speeds(curve: Any, fps: float) -> tuple[Array | None, int | None]:
    """Return the speed on each frame from the scene's first, and that frame if the speed is keyed."""
    if SPEED not in curve:
        return None, None
    if isinstance(curve[SPEED], bool) or not isinstance(curve[SPEED], int | float) or not np.isfinite(curve[SPEED]):
        raise FootfallError(f"The '{SPEED}' property of '{curve.name}' must be a number. Correct it or delete it.")
    first = bpy.context.scene.frame_start
    if f'["{SPEED}"]' in animated_paths(curve):
        return property_values(curve, SPEED, first, fps), first
    return np.array([float(curve[SPEED])]), None


def property_values(obj: bpy.types.Object, name: str, first: int, fps: float) -> Array:
    """Return an animated custom property on each frame of a clip, from scene frame `first` until it settles."""
    return values_on(obj, name, clip_frames(first, max(last_change(obj, name), first), fps).tolist())


def read_motion(
    obj: bpy.types.Object, given: GivenMotion, character: Character, fps: float, since: int | None = None
) -> Work[ObjectMotion]:
    """Return an object's motion from its first key or `since` to its last.

    The armature itself carries the creature along.
    """
    armature = given.armature
    if obj == armature:
        first, last = given.frame_range()
        moves = yield from given.moves(clip_frames(first, last, fps).tolist())
        points, pointer = (moves @ np.append(character.origin, 1))[:, :3], moves[:, :3, :3] @ character.axes[:, 0]
    else:
        first, last = moving_range(obj, given)
        first = first if since is None else since
        matrices = (yield from given.on_deck(obj, clip_frames(first, last, fps).tolist()))[:, 0]
        axes = matrices[:, :3, :3]
        levelest = np.argmax((length(axes.transpose(0, 2, 1)[..., :2]) / length(axes.transpose(0, 2, 1))).min(axis=0))
        points, pointer = matrices[:, :3, 3], axes[:, :, levelest]
    angles = np.unwrap(np.arctan2(pointer[:, 1], pointer[:, 0]))
    moving = np.flatnonzero(length(np.diff(points, axis=0)) / character.leg_length + np.abs(np.diff(angles)) > 1e-6)
    if not len(moving):
        raise FootfallError(
            f"The path '{obj.name}' is not a curve and does not move. Key its location, or choose a curve as the path."
        )
    count = moving[-1] + 2
    return ObjectMotion(
        points[:count], angles[:count] - angles[0], first, float(angles[0]) if obj == armature else None
    )


def read_places(obj: bpy.types.Object, given: GivenMotion, first: int, fps: float) -> Work[Array]:
    """Return, as (frames, 3), where an object is, from scene frame `first` for as long as it moves."""
    if not (object_fcurves(obj) or has_other_movers(obj) or given.deck):
        return world_matrix(obj)[None, :3, 3]
    last = max(first, moving_range(obj, given)[1], bpy.context.scene.frame_end if given.deck else first)
    return (yield from given.on_deck(obj, clip_frames(first, last, fps).tolist()))[:, 0, :3, 3]


def moving_range(obj: bpy.types.Object, given: GivenMotion) -> tuple[int, float]:
    return animated_range(obj, carriers_of([obj], given.armature))


def clip_frames(first: int, last: float, fps: float) -> Array:
    """Return the scene's frames at which a clip of this rate has its own."""
    count = np.ceil((last - first) / scene_rate() * fps - 1e-6) + 1
    check_size(1, 1, count)
    return first + np.arange(count) * scene_rate() / fps
