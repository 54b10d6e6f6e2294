"""The values of animated shape keys over each clip, whether keys or drivers move them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.math import Array
from ..isolation import evaluator
from ..keys.fcurves import curves_by_slot
from ..keys.records import bone_of
from ..ownership.showing import as_shown
from ..state import read_array
from .takes import Take

Shapes = dict[str, dict[str, Array]]  # per mesh object's name and shape key: a value for each key of a clip
_STILL = 1e-4  # A shape key whose value changes by less does not move visibly. Tuned.


def sample_shapes(armature: Object, meshes: Iterable[Object], takes: Sequence[Take]) -> list[Shapes]:
    """Return the shape keys that some take changes. Every take has them all, so that none inherits a value."""
    keyed = _animated_keys(meshes)
    if not keyed or not takes:
        return [{} for _ in takes]
    stored = {obj: read_array(keys.key_blocks, "value").ravel() for obj, keys in keyed.items()}
    sampled = [_values(armature, keyed, take) for take in takes]
    shapes: list[Shapes] = [{} for _ in takes]
    for obj, keys in keyed.items():
        changes = np.ptp(np.vstack([stored[obj], *(values[obj] for values in sampled)]), axis=0) > _STILL
        for column, block in enumerate(keys.key_blocks):
            for own, values in zip(shapes, sampled) if column and changes[column] and not block.mute else ():
                own.setdefault(obj.name, {})[block.name] = values[obj][:, column]
    return shapes


@contextmanager
def playing_shapes(meshes: Iterable[Object], action: Action) -> Iterator[None]:
    """Within the block the meshes' shape keys play their slot of this action, and no part of another clip.

    An imported clip has such a slot, which Blender does not switch to when the rig takes the action.
    """
    with ExitStack() as undo:
        for keys in set(_animated_keys(meshes).values()):
            data = keys.animation_data
            names = (f"KE{keys.name}", getattr(data, "last_slot_identifier", ""))
            own = next((slot for slot, _ in curves_by_slot(action) if slot and slot.identifier in names), None)
            curves = [curve for _, each in curves_by_slot(data.action) for curve in each] if data.action else []
            of_a_clip = hasattr(data, "action_slot") and any(bone_of(curve.data_path) for curve in curves)
            if data.action != action and (own or of_a_clip):
                undo.callback(keys.key_blocks.foreach_set, "value", read_array(keys.key_blocks, "value").ravel())
                undo.callback(_play, data, data.action, data.action_slot)
                _play(data, action if own else None, own)
        yield


def _play(data: Any, action: Action | None, slot: Any) -> None:
    data.action = action
    if action:
        data.action_slot = slot


def _animated_keys(meshes: Iterable[Object]) -> dict[Object, Any]:
    return {obj: keys for obj in meshes if (keys := getattr(obj.data, "shape_keys", None)) and keys.animation_data}


def _values(armature: Object, keyed: dict[Object, Any], take: Take) -> dict[Object, Array]:
    """Return each mesh's values (keys, shape keys)."""
    with (
        as_shown(armature, take.action),
        playing_shapes(keyed, take.action),
        evaluator([armature, *keyed], len(take.frames)) as evaluate,
    ):
        rows = [
            [read_array(keys.evaluated_get(graph).key_blocks, "value").ravel() for keys in keyed.values()]
            for graph in map(evaluate, take.frames)
        ]
    return {obj: np.array(own, float) for obj, own in zip(keyed, zip(*rows))}
