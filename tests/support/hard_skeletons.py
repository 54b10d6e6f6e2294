"""Skeletons of the kinds that tools and hobbyists really make. Each function gives its bones and its true legs."""

import math

import numpy as np

from footfall.core.math import X, Z, axis_angle, from_rotvec
from footfall.core.rig.anatomy.pose import posed
from footfall.core.rig.anatomy.squaring import Reposing

from .rigs import chain, mirrored
from .skeletons import (
    ARM,
    BARREL,
    BEAST_LEGS,
    FORE,
    HIND,
    HUMAN_LEGS,
    LEG,
    NECK,
    ROOT,
    TORSO,
    _line,
    _numbered,
    _pairs,
    _sprawled,
)  # fmt: skip


def reparented(bones, **parents):
    return [(name, parents.get(name, parent), *rest) for name, parent, *rest in bones]


def in_mid_stride(skeleton, legs, rng):
    """The skeleton of a rig that faces -Y, with its back curved and each leg caught in its own part of a step."""
    pose = Reposing(skeleton.heads, skeleton.parents.tolist())
    for leg in legs:
        swing = rng.uniform(0.15, 0.4) * (1 if leg[0].endswith("L") else -1)
        pose.turn(skeleton.index[leg[0]], axis_angle(X, swing))
        pose.turn(skeleton.index[leg[1]], from_rotvec(rng.normal(0, 0.06, 3)))
    for name in {"spine", "chest", "loin", "withers", "neck", "t1", "t2"} & set(skeleton.names):
        pose.turn(skeleton.index[name], axis_angle(Z, 0.2))
    return posed(skeleton, pose.moves)


def warped(bones, rng):
    """The bones on a body of other proportions: stretched along each axis, with longer or shorter legs."""
    stretch, bulge = np.exp(rng.uniform(-0.2, 0.2, 3)), np.exp(rng.uniform(-0.15, 0.15))

    def place(point):
        return tuple(stretch * (point[0], point[1], math.copysign(abs(point[2]) ** bulge, point[2])))

    return [(name, parent, place(head), place(tail), *radii) for name, parent, head, tail, *radii in bones]


def _ring(name, parent, centre, radii, heights, count, bones):
    """Strands round a centre, from one radius and height to another."""
    ways = [(math.cos(turn), math.sin(turn)) for turn in (np.arange(count) + 0.5) * math.tau / count]
    ends = [[(centre + x * out, y * out, z) for out, z in zip(radii, heights)] for x, y in ways]
    return [bone for n, (top, hem) in enumerate(ends) for bone in _line(f"{name}{n}_", parent, top, hem, bones, 0.012)]


# fmt: off
def max_biped():
    """Thighs hang from the spine and collar bones from the neck. A staff on the root reaches below the soles."""
    staff = chain("held", "root", [(-0.9, -0.3, 1.2), (-0.9, -0.3, -0.04)], 0.02)
    limbs = reparented([*LEG, *ARM], thigh="spine", clavicle="neck")
    return [*ROOT, *TORSO, *mirrored(limbs), *staff], HUMAN_LEGS


def vroid():
    """Long skirt chains on each thigh, twin tails of hair, and a cape in two halves."""
    skirt = _ring("panel", "thigh", 0.1, (0.09, 0.16), (0.92, 0.15), 6, 4)
    hair = _line("lock", "head", (0.09, 0.05, 1.72), (0.25, 0.15, 0.9), 5)
    cape = _line("drape", "chest", (0.12, 0.13, 1.45), (0.25, 0.3, 0.4), 4)
    return [*ROOT, *TORSO, *mirrored([*LEG, *ARM, *skirt, *hair, *cape])], HUMAN_LEGS


def ball_gown():
    """Eight strands from the hips to the floor."""
    gown = _ring("gore", "hips", 0, (0.17, 0.45), (0.95, 0), 8, 4)
    return [*ROOT, *TORSO, *gown, *mirrored([*LEG, *ARM])], HUMAN_LEGS


