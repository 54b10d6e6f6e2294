"""The whole rig in the pose that the walk starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..math import Array, length, nearest_rotation, rotate
from ..math.skinning import Skin
from .anatomy.model import Anatomy
from .skeleton import Skeleton

_LOOSE_SKIN_HEIGHT = 0.4  # hip heights; loose skin that stays below this is a pedestal or a shadow. Tuned
_GRIP = 0.3  # share of that height; loose skin this near to a hand is held in it. Tuned

_UNSEEN = 1e-4  # radians; a bone that is turned less counts as not turned


@dataclass(frozen=True, eq=False)
class Posture:
    skeleton: Skeleton
    turns: Array  # (bones, 3, 3) from the world at rest to this pose
    heads: Array  # (bones, 3)
    tails: Array  # (bones, 3)
    points: Array  # (vertices, 3) the skin
    posed: Array  # (bones,) bool: the user's standing pose moves this bone on its parent

    @cached_property
    def bent(self) -> Array:
        """(bones,) bool: it is turned on its parent from the rest pose, by the user or to make the rig stand."""
        parents = self.skeleton.parents
        return np.asarray((np.abs(self.turns - self.turns[parents]).max((1, 2)) > _UNSEEN) & (parents >= 0))

    def moved(self, rotation: Array, shift: Array) -> Posture:
        heads, tails, points = (each @ rotation.T + shift for each in (self.heads, self.tails, self.points))
        return replace(self, turns=rotation @ self.turns, heads=heads, tails=tails, points=points)

    def reposed(self, moves: Array) -> Posture:
        """Return the posture after each bone's move (bones, 4, 4), given in the posture's own space."""
        heads = rotate(moves[:, :3, :3], self.heads) + moves[:, :3, 3]
        turns = nearest_rotation(moves[:, :3, :3])  # a clip holds no scale
        tails, turns = heads + rotate(turns, self.tails - self.heads), turns @ self.turns
        # Skin that blends between bones does not add up from pose to pose, so it always starts from rest.
        skin = self.skeleton.skin.moved(turns, heads - rotate(turns, self.skeleton.heads))
        return replace(self, turns=turns, heads=heads, tails=tails, points=skin.points)

    def at_rest(self, skin: Skin) -> Skin:
        """Return skin of this pose as it is at rest."""
        shifts, weights = self.heads - rotate(self.turns, self.skeleton.heads), skin.weights[..., None]
        blends = (self.turns[skin.bones] * weights[..., None]).sum(1)
        return replace(skin, points=rotate(np.linalg.pinv(blends), skin.points - (shifts[skin.bones] * weights).sum(1)))

    def skin_of(self, bones: Sequence[int]) -> Array:
        """Return the vertices (n, 3) that follow one of these bones more than any other."""
        return self.points.take(self.skeleton.vertices_of(bones), 0)

    def points_of(self, bones: list[int]) -> Array:
        """Return the skin of these bones and their descendants, or their joints and last tail if they have none."""
        skin = self.skin_of(self.skeleton.family(*bones))
        return skin if len(skin) else np.vstack([self.heads[bones], self.tails[bones[-1]]])


def world_posture(skeleton: Skeleton, anatomy: Anatomy) -> Posture:
    """Return the user's standing pose, or the rest pose, in world space."""
    count = len(skeleton.names)
    posed = np.zeros(count, bool)
    rest = Posture(
        skeleton, np.tile(np.eye(3), (count, 1, 1)), skeleton.heads, skeleton.tails, skeleton.skin.points, posed
    )
    if not anatomy.standing:
        return rest
    moves, slack = standing_of(skeleton, anatomy), 1e-5 * max(1.0, float(np.ptp(skeleton.heads, axis=0).max()))
    inherited = np.concatenate([moves, np.eye(4)[None]])[skeleton.parents]
    posed[:] = ~np.isclose(moves, inherited, atol=slack).all((1, 2))
    return rest.reposed(moves)


def standing_of(skeleton: Skeleton, anatomy: Anatomy) -> Array:
    """Return each bone's move (bones, 4, 4) into the user's standing pose. One that has none follows its parent."""
    moves = np.tile(np.eye(4), (len(skeleton.names) + 1, 1, 1))
    for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
        moves[bone] = np.reshape(anatomy.standing[name], (4, 4)) if name in anatomy.standing else moves[parent]
    return moves[:-1]


def carriers(posture: Posture, anatomy: Anatomy) -> list[int]:
    """Return each bone's parent. Limbs and skin that an exporter left loose ride on what is nearest to them."""
    skeleton = posture.skeleton
    index, parents = skeleton.index, skeleton.parents.tolist()
    body = index[anatomy.body]
    above, attached = {-1, *skeleton.ancestors(body)}, set(skeleton.family(body))
    named = (anatomy.body, *anatomy.spine, *anatomy.neck, anatomy.head)
    trunk = [index[name] for name in named if name is not None and index[name] in attached]
    hips = {index[leg.girdle or leg.bones[0]] for leg in anatomy.legs}
    chains = [leg.bones for leg in anatomy.legs] + [limb.bones for limb in anatomy.arms + anatomy.wings]
    chains += anatomy.tails
    shins = {index[name]: index[above] for chain in chains for above, name in pairwise(chain)}
    lower = set(shins)
    hands = [index[arm.bones[-1]] for arm in anatomy.arms if index[arm.bones[-1]] in attached]
    low = _LOOSE_SKIN_HEIGHT * min(posture.heads[hip, 2] for hip in hips)
    for bone, parent in enumerate(skeleton.parents.tolist()):
        if parent in above and bone not in above and bone != body:
            family = skeleton.family(bone)
            skinned = len(skeleton.vertices_of(family)) and posture.heads[family, 2].max() > low
            feet = [each for each in family if shins.get(each, bone) not in family]
            if hips.intersection(family):
                parents[bone] = _nearest(posture, trunk, posture.heads[bone])
            elif bone in lower:
                parents[bone] = shins[bone]
            elif len(feet) == 1:
                # An IK target, and whatever else hangs from it, goes with the foot.
                parents[bone], parents[feet[0]] = feet[0], shins[feet[0]]
            elif not feet and not lower.isdisjoint(family):  # a whole tail, arm or wing
                parents[bone] = _nearest(posture, trunk, posture.heads[bone])
            elif skinned and not feet:
                skin = posture.skin_of(family)
                held = [hand for hand in hands if length(skin - posture.points_of([hand]).mean(0)).min() < _GRIP * low]
                if held or skin[:, 2].min() > 0:  # a staff that stands on the floor stays there
                    parents[bone] = _nearest(posture, held or trunk, posture.heads[bone])
    return parents


def _nearest(posture: Posture, bones: list[int], point: Array) -> int:
    return bones[int(length(posture.heads[bones] - point).argmin())]
