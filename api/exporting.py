"""Export a rig's clips on a game skeleton, with the data that a game needs beside them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ..core.math import Array, Z, length
from ..core.output import engines
from ..core.output.game import FRONT, GameSkeleton, Placing, as_in_scene, at_origin, game_skeleton, placed, placed_poses
from ..core.output.sidecar import choose_sidecar, clip_entry, sidecar_text, tidy
from ..core.rig.anatomy.model import Anatomy
from ..core.settings.export import ExportSettings
from ..core.settings.limits import check_export, check_export_keys
from ..scene.export.fbx import write_fbx
from ..scene.export.gltf import write_gltf
from ..scene.export.original import JointClip, sample_joints
from ..scene.export.staging import refuse_to_overwrite, staged
from ..scene.export.takes import choose_actions, clip_warnings, file_rate, key_frames, recorded_facts, sample_takes
from ..scene.export.workshop import lay_out, workshop
from ..scene.files import absolute, blender_errors, save
from ..scene.game_meshes import copy_meshes
from ..scene.game_skeleton import borrowed_scene, build_armature, key_clips, metres_per_unit, select_alone
from ..scene.keys.fcurves import fcurves_of
from ..scene.rig import read_skeleton, require_armature
from ..scene.stored_settings import stored_section
from .anatomy import anatomy_of, store_anatomy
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
    Other keywords are ExportSettings, over those stored on the armature.
    """
    require_armature(armature)
    settings = ExportSettings.of(**{**stored_section(armature, "export"), **values})
    path = absolute(path)
    suffix = engines.file_format(path)
    space = engines.space_for(settings.engine, suffix)
    actions = choose_actions(armature, clips, settings.other_actions)
    fps = file_rate(list(actions.values()))
    names, stale = list(actions), clip_warnings(armature, actions, picked=clips is not None)
    paths = engines.clip_paths(settings.engine, path, names) if settings.file_per_clip else [path] * len(names)
    files = list(dict.fromkeys(paths)) or [path]
    sidecar, moved = choose_sidecar(path)
    protected = [Path(each) for each in protect]
    refuse_to_overwrite([*files, *([sidecar] if actions else [])], protected)
    bones = sum(bone.use_deform for bone in armature.data.bones)
    check_export({name: key_frames(action, fps)[2] - 1 for name, action in actions.items()}, bones)
    if actions and files == [path] and (original := original_at(path, armature, actions, sidecar, add_to_file)):
        result = _add_to(original, armature, actions, fps, settings, sidecar)
        return replace(result, warnings=(*stale, *moved, *result.warnings))

    with staged(path.parent) as folder, borrowed_scene(keep_new=False):
        anatomy, game = _game_skeleton(armature)
        placing = _placing(game, settings)
        to_space = placing.then(space.rotation, space.units_per_metre)
        meshes, warnings = copy_meshes(armature, game.names[0], to_space.matrix) if settings.mesh else ({}, [])
        takes = sample_takes(armature, actions, game, fps)
        warnings += [warning for take in takes for warning in take.warnings]

        character = _character(game, anatomy, placing, space.axes, settings.engine, fps)
        facts = [take.facts for take in takes]
        named = zip(facts, engines.animation_names(settings.engine, suffix, facts), paths)
        entries = [clip_entry(clip, placing.scale, animation, file.name) for clip, animation, file in named]
        notes = engines.import_notes(settings.engine, suffix, facts, game.names[0], fps) + _surprises(game, placing)
        laid_out = placed(game, to_space, space.root_axes)
        with workshop(laid_out, meshes) as rig:
            poses = [placed_poses(game, take.poses, to_space, space.root_axes) for take in takes]
            rest, *keyed = key_clips(rig, laid_out, [laid_out.rests[None], *poses])
            check_export_keys(sum(len(each.keyframe_points) for action in keyed for each in fcurves_of(action)))
            shown = rest if suffix == ".fbx" else None  # an FBX stores the pose that is showing as its rest pose
            for file in files:
                inside = {action: entry for action, entry in zip(keyed, entries) if entry["file"] == file.name}
                lay_out(rig, {entry["animation"]: action for action, entry in inside.items()}, shown)
                _write_model(folder / file.name, inside, character, space)
        texts = _engine_files(settings.engine, files, fps) if entries else {}
        if entries:
            texts[sidecar] = sidecar_text(character, entries, notes)
            warnings += moved
        for file, text in texts.items():
            (folder / file.name).write_text(text, encoding="utf-8")
        files += [*(path.with_name(data.name) for data in sorted(folder.glob("*.bin"))), *texts]
        refuse_to_overwrite(files, protected)
    return ExportResult(tuple(files), tuple(notes), (*stale, *warnings))


def save_blend(armature: Object, path: PathLike, protect: Sequence[Path] = ()) -> ExportResult:
    """Save the open file, with the .footfall.json of the rig's clips: in world units, with Z up."""
    require_armature(armature)
    path = absolute(path)
    sidecar, moved = choose_sidecar(path)
    refuse_to_overwrite([path, sidecar], protect)
    actions = choose_actions(armature, None, False)
    anatomy, game = _game_skeleton(armature)
    character = _character(game, anatomy, as_in_scene(), np.eye(3), "blender", file_rate(list(actions.values())))
    character["root"] = anatomy.root or anatomy.body
    entries = [clip_entry(recorded_facts(action), 1.0, action.name, path.name) for action in actions.values()]
    save(path, {sidecar.name: sidecar_text(character, entries, [])})
    return ExportResult((path, sidecar), (), (*clip_warnings(armature, actions, picked=True), *moved))