def split_limbs():
    """Thigh and shin in two bones each, as Auto-Rig Pro, BlenRig and Rigify build them, with helpers at the knee."""
    joints = [(0.1, y, z) for y, z in ((0, 0.92), (-0.01, 0.71), (-0.02, 0.5), (-0.01, 0.29), (0, 0.08))]
    leg = chain("thigh thigh2 shin shin2 foot toe", "hips", [*joints, (0.1, -0.13, 0.02), (0.1, -0.2, 0.02)], 0.04)
    helpers = [*chain("cap", "thigh2", [(0.1, -0.04, 0.5), (0.1, -0.08, 0.5)], 0.02),
               *chain("instep", "shin2", [(0.1, -0.12, 0.05), (0.1, -0.13, 0.07)], 0.01)]
    return [*ROOT, *TORSO, *mirrored([*leg, *helpers, *ARM])], _pairs("thigh thigh2 shin shin2 foot toe")


def feet_on_targets():
    """As exported from an IK rig: each foot hangs from a target on the root, with a guard beside it."""
    target = chain("target", "root", [(0.1, 0, 0.08), (0.1, 0.15, 0.08)], 0)
    guard = chain("guard", "target", [(0.1, -0.07, 0.15), (0.1, -0.1, 0.7)], 0.03)
    return [*ROOT, *TORSO, *mirrored([*target, *reparented(LEG, foot="target"), *guard, *ARM])], HUMAN_LEGS


def feet_on_the_hips():
    return [*ROOT, *TORSO, *mirrored([*reparented(LEG, foot="hips"), *ARM])], HUMAN_LEGS


def piston_mech():
    """Reverse knees, no head, guns held ahead, and a piston across each knee."""
    hull = chain("hull turret", "root", [(0, 0, 1), (0, 0, 1.3), (0, 0, 1.7)], 0.25)
    leg = chain("a b c", "hull", [(0.35, 0, 1), (0.35, 0.28, 0.58), (0.35, 0.02, 0.12), (0.35, -0.28, 0.04)], 0.07)
    pistons = [*chain("barrel", "a", [(0.35, 0, 0.85), (0.35, 0.02, 0.55)], 0.03),
               *chain("rod", "b", [(0.35, 0.04, 0.3), (0.35, 0.02, 0.6)], 0.02)]
    gun = chain("g0 g1", "turret", [(0.4, 0, 1.6), (0.4, 0.12, 1.25), (0.4, -0.4, 1.2)], 0.06)
    return [*ROOT, *hull, *mirrored([*leg, *pistons, *gun])], _pairs("a b c")


def pillar_legs():
    """Its knees and elbows each rest 14 degrees the wrong way, and its shoulder blades have no telling name."""
    fore = chain("top fore0 fore1 fore2", "withers",
                 [(0.1, -0.22, 0.72), (0.12, -0.36, 0.52), (0.12, -0.3, 0.3), (0.12, -0.3, 0.07), (0.12, -0.38, 0.03)],
                 0.05)
    hind = chain("hind0 hind1 hind2", "hips",
                 [(0.12, 0.32, 0.55), (0.12, 0.35, 0.31), (0.12, 0.32, 0.07), (0.12, 0.24, 0.03)], 0.05)
    return [*ROOT, *BARREL, *NECK, *mirrored([*fore, *hind])], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


def lop_eared():
    """Its ears trail on the floor."""
    ear = _line("flap", "head", (0.06, -0.5, 0.78), (0.2, -0.55, 0), 3)
    tail = _line("t", "hips", (0, 0.4, 0.6), (0, 0.8, 0.5), 3)
    return [*ROOT, *BARREL, *NECK, *tail, *mirrored([*FORE, *HIND, *ear])], BEAST_LEGS


def _insect(extras):
    body = chain("shell head", "root", [(0, 0.15, 0.2), (0, -0.2, 0.2), (0, -0.35, 0.22)], 0.08)
    legs = [bone for name, degrees in zip("abc", (-35, 0, 35)) for bone in _sprawled(f"{name}_", degrees, inner=0.1)]
    belly = _line("t", "shell", (0, 0.17, 0.2), (0, 0.6, 0.18), 3, 0.07)
    return [*ROOT, *body, *belly, *mirrored([*legs, *extras])], _pairs(*(_numbered(f"{n}_", 3) for n in "abc"))


