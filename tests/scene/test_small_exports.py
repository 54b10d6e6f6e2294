"""Exports that are worked out from the keys, and packed small, are still what Blender shows."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.export.keyed_pose import follows_keys_alone, keyed_poses
from footfall.scene.files.gltf import read_gltf
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.showing import as_shown
from footfall.scene.sampling import sample_parts
from support import rigs
from support.exports import joint_error, read_in_three, read_in_ufbx

MODES = ("QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE")


@pytest.mark.parametrize("settings", [{"root_motion": True}, {"reduce_keys": True}, {"motion": "start"}])
def test_poses_from_the_keys_are_those_that_blender_plays(settings):
    rig = rigs.humanoid()
    for number, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = MODES[number % len(MODES)]
    bpy.context.scene.collection.objects.link(parent := bpy.data.objects.new("Parent", None))
    rig.parent, parent.location, parent.rotation_euler.z, parent.scale = parent, (1, 2, 0), 0.7, (1.5,) * 3
    bpy.context.view_layer.update()
    action = api.bake(rig, **settings).action
    api.bake(rig, name="Other", gait="run")
    rig.pose.bones["head"].scale = (1.2, 0.8, 1)
    curves = fcurves_of(action)
    curves[-1].mute = True
    curves[-6].modifiers.new("NOISE")
    names, frames = rig.pose.bones.keys(), np.arange(-3, 40, 0.7)
    assert follows_keys_alone(rig, action)
    worked_out = keyed_poses(rig, action, names, frames)
    with as_shown(rig, action):
        assert np.allclose(worked_out, sample_parts([(rig, name) for name in ("", *names)], frames), atol=2e-5)


@pytest.mark.parametrize("change", ["constraint", "driver", "hinge", "scale", "polish", "object"])
def test_blender_plays_a_rig_on_which_something_else_has_a_say(change):
    rig = rigs.humanoid()
    action, head = api.bake(rig).action, rig.pose.bones["head"]
    {
        "constraint": lambda: head.constraints.new("LIMIT_ROTATION"),
        "driver": lambda: rig.driver_add("location", 0),
        "hinge": lambda: setattr(head.bone, "use_inherit_rotation", False),
        "scale": lambda: setattr(head.bone, "inherit_scale", "NONE"),
        "polish": lambda: api.add_polish_layer(rig),
        "object": lambda: rig.keyframe_insert("location"),
    }[change]()
    assert not follows_keys_alone(rig, action)


def test_packed_keys_are_under_half_the_size_and_keep_the_joints_in_place(tmp_path):
    rig = rigs.humanoid()
    results = api.bake_set(rig, ["Idle", "Walk", "Run"], root_motion=True)
    api.export(rig, path := tmp_path / "hero.glb", mesh=False)
    (seen,), (document, binary) = read_in_three(path), read_gltf(path)
    assert not seen["errors"]
    for result in results:
        assert joint_error(rig, result.action, seen, result.settings.name) < 0.15
    turns = [sum(each["target"]["path"] == "rotation" for each in clip["channels"]) for clip in document["animations"]]
    assert len(binary) < sum(16 * count * len(each.clip.heads) for count, each in zip(turns, results)) / 2


def test_clips_share_their_common_rotations_and_keep_them_when_another_is_replaced(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, name="First")
    second = api.bake(rig, name="Second").action
    api.export(rig, path := tmp_path / "hero.glb", mesh=False)
    first_turns, second_turns = (
        {clip["samplers"][one["sampler"]]["output"] for one in clip["channels"] if one["target"]["path"] == "rotation"}
        for clip in read_gltf(path)[0]["animations"]
    )
    assert first_turns == second_turns
    first = api.bake(rig, name="First", gait="run").action
    api.export(rig, path, clips="First", mesh=False)
    (seen,) = read_in_three(path)
    assert not seen["errors"]
    assert max(joint_error(rig, first, seen, "First"), joint_error(rig, second, seen, "Second")) < 0.15


def test_an_fbx_has_no_curves_for_offsets_that_stay(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig)
    api.export(rig, path := tmp_path / "hero.fbx", skeleton="original", mesh=False)
    assert path.read_bytes().count(b"KeyValueFloat") < 4 * len(rig.data.bones)
    shin = next(node for node in read_in_ufbx(path)[0]["nodes"] if node["name"] == "shin.L")
    assert shin["starts"]["Walk"]["translation"] == pytest.approx(shin["rest"]["translation"])
    assert shin["starts"]["Walk"]["rotation"] != pytest.approx(shin["rest"]["rotation"], abs=1e-3)
