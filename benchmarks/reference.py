"""What Footfall is measured against: Blender's own IK with `nla.bake`, and writing the keys alone.

Each way takes a rig with its bake, and returns a job and what to do before each run of it.
"""

from functools import partial

import bpy
import numpy as np

from footfall.scene.clips import watching
from footfall.scene.keys.fcurves import Curve, fcurves_of, read_curve, set_action, write_curves


def keys_alone(rig, result):
    """The action's keys written again with `foreach_set`."""
    curves = [read_curve(fcurve) for fcurve in fcurves_of(result.action)]

    def clear():
        bpy.data.batch_remove([action for action in bpy.data.actions if action.name == "Keys"])

    return lambda: write_curves(bpy.data.actions.new("Keys"), rig.name, curves), clear


def add_ik(rig, result):
    """Swap the legs' keys for IK constraints, whose targets are keyed along the same foot paths."""
    clip = result.clip
    skeleton, legs = clip.character.skeleton, clip.character.anatomy.legs
    frames = result.action.frame_range[0] + np.arange(len(clip.heads))
    for leg in legs:
        last = skeleton.index[leg.bones[-1]]
        tips = clip.heads[:, last] + clip.rotations[:, last] @ (skeleton.tails[last] - skeleton.heads[last])
        target = bpy.data.objects.new(leg.name, None)
        bpy.context.scene.collection.objects.link(target)
        keys = [np.column_stack([frames, tips[:, axis]]).astype(np.float32) for axis in range(3)]
        action = bpy.data.actions.new(leg.name)
        write_curves(action, leg.name, [Curve("location", axis, "", keys[axis]) for axis in range(3)])
        set_action(target, action)
        constraint = rig.pose.bones[leg.bones[-1]].constraints.new("IK")
        constraint.target, constraint.chain_count = target, len(leg.bones)
    in_legs = {bone for leg in legs for bone in leg.bones}
    curves = [read_curve(fcurve) for fcurve in fcurves_of(result.action)]
    write_curves(result.action, rig.name, [curve for curve in curves if curve.group not in in_legs])


def nla_bake(rig, result, trimmed):
    """Blender's Bake Action on the selected deforming bones. Trimmed, it has no mesh to deform and keys no scale."""
    action = result.action
    if not any(bone.constraints for bone in rig.pose.bones):
        add_ik(rig, result)
    for mesh in rig.children:
        mesh.hide_viewport = trimmed
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="POSE")
    for collection in rig.data.collections_all:
        collection.is_visible = True
    for bone in rig.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.bone.use_deform
    first, last = map(round, action.frame_range)
    options = {"bake_types": {"POSE"}} | ({"channel_types": {"LOCATION", "ROTATION"}} if trimmed else {})

    def bake():
        bpy.ops.nla.bake(frame_start=first, frame_end=last, only_selected=True, visual_keying=True, **options)
        assert rig.animation_data.action != action

    watching.stop_watching()  # Blender's bake is not to pay for Footfall's handlers.
    return bake, partial(set_action, rig, action)


WAYS = {"trimmed": partial(nla_bake, trimmed=True), "nla.bake": partial(nla_bake, trimmed=False), "keys": keys_alone}
