"""Build, order and change the parts of an anatomy, whether detected or given by the user."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...errors import FootfallError
from ...math import Array, Z, cross, length, path_length
from ..skeleton import Skeleton
from .branches import OFF_MIDDLE
from .feet import guess_foot
from .knees import guess_knees
from .model import Anatomy, Chain, Knee, Leg, Limb, Point, Side
from .validity import checked

_TIE_BREAK = 1e-3  # how much a leg's far end counts in the order of the legs, against its joints
_ABREAST = 0.01  # share of the distance from the first leg to the last; legs this near are a pair
_FLIPPED: dict[Knee, Knee] = {"forward": "backward", "backward": "forward", "out": "up", "up": "out"}


def in_order(skeleton: Skeleton, legs: Sequence[Leg], forward: Array) -> tuple[Leg, ...]:
    """Return the legs front to back, left before right, and named by place unless the user named them."""

    def place(leg: Leg) -> float:
        bones = [skeleton.index[name] for name in leg.bones]
        # Legs may fan out from one spot, so their far ends count too.
        return -float((skeleton.heads[bones].mean(0) + _TIE_BREAK * skeleton.tails[bones[-1]]) @ forward)

    sides = {side: sorted((leg for leg in legs if leg.side == side), key=place) for side in "LRC"}
    places = {side: [place(leg) for leg in row] for side, row in sides.items()}
    if len(places["L"]) == len(places["R"]):
        places["L"] = places["R"] = list(np.mean([places["L"], places["R"]], axis=0))
    elif places["L"]:  # a leg is missing, and rounding must not decide the order of a pair
        slack = _ABREAST * np.ptp(places["L"] + places["R"])
        places["R"] = [next((left for left in places["L"] if abs(left - own) < slack), own) for own in places["R"]]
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
    """Put picked bones in order, from hip to toe. Controls are left out, and a detached foot goes last."""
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
    """Return whether `foot` starts lower than the hip, and nearer to the end of the leg than to the hip."""
    ankle, hip = skeleton.heads[foot[0]], skeleton.heads[leg[0]]
    end = skeleton.heads[leg[-1]] if len(leg) > 1 else skeleton.tails[leg[0]]
    return bool(length(ankle - end) < length(ankle - hip) and ankle[2] < hip[2])


def side_of(skeleton: Skeleton, anatomy: Anatomy, bones: Chain) -> Side:
    """Return which side of the body a chain lies on."""
    numbers = [skeleton.index[name] for name in bones]
    joints = np.vstack([skeleton.heads[numbers], skeleton.tails[numbers[-1]]])
    left = (joints.mean(0) - skeleton.heads[skeleton.index[anatomy.body]]) @ cross(Z, np.array(anatomy.forward))
    return "C" if abs(left) <= OFF_MIDDLE * path_length(joints) else "L" if left > 0 else "R"


def with_forward(skeleton: Skeleton, anatomy: Anatomy, forward: Point) -> Anatomy:
    """Face another way. The legs' order follows, and so do the sides and knees that the turn changes."""
    turned = checked(skeleton, replace(_settled(anatomy, (), "forward", "across", "knee", "twin"), forward=forward))

    def side(limb: Leg | Limb) -> Side:
        before, after = (side_of(skeleton, each, limb.bones) for each in (anatomy, turned))
        return limb.side if before == after else after

    before, after = (
        guess_knees(skeleton, [leg.bones for leg in each.legs], each.forward) for each in (anatomy, turned)
    )
    legs = [
        replace(leg, side=side(leg), knee=leg.knee if old == new else new)
        for leg, old, new in zip(anatomy.legs, before, after, strict=True)
    ]
    return replace(
        turned,
        legs=in_order(skeleton, legs, np.array(turned.forward)),
        arms=tuple(replace(arm, side=side(arm)) for arm in anatomy.arms),
        wings=tuple(replace(wing, side=side(wing)) for wing in anatomy.wings),
    )