def clean_copy(armature: Object) -> Object:
    """Add a plain rig of one root and the deforming bones, with copies of the meshes, where this one rests.

    It has no constraints or drivers, so any bake can drive it. It ends up active, and the original is unchanged.
    """
    require_armature(armature)
    with borrowed_scene(keep_new=True):
        anatomy, game = _game_skeleton(armature)
        meshes, _ = copy_meshes(armature, game.names[0], np.eye(4))
        for name, mesh in meshes.items():
            mesh.name = f"{name} Clean"
        copy = build_armature(game, f"{armature.name} Clean", meshes.values())
        parts = replace(anatomy, root=game.names[0])
        if set(parts.spine) | {parts.body} <= set(game.names[1:]):
            store_anatomy(copy, parts)
    select_alone(copy)
    return copy


def _add_to(
    original: Original,
    armature: Object,
    actions: dict[str, Action],
    fps: float,
    settings: ExportSettings,
    sidecar: Path,
) -> ExportResult:
    """Write the original again with these clips on its own joints."""
    path, model, suffix = original.path, original.model, original.path.suffix.lower()
    actions = original.lacking(actions)
    with staged(path.parent) as folder, borrowed_scene(keep_new=False):
        anatomy, game = _game_skeleton(armature)
        facts = [take.facts for take in sample_takes(armature, actions, game, fps)]
        names, warnings = original.free_names(engines.animation_names(settings.engine, suffix, facts), actions)
        added = []
        for clip, name, action in zip(facts, names, actions.values()):
            frames = np.linspace(*key_frames(action, fps))
            poses = sample_joints(armature, action, frames, model, original.joints)
            added.append(JointClip(clip_entry(clip, 1.0, name, path.name), np.arange(len(frames)) / fps, poses))
        model.write(folder / path.name, added, original.earlier_bakes(actions))
        character = _character(game, anatomy, as_in_scene(), model.axes, settings.engine, fps)
        character["root"] = anatomy.root or anatomy.body
        notes = engines.import_notes(settings.engine, suffix, facts, character["root"], fps)
        entries = [*original.kept_entries(actions), *(clip.entry for clip in added)]
        texts = {**_engine_files(settings.engine, [path], fps), sidecar: sidecar_text(character, entries, notes)}
        for file, text in texts.items():
            (folder / file.name).write_text(text, encoding="utf-8")
    for name in ("mesh", "placement", "export_scale"):
        if getattr(settings, name) != getattr(ExportSettings(), name):
            warnings.append(f"'{name}' has no effect, because '{path.name}' keeps its own model.")
    kept = f"The clips were added to '{path.name}', whose own model stays as it was. Another name gets a new model."
    return ExportResult((path, *texts), (kept, *notes), tuple(warnings))


def _engine_files(engine: str, models: Sequence[Path], fps: float) -> dict[Path, str]:
    """Return the text of each file that the engine wants beside the models."""
    # Once it exists, an .import file is Godot's, and holds the user's choices.
    firsts = [first for model in models if engine == "godot" and not (first := Path(f"{model}.import")).exists()]
    return dict.fromkeys(firsts, engines.godot_import_settings(models[0].suffix.lower(), fps))


def _game_skeleton(armature: Object) -> tuple[Anatomy, GameSkeleton]:
    skeleton = read_skeleton(armature, thorough=True)
    anatomy = anatomy_of(armature)
    return anatomy, game_skeleton(skeleton, anatomy, np.array(armature.matrix_world.translation))


def _placing(game: GameSkeleton, settings: ExportSettings) -> Placing:
    web = settings.engine == "web"
    scale = settings.export_scale or (1.0 if web else tidy(metres_per_unit()))
    stays = settings.placement == "scene" or (settings.placement == "auto" and web)
    return as_in_scene(scale) if stays else at_origin(game, scale)


def _character(
    game: GameSkeleton, anatomy: Anatomy, placing: Placing, axes: Array, engine: str, fps: float
) -> dict[str, Any]:
    """What the sidecar and the glTF scene's extras say of the file as a whole."""

    def vector(parts: Array) -> list[float]:
        return [tidy(part) for part in axes @ parts]

    legs = [
        {"name": leg.name, "side": leg.side, "foot": foot, "sole": vector(placing.points(sole))}
        for leg, (foot, sole) in zip(anatomy.legs, game.feet.values())
    ]
    return {
        "engine": engine,
        "fps": tidy(fps),
        "scale": tidy(placing.scale),
        "root": game.names[0],
        "up": vector(Z),
        "forward": vector(placing.rotation @ game.forward),
        "legs": legs,
    }


def _surprises(game: GameSkeleton, placing: Placing) -> list[str]:
    notes = []
    away = length(placing.points(game.rests[0, :3, 3])[:2]) > 0.1 * game.size * placing.scale
    if away or length(placing.rotation @ game.forward - FRONT) > 0.01:
        notes.append("The character is off the origin or turned, as in the scene. Placement 'origin' sets it straight.")
    size = game.size * placing.scale
    if size > 30 or size < 0.03:
        notes.append(f"The character arrives {size:.3g} m across. Export Scale changes that.")
    return notes


def _write_model(
    path: Path, clips: dict[Action, dict[str, Any]], character: dict[str, Any], space: engines.Space
) -> None:
    way_out = "Check that the disk has room, or try another format, or no mesh."
    with blender_errors(f"Blender's exporter could not write '{path.name}'", way_out):
        if path.suffix.lower() == ".fbx":
            write_fbx(path, character["fps"], space)
        else:
            write_gltf(path, character["fps"], character, {action.name: entry for action, entry in clips.items()})
