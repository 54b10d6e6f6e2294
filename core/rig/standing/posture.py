"""The whole rig in creature space, in the pose that the walk starts from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, length, rotate
from ..anatomy.model import Anatomy
from ..skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Posture:
    turns: Array  # (bones, 3, 3) from the world at rest to this pose
    heads: Array  # (bones, 3)
    tails: Array  # (bones, 3)
    points: Array  # (vertices, 3) the skin
    posed: Array  # (bones,) bool: the user's standing pose moves this bone on its parent

    def moved(self, rotation: Array, shift: Array) -> Posture:
        heads, tails, points = (each @ rotation.T + shift for each in (self.heads, self.tails, self.points))
        return Posture(rotation @ self.turns, heads, tails, points, self.posed)

    def points_of(self, skeleton: Skeleton, bones: list[int]) -> Array:
        """The skin of these bones and their descendants, or their joints and last tail when they have none."""
        skin = self.points[skeleton.vertices_of(skeleton.family(*bones))]
        return skin if len(skin) else np.vstack([self.heads[bones], self.tails[bones[-1]]])


def world_posture(skeleton: Skeleton, anatomy: Anatomy) -> Posture:
    """The user's standing pose, or the rest pose, in world space."""
    count = len(skeleton.names)
    moves = np.tile(np.eye(4), (count, 1, 1))
    posed = np.zeros(count, bool)
    rest = Posture(moves[:, :3, :3].copy(), skeleton.heads, skeleton.tails, skeleton.skin.points, posed)
    if not anatomy.standing:
        return rest
    slack = 1e-5 * max(1.0, float(np.ptp(skeleton.heads, axis=0).max()))
    for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
        inherited = moves[parent] if parent >= 0 else np.eye(4)
        moves[bone] = np.reshape(anatomy.standing[name], (4, 4)) if name in anatomy.standing else inherited
        posed[bone] = not np.allclose(moves[bone], inherited, atol=slack)
    return reposed(skeleton, replace(rest, posed=posed), moves)


def reposed(skeleton: Skeleton, posture: Posture, moves: Array) -> Posture:
    """The posture after each bone's move (bones, 4, 4), given in the posture's own space."""
    linear, shifts = moves[:, :3, :3], moves[:, :3, 3]
    heads = rotate(linear, posture.heads) + shifts
    left, _, right = np.linalg.svd(linear)  # a clip holds no scale
    turns = left @ right
    skin = skeleton.skin
    each = rotate(turns[skin.bones], posture.points[:, None] - posture.heads[skin.bones]) + heads[skin.bones]
    points = (each * skin.weights[..., None]).sum(1)
    return Posture(
        turns @ posture.turns, heads, heads + rotate(turns, posture.tails - posture.heads), points, posture.posed
    )


def carriers(skeleton: Skeleton, anatomy: Anatomy, posture: Posture) -> list[int]:
    """Each bone's parent. Limbs and skin that an exporter left loose ride on the nearest bone of the trunk."""
    index, parents = skeleton.index, skeleton.parents.tolist()
    body = index[anatomy.body]
    above, attached = {-1, *skeleton.ancestors(body)}, set(skeleton.family(body))
    named = (anatomy.body, *anatomy.spine, *anatomy.neck, anatomy.head)
    trunk = [index[name] for name in named if name is not None and index[name] in attached]
    hips = {index[leg.girdle or leg.bones[0]] for leg in anatomy.legs}
    lower = {index[name] for leg in anatomy.legs for name in leg.bones[1:]}
    low = 0.4 * min(posture.heads[hip, 2] for hip in hips)
    for bone, parent in enumerate(parents):
        if parent in above and bone not in above and bone != body:
            family = skeleton.family(bone)
            skinned = len(skeleton.vertices_of(family)) and posture.heads[family, 2].max() > low
            if hips.intersection(family) or (skinned and not lower.intersection(family)):
                parents[bone] = trunk[int(length(posture.heads[trunk] - posture.heads[bone]).argmin())]
    return parents
