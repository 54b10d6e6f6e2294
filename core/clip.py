"""A finished motion and how good it is."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from .math import Array
from .plan.plan import Plan
from .rig.character import Character


class LegState(IntEnum):
    INITIAL_CONTACT = 0
    DOUBLE_SUPPORT = 1
    SINGLE_SUPPORT = 2
    FOOT_LIFT = 3
    SWING = 4


@dataclass(frozen=True)
class Quality:
    """Worst cases over the clip, in percent of leg length."""

    slide: float  # travel of a planted foot in one contact
    sink: float  # depth of a foot below its footprint
    overreach: float  # distance by which a leg falls short of its foot
    seam: float  # difference between a loop's first and last pose


@dataclass(frozen=True, eq=False)
class Clip:
    """A pose per frame for every bone of the skeleton, in world space.

    A point `p` that rests on bone `b` moves to
    `heads[f, b] + rotations[f, b] @ (p - skeleton.heads[b])`. Nothing scales.
    A loop of N frames holds N + 1 poses.
    """

    character: Character
    plan: Plan
    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)
    turned: Array  # (bones,) bool: needs rotation keys; other bones ride on their parents
    shifted: Array  # (bones,) bool: needs location keys
    travel: Array  # (frames, 4, 4) the route, as a move from where the rig rests
    root_motion: bool  # whether the poses include `travel`
    states: Array  # (frames, legs) LegState
    # Per leg, (down, up) in seconds within the clip. A contact that spans a loop's end is split in two.
    contacts: dict[str, list[tuple[float, float]]]
    speed: float  # mean, units per second
    direction: float  # of travel, degrees to the left of forward
    turn_rate: float  # mean, degrees per second to the left
    quality: Quality
    warnings: tuple[str, ...]

    @property
    def fps(self) -> float:
        return self.plan.fps

    @property
    def loop(self) -> bool:
        return self.plan.loop

    @property
    def seconds(self) -> float:
        return (len(self.heads) - 1) / self.fps
