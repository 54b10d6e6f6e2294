"""Clips that no longer fit, because the rig, the path or the terrain has changed since the bake."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.math import Array, length
from .curves import SPEED
from .footprints import is_footprint
from .ground import Source, members_of
from .keys.fcurves import fcurves_of
from .keys.motion import is_moved_from_outside, object_fcurves
from .keys.prints import carried_curves, route_print
from .keys.records import KEY, bone_of, details_of, rest_points
from .keys.tracks import path_of, rotation_property
from .marks import marks_of
from .ownership.given_motion import GivenMotion
from .ownership.layers import played_actions
from .ownership.movers import carriers_of
from .rig_scale import placement_of, root_scales
from .state import AT_REST, read_array
from .stored_settings import route_inputs

_MOVED = 1e-3  # leg lengths
_CARRIER = "parent or constraint target"
_UNSTRETCHED = (1.0, 0.0)  # the rate and offset from the frames of now to those of the bake
_SHAPED = ("MESH", "CURVE", "CURVES", "SURFACE", "FONT", "META")
_TRANSFORMS = (*AT_REST, "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")


def stale_warnings(armature: Object, clips: Mapping[str, Action]) -> list[str]:
    """One warning for each change, with the names of the clips that it spoils."""
    print_of = cache(_source_print)
    spoilt: dict[str, list[str]] = {}
    for name, action in clips.items():
        details = details_of(action)
        if "clip" in details and (
            change := _changed_channels(armature, action, details)
            or _changed_shape(armature, action, details)
            or _changed_scene(armature, action, details, print_of)
        ):
            spoilt.setdefault(change, []).append(f"'{name}'")
    return [
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} out of date: {change}. Bake again."
        for change, names in spoilt.items()
    ]


def input_prints(given: GivenMotion, inputs: Mapping[str, Source | None]) -> dict[str, Any]:
    """What a route keeps of its path, its terrain and whatever carries its rig, to notice a change."""
    armature = given.armature
    sources = {key: source for key, source in inputs.items() if source is not None and source != armature}
    carriers = [obj for obj in given.carriers() if obj not in carriers_of(filter(None, [given.deck]))]
    return {
        "deck": given.deck.name if given.deck else "",
        "clock": _UNSTRETCHED,
        "placed": bool(sources),
        "sources": [
            [
                key,
                source.name,
                isinstance(source, Object),
                _source_print(source, armature, given.deck, key, _UNSTRETCHED),
            ]
            for key, source in (*sources.items(), *((_CARRIER, obj) for obj in carriers))
        ],
    }


def curve_print(path: Object) -> int:
    """A number that changes with a path and its marks."""
    return _source_print(path, path, None, "path", _UNSTRETCHED)


def _changed_channels(armature: Object, action: Action, details: dict[str, Any]) -> str:
    modes = details.get("fit", {}).get("modes", {})
    paths = dict.fromkeys(fcurve.data_path for fcurve in fcurves_of(action))
    for path in paths:
        if not (name := bone_of(path)):
            continue
        if (bone := armature.pose.bones.get(name)) is None:
            return f"bone '{name}' has been renamed or deleted"
        unplayed = path_of(name, rotation_property(bone.rotation_mode)) not in paths
        if path.startswith(path_of(name, "rotation_")) and (
            unplayed or (len(bone.rotation_mode) == len(modes.get(name, "")) == 3 and bone.rotation_mode != modes[name])
        ):
            return f"the rotation mode of bone '{name}' has changed"
    for target, companion in details.get("companions", {}).items():
        if target not in bpy.data.objects or companion not in bpy.data.actions:
            return f"the target '{target}' or its action has been renamed or deleted"
    return ""


def _changed_shape(armature: Object, action: Action, details: dict[str, Any]) -> str:
    if (fit := details.get("fit")) is None:  # the first release did not record it
        return ""
    if not math.isclose(math.prod(root_scales(armature).values()), fit["root_scale"], rel_tol=_MOVED):
        scaled = {path_of(name, "scale") for name in fit["scaled"]}
        if not scaled or not scaled <= {fcurve.data_path for fcurve in fcurves_of(action)}:
            return "the scale of the root bone has changed"
    names, then = fit["bones"], np.array(action[KEY]["rests"]).reshape(-1, 3, 3)
    now, rows = rest_points(armature), {name: row for row, name in enumerate(armature.data.bones.keys())}
    allowed = _MOVED * fit["leg_length"]
    same = np.abs(now[[rows.get(name, 0) for name in names]] - then).max((1, 2)) <= allowed
    for bone in np.flatnonzero(~same).tolist():
        if names[bone] not in rows and np.abs(now - then[bone]).max((1, 2)).min() <= allowed:
            continue  # renamed, and Blender mended the action
        sizes = [float(length(points[1] - points[0])) for points in (then[bone], now[rows.get(names[bone], 0)])]
        if not same.any() and names[bone] in rows and abs(sizes[1] - sizes[0]) > allowed:
            return "the rig's scale has been applied, or its bones resized"
        return f"the rest pose of bone '{names[bone]}' has changed"
    return ""


def _changed_scene(armature: Object, action: Action, details: dict[str, Any], print_of: Callable[..., int]) -> str:
    if not (inputs := details.get("inputs")):
        return ""
    deck = bpy.data.objects.get(inputs["deck"])
    for key, name, is_object, then in inputs["sources"] if deck or not inputs["deck"] else ():
        blocks: Any = bpy.data.objects if is_object else bpy.data.collections
        source = blocks.get(name) or route_inputs(armature).get(key)
        if source is not None and print_of(source, armature, deck, key, tuple(inputs["clock"])) != then:
            return f"its {key.replace('_', ' ')} '{source.name}' has moved or changed"
    keyed = carried_curves(action)
    if action[KEY]["route"] not in (0, route_print(keyed)):
        return "the keys that move the rig have changed"
    if inputs["placed"] and not (keyed or object_fcurves(armature) or is_moved_from_outside(armature)):
        then, now = np.array(details["clip"]["placement"]), placement_of(armature)
        size = details["fit"]["leg_length"]
        if length((now - then)[:3] @ np.diag([size, size, size, 1])).max() > _MOVED * details["clip"]["leg_length"]:
            return "the rig has been moved or scaled away from its route"
    return ""


def _source_print(source: Source, armature: Object, deck: Object | None, key: str, clock: tuple[float, ...]) -> int:
    """A number that changes with the shape, placing or animation of the objects, but not with the current frame."""
    if key in (_CARRIER, "path", "face_target", "look_at", "director") and isinstance(source, Object):
        members, shaped = [source], [source] if source.type in ("CURVE", "CURVES") else []
    else:
        members = [obj for obj in members_of(source) if armature not in carriers_of([obj])]
        members = [obj for obj in members if obj.type in _SHAPED or obj.instance_type != "NONE"]
        members = shaped = [obj for obj in members if not (obj.find_armature() == armature or is_footprint(obj))]
    marks = marks_of(source) if key == "path" and isinstance(source, Object) else []
    prints = [_object_print(obj, clock) for obj in carriers_of([*members, *marks], deck)]
    return sum(prints) + sum(map(_shape_print, shaped)) + sum(_mark_print(mark, clock) for mark in marks)


def _mark_print(mark: Any, clock: tuple[float, ...]) -> int:
    frame = round(mark.get("frame", 0) * clock[0] + clock[1]) if mark.get("timed") else None
    return zlib.crc32(repr((frame, mark.get("wait"), mark.get("faces"))).encode())


def _object_print(obj: Any, clock: tuple[float, ...]) -> int:
    curves, driven = _animation_of(obj)
    parts = [obj.matrix_parent_inverse, *(getattr(obj, name) for name in _TRANSFORMS if name not in driven)]
    for keys in (read_array(each.keyframe_points, "co", 2) for each in curves if not bone_of(each.data_path)):
        parts += [np.round(keys[:, 0] * clock[0] + clock[1], 1) + 0.0, keys[:, 1]]  # adding 0 turns -0 into 0
    if isinstance(speed := obj.get(SPEED), int | float) and f'["{SPEED}"]' not in driven:
        parts.append(speed)
    return _digest(parts)


def _shape_print(obj: Any) -> int:
    driven = _animation_of(obj)[1]
    return _digest([*_shape_of(obj.data), *(_numbers_of(each, driven) for each in obj.modifiers if each.show_viewport)])


def _animation_of(obj: Object) -> tuple[list[bpy.types.FCurve], set[str]]:
    """The curves that the object plays, and every path that they or a driver decide."""
    curves = [fcurve for action in played_actions(obj) for fcurve in fcurves_of(action, obj)]
    return curves, {each.data_path for each in (*curves, *(obj.animation_data.drivers if obj.animation_data else ()))}


def _digest(parts: list[Any]) -> int:
    return zlib.crc32(b"".join(np.array(part, np.float32).tobytes() for part in parts))


def _shape_of(data: Any) -> list[Array]:
    if isinstance(data, bpy.types.Curve):
        knots = [(spline.bezier_points, name) for spline in data.splines for name in ("co", "handle_left")]
        points = [read_array(spline.points, "co", 4) for spline in data.splines]
        closed = np.array([spline.use_cyclic_u for spline in data.splines])
        return [*points, *(read_array(each, name, 3) for each, name in knots), closed]
    if isinstance(data, bpy.types.Mesh):  # in Edit mode its attributes are empty, but its vertices are as they were
        return [read_array(data.vertices, "co", 3), np.array(len(data.polygons))]
    return [read_array(data.points, "position", 3)] if isinstance(data, bpy.types.Curves) else []


def _numbers_of(modifier: Any, driven: Collection[str]) -> list[float]:
    """The numbers that are not at their defaults, which keeps the list the same in other versions of Blender."""
    items = [item for item in modifier.bl_rna.properties if item.type in ("FLOAT", "INT") and not item.is_readonly]
    free = [item for item in items if not item.is_array and modifier.path_from_id(item.identifier) not in driven]
    return sorted(value for item in free if (value := getattr(modifier, item.identifier)) != item.default)
