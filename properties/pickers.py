"""Which objects the Path and Terrain lists offer."""

from __future__ import annotations

from collections.abc import Iterator

from bpy.types import Object

from ..api.shots import is_director, is_footprint, is_keyed_to_travel, is_mark, is_moved_from_outside
from .session import rig_of

_SURFACES = ("MESH", "SURFACE", "FONT", "META")


def can_lead(rig: Object, obj: Object) -> bool:
    """A curve, or something else that moves. The rig's own motion, or its parent's, is chosen as the rig itself."""
    if obj == rig:
        return is_moved_from_outside(rig) or is_keyed_to_travel(rig, 0.0)
    is_own = rig_of(obj) == rig or obj in _line(rig) or is_mark(obj) or is_director(obj) or is_footprint(obj)
    return not is_own and obj.visible_get() and (obj.type == "CURVE" or any(map(_moves, _line(obj))))


def is_scenery(rig: Object, obj: Object) -> bool:
    """Something to see that has a surface, or holds some, and is no part of any creature."""
    if rig_of(obj) is not None or not obj.visible_get():
        return False
    return _has_surface(obj) or (
        obj.type == "EMPTY" and any(rig_of(each) is None and _has_surface(each) for each in obj.children_recursive)
    )


def _has_surface(obj: Object) -> bool:
    is_solid_curve = obj.type == "CURVE" and any(
        getattr(obj.data, name) for name in ("extrude", "bevel_depth", "bevel_object")
    )
    return obj.type in _SURFACES or is_solid_curve or obj.instance_collection is not None


def _moves(obj: Object) -> bool:
    data = obj.animation_data
    return bool(obj.constraints or (data and (data.action or data.drivers or data.nla_tracks)))


def _line(obj: Object | None) -> Iterator[Object]:
    """Yield an object and all that it hangs from."""
    while obj is not None:
        yield obj
        obj = obj.parent
