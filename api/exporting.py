"""Export a rig's clips with the data that a game needs beside them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.output import engines, spelling
from ..core.output.game import as_in_scene
from ..core.output.sidecar import choose_sidecar, clip_entry, sidecar_text
from ..core.settings.export import ExportSettings
from ..core.settings.limits import check_export, check_export_keys
from ..scene.export.choosing import choose_actions, clip_warnings, file_rate, key_frames, loop_overrides
from ..scene.export.models import UNREADABLE, read_model
from ..scene.export.original import JointClip
from ..scene.export.original_gltf import GltfFile
from ..scene.export.parts import find_parts
from ..scene.export.riders import nearest_joint
from ..scene.export.staging import refuse_to_overwrite, staged
from ..scene.export.takes import recorded_facts
from ..scene.files import absolute, parts_of, save
from ..scene.game_meshes import copy_meshes
from ..scene.game_skeleton import borrowed_scene, build_armature, select_alone
from ..scene.keys.records import stamp_of
from ..scene.rig import require_armature
from ..scene.stored_settings import store_values, stored_section, stored_values
from .anatomy import store_anatomy
from .export_data import Layout, character_data, notes_for, read_subject, scale_warnings
from .export_setup import check_setup, engine_files
from .export_skeletons import Animated, Job, on_game_skeleton, on_joints, on_original_skeleton
from .originals import Original, original_at

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class ExportResult:
    files: tuple[Path, ...]  # models first, the .footfall.json last
    notes: tuple[str, ...]  # the import settings that the engine needs
    warnings: tuple[str, ...]


def export(
    armature: Object,
    path: PathLike,
    *,
    clips: Sequence[str] | str | None = None,
    protect: Iterable[PathLike] = (),
    add_to_file: bool | None = None,
    **values: Any,
) -> ExportResult:
    """Write a .glb, .gltf or .fbx and its .footfall.json. The scene does not change, nor does the disk on failure.

    `clips` picks clips by name; by default all of Footfall's go, and an empty list gives the model alone.
    `protect` lists files that must not be overwritten.
    `add_to_file` adds the clips to the model that is at `path`, which keeps all else. By default that happens
    when the file holds this rig and is not just an earlier export of its clips.
    `skeleton="original"` keeps the joints of the model that `source` names, or without one the armature's own.
    Other keywords are ExportSettings, over those stored on the armature.
    """
    require_armature(armature)
    settings = ExportSettings.of(**{**stored_section(armature, "export"), **values})
    path = absolute(path)
    engines.file_format(path)
    actions = choose_actions(armature, clips, settings.other_actions)
    others = settings.other_actions or any(stamp_of(action) is None for action in actions.values())
    loops = loop_overrides(actions, settings.loops, settings.one_shots) if others else {}
    job = Job(path, settings, actions, loops, file_rate(list(actions.values())))
    check_setup(job)
    names, warnings = list(actions), clip_warnings(armature, actions, picked=clips is not None)
    paths = engines.clip_paths(settings.engine, path, names) if settings.file_per_clip else [path] * len(names)
    files = list(dict.fromkeys([path] * _needs_model_file(job) + paths))
    sidecar, moved = choose_sidecar(path)
    protected = [Path(each) for each in protect]
    refuse_to_overwrite([*files, *([sidecar] if actions else [])], protected)
    bones = sum(bone.use_deform for bone in armature.data.bones)
    check_export({name: key_frames(action, job.fps)[2] - 1 for name, action in actions.items()}, bones)
    if actions and files == [path] and (original := original_at(path, armature, actions, sidecar, add_to_file)):
        result = _add_to(original, armature, job, sidecar)
        return replace(result, warnings=(*warnings, *moved, *result.warnings))
    protected += parts_of(job.source) if job.source else []

    with staged(path.parent) as folder, borrowed_scene(keep_new=False):
        subject = read_subject(armature)
        (scratch := folder / "scratch").mkdir()
        animated = (on_game_skeleton if settings.skeleton == "game" else on_original_skeleton)(subject, job, scratch)
        animations = spelling.animation_names(settings.engine, job.suffix, animated.facts)
        added = _joint_clips(animated, job, animations, paths)
        character = character_data(subject, animated.layout, settings.engine, job.fps)
        for file in files:
            inside = [clip for clip in added if clip.entry["file"] == file.name]
            # Unity takes the mesh from the model's own file, and only the clip from each of the others.
            model = animated.model(settings.mesh and not (settings.engine == "unity" and file != path))
            if isinstance(model, GltfFile):
                model.describe(character, None if job.source else file.stem)
            model.write(folder / file.name, inside, ())
        notes = [*notes_for(subject, animated.layout, settings, job.suffix, animated.facts, job.fps), *animated.notes]
        warnings += [*animated.warnings, *scale_warnings(subject, animated.layout, settings)]
        texts: dict[Path, str] = {}
        if entries := [clip.entry for clip in added]:
            texts, steps = engine_files(subject, job, animated.layout, files, character, entries)
            notes += steps
            texts[sidecar] = sidecar_text(character, entries, notes)
            warnings += moved
        _write_texts(folder, texts)
        files += [*(path.with_name(data.name) for data in sorted(folder.glob("*.bin"))), *texts]
        refuse_to_overwrite(files, protected)
    return ExportResult(tuple(files), tuple(notes), tuple(warnings))


def save_blend(armature: Object, path: PathLike, protect: Sequence[Path] = ()) -> ExportResult:
    """Save the open file, with the .footfall.json of the rig's clips: in world units, with Z up."""
    require_armature(armature)
    path = absolute(path)
    sidecar, moved = choose_sidecar(path)
    refuse_to_overwrite([path, sidecar], protect)
    actions = choose_actions(armature, None, False)
    subject = read_subject(armature)
    layout = Layout(as_in_scene(), np.eye(3), subject.anatomy.root or subject.anatomy.body)
    character = character_data(subject, layout, "blender", file_rate(list(actions.values())))
    entries = [
        clip_entry(recorded_facts(action, subject.game), 1.0, action.name, path.name, action.name)
        for action in actions.values()
    ]
    save(path, {sidecar.name: sidecar_text(character, entries, [])})
    return ExportResult((path, sidecar), (), (*clip_warnings(armature, actions, picked=True), *moved))


