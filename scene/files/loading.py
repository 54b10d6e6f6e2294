"""Opening, importing and saving whole files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import FootfallError
from ...core.math import inverse
from ...core.rig.anatomy.detect import NoLegsError, find_anatomy
from ...core.rig.anatomy.pose import posed
from ...core.rig.animation import Animation
from ...core.rig.collapsed_rest import is_collapsed, standing_moves
from ..ownership.clips import used_actions
from ..ownership.files import Permit, staged
from ..rig.reading import read_skeleton
from ..sampling import sample_parts
from ..shot.frame_rate import change_frame_rate, set_frame_rate
from ..state import all_or_nothing, scene_rate
from ..stored_settings import properties_declared
from .bvh import read_bvh
from .gltf import linked_files, read_gltf
from .parsing import UnreadableError, is_text_fbx, parsing

DEFAULT_FPS = 30  # Frames a second, as most games' clips have.
GLTF_SUFFIXES = (".glb", ".gltf", ".vrm")
INPUT_SUFFIXES = (".blend", *GLTF_SUFFIXES, ".fbx", ".bvh")
# Frames a second that a file's keys are tried against. The first wins a tie.
_USUAL_RATES = (DEFAULT_FPS, 24, 25, 60, 50)
_TRIAL_FRAMES = 30  # Frames of a BVH that are imported to see which way is up. More would only be slower.
# The add-on that reads and writes each format, and its name in the preferences.
_ADDONS = {
    **dict.fromkeys(GLTF_SUFFIXES, ("io_scene_gltf2", "glTF 2.0")),
    ".fbx": ("io_scene_fbx", "FBX"),
    ".bvh": ("io_anim_bvh", "BVH"),
}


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
            change_frame_rate(undo, fps or scene_rate())  # The FBX importer takes the file's own rate.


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
    set_frame_rate(fps or (_gltf_rate(path) if suffix in GLTF_SUFFIXES else DEFAULT_FPS))
    with switched_on(suffix):
        if suffix == ".bvh":
            _import_bvh(path, use_fps_scale=bool(fps), update_scene_fps=not fps)
        elif suffix in GLTF_SUFFIXES:
            _import_gltf(path)
        elif not is_text_fbx(path):
            _import(bpy.ops.import_scene.fbx, path)
        elif "fbx_import" in dir(bpy.ops.wm):
            _import(getattr(bpy.ops.wm, "fbx_import"), path)  # noqa: B009  not in every version
        else:
            raise FootfallError(
                f"'{path.name}' is a text FBX, which needs Blender 4.5 or later. Use that, or export a binary FBX."
            )


@contextmanager
def switched_on(suffix: str) -> Iterator[None]:
    """Within the block Blender's add-on for this format is on. The user's preferences are as before afterwards."""
    (addon, label), preferences = _ADDONS[suffix], bpy.context.preferences
    with ExitStack() as undo:
        if addon not in preferences.addons:
            addons = import_module("addon_utils")
            undo.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
            if not addons.enable(addon, default_set=True):  # The glTF add-on reads its own entry there.
                raise FootfallError(f"Blender's {label} add-on cannot be switched on. Try it in Preferences > Add-ons.")
            undo.callback(addons.disable, addon, default_set=True)
        yield


def parts_of(path: Path) -> list[Path]:
    """Return the files that make up an input: itself, and those that a .gltf links."""
    return [path, *(linked_files(path) if path.suffix.lower() == ".gltf" else ())]


def libraries() -> list[Path]:
    """Return the files that the open one links data from."""
    return [absolute(library.filepath) for library in bpy.data.libraries]


def save(path: str | os.PathLike[str]) -> None:
    """Write the open file as a .blend: whole, or not at all."""
    path = direct(Path(path)).absolute()
    with saving(path, Permit([path])):
        pass


@contextmanager
def saving(path: Path, permit: Permit) -> Iterator[Path]:
    """Yield a folder that holds the open file as a .blend. It goes to `path`, with what the block adds."""
    permit.check([path])
    backed_up = [path.resolve().name] if bpy.context.preferences.filepaths.save_version else []
    with staged(path.parent, permit, backed_up=backed_up) as folder, ExitStack() as cleanup:
        # In the final folder, which the file's relative paths start from. Blender writes to the name with an @ first.
        draft = path.with_name(f"{folder.name}.blend")
        for leftover in (draft, Path(f"{draft}@")):
            cleanup.callback(leftover.unlink, missing_ok=True)
        with blender_errors(f"Cannot write '{path}'", "Choose another place."), properties_declared():
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, compress=True, check_existing=False)
        if not _opens(draft):
            raise FootfallError(
                f"Cannot write all of '{path}': the disk may be full. Free some space, or choose another disk."
            )
        draft.rename(folder / path.name)
        yield folder


def _opens(blend: Path) -> bool:
    """Blender can miss a failed write, and report success. It cannot open a .blend that lacks its end."""
    data: Any = bpy.data
    with suppress(OSError), data.temp_data() as aside, aside.libraries.load(str(blend)):
        return True
    return False


def _import(importer: Callable[..., Any], path: Path, **options: Any) -> None:
    if "FINISHED" not in importer(filepath=str(path), **options):
        raise RuntimeError("the importer gave up")


def _gltf_rate(path: Path) -> float:
    """glTF counts seconds. Return the first usual rate at which the most animations last whole frames."""
    with suppress(UnreadableError), parsing(path):
        document = read_gltf(path)[0]
        inputs = [
            [document["accessors"][each["input"]] for each in clip["samplers"]] for clip in document["animations"]
        ]
        seconds = np.array([max(each["max"][0] - each["min"][0] for each in clip) for clip in inputs], float)
        fitting = [int((np.abs(seconds * rate - np.rint(seconds * rate)) < 0.01).sum()) for rate in _USUAL_RATES]
        return _USUAL_RATES[int(np.argmax(fitting))]
    return DEFAULT_FPS  # It has no animations, or the importer will say what is wrong with it.


def _import_gltf(path: Path) -> None:
    try:
        _import(bpy.ops.import_scene.gltf, path)
    except RuntimeError as error:
        if "draco_compression_extension" not in str(error) or "OSError" not in str(error):
            raise
        raise FootfallError(
            f"'{path.name}' has Draco compression, and this build of Blender comes without that library. "
            "Export the file without compression, or use Blender 4.5."
        ) from error


def _import_bvh(path: Path, **timing: bool) -> None:
    """A BVH does not say which way is up. Most have Y up and Blender's have Z: take the way that stands taller."""
    objects, capture = bpy.context.scene.objects, read_bvh(path)

    def bring_in(up: str, forward: str, frames: int) -> None:
        bpy.data.batch_remove([block for rig in objects for block in (rig, rig.data, *used_actions(rig))])
        with tempfile.TemporaryDirectory() as folder:
            # The importer reads the system's own encoding, and takes a byte-order mark for a word.
            (copy := Path(folder, path.name)).write_text(capture.text(frames), errors="replace")
            _import(bpy.ops.import_anim.bvh, copy, axis_up=up, axis_forward=forward, **timing)

    def standing(axes: tuple[str, str]) -> float:
        """Return how far the legs that are found reach down from their hips, all together."""
        bring_in(*axes, _TRIAL_FRAMES)
        skeleton = read_skeleton(rig := objects[0])
        # Its bones may all rest along one axis, and then only its motion shows a body.
        first, last = used_actions(rig)[0].frame_range[:] if used_actions(rig) else (1, 1)
        moves = sample_parts([(rig, name) for name in skeleton.names], np.linspace(first, last, _TRIAL_FRAMES))
        clip = Animation(1.0, moves[..., :3, :3] @ inverse(skeleton.axes), moves[..., :3, 3])
        if is_collapsed(skeleton, clip):
            skeleton = posed(skeleton, standing_moves(skeleton, clip))
        try:
            anatomy = find_anatomy(skeleton)
        except NoLegsError:
            return 0.0
        ends = [(skeleton.index[leg.bones[0]], skeleton.index[leg.bones[-1]]) for leg in anatomy.legs]
        return sum(float(skeleton.heads[hip, 2] - skeleton.tails[toe, 2]) for hip, toe in ends)

    bring_in(*max((("Y", "-Z"), ("Z", "Y")), key=standing), len(capture.frames))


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
