"""Awkward skeletons for detection. Each function gives its bones, and its true legs from the front."""

import math
from dataclasses import replace

import numpy as np

from footfall.core.math import Z, axis_angle
from footfall.core.rig.skeleton import Skin

from .rigs import chain, mirrored


def varied(skeleton, scramble=False, bare=False, degrees=0, scale=1):
    """The skeleton turned, scaled and moved, perhaps with its names and skin taken away."""
    turn = axis_angle(Z, math.radians(degrees))

    def place(points):
        return (points @ turn.T + (3, -2, 1)) * scale

    return replace(
        skeleton,
        names=tuple(f"b{bone}" for bone in range(len(skeleton.names))) if scramble else skeleton.names,
        heads=place(skeleton.heads),
        tails=place(skeleton.tails),
        axes=turn @ skeleton.axes,
        skin=Skin.empty() if bare else replace(skeleton.skin, points=place(skeleton.skin.points)),
    )


def _pairs(*chains):
    return [[f"{bone}.{side}" for bone in names.split()] for names in chains for side in "LR"]


def _numbered(name, count):
    return " ".join(f"{name}{number}" for number in range(count))


def _line(name, parent, start, end, count, radius=0.02):
    return chain(_numbered(name, count), parent, list(map(tuple, np.linspace(start, end, count + 1))), radius)


# fmt: off
ROOT = chain("root", None, [(0, 0, 0), (0, 0.3, 0)], 0)
TORSO = chain("hips spine chest neck head", "root", [(0, 0, z) for z in (0.95, 1.08, 1.25, 1.48, 1.56, 1.75)], 0.1)
LEG = chain("thigh shin foot toe", "hips",
            [(0.1, 0, 0.92), (0.1, -0.02, 0.5), (0.1, 0, 0.08), (0.1, -0.13, 0.02), (0.1, -0.2, 0.02)], 0.04)
ARM = chain("clavicle upper_arm forearm hand", "chest", [(x, 0, 1.43) for x in (0.03, 0.19, 0.47, 0.72, 0.82)], 0.04)
HUMAN_LEGS = _pairs("thigh shin foot toe")
BARREL = chain("hips loin withers", "root", [(0, y, 0.6) for y in (0.35, 0.1, -0.1, -0.35)], 0.1)
NECK = chain("neck head", "withers", [(0, -0.35, 0.6), (0, -0.48, 0.75), (0, -0.7, 0.72)], 0.06)
FORE = chain("fore0 fore1 fore2", "withers",
             [(0.1, -0.3, 0.55), (0.1, -0.26, 0.3), (0.1, -0.3, 0.04), (0.1, -0.38, 0.02)], 0.03)
HIND = chain("hind0 hind1 hind2 hind3", "hips",
             [(0.1, 0.32, 0.55), (0.1, 0.23, 0.35), (0.1, 0.39, 0.18), (0.1, 0.36, 0.03), (0.1, 0.29, 0.02)], 0.03)
BEAST_LEGS = _pairs("fore0 fore1 fore2", "hind0 hind1 hind2 hind3")


def unreal():
    """Twist bones hung at the side, fingers, and IK markers that deform nothing but are flagged to."""
    extras = [
        *chain("thigh_twist", "thigh", [(0.1, -0.005, 0.8), (0.1, -0.02, 0.4)], 0.04),
        *chain("calf_twist", "shin", [(0.1, -0.01, 0.29), (0.1, 0, 0.08)], 0.04),
        *chain("forearm_twist", "forearm", [(0.6, 0, 1.43), (0.72, 0, 1.43)], 0.03),
        *(bone for n in range(4) for bone in
          _line(f"finger{n}_", "hand", (0.82, 0.02 * n - 0.03, 1.43), (0.92, 0.03 * n - 0.045, 1.43), 3, 0.008)),
        *chain("ik_foot", "ik_foot_root", [(0.1, 0, 0.08), (0.1, -0.13, 0.02)], 0),
    ]
    markers = chain("ik_foot_root", "root", [(0, 0, 0), (0, 0.1, 0)], 0)
    return [*ROOT, *TORSO, *markers, *mirrored([*LEG, *ARM, *extras])], HUMAN_LEGS


def mixamo():
    """No root bone."""
    return [(TORSO[0][0], None, *TORSO[0][2:]), *TORSO[1:], *mirrored([*LEG, *ARM])], HUMAN_LEGS


def five_toes():
    toes = [bone for n in range(5) for bone in
            _line(f"toe{n}_", "foot", (0.06 + 0.02 * n, -0.13, 0.02), (0.02 + 0.04 * n, -0.25, 0.01), 2, 0.01)]
    return [*ROOT, *TORSO, *mirrored([*LEG[:3], *toes, *ARM])], _pairs("thigh shin foot")


