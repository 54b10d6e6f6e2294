"""The channels that put each control where it is wished."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..math import Array, Y, axis_angle, inverse, length, rotate, unrotate
from ..math.channels import from_euler, nearest_euler
from ..work import Work
from .mechanism import Mechanism
from .model import CARRIERS, FULL, NONE, TRACKS, Constraint, Flags, invert, rigid
from .tangles import tangles
from .wishes import Motion, Signals, Wishes

# All tuned.
_NO_TURN = 3e-4  # radians; a smaller turn needs no keys
_NO_SHIFT = 2e-4  # leg lengths; a smaller move needs no keys
_SLIGHT_SHIFT = 4e-3  # leg lengths; the same for a control that moves no foot
_ROUNDING = 1e-5  # radians or leg lengths, by which single precision may change a pose
_ONLY_TWIST = (True, False, True)  # the rotation locks of a bone that may only turn about its length
_CLOSING_ROUNDS = 2  # times that controls are shifted to bring IK targets onto their goals


class Keyed(NamedTuple):
    rotation: Array | None  # (frames, 3, 3)
    location: Array | None  # (frames, 3)
    source: int  # the deforming bone that it serves; -1 for none in particular


@dataclass(frozen=True, eq=False)
class Solution:
    keyed: dict[int, Keyed]  # by node
    bases: dict[int, Array]

    def is_like(self, other: Solution, leg_length: float) -> bool:
        """Return whether both pose the same controls, and the same but for rounding."""
        alike = _ROUNDING * np.array([1, 1, 1, leg_length])
        return self.bases.keys() == other.bases.keys() and all(
            (np.abs(basis - other.bases[number]) < alike).all() for number, basis in self.bases.items()
        )


class Solver:
    def __init__(self, wishes: Wishes, motion: Motion) -> None:
        graph = wishes.graph
        self.graph, self.wishes, self.motion, self.signals = graph, wishes, motion, Signals(motion)
        self.corrections: dict[int, Array] = {}
        self.left: set[int] = set()  # see `leave_tangles`
        # By IK target: how far beyond its place it must be, for its chain to end there.
        self._leads: dict[int, Array] = {}
        self.turning, self.moving = map(set, _keyable(wishes))

    def leave_tangles(self, taken: Collection[int]) -> None:
        """Key nothing that only bends the legs' tangled IK chains.

        A group is keyed after all if it has a node in `taken`, or one that the travel would leave behind.
        """
        for nodes in tangles(self.graph):
            carried = all((self.moving - nodes).intersection(self.graph.carriers(number)) for number in nodes)
            if carried and nodes <= self.wishes.bearing and nodes.isdisjoint(taken):
                self.left |= nodes
        self.turning -= self.left
        self.moving -= self.left

    def solve(self, sketched: bool = False) -> Work[Solution]:
        """In a sketch, an IK chain is taken to end up as it is wished, so its tweaks make up for nothing."""
        shifts = dict(self._leads)
        posing = (_Sketching if sketched else _Posing)(self, shifts)
        for remaining in reversed(range(_CLOSING_ROUNDS + 1)):
            for number in self.graph.order:
                if number in self.turning or number in self.moving:
                    posing.pose(number)
                    yield
            moved = self._close_gaps(posing, shifts) if remaining else set()
            if not moved:
                break
            posing.forget(moved)
        for number in filter(self._left_to_pole, list(posing.keyed)):
            posing.keyed[number] = posing.keyed[number]._replace(rotation=posing.identity[:, :3, :3])
        return Solution(posing.keyed, posing.bases)

    def learn(self, solution: Solution, real: Array) -> Work[None]:
        """Note how the real rig, posed as `real` (frames, nodes, 4, 4) by this solution, differs from the model."""
        model = Mechanism(self.graph, self.motion.object_motion)
        model.bases = solution.bases
        for number, poses in enumerate(real.swapaxes(0, 1)):
            model.poses[number] = rigid(poses)
            yield
        stretches = dict(enumerate(length(real[..., :3, 1]).T))
        self.corrections, expected = {}, dict[int, Array]()
        for number in range(1, len(self.graph.nodes)):
            ik = self.graph.chains.get(number)
            if number not in expected:  # An IK chain is worked out once for all its bones.
                inputs = (each for own in (ik.chain if ik else [number]) for each in self.graph.inputs[own])
                model.stretches = {each: stretches[each] for each in inputs if self._is_bone(each)}
                found = model.work_out(number)
                expected |= {each: pose for each, pose in found.items() if self.graph.chains.get(each) is ik}
            correction = invert(expected.pop(number)) @ model.poses[number]
            turned = np.abs(correction[:, :3, :3] - np.eye(3)).max() > _NO_TURN
            if turned or np.abs(correction[:, :3, 3]).max() > _NO_SHIFT * self.wishes.leg_length:
                self.corrections[number] = correction
            yield
        self._lead_tips(real)

    def _lead_tips(self, real: Array) -> None:
        """Move on the targets of chains that pull against each other and end short, unless a foot rides on them."""
        graph = self.graph
        holding = {number for bone in self.wishes.legs for number in graph.carriers(graph.bones[bone])}
        for ik in graph.iks:
            goal, end = self.wishes.goals.get(ik.target), ik.chain[-1]
            if goal and end in self.left and ik.target in self.moving - holding:
                tip = real[:, end, :3, 3] + graph.nodes[end].length * real[:, end, :3, 1]
                self._leads[ik.target] = self._leads.get(ik.target, 0) + self.signals[goal.position] - tip

    def _is_bone(self, number: int) -> bool:
        return not self.graph.nodes[number].is_object

    def roots(self) -> list[int]:
        """Return the bones that would carry the travel."""
        graph = self.graph
        tops = {number for number, node in enumerate(graph.nodes) if graph.nodes[graph.carrier(number)].is_object}
        return [number for number in sorted(tops & self.moving) if self._is_bone(number)]

    def _left_to_pole(self, number: int) -> bool:
        """Return whether the node starts an IK chain that its pole alone turns, and may not twist in it.

        Such a bone is keyed at rest: Blender's solver loses its target if it starts from one that is swung far.
        """
        ik = self.graph.chains.get(number)
        if ik is None or number != ik.chain[0] or ik.pole < 0 or ik.influence <= FULL or ik.switched:
            return False
        about_x, about_y, about_z, _ = self.graph.nodes[number].ik_weights
        return about_y == 0 and min(about_x, about_z) > 0

    def _close_gaps(self, posing: _Posing, shifts: dict[int, Array]) -> set[int]:
        """Where a foot-roll mechanism leaves an IK target off its goal, shift the controls that carry it."""
        moved = set()
        for target, goal in self.wishes.goals.items():
            leg = self.wishes.legs.get(goal.source)
            if leg is None or target in self.moving:
                continue
            gap = self.signals[goal.position] - posing.pose(target)[:, :3, 3]
            if length(gap).max() < _NO_SHIFT * self.wishes.leg_length:
                continue
            for number in self.graph.carriers(target):
                spot = self.wishes.spots.get(number)
                if number in self.graph.chains or not spot or self.wishes.legs.get(spot.source) != leg:
                    break
                if number in self.moving and number not in moved:
                    shifts[number] = shifts.get(number, 0) + gap
                    moved.add(number)
        return moved


@lru_cache(maxsize=1)
def _keyable(wishes: Wishes) -> tuple[list[int], list[int]]:
    """Return the nodes whose rotation is ours to key, and those whose location is."""
    nodes = wishes.graph.order
    return [each for each in nodes if _can_turn(wishes, each)], [each for each in nodes if _can_move(wishes, each)]


def _can_turn(wishes: Wishes, number: int) -> bool:
    node, wish = wishes.graph.nodes[number], wishes.turns.get(number)
    if wish is None or number == 0 or node.overridden(rotation=True):
        return False
    locks = wishes.graph.locks(number)[0]
    if not node.control:  # machinery is keyed only when nothing else can pose a deforming bone
        return wish.direct and not any(locks) and not any(each.kind in TRACKS for each in node.constraints)
    if locks == _ONLY_TWIST:  # it either points a knee, or is a fine adjustment best left to the rig
        return any(_steers(wishes, number, ik.chain[0]) for ik in wishes.graph.iks)
    return not all(locks)


def _steers(wishes: Wishes, number: int, thigh: int) -> bool:
    wish = wishes.turns.get(thigh)
    return bool(wish and wish.source == wishes.turns[number].source and number in wishes.graph.carriers(thigh))


def _can_move(wishes: Wishes, number: int) -> bool:
    node, spot = wishes.graph.nodes[number], wishes.spots.get(number)
    if spot is None or number == 0 or node.connected or node.overridden(rotation=False):
        return False
    locks = wishes.graph.locks(number)[1]
    return not all(locks) if node.control else spot.direct and not any(locks)


class _Posing(Mechanism):
    """Keys each control at the moment when everything that carries it has been posed."""

    def __init__(self, solver: Solver, shifts: dict[int, Array]) -> None:
        super().__init__(solver.graph, solver.motion.object_motion)
        self.solver, self.shifts, self.corrections = solver, shifts, solver.corrections
        self.keyed: dict[int, Keyed] = {}
        self.poses.update(solver.motion.fixed)

    def forget(self, numbers: set[int]) -> None:
        """Drop the poses of these nodes and of all that depends on them."""
        stale = set(numbers)
        for number in self.graph.order:
            if number in stale or not stale.isdisjoint(self.graph.inputs[number]):
                stale.add(number)
                for table in (self.poses, self.bases, self.keyed):
                    table.pop(number, None)

    def basis(self, number: int, frame: Array) -> Array | None:
        solver, node = self.solver, self.graph.nodes[number]
        turns, moves = number in solver.turning, number in solver.moving
        if not (turns or moves):
            return node.basis
        base, after = self._mounting(number, frame)
        # What the real rig was seen to add to this control is taken off in advance.
        added = self.identity if number in self.graph.chains else self.corrections.get(number, self.identity)
        if added is not self.identity:
            after = added[:, :3, :3] if after is None else after @ added[:, :3, :3]
        rotation_locks, location_locks = self.graph.locks(number)
        idle = self.identity[0] if node.basis is None else node.basis
        basis = idle[None].repeat(len(frame), 0)
        rotation = location = None
        source = -1
        if turns:
            wish = solver.wishes.turns[number]
            turned = inverse(base[:, :3, :3]) @ solver.signals.rotation(wish)
            turned = _within(turned if after is None else turned @ inverse(after), rotation_locks, node.order)
            # A bone's own control is keyed even where it has nothing to add, for the animator to start from.
            expected = node.control and wish.direct and solver.motion.turned[wish.source]
            if expected or np.abs(turned - idle[:3, :3]).max() > _NO_TURN:
                basis[:, :3, :3] = rotation = turned
                source = wish.source
        if moves:
            spot = solver.wishes.spots[number]
            least = _NO_SHIFT if number in solver.wishes.bearing else _SLIGHT_SHIFT
            head = solver.signals[spot.position]
            if number in self.shifts:
                head = head + self.shifts[number]
            if any(spot.point.tolist()):
                # A point that swings with a tracking or copied rotation is best judged by the rotation wished for.
                aim = solver.wishes.turns.get(number) if node.constraints else None
                axes = solver.signals.rotation(aim) if aim else base[:, :3, :3] @ basis[:, :3, :3]
                head = head - axes @ spot.point
            if added is not self.identity:
                head = head - rotate(base[:, :3, :3] @ basis[:, :3, :3], added[:, :3, 3])
            moved = ((head - base[:, :3, 3])[:, None] @ base[:, :3, :3])[:, 0]
            moved = np.where(location_locks, idle[:3, 3], moved) if any(location_locks) else moved
            if np.abs(moved - idle[:3, 3]).max() > least * solver.wishes.leg_length:
                basis[:, :3, 3] = moved
                location = self._as_location(number, frame, moved)
                source = spot.source if source < 0 else source
        if rotation is None and location is None:
            return node.basis
        self.keyed[number], self.bases[number] = Keyed(rotation, location, source), basis
        return basis

    def _mounting(self, number: int, frame: Array) -> tuple[Array, Array | None]:
        """Return what the node's constraints add to its channels: a frame before them, and any rotation after."""
        base, after = frame, None
        for each in self.graph.nodes[number].constraints:
            if each.mix == "AFTER" and each.copies_rotation:
                turn = inverse(frame[:, :3, :3]) @ self.constrain(number, each, frame, frame)[:, :3, :3]
                after = turn if after is None else after @ turn
            elif each.kind in CARRIERS or each.mix != "REPLACE":
                base = self.constrain(number, each, base, frame)
        return base, after

    def _as_location(self, number: int, frame: Array, moved: Array) -> Array:
        """Return a move in the location's own axes, which differ without Inherit Rotation or Local Location."""
        node = self.graph.nodes[number]
        if node.local_location and node.hinged_to < 0:
            return moved
        axes = self.poses.get(node.parent, frame @ invert(node.offset))[:, :3, :3]
        if node.local_location:
            axes = axes @ node.offset[:3, :3]
        return unrotate(axes, rotate(frame[:, :3, :3], moved))


class _Sketching(_Posing):
    def _reach(self, ik: Constraint, poses: list[Array]) -> list[Array]:
        wishes, signals = self.solver.wishes, self.solver.signals
        if not all(bone in wishes.turns and wishes.stands_for(bone, wishes.turns[bone].source) for bone in ik.chain):
            return super()._reach(ik, poses)
        wished = [self.identity.copy() for _ in ik.chain]
        for bone, pose in zip(ik.chain, wished, strict=True):
            turn = wishes.turns[bone]
            pose[:, :3, :3], pose[:, :3, 3] = signals.rotation(turn), signals.motion.heads[:, turn.source]
        return wished


def _within(rotations: Array, locks: Flags, order: str) -> Array:
    """Return the rotations without their turns about locked axes."""
    if locks == NONE:
        return rotations
    if locks == _ONLY_TWIST:
        return axis_angle(
            Y, np.arctan2(rotations[:, 0, 2] - rotations[:, 2, 0], rotations[:, 0, 0] + rotations[:, 2, 2])
        )
    return from_euler(np.where(locks, 0.0, nearest_euler(rotations, order)), order)
