"""The creature, its settings and its ground: what every stage of a journey reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..gait.cycle import Cycle, choose_cycle
from ..math import Array, dot, length, reject, unit
from ..math.ground import Ground, LevelGround
from ..rig.character import Character
from ..settings import Settings

# The body may sink to this share of its height to reach a foothold.
_CROUCH = 0.85
_TIP = 0.06  # leg lengths of a pointed leg that count as its foot
_RIM = np.radians(np.arange(0, 360, 45))
RIM_DIRECTIONS = np.stack([np.cos(_RIM), np.sin(_RIM), 0 * _RIM], -1)


@dataclass(frozen=True, eq=False)
class Walker:
    character: Character
    settings: Settings
    fps: float
    ground: Ground
    cycle: Cycle  # at cruising speed

    @property
    def size(self) -> float:
        """The leg length, to which every tolerance is relative."""
        return self.character.leg_length

    @property
    def legs(self) -> int:
        return len(self.character.homes)

    @property
    def level(self) -> bool:
        """Nothing can be in the way, so that no ray is needed."""
        return isinstance(self.ground, LevelGround)

    @property
    def climbs(self) -> bool:
        return self.settings.climb and not self.level

    @cached_property
    def half_length(self) -> float:
        return float(np.abs(self.cycle.homes[:, 0]).max())

    @cached_property
    def half_width(self) -> float:
        return float(np.abs(self.cycle.homes[:, 1]).max())

    @cached_property
    def radius(self) -> float:
        return float(length(self.cycle.homes).max())

    @cached_property
    def bendiness(self) -> float:
        """The sharpest bend of the body, in radians per unit of its length."""
        trunk = float(np.ptp(self.character.hips[:, 0])) / self.size
        if not self.character.anatomy.spine or trunk < 0.6 or (trunk < 2 and self.character.sprawl > 0.5):
            return 0.0
        return (0.45 if trunk < 2 else 0.8) / self.size

    @cached_property
    def sidestep_cost(self) -> float:
        """How many times shorter a sideways stride must be, for the legs not to cross."""
        beside = np.abs(self.cycle.homes[self.character.sides != 0, 1])
        room = 4 * float(beside.min()) + 0.15 * self.size if len(beside) else self.cycle.stride
        return float(np.clip(self.cycle.stride / room, 1, 2.2))

    @cached_property
    def ray_height(self) -> float:
        """Rays start this far above the route: over a step, but under a bridge."""
        return float(np.clip(1.5 * self.character.hip_height, 0.45 * self.size, 0.6 * self.size))

    @cached_property
    def low_hips(self) -> Array:
        """(legs, 3) each hip of the crouching creature, from its leg's home."""
        return self.character.hips * [1, 1, _CROUCH] - self.cycle.homes

    @cached_property
    def reaches(self) -> Array:
        """(legs,) how far a foot may be from its hip. A sprawled leg gains nothing from a crouch, so it keeps more."""
        return self.character.reaches * np.where(self.character.figure.sprawled, 0.92, 0.96)

    @cached_property
    def sole_rims(self) -> Array:
        """(legs, 8, 3) points round each sole, a little outside it."""
        return _rims(self.character.soles) + RIM_DIRECTIONS * 0.012 * self.size

    @cached_property
    def foot_rims(self) -> Array:
        """(legs, 8, 3) points round each whole foot, seen from above."""
        feet = [
            hull[length(hull) < _TIP * self.size] if pointed else hull
            for hull, pointed in zip(self.character.feet, self.character.figure.pointed, strict=True)
        ]
        return _rims([np.vstack(pair) for pair in zip(feet, self.character.soles, strict=True)])

    def knees(self, legs: Array | int, hips: Array, tips: Array, ups: Array) -> Array:
        """A point on the underside of each leg, half way from its hip to its tip."""
        chords = tips - hips
        arch = np.sqrt(np.maximum(self.character.reaches[legs] ** 2 - dot(chords, chords), 0)) / 2
        rise = np.where(self.character.figure.sprawled[legs], 0.5 * arch - 0.05 * self.size, -0.12 * self.size)
        return hips + chords / 2 + unit(reject(ups, unit(chords))) * rise[..., None]

    def leg_name(self, leg: int) -> str:
        return self.character.anatomy.legs[leg].name

    def cycle_at(self, speed: float) -> Cycle:
        settings = self.settings
        cycle_time = None if settings.stride else settings.cycle_time
        return choose_cycle(self.character, replace(settings, speed=speed, cycle_time=cycle_time))


def _rims(outlines: Sequence[Array]) -> Array:
    """The corners and the middles of the sides of the box round each outline, with the corners cut a little."""
    low, high = (np.array([pick(points, axis=0) for points in outlines]) * [1, 1, 0] for pick in (np.min, np.max))
    shape = np.array([(1, 0), (0.8, 1), (0, 1), (-0.8, 1), (-1, 0), (-0.8, -1), (0, -1), (0.8, -1)]) @ np.eye(2, 3)
    return ((low + high)[:, None] + (high - low)[:, None] * shape) / 2