def knuckle_dragger():
    arm = chain("upper_arm forearm hand", "chest",
                [(0.25, 0, 1.43), (0.35, 0.03, 0.8), (0.38, -0.03, 0.2), (0.38, -0.05, 0.02)], 0.05)
    return [*ROOT, *TORSO, *mirrored([*LEG, *arm])], HUMAN_LEGS


def swordsman():
    """One hand holds a blade that goes through the floor."""
    blade = chain("grip", "hand.R", [(-0.8, 0, 1.43), (-0.8, -0.3, -0.2)], 0.02)
    return [*ROOT, *TORSO, *mirrored([*LEG, *ARM]), *blade], HUMAN_LEGS


def long_skirt():
    strands = [bone for n, y in enumerate((-0.12, 0, 0.12)) for bone in
               _line(f"strand{n}_", "hips", (0.16, y, 0.95), (0.35, 3 * y, 0.08), 4, 0.01)]
    cape = _line("back", "chest", (0, 0.12, 1.45), (0, 0.45, 0.03), 4)
    return [*ROOT, *TORSO, *cape, *mirrored([*LEG, *ARM, *strands])], HUMAN_LEGS


def kangaroo():
    """Its tail lies on the ground, and has as many bones as a leg."""
    tail = chain("t0 t1 t2 t3", "hips",
                 [(0, 0.08, 0.92), (0, 0.3, 0.55), (0, 0.5, 0.15), (0, 0.75, 0.02), (0, 1, 0.02)], 0.05)
    return [*ROOT, *TORSO, *tail, *mirrored([*LEG, *ARM])], HUMAN_LEGS


def mid_stride():
    """Saved with one foot in the air."""
    lifted = chain("thigh.R shin.R foot.R toe.R", "hips",
                   [(-0.1, 0, 0.92), (-0.1, -0.3, 0.62), (-0.1, -0.05, 0.3),
                    (-0.1, -0.15, 0.2), (-0.1, -0.22, 0.18)], 0.04)
    return [*ROOT, *TORSO, *mirrored(LEG)[:4], *lifted, *mirrored(ARM)], HUMAN_LEGS


def centaur():
    rider = chain("waist chest neck head", "withers", [(0, -0.35, z) for z in (0.6, 0.8, 1.05, 1.12, 1.28)], 0.08)
    arm = chain("upper_arm forearm hand", "chest",
                [(0.15, -0.35, 1.02), (0.2, -0.35, 0.8), (0.22, -0.38, 0.6), (0.22, -0.39, 0.52)], 0.03)
    return [*ROOT, *BARREL, *rider, *mirrored([*FORE, *HIND, *arm])], BEAST_LEGS


def dragon():
    """Wings with fingers, horns, and a tail that curls to one side along the ground."""
    wing = chain("w0 w1 w2", "withers",
                 [(0.08, -0.25, 0.7), (0.5, -0.15, 0.9), (1, -0.25, 1), (1.1, -0.25, 1)], 0.02)
    ribs = [bone for n in range(3) for bone in
            _line(f"rib{n}_", "w2", (1.1, -0.25, 1), (1.9 - 0.35 * n, 0.3 * n, 0.9), 2)]
    horn = _line("horn", "head", (0.04, -0.5, 0.8), (0.12, -0.35, 1), 2)
    tail = chain("t0 t1 t2 t3", "hips",
                 [(0, 0.4, 0.6), (0, 0.7, 0.35), (0.1, 0.9, 0.03), (0.35, 1, 0.02), (0.6, 0.9, 0.02)], 0.04)
    return [*ROOT, *BARREL, *NECK, *tail, *mirrored([*FORE, *HIND, *wing, *ribs, *horn])], BEAST_LEGS


def elephant():
    """Its trunk and its tail both reach the floor."""
    trunk = _line("nose", "head", (0, -0.7, 0.7), (0, -0.75, 0.01), 4)
    tail = _line("t", "hips", (0, 0.45, 0.6), (0, 0.52, 0.01), 4)
    return [*ROOT, *BARREL, *NECK, *trunk, *tail, *mirrored([*FORE, *HIND])], BEAST_LEGS


def three_legged_dog():
    return [*ROOT, *BARREL, *NECK, *mirrored(FORE)[:3], *mirrored(HIND)], [BEAST_LEGS[0], *BEAST_LEGS[2:]]


