"""Which of a rig's actions were imported from a model, and whether they still play as the model's clips do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.math import Array, length
from ...core.output.spelling import GODOT_LOOP
from ..examples.finding import fits, own_curves
from ..examples.reading import as_made, span_of
from ..examples.visiting import visiting
from ..keys.fcurves import curves_by_slot
from ..keys.records import bone_of, rest_points, stamp_of
from ..ownership.polish import layers_of
from ..ownership.showing import shown_frames
from ..sampling import sample_parts
from ..state import read_array, scene_rate

_SAME_POSE = 2e-3  # Units of rotation or scale, or a share of the skeleton's size. Importers differ by less. Tuned.
_SAME_LENGTH = 0.01  # Seconds by which two clips of one length may differ. It is less than a frame. Tuned.
_SAME_KEY = 1e-5  # Seconds, or a channel's own units. It allows for single precision.
_SHAPE_SAMPLES = 200  # Moments at which a shape key is compared, enough to catch a blink. Tuned.
_LINEAR = 1  # Blender's number for that interpolation. Constant is 0, and the higher ones are curved.


def animation_of(action_name: str, animations: Iterable[str]) -> str | None:
    """Importers put the object's name before an animation's or after it, and Blender numbers repeats."""
    names = [action_name, _unnumbered(action_name)]
    rigs = {_unnumbered(obj.name) for obj in bpy.data.objects if obj.type == "ARMATURE"}
    names += [re.sub(rf"_{re.escape(rig)}(\.\d{{3}})?$", "", name) for name in names for rig in sorted(rigs)]
    parts = [plain_name(part) for name in names for part in name.split("|")[:-3:-1]]
    by_name = {plain_name(animation): animation for animation in animations}
    by_name = {_unnumbered(name): animation for name, animation in by_name.items()} | by_name
    return next((by_name[part] for part in parts if part in by_name), None)


def plain_name(animation: str) -> str:
    return animation.rpartition("|")[2].removesuffix(GODOT_LOOP)


def imports_among(actions: Iterable[Action], animations: Iterable[str]) -> dict[Action, str]:
    """Return the animation that each action is named after, for those that are."""
    names = list(animations)
    found = {action: animation_of(action.name, names) for action in actions if stamp_of(action) is None}
    return {action: animation for action, animation in found.items() if animation is not None}


def unedited(armature: Object, path: Path, imports: Mapping[Action, str], animations: Iterable[str]) -> set[Action]:
    """Return the actions that play as their animations do when the file is imported again."""
    if not imports:
        return set()
    rate, names = scene_rate(), list(animations)
    spans = {action: span_of(armature, action) for action in imports}
    keys = {action: _keys(armature, action) for action in imports}
    layered = {action for action in imports if layers_of(armature, action).players}
    same, doubtful = set(), []
    with visiting(path) as visit:
        rig = max(visit.armatures, key=lambda each: len(set(each.data.bones.keys()) & set(armature.data.bones.keys())))
        # Blender's numbers depend on what the scene holds, so they do not tell two animations of one name apart.
        fresh = [(animation_of(name, names) or "", each) for name, each in visit.actions.items() if fits(rig, each)]
        for action, animation in imports.items():
            for theirs in (each for name, each in fresh if _unnumbered(name) == _unnumbered(animation)):
                (first, last), span = spans[action], span_of(rig, theirs)
                if abs((last - first) / rate - (span[1] - span[0]) / scene_rate()) >= _SAME_LENGTH:
                    continue
                if not _same_shapes(_shape_values(action, spans[action]), _shape_values(theirs, span)):
                    continue
                if action not in layered and _same_keys(keys[action], _keys(rig, theirs)):
                    same.add(action)
                else:  # Another importer, or other options, may give the same motion by other keys.
                    poses = _local_poses(rig, theirs, np.linspace(*span, _samples(spans[action])))
                    doubtful.append((action, _keyed_bones(rig, theirs), poses))
    size = float(length(np.ptp(rest_points(armature)[:, 0], axis=0))) or 1.0
    for action, keyed, poses in doubtful:
        own = _local_poses(armature, action, np.linspace(*spans[action], _samples(spans[action])))
        bones = ({""} | keyed | _keyed_bones(armature, action)) & own.keys() & poses.keys()
        if all(np.abs((own[bone] - poses[bone]) / (1, 1, 1, size)).max() < _SAME_POSE for bone in bones):
            same.add(action)
    return same


def _unnumbered(name: str) -> str:
    return re.sub(r"\.\d{3}$", "", name)


def _keys(armature: Object, action: Action) -> dict[tuple[Any, ...], Array]:
    """Return each curve's keys (keys, 3): seconds, value and kind of interpolation."""
    found, rate = {}, scene_rate()
    for curve in own_curves(armature, action):
        points, kinds = curve.keyframe_points, read_array(curve.keyframe_points, "interpolation", dtype=np.int32)
        rows = np.column_stack([read_array(points, "co", 2) / (rate, 1), kinds])
        is_plain = not (curve.mute or curve.modifiers or (kinds > _LINEAR).any())  # Handles are not compared.
        found[curve.data_path, curve.array_index] = rows if is_plain else rows * np.nan
    return found


def _same_keys(own: Mapping[tuple[Any, ...], Array], theirs: Mapping[tuple[Any, ...], Array]) -> bool:
    if own.keys() != theirs.keys() or not own or any(own[key].shape != theirs[key].shape for key in own):
        return False
    mine, other = (np.concatenate([keys[key] for key in own]) for keys in (own, theirs))
    return np.allclose(mine, other, atol=_SAME_KEY)


def _shape_values(action: Action, span: tuple[float, float]) -> list[tuple[str, list[float]]]:
    curves = (each for _, own in curves_by_slot(action) for each in own if each.data_path.startswith("key_blocks["))
    return [(curve.data_path, list(map(curve.evaluate, np.linspace(*span, _SHAPE_SAMPLES)))) for curve in curves]


def _same_shapes(own: Sequence[tuple[str, list[float]]], theirs: Sequence[tuple[str, list[float]]]) -> bool:
    """Some importers keep shape keys in another action, so only the action's own curves need a match."""
    return all(
        any(path == other and np.allclose(values, others, atol=_SAME_POSE) for other, others in theirs)
        for path, values in own
    )


def _samples(span: tuple[float, float]) -> int:
    return round(span[1] - span[0]) + 1


def _keyed_bones(armature: Object, action: Action) -> set[str]:
    return {bone_of(curve.data_path) for curve in own_curves(armature, action)}


def _local_poses(armature: Object, action: Action, frames: Array) -> dict[str, Array]:
    """Return each bone's poses in its parent's space and, under no name, the object's from where it starts."""
    bones = armature.data.bones
    frames = shown_frames(armature, action, frames)
    with as_made(armature, action):
        sampled = sample_parts([(armature, name) for name in ("", *bones.keys())], frames)
    world = dict(zip(("", *bones.keys()), sampled.swapaxes(0, 1)))
    above = {"": world[""][0], **{bone.name: world[bone.parent.name if bone.parent else ""] for bone in bones}}
    return {name: np.linalg.pinv(above[name]) @ poses for name, poses in world.items()}
