"""A clip's poses worked out from its keys, for a rig on which nothing else has a say.

Having Blender play a clip rebuilds its dependency graph and deforms the meshes on every frame, which takes ten times
as long.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.math import Array
from ...core.math.channels import from_channels
from ...core.output.game import transforms
from ..controls.reading import is_plain
from ..isolation import scripts_follow_frames
from ..keys.fcurves import curves_by_slot, fcurves_of, read_curve
from ..keys.layers import played_actions
from ..keys.motion import is_object_path
from ..keys.records import stamp_of
from ..keys.tracks import path_of, rotation_property
from ..ownership.actions import companions
from ..ownership.copies import player_of
from ..ownership.leftovers import at_rest, kept_scales
from ..ownership.movers import may_move
from ..ownership.polish import layers_of
from ..state import read_array, read_matrices, read_pose, world_matrix


def follows_keys_alone(armature: Object, action: Action) -> bool:
    """Return whether `keyed_poses` gives what Blender shows of one of Footfall's clips."""
    bones, data = armature.data.bones, armature.animation_data
    return (
        stamp_of(action) is not None
        and not (armature.constraints or armature.rigid_body or armature.data.animation_data or (data and data.drivers))
        and is_plain(armature)
        and all(read_array(bones, flag, dtype=bool).all() for flag in ("use_inherit_rotation", "use_local_location"))
        and all(bone.inherit_scale == "FULL" for bone in bones)
        and not (armature.parent and may_move(armature.parent))
        and not (scripts_follow_frames() or companions(action) or layers_of(armature, action).players)
        and len(curves_by_slot(action)) == 1
        and player_of(armature, action) == armature
        and not any(is_object_path(each.data_path) for each in fcurves_of(action))
    )


def keyed_poses(armature: Object, action: Action, names: Sequence[str], frames: Array) -> Array:
    """Return the world matrices (frames, 1 + bones, 4, 4) of the armature and of these bones."""
    bones, posed = armature.data.bones, armature.pose.bones
    rows = {name: row for row, name in enumerate(posed.keys())}
    channels = _channels(armature, action, frames)
    modes = np.array([bone.rotation_mode for bone in posed])
    turns = np.empty((len(frames), len(rows), 3, 3))
    for mode in set(modes.tolist()):
        turns[:, modes == mode] = from_channels(channels[rotation_property(mode)][:, modes == mode], mode)
    loose = np.array([not (bone.parent and bone.bone.use_connect) for bone in posed])
    poses = transforms(turns * channels["scale"][..., None, :], channels["location"] * loose[:, None])

    world, rests = world_matrix(armature), dict(zip(bones.keys(), read_matrices(bones, "matrix_local"), strict=True))
    for bone in bones:  # Blender lists parents first.
        row, rest = rows[bone.name], rests[bone.name]
        if parent := bone.parent:
            poses[:, row] = poses[:, rows[parent.name]] @ np.linalg.solve(rests[parent.name], rest) @ poses[:, row]
        else:
            poses[:, row] = world @ rest @ poses[:, row]
    return np.concatenate([np.tile(world, (len(frames), 1, 1, 1)), poses[:, [rows[name] for name in names]]], 1)


def _channels(armature: Object, action: Action, frames: Array) -> dict[str, Array]:
    """Return each transform channel (frames, pose bones, 3 or 4). What is not keyed is as `playing` leaves it."""
    channels = {name: np.tile(now.astype(float), (len(frames), 1, 1)) for name, now in read_pose(armature).items()}
    columns = {
        path_of(bone, name): values[:, row]
        for row, bone in enumerate(armature.pose.bones.keys())
        for name, values in channels.items()
    }
    stale = {fcurve.data_path for each in played_actions(armature) for fcurve in fcurves_of(each, armature)}
    for path, value in (at_rest(stale) | kept_scales(armature)).items():
        if path in columns:
            columns[path][:] = value
    for fcurve in fcurves_of(action):
        column = columns.get(fcurve.data_path)
        plays = not (fcurve.mute or fcurve.is_empty or (fcurve.group and fcurve.group.mute))
        if column is not None and plays and fcurve.array_index < column.shape[1]:
            column[:, fcurve.array_index] = _values(fcurve, frames)
    return channels


def _values(fcurve: FCurve, frames: Array) -> Array:
    curve = read_curve(fcurve)
    if curve and not curve.handles and len(curve.points):
        times, values = curve.points.T
        if not curve.cycles or (times[0] <= frames[0] and frames[-1] <= times[-1]):
            return np.interp(frames, times, values)
    return np.array([fcurve.evaluate(frame) for frame in frames.tolist()])
