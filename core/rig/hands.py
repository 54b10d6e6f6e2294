"""How the hands relax, which riggers leave flat and straight."""

from __future__ import annotations

import numpy as np

from ..math import Array, cross, dot, length, reject, unit
from .posture import Posture

Finger = tuple[list[int], Array]  # its bones, and the turn of each joint per radian of curl

FINGER_BONES = 3  # any before these lie in the palm
# All tuned.
_THUMB_REACH = 0.85  # of the longest finger's; a tip that falls short of this is the thumb's
_WIDEST_HAND, _FLAT_HAND = 1.5, 2.5  # its variance across, against that along and that through
_ALIGNED, _CURLED = 0.85, 0.6  # cosines
_FIST_TILT, _THUMB_CURL = 0.6, 1.8


def palm_faces_forward(posture: Posture, hand: int, along: Array) -> bool:
    """Return whether the hand of an arm held out `along` stands on its edge, with one finger above another."""
    skeleton = posture.skeleton
    tips = posture.heads[[bone for bone in skeleton.family(hand)[1:] if not skeleton.children[bone]]]
    reaches = (tips - posture.heads[hand]) @ along
    tips = tips[reaches > _THUMB_REACH * reaches.max(initial=0)]
    points = tips if len(tips) >= 3 else posture.points_of([hand])
    if len(points) < 3:
        return False
    spreads, axes = np.linalg.eigh(np.cov(reject(points, along).T))
    slim = len(tips) >= 3 or spreads[2] < _WIDEST_HAND * np.var(points @ along)  # not a weapon
    return bool(slim and spreads[2] > _FLAT_HAND * spreads[1] and abs(axes[2, 2]) > _ALIGNED)


def straight_fingers(posture: Posture, hand: int, inward: Array) -> list[Finger]:
    """Return the fingers that curl toward `inward`, given in the posture, and the thumb that closes over them."""
    skeleton = posture.skeleton
    skinned = set(np.unique(skeleton.skin.bones[:, 0]).tolist())
    fingers = []
    for end in skeleton.family(hand):
        above = skeleton.ancestors(end)
        if end != hand and not skeleton.children[end]:
            chain = [bone for bone in (end, *above[: above.index(hand)]) if bone in skinned or not skinned]
            if len(chain) > 1 and not posture.posed[chain].any():
                fingers.append(chain[:FINGER_BONES][::-1])
    if len(fingers) < 3:
        return []
    ways = unit(np.array([posture.heads[finger[-1]] - posture.heads[finger[0]] for finger in fingers]))
    knuckles = posture.heads[[finger[0] for finger in fingers]]
    thumb = int(length(knuckles - posture.heads[hand]).argmin())
    others = np.arange(len(fingers)) != thumb
    way = unit(ways[others].mean(0))
    middles = np.array([posture.heads[finger].mean(0) for finger in fingers])[others]
    across = np.linalg.svd(reject(middles - middles.mean(0), way))[2][0]
    onward = unit(knuckles[others].mean(0) - posture.heads[hand])
    # Fingers that were modelled a little bent show the palm's side.
    closing = dot(cross(across, way), inward if dot(way, onward) > _ALIGNED else unit(reject(-onward, way)))
    if abs(closing) < 0.5 or dot(way, onward) < _CURLED:
        return []  # the palm's side is unclear, or the fingers are curled already
    curling = across * np.sign(closing)
    fist = unit(way + _FIST_TILT * cross(curling, way))
    turns = [curling if other else _THUMB_CURL / len(fingers[thumb]) * cross(ways[thumb], fist) for other in others]
    return list(zip(fingers, turns, strict=True))
