"""Opening, importing and saving whole files."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy
import numpy as np

from ..core.errors import FootfallError
from ..core.rig.anatomy.detect import NoLegsError, find_anatomy
from .keys.fcurves import fcurves_of
from .rig import read_skeleton
from .stored_settings import properties_declared

DEFAULT_FPS = 30
INPUT_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx", ".bvh")


def start_empty(fps: float = DEFAULT_FPS) -> None:
    """Replace the open file with an empty scene. Preferences and add-ons stay as they are."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    set_frame_rate(fps)


def set_frame_rate(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(1, round(fps))
    render.fps_base = render.fps / fps


def load(path: str | os.PathLike[str], fps: float = DEFAULT_FPS) -> None:
    """Replace the open file with this one. A .blend keeps its own frame rate, and its scripts never run."""
    path = Path(path).absolute()
    suffix = path.suffix.lower()
    if not path.is_file():
        raise FootfallError(f"There is no file at '{path}'. Check the path.")
    if suffix not in INPUT_SUFFIXES:
        raise FootfallError(f"Footfall cannot read '{path.name}'. Give it one of: {', '.join(INPUT_SUFFIXES)}.")
    try:
        if suffix == ".blend":
            with properties_declared():
                bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False, load_ui=False)
        elif suffix == ".bvh":
            _import_bvh(path, fps)
        elif suffix == ".fbx":
            _import(bpy.ops.import_scene.fbx, path, fps)
            _retime(fps)
        else:
            _import(bpy.ops.import_scene.gltf, path, fps)
    except RuntimeError as error:
        raise FootfallError(
            f"'{path.name}' is not a readable {suffix} file ({reason_of(error)}). Save or export it again."
        ) from error


def parts_of(path: Path) -> list[Path]:
    """The files that make up an input and exist: itself, and the buffers of a .gltf."""
    parts = [path]
    if path.suffix.lower() == ".gltf":
        with suppress(OSError, ValueError, LookupError, TypeError):  # `load` reports a file that cannot be read
            links = [buffer["uri"] for buffer in json.loads(path.read_bytes())["buffers"]]
            parts += [path.parent / unquote(link) for link in links if not link.startswith("data:")]
    return [part for part in parts if part.is_file()]


def save(path: str | os.PathLike[str]) -> None:
    """Write the open file as a .blend. Blender swaps the new file in only once it is complete."""
    path = Path(path).absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with properties_declared():
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True, check_existing=False)
    except (OSError, RuntimeError) as error:
        raise FootfallError(f"Cannot write '{path}' ({reason_of(error)}). Choose another place.") from error


def _import(importer: Callable[..., Any], path: Path, fps: float, **options: Any) -> None:
    start_empty(fps)
    if "FINISHED" not in importer(filepath=str(path), **options):
        raise RuntimeError("the importer gave up")


def _import_bvh(path: Path, fps: float) -> None:
    """A BVH does not say which way is up. Most have Y up and Blender's have Z: take the way that stands taller."""

    def standing(up: str, forward: str) -> float:
        """How far the legs that are found reach down from their hips, all together."""
        _import(bpy.ops.import_anim.bvh, path, fps, use_fps_scale=True, axis_up=up, axis_forward=forward)
        skeleton = read_skeleton(bpy.data.objects[0])
        try:
            anatomy = find_anatomy(skeleton)
        except NoLegsError:
            return 0.0
        ends = [(skeleton.index[leg.bones[0]], skeleton.index[leg.bones[-1]]) for leg in anatomy.legs]
        return sum(float(skeleton.heads[hip, 2] - skeleton.tails[toe, 2]) for hip, toe in ends)

    if standing("Z", "Y") > standing("Y", "-Z"):
        standing("Z", "Y")


def _retime(fps: float) -> None:
    """The FBX importer takes the file's frame rate. Change it so that the file's own clips last as long as before."""
    render = bpy.context.scene.render
    ratio = fps * render.fps_base / render.fps
    set_frame_rate(fps)
    for fcurve in (fcurve for action in bpy.data.actions for fcurve in fcurves_of(action)):
        points = np.empty((len(fcurve.keyframe_points), 2), np.float32)
        for part in ("co", "handle_left", "handle_right"):
            fcurve.keyframe_points.foreach_get(part, points.ravel())
            points[:, 0] = 1 + (points[:, 0] - 1) * ratio  # the importer starts clips on frame 1
            fcurve.keyframe_points.foreach_set(part, points.ravel())


def absolute(path: str | os.PathLike[str]) -> Path:
    """As everywhere in Blender, a string that starts with // is relative to the open .blend."""
    return Path(bpy.path.abspath(path) if isinstance(path, str) else path).absolute()


def reason_of(error: Exception) -> str:
    """Blender wraps an add-on's whole traceback in its error; the cause is the last line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(". ") if lines else "no reason given"
