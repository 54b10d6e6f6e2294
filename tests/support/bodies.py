"""Builds of body that are hard on terrain. Each function gives its bones, and its true legs from the front."""

from .rigs import chain, mirrored
from .skeletons import HUMAN_LEGS, ROOT, TORSO, _line, _pairs, crab

# fmt: off
_BIG_HEAD = [*chain("hips chest neck", "root", [(0, 0, z) for z in (0.42, 0.6, 0.85, 0.92)], 0.16),
             *chain("head", "neck", [(0, 0, 0.92), (0, 0, 1.5)], 0.3)]


def stubby():
    """Short legs under a big head."""
    leg = chain("thigh shin foot toe", "hips",
                [(0.11, 0, 0.4), (0.11, -0.02, 0.24), (0.11, 0, 0.08), (0.11, -0.1, 0.04), (0.11, -0.17, 0.04)], 0.04)
    return [*ROOT, *_BIG_HEAD, *mirrored(leg)], HUMAN_LEGS


def long_footed():
    """A clown's shoes, longer than any tread."""
    leg = chain("thigh shin foot toe", "hips",
                [(0.12, 0, 0.92), (0.12, -0.02, 0.5), (0.12, 0, 0.1), (0.12, -0.45, 0.04), (0.12, -0.7, 0.04)], 0.04)
    return [*ROOT, *TORSO, *mirrored(leg)], HUMAN_LEGS


def one_boned():
    """No knee and no foot."""
    return [*ROOT, *_BIG_HEAD, *mirrored(chain("leg", "hips", [(0.12, 0, 0.4), (0.12, 0, 0)], 0.07))], _pairs("leg")


def long_spined():
    """A crocodile: a low trunk, and a tail of four leg lengths."""
    def leg(name, parent, y):
        joints = [(0.1, y, 0.24), (0.3, y + 0.02, 0.24), (0.33, y, 0.04), (0.35, y - 0.1, 0.025)]
        return chain(f"{name}0 {name}1 {name}2", parent, joints, 0.025)

    trunk = chain("hips spine0 spine1 spine2 chest neck head", "root",
                  [(0, y, 0.25) for y in (0.5, 0.3, 0.1, -0.1, -0.3, -0.5, -0.7, -1.1)], 0.08)
    tail = _line("tail", "hips", (0, 0.5, 0.25), (0, 2.3, 0.1), 8, 0.04)
    legs = mirrored([*leg("fore", "chest", -0.45), *leg("hind", "hips", 0.45)])
    return [*ROOT, *trunk, *tail, *legs], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


def armoured():
    """Pointed legs that fold backward, each with a guard that hangs from the thigh to behind the foot."""
    def leg(name, parent, y):
        joints = [(0.3, y, 0.56), (0.3, y + 0.26, 0.4), (0.3, y + 0.42, 0.4), (0.3, y + 0.34, 0.02)]
        guard = chain(f"{name}_guard", f"{name}0", [(0.3, y + 0.5, 0.5), (0.3, y + 0.48, 0.2)], 0.07)
        return [*chain(f"{name}0 {name}1 {name}2", parent, joints, [0.07, 0.06, 0.05, 0.02]), *guard]

    trunk = chain("hips chest head", "root", [(0, y, 0.62) for y in (0.5, -0.2, -0.8, -1.1)], 0.15)
    legs = mirrored([*leg("fore", "chest", -0.85), *leg("hind", "hips", 0.3)])
    return [*ROOT, *trunk, *legs], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


def wading():
    """A bird's thin shank, which slants back over the step behind it."""
    joints = [(0.1, y, z) for y, z in ((0, 0.8), (-0.12, 0.58), (0.16, 0.3), (0, 0.02), (-0.14, 0.02), (-0.27, 0.02))]
    leg = chain("thigh shin shank foot toe", "hips", joints, [0.07, 0.04, 0.02, 0.02, 0.018, 0.015])
    trunk = chain("hips chest neck head", "root",
                  [(0, 0.15, 0.82), (0, -0.1, 0.88), (0, -0.3, 0.95), (0, -0.36, 1.2), (0, -0.55, 1.2)], 0.08)
    return [*ROOT, *trunk, *mirrored(leg)], _pairs("thigh shin shank foot toe")


def wide_set():
    """A toy whose thick legs stand twice as far apart as they are long."""
    joints = [(0.38, 0, 0.4), (0.38, -0.04, 0.24), (0.38, 0, 0.08), (0.38, -0.14, 0.05)]
    return [*ROOT, *_BIG_HEAD, *mirrored(chain("thigh shin foot", "hips", joints, 0.09))], _pairs("thigh shin foot")


def rodent():
    """Forelegs that slant far forward, and long hind feet, under a trunk of one piece."""
    joints = [(0.22, -0.26, 0.66), (0.22, -0.3, 0.22), (0.22, -0.47, 0.04), (0.22, -0.74, 0.03)]
    fore = chain("fore0 fore1 fore2", "body", joints, [0.1, 0.06, 0.04, 0.03])
    hind = chain("hind0 hind1 hind2", "body",
                 [(0.3, 0.44, 0.73), (0.3, 0.76, 0.55), (0.3, 0.8, 0.05), (0.3, 0.42, 0.04)], [0.15, 0.1, 0.05, 0.04])
    trunk = chain("body head", "root", [(0, 0.6, 0.75), (0, -0.4, 0.7), (0, -0.9, 0.7)], 0.22)
    return [*ROOT, *trunk, *mirrored([*fore, *hind])], _pairs("fore0 fore1 fore2", "hind0 hind1 hind2")


HARD_ON_TERRAIN = (stubby, long_footed, one_boned, long_spined, crab)
# fmt: on
