"""How the hands relax, which riggers leave flat and straight."""

from __future__ import annotations

import numpy as np

from ..math import Array, cross, dot, length, reject, unit
from .anatomy.names import hints
from .posture import Posture

Finger = tuple[list[int], Array]  # its bones, and the turn of each joint per radian of curl

FINGER_BONES = 3  # a finger is the last so many bones of its chain; any before these lie in the palm
# All tuned.
_THUMB_REACH = 0.85  # share of the longest finger's reach; a tip that falls short of this is the thumb's
_LONGEST_FINGER = 1.5  # times the fingers' median reach; a chain that reaches farther is a prop
_WIDEST_HAND = 1.5  # a hand's variance across is under this times its variance along; more is a weapon
_FLAT_HAND = 2.5  # a flat hand's variance across is over this times its variance through the palm
_FLAT_MITTEN = 1.5  # the same for the fingers of a mitten, which are thicker
_ALIGNED = 0.85  # a cosine; two directions that are nearer than this count as the same
_CURLED = 0.6  # cosine between the fingers and the palm; below it the fingers are curled already
_FIST_TILT = 0.6  # tangent of the angle from the straight fingers to where the thumb closes over them
_THUMB_CURL = 1.8  # how far the whole thumb turns toward that for each radian of the fingers' curl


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


def held_skin(posture: Posture, hand: int) -> Array:
    """Return the skin of a hand and of what it holds, but not of its fingers, which are no prop however long."""
    fingers = _fingers(posture, hand)
    reaches = [length(posture.points_of(finger[:1]) - posture.heads[hand]).max() for finger in fingers]
    longest = _LONGEST_FINGER * np.median(reaches) if len(fingers) >= 3 else 0
    apart = {bone for finger, reach in zip(fingers, reaches, strict=True) if reach < longest for bone in finger}
    return posture.skin_of([bone for bone in posture.skeleton.family(hand) if bone not in apart])


def _fingers(posture: Posture, hand: int) -> list[list[int]]:
    """Return the chains that hang from a hand and have two bones or more, or are named as fingers."""
    skeleton = posture.skeleton
    skinned = set(np.unique(skeleton.skin.bones[:, 0]).tolist())
    fingers = []
    for end in skeleton.family(hand):
        above = skeleton.ancestors(end)
        if end != hand and not skeleton.children[end]:
            chain = [bone for bone in (end, *above[: above.index(hand)]) if bone in skinned or not skinned]
            if len(chain) > 1 or (chain and hints(skeleton.names[chain[0]], "finger")):
                fingers.append(chain[:FINGER_BONES][::-1])
    return fingers


def _mitten(posture: Posture, hand: int, chains: list[list[int]], inward: Array) -> list[Finger]:
    """Return the one chain that bends all the fingers together, if it is flat and its palm faces `inward`."""
    for chain in chains:
        skin = posture.skin_of(chain) - posture.heads[hand]
        if len(skin) > 3 and any(hints(posture.skeleton.names[bone], "finger") for bone in chain):
            way = unit(skin.mean(0))
            spreads, axes = np.linalg.eigh(np.cov(reject(skin, way).T))
            closing = dot(cross(axes[:, 2], way), inward)
            if spreads[2] > _FLAT_MITTEN * spreads[1] and abs(closing) > 0.5:
                return [(chain, axes[:, 2] * np.sign(closing))]
    return []


def straight_fingers(posture: Posture, hand: int, inward: Array) -> list[Finger]:
    """Return the fingers that curl toward `inward`, given in the posture, and the thumb that closes over them."""
    fingers = [finger for finger in _fingers(posture, hand) if not posture.posed[finger].any()]
    if sum(len(finger) > 1 for finger in fingers) < 3:
        return _mitten(posture, hand, fingers, inward)
    fingers = [finger for finger in fingers if len(finger) > 1]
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
