"""A clip becomes keys that Blender plays back as that clip."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.core.math import axis_angle, unit
from footfall.core.math.channels import rotation_channels
from footfall.core.output.reduce import reduce_keys
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import clip_record
from support import measure, rigs
from support.poses import frames_of, hand_made, key_count, keyed_bones, played, worst_miss

EXACT = 0.02  # percent of leg length: single precision, down a chain
ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]
MODES = ["QUATERNION", "AXIS_ANGLE", *ORDERS]


def test_the_action_plays_on_the_evaluated_rig(scene):
    rig = rigs.quadruped()
    result = api.bake(rig)
    assert worst_miss(rig, result) < EXACT
    assert np.ptp(played(rig, frames_of(result.action), ["hind_paw.L"])[:, 0, 1, 3]) > 0.1


def test_every_rotation_mode_is_kept_and_plays(scene):
    rig = rigs.quadruped()
    modes = [MODES[number % len(MODES)] for number in range(len(rig.pose.bones))]
    for bone, mode in zip(rig.pose.bones, modes):
        bone.rotation_mode = mode
    assert worst_miss(rig, api.bake(rig, root_motion=True, turn_rate=90)) < EXACT
    assert [bone.rotation_mode for bone in rig.pose.bones] == modes


@pytest.mark.parametrize(
    ("option", "value"), [("use_inherit_rotation", False), ("use_local_location", False), ("inherit_scale", "NONE")]
)
def test_bone_options(scene, option, value):
    rig = rigs.humanoid()
    for bone in rig.data.bones:
        setattr(bone, option, value)
    assert worst_miss(rig, api.bake(rig, root_motion=True, turn_rate=60, arms=0)) < EXACT


def test_a_body_connected_to_its_root_still_walks(scene):
    rig = rigs.humanoid()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones["root"].tail = bones["hips"].head
    bones["hips"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    assert worst_miss(rig, api.bake(rig), rigs.LEGS["humanoid"][0]) < EXACT


@pytest.mark.parametrize("scale", [(0.01,) * 3, (100,) * 3, (-2, 2, 2)])
def test_moved_turned_scaled_and_parented_objects(scene, scale):
    rig = rigs.quadruped()
    rig.parent = parent = bpy.data.objects.new("Holder", None)
    scene.collection.objects.link(parent)
    parent.scale, parent.rotation_euler.z = scale, 2.0
    rig.location, rig.rotation_euler.z = (1, 2, 0.5), 0.4
    assert worst_miss(rig, api.bake(rig, root_motion=True)) < EXACT


@pytest.mark.parametrize("mode", MODES)
def test_channels_never_jump_through_two_turns(mode):
    axes = unit(np.vstack([np.eye(3), np.random.default_rng(3).normal(size=(5, 3))]))
    rotations = axis_angle(axes, np.linspace(0, 4 * np.pi, 721)[:, None])
    values = rotation_channels(rotations, mode)
    assert np.abs(np.diff(values, axis=0)).max() < 0.5
    if mode in ORDERS:
        back = [np.array(Euler(angles, mode).to_matrix()) for angles in values[::30].reshape(-1, 3)]
        assert np.allclose(back, rotations[::30].reshape(-1, 3, 3), atol=1e-5)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY"])
def test_no_bone_whips_round_between_keys_on_a_full_circle(scene, mode):
    rig = rigs.humanoid()
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    rig.rotation_mode = "XYZ"
    bpy.ops.curve.primitive_bezier_circle_add(radius=1.2)
    result = api.bake(rig, path=bpy.context.object)
    first, last = result.action.frame_range
    forwards = played(rig, np.arange(first, last + 0.1, 0.5), ["root"])[:, 0, :3, 1]
    steps = np.degrees(np.diff(np.unwrap(np.arctan2(forwards[:, 1], forwards[:, 0]))))
    assert abs(steps.sum()) == pytest.approx(360, abs=15)
    assert np.abs(steps).max() < 2 * np.abs(steps).mean()


@pytest.mark.parametrize("fps", [24, 29.97, 60])
def test_a_loop_has_one_more_key_than_its_playback_range(scene, fps):
    rig = rigs.humanoid()
    scene.frame_start = 7
    result = api.bake(rig, fps=fps)
    frames = round(result.clip.seconds * fps)
    assert scene.render.fps / scene.render.fps_base == pytest.approx(fps)
    assert (scene.frame_start, scene.frame_end, scene.use_preview_range) == (7, round(7 + 243 * fps / 30), True)
    assert (scene.frame_preview_start, scene.frame_preview_end) == (7, 7 + frames - 1)
    assert tuple(result.action.frame_range) == (7, 7 + frames)
    assert max(len(fcurve.keyframe_points) for fcurve in fcurves_of(result.action)) == frames + 1
    assert np.allclose(*played(rig, [7, 7 + frames]), atol=1e-5)


def test_markers_and_the_record_tell_when_feet_land(scene):
    rig = rigs.quadruped()
    result = api.bake(rig, name="Amble", root_motion=True)
    record = clip_record(result.action)
    assert (record["format"], record["name"], record["loop"]) == (1, "Amble", True)
    score = measure.score(rig, rigs.LEGS["quadruped"], floor=0)
    assert record["speed"] == pytest.approx(np.linalg.norm(score.velocity), rel=0.01)
    assert np.allclose(record["travel"][-1, :3, 3], score.velocity * score.seconds, atol=1e-3)
    markers = {marker.name: marker.frame - 1 for marker in result.action.pose_markers}
    assert len(markers) == len(result.action.pose_markers) == 8
    for leg, touching in zip(record["contacts"], score.touching[:, :-1]):
        assert np.roll(touching, -markers[f"{leg} down"])[[-4, 1]].tolist() == [False, True]
        assert np.roll(touching, -markers[f"{leg} up"])[[-1, 4]].tolist() == [True, False]


def test_a_stale_pose_does_not_spoil_the_walk(scene):
    rig = rigs.quadruped()
    keys = {("loin", "scale"): [(1, 1.3, 1)] * 2, ("femur.L", "location"): [(0, 0.1, 0)] * 2}
    hand_made(rig, "Stretch", keys | {("tail2", "rotation_quaternion"): [(0.8, 0.6, 0, 0)] * 2})
    rig.pose.bones["ribs"].rotation_quaternion = (0.9, 0, 0, 0.4)
    rig.pose.bones["root"].scale = (2, 2, 2)
    result = api.bake(rig, spine=0, tail=0)
    assert worst_miss(rig, result) < EXACT
    assert "tail2" not in keyed_bones(result.action)


def test_turning_a_layer_off_leaves_no_keys_and_no_pose(scene):
    rig = rigs.quadruped()
    assert "tail2" in keyed_bones(api.bake(rig).action)
    scene.frame_set(8)
    result = api.bake(rig, tail=0)
    assert "tail2" not in keyed_bones(result.action)
    assert worst_miss(rig, result) < EXACT


def test_the_armatures_own_motion_is_kept_and_not_doubled(scene):
    rig = rigs.quadruped()
    for frame, place, heading in ((1, (0, 0, 0), 0), (70, (0.3, -1.2, 0), 0.5)):
        rig.location, rig.rotation_euler.z = place, heading
        rig.keyframe_insert("location", frame=frame)
        rig.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(20)
    route = rig.animation_data.action
    actions = set()
    for _ in range(2):
        result = api.bake(rig, path=rig)
        actions.add(result.action)
        assert worst_miss(rig, result) < EXACT
        scene.frame_set(70)
        assert np.allclose(rig.matrix_world, Matrix.Translation((0.3, -1.2, 0)) @ Matrix.Rotation(0.5, 4, "Z"))
    assert len(actions) == 1
    assert len(fcurves_of(route)) == 6
    assert measure.score(rig, rigs.LEGS["quadruped"], floor=0).slide < 1.5
    assert not api.bake(rig, name="Again").warnings
    assert measure.score(rig, rigs.LEGS["quadruped"], floor=0).slide < 1.5, "the keyed travel is followed unasked"
    assert any("moves 'Quadruped' itself" in each for each in api.bake(rig, name="Still", path=None).warnings)


def test_odd_names(scene):
    rig = rigs.humanoid()
    for bone, name in (("thigh.L", 'th"igh"].x'), ("shin.R", "shin\\"), ("hips", "腰 ü'")):
        rig.data.bones[bone].name = name
    name = 'Ход "1"\\' + "é" * 200
    result = api.bake(rig, name=name)
    assert worst_miss(rig, result) < EXACT
    assert api.bake(rig, name=name).action == result.action
    assert clip_record(result.action)["name"] == name


@pytest.mark.parametrize("keywords", [{"name": " "}, {"name": "a\nb"}, {"fps": 0}, {"fps": math.nan}])
def test_bad_names_and_rates_are_refused_by_name(scene, keywords):
    with pytest.raises(SettingError, match=f"'{next(iter(keywords))}'"):
        api.bake(rigs.humanoid(), **keywords)
    assert not bpy.data.actions


def test_too_long_a_clip_is_refused(scene):
    with pytest.raises(FootfallError, match="limit"):
        api.bake(rigs.humanoid(), cycle_time=120, fps=1000)
    assert scene.render.fps == 30


@pytest.mark.parametrize("kind", list(rigs.LEGS))
def test_reduced_keys_are_a_third_and_keep_the_feet_planted(scene, kind):
    rig = getattr(rigs, kind)()
    dense = key_count(api.bake(rig).action)
    result = api.bake(rig, reduce_keys=True)
    assert key_count(result.action) <= dense / 3
    assert len(bpy.data.actions) == 1
    assert measure.score(rig, rigs.LEGS[kind], speed=result.clip.speed).slide <= 1
    assert 0 < worst_miss(rig, result) < 3
    hip = [fcurve for fcurve in fcurves_of(result.action) if f'"{rigs.LEGS[kind][0][0]}"' in fcurve.data_path]
    keys = max((fcurve.keyframe_points for fcurve in hip), key=len)
    assert {key.interpolation for key in keys} == {"BEZIER"}
    for down, up in next(iter(result.clip.contacts.values())):
        contact = {1 + math.ceil(down * 30 - 1e-4), 1 + math.floor(up * 30 + 1e-4)}
        assert contact <= {key.co.x for key in keys}
    assert api.bake(rig, reduce_keys=True).action == result.action


def test_feet_stay_planted_however_loose_the_tolerance(scene):
    rig = rigs.quadruped()
    usual = key_count(api.bake(rig, reduce_keys=True).action)
    result = api.bake(rig, reduce_keys=True, key_tolerance=0.03)
    assert key_count(result.action) < usual
    assert measure.score(rig, rigs.LEGS["quadruped"], speed=result.clip.speed).slide <= 1


@pytest.mark.parametrize("option", ["reduce_keys", "repeat"])
def test_a_repeating_loop_travels_on(scene, option):
    rig = rigs.humanoid()
    result = api.bake(rig, root_motion=True, **{option: True})
    period = len(frames_of(result.action)) - 1
    early, late = played(rig, [5, 5 + 3 * period])
    assert np.allclose(late[:, :3, :3], early[:, :3, :3], atol=1e-4)
    assert np.allclose(
        late[:, :3, 3] - early[:, :3, 3], (0, -3 * result.clip.speed * result.clip.seconds, 0), atol=1e-3
    )


@pytest.mark.parametrize("seed", range(5))
def test_reduction_stays_within_its_tolerance(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(2, 200))
    values = np.cumsum(np.cumsum(random.normal(size=(count, 3)), 0), 0) / 100
    tolerance, kept = random.uniform(0.01, 0.1, count), random.random(count) < 0.05
    keys = reduce_keys(values, tolerance, kept)
    assert {0, count - 1, *np.flatnonzero(kept)} <= set(keys.frames)
    for key, (start, end) in enumerate(zip(keys.frames, keys.frames[1:])):
        t = np.linspace(0, 1, end - start + 1)[:, None]
        points = values[start], keys.handle_values[key, 1], keys.handle_values[key + 1, 0], values[end]
        curve = sum(math.comb(3, n) * t**n * (1 - t) ** (3 - n) * point for n, point in enumerate(points))
        assert (np.linalg.norm(curve - values[start : end + 1], axis=1) <= tolerance[start : end + 1] + 1e-9).all()
