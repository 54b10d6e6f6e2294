"""The neck and the head."""

from __future__ import annotations

from dataclasses import dataclass

from ..math import Array, Z, unit
from .anatomy.model import Anatomy
from .jaw import open_jaw
from .posture import Posture


@dataclass(frozen=True, eq=False)
class Neck:
    bones: list[int]  # the head last
    direction: Array  # (3,) from its base to the head
    lowest: float  # height of its lowest skin, such as a trunk's or a beard's
    jaw: tuple[int, float] | None  # an open one, and the radians that shut it


def measure_neck(posture: Posture, anatomy: Anatomy) -> Neck | None:
    if anatomy.head is None:
        return None
    bones = [posture.skeleton.index[name] for name in (*anatomy.neck, anatomy.head)]
    direction = unit(posture.heads[bones[-1]] - posture.heads[bones[0]], Z)
    lowest = float(posture.points_of(bones)[:, 2].min())
    return Neck(bones, direction, lowest, open_jaw(posture, bones[-1]))
