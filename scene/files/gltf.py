"""GLB files: Blender's exporter for the model, and the container."""

from __future__ import annotations

import json
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy

from .parsing import UnreadableError, parsing

Document = dict[str, Any]


def export_glb(path: Path, apply_modifiers: bool) -> None:
    """Export the current scene at rest."""
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        use_active_scene=True,
        export_yup=True,
        export_apply=apply_modifiers,
        export_extras=True,
        export_animations=False,
        export_rest_position_armature=True,
    )


def is_glb(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"glTF"


def read_gltf(path: Path) -> tuple[Document, bytearray]:
    """Return the document of a GLB or a glTF, and the buffer that is inside a GLB."""
    return read_glb(path) if is_glb(path) else (json.loads(path.read_bytes()), bytearray())


def read_glb(path: Path) -> tuple[Document, bytearray]:
    content = path.read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    length = int.from_bytes(content[20 + size : 24 + size], "little")
    if len(content) < 20 + size + (length and 8 + length):
        raise ValueError("its end is missing")
    return json.loads(content[20 : 20 + size]), bytearray(content[28 + size : 28 + size + length])


def linked_files(path: Path) -> list[Path]:
    """Return the files that hold a .gltf's buffers and images. A file that cannot be read links none."""
    with suppress(UnreadableError), parsing(path):
        document = read_gltf(path)[0]
        links = [each.get("uri", "data:") for kind in ("buffers", "images") for each in document.get(kind, ())]
        return [path.parent / unquote(link) for link in links if not link.startswith("data:")]
    return []


def write_glb(path: Path, document: Document, binary: bytearray) -> None:
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(binary))]
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks if data)
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)
