"""What each engine wants of a file, and what its user must set on import."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import FootfallError
from ..math import Array
from ..settings.names import file_safe, folded
from .game import UPRIGHT, unused_name
from .sidecar import ClipFacts
from .spelling import shortened

SUFFIXES = (".glb", ".gltf", ".fbx")
LONGEST_FILE_PART = 80  # bytes
_MOST_LISTED = 10  # clips that a note names
_LEAST_TURN = 0.01  # degrees: less is rounding
# From Blender's world to the axes of the left-handed engines, which mirror a model on import.
MIRRORED_AXES = {"unity": np.diag([-1.0, 1.0, 1.0]) @ UPRIGHT.T, "unreal": np.diag([1.0, -1.0, 1.0])}


@dataclass(frozen=True, eq=False)
class Space:
    """How the skeleton is laid out in Blender so that the file's top nodes have no rotation or scale."""

    rotation: Array  # (3, 3) from the world
    units_per_metre: float
    root_axes: Array  # (3, 3)
    up: Literal["Y", "Z"]  # the file's up axis

    @property
    def axes(self) -> Array:
        """(3, 3) from Blender's world to the file's axes."""
        return np.eye(3) if self.up == "Z" else UPRIGHT.T


def file_format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise FootfallError(f"Footfall cannot export '{path.name}'. End the name with one of: {', '.join(SUFFIXES)}.")
    return suffix


def space_for(engine: str, suffix: str) -> Space:
    if suffix != ".fbx":  # the glTF exporter turns everything to Y up by itself
        return Space(np.eye(3), 1.0, UPRIGHT, "Y")
    if engine == "unreal":
        return Space(np.eye(3), 100.0, np.eye(3), "Z")
    return Space(UPRIGHT.T, 1.0, np.eye(3), "Y")


def clip_paths(engine: str, path: Path, names: Sequence[str]) -> list[Path]:
    """Return a file beside `path` for each clip, whatever its name holds, and distinct on any file system."""
    joint = "@" if engine == "unity" else "_"  # Unity reads model@clip
    paths = []
    taken: set[str] = set()
    for name in names:
        safe = shortened(file_safe(name), LONGEST_FILE_PART).strip() or "clip"
        unique = unused_name(folded(safe), taken)
        taken.add(unique)
        paths.append(path.with_name(f"{path.stem}{joint}{safe}{unique.removeprefix(folded(safe))}{path.suffix}"))
    return paths


def godot_import_settings(suffix: str, fps: float) -> str:
    """Return a first .import file.

    Left to itself, Godot resamples at 30 a second, drops keys that feet depend on, and drops tracks that hold
    still. Unless the file names its importer, the project's defaults replace its parameters.
    """
    reader = "fbx/importer=0\nfbx/naming_version=2" if suffix == ".fbx" else "gltf/naming_version=2"
    nodes = '{"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}'
    params = f"animation/fps={fps:.7g}\nanimation/remove_immutable_tracks=false\n_subresources={nodes}\n{reader}"
    return f'[remap]\n\nimporter="scene"\nimporter_version=1\ntype="PackedScene"\n\n[params]\n\n{params}\n'


def with_godot_rate(settings: str, before: float, fps: float) -> str:
    """Return an .import file with the new rate, if it has the one from before. Any other rate is the user's choice."""

    def follow(found: re.Match[str]) -> str:
        return f"{fps:.7g}" if math.isclose(float(found[0]), before, rel_tol=1e-4) else found[0]

    if math.isclose(before, fps, rel_tol=1e-4):
        return settings
    return re.sub(r"(?<=^animation/fps=)\d+(\.\d+)?$", follow, settings, flags=re.MULTILINE)


def import_notes(engine: str, suffix: str, clips: Sequence[ClipFacts], root: str, fps: float) -> list[str]:
    """Return the settings that these clips need, a sentence each. `root` is as the engine spells it."""
    groups = {
        "all": [clip.name for clip in clips],
        "loops": [clip.name for clip in clips if clip.loop],
        "once": [clip.name for clip in clips if not clip.loop],
        "travelling": [clip.name for clip in clips if clip.root_motion],
        "turning": [clip.name for clip in clips if clip.root_motion and _turns(clip)],
        "straight": [clip.name for clip in clips if clip.root_motion and not _turns(clip)],
        "in_place": [clip.name for clip in clips if not clip.root_motion and (clip.speed or clip.turn_rate)],
        "level": [clip.name for clip in clips if not (clip.root_motion and _climbs(clip))],
    }
    loader = "FBXLoader" if suffix == ".fbx" else "GLTFLoader"
    notes = [
        text.format(clips=_listed(groups[group], len(clips)), root=root, fps=f"{fps:.5g}", loader=loader)
        for group, text in (*_NOTES[engine], _IN_PLACE)
        if groups[group]
    ]
    if engine in _GLTF_NOTES and suffix != ".fbx":
        notes.insert(0, _GLTF_NOTES[engine])
    if engine == "unreal" and clips and abs(fps - round(fps)) > 1e-3:
        notes.append(f"Interchange takes only a whole sample rate. Bake at {round(fps)} frames a second for it.")
    return notes


