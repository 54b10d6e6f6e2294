"""Which of the objects that a rig's constraints read are its controls, and which it only looks at."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...core.controls.model import TRACKS, Constraint, Graph
from ..sampling import Part
from .movers import carriers_of, may_move

_NEVER_CONTROLS = ("CAMERA", "LIGHT", "SPEAKER", "LIGHT_PROBE")


class Targets(NamedTuple):
    controls: set[Object]  # the armature, and the objects that its clips may animate
    watching: set[int]  # nodes that follow or look at any other object
    warnings: tuple[str, ...]


def sort_targets(graph: Graph, parts: Sequence[Part], legs: Collection[int], root: int | None) -> Targets:
    """`legs` are the nodes of the legs' bones, and `root` is the root bone's."""
    armature, read = parts[0][0], {obj for obj, _ in parts}
    bearing = graph.upstream(list(legs)) - set(graph.carriers(-1 if root is None else root))
    trunk = set(graph.bones.values()) - set(legs)
    links = [
        (number, each, parts[aim][0])
        for number, node in enumerate(graph.nodes)
        for each in node.constraints
        for aim in (each.target, each.pole)
        if aim >= 0 and parts[aim][0] != parts[number][0] and (_poses(each) or each.kind in TRACKS)
    ]
    if not links:
        return Targets({armature}, set(), ())
    user_map: Any = bpy.data.user_map
    users = user_map(subset=list(read), value_types={"OBJECT"})
    controls, warnings, count = {armature}, {}, 0
    while count < len(controls):
        count = len(controls)
        for number, each, target in links:
            if parts[number][0] not in controls or target in controls or target.library:
                continue
            others = [user for user in users[target] if user not in read and user.users_scene]
            if number in bearing and (_poses(each) or number not in trunk):
                if reason := _why_not_for_legs(target, armature, others):
                    warnings[target] = (
                        f"The legs depend on '{target.name}', but {reason}, so the bake does not key it. "
                        "Give the constraint an empty of its own."
                    )
                else:
                    controls.add(target)
            elif not others and _is_helper(target, armature, each):
                controls.add(target)
    watching = {node for number, each, target in links if target not in controls for node in (number, *each.chain)}
    return Targets(controls, watching, tuple(warnings.values()))


def _poses(constraint: Constraint) -> bool:
    return constraint.kind == "IK" or constraint.copies_location or constraint.copies_rotation


def _is_seen(obj: Object) -> bool:
    if obj.type == "MESH":
        return not obj.hide_render and len(obj.data.polygons) > 0
    return obj.instance_type != "NONE"


def _why_not_for_legs(target: Object, armature: Object, others: list[Object]) -> str:
    """A leg cannot walk without its target, so that is a control even if it has an action: the action comes back."""
    if target.type in _NEVER_CONTROLS:
        return f"that is a {target.type.lower().replace('_', ' ')}"
    if rigs := sorted(user.name for user in others if user.type == "ARMATURE"):
        return f"'{rigs[0]}' uses it too"
    if any(_is_seen(each) and may_move(each, armature) for each in carriers_of([target], armature)):
        return "that is an animated prop, or is attached to one"
    return ""


def _is_helper(target: Object, armature: Object, constraint: Constraint) -> bool:
    """Return whether a target of an arm, a head or a tail is there for the rig alone."""
    if target.type not in ("EMPTY", "MESH") or may_move(target, armature):
        return False
    if any(_is_seen(each) or each.type in _NEVER_CONTROLS for each in carriers_of([target], armature)):
        return False
    return _poses(constraint) or armature in carriers_of([target])
