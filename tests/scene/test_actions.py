"""A bake never harms the user's actions or scene, and a failed one changes nothing."""

import inspect

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.bake import baking, preparing, request, staging
from footfall.scene import files
from footfall.scene.clips import store, watching, writing
from footfall.scene.controls import verifying
from footfall.scene.keys import fcurves
from footfall.scene.keys.fcurves import fcurves_of, set_action
from footfall.scene.ownership.actions import assign, clip_record, own_clips, playing
from footfall.scene.state import preserved_scene
from support import rigs
from support.control_rigs import with_empties
from support.poses import file_state, hand_made, keys_of, played, worst_miss

WAVE = {("upper_arm.L", "rotation_quaternion"): [(1, 0, 0, 0), (0.8, 0.6, 0, 0)]}


@pytest.fixture
def rig(scene):
    return rigs.humanoid()


@pytest.fixture
def watched():
    watching.start_watching()
    yield
    watching.stop_watching()


def test_baking_again_replaces_the_clip(rig):
    first = api.bake(rig).action
    for keywords in ({"lean": 10}, {"cycle_time": 1.4}, {"reduce_keys": True}, {}):
        result = api.bake(rig, **keywords)
        assert list(bpy.data.actions) == [first]
    assert worst_miss(rig, result) < 0.02


def test_the_users_action_keeps_its_name_and_keys(rig):
    theirs = hand_made(rig, "Walk", WAVE)
    keys = keys_of(theirs)
    ours = api.bake(rig).action
    assert api.bake(rig).action == ours != theirs
    assert (theirs.name, keys_of(theirs)) == ("Walk", keys)
    assert own_clips(rig) == {"Walk": ours}
    assert clip_record(ours)["name"] == "Walk"


def _move_key(action):
    fcurves_of(action)[-1].keyframe_points[-1].co.y += 1e-4


