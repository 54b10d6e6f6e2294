"""A few points of a body part's skin, spread evenly, that stand for it against the ground."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..math import Array, length, outermost, sphere_directions
from ..math.skinning import Probes, Skin
from .character import Character

_EXTREMES = sphere_directions(26)  # the points that stick out farthest in these directions are always taken
_WAYS_DOWN = sphere_directions(160)[80:]  # and those in these, if they stick out past the rest
_SAG = 0.012  # leg lengths by which they have to. Tuned
_NEAR_SOLE = 0.4  # leg lengths from a sole, beyond which points are ever farther apart. Tuned
_RISING_GROUND = 0.5  # the slope that the ground may have before and behind the legs. Tuned
_AT_ONCE = 16  # points, whose distances to all the vertices are taken together
_MOST_LOOKED_AT = 3000  # vertices; more would only make the choice slower


@dataclass(frozen=True, eq=False)
class Samples:
    probes: Probes  # one group, at rest
    standing: Array  # (points, 3) in the posture
    posed: Probes  # the same group, for rotations from the posture

    @staticmethod
    def of(character: Character, at_rest: Skin, standing: Array) -> Samples:
        probes = Probes.of([at_rest], character.skeleton.heads)
        return Samples(probes, standing, probes.turned(character.posture.turns))

    @cached_property
    def bones(self) -> list[int]:
        """Those that move the points."""
        return [int(bone) for bone in self.probes.bones[0]]

    @property
    def weights(self) -> Array:
        """(points, bones)."""
        return self.probes.offsets[0, 3::4].T

    def skinned(self, turns: Array, heads: Array) -> Array:
        """Return the points (frames, points, 3), from the turns from rest and the heads of `bones` on each frame."""
        return self.probes.skinned(turns[:, None], heads[:, None])[:, 0].swapaxes(1, 2)

    def from_posture(self, turns: Array, heads: Array) -> Array:
        """Return `skinned` from turns from the posture. Pass only the rows of the axes that are wanted."""
        return self.posed.skinned(turns[:, None], heads[:, None])[:, 0].swapaxes(1, 2)


def sample_skin(
    character: Character,
    pieces: Sequence[Sequence[int]],
    spacing: float,
    most: int,
    below: float = np.inf,
    sole: Array | None = None,
) -> Samples:
    """Return the extremes of each piece's bones, and up to `most` more points that are `spacing` leg lengths apart.

    Only skin that stands `below` a height over rising ground counts, if there is any. Bones with no skin give their
    joints. Points are closest together near the middle of a `sole`.
    """
    skeleton, posture, bones = character.skeleton, character.posture, [bone for piece in pieces for bone in piece]
    vertices = skeleton.vertices_of(bones)
    if not len(vertices):
        return samples_on(character, bones, posture.heads[bones])

    def heights(own: Array) -> Array:
        x, hips = posture.points[own, 0], character.hips[:, 0]
        return np.asarray(posture.points[own, 2] - _RISING_GROUND * np.abs(x - x.clip(hips.min(), hips.max())))

    highest = max(below, heights(vertices).min())
    vertices, *owned = (own[heights(own) <= highest] for own in (vertices, *map(skeleton.vertices_of, pieces)))
    taken = [vertex for own in owned if len(own) for vertex in own[outermost(posture.points[own], _EXTREMES)].tolist()]
    most += len(taken)
    vertices = vertices[:: 1 + len(vertices) // _MOST_LOOKED_AT]
    columns = posture.points[vertices].T.copy()

    shares = 1 if sole is None else 1 / (1 + (length(columns.T - sole) / (_NEAR_SOLE * character.leg_length)) ** 4)

    def squares_to(chosen: list[int]) -> Array:
        apart = columns[:, None] - posture.points[chosen].T[..., None]
        return np.asarray(np.square(apart, out=apart).sum(0).min(0) * shares)

    distinct = list(set(taken))  # A few at a time stay in the processor's cache.
    nearest = np.min([squares_to(distinct[at : at + _AT_ONCE]) for at in range(0, len(distinct), _AT_ONCE)], 0)
    while len(taken) < most and nearest[farthest := nearest.argmax()] > (spacing * character.leg_length) ** 2:
        taken.append(vertices[farthest])
        nearest = np.minimum(nearest, squares_to(taken[-1:]))
    # A bulky part would still rest on the ground between those.
    reach = _WAYS_DOWN @ columns
    short = reach.max(1) - (_WAYS_DOWN @ posture.points[taken].T).max(1)
    taken += np.unique(vertices[reach.argmax(1)[short > _SAG * character.leg_length]]).tolist()
    return Samples.of(character, skeleton.skin.part(np.array(taken)), posture.points[taken])


def samples_on(character: Character, bones: Sequence[int], points: Array) -> Samples:
    """Return points (n, 3) of the posture as samples, each fixed to its bone."""
    skin = Skin(points, np.array(bones)[:, None], np.ones((len(bones), 1)))
    return Samples.of(character, character.posture.at_rest(skin), points)
