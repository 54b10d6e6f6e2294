"""Legs with as many segments, stacked so that they are solved together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..math import Array, Values, Z, cross, dot, unit
from ..math.curves import soft_limit
from ..math.ik import Chains, phasors
from .leg_model import FOLD_STEPS, LegModel, fold_place

_KNEE_SIDE = 0.3  # how much the knee's side counts toward the way that a leg spreads; tuned
_HOCK_ROOM = 0.75  # share of its room to bend that a last joint may use, so that the leg spans its chord; tuned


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

    @cached_property
    def from_planes(self) -> Array:
        """(legs, segments, 3, 4) A segment's axes times this are its rotation from the posture, and the segment."""
        back = np.broadcast_to(self.frames.swapaxes(1, 2)[:, None], (*self.segments.shape, 3))
        return np.concatenate([back, self.segments[..., None]], -1)

    def natural_angles(self, distance: Array, tuck: Array, hock: Values = 0.0) -> Array:
        """Return the joint angles (frames, legs, segments) in which the legs fold to these chords (frames, legs)."""
        place = fold_place(distance, self.max_reach, self.min_reach)
        below = np.minimum(place.astype(int), FOLD_STEPS - 2)
        share, rows = (place - below)[..., None], below + np.arange(len(self.legs)) * 2 * FOLD_STEPS
        folds = self.folds.reshape(-1, self.folds.shape[-1])
        loaded, lifted = (
            folds.take(each, 0) * (1 - share) + folds.take(each + 1, 0) * share for each in (rows, rows + FOLD_STEPS)
        )
        angles = loaded + (lifted - loaded) * tuck[..., None]
        return self._with_hock(angles, distance, hock) if angles.shape[-1] > 2 and np.any(hock) else angles

    def _with_hock(self, angles: Array, distance: Array, hock: Values) -> Array:
        """Return the angles with the last joint bent more, as far as the one above can open to keep the chord.

        The hip is left for the solver to aim.
        """
        chains, angles = self.chains, angles.copy()
        sides = np.where(chains.low < -chains.high, -1, 1)
        bend, upper, lower = angles[..., -1] * sides[:, -1], *chains.lengths[:, -2:].T
        above = (chains.lengths[:, :-2] * phasors(angles[..., :-2].cumsum(-1))).sum(-1)
        deepest = np.arccos(
            np.clip(((distance - np.abs(above)).clip(0) ** 2 - upper**2 - lower**2) / (2 * upper * lower), -1, 1)
        )
        straightest = np.where(sides > 0, chains.low, -chains.high)[:, -1]
        room = np.where(hock > 0, _HOCK_ROOM * (deepest - bend), bend - straightest).clip(0)
        angles[..., -1] += sides[:, -1] * soft_limit(hock, room)

        bones = chains.bones(chains.legal(angles))
        below = bones[..., -2] + bones[..., -1]
        cosine = (distance**2 - np.abs(above) ** 2 - np.abs(below) ** 2) / (2 * np.abs(above * below) + 1e-30)
        between = np.angle(below / above)
        angles[..., -2] += np.where(between < 0, -1, 1) * np.arccos(np.clip(cosine, -1, 1)) - between
        return chains.legal(angles)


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
