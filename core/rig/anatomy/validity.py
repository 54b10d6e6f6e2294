"""Refuse an anatomy that cannot be right, and say why."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from ...errors import FootfallError, SettingError
from ...settings.declare import is_finite, is_text, shown
from ...settings.limits import LARGEST, MOST_LEGS
from ..skeleton import Skeleton
from .model import Anatomy, Knee, Leg, Limb, Side

_LEAST_LEVEL = 1e-6  # a forward vector with a shorter level part points up or down, or nowhere


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple | np.ndarray) and all(map(fits, value))


# Per field: its test, and what it wants in words.
_KINDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    **dict.fromkeys(("name", "side", "knee"), (is_text, "text")),
    **dict.fromkeys(("ground", "sole_offset"), (is_finite, "a finite number")),
    **dict.fromkeys(("bones", "spine", "neck"), (_list_of(is_text), "a list of bones' names")),
    **dict.fromkeys(
        ("body", "root", "head", "girdle", "foot"), (lambda value: value is None or is_text(value), "a bone's name")
    ),
    **dict.fromkeys(("arms", "wings"), (_list_of(lambda limb: isinstance(limb, Limb)), "a list of limbs")),
    "legs": (_list_of(lambda leg: isinstance(leg, Leg)), "a list of legs"),
    "tails": (_list_of(_list_of(is_text)), "a list of lists of bones' names"),
    "forward": (lambda value: _list_of(is_finite)(value) and len(value) == 3, "three finite numbers"),
}


def parts_of(anatomy: Anatomy) -> list[tuple[str, str]]:
    """Return each bone that plays a part, with that part's name."""
    chains: list[tuple[str, Sequence[str | None]]] = [
        ("the body", [anatomy.body]),
        ("the root", [anatomy.root]),
        ("the spine", anatomy.spine),
        ("the neck", anatomy.neck),
        ("the head", [anatomy.head]),
        *((f"leg {leg.name}", [leg.girdle, *leg.bones]) for leg in anatomy.legs),
        *(("an arm", arm.bones) for arm in anatomy.arms),
        *(("a wing", wing.bones) for wing in anatomy.wings),
        *(("a tail", tail) for tail in anatomy.tails),
    ]
    return [(bone, part) for part, bones in chains for bone in bones if bone is not None]


def checked(skeleton: Skeleton, anatomy: Anatomy) -> Anatomy:
    """Return the anatomy with a level unit forward, or an error that names what cannot be right."""
    _check_kinds(anatomy, "the anatomy")
    if not anatomy.legs:
        raise FootfallError("A creature needs at least one leg. Select a leg's bones and click Add Leg.")
    if len(anatomy.legs) > MOST_LEGS:
        raise FootfallError(f"There are {len(anatomy.legs)} legs and the limit is {MOST_LEGS}. Remove some.")
    if not anatomy.body:
        raise FootfallError("The body bone is missing. Choose the bone that carries the hips.")
    roles: dict[str, str] = {}
    for bone, part in parts_of(anatomy):
        if bone not in skeleton.index:
            raise FootfallError(f"'{bone}' cannot be in {part}: the rig has no such deforming bone. Choose another.")
        if bone in roles:
            raise FootfallError(f"'{bone}' cannot be in both {roles[bone]} and {part}. Take it out of one.")
        roles[bone] = part
    for name, count in Counter(leg.name for leg in anatomy.legs).items():
        if count > 1 or not name:
            raise FootfallError(f"Each leg needs a name of its own, and '{name}' is not one. Rename the leg.")
    for leg in anatomy.legs:
        _check_leg(skeleton, leg, anatomy.body)
    if not all((*anatomy.tails, *(limb.bones for limb in (*anatomy.arms, *anatomy.wings)))):
        raise FootfallError("An arm, wing or tail has no bones. Give it some, or remove it.")
    for limb in (*anatomy.arms, *anatomy.wings):
        if limb.side not in get_args(Side):
            raise FootfallError(f"The side of an arm or wing is {shown(limb.side)}. Choose from L, R, C.")
    if anatomy.root and skeleton.index[anatomy.root] not in skeleton.ancestors(skeleton.index[anatomy.body]):
        raise FootfallError(
            f"The root '{anatomy.root}' does not carry the body '{anatomy.body}'. Choose a bone above it."
        )
    level = math.hypot(*anatomy.forward[:2])
    if not _LEAST_LEVEL < level < math.inf:
        raise FootfallError("Forward must be a direction along the ground. Give it an X or a Y that is not zero.")
    if abs(anatomy.ground) > LARGEST:
        raise FootfallError(f"The ground level cannot be {anatomy.ground:g}. Give the height of the floor.")
    for bone, move in anatomy.standing.items():
        if bone not in skeleton.index or len(move) != 16 or not np.isfinite(move).all():
            raise FootfallError(f"The standing pose of '{bone}' is not usable. Click Use Current Pose again.")
    return replace(anatomy, forward=(float(anatomy.forward[0] / level), float(anatomy.forward[1] / level), 0.0))


def _check_kinds(part: Any, where: str) -> None:
    """Refuse a field of the wrong type, in the anatomy or in one of its limbs."""
    for key, value in vars(part).items():
        if key in _KINDS and not _KINDS[key][0](value):
            raise SettingError(f"'{key}' in {where} must be {_KINDS[key][1]}, not {shown(value)}.")
        for place, limb in enumerate(value if key in ("legs", "arms", "wings") else (), 1):
            _check_kinds(limb, f"entry {place} of '{key}'")


def _check_leg(skeleton: Skeleton, leg: Leg, body: str) -> None:
    if not leg.bones:
        raise FootfallError(f"Leg {leg.name} has no bones. Give it some, or remove it.")
    for label, value, choices in (("side", leg.side, get_args(Side)), ("knee", leg.knee, get_args(Knee))):
        if value not in choices:
            raise FootfallError(f"The {label} of leg {leg.name} is '{value}'. Choose from {', '.join(choices)}.")
    if leg.foot is not None and leg.foot not in leg.bones:
        raise FootfallError(f"The foot '{leg.foot}' is not a bone of leg {leg.name}. Choose one of its bones, or none.")
    if not -1 <= leg.sole_offset <= 1:
        raise FootfallError(
            f"The sole offset of leg {leg.name} is {leg.sole_offset:g}. It must be from -1 to 1 leg lengths."
        )
    bones = [skeleton.index[name] for name in leg.bones]
    if any(later < earlier and later in skeleton.ancestors(earlier) for earlier, later in pairwise(bones)):
        raise FootfallError(f"The bones of leg {leg.name} are out of order. List them from hip to toe.")
    if not set(bones).isdisjoint(skeleton.ancestors(skeleton.index[body])):
        raise FootfallError(f"Leg {leg.name} carries the body '{body}'. Start the leg lower, or choose another body.")
