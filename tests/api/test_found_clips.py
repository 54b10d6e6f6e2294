"""Clips as people have them: loops made by modifiers, captures with no rest pose, shape keys and squash."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

from footfall import api
from footfall.scene import files
from footfall.scene.generated.course import add_path
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import assign
from support import examples, measure, motion, poses, rigs

pytestmark = pytest.mark.usefixtures("scene")
LEGS = rigs.LEGS["humanoid"]


@pytest.fixture
def rig():
    return rigs.humanoid()


def test_a_loop_whose_curves_are_keyed_over_other_frames_is_one_round(rig, tmp_path):
    action = examples.make_feet_slide(rig, examples.artist_clip(rig, cycle_time=1.0))
    for place, curve in enumerate(fcurves_of(action)):
        if len(keys := curve.keyframe_points) > 1:
            late, values = (0, 15, 7)[place // 4 % 3], [key.co.y for key in keys]
            for frame, key in enumerate(keys, late):
                key.co = 1 + frame, values[frame % 30]
            curve.modifiers.new("CYCLES")
            curve.update()
    found = api.check_clip(rig, action)
    assert (found.frames, found.loop, found.cycle_time) == ((1, 31), True, pytest.approx(1))
    assert api.fix_clip(rig, action).action.frame_range[:] == (1, 31)
    measure.assert_sound(measure.score(rig, LEGS, floor=0))
    assert api.bake(rig, example=action).clip.seconds == pytest.approx(1)
    api.export(rig, tmp_path / "hero.glb", clips=["Stroll", "Stroll Fixed"])
    files.load(tmp_path / "hero.glb")
    assert [np.ptp(each.frame_range[:]) for each in bpy.data.actions] == pytest.approx([30] * 2)


def test_a_glitch_and_a_cut_are_named_and_the_copy_keeps_every_frame(rig):
    action = examples.artist_clip(rig, motion="start", root_motion=True)
    last = action.frame_range[1] - 1
    examples.change_keys(action, 'pose.bones["root"].location', 0, lambda share: 3.0 * (share * last > 19.5))
    examples.change_keys(action, 'pose.bones["thigh.L"].rotation_quaternion', 3, lambda t: round(t * last) == 9)
    found = api.check_clip(rig, action)
    assert (found.moves, found.glitches) == (((1, 20), (21, last + 1)), ((10, 10),))
    hips = motion.heads(rig, ["thigh.L"])
    result = api.fix_clip(rig, action)
    assert "frames 1 to 20, 21 to" in result.warnings[0] and "glitch on frame 10" in result.warnings[1]
    assert np.abs(motion.heads(rig, ["thigh.L"]) - hips).max() < 0.05
    assert np.abs(np.diff(motion.heads(rig, ["foot.L"])[:20], axis=0)).max() < 0.15


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0, 1)])
def test_a_capture_whose_bones_rest_along_one_axis_is_read_by_its_motion(rig, tmp_path, axis):
    speed = api.bake(rig, cycle_time=1.0).clip.speed
    names = [bone.name for bone in rig.data.bones]
    wanted = poses.played(rig, range(1, 32), names)
    rig.animation_data_clear()
    bpy.data.batch_remove([*rig.children, *bpy.data.actions])
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    rests = {bone.name: bone.matrix.copy() for bone in bones}
    along = Vector((0, 1, 0)).rotation_difference(axis)
    for bone in bones:
        bone.use_connect = False
    for bone in (bones[name] for name in names):
        offset = (rests[bone.parent.name].inverted() @ rests[bone.name]).translation if bone.parent else bone.head
        head = bone.parent.matrix @ offset if bone.parent else offset.copy()
        bone.matrix = Matrix.Translation(head) @ along.to_matrix().to_4x4()
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, pose in enumerate(wanted, 1):
        for name, matrix in zip(names, pose):
            bone = rig.pose.bones[name]
            parent, above = bone.parent, Matrix()
            if parent:
                above = Matrix(pose[names.index(parent.name)]) @ parent.bone.matrix_local.inverted()
            bone.matrix_basis = (above @ bone.bone.matrix_local).inverted() @ Matrix(matrix)
            bone.keyframe_insert("location", frame=frame)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    found = api.check_clip(rig, action := rig.animation_data.action)
    assert (found.gait, found.speed, found.direction) == ("walk", pytest.approx(speed, 0.1), pytest.approx(0, abs=5))
    assert api.fix_clip(rig, action).faults == ()
    assign(rig, action)
    bpy.ops.export_anim.bvh(filepath=str(tmp_path / "take.bvh"), frame_start=1, frame_end=31)
    files.start_empty()
    result = api.bake(rig := rigs.humanoid(), example_file=tmp_path / "take.bvh")
    assert result.clip.speed == pytest.approx(speed, rel=0.15)
    measure.assert_good_walk(measure.score(rig, LEGS, floor=0))


def with_a_smile(rig):
    """A walk of one second, with a shape key that is keyed beside it to be 1 in its middle."""
    action, mesh = examples.artist_clip(rig, cycle_time=1.0), rig.children[0]
    mesh.shape_key_add(name="Basis")
    smile = mesh.shape_key_add(name="Smile", from_mix=False)
    smile.data[len(smile.data) - 1].co.x += 0.01
    for frame, smile.value in ((1, 0), (16, 1), (31, 0)):
        smile.keyframe_insert("value", frame=frame)
    return action


def smiles(last):
    (keys,) = (each for each in bpy.data.shape_keys if each.users)
    return [bpy.context.scene.frame_set(frame) or keys.key_blocks["Smile"].value for frame in range(1, last + 1)]


@pytest.mark.parametrize("source", ["by hand", "hero.glb", "hero.fbx"])
def test_shape_keys_play_by_phase_and_give_way_to_the_users_own(rig, tmp_path, source):
    action = with_a_smile(rig)
    if source != "by hand":
        api.export(rig, tmp_path / source, clips=[action.name])
        files.load(tmp_path / source)
        (rig,) = (each for each in bpy.data.objects if each.pose)
        action = rig.animation_data.action
    own = smiles(31)
    for _ in range(2):
        slow = api.bake(rig, name="Slow", example=action, cycle_time=2.0).action
        played = np.array(smiles(61))
        assert (played.min(), played.max()) == pytest.approx((0, 1), abs=0.02)
        assert np.abs(np.diff(played)).max() == pytest.approx(np.abs(np.diff(own)).max() / 2, rel=0.1)
    assert sum(each.name.startswith("Slow") for each in bpy.data.actions) == 2
    assign(rig, action)
    assert smiles(31) == pytest.approx(own)
    api.export(rig, tmp_path / "slow.glb", clips=[slow.name])
    assert smiles(31) == pytest.approx(own)
    api.fix_clip(rig, action)
    assert smiles(31) == pytest.approx(own, abs=1e-3)
    files.load(tmp_path / "slow.glb")
    assert smiles(59) == pytest.approx(played[1:60], abs=0.02)


@pytest.mark.parametrize("job", ["bake", "fix"])
@pytest.mark.parametrize("scale", [(1.15, 1.15, 1.15), (1.1, 0.85, 1.1)])
def test_a_trunk_squashes_as_in_the_example_over_planted_feet(rig, job, scale):
    action, body = examples.artist_clip(rig, cycle_time=1.0), api.anatomy_of(rig).body
    examples.key_extra(rig, action, rig.pose.bones[body], "scale", [(1, 1, 1), scale, (1, 1, 1)])
    heads = examples.sample(rig, action, ["head", body])[..., :3, 3]
    result = api.bake(rig, example=action) if job == "bake" else api.fix_clip(rig, action)
    assert not any("scale" in each for each in result.warnings)
    sizes = np.linalg.norm(motion.matrices(rig, [body])[:, 0, :3, :3], axis=1)
    assert sizes[np.abs(sizes - 1).sum(1).argmax()] == pytest.approx(scale, abs=0.01)
    torso = [np.linalg.norm(np.diff(each, axis=1), axis=-1) for each in (heads, motion.heads(rig, ["head", body]))]
    assert np.ptp(torso[1]) == pytest.approx(np.ptp(torso[0]), abs=0.01)
    measure.assert_sound(score := measure.score(rig, LEGS, floor=0))
    assert score.sink <= 1


@pytest.mark.parametrize("yaw", [0, 90, 180])
def test_a_loop_that_was_made_away_from_the_origin_and_facing_any_way_follows_a_path(rig, yaw):
    action, root = examples.artist_clip(rig), rig.pose.bones["root"]
    examples.key_extra(rig, action, root, "rotation_quaternion", [Quaternion((0, 0, 1), np.radians(yaw))] * 2)
    for axis in (0, 2):
        examples.change_keys(action, 'pose.bones["hips"].location', axis, lambda share: 2.0)
    result = api.bake(rig, example=action, path=add_path("Path", np.array([(0, 0, 0), (1, -2, 0), (3, -2, 0)])))
    assert not result.faults
    measure.assert_sound(measure.score(rig, LEGS, floor=0))
    assert motion.heads(rig, ["hips"])[-1, 0, :2] == pytest.approx((3, -2), abs=0.15)
    left, right = motion.heads(rig, ["thigh.L", "thigh.R"])[-20:].mean(0)
    assert (left - right)[1] > 0.15, "it faces the way that it goes"


def test_feet_that_barely_touch_in_the_example_are_seen_to_stand(rig):
    action = examples.artist_clip(rig, gait="run", duty_factor=0.1, cycle_time=1.0, stride=3.0, step_height=0.5)
    assert max(measure.score(rig, LEGS, floor=0).down) < 0.18
    api.bake(rig, example=action)
    score = measure.score(rig, LEGS, floor=0)
    measure.assert_sound(score)
    assert min(score.down) >= 0.19


@pytest.mark.parametrize(("bone", "reported"), [("toe.L", False), ("shin.L", True)])
def test_a_toe_may_flick_as_it_does_in_the_example_but_a_shin_may_not(rig, bone, reported):
    action = examples.artist_clip(rig, cycle_time=1.0)
    swinging = int(motion.heads(rig, ["foot.L"])[:, 0, 2].argmax()) + 1
    for frame in range(swinging, swinging + 5):
        bpy.context.scene.frame_set(frame)
        rig.pose.bones[bone].rotation_quaternion @= Quaternion((0, 1, 0), np.radians(13 * (swinging + 5 - frame)))
        rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)
    result = api.bake(rig, example=action)
    assert result.quality.flip > 50
    assert any(fault.figure == "flip" for fault in result.faults) == reported
