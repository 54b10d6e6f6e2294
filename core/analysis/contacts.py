"""Which parts of each sole touch the ground, and how far they slide, from the poses alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..math import TINY, Array, Values, Z, inverse, least
from ..rig.animation import Animation
from ..rig.character import Character

TOUCH = 0.01  # leg lengths; a point of a sole that is this near to the ground touches it
FLOOR_PERCENTILE = 15  # of a foot's heights, taken as its floor; in any gait it is down for longer than this


@dataclass(frozen=True, eq=False)
class Supports:
    """The plane of the ground under each foot. Arrays are (frames, legs, ...), world space."""

    origins: Array
    axes: Array  # two ways in which a slide is measured, and the plane's normal
    known: Array  # bool: the ground really is that plane there
    planted: Array  # bool: the foot is meant to be on it
    moving: bool = False  # the planes move with the ground, and feet should move with them
    bumps: Array | float = 0.0  # (frames, legs, probes) of the ground above the plane

    @cached_property
    def is_level(self) -> bool:
        """Whether the axes are the world's, but for rounding."""
        return bool(np.abs(self.axes - np.eye(3)).max() < TINY)


def sole_points(character: Character, animation: Animation) -> Array:
    """Return the probes of each sole (frames, legs, 3, probes), world space."""
    probes = character.sole_probes
    return probes.skinned(animation.rotations[:, probes.bones], animation.heads[:, probes.bones])


def floor_height(soles: Array) -> float:
    """Return the height of the level floor that these soles (frames, legs, 3, probes) mostly rest on."""
    return float(np.median(np.percentile(soles[:, :, 2].min(-1), FLOOR_PERCENTILE, axis=0)))


def level_supports(soles: Array, heights: Values) -> Supports:
    shape = soles.shape[:2]
    origins, axes = (
        np.broadcast_to(np.multiply.outer(heights, Z), (*shape, 3)),
        np.broadcast_to(np.eye(3), (*shape, 3, 3)),
    )
    return Supports(origins, axes, np.ones(shape, bool), np.zeros(shape, bool))


def sole_heights(soles: Array, supports: Supports) -> Array:
    """Return each probe's height above its support (frames, legs, probes); infinite where that is not known."""
    if supports.is_level:
        heights = soles[:, :, 2] - supports.origins[..., 2:]
    else:
        normals = supports.axes[..., None, :, 2]
        heights = (normals @ soles - normals @ supports.origins[..., None])[:, :, 0]
    heights -= supports.bumps
    heights[~supports.known] = np.inf
    return np.asarray(heights)


def slides(soles: Array, supports: Supports, touching: Array, loop: bool, scraping: Array | float = np.inf) -> Array:
    """Return how far each foot has slid in its contact so far (frames - 1, legs), after each interval.

    A foot may roll, so only its stillest touching probe counts. A contact's first and last intervals are the landing
    and the lift, and are left out. `scraping` (frames, legs) is how far the stillest of any other skin on the ground
    moves to the next frame.
    """
    if supports.moving:
        moves = np.diff(inverse(supports.axes[..., :2]) @ (soles - supports.origins[..., None]), axis=0)
    elif supports.is_level:
        moves = np.diff(soles[:, :, :2], axis=0)
    else:
        moves = inverse(supports.axes[:-1, :, :, :2]) @ np.diff(soles, axis=0)
    np.square(moves, out=moves)
    stillest = np.sqrt(least(np.where(touching[:-1], moves[:, :, 0] + moves[:, :, 1], np.inf)))
    scraping = np.broadcast_to(scraping, touching.shape[:2])
    down, stillest = touching.any(-1) | np.isfinite(scraping), np.minimum(stillest, scraping[:-1])
    held = down[:-1] & down[1:]
    inner = held & np.roll(held, 1, 0) & np.roll(held, -1, 0)
    steps = np.where(inner, stillest, 0)
    if loop:  # a contact may span the loop's end, and one that never ends counts for one round
        steps, held = np.vstack([steps * ~held.all(0), steps]), np.vstack([held, held])
    totals = np.cumsum(steps, 0)
    return (totals - np.maximum.accumulate(np.where(held, 0, totals)))[-len(inner) :]
