"""Comparing the evaluated rig with a clip, and the whole file with how it was."""

import bpy
import numpy as np

from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.sampling import sample_pose


def frames_of(action):
    first, last = action.frame_range
    return range(round(first), round(last) + 1)


def played(rig, frames, names=None):
    """World matrices (frames, bones, 4, 4) of the evaluated rig."""
    return sample_pose(rig, names or rig.pose.bones.keys(), frames)


def worst_miss(rig, result, names=None):
    """The farthest that a head or tail is from the clip, in percent of leg length. By default, of deforming bones."""
    clip, skeleton = result.clip, result.clip.character.skeleton
    names = names or [name for name, deforms in zip(skeleton.names, skeleton.deforms) if deforms]
    bones = [skeleton.index[name] for name in names]
    real = played(rig, frames_of(result.action), names)
    lengths = np.array([rig.data.bones[name].length for name in names])
    heads, tails = real[..., :3, 3], real[..., :3, 3] + real[..., :3, 1] * lengths[:, None]
    along = np.einsum("fbij,bj->fbi", clip.rotations[:, bones], (skeleton.tails - skeleton.heads)[bones])
    gaps = np.concatenate([heads - clip.heads[:, bones], tails - clip.heads[:, bones] - along])
    return 100 * np.linalg.norm(gaps, axis=-1).max() / clip.character.leg_length


def keyed_bones(action):
    return {fcurve.data_path.split('"')[1] for fcurve in fcurves_of(action) if '"' in fcurve.data_path}


def moving_bones(action):
    moving = (fcurve for fcurve in fcurves_of(action) if len({key.co.y for key in fcurve.keyframe_points}) > 1)
    return {fcurve.data_path.split('"')[1] for fcurve in moving}


def key_count(action):
    return sum(len(fcurve.keyframe_points) for fcurve in fcurves_of(action))


def hand_made(rig, name, keys):
    """Give the rig a new action from {(bone, property): (first value, last value)}, over frames 1 to 10."""
    rig.animation_data_create().action = None
    for (bone, channel), values in keys.items():
        owner = rig.pose.bones[bone] if bone else rig
        for frame, value in zip((1, 10), values):
            if channel.startswith("["):
                owner[channel[2:-2]] = value
            else:
                setattr(owner, channel, value)
            owner.keyframe_insert(channel, frame=frame)
    rig.animation_data.action.name = name
    bpy.context.scene.frame_set(1)
    return rig.animation_data.action


def keys_of(action):
    return sorted(
        (fcurve.data_path, fcurve.array_index, [(*key.co, key.interpolation) for key in fcurve.keyframe_points])
        for fcurve in fcurves_of(action)
    )


def file_state():
    """Everything that a bake could disturb, in a form that can be compared."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    layer.update()
    actions = {
        action.name: (
            keys_of(action),
            action.use_fake_user,
            tuple(action.frame_range),
            [(marker.name, marker.frame) for marker in action.pose_markers],
            action["footfall"]["details"] if "footfall" in action else None,
        )
        for action in bpy.data.actions
    }
    timing = scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base
    timing += (scene.use_preview_range and (scene.frame_preview_start, scene.frame_preview_end),)
    return actions, timing, layer.objects.active, {obj.name: _object_state(obj) for obj in scene.objects}


def _object_state(obj):
    data = obj.animation_data
    animation = data and (data.action, data.use_tweak_mode, data.use_nla, [t.mute for t in data.nla_tracks])
    pose = [np.round(bone.matrix_basis, 5).tolist() for bone in obj.pose.bones] if obj.pose else None
    return obj.mode, obj.select_get(), np.round(obj.matrix_basis, 5).tolist(), animation, pose
