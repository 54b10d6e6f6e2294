"""The creature standing still, measured in creature space.

Creature space has its origin on the ground among the feet, X forward, Y left and
Z up, in world units.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..math import Array
from .anatomy.model import Anatomy
from .skeleton import Skeleton

if TYPE_CHECKING:
    from .standing.figure import Figure


@dataclass(frozen=True, eq=False)
class Character:
    """What a planner needs to know of a creature. Legs are in the anatomy's order."""

    skeleton: Skeleton
    anatomy: Anatomy
    origin: Array  # (3,) creature space's origin in the world, where the rig rests
    axes: Array  # (3, 3) creature space to world, where the rig rests
    leg_length: float  # mean, from hip to sole along the joints
    hip_height: float
    gravity: float  # units per second squared, as the creature feels it whatever the file's units
    sprawl: float  # 0 with the legs under the body, 1 with them spread like a spider's
    sides: Array  # (legs,) +1 left, -1 right, 0 centre
    ranks: Array  # (legs,) place along its own side, 0 at the front
    hips: Array  # (legs, 3)
    homes: Array  # (legs, 3) the middle of each sole, z = 0
    reaches: Array  # (legs,) the farthest that a sole's middle can be from its hip
    ranges: Array  # (legs,) how far along the ground a foot can comfortably be from home
    soles: tuple[Array, ...]  # per leg (points, 3): outline of the sole from its home, z = 0
    feet: tuple[Array, ...]  # per leg (points, 3): outer points of the whole foot from its home
    figure: Figure  # the joints, for posing
