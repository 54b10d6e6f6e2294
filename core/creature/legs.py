"""A creature's legs. Each is drawn in its own plane, as (distance out from the hip, height) per joint."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import Array, X, Y, Z, cross, length
from .blueprint import Blueprint, Bone, Paint
from .settings import CreatureSettings
from .shapes import ball, block, drum, rod, turned


@dataclass(frozen=True)
class LegShape:
    joints: tuple[tuple[float, float], ...]  # hip, knee, ..., ankle; a pointed leg ends on the ground
    radius: float  # at the hip
    sole: tuple[float, float, float] | None = None  # heel, ball and tip, forward of the ankle
    hangs: bool = True  # under the body, rather than out to the side

    @property
    def hip_height(self) -> float:
        return self.joints[0][1]


HUMAN = LegShape(((0, 0.93), (0.035, 0.51), (0, 0.085)), 0.078, (-0.065, 0.125, 0.195))
HIND = LegShape(((0, 0.80), (0.14, 0.52), (-0.085, 0.25), (-0.04, 0.055)), 0.088, (-0.04, 0.05, 0.095))
FORE = LegShape(((0, 0.80), (-0.125, 0.49), (-0.01, 0.19), (0.01, 0.055)), 0.08, (-0.04, 0.05, 0.095))
SPIDER = LegShape(((0, 0.40), (0.27, 0.62), (0.57, 0.35), (0.66, 0)), 0.058, hangs=False)
PISTON = LegShape(((0, 0.60), (0.38, 0.68), (0.38, 0)), 0.06, hangs=False)

_TIP_RADIUS = 0.022  # units at size 1; the ball on the end of a pointed leg
_BOW = 0.11  # segment lengths that an extra joint stands off its segment, so that it reads as a joint


@dataclass(frozen=True, eq=False)
class Socket:
    """Where a leg meets the trunk."""

    label: str  # ends the names of the leg's bones
    parent: Bone
    hip: Array
    shape: LegShape
    outward: Array  # level unit vector from the trunk toward a spread foot


def add_leg(blueprint: Blueprint, socket: Socket, options: CreatureSettings, bones: int) -> None:
    shape = socket.shape
    flat = np.array(shape.joints, float)
    flat[1, 1] *= options.knee_height
    flat[2:-1, 1] *= min(options.knee_height, 1.0)
    if not shape.hangs:
        flat[:, 0] *= options.leg_spread
    if shape is PISTON:
        _add_piston(blueprint, socket, _in_space(socket, flat, options), with_foot=bones == 4)
        return
    has_foot = shape.sole is not None and bones >= 3
    has_toe = has_foot and bones > len(flat)
    if not has_foot:
        flat[-1, 1] = 0
    joints = _in_space(socket, _with_segments(flat, bones - has_foot - has_toe), options)
    hinge = Y if shape.hangs else cross(Z, socket.outward)
    radii = shape.radius * np.linspace(1, 0.52, len(joints))
    bone = socket.parent
    for index, name in enumerate(_segment_names(len(joints) - 1)):
        bone = blueprint.bone(f"{name}{socket.label}", bone, joints[index], joints[index + 1], hinge)
        if index < len(joints) - 2 or has_foot:
            blueprint.add_limb(bone, radii[index], radii[index + 1])
        else:
            _add_point(blueprint, bone, radii[index])
    if shape.sole and has_foot:
        _add_foot(blueprint, bone, socket.label, shape.sole, radii[-1], has_toe)


def _segment_names(count: int) -> list[str]:
    if count == 1:
        return ["leg"]
    return ["thigh", "shin", "shank", *(f"shank{number}" for number in range(2, count - 1))][:count]


def _with_segments(flat: Array, count: int) -> Array:
    """Return the outline (joints, 2) with joints dropped from its lower end, or added along its longest segments."""
    if count < len(flat) - 1:
        return np.vstack([flat[:count], flat[-1]])
    chord = flat[-1] - flat[0]
    while len(flat) - 1 < count:
        steps = np.diff(flat, axis=0)
        longest = int(length(steps).argmax())
        middle = flat[longest] + steps[longest] / 2
        offset = middle - flat[0]
        side = np.sign(chord[0] * offset[1] - chord[1] * offset[0])
        flat = np.insert(flat, longest + 1, middle + _BOW * side * steps[longest, ::-1] * (-1, 1), axis=0)
    return flat


def _in_space(socket: Socket, flat: Array, options: CreatureSettings) -> Array:
    """Return an outline's joints (joints, 3) in creature space."""
    out, height = flat[:, :1], flat[:, 1:]
    below_hip = socket.hip * (1, 1, 0) + height * Z
    if not socket.shape.hangs:
        return below_hip + out * socket.outward
    splay = (options.leg_spread - 1) * socket.hip[1] * (1 - height / socket.shape.hip_height)
    return below_hip + out * X + splay * Y


