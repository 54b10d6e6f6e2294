"""The two ways in which an export writes: new models, or clips added to the model that is there."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.output import engines, spelling
from ...core.output.sidecar import ClipFacts, clip_entry, sidecar_text
from ...core.settings.limits import check_export, check_export_keys
from ...core.settings.names import listed
from ...scene.export.choosing import choose_actions, key_frames
from ...scene.export.game_skeleton import borrowed_scene
from ...scene.export.original import JointClip
from ...scene.export.original_gltf import GltfFile
from ...scene.ownership.actions import own_clips
from ...scene.ownership.files import Permit, same_file, staged
from .data import notes_for, read_subject, scale_warnings
from .destination import Destination
from .kept_clips import facts_of, kept_clips
from .originals import Existing
from .setup import check_setup, engine_files, import_settings_at_new_rate, sidecar_head
from .skeletons import Animated, Job, on_game_skeleton, on_joints, on_original_skeleton


@dataclass(frozen=True)
class ExportResult:
    files: tuple[Path, ...]  # models first, the .footfall.json last
    notes: tuple[str, ...]  # the import settings that the engine needs
    warnings: tuple[str, ...]


class _MisfitError(Exception):
    """The clips that the earlier export holds do not fit the new skeleton."""


def write_anew(
    armature: Object, job: Job, destination: Destination, with_path: bool, own: Existing | None, keep_others: bool
) -> ExportResult:
    """Write new models: a file for each clip if that is asked for, and `with_path` the one that the user named.

    `own` is Footfall's earlier model there, whose other clips go into the new one. With `keep_others`, the sidecar goes
    on describing the clips that are in files of their own.
    """
    try:
        return _write_models(armature, job, destination, with_path, own, keep_others, backed_up=False)
    except _MisfitError:
        assert own
    # The skeleton has changed, so the other clips come from the scene. Those that it lacks stay in a backup.
    baked, others = own_clips(armature), choose_actions(armature, [], True)
    again = {
        name: source[name]
        for name, animation in own.animations.items()
        if name in (source := baked if own.clips[animation].get("generated", True) else others)
    }
    job = replace(job, actions={**again, **job.actions})
    lost = [name for name in own.animations if name not in job.actions]
    return _write_models(armature, job, destination, with_path, None, keep_others, backed_up=bool(lost))


def add_to(existing: Existing, job: Job, destination: Destination) -> ExportResult:
    """Write the model again with these clips on its own joints."""
    path, settings, model = existing.path, job.settings, existing.model
    dropped = existing.earlier_versions(job.actions)
    if model.frame_rate and model.clips().keys() - dropped:  # The takes that stay are whole frames at that rate.
        job = replace(job, fps=model.frame_rate)
    else:
        model.set_frame_rate(job.fps)
    _check(job, existing.armature, existing.animations)
    revised = import_settings_at_new_rate(job, [path], destination.record)
    destination = destination.allowing(revised)
    with staged(path.parent, destination.permit) as folder, borrowed_scene(keep_new=False):
        subject = read_subject(existing.armature)
        animated = on_joints(subject, job, lambda _: model)
        wanted = spelling.animation_names(settings.engine, job.suffix, animated.facts)
        names, warnings = existing.free_names(wanted, job.actions)
        added = _joint_clips(animated, job, names, [path] * len(names))
        _check_keys(added)
        model.write(folder / path.name, added, dropped)
        character = sidecar_head(subject, job, animated.layout, destination)
        notes = notes_for(subject, animated.layout, settings, job.suffix, animated.facts, job.fps)
        entries = [*existing.kept_entries(job.actions), *(clip.entry for clip in added)]
        texts, steps = engine_files(job, animated.layout, destination, [path], character, entries)
        texts |= revised
        notes = [*steps, *notes]
        made = [path] * destination.permit.has_made(path)
        texts[destination.sidecar] = destination.sealed_sidecar(sidecar_text(character, entries, notes), folder, made)
        write_texts(folder, texts)
    warnings += [*animated.warnings, *job.without_effect("mesh", "placement", "export_scale")]
    kept = (
        f"The clips were added to '{path.name}', whose own model stays as it was. "
        "For a new model, export under another name."
    )
    return ExportResult((path, *texts), (kept, *notes), (*destination.warnings, *warnings))


def write_texts(folder: Path, texts: Mapping[Path, str]) -> None:
    """Write into the staging `folder`. A script that a game keeps in another folder is replaced there, at once."""
    for file, text in texts.items():
        if same_file(file.parent, folder.parent):
            (folder / file.name).write_text(text, encoding="utf-8")
        else:
            with staged(file.parent, Permit()) as other:
                write_texts(other, {file: text})


def _write_models(
    armature: Object,
    job: Job,
    destination: Destination,
    with_path: bool,
    own: Existing | None,
    keep_others: bool,
    backed_up: bool,
) -> ExportResult:
    path, settings = job.path, job.settings
    staying = [name for name in own.animations if name not in job.actions] if own else []
    _check(job, armature, staying)
    paths = [path] * len(job.actions)
    if settings.file_per_clip:
        destination, paths = destination.with_clip_files(engines.clip_paths(settings.engine, path, list(job.actions)))
    files = list(dict.fromkeys([path] * with_path + paths))
    destination, buffers = destination.with_buffers(files, spared=[path] * backed_up)
    destination.permit.check([*files, *buffers.values()])
    revised = import_settings_at_new_rate(job, files, destination.record)
    destination = destination.allowing(revised)

    with staged(path.parent, destination.permit) as folder, borrowed_scene(keep_new=False):
        subject = read_subject(armature)
        (scratch := folder / "scratch").mkdir()
        animated = (on_game_skeleton if settings.skeleton == "game" else on_original_skeleton)(subject, job, scratch)
        clips, facts = _all_clips(animated, job, paths, own, staying)
        character = sidecar_head(subject, job, animated.layout, destination)
        for file in files:
            _write_model(folder, file, buffers.get(file, file), job, animated, character, clips)
        notes = [*notes_for(subject, animated.layout, settings, job.suffix, facts, job.fps), *animated.notes]
        warnings = [*animated.warnings, *scale_warnings(subject, animated.layout, settings)]
        made = [*files, *(buffer for buffer in buffers.values() if (folder / buffer.name).exists())]
        texts: dict[Path, str] = {}
        if entries := [clip.entry for clip in clips if "name" in clip.entry]:
            texts, steps = engine_files(job, animated.layout, destination, files, character, entries)
            texts |= revised
            notes = [*steps, *notes]
            entries += destination.entries_elsewhere(files, (each.name for each in facts)) if keep_others else ()
            texts[destination.sidecar] = destination.sealed_sidecar(
                sidecar_text(character, entries, notes), folder, made
            )
            warnings += destination.warnings
        if staying:
            notes.append(
                f"'{path.name}' keeps its other clips: {listed(staying)}. Replace File (--replace) removes them."
            )
        if backed_up:
            backup = destination.back_up(folder)
            warnings.append(f"'{path.name}' held other clips, for another skeleton. That file is now '{backup}'.")
        write_texts(folder, texts)
    return ExportResult((*made, *texts), tuple(notes), tuple(warnings))


def _write_model(
    folder: Path,
    file: Path,
    buffer: Path,
    job: Job,
    animated: Animated,
    character: dict[str, Any],
    clips: list[JointClip],
) -> None:
    """Write one of the export's files into `folder`, with those of the clips that belong in it."""
    # Unity takes the mesh from the model's own file, and only the clip from each of the others.
    model = animated.model(job.settings.mesh and not (job.settings.engine == "unity" and file != job.path))
    model.set_frame_rate(job.fps)
    if isinstance(model, GltfFile):
        model.describe(character, None if job.source else file.stem)
        model.buffer_name = buffer.name
    model.write(folder / file.name, [clip for clip in clips if clip.entry["file"] == file.name], ())


