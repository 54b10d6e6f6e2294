"""The polish layer, and keys on the contact and passing poses."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene import files
from footfall.scene.keys.fcurves import HAS_SLOTS, fcurves_of, set_action
from footfall.scene.ownership.actions import own_clips
from footfall.scene.sampling import sample_parts
from support import control_rigs, rigs
from support.addon import sidebar  # noqa: F401
from support.exports import exported_joints, scene_state, sidecar
from support.poses import file_state, hand_made, keys_of, played
from support.routes import Subject
from support.shots import add_layer, link, push_down, strips_of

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


BUILDS = pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik, control_rigs.with_empties])
SEEN = ["hips", "head", "hand.L", "foot.L", "foot.R"]
FRAMES = range(1, 20)


def polish(rig, keys=((1, 40),), **options):
    """Add a layer that swings the left arm by these degrees on these frames."""
    layer, arm = api.add_polish_layer(rig), rig.pose.bones["upper_arm.L"]
    for frame, angle in keys:
        bpy.context.scene.frame_set(frame)
        arm.rotation_quaternion = arm.rotation_quaternion @ Quaternion((1, 0, 0), np.radians(angle))
        arm.keyframe_insert("rotation_quaternion", frame=frame, **options)
    return layer


def seen(rig, frames=FRAMES):
    return played(rig, frames, SEEN)[..., :3, 3]


def _button(rig, name):
    bpy.ops.footfall.play_clip(name=name)


def _menu(rig, name):
    set_action(rig, own_clips(rig)[name])
    bpy.context.view_layer.update()


def _bake(rig, name):
    api.bake(rig, name=name, gait=name.lower())


@BUILDS
@pytest.mark.parametrize("switch", [_button, _menu, _bake])
def test_polish_plays_and_is_exported_with_its_own_clip_alone(sidebar, tmp_path, build, switch):  # noqa: F811
    bpy.context.view_layer.objects.active = rig = build()
    _bake(rig, "Run")
    wanted = {"Run": seen(rig)}
    _bake(rig, "Walk")
    plain = seen(rig)
    layer = polish(rig)
    wanted["Walk"], keys = seen(rig), keys_of(layer)
    assert np.abs(wanted["Walk"] - plain).max((0, 2)) == pytest.approx([0, 0, 0.3, 0, 0], abs=0.15)
    for name in ("Run", "Walk", "Run", "Walk"):
        switch(rig, name)
        assert np.allclose(seen(rig), wanted[name], atol=2e-3), name
    assert (rig.animation_data.action, keys_of(layer), len(rig.animation_data.nla_tracks)) == (layer, keys, 1)
    for name, skeleton in (("Run", "game"), ("Walk", "original")):
        switch(rig, name)
        bpy.context.view_layer.update()
        before = scene_state(), strips_of(rig)
        result = api.export(rig, tmp_path / f"{name}.glb", other_actions=True, skeleton=skeleton)
        assert (scene_state(), strips_of(rig)) == before
        clips = exported_joints(result.files[0], SEEN)
        assert (result.warnings, sorted(clips)) == ((), ["Run", "Walk"])
        assert all(np.allclose(clips[each][: len(FRAMES)], wanted[each], atol=2e-3) for each in clips)


def test_polish_that_is_put_away_survives_saving_and_a_new_bake_of_its_clip(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig)
    polish(rig)
    wanted = seen(rig)
    api.bake(rig, name="Run", gait="run")
    fcurves_of(own_clips(rig)["Walk"])[0].keyframe_points[0].co.y += 0.01
    files.save(tmp_path / "a.blend")
    files.load(tmp_path / "a.blend")
    rig = bpy.data.objects["Humanoid"]
    api.bake_set(rig, ["Walk", "Run"])
    assert np.allclose(seen(rig), wanted, atol=1e-4)


def test_a_failed_bake_of_another_clip_leaves_the_polish_playing(monkeypatch):
    rig = control_rigs.with_empties()
    for name in ("Run", "Walk"):
        _bake(rig, name)
        polish(rig)
    before = file_state(), sorted(map(str, strips_of(rig)))
    monkeypatch.setattr("footfall.jobs.bake.baking.remember", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        _bake(rig, "Run")
    assert (file_state(), sorted(map(str, strips_of(rig)))) == before


@pytest.mark.parametrize("travel", [{}, {"root_motion": True, "repeat": True}])
def test_a_polished_loop_fills_the_scene_whatever_it_is_baked_as(travel):
    rig = rigs.humanoid()
    api.bake(rig, **travel)
    polish(rig)
    frames = len(api.bake(rig, gait="run", **travel).clip.heads) - 1
    late, early = seen(rig, [240, 240 % frames + frames])
    assert np.allclose(late - late[0], early - early[0], atol=1e-3)
    api.bake(rig, path=Subject("humanoid").straight(3))
    assert np.abs(np.diff(seen(rig, range(1, 251))[:, 0], axis=0)).max() < 0.1
    frames = len(api.bake(rig).clip.heads) - 1
    assert np.allclose(*seen(rig, [240, 240 % frames + frames]), atol=1e-3)


def test_polish_repeats_with_its_loop_and_stretches_with_it():
    rig = rigs.humanoid()
    api.bake(rig, cycle_time=1)
    polish(rig, [(1, 0.01), (16, 40)], options={"INSERTKEY_CYCLE_AWARE"})
    assert bpy.context.scene.tool_settings.use_keyframe_cycle_aware
    assert np.allclose(*seen(rig, [16, 76]), atol=1e-4)
    api.bake(rig, cycle_time=2)
    polished = pose(rig, 151)["upper_arm.L"]
    rig.animation_data.action_influence = 0
    assert turn(polished, pose(rig, 151)["upper_arm.L"]) == pytest.approx(40, abs=1)


def test_a_loop_is_exported_for_as_many_cycles_as_its_polish_takes(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, cycle_time=1)
    polish(rig, [(1, 0), (75, 0), (40, 40)])
    result = api.export(rig, tmp_path / "a.glb")
    assert np.allclose(exported_joints(result.files[0], SEEN)["Walk"], seen(rig, range(1, 92)), atol=2e-3)
    (clip,) = sidecar(result)["clips"]
    assert (clip["seconds"], clip["loop"], len(clip["footsteps"]), result.warnings) == (3, True, 6, ())
    polish(rig, [(75, 20)])
    assert "jumps when it repeats" in api.export(rig, tmp_path / "a.glb").warnings[0]


@pytest.mark.parametrize("blend", ["COMBINE", "ADD", "REPLACE"])
def test_the_users_own_layers_over_a_moved_strip_are_exported(tmp_path, blend):
    rig = rigs.humanoid()
    action = api.bake(rig, cycle_time=1).action
    push_down(rig, 11).scale = 2
    add_layer(rig, blend)
    push_down(rig, 15, blend)
    rig.animation_data.action_blend_type = "REPLACE"
    wanted = played(rig, 11 + 2 * np.arange(31), ["head"])[..., :3, :3]
    api.bake(rig, name="Run", gait="run")
    api.export(rig, tmp_path / "a.glb", clips=action.name)
    files.load(tmp_path / "a.glb")
    imported = next(obj for obj in bpy.data.objects if obj.pose)
    assert np.allclose(played(imported, range(31), ["head"])[..., :3, :3], wanted, atol=2e-3)


def test_fix_feet_takes_the_clip_with_its_polish_and_leaves_the_polish_with_the_clip(sidebar):  # noqa: F811
    bpy.context.view_layer.objects.active = rig = rigs.humanoid()
    api.bake(rig)
    layer = polish(rig)
    wanted = seen(rig)
    bpy.ops.footfall.fix_clip()
    assert rig.animation_data.action.name == "Walk Fixed"
    assert np.allclose(seen(rig), wanted, atol=0.03)
    bpy.ops.footfall.play_clip(name="Walk")
    assert rig.animation_data.action == layer


@pytest.mark.skipif(not HAS_SLOTS, reason="this Blender has no slots")
def test_each_slot_of_an_action_is_exported_on_its_own_object(tmp_path):
    rig = rigs.humanoid()
    grip = link("Grip", keys={1: (0, 0, 0), 10: (0, 0.5, 0)}, parent=rig)
    grip.parent_type, grip.parent_bone = "BONE", "hand.L"
    action, data = grip.animation_data.action, rig.animation_data_create()
    action.name, data.action = "Attack", action
    data.action_slot = action.slots.new("OBJECT", "Attacker")
    arm = rig.pose.bones["upper_arm.L"]
    for frame, arm.rotation_quaternion in ((1, (1, 0, 0, 0)), (10, (0.8, 0.6, 0, 0))):
        arm.keyframe_insert("rotation_quaternion", frame=frame)
    wanted = sample_parts([(rig, "hand.L"), (grip, "")], range(1, 11))[..., :3, 3]
    push_down(grip).mute = True
    hand_made(rig, "Stand", {("head", "location"): [(0, 0, 0), (0, 0.1, 0)]})
    api.bake(rig)
    result = api.export(rig, tmp_path / "a.glb", clips="Attack")
    assert np.allclose(exported_joints(result.files[0], ["hand.L", "Grip"])["Attack"], wanted, atol=2e-3)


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
