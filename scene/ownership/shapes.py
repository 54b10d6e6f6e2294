"""A clip's actions for shape keys, which play while it does and then give way to what they displaced."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from bpy.types import Action

from ..rig.shape_keys import SHAPES, keys_of, shape_actions
from ..state import read_array


def switch_shapes(former: Action | None, action: Action | None) -> None:
    """Have the meshes play the shape keys of `action` in place of those of `former`."""
    for mesh, own in shape_actions(former).items():
        keys, note = keys_of(mesh), own[SHAPES]
        if keys.animation_data and keys.animation_data.action == own:
            displaced = note.get("displaced")
            slots = getattr(displaced, "slots", {})
            _play(keys, displaced, slots.get(note.get("slot", "")))
            for block in keys.key_blocks:
                block.value = note.get("values", {}).get(block.name, block.value)
    for mesh, own in shape_actions(action).items():
        keys = keys_of(mesh)
        data = keys.animation_data or keys.animation_data_create()
        if data.action != own:
            own[SHAPES].update(_displaced(keys))
            _play(keys, own, next(iter(getattr(own, "slots", ())), None))


def keep_shapes(undo: ExitStack, *clips: Action | None) -> None:
    """Note on `undo` how to give the meshes of these clips back their present shapes and actions."""
    for keys in {keys_of(mesh) for clip in clips for mesh in shape_actions(clip)}:
        undo.callback(keys.key_blocks.foreach_set, "value", read_array(keys.key_blocks, "value").ravel())
        if data := keys.animation_data:
            undo.callback(_play, keys, data.action, getattr(data, "action_slot", None))
        else:
            undo.callback(keys.animation_data_clear)


def _displaced(keys: Any) -> dict[str, Any]:
    data = keys.animation_data
    if data.action and SHAPES in data.action and "mesh" in (note := data.action[SHAPES]):
        return {"displaced": note.get("displaced"), "slot": note.get("slot", ""), "values": dict(note["values"])}
    slot = getattr(data, "action_slot", None)
    values = {block.name: block.value for block in keys.key_blocks}
    return {"displaced": data.action, "slot": slot.identifier if slot else "", "values": values}


def _play(keys: Any, action: Action | None, slot: Any) -> None:
    keys.animation_data.action = action
    if action and slot:
        keys.animation_data.action_slot = slot
