"""F-curves in and out of actions, with and without slots."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.math import Array
from ..state import read_array
from .records import bone_of

HAS_SLOTS = bpy.app.version >= (4, 4)
_LINEAR = 1  # Blender's number for Linear in `Keyframe.interpolation`.
_BEZIER = 2  # Its number for Bézier.
_BREAKDOWN = 2  # Its number for Breakdown in `Keyframe.type`.
_FREE = 0  # Its number for Free in `Keyframe.handle_left_type`.
_HANDLES = ("handle_left", "handle_right")
_KEY_ENUMS = ("interpolation", "easing", "handle_left_type", "handle_right_type", "type")
_KEY_NUMBERS = ("amplitude", "back", "period")


class Curve(NamedTuple):
    """Keys for one number. Arrays are float32 (keys, 2), as frame and value."""

    path: str
    component: int
    group: str
    points: Array
    handles: tuple[Array, Array] | None = None  # left and right; without them, straight lines join the keys
    cycles: str = ""  # the mode of a Cycles modifier
    onward: bool = True  # whether that acts after the last key as well as before the first
    breakdowns: bytes = b""  # for each key, 1 if it is a breakdown; empty if none is


class SavedCurve(NamedTuple):
    """An exact copy of anybody's curve."""

    path: str
    component: int
    group: str
    options: dict[str, Any]
    keys: dict[str, Array]
    modifiers: list[tuple[Any, dict[str, Any]]]


def active_action(obj: bpy.types.Object) -> bpy.types.Action | None:
    return obj.animation_data.action if obj.animation_data else None


def fcurves_of(action: bpy.types.Action | None, obj: bpy.types.Object | None = None) -> list[bpy.types.FCurve]:
    """Return the action's curves: all, or those of the slot that `obj` plays or would play."""
    if action is None:
        return []
    if not HAS_SLOTS:
        return list(action.fcurves)
    bags = _bags(action)
    data: Any = obj and obj.animation_data
    if data and data.action == action:
        bags = [bag for bag in bags if bag.slot_handle == data.action_slot_handle]
    elif obj and len(bags) > 1:
        slot = slot_for(obj, action)
        bags = [bag for bag in bags if bag.slot == slot]
    return [fcurve for bag in bags for fcurve in bag.fcurves]


def curves_by_slot(action: bpy.types.Action) -> list[tuple[Any, list[bpy.types.FCurve]]]:
    """Return each slot that has curves, with them. Before Blender 4.4 the one slot is None."""
    return [(bag.slot, list(bag.fcurves)) for bag in _bags(action)] if HAS_SLOTS else [(None, list(action.fcurves))]


def slot_for(obj: Any, action: bpy.types.Action) -> Any:
    """Return the slot of an action that is meant for this object, or None. Every object's slot suits every object."""
    slots = [pair for pair in curves_by_slot(action) if pair[0] and pair[0].target_id_type in ("OBJECT", "UNSPECIFIED")]
    if len(slots) < 2:
        return slots[0][0] if slots else None
    bones, data = set(obj.pose.bones.keys() if obj.pose else ()), obj.animation_data
    active = data.action_slot if data and data.action == action else None

    def claim(pair: tuple[Any, list[bpy.types.FCurve]]) -> tuple[int, ...]:
        slot, shared = pair[0], len(bones.intersection(bone_of(curve.data_path) for curve in pair[1]))
        return shared > 0, slot == active, obj in slot.users(), slot.name_display == obj.name, shared

    return max(slots, key=claim)[0]


def slot_players(action: bpy.types.Action, obj: bpy.types.Object) -> dict[bpy.types.Object, Any]:
    """Return the other objects of the scene that the action animates, each with its slot."""
    if not HAS_SLOTS or len(slots := curves_by_slot(action)) < 2:
        return {}
    own, objects = slot_for(obj, action), bpy.context.scene.objects
    found: dict[bpy.types.Object, Any] = {}
    for slot in (each for each, _ in slots if each != own and each.target_id_type == "OBJECT"):
        found |= dict.fromkeys(slot.users() or filter(None, [objects.get(slot.name_display)]), slot)
    return {other: slot for other, slot in found.items() if other != obj and not other.library}


def count_fcurves(action: bpy.types.Action) -> int:
    return sum(len(bag.fcurves) for bag in _bags(action)) if HAS_SLOTS else len(action.fcurves)