def rooted_at_the_chest():
    back = chain("withers loin hips", "root", [(0, y, 0.6) for y in (-0.35, -0.1, 0.1, 0.35)], 0.1)
    return [*ROOT, *back, *NECK, *mirrored([*FORE, *HIND])], BEAST_LEGS


def lizard():
    """Long and low, with legs much shorter than its spine and toes that fan out."""
    spine = _line("s", "root", (0, 0.5, 0.12), (0, -0.8, 0.12), 7, 0.06)
    legs = []
    for name, parent, y in (("fore", "s5", -0.5), ("hind", "s0", 0.5)):
        legs += chain(_numbered(name, 3), parent,
                      [(0.06, y, 0.12), (0.22, y, 0.14), (0.26, y, 0.02), (0.28, y - 0.04, 0.01)], 0.02)
        for n in range(4):
            legs += _line(f"{name}_toe{n}_", f"{name}2", (0.28, y - 0.04, 0.01),
                          (0.24 + 0.04 * n, y - 0.14 + 0.015 * n, 0.005), 2, 0.005)
    tail = _line("t", "s0", (0, 0.55, 0.12), (0, 1.6, 0.01), 6)
    return [*ROOT, *spine, *tail, *mirrored(legs)], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


def _sprawled(name, degrees, parent="shell", inner=0.2):
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    outline = ((inner, 0.2), (inner + 0.2, 0.35), (inner + 0.4, 0.22), (inner + 0.48, 0))
    return chain(_numbered(name, 3), parent, [(out * x, out * y, z) for out, z in outline], 0.015)


SHELL = chain("shell", "root", [(0, 0, 0.2), (0, 0, 0.3)], 0.15)


def crab():
    """Wider than long, with claws held just off the ground and eye stalks."""
    legs = [bone for name, degrees in zip("abcd", (-20, 0, 20, 40)) for bone in _sprawled(f"{name}_", degrees)]
    claw = chain("claw0 claw1 claw2", "shell",
                 [(0.12, -0.12, 0.2), (0.3, -0.25, 0.2), (0.25, -0.45, 0.12), (0.05, -0.55, 0.07)], 0.03)
    pincer = chain("pincer", "claw1", [(0.25, -0.45, 0.14), (0.07, -0.55, 0.16)], 0.02)
    eye = chain("stalk", "shell", [(0.04, -0.14, 0.26), (0.05, -0.17, 0.36)], 0.01)
    return [*ROOT, *SHELL, *mirrored([*legs, *claw, *pincer, *eye])], _pairs(*(_numbered(f"{n}_", 3) for n in "abcd"))


def scorpion():
    """Its tail curls forward over its head."""
    body = chain("shell head", "root", [(0, 0.2, 0.2), (0, -0.2, 0.2), (0, -0.35, 0.2)], 0.1)
    legs = [bone for name, degrees in zip("abc", (-35, 0, 35)) for bone in _sprawled(f"{name}_", degrees)]
    tail = chain(_numbered("t", 5), "shell",
                 [(0, 0.22, 0.2), (0, 0.5, 0.3), (0, 0.55, 0.6), (0, 0.3, 0.85), (0, -0.05, 0.85),
                  (0, -0.25, 0.7)], 0.04)
    claw = chain("claw0 claw1", "head", [(0.05, -0.3, 0.2), (0.25, -0.45, 0.22), (0.15, -0.8, 0.2)], 0.04)
    return [*ROOT, *body, *tail, *mirrored([*legs, *claw])], _pairs(*(_numbered(f"{n}_", 3) for n in "abc"))


def radial(count, first=90):
    legs = [_sprawled(f"spoke{n}_", first + 360 * n / count) for n in range(count)]
    return [*ROOT, *SHELL, *(bone for leg in legs for bone in leg)], [[bone[0] for bone in leg] for leg in legs]


def snake():
    return [*ROOT, *_line("s", "root", (0, -1, 0.05), (0, 1, 0.05), 10, 0.05)], []


def bust():
    arm = chain("upper_arm forearm hand", "chest",
                [(0.2, 0, 1.43), (0.4, 0, 1.28), (0.58, 0, 1.15), (0.65, 0, 1.1)], 0.04)
    return [*ROOT, *TORSO, *mirrored(arm)], []


def prop():
    return chain("base lid", None, [(0, 0, 0), (0, 0, 0.5), (0, 0.5, 0.5)], 0.2), []
# fmt: on


BILATERAL = (
    unreal, mixamo, swordsman, five_toes, knuckle_dragger, long_skirt, kangaroo, mid_stride, centaur, dragon, elephant,
    three_legged_dog, rooted_at_the_chest, lizard, crab, scorpion,
)  # fmt: skip
LEGLESS = (snake, bust, prop)