def _all_clips(
    animated: Animated, job: Job, paths: Sequence[Path], own: Existing | None, staying: Sequence[str]
) -> tuple[list[JointClip], list[ClipFacts]]:
    """Return the new clips and those that stay, in the order that the file had, and the facts of each."""
    engine, order = job.settings.engine, [*(own.animations if own else ()), *job.actions]
    kept = kept_clips(own, staying, animated.model(False)) if own and staying else {}
    if kept is None:
        raise _MisfitError
    facts = [*animated.facts, *(facts_of(name, clip, own.animations[name]) for name, clip in kept.items() if own)]
    names = spelling.animation_names(engine, job.suffix, facts)
    clips = _joint_clips(animated, job, names, paths)
    for clip, name in zip(kept.values(), names[len(clips) :]):
        place = {"animation": name, "engine_name": spelling.clip_name(engine, name), "file": job.path.name}
        clips.append(replace(clip, entry={**clip.entry, **place}))
    unkeyed = animated.unkeyed([clip.poses for clip in clips])
    ranked = sorted(zip(clips, facts), key=lambda pair: order.index(pair[1].name) if staying else 0)
    clips = [replace(clip, unkeyed=unkeyed) for clip, _ in ranked]
    _check_keys(clips)
    return clips, [each for _, each in ranked]


def _joint_clips(animated: Animated, job: Job, animations: Sequence[str], paths: Sequence[Path]) -> list[JointClip]:
    clips, scale = [], animated.layout.placing.scale
    for facts, poses, shapes, name, path in zip(animated.facts, animated.poses, animated.shapes, animations, paths):
        entry = clip_entry(facts, scale, name, path.name, spelling.clip_name(job.settings.engine, name))
        clips.append(JointClip(entry, np.arange(len(entry["travel"]["turn"])) / job.fps, poses, shapes=shapes))
    return clips


def _check(job: Job, armature: Object, staying: Collection[str]) -> None:
    """Refuse a job that could not work, before anything is sampled. The file keeps the `staying` clips."""
    check_setup(job, staying)
    bones = sum(bone.use_deform for bone in armature.data.bones)
    check_export({name: key_frames(action, job.fps)[2] - 1 for name, action in job.actions.items()}, bones)


def _check_keys(clips: Sequence[JointClip]) -> None:
    check_export_keys(sum(3 * len(clip.times) * (3 * len(clip.poses) - len(clip.unkeyed)) for clip in clips))
