"""A creature's head, arms and tail."""

from __future__ import annotations

import numpy as np

from ..math import X, Y, Z
from .blueprint import Blueprint, Paint
from .shapes import ball, block, drum, rod, turned
from .trunks import Mounts

# Elbow, wrist and finger tips from the left shoulder. Arms on a level trunk are held out, clear of the legs.
_HANGING_ARM = np.array([(0, 0, 0), (-0.02, 0.05, -0.28), (0.035, 0.08, -0.53), (0.06, 0.085, -0.66)])
_HELD_ARM = np.array([(0, 0, 0), (0.1, 0.1, -0.16), (0.33, 0.07, -0.13), (0.44, 0.05, -0.12)])
_TAIL_BONES = 5


def add_head(blueprint: Blueprint, trunk: Mounts) -> None:
    neck = blueprint.bone("neck", trunk.chest, *trunk.neck)
    blueprint.add(neck, Paint.STEEL, rod(neck.at(-0.2), neck.at(1.2), 0.036))
    blueprint.add(neck, Paint.FRAME, *(drum(neck.at(s), neck.axes[:, 2], 0.056, 0.018) for s in (0.25, 0.5, 0.75)))
    if trunk.upright:
        centre, half = neck.tail + (0.012, 0, 0.1), np.array([0.115, 0.125, 0.11])
    else:
        centre, half = neck.tail + (0.09, 0, 0.03), np.array([0.145, 0.13, 0.1])
    head = blueprint.bone("head", neck, neck.tail, neck.tail + 0.2 * (Z if trunk.upright else X))
    face = centre + (half[0] - 0.035) * X
    blueprint.add(head, Paint.SHELL, block(centre, half, 0.07))
    blueprint.add(head, Paint.FRAME, block(face, (0.045, 0.82 * half[1], 0.62 * half[2]), 0.04))
    blueprint.add(head, Paint.ACCENT, drum(centre - 0.015 * X, Y, 0.052, half[1] + 0.018))
    for side in (Y, -Y):
        blueprint.add(head, Paint.GLOW, block(face + 0.04 * X + 0.043 * side, (0.009, 0.017, 0.028), 0.017))
        ear = centre - 0.015 * X + (half[1] + 0.006) * side
        aerial = [(0, 0.012), (0.3, 0.016), (1, 0.004)]
        blueprint.add(head, Paint.FRAME, turned(ear, ear + (-0.07, 0, 0.19) + 0.015 * side, aerial))


def add_arms(blueprint: Blueprint, trunk: Mounts) -> None:
    for side, mirror in (("L", (1, 1, 1)), ("R", (1, -1, 1))):
        shoulder, elbow, wrist, tips = (trunk.shoulder + (_HANGING_ARM if trunk.upright else _HELD_ARM)) * mirror
        collar = blueprint.bone(f"shoulder.{side}", trunk.chest, shoulder * (1, 0.3, 1), shoulder, X)
        upper = blueprint.bone(f"upper_arm.{side}", collar, shoulder, elbow)
        fore = blueprint.bone(f"forearm.{side}", upper, elbow, wrist)
        hand = blueprint.bone(f"hand.{side}", fore, wrist, tips)
        blueprint.add(collar, Paint.STEEL, rod(collar.head, shoulder, 0.028))
        blueprint.add_limb(upper, 0.056, 0.044)
        blueprint.add_limb(fore, 0.046, 0.036)
        blueprint.add(hand, Paint.STEEL, rod(fore.at(0.8), wrist, 0.016), ball(wrist, 0.024))
        blueprint.add(hand, Paint.FRAME, block(hand.at(0.55), (0.02, 0.04, 0.058), 0.02, hand.axes, 0.85))
        thumb = hand.at(0.45) - 0.045 * hand.axes[:, 1] * np.sign(-hand.axes[:, 1] @ (X + Z))
        blueprint.add(hand, Paint.FRAME, block(thumb, (0.014, 0.014, 0.03), 0.014, hand.axes))


def add_tail(blueprint: Blueprint, trunk: Mounts) -> None:
    bone, start = trunk.pelvis, trunk.rump
    radii = np.linspace(0.042, 0.018, _TAIL_BONES + 1)
    for index, rise in enumerate(np.radians(np.linspace(5, 50, _TAIL_BONES))):
        bone = blueprint.bone(f"tail_{index + 1}", bone, start, start + 0.11 * (np.sin(rise) * Z - np.cos(rise) * X))
        thick, thin = radii[index : index + 2]
        cover = [(0.15, 0.8 * thick), (0.25, thick), (0.8, thin), (0.9, 0.8 * thin)]
        blueprint.add(bone, Paint.FRAME, ball(start, 0.85 * thick))
        blueprint.add(bone, Paint.SHELL, turned(start, bone.tail, cover))
        start = bone.tail
    blueprint.add(bone, Paint.ACCENT, ball(start, 0.03))
