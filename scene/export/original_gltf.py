"""A GLB or glTF, and animations added to it."""

from __future__ import annotations

import base64
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ...core.math import Array
from ...core.math.channels import from_channels, rotation_channels
from ...core.output.game import UPRIGHT, transforms
from .gltf import Document, read_glb, write_glb
from .gltf_packing import repack
from .original import JointClip, Node, split_scale

_FLOAT = 5126
_STILL = 1e-6


class GltfFile:
    """A `ModelFile`."""

    axes = UPRIGHT.T
    top = transforms(axes, np.zeros(3))

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            is_binary = file.read(4) == b"glTF"
        self._folder, self._is_binary, self._detached = path.parent, is_binary, False
        self._document: Document
        self._document, self._binary = (
            read_glb(path) if self._is_binary else (json.loads(path.read_bytes()), bytearray())
        )
        nodes = self._document.get("nodes", [])
        parents = {child: key for key, node in enumerate(nodes) for child in node.get("children", ())}
        joints = {joint for skin in self._document.get("skins", ()) for joint in skin["joints"]}
        self.nodes = {
            key: Node(node.get("name") or f"Node_{key}", parents.get(key), _local(node), key in joints)
            for key, node in enumerate(nodes)
        }
        self.by_footfall = any(map(_entry, self._document.get("scenes", ())))

    def clips(self) -> dict[str, Mapping[str, Any]]:
        return {each.get("name", ""): _entry(each) for each in self._document.get("animations", ())}

    def detach(self, meshes: bool) -> None:
        self._binary, self._detached = repack(self._document, self._binary, self._folder, meshes), True

    def rename(self, names: Mapping[str, str]) -> None:
        for each in (each for kind in ("nodes", "meshes", "skins") for each in self._document.get(kind, ())):
            if each.get("name") in names:
                each["name"] = names[each["name"]]
        self.nodes = {key: replace(node, name=names.get(node.name, node.name)) for key, node in self.nodes.items()}

    def describe(self, character: Mapping[str, Any], name: str | None) -> None:
        """Put the character's data in the scene's extras, and name the scene."""
        scene = self._document["scenes"][self._document.get("scene", 0)]
        if isinstance(extras := scene.setdefault("extras", {}), dict):
            extras["footfall"] = character
        scene.update({"name": name} if name else {})

    def write(self, path: Path, added: Sequence[JointClip], dropped: Collection[str]) -> None:
        animations = self._document.setdefault("animations", [])
        gone = [each for each in animations if each.get("name") in dropped]
        animations[:] = [each for each in animations if each.get("name") not in dropped]
        self._release(_accessors_of(gone) - _accessors_of(animations))
        animations += map(self._animation, added)
        if not animations:
            del self._document["animations"]
        if path.suffix.lower() == ".glb" if self._detached else self._is_binary:
            write_glb(path, self._document, self._binary)
            return
        if self._binary:
            path.with_suffix(".bin").write_bytes(self._binary)
            self._document["buffers"][0]["uri"] = quote(path.with_suffix(".bin").name)
        path.write_text(json.dumps(self._document, indent=1), encoding="utf-8")

    def _animation(self, clip: JointClip) -> Document:
        tracks = []
        for key, poses in clip.poses.items():
            node = self._document["nodes"][key]
            if node.pop("matrix", None):  # a node that has one may not be animated
                node.update({name: rows[0].tolist() for name, rows in _channels(self.nodes[key].local[None]).items()})
            for channel, (name, values) in enumerate(_channels(poses).items()):
                if (key, channel) in clip.unkeyed:
                    continue
                still = np.ptp(values, axis=0).max() <= _STILL * max(np.abs(values).max(), _STILL)
                tracks.append((key, name, values[[0, -1]] if still else values, still))
        every, ends = (times.astype("<f4") for times in (clip.times, clip.times[[0, -1]]))
        first = self._store([every, ends, *(values for _, _, values, _ in tracks)])
        for accessor in self._document["accessors"][first : first + 2]:
            accessor.update(min=[float(ends[0])], max=[float(ends[1])])
        return {
            "name": clip.entry["animation"],
            "channels": [
                {"sampler": i, "target": {"node": key, "path": name}} for i, (key, name, *_) in enumerate(tracks)
            ],
            "samplers": [
                {"input": first + int(still), "output": first + 2 + i} for i, (*_, still) in enumerate(tracks)
            ],
            "extras": {"footfall": clip.entry},
        }

    def _store(self, arrays: Sequence[Array]) -> int:
        """Add an accessor for each array, all in one view. Returns the first one's index."""
        buffers, views, accessors = (
            self._document.setdefault(key, []) for key in ("buffers", "bufferViews", "accessors")
        )
        first, data = len(accessors), bytearray()
        for array in arrays:
            kind = f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR"
            place = {"bufferView": len(views), "byteOffset": len(data)}
            accessors.append({**place, "componentType": _FLOAT, "count": len(array), "type": kind})
            data += array.astype("<f4").tobytes()
        if self._binary or (self._detached and not buffers):
            buffers[:] = buffers or [{}]
            self._binary += bytes(-len(self._binary) % 4)
            views.append({"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)})
            self._binary += data
            buffers[0]["byteLength"] = len(self._binary)
        else:  # inside the text, since the .bin beside it may serve other models too
            views.append({"buffer": len(buffers), "byteLength": len(data)})
            uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
            buffers.append({"byteLength": len(data), "uri": uri})
        return first

    def _release(self, unused: Collection[int]) -> None:
        """Cut unused keys off the file's end. Those farther in stay: extensions may count on what follows them."""
        if not unused:
            return
        buffers, views, accessors = (self._document[key] for key in ("buffers", "bufferViews", "accessors"))
        freed = set()
        while len(accessors) - 1 in unused:
            freed.add(accessors.pop().get("bufferView"))
        freed -= {accessor.get("bufferView") for accessor in accessors}
        while len(views) - 1 in freed:
            view = views.pop()
            buffer, start = view["buffer"], view.get("byteOffset", 0)
            if self._binary and buffer == 0:
                if start + view["byteLength"] == buffers[0]["byteLength"]:
                    del self._binary[start:]
            elif buffer == len(buffers) - 1 and all(other["buffer"] != buffer for other in views):
                buffers.pop()
            if self._binary:
                buffers[0]["byteLength"] = min(buffers[0]["byteLength"], len(self._binary))


def _entry(holder: Document) -> Mapping[str, Any]:
    extras = holder.get("extras")
    return extras["footfall"] if isinstance(extras, dict) and isinstance(extras.get("footfall"), dict) else {}


def _accessors_of(animations: Sequence[Document]) -> set[int]:
    return {sampler[end] for each in animations for sampler in each["samplers"] for end in ("input", "output")}


def _local(node: Document) -> Array:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    rotation = from_channels(np.roll(node.get("rotation", (0.0, 0, 0, 1)), 1).astype(float), "QUATERNION")
    return transforms(rotation * node.get("scale", 1), np.array(node.get("translation", (0, 0, 0))))


def _channels(poses: Array) -> dict[str, Array]:
    rotations, scales = split_scale(poses)
    quaternions = rotation_channels(rotations[:, None], "QUATERNION")[:, 0]
    quaternions /= np.linalg.norm(quaternions, axis=-1, keepdims=True)
    return {"translation": poses[:, :3, 3], "rotation": np.roll(quaternions, -1, -1), "scale": scales}