def ant():
    """Its antennae feel the floor."""
    joints = [(0.03 + 0.03 * n, -0.33 - 0.12 * n, z) for n, z in enumerate((0.25, 0.36, 0.38, 0.3, 0.16, 0))]
    return _insect(chain(_numbered("f", 5), "head", joints, 0.008))


def lobster():
    """Its pincers rest on the floor."""
    claw = chain("p0 p1 p2", "head",
                 [(0.06, -0.25, 0.2), (0.25, -0.4, 0.2), (0.25, -0.6, 0.05), (0.15, -0.9, 0.03)], 0.04)
    return _insect([*claw, *chain("p3", "p1", [(0.25, -0.6, 0.08), (0.25, -0.88, 0.1)], 0.02)])


def fish():
    body = _line("s", "root", (0, -0.5, 0.3), (0, 0.5, 0.3), 6, 0.1)
    fins = [*_line("front", "s1", (0.08, -0.25, 0.25), (0.22, -0.12, 0.14), 2),
            *_line("rear", "s3", (0.05, 0.1, 0.22), (0.12, 0.2, 0.16), 1)]
    return [*ROOT, *body, *mirrored(fins)], []


def gate():
    frame = chain("frame", "root", [(0, 0, 2.2), (0, 0, 2.4)], 0.1)
    return [*ROOT, *frame, *mirrored(chain("leaf", "frame", [(1, 0, 1), (0.05, 0, 1)], 1.0))], []


def cart():
    bed = chain("bed", "root", [(0, 0.8, 0.5), (0, -0.8, 0.5)], 0.2)
    wheels = [chain(f"w{n}", "bed", [(0.4, y, 0.3), (0.5, y, 0.3)], 0.3)[0] for n, y in enumerate((-0.6, 0.6))]
    return [*ROOT, *bed, *mirrored(wheels)], []


def cobra():
    """Curled on the floor, with its head raised."""
    coil = [(0.4 * math.sin(1.2 * n), 0.25 * n, 0.05) for n in range(8, 0, -1)]
    return [*ROOT, *chain(_numbered("s", 10), "root", [*coil, (0, 0.1, 0.3), (0, 0.1, 0.6), (0, -0.1, 0.65)], 0.05)], []


def flat_quadruped():
    """Modelled like a pelt, with all four legs straight out to the sides."""
    legs = [bone for name, parent, y in (("fore", "withers", -0.3), ("hind", "hips", 0.32)) for bone in
            chain(_numbered(name, 3), parent, [(x, y, 0.58) for x in (0.1, 0.35, 0.6, 0.7)], 0.03)]
    return [*ROOT, *BARREL, *NECK, *mirrored(legs)], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


def on_tiptoe():
    """Its feet hang toes down, as on a rig that was modelled in the air."""
    leg = chain("thigh shin foot toe", "hips",
                [(0.1, 0, 0.98), (0.1, -0.02, 0.6), (0.1, 0, 0.22), (0.1, -0.07, 0.09), (0.1, -0.11, 0.03)], 0.035)
    return [*ROOT, *TORSO, *mirrored([*leg, *ARM])], HUMAN_LEGS


def splayed_legs():
    """In a star jump: its legs are spread, and its soles tilt with them."""
    turn = axis_angle(np.array([0, -1.0, 0]), 0.6)
    joints = [tuple(turn @ (np.array(bone[2]) - LEG[0][2]) + LEG[0][2]) for bone in [*LEG, (0, 0, LEG[-1][3])]]
    return [*ROOT, *TORSO, *mirrored([*chain("thigh shin foot toe", "hips", joints, 0.04), *ARM])], HUMAN_LEGS
# fmt: on


BIPEDS = (max_biped, vroid, ball_gown, split_limbs, feet_on_targets, feet_on_the_hips, on_tiptoe, splayed_legs)
LEGGED = (*BIPEDS, piston_mech, pillar_legs, lop_eared, ant, lobster, flat_quadruped)
LEGLESS = (fish, gate, cart, cobra)
