"""Which deforming bone follows which, seen through a control rig's helpers and constraints."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterator

import bpy
import numpy as np

from ...core.math import Array, dot, length, unit
from ...core.rig.anatomy.names import named_side
from ...core.rig.anatomy.tree import distance_to_segment
from .data import armature_data, pose_bones

Parents = dict[str, str | None]
CARRYING = (bpy.types.CopyTransformsConstraint, bpy.types.ChildOfConstraint, bpy.types.CopyLocationConstraint)
_SAME_SPOT = 0.01  # Share of a bone's length within which two joints are one. Tuned.
_PARALLEL = 0.999  # Cosine above which two bones point the same way: under 3 degrees apart. Tuned.
_OPPOSED = 0.9  # Cosine within which one bone points back along another: about 25 degrees. Tuned.
_IN_CHARGE = 0.5  # From this influence on, a constraint decides where a bone is.


def effective_parents(armature: bpy.types.Object, deforming: set[str], weighted: Collection[str] = ()) -> Parents:
    """Return the bones worth posing, parents first, each with the bone that it follows in effect.

    Riggers leave Deform on for much machinery. `weighted` are the bones that really move some skin.
    """
    actual: Parents = {bone.name: bone.parent.name if bone.parent else None for bone in armature_data(armature).bones}
    if not any(bone.constraints for bone in pose_bones(armature)):
        return _parents_first(actual)

    leaders = {bone.name: _leaders(bone, armature) for bone in pose_bones(armature)}
    twins = _Twins(armature, deforming, weighted)
    found: Parents = {name: actual[name] if actual[name] in deforming else None for name in actual if name in deforming}
    for name in [name for name, parent in found.items() if parent is None]:
        starts = [name, *leaders[name], *twins.helpers_of(name)]
        for above in _carriers(starts, actual, leaders):
            parent = above if above in deforming else twins.stand_in(above, name)
            if parent is not None and name not in _line(parent, found):
                found[name] = parent
                break
    _turn_round_chains(armature, found)
    _join_end_to_end(twins, found, [name for name in found if actual[name] not in deforming])

    tops = {
        name: _line(leaders[name][0] if leaders[name] and not actual[name] else name, actual)[-1]
        for name, parent in found.items()
        if parent is None
    }
    votes = Counter(tops[_line(name, found)[-1]] for name in found)
    root = votes.most_common(1)[0][0]
    if root not in deforming:
        for name, top in tops.items():
            if top == root or root in _carriers([name, *leaders[name]], actual, leaders):
                found[name] = root
        found = {root: None, **found}
    return _parents_first(found)


def ik_ends(armature: bpy.types.Object, world: Array) -> Array:
    """Return where the IK chains of several bones end at rest, in the world: (chains, 3)."""
    ends = [
        bone.bone.tail_local if each.use_tail else bone.bone.head_local
        for bone in pose_bones(armature)
        for each in bone.constraints
        if isinstance(each, bpy.types.KinematicConstraint) and each.target and each.chain_count != 1
    ]
    return np.array(ends).reshape(-1, 3) @ world[:3, :3].T + world[:3, 3]


def _join_end_to_end(twins: _Twins, found: Parents, names: list[str]) -> None:
    """Hang each of these bones from the one that it continues, or a loose spine from the pelvis that it starts with."""
    for name in names:
        # A foot may float under a leg that has no skin, and then seems to hang from something far away.
        before = twins.ending_at(name, bool(named_side(name)) and twins.is_far_from(name, found[name])) or (
            [] if found[name] else twins.hanging_from_head_of(name)
        )
        if found[name] not in before:
            free = [other for other in before if name not in _line(other, found)]
            # Of several, the one that shares most of the bone's own line is the limb's and not a neighbour's.
            above = set(_line(name, found))
            found[name] = max(free, key=lambda other: len(above.intersection(_line(other, found))), default=found[name])


def _turn_round_chains(armature: bpy.types.Object, found: Parents) -> None:
    """Hang from the body any loose chain that is built from its tip inward, as Rigify's tails are."""
    bones = armature_data(armature).bones

    def starts_at_tail(name: str, of: str) -> bool:
        return name != of and (bones[name].head_local - bones[of].tail_local).length < _SAME_SPOT * bones[of].length

    tops = [name for name, parent in found.items() if parent is None]
    for top in tops if len(tops) > 1 else ():
        chain = [top]
        while onward := [name for name in found if found[name] == chain[-1] and starts_at_tail(name, chain[-1])]:
            chain.append(onward[0])
        bodies = [name for name in tops if name != top and found[name] is None and starts_at_tail(name, chain[-1])]
        forks = sum(parent in chain[1:] for parent in found.values()) >= len(chain) - 1
        if bodies and len(chain) > 1 and not forks and _is_larger(bodies[0], top, found):
            found.update(zip(chain, [*chain[1:], bodies[0]], strict=True))


def _is_larger(first: str, second: str, parents: Parents) -> bool:
    """Return whether a top bone carries over twice as many bones as another."""
    sizes = Counter(_line(name, parents)[-1] for name in parents)
    return sizes[first] > 2 * sizes[second]


