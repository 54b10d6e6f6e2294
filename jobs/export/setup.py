"""The files that set the clips up in an engine: Godot's import settings and scenes, and each engine's scripts."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import FootfallError
from ...core.output import engines, godot_scene, run_time, unity_project, web_module
from ...core.output.spelling import godot_node_name
from ...scene.export.takes import Subject
from ...scene.ownership.files import is_untouched, read_table, sealed
from .data import Layout, character_data
from .destination import Destination
from .skeletons import Job

_RUNTIME = Path(__file__).parents[2] / "runtime"
_SCRIPTS = {"godot": "*.gd", "web": "*.d.ts", "unity": "*.cs", "unreal": "*.py"}
_GENERATED = "footfall"  # the folder, beside the model, of the scene and scripts that Godot's users need not open
_STEERED = ("godot", "web")  # the engines that get a character to steer
_STEPS = {
    "godot": "Drag {stem}.tscn into a level, and steer it with W, A, S and D or a gamepad. That scene is yours to "
    "edit. Later exports reach it through the folder 'footfall'.",
    "web": "Import Character from footfall.js, and give it the loaded model and a function that casts a ray.",
    "unity": "FootfallImporter.cs sets the clips up on import. For footsteps, add FootfallFootsteps to the "
    "Animator's object. The code has not been run in Unity.",
    "unreal": "Turn on the Python Editor Script Plugin, import the FBX, select its clips and execute "
    "footfall_unreal.py. It has not been run in Unreal.",
}


def check_setup(job: Job, staying: Collection[str]) -> None:
    """Refuse an Engine Setup that could not work, before anything is sampled. The file keeps the `staying` clips."""
    settings = job.settings
    if not settings.engine_setup:
        return
    if settings.engine not in _STEERED:
        if job.suffix != ".fbx":
            raise FootfallError(f"The import script for {settings.engine.title()} sets up an FBX. Export one.")
    elif settings.engine == "web" and job.suffix == ".fbx":
        raise FootfallError("The module for three.js plays a .glb or a .gltf. Export one, or choose another Engine.")
    elif settings.file_per_clip or not settings.mesh:
        raise FootfallError("Engine Setup needs the mesh and all clips in one file. Change File per Clip or Mesh.")
    elif missing := [name for name in run_time.NEEDED if name not in (*job.actions, *staying)]:
        raise FootfallError(f"Engine Setup needs a clip named {missing[0]}. Bake a set first.")


def sidecar_head(subject: Subject, job: Job, layout: Layout, destination: Destination) -> dict[str, Any]:
    """Return what the export says of the character. Once a game's scripts read its body, every export has that."""
    head = character_data(subject, layout, job.settings.engine, job.fps)
    if job.settings.engine not in _STEERED or not (job.settings.engine_setup or _is_set_up(destination)):
        return head
    return run_time.with_run_time_data(
        head, subject.character, subject.game, lambda points: layout.placing.points(points) @ layout.axes.T
    )


def engine_files(
    job: Job,
    layout: Layout,
    destination: Destination,
    models: Sequence[Path],
    character: Mapping[str, Any],
    entries: Sequence[Mapping[str, Any]],
) -> tuple[dict[Path, str], list[str]]:
    """Return the text of each file that goes with the models, and notes. None replaces what the user has changed."""
    engine = job.settings.engine
    # Once it exists, an .import file is Godot's, and holds the user's choices.
    firsts = [first for model in models if engine == "godot" and not (first := Path(f"{model}.import")).exists()]
    texts = dict.fromkeys(firsts, engines.godot_import_settings(job.suffix, job.fps))
    if not job.settings.engine_setup:
        return texts, []
    folder = _RUNTIME / ("three" if engine == "web" else engine)
    beside = job.path.parent / _GENERATED if engine == "godot" else job.path.parent
    wanted = {beside / file.name: _text(file) for file in sorted(folder.glob(_SCRIPTS[engine]))}
    notes = [_STEPS[engine].format(stem=job.path.stem)]
    if engine in _STEERED:
        run_time.check_walk(entries)
        if layout.rootless and any(clip["root_motion"] for clip in entries):
            raise FootfallError("Engine Setup cannot take root motion from a skeleton with no root. Bake in place.")
    if engine == "web":
        wanted[job.path.with_name(web_module.NAME)] = web_module.joined(lambda name: _text(folder / name))
    elif engine == "unity":
        found = {unity_project.script_path(path): text for path, text in wanted.items()}
        wanted = {path: text for path, text in found.items() if path in wanted or _text(path) != sealed(path, text)}
    elif engine == "godot":
        name, own = godot_node_name(job.path.stem), job.path.with_suffix(".tscn")
        base, model, sidecar = beside / f"{own.stem}_base.tscn", job.path.name, destination.sidecar.name
        wanted[base] = godot_scene.base_scene(name, f"../{model}", f"../{sidecar}", character, entries)
        if is_untouched(own) or not own.is_file() or base.name not in _text(own):
            wanted[own] = godot_scene.users_scene(name, f"{_GENERATED}/{base.name}")
    for path, text in wanted.items():
        if is_untouched(path):
            texts[path] = sealed(path, text)
        else:
            notes.append(f"'{path.name}' is kept, because you have changed it. Delete it to get a new one.")
    return texts, notes


def import_settings_at_new_rate(job: Job, models: Sequence[Path], record: Path) -> dict[Path, str]:
    """Return Godot's .import files that have the rate of the last export, with this export's in its place."""
    before, texts = read_table(record).get("fps"), {}
    if job.settings.engine != "godot" or not isinstance(before, int | float):
        return {}
    for path in (Path(f"{model}.import") for model in models):
        with suppress(OSError, UnicodeError):
            old = path.read_text(encoding="utf-8")
            if (new := engines.with_godot_rate(old, before, job.fps)) != old:
                texts[path] = new
    return texts


def _is_set_up(destination: Destination) -> bool:
    return "body" in read_table(destination.record)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")
