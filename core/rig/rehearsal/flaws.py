"""What is plain to see in a wrong reading once it stands and strides, and the readings that might mend each flaw."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...math import Array, Z, cross, length
from ..anatomy.corrections import with_forward
from ..anatomy.doubts import with_correction
from ..anatomy.model import Anatomy, Doubt
from ..anatomy.tree import LEAST_WEIGHT
from ..anatomy.validity import parts_of
from ..character import Character
from .stride import Stride

# All tuned. Lengths are in leg lengths.
_LOWER_LEG = 0.55  # share of the hip's height; skin and joints that are lower belong to the lower leg
_BESIDE = 0.06  # skin that is this near to a leg's at rest is joined to it
_ON_LEG = 0.25  # a bone that starts this near to a leg's joint is part of that leg
_BETWEEN = 1.5  # one that is less than this many times as far from a second leg is part of neither
_TORN = 0.12  # joined skin that parts by more in a stride is seen to stay behind
_MOST_POINTS = 200  # of one part's skin, that are compared with another's
_SHORT = 0.15  # a leg that falls this short of the floor never lands
_SAME_PLACE = 0.04  # two legs whose hips and feet are this near pass through each other
_ONE_JOINT = 0.01  # two hips that are this near are one joint, in the middle of the pelvis
_IN_FILE = 3.0  # a left foot that is this many times as far ahead of its twin as beside it walks through it
_TWINS = 0.15  # share by which a left leg and a right one may differ in length and still be twins
# How bad each kind of flaw is.
_BAD = {"left behind": 3.0, "never lands": 2.0, "through": 2.0, "knee": 1.0}


@dataclass(frozen=True)
class Flaw:
    weight: float
    doubt: Doubt  # says what is wrong, and offers the likeliest correction
    others: tuple[Anatomy, ...] = ()  # further readings that are worth trying

    def readings(self, character: Character) -> list[Anatomy]:
        return [with_correction(character.skeleton, character.anatomy, self.doubt), *self.others]


def flaws_of(character: Character) -> list[Flaw]:
    """Return the flaws, the worst first."""
    found = [*_left_behind(Stride(character)), *_never_landing(character), *_colliding(character), *_unlike(character)]
    return sorted(found, key=lambda flaw: -flaw.weight)


def _left_behind(stride: Stride) -> Iterator[Flaw]:
    """Find low skin that is joined to a leg and does not go with it, or that is stretched between the two."""
    character = stride.character
    skeleton, heads, points = character.skeleton, character.posture.heads, character.posture.points
    skin, known = skeleton.skin, [skeleton.index[name] for name, _ in parts_of(character.anatomy)]
    held = {-1, *known, *skeleton.above(known)}
    low = _LOWER_LEG * character.hips[:, 2].max()
    for top in np.flatnonzero((stride.legs < 0) & (heads[:, 2] < low)).tolist():
        family = [bone for bone in skeleton.family(top) if skeleton.weights[bone] >= LEAST_WEIGHT]
        if top in held or skeleton.parents[top] not in held or not family:
            continue
        gaps = [length(_joints(character, place)[1:] - heads[family[0]]) for place in range(len(character.legs))]
        nearest = np.array([gap.min() for gap in gaps])
        place = int(nearest.argmin())
        leg = character.legs[place]
        if nearest[place] > _ON_LEG * leg.length or (nearest < _BETWEEN * nearest[place]).sum() > 1:
            continue
        own = _few(points[(np.isin(skin.bones, family) & (skin.weights > 0)).any(1)])
        limb = _few(points[(stride.legs[skin.bones[:, 0]] == place) & (points[:, 2] < low)])
        limb = np.vstack([limb, _joints(character, place)[-2:]])
        joined = limb[length(own[:, None] - limb).min(0) < _BESIDE * leg.length]
        parting = length(stride.carried(np.array(leg.bones[-1]), joined) - joined).max(initial=0)
        if parting > _TORN * leg.length:
            kept = leg.bones[: int(gaps[place].argmin()) + 1]
            chain = tuple(skeleton.names[bone] for bone in (*kept, *_main_line(character, family)))
            said = f"The skin of '{skeleton.names[family[0]]}' stays behind when leg {leg.name} steps."
            yield Flaw(_BAD["left behind"], Doubt("foot", said, "Join to Leg", (chain,)))


def _joints(character: Character, place: int) -> Array:
    leg = character.legs[place]
    return np.vstack([character.posture.heads[leg.bones], leg.sole.middle])


def _few(points: Array) -> Array:
    return points[:: len(points) // _MOST_POINTS + 1]


def _main_line(character: Character, family: list[int]) -> list[int]:
    """Return the bones from the first of a family to the one that has most skin."""
    skeleton = character.skeleton
    last = max(family, key=lambda bone: (len(skeleton.children[bone]) != 1, skeleton.weights[bone]))
    return [bone for bone in (*skeleton.ancestors(last)[::-1], last) if bone in family]


def _never_landing(character: Character) -> Iterator[Flaw]:
    """Find legs that cannot reach the floor even if the body comes down as far as the others let it."""
    folded = character.hips[:, 2] - character.min_reach * ~character.sprawled - character.ankles[:, 2]
    give = max(min(float(folded.min()), character.belly), 0)
    short = (character.hips[:, 2] - give - character.sole_reach) / character.leg_lengths > _SHORT
    if short.any() and not short.all():
        legs = [leg for leg, hangs in zip(character.anatomy.legs, short, strict=True) if hangs]
        said = f"Too short to reach the floor: {', '.join(f'leg {leg.name}' for leg in legs)}."
        chains = tuple(leg.bones for leg in legs)
        yield Flaw(_BAD["never lands"], Doubt("spare", said, "Remove Legs" if legs[1:] else "Remove Leg", chains))


def _colliding(character: Character) -> Iterator[Flaw]:
    """Find legs that are copies of each other, and twins that share a hip or stand one behind the other."""
    skeleton, anatomy, size = character.skeleton, character.anatomy, character.leg_length
    feet = np.array([leg.joints[-1] for leg in character.legs])
    apart = np.maximum(length(character.hips[:, None] - character.hips), length(feet[:, None] - feet))
    for pair in np.argwhere(np.triu(apart < _SAME_PLACE * size, 1)).tolist():
        spare, real = sorted(pair, key=lambda place: skeleton.weights[character.legs[place].bones].sum())
        said = f"Legs {anatomy.legs[spare].name} and {anatomy.legs[real].name} pass through each other."
        yield Flaw(_BAD["through"], Doubt("spare", said, "Remove Leg", (anatomy.legs[spare].bones,)))
    for row in character.backbone.rows:
        twins = [anatomy.legs[place] for place in row]
        hangs = all(leg.knee != "up" and len(leg.bones) > 2 for leg in twins)
        if len(row) == 2 and hangs and length(np.diff(character.hips[row], axis=0))[0] < _ONE_JOINT * size:
            said = f"Legs {twins[0].name} and {twins[1].name} swing from one spot, so they pass through each other."
            yield Flaw(_BAD["through"], Doubt("hip", said, "Start Legs Lower", tuple(leg.bones for leg in twins)))
    if len(character.legs) == 2:
        ahead, beside, _ = np.abs(character.hips[0] - character.hips[1])
        if ahead > _IN_FILE * beside + _SAME_PLACE * size:
            aside = cross(Z, np.array(anatomy.forward)) + 0.0
            turned = tuple(with_forward(skeleton, anatomy, tuple(way * aside + 0.0)) for way in (1, -1))
            said = "One leg is behind the other, so the feet pass through each other."
            yield Flaw(_BAD["through"], Doubt("across", said, "Turn Forward"), turned)


def _unlike(character: Character) -> Iterator[Flaw]:
    """Find twins whose knees point different ways."""
    anatomy = character.anatomy
    for row in character.backbone.rows:
        first, second = (anatomy.legs[place] for place in (row[0], row[-1]))
        sizes = character.leg_lengths[row]
        if first.knee != second.knee and len(first.bones) == len(second.bones) and np.ptp(sizes) < _TWINS * sizes.max():
            # The likelier of the two is the one that such a leg has in nature.
            usual = "up" if len(anatomy.legs) > 4 else "backward" if len(anatomy.legs) == 4 and 0 in row else "forward"
            model, odd = sorted((first, second), key=lambda leg: (leg.knee != usual, leg.knee == "out"))
            said = f"The knee of leg {odd.name} points {odd.knee}, but that of its twin points {model.knee}."
            yield Flaw(_BAD["knee"], Doubt("twin", said, "Match Knees", (odd.bones, model.bones)))
