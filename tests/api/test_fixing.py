"""Check and Fix Feet, on clips that Footfall did not make."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene.generated.course import add_path
from footfall.scene.keys.fcurves import HAS_SLOTS, fcurves_of, write_curves
from support import bodies, control_rigs, examples, measure, poses, rigify, rigs, shots
from support.motion import heads
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
LEGS = rigs.LEGS["humanoid"]


@pytest.fixture
def rig():
    return rigs.humanoid()


def assert_planted(rig, legs=LEGS, loop=True):
    score = measure.score(rig, legs, floor=0)
    measure.assert_sound(score)
    assert score.sink <= 1
    assert not loop or score.seam <= 0.01


def move_keys(action, move):
    for curve in fcurves_of(action):
        for key in curve.keyframe_points:
            key.co.x = move(key.co.x)
        curve.update()


def travel_by_object(rig, action, speed):
    first, last = action.frame_range
    for frame in range(round(first), round(last) + 1):
        rig.location.y = -speed * (frame - first) / 30
        rig.keyframe_insert("location", frame=frame)


@pytest.mark.parametrize("travel", ["in place", "root", "object"])
def test_check_finds_the_cycle_speed_and_contacts(rig, travel):
    action = examples.artist_clip(rig, speed=1.1, cycle_time=1.0, root_motion=travel == "root")
    down = measure.score(rig, LEGS, floor=0).down
    if travel == "object":
        travel_by_object(rig, action, 1.1)
    found = api.check_clip(rig, "Stroll")
    assert (found.gait, found.loop, found.in_place) == ("walk", True, travel == "in place")
    assert (found.cycle, found.cycle_time) == ((1, 31), pytest.approx(1))
    assert found.speed == pytest.approx(1.1, rel=0.02)
    assert abs(found.direction) < 1
    assert [sum(up - land for land, up in spans) / 30 for spans in found.contacts.values()] == pytest.approx(
        down, abs=0.1
    )
    assert found.warnings == ()


@pytest.mark.parametrize(("settings", "gait", "way"), [({"gait": "trot"}, "trot", 0), ({"direction": 90}, "walk", 90)])
def test_check_names_the_gait_and_the_way(settings, gait, way):
    dog = rigs.quadruped()
    found = api.check_clip(dog, examples.artist_clip(dog, **settings))
    assert (found.gait, found.direction) == (gait, pytest.approx(way, abs=2))


def test_check_reports_sliding_feet_without_advice_about_sliders(rig):
    found = api.check_clip(rig, examples.make_feet_slide(rig, examples.artist_clip(rig)))
    assert found.quality.slide > 3
    assert "slide" in found.poor
    assert "Fix Feet" in found.warnings[-1]
    assert "Stride" not in " ".join(found.warnings)


def test_reading_a_clip_ignores_what_else_plays_and_changes_nothing(rig):
    action = examples.make_feet_slide(rig, examples.artist_clip(rig))
    alone = api.check_clip(rig, action)
    poses.hand_made(
        rig, "Crouch", {("root", "scale"): ((1, 1, 1), (1, 1, 0.5)), ("", "location"): ((0, 0, 0), (3, 0, 0))}
    )
    shots.push_down(rig)
    poses.hand_made(rig, "Kick", {("thigh.L", "location"): ((0, 0.1, 0), (0, 0.3, 0))})
    bpy.context.scene.frame_set(6)
    rig.pose.bones["thigh.L"].location.x = 0.2  # unkeyed
    before = poses.file_state()
    found = api.check_clip(rig, action)
    assert poses.file_state() == before
    assert found.contacts == alone.contacts
    assert vars(found.quality) == pytest.approx(vars(alone.quality), abs=0.02)


@pytest.mark.skipif(not HAS_SLOTS, reason="actions have slots from Blender 4.4 on")
def test_the_rigs_own_slot_is_read(rig):
    walk, both = examples.artist_clip(rig, speed=1.1), bpy.data.actions.new("Both")
    write_curves(both, "Prop", [])
    both.layers[0].strips[0].channelbag(both.slots[0]).fcurves.new("location").keyframe_points.insert(200, 5)
    bag = both.layers[0].strips[0].channelbag(both.slots.new("OBJECT", "Hero"), ensure=True)
    for curve in fcurves_of(walk):
        keys = bag.fcurves.new(curve.data_path, index=curve.array_index).keyframe_points
        for key in curve.keyframe_points:
            keys.insert(*key.co, options={"FAST"})
    found = api.check_clip(rig, both)
    assert (found.frames, found.speed) == (tuple(walk.frame_range), pytest.approx(1.1, rel=0.02))


@pytest.mark.parametrize("travel", ["in place", "root", "object"])
def test_fix_plants_the_feet_of_a_copy(rig, travel):
    action = examples.artist_clip(rig, speed=1.1, root_motion=travel == "root")
    if travel == "object":
        travel_by_object(rig, action, 1.1)
    examples.open_the_seam(rig, examples.make_feet_slide(rig, action))
    spoilt, keys = measure.score(rig, LEGS, floor=0), poses.keys_of(action)
    assert spoilt.slide > 3
    assert spoilt.seam > 1
    result = api.fix_clip(rig, "Stroll")
    assert (result.action.name, result.action.frame_range[:]) == ("Stroll Fixed", action.frame_range[:])
    assert poses.keys_of(action) == keys
    assert_planted(rig)
    assert measure.score(rig, LEGS, floor=0).velocity == pytest.approx([0, -1.1, 0], abs=0.15)
    legs, rest = examples.distance(rig, action, result.action)
    assert legs <= 10
    assert rest <= 3
    hips = [examples.sample(rig, each, [LEGS[0][0]])[:, 0, :3, 3] for each in (action, result.action)]
    assert np.abs(hips[0] - hips[1]).max() < 0.06


def test_fix_works_on_a_take_that_does_not_loop(rig):
    action = examples.artist_clip(rig, motion="start", root_motion=True)
    examples.change_keys(action, 'pose.bones["root"].location', 0, lambda share: 0.03 * np.sin(14 * share))
    assert measure.score(rig, LEGS, floor=0).slide > 3
    result = api.fix_clip(rig, action, name="Away")
    assert (result.action.frame_range[:], result.clip.loop) == (action.frame_range[:], False)
    assert_planted(rig, loop=False)


def test_fix_leaves_a_long_tail_as_its_animator_had_it_in_a_bend():
    rig, angles = rigs.build("Crocodile", bodies.long_spined()[0]), np.linspace(0, np.pi / 2, 20)
    path = add_path("Arc", 2 * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles]))
    action = examples.artist_clip(rig, path=path, end="in-stride")
    before = heads(rig, ["tail7"])
    assert not api.fix_clip(rig, action).clip.loop
    assert np.abs(heads(rig, ["tail7"]) - before).max() < 0.01


@pytest.mark.parametrize("make", [rigs.humanoid, control_rigs.with_ik])
def test_fix_keeps_times_that_are_not_whole_frames(make):
    rig = make()
    action = examples.artist_clip(rig, cycle_time=1.0)
    move_keys(action, lambda frame: 40.5 + frame * 0.71)
    fixed = api.fix_clip(rig, action).action
    assert fixed.frame_range[:] == pytest.approx(action.frame_range[:], abs=1e-3)
    feet = [examples.sample(rig, each, ["foot.L", "foot.R"])[..., 3] for each in (action, fixed)]
    assert np.abs(feet[0] - feet[1]).max() < 0.025  # a swinging foot goes four times as far in a frame


@pytest.mark.parametrize("motion", ["cycle", "stop"])
def test_a_held_last_pose_stays_in_a_take_and_is_cut_from_a_loop(rig, motion):
    action = examples.artist_clip(rig, motion=motion, root_motion=motion == "stop")
    moving = action.frame_range[:]
    action.use_frame_range, action.frame_range = True, (1, 200)
    result = api.fix_clip(rig, action)
    assert result.action.frame_range[:] == (moving if motion == "cycle" else (1, 200))
    assert any("The loop is frames" in each for each in result.warnings) == (motion == "cycle")
    assert_planted(rig, loop=motion == "cycle")


def test_fix_adds_the_closing_frame_that_a_loop_leaves_out(rig):
    action = examples.artist_clip(rig, cycle_time=1.0)
    for curve in fcurves_of(action):
        if len(keys := curve.keyframe_points) > 1:
            keys.remove(keys[-1])
    assert api.fix_clip(rig, action).action.frame_range[:] == (1, 31)
    assert_planted(rig)


@pytest.mark.parametrize("make", [rigs.humanoid, control_rigs.with_ik])
def test_fix_leaves_the_keys_that_it_has_no_business_with(make):
    rig = make()
    jaw, action = examples.add_jaw(rig), examples.artist_clip(rig)
    examples.key_extra(rig, action, jaw, "location", [(0, 0, 0), (0, 0.02, 0), (0, 0, 0)])
    examples.key_extra(rig, action, rig.pose.bones["head"], "scale", [(1, 1, 1), (1.3, 1.3, 1.3), (1, 1, 1)])
    examples.key_extra(rig, action, jaw, '["smile"]', [0.0, 1.0, 0.0])
    action.pose_markers.new("Dust").frame = 7
    fixed = api.fix_clip(rig, action).action
    theirs = [curve for curve in poses.keys_of(action) if "jaw" in curve[0] or curve[0].endswith("scale")]
    assert len(theirs) == 7
    assert all(curve in poses.keys_of(fixed) for curve in theirs)
    assert fixed.pose_markers["Dust"].frame == 7
    assert np.abs(examples.sample(rig, fixed, ["jaw"]) - examples.sample(rig, action, ["jaw"])).max() < 0.02
    assert api.fix_clip(rig, action).action == fixed


def test_fix_says_when_it_leaves_out_a_legs_scale(rig):
    action = examples.artist_clip(rig)
    examples.key_extra(rig, action, rig.pose.bones["shin.L"], "scale", [(1, 1, 1), (1, 1.08, 1), (1, 1, 1)])
    assert any("scale keys of 'shin.L'" in each for each in api.fix_clip(rig, action).warnings)
    assert_planted(rig)


def test_fix_never_writes_over_its_original_or_an_edited_copy(rig):
    walk = api.bake(rig).action
    keys = poses.keys_of(walk)
    first = api.fix_clip(rig, walk, name="Walk").action
    assert first != walk
    assert poses.keys_of(walk) == keys
    copy = api.fix_clip(rig, walk).action
    examples.change_keys(copy, 'pose.bones["head"].rotation_quaternion', 1, lambda _: 0.1)
    assert api.fix_clip(rig, walk).action != copy


@pytest.mark.parametrize("make", [control_rigs.with_reverse_foot, control_rigs.with_empties, rigify.generated])
def test_fix_on_control_rigs(make):
    rig = make()
    legs, action = [leg.bones for leg in api.anatomy_of(rig).legs], examples.artist_clip(rig, root_motion=True)
    examples.change_keys(action, 'pose.bones["root"].location', 0, lambda share: 0.04 * np.sin(4 * np.pi * share))
    if make is not control_rigs.with_empties:  # whose targets do not ride on the root
        assert measure.score(rig, legs, floor=0).slide > 3
    result = api.fix_clip(rig, action)
    assert result.obstacles == ()
    assert_planted(rig, legs)
    assert examples.distance(rig, action, result.action)[1] <= 3


def test_fix_gives_the_same_keys_whatever_played_before_on_a_rig_with_a_dependency_cycle():
    rig = control_rigs.with_ik_arms_and_a_cycle()
    action = examples.artist_clip(rig)
    first = poses.keys_of(api.fix_clip(rig, action).action)
    wave = poses.hand_made(rig, "Wave", {("grip.L", "rotation_quaternion"): ((1, 0, 0, 0), (0.5, 0, 0.9, 0))})
    examples.play(rig, wave)
    bpy.context.scene.frame_set(round(wave.frame_range[1]))
    result = api.fix_clip(rig, action)
    assert result.warnings == ()
    assert poses.keys_of(result.action) == first


def test_a_clip_with_no_steps_is_called_that(rig):
    idle = examples.artist_clip(rig, "Wait", motion="idle")
    found = api.check_clip(rig, idle)
    assert (found.gait, found.speed) == ("idle", 0)
    assert "has no steps in it" in found.warnings[0]
    assert "has no steps in it" in api.fix_clip(rig, idle).warnings[0]


def test_a_clip_past_the_limit_is_refused_and_a_part_of_it_is_not(rig):
    action = examples.artist_clip(rig, cycle_time=1.0)
    rig.pose.bones["head"].keyframe_insert("location", frame=50_000)
    for job in (api.check_clip, api.fix_clip):
        with pytest.raises(FootfallError, match="lasts 49,999 frames and the limit on this rig is 10,000"):
            job(rig, action)
    assert api.check_clip(rig, action, frames=(1, 31)).gait == "walk"
    with pytest.raises(FootfallError, match="nothing in -9 to -2"):
        api.check_clip(rig, action, frames=(-9, -2))


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_planted_clip_in_place_implies_its_true_speed(rig, gait):
    baked = api.bake(rig, gait=gait)
    found = api.check_clip(rig, baked.action)
    assert found.speed == pytest.approx(baked.clip.speed, rel=0.005)
    assert found.poor == ()


def test_a_clip_that_climbs_is_not_judged_as_if_it_were_level(scene):
    dog = Subject("quadruped")
    level = api.bake(dog.rig, name="Level", path=dog.straight(8)).action
    hill = api.bake(dog.rig, name="Hill", path=dog.straight(8), terrain=dog.solids([(-3, 0), (2, 0), (12, 2)])).action
    assert api.check_clip(dog.rig, level).warnings == ()
    assert "uphill or downhill" in api.check_clip(dog.rig, hill).warnings[0]
    assert "uphill or downhill" in api.fix_clip(dog.rig, hill).warnings[0]
