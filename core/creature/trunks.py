"""A creature's trunk: upright, dog-like, a compact pod, or a train of segments.

The figures are the drawing itself: sizes and places at size 1, where a leg is about one unit long.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, X, Y, Z
from .blueprint import Blueprint, Bone, Paint
from .legs import FORE, HIND, LegShape, Socket
from .shapes import ball, block, drum, rod

_LYING = np.stack([Y, Z, X], -1)  # a block whose taper runs forward
_SEGMENT = 0.66  # between pairs of legs: room for neighbours to step in opposite phase
_POD_FAN = {1: 0, 2: 40, 3: 44, 4: 48}  # degrees that the end legs turn from square, by rows of legs


@dataclass(frozen=True, eq=False)
class Mounts:
    """Where a trunk carries the rest of the creature."""

    sockets: list[Socket]
    chest: Bone  # carries the neck and the arms
    pelvis: Bone  # carries the tail
    neck: tuple[Array, Array]  # from the chest to the head
    shoulder: Array  # the left one
    rump: Array  # where a tail starts
    upright: bool = False


def rows_of(legs: int) -> int:
    return (legs + 1) // 2


def _row(legs: int, row: int, parent: Bone, left_hip: Array, shape: LegShape, fan: float = 0.0) -> list[Socket]:
    """Return a pair of sockets, counted from the front, or the odd one at the back."""
    number = f"_{row + 1}" if legs > 2 else ""
    if 2 * row + 1 == legs:
        behind = 0.0 if shape.hangs else left_hip[1]
        return [Socket(number, parent, left_hip * (1, 0, 1) - behind * X, shape, -X)]
    outward = np.array([np.sin(fan), np.cos(fan), 0.0])
    mirrors = {"L": np.array([1, 1, 1]), "R": np.array([1, -1, 1])}
    return [Socket(f"{number}.{side}", parent, left_hip * to, shape, outward * to) for side, to in mirrors.items()]


def torso(blueprint: Blueprint, root: Bone, legs: int, shape: LegShape) -> Mounts:
    """Add a person's pelvis, waist and chest."""
    hip = shape.hip_height * Z
    pelvis = blueprint.bone("pelvis", root, hip + 0.03 * Z, hip + 0.14 * Z)
    waist = blueprint.bone("spine", pelvis, pelvis.tail, hip + 0.28 * Z)
    chest = blueprint.bone("chest", waist, waist.tail, hip + 0.55 * Z)
    blueprint.add(pelvis, Paint.FRAME, block(hip + 0.01 * Z, (0.065, 0.06, 0.085), 0.05))
    blueprint.add(pelvis, Paint.SHELL, block(hip + 0.115 * Z, (0.095, 0.15, 0.045), 0.04, taper=0.9))
    blueprint.add(pelvis, Paint.ACCENT, block(hip + (0.085, 0, 0.11), (0.018, 0.04, 0.026), 0.015))
    blueprint.add(waist, Paint.STEEL, rod(waist.head, waist.at(1.3), 0.05))
    blueprint.add(waist, Paint.FRAME, *(block(waist.at(s), (0.072, 0.1, 0.02), 0.05) for s in (0.28, 0.6, 0.92)))
    blueprint.add(chest, Paint.SHELL, block(chest.at(0.5), (0.095, 0.125, 0.14), 0.065, taper=1.35))
    blueprint.add(chest, Paint.ACCENT, block(chest.at(0.55) - 0.13 * X, (0.05, 0.1, 0.105), 0.035))
    blueprint.add(chest, Paint.FRAME, drum(chest.at(0.6) + 0.105 * X, X, 0.05, 0.016))
    blueprint.add(chest, Paint.GLOW, drum(chest.at(0.6) + 0.112 * X, X, 0.03, 0.014))
    sockets = _row(legs, 0, pelvis, hip + 0.11 * Y, shape)
    neck = (chest.tail, chest.tail + 0.07 * Z)
    return Mounts(sockets, chest, pelvis, neck, chest.at(0.78) + 0.215 * Y, hip + (-0.08, 0, 0.1), upright=True)


