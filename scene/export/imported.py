"""Which of a rig's actions were imported from a model, and whether they still play as the model's clips do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.math import Array, length
from ...core.output.spelling import GODOT_LOOP
from ..examples.finding import fits, own_curves
from ..examples.reading import as_made, span_of
from ..examples.visiting import visiting
from ..frame_rate import scene_rate
from ..keys.records import bone_of, rest_points, stamp_of
from ..ownership.showing import shown_frames
from ..sampling import sample_parts

_SAME_POSE = 2e-3  # of a unit of rotation or scale, or of the skeleton's size
_SAME_LENGTH = 0.01  # seconds


def animation_of(action_name: str, animations: Iterable[str]) -> str | None:
    """Importers put the object's name before an animation's or after it, and Blender numbers repeats."""
    names = [action_name, re.sub(r"\.\d{3}$", "", action_name)]
    rigs = {re.sub(r"\.\d{3}$", "", obj.name) for obj in bpy.data.objects if obj.type == "ARMATURE"}
    names += [re.sub(rf"_{re.escape(rig)}(\.\d{{3}})?$", "", name) for name in names for rig in sorted(rigs)]
    parts = [plain_name(part) for name in names for part in name.split("|")[:-3:-1]]
    by_name = {plain_name(animation): animation for animation in animations}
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
    theirs: dict[Action, tuple[set[str], dict[str, Array]]] = {}
    with visiting(path) as visit:
        rig = max(visit.armatures, key=lambda each: len(set(each.data.bones.keys()) & set(armature.data.bones.keys())))
        fresh = {animation_of(name, names): each for name, each in visit.actions.items() if fits(rig, each)}
        for action, animation in imports.items():
            if animation in fresh:
                (first, last), span = spans[action], span_of(rig, fresh[animation])
                if abs((last - first) / rate - (span[1] - span[0]) / scene_rate()) < _SAME_LENGTH:
                    poses = _local_poses(rig, fresh[animation], np.linspace(*span, _samples(spans[action])))
                    theirs[action] = _keyed_bones(rig, fresh[animation]), poses
    size = float(length(np.ptp(rest_points(armature)[:, 0], axis=0))) or 1.0
    same = set()
    for action, (keyed, poses) in theirs.items():
        own = _local_poses(armature, action, np.linspace(*spans[action], _samples(spans[action])))
        bones = ({""} | keyed | _keyed_bones(armature, action)) & own.keys() & poses.keys()
        if all(np.abs((own[bone] - poses[bone]) / (1, 1, 1, size)).max() < _SAME_POSE for bone in bones):
            same.add(action)
    return same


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