def clean_copy(armature: Object) -> Object:
    """Add a plain rig of one root and the deforming bones, with copies of the meshes, where this one rests.

    It has no constraints or drivers, so any bake can drive it. It has the same settings and ends up active.
    The original is unchanged.
    """
    require_armature(armature)
    with borrowed_scene(keep_new=True):
        subject = read_subject(armature)
        game = subject.game
        carriers = {mesh: nearest_joint(armature, game, mesh) for mesh in find_parts(armature).meshes}
        meshes, _ = copy_meshes(armature, carriers, game.names[0], np.eye(4))
        for original, mesh in meshes.items():
            mesh.name = f"{original.name} Clean"
        copy = build_armature(game, f"{armature.name} Clean", meshes.values())
        parts = replace(subject.anatomy, root=game.names[0])
        if set(parts.spine) | {parts.body} <= set(game.names[1:]):
            store_anatomy(copy, parts)
        store_values(copy, **stored_values(armature))
    select_alone(copy)
    return copy


def _needs_model_file(job: Job) -> bool:
    """Whether the path itself is written though it gets no clip. Unity gathers `hero@Walk.fbx` on `hero.fbx`."""
    if not job.actions:
        return True
    if not (job.settings.file_per_clip and job.settings.engine == "unity" and job.settings.mesh):
        return False
    try:
        return read_model(job.path).by_footfall  # the game's own model stays
    except UNREADABLE:
        return not job.path.exists()


def _joint_clips(animated: Animated, job: Job, animations: Sequence[str], paths: Sequence[Path]) -> list[JointClip]:
    clips, scale = [], animated.layout.placing.scale
    for facts, poses, name, path in zip(animated.facts, animated.poses, animations, paths):
        entry = clip_entry(facts, scale, name, path.name, spelling.clip_name(job.settings.engine, name))
        clips.append(JointClip(entry, np.arange(len(entry["travel"]["turn"])) / job.fps, poses, animated.unkeyed))
    check_export_keys(sum(3 * len(clip.times) * (3 * len(clip.poses) - len(clip.unkeyed)) for clip in clips))
    return clips


def _add_to(original: Original, armature: Object, job: Job, sidecar: Path) -> ExportResult:
    """Write the original again with these clips on its own joints."""
    path, settings = original.path, job.settings
    job = replace(job, actions=original.lacking(job.actions))
    with staged(path.parent) as folder, borrowed_scene(keep_new=False):
        subject = read_subject(armature)
        animated = on_joints(subject, job, lambda _: original.model)
        wanted = spelling.animation_names(settings.engine, job.suffix, animated.facts)
        names, warnings = original.free_names(wanted, job.actions)
        added = _joint_clips(animated, job, names, [path] * len(names))
        original.model.write(folder / path.name, added, original.earlier_bakes(job.actions))
        character = character_data(subject, animated.layout, settings.engine, job.fps)
        notes = notes_for(subject, animated.layout, settings, job.suffix, animated.facts, job.fps)
        entries = [*original.kept_entries(job.actions), *(clip.entry for clip in added)]
        texts, steps = engine_files(subject, job, animated.layout, [path], character, entries)
        notes += steps
        texts[sidecar] = sidecar_text(character, entries, notes)
        _write_texts(folder, texts)
    warnings += [*animated.warnings, *job.without_effect("mesh", "placement", "export_scale")]
    kept = f"The clips were added to '{path.name}', whose own model stays as it was. Another name gets a new model."
    return ExportResult((path, *texts), (kept, *notes), tuple(warnings))


def _write_texts(folder: Path, texts: dict[Path, str]) -> None:
    for file, text in texts.items():
        (folder / file.name).write_text(text, encoding="utf-8")
