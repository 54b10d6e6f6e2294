"""A pose that the user gave, taken as the standing pose."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, rotate
from ..skeleton import Skeleton
from .model import Anatomy
from .tree import Tree

_UNMOVED = 1e-5  # radians, or a share of the rig's size; a pose that differs less is the rest pose


def posed(skeleton: Skeleton, moves: Array) -> Skeleton:
    """Return the skeleton and its skin after rigid world-space moves (bones, 4, 4) from rest."""
    turns, shifts = moves[:, :3, :3], moves[:, :3, 3]
    return replace(
        skeleton,
        heads=rotate(turns, skeleton.heads) + shifts,
        tails=rotate(turns, skeleton.tails) + shifts,
        axes=turns @ skeleton.axes,
        skin=skeleton.skin.moved(turns, shifts),
    )


def with_standing(skeleton: Skeleton, anatomy: Anatomy, moves: Array) -> Anatomy:
    """Return the anatomy standing in this pose, with the ground under its lowest foot. `moves` as for `posed`."""
    slack = np.full((4, 4), _UNMOVED)
    slack[:3, 3] *= np.abs(skeleton.heads).max()
    at_rest = (np.abs(moves - np.eye(4)) <= slack).all()
    standing = {} if at_rest else dict(zip(skeleton.names, map(tuple, moves.reshape(-1, 16).tolist()), strict=True))
    legs = skeleton.family(*(skeleton.index[name] for leg in anatomy.legs for name in leg.bones))
    tree = Tree.of(posed(skeleton, moves), len(skeleton.vertices_of(legs)) > 0)
    ground = tree.points_of([bone for bone in legs if bone in tree.parents] or legs)[:, 2].min()
    return replace(anatomy, standing=standing, ground=float(ground), notes=())
