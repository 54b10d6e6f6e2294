"""Opening, importing and saving whole files."""

from __future__ import annotations

import os
from pathlib import Path

import bpy

from ..core.errors import FootfallError

DEFAULT_FPS = 30
INPUT_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx", ".bvh")


def start_empty() -> None:
    """Replace the open file with an empty scene. Preferences and add-ons stay as they are."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    set_frame_rate(DEFAULT_FPS)


def set_frame_rate(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(1, round(fps))
    render.fps_base = render.fps / fps


def load(path: str | os.PathLike[str]) -> None:
    """Replace the open file with this one. Scripts inside a .blend never run."""
    path = Path(path).absolute()
    suffix = path.suffix.lower()
    if not path.is_file():
        raise FootfallError(f"There is no file at '{path}'. Check the path.")
    if suffix not in INPUT_SUFFIXES:
        raise FootfallError(f"Footfall cannot read '{path.name}'. Give it one of: {', '.join(INPUT_SUFFIXES)}.")
    try:
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False, load_ui=False)
        else:
            start_empty()
            _import(path, suffix)
    except RuntimeError as error:
        raise FootfallError(
            f"'{path.name}' is not a readable {suffix} file ({_reason(error)}). Save or export it again."
        ) from error


def save(path: str | os.PathLike[str]) -> None:
    """Write the open file as a .blend. Blender swaps the new file in only once it is complete."""
    path = Path(path).absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True, check_existing=False)
    except (OSError, RuntimeError) as error:
        raise FootfallError(f"Cannot write '{path}' ({_reason(error)}). Choose another place.") from error


def _import(path: Path, suffix: str) -> None:
    if suffix == ".bvh":
        outcome = bpy.ops.import_anim.bvh(filepath=str(path), use_fps_scale=True)
    elif suffix == ".fbx":
        outcome = bpy.ops.import_scene.fbx(filepath=str(path))
        set_frame_rate(DEFAULT_FPS)
    else:
        outcome = bpy.ops.import_scene.gltf(filepath=str(path))
    if "FINISHED" not in outcome:
        raise RuntimeError("the importer gave up")


def _reason(error: Exception) -> str:
    """Blender wraps an add-on's whole traceback in its error; the cause is the last line."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(". ") if lines else "no reason given"
