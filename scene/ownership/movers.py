"""What the user has animated, and what carries what. Nothing here evaluates the scene."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from ..keys.layers import played_actions
from ..keys.records import stamp_of
from .dependencies import changing

_ON_SHAPES = ("SHRINKWRAP", "FOLLOW_PATH", "CLAMP_TO")


def targets_of(constraint: Any) -> list[Object]:
    """Return the objects that a constraint reads; none while it is muted."""
    aims = [] if constraint.mute else getattr(constraint, "targets", [constraint])
    return [target for aim in aims if (target := getattr(aim, "target", None))]


def carriers_of(objects: Iterable[Object], stop: Object | None = None) -> list[Object]:
    """These objects and all that move them as parents or through constraints, nearest first. `stop` is left out."""
    found = [obj for obj in dict.fromkeys(objects) if obj != stop]
    for obj in found:
        for above in [obj.parent, *(target for each in obj.constraints for target in targets_of(each))]:
            if above and above != stop and above not in found:
                found.append(above)
    return found


def is_animated(block: Any) -> bool:
    """Return whether a data-block has drivers, or plays an action other than one that a clip gave it as a target."""
    data = getattr(block, "animation_data", None)
    return bool(data) and bool(
        block.animation_data.drivers or any("target" not in (stamp_of(each) or ()) for each in played_actions(block))
    )


def may_move(obj: Object, stop: Object | None = None) -> bool:
    """Return whether the object or a carrier other than `stop` is animated or simulated, or on a changing shape."""
    return any(
        is_animated(each)
        or (each.type == "CURVE" and is_animated(each.data))
        or (each.rigid_body is not None and each.rigid_body.type == "ACTIVE")
        or changing(_shapes_under(each), ignore=stop)
        for each in carriers_of([obj], stop)
    )


def _shapes_under(obj: Object) -> list[Object]:
    """Return the objects whose geometry places this one, as waves do a raft."""
    constraints = (each for each in obj.constraints if each.type in _ON_SHAPES or getattr(each, "subtarget", False))
    shapes = [target for each in constraints for target in targets_of(each) if target.type != "ARMATURE"]
    return [*shapes, obj.parent] if obj.parent and obj.parent_type in ("VERTEX", "VERTEX_3") else shapes
