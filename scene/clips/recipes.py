"""Fingerprints of all that goes into evaluating some objects, on every frame, whatever the current frame is.

No name goes into one, so that renaming and appending leave it alone.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object
from mathutils import Matrix

from ..keys.motion import is_object_path
from ..keys.played import drivers_of, played_curves
from ..ownership.dependencies import Aspect, Input, Setting, inputs_of, parts_of, settings_of
from ..state import AT_REST, DELTAS, read_array
from ..terrain.ground import points_of

Clock = tuple[float, float]  # the rate and offset from the frames of now to those of the bake

_TRANSFORMS = (*AT_REST, "rotation_mode")
_SPLINE = ("type", "use_cyclic_u", "order_u", "use_endpoint_u", "use_bezier_u")
_SOLID = ("extrude", "bevel_depth", "offset", "dimensions", "resolution_u", "body", "size")
_POINTS = ("vertices", "attributes", "splines", "points")  # The paths of keys on single points begin with one of these.
# Blender shows each of these numbers under two names.
_ALIASES = {"angle": "factor", "factor": "angle", "width": "width_pct", "width_pct": "width"}
_MODIFIER_FRAMES = ("frame_start", "frame_end")  # These settings of an F-curve modifier are frames.
_MODIFIER_LENGTHS = ("scale", "frame_step")  # These are lengths in frames.
_SET_BY_HAND = (0, 3)  # Blender's numbers for Free and Aligned in `Keyframe.handle_left_type`.
_MOST_WEIGHTS = 20_000  # Vertices. Blender hands out weights one at a time, so more would slow the sidebar. Tuned.
_PATH = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])')


class Recipe(NamedTuple):
    content: int  # of points, transforms, keys and drivers, which are the same in every release of Blender
    settings: int | None  # of modifiers, constraints and nodes, which releases rearrange. None in a mesh's Edit mode


def recipe_of(wanted: Iterable[Input], stop: Collection[Input], clock: Clock) -> Recipe:
    content, settings, edited = 0, 0, False
    for read in inputs_of(wanted, stop):
        block, animated = read.block, _animated(read.block)
        content += _digest([*_content(read, animated), *sorted(_animation(read, clock))])
        parts = [
            _digest([type(each).__name__, *_free(settings_of(each), animated)]) for each in _acting(read, animated)
        ]
        if parts:
            settings += _digest([*sorted(parts), *_links(read)] if isinstance(block, bpy.types.NodeTree) else parts)
        if isinstance(block, bpy.types.Mesh) and block.is_editmode:
            edited = True
        else:
            settings += _digest(_painted(read))
    return Recipe(content, None if edited else settings)


def _digest(values: Iterable[Any]) -> int:
    digest, plain = 0, []
    for value in values:
        if isinstance(value, np.ndarray):
            digest = zlib.crc32(value.data, digest)
        else:
            plain.append(value)
    return zlib.crc32(repr(plain).encode(), digest)


def _place_of(block: Any, path: str) -> tuple[Any, str] | None:
    """Return the struct that holds what a path leads to, and its name there."""
    found = _PATH.fullmatch(path)
    try:
        return (block.path_resolve(found[1]) if found[1] else block, found[2]) if found else None
    except ValueError:
        return None


def _animated(block: Any) -> dict[tuple[int, str], set[int]]:
    """Return the components that keys or drivers decide, by the address of their struct and their name."""
    found: dict[tuple[int, str], set[int]] = {}
    for curve in (*(curve for _, curve in played_curves(block)), *drivers_of(block)):
        if (place := _place_of(block, curve.data_path)) and hasattr(place[0], "as_pointer"):
            for name in (place[1], _ALIASES.get(place[1], place[1])):
                found.setdefault((place[0].as_pointer(), name), set()).add(curve.array_index)
    return found


def _free(settings: Iterable[Setting], animated: dict[tuple[int, str], set[int]]) -> Iterator[Any]:
    """Yield the values in a plain form, without those that change with the frame."""
    for owner, name, value in settings:
        keyed = animated.get((owner.as_pointer(), name), ()) if animated else ()
        if isinstance(value, (int, float, str)):
            yield None if keyed else value
        elif isinstance(value, set):
            yield None if keyed else sorted(value)
        elif isinstance(value, Matrix):
            yield [row[:] for row in value.row]
        elif isinstance(value, ID) or not hasattr(value, "__len__") or hasattr(value, "keys"):
            yield value is not None
        else:
            yield [each for index, each in enumerate(value[:]) if index not in keyed and isinstance(each, (int, float))]


def _named(owner: Any, names: Iterable[str]) -> Iterator[Setting]:
    return (Setting(owner, name, getattr(owner, name, None)) for name in names)


def _acting(read: Input, animated: dict[tuple[int, str], set[int]]) -> list[Any]:
    parts = [
        each
        for each in parts_of(read)
        if getattr(each, "show_viewport", True) or (each.as_pointer(), "show_viewport") in animated
    ]
    return [*parts, *filter(None, [getattr(read.block, "rigid_body", None)])]


def _links(read: Input) -> list[Any]:
    used = set(parts_of(read))
    return sorted(
        (each.from_node.bl_idname, each.from_socket.identifier, each.to_node.bl_idname, each.to_socket.identifier)
        for each in read.block.links
        if each.to_node in used and not each.is_muted
    )


def _content(read: Input, animated: dict[tuple[int, str], set[int]]) -> Iterator[Any]:
    block = read.block
    if isinstance(block, Object):
        if read.aspect is Aspect.PLACE:
            parenting = ("matrix_parent_inverse", "parent_type") if block.parent else ()
            yield from _free(_named(block, (*_TRANSFORMS, *DELTAS, *parenting)), animated)
        elif block.pose:
            yield sum(_digest(_free(_named(bone, _TRANSFORMS), animated)) for bone in block.pose.bones)
    elif isinstance(block, bpy.types.Key):
        for key in block.key_blocks[1:]:
            if not key.mute and ((key.as_pointer(), "value") in animated or key.value or not block.use_relative):
                yield from _free(_named(key, ["value"]), animated)
                yield from (read_array(each.data, "co", 3) for each in (key, key.relative_key))
    elif not any(curve.data_path.startswith(_POINTS) for _, curve in played_curves(block)):
        yield from _points(block)
    if isinstance(block, bpy.types.Curve) and read.aspect is Aspect.SHAPE:
        yield from _free(_named(block, _SOLID), animated)


def _points(data: Any) -> Iterator[Any]:
    if isinstance(data, bpy.types.Mesh):  # In Edit mode its attributes are empty, but its vertices are as they were.
        yield read_array(data.vertices, "co", 3) if data.is_editmode or not data.vertices else points_of(data)
        yield len(data.polygons), len(data.loops)
    elif isinstance(data, bpy.types.Curve):
        for spline in data.splines:
            yield read_array(spline.points, "co", 4)
            yield from (read_array(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right"))
            yield [getattr(spline, name) for name in _SPLINE[: None if spline.type == "NURBS" else 2]]
    elif isinstance(data, bpy.types.Curves):
        yield read_array(data.points, "position", 3)
    elif isinstance(data, bpy.types.Lattice):
        yield read_array(data.points, "co_deform", 3)
    elif isinstance(data, bpy.types.Armature):
        yield data.pose_position, sum(_digest([each.head[:], each.tail[:]]) for each in data.bones)


def _painted(read: Input) -> Iterator[Any]:
    """Yield the weights and attributes that an object's modifiers may read."""
    obj = read.block
    if not isinstance(obj, Object) or read.aspect is not Aspect.SHAPE or not obj.modifiers:
        return
    if not isinstance(mesh := obj.data, bpy.types.Mesh) or mesh.is_editmode:
        return
    if obj.vertex_groups and len(mesh.vertices) <= _MOST_WEIGHTS:
        yield np.array([(vertex.index, each.weight) for vertex in mesh.vertices for each in vertex.groups]).ravel()
    numbers: list[Any] = [each for each in mesh.attributes if each.data_type == "FLOAT" and not each.is_internal]
    yield sum(_digest([read_array(each.data, "value")]) for each in numbers)


