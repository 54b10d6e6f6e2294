"""How each arm comes down from the rest pose to hang clear of the torso and the floor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..math import DEGREE, Array, X, Y, Z, axis_angle, length, path_length, reject, rotation_between, smoothstep, unit
from ..math.vectors import far_end
from .anatomy.model import Anatomy, Limb
from .hands import Finger, held_skin, palm_faces_forward, straight_fingers
from .leg_model import LegModel
from .posture import Posture

# All tuned.
_PALM_TURN = 80 * DEGREE  # from facing forward to facing the thigh; the upper arm takes a third
_CARRIED = 0.4  # an arm is carried in front if the forward part of its direction is over this
_HELD_OUT = 0.5  # an arm is in a T-pose if the vertical part of its direction is under this
_PROP = 0.9  # arm lengths; skin that reaches farther from the wrist is a prop, not a hand
_UPRIGHT_PROP = 0.9  # a prop is upright if the vertical part of its direction is over this
_STAFF_OUT = 0.3  # the forearm that carries such a prop points outward by this much for each unit ahead
_FAR_END = 0.8  # skin beyond this share of its reach stands in for a hand that has no bone
_HAND_HEIGHT = 0.35  # hip heights; the lowest that a hand hangs
_STEEPEST_COSINE = 0.2  # limits the bend or the spread that keeps a long arm off the floor
_BARE_RADIUS = 0.06  # arm lengths; the radius that is assumed for an arm with no skin
_BARE_HIPS = 1.7  # a body is taken to be at least this many times as wide as its hip joints
_BESIDE = (0.45, 1.2)  # arm lengths below the shoulder, between which the body can be in the way
_AHEAD = 0.35  # arm lengths before and behind the shoulder, within which it can
_STOUT_RADII = (0.08, 0.25)  # arm lengths; over this range of radii an arm goes from slim to stout
_SLIM_SPREAD = 7 * DEGREE  # the least angle from the vertical at which a slim arm hangs
_STOUT_SPREAD = 17 * DEGREE  # the same for a stout arm
_SPREAD_MARGIN = 2 * DEGREE  # added to the angle at which the arm just clears the body
_SIDEWAYS = 0.8  # a pincer is laid out if the sideways part of its direction is over this
_PINCER_UPPER = (0.55, 0.8, 0.2)  # forward, outward and up: where a pincer's upper arm points
_PINCER_FORE = (1.0, -0.1, 0.1)  # the same for its forearm
_MOST_SPREAD = 55 * DEGREE  # a straight arm hangs no farther out, however wide the body is
_ELBOW_SPREADS = np.arange(0, 61, 2) * DEGREE  # that are tried for an upper arm
_FOREARM_SHARE = 0.45  # of the upper arm's spread, that the forearm hangs out by
_MOST_FOREARM = 35 * DEGREE  # a forearm hangs no farther out, however wide the body is
_PRESSED = 0.3  # share of its radius by which an arm may rest against the body
_ROLLED_IN = 2.5  # an upper arm turns in by this times the angle that its forearm hangs below its line
_MOST_ROLLED = 30 * DEGREE  # the limit of that, beyond which a shoulder's skin would pinch


@dataclass(frozen=True, eq=False)
class Arm:
    shoulder: int
    elbow: int | None
    hand: int
    side: int
    direction: Array  # (3,) from the shoulder to its far end, in the posture
    hang: Array  # (3, 3) brings the upper arm down
    straighten: Array  # (3, 3) brings the forearm down under it
    hangs: bool  # False for an arm that is carried in front, like a raptor's
    laden: bool = False  # its hand holds something big
    own_bend: float = 0.0  # radians at the elbow that `straighten` leaves, in an arm that the user posed
    spread: float = 0.0  # radians of the forearm from the vertical
    least_bend: float = 0.0  # radians at the elbow, to keep a long arm off the floor
    fingers: list[Finger] = field(default_factory=list)
    give: float = 0.0  # how far it may press into the body, as a stout arm does
    elbow_spread: float = 0.0  # radians of the upper arm from the vertical


def measure_arm(posture: Posture, anatomy: Anatomy, legs: Sequence[LegModel], limb: Limb) -> Arm:
    hips, tiny = np.array([leg.hip for leg in legs]), 1e-6 * legs[0].length
    bones = [posture.skeleton.index[name] for name in limb.bones]
    joints, skin = posture.heads[bones], posture.points_of(bones[:1])
    side = 1 if joints[0, 1] + skin[:, 1].mean() > 2 * hips[:, 1].mean() else -1
    if len(bones) < 3:
        joints = np.vstack([joints, far_end(posture.points_of(bones[-1:]), joints[-1], _FAR_END)])
    elbow = int(length(joints[1:-1] - (joints[0] + joints[-1]) / 2).argmin()) + 1 if len(joints) > 2 else None
    upper, fore = joints[elbow or -1] - joints[0], joints[-1] - joints[elbow or 0]
    whole = unit(joints[-1] - joints[0])
    hangs = not whole[0] > max(_CARRIED, abs(whole[1]))
    named = bones[0], elbow and bones[elbow], bones[-1], side, whole
    held = held_skin(posture, bones[-1]) - posture.heads[bones[-1]]
    laden = len(bones) > 2 and bool(length(held).max(initial=0) > _PROP * path_length(joints))
    staff = laden and abs(unit(held[length(held).argmax()])[2]) > _UPRIGHT_PROP
    if staff and abs(whole[2]) > _HELD_OUT:
        hangs = False  # a staff or a spear that is held already
    if hangs and not posture.posed[bones[0]] and len(legs) > 4 and joints[0, 2] < hips[:, 2].max() + legs[0].length / 2:
        return _pincer(named, upper, fore) if abs(whole[1]) > _SIDEWAYS else Arm(*named, np.eye(3), np.eye(3), False)
    if not hangs or posture.posed[bones[0]] or length(upper) < tiny:
        hangs, bend = hangs and whole[2] < -_HELD_OUT, float(np.arccos(np.clip(unit(upper) @ unit(fore), -1, 1)))
        return Arm(*named, np.eye(3), np.eye(3), hangs, laden, own_bend=bend * hangs)

    give = _PRESSED * _radius(posture, bones, joints)
    spreads, least_bend = _clear_spreads(posture, anatomy, legs, bones, joints, elbow, side), 0.0
    tip = max(float(((skin - joints[elbow or 0]) @ unit(fore)).max()), tiny)
    room = joints[0, 2] - _HAND_HEIGHT * hips[:, 2].mean()
    if elbow is None:
        spreads = np.maximum(spreads, np.arccos(np.clip(room / tip, _STEEPEST_COSINE, 1)))
    else:
        room -= length(upper) * np.cos(spreads[0])
        least_bend = float(np.arccos(np.clip(room / np.cos(spreads[1]) / tip, _STEEPEST_COSINE, 1)))
    out, down = axis_angle(X, side * spreads) @ -Z
    hang = rotation_between(upper, out)
    if staff:  # it would lie across the body, so the forearm stays level and only comes round to the front
        return Arm(*named, hang, rotation_between(fore * (1, 1, 0), X + side * _STAFF_OUT * Y), False, laden)
    straighten = rotation_between(hang @ fore, down) @ hang
    if abs(whole[2]) < _HELD_OUT and elbow is not None and palm_faces_forward(posture, bones[-1], unit(fore)):
        hang = axis_angle(out, side * _PALM_TURN / 3) @ hang
        straighten = axis_angle(down, side * _PALM_TURN) @ straighten
    fingers = straight_fingers(posture, bones[-1], straighten.T @ (-side * Y))
    rolled = side * min(_ROLLED_IN * (spreads[0] - spreads[1]), _MOST_ROLLED) * (not laden)
    hang, straighten = axis_angle(out, rolled) @ hang, axis_angle(down, rolled) @ straighten
    return Arm(
        *named, hang, straighten, hangs, laden, 0.0, float(spreads[1]), least_bend, fingers, give, float(spreads[0])
    )


def _pincer(named: tuple[int, int | None, int, int, Array], upper: Array, fore: Array) -> Arm:
    """Return the arm of a sprawling creature, which has no room to hang it, held out in front."""
    side = (1, named[3], 1)
    hang = rotation_between(upper, np.multiply(_PINCER_UPPER, side))
    return Arm(*named, hang, rotation_between(hang @ fore, np.multiply(_PINCER_FORE, side)) @ hang, hangs=False)


def _radius(posture: Posture, bones: list[int], joints: Array) -> float:
    """Return the radius of the forearm."""
    own = posture.skin_of(bones[len(bones) // 2 :][:-1] or bones) - joints[-1]
    way = unit(joints[-1] - joints[-2])
    return float(np.median(length(reject(own, way)))) if len(own) else _BARE_RADIUS * path_length(joints)


def _clear_spreads(
    posture: Posture,
    anatomy: Anatomy,
    legs: Sequence[LegModel],
    bones: list[int],
    joints: Array,
    elbow: int | None,
    side: int,
) -> Array:
    """Return the angles from the vertical (2,) at which the upper arm and the forearm pass the torso and the hips.

    The elbow goes out as far as it must for the forearm to hang from it, since a straight arm held out looks stiff.
    """
    index, reach, radius = posture.skeleton.index, path_length(joints), _radius(posture, bones, joints)
    limbs = [index[limb.bones[0]] for limb in anatomy.arms + anatomy.wings if limb.bones]
    trunk = [index[name] for name in (anatomy.body, *anatomy.spine)]
    trunk += [bone for leg in legs for bone in leg.bones[:2] if bone not in limbs]
    body = np.vstack([posture.skin_of(trunk), *(leg.hip * (1, _BARE_HIPS, 1) for leg in legs)]) - joints[0]
    below = -body[:, 2] / reach
    beside = body[(below > _BESIDE[0]) & (below < _BESIDE[1]) & (np.abs(body[:, 0]) < _AHEAD * reach)]
    outline = beside @ (0, side * 1j, -1)  # seen from the front, so that its angle is a spread
    least = np.interp(smoothstep(radius / reach, *_STOUT_RADII), (0, 1), (_SLIM_SPREAD, _STOUT_SPREAD))
    uppers = np.maximum(_ELBOW_SPREADS, least)
    ways = outline - (length(joints[elbow or 0] - joints[0]) * np.exp(1j * uppers))[:, None]
    past = np.angle(ways) + np.arctan2((1 - _PRESSED) * radius, np.abs(ways))
    needed = past.max(1, where=ways.real > 0, initial=0) + _SPREAD_MARGIN
    if elbow is None:
        return np.full(2, np.clip(needed[0], _SLIM_SPREAD, _MOST_SPREAD))
    best = int(np.maximum(needed - _FOREARM_SHARE * uppers, 0).argmin())
    return np.array([uppers[best], np.clip(needed[best], _FOREARM_SHARE * uppers[best], _MOST_FOREARM)])
