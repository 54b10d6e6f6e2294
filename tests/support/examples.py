"""Clips as an artist might have left them, made by baking a built-in walk and spoiling it."""

import bpy
import numpy as np

from footfall import api
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import assign, playing
from support import control_rigs, poses


def artist_clip(rig, name="Stroll", **settings):
    """A built-in walk as a plain action that Footfall knows nothing of, left playing."""
    action = api.bake(rig, name=name, **settings).action
    del action["footfall"]
    action.use_frame_range = False
    for marker in list(action.pose_markers):
        action.pose_markers.remove(marker)
    for curve in fcurves_of(action):
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
    return action


def change_keys(action, path, component, change):
    """Add `change(share of the clip)` to each key of one curve."""
    first, last = action.frame_range
    (curve,) = (each for each in fcurves_of(action) if (each.data_path, each.array_index) == (path, component))
    for key in curve.keyframe_points:
        key.co.y += change((key.co.x - first) / (last - first))
    curve.update()


def make_feet_slide(rig, action, by=0.04):
    """Move the body without the legs' knowing, so that the feet slide, sink and float."""
    body, size = api.anatomy_of(rig).body, api.check_clip(rig, action).stride
    for axis in range(3):
        sideways = abs(rig.data.bones[body].matrix_local[2][axis]) < 0.5
        wave = by * size * (1 if sideways else 0.3)
        change_keys(action, f'pose.bones["{body}"].location', axis, lambda t, w=wave: w * np.sin(4 * np.pi * t))
    return action


def open_the_seam(rig, action, by=0.02):
    """Leave the head and one thigh a little short of where the loop began."""
    anatomy = api.anatomy_of(rig)
    for bone in (anatomy.head, anatomy.legs[0].bones[0]):
        change_keys(action, f'pose.bones["{bone}"].rotation_quaternion', 1, lambda share: by * share)
    return action


def key_extra(rig, action, owner, channel, values):
    """Key a property evenly over the action, which must be playing."""
    for frame, value in zip(np.linspace(*action.frame_range, len(values)).round(), values):
        if channel.startswith("["):
            owner[channel[2:-2]] = value
        else:
            setattr(owner, channel, value)
        owner.keyframe_insert(channel, frame=frame)


def add_jaw(rig):
    """A bone that Footfall has no role for, under the head."""
    head = rig.data.bones[api.anatomy_of(rig).head]
    bpy.context.view_layer.objects.active = rig
    start = np.array(head.head_local) + np.array([0, -0.03, 0.02])
    control_rigs.add_bones(rig, [("jaw", head.name, start, start + np.array([0, -0.05, 0]), 0)])
    return rig.pose.bones["jaw"]


def sample(rig, action, names=None, count=None):
    """World matrices (frames, bones, 4, 4) over the whole action, both ends included."""
    first, last = action.frame_range
    with playing(rig, action):
        return poses.played(rig, np.linspace(first, last, count or round(last - first) + 1), names)


def distance(rig, first, second, count=48, roll=True):
    """RMS degrees between two loops at the phase that fits best: of the legs' bones, and of the others."""
    names = [bone.name for bone in rig.data.bones if bone.use_deform]
    legs = np.isin(names, [name for leg in api.anatomy_of(rig).legs for name in leg.bones])
    ours, theirs = (sample(rig, action, names, count + 1)[:-1, :, :3, :3] for action in (first, second))
    ours, theirs = (each / np.linalg.norm(each, axis=-2, keepdims=True) for each in (ours, theirs))
    alike = np.array([(np.roll(ours, shift, 0) * theirs).sum(-2) for shift in range(count)])
    cosines = (alike.sum(-1) - 1) / 2 if roll else alike[..., 1]
    squares = np.degrees(np.arccos(cosines.clip(-1, 1))) ** 2
    best = squares[squares.mean((1, 2)).argmin()]
    return float(np.sqrt(best[:, legs].mean())), float(np.sqrt(best[:, ~legs].mean()))


def swing(rig, action, bone):
    """Degrees between the two most different ways that a bone points."""
    ways = sample(rig, action, [bone])[:, 0, :3, 1]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return float(np.degrees(np.arccos((ways @ ways.T).min().clip(-1, 1))))


def values_of(action, path, component=0):
    (curve,) = (each for each in fcurves_of(action) if (each.data_path, each.array_index) == (path, component))
    return np.array([curve.evaluate(frame) for frame in poses.frames_of(action)])


def play(rig, action):
    assign(rig, action)
    return action
