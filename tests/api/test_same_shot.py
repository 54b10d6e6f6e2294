"""A shot is the same shot: when it is baked again, opened elsewhere, or moved to another file or rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import assign, own_clips
from footfall.scene.shot.frame_rate import set_frame_rate
from footfall.scene.shot.marks import marks_of
from support import control_rigs, measure, rigs
from support.addon import sidebar  # noqa: F401
from support.command import succeeds
from support.examples import artist_clip
from support.poses import frames_of, keys_of, played
from support.routes import Subject
from support.shots import append, link, push_down, slab

pytestmark = pytest.mark.usefixtures("scene")


def take(rig, **keywords):
    return played(rig, frames_of(api.bake(rig, **keywords).action))


@pytest.mark.parametrize("name", ["Armature|Walk", "Walk_Quadruped", "walk"])
def test_a_bake_does_not_take_over_the_name_of_its_example(name):
    rig = rigs.quadruped()
    artist_clip(rig, crouch=0.3).name = name
    first = take(rig, example="Walk", speed=1.4, lean=10)
    assert take(rig, example="Walk", speed=1.4, lean=10) == pytest.approx(first, abs=1e-4)


def test_a_clip_that_gives_the_posture_is_not_written_over():
    rig = rigs.humanoid()
    api.bake(rig, lean=10)
    first = take(rig, posture="Walk", lean=10)
    assert take(rig, posture="Walk", lean=10) == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize("part", [None, (1, 33)])
def test_a_new_frame_rate_gives_the_same_keys_twice(part):
    set_frame_rate(24)
    rig = rigs.quadruped()
    api.store_examples(rig, artist_clip(rig, cycle_time=1.3), frames=part)
    first = take(rig, fps=30)
    assert len(first) == pytest.approx(1.3 * 30 + 1, abs=1)
    assert np.allclose(take(rig, fps=30), first, atol=1e-4)


def test_a_shot_from_the_command_is_baked_the_same_by_the_sidebar_and_by_the_command(sidebar, tmp_path):  # noqa: F811
    Subject("humanoid").straight(4)
    link("Ball").location = 3, -3, 1
    slab("Floor")
    files.save(shot := tmp_path / "shot.blend")
    flags = "--path Path --terrain Floor --look-at Ball --mark distance=2,wait=1 --preset sneak --speed 0.9 --name Take"
    takes = []
    for _ in range(2):
        succeeds("bake", shot, "-o", shot, "--overwrite", *flags.split())
        files.load(shot)
        bpy.context.view_layer.objects.active = rig = bpy.data.objects["Humanoid"]
        takes.append(played(rig, range(1, 200, 9)))
    bpy.ops.footfall.bake()
    assert (list(own_clips(rig)), len(marks_of(bpy.data.objects["Path"]))) == (["Take"], 1)
    assert np.allclose([*takes, played(rig, range(1, 200, 9))], takes[0], atol=1e-4)


def test_a_shot_that_is_appended_twice_is_two_shots(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, name="Run", gait="run")
    path = api.draw_path(rig, [(0, -4, 0)])
    api.add_mark(path, 2.0, frame=70, wait=1)
    bpy.data.objects.remove(api.add_mark(path, 3.0, wait=5))
    api.bake(rig)
    api.show_footprints(rig)[2].location.x += 0.1
    api.bake(rig)
    api.add_polish_layer(rig)
    rig.pose.bones["head"].rotation_quaternion = 0.9, 0.3, 0, 0
    rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=1)
    frames = range(1, 150, 7)
    wanted, names = played(rig, frames), [rig.name, rig.children[0].name]
    files.save(tmp_path / "shot.blend")
    files.start_empty()
    twins = [append(tmp_path / "shot.blend", *names) for _ in range(2)]
    count = len(bpy.data.actions)
    for twin in (*twins, *twins):
        assert list(own_clips(twin)) == ["Run", "Walk"]
        assert api.bake(twin).warnings == ()
        assert np.allclose(played(twin, frames), wanted, atol=1e-4)
    assert len(bpy.data.actions) == count


def _block_out(rig, owner):
    """Key 2 units of travel on a bone or on the object."""
    thing = rig.pose.bones[owner] if owner else rig
    way = np.array(rig.data.bones[owner].matrix_local)[:3, :3].T @ (0, -2, 0) if owner else (0, -2, 0)
    for frame, thing.location in ((1, (0, 0, 0)), (70, way)):
        thing.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    return rig.animation_data.action


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik])
@pytest.mark.parametrize("owner", ["", "root", "hips", "root in a strip"])
def test_keyed_travel_is_walked(scene, build, owner):
    rig = build()
    blocking = _block_out(rig, owner.partition(" ")[0])
    if "strip" in owner:
        push_down(rig)
    keys, takes = keys_of(blocking), []
    for frame in (1, 30, 1):
        scene.frame_set(frame)
        result = api.bake(rig)
        takes.append(played(rig, [1, 35, 70], ["root"])[:, 0, 1, 3])
        assert (result.warnings, len(bpy.data.actions)) == ((), 2)
    assert np.allclose(takes, (0, -0.98, -2), atol=0.03)
    assert measure.score(rig, rigs.LEGS["humanoid"], floor=0).slide < 1.5
    assert (keys_of(blocking), stale_warnings(rig, own_clips(rig))) == (keys, [])


def test_polish_is_not_taken_for_travel_and_new_blocking_is_noticed():
    rig = rigs.humanoid()
    blocking = _block_out(rig, "root")
    api.bake(rig)
    api.add_polish_layer(rig)
    bpy.context.scene.frame_set(70)
    rig.pose.bones["root"].location.x += 1
    rig.pose.bones["root"].keyframe_insert("location", frame=70)
    wanted = played(rig, [1, 35, 70])
    api.bake(rig)
    assert np.allclose(played(rig, [1, 35, 70]), wanted, atol=1e-4)
    for curve in fcurves_of(blocking):
        curve.keyframe_points[1].co.y *= 1.5
        curve.update()
    assert "keys that move the rig" in stale_warnings(rig, own_clips(rig))[0]
    api.bake(rig)
    assert played(rig, [70], ["root"])[0, 0, 1, 3] == pytest.approx(-3, abs=0.03)


def test_a_finished_clip_that_travels_is_followed_only_when_asked():
    rig = rigs.humanoid()
    clip = artist_clip(rig, root_motion=True, stride=1.0)
    assert api.bake(rig).clip.loop
    assign(rig, clip)
    assert played(rig, frames_of(api.bake(rig, path=rig).action), ["root"])[-1, 0, 1, 3] == pytest.approx(-1, abs=0.03)


@pytest.mark.parametrize("build", [control_rigs.with_ik, control_rigs.with_reverse_foot])
def test_a_clean_copy_has_the_set_and_reads_the_originals_clips(build, tmp_path):
    rig = build()
    rig.location, rig.rotation_euler.z, rig.scale = (1, 2, 0), 0.7, (2, 2, 2)
    clip = artist_clip(rig, gait="sneak", lean=15)
    api.store_examples(rig, clip)
    api.store_set(rig, ["Walk", {"name": "Low", "crouch": 0.5}])
    names = [bone.name for bone in rig.data.bones if bone.use_deform]
    wanted = played(rig, frames_of(api.bake(rig).action), names)[..., 3]
    copy = api.clean_copy(rig)
    results = api.bake_set(copy)
    assert [each.settings.name for each in results] == ["Walk", "Low"]
    assert np.allclose(played(copy, frames_of(results[0].action), names)[..., 3], wanted, atol=0.02)
    assert api.check_clip(copy, "Stroll").speed == pytest.approx(api.check_clip(rig, "Stroll").speed, rel=0.01)
    fixed = [played(each, frames_of(api.fix_clip(each, "Stroll").action), names)[..., 3] for each in (copy, rig)]
    assert np.allclose(*fixed, atol=0.01)
    assign(rig, clip)
    theirs = played(rig, frames_of(clip), names)
    api.export(copy, tmp_path / "a.glb", clips=["Stroll"])
    files.load(tmp_path / "a.glb")
    imported = next(obj for obj in bpy.data.objects if obj.pose)
    assert np.allclose(played(imported, range(len(theirs)), names)[..., 3], theirs[..., 3], atol=0.01)


@pytest.mark.parametrize("owner", ["", "root"])
def test_a_clean_copy_walks_where_its_original_was_keyed_to_go(owner):
    rig = control_rigs.with_ik()
    _block_out(rig, owner)
    wanted = played(rig, frames_of(api.bake(rig).action), ["hips"])[..., 3]
    copy = api.clean_copy(rig)
    assert np.allclose(played(copy, frames_of(api.bake(copy).action), ["hips"])[..., 3], wanted, atol=0.02)


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik])
def test_an_unevenly_scaled_rig_can_be_fixed_and_learned_from(build):
    rig = build()
    clip = artist_clip(rig)
    rig.scale.x = 1.3
    for result in (api.fix_clip(rig, clip), api.bake(rig, example=clip)):
        assert "scaled unevenly" in result.warnings[0]
        assert result.quality.slide < 1.5


def test_a_rig_with_target_objects_finds_its_own_when_they_are_renamed_or_appended(tmp_path):
    rig = control_rigs.with_empties()
    api.bake(rig, name="Run", gait="run")
    wanted = played(rig, range(1, 20))
    api.bake(rig)
    bpy.data.objects["Target.L"].name = "Left"
    files.save(tmp_path / "a.blend")
    files.start_empty()
    twins = [append(tmp_path / "a.blend", "Humanoid", "Humanoid skin") for _ in range(2)]
    count = len(bpy.data.actions)
    for twin in twins[::-1]:
        assign(twin, own_clips(twin)["Run"])
        assert np.allclose(played(twin, range(1, 20)), wanted, atol=1e-4)
        assert (stale_warnings(twin, own_clips(twin)), api.bake(twin).warnings) == ([], ())
    assert len(bpy.data.actions) == count
