"""The room that a walking body takes up, seen from above, and the ground that it can cross.

Places on the ground are complex numbers, x + iy, so that a heading is the factor `exp(i heading)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math import Array, Values
from ...rig.character import Character
from ...settings import Settings
from ..terrain.gaps import highest_step

# All tuned, in leg lengths.
_FOOT_TRAVEL = 0.3  # ahead of its home and behind it, that a walking foot goes
_ARM_ROOM = 0.16  # beside a shoulder, for an arm that hangs and swings
_SLIMMEST = 0.2  # half the width of a body that has no skin to measure


@dataclass(frozen=True)
class Capsule:
    """All that is within `radius` of the body's middle line, from `back` to `front` of creature space's origin."""

    back: float  # not above 0
    front: float
    radius: float
    height: float
    leg_length: float
    step: float  # the highest that it takes, up or down
    slope: float  # radians, the steepest that it stands on
    jump: float  # the longest, or 0

    @property
    def length(self) -> float:
        return self.front - self.back + 2 * self.radius

    @property
    def reach(self) -> float:
        """From the origin to the farther end."""
        return max(self.front, -self.back) + self.radius

    def as_disc(self) -> Capsule:
        """Return the room that it needs if it may face any way."""
        return replace(self, back=0.0, front=0.0, radius=self.reach)


def capsule_of(character: Character, settings: Settings) -> Capsule:
    """Return the capsule round the trunk, head, tail and striding feet."""
    skeleton, anatomy, posture, size = character.skeleton, character.anatomy, character.posture, character.leg_length
    hanging = [arm for arm in character.arms if arm.hangs]
    # Sprawled legs may rest laid out flat, and wings spread. Both are drawn in for a walk.
    chains = [leg.bones for leg, out in zip(anatomy.legs, character.sprawled, strict=True) if out]
    tops = [skeleton.index[bones[0]] for bones in (*chains, *(wing.bones for wing in anatomy.wings)) if bones]
    limbs = skeleton.family(*tops, *(arm.shoulder for arm in hanging))
    trunk = sorted(set(skeleton.family(skeleton.index[anatomy.body])) - set(limbs))
    skin = posture.points[skeleton.vertices_of(trunk)]
    feet = on_map((character.homes[:, None] + character.foot_rims).reshape(-1, 3))
    shoulders = on_map(posture.heads[[arm.shoulder for arm in hanging]])
    points = np.concatenate(
        [
            on_map(skin if len(skin) else posture.heads[trunk]),
            on_map(character.hips),
            feet + _FOOT_TRAVEL * size,
            feet - _FOOT_TRAVEL * size,
            shoulders + 1j * np.sign(shoulders.imag) * _ARM_ROOM * size,
        ]
    )
    radius = max(float(np.abs(points.imag).max()), _SLIMMEST * size)
    caps = np.sqrt(np.maximum(radius**2 - points.imag**2, 0))
    return Capsule(
        back=float((points.real + caps).min(initial=0)),
        front=float((points.real - caps).max(initial=0)),
        radius=radius,
        height=character.height,
        leg_length=size,
        step=highest_step(character),
        slope=float(np.radians(settings.slope_limit)),
        jump=settings.longest_jump * size * settings.jump,
    )


def capsule_for_all(bodies: Sequence[Capsule]) -> Capsule:
    """Return a body that gets through only where all of these do."""
    widest = {name: max(getattr(each, name) for each in bodies) for name in ("front", "radius", "height")}
    least = {name: min(getattr(each, name) for each in bodies) for name in ("back", "step", "slope", "jump")}
    return Capsule(leg_length=float(np.median([each.leg_length for each in bodies])), **widest, **least)


def on_map(points: Array) -> Array:
    """Return points (..., 3) as places."""
    return points[..., 0] + 1j * points[..., 1]


def in_space(places: Array, heights: Values) -> Array:
    return np.stack(np.broadcast_arrays(np.real(places), np.imag(places), heights), -1)


def direction(places: Array) -> Array:
    return np.asarray(places / np.maximum(np.abs(places), 1e-30))


def between_lines(first: Array, first_span: Array, second: Array, second_span: Array) -> tuple[Array, Array]:
    """Return the shortest way from the second line segment to the first, and the share of the first where it ends.

    Each segment is a place and the way from there to its other end (Ericson, Real-Time Collision Detection, 5.1.9).
    """
    apart, own, other = first - second, first_span.conj(), second_span.conj()
    a, e = (own * first_span).real + 1e-30, (other * second_span).real + 1e-30
    b, c, f = (own * second_span).real, (own * apart).real, (other * apart).real
    share = _within((b * f - c * e) / (a * e - b * b + 1e-6 * a * e))
    theirs = _within((b * share + f) / e)
    share = _within((b * theirs - c) / a)
    return apart + first_span * share - second_span * theirs, share


def _within(shares: Array) -> Array:
    return np.asarray(np.minimum(np.maximum(shares, 0), 1))
