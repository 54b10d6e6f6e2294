"""Everything about a standing creature that posing needs, in creature space."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...math import Array, smoothstep
from ..leg_model import Limb
from .posture import Posture
from .probes import Probes, stack_probes
from .soles import Sole


@dataclass(frozen=True, eq=False)
class LegShape:
    bones: list[int]
    girdle: int | None
    size: float  # from hip to sole along the joints
    sprawled: bool
    sole: Sole
    limb: Limb
    loose: bool  # its first bone can be moved off its parent

    @property
    def pointed(self) -> bool:
        return self.sole.foot == len(self.bones)

    def moved(self, by: Array) -> LegShape:
        points = {name: getattr(self.sole, name) + by for name in ("middle", "ankle", "heel", "ball", "tip", "probes")}
        return replace(self, sole=replace(self.sole, **points), limb=replace(self.limb, joints=self.limb.joints + by))


@dataclass(frozen=True, eq=False)
class Figure:
    posture: Posture
    parents: list[int]  # what each bone rides on; see `posture.carriers`
    legs: tuple[LegShape, ...]
    height: float  # of the whole body
    belly: float  # clearance under the trunk
    notes: tuple[str, ...]
    derived: dict[Any, Any] = field(default_factory=dict)  # what the motion stages work out once per figure

    @cached_property
    def sizes(self) -> Array:
        return np.array([leg.size for leg in self.legs])

    @cached_property
    def stubby(self) -> float:
        """0 for a person's proportions, 1 for a big-headed figure whose steps must be bolder to be seen."""
        return float(smoothstep(self.legs[0].limb.joints[0, 2] / self.height, 0.45, 0.28)) * (len(self.legs) <= 2)

    @cached_property
    def plantigrade(self) -> bool:
        """Walks on two nearly straight legs, heel first."""
        knee_ahead = [len(leg.limb.lengths) < 3 and leg.limb.frame[0, 1] > -0.5 for leg in self.legs]
        return len(self.legs) <= 2 and all(knee_ahead) and bool((self.chords > 0.9 * self.easy).any())

    @cached_property
    def sprawled(self) -> Array:
        return np.array([leg.sprawled for leg in self.legs])

    @cached_property
    def pointed(self) -> Array:
        return np.array([leg.pointed for leg in self.legs])

    @cached_property
    def shod(self) -> Array:
        """Has a shoe with no bone of its own, which rolls as the leg leans and so lifts it."""
        return self.pointed & ~self.sprawled & (self.foot_sizes[:, 0] > 0.12 * self.sizes)

    @cached_property
    def jointed(self) -> Array:
        return np.array([len(leg.limb.lengths) > 1 for leg in self.legs])

    @cached_property
    def loose(self) -> Array:
        return np.array([leg.loose for leg in self.legs])

    @cached_property
    def chords(self) -> Array:
        return np.array([leg.limb.chord for leg in self.legs])

    @cached_property
    def easy(self) -> Array:
        return np.array([leg.limb.easy for leg in self.legs])

    @cached_property
    def longest(self) -> Array:
        return np.array([leg.limb.longest for leg in self.legs])

    @cached_property
    def usable(self) -> Array:
        """The reach beyond which the body comes down. That helps a sprawled leg little, so it stretches first."""
        return np.where(self.sprawled, (self.easy + self.longest) / 2, self.easy)

    @cached_property
    def probes(self) -> Probes:
        return stack_probes(self.posture, [leg.sole for leg in self.legs])

    @cached_property
    def pivots(self) -> Array:
        """Ankle, heel, ball and tip from the middle of each sole: (4, legs, 3)."""
        soles = [leg.sole for leg in self.legs]
        return np.stack([np.array([s.ankle, s.heel, s.ball, s.tip]) - s.middle for s in soles], 1)

    @cached_property
    def foot_sizes(self) -> Array:
        """Length and width of each foot: (legs, 2)."""
        return np.array([np.ptp(leg.sole.hull[:, :2], axis=0) for leg in self.legs])
