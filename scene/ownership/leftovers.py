"""A channel keeps its last value when the action changes. These keep one action's values out of the next."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ..keys.fcurves import Curve
from ..keys.layers import played_actions
from ..keys.paths import keyed_paths
from ..keys.records import details_of, stamp_of
from ..keys.tracks import Keying, held_curves, path_of, rotation_property
from ..rig.scale import root_scales
from ..state import AT_REST, read_pose

Pose = dict[str, list[float]]  # values by path


def posed_channels(obj: bpy.types.Object) -> Pose:
    """Return the bones' transform channels that are not at rest."""
    found = {}
    if obj.pose:
        names = obj.pose.bones.keys()
        for name, values in read_pose(obj).items():
            for bone in np.flatnonzero(np.abs(values - AT_REST[name]).max(1) > 1e-5).tolist():
                found[path_of(names[bone], name)] = values[bone].tolist()
    return found


def hand_pose(obj: bpy.types.Object) -> Pose:
    """Return the channels that somebody posed by hand, as they were before any clip of ours covered them."""
    action = obj.animation_data.action if obj.animation_data else None
    keyed = keyed_paths(played_actions(obj))
    posed = {path: value for path, value in posed_channels(obj).items() if path not in keyed}
    return posed | details_of(action).get("before", {})


def own_pose(armature: bpy.types.Object) -> Pose:
    """Return the pose that is the rig's own: set by hand, and not left behind by one of the user's actions."""
    by_hand = hand_pose(armature)
    keyed = keyed_paths(action for action in bpy.data.actions if stamp_of(action) is None) if by_hand else ()
    return {path: value for path, value in by_hand.items() if path not in keyed} | kept_scales(armature)


def kept_scales(obj: bpy.types.Object) -> Pose:
    """Return the scale channels that size the character."""
    return {path_of(name, "scale"): [scale] * 3 for name, scale in root_scales(obj).items()}


def root_paths(obj: bpy.types.Object, keying: Keying) -> set[str]:
    bones = [obj.pose.bones[bone] for owner, bone in keying.roots if owner == obj]
    return {path_of(bone.name, name) for bone in bones for name in ("location", rotation_property(bone.rotation_mode))}


def holds(obj: Any, keying: Keying, unsteady: set[str], by_hand: Pose, frame: int) -> list[Curve]:
    """Level curves for the `unsteady` paths that the walk depends on."""
    curves: list[Curve] = []
    if not unsteady:
        return curves
    sized = kept_scales(obj)
    for owner, bone in keying.bearing:
        if owner == obj:
            preset = by_hand if (obj, bone) in keying.presets else sized
            for name in ("location", rotation_property(obj.pose.bones[bone].rotation_mode), "scale"):
                if (path := path_of(bone, name)) in unsteady:
                    curves += held_curves(path, bone, preset.get(path, AT_REST[name]), frame)
    for owner, path in keying.switches:
        if owner == obj and path in unsteady:
            # At the value that it has now: a switch that we moved would stay moved under the user's own actions.
            curves += held_curves(path, "Switches", np.array(obj.path_resolve(path), float), frame)
    return curves


def at_rest(paths: Iterable[str]) -> dict[str, Sequence[float]]:
    """Rest values for those of the paths that are a bone's transform channels."""
    split = ((path, *path.rpartition('"].')) for path in paths if path.startswith("pose.bones["))
    return {path: AT_REST[name] for path, _, _, name in split if name in AT_REST}


def set_channels(obj: Any, values: Mapping[str, Sequence[float]]) -> None:
    for path, value in values.items():
        try:
            channel: Any = obj.path_resolve(path, False)
        except ValueError:  # Its bone has been deleted.
            continue
        setattr(channel.data, path.rpartition(".")[2], value)
