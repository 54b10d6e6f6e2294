"""Opening, importing and saving whole files."""

from __future__ import annotations

import json
import os
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy
import numpy as np

from ..core.errors import FootfallError
from ..core.rig.anatomy.detect import NoLegsError, find_anatomy
from .export.gltf import read_glb
from .export.staging import check_writable, staged
from .frame_rate import change_frame_rate, scene_rate, set_frame_rate
from .ownership.clips import used_actions
from .rig import read_skeleton
from .state import all_or_nothing
from .stored_settings import properties_declared

DEFAULT_FPS = 30
INPUT_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx", ".bvh")
_USUAL_RATES = (DEFAULT_FPS, 24, 25, 60, 50)
_SEEK_FOOTER, _SEEK_MARK = struct.Struct("<IBI"), 0x8F92EAB1


def start_empty(fps: float = DEFAULT_FPS) -> None:
    """Replace the open file with an empty scene. Preferences and add-ons stay as they are."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    set_frame_rate(fps)


def load(path: str | os.PathLike[str], fps: float | None = DEFAULT_FPS) -> None:
    """Replace the open file with this one. Its scripts never run.

    A .blend keeps its own frame rate, and with `fps` None so does any file.
    """
    path = Path(path).absolute()
    with reading(path):
        if path.suffix.lower() == ".blend":
            with properties_declared():
                bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False, load_ui=False)
            return
        start_empty()
        import_model(path, fps)
        with all_or_nothing() as undo:
            change_frame_rate(undo, fps or scene_rate())  # the FBX importer takes the file's own rate


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse a file that is missing or of another kind, and turn Blender's failure to read it into a message."""
    suffix = path.suffix.lower()
    if not os.path.isfile(path):  # noqa: PTH113  Path's own raises for a name that is too long
        raise FootfallError(f"There is no file at '{path}'. Check the path.")
    if suffix not in INPUT_SUFFIXES:
        raise FootfallError(f"Footfall cannot read '{path.name}'. Give it one of: {', '.join(INPUT_SUFFIXES)}.")
    with blender_errors(f"'{path.name}' is not a readable {suffix} file", "Save or export it again."):
        yield


def import_model(path: Path, fps: float | None) -> None:
    """Import into the current scene, which is empty, at this rate or else the file's own. An FBX keeps its own."""
    suffix = path.suffix.lower()
    set_frame_rate(fps or (_gltf_rate(path) if suffix in (".glb", ".gltf") else DEFAULT_FPS))
    if suffix == ".bvh":
        _import_bvh(path, use_fps_scale=bool(fps), update_scene_fps=not fps)
    else:
        _import(bpy.ops.import_scene.fbx if suffix == ".fbx" else bpy.ops.import_scene.gltf, path)


def parts_of(path: Path) -> list[Path]:
    """The files that make up an input: itself, and the buffers of a .gltf."""
    parts = [path]
    if path.suffix.lower() == ".gltf":
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):  # `load` reports it
            links = [buffer["uri"] for buffer in json.loads(path.read_bytes())["buffers"]]
            parts += [path.parent / unquote(link) for link in links if not link.startswith("data:")]
    return parts


def libraries() -> list[Path]:
    """Return the files that the open one links data from."""
    return [absolute(library.filepath) for library in bpy.data.libraries]


def save(path: str | os.PathLike[str], beside: Mapping[str, str] | None = None) -> None:
    """Write the open file as a .blend, and texts beside it under these names: all whole, or nothing."""
    path = direct(Path(path)).absolute()
    check_writable(path)
    backed_up = [path.resolve().name] if bpy.context.preferences.filepaths.save_version else []
    with staged(path.parent, backed_up=backed_up) as folder, ExitStack() as cleanup:
        # In the final folder, which the file's relative paths start from. Blender writes to the name with an @ first.
        draft = path.with_name(f"{folder.name}.blend")
        for leftover in (draft, Path(f"{draft}@")):
            cleanup.callback(leftover.unlink, missing_ok=True)
        with blender_errors(f"Cannot write '{path}'", "Choose another place."), properties_declared():
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, compress=True, check_existing=False)
        if not _is_whole(draft):
            raise FootfallError(f"Cannot write all of '{path}': the disk may be full. Make room, or choose another.")
        draft.rename(folder / path.name)
        for name, text in (beside or {}).items():
            (folder / name).write_text(text, encoding="utf-8")


