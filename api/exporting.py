"""Export a rig's clips on a game skeleton, with the data that a game needs beside them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ..core.errors import FootfallError
from ..core.math import Array, Z, length
from ..core.output import engines
from ..core.output.game import FRONT, GameSkeleton, Placing, as_in_scene, at_origin, game_skeleton, placed, placed_poses
from ..core.output.sidecar import clip_entry, sidecar_path, sidecar_text, tidy
from ..core.rig.anatomy.model import Anatomy
from ..core.settings.export import ExportSettings
from ..scene.export.fbx import write_fbx
from ..scene.export.gltf import write_gltf
from ..scene.export.staging import staged
from ..scene.export.takes import choose_actions, file_rate, recorded_facts, sample_takes
from ..scene.export.workshop import lay_out, workshop
from ..scene.files import absolute, reason_of
from ..scene.game_meshes import copy_meshes
from ..scene.game_skeleton import borrowed_scene, build_armature, key_clips, metres_per_unit, select_alone
from ..scene.rig import read_skeleton, require_armature
from ..scene.stored_settings import stored_section
from .anatomy import anatomy_of, store_anatomy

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
    **values: Any,
) -> ExportResult:
    """Write a .glb, .gltf or .fbx and its .footfall.json. The scene does not change, nor does the disk on failure.

    `clips` picks clips by name; by default all of Footfall's go, and an empty list gives the model alone.
    `protect` lists files that must not be overwritten.
    Other keywords are ExportSettings, over those stored on the armature.
    """
    require_armature(armature)
    settings = ExportSettings.of(**{**stored_section(armature, "export"), **values})
    path = absolute(path)
    suffix = engines.file_format(path)
    space = engines.space_for(settings.engine, suffix)
    actions = choose_actions(armature, clips, settings.other_actions)
    fps = file_rate(list(actions.values()))
    names = list(actions)
    paths = engines.clip_paths(settings.engine, path, names) if settings.file_per_clip else [path] * len(names)
    files = list(dict.fromkeys(paths)) or [path]

    with staged(path.parent) as folder, borrowed_scene(keep_new=False):
        anatomy, game = _game_skeleton(armature)
        placing = _placing(game, settings)
        to_space = placing.then(space.rotation, space.units_per_metre)
        meshes, warnings = copy_meshes(armature, game.names[0], to_space.matrix) if settings.mesh else ({}, [])
        takes = sample_takes(armature, actions, game, fps)
        warnings += [warning for take in takes for warning in take.warnings]

        character = _character(game, anatomy, placing, space, settings.engine, fps)
        facts = [take.facts for take in takes]
        named = zip(facts, engines.animation_names(settings.engine, suffix, facts), paths)
        entries = [clip_entry(clip, placing.scale, animation, file.name) for clip, animation, file in named]
        notes = engines.import_notes(settings.engine, suffix, facts, game.names[0], fps) + _surprises(game, placing)
        laid_out = placed(game, to_space, space.root_axes)
        with workshop(laid_out, meshes) as rig:
            poses = [placed_poses(game, take.poses, to_space, space.root_axes) for take in takes]
            rest, *keyed = key_clips(rig, laid_out, [laid_out.rests[None], *poses])
            shown = rest if suffix == ".fbx" else None  # an FBX stores the pose that is showing as its rest pose
            for file in files:
                inside = {action: entry for action, entry in zip(keyed, entries) if entry["file"] == file.name}
                lay_out(rig, {entry["animation"]: action for action, entry in inside.items()}, shown)
                _write_model(folder / file.name, inside, character, space)
        texts = {}
        if entries and settings.engine == "godot":
            # Later on that file is Godot's, and holds the user's choices.
            firsts = [first for file in files if not (first := Path(f"{file}.import")).exists()]
            texts = dict.fromkeys(firsts, engines.godot_import_settings(suffix, fps))
        if entries:
            texts[sidecar_path(path)] = sidecar_text(character, entries, notes)
        for file, text in texts.items():
            (folder / file.name).write_text(text, encoding="utf-8")
        files += [*(path.with_name(data.name) for data in sorted(folder.glob("*.bin"))), *texts]
        _refuse_to_overwrite(files, protect)
    return ExportResult(tuple(files), tuple(notes), tuple(warnings))


def write_sidecar(armature: Object, path: PathLike) -> Path:
    """Write the .footfall.json that goes beside a saved .blend: in world units, with Z up."""
    require_armature(armature)
    path = absolute(path)
    actions = choose_actions(armature, None, False)
    anatomy, game = _game_skeleton(armature)
    character = _character(game, anatomy, as_in_scene(), engines.BLENDER, "blender", file_rate(list(actions.values())))
    character["root"] = anatomy.root or anatomy.body
    entries = [clip_entry(recorded_facts(action), 1.0, action.name, path.name) for action in actions.values()]
    with staged(path.parent) as folder:
        (folder / sidecar_path(path).name).write_text(sidecar_text(character, entries, []), encoding="utf-8")
    return sidecar_path(path)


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
    game: GameSkeleton, anatomy: Anatomy, placing: Placing, space: engines.Space, engine: str, fps: float
) -> dict[str, Any]:
    """What the sidecar and the glTF scene's extras say of the file as a whole."""

    def vector(parts: Array) -> list[float]:
        return [tidy(part) for part in space.in_file(parts)]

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
    try:
        if path.suffix.lower() == ".fbx":
            write_fbx(path, character["fps"], space)
        else:
            write_gltf(path, character["fps"], character, {action.name: entry for action, entry in clips.items()})
    except RuntimeError as error:
        raise FootfallError(
            f"Blender's exporter could not write '{path.name}' ({reason_of(error)}). Try another format, or no mesh."
        ) from error


def _refuse_to_overwrite(files: Sequence[Path], protect: Iterable[PathLike]) -> None:
    for kept in map(Path, protect):
        if kept.exists() and any(file.exists() and file.samefile(kept) for file in files):
            raise FootfallError(f"The export would overwrite '{kept}'. Choose another name or folder.")