def _animation(read: Input, clock: Clock) -> Iterator[int]:
    """Yield a fingerprint of each curve that bears on this aspect of the block."""

    def bears(curve: FCurve) -> bool:
        if not isinstance(read.block, Object):
            return True
        if read.aspect is Aspect.PLACE:
            return is_object_path(curve.data_path) or curve.data_path.startswith("[")
        return curve.data_path.startswith(("modifiers[", "pose."))

    for player, curve in played_curves(read.block):
        if bears(curve):
            yield _digest([*_keys(curve, clock), *_playing(player, curve, clock)])
    for curve in filter(bears, drivers_of(read.block)):
        yield _digest([*_keys(curve, (1.0, 0.0)), *_driving(curve.driver, clock)])


def _rounded(frames: Any) -> Any:
    """Return frames to the nearest tenth. The shift keeps halves and quarters away from where the rounding tips."""
    return np.floor(np.multiply(frames, 10, dtype=float) + 0.4871) + 0.0


def _keys(curve: Any, clock: Clock) -> Iterator[Any]:
    (rate, offset), keys = clock, curve.keyframe_points
    yield (found[2] if (found := _PATH.fullmatch(curve.data_path)) else ""), curve.array_index, curve.extrapolation
    yield from (read_array(keys, name, dtype=np.int32) for name in ("interpolation", "easing"))
    points = [read_array(keys, "co", 2)]
    for name in ("handle_left", "handle_right"):  # Blender works out the other handles, each release in its own way.
        points.append(
            read_array(keys, name, 2)[np.isin(read_array(keys, f"{name}_type", dtype=np.int32), _SET_BY_HAND)]
        )
    yield from (_rounded(np.vstack(points)[:, 0] * rate + offset), np.vstack(points)[:, 1].copy())
    for each in (each for each in curve.modifiers if not each.mute):
        yield each.type, each.influence, [getattr(each, name, 0) for name in ("strength", "phase", "mode_after")]
        yield _rounded([getattr(each, name, 0) * rate for name in _MODIFIER_LENGTHS])
        yield _rounded([getattr(each, name) * rate + offset for name in _MODIFIER_FRAMES if each.use_restricted_range])
        if each.type in ("GENERATOR", "FNGENERATOR"):
            yield [f"{curve.evaluate((frame - offset) / rate):.3g}" for frame in (17.3, 71.9)]