def _is_whole(blend: Path) -> bool:
    """Whether the parts of a compressed .blend add up. Blender can miss a failed write, and report success.

    The file is seekable Zstandard: it ends with a table of its frames' sizes, their number, a flag and a mark.
    """
    size = blend.stat().st_size
    with blend.open("rb") as file:
        file.seek(max(size - _SEEK_FOOTER.size, 0))
        frames, _, mark = _SEEK_FOOTER.unpack(file.read().rjust(_SEEK_FOOTER.size))
        table = 8 + 8 * frames + _SEEK_FOOTER.size
        if mark != _SEEK_MARK or table > size:
            return False
        file.seek(size - table + 8)
        return int(np.frombuffer(file.read(8 * frames), "<u4")[::2].sum(dtype=np.int64)) + table == size


def _import(importer: Callable[..., Any], path: Path, **options: Any) -> None:
    if "FINISHED" not in importer(filepath=str(path), **options):
        raise RuntimeError("the importer gave up")


def _gltf_rate(path: Path) -> float:
    """glTF counts seconds. Return the first usual rate at which the most animations last whole frames."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error):
        document = read_glb(path)[0] if path.suffix.lower() == ".glb" else json.loads(path.read_bytes())
        inputs = [
            [document["accessors"][each["input"]] for each in clip["samplers"]] for clip in document["animations"]
        ]
        seconds = np.array([max(each["max"][0] - each["min"][0] for each in clip) for clip in inputs], float)
        fitting = [int((np.abs(seconds * rate - np.rint(seconds * rate)) < 0.01).sum()) for rate in _USUAL_RATES]
        return _USUAL_RATES[int(np.argmax(fitting))]
    return DEFAULT_FPS  # it has no animations, or the importer will say what is wrong with it


def _import_bvh(path: Path, **timing: bool) -> None:
    """A BVH does not say which way is up. Most have Y up and Blender's have Z: take the way that stands taller."""
    objects = bpy.context.scene.objects

    def standing(up: str, forward: str) -> float:
        """How far the legs that are found reach down from their hips, all together."""
        bpy.data.batch_remove([block for rig in objects for block in (rig, rig.data, *used_actions(rig))])
        _import(bpy.ops.import_anim.bvh, path, axis_up=up, axis_forward=forward, **timing)
        skeleton = read_skeleton(objects[0])
        try:
            anatomy = find_anatomy(skeleton)
        except NoLegsError:
            return 0.0
        ends = [(skeleton.index[leg.bones[0]], skeleton.index[leg.bones[-1]]) for leg in anatomy.legs]
        return sum(float(skeleton.heads[hip, 2] - skeleton.tails[toe, 2]) for hip, toe in ends)

    if standing("Z", "Y") > standing("Y", "-Z"):
        standing("Z", "Y")


def absolute(path: str | os.PathLike[str]) -> Path:
    """As everywhere in Blender, a string that starts with // is relative to the open .blend."""
    return direct(Path(bpy.path.abspath(path) if isinstance(path, str) else path)).absolute()


def direct(path: Path) -> Path:
    """Return the path without steps up, which could lead through a folder that does not exist yet."""
    if ".." not in path.parts:
        return path
    return Path(os.path.realpath(path)) if path.name == ".." else Path(os.path.realpath(path.parent)) / path.name


@contextmanager
def blender_errors(what: str, way_out: str) -> Iterator[None]:
    """Turn the failure of one of Blender's operators into a message. Ctrl-C inside one stays Ctrl-C."""
    try:
        yield
    except RuntimeError as error:
        if reason_of(error) == KeyboardInterrupt.__name__:
            raise KeyboardInterrupt from error
        raise FootfallError(f"{what} ({reason_of(error)}). {way_out}") from error


def reason_of(error: Exception) -> str:
    """Blender wraps an add-on's whole traceback in its error; the cause is the last line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(". ") if lines else "no reason given"
