"""Export a rig's clips with the data that a game needs beside them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.output import engines
from ...core.output.game import as_in_scene
from ...core.output.sidecar import clip_entry, sidecar_text
from ...core.settings.export import ExportSettings
from ...scene.export.choosing import choose_actions, clip_warnings, file_rate, loop_overrides
from ...scene.export.models import read_model
from ...scene.export.takes import recorded_facts
from ...scene.files.loading import absolute, parts_of, saving
from ...scene.files.parsing import UnreadableError
from ...scene.keys.records import stamp_of
from ...scene.rig.reading import require_armature
from ...scene.stored_settings import stored_section
from ..bake.request import checked_rate
from .data import Layout, character_data, read_subject
from .destination import Destination, destination_for
from .originals import existing_model
from .skeletons import Job
from .writing import ExportResult, add_to, write_anew, write_texts

PathLike = str | os.PathLike[str]


def export(
    armature: Object,
    path: PathLike,
    *,
    clips: Sequence[str] | str | None = None,
    protect: Iterable[PathLike] = (),
    add_to_file: bool | None = None,
    fps: float | None = None,
    **values: Any,
) -> ExportResult:
    """Write a .glb, .gltf or .fbx and its .footfall.json. The scene does not change, nor does the disk on failure.

    `clips` picks clips by name; by default all of Footfall's go, and an empty list gives the model alone.
    `protect` lists files that must not be overwritten.
    `add_to_file` adds the clips to the model that is at `path`, which keeps all else. By default that happens
    when the file holds this rig and is not just an earlier export of its clips. An earlier export gets a new model,
    and keeps the clips that are not exported again. False replaces the file and all that it holds.
    `fps` is the number of keys in a second. By default it is the highest rate that a clip was baked at.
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
    job = Job(path, settings, actions, loops, file_rate(list(actions.values())) if fps is None else checked_rate(fps))
    destination = destination_for(path, protect)
    is_written = not settings.file_per_clip or _needs_model_file(job, destination)
    destination.permit.check([path] * is_written + [destination.sidecar] * bool(actions))
    existing = existing_model(destination, armature, add_to_file) if is_written else None
    if existing and actions and not settings.file_per_clip and existing.is_to_be_added_to(add_to_file):
        result = add_to(existing, replace(job, actions=existing.lacking(actions, clips is not None)), destination)
    else:
        destination = destination.protecting(parts_of(job.source) if job.source else ())
        own = existing if existing and existing.is_own else None
        result = write_anew(armature, job, destination, is_written, own, keep_others=add_to_file is not False)
    return replace(result, warnings=(*clip_warnings(armature, actions, picked=clips is not None), *result.warnings))


def save_blend(armature: Object, path: PathLike, protect: Sequence[Path] = ()) -> ExportResult:
    """Save the open file, with the .footfall.json of the rig's clips: in world units, with Z up."""
    require_armature(armature)
    destination = destination_for(path := absolute(path), protect)
    destination.permit.check([path, destination.sidecar])
    actions = choose_actions(armature, None, False)
    subject = read_subject(armature)
    layout = Layout(as_in_scene(), np.eye(3), subject.anatomy.root or subject.anatomy.body)
    character = character_data(subject, layout, "blender", file_rate(list(actions.values())))
    entries = [
        clip_entry(recorded_facts(action, subject.game), 1.0, action.name, path.name, action.name)
        for action in actions.values()
    ]
    with saving(path, destination.permit) as folder:
        text = destination.sealed_sidecar(sidecar_text(character, entries, []), folder, [path])
        write_texts(folder, {destination.sidecar: text})
    warnings = (*clip_warnings(armature, actions, picked=True), *destination.warnings)
    return ExportResult((path, destination.sidecar), (), warnings)


def save_whole_file(path: PathLike, protect: Sequence[Path] = ()) -> ExportResult:
    """Save the open file with no .footfall.json, which would describe only one of its rigs."""
    destination = destination_for(path := absolute(path), protect)
    destination.permit.check([path])
    with saving(path, destination.permit):
        pass
    return ExportResult((path,), (), ())


def _needs_model_file(job: Job, destination: Destination) -> bool:
    """Return whether the path itself is written with File per Clip. Unity gathers `hero@Walk.fbx` on `hero.fbx`."""
    if not job.actions:
        return True
    if job.settings.engine != "unity" or not job.settings.mesh:
        return False
    with suppress(UnreadableError):
        return destination.permit.has_made(job.path) or read_model(job.path).by_footfall  # The game's own model stays.
    return not job.path.exists()
