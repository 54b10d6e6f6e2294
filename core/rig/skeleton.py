"""A rig at rest, as plain arrays in world space."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..math import Array, rotate
from ..math.skinning import Skin


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The bones worth posing, parents before children.

    On a plain rig that is every bone. On a control rig it is the deforming bones and the root,
    each parented to the one that it follows in effect. So are the pieces of a skeleton that has lost its hierarchy.
    """

    names: tuple[str, ...]
    parents: Array  # (bones,), -1 at the top
    heads: Array  # (bones, 3)
    tails: Array  # (bones, 3); importers invent these
    axes: Array  # (bones, 3, 3), columns are the bone's unit X, Y and Z
    deforms: Array  # (bones,) bool
    limits: Array  # (bones, 3, 2) radians from rest about each axis; infinite if free, zero if locked
    skin: Skin  # of every mesh that the rig moves; empty when there is none
    connected: Array | None = None  # (bones,) bool: cannot be moved off its parent
    ik_ends: Array | None = None  # (chains, 3) where the rig's own IK chains end
    unweighted: tuple[str, ...] = ()  # the meshes of which some faces follow no bone
    lifts: Array | None = None  # (bones, 3) from Blender's head to the one here, which is a floating foot's virtual hip

    def lifted(self, rotations: Array, heads: Array, way: int = 1) -> Array:
        """Return Blender's posed heads (..., bones, 3) as they are here, or with `way` -1 the reverse."""
        return heads if self.lifts is None else heads + way * rotate(rotations, self.lifts)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: bone for bone, name in enumerate(self.names)}

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                found[parent].append(bone)
        return tuple(map(tuple, found))

    @cached_property
    def own_vertices(self) -> list[Array]:
        """Per bone, the indices of the vertices that follow it more than any other."""
        strongest = self.skin.bones[:, 0]
        order = np.argsort(strongest, kind="stable")
        return np.split(order, np.searchsorted(strongest[order], np.arange(1, len(self.names))))

    @cached_property
    def weights(self) -> Array:
        """(bones,) how much skin each moves, in vertices."""
        return np.bincount(self.skin.bones.ravel(), self.skin.weights.ravel(), len(self.names))

    def shared_skin(self, bones: Sequence[int]) -> Array:
        """Return (given bones, all bones) how much skin the two move together, in vertices."""
        skin, rows = self.skin, np.full(len(self.names), -1)
        rows[list(bones)] = range(len(bones))
        shared = np.zeros((len(bones), len(self.names)))
        vertices, slots = np.nonzero((rows[skin.bones] >= 0) & (skin.weights > 0))
        both = np.minimum(skin.weights[vertices], skin.weights[vertices, slots, None])
        np.add.at(shared, (rows[skin.bones[vertices, slots, None]], skin.bones[vertices]), both)
        shared[range(len(bones)), list(bones)] = 0
        return shared

    def reparented(self, parents: Array) -> Skeleton:
        """Return the skeleton with other parents. Its bones are numbered again, to keep parents first."""
        changed = replace(self, parents=parents)
        order = list(dict.fromkeys(b for bone in range(len(parents)) for b in (*changed.ancestors(bone)[::-1], bone)))
        places = np.append(np.argsort(order), -1)
        columns = ("heads", "tails", "axes", "deforms", "limits", "connected")
        return replace(
            self,
            names=tuple(self.names[bone] for bone in order),
            parents=places[parents[order]],
            skin=replace(self.skin, bones=places[self.skin.bones]),
            **{name: values[order] for name in columns if (values := getattr(self, name)) is not None},
        )

    def ancestors(self, bone: int) -> list[int]:
        """Return the bones above this one, its parent first."""
        found = []
        while (bone := int(self.parents[bone])) >= 0:
            found.append(bone)
        return found

    def above(self, bones: Iterable[int]) -> set[int]:
        """Return the ancestors of all these bones. A long spine is climbed once, however many legs hang from it."""
        found: set[int] = set()
        for bone in bones:
            while (bone := int(self.parents[bone])) >= 0 and bone not in found:
                found.add(bone)
        return found

    def family(self, *bones: int) -> list[int]:
        """Return these bones and all their descendants, parents first."""
        found, waiting = set(), list(bones)
        while waiting:
            bone = waiting.pop()
            if bone not in found:
                found.add(bone)
                waiting.extend(self.children[bone])
        return sorted(found)

    def vertices_of(self, bones: Sequence[int]) -> Array:
        """Return the indices of the vertices that follow one of these bones more than any other."""
        own = self.own_vertices
        return np.sort(np.concatenate([np.zeros(0, int), *(own[bone] for bone in set(bones))]), kind="stable")
