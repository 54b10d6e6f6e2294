"""The polish layer, and keys on the contact and passing poses."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene.keys.fcurves import fcurves_of
from support import control_rigs, rigs
from support.poses import keys_of
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")


def pose(rig, frame):
    bpy.context.scene.frame_set(frame)
    return {bone.name: bone.matrix.copy() for bone in rig.pose.bones}


def turn(first, second):
    return np.degrees(first.to_quaternion().rotation_difference(second.to_quaternion()).angle)


@pytest.mark.parametrize("make", [rigs.humanoid, control_rigs.with_ik])
def test_polish_stays_on_top_of_a_new_bake(make):
    rig = make()
    api.bake(rig, distance=3, path=(path := Subject("humanoid").straight(4)), speed=0.8)
    plain = pose(rig, 50)
    layer = api.add_polish_layer(rig)
    assert api.add_polish_layer(rig) == layer
    assert all(np.allclose(plain[name], matrix, atol=1e-4) for name, matrix in pose(rig, 50).items())
    head = rig.pose.bones["head"]
    head.rotation_quaternion = head.rotation_quaternion @ Quaternion((0, 1, 0), np.radians(30))
    head.keyframe_insert("rotation_quaternion", frame=50)
    keys = keys_of(layer)

    api.bake(rig, path=path, speed=1.2)
    assert rig.animation_data.action == layer
    assert keys_of(layer) == keys
    polished = pose(rig, 50)
    rig.animation_data.action_influence = 0
    assert turn(polished["head"], pose(rig, 50)["head"]) == pytest.approx(30, abs=0.5)
    assert polished["hips"].translation.y < plain["hips"].translation.y - 0.3


def test_a_loop_repeats_under_its_polish_and_a_layer_needs_a_clip():
    rig = rigs.humanoid()
    with pytest.raises(FootfallError, match="Bake one first"):
        api.add_polish_layer(rig)
    frames = len(api.bake(rig).clip.heads) - 1
    api.add_polish_layer(rig)
    assert np.allclose(pose(rig, 8)["shin.L"], pose(rig, 8 + 3 * frames)["shin.L"], atol=1e-4)


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
def test_keys_on_poses_line_up_on_few_frames_and_feet_stay_planted(kind):
    walker = Subject(kind)
    result = api.bake(walker.rig, path=walker.straight(4), reduce_keys=True, key_poses=True)
    curves = [curve for curve in fcurves_of(result.action) if len(curve.keyframe_points) > 1]
    [column] = {tuple((round(key.co.x), key.type) for key in curve.keyframe_points) for curve in curves}
    assert len(column) < 0.35 * len(result.clip.heads)
    poses = np.array([frame for frame, kind in column if kind == "KEYFRAME"])
    contacts = [1 + down * 30 for spans in result.clip.contacts.values() for down, _ in spans]
    assert np.abs(poses[:, None] - contacts).min(0).max() <= 1
    walker.assert_planted()
    assert api.bake(walker.rig, path=bpy.data.objects["Path"]).action == result.action
