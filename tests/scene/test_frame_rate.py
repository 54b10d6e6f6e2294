"""A bake at another frame rate leaves everything else lasting as many seconds as before."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.jobs.bake import baking
from footfall.scene import files
from footfall.scene.ownership.actions import clip_record, own_clips
from footfall.scene.sampling import sample_parts, sample_pose
from footfall.scene.shot.frame_rate import set_frame_rate
from support import rigs
from support.command import clips_beside, succeeds
from support.exports import scene_state
from support.routes import Subject, keyed_empty


def rate():
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def film():
    """Where the props are over four seconds."""
    props = [(bpy.data.objects[name], "") for name in ("Keyed", "Strips", "Rider")]
    return sample_parts(props, 1 + np.linspace(0, 4, 41) * rate())


@pytest.fixture
def shot(scene):
    """At 24 frames a second: a dog that nods for a second, and props moved by keys, NLA strips and a path."""
    set_frame_rate(24)
    dog = Subject("quadruped")
    for frame in (1, 25):
        dog.rig.pose.bones["head"].rotation_quaternion.x = (frame - 1) / 100
        dog.rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=frame)
    dog.rig.animation_data.action.name = "Nod"
    keyed_empty(1, {-5: (0, 0, 0), 30: (1, 2, 0), 70: (0, 5, 1)}).name = "Keyed"
    (prop := keyed_empty(1, {5: (0, 0, 0), 17: (0, 0, 3)})).name = "Strips"
    action, prop.animation_data.action = prop.animation_data.action, None
    strips = prop.animation_data.nla_tracks.new().strips
    strips.new("First", 10, action).repeat = 2
    second = strips.new("Second", 35, action)
    second.scale, second.blend_in = 3, 20
    (rider := keyed_empty(1, {})).name = "Rider"
    rider.constraints.new("FOLLOW_PATH").target = dog.straight(5)
    with bpy.context.temp_override(object=rider):
        bpy.ops.constraint.followpath_path_animate(constraint="Follow Path", frame_start=10, length=60)
    scene.timeline_markers.new("Cut", frame=49)
    scene.frame_end = 97
    scene.frame_set(1)  # evaluate it, as an open window would
    return dog.rig


@pytest.mark.parametrize("fps", [12, 60, 29.97])
def test_the_scene_plays_as_before(shot, scene, fps):
    before = film()
    api.bake(shot, fps=fps)
    assert rate() == pytest.approx(fps)
    assert film() == pytest.approx(before, abs=1e-3)
    assert scene.timeline_markers["Cut"].frame == round(1 + 2 * fps)


def test_a_failed_bake_puts_the_timing_back(shot, scene, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    seen, before = film(), scene_state()
    monkeypatch.setattr(baking, "remember", fail)
    with pytest.raises(KeyboardInterrupt):
        api.bake(shot, fps=60)
    assert (scene_state(), scene.frame_end) == (before, 97)
    assert film() == pytest.approx(seen, abs=1e-6)


def test_the_command_keeps_other_actions_seconds(shot, tmp_path):
    before = film()
    files.save(tmp_path / "shot.blend")
    succeeds("bake", tmp_path / "shot.blend", "-o", tmp_path / "a.glb", "--fps", 60, "--other-actions")
    assert {clip["name"]: clip["seconds"] for clip in clips_beside(tmp_path / "a.glb")}["Nod"] == pytest.approx(1)
    succeeds("bake", tmp_path / "shot.blend", "-o", tmp_path / "b.blend", "--fps", 60)
    files.load(tmp_path / "b.blend")
    assert (rate(), np.ptp(bpy.data.actions["Nod"].frame_range)) == (60, 60)
    assert film() == pytest.approx(before, abs=1e-3)


def test_an_earlier_clip_keeps_its_length_and_can_still_be_baked_again(shot, tmp_path):
    walk = api.bake(shot)
    api.bake(shot, name="Run", gait="run", fps=60)
    assert np.ptp(walk.action.frame_range) / 60 == pytest.approx(walk.clip.seconds)
    assert clip_record(own_clips(shot)["Walk"])["fps"] == pytest.approx(60)
    api.export(shot, tmp_path / "a.glb")
    assert clips_beside(tmp_path / "a.glb")[0]["seconds"] == pytest.approx(walk.clip.seconds, abs=1 / 120)
    assert api.bake(shot).action == walk.action


def test_a_walk_keeps_up_with_the_object_that_it_follows(scene):
    rig, leader = rigs.quadruped(), keyed_empty(1, {31: (0, 0, 0), 151: (0, -3, 0)})
    api.bake(rig, path=leader, fps=60)
    frames = np.linspace(61, 301, 9)
    led = sample_parts([(leader, "")], frames)[:, 0, 1, 3]
    assert np.ptp(sample_pose(rig, ["root"], frames)[:, 0, 1, 3] - led) < 0.01


def test_actions_that_are_not_on_this_scenes_clock_stay(shot):
    away = keyed_empty(1, {1: (0, 0, 0), 25: (1, 0, 0)})
    bpy.context.scene.collection.objects.unlink(away)
    bpy.data.scenes.new("Other").collection.objects.link(away)
    table = keyed_empty(1, {1: (0, 0, 0), 25: (1, 0, 0)}).animation_data.action
    bpy.data.objects["Keyed"].constraints.new("ACTION").action = table
    api.bake(shot, fps=48)
    assert away.animation_data.action.frame_range[:] == table.frame_range[:] == (1, 25)