def set_action(obj: bpy.types.Object, action: Any, slot: Any = None) -> None:
    """Make the object play an action. From Blender 4.4 on, nothing plays without a slot."""
    data: Any = obj.animation_data or obj.animation_data_create()
    if data.action != action:
        slot = slot or (slot_for(obj, action) if action else None)
        data.action = action
    if HAS_SLOTS and action:
        slot = slot or data.action_slot or next(iter(data.action_suitable_slots), None)
        if data.action_slot != slot:
            data.action_slot = slot


def remove_fcurve(action: bpy.types.Action, fcurve: bpy.types.FCurve) -> None:
    for holder in _bags(action) if HAS_SLOTS else [action]:
        if fcurve in holder.fcurves[:]:
            holder.fcurves.remove(fcurve)
            return


def slot_name(obj: bpy.types.Object) -> str:
    """Return the name of the slot that the object last played. Blender picks a new action's slot by that name."""
    return getattr(obj.animation_data, "last_slot_identifier", "")[2:] or obj.name


def write_curves(
    action: bpy.types.Action, owner: str, curves: Sequence[Curve], kind: str = "OBJECT", old: Iterable[Curve] = ()
) -> None:
    """Make these the action's only curves. `owner` names the slot, and `kind` is its type of data.

    `old` are curves that it is known to hold, of which only what differs is written.
    """
    holder = _holder(action, owner, kind)
    # Keeping the same curves spares Blender from rebuilding its dependency graph while a slider is dragged.
    found = {(fcurve.data_path, fcurve.array_index): fcurve for fcurve in holder.fcurves}
    groups, known = dict(holder.groups.items()), {curve[:2]: curve for curve in old}
    for curve in curves:
        fcurve, before = found.pop(curve[:2], None), known.get(curve[:2])
        if fcurve and before and not (before.handles or curve.handles) and before[5:] == curve[5:]:
            _move_keys(fcurve, before.points, curve.points)
        else:
            _fill(fcurve or _new(holder, groups, curve.path, curve.component, curve.group), curve)
    for fcurve in found.values():
        holder.fcurves.remove(fcurve)
    if found:
        for group in [group for group in holder.groups if not group.channels]:
            holder.groups.remove(group)
    action.update_tag(refresh={"TIME"})  # The rig takes the action's pose again, even if no key has changed.


def read_curve(fcurve: bpy.types.FCurve) -> Curve | None:
    """Return the curve as `write_curves` takes it, or None if it has features that Footfall never writes."""
    keys, modifiers = fcurve.keyframe_points, fcurve.modifiers
    count = len(keys)
    kinds, flat = np.empty(count, np.uint8), np.empty(2 * count, np.float32)
    keys.foreach_get("interpolation", kinds)
    keys.foreach_get("co", flat)
    handles = None
    if kinds.tobytes() != _filled(count, _LINEAR).tobytes():
        if (kinds != _BEZIER).any():
            return None
        handles = read_array(keys, "handle_left", 2), read_array(keys, "handle_right", 2)
    cycles, onward = "", True
    if modifiers:
        first: Any = modifiers[0]
        if len(modifiers) > 1 or first.type != "CYCLES" or first.mute or first.cycles_before or first.cycles_after:
            return None
        cycles, onward = first.mode_before, first.mode_after != "NONE"
        if first.mode_after not in (cycles, "NONE"):
            return None
    if fcurve.mute or fcurve.extrapolation != "CONSTANT":
        return None
    group = fcurve.group
    return Curve(
        fcurve.data_path, fcurve.array_index, group.name if group else "", flat.reshape(-1, 2), handles, cycles, onward
    )


def has_points(fcurves: Sequence[bpy.types.FCurve], curves: Sequence[Curve]) -> bool:
    """Return whether the F-curves have just these keys, in any order. It does not look at their options."""
    found = []
    for fcurve in fcurves:
        keys = fcurve.keyframe_points
        keys.foreach_get("co", flat := np.empty(2 * len(keys), np.float32))
        found.append(zlib.crc32(flat.data))
    return sorted(found) == sorted(zlib.crc32(curve.points.data) for curve in curves)


def fingerprint(curves: Iterable[Curve]) -> int:
    """Return a number that changes with any key. Renaming bones and sorting channels leave it alone."""
    total = 0
    for curve in curves:
        digest = zlib.crc32(curve.points.data, curve.component + len(curve.cycles) + (not curve.onward))
        for handles in curve.handles or ():
            digest = zlib.crc32(handles.data, digest)
        total += digest
    return total % 2**31