EDITS = {
    "moved key": _move_key,
    "new key": lambda action: fcurves_of(action)[0].keyframe_points.insert(3.5, 0),
    "interpolation": lambda action: setattr(fcurves_of(action)[-1].keyframe_points[0], "interpolation", "CONSTANT"),
    "modifier": lambda action: fcurves_of(action)[0].modifiers.new("NOISE"),
    "muted": lambda action: setattr(fcurves_of(action)[0], "mute", True),
    "marker": lambda action: action.pose_markers.new("Splash"),
    "renamed": lambda action: setattr(action, "name", "Hero Walk"),
    "object key": lambda action: bpy.context.object.keyframe_insert("location"),
    "scale key": lambda action: bpy.context.object.pose.bones["head"].keyframe_insert("scale"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_clip_is_never_replaced(rig, edit):
    edited = api.bake(rig).action
    EDITS[edit](edited)
    keys = keys_of(edited)
    assert edited in own_clips(rig).values()
    new = api.bake(rig, lean=10).action
    assert new != edited
    assert keys_of(edited) == keys
    assert own_clips(rig)["Walk"] == new == api.bake(rig).action


def test_a_duplicate_is_the_users_and_renaming_is_no_edit(rig):
    ours = api.bake(rig).action
    copy = ours.copy()
    rig.name, rig.data.name = "Hero", "Hero bones"
    assert own_clips(rig) == {"Walk": ours}
    assert api.bake(rig, lean=10).action == ours
    rig.data.bones["head"].name = "skull"
    assert api.bake(rig, lean=5).action == ours
    assert keys_of(copy) != keys_of(ours)


def test_two_objects_that_share_an_armature_have_their_own_clips(rig, scene):
    first = api.bake(rig)
    twin = rig.copy()
    scene.collection.objects.link(twin)
    twin.location.x = 3
    second = api.bake(twin, cycle_time=1.5)
    assert (own_clips(rig), own_clips(twin)) == ({"Walk": first.action}, {"Walk": second.action})
    assert max(worst_miss(rig, first), worst_miss(twin, second)) < 0.02


def test_clips_and_a_hand_made_action_survive_saving(rig, tmp_path):
    hand_made(rig, "Wave", WAVE)
    for name, gait in (("Walk", "walk"), ("Run", "run"), ("Sneak", "sneak")):
        api.bake(rig, name=name, gait=gait)
    before = played(rig, [4, 9])
    files.save(tmp_path / "saved.blend")
    files.load(tmp_path / "saved.blend")
    rig = bpy.data.objects["Humanoid"]
    assert np.allclose(played(rig, [4, 9]), before)
    assert list(own_clips(rig)) == ["Walk", "Run", "Sneak"]
    api.bake(rig, name="Run", gait="run")
    assert sorted(bpy.data.actions.keys()) == ["Run", "Sneak", "Walk", "Wave"]


def test_a_clip_from_a_newer_footfall_is_named_and_left_alone(rig):
    newer = api.bake(rig).action
    newer["footfall"]["format"] = 2
    with pytest.raises(FootfallError, match="newer Footfall"):
        clip_record(newer)
    keys = keys_of(newer)
    assert api.bake(rig, lean=10).action != newer
    assert keys_of(newer) == keys


@pytest.mark.parametrize("switch", ["assign", "menu"])
def test_the_users_action_and_unkeyed_pose_come_back(rig, watched, switch):
    rig.pose.bones["thigh.R"].rotation_quaternion = (0.8, 0.6, 0, 0)
    wave = hand_made(rig, "Wave", WAVE)
    before = played(rig, [1, 5, 10])
    api.bake(rig, root_motion=True)
    api.bake(rig, name="Run", gait="run")
    bpy.context.scene.frame_set(9)
    (assign if switch == "assign" else set_action)(rig, wave)
    assert np.allclose(played(rig, [1, 5, 10]), before, atol=1e-6)


def test_a_script_that_bakes_is_watched_over_until_the_file_closes(rig):
    wave = hand_made(rig, "Wave", WAVE)
    before, handlers = played(rig, [1, 10]), list(bpy.app.handlers.frame_change_pre)
    api.bake(rig)
    set_action(rig, wave)
    assert np.allclose(played(rig, [1, 10]), before, atol=1e-6)
    files.start_empty()
    assert list(bpy.app.handlers.frame_change_pre) == handlers


def test_the_users_action_finds_its_slot_again_in_blenders_menu(rig):
    wave = hand_made(rig, "Wave", WAVE)
    rig.name = "Renamed since"
    before = played(rig, [1, 10])
    result = api.bake(rig)
    rig.animation_data.action = wave
    assert np.allclose(played(rig, [1, 10]), before, atol=1e-6)
    rig.animation_data.action = result.action
    assert worst_miss(rig, result) < 0.02


def test_a_pose_set_by_hand_after_a_clip_is_left_alone(rig, watched):
    api.bake(rig)
    bpy.context.scene.frame_set(9)
    rig.animation_data.action = None
    rig.pose.bones["hips"].location = (0, 0.2, 0)
    bpy.context.view_layer.update()
    assert rig.pose.bones["hips"].location.y == pytest.approx(0.2)
    assert rig.pose.bones["thigh.L"].rotation_quaternion.w == 1


def _tweak(rig):
    action = hand_made(rig, "Wave", WAVE)
    data = rig.animation_data
    data.action = None
    data.nla_tracks.active = track = data.nla_tracks.new()
    track.strips.new("Wave", 1, action).select = True
    data.use_tweak_mode = True
    assert data.action == action


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_mode_selection_and_frame_are_kept(scene, mode):
    rig = with_empties()
    scene.frame_set(12)
    bpy.ops.object.mode_set(mode=mode)
    result = api.bake(rig)
    assert (rig.mode, scene.frame_current, bpy.context.selected_objects) == (mode, 12, [rig])
    bpy.ops.object.mode_set(mode="OBJECT")
    assert worst_miss(rig, result) < 0.25


def test_tweak_mode_is_kept(rig):
    _tweak(rig)
    data, keys = rig.animation_data, keys_of(bpy.data.actions["Wave"])
    result = api.bake(rig)
    assert data.use_tweak_mode
    assert keys_of(data.nla_tracks[0].strips[0].action) == keys
    assert any("tweak mode" in warning for warning in result.warnings)
    data.use_tweak_mode = False
    assert worst_miss(rig, result) < 0.02


def test_playing_shows_one_action_and_restores_everything(rig, scene):
    walk = api.bake(rig)
    _tweak(rig)
    bpy.ops.object.mode_set(mode="POSE")
    rig.data.pose_position = "REST"
    before = file_state()
    with preserved_scene(), playing(rig, walk.action):
        assert worst_miss(rig, walk) < 0.02
        scene.frame_set(17)
        rig.select_set(False)
    assert file_state() == before
    assert rig.data.pose_position == "REST"


STAGES = [
    *((request, name) for name in ("anatomy_for", "stand")),
    (staging, "plan_walk"),
    *((preparing, name) for name in ("animate", "keyed")),
    (baking, "remember"),
    *((store, name) for name in ("curves_of", "holds", "fill", "set_channels")),
    (fcurves, "_fill"),
    (writing, "verify"),
    (verifying, "Checker"),
]


@pytest.mark.parametrize("again", [False, True], ids=["first", "again"])
def test_a_failure_at_any_stage_changes_nothing(scene, monkeypatch, again):
    rig = with_empties()
    hand_made(rig, "Wave", WAVE)
    if again:
        api.bake(rig)
    scene.frame_set(6)
    rig.pose.bones["head"].rotation_quaternion = (0.8, 0.6, 0, 0)
    bpy.ops.object.mode_set(mode="POSE")
    before = file_state()
    for module, name in STAGES:
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(module, name, _failing_once(getattr(module, name)))
            api.bake(rig, cycle_time=1.3, fps=24, root_motion=True)
        assert file_state() == before, name
    assert len(own_clips(rig)) == again
    api.bake(rig)
    assert len(own_clips(rig)) == 1


def _failing_once(function):
    """Does its work, and then fails."""
    calls = []

    def failing(*args, **keywords):
        result = function(*args, **keywords)
        if not calls and inspect.isgenerator(result):
            baking.finish(result)
        if not calls:
            calls.append(True)
            raise MemoryError
        return result

    return failing


def test_several_clips_are_written_all_or_none(rig, monkeypatch):
    api.bake(rig)
    before = file_state()
    clips = [baking.prepare(rig, lean=10), baking.prepare(rig, name="Run", gait="run")]
    monkeypatch.setattr(baking, "remember", _failing_once(baking.remember))
    with pytest.raises(MemoryError):
        baking.finish(baking.committing(clips))
    assert file_state() == before


def test_a_bake_in_steps_can_be_cancelled_at_any_of_them(rig):
    before = file_state()
    steps = api.bake_steps(rig)
    progress = []
    while not progress or progress[-1] < 0.9:
        progress.append(next(steps))
        assert file_state() == before
    steps.close()
    assert file_state() == before
    assert progress == sorted(progress)
    assert worst_miss(rig, baking.finish(api.bake_steps(rig))) < 0.02
