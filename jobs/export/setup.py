"""The files that set the clips up in an engine: Godot's import settings and scene, and Unity's and Unreal's scripts."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import FootfallError
from ...core.output import engines, godot_scene, unity_project
from ...core.output.spelling import godot_node_name
from ...scene.export.takes import Subject
from ...scene.ownership.files import is_untouched, read_table, sealed
from .data import Layout
from .skeletons import Job

_RUNTIME = Path(__file__).parents[2] / "runtime"
_OF_ENGINES = {
    "godot": godot_scene.SCRIPTS,
    "unity": ["FootfallImporter.cs", "FootfallFootsteps.cs"],
    "unreal": ["footfall_unreal.py"],
}
_STEPS = {
    "godot": "Drag {stem}.tscn into a scene that has a floor. W walks and Q and E turn. With clips for them, A, S and "
    "D go the other ways, Shift runs and Space jumps.",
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
    if settings.engine == "web":
        raise FootfallError("Engine Setup is for Godot, Unity and Unreal. Choose one of them as the Engine.")
    if settings.engine != "godot":
        if job.suffix != ".fbx":
            raise FootfallError(f"The import script for {settings.engine.title()} sets up an FBX. Export one.")
    elif settings.file_per_clip or not settings.mesh:
        raise FootfallError("The Godot scene needs the mesh and all clips in one file. Change File per Clip or Mesh.")
    elif missing := [name for name in godot_scene.NEEDED if name not in (*job.actions, *staying)]:
        raise FootfallError(f"The Godot scene needs a clip named {missing[0]}. Bake a set first.")


def engine_files(
    subject: Subject,
    job: Job,
    layout: Layout,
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
    wanted = {
        job.path.with_name(name): (_RUNTIME / engine / name).read_text(encoding="utf-8") for name in _OF_ENGINES[engine]
    }
    if engine == "unity":
        found = {unity_project.script_path(path): text for path, text in wanted.items()}
        wanted = {path: text for path, text in found.items() if path in wanted or not _holds(path, sealed(path, text))}
    if engine == "godot":
        wanted[job.path.with_suffix(".tscn")] = _scene(subject, job, layout, character, entries)
    notes = [_STEPS[engine].format(stem=job.path.stem)]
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


def _holds(path: Path, text: str) -> bool:
    return path.read_text(encoding="utf-8-sig", errors="replace") == text


def _scene(
    subject: Subject, job: Job, layout: Layout, character: Mapping[str, Any], entries: Sequence[Mapping[str, Any]]
) -> str:
    clips = {entry["name"]: entry for entry in entries if "travel" in entry}
    if layout.rootless and any(clip["root_motion"] for clip in clips.values()):
        raise FootfallError("The Godot scene cannot take root motion from a skeleton with no root. Bake in place.")
    return godot_scene.godot_scene(
        job.path.name,
        godot_node_name(job.path.stem),
        character,
        clips,
        subject.character,
        lambda points: layout.placing.points(points) @ layout.axes.T,
        layout.upright_root,
    )
