"""GLB and glTF: Blender's exporter, then the names, times and extras that it cannot be told."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import bpy
import numpy as np

from ..frame_rate import set_frame_rate
from ..state import change

Document = dict[str, Any]


def write_gltf(path: Path, fps: float, character: Mapping[str, Any], clips: Mapping[str, Mapping[str, Any]]) -> None:
    """Export the current scene. `clips` holds each clip's sidecar entry by the name of its action."""
    # The exporter gets fractional rates wrong, so it runs at a whole one.
    whole = max(1, round(fps))
    set_frame_rate(whole)
    raw = path.parent / "raw" / "scene.glb"
    raw.parent.mkdir(exist_ok=True)
    with _plain_bone_names() as real_names:
        bpy.ops.export_scene.gltf(
            filepath=str(raw),
            export_format="GLB",
            use_active_scene=True,
            export_yup=True,
            export_extras=False,
            export_animations=bool(clips),
            export_animation_mode="ACTIONS",
            export_anim_single_armature=False,
            export_anim_slide_to_zero=True,
            export_force_sampling=False,
            export_optimize_animation_size=False,
            export_morph_animation=False,
            export_rest_position_armature=True,
        )
    document, binary = read_glb(raw)
    for node in document["nodes"]:
        node["name"] = real_names.get(node["name"], node["name"])
    _stretch_times(document, binary, whole / fps)
    _describe(document, path.stem, character, clips)
    if path.suffix.lower() == ".glb":
        write_glb(path, document, binary)
        return
    if binary:
        data = path.with_suffix(".bin")
        data.write_bytes(binary)
        document["buffers"][0]["uri"] = quote(data.name)
    path.write_text(json.dumps(document, indent=1), encoding="utf-8")


def read_glb(path: Path) -> tuple[Document, bytearray]:
    content = path.read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    length = int.from_bytes(content[20 + size : 24 + size], "little")
    return json.loads(content[20 : 20 + size]), bytearray(content[28 + size : 28 + size + length])


def write_glb(path: Path, document: Document, binary: bytearray) -> None:
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(binary))]
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks if data)
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)


@contextmanager
def _plain_bone_names() -> Iterator[dict[str, str]]:
    """Rename bones for the block, and yield their real names. The exporter ends a name at its first `"]`."""
    real_names = {}
    with ExitStack() as undo:
        for armature in (obj.data for obj in bpy.context.scene.objects if obj.type == "ARMATURE"):
            for bone in [bone for bone in armature.bones if '"' in bone.name]:
                real = bone.name
                change(undo, bone, name=uuid4().hex)
                real_names[bone.name] = real
        yield real_names


def _stretch_times(document: Document, binary: bytearray, ratio: float) -> None:
    animations: Sequence[Document] = document.get("animations", ())
    for index in {sampler["input"] for animation in animations for sampler in animation["samplers"]}:
        accessor = document["accessors"][index]
        start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        times = np.frombuffer(binary, "<f4", accessor["count"], start)
        times[:] = times.astype(float) * ratio
        accessor["min"], accessor["max"] = [float(times[0])], [float(times[-1])]


def _describe(
    document: Document, name: str, character: Mapping[str, Any], clips: Mapping[str, Mapping[str, Any]]
) -> None:
    document["scenes"][0].update(name=name, extras={"footfall": character})
    if clips:
        written = {animation["name"]: animation for animation in document["animations"]}
        document["animations"] = [
            {**written[action], "name": entry["animation"], "extras": {"footfall": entry}}
            for action, entry in clips.items()
        ]