def _turns(clip: ClipFacts) -> bool:
    return clip.travel is not None and np.abs(clip.travel.turn).max() > _LEAST_TURN


def _climbs(clip: ClipFacts) -> bool:
    return clip.travel is not None and np.ptp(clip.travel.offsets[:, 2]) > 1e-4 * np.abs(clip.travel.offsets).max()


def _listed(names: Sequence[str], total: int) -> str:
    if len(names) <= _MOST_LISTED:
        return ", ".join(names)
    if len(names) == total:
        return "every clip"
    return f"{', '.join(names[:3])} and {len(names) - 3} more (see the .footfall.json)"


_IN_PLACE = ("in_place", "In place: {clips}. Move the character by each one's travel in the .footfall.json.")
_GLTF_NOTES = {
    "unity": "Unity reads glTF only through a package such as glTFast. The settings below are those of an .fbx.",
    "unreal": "Unreal reads glTF through Interchange. The settings below are those of an .fbx.",
}
_NOTES = {
    "web": (
        ("all", "three.js: load with {loader} and play with an AnimationMixer."),
        ("loops", "Loop {clips} with LoopRepeat."),
        ("once", "Play {clips} with LoopOnce and clampWhenFinished."),
        ("travelling", "Root motion: take the tracks of '{root}' out of {clips} and move the character by them."),
    ),
    "godot": (
        (
            "all",
            "Godot, Import dock: Animation > FPS {fps}, Remove Immutable Tracks off, and Advanced > AnimationPlayer "
            "> Optimizer off, or planted feet creep. A first export sets these in the .import file beside it: keep "
            "the two together.",
        ),
        ("loops", "Keep Nodes > Use Name Suffixes on: it makes {clips} loop."),
        (
            "travelling",
            "Root motion: set the AnimationTree's Root Motion > Track to {root} and turn Local on, for {clips}.",
        ),
    ),
    "unity": (
        ("all", "Unity, Model tab: Scale Factor 1, Convert Units on, Preserve Hierarchy on."),
        ("all", "Rig tab: Animation Type Generic, Avatar Definition Create From This Model, Root Node '{root}'."),
        ("all", "For a Humanoid, choose that type instead. Retargeting may make planted feet slide: turn Foot IK on."),
        ("all", "Animation tab: Anim. Compression Off, or planted feet slide."),
        ("loops", "Turn Loop Time on, and leave Loop Pose off, for {clips}."),
        ("level", "Turn Bake Into Pose on for Root Transform Position (Y) in {clips}."),
        (
            "travelling",
            "Root motion: leave Bake Into Pose off for Root Transform Position (XZ) in {clips}, "
            "and turn on the Animator's Apply Root Motion.",
        ),
        ("straight", "Turn Bake Into Pose on for Root Transform Rotation in {clips}."),
        ("turning", "Leave Bake Into Pose off for Root Transform Rotation in {clips}."),
        (
            "all",
            "Unity mirrors X on import, so left is -X and a left turn is a negative yaw. The .footfall.json's "
            "engine_forward and engine_sole are in Unity's axes.",
        ),
    ),
    "unreal": (
        ("all", "Unreal: keep Import Skeletal Meshes and Import Animations on, and Offset Uniform Scale at 1."),
        (
            "all",
            "Set Animation Length to Source Timeline and Custom Bone Animation Sample Rate to {fps}. The legacy "
            "dialog calls them Exported Time and Custom Sample Rate.",
        ),
        (
            "all",
            "Unreal mirrors Y on import, so a character that faces -Y in Blender faces +Y in Unreal, as the mannequin "
            "does: turn its mesh component by -90 degrees. The .footfall.json's engine_forward and engine_sole are "
            "in Unreal's axes.",
        ),
        ("loops", "Turn Loop on for {clips}."),
        ("travelling", "Root motion: turn Enable Root Motion on for {clips}; '{root}' carries it."),
        ("travelling", "For a blend space, set the Anim Blueprint's Root Motion Mode to Root Motion from Everything."),
    ),
}
