"""What goes with a rig or a path to another file.

Blender appends only what an object points to. A clip, a mark and a footprint each know their owner, so the owner gets
pointers back to them.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import ID

_KEY = "footfall_belongings"


def tie(owner: Any, belongings: Iterable[ID]) -> None:
    """Make these the blocks that an object points to."""
    blocks = list(belongings)
    if owner.library or owner.override_library or blocks == belongings_of(owner):
        return
    owner[_KEY] = {str(place): block for place, block in enumerate(blocks)}
    if not blocks:
        del owner[_KEY]


def belongings_of(owner: Any) -> list[Any]:
    return [block for block in owner.get(_KEY, {}).values() if block]


def has_belongings(owner: Any) -> bool:
    return _KEY in owner
