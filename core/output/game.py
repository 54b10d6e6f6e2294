"""The skeleton that a game gets: one root on the ground, deforming bones only, no uneven scale."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..math import Array, Y, Z, axis_angle, cross, dot, inverse, length, rotate, signed_angle
from ..rig.anatomy.model import Anatomy, Leg
from ..rig.skeleton import Skeleton

# A bone that points up and has no roll. glTF and Y-up FBX both show it as no rotation.
UPRIGHT = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
FRONT = -Y  # the way a character faces in Blender if it is to face forward in an engine
ON_GROUND = 0.02  # share of the creature's size; a bone that is this near to the floor is on it
NEAR_ORIGIN = 0.005  # share of the creature's size; one that stands this near to the origin is not moved
EVEN_SCALE = 1e-3  # scales that differ by less than this count as the same
STRAY_WEIGHT = 0.5  # a top bone whose weights are all below this has no skin of its own
_ROOT_LENGTH = 0.1  # share of the creature's size; tuned
_SHORTEST_BONE = 0.02  # share of the creature's size; shorter bones are lengthened to this. Tuned
_NO_SCALE = 1e-4  # a matrix that is this near to a rotation is off only by rounding
_SMALLEST_SCALE = 1e-4  # a pose must stay invertible


@dataclass(frozen=True, eq=False)
class GameSkeleton:
    """Bones at rest, parents first. Bone 0 is the root."""

    names: tuple[str, ...]
    parents: Array  # (bones,), -1 for the root
    rests: Array  # (bones, 4, 4) without scale
    lengths: Array  # (bones,)
    forward: Array  # (3,)
    feet: dict[str, tuple[str, Array]]  # by leg: the joint that carries its sole or tip, and where that rests
    size: float  # the creature's greatest extent
    carrier: str | None  # if the root is one of the rig's own bones, the bone that carries the rig's travel


@dataclass(frozen=True, eq=False)
class Placing:
    """Takes the world to a file's space: turn, then scale, then shift."""

    rotation: Array  # (3, 3)
    scale: float
    shift: Array  # (3,)

    @property
    def matrix(self) -> Array:
        return transforms(self.rotation * self.scale, self.shift)

    def then(self, rotation: Array, scale: float) -> Placing:
        return Placing(rotation @ self.rotation, self.scale * scale, rotation @ self.shift * scale)

    def points(self, points: Array) -> Array:
        return rotate(self.rotation, points) * self.scale + self.shift

    def bones(self, matrices: Array) -> Array:
        """Return bone matrices (..., 4, 4) moved into the file's space. They take on none of the scale."""
        return transforms(self.rotation @ matrices[..., :3, :3], self.points(matrices[..., :3, 3]))