def _line(name: str, parents: Parents) -> list[str]:
    """Return a bone and its ancestors."""
    line = [name]
    while (parent := parents[line[-1]]) is not None:
        line.append(parent)
    return line


def _leaders(bone: bpy.types.PoseBone, armature: bpy.types.Object) -> list[str]:
    """Return the bones whose place this one takes, or is carried by, through constraints."""
    names = []
    for constraint in bone.constraints:
        if constraint.mute or constraint.influence < _IN_CHARGE:
            continue
        if isinstance(constraint, bpy.types.ArmatureConstraint):
            names += [t.subtarget for t in constraint.targets if t.target == armature and t.weight >= _IN_CHARGE]
        elif isinstance(constraint, CARRYING) and constraint.target == armature and constraint.target_space == "WORLD":
            names.append(constraint.subtarget)
    return [name for name in names if name in armature_data(armature).bones]


def _carriers(starts: list[str], actual: Parents, leaders: dict[str, list[str]]) -> Iterator[str]:
    """Everything above these bones: their own ancestors first, then what constraints tie those to."""
    waiting, seen = deque(starts), set()
    while waiting:
        for name in _line(waiting.popleft(), actual):
            if name in seen:
                break
            seen.add(name)
            waiting.extend(leaders[name])
            yield name


class _Twins:
    """Helper bones and deforming bones that lie along each other at rest, as Rigify's ORG and DEF do."""

    def __init__(self, armature: bpy.types.Object, deforming: set[str], weighted: Collection[str]) -> None:
        bones = armature_data(armature).bones
        self.names = bones.keys()
        self.row = {name: row for row, name in enumerate(self.names)}
        self.heads = np.array([bone.head_local for bone in bones])
        self.tails = np.array([bone.tail_local for bone in bones])
        self.lengths = length(self.tails - self.heads)
        self.directions = unit(self.tails - self.heads)
        self.deforms = np.array([name in deforming for name in self.names])
        self.weighted = np.array([name in weighted for name in self.names])

    def peers_of(self, row: int) -> Array:
        """Return which bones may be this one's parent. One that has skin hangs from another that has."""
        return self.weighted if self.weighted[row] else self.deforms

    def ending_at(self, name: str, bare: bool) -> list[str]:
        """Return the deforming bones whose tails are at this one's head. With `bare`, they need no skin."""
        row = self.row[name]
        near = length(self.tails - self.heads[row]) < _SAME_SPOT * self.lengths[row]
        peers = near & self.peers_of(row)
        return [self.names[other] for other in np.flatnonzero(peers if peers.any() else near & self.deforms & bare)]

    def is_far_from(self, name: str, parent: str | None) -> bool:
        """Return whether a bone starts farther from all of its parent than either is long."""
        if parent is None:
            return True
        row, above = self.row[name], self.row[parent]
        gap = distance_to_segment(self.heads[row], self.heads[above], self.tails[above])
        return bool(gap > self.lengths[[row, above]].max())

    def hanging_from_head_of(self, name: str) -> list[str]:
        """Return the deforming bones that start where this one does, and point down where it points up."""
        row = self.row[name]
        near = length(self.heads - self.heads[row]) < _SAME_SPOT * self.lengths[row]
        opposed = dot(self.directions, self.directions[row]) < -_OPPOSED
        below = self.tails[:, 2] < self.tails[row, 2]
        return [self.names[other] for other in np.flatnonzero(near & opposed & below & self.peers_of(row))]

    def helpers_of(self, name: str) -> list[str]:
        row = self.row[name]
        gaps = length(self.heads - self.heads[row]) + length(self.tails - self.tails[row])
        return [self.names[twin] for twin in np.flatnonzero(~self.deforms & (gaps < _SAME_SPOT * self.lengths[row]))]

    def stand_in(self, helper: str, child: str) -> str | None:
        """Return the deforming bone that does a helper's job. Of several segments, the nearest to `child`."""
        row, own = self.row[helper], self.row[child]
        offsets = self.heads - self.heads[row]
        along = dot(offsets, self.directions[row])
        slack = _SAME_SPOT * self.lengths[row]
        segments = np.flatnonzero(
            self.peers_of(own)
            & (dot(self.directions, self.directions[row]) > _PARALLEL)
            & (length(offsets - along[:, None] * self.directions[row]) < slack)
            & (along > -slack)
            & (along + self.lengths < self.lengths[row] + slack)
        )
        if not segments.size or along[segments].min() > slack:
            return None
        if own in segments:
            segments = segments[along[segments] < along[own] - slack]
        if not segments.size:
            return None
        return self.names[segments[length((self.heads + self.tails)[segments] / 2 - self.heads[own]).argmin()]]


def _parents_first(parents: Parents) -> Parents:
    ordered: Parents = {}
    for name in parents:
        if name not in ordered:
            ordered.update({bone: parents[bone] for bone in reversed(_line(name, parents))})
    return ordered
