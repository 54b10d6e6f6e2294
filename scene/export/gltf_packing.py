"""Make a glTF document stand alone in one buffer, without its animations and, if asked, its meshes."""

from __future__ import annotations

import base64
import mimetypes
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .gltf import Document

_OF_MESHES = ("meshes", "materials", "textures", "images", "samplers", "extensions")
_EXTENSION_LISTS = ("extensionsUsed", "extensionsRequired")


def repack(document: Document, binary: bytearray, folder: Path, meshes: bool) -> bytearray:
    """Change the document in place, and return its one buffer. `folder` holds the files that it links."""
    document.pop("animations", None)
    if not meshes:  # the skins stay, because engines know a skeleton by them
        for key in (*_OF_MESHES, *_EXTENSION_LISTS):
            document.pop(key, None)
        for node in document.get("nodes", ()):
            for key in ("mesh", "skin", "weights", "extensions"):
                node.pop(key, None)
    _keep_used(document, "accessors", list(_accessor_links(document)))
    _keep_used(document, "bufferViews", [(each, "bufferView") for each in _tables(document) if "bufferView" in each])

    buffers = [_linked(each["uri"], folder) if "uri" in each else binary for each in document.pop("buffers", ())]
    views, packed = document.pop("bufferViews", []), bytearray()

    def store(view: Document, data: bytes | bytearray) -> Document:
        packed.extend(bytes(-len(packed) % 4))
        view.update(buffer=0, byteOffset=len(packed), byteLength=len(data))
        packed.extend(data)
        return view

    for view in views:
        start = view.get("byteOffset", 0)
        store(view, buffers[view["buffer"]][start : start + view["byteLength"]])
    for image in document.get("images", ()):
        if "uri" in image and not image["uri"].startswith("data:") and (folder / unquote(image["uri"])).is_file():
            uri = image.pop("uri")
            image.update(bufferView=len(views), mimeType=mimetypes.guess_type(uri)[0] or "image/png")
            views.append(store({}, _linked(uri, folder)))
    packed.extend(bytes(-len(packed) % 4))
    if views:
        document.update(bufferViews=views, buffers=[{"byteLength": len(packed)}])
    return packed


def _linked(uri: str, folder: Path) -> bytes:
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else (folder / unquote(uri)).read_bytes()


def _tables(value: Any) -> Iterator[Document]:
    """Yield every table in a document, but for users' extras."""
    if isinstance(value, dict):
        yield value
        value = [each for key, each in value.items() if key != "extras"]
    for each in value if isinstance(value, list) else ():
        yield from _tables(each)


def _accessor_links(document: Document) -> Iterator[tuple[Document, str]]:
    """Yield each table and key that holds an accessor's index."""
    primitives = [primitive for mesh in document.get("meshes", ()) for primitive in mesh["primitives"]]
    instanced = [node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}) for node in document.get("nodes", ())]
    for holder in (*primitives, *instanced, *document.get("skins", ())):
        yield from ((holder, key) for key in ("indices", "inverseBindMatrices") if key in holder)
        for table in (holder.get("attributes", {}), *holder.get("targets", ())):
            yield from ((table, key) for key in table)


def _keep_used(document: Document, kind: str, links: list[tuple[Document, str]]) -> None:
    """Drop the items of a list that nothing links to, and renumber the links."""
    used = sorted({table[key] for table, key in links})
    places, items = {old: new for new, old in enumerate(used)}, document.pop(kind, [])
    for table, key in links:
        table[key] = places[table[key]]
    if used:
        document[kind] = [items[old] for old in used]
