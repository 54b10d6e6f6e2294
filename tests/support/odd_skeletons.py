"""Rigs with the oddities that public files have. Each function gives its bones, and its true legs from the front."""

import math

from .hard_skeletons import reparented
from .rigs import chain, mirrored
from .skeletons import ARM, BARREL, BEAST_LEGS, FORE, HIND, HUMAN_LEGS, LEG, NECK, ROOT, TORSO, _line, _pairs

# fmt: off
SHANKS = LEG[:2]
SHELL = chain("shell", "root", [(0, 0.3, 0.2), (0, -0.3, 0.2)], 0.12)


def person(leg=LEG, arm=ARM, more=()):
    return [*ROOT, *TORSO, *mirrored([*leg, *arm]), *more]


def spur_beside_loose_foot():
    spur = chain("spur", "shin", [(0.1, 0.005, 0.08), (0.1, 0.12, 0.03)], 0.02)
    return person([*SHANKS, *spur, *reparented(LEG[2:], foot=None)]), HUMAN_LEGS


def foot_on_a_control():
    control = chain("control", "root", [(0.1, 0.06, 0), (0.1, -0.1, 0)], 0)
    return person([*SHANKS, *control, *reparented(LEG[2:], foot="control")]), HUMAN_LEGS


def hips_from_the_middle():
    leg = chain("a b c", "hips", [(0, 0, 0.95), (0.26, 0, 0.62), (0.26, -0.02, 0.33), (0.26, 0, 0)], 0.05)
    return person(leg), _pairs("b c")


def hips_that_climb():
    hip = chain("hip", "hips", [(0.03, 0, 0.72), (0.1, 0, 0.92)], 0.03)
    return person([*hip, *reparented(LEG, thigh="hip")]), HUMAN_LEGS


def long_sword():
    sword = chain("blade", "hand.R", [(-0.82, 0, 1.43), (-0.9, -3.6, 0.1)], 0.02)
    return person(more=sword), HUMAN_LEGS


def pillars_round_a_belly():
    joints = [(0.08, 0.32, 0.55), (0.16, 0.33, 0.38), (0.16, 0.34, 0.2), (0.16, 0.35, 0.04), (0.16, 0.28, 0.02)]
    hind = chain("hind0 hind1 hind2 hind3", "hips", joints, 0.03)
    return [*ROOT, *BARREL, *NECK, *mirrored([*FORE, *hind])], BEAST_LEGS


def _flat_legs(radii):
    rows = {"a": -0.2, "b": 0.0, "c": 0.2}
    legs = [bone for name, y in rows.items() for bone in
            chain(f"{name}0 {name}1", "shell", [(0.1, y, 0.12), (0.4, y, 0.125), (0.7, y, 0.12)], radii)]
    return legs, _pairs(*(f"{name}0 {name}1" for name in rows))


def flat_with_pincers():
    legs, true = _flat_legs([0.03, 0.03, 0.005])
    arm = chain("p0 p1", "shell", [(0.1, -0.3, 0.12), (0.35, -0.3, 0.12), (0.52, -0.3, 0.12)], 0.03)
    jaws = [chain(f"jaw{n}", "p1", [(0.52, -0.3, 0.12), (0.7, y, 0.12)], 0.03)[0] for n, y in enumerate((-0.34, -0.26))]
    head = chain("head", "shell", [(0, -0.3, 0.2), (0, -0.45, 0.2)], 0.08)
    return [*ROOT, *SHELL, *head, *mirrored([*legs, *arm, *jaws])], true


def spokes():
    legs = []
    for name, degrees in zip("abcd", (-50, -17, 17, 50), strict=True):
        x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        joints = [(out * x, out * y, z) for out, z in ((0, 0.45), (0.3, 0.25), (0.55, 0.4), (0.8, 0))]
        legs += chain(f"{name}0 {name}1 {name}2", "shell", joints, [0.02, 0.02, 0.02, 0.003])
    shell = chain("shell head", "root", [(0, 0.1, 0.3), (0, -0.2, 0.3), (0, -0.35, 0.3)], 0.1)
    return [*ROOT, *shell, *mirrored(legs)], _pairs(*(f"{name}1 {name}2" for name in "abcd"))


def palms_out():
    legs = []
    for name, parent, y, z, reach in (("front", "withers", -0.3, 0.26, 0.5), ("back", "hips", 0.3, 0.2, 0.56)):
        names = " ".join(f"{name}_{part}" for part in ("thigh", "shin", "ankle"))
        legs += chain(names, parent, [(x, y, z) for x in (0.1, reach / 2 + 0.05, reach, reach + 0.02)], 0.03)
        for n, rise in enumerate((-0.12, -0.04, 0.04, 0.12)):
            toe = [(reach + 0.01, y - 0.03, z + rise / 3), (reach + 0.01, y - 0.14 + abs(rise) / 2, z + rise)]
            legs += chain(f"{name}_toe{n}", f"{name}_ankle", toe, 0.012)
    trunk = chain("hips withers head", "root", [(0, y, 0.24) for y in (0.4, 0, -0.4, -0.65)], 0.08)
    return [*ROOT, *trunk, *mirrored(legs)], _pairs(*(f"{n}_thigh {n}_shin {n}_ankle" for n in ("front", "back")))


def without_parents():
    """The deforming bones of a control rig on their own, with a tail that is built from its tip."""
    tail = _line("t", None, (0, 0.9, 0.45), (0, 0.4, 0.6), 3)
    bones = [*BARREL, *NECK, *tail, *mirrored([*FORE, *HIND])]
    return [(name, None, *rest) for name, _, *rest in bones], BEAST_LEGS


ODD = (spur_beside_loose_foot, foot_on_a_control, hips_from_the_middle, hips_that_climb, long_sword,
       pillars_round_a_belly, flat_with_pincers, spokes, palms_out, without_parents)
# fmt: on
