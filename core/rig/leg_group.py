"""Legs with as many segments, stacked so that they are solved together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import Array, Z, cross, dot, unit
from ..math.ik import Chains
from .leg_model import FOLD_STEPS, LegModel, fold_place

_KNEE_SIDE = 0.3  # how much the knee's side counts toward the way that a leg spreads; tuned


@dataclass(frozen=True, eq=False)
class LegGroup:
    """`LegModel`'s fields with a first axis of legs."""

    legs: Array  # their places among all the legs
    frames: Array
    hinges: Array
    spreads: Array  # level direction that a sprawled leg's plane turns from
    segments: Array  # (legs, segments, 3) in the leg's frame
    chains: Chains
    headings: Array  # (legs, segments) in the posture
    folds: Array
    max_reach: Array
    min_reach: Array

    def natural_angles(self, distance: Array, tuck: Array) -> Array:
        """Return the joint angles (frames, legs, segments) in which the legs fold to these chords (frames, legs)."""
        place = fold_place(distance, self.max_reach, self.min_reach)
        below = np.minimum(place.astype(int), FOLD_STEPS - 2)
        share, leg = (place - below)[..., None], np.arange(len(self.legs))
        loaded, lifted = (
            fold[leg, below] * (1 - share) + fold[leg, below + 1] * share for fold in self.folds.swapaxes(0, 1)
        )
        return loaded + (lifted - loaded) * tuck[..., None]


def group_legs(legs: Sequence[LegModel]) -> list[LegGroup]:
    counts = np.array([len(leg.lengths) for leg in legs])
    return [_group(legs, np.flatnonzero(counts == count)) for count in np.unique(counts)]


def _group(legs: Sequence[LegModel], places: Array) -> LegGroup:
    def stacked(name: str) -> Array:
        return np.array([getattr(legs[place], name) for place in places])

    frames, hinges = stacked("frame"), stacked("hinge")
    spreads = unit(cross(Z, hinges))
    spreads *= np.where(dot(spreads, frames[..., 0] + _KNEE_SIDE * frames[..., 1]) < 0, -1, 1)[:, None]
    chains = Chains(stacked("lengths"), stacked("low"), stacked("high"))
    segments, headings = np.diff(stacked("joints"), axis=1) @ frames, np.cumsum(stacked("angles"), 1)
    reaches = stacked("max_reach"), stacked("min_reach")
    return LegGroup(places, frames, hinges, spreads, segments, chains, headings, stacked("folds"), *reaches)
