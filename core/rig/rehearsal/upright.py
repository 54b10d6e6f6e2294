"""Stand a rig up that was imported lying on its back or its side."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...errors import NoLegsError
from ...math import Array, X, Y, axis_angle, length, path_length
from ..anatomy.clips import ReadWalks
from ..anatomy.detect import find_anatomy, lies_down
from ..anatomy.feet import leg_points
from ..anatomy.model import Anatomy
from ..anatomy.names import hints
from ..anatomy.pose import posed, with_standing
from ..binding import is_off_its_bones
from ..collapsed_rest import standing_moves
from ..skeleton import Skeleton

_TURNS = [axis_angle(axis, angle).round() for axis in (X, Y) for angle in (np.pi / 2, -np.pi / 2)]
_PLUMB = 0.6  # a leg stands if it comes down by this share of its length. Tuned
_STOOD_UP = "The rig lies down, so its clips stand it upright. Turn the armature upright to keep it so in the scene."


def stood_up(skeleton: Skeleton, read_walks: ReadWalks, by_name: bool) -> Anatomy | None:
    """Return the reading of the rig on pairs of legs: in the mean pose of its own walk, or after a quarter turn.

    With `by_name`, those must be named as legs after a quarter turn, since a fish can be stood on its fins.
    """
    if is_off_its_bones(skeleton):
        return None
    points = skeleton.skin.points if len(skeleton.skin.points) else skeleton.heads
    poses = [standing_moves(skeleton, clip) for clip in read_walks()[:1]]
    found = []
    for moves in [*poses, *(_turned(skeleton, points, turn) for turn in _TURNS)]:
        try:
            anatomy = find_anatomy(turned := posed(skeleton, moves))
        except NoLegsError:
            continue
        named = all(any(hints(name, "leg") for name in leg.bones) for leg in anatomy.legs)
        sides = [leg.side for leg in anatomy.legs]
        if (
            sides.count("L") == sides.count("R") > 0
            and (named or not by_name or any(moves is pose for pose in poses))
            and not lies_down(anatomy)
        ):
            plumb = _plumbness(turned, anatomy)
            found += [(named + plumb, anatomy, moves)] * (plumb > _PLUMB)
    if not found:
        return None
    _, anatomy, moves = max(found, key=lambda each: each[0])
    return replace(with_standing(skeleton, anatomy, moves), notes=(_STOOD_UP, *anatomy.notes))


def _turned(skeleton: Skeleton, points: Array, turn: Array) -> Array:
    """Return moves (bones, 4, 4) that turn the whole rig where it lies, and put it down on its floor."""
    middle, low, high = points.mean(0), points[:, 2].min(), points[:, 2].max()
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = turn, middle - turn @ middle
    move[2, 3] = (0 if low <= 0 <= high else low) - (points @ turn[2]).min()
    return np.tile(move, (len(skeleton.names), 1, 1))


def _plumbness(skeleton: Skeleton, anatomy: Anatomy) -> float:
    """Return the least share of its length by which any leg comes down."""
    shares = []
    for leg in anatomy.legs:
        bones = [skeleton.index[name] for name in leg.bones]
        joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
        size = path_length(joints) + length(points - joints[-1]).min() + max(joints[-1, 2] - points[:, 2].min(), 0)
        shares.append((joints[0, 2] - points[:, 2].min()) / size)
    return float(min(shares))
