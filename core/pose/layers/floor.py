"""Keep what hangs low, such as a tail or an elephant's trunk, from going through the floor."""

from __future__ import annotations

import numpy as np

from ...math import Array, axis_angle, dot
from ..pose import Pose
from ..rhythm import Rhythm

_GAP = 0.015  # of leg length
_PASSES = 3


def lift_off_floor(pose: Pose, rhythm: Rhythm, bones: list[int], ahead: bool) -> None:
    """Swing a posed chain up about its base, ahead or behind, as far as its skin needs."""
    rotation, position = pose.trajectory
    size, way = pose.character.leg_length, 1 if ahead else -1
    for _ in range(_PASSES):
        points = np.concatenate([pose.carried(bone, skin) for bone, skin in _undersides(pose, bones)], 1)
        sunk = _GAP * size - dot(points - position[:, None], rotation[:, None, :, 2])
        if sunk.max() < 0.5 * _GAP * size:
            return
        levers = way * dot(points - pose.head(bones[0])[:, None], rotation[:, None, :, 0])
        lift = np.clip((sunk / np.maximum(levers, 0.3 * size)).max(1), 0, 0.4)
        pose.swing(bones[0], axis_angle(rotation[..., 1], -way * rhythm.time.envelope(lift, 0.15)))


def _undersides(pose: Pose, bones: list[int]) -> list[tuple[int, Array]]:
    """A few bones of the chain's far half, each with the lowest points that it carries."""
    character, key = pose.character, (_undersides, *bones)
    if key not in character.figure.derived:
        posture, found = character.figure.posture, []
        for bone in dict.fromkeys([*bones[len(bones) // 2 :: max(len(bones) // 4, 1)], bones[-1]]):
            skin = np.vstack([posture.heads[bone], posture.points[character.skeleton.vertices_of([bone])]])
            skin = posture.points_of(character.skeleton, [bone]) if bone == bones[-1] else skin
            found.append((bone, skin[(skin @ [[0, 1, -1], [0, 0, 0], [-1, -1, -1]]).argmax(0)]))
        character.figure.derived[key] = found
    return character.figure.derived[key]