def transforms(linear: Array, heads: Array) -> Array:
    """Return matrices (..., 4, 4) from their parts (..., 3, 3) and (..., 3)."""
    matrices = np.zeros((*heads.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, heads, 1
    return matrices


def game_skeleton(skeleton: Skeleton, anatomy: Anatomy, origin: Array) -> GameSkeleton:
    """Return the game skeleton in world space. `origin` is the armature object's, where a new root may go."""
    size = float(np.ptp(np.vstack([skeleton.heads[skeleton.deforms], skeleton.skin.points]), axis=0).max()) or 1.0
    own_root = _own_root(skeleton, anatomy, size)
    above = _game_parents(skeleton, anatomy, own_root)
    kept = _parents_first(above)
    rows = {bone: row for row, bone in enumerate(kept, 1)}
    parents = [rows.get(above[bone], 0) for bone in kept]

    spots = [np.zeros(3), origin] if own_root is None else [skeleton.heads[own_root]]
    root = transforms(UPRIGHT, _root_spot(skeleton, anatomy, spots, size, anywhere=own_root is not None))
    name = _new_root_name(skeleton) if own_root is None else skeleton.names[own_root]
    lengths = length(skeleton.tails[kept] - skeleton.heads[kept])
    return GameSkeleton(
        names=(name, *(skeleton.names[bone] for bone in kept)),
        parents=np.array([-1, *parents]),
        rests=np.concatenate([root[None], transforms(skeleton.axes[kept], skeleton.heads[kept])]),
        # Blender works out a bone's axes from its tail, and does that badly for a very short bone.
        lengths=np.maximum([_ROOT_LENGTH * size, *lengths], _SHORTEST_BONE * size),
        forward=np.array(anatomy.forward, float),
        feet={leg.name: _foot(skeleton, leg) for leg in anatomy.legs},
        size=size,
        carrier=None if own_root is None else anatomy.root,
    )


def with_joints(game: GameSkeleton, names: Sequence[str], parents: Sequence[int], rests: Array) -> GameSkeleton:
    """Return the skeleton with more joints at its end."""
    return replace(
        game,
        names=(*game.names, *names),
        parents=np.array([*game.parents, *parents]),
        rests=np.concatenate([game.rests, rests]),
        lengths=np.append(game.lengths, np.full(len(names), _SHORTEST_BONE * game.size)),
    )


def unused_name(wanted: str, taken: Container[str]) -> str:
    name, count = wanted, 1
    while name in taken:
        count += 1
        name = f"{wanted}_{count}"
    return name


def as_in_scene(scale: float = 1.0) -> Placing:
    return Placing(np.eye(3), scale, np.zeros(3))


def at_origin(game: GameSkeleton, scale: float) -> Placing:
    rotation = axis_angle(Z, signed_angle(game.forward, FRONT, Z))
    spot = game.rests[0, :3, 3]
    return Placing(rotation, scale, -scale * rotation @ spot * (length(spot) > NEAR_ORIGIN * game.size))


def placed(game: GameSkeleton, placing: Placing, root_axes: Array) -> GameSkeleton:
    """Return the skeleton in a file's space, with its root turned to `root_axes` there."""
    rests = placing.bones(game.rests)
    rests[0, :3, :3] = root_axes
    return replace(
        game,
        rests=rests,
        lengths=game.lengths * placing.scale,
        forward=placing.rotation @ game.forward,
        feet={leg: (bone, placing.points(sole)) for leg, (bone, sole) in game.feet.items()},
        size=game.size * placing.scale,
    )


def placed_poses(game: GameSkeleton, poses: Array, placing: Placing, root_axes: Array) -> Array:
    """Return poses (frames, bones, 4, 4) of `game`, for the skeleton that `placed` gives."""
    moved = placing.bones(poses)
    moved[:, 0, :3, :3] = moved[:, 0, :3, :3] @ (placing.rotation @ game.rests[0, :3, :3]).T @ root_axes
    return moved


def game_poses(game: GameSkeleton, moves: Array, travel: Array) -> tuple[Array, Array]:
    """Return world poses (frames, bones, 4, 4), and how uneven a scale (bones,) each bone had to give up.

    `moves` (frames, bones - 1, 4, 4) takes each bone but the root from rest to its evaluated pose,
    and `travel` (frames, 4, 4) does that for the root. Joints keep their exact places.
    """
    posed = np.concatenate([travel[:, None], moves], 1) @ game.rests
    linear = posed[..., :3, :3]
    skew = inverse(linear) @ linear - np.eye(3)
    if np.abs(skew).max() < _NO_SCALE and (dot(cross(linear[..., 0], linear[..., 1]), linear[..., 2]) > 0).all():
        return transforms(linear - linear @ skew / 2, posed[..., :3, 3]), np.zeros(len(game.names))  # a Newton step
    left, scales, right = np.linalg.svd(linear)
    left[..., 2] *= np.where(np.linalg.det(left @ right) < 0, -1.0, 1.0)[..., None]
    uneven = np.ptp(scales, axis=-1).max(0)
    # An even scale is kept: animators hide props and squash heads with it.
    keeps = (uneven < EVEN_SCALE) & (np.abs(scales - 1).max((0, 2)) > EVEN_SCALE)
    keeps[0] = False
    scale = np.where(keeps, np.maximum(scales.mean(-1), _SMALLEST_SCALE), 1.0)
    return transforms(left @ right * scale[..., None, None], posed[..., :3, 3]), uneven


def level_travel(moves: Array, spot: Array) -> Array:
    """Return the moves (frames, 4, 4) of a root that rests at `spot`, with only its travel and turn on the floor."""
    linear = moves[:, :3, :3]
    rotations = axis_angle(Z, np.arctan2(linear[:, 1, 0] - linear[:, 0, 1], linear[:, 0, 0] + linear[:, 1, 1]))
    heads = rotate(linear, spot) + moves[:, :3, 3]
    heads[:, 2] = spot[2]
    return transforms(rotations, heads - rotate(rotations, spot))


def local_channels(game: GameSkeleton, poses: Array) -> tuple[Array, Array, Array]:
    """Return each bone's location (frames, bones, 3), rotation (frames, bones, 3, 3) and scale (frames, bones)."""
    moves = poses @ np.linalg.inv(game.rests)
    carried = moves[:, game.parents] @ game.rests
    carried[:, 0] = game.rests[0]
    local = np.linalg.solve(carried, poses)
    scales = length(inverse(local[..., :3, :3])).mean(-1)
    return local[..., :3, 3], local[..., :3, :3] / scales[..., None, None], scales


def _game_parents(skeleton: Skeleton, anatomy: Anatomy, own_root: int | None) -> dict[int, int]:
    """Return each joint's parent, or -1 for the root.

    A foot that hangs from elsewhere, as an IK target does, goes under its shin: an engine blends each joint in
    its parent's space, which would pull the two apart.
    """
    kept = {int(bone) for bone in np.flatnonzero(skeleton.deforms) if bone != own_root}
    above = {bone: next((each for each in skeleton.ancestors(bone) if each in kept), -1) for bone in sorted(kept)}
    for leg in anatomy.legs:
        for upper, lower in pairwise(bone for name in leg.bones if (bone := skeleton.index[name]) in kept):
            if skeleton.index[leg.bones[0]] not in _line(lower, above) and lower not in _line(upper, above):
                above[lower] = upper
    return above


def _line(bone: int, above: dict[int, int]) -> list[int]:
    """Return a joint's ancestors from the top, and then itself."""
    line = [bone]
    while above[line[0]] >= 0:
        line.insert(0, above[line[0]])
    return line


def _parents_first(above: dict[int, int]) -> list[int]:
    return list(dict.fromkeys(each for bone in above for each in _line(bone, above)))


def _own_root(skeleton: Skeleton, anatomy: Anatomy, size: float) -> int | None:
    """Return the rig's bone that can serve as the game's root: no skin follows it, and no joint is lost by it."""
    if anatomy.root not in skeleton.index:
        return None
    root = skeleton.index[anatomy.root]
    above = [bone for bone in skeleton.ancestors(skeleton.index[anatomy.body]) if skeleton.deforms[bone]]
    if above:
        top = above[-1]
        skinned = (skeleton.skin.weights[skeleton.skin.bones == top] > STRAY_WEIGHT).any()
        if not skinned and abs(skeleton.heads[top, 2] - anatomy.ground) < ON_GROUND * size:
            return top
    return None if skeleton.deforms[root] else root


def _new_root_name(skeleton: Skeleton) -> str:
    taken = {name.lower() for name in skeleton.names}  # Unreal ignores case
    return unused_name("game_root" if "root" in taken else "root", taken)


def _root_spot(skeleton: Skeleton, anatomy: Anatomy, spots: list[Array], size: float, anywhere: bool) -> Array:
    """Return the first of `spots` that is under the creature, or else the middle of its hips; on the ground."""
    hips = skeleton.heads[[skeleton.index[leg.bones[0]] for leg in anatomy.legs]].mean(0)
    spot = next((spot for spot in spots if anywhere or length((spot - hips)[:2]) < size / 2), hips).copy()
    if abs(spot[2] - anatomy.ground) >= ON_GROUND * size:
        spot[2] = anatomy.ground
    return spot


def _foot(skeleton: Skeleton, leg: Leg) -> tuple[str, Array]:
    bone = skeleton.index[leg.foot or leg.bones[-1]]
    points = skeleton.skin.points[skeleton.vertices_of(skeleton.family(bone))]
    if not len(points):
        points = np.array([skeleton.heads[bone], skeleton.tails[bone]])
    if leg.foot:
        return leg.foot, np.append((points.min(0) + points.max(0))[:2] / 2, points[:, 2].min())
    return leg.bones[-1], points[length(points - skeleton.heads[bone]).argmax()]
