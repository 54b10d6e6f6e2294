"""Footsteps as objects that the user can move, turn and pin."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.clip import Clip
from ...core.errors import FootfallError
from ...core.math import Array, look_rotation
from ...core.plan.guides import Edit
from ..ownership.blocks import discard

FORMAT = 1  # The format of the record on a footprint.
KEY = "footfall_footprint"
_COLLECTION_KEY = "footfall_footprints_of"
_PLANNED_COLOUR = (0.2, 0.6, 1.0, 1.0)  # RGBA: blue.
_PINNED_COLOUR = (1.0, 0.6, 0.1, 1.0)  # RGBA: orange, which is told from blue with any colour vision.


def is_footprint(obj: Any) -> bool:
    return obj is not None and KEY in obj


def owner_of(obj: Any) -> bpy.types.Object | None:
    """Return the armature that a footprint belongs to; None for any other object."""
    if not is_footprint(obj):
        return None
    return next((each[_COLLECTION_KEY] for each in obj.users_collection if each.get(_COLLECTION_KEY)), None)


def is_pinned(obj: Any) -> bool:
    """Moving or turning a footprint pins it."""
    record = _record(obj)
    shown, now = np.reshape(record["shown"], (4, 4)), _placing(obj)
    turned = np.abs(now[:3, :3] - shown[:3, :3]).max() > 1e-3
    return bool(record["pinned"] or turned or np.abs(now[:3, 3] - shown[:3, 3]).max() > 1e-3 * record["size"])


def set_pinned(obj: Any, pinned: bool) -> None:
    record = _record(obj)
    record["pinned"], record["shown"] = pinned, _placing(obj).ravel().tolist()
    obj.color, obj.show_name = _PINNED_COLOUR if pinned else _PLANNED_COLOUR, pinned


def footprints_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    collection = footprint_collection(armature)
    return [obj for obj in collection.objects if is_footprint(obj)] if collection else []


def read_edits(armature: bpy.types.Object) -> tuple[Edit, ...]:
    pairs = [(obj[KEY], _placing(obj)) for obj in footprints_of(armature) if is_pinned(obj)]
    return tuple(
        Edit(record["leg"], np.array(record["planned"]), record["seconds"], placing[:3, 3], placing[:3, :3])
        for record, placing in pairs
    )


def write_footprints(armature: bpy.types.Object, clip: Clip) -> list[bpy.types.Object]:
    """Make the armature's footprints those of this clip, in the order of its steps. Pinned ones stay pinned."""
    steps, trace, character = clip.plan.steps, clip.plan.trace, clip.character
    collection = footprint_collection(armature) or _new_collection(armature)
    existing = footprints_of(armature)
    pinned = [obj for obj in existing if is_pinned(obj)]
    kept = dict(zip(trace.edited.tolist(), pinned, strict=True)) if len(pinned) == len(trace.edited) else {}
    names = [leg.name for leg in character.anatomy.legs]
    spare = {name: [obj for obj in existing[::-1] if obj[KEY]["leg"] == name and obj not in pinned] for name in names}
    meshes = {obj[KEY]["leg"]: obj.data for obj in existing}
    shown = []
    for step, leg in enumerate(steps.leg.tolist()):
        name = names[leg]
        obj = kept.get(step) or (spare[name].pop() if spare[name] else None)
        if obj is None:
            meshes[name] = meshes.get(name) or _sole_mesh(name, character.legs[leg].sole.outline, character.leg_length)
            number = step - int(np.searchsorted(steps.leg, leg))
            obj = bpy.data.objects.new(f"{name} step {number}", meshes[name])
            obj.hide_render = obj.show_in_front = True
            obj.lock_scale = (True, True, True)
            collection.objects.link(obj)
        placing = np.eye(4)
        placing[:3, :3], placing[:3, 3] = steps.rotation[step], steps.position[step]
        obj.matrix_world = Matrix(placing.tolist())
        obj[KEY] = {
            "format": FORMAT,
            "leg": name,
            "seconds": max(float(steps.land[step]), 0.0),
            "planned": trace.planned[step].tolist(),
            "size": character.leg_length,
        }
        set_pinned(obj, step in kept)
        shown.append(obj)
    _remove(set(existing) - set(shown) - set(pinned))
    return shown


def copy_pinned_footprints(armature: bpy.types.Object, other: bpy.types.Object) -> None:
    for obj in filter(is_pinned, footprints_of(armature)):
        (footprint_collection(other) or _new_collection(other)).objects.link(obj.copy())


def remove_footprints(armature: bpy.types.Object) -> None:
    _remove(set(footprints_of(armature)))
    collection = footprint_collection(armature)
    if collection and not collection.all_objects and not collection.children:
        bpy.data.collections.remove(collection)


def _record(obj: Any) -> Any:
    if obj[KEY].get("format", FORMAT) > FORMAT:
        raise FootfallError(
            f"The footprint '{obj.name}' was saved by a newer Footfall. Update Footfall, or clear the footprints."
        )
    return obj[KEY]


def _placing(obj: bpy.types.Object) -> Array:
    """Return the world matrix without scale. `matrix_world` itself lags behind a script's change of location."""
    matrix = np.array(obj.matrix_world if obj.parent or obj.constraints else obj.matrix_basis)
    matrix[:3, :3] = look_rotation(matrix[:3, 0], matrix[:3, 2])
    return matrix


def footprint_collection(armature: bpy.types.Object) -> bpy.types.Collection | None:
    """One that the user has unlinked lives on while the rig points to it, and does not count."""
    collections: Any = bpy.data.collections
    own = [each for each in collections if each.get(_COLLECTION_KEY) == armature]
    shown = (each for each in own if any(each in scene.collection.children_recursive for scene in bpy.data.scenes))
    return next(shown, None)


def _new_collection(armature: bpy.types.Object) -> bpy.types.Collection:
    collection = bpy.data.collections.new(f"{armature.name} Footprints")
    collection[_COLLECTION_KEY] = armature
    bpy.context.scene.collection.children.link(collection)
    return collection


def _sole_mesh(name: str, outline: Array, size: float) -> bpy.types.Mesh:
    """Return a plate the size of the sole, pointed at the front, and big enough to click on."""
    (back, right, _), (front, left, _) = (
        np.minimum(outline.min(0), -0.04 * size),
        np.maximum(outline.max(0), 0.04 * size),
    )
    shoulder = front - 0.4 * (left - right)
    corners = [(back, right), (shoulder, right), (front, (left + right) / 2), (shoulder, left), (back, left)]
    mesh = bpy.data.meshes.new(f"Footprint {name}")
    mesh.from_pydata([(x, y, 0.003 * size) for x, y in corners], [], [range(len(corners))])
    return mesh


def _remove(objects: set[bpy.types.Object]) -> None:
    """A footprint that the user has hung something on stays, as a plain object."""
    for obj in discard(objects):
        del obj[KEY]
