"""The part of a rig that the moving bones depend on, read as a graph."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.controls.model import ALL, NONE, Constraint, Graph, RigNode, invert, rigid
from ...core.math import Array
from ..ownership.given_motion import GivenMotion
from ..ownership.leftovers import hand_pose
from ..ownership.targets import Targets, sort_targets
from ..sampling import Part
from ..state import read_matrices
from .drivers import Drivers, read_drivers
from .options import euler_order, hand_basis, ik_chain, ik_weights_of, with_copy_options
from .space import LocalClip

_AIMS = {
    f"TRACK_{name}{axis}": sign * np.eye(3)[i]
    for i, axis in enumerate("XYZ")
    for name, sign in (("", 1), ("NEGATIVE_", -1))
}
# These constraints do nothing in a clip where nothing scales.
_NO_EFFECT = {"COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME"}


@dataclass(frozen=True, eq=False)
class Rig:
    graph: Graph
    parts: list[Part]  # by node
    units: list[float]  # by node: one unit of its location, in armature space
    switches: list[tuple[bpy.types.Object, str]]  # paths of the properties that change how it works
    presets: frozenset[Part]  # machinery that is posed by hand, as part of how the rig works
    targets: Targets
    lags: bool  # it has a dependency cycle, so each pose depends on the frames that played before


def is_plain(armature: bpy.types.Object) -> bool:
    """Return whether keys on a bone decide its pose, with nothing in between."""
    data = armature.animation_data
    if data and any(fcurve.data_path.startswith("pose.bones[") for fcurve in data.drivers):
        return False
    return not any(bone.constraints for bone in armature.pose.bones)


def read_rig(given: GivenMotion, bones: Mapping[int, str], local: LocalClip, keyed: set[str]) -> Rig:
    """`bones` are the skeleton's bones to start from, and `keyed` the paths that any action keys."""
    armature = given.armature
    reader = _Reader(given, np.linalg.inv(local.placement), keyed)
    starts = {bone: reader.number(armature, name) for bone, name in bones.items()}
    nodes = [RigNode(-1, np.eye(4), None, is_object=True)]
    while len(nodes) < len(reader.parts):
        obj, name = reader.parts[len(nodes)]
        nodes.append(reader.bone(obj, name) if name else reader.object(obj))
    numbers = {name: starts[bone] for bone, name in bones.items()}
    legs = [number for name, number in numbers.items() if name in local.legs]
    root = numbers.get(local.clip.character.anatomy.root or "")
    targets = sort_targets(Graph(nodes, starts), reader.parts, legs, root)
    carried = {(armature, name) for name in carried_bones(armature, local)}
    for number, part in enumerate(reader.parts):
        if part[0] not in targets.controls or part in carried:
            nodes[number] = nodes[number]._replace(control=False, rotation_locks=ALL, location_locks=ALL)
    units = [reader.units.get(part, 1.0) for part in reader.parts]
    return Rig(
        Graph(nodes, starts),
        reader.parts,
        units,
        list(reader.switches),
        frozenset(reader.presets),
        targets,
        reader.lags,
    )


def carried_bones(armature: bpy.types.Object, local: LocalClip) -> list[str]:
    """Return a root bone that the user's constraints carry, and its parents. They stay at rest."""
    bone = armature.data.bones.get(local.anchor)
    return [each.name for each in (bone, *bone.parent_recursive)] if bone else []


def has_cycle(armature: bpy.types.Object) -> bool:
    """Return whether the rig's pose depends on the frames that played before."""
    return any(_reads_own_child(bone, each) for bone in armature.pose.bones for each in bone.constraints)


def _reads_own_child(bone: Any, constraint: Any) -> bool:
    """Return whether a bone copies rotation from below itself: a dependency cycle, which old twist rigs have."""
    if constraint.type != "COPY_ROTATION" or constraint.mute or constraint.target != bone.id_data:
        return False
    target = bone.id_data.pose.bones.get(constraint.subtarget)
    return target is not None and bone in target.parent_recursive


