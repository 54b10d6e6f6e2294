"""A creature's bones and parts, in creature space: X forward, Y left, Z up, standing on Z = 0."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from ..math import Array, Y, cross, length, reject, unit
from .shapes import Shape, Triple, block, drum, rod


class Paint(Enum):
    SHELL = auto()
    ACCENT = auto()
    FRAME = auto()
    STEEL = auto()
    GLOW = auto()


@dataclass(frozen=True, eq=False)
class Bone:
    name: str
    parent: Bone | None
    head: Array
    tail: Array
    hinge: Array  # the bone's X axis
    slides: bool = False  # moves along its parent and never turns

    def at(self, share: float) -> Array:
        return self.head + share * (self.tail - self.head)

    @property
    def axes(self) -> Array:
        """(3, 3), columns: the hinge, across the hinge, along the bone."""
        along = unit(self.tail - self.head)
        return np.stack([self.hinge, cross(along, self.hinge), along], -1)


@dataclass(frozen=True, eq=False)
class Part:
    bone: Bone
    paint: Paint
    shape: Shape


@dataclass(eq=False)
class Blueprint:
    bones: list[Bone] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    def bone(
        self, name: str, parent: Bone | None, head: Triple, tail: Triple, hinge: Array = Y, slides: bool = False
    ) -> Bone:
        start, end = np.asarray(head, float), np.asarray(tail, float)
        self.bones.append(Bone(name, parent, start, end, unit(reject(hinge, unit(end - start))), slides))
        return self.bones[-1]

    def add(self, bone: Bone, paint: Paint, *shapes: Shape) -> None:
        self.parts.extend(Part(bone, paint, shape) for shape in shapes)

    def add_joint(self, bone: Bone, radius: float) -> None:
        """Add a hinge at the bone's head."""
        self.add(bone, Paint.FRAME, drum(bone.head, bone.hinge, radius, 0.85 * radius))
        self.add(bone, Paint.ACCENT, drum(bone.head, bone.hinge, 0.55 * radius, radius))

    def add_limb(self, bone: Bone, radius: float, end_radius: float, paint: Paint = Paint.SHELL) -> None:
        """Add a hinge, a strut and a tapering cover that leaves both joints room to bend."""
        span = float(length(bone.tail - bone.head))
        start, end = min(0.7 * radius / span, 0.3), 1 - min(0.8 * end_radius / span, 0.3)
        half = (0.8 * radius, radius, (end - start) * span / 2)
        self.add_joint(bone, radius)
        self.add(bone, Paint.STEEL, rod(bone.head, bone.at(end), 0.4 * end_radius))
        self.add(bone, paint, block(bone.at((start + end) / 2), half, 0.7 * radius, bone.axes, end_radius / radius))
