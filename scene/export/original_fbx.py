"""An existing FBX, and takes added to it, through the parser and the encoder of Blender's FBX add-on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...core.math import Array, rotate
from ...core.math.channels import from_euler, rotation_channels
from ...core.output.game import transforms
from .original import JointClip, Node, split_scale
from .workshop import SCENE_NAME

_NUMBERS = {"I": "int32", "L": "int64", "F": "float32", "D": "float64"}
_TYPES = {
    **_NUMBERS,
    **{code.lower(): f"{name}_array" for code, name in _NUMBERS.items()},
    "Z": "int8",
    "Y": "int16",
    "B": "bool",
    "C": "char",
    "R": "bytes",
    "S": "string",
    "b": "bool_array",
    "c": "byte_array",
}
_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")
_TICKS, _NEW_TICKS = 46_186_158_000, 141_120_000  # in a second. A file's header may ask for the new ones
_OLD_TIMECODE = 127
_LINEAR_KEYS = 1 << 2
_KEY_VERSION = 4008
_KEY_WEIGHTS = (0.0, 0.0, 9.419963346924634e-30, 0.0)  # the usual tangent weights, packed in a float
_NAME_END = b"\0\1"


class Element(NamedTuple):
    """The same shape as the parser's."""

    id: bytes
    props: list[Any]
    props_type: bytes
    elems: list[Element]


