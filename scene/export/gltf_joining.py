"""Several characters' GLB files joined into one, with one animation that moves them all."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from ...core.math import Array
from ..files.gltf import Document, read_glb, write_glb
from .gltf_packing import bytes_of

HERD = "footfall_herd"  # The scene's extras list the members under this key.
_SAME_SHAPE = 1e-3  # Share of its size by which the box round a copy's mesh may differ, through rounding.


class JoinedGltf:
    """Only what is used is taken from each file, and a mesh, a material or an image only once."""

    def __init__(self, name: str, animation: str) -> None:
        self._binary = bytearray()
        self._scene: Document = {"name": name, "nodes": [], "extras": {HERD: []}}
        self._animation: Document = {"name": animation, "channels": [], "samplers": []}
        self._document: Document = {"scene": 0, "scenes": [self._scene], "animations": [self._animation]}
        self._shared: dict[Hashable, int] = {}
        self._shapes: dict[Hashable, list[tuple[Array, int]]] = {}

    def add(self, path: Path, name: str, matrix: Array, start: float, kind: Hashable) -> None:
        """Add a file's character under a node with this matrix (4, 4). Its first animation begins at `start` seconds.

        Characters of one `kind` have the same meshes, which they then share.
        """
        self._source, self._bytes = read_glb(path)
        self._taken: dict[tuple[str, int], int] = {}
        source, document = self._source, self._document
        document.setdefault("asset", source["asset"])
        for key in ("extensionsUsed", "extensionsRequired"):
            if key in source:
                document[key] = sorted({*document.get(key, ()), *source[key]})
        first = len(document.setdefault("nodes", []))
        for node in source["nodes"]:
            if "children" in node:
                node["children"] = [first + each for each in node["children"]]
            if "mesh" in node:
                node["mesh"] = self._mesh(node["mesh"], kind)
            if "skin" in node:
                node["skin"] = self._skin(node["skin"], first)
            document["nodes"].append(node)
        tops = [first + each for each in source["scenes"][source.get("scene", 0)]["nodes"]]
        self._scene["nodes"].append(
            self._add("nodes", {"name": name, "matrix": matrix.T.ravel().tolist(), "children": tops})
        )
        self._scene["extras"][HERD].append(name)
        animation, samplers = source["animations"][0], len(self._animation["samplers"])
        for each in animation["samplers"]:
            ends = {"input": self._times(each["input"], start), "output": self._accessor(each["output"])}
            self._animation["samplers"].append({**each, **ends})
        for each in animation["channels"]:
            target = {**each["target"], "node": first + each["target"]["node"]}
            self._animation["channels"].append({"sampler": samplers + each["sampler"], "target": target})

    def write(self, path: Path) -> None:
        self._binary += bytes(-len(self._binary) % 4)
        write_glb(path, {**self._document, "buffers": [{"byteLength": len(self._binary)}]}, self._binary)

    def _add(self, table: str, entry: Document) -> int:
        self._document.setdefault(table, []).append(entry)
        return len(self._document[table]) - 1

    def _once(self, table: str, number: int, changed: Any) -> int:
        """Take an entry from the file, as the function `changed` alters a copy of it."""
        if (table, number) not in self._taken:
            changed(entry := copy.deepcopy(self._source[table][number]))
            self._taken[table, number] = self._add(table, entry)
        return self._taken[table, number]

    def _store(self, data: bytes | bytearray) -> Document:
        self._binary += bytes(-len(self._binary) % 4) + data
        return {"buffer": 0, "byteOffset": len(self._binary) - len(data), "byteLength": len(data)}

    def _view(self, number: int) -> int:
        return self._once("bufferViews", number, lambda view: view.update(self._store(bytes_of(view, [self._bytes]))))

    def _accessor(self, number: int) -> int:
        def changed(accessor: Document) -> None:
            sparse = accessor.get("sparse", {})
            for each in filter(None, (accessor, sparse.get("indices"), sparse.get("values"))):
                if "bufferView" in each:
                    each["bufferView"] = self._view(each["bufferView"])

        return self._once("accessors", number, changed)

    def _times(self, number: int, start: float) -> int:
        def later(accessor: Document) -> None:
            data = bytes_of(self._source["bufferViews"][accessor["bufferView"]], [self._bytes])
            times = (np.frombuffer(data, "<f4", accessor["count"], accessor.pop("byteOffset", 0)) + start).astype("<f4")
            view = self._add("bufferViews", self._store(times.tobytes()))
            accessor.update(bufferView=view, min=[float(times[0])], max=[float(times[-1])])

        return self._once("accessors", number, later) if start else self._accessor(number)

    def _skin(self, number: int, first: int) -> int:
        def changed(skin: Document) -> None:
            skin.update(joints=[first + each for each in skin["joints"]])
            skin.update({"skeleton": first + skin["skeleton"]} if "skeleton" in skin else {})
            skin.update(inverseBindMatrices=self._accessor(skin["inverseBindMatrices"]))

        return self._once("skins", number, changed)

    def _mesh(self, number: int, kind: Hashable) -> int:
        def changed(mesh: Document) -> None:
            for part in mesh["primitives"]:
                for table in (part["attributes"], *part.get("targets", ())):
                    table.update({name: self._accessor(each) for name, each in table.items()})
                part.update({"indices": self._accessor(part["indices"])} if "indices" in part else {})
                part.update({"material": self._material(part["material"])} if "material" in part else {})

        source, parts = self._source, self._source["meshes"][number]["primitives"]
        boxes = np.array(
            [[source["accessors"][part["attributes"]["POSITION"]][end] for end in ("min", "max")] for part in parts]
        )
        looks = tuple(
            source["materials"][part["material"]].get("name") if "material" in part else None for part in parts
        )
        joints = tuple(source["nodes"][each].get("name") for skin in source.get("skins", ()) for each in skin["joints"])
        known = self._shapes.setdefault((kind, looks, joints, repr(source["meshes"][number].get("weights"))), [])
        # Two meshes of one character may be alike, and each must still find its own twin.
        for box, found in known:
            if np.abs(box - boxes).max() < _SAME_SHAPE * np.ptp(boxes) and ("twins", found) not in self._taken:
                return self._taken.setdefault(("twins", found), found)
        known.append((boxes, found := self._once("meshes", number, changed)))
        return self._taken.setdefault(("twins", found), found)

    def _material(self, number: int) -> int:
        def changed(table: Document) -> None:
            for name, value in table.items():
                if isinstance(value, dict) and name != "extras":
                    changed(value)
                    value.update({"index": self._texture(value["index"])} if name.endswith("Texture") else {})

        key = "material", self._source["materials"][number].get("name")  # Blender's names are unique.
        if key not in self._shared:
            self._shared[key] = self._once("materials", number, changed)
        return self._shared[key]

    def _texture(self, number: int) -> int:
        def changed(texture: Document) -> None:
            if "sampler" in texture:
                texture["sampler"] = self._once("samplers", texture["sampler"], lambda _: None)
            for each in (texture, *texture.get("extensions", {}).values()):
                each.update({"source": self._image(each["source"])} if "source" in each else {})

        return self._once("textures", number, changed)

    def _image(self, number: int) -> int:
        view = self._source["images"][number]["bufferView"]
        key = "image", bytes(bytes_of(self._source["bufferViews"][view], [self._bytes]))
        if key not in self._shared:
            self._shared[key] = self._once("images", number, lambda image: image.update(bufferView=self._view(view)))
        return self._shared[key]
