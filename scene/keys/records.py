"""The note that Footfall leaves on each action that it writes, and whose action that is."""

from __future__ import annotations

import json
import zlib
from typing import Any

import bpy
import numpy as np

from .fcurves import fcurves_of

KEY = "footfall"
FORMAT = 1
_MOSTLY = 0.9


def stamp_of(action: Any) -> Any:
    """The property group on one of Footfall's actions, or None.

    It holds `format`, the clip's `name`, the `action` name as written, the `rig` name, a digest of its `bones`,
    a `serial` that grows with each new action, two fingerprints, and `details` as JSON. An action on one of the
    rig's target objects also has `target`, that object's name.
    """
    stamp: Any = action.get(KEY) if action else None
    if not action or not hasattr(stamp, "keys") or "format" not in stamp:
        return None
    return stamp


def is_readable(action: bpy.types.Action | None) -> bool:
    """Whether this Footfall, or an earlier one, wrote the action."""
    return (stamp := stamp_of(action)) is not None and stamp["format"] <= FORMAT


def details_of(action: bpy.types.Action | None) -> dict[str, Any]:
    """Empty unless the action is readable."""
    return json.loads(action[KEY].get("details", "{}")) if action and is_readable(action) else {}


def bones_digest(armature: bpy.types.Object) -> int:
    return zlib.crc32("\n".join(sorted(armature.data.bones.keys())).encode()) % 2**31


def baked_for(armature: bpy.types.Object) -> list[bpy.types.Action]:
    """Every action that was baked for this rig or its targets, oldest first, even if the rig has been renamed."""
    digest, found = bones_digest(armature), []
    for action in bpy.data.actions:
        if (stamp := stamp_of(action)) is None:
            continue
        same_bones, rig = stamp.get("bones") == digest, stamp.get("rig", "")
        if rig == armature.name:
            mine = same_bones or "target" in stamp or _fits(action, armature)
        else:
            mine = same_bones and rig not in bpy.data.objects and _last_played(armature, rig)
        if mine:
            found.append(action)
    return sorted(found, key=lambda action: action[KEY].get("serial", 0))


def _fits(action: bpy.types.Action, armature: bpy.types.Object) -> bool:
    """Tells a rig that gained or lost a bone from another creature that took its name."""
    bones = {bpy.utils.escape_identifier(name) for name in armature.data.bones.keys()}  # noqa: SIM118
    paths = [fcurve.data_path for fcurve in fcurves_of(action) if fcurve.data_path.startswith('pose.bones["')]
    found = [path.removeprefix('pose.bones["').rpartition('"].')[0] in bones for path in paths]
    return bool(found) and bool(np.mean(found) >= _MOSTLY)


def _last_played(armature: bpy.types.Object, former_name: str) -> bool:
    """Tells a renamed rig from a twin of one that was deleted."""
    data = armature.animation_data
    if not data:
        return False
    actions = [data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)]
    return any(stamp.get("rig") == former_name for stamp in map(stamp_of, actions) if stamp is not None)
