"""Stand a rig up that was imported lying on its back or its side."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...errors import NoLegsError
from ...math import Array, X, Y, axis_angle, length, nearest_rotation, path_length
from ..anatomy.clips import ReadWalks
from ..anatomy.detect import find_anatomy, lies_down
from ..anatomy.feet import leg_points
from ..anatomy.model import Anatomy
from ..anatomy.names import hints
from ..anatomy.pose import posed, with_standing
from ..animation import Animation
from ..binding import is_off_its_bones
from ..skeleton import Skeleton

_TURNS = [axis_angle(axis, angle).round() for axis in (X, Y) for angle in (np.pi / 2, -np.pi / 2)]
_PLUMB = 0.6  # a leg stands if it comes down by this share of its length. Tuned
_STOOD_UP = "The rig lies down, so its clips stand it upright. Turn the armature upright to keep it so in the scene."


def stood_up(skeleton: Skeleton, read_walks: ReadWalks, by_name: bool) -> Anatomy | None:
    """Return the reading of the rig after a turn that puts it on pairs of legs: that of its own walk, or a quarter.

    With `by_name`, those must also be named as legs, since a fish can be stood on its fins.
    """
    if is_off_its_bones(skeleton):
        return None
    points = skeleton.skin.points if len(skeleton.skin.points) else skeleton.heads
    middle, low, high = points.mean(0), points[:, 2].min(), points[:, 2].max()
    found = []
    for turn in [*(_turn_in(skeleton, clip) for clip in read_walks()[:1]), *_TURNS]:
        move = np.eye(4)
        move[:3, :3], move[:3, 3] = turn, middle - turn @ middle
        move[2, 3] = (0 if low <= 0 <= high else low) - (points @ turn[2]).min()
        moves = np.tile(move, (len(skeleton.names), 1, 1))
        try:
            anatomy = find_anatomy(turned := posed(skeleton, moves))
        except NoLegsError:
            continue
        named = all(any(hints(name, "leg") for name in leg.bones) for leg in anatomy.legs)
        sides = [leg.side for leg in anatomy.legs]
        if sides.count("L") == sides.count("R") > 0 and (named or not by_name) and not lies_down(anatomy):
            plumb = _plumbness(turned, anatomy)
            found += [(named + plumb, anatomy, moves)] * (plumb > _PLUMB)
    if not found:
        return None
    _, anatomy, moves = max(found, key=lambda each: each[0])
    return replace(with_standing(skeleton, anatomy, moves), notes=(_STOOD_UP, *anatomy.notes))


def _turn_in(skeleton: Skeleton, clip: Animation) -> Array:
    """Return the turn of the whole rig that comes nearest to one of its own clips."""
    bones = np.flatnonzero(skeleton.weights > 0) if len(skeleton.skin.points) else np.flatnonzero(skeleton.deforms)
    rest, played = skeleton.heads[bones], clip.heads[:, bones].mean(0)
    return nearest_rotation((played - played.mean(0)).T @ (rest - rest.mean(0)))


def _plumbness(skeleton: Skeleton, anatomy: Anatomy) -> float:
    """Return the least share of its length by which any leg comes down."""
    shares = []
    for leg in anatomy.legs:
        bones = [skeleton.index[name] for name in leg.bones]
        joints, points = skeleton.heads[bones], leg_points(skeleton, bones)
        size = path_length(joints) + length(points - joints[-1]).min() + max(joints[-1, 2] - points[:, 2].min(), 0)
        shares.append((joints[0, 2] - points[:, 2].min()) / size)
    return float(min(shares))