class _Source:
    """What is read once for each object."""

    def __init__(self, obj: bpy.types.Object, to_space: Array, is_rig: bool) -> None:
        self.matrix = to_space @ np.array(obj.matrix_world)
        self.scale = 1.0 if is_rig else float(np.linalg.norm(self.matrix[:3, 1]))
        self.drivers: Drivers = read_drivers(obj)
        if obj.pose:
            rests = rigid(read_matrices(obj.data.bones, "matrix_local"))
            rests[:, :3, 3] *= self.scale
            self.rests = dict(zip(obj.data.bones.keys(), rests, strict=True))
            self.inverses = dict(zip(self.rests, invert(rests), strict=True))
            self.chain_ends: dict[str, list[str]] = {}  # by bone: those whose IK constraints move it
            for owner in obj.pose.bones:
                for each in owner.constraints:
                    for name in ik_chain(owner, each) if each.type == "IK" else ():
                        self.chain_ends.setdefault(name, []).append(owner.name)
            self.by_hand = hand_pose(obj)
            self.has_shapes = any(bone.custom_shape for bone in obj.pose.bones)


class _Reader:
    def __init__(self, given: GivenMotion, to_space: Array, keyed: set[str]) -> None:
        self.given, self.to_space, self.keyed = given, to_space, keyed
        self.parts: list[Part] = [(given.armature, "")]
        self.units: dict[Part, float] = {}
        self.switches: dict[tuple[bpy.types.Object, str], None] = {}
        self.presets: set[Part] = set()
        self.lags = False
        self._numbers = {self.parts[0]: 0}
        self._sources: dict[bpy.types.Object, _Source] = {}

    def number(self, obj: bpy.types.Object | None, bone: str = "") -> int:
        if obj is None:
            return -1
        part = obj, bone if bone and obj.pose and bone in self._source(obj).rests else ""
        if part not in self._numbers:
            self._numbers[part] = len(self.parts)
            self.parts.append(part)
        return self._numbers[part]

    def bone(self, obj: bpy.types.Object, name: str) -> RigNode:
        source, posed = self._source(obj), obj.pose.bones[name]
        bone = posed.bone
        parent = bone.parent.name if bone.parent else ""
        self.units[obj, name] = source.scale
        for end in source.chain_ends.get(name, ()):  # An IK constraint moves bones that do not depend on its owner.
            self.number(obj, end)
        driven = source.drivers.channels.get(name, ())
        control = not source.has_shapes or posed.custom_shape is not None
        basis = None
        if driven:
            basis = rigid(np.array(posed.matrix_basis))
        elif not (control or bone.use_deform) and (basis := hand_basis(posed, source.by_hand)) is not None:
            self.presets.add((obj, name))
        if basis is not None:
            basis[:3, 3] *= source.scale
        constraints = self._constraints(obj, posed)
        if any(_reads_own_child(posed, each) for each in posed.constraints):
            driven, self.lags = {*driven, "rotation"}, True  # Keys would only feed the cycle.
        if name in source.drivers.leaders:  # A rotation driven by another bone's is taken for a copy of it.
            leader = self.number(*source.drivers.leaders[name])
            constraints, basis = (Constraint("COPY_ROTATION", 1.0, False, leader, local=True), *constraints), None
        return RigNode(
            parent=self.number(obj, parent),
            offset=source.inverses[parent] @ source.rests[name] if parent else source.rests[name],
            basis=basis,
            constraints=constraints,
            length=bone.length * source.scale,
            connected=bone.use_connect and bool(parent),
            hinged_to=-1 if bone.use_inherit_rotation else self.number(obj),
            local_location=bone.use_local_location,
            control=control,
            rotation_locks=ALL if "rotation" in driven else tuple(posed.lock_rotation),
            location_locks=ALL if "location" in driven else tuple(posed.lock_location),
            ik_weights=ik_weights_of(posed) if name in source.chain_ends else (),
            order=euler_order(posed),
        )

    def object(self, obj: bpy.types.Object) -> RigNode:
        parent, mount = -1, self.to_space
        if obj.parent:
            parent = self.number(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else "")
            carrier = self._present(parent)
            mount = carrier @ np.array(obj.matrix_parent_inverse)
            if bone := self.parts[parent][1]:  # A child of a bone hangs from its tail.
                mount[:3, 3] += carrier[:3, 1] * obj.parent.data.bones[bone].length
        self.units[obj, ""] = unit = float(np.linalg.norm(mount[:3, 1]))
        basis = rigid(np.array(obj.matrix_basis))
        basis[:3, 3] *= unit
        offset = rigid(mount) if parent < 0 else invert(rigid(self._present(parent))) @ rigid(mount)
        editable = obj.library is None and obj.type != "ARMATURE"
        locks = NONE if editable else ALL
        node = RigNode(parent, offset, basis, self._constraints(obj, obj), is_object=True, control=editable)
        return node._replace(rotation_locks=locks, location_locks=locks, order=euler_order(obj))

    def _source(self, obj: bpy.types.Object) -> _Source:
        if obj not in self._sources:
            self._sources[obj] = source = _Source(obj, self.to_space, obj == self.given.armature)
            self.switches.update(dict.fromkeys(source.drivers.inputs))
        return self._sources[obj]

    def _present(self, number: int) -> Array:
        """Return where a node is now, with its scale."""
        obj, bone = self.parts[number]
        matrix = self._source(obj).matrix
        return matrix @ np.array(obj.pose.bones[bone].matrix) if bone else matrix

    def _constraints(self, obj: bpy.types.Object, owner: Any) -> tuple[Constraint, ...]:
        found = []
        is_root = owner != obj and (obj, owner.name) == (self.given.armature, self.given.root)
        for each in owner.constraints:
            if each.type in _NO_EFFECT or (is_root and each.name in self.given.constraints) or not each.is_valid:
                continue
            if owner != obj and _reads_own_child(owner, each):
                continue
            path = each.path_from_id()
            paths = [f"{path}.{name}" for name in ("influence", "mute", "enabled")]
            keyed = [path for path in paths if path in self.keyed]
            self.switches.update(dict.fromkeys((obj, path) for path in keyed))
            switched = bool(keyed) or not self._source(obj).drivers.paths.isdisjoint(paths)
            influence = 0.0 if each.mute else each.influence
            if influence > 0 or switched:
                found.append(self._constraint(obj, owner, each, Constraint(each.type, influence, switched)))
        return tuple(found)

    def _constraint(self, obj: bpy.types.Object, owner: Any, each: Any, base: Constraint) -> Constraint:
        kind = base.kind
        if kind == "LIMIT_ROTATION" and each.owner_space == "LOCAL":
            ends = [[getattr(each, f"{end}_{axis}") for axis in "xyz"] for end in ("min", "max")]
            limited = [each.use_limit_x, each.use_limit_y, each.use_limit_z]
            return base._replace(limits=np.where(limited, ends, [[-np.inf], [np.inf]]), order=euler_order(owner))
        aimed = max(each.targets, key=lambda target: target.weight, default=None) if kind == "ARMATURE" else each
        target = self.number(getattr(aimed, "target", None), getattr(aimed, "subtarget", ""))
        if target < 0 or (kind == "ARMATURE" and not (aimed.weight and self.parts[target][1])):
            return base._replace(kind="NONE")
        target_object, bone = self.parts[target]
        source = self._source(target_object)
        along = getattr(each, "head_tail", 0.0) if bone else 0.0
        base = base._replace(
            target=target, along=along and along * target_object.data.bones[bone].length * source.scale
        )
        if kind == "ARMATURE":
            return base._replace(matrix=source.inverses[bone], within=self.number(target_object))
        if kind == "CHILD_OF":
            now, posed = self._present(target), each.owner_space == "POSE"
            space = self._source(obj).matrix if posed else self.to_space
            matrix = invert(rigid(now)) @ rigid(now @ np.array(each.inverse_matrix) @ np.linalg.inv(space))
            return (
                base._replace(matrix=matrix @ rigid(space), within=self.number(obj))
                if posed
                else base._replace(matrix=matrix)
            )
        if kind == "IK":
            return self._ik(obj, owner, each, base)
        if kind == "STRETCH_TO":
            return base._replace(aim=_AIMS["TRACK_Y"], rest_length=each.rest_length * self._source(obj).scale)
        if hasattr(each, "track_axis"):
            hinge = _AIMS[f"TRACK_{each.lock_axis[-1]}"] if kind == "LOCKED_TRACK" else None
            return base._replace(aim=_AIMS[each.track_axis], hinge=hinge)
        return with_copy_options(owner, each, base) if base.copies_rotation or base.copies_location else base

    def _ik(self, obj: bpy.types.Object, owner: Any, each: Any, base: Constraint) -> Constraint:
        return base._replace(
            chain=tuple(self.number(obj, name) for name in ik_chain(owner, each)),
            pole=self.number(each.pole_target, each.pole_subtarget),
            pole_angle=each.pole_angle,
            turns_tip=each.use_rotation,
            may_stretch=each.use_stretch,
        )