class FbxFile:
    """A `ModelFile`."""

    top = np.eye(4)

    def __init__(self, path: Path) -> None:
        self._root, self._version = import_module("io_scene_fbx.parse_fbx").parse(str(path))
        self._objects, self._links = (_child(self._root, name).elems for name in (b"Objects", b"Connections"))
        models = {each.props[0]: each for each in self._objects if each.id == b"Model"}
        parents = {
            link.props[1]: link.props[2] for link in self._links if link.props[0] == b"OO" and link.props[2] in models
        }
        templates = [each for each in _child(self._root, b"Definitions").elems if each.props == [b"Model"]]
        defaults = _properties(_child(templates[0], b"PropertyTemplate")) if templates else {}
        self._frames = {key: _Frame(defaults | _properties(model)) for key, model in models.items()}
        self.nodes = {
            key: Node(
                _name(model), parents.get(key), self._frames[key].local(), model.props[2] in (b"LimbNode", b"Limb")
            )
            for key, model in models.items()
        }
        header = _properties(_child(self._root, b"GlobalSettings"))
        right, front, up = (
            np.eye(3)[header.get(f"{name}Axis", [usual])[0]] * header.get(f"{name}AxisSign", [1])[0]
            for name, usual in (("Coord", 0), ("Front", 2), ("Up", 1))
        )
        self.axes = np.column_stack([right, -front, up])
        self.by_footfall = SCENE_NAME.encode() in _child(_child(self._root, b"Documents"), b"Document").props

    def clips(self) -> dict[str, Mapping[str, Any]]:
        return {_name(each): {} for each in self._objects if each.id == b"AnimationStack"}

    def write(self, path: Path, added: Sequence[JointClip], dropped: Collection[str]) -> None:
        takes = _child(self._root, b"Takes", add=True).elems
        takes[:] = [take for take in takes if take.id != b"Take" or _name(take, 0) not in dropped]
        self._drop(dropped)
        taken = {each.props[0] for each in self._objects if each.props}
        keys = (key for key in count(1_000_000) if key not in taken)
        for clip in added:
            takes.append(self._add_take(clip, keys))
        self._count_objects()
        encoder = import_module("io_scene_fbx.encode_bin")
        encoder.write(str(path), _encoded(encoder.FBXElem, self._root), self._version)

    def _drop(self, names: Collection[str]) -> None:
        """Remove these stacks, with the layers, curve nodes and curves that serve nothing else."""
        gone = {each.props[0] for each in self._objects if each.id == b"AnimationStack" and _name(each) in names}
        kinds = {each.props[0]: each.id for each in self._objects if each.props}
        above = b"AnimationStack"
        for kind in (b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve"):
            ends = (link.props[1:3] for link in self._links)
            pairs = [(own, user) for own, user in ends if (kinds.get(own), kinds.get(user)) == (kind, above)]
            gone |= {own for own, user in pairs if user in gone} - {own for own, user in pairs if user not in gone}
            above = kind
        self._objects[:] = [each for each in self._objects if gone.isdisjoint(each.props[:1])]
        self._links[:] = [link for link in self._links if gone.isdisjoint(link.props[1:3])]

    def _add_take(self, clip: JointClip, keys: Iterator[int]) -> Element:
        def add(kind: str, name: bytes, *children: Element) -> int:
            label = name + _NAME_END + f"Anim{kind}".encode()
            self._objects.append(_element(f"Animation{kind}", "LSS", key := next(keys), label, b"", inside=children))
            return key

        def link(own: int, user: int, *name: bytes) -> None:
            self._links.append(_element("C", "SLL" + "S" * len(name), b"OP" if name else b"OO", own, user, *name))

        name, times = clip.entry["animation"].encode(), np.rint(clip.times * self._ticks()).astype(np.int64)
        span = {b"Start": 0, b"Stop": int(times[-1])}
        rows = [
            _element("P", "SSSSL", clock + end, b"KTime", b"Time", b"", time)
            for clock in (b"Local", b"Reference")
            for end, time in span.items()
        ]
        stack = add("Stack", name, _element("Properties70", "", inside=rows))
        link(layer := add("Layer", name), stack)
        for node, poses in clip.poses.items():
            for target, values in self._frames[node].channels(poses).items():
                axes = dict(zip((b"d|X", b"d|Y", b"d|Z"), values.T))
                rows = [_element("P", "SSSSD", axis, b"Number", b"", b"A", float(own[0])) for axis, own in axes.items()]
                holder = add("CurveNode", target.split()[1][:1], _element("Properties70", "", inside=rows))
                link(holder, layer)
                link(holder, node, target)
                for axis, own in axes.items():
                    link(add("Curve", b"", *_curve(times, own)), holder, axis)
        clocks = [_element(clock, "LL", *span.values()) for clock in ("LocalTime", "ReferenceTime")]
        return _element("Take", "S", name, inside=[_element("FileName", "S", name + b".tak"), *clocks])

    def _ticks(self) -> int:
        flags = _child(_child(self._root, b"FBXHeaderExtension"), b"OtherFlags")
        timecode = _child(flags, b"TCDefinition").props
        return _NEW_TICKS if (timecode != [_OLD_TIMECODE] if timecode else self._version >= 8000) else _TICKS

    def _count_objects(self) -> None:
        """Bring the file's table of how many objects it has of each kind up to date."""
        table = _child(self._root, b"Definitions", add=True)
        rows = {row.props[0]: row for row in table.elems if row.id == b"ObjectType"}
        for kind, number in Counter(each.id for each in self._objects if each.id.startswith(b"Animation")).items():
            if kind not in rows:
                table.elems.append(rows.setdefault(kind, _element("ObjectType", "S", kind)))
            _set_count(rows[kind], number)
        _set_count(table, sum(sum(_child(row, b"Count").props) for row in rows.values()))


class _Frame:
    """A node's pivots and fixed turns, between which its three animated channels act."""

    def __init__(self, properties: Mapping[str, list[Any]]) -> None:
        self._properties = properties
        active = properties.get("RotationActive", [0])[0]
        self._order = _ORDERS[properties.get("RotationOrder", [0])[0] if active else 0]
        self._before, self._after = (
            from_euler(np.radians(self._vector(name)) * bool(active), "XYZ") for name in ("PreRotation", "PostRotation")
        )

    def local(self) -> Array:
        turn = self._before @ from_euler(np.radians(self._vector("Lcl Rotation")), self._order) @ self._after.T
        scale = self._vector("Lcl Scaling", 1)
        return transforms(turn * scale, self._vector("Lcl Translation") + self._shift(turn, scale))

    def channels(self, poses: Array) -> dict[bytes, Array]:
        """Return the values (frames, 3) that give these poses (frames, 4, 4)."""
        turns, scales = split_scale(poses)
        angles = rotation_channels((self._before.T @ turns @ self._after)[:, None], self._order)[:, 0]
        places = poses[:, :3, 3] - self._shift(turns, scales)
        return {b"Lcl Translation": places, b"Lcl Rotation": np.degrees(angles), b"Lcl Scaling": scales}

    def _shift(self, turns: Array, scales: Array) -> Array:
        pivot, scale_pivot = self._vector("RotationPivot"), self._vector("ScalingPivot")
        inner = self._vector("ScalingOffset") + scale_pivot * (1 - scales) - pivot
        return self._vector("RotationOffset") + pivot + rotate(turns, inner)

    def _vector(self, name: str, default: float = 0) -> Array:
        return np.array(self._properties.get(name, [default] * 3), float)


def _element(name: str, types: str, *values: Any, inside: Sequence[Element] = ()) -> Element:
    return Element(name.encode(), list(values), types.encode(), list(inside))


def _child(parent: Element, name: bytes, add: bool = False) -> Element:
    """Return the first child of this name, or an empty one."""
    for child in parent.elems:
        if child.id == name:
            return child
    child = _element(name.decode(), "")
    parent.elems.extend([child] * add)
    return child


def _properties(element: Element) -> dict[str, list[Any]]:
    return {_name(row, 0): row.props[4:] for row in _child(element, b"Properties70").elems}


def _name(element: Element, place: int = 1) -> str:
    return str(element.props[place].partition(_NAME_END)[0].decode(errors="replace"))


def _set_count(holder: Element, number: int) -> None:
    if counted := _child(holder, b"Count").props:
        counted[0] = number
    else:
        holder.elems.insert(0, _element("Count", "I", number))


def _curve(times: Array, values: Array) -> list[Element]:
    return [
        _element("Default", "D", float(values[0])),
        _element("KeyVer", "I", _KEY_VERSION),
        _element("KeyTime", "l", times),
        _element("KeyValueFloat", "f", values.astype(np.float32)),
        _element("KeyAttrFlags", "i", [_LINEAR_KEYS]),
        _element("KeyAttrDataFloat", "f", _KEY_WEIGHTS),
        _element("KeyAttrRefCount", "i", [len(times)]),
    ]


def _encoded(make: Any, element: Element) -> Any:
    encoded = make(element.id)
    for code, value in zip(element.props_type, element.props):
        getattr(encoded, f"add_{_TYPES[chr(code)]}")(value)
    encoded.elems.extend(_encoded(make, child) for child in element.elems)
    return encoded
