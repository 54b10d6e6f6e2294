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
from ...core.math.channels import from_channels
from ...core.output.game import UPRIGHT, transforms
from ..files.gltf import Document, is_glb, read_gltf, write_glb
from ..files.parsing import UnreadableError
from .gltf_packing import bytes_of, read_buffers, repack
from .gltf_tracks import SHORT, Track, between_keys, channels_of, joint_tracks
from .original import JointClip, Node, shapes_of

_FLOAT = 5126  # The `componentType` of a 32-bit float in glTF.
_SHORT = 5122  # That of a signed 16-bit number.
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}  # The numbers in one element of each type of accessor.


class GltfFile:
    """A `ModelFile`."""

    axes = UPRIGHT.T
    top = transforms(axes, np.zeros(3))
    metres = 1.0
    frame_rate = None

    def __init__(self, path: Path) -> None:
        self._folder, self._is_binary, self._detached = path.parent, is_glb(path), False
        self._document, self._binary = read_gltf(path)
        self.buffer_name = ""  # of the file beside a .gltf; by default the model's own, with .bin
        if not self._document["asset"]["version"].startswith("2"):
            raise UnreadableError(path, "it is not glTF 2")
        nodes = self._document.get("nodes", [])
        parents = {child: key for key, node in enumerate(nodes) for child in node.get("children", ())}
        joints = {joint for skin in self._document.get("skins", ()) for joint in skin["joints"]}
        self.nodes = {
            key: Node(node.get("name") or f"Node_{key}", parents.get(key), _local(node, 1)[0], key in joints)
            for key, node in enumerate(nodes)
        }
        self.by_footfall = any(map(_entry, self._document.get("scenes", ())))

    def clips(self) -> dict[str, Mapping[str, Any]]:
        return {each.get("name", ""): _entry(each) for each in self._document.get("animations", ())}

    def read_keys(self, animation: str) -> JointClip:
        buffers = read_buffers(self._document, self._binary, self._folder)

        def read(number: int) -> Array:
            accessor = self._document["accessors"][number]
            if accessor["componentType"] not in (_FLOAT, _SHORT) or "sparse" in accessor:
                raise ValueError("its keys are packed")
            data = bytes_of(self._document["bufferViews"][accessor["bufferView"]], buffers)
            count, width = accessor["count"], _WIDTHS[accessor["type"]]
            kind, one = ("<f4", 1) if accessor["componentType"] == _FLOAT else ("<i2", SHORT)
            return np.frombuffer(data, kind, count * width, accessor.get("byteOffset", 0)).reshape(count, width) / one

        found = next(each for each in self._document["animations"] if each.get("name", "") == animation)
        times = max((read(each["input"])[:, 0] for each in found["samplers"]), key=len).astype(float)
        channels: dict[int, Document] = {}
        shapes, morphs = {}, self._morphs()
        for channel in found["channels"]:
            sampler, target = found["samplers"][channel["sampler"]], channel["target"]
            values, keys = read(sampler["output"]), read(sampler["input"])[:, 0]
            if sampler.get("interpolation", "LINEAR") != "LINEAR" or not np.isin(keys, times).all():
                raise ValueError("its keys are not on the clip's frames")
            if target["path"] == "weights":
                columns = values.reshape(len(times), -1).T.astype(float)
                shapes[self.nodes[target["node"]].name] = dict(zip(morphs[target["node"]], columns))
            else:
                channels.setdefault(target["node"], {})[target["path"]] = between_keys(values, keys, times)
        poses = {key: _local({**self._document["nodes"][key], **own}, len(times)) for key, own in channels.items()}
        return JointClip({}, times, poses, shapes=shapes)

    def set_frame_rate(self, fps: float) -> None:
        """A glTF counts in seconds."""

    def detach(self, meshes: bool) -> None:
        self._binary, self._detached = repack(self._document, self._binary, self._folder, meshes), True

    def rename(self, names: Mapping[str, str]) -> None:
        for each in (each for kind in ("nodes", "meshes", "skins") for each in self._document.get(kind, ())):
            if each.get("name") in names:
                each["name"] = names[each["name"]]
        self.nodes = {key: replace(node, name=names.get(node.name, node.name)) for key, node in self.nodes.items()}

    def describe(self, character: Mapping[str, Any], name: str | None) -> None:
        """Put the character's data in the scene's extras, and name the scene."""
        if not self._document.get("scenes"):
            tops = [key for key, node in self.nodes.items() if node.parent is None]
            self._document.update(scene=0, scenes=[{"nodes": tops}])
        scene = self._document["scenes"][self._document.get("scene", 0)]
        if isinstance(extras := scene.setdefault("extras", {}), dict):
            extras["footfall"] = character
        scene.update({"name": name} if name else {})

    def write(self, path: Path, added: Sequence[JointClip], dropped: Collection[str]) -> None:
        animations = self._document.setdefault("animations", [])
        gone = [each for each in animations if each.get("name") in dropped]
        animations[:] = [each for each in animations if each.get("name") not in dropped]
        self._release(_accessors_of(gone) - _accessors_of(animations))
        turns: dict[bytes, int] = {}
        animations += [self._animation(clip, turns) for clip in added]
        if not animations:
            del self._document["animations"]
        if path.suffix.lower() == ".glb" if self._detached else self._is_binary:
            write_glb(path, self._document, self._binary)
            return
        if self._binary:
            buffer = path.with_name(self.buffer_name or f"{path.stem}.bin")
            buffer.write_bytes(self._binary)
            self._document["buffers"][0]["uri"] = quote(buffer.name)
        path.write_text(json.dumps(self._document, indent=1), encoding="utf-8")

    def _animation(self, clip: JointClip, turns: dict[bytes, int]) -> Document:
        """`turns` has the accessor of each rotation track that is stored already, and gains this clip's.

        Clips share only those: a reader unpacks them into a copy, while a game may change other keys in place.
        """
        for key in clip.poses:
            node = self._document["nodes"][key]
            if node.pop("matrix", None):  # A node that has one may not be animated.
                channels = channels_of(self.nodes[key].local[None, None])
                node.update({name: rows[0, 0].tolist() for name, rows in channels.items()})
        tracks = list(joint_tracks(clip))
        for key, weights in self._morphs().items():
            mesh = self._document["meshes"][self._document["nodes"][key]["mesh"]]
            if weights.keys() & (shapes := shapes_of(clip, self.nodes[key].name, mesh.get("name", ""))):
                columns = [shapes.get(name, np.full(len(clip.times), usual)) for name, usual in weights.items()]
                tracks.append(Track(key, "weights", tuple(range(len(clip.times))), np.column_stack(columns).ravel()))
        # Tracks that are the same, as those that hold still often are, share a sampler.
        alike = {(track.keys, track.values.shape, track.values.tobytes()): track for track in tracks}
        samplers = {same: number for number, same in enumerate(alike)}
        clocks = {keys: number for number, keys in enumerate(dict.fromkeys(track.keys for track in tracks))}
        times = clip.times.astype("<f4")
        new = {same: track for same, track in alike.items() if track.path != "rotation" or same[2] not in turns}
        first = self._store([*(times[list(keys)] for keys in clocks), *(track.values for track in new.values())])
        outputs = {same: first + len(clocks) + number for number, same in enumerate(new)}
        turns.update({same[2]: outputs[same] for same, track in new.items() if track.path == "rotation"})
        for accessor in self._document["accessors"][first : first + len(clocks)]:
            accessor.update(min=[float(times[0])], max=[float(times[-1])])
        return {
            "name": clip.entry["animation"],
            "channels": [
                {"sampler": samplers[keys, values.shape, values.tobytes()], "target": {"node": node, "path": path}}
                for node, path, keys, values in tracks
            ],
            "samplers": [
                {"input": first + clocks[same[0]], "output": outputs[same] if same in outputs else turns[same[2]]}
                for same in samplers
            ],
            **({"extras": {"footfall": clip.entry}} if "name" in clip.entry else {}),
        }

    def _morphs(self) -> dict[int, dict[str, float]]:
        """Return the weight of each named morph target, for the nodes that have some."""
        found = {}
        for key, node in enumerate(self._document.get("nodes", ())):
            mesh = self._document["meshes"][node["mesh"]] if "mesh" in node else {}
            names = mesh["extras"].get("targetNames", ()) if isinstance(mesh.get("extras"), dict) else ()
            if names and len(set(names)) == len(mesh["primitives"][0].get("targets", ())):
                found[key] = dict(zip(names, node.get("weights") or mesh.get("weights") or [0.0] * len(names)))
        return found

    def _store(self, arrays: Sequence[Array]) -> int:
        """Add an accessor for each array, all in one view. Returns the first one's index."""
        buffers, views, accessors = (
            self._document.setdefault(key, []) for key in ("buffers", "bufferViews", "accessors")
        )
        first, data = len(accessors), bytearray()
        for array in arrays:
            kind = f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR"
            place = {"bufferView": len(views), "byteOffset": len(data)}
            is_short = array.dtype == np.int16
            numbers = {"componentType": _SHORT, "normalized": True} if is_short else {"componentType": _FLOAT}
            accessors.append({**place, **numbers, "count": len(array), "type": kind})
            data += array.astype("<i2" if is_short else "<f4").tobytes()
        if self._binary or (self._detached and not buffers):
            buffers[:] = buffers or [{}]
            self._binary += bytes(-len(self._binary) % 4)
            views.append({"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)})
            self._binary += data
            buffers[0]["byteLength"] = len(self._binary)
        else:  # It goes inside the text, since the .bin beside it may serve other models too.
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


def _local(node: Document, keys: int) -> Array:
    """Return a node's matrices (keys, 4, 4). Each of its channels holds one value, or one for each key."""
    if "matrix" in node:
        return np.tile(np.reshape(node["matrix"], (4, 4)).T.astype(float), (keys, 1, 1))
    translation, rotation, scale = (
        np.broadcast_to(node.get(name, usual), (keys, len(usual))).astype(float)
        for name, usual in (("translation", (0, 0, 0)), ("rotation", (0, 0, 0, 1)), ("scale", (1, 1, 1)))
    )
    return transforms(from_channels(np.roll(rotation, 1, -1), "QUATERNION") * scale[:, None], translation)
