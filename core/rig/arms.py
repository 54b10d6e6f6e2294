"""How each arm comes down from the rest pose to hang clear of the torso and the floor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..math import DEGREE, Array, X, Y, Z, axis_angle, length, path_length, rotation_between, smoothstep, unit
from ..math.vectors import far_end
from .anatomy.model import Anatomy, Limb
from .hands import Finger, palm_faces_forward, straight_fingers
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
_HAND_HEIGHT = 0.45  # hip heights; the lowest that a hand hangs
_STEEPEST_COSINE = 0.2  # limits the bend or the spread that keeps a long arm off the floor
_BARE_RADIUS = 0.06  # arm lengths; the radius that is assumed for an arm with no skin
_BARE_HIPS = 1.7  # a body is taken to be at least this many times as wide as its hip joints
_BESIDE = (0.45, 1.2)  # arm lengths below the shoulder, between which the body can be in the way
_STOUT_RADII = (0.08, 0.25)  # arm lengths; over this range of radii an arm goes from slim to stout
_SLIM_SPREAD = 7 * DEGREE  # the least angle from the vertical at which a slim arm hangs
_STOUT_SPREAD = 17 * DEGREE  # the same for a stout arm
_SPREAD_MARGIN = 2 * DEGREE  # added to the angle at which the arm just clears the body
_SIDEWAYS = 0.8  # a pincer is laid out if the sideways part of its direction is over this
_PINCER_UPPER = (0.55, 0.8, 0.2)  # forward, outward and up: where a pincer's upper arm points
_PINCER_FORE = (1.0, -0.1, 0.1)  # the same for its forearm
_MOST_SPREAD = 55 * DEGREE  # an arm hangs no farther out, however wide the body is


@dataclass(frozen=True, eq=False)
class Arm:
    shoulder: int
    elbow: int | None
    hand: int
    side: int
    direction: Array  # (3,) from the shoulder to its far end, in the posture
    hang: Array  # (3, 3) brings the upper arm down
    straighten: Array  # (3, 3) brings the forearm in line with it
    hangs: bool  # False for an arm that is carried in front, like a raptor's
    laden: bool = False  # its hand holds something big
    own_bend: float = 0.0  # radians at the elbow that `straighten` leaves, in an arm that the user posed
    spread: float = 0.0  # radians from the vertical
    least_bend: float = 0.0  # radians at the elbow, to keep a long arm off the floor
    fingers: list[Finger] = field(default_factory=list)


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
    held = posture.skin_of(posture.skeleton.family(bones[-1])) - posture.heads[bones[-1]]
    laden = len(bones) > 2 and bool(length(held).max(initial=0) > _PROP * path_length(joints))
    staff = laden and abs(unit(held[length(held).argmax()])[2]) > _UPRIGHT_PROP
    if staff and abs(whole[2]) > _HELD_OUT:
        hangs = False  # a staff or a spear that is held already
    if hangs and not posture.posed[bones[0]] and len(legs) > 4 and joints[0, 2] < hips[:, 2].max() + legs[0].length / 2:
        return _pincer(named, upper, fore) if abs(whole[1]) > _SIDEWAYS else Arm(*named, np.eye(3), np.eye(3), False)
    if not hangs or posture.posed[bones[0]] or length(upper) < tiny:
        hangs, bend = hangs and whole[2] < -_HELD_OUT, float(np.arccos(np.clip(unit(upper) @ unit(fore), -1, 1)))
        return Arm(*named, np.eye(3), np.eye(3), hangs, laden, own_bend=bend * hangs)

    spread, least_bend = _clear_spread(posture, anatomy, legs, bones, joints, side), 0.0
    tip = max(float(((skin - joints[elbow or 0]) @ unit(fore)).max()), tiny)
    room = joints[0, 2] - _HAND_HEIGHT * hips[:, 2].mean()
    if elbow is None:
        spread = max(spread, float(np.arccos(np.clip(room / tip, _STEEPEST_COSINE, 1))))
    else:
        least_bend = float(np.arccos(np.clip((room / np.cos(spread) - length(upper)) / tip, _STEEPEST_COSINE, 1)))
    down = axis_angle(X, side * spread) @ -Z
    hang = rotation_between(upper, down)
    if staff:  # it would lie across the body, so the forearm stays level and only comes round to the front
        return Arm(*named, hang, rotation_between(fore * (1, 1, 0), X + side * _STAFF_OUT * Y), False, laden)
    straighten = rotation_between(hang @ fore, down) @ hang
    if abs(whole[2]) < _HELD_OUT and elbow is not None and palm_faces_forward(posture, bones[-1], unit(fore)):
        hang = axis_angle(down, side * _PALM_TURN / 3) @ hang
        straighten = axis_angle(down, side * _PALM_TURN) @ straighten
    fingers = straight_fingers(posture, bones[-1], straighten.T @ (-side * Y))
    return Arm(*named, hang, straighten, hangs, laden, 0.0, spread, least_bend, fingers)


def _pincer(named: tuple[int, int | None, int, int, Array], upper: Array, fore: Array) -> Arm:
    """Return the arm of a sprawling creature, which has no room to hang it, held out in front."""
    side = (1, named[3], 1)
    hang = rotation_between(upper, np.multiply(_PINCER_UPPER, side))
    return Arm(*named, hang, rotation_between(hang @ fore, np.multiply(_PINCER_FORE, side)) @ hang, hangs=False)


def _clear_spread(
    posture: Posture, anatomy: Anatomy, legs: Sequence[LegModel], bones: list[int], joints: Array, side: int
) -> float:
    """Return the least angle from the vertical at which the arm passes the torso and the hips."""
    index, reach = posture.skeleton.index, path_length(joints)
    own = posture.skin_of(bones[len(bones) // 2 :][:-1] or bones) - joints[-1]
    way = unit(joints[-1] - joints[-2])
    radius = float(np.median(length(own - np.outer(own @ way, way)))) if len(own) else _BARE_RADIUS * reach
    limbs = [index[limb.bones[0]] for limb in anatomy.arms + anatomy.wings if limb.bones]
    trunk = [index[name] for name in (anatomy.body, *anatomy.spine)]
    trunk += [bone for leg in legs for bone in leg.bones[:2] if bone not in limbs]
    body = np.vstack([posture.skin_of(trunk), *(leg.hip * (1, _BARE_HIPS, 1) for leg in legs)]) - joints[0]
    below = -body[:, 2] / reach
    beside = body[(below > _BESIDE[0]) & (below < _BESIDE[1]) & (np.abs(body[:, 0]) < reach / 2)]
    needed = np.arctan2(side * beside[:, 1], -beside[:, 2]) + np.arctan2(radius, length(beside[:, 1:]))
    least = np.interp(smoothstep(radius / reach, *_STOUT_RADII), (0, 1), (_SLIM_SPREAD, _STOUT_SPREAD))
    return float(np.clip(needed.max(initial=0) + _SPREAD_MARGIN, least, _MOST_SPREAD))
