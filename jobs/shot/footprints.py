"""A route's footsteps as objects. Move, turn or pin one and bake again, and the edit is kept."""

from __future__ import annotations

from collections.abc import Iterable

from bpy.types import Object

from ...core.errors import FootfallError
from ...scene.rig.reading import require_armature
from ...scene.shot.footprints import (
    footprints_of,
    is_footprint,
    remove_footprints,
    set_pinned,
    write_footprints,
)
from ...scene.shot.packing import pack
from .routes import last_clip


def show_footprints(armature: Object) -> list[Object]:
    """Make and return one object for each footstep of the route that was just baked, by leg and then by time."""
    require_armature(armature)
    clip = last_clip(armature)
    if clip is None or clip.plan.trace is None:
        raise FootfallError(f"'{armature.name}' has no route to show. Bake it with a path or a terrain first.")
    shown = write_footprints(armature, clip)
    pack(armature)
    return shown


def has_footprints(armature: Object) -> bool:
    return bool(footprints_of(armature))


def pin_footprints(objects: Iterable[Object], pinned: bool = True) -> None:
    """Keep these footprints where they are in later bakes, or let Footfall place them again."""
    footprints = [obj for obj in objects if is_footprint(obj)]
    if not footprints:
        raise FootfallError("No footprint is selected. Show the footprints and select some.")
    for obj in footprints:
        set_pinned(obj, pinned)


def clear_footprints(armature: Object) -> None:
    """Delete the footprint objects, and with them every edit."""
    require_armature(armature)
    remove_footprints(armature)
