"""The note that Footfall leaves on each action that it writes."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...core.math import Array, length
from ..recent import held
from ..state import read_array

KEY = "footfall"
FORMAT = 1  # The format of the record on an action.
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def stamp_of(action: Any) -> Any:
    """Return the property group on one of Footfall's actions, or None.

    It holds `format`, the clip's `name`, the `action` name as written, the `rig` name and `rig_id`, a digest of its
    `bones`, a `serial` that grows with each new action, two fingerprints, and `details` as JSON. A clip also has
    the arrays `travel` and `rests`, and an action on one of the rig's target objects has `target`, that object's
    name. A route has `footprints` and `trajectory` too. The first release wrote no `rig_id` and no `rests`.
    """
    stamp: Any = action.get(KEY) if action else None
    if not action or not hasattr(stamp, "keys") or "format" not in stamp:
        return None
    return stamp


def is_readable(action: bpy.types.Action | None) -> bool:
    """Return whether this Footfall, or an earlier one, wrote the action."""
    return (stamp := stamp_of(action)) is not None and stamp["format"] <= FORMAT


def details_of(action: bpy.types.Action | None) -> dict[str, Any]:
    """Empty unless the action is readable."""
    return json.loads(action[KEY].get("details", "{}")) if action and is_readable(action) else {}


def unnumbered(name: str) -> str:
    """Return a name without the number that Blender adds when it is taken."""
    return re.sub(r"\.\d{3}$", "", name)


def bones_digest(armature: bpy.types.Object) -> int:
    def digest() -> int:
        return zlib.crc32("\n".join(sorted(armature.data.bones.keys())).encode()) % 2**31

    return held(("bones", armature.session_uid), digest)


def bone_of(path: str) -> str:
    """Return the bone whose channel, constraint or property a curve's path leads to; empty for any other path."""
    found = _BONE_PATH.match(path)
    return bpy.utils.unescape_identifier(found[1]) if found else ""


def bone_numbers(armature: bpy.types.Object, names: Iterable[str]) -> list[int]:
    """Return each bone's place among the armature's, or -1. Blender's own `find` goes through them all each time."""
    numbers = {name: number for number, name in enumerate(armature.data.bones.keys())}
    return [numbers.get(name, -1) for name in names]


def rest_points(armature: bpy.types.Object) -> Array:
    """Return (bones, 3, 3) in armature space: each head, its tail, and a point beside it that shows its roll."""
    bones = armature.data.bones
    heads, tails = (read_array(bones, name, 3) for name in ("head_local", "tail_local"))
    sides = read_array(bones, "matrix_local", 4, 4)[:, 0, :3] * length(tails - heads)[:, None]
    return np.stack([heads, tails, heads + sides], 1).astype(float)
