"""Where each part of a rig should be, found by following the constraints back from the deforming bones.

Which wish wins depends on the rig alone. So a wish holds a `Signal`, and one set of wishes serves every motion.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math import Array, dot, inverse, length, reject, rotate, slerp, unit
from ..math.channels import from_euler, nearest_euler
from .mechanism import Mechanism, pole_side
from .model import CARRIERS, FULL, TRACKS, Constraint, Graph
from .poles import shared_pole

_ORIGIN = np.zeros(3)
# All tuned.
_SAME_AXIS = 0.01  # a node lies along a bone if their unit Y axes differ by less than this
_SAME_PLACE = 1e-3  # leg lengths; two joints that are this near are at one place
_NEAREST_POLE = 0.1  # leg lengths; a pole stays this far from the leg's line, where the knee would flip
_RANK_DIGITS = 6  # so that rounding errors do not settle a tie
_ACROSS_IK = 3  # steps that a wish counts for passing an IK bone, whose chain takes up most of its motion


@dataclass(frozen=True, eq=False)
class Motion:
    """A clip in armature space."""

    rotations: Array  # (frames, bones, 3, 3) turn from rest
    heads: Array  # (frames, bones, 3)
    travel: Array  # (frames, 4, 4) the route, or no move for a clip in place
    object_motion: Array  # (frames, 4, 4)
    turned: Array  # (bones,) bool
    fixed: dict[int, Array]  # node: its poses (frames, 4, 4), for those that the user's own motion decides


Signal = Callable[["Signals"], Array]  # an array over the frames, as a function of the motion


class Signals(dict[Signal, Array]):
    """The value of each signal in one motion, worked out when it is first asked for."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion

    def __missing__(self, signal: Signal) -> Array:
        return self.setdefault(signal, signal(self))

    def rotation(self, wish: Turn) -> Array:
        return (self[wish.turning].reshape(-1, 3) @ wish.axes).reshape(-1, 3, 3)


class Turn(NamedTuple):
    """A node's wish to turn with a deforming bone."""

    source: int  # that bone; -1 for none
    turning: Signal  # (frames, 3, 3)
    axes: Array  # (3, 3) the node's, before that turn
    steps: int  # controls and joints passed on the way here; the nearest wish wins
    direct: bool  # only constraints lie between the bone and this node


class Spot(NamedTuple):
    """A node's wish to have one of its points at a place."""

    source: int
    position: Signal  # (frames, 3)
    point: Array  # (3,) in the node's own axes
    steps: int
    direct: bool


class _Pole(NamedTuple):
    """Where one leg would have its pole."""

    spot: Spot
    line: Signal  # (frames, 3) unit, from the hip to the end of the chain
    out: Signal  # (frames, 3) from that line to the spot


