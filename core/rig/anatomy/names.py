"""What a bone's name hints at. Names lie, so a hint is one clue among others."""

from __future__ import annotations

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HINTS = {
    "left": {"l", "left", "lf", "lt"},
    "right": {"r", "right", "rt"},
    "front": {"f", "front", "fore", "fr", "fl"},
    "hind": {"b", "back", "hind", "rear", "br", "bl"},
    "leg": {"leg", "legs", "thigh", "shin", "calf", "foot", "upperleg", "lowerleg", "femur", "tibia", "paw", "hoof"}
    | {"pata", "pierna", "perna", "patte", "jambe", "bein", "gamba", "zampa", "noga"},
    "thigh": {"thigh", "upper", "up", "upperleg", "upperarm", "femur", "humerus", "coxa"},
    "knee": {"knee", "shin", "calf", "tibia", "lowerleg"},
    "girdle": {"shoulder", "scapula", "clavicle", "clav", "collar", "pelvis", "anchor"},
    "arm": {"arm", "upperarm", "lowerarm", "forearm", "hand"},
    "hand": {"hand"},
    "finger": {"finger", "fingers", "index"},
    "foot": {"foot", "paw", "hand"},
    "heel": {"heel"},
    "head": {"head"},
    "neck": {"neck"},
    "tail": {"tail", "sting", "stinger"},
    "wing": {"wing", "wings"},
    "soft": {"ear", "ears", "antenna", "antennae", "feeler", "whisker", "tentacle", "mane", "beard", "sec"}
    | {"hair", "bangs", "ponytail", "pigtail", "braid", "ribbon", "tassel", "scarf", "sash"}
    | {"skirt", "dress", "cape", "cloak", "coat", "robe", "cloth"},
    "ear": {"ear", "ears", "antenna", "antennae", "feeler"},
    "rigid": {"jaw", "chin", "tongue", "mouth", "lip", "teeth", "tooth", "eye", "brow", "lid", "nose", "horn", "tusk"}
    | {"rib", "ribcage", "arm", "hand", "weapon", "sword", "shield", "gun", "cannon", "piston", "prop", "backpack"},
    "trimming": {
        *("skirt", "dress", "cape", "cloak", "coat", "cloth", "robe", "scarf", "sleeve", "ribbon", "strap", "tassel"),
        *("hair", "braid", "ponytail", "pigtail", "twintail", "beard", "mane", "breast", "bust"),
        *("ear", "ears", "antenna", "antennae", "antennas", "feeler", "whisker", "horn", "tusk", "fin"),
        *("fang", "palp", "pedipalp", "pincer", "mandible"),
        "sec",  # VRoid's secondary bones
    },
    "face": {
        "jaw",
        "chin",
        "lip",
        "lips",
        "brow",
        "eyebrow",
        "lid",
        "eyelid",
        "eye",
        "cheek",
        "temple",
        "forehead",
        "nose",
    },
    "trunk": {"pelvis", "hip", "hips", "belly", "butt", "rib", "ribs", "shoulder", "clavicle", "scapula"},
    "pincer": {"claw", "claws", "chela", "pincer", "pincers", "pinch", "pinza"},
    "prop": {"prop", "weapon", "sword", "staff", "spear", "shield", "gun"},
    "walk": {"walk", "walking", "walkcycle", "run", "running", "trot", "gallop", "move"},  # in a clip's name
    "run": {"run", "running", "gallop"},
    "sideways": {"back", "backward", "backwards", "reverse", "strafe", "left", "right", "turn"},
    "twist": {"twist"},
    "end": {"end", "nub", "leaf", "tip", "site"},
}
_ROUND_THE_EYE = {
    "lid",
    "lids",
    "brow",
    "lash",
    "lashes",
    "blink",
    "socket",
    "master",
    "target",
    "aim",
    "upper",
    "lower",
}
NOT_LEGS = ("trimming", "prop", "wing", "tail")


@lru_cache(maxsize=8192)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))


def hints(name: str, part: str) -> bool:
    return not _HINTS[part].isdisjoint(_words(name))


def is_eye(name: str) -> bool:
    """Whether a bone is named as an eyeball, and not as a lid, a brow or something to look at."""
    return not _words(name).isdisjoint({"eye", "eyeball"}) and _words(name).isdisjoint(_ROUND_THE_EYE)


def named_side(name: str) -> int:
    """Return +1 for left, -1 for right, and 0 if the name says neither or both."""
    return hints(name, "left") - hints(name, "right")


def sideless(name: str) -> frozenset[str]:
    """Return the words that a bone shares with its twin on the other side."""
    return _words(name) - _HINTS["left"] - _HINTS["right"]
