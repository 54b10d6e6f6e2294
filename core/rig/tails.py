"""How each tail is built, and how it hangs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, TINY, Array, dot, length, reject, smoothstep, unit
from .posture import Posture

# All tuned.
_STRAIGHT_BACK = 0.96  # a tail that the rigger laid out straight points backward with at least this cosine
_CROOKEDEST = 0.08  # tail lengths; no joint of such a tail is farther from its line
_ROOT = 0.3  # tail lengths; skin that is nearer to the base has the rump's girth, not the tail's
_GIRTH_PERCENTILE = 80  # of the skin's distances from the tail's line, so that stray vertices do not count
_BUSHY = 0.135  # tail lengths; the girth from which a tail is bushy
_THIN = 0.1  # tail lengths; the girth up to which it is thin
_THIN_DROOP = 88 * DEGREE  # how far a thin tail hangs at its tip
_BUSHY_DROOP = 42 * DEGREE  # the deepest droop of a bushy tail, which follows a sine along its length
_BUSHY_CURVE = 3.1  # radians of that sine from base to tip, so that the tip turns up again
_BUSHY_EARLY = 0.8  # a power; below 1 it brings the deepest droop nearer to the base
_NEAR_BASE = (0.1, 0.35)  # tail lengths, between which its girth is that of its base
_NEAR_TIP = (0.55, 0.85)  # the same for its far end
_MASSIVE_LENGTH = 0.95  # times its base's height; a massive tail is at least this long
_MASSIVE_GIRTH = 0.06  # and this thick at its base
_TAPER = 1.4  # times the girth of its far end, that such a base has
_DEEPEST = 0.7  # share of its base's height that a straight tail may hang down
_CURVED = 1.15  # the bones of a curved tail may droop this many times as far as a straight one's
_REVERSED = 0.02  # bone lengths; a bone whose tail is this near to its parent points at the body


@dataclass(frozen=True, eq=False)
class Tail:
    bones: list[int]  # from base to tip
    along: Array  # (bones,) up to 1 at the tip
    reach: Array  # (3,) from its base to its farthest skin
    droop: Array  # (bones,) radians from the posture
    reversed: list[bool]  # the bone points at the body, so it bends at its tail
    massive: bool = False  # as thick as the rump where it starts, like a dinosaur's, and so held out and stiff
    under_way: bool = False  # the posture has it as it is carried in a walk, so walking does not raise it
    laid_out: bool = False  # it was modelled as a straight rod


def measure_tail(posture: Posture, parents: list[int], names: Sequence[str], may_hang: bool) -> Tail:
    bones = [posture.skeleton.index[name] for name in names]
    skin = posture.points_of(bones) - posture.heads[bones[0]]
    reach, along = skin[length(skin).argmax()], np.arange(1, len(bones) + 1) / len(bones)
    massive = _is_massive(skin, reach, float(posture.heads[bones[0], 2]))
    laid_out = _is_laid_out(posture, bones, reach)
    droop = _droop(posture, bones, skin, reach, along) if laid_out and may_hang and not massive else 0 * along
    flipped = [parents[bone] >= 0 and _points_at(posture, bone, parents[bone]) for bone in bones]
    return Tail(bones, along, reach, droop, flipped, massive, laid_out=laid_out)


def _is_massive(skin: Array, reach: Array, height: float) -> bool:
    """Return whether a tail is long, and tapers from a thick base. A bushy one is thickest farther along."""
    size = float(length(reach))
    places, girths = dot(skin, reach) / max(size**2, TINY), length(reject(skin, unit(reach)))
    near, far = (girths[(places > start) & (places < end)] for start, end in (_NEAR_BASE, _NEAR_TIP))
    if size < _MASSIVE_LENGTH * height or not (len(near) and len(far)):
        return False
    base = float(np.median(near))
    return base > _MASSIVE_GIRTH * height and base > _TAPER * float(np.median(far))


def _points_at(posture: Posture, bone: int, parent: int) -> bool:
    gap = length(posture.tails[bone] - np.array([posture.heads[parent], posture.tails[parent]])).min()
    return bool(gap <= _REVERSED * length(posture.tails[bone] - posture.heads[bone]))


def _is_laid_out(posture: Posture, bones: list[int], reach: Array) -> bool:
    way, joints = unit(reach), posture.heads[bones] - posture.heads[bones[0]]
    straight = way[0] < -_STRAIGHT_BACK and length(reject(joints, way)).max() < _CROOKEDEST * length(reach)
    return bool(len(bones) > 1 and straight and not posture.posed[bones].any())


def _droop(posture: Posture, bones: list[int], skin: Array, reach: Array, along: Array) -> Array:
    """Return the droop for a tail that was modelled straight. A thin one hangs and a bushy one sags."""
    way, size = unit(reach), float(length(reach))
    girth = float(np.percentile(length(reject(skin, way))[dot(skin, way) > _ROOT * size], _GIRTH_PERCENTILE)) / size
    thin = float(smoothstep(girth, _BUSHY, _THIN))
    room = max(np.arcsin(np.clip(_DEEPEST * posture.heads[bones[0], 2] / size, 0, 1)) + np.arcsin(way[2]), 0)
    droop = thin * _THIN_DROOP * along + (1 - thin) * _BUSHY_DROOP * np.sin(_BUSHY_CURVE * along**_BUSHY_EARLY)
    return np.minimum(droop, _CURVED * room)
