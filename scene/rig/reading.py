"""Read an armature at rest into a Skeleton."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.errors import FootfallError
from ...core.math import Array, nearest_rotation
from ...core.rig.binding import without_strays
from ...core.rig.pieces import with_pieces_joined
from ...core.rig.skeleton import Skeleton, Skin
from ..recent import Recent, held
from ..state import revealed
from .data import armature_data, pose_bones
from .hierarchy import effective_parents, ik_ends
from .meshes import mesh_ranks, with_caged
from .scale import placement_of, world_scaling
from .skin import carrying_bone, read_skin, skin_signature, skinned_meshes


@dataclass(frozen=True)
class _Reading:
    signature: tuple[object, ...]
    skeleton: Skeleton
    complete: bool  # False if read while Blender was drawing, when modifiers cannot be evaluated


# Holds no Blender data and is checked by content, so it outlives undo and file loads safely.
_readings: Recent[int, _Reading] = Recent(32)


def read_skeleton(armature: bpy.types.Object, *, thorough: bool = False) -> Skeleton:
    """Return the rig at rest, in world space. An unchanged rig gives the same object again, quickly.

    Blender has no quick way to read all skin weights and constraints, so the check for changes
    samples them. `thorough` reads everything again.
    """
    require_armature(armature)
    key = "skeleton", armature.session_uid, armature.matrix_basis.copy().freeze(), armature.matrix_world.copy().freeze()
    return _checked_reading(armature, thorough) if thorough else held(key, partial(_checked_reading, armature, False))


def _checked_reading(armature: bpy.types.Object, thorough: bool) -> Skeleton:
    _catch_up(armature)
    if not armature_data(armature).bones:
        raise FootfallError(f"'{armature.name}' has no bones. Add some, or choose another armature.")
    if armature.pose is None:
        raise FootfallError(f"'{armature.name}' is not in a scene. Link it to a collection of this one.")
    meshes = with_caged(skinned_meshes(armature))
    signature = (_bone_signature(armature), mesh_ranks(meshes), *(skin_signature(mesh, armature) for mesh in meshes))
    known = _readings.get(armature.as_pointer())
    if known is None or thorough or known.signature != signature or (not known.complete and _may_write(armature)):
        complete = _may_write(armature)
        skeleton = _read(armature, meshes, complete)
        if known is not None and _same(known.skeleton, skeleton):
            skeleton = known.skeleton
        known = _Reading(signature, skeleton, complete)
    _readings[armature.as_pointer()] = known
    return known.skeleton


def forget_skeletons() -> None:
    _readings.clear()


def require_armature(armature: bpy.types.Object | None) -> None:
    try:
        if isinstance(armature, bpy.types.Object) and armature.type == "ARMATURE":
            return
        what = "Nothing is selected" if armature is None else f"'{getattr(armature, 'name', armature)}' is not one"
    except ReferenceError:
        what = "This one has been deleted"
    raise FootfallError(f"Footfall needs an armature object. {what}. Select an armature.")


def require_bones(armature: bpy.types.Object, names: list[str]) -> None:
    for name in names:
        if name not in armature_data(armature).bones:
            raise FootfallError(f"'{armature.name}' has no bone '{name}'. Check the spelling.")


def prominence(armature: Any) -> tuple[int, int]:
    """Ranks a file's armatures by the mesh that they move. A generated rig has more bones than its metarig."""
    meshes: list[Any] = skinned_meshes(armature)
    return sum(len(mesh.data.vertices) for mesh in meshes), len(armature.data.bones)


def _may_write(armature: bpy.types.Object) -> bool:
    """Blender refuses changes to data while it draws."""
    try:
        armature.tag = armature.tag
    except AttributeError:
        return False
    return True


def _catch_up(armature: bpy.types.Object) -> None:
    """Bring in edits that Blender has not evaluated yet: Edit mode's bones and a script's moves."""
    data = armature_data(armature)
    edited = data.is_editmode and _shape(data.edit_bones, "head", "tail") != _shape(
        data.bones, "head_local", "tail_local"
    )
    if (edited or armature.pose is None or _has_moved(armature)) and _may_write(armature):
        if edited:
            armature.update_from_editmode()
        with revealed([armature] if armature.users_scene else []):
            bpy.context.evaluated_depsgraph_get()  # This evaluates pending changes.


def _shape(bones: bpy.types.bpy_prop_collection, head: str, tail: str) -> set[tuple[object, ...]]:
    return {
        (
            bone.name,
            bone.parent.name if bone.parent else None,
            *(round(x, 4) for x in (*getattr(bone, head), *getattr(bone, tail))),
        )
        for bone in bones
    }


