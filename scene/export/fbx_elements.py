"""The elements of an FBX, as the parser and the encoder of Blender's FBX add-on have them, and a node's transform."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np

from ...core.math import Array, rotate
from ...core.math.channels import from_euler, rotation_channels
from ...core.output.game import transforms
from .original import split_scale

NAME_END = b"\0\1"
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
_AT_REST = 1e-4  # Share of a bone's offset or scale. A smaller change is rounding in single precision. Tuned.
_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")


class Element(NamedTuple):
    """The same shape as the parser's."""

    id: bytes
    props: list[Any]
    props_type: bytes
    elems: list[Element]


class NodeFrame:
    """A node's pivots and fixed turns, between which its three animated channels act."""

    def __init__(self, properties: Mapping[str, list[Any]]) -> None:
        self._properties = properties
        active = properties.get("RotationActive", [0])[0]
        self._order = _ORDERS[properties.get("RotationOrder", [0])[0] if active else 0]
        self._before, self._after = (
            from_euler(np.radians(self._vector(name)) * bool(active), "XYZ") for name in ("PreRotation", "PostRotation")
        )

    def local(self) -> Array:
        return self.poses({}, 1)[0]

    def poses(self, keyed: Mapping[bytes, Array], keys: int) -> Array:
        """Return the poses (keys, 4, 4) that these values (keys, 3) give: the reverse of `channels`."""
        places, angles, scales = (
            np.broadcast_to(keyed.get(name.encode(), self._vector(name, usual)), (keys, 3)).astype(float)
            for name, usual in (("Lcl Translation", 0), ("Lcl Rotation", 0), ("Lcl Scaling", 1))
        )
        turns = self._before @ from_euler(np.radians(angles), self._order) @ self._after.T
        return transforms(turns * scales[:, None], places + self._shift(turns, scales))

    def rests_in(self, channel: bytes, values: Array) -> bool:
        """Return whether a location or a scale (frames, 3) stays as the node has it with no take."""
        own = self._vector(channel.decode(), channel == b"Lcl Scaling")
        return bool(np.abs(values - own).max() <= _AT_REST * max(np.abs(own).max(), _AT_REST))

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


def element(name: str, types: str, *values: Any, inside: Sequence[Element] = ()) -> Element:
    return Element(name.encode(), list(values), types.encode(), list(inside))


def child_of(parent: Element, name: bytes, add: bool = False) -> Element:
    """Return the first child of this name, or an empty one."""
    for child in parent.elems:
        if child.id == name:
            return child
    child = element(name.decode(), "")
    parent.elems.extend([child] * add)
    return child


def properties_of(holder: Element) -> dict[str, list[Any]]:
    return {name_of(row, 0): row.props[4:] for row in child_of(holder, b"Properties70").elems}


def set_property(holder: Element, row: Element) -> None:
    rows = child_of(holder, b"Properties70", add=True).elems
    rows[:] = [*(each for each in rows if each.props[0] != row.props[0]), row]


def name_of(holder: Element, place: int = 1) -> str:
    return str(holder.props[place].partition(NAME_END)[0].decode(errors="replace"))


def set_count(holder: Element, number: int) -> None:
    if counted := child_of(holder, b"Count").props:
        counted[0] = number
    else:
        holder.elems.insert(0, element("Count", "I", number))


@contextmanager
def without_collecting() -> Iterator[None]:
    """A set's takes are a million small lists with no cycle, which Python's collector would search over and over."""
    with ExitStack() as undo:
        if gc.isenabled():
            undo.callback(gc.enable)
        gc.disable()
        yield


def encode(make: Any, holder: Element) -> Any:
    encoded = make(holder.id)
    for code, value in zip(holder.props_type, holder.props):
        getattr(encoded, f"add_{_TYPES[chr(code)]}")(value)
    encoded.elems.extend(encode(make, child) for child in holder.elems)
    return encoded