def _add_point(blueprint: Blueprint, bone: Bone, radius: float) -> None:
    """Add the last segment of a leg without a foot: a spike on a rubber tip."""
    tip = bone.tail + _TIP_RADIUS * Z
    spike = [(0.08, 0.55 * radius), (0.16, 0.95 * radius), (0.3, radius), (0.8, 0.5 * radius), (0.82, 0.3 * radius)]
    blueprint.add_joint(bone, radius)
    blueprint.add(bone, Paint.ACCENT, turned(bone.head, tip, spike))
    blueprint.add(bone, Paint.STEEL, rod(bone.head, tip, 0.5 * _TIP_RADIUS))
    blueprint.add(bone, Paint.FRAME, ball(tip, _TIP_RADIUS))


def _add_foot(
    blueprint: Blueprint, shin: Bone, label: str, sole: tuple[float, float, float], radius: float, has_toe: bool
) -> None:
    heel, ball_of_foot, tip = sole
    ankle = shin.tail
    ground, height, half_width = ankle * (1, 1, 0), ankle[2], 1.25 * radius

    def add_shoe(bone: Bone, back: float, front: float, top: float) -> None:
        middle, half_length = ground + X * (back + front) / 2, (front - back) / 2
        blueprint.add(bone, Paint.FRAME, block(middle + 0.011 * Z, (half_length, half_width, 0.011), 0.008))
        upper = block(middle + Z * (top + 0.012) / 2, (half_length, half_width, (top - 0.012) / 2), 0.022, taper=0.85)
        blueprint.add(bone, Paint.ACCENT, upper)

    end = ball_of_foot if has_toe else tip
    foot = blueprint.bone(f"foot{label}", shin, ankle, ground + end * X + 0.02 * Z)
    blueprint.add_joint(foot, radius)
    add_shoe(foot, heel, end, 0.85 * height)
    if has_toe:
        toe = blueprint.bone(f"toe{label}", foot, foot.tail, ground + tip * X + 0.02 * Z)
        blueprint.add(toe, Paint.STEEL, drum(toe.head + 0.005 * Z, Y, 0.016, 0.9 * half_width))
        add_shoe(toe, ball_of_foot + 0.004, tip, 0.62 * height)


def _add_piston(blueprint: Blueprint, socket: Socket, joints: Array, with_foot: bool) -> None:
    """Add a sleeve, a rod that slides in it, and an upright shin."""
    hip, knee, ground = joints
    radius, hinge = socket.shape.radius, cross(Z, socket.outward)
    sleeve = blueprint.bone(f"sleeve{socket.label}", socket.parent, hip, (hip + knee) / 2, hinge)
    barrel = [(0.1, 0.6), (0.2, 0.85), (1.0, 0.85), (1.05, 0.7)]
    blueprint.add(sleeve, Paint.FRAME, ball(hip, 1.15 * radius))
    blueprint.add(sleeve, Paint.SHELL, turned(hip, sleeve.tail, [(share, size * radius) for share, size in barrel]))
    blueprint.add(sleeve, Paint.ACCENT, drum(sleeve.tail, sleeve.axes[:, 2], 0.95 * radius, 0.016))
    ram = blueprint.bone(f"rod{socket.label}", sleeve, sleeve.tail, knee, hinge, slides=True)
    blueprint.add(ram, Paint.STEEL, rod(sleeve.at(0.2), knee, 0.42 * radius))
    shin = blueprint.bone(f"shin{socket.label}", ram, knee, ground + 0.06 * Z * with_foot, Y)
    if with_foot:
        blueprint.add_limb(shin, radius, 0.6 * radius)
        _add_foot(blueprint, shin, socket.label, (-0.06, 0.05, 0.1), 0.6 * radius, has_toe=False)
    else:
        _add_point(blueprint, shin, radius)
