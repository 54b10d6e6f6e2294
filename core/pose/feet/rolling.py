"""Roll each foot over its footprint as the style asks, and find where that puts the ankle."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, from_rotvec, rotate
from ...math.curves import bump
from ...rig.character import Character
from ...rig.foot_pivots import rolled_ankles, side_view
from ...rig.leg_model import FootKind
from ...styles.rhythm import Rhythm
from ...styles.style import FootRoll
from ..pose import Pose
from .lock import FootLock


@dataclass(frozen=True, eq=False)
class Feet:
    """Arrays are (frames, legs, ...), world space."""

    soles: Array  # the middle of the sole, were the foot flat
    flat: Array  # rotation of the flat foot
    rotation: Array  # of the rolled foot
    toe_rotation: Array
    ankles: Array
    arc: Array  # 0 on the ground, 1 in mid-swing
    tuck: Array  # 0 under load, 1 where the leg folds as it does in the air
    hock: Array  # added to the bend of the last joint
    lift: Array  # of the sole over the line between its footprints
    left: Array  # the way that is to the left of the foot's heading

    def moved(self, by: Array) -> Feet:
        return replace(self, soles=self.soles + by, ankles=self.ankles + by)


def roll_feet(pose: Pose, rhythm: Rhythm, roll: FootRoll, soles: Array, flat: Array, lift: Array) -> Feet:
    character, arc = pose.character, bump(rhythm.contacts.swing)
    shoes = np.array([leg.sole.kind is FootKind.SHOE for leg in character.legs])
    rolling, ankles = shoes | character.has_foot, soles
    if rolling.any():
        ankles = rolled_ankles(character.pivots, roll.pitch, roll.toe_pitch, arc)
        points = _rolled(character, roll.pitch + rhythm.lean * shoes, roll.toe_pitch, ankles) * rolling[:, None, None]
        ankles = soles + rotate(flat, ankles) + FootLock(pose, rhythm, soles, flat).moves(flat @ points)
    foot, toes = (_pitched(flat, pitch) if pitch.any() else flat for pitch in (roll.pitch, roll.toe_pitch))
    if roll.twist is not None:
        foot, toes = (each @ from_rotvec(roll.twist) for each in (foot, toes))
    tuck, hock = np.broadcast_to(roll.tuck, arc.shape), 0 * arc if roll.hock is None else roll.hock
    return Feet(soles, flat, foot, toes, ankles, arc, tuck, hock, lift, flat[..., 1])


def _pitched(flat: Array, pitch: Array) -> Array:
    """Return rotations turned nose-down about their own left axis."""
    cos, sin = np.cos(pitch)[..., None], np.sin(pitch)[..., None]
    forward, up = flat[..., 0], flat[..., 2]
    return np.stack([forward * cos - up * sin, flat[..., 1], forward * sin + up * cos], -1)


def _rolled(character: Character, pitch: Array, toe_pitch: Array, ankles: Array) -> Array:
    """Return the soles' probes (frames, legs, 3, probes) from the middle of the flat sole, before legs are posed."""
    points, on_toes = character.sole_points
    ankle, _, ball, _ = side_view(character.pivots)[..., None]
    points, across = side_view(points), points[..., 1]
    toes = on_toes * (points - ball)
    rolled = (points - ankle - toes) * np.exp(1j * pitch)[..., None] + toes * np.exp(1j * toe_pitch)[..., None]
    rolled = rolled + side_view(ankles)[..., None]
    return np.stack([rolled.imag, np.broadcast_to(across, rolled.shape), rolled.real], 2)