def _has_moved(thing: bpy.types.Object) -> bool:
    expected = thing.matrix_basis
    if thing.parent:
        expected = thing.parent.matrix_world @ thing.matrix_parent_inverse @ expected
    actual = np.array(thing.matrix_world)
    moved = np.abs(np.array(expected) - actual).max() > 1e-5 * np.abs(actual).max()
    return bool(moved) or (thing.parent is not None and _has_moved(thing.parent))


def _column(items: bpy.types.bpy_prop_collection, name: str, width: int = 1, kind: type = np.float32) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values


def _bone_signature(armature: bpy.types.Object) -> tuple[object, ...]:
    bones = armature_data(armature).bones
    return (
        placement_of(armature).tobytes(),
        bones.keys(),
        _column(bones, "matrix_local", 16).tobytes(),
        # These are relative to the parent, so they also show a change of parent.
        _column(bones, "head", 3).tobytes(),
        _column(bones, "tail", 3).tobytes(),
        _column(bones, "use_deform", kind=bool).tobytes(),
        _column(bones, "use_connect", kind=bool).tobytes(),
        _limits(armature).tobytes(),
        any(bone.constraints for bone in pose_bones(armature)),
    )


def _limits(armature: bpy.types.Object) -> Array:
    """Return limits (pose bones, 3, 2) in radians, from each bone's IK limits and locks."""
    bones = pose_bones(armature)
    limits = np.tile([-np.inf, np.inf], (len(bones), 3, 1))
    for axis, letter in enumerate("xyz"):
        limited = _column(bones, f"use_ik_limit_{letter}", kind=bool)
        if limited.any():
            for end, word in enumerate(("min", "max")):
                limits[limited, axis, end] = _column(bones, f"ik_{word}_{letter}")[limited]
        limits[_column(bones, f"lock_ik_{letter}", kind=bool), axis] = 0
    return limits


def _world_matrix(armature: bpy.types.Object) -> Array:
    world = placement_of(armature)
    scales = np.linalg.svd(world[:3, :3], compute_uv=False) if np.isfinite(world).all() else np.zeros(3)
    if scales[2] < 1e-9:
        raise FootfallError(f"'{armature.name}' is scaled to nothing. Give it a scale above zero.")
    return world


def _read(armature: bpy.types.Object, meshes: list[bpy.types.Object], with_modifiers: bool) -> Skeleton:
    bones = armature_data(armature).bones
    world = _world_matrix(armature)
    deforming = {bone.name for bone in bones if bone.use_deform}
    deforming |= {name for mesh in meshes if (name := carrying_bone(mesh, armature))}
    deforming = deforming or set(bones.keys())
    rows = {name: row for row, name in enumerate(bones.keys())}
    (skin, unweighted), scaling = read_skin(armature, meshes, rows, with_modifiers), world_scaling(armature)
    weights = np.bincount(skin.bones.ravel(), skin.weights.ravel(), len(rows))
    parents = effective_parents(armature, deforming, {name for name, row in rows.items() if weights[row] > 0})
    index = {name: bone for bone, name in enumerate(parents)}
    skin = replace(skin, bones=np.array([index.get(name, 0) for name in rows])[skin.bones])
    kept = [rows[name] for name in parents]
    rests = world @ _column(bones, "matrix_local", 16).reshape(-1, 4, 4)[kept].transpose(0, 2, 1)
    tails = _column(bones, "tail_local", 3).reshape(-1, 3)[kept] @ world[:3, :3].T + world[:3, 3]
    axes = nearest_rotation(rests[:, :3, :3])
    rows = {name: row for row, name in enumerate(pose_bones(armature).keys())}
    limits = _limits(armature)[[rows[name] for name in parents]]
    if np.linalg.det(world) < 0:
        # Keep the axes right-handed. Turns about the other two then count the other way.
        axes[:, :, 0] *= -1
        limits[:, 1:] = -limits[:, 1:, ::-1]

    skeleton = Skeleton(
        names=tuple(parents),
        parents=np.array([-1 if parent is None else index[parent] for parent in parents.values()]),
        heads=rests[:, :3, 3].copy(),
        tails=tails,
        axes=axes,
        deforms=np.array([name in deforming for name in parents]),
        limits=limits,
        skin=replace(skin, points=skin.points @ scaling[:3, :3].T + scaling[:3, 3]),
        connected=np.array([bones[name].use_connect and bones[name].parent.name in index for name in parents]),
        unweighted=unweighted,
        ik_ends=ik_ends(armature, world),
    )
    skeleton = without_strays(skeleton)
    return skeleton if any(bone.constraints for bone in pose_bones(armature)) else with_pieces_joined(skeleton)


def _same(first: Skeleton | Skin, second: Skeleton | Skin) -> bool:
    pairs = ((getattr(first, field.name), getattr(second, field.name)) for field in fields(first))
    return all(_same(a, b) if isinstance(a, Skin) else np.array_equal(a, b) for a, b in pairs)
