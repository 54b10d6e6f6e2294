"""A rig's bones, target objects and constraints as plain data. Matrices are rigid 4x4s in armature space."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..math import Array, cross, reject, unit

Flags = tuple[bool, ...]  # X, Y and Z
ALL = (True, True, True)
NONE = (False, False, False)
FULL = 0.999  # an influence above this leaves nothing of what came before
IN_CHARGE = 0.5  # from this influence on, a constraint decides more than what came before
TRACKS = {"DAMPED_TRACK", "STRETCH_TO", "TRACK_TO", "LOCKED_TRACK"}
CARRIERS = {"CHILD_OF", "ARMATURE"}


class Constraint(NamedTuple):
    kind: str  # Blender's type
    influence: float  # 0 while it is muted
    switched: bool  # a driver or a key can turn it on or off
    target: int = -1
    along: float = 0.0  # distance along the target bone
    local: bool = False  # copies the target's own channels rather than its place in the world
    reorient: bool = False  # a local copy that allows for the two bones' different axes
    from_rest: bool = False  # the owner turns from its rest pose, whatever its parent does
    target_from_rest: bool = False  # and so is the target's turn measured
    mix: str = "REPLACE"  # or BEFORE or AFTER
    axes: Flags = ALL
    inverted: Flags = NONE
    order: str = "XYZ"
    matrix: Array | None = None  # Child Of and Armature: the target's inverse when it has no effect
    within: int = -1  # Child Of and Armature: the object in whose space that inverse applies; -1 for the world
    aim: Array | None = None  # tracks: the owner's axis that points at the target
    hinge: Array | None = None  # Locked Track: the owner's only axis of turning
    rest_length: float = 0.0  # Stretch To
    limits: Array | None = None  # Limit Rotation: (2, 3) radians
    chain: tuple[int, ...] = ()  # IK: from the first bone to the last
    pole: int = -1
    pole_angle: float = 0.0
    may_stretch: bool = False
    turns_tip: bool = False  # IK: the last bone also takes the target's rotation

    @property
    def copies_rotation(self) -> bool:
        return self.kind in ("COPY_TRANSFORMS", "COPY_ROTATION")

    @property
    def copies_location(self) -> bool:
        return self.kind in ("COPY_TRANSFORMS", "COPY_LOCATION")

    @property
    def replaces(self) -> bool:
        """Whether, at full influence, it leaves nothing of the channels that it copies."""
        return self.mix == "REPLACE" and all(self.axes)


class RigNode(NamedTuple):
    """A bone or an object."""

    parent: int  # a top bone's parent is its armature object; -1 for none
    offset: Array  # from the parent, with its own channels at rest
    basis: Array | None  # its channels while nothing keys them; None at rest
    constraints: tuple[Constraint, ...] = ()
    is_object: bool = False
    length: float = 0.0
    connected: bool = False
    hinged_to: int = -1  # a bone that does not inherit rotation takes it from this object
    local_location: bool = True
    control: bool = False  # meant for the animator, as opposed to the rig's machinery
    rotation_locks: Flags = NONE
    location_locks: Flags = NONE
    ik_weights: tuple[float, ...] = ()  # how readily IK turns it about X, Y and Z, and stretches it
    order: str = "XYZ"

    def overridden(self, rotation: bool) -> bool:
        """Return whether a constraint always discards the node's own rotation, or else its location."""
        return any(
            (each.copies_rotation if rotation else each.copies_location)
            and each.replaces
            and each.influence > FULL
            and not each.switched
            for each in self.constraints
        )


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes that the moving bones depend on. Node 0 is the armature object."""

    nodes: list[RigNode]
    bones: dict[int, int]  # skeleton bone: node

    @cached_property
    def inputs(self) -> list[list[int]]:
        """For each node, those that its pose depends on."""
        found = [[node.parent, *(each.target for each in node.constraints)] for node in self.nodes]
        for ik in self.iks:
            found[ik.chain[0]] += [ik.target, ik.pole]
        return [[number for number in numbers if number >= 0] for numbers in found]

    @cached_property
    def order(self) -> list[int]:
        """Each node after all that it depends on, as far as cycles allow."""
        order, seen = [], set()
        waiting = [(number, False) for number in reversed(range(len(self.nodes)))]
        while waiting:
            number, ready = waiting.pop()
            if ready:
                order.append(number)
            elif number not in seen:
                seen.add(number)
                waiting += [(number, True), *((each, False) for each in reversed(self.inputs[number]))]
        return order

    @cached_property
    def rests(self) -> Array:
        """(nodes, 4, 4) with no constraints."""
        return self._placed([True] * len(self.nodes))

    @cached_property
    def bind_poses(self) -> Array:
        """`rests` as in Edit mode, without the pose that a control was left in."""
        return self._placed([node.is_object for node in self.nodes])

    def _placed(self, with_basis: list[bool]) -> Array:
        places = np.tile(np.eye(4), (len(self.nodes) + 1, 1, 1))
        for number in self.order:
            node = self.nodes[number]
            place = places[node.parent] @ node.offset
            places[number] = place @ node.basis if with_basis[number] and node.basis is not None else place
        return places[:-1]

    @cached_property
    def iks(self) -> list[Constraint]:
        return [each for node in self.nodes for each in node.constraints if each.chain]

    @cached_property
    def chains(self) -> dict[int, Constraint]:
        """For each bone in an IK chain, the constraint: the one in use, or else one that can be switched on."""
        return {bone: each for each in sorted(self.iks, key=lambda each: each.influence) for bone in each.chain}

    @cached_property
    def _deforming(self) -> set[int]:
        return set(self.bones.values())

    def locks(self, number: int) -> tuple[Flags, Flags]:
        """Return the rotation and location locks. A deforming bone that is its own control has none."""
        node = self.nodes[number]
        if node.control and number in self._deforming:
            return NONE, NONE
        return node.rotation_locks, node.location_locks

    def in_one_chain(self, first: int, second: int) -> bool:
        return first in self.chains and second in self.chains[first].chain

    def carrier(self, number: int) -> int:
        """Return what the node rides on: a Child Of or Armature constraint's target, or else its parent."""
        node = self.nodes[number]
        held = [each.target for each in node.constraints if each.kind in CARRIERS and each.influence > IN_CHARGE]
        return held[-1] if held else node.parent

    def carriers(self, number: int) -> list[int]:
        """Return the node and all that it rides on, nearest first."""
        found: list[int] = []
        while number >= 0 and number not in found:
            found.append(number)
            number = self.carrier(number)
        return found

    def upstream(self, numbers: list[int]) -> set[int]:
        """Return these nodes and all that can move them."""
        found, waiting = set(), list(numbers)
        while waiting:
            number = waiting.pop()
            if number not in found:
                found.add(number)
                waiting += self.inputs[number]
        return found


def invert(matrices: Array) -> Array:
    """Return the inverse of rigid matrices (..., 4, 4)."""
    result = matrices.copy()
    result[..., :3, :3] = back = matrices[..., :3, :3].swapaxes(-1, -2)
    result[..., :3, 3:] = -back @ matrices[..., :3, 3:]
    return result


def rigid(matrices: Array) -> Array:
    """Return matrices (..., 4, 4) without scale or shear. Unlike the nearest rotation, this keeps a bone's Y axis."""
    result = matrices.copy()
    y = unit(matrices[..., :3, 1])
    x = unit(reject(matrices[..., :3, 0], y))
    result[..., :3, 0], result[..., :3, 1], result[..., :3, 2] = x, y, cross(x, y)
    return result
