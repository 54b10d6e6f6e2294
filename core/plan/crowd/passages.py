"""Where a body is on each frame, and how near two of them come."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math import Array, Values
from ...math.curves import at
from ..plan import Trajectory
from ..ways.bodies import Capsule, between_lines, on_map


@dataclass(frozen=True, eq=False)
class Passage:
    """Frames count from the scene's first. Before and after its own, the body stands."""

    body: Capsule
    points: Array  # (frames, 3)
    headings: Array  # (frames,) radians, unwrapped
    first: float = 0.0

    @staticmethod
    def along(body: Capsule, trajectory: Trajectory, first: float = 0.0) -> Passage:
        return Passage(body, trajectory.position, np.unwrap(np.angle(on_map(trajectory.rotation[..., 0]))), first)

    @property
    def last(self) -> float:
        return self.first + len(self.points) - 1

    def on(self, frames: Values) -> tuple[Array, Array]:
        """Return the points and the headings on these frames."""
        return at(self.points, frames - self.first), at(self.headings, frames - self.first)


def gaps_to(passage: Passage, others: Sequence[Passage], frames: Array) -> Array:
    """Return the room (others, frames) between one body and each other. It is below 0 where they overlap."""
    return _gaps(*_lines([passage], frames), *_lines(others, frames)) if others else np.zeros((0, len(frames)))


def closest_meetings(
    passages: Sequence[Passage], count: int, within: Array
) -> dict[tuple[int, int], tuple[float, int]]:
    """Return the least room and its frame for each pair that has less than `within` (passages,) allows.

    Only the pairs with one of the first `count` passages are looked at.
    """
    frames = np.arange(int(max(each.last for each in passages)) + 1)
    lines, found = _lines(passages, frames), {}
    middles, reaches = lines[0] + lines[1] / 2, np.array([each.body.length / 2 for each in passages]) + within
    for one in range(count):
        apart = np.abs(middles[one + 1 :] - middles[one]).min(axis=1)
        near = one + 1 + np.flatnonzero(apart < reaches[one + 1 :] + reaches[one])
        gaps = _gaps(*(each[one] for each in lines), *(each[near] for each in lines))
        for other, row in zip(near.tolist(), gaps, strict=True):
            if row.min() < min(within[one], within[other]):
                found[one, other] = float(row.min()), int(row.argmin())
    return found


def _lines(passages: Sequence[Passage], frames: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Return each body's back end, its span and its floor (passages, frames), and its radius and height."""
    points, headings = map(np.array, zip(*(each.on(frames) for each in passages), strict=True))
    sizes = [(each.body.back, each.body.front, each.body.radius, each.body.height) for each in passages]
    back, front, radius, height = np.array(sizes).T[..., None]
    ahead = np.exp(1j * headings)
    return on_map(points) + back * ahead, (front - back) * ahead, points[..., 2], radius, height


def _gaps(*both: Array) -> Array:
    back, span, floor, radius, height, other_back, other_span, other_floor, other_radius, other_height = both
    gaps = np.abs(between_lines(back, span, other_back, other_span)[0]) - radius - other_radius
    return np.where((floor > other_floor + other_height) | (other_floor > floor + height), np.inf, gaps)
