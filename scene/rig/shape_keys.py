"""The shape keys that go with an action, as channels."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from ...core.rig.animation import Channel
from ..keys.fcurves import curves_by_slot, fcurves_of
from .skin import skinned_meshes

SHAPES = "footfall_shapes"  # On a clip, the actions of its meshes' shape keys. On one of those, what it is for.
_PREFIX = 'key_blocks["'
_NEAR = 1.0  # Frames by which shape keys may be keyed outside the action that they go with. Tuned.


def is_shape(path: str) -> bool:
    return path.startswith(_PREFIX)


def shape_targets(armature: Object) -> dict[tuple[str, int], Object]:
    """Return the mesh that each channel's path and component mean. The component counts meshes that have that path."""
    found: dict[tuple[str, int], Object] = {}
    for mesh in _shaped_meshes(armature):
        for block in keys_of(mesh).key_blocks[1:]:
            path = block.path_from_id("value")
            found[path, sum(path == other for other, _ in found)] = mesh
    return found


def keys_of(mesh: Any) -> Any:
    return getattr(mesh.data, "shape_keys", None)


def shape_curves(armature: Object, action: Action) -> dict[Channel, FCurve]:
    """Return the curves that move the rig's shape keys while the action plays."""
    targets = shape_targets(armature)
    curves = {mesh: _curves_for(armature, mesh, action) for mesh in set(targets.values())}
    return {
        Channel(path, component, 0.0, False): curves[mesh][path]
        for (path, component), mesh in targets.items()
        if path in curves[mesh]
    }


def shape_actions(clip: Any) -> dict[Object, Action]:
    """Return a baked clip's action for the shape keys of each mesh."""
    actions = [each for each in clip.get(SHAPES, {}).values() if each] if clip else []
    return {mesh: each for each in actions if (mesh := each.get(SHAPES, {}).get("mesh")) and keys_of(mesh)}


def _shaped_meshes(armature: Object) -> list[Object]:
    """Return one object for each set of shape keys, in an order that another copy of the rig shares."""
    meshes = sorted((each for each in skinned_meshes(armature) if keys_of(each)), key=lambda each: each.name)
    return list({keys_of(each): each for each in meshes}.values())


def _curves_for(armature: Object, mesh: Object, action: Action) -> dict[str, FCurve]:
    keys = keys_of(mesh)
    data, baked = keys.animation_data, shape_actions(action).get(mesh)
    for each in filter(None, (baked, action, *(_partners(armature, data, action) if data else ()))):
        slots = [(slot, own) for slot, own in curves_by_slot(each) if any(is_shape(curve.data_path) for curve in own)]
        names = f"KE{keys.name}", getattr(data, "last_slot_identifier", "")
        mine = [own for slot, own in slots if not slot or keys in slot.users() or slot.identifier in names]
        if found := next(iter(mine or [own for _, own in slots if each != action and len(slots) == 1]), None):
            return {curve.data_path: curve for curve in found if not (curve.mute or curve.is_empty)}
    return {}


def _partners(armature: Object, data: Any, action: Action) -> list[Action]:
    """Return the shape keys' actions that may go with the rig's, the likeliest first.

    Importers give the two one name, or tracks of one name. By hand, they are keyed over the same frames.
    """
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    names = {track.name for track in tracks if any(strip.action == action for strip in track.strips)}
    found = [strip.action for track in data.nla_tracks if track.name in names for strip in track.strips]
    active = data.action[SHAPES].get("displaced") if data.action and SHAPES in data.action else data.action
    if active and "|" in action.name and "|" in active.name:  # An FBX has "owner|take" for each.
        name = f"{active.name.partition('|')[0]}|{action.name.partition('|')[2]}"
        return [*found, *(each for each in bpy.data.actions if each.name == name)]
    in_strips = [strip.action for track in data.nla_tracks for strip in track.strips]
    if active and active not in in_strips and all(is_shape(curve.data_path) for curve in fcurves_of(active)):
        (first, last), (start, end) = active.frame_range[:], action.frame_range[:]
        found += [active] * (first >= start - _NEAR and last <= end + _NEAR)
    return found
