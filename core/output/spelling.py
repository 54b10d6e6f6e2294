"""How each engine spells the names of bones and clips once it has imported them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .game import unused_name
from .sidecar import ClipFacts

LONGEST_TAKE = 63  # bytes: Blender cuts a longer name when it imports an FBX
GODOT_LOOP = "-loop"  # Godot makes a clip with this ending loop, and takes the ending off

_GODOT_REFUSES = re.compile(r'[.:@/"%,\[$]')
_GODOT_HINT = re.compile(r"[-_]+(?=(loop|cycle|mode)[\d\s_]*$)", re.IGNORECASE)
_GODOT_LOOPS = ("loop", "cycle")  # a glTF clip whose name begins or ends with one of these imports as a loop


def bone_name(engine: str, name: str) -> str:
    if engine == "godot":
        return re.sub("[:/]", "_", name)
    if engine == "unreal":
        return re.sub("[.,/`%]", "_", name.rpartition(":")[2]).strip().replace(" ", "-")
    if engine == "web":  # three.js
        return re.sub(r"[\[\].:/]", "", re.sub(r"\s", "_", name))
    return name


def clip_name(engine: str, animation: str) -> str:
    """Return what the engine calls an animation of the file. Unreal puts the file's name before this."""
    if engine == "godot":
        return animation.removesuffix(GODOT_LOOP)
    if engine == "unreal":
        return re.sub(r"[^\w-]", "_", animation.rpartition(":")[2])
    return animation


def animation_names(engine: str, suffix: str, clips: Sequence[ClipFacts]) -> list[str]:
    """Return each clip's name inside the file."""
    stems: list[str] = []
    names: list[str] = []
    for clip in clips:
        stem, ending = (_for_godot(clip), GODOT_LOOP * clip.loop) if engine == "godot" else (clip.name, "")
        if suffix == ".fbx" and len((stem + ending).encode()) > LONGEST_TAKE:
            number = f"~{len(names) + 1}"
            stem = shortened(stem, LONGEST_TAKE - len(number + ending)) + number
        stems.append(unused_name(stem, stems))
        names.append(stems[-1] + ending)
    return names


def shortened(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _for_godot(clip: ClipFacts) -> str:
    """Return a name that Godot will neither change nor take for a hint."""
    name = _GODOT_HINT.sub("", _GODOT_REFUSES.sub("_", clip.name))
    if not clip.loop:
        name = "Once" * name.lower().startswith(_GODOT_LOOPS) + name + "Once" * name.lower().endswith(_GODOT_LOOPS)
    return name


def godot_node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)