def without_bones(anatomy: Anatomy, bones: set[str]) -> Anatomy:
    """Take bones out of every part but the legs, the body and the root."""
    return replace(
        anatomy,
        spine=tuple(bone for bone in anatomy.spine if bone not in bones),
        neck=tuple(bone for bone in anatomy.neck if bone not in bones),
        head=None if anatomy.head in bones else anatomy.head,
        arms=tuple(arm for arm in anatomy.arms if bones.isdisjoint(arm.bones)),
        wings=tuple(wing for wing in anatomy.wings if bones.isdisjoint(wing.bones)),
        tails=tuple(tail for tail in anatomy.tails if bones.isdisjoint(tail)),
    )


def with_leg(skeleton: Skeleton, anatomy: Anatomy, bones: Chain) -> Anatomy:
    """Make these bones a leg. It replaces any leg, arm, wing or tail that used one of them."""
    forward, taken = np.array(anatomy.forward), set(bones)
    side = side_of(skeleton, anatomy, bones)
    replaced = [leg for leg in anatomy.legs if taken.intersection(leg.bones)]
    girdle = next((leg.girdle for leg in replaced if leg.girdle not in taken), None)
    legs = [leg for leg in anatomy.legs if leg not in replaced]
    knee = guess_knees(skeleton, [*(leg.bones for leg in legs), bones], forward)[-1]
    return replace(
        without_bones(_settled(anatomy, bones), taken),
        legs=in_order(skeleton, [*legs, Leg("", side, bones, girdle, guess_foot(skeleton, bones), knee)], forward),
    )


def with_lower_hip(skeleton: Skeleton, anatomy: Anatomy, name: str) -> Anatomy:
    """Return the anatomy with a leg's first bone as its girdle."""
    first, *bones = _leg_named(anatomy, name).bones
    anatomy = with_leg(skeleton, anatomy, tuple(bones or [first]))
    legs = (replace(leg, girdle=first) if list(leg.bones) == bones else leg for leg in anatomy.legs)
    return replace(anatomy, legs=tuple(legs))


def without_leg(skeleton: Skeleton, anatomy: Anatomy, name: str) -> Anatomy:
    gone = _leg_named(anatomy, name)
    legs = [leg for leg in anatomy.legs if leg is not gone]
    if not legs:
        raise FootfallError(f"'{name}' is the only leg. Add the correct leg first, then remove this one.")
    return replace(_settled(anatomy, gone.bones), legs=in_order(skeleton, legs, np.array(anatomy.forward)))


def with_flipped_knee(skeleton: Skeleton, anatomy: Anatomy, name: str) -> Anatomy:
    """Return the anatomy with a knee that pointed forward pointing backward, or out for up, and the other way round."""
    return with_knee(anatomy, name, _FLIPPED[_leg_named(anatomy, name).knee])


def with_knee(anatomy: Anatomy, name: str, knee: Knee) -> Anatomy:
    changed = _leg_named(anatomy, name)
    legs = tuple(replace(leg, knee=knee) if leg is changed else leg for leg in anatomy.legs)
    return replace(_settled(anatomy, changed.bones), legs=legs)


def _leg_named(anatomy: Anatomy, name: str) -> Leg:
    for leg in anatomy.legs:
        if leg.name == name:
            return leg
    raise FootfallError(f"There is no leg '{name}'. The legs are {', '.join(leg.name for leg in anatomy.legs)}.")


def _settled(anatomy: Anatomy, bones: Chain, *kinds: str) -> Anatomy:
    """Return the anatomy without its notes, and without the doubts about these bones or of these kinds."""
    unsettled = (
        doubt
        for doubt in anatomy.doubts
        if doubt.kind not in kinds and all(set(bones).isdisjoint(chain) for chain in doubt.chains)
    )
    return replace(anatomy, notes=(), doubts=tuple(unsettled))
