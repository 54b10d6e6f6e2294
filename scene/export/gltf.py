"""GLB files: Blender's exporter for the model, and the container."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any

import bpy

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
