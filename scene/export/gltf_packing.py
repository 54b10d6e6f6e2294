"""Make a glTF document stand alone in one buffer, without its animations and, if asked, its meshes."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ..files.gltf import Document
from .local_paths import file_name, public_extras, without_folders

_OF_MESHES = ("meshes", "materials", "textures", "images", "samplers", "extensions")
_EXTENSION_LISTS = ("extensionsUsed", "extensionsRequired")
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".ktx2": "image/ktx2",
    ".avif": "image/avif",
    ".dds": "image/vnd-ms.dds",
}


def repack(document: Document, binary: bytearray, folder: Path, meshes: bool) -> bytearray:
    """Change the document in place, and return its one buffer. `folder` holds the files that it links."""
    _drop_unused(document, meshes)
    buffers = read_buffers(document, binary, folder)
    document.pop("buffers", None)
    views, packed, unpacked = document.pop("bufferViews", []), bytearray(), 0
    stand_by: Document = {}

    def store(view: Document, data: bytes | bytearray) -> Document:
        packed.extend(bytes(-len(packed) % 4))
        view.update(buffer=0, byteOffset=len(packed), byteLength=len(data))
        packed.extend(data)
        return view

    for view in views:
        # A compressed view finds its bytes through its extension, and itself points into a buffer that holds none.
        compression = next((name for name in _MESHOPT if name in view.get("extensions", ())), None)
        place = view["extensions"][compression] if compression else view
        store(place, bytes_of(place, buffers))
        if compression:
            view.update(buffer=1, byteOffset=unpacked)
            unpacked += view["byteLength"] + -view["byteLength"] % 4
            stand_by[compression] = {"fallback": True}
    for image in (each for each in document.get("images", ()) if not each.get("uri", "data:").startswith("data:")):
        if (file := folder / unquote(image["uri"])).is_file():
            del image["uri"]
            image.setdefault("mimeType", _IMAGE_TYPES.get(file.suffix.lower(), "image/png"))
            image["bufferView"] = len(views)
            views.append(store({}, file.read_bytes()))
        elif without_folders(unquote(image["uri"])) != unquote(image["uri"]):
            image["uri"] = quote(file_name(unquote(image["uri"])))
    packed.extend(bytes(-len(packed) % 4))
    if views:
        document.update(bufferViews=views, buffers=[{"byteLength": len(packed)}])
    if stand_by:
        document["buffers"].append({"byteLength": unpacked, "extensions": stand_by})
        document["extensionsRequired"] = sorted({*document.get("extensionsRequired", ()), *stand_by})
    _drop_local_paths(document)
    return packed


def _drop_unused(document: Document, meshes: bool) -> None:
    """Remove the animations, the meshes unless they are wanted, and the data that only those used."""
    document.pop("animations", None)
    if not meshes:  # The skins stay, because engines know a skeleton by them.
        for key in _OF_MESHES:
            document.pop(key, None)
        for node in document.get("nodes", ()):
            for key in ("mesh", "skin", "weights", "extensions"):
                node.pop(key, None)
    _keep_used(document, "accessors", list(_accessor_links(document)))
    _keep_used(document, "bufferViews", [(each, "bufferView") for each in _tables(document) if "bufferView" in each])
    if not meshes:
        used = {name for table in _tables(document) for name in table.get("extensions", ())}
        for key in _EXTENSION_LISTS:
            if names := [name for name in document.pop(key, ()) if name in used]:
                document[key] = names


def read_buffers(document: Document, binary: bytearray, folder: Path) -> list[bytes | bytearray]:
    """Return each buffer's bytes. A stand-by for compressed views has none that are needed."""

    def read(number: int, buffer: Document) -> bytes | bytearray:
        if any(buffer.get("extensions", {}).get(name, {}).get("fallback") for name in _MESHOPT):
            return b""
        return _linked(buffer["uri"], folder) if "uri" in buffer else binary if number == 0 else b""

    return [read(*each) for each in enumerate(document.get("buffers", ()))]


def bytes_of(view: Document, buffers: Sequence[bytes | bytearray]) -> bytes | bytearray:
    start = view.get("byteOffset", 0)
    data = buffers[view["buffer"]][start : start + view["byteLength"]]
    if len(data) < view["byteLength"]:
        raise ValueError("a buffer lacks some of its bytes")
    return data


def _drop_local_paths(document: Document) -> None:
    for table in _tables(document):
        if extras := public_extras(table.pop("extras", None)):
            table["extras"] = extras
    for named in (each for kind in ("images", "textures", "materials", "scenes") for each in document.get(kind, ())):
        named.update({"name": without_folders(named["name"])} if "name" in named else {})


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