def save_fcurve(fcurve: bpy.types.FCurve) -> SavedCurve:
    keys = fcurve.keyframe_points
    arrays = {name: read_array(keys, name, dtype=np.int32) for name in _KEY_ENUMS}
    arrays |= {name: read_array(keys, name) for name in _KEY_NUMBERS}
    arrays |= {name: read_array(keys, name, 2) for name in ("co", *_HANDLES)}
    options = {name: getattr(fcurve, name) for name in ("extrapolation", "auto_smoothing", "mute")}
    modifiers = [(modifier.type, writable_values(modifier)) for modifier in fcurve.modifiers]
    group = fcurve.group.name if fcurve.group else ""
    return SavedCurve(fcurve.data_path, fcurve.array_index, group, options, arrays, modifiers)


def add_saved(action: bpy.types.Action, owner: str, curves: Iterable[SavedCurve]) -> None:
    """Add saved curves to an action that lacks them."""
    groups: dict[str, Any] = {}
    for saved in curves:
        holder = _holder(action, owner)
        groups = groups or dict(holder.groups.items())
        fcurve = _new(holder, groups, saved.path, saved.component, saved.group)
        fcurve.keyframe_points.add(len(saved.keys["co"]))
        for name, array in saved.keys.items():
            fcurve.keyframe_points.foreach_set(name, array.reshape(-1))
        modifiers = [(fcurve.modifiers.new(kind), values) for kind, values in saved.modifiers]
        for item, values in [(fcurve, saved.options), *modifiers]:
            for name, value in values.items():
                setattr(item, name, value)
        fcurve.update()


def writable_values(struct: Any) -> dict[str, Any]:
    items = [item for item in struct.bl_rna.properties if not item.is_readonly]
    values = ((item, getattr(struct, item.identifier)) for item in items)
    return {item.identifier: tuple(value) if getattr(item, "is_array", False) else value for item, value in values}


def _bags(action: Any) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _holder(action: Any, owner: str, kind: str = "OBJECT") -> Any:
    """Whatever has the action's `fcurves` and `groups` in this version of Blender."""
    if not HAS_SLOTS:
        action.id_root = kind
        return action
    slot = action.slots[0] if action.slots else action.slots.new(kind, owner)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def _new(holder: Any, groups: dict[str, Any], path: str, component: int, group: str) -> bpy.types.FCurve:
    """`groups` are the holder's by name, and gain any new one. Blender would search them all for each curve."""
    if not HAS_SLOTS:
        return holder.fcurves.new(path, index=component, action_group=group)
    fcurve = holder.fcurves.new(path, index=component)
    if group:
        if group not in groups:
            groups[group] = holder.groups.new(group)
        fcurve.group = groups[group]
    return fcurve


def _fill(fcurve: bpy.types.FCurve, curve: Curve) -> None:
    keys, count = fcurve.keyframe_points, len(curve.points)
    keys.clear()
    keys.add(count)
    keys.foreach_set("co", curve.points.reshape(-1))
    if curve.handles:
        for name, handles in zip(_HANDLES, curve.handles, strict=True):
            keys.foreach_set(f"{name}_type", _filled(count, _FREE))
            keys.foreach_set(name, handles.reshape(-1))
    else:
        keys.foreach_set("interpolation", _filled(count, _LINEAR))
    if curve.breakdowns:
        keys.foreach_set("type", np.frombuffer(curve.breakdowns, np.uint8).astype(np.int32) * _BREAKDOWN)
    modifiers = fcurve.modifiers
    while modifiers:
        modifiers.remove(modifiers[0])
    if curve.cycles:
        cycles: Any = modifiers.new("CYCLES")
        cycles.mode_before, cycles.mode_after = curve.cycles, curve.cycles if curve.onward else "NONE"
    fcurve.update()


def _move_keys(fcurve: bpy.types.FCurve, old: Array, new: Array) -> None:
    """Give a curve of straight lines other keys, and leave its modifier alone."""
    if old.tobytes() == new.tobytes():
        return
    keys = fcurve.keyframe_points
    if len(old) != len(new):
        keys.clear()
        keys.add(len(new))
        keys.foreach_set("interpolation", _filled(len(new), _LINEAR))
    keys.foreach_set("co", new.reshape(-1))
    keys.handles_recalc()


@lru_cache(maxsize=64)
def _filled(count: int, value: int) -> Array:
    return np.full(count, value, np.uint8)  # Blender copies enums ten times faster as bytes, which they are.
