"""Which examples play, and how much of each, for a speed and a direction."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math import DEGREE, Array, smoothstep
from .model import Example

# All tuned.
_SAME_WAY = 20 * DEGREE  # examples that go this nearly the same way are told apart by speed
_WIDEST_BLEND = 100 * DEGREE  # examples whose directions differ by more are not blended, and the nearer plays alone
_BACKWARD = 60 * DEGREE  # an example also plays in reverse, if none goes this near to its opposite way
_REVERSE_RELUCTANCE = 25 * DEGREE  # a reversed example is chosen only if its direction is this much nearer


def angle_between(first: Array | float, second: Array | float) -> Array:
    return np.asarray((first - second + np.pi) % (2 * np.pi) - np.pi)


def with_reverses(examples: Sequence[Example]) -> list[Example]:
    """Return the examples, followed by those that have to be played backward for want of any that go that way."""
    ways = np.array([example.direction for example in examples])
    lacking = [each for each in examples if np.abs(angle_between(ways, each.direction + np.pi)).min() > _BACKWARD]
    return [*examples, *(example.reversed() for example in lacking)]


def direction_groups(examples: Sequence[Example], given: int, direction: float) -> list[tuple[float, Array]]:
    """Return the one or two ways nearest to a direction: the weight of each, and its examples from slow to fast.

    The first `given` examples are the user's own, and the rest are reversed.
    """
    offsets = angle_between(np.array([example.direction for example in examples]), direction)
    own, speeds = np.arange(len(examples)) < given, np.array([example.speed for example in examples])
    nearest = int(np.argmin(np.abs(offsets) + _REVERSE_RELUCTANCE * ~own))
    across = np.flatnonzero((offsets * offsets[nearest] < 0) & (np.abs(offsets - offsets[nearest]) > _SAME_WAY))
    chosen = {nearest: 1.0}
    if len(across):
        other = int(across[np.abs(offsets[across]).argmin()])
        if (gap := abs(offsets[other] - offsets[nearest])) <= _WIDEST_BLEND:
            chosen = {nearest: abs(offsets[other]) / gap, other: abs(offsets[nearest]) / gap}
    groups = [np.flatnonzero(np.abs(angle_between(offsets, offsets[each])) <= _SAME_WAY) for each in chosen]
    return [(weight, group[speeds[group].argsort()]) for weight, group in zip(chosen.values(), groups, strict=True)]


def speed_weights(speeds: Array, speed: float) -> Array:
    """Return the weight of each of these rising speeds. Near one of them, it plays almost alone."""
    place = np.interp(speed, speeds, np.arange(len(speeds)))
    return smoothstep(np.abs(np.arange(len(speeds)) - place), 1, 0)
