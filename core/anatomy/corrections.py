"""Build, order and check the parts of an anatomy, whether detected or given by the user."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import get_args

import numpy as np

from ..arrays import Array, Z, cross, length
from ..errors import FootfallError
from ..skeleton import Skeleton
from .feet import guess_foot, guess_knee
from .model import Anatomy, Chain, Knee, Leg, Side


def make_leg(skeleton: Skeleton, bones: Chain, side: Side, forward: Array, girdle: str | None = None) -> Leg:
    """A leg that `in_order` has yet to name."""
    return Leg("", side, bones, girdle, guess_foot(skeleton, bones), guess_knee(skeleton, bones, forward))


def in_order(skeleton: Skeleton, legs: Sequence[Leg], forward: Array) -> tuple[Leg, ...]:
    """Front to back, left before right, and named by place unless the user named them."""

    def place(leg: Leg) -> float:
        bones = [skeleton.index[name] for name in leg.bones]
        # Legs may fan out from one spot, so their far ends count too.
        return -float((skeleton.heads[bones].mean(0) + 1e-3 * skeleton.tails[bones[-1]]) @ forward)

    sides = {side: sorted((leg for leg in legs if leg.side == side), key=place) for side in "LRC"}
    places = {side: [place(leg) for leg in row] for side, row in sides.items()}
    if len(places["L"]) == len(places["R"]):
        places["L"] = places["R"] = list(np.mean([places["L"], places["R"]], axis=0))
    numbered = max(Counter(leg.side for leg in legs).values(), default=0) > 1

    def named(leg: Leg, rank: int) -> Leg:
        automatic = re.fullmatch(r"([LRC]\d*)?", leg.name)
        return replace(leg, name=f"{leg.side}{rank + 1}" if numbered else leg.side) if automatic else leg

    entries = [
        (places[side][rank], "LRC".index(side), rank, named(leg, rank))
        for side, row in sides.items()
        for rank, leg in enumerate(row)
    ]
    return tuple(entry[-1] for entry in sorted(entries, key=lambda entry: entry[:3]))


def as_chain(skeleton: Skeleton, names: Sequence[str]) -> Chain:
    """Bones picked in any order, from hip to toe. Controls are left out, and a detached foot goes last."""
    bones = sorted({skeleton.index[name] for name in names if name in skeleton.index})
    bones = [bone for bone in bones if skeleton.deforms[bone]] or bones
    if not bones:
        raise FootfallError(
            "Select the leg's deforming bones, from hip to toe. On a Rigify rig those are the DEF bones."
        )
    pieces: dict[int, list[int]] = {}
    for bone in bones:
        top = min(above for above in (bone, *skeleton.ancestors(bone)) if above in bones)
        pieces.setdefault(top, []).append(bone)
    ordered = sorted(pieces.values(), key=lambda piece: -skeleton.heads[piece[0], 2])
    forks = [(a, b) for piece in ordered for a, b in pairwise(piece) if a not in skeleton.ancestors(b)]
    if not forks and (len(ordered) > 2 or (len(ordered) == 2 and not _is_foot_of(skeleton, *ordered))):
        forks = [(ordered[0][0], ordered[1][0])]
    if forks:
        first, second = (skeleton.names[bone] for bone in forks[0])
        raise FootfallError(
            f"'{first}' and '{second}' are not in one chain. Select one leg at a time, from hip to toe."
        )
    return tuple(skeleton.names[bone] for piece in ordered for bone in piece)


def _is_foot_of(skeleton: Skeleton, leg: list[int], foot: list[int]) -> bool:
    """A detached foot starts nearer to the end of its leg than to the hip, and lower than the hip."""
    ankle, hip = skeleton.heads[foot[0]], skeleton.heads[leg[0]]
    end = skeleton.heads[leg[-1]] if len(leg) > 1 else skeleton.tails[leg[0]]
    return bool(length(ankle - end) < length(ankle - hip) and ankle[2] < hip[2])


def with_leg(skeleton: Skeleton, anatomy: Anatomy, bones: Chain) -> Anatomy:
    """Make these bones a leg. It replaces any leg, arm, wing or tail that used one of them."""
    forward, taken = np.array(anatomy.forward), set(bones)
    numbers = [skeleton.index[name] for name in bones]
    joints = np.vstack([skeleton.heads[numbers], skeleton.tails[numbers[-1]]])
    left = float((joints.mean(0) - skeleton.heads[skeleton.index[anatomy.body]]) @ cross(Z, forward))
    side: Side = "C" if abs(left) < 0.025 * length(np.diff(joints, axis=0)).sum() else "L" if left > 0 else "R"
    replaced = [leg for leg in anatomy.legs if taken.intersection(leg.bones)]
    girdle = next((leg.girdle for leg in replaced if leg.girdle not in taken), None)
    legs = [leg for leg in anatomy.legs if leg not in replaced]
    return replace(
        anatomy,
        legs=in_order(skeleton, [*legs, make_leg(skeleton, bones, side, forward, girdle)], forward),
        spine=tuple(bone for bone in anatomy.spine if bone not in taken),
        neck=tuple(bone for bone in anatomy.neck if bone not in taken),
        head=None if anatomy.head in taken else anatomy.head,
        arms=tuple(arm for arm in anatomy.arms if taken.isdisjoint(arm.bones)),
        wings=tuple(wing for wing in anatomy.wings if taken.isdisjoint(wing.bones)),
        tails=tuple(tail for tail in anatomy.tails if taken.isdisjoint(tail)),
        notes=(),
    )


def without_leg(skeleton: Skeleton, anatomy: Anatomy, name: str) -> Anatomy:
    legs = [leg for leg in anatomy.legs if leg.name != name]
    if len(legs) == len(anatomy.legs):
        raise FootfallError(f"There is no leg '{name}'. The legs are {', '.join(leg.name for leg in legs)}.")
    if not legs:
        raise FootfallError(f"'{name}' is the only leg. Add the right one first, then remove this.")
    return replace(anatomy, legs=in_order(skeleton, legs, np.array(anatomy.forward)), notes=())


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