class Wishes:
    def __init__(self, graph: Graph, bones: Iterable[int], legs: dict[int, int], leg_length: float) -> None:
        """`bones` are those whose pose matters, and `legs` has the leg of each bone that is in one."""
        self.graph, self.legs, self.leg_length = graph, legs, leg_length
        self.turns: dict[int, Turn] = {}
        self.spots: dict[int, Spot] = {}
        self.goals: dict[int, Spot] = {}  # of IK targets: where their chains end
        self._poles: dict[int, dict[int | None, _Pole]] = {}
        self._spreaders: dict[int, set[int]] = {}
        still = Mechanism(graph, np.eye(4)[None], with_ik=False)
        self._neutral = np.array([still.pose(number)[0] for number in graph.order])[np.argsort(graph.order)]
        self._axes = self._neutral[:, :3, :3]
        self._posed = {graph.bones[bone]: bone for bone in bones}
        for number, bone in self._posed.items():
            self.turns[number] = Turn(bone, _turn_of(bone), graph.rests[number, :3, :3], 0, True)
            self.spots[number] = Spot(bone, _head_of(bone), _ORIGIN, 0, True)
        rests, lengths = graph.rests[list(self._posed)], [[graph.nodes[number].length] for number in self._posed]
        self._segments = np.stack([rests[:, :3, 3], rests[:, :3, 3] + rests[:, :3, 1] * lengths], 1)
        self.bearing = graph.upstream([graph.bones[bone] for bone in legs])  # all that can move a foot
        self._ground = self._ground_controls()
        for number in reversed(graph.order):
            self._settle(number)
            if not graph.nodes[number].is_object:
                self._pass_on(number)

    def _ground_controls(self) -> set[int]:
        """Return what carries the IK targets of several legs. It stays on the ground and takes only the travel."""
        graph, carried = self.graph, {}
        for ik in {ik.target: ik for bone, ik in graph.chains.items() if bone in self.bearing}.values():
            carried[ik.target] = set(graph.carriers(ik.target))
        common = set.intersection(*carried.values()) if len(carried) > 1 else set()
        trunk = {graph.carrier(ik.chain[0]) for ik in graph.chains.values()}
        return {number for number in common - trunk if not graph.nodes[number].is_object}

    def _settle(self, number: int) -> None:
        """Decide a pole's, a ground control's or a torso's own wish, once every wish for the node is in."""
        if poles := list(self._poles.get(number, {}).values()):
            self.spots[number] = poles[0].spot if len(poles) == 1 else _shared(poles)
        wish = self.turns.get(number)
        if wish and wish.direct:
            return
        if number in self._ground:
            neutral = self._neutral[number]
            self.turns[number] = Turn(-1, lambda at: at.motion.travel[:, :3, :3], self._axes[number], 1, False)
            self.spots[number] = Spot(-1, lambda at: at.motion.travel[:, :3] @ neutral[:, 3], _ORIGIN, 1, False)
        elif wish and len(ends := sorted(self._spreaders.get(number, ()))) == 2:
            # A torso lies halfway between the controls that bend its two ends.
            first, second = (self._carried(self.turns[end], end, number) for end in ends)
            self.turns[number] = wish._replace(
                turning=lambda at: slerp(at.rotation(first), at.rotation(second), 1 / 2), axes=np.eye(3)
            )
        elif wish and self.graph.nodes[number].control and (bone := self._reversed_twin(number)) is not None:
            self.turns[number] = wish._replace(source=bone, turning=_turn_of(bone), axes=self._axes[number])

    def _pass_on(self, number: int) -> None:
        node, ik = self.graph.nodes[number], self.graph.chains.get(number)
        wish, spot = self.turns.get(number), self.spots.get(number)
        if not (wish or spot):
            return
        turns_itself = ik or node.control or any(each.copies_rotation for each in node.constraints)
        if wish and spot and (turns_itself or wish.source == spot.source):
            spot = spot._replace(position=_beside(spot, wish, -spot.point), point=_ORIGIN)
        if wish and ik and ((spot and wish.direct) or self.stands_for(number, wish.source)):
            # A chain of which only the rotations are copied has been offered no place, but needs its pole too.
            head = spot or Spot(wish.source, _head_of(wish.source), _ORIGIN, wish.steps, wish.direct)
            for each in self._iks(number):
                self._pass_to_ik(number, each, wish, head)
        for each in reversed(node.constraints):
            wish, spot = self._pass_through(number, each, wish, spot)
        carrier = self.graph.carrier(number)
        if carrier < 0 or self.graph.nodes[carrier].is_object:
            return
        if wish and node.hinged_to < 0:
            steps = wish.steps + (_ACROSS_IK if ik else node.control or wish.direct)
            self._offer_turn(carrier, self._carried(wish, number, carrier)._replace(steps=steps, direct=False))
        if spot:
            steps = spot.steps + (_ACROSS_IK if ik else node.control or spot.direct)
            self._offer_spot(carrier, self._seen_from(spot, number, carrier)._replace(steps=steps, direct=False))

    def _pass_through(
        self, number: int, each: Constraint, wish: Turn | None, spot: Spot | None
    ) -> tuple[Turn | None, Spot | None]:
        """Offer the wishes to a constraint's target, and return those that it leaves."""
        target = each.target
        if target < 0 or each.kind in CARRIERS:
            return wish, spot
        if each.kind in TRACKS and wish:
            self._pass_to_tracked(number, each, wish, spot)
        elif each.replaces and (each.influence > FULL or each.switched or (wish and wish.direct)):
            if each.copies_rotation and wish:
                self._offer_turn(target, self._copied(wish, number, each))
            if each.copies_location and spot:
                self._offer_spot(target, self._seen_from(spot, number, target))
            if each.influence > FULL and not each.switched and not each.local:
                return None if each.copies_rotation else wish, None if each.copies_location else spot
        elif each.kind == "COPY_TRANSFORMS" and each.local and wish and target not in self.turns:
            # One control bends several bones a little each. It turns as the last of them does.
            self.turns[target] = self._carried(wish, number, target)._replace(direct=False)
            self._spreaders.setdefault(self.graph.carrier(target), set()).add(target)
        return wish, spot

    def _pass_to_tracked(self, number: int, each: Constraint, wish: Turn, spot: Spot | None) -> None:
        """Offer a tracked target the turn and the place that it would have if it rode on the node."""
        target, point = each.target, np.array([0, each.along, 0])
        self._offer_turn(target, self._carried(wish, number, target)._replace(steps=wish.steps + 1, direct=False))
        if spot:
            offset = self._axes[target] @ point + (self._neutral[target] - self._neutral[number])[:3, 3]
            position = _beside(spot, wish, self._axes[number].T @ offset - spot.point)
            self._offer_spot(target, Spot(wish.source, position, point, wish.steps + 1, wish.direct))

    def _iks(self, number: int) -> list[Constraint]:
        """Return the IK constraints, in use or not, whose chains start or end at this node."""
        return [each for each in self.graph.iks if number in (each.chain[0], each.chain[-1])]

    def _pass_to_ik(self, number: int, ik: Constraint, wish: Turn, spot: Spot) -> None:
        tail = np.array([0, self.graph.nodes[ik.chain[-1]].length, 0])
        if number == ik.chain[-1]:
            self.goals[ik.target] = goal = Spot(wish.source, _beside(spot, wish, tail), _ORIGIN, 0, True)
            # A target that is itself a foot keeps its own place, should the chain not end quite there.
            self._offer_spot(
                ik.target, goal._replace(steps=wish.steps + (ik.target in self._posed), direct=wish.direct)
            )
            if ik.turns_tip:
                self._offer_turn(ik.target, wish)
        if number == ik.chain[0] and ik.pole >= 0 and ik.target in self.goals:
            # The pole keeps its distance along the leg and out from it, on the side where the knee should be.
            rests = self.graph.rests
            hip, last = rests[number, :3, 3], rests[ik.chain[-1]]
            line, to_pole = unit(last[:3, :3] @ tail + last[:3, 3] - hip), self._neutral[ik.pole, :3, 3] - hip
            out = max(float(length(reject(to_pole, line))), _NEAREST_POLE * self.leg_length)
            end, along = self.goals[ik.target], dot(to_pole, line)

            def lines(at: Signals) -> Array:
                return unit(at[end.position] - at[spot.position])

            def outs(at: Signals) -> Array:
                return out * unit(reject(pole_side(at.rotation(wish), ik), at[lines]))

            pole = Spot(
                wish.source, lambda at: at[spot.position] + along * at[lines] + at[outs], _ORIGIN, 0, wish.direct
            )
            sharing = self._poles.setdefault(ik.pole, {})
            leg = self.legs.get(wish.source)
            if leg not in sharing or wish.source < sharing[leg].spot.source:
                sharing[leg] = _Pole(pole, lines, outs)

    def _carried(self, wish: Turn, start: int, end: int) -> Turn:
        return wish._replace(axes=wish.axes @ self._axes[start].T @ self._axes[end])

    def _copied(self, wish: Turn, number: int, each: Constraint) -> Turn:
        """Return the turn that a constraint's target needs, for its copy to be the node's wish."""
        if not each.from_rest or each.reorient:
            return self._carried(wish, number, each.target)
        own, theirs = self.graph.bind_poses[[number, each.target], :3, :3]

        def turning(at: Signals) -> Array:
            armature = at.motion.object_motion[:, :3, :3]
            angles = nearest_euler(inverse(armature @ own) @ at.rotation(wish), each.order)
            return armature @ theirs @ from_euler(np.where(each.inverted, -angles, angles), each.order)

        return wish._replace(turning=turning, axes=np.eye(3))

    def _seen_from(self, spot: Spot, start: int, end: int) -> Spot:
        place = rotate(self._axes[start], spot.point) + self._neutral[start, :3, 3]
        return spot._replace(point=(place - self._neutral[end, :3, 3]) @ self._axes[end])

    def _offer_turn(self, number: int, wish: Turn) -> None:
        held = self.turns.get(number)
        if number in self._posed:  # a twist bone may copy it, but it has a wish of its own
            return
        if held is None or self._turn_rank(number, wish) < self._turn_rank(number, held):
            self.turns[number] = wish

    def _offer_spot(self, number: int, spot: Spot) -> None:
        held = self.spots.get(number)
        if held is None or self._spot_rank(spot) < self._spot_rank(held):
            self.spots[number] = spot

    def stands_for(self, number: int, bone: int) -> bool:
        """Return whether the node lies along this deforming bone."""
        if bone < 0:
            return False
        gap = np.abs(self.graph.rests[self.graph.bones[bone], :3, 1::2] - self._neutral[number, :3, 1::2]).max(0)
        return bool(gap[0] < _SAME_AXIS and gap[1] < _SAME_PLACE * self.leg_length)

    def _reversed_twin(self, number: int) -> int | None:
        """Return the deforming bone that lies along the node, but points the other way, as tails often do."""
        head, along = self._neutral[number, :3, 3], self._axes[number, :, 1]
        ends = np.array([head + along * self.graph.nodes[number].length, head])
        gaps = np.abs(self._segments - ends).max((1, 2))
        found = gaps.min() < _SAME_PLACE * self.leg_length
        return list(self._posed.values())[gaps.argmin()] if found else None

    def _turn_rank(self, number: int, wish: Turn) -> tuple[bool, int, int]:
        return not self.stands_for(number, wish.source), wish.steps, wish.source

    def _spot_rank(self, spot: Spot) -> tuple[int, float, int]:
        return spot.steps, round(float(spot.point @ spot.point) / self.leg_length**2, _RANK_DIGITS), spot.source


def _turn_of(bone: int) -> Signal:
    return lambda at: at.motion.rotations[:, bone].copy()


def _head_of(bone: int) -> Signal:
    return lambda at: at.motion.heads[:, bone]


def _beside(spot: Spot, wish: Turn, offset: Array) -> Signal:
    """Return the place at an offset from a spot's, in the axes of the node that has this wish."""
    start, arm = spot.position, wish.axes @ offset
    return (lambda at: at[start] + at[wish.turning] @ arm) if offset.any() else start


def _shared(poles: list[_Pole]) -> Spot:
    def position(at: Signals) -> Array:
        values = ((at[pole.spot.position], at[pole.line], at[pole.out]) for pole in poles)
        return shared_pole(*(np.stack(part, 1) for part in zip(*values)))

    return poles[0].spot._replace(source=-1, position=position)
