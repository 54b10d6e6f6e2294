"""The user's own clips, hands and notes in a shot, on the evaluated rig."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene import files
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import playing
from footfall.scene.shot.director import director_of, keyed_curves
from support import control_rigs, examples, measure, poses, rigs
from support.command import succeeds
from support.routes import Subject
from support.shots import link

pytestmark = pytest.mark.usefixtures("scene")


def places(rig, frames, bone):
    return poses.played(rig, list(frames), [bone])[:, 0, :3, 3]


def wrist(rig, side):
    arms = api.anatomy_of(rig).arms
    return max(arms, key=lambda arm: side * rig.data.bones[arm.bones[0]].head_local.x).bones[-1]


def raised_arm(rig, action, degrees=120):
    """Hold the left arm up through all of an action, which must be playing."""
    arm = next(arm for arm in api.anatomy_of(rig).arms if arm.bones[-1] == wrist(rig, 1))
    bone = rig.pose.bones[arm.bones[0]]
    turn = Quaternion(Vector((0, -1, 0)) @ bone.bone.matrix_local.to_3x3(), np.radians(degrees - 60))
    for curve in fcurves_of(action):
        if curve.data_path == bone.path_from_id("rotation_quaternion"):
            for key in curve.keyframe_points:
                key.co.y = turn[curve.array_index]
    return action


def lifted(rig, frames):
    """How far the left wrist is above the hips."""
    return (places(rig, frames, wrist(rig, 1)) - places(rig, frames, "hips"))[:, 2]


def hop(rig, name="Hop", distance=0.8):
    return raised_arm(rig, examples.artist_clip(rig, name, jump_distance=distance, root_motion=True))


def jerk(rig, frames, bone="hips"):
    return np.linalg.norm(np.diff(places(rig, frames, bone), 2, axis=0), axis=1).max()


def test_a_clip_plays_on_its_marks_frame_on_a_slope_and_the_route_goes_on_from_its_end():
    walker = Subject("humanoid")
    rig, clip = walker.rig, hop(walker.rig)
    count = round(np.ptp(clip.frame_range[:]))
    own = lifted(rig, range(1, count + 2))
    path, ground = walker.straight(6), walker.solids([(-2, 0), (0.5, 0), (8, 1.2)])
    api.add_mark(path, 2 * walker.size, frame=70, play="Hop")
    result = api.bake(rig, path=path, terrain=ground)
    assert not result.warnings
    assert lifted(rig, range(70, 71 + count)) == pytest.approx(own, abs=0.02)
    start, end, last = places(rig, (70, 70 + count, result.action.frame_range[1]), "hips")[:, 1]
    assert (start - end, last) == pytest.approx((0.8, -6 * walker.size), abs=0.1)
    assert max(jerk(rig, range(frame - 8, frame + 4)) for frame in (70, 74 + count)) < 0.02
    walker.assert_planted(ground)


def test_a_clip_that_turns_is_followed_by_a_turn_back_on_a_control_rig():
    rig = control_rigs.with_ik()
    examples.artist_clip(rig, "About", turn_angle=90, root_motion=True)
    path = api.draw_path(rig, [(0, -3, 0)])
    api.add_mark(path, 1.2, frame=60, play="About")
    result = api.bake(rig, path=path)
    (span,) = result.clip.plan.spans
    hips = poses.played(rig, [60, 1 + span.last, result.action.frame_range[1]], ["hips"])[:, 0, :3, 0]
    assert np.degrees(np.arctan2(hips[:, 1], hips[:, 0]) - np.arctan2(hips[0, 1], hips[0, 0])) == pytest.approx(
        (0, 90, 0), abs=8
    )
    assert not result.obstacles
    measure.assert_sound(measure.score(rig, rigs.LEGS["humanoid"]))


def test_a_clip_on_the_upper_body_leaves_the_legs_walking():
    walker = Subject("humanoid")
    rig, _, path = walker.rig, hop(walker.rig), walker.straight(6)
    api.bake(rig, path=path)
    feet = places(rig, range(1, 130), walker.legs[0][-1])
    api.add_mark(path, 2 * walker.size, play="Hop", upper_body=True)
    (span,) = api.bake(rig, path=path).clip.plan.spans
    assert places(rig, range(1, 130), walker.legs[0][-1]) == pytest.approx(feet, abs=0.01)
    assert lifted(rig, [span.first + 3])[0] > lifted(rig, [10])[0] + 0.5


@pytest.mark.parametrize(
    ("distance", "frame", "words"),
    [(4.0, 75, "'Hop' plays at the mark 'Mark' until frame .* later frame"), (2.3, None, "'Mark', goes as far as")],
)
def test_a_clip_that_cannot_fit_is_refused_and_changes_nothing(distance, frame, words):
    walker = Subject("humanoid")
    hop(walker.rig)
    path = walker.straight(7)
    api.add_mark(path, 1.8, frame=65, play="Hop")
    api.add_mark(path, distance, frame=frame, wait=1)
    before = poses.file_state()
    with pytest.raises(FootfallError, match=words):
        api.bake(walker.rig, path=path)
    assert poses.file_state() == before


def test_another_rigs_clip_plays_if_it_has_as_many_legs():
    hop(rigs.humanoid("Actor"))
    robot, dog = api.add_creature(2), api.add_creature(4)
    robot.location.x = 3
    path = api.draw_path(robot, [(3, -4, 0)])
    api.add_mark(path, 1.5, play="Hop")
    result = api.bake(robot, path=path, terrain=None)
    (span,) = result.clip.plan.spans
    heights = places(robot, range(span.first + 1, span.last + 2), api.anatomy_of(robot).legs[0].bones[-1])[:, 2]
    assert heights.max() > heights[0] + 0.25
    assert max(result.quality.slide, result.quality.sink) <= 1.5
    with pytest.raises(FootfallError, match=r"The mark 'Mark' cannot play .* has 2 legs and this rig has 4"):
        api.bake(dog, path=path)


def test_own_jumps_starts_and_turns_are_used_by_routes_sets_and_saved_styles(tmp_path):
    walker = Subject("humanoid")
    rig, clips = walker.rig, [examples.artist_clip(walker.rig), hop(walker.rig)]
    for name, settings in {"Off": {"motion": "start"}, "Round": {"turn_angle": 90}}.items():
        clips.append(raised_arm(rig, examples.artist_clip(rig, name, root_motion=True, **settings)))
    style = api.save_style(rig, clips, tmp_path / "mine.json")
    ground = walker.solids([(-2, 0), (4, 0)], [(5, 0), (10, 0)])
    result = api.bake(rig, path=walker.straight(8), terrain=ground, jump=True, example_file=style)
    (flight,) = result.clip.plan.flights
    starting, walking, flying = lifted(rig, [20, 75, 1 + 15 * (flight.lift + flight.land)])
    assert min(starting, flying) > walking + 0.4
    walker.assert_planted(ground)

    api.bake(rig, name="Right", turn_angle=-120, root_motion=True, example_file=style)
    last = rig.animation_data.action.frame_range[1]
    mirrored = places(rig, [last / 2], wrist(rig, -1))[0, 2] - places(rig, [last / 2], "hips")[0, 2]
    assert mirrored > walking + 0.4
    first, end = poses.played(rig, [1, last], ["hips"])[:, 0, :3, :3]
    assert np.degrees(np.arctan2(*(end @ first.T)[1::-1, 0])) == pytest.approx(-120, abs=1)
    measure.assert_sound(measure.score(rig, walker.legs))


def test_a_folder_of_one_clip_files_is_one_style(tmp_path):
    speeds = []
    for name in ("walk", "run"):
        files.start_empty()
        actor = rigs.humanoid()
        speeds.append(api.check_clip(actor, examples.artist_clip(actor, "mixamo.com", gait=name)).speed)
        files.save(tmp_path / f"{name}.blend")
    (tmp_path / "broken.bvh").write_text("nothing")
    files.start_empty()
    rig = rigs.humanoid()
    for gait, speed in zip(("walk", "run"), speeds, strict=True):
        result = api.bake(rig, example_file=tmp_path, gait=gait)
        assert result.clip.speed == pytest.approx(speed, rel=0.05)
        assert [each for each in result.warnings if "'broken.bvh' is not used" in each]
    named = api.bake(rig, example_file=[tmp_path / "walk.blend", tmp_path / "run.blend"], example="run")
    assert named.clip.speed == pytest.approx(speeds[1], rel=0.05)


def test_the_look_the_posture_the_example_and_the_facing_change_on_their_keys(tmp_path):
    walker = Subject("humanoid")
    rig = walker.rig
    raised_arm(rig, examples.artist_clip(rig, "Salute", motion="idle"))
    examples.artist_clip(rig, "Creep", crouch=1)
    link("Door", keys={1: (40, -60, 1.6)})
    right = link("Window", keys={1: (-40, -60, 1.6)})
    keys = [("look_at", right, 50), ("posture", "Salute", 60), ("posture", None, 100), ("example", "Creep", 140)]
    for name, value, frame in [*keys, ("look_at", None, 110), ("facing_angle", 0, 180), ("facing_angle", 45, 200)]:
        api.key_setting(rig, name, value, frame)
    rig_name, path = rig.name, walker.straight(12).name
    files.save(tmp_path / "shot.blend")
    files.load(tmp_path / "shot.blend")
    walker.rig = rig = bpy.data.objects[rig_name]
    api.bake(rig, path=bpy.data.objects[path], look_at=bpy.data.objects["Door"], own_carriage=False)

    def yaw(bone, frames):
        turns = (
            poses.played(rig, list(frames), [bone])[:, 0, :3, :3]
            @ np.array(rig.data.bones[bone].matrix_local)[:3, :3].T
        )
        return np.degrees(np.arctan2(turns[:, 1, 0], turns[:, 0, 0]))

    # The head leads the turn of frame 180 by half a second, so its rest is read before that.
    assert yaw("head", (30, 75, 155)) == pytest.approx((34, -34, 0), abs=9)
    assert np.abs(np.diff(yaw("head", range(30, 130)))).max() < 10
    assert yaw("hips", range(215, 245)).mean() == pytest.approx(45, abs=6)
    before, during, after = lifted(rig, (35, 80, 120))
    assert during > max(before, after) + 0.4
    assert places(rig, range(172, 200), "hips")[:, 2].max() < places(rig, range(40, 100), "hips")[:, 2].min() - 0.1
    walker.assert_planted()


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik_arms_and_a_cycle])
def test_a_hand_slides_along_a_rail_and_lets_go(build):
    rig = build()
    path = api.draw_path(rig, [(0, -4, 0)])
    rail = path.copy()
    rail.location = (-0.45, 0, 1.1)
    bpy.context.scene.collection.objects.link(rail)
    for frame, strength in ((70, 1), (85, 0)):
        api.key_setting(rig, "right_hand_strength", strength, frame)
    api.bake(rig, path=path, right_hand=rail)
    arm = next(arm for arm in api.anatomy_of(rig).arms if arm.bones[-1] == wrist(rig, -1))
    shoulder, elbow, hand = poses.played(rig, list(range(1, 100)), list(arm.bones[-3:]))[..., :3, 3].swapaxes(0, 1)
    assert np.abs(hand[:70, [0, 2]] - (-0.45, 1.1)).max() < 0.01
    assert abs(hand[-1, 2] - 1.1) > 0.08
    assert (elbow[:70, 2] < (shoulder + hand)[:70, 2] / 2 + 0.01).all(), "the elbow stays low"
    assert np.linalg.norm(np.diff(elbow, 2, axis=0), axis=1).max() < 0.03


def test_a_hand_turns_with_a_handle():
    rig = rigs.humanoid()
    handle = bpy.data.objects.new("Handle", None)
    bpy.context.scene.collection.objects.link(handle)
    handle.location = (-0.25, -0.35, 1.15)
    for frame, handle.rotation_euler.y in ((10, 0), (30, 0.8)):
        handle.keyframe_insert("rotation_euler", frame=frame)
    assert not api.bake(rig, motion="idle", right_hand=handle).warnings
    before, after = poses.played(rig, [10, 30], [wrist(rig, -1)])[:, 0]
    assert after[:3, 3] == pytest.approx(handle.location[:], abs=0.01)
    assert after[:3, :3] == pytest.approx(np.array(handle.rotation_euler.to_matrix()) @ before[:3, :3], abs=0.06)


def polish(rig, bone, world_shift, frames):
    posed = rig.pose.bones[bone]
    for frame, share in ((frames[0], 0), (frames[2], 0), (frames[1], 1)):
        bpy.context.scene.frame_set(frame)
        posed.location += Vector(world_shift) @ posed.bone.matrix_local.to_3x3() * share
        posed.keyframe_insert("location", frame=frame)


def soles(rig, legs, frames):
    return np.array([places(rig, frames, leg[-1]) for leg in legs])


def test_the_legs_meet_polished_hips_and_follow_a_keyed_foot():
    walker = Subject("humanoid")
    rig, path = walker.rig, walker.straight(4)
    foot = walker.legs[0][2]
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones[foot].use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    api.bake(rig, path=path)
    feet, hips = soles(rig, walker.legs, range(30, 71)), places(rig, [50], "hips")
    ankle = places(rig, [90], foot)
    api.add_polish_layer(rig)
    polish(rig, "hips", (0, 0, -0.12), (35, 50, 65))
    polish(rig, foot, (0, 0, 0.15), (80, 90, 100))
    for _ in range(2):
        api.bake(rig, path=path)
        assert (places(rig, [50], "hips") - hips)[0] == pytest.approx((0, 0, -0.12), abs=0.002)
        assert soles(rig, walker.legs, range(30, 71)) == pytest.approx(feet, abs=0.012)
        assert np.linalg.norm(places(rig, [90], foot) - ankle) == pytest.approx(0.15, abs=0.02)
        shin = np.linalg.norm(places(rig, [90], foot) - places(rig, [90], walker.legs[0][1]))
        assert shin == pytest.approx(rig.data.bones[walker.legs[0][1]].length, abs=0.002)


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik])
def test_a_note_keeps_the_locked_opening_and_takes_keys_and_polish_along(build, scene):
    rig = build()
    path = api.draw_path(rig, [(0, -5, 0)])
    mark = api.add_mark(path, 2.6, frame=85, wait=1.5)
    for frame, lean in ((20, 0), (30, 5), (90, 5), (140, 0)):
        api.key_setting(rig, "lean", lean, frame)
    api.bake(rig, path=path)
    layer = api.add_polish_layer(rig)
    polish(rig, "hips", (0, 0, -0.08), (90, 100, 110))
    api.bake(rig, path=path)
    names = [bone.name for bone in rig.data.bones if bone.use_deform]
    opening, dipped = poses.played(rig, list(range(1, 46)), names), places(rig, [100], "hips")
    usual = jerk(rig, range(20, 60))
    assert api.lock_frames(rig, 45) == 45

    scene.timeline_markers[mark.name].frame += 12
    result = api.bake(rig, path=path, speed=1.5, arms=0.2)
    assert mark["frame"] == 97
    assert poses.played(rig, list(range(1, 46)), names) == pytest.approx(opening, abs=1e-3)
    assert [key.co.x for key in keyed_curves(director_of(rig))["lean"].keyframe_points] == [20, 30, 102, 152]
    assert layer.curve_frame_range[:] == (102, 122)
    assert places(rig, [112], "hips") == pytest.approx(dipped, abs=0.03)
    assert jerk(rig, range(40, 60)) < 1.5 * usual
    assert not result.warnings

    api.add_mark(path, 2.6, frame=100, wait=1.5, move_keys=False)
    assert (scene.timeline_markers[mark.name].frame, layer.curve_frame_range[0]) == (100, 102)
    api.lock_frames(rig, None)
    plain = api.bake(rig, path=path, arms=0.2).action
    with playing(rig, plain):
        assert np.abs(poses.played(rig, list(range(1, 46)), names) - opening).max() > 0.05


@pytest.mark.parametrize("seed", range(4))
def test_a_lock_on_any_frame_joins_a_changed_route_with_planted_feet(seed):
    walker, random = Subject(("humanoid", "quadruped")[seed % 2]), np.random.default_rng(seed)
    api.bake(walker.rig, path=walker.straight(5))
    last = api.lock_frames(walker.rig, int(random.integers(10, 80)))
    opening = poses.played(walker.rig, [last])
    api.bake(
        walker.rig,
        path=walker.path((0.3, 0), (0.3, -4), (random.uniform(-2, 2), -7)),
        speed_factor=random.uniform(0.7, 1.3),
    )
    assert poses.played(walker.rig, [last]) == pytest.approx(opening, abs=1e-4)
    walker.assert_planted()


def test_the_command_plays_a_clip_carries_a_box_and_locks(tmp_path):
    walker = Subject("humanoid")
    hop(walker.rig, distance=0.1)
    walker.straight(5)
    walker.box((0, -2.6, 1.1), (0.3, 0.3, 0.3)).name = "Box"
    files.save(tmp_path / "set.blend")
    flags = "--path", "Path", "--mark", f"distance={2 * walker.size},frame=70,wait=2", "--key", "look_at=Box@40"
    succeeds("bake", tmp_path / "set.blend", "-o", tmp_path / "a.blend", *flags, "--mark", "play=Hop,upper_body=yes")
    succeeds("bake", tmp_path / "a.blend", "-o", tmp_path / "b.blend", "--lock", "50", "--carry", "Box@95")
    files.load(tmp_path / "b.blend")
    rig, box = bpy.data.objects["Humanoid"], bpy.data.objects["Box"]
    assert api.locked_frame(rig) == 50
    for frame in (100, 130, 180):
        bpy.context.scene.frame_set(frame)
        left, right = (rig.matrix_world @ rig.pose.bones[wrist(rig, side)].head for side in (1, -1))
        assert ((left + right) / 2 - box.matrix_world.translation).length < 0.03
        assert (left - right).length == pytest.approx(0.3 * walker.size + 0.07, abs=0.04)
    assert box.matrix_world.translation.y < -3.2 * walker.size
