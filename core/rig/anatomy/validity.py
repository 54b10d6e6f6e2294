"""Refuse an anatomy that cannot be right, and say why."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import get_args

import numpy as np

from ...errors import FootfallError
from ..skeleton import Skeleton
from .model import Anatomy, Knee, Leg, Side


def parts_of(anatomy: Anatomy) -> list[tuple[str, str]]:
    """Each bone that plays a part, with that part's name."""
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
    """The anatomy with a level unit forward, or an error that names what cannot be right."""
    if not anatomy.legs:
        raise FootfallError("A creature needs at least one leg. Select a leg's bones and click Add Leg.")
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
    if anatomy.root and skeleton.index[anatomy.root] not in skeleton.ancestors(skeleton.index[anatomy.body]):
        raise FootfallError(
            f"The root '{anatomy.root}' does not carry the body '{anatomy.body}'. Choose a bone above it."
        )
    level = math.hypot(*anatomy.forward[:2])
    if not 1e-6 < level < math.inf:
        raise FootfallError("Forward must be a direction along the ground. Give it an X or a Y that is not zero.")
    if not math.isfinite(anatomy.ground):
        raise FootfallError("The ground level must be a finite number. Give the height of the floor.")
    for bone, move in anatomy.standing.items():
        if bone not in skeleton.index or len(move) != 16 or not np.isfinite(move).all():
            raise FootfallError(f"The standing pose of '{bone}' is not usable. Take the current pose again.")
    return replace(anatomy, forward=(float(anatomy.forward[0] / level), float(anatomy.forward[1] / level), 0.0))


def _check_leg(skeleton: Skeleton, leg: Leg, body: str) -> None:
    if not leg.bones:
        raise FootfallError(f"Leg {leg.name} has no bones. Give it some, or remove it.")
    for label, value, choices in (("side", leg.side, get_args(Side)), ("knee", leg.knee, get_args(Knee))):
        if value not in choices:
            raise FootfallError(f"The {label} of leg {leg.name} is '{value}'. Choose from {', '.join(choices)}.")
    if leg.foot is not None and leg.foot not in leg.bones:
        raise FootfallError(f"The foot '{leg.foot}' is not a bone of leg {leg.name}. Choose one of its bones, or none.")
    if not -1 <= leg.sole_offset <= 1:
        raise FootfallError(f"The sole offset of leg {leg.name} is in leg lengths. Keep it between -1 and 1.")
    bones = [skeleton.index[name] for name in leg.bones]
    if any(later in skeleton.ancestors(earlier) for earlier, later in pairwise(bones)):
        raise FootfallError(f"The bones of leg {leg.name} are out of order. List them from hip to toe.")
    if not set(bones).isdisjoint(skeleton.ancestors(skeleton.index[body])):
        raise FootfallError(f"Leg {leg.name} carries the body '{body}'. Start the leg lower, or choose another body.")