def _playing(player: Any, curve: FCurve, clock: Clock) -> Iterator[Any]:
    """Yield how a curve is played. Pushing an action down into a strip changes none of this."""
    if not isinstance(player, bpy.types.NlaStrip):
        yield from (player.action_blend_type, player.action_influence, player.action_extrapolation)
        return
    rate, ends = clock[0], curve.range()
    yield from (player.blend_type, 1.0, player.extrapolation)
    lengths = [player.frame_start - player.action_frame_start, player.blend_in, player.blend_out]
    lengths += [max(player.action_frame_start - ends[0], 0), max(ends[1] - player.action_frame_end, 0)]
    if any(timing := [*_rounded(np.array(lengths) * rate).tolist(), round(player.scale * player.repeat - 1, 3) + 0.0]):
        yield timing, round(player.repeat, 3)
    if player.use_reverse or player.use_animated_influence or player.use_animated_time:
        yield player.use_reverse, player.use_animated_influence and not len(player.fcurves) and player.influence
        yield from (part for own in player.fcurves if own.data_path == "influence" for part in _keys(own, clock))


def _driving(driver: Any, clock: Clock) -> Iterator[Any]:
    yield driver.type, driver.expression if driver.type == "SCRIPTED" else ""
    for variable in driver.variables:
        for target in variable.targets:
            yield variable.type, variable.type == "TRANSFORMS" and (target.transform_type, target.transform_space)
            place = _place_of(target.id, target.data_path) if target.id and variable.type == "SINGLE_PROP" else None
            if place and place[1].startswith("[") and hasattr(place[0], "id_data"):
                yield from _custom(*place, clock)


def _custom(owner: Any, name: str, clock: Clock) -> Iterator[Any]:
    """Yield a custom property that a driver reads: its value, or its keys."""
    value = owner.get(bpy.utils.unescape_identifier(name[2:-2]))
    yield from _free([Setting(owner, name, value)], _animated(owner.id_data))
    if isinstance(owner, bpy.types.Scene):  # Any other block is an input itself.
        yield from (part for _, each in played_curves(owner) if each.data_path == name for part in _keys(each, clock))