def barrel(blueprint: Blueprint, root: Bone, legs: int, shape: LegShape) -> Mounts:
    """Add a dog's hips, loin and chest."""
    back = (shape.hip_height + 0.04) * Z
    pelvis = blueprint.bone("pelvis", root, back - 0.45 * X, back - 0.2 * X)
    loin = blueprint.bone("spine", pelvis, pelvis.tail, back + 0.08 * X)
    chest = blueprint.bone("chest", loin, loin.tail, back + 0.5 * X)
    blueprint.add(pelvis, Paint.SHELL, block(back - 0.39 * X + 0.01 * Z, (0.135, 0.125, 0.2), 0.09, _LYING, 0.9))
    blueprint.add(pelvis, Paint.ACCENT, block(back + (-0.39, 0, 0.115), (0.13, 0.07, 0.028), 0.028))
    blueprint.add(loin, Paint.STEEL, rod(loin.at(-0.3), loin.at(1.3), 0.06))
    ribs = (block(loin.at(s), (0.026, 0.095, 0.095 + 0.02 * s), 0.07) for s in (0.14, 0.38, 0.62, 0.86))
    blueprint.add(loin, Paint.FRAME, *ribs)
    blueprint.add(chest, Paint.SHELL, block(back + (0.34, 0, -0.015), (0.125, 0.145, 0.27), 0.1, _LYING, 1.17))
    blueprint.add(chest, Paint.ACCENT, block(back + (0.29, 0, 0.125), (0.16, 0.075, 0.03), 0.03))
    blueprint.add(chest, Paint.GLOW, drum(back + (0.603, 0, -0.05), X, 0.035, 0.014))
    hip = shape.hip_height * Z + (0.19 if shape.hangs else 0.15) * Y
    fore = FORE if shape is HIND else shape
    sockets = _row(legs, 0, chest, hip + 0.45 * X, fore) + _row(legs, 1, pelvis, hip - 0.45 * X, shape)
    neck = (back + (0.52, 0, 0.07), back + (0.69, 0, 0.27))
    return Mounts(sockets, chest, pelvis, neck, back + (0.56, 0.16, 0.14), back + (-0.57, 0, 0.07))


def pod(blueprint: Blueprint, root: Bone, legs: int, shape: LegShape) -> Mounts:
    """Add one rigid body with up to four rows of legs fanned round it."""
    rows, centre = rows_of(legs), shape.hip_height * Z
    reach = 0.125 * (rows - 1)
    half = np.array([reach + 0.17, 0.2, 0.075])
    body = blueprint.bone("body", root, centre, centre + half[0] * X)
    blueprint.add(body, Paint.FRAME, block(centre - 0.02 * Z, half, 0.12))
    blueprint.add(body, Paint.SHELL, block(centre + 0.11 * Z, half + (0.03, 0.02, 0.03), 0.15, taper=0.8))
    blueprint.add(body, Paint.ACCENT, block(centre + 0.205 * Z, (0.6 * half[0], 0.075, 0.025), 0.05))
    blueprint.add(body, Paint.GLOW, ball(centre + (-0.3 * half[0], 0, 0.225), 0.028))
    sockets = []
    for row, place in enumerate(np.linspace(1, -1, rows)):
        hip = centre + (reach * place, 0.22 - 0.02 * abs(place), 0)
        sockets += _row(legs, row, body, hip, shape, np.radians(_POD_FAN[rows]) * place)
    nose = centre + (half[0], 0, 0.1)
    shoulder = nose + (-0.03, 0.17, 0.08)
    return Mounts(sockets, body, body, (nose - 0.05 * X, nose + (0.06, 0, 0.03)), shoulder, nose * (-1, 1, 1))


def train(blueprint: Blueprint, root: Bone, legs: int, shape: LegShape) -> Mounts:
    """Add a spine bone and a shell for each row of legs."""
    rows, lift = rows_of(legs), 0.05 * Z
    segments: list[Bone] = []
    sockets: list[Socket] = []
    for index in range(rows):
        centre = shape.hip_height * Z + X * _SEGMENT * (index - (rows - 1) / 2)
        name, parent = (f"spine_{index}", segments[-1]) if segments else ("pelvis", root)
        bone = blueprint.bone(name, parent, centre + lift - X * _SEGMENT / 2, centre + lift + X * _SEGMENT / 2)
        segments.append(bone)
        blueprint.add(bone, Paint.FRAME, ball(bone.head, 0.115), block(centre, (0.2, 0.15, 0.075), 0.07))
        blueprint.add(bone, Paint.SHELL, block(bone.at(0.5) + 0.04 * Z, (0.15, 0.105, 0.27), 0.1, _LYING, 1.2))
        blueprint.add(bone, Paint.ACCENT, block(bone.at(0.5) + 0.145 * Z, (0.15, 0.06, 0.025), 0.04))
        row = rows - 1 - index
        hip = centre + (0.21 if shape.hangs else 0.18) * Y
        sockets = _row(legs, row, bone, hip, FORE if shape is HIND and row == 0 else shape) + sockets
    chest, pelvis = segments[-1], segments[0]
    neck = (chest.at(0.88), chest.tail + ((0.1, 0, 0.22) if shape.hangs else (0.04, 0, 0.06)))
    return Mounts(sockets, chest, pelvis, neck, chest.at(0.85) + (0, 0.19, 0.12), pelvis.head)
