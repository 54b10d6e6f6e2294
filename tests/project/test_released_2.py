"""What release 2.0 stored opens whole, bakes again and exports. A new bake may move differently from the stored one."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

import footfall
from footfall import api
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.ownership.actions import own_clips
from footfall.scene.stored_settings import stored_values
from support import measure, motion, poses, rigs
from support.exports import exported_joints

LEGS = rigs.LEGS["humanoid"]
SEEN = ["hips", "head", "hand.L", "foot.L", "foot.R"]


@pytest.fixture(params=[4, 5])
def folder(request, scene):
    if request.param > bpy.app.version[0]:
        pytest.skip("the files are from a later Blender")
    return Path(__file__).parents[1] / "released" / "2.0" / f"blender-{request.param}"


@pytest.fixture(params=[False, True], ids=["script", "add-on"])
def load(request, folder):
    def open_file(name):
        files.load(folder / f"{name}.blend")
        return bpy.data.objects["Humanoid"]

    if request.param:
        footfall.register()
    yield open_file
    if request.param:
        footfall.unregister()


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(((first * second)[..., :3, :3].sum((-1, -2)) - 1) / 2, -1, 1)))


def polish_at(rig, frame):
    """The degrees that the active layer turns the head."""
    polished = poses.played(rig, [frame], ["head"])
    rig.animation_data.action_influence = 0
    plain = poses.played(rig, [frame], ["head"])
    rig.animation_data.action_influence = 1
    return degrees_between(polished, plain).item()


def assert_exported_as_played(rig, clip, path):
    result = api.export(rig, path)
    assert result.warnings == ()
    wanted = poses.played(rig, poses.frames_of(own_clips(rig)[clip]), SEEN)
    assert np.allclose(exported_joints(path, SEEN)[clip], wanted[..., :3, 3], atol=2e-3)
    files.load(path)
    imported = next(obj for obj in bpy.data.objects if obj.pose)
    return wanted, imported


@pytest.mark.parametrize("name", ["shot", "targets"])
def test_a_file_plays_as_it_did_and_is_not_out_of_date(load, folder, name):
    rig, then = load(name), json.loads((folder / "played.json").read_text(encoding="utf-8"))[name]
    assert len(own_clips(rig)) == 1
    assert stale_warnings(rig, own_clips(rig)) == []
    for frame, bones in then.items():
        now = poses.played(rig, [int(frame)], list(bones))[0, :, :3].reshape(len(bones), -1)
        assert now == pytest.approx(np.array(list(bones.values())), abs=2e-3), frame


@pytest.mark.parametrize("name", ["Path", "Terrain"])
def test_a_stored_route_still_notices_a_change(load, name):
    rig = load("shot")
    bpy.data.objects[name].location.z += 0.1
    bpy.context.view_layer.update()
    (warning,) = stale_warnings(rig, own_clips(rig))
    assert name in warning


def test_a_shot_bakes_again_with_its_mark_its_keys_its_terrain_and_its_polish(load):
    rig, objects = load("shot"), bpy.data.objects
    inputs = {"path": objects["Path"], "terrain": objects["Terrain"], "look_at": objects["Ball"]}
    inputs["director"] = objects["Humanoid Settings"]
    assert stored_values(rig) == {"name": "Shot", "step_height": 0.12, **inputs}
    layer, clip = rig.animation_data.action, own_clips(rig)["Shot"]
    keys = poses.keys_of(layer)
    result = api.bake(rig)
    assert (result.action, rig.animation_data.action, poses.keys_of(layer)) == (clip, layer, keys)
    assert polish_at(rig, 20) == pytest.approx(30, abs=0.5)

    size, last = result.clip.character.leg_length, clip.frame_range[1]
    waiting = poses.played(rig, [30, 34, 39], ["root"])[:, 0]
    assert waiting[:, 1, 3] == pytest.approx(-1.2, abs=0.05)
    assert degrees_between(waiting[1], poses.played(rig, [1], ["root"])[0, 0]) == pytest.approx(40, abs=3)
    root, hips = poses.played(rig, [1, last], ["root", "hips"])[..., :3, 3].swapaxes(0, 1)
    assert root[1] / size == pytest.approx((0, -3, 0.25), abs=0.03)
    standing, crouched = hips[:, 2] - root[:, 2]
    assert crouched < standing - 0.05 * size


@pytest.mark.parametrize("again", [False, True], ids=["as stored", "baked again"])
def test_a_shot_is_exported_with_its_polish(load, tmp_path, again):
    rig = load("shot")
    if again:
        api.bake(rig)
    assert polish_at(rig, 20) == pytest.approx(30, abs=0.5)
    played, imported = assert_exported_as_played(rig, "Shot", tmp_path / "shot.glb")
    # The polish turns the head, which moves no joint.
    first, last = imported.animation_data.action.frame_range
    heads = poses.played(imported, np.linspace(first, last, len(played)), ["head"])[:, 0]
    assert degrees_between(heads, played[:, SEEN.index("head")]).max() < 1


def test_a_rig_with_target_objects_is_exported_as_stored(load, tmp_path):
    assert_exported_as_played(load("targets"), "Walk", tmp_path / "targets.glb")


def test_a_rig_with_target_objects_bakes_again_into_the_same_actions(load):
    rig = load("targets")
    actions = set(bpy.data.actions)
    result = api.bake(rig, root_motion=True, speed=0.7)
    assert (set(bpy.data.actions), result.obstacles) == (actions, ())
    score = measure.score(rig, LEGS, floor=0)
    measure.assert_good_walk(score)
    assert -score.velocity[1] == pytest.approx(0.7, rel=0.02)


def test_a_saved_style_gives_its_pace_and_its_lean(folder):
    rig = rigs.humanoid()
    api.bake(rig, example_file=folder / "stoop.json", root_motion=True)
    score = measure.score(rig, LEGS, floor=0)
    measure.assert_good_walk(score)
    assert (score.seconds, score.stride * score.leg_length) == pytest.approx((0.8, 0.9), rel=0.05)
    assert -motion.pitches(rig, ["head", "hips"]).mean() > 15
