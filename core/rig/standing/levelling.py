"""Lay soles flat that the rest pose holds tilted: on tiptoe, on a spur, or on the edges of spread legs."""

from __future__ import annotations

import numpy as np

from ...math import DEGREE, Array, X, Y, Z, axis_angle, length, outermost, rotation_between, sphere_directions, unit
from ..anatomy.feet import is_laid_out
from ..anatomy.model import Anatomy, Leg
from ..anatomy.squaring import Reposing
from ..posture import Posture

# All tuned.
_PITCHES = np.arange(-75, 76) * DEGREE  # the pitches that are tried to lay a foot flat
_HOOF_PITCH = 25 * DEGREE  # a foot that may be a hoof or a paw is tipped no more, or it would lie on its pastern
_ON_FLOOR = 0.02  # foot sizes; skin that is this near to the lowest point touches the floor
_SPREAD = 12 * DEGREE  # a leg that leans out by more than this may have tilted its sole with it
_TILTED = 0.3  # a foot is tilted if less than this share of its length touches the floor
_WHOLE_SOLE = 0.55  # it is laid flat only if more than this share then touches
_WIDER = 2.0  # a foot is rolled flat only if that makes the patch that touches this many times as wide
_PLATE = 0.6  # a foot stands on its edge if it is thinner along the leg than this share of its height
_HULL = sphere_directions(300)  # the outermost vertex in each direction stands for the foot


def on_level_soles(anatomy: Anatomy, posture: Posture) -> Posture:
    """Return the posture with each tilted foot turned about its ankle. One that stands on its sole is left alone."""
    skeleton = posture.skeleton
    pose = Reposing(posture.heads, skeleton.parents.tolist())
    for leg in anatomy.legs:
        if leg.foot not in leg.bones[1:] or anatomy.standing:
            continue
        foot = skeleton.index[leg.foot]
        if len(skin := posture.skin_of(skeleton.family(foot))):
            if leg.knee in ("forward", "backward"):
                pose.turn(foot, _levelling(anatomy, posture, leg, skin[outermost(skin, _HULL)]))
            else:
                pose.turn(foot, _palm_down(posture.heads[[skeleton.index[name] for name in leg.bones]], skin))
    return posture if (pose.moves == np.eye(4)).all() else posture.reposed(pose.moves)


def _levelling(anatomy: Anatomy, posture: Posture, leg: Leg, foot: Array) -> Array:
    """Return the rotation that lays a foot's points (n, 3) flat."""
    hip, ankle = (posture.heads[posture.skeleton.index[name]] for name in (leg.bones[0], leg.foot or ""))
    size = float(length(np.ptp(foot, axis=0)))
    spread = np.arctan2(ankle[1] - hip[1], hip[2] - ankle[2])
    roll = axis_angle(X, -spread)
    if abs(spread) < _SPREAD or _contact(foot @ roll.T, size)[1] <= _WIDER * _contact(foot, size)[1]:
        roll = np.eye(3)
    foot = foot @ roll.T
    pitch = flat_pitch(foot, np.pi if len(anatomy.legs) <= 2 and leg.knee == "forward" else _HOOF_PITCH)
    flat = foot @ axis_angle(Y, pitch).T
    before, after = (_contact(each, size)[0] / np.ptp(flat[:, 0]) for each in (foot, flat))
    return axis_angle(Y, pitch) @ roll if before < _TILTED and after > _WHOLE_SOLE else roll


def _palm_down(joints: Array, foot: Array) -> Array:
    """Return the rotation that turns a sole down if it faces outward, on the end of a leg that is laid out."""
    way = unit(joints[-1] - joints[0])
    thickness, height = np.ptp(foot @ way), np.ptp(foot[:, 2])
    return rotation_between(way, -Z) if is_laid_out(joints, 0) and thickness < _PLATE * height else np.eye(3)


def _contact(points: Array, size: float) -> Array:
    """Return the length and width of the patch that touches the floor."""
    return np.ptp(points[points[:, 2] <= points[:, 2].min() + _ON_FLOOR * size, :2], axis=0)


def flat_pitch(foot: Array, most: float = np.pi) -> float:
    """Return the pitch, up to `most` radians, that lays the longest stretch of a foot's points on the floor."""
    pitches = _PITCHES[np.abs(_PITCHES) <= most]
    side = (foot[:, 0] + 1j * foot[:, 2]) * np.exp(-1j * pitches)[:, None]
    above = side.imag - side.imag.min(1, keepdims=True)
    touching = above <= _ON_FLOOR * length(np.ptp(foot, axis=0))
    spans = side.real.max(1, where=touching, initial=-np.inf) - side.real.min(1, where=touching, initial=np.inf)
    return float(pitches[(spans * np.cos(pitches / 2) - above.mean(1, where=touching)).argmax()])
