"""An FBX, and takes added to it, through the parser and the encoder of Blender's FBX add-on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ...core.math import Array
from ..files.parsing import UnreadableError, is_text_fbx
from .fbx_elements import (
    NAME_END,
    Element,
    NodeFrame,
    child_of,
    element,
    encode,
    name_of,
    properties_of,
    set_count,
    set_property,
    without_collecting,
)
from .fbx_paths import drop_local_paths
from .original import JointClip, Node, on_every_key, shapes_of
from .workshop import SCENE_NAME

_TICKS = 46_186_158_000  # FBX time units in a second.
_NEW_TICKS = 141_120_000  # The same in a file whose header asks for the new units.
_OLD_TIMECODE = 127  # The header's value that asks for the old units.
_LINEAR_KEYS = 1 << 2  # The flag in KeyAttrFlags for straight lines between keys.
_KEY_VERSION = 4008  # The KeyVer that Blender's exporter writes.
# The third number is the usual pair of tangent weights, packed into a float.
_KEY_WEIGHTS = (0.0, 0.0, 9.419963346924634e-30, 0.0)
_JOINTS = (b"LimbNode", b"Limb", b"Root")
_OF_MESHES = (b"Geometry", b"Material", b"Texture", b"LayeredTexture", b"Video", b"Deformer")
_CUSTOM_RATE = 14  # The header's TimeMode for a rate that is not in the table below.
# Frames a second for each value of the header's TimeMode.
_RATES = {1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 6: 30, 7: 30, 9: 30 / 1.001, 8: 30 / 1.001, 10: 25, 11: 24}
_RATES |= {13: 24 / 1.001, 15: 96, 16: 72, 17: 60 / 1.001, 18: 120 / 1.001}
_SAME_RATE = 1e-3  # Frames a second. It allows for rounding, and still tells 29.97 from 30.
_STILL = 1e-6  # Share of a value. A smaller change is rounding in single precision.
_AXES = (b"d|X", b"d|Y", b"d|Z")
_WEIGHT = b"DeformPercent"
_PERCENT = 100  # An FBX gives a shape key's value in percent.


class FbxFile:
    """A `ModelFile`."""

    top = np.eye(4)

    @without_collecting()
    def __init__(self, path: Path) -> None:
        if is_text_fbx(path):
            raise UnreadableError(path, "it is a text FBX, and only a binary one can be written back")
        self._folder = path.parent
        self._root, self._version = import_module("io_scene_fbx.parse_fbx").parse(str(path))
        self._objects, self._links = (child_of(self._root, name).elems for name in (b"Objects", b"Connections"))
        models = {each.props[0]: each for each in self._objects if each.id == b"Model"}
        parents = {
            link.props[1]: link.props[2] for link in self._links if link.props[0] == b"OO" and link.props[2] in models
        }
        templates = [each for each in child_of(self._root, b"Definitions").elems if each.props == [b"Model"]]
        defaults = properties_of(child_of(templates[0], b"PropertyTemplate")) if templates else {}
        self._frames = {key: NodeFrame(defaults | properties_of(model)) for key, model in models.items()}
        self.nodes = {
            key: Node(name_of(model), parents.get(key), self._frames[key].local(), model.props[2] in _JOINTS)
            for key, model in models.items()
        }
        header = properties_of(child_of(self._root, b"GlobalSettings"))
        right, front, up = (
            np.eye(3)[header.get(f"{name}Axis", [usual])[0]] * header.get(f"{name}AxisSign", [1])[0]
            for name, usual in (("Coord", 0), ("Front", 2), ("Up", 1))
        )
        self.axes = np.column_stack([right, -front, up])
        self.metres = header.get("UnitScaleFactor", [1])[0] / 100
        self.by_footfall = SCENE_NAME.encode() in child_of(child_of(self._root, b"Documents"), b"Document").props

    @property
    def frame_rate(self) -> float | None:
        header = properties_of(child_of(self._root, b"GlobalSettings"))
        rate = _RATES.get(header.get("TimeMode", [0])[0]) or header.get("CustomFrameRate", [0])[0]
        return rate if rate > 0 else None

    def set_frame_rate(self, fps: float) -> None:
        header = child_of(self._root, b"GlobalSettings", add=True)
        mode = next((mode for mode, rate in _RATES.items() if abs(rate - fps) < _SAME_RATE), _CUSTOM_RATE)
        set_property(header, element("P", "SSSSI", b"TimeMode", b"enum", b"", b"", mode))
        set_property(header, element("P", "SSSSD", b"CustomFrameRate", b"double", b"Number", b"", float(fps)))

    def read_keys(self, animation: str) -> JointClip:
        objects = {each.props[0]: each for each in self._objects if each.props}
        morphs = {key: (mesh, name) for mesh, own in self._morphs().items() for name, key in own.items()}
        inside: dict[int, dict[Any, int]] = defaultdict(dict)
        targets = {}
        for _, own, user, *name in (link.props for link in self._links):
            if user in self.nodes or user in morphs:
                targets[own] = (user, *name)
            else:
                inside[user][name[0] if name else own] = own
        stacks = {name_of(each): key for key, each in objects.items() if each.id == b"AnimationStack"}
        (layer,) = inside[stacks[animation]]
        curves = {
            targets[holder]: [objects[inside[holder][axis]] for axis in sorted(inside[holder])]
            for holder in inside[layer]
        }
        ticks = max((child_of(curve, b"KeyTime").props[0] for each in curves.values() for curve in each), key=len)
        keyed: dict[int, dict[bytes, Array]] = defaultdict(dict)
        shapes: dict[str, dict[str, Array]] = defaultdict(dict)
        for (key, channel), each in curves.items():
            values = [on_every_key(np.array(child_of(own, b"KeyValueFloat").props[0]), len(ticks)) for own in each]
            if key in morphs:
                shapes[morphs[key][0]][morphs[key][1]] = values[0] / _PERCENT
            else:
                keyed[key][channel] = np.column_stack(values).reshape(len(ticks), len(_AXES))
        poses = {node: self._frames[node].poses(own, len(ticks)) for node, own in keyed.items()}
        return JointClip({}, np.array(ticks) / self._ticks(), poses, shapes=dict(shapes))

    def clips(self) -> dict[str, Mapping[str, Any]]:
        return {name_of(each): {} for each in self._objects if each.id == b"AnimationStack"}

    def detach(self, meshes: bool) -> None:
        self._drop_takes(self.clips())
        if not meshes:
            parents = {node.parent for node in self.nodes.values()}
            models = [each for each in self._objects if each.id == b"Model" and each.props[2] == b"Mesh"]
            for model in models:
                model.props[2] = b"Null"
            leaves = {model.props[0] for model in models} - parents
            self._remove(leaves | {each.props[0] for each in self._objects if each.id in _OF_MESHES})
        drop_local_paths(self._root, self._folder)

    def rename(self, names: Mapping[str, str]) -> None:
        for each in self._objects:
            if each.id in (b"Model", b"Geometry", b"Deformer", b"Pose") and name_of(each) in names:
                each.props[1] = names[name_of(each)].encode() + b"".join(each.props[1].partition(NAME_END)[1:])
        self.nodes = {key: replace(node, name=names.get(node.name, node.name)) for key, node in self.nodes.items()}

    def dissolve(self, key: int) -> None:
        """Take out a top node that has no transform, and leave its children at the top."""
        for link in self._links:
            if link.props[2] == key and link.props[1] in self.nodes:
                link.props[2] = 0
        self._remove({key, *(link.props[1] for link in self._links if link.props[2] == key)})
        self.nodes = {
            own: replace(node, parent=None) if node.parent == key else node for own, node in self.nodes.items()
        }

    @without_collecting()
    def write(self, path: Path, added: Sequence[JointClip], dropped: Collection[str]) -> None:
        takes = child_of(self._root, b"Takes", add=True).elems
        self._drop_takes(dropped)
        taken = {each.props[0] for each in self._objects if each.props}
        keys = (key for key in count(1_000_000) if key not in taken)
        for clip in added:
            takes.append(self._add_take(clip, keys))
        self._count_objects()
        encoder = import_module("io_scene_fbx.encode_bin")
        encoder.write(str(path), encode(encoder.FBXElem, self._root), self._version)

    def _drop_takes(self, names: Collection[str]) -> None:
        """Remove these stacks, with the layers, curve nodes and curves that serve nothing else."""
        takes = child_of(self._root, b"Takes").elems
        takes[:] = [take for take in takes if take.id != b"Take" or name_of(take, 0) not in names]
        gone = {each.props[0] for each in self._objects if each.id == b"AnimationStack" and name_of(each) in names}
        kinds = {each.props[0]: each.id for each in self._objects if each.props}
        above = b"AnimationStack"
        for kind in (b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve"):
            ends = (link.props[1:3] for link in self._links)
            pairs = [(own, user) for own, user in ends if (kinds.get(own), kinds.get(user)) == (kind, above)]
            gone |= {own for own, user in pairs if user in gone} - {own for own, user in pairs if user not in gone}
            above = kind
        self._remove(gone)

    def _remove(self, gone: set[int]) -> None:
        self.nodes = {key: node for key, node in self.nodes.items() if key not in gone}
        for pose in (each for each in self._objects if each.id == b"Pose"):
            pose.elems[:] = [row for row in pose.elems if gone.isdisjoint(child_of(row, b"Node").props)]
            child_of(pose, b"NbPoseNodes").props[:1] = [sum(row.id == b"PoseNode" for row in pose.elems)]
        self._objects[:] = [each for each in self._objects if gone.isdisjoint(each.props[:1])]
        self._links[:] = [link for link in self._links if gone.isdisjoint(link.props[1:3])]

    def _add_take(self, clip: JointClip, keys: Iterator[int]) -> Element:
        def add(kind: str, name: bytes, *children: Element) -> int:
            label = name + NAME_END + f"Anim{kind}".encode()
            self._objects.append(element(f"Animation{kind}", "LSS", key := next(keys), label, b"", inside=children))
            return key

        def link(own: int, user: int, *name: bytes) -> None:
            self._links.append(element("C", "SLL" + "S" * len(name), b"OP" if name else b"OO", own, user, *name))

        name, times = clip.entry["animation"].encode(), np.rint(clip.times * self._ticks()).astype(np.int64)
        span = {b"Start": 0, b"Stop": int(times[-1])}
        rows = [
            element("P", "SSSSL", clock + end, b"KTime", b"Time", b"", time)
            for clock in (b"Local", b"Reference")
            for end, time in span.items()
        ]
        stack = add("Stack", name, element("Properties70", "", inside=rows))
        link(layer := add("Layer", name), stack)

        def animate(user: int, target: bytes, label: bytes, axes: Mapping[bytes, Array]) -> None:
            rows = [element("P", "SSSSD", axis, b"Number", b"", b"A", float(own[0])) for axis, own in axes.items()]
            holder = add("CurveNode", label, element("Properties70", "", inside=rows))
            link(holder, layer)
            link(holder, user, target)
            for axis, own in axes.items():
                link(add("Curve", b"", *_curve(times, own)), holder, axis)

        for node, poses in clip.poses.items():
            for channel, (target, values) in enumerate(self._frames[node].channels(poses).items()):
                if (node, channel) not in clip.unkeyed and not self._goes_without_saying(clip, node, target, values):
                    animate(node, target, target.split()[1][:1], dict(zip(_AXES, values.T)))
        for mesh, morphs in self._morphs().items() if clip.shapes else ():
            for shape, values in shapes_of(clip, mesh).items():
                if shape in morphs:
                    animate(morphs[shape], _WEIGHT, _WEIGHT, {b"d|" + _WEIGHT: _PERCENT * values})
        clocks = [element(clock, "LL", *span.values()) for clock in ("LocalTime", "ReferenceTime")]
        return element("Take", "S", name, inside=[element("FileName", "S", name + b".tak"), *clocks])

    def _goes_without_saying(self, clip: JointClip, node: int, channel: bytes, values: Array) -> bool:
        """Readers key the whole of a joint whose rotation a take has, with its own values where there is no curve.

        A top joint keeps its curves, which engines take root motion from.
        """
        parent = self.nodes[node].parent
        is_inner = parent is not None and self.nodes[parent].is_joint
        is_turned = channel != b"Lcl Rotation" and (node, 1) not in clip.unkeyed
        return is_inner and is_turned and self._frames[node].rests_in(channel, values)

    def _morphs(self) -> dict[str, dict[str, int]]:
        """Return each mesh's blend shape channels by name. One links to a deformer, that to a geometry, and so on."""
        users = defaultdict(list)
        for link in self._links:
            users[link.props[1]].append(link.props[2])
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for each in (
            each for each in self._objects if each.id == b"Deformer" and each.props[2] == b"BlendShapeChannel"
        ):
            geometries = [geometry for deformer in users[each.props[0]] for geometry in users[deformer]]
            for key in (key for geometry in geometries for key in users[geometry] if key in self.nodes):
                found[self.nodes[key].name][name_of(each)] = each.props[0]
        return found

    def _ticks(self) -> int:
        flags = child_of(child_of(self._root, b"FBXHeaderExtension"), b"OtherFlags")
        timecode = child_of(flags, b"TCDefinition").props
        return _NEW_TICKS if (timecode != [_OLD_TIMECODE] if timecode else self._version >= 8000) else _TICKS

    def _count_objects(self) -> None:
        """Bring the file's table of how many objects it has of each kind up to date."""
        table = child_of(self._root, b"Definitions", add=True)
        rows = {row.props[0]: row for row in table.elems if row.id == b"ObjectType"}
        counts = Counter(each.id for each in self._objects)
        for kind in sorted({*counts, *rows} - {b"GlobalSettings"}):
            if kind not in rows:
                table.elems.append(rows.setdefault(kind, element("ObjectType", "S", kind)))
            set_count(rows[kind], counts[kind])
        set_count(table, sum(sum(child_of(row, b"Count").props) for row in rows.values()))


def _curve(times: Array, values: Array) -> list[Element]:
    if np.ptp(values) <= _STILL * max(abs(values[0]), 1):
        times, values = times[[0, -1]], values[[0, 0]]
    return [
        element("Default", "D", float(values[0])),
        element("KeyVer", "I", _KEY_VERSION),
        element("KeyTime", "l", times),
        element("KeyValueFloat", "f", values.astype(np.float32)),
        element("KeyAttrFlags", "i", [_LINEAR_KEYS]),
        element("KeyAttrDataFloat", "f", _KEY_WEIGHTS),
        element("KeyAttrRefCount", "i", [len(times)]),
    ]
