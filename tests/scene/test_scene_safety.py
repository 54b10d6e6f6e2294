"""A bake changes the rig's own clip and nothing else."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.jobs.bake import live
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.generated.course import add_path
from footfall.scene.ownership.actions import own_clips
from footfall.scene.ownership.clips import baked_for
from support import control_rigs, measure, rigs
from support.addon import add, joints, sidebar  # noqa: F401
from support.control_rigs import constrain
from support.poses import file_state, hand_made, keys_of, played, worst_miss
from support.shots import add_layer, link, push_down, slab, strips_of, their_motion, their_state

FLIGHT = {1: (2, -6, 2), 60: (-2, -7, 3)}


def _tracked_camera(rig):
    constrain(rig.pose.bones["head"], "DAMPED_TRACK", None).target = link("Camera", bpy.data.cameras.new("C"), FLIGHT)


def _held_prop(rig):
    grip = link("Grip", parent=slab("Tray", {1: (0.3, -0.3, 1.1), 60: (0.3, -0.2, 1.3)}, size=0.1))
    constrain(rig.pose.bones["forearm.L"], "IK", grip, chain_count=2)


def _animated_hand_target(rig):
    target = link("Reach", keys={1: (-0.3, -0.3, 1.1), 60: (-0.3, -0.2, 1.3)})
    constrain(rig.pose.bones["forearm.R"], "IK", target, chain_count=2)


def _watched_partner(rig):
    partner = rigs.humanoid("Partner")
    partner.location = 1, -3, 0
    api.bake(partner, gait="run")
    constrain(rig.pose.bones["head"], "DAMPED_TRACK", partner, "head", influence=0.5)


def _shared_target(rig):
    target = link("Shared")
    target.location = 0.3, -0.3, 1.2
    constrain(rig.pose.bones["forearm.L"], "IK", target, chain_count=2)
    constrain(link("Spot", bpy.data.lights.new("Spot", "SPOT")), "TRACK_TO", target)


def _still_look_at(rig):
    constrain(rig.pose.bones["head"], "TRACK_TO", link("Look"), influence=0.3).target.location = 0, -4, 1


def _moving_parent(rig):
    rig.parent = link("Mover", keys={1: (0, 0, 0), 50: (0, -1.5, 0)})


def _duplicate(rig):
    bpy.context.scene.collection.objects.link(rig.copy())


def _layers(rig):
    add_layer(rig)
    push_down(rig, 5, "COMBINE")
    add_layer(rig).pose_markers.new("nod")


def _shot(rig):
    scene = bpy.context.scene
    scene.frame_end = 60
    scene.timeline_markers.new("cut", frame=12)
    link("Extra", keys=FLIGHT).select_set(True)


LOOKED_AT = [_tracked_camera, _held_prop, _animated_hand_target, _watched_partner, _shared_target, _still_look_at]
JOBS = {
    "loop": lambda rig, folder: api.bake(rig, root_motion=True, reduce_keys=True),
    "bake": lambda rig, folder: api.bake(rig),
    "route": lambda rig, folder: api.bake(rig, path=bpy.data.objects["Path"]),
    "set": lambda rig, folder: api.bake_set(rig, ["Idle", "Walk"]),
    "preview": lambda rig, folder: live.preview(rig, lean=5),
    "export": lambda rig, folder: api.export(rig, folder / "out.glb"),
}


@pytest.mark.parametrize("seed", range(8))
def test_no_job_changes_what_is_the_users(scene, tmp_path, seed):
    random = np.random.default_rng(seed)
    rig = (rigs.humanoid, control_rigs.with_ik)[seed % 2]()
    add_path("Path", [(0, 0, 0), (0, -1.5, 0)])
    if seed % 4 > 1:
        api.bake(rig)
        push_down(rig)
    for piece in (*LOOKED_AT, _moving_parent, _layers, _duplicate):
        if random.random() < 0.5:
            piece(rig)
    _shot(rig)
    scene.frame_set(int(random.integers(1, 40)))
    motion = their_motion(rig)
    for job in ["bake", *random.permutation(list(JOBS))]:
        bpy.data.objects["Extra"].location.x += 1  # not keyed yet
        before = their_state(rig, baked_for(rig))
        JOBS[job](rig, tmp_path)
        assert their_state(rig, baked_for(rig)) == before, job
    assert their_motion(rig) == motion


@pytest.mark.parametrize("piece", LOOKED_AT)
def test_what_the_rig_only_looks_at_gets_no_keys_and_is_no_obstacle(scene, piece):
    rig = control_rigs.with_ik()
    piece(rig)
    motion, count = their_motion(rig), len(bpy.data.actions)
    result = api.bake(rig, root_motion=True)
    assert (their_motion(rig), len(bpy.data.actions), result.warnings) == (motion, count + 1, ())
    assert measure.score(rig, rigs.LEGS["humanoid"]).slide < 1.5


def test_a_hands_own_empty_is_a_control_until_something_else_uses_it(scene):
    rig, target = rigs.humanoid(), link("Hand")
    target.location = home = rig.data.bones["forearm.L"].tail_local.copy()
    constrain(rig.pose.bones["forearm.L"], "IK", target, chain_count=2)
    api.bake(rig)
    assert target.animation_data.action
    link("Torch", parent=target)
    api.bake(rig)
    assert (target.animation_data.action, target.location) == (None, home)


def test_leg_targets_that_two_rigs_share_are_named_and_left_alone(scene):
    rig = control_rigs.with_empties()
    _duplicate(rig)
    warnings = " ".join(api.bake(rig).warnings)
    assert "'Target.R', but 'Humanoid.001' uses it too" in warnings
    assert bpy.data.objects["Target.R"].animation_data is None


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik, control_rigs.with_empties])
@pytest.mark.parametrize("blend", ["COMBINE", "ADD", "REPLACE"])
def test_a_strip_is_updated_under_the_users_layer(scene, build, blend):
    rig = build()
    action = api.bake(rig, path=link("Mover", keys={1: (0, 0, 0), 40: (0, -1, 0)})).action
    strip, layer = push_down(rig), add_layer(rig, blend)
    action.pose_markers[0].name = "dust"
    result = api.bake(rig, path=link("Later", keys={11: (0, 0, 0), 80: (0, -2, 0)}))
    assert (result.action, rig.animation_data.action, result.warnings) == (action, layer, ())
    assert (strip.frame_start, strip.frame_end) == pytest.approx(action.frame_range[:])
    assert "dust" in action.pose_markers
    assert worst_miss(rig, result, rigs.LEGS["humanoid"][0]) < 0.25


def test_a_first_bake_goes_under_a_layer_that_blends(scene):
    rig = rigs.humanoid()
    layer = add_layer(rig)
    results = api.bake_set(rig, ["Walk", "Run"])
    assert (rig.animation_data.action, [strip[3] for strip in strips_of(rig)]) == (layer, [results[0].action])
    assert worst_miss(rig, results[0], rigs.LEGS["humanoid"][0]) < 0.02


def test_a_strip_keeps_its_place_and_trim_and_never_pushes_its_neighbour(scene):
    rig = rigs.humanoid()
    wave = hand_made(rig, "Wave", {("head", "location"): [(0, 0, 0), (0, 0.1, 0)]})
    api.bake(rig, cycle_time=1)
    strip = push_down(rig, 101)
    strip.action_frame_start, strip.scale, strip.blend_in = 6, 2, 3
    neighbour = rig.animation_data.nla_tracks[0].strips.new("Wave", 171, wave)
    assert not api.bake(rig, cycle_time=1.2).warnings
    assert (strip.frame_start, strip.frame_end, strip.action_frame_start, strip.blend_in) == (101, 163, 6, 3)
    assert "meets the next one at frame 171" in " ".join(api.bake(rig, cycle_time=1.6).warnings)
    assert (strip.frame_end, neighbour.frame_start) == (171, 171)


def test_a_failed_bake_leaves_the_layers_as_they_were(scene, monkeypatch):
    rig = control_rigs.with_ik()
    api.bake(rig)
    push_down(rig, 20)
    add_layer(rig)
    before = file_state(), strips_of(rig)
    monkeypatch.setattr("footfall.jobs.bake.baking.remember", lambda *_: 1 / 0)
    for name in ("Walk", "Other"):
        with pytest.raises(ZeroDivisionError):
            api.bake(rig, name=name, cycle_time=1.7)
        assert (file_state(), strips_of(rig)) == before


def test_a_renamed_marker_makes_the_action_the_users(scene):
    rig = rigs.humanoid()
    action = api.bake(rig).action
    action.pose_markers[0].name = "dust"
    assert api.bake(rig, lean=5).action != action
    assert "dust" in action.pose_markers


@pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_child_of, control_rigs.with_reverse_foot])
def test_a_root_bones_scale_is_the_characters_size(scene, build, tmp_path):
    rig = build()
    rig.location = 1, 2, 0
    whole = api.bake(rig, root_motion=True).clip.character.leg_length
    rig.pose.bones["root"].scale = 0.6, 0.6, 0.6
    result = api.bake(rig, root_motion=True, stride=0.5)
    assert (result.clip.character.leg_length, result.warnings) == (pytest.approx(0.6 * whole, rel=0.01), ())
    assert worst_miss(rig, result) < 0.25
    assert worst_miss(rig, live.preview(rig, root_motion=True, stride=0.5)) < 0.25, "right before any correction"
    assert rig.pose.bones["root"].scale[:] == pytest.approx([0.6] * 3)
    height = rig.children[0].dimensions.z
    assert not api.export(rig, tmp_path / "small.glb").warnings
    files.load(tmp_path / "small.glb")
    imported = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    score = measure.score(imported, rigs.LEGS["humanoid"])
    assert (score.slide < 1.5, np.linalg.norm(score.velocity) * score.seconds) == (True, pytest.approx(0.5, abs=0.01))
    assert imported.children[0].dimensions.z == pytest.approx(height, rel=0.06)


def test_an_uneven_root_scale_is_reported(scene):
    rig = rigs.humanoid()
    rig.pose.bones["root"].scale = 1, 1, 0.5
    assert "pose scale of bone 'root'" in " ".join(api.bake(rig).warnings)


@pytest.mark.parametrize("heir", ["new", "duplicate"])
@pytest.mark.parametrize("reopen", [False, True])
def test_a_renamed_rig_keeps_its_clips_from_one_that_takes_its_name(scene, tmp_path, heir, reopen):
    first = rigs.humanoid("Hero")
    api.bake_set(first, ["Walk", "Run"])
    first.animation_data.action = None
    first.name = "Rex"
    second = rigs.humanoid("Hero") if heir == "new" else first.copy()
    if heir == "duplicate":
        scene.collection.objects.link(second)
    second.name = "Hero"
    if reopen:
        files.save(tmp_path / "two.blend")
        files.load(tmp_path / "two.blend")
    first, second = bpy.data.objects["Rex"], bpy.data.objects["Hero"]
    clips = {name: (action, keys_of(action)) for name, action in own_clips(first).items()}
    assert (list(clips), own_clips(second)) == (["Walk", "Run"], {})
    walk = api.bake(second, lean=10).action
    assert own_clips(second) == {"Walk": walk}
    assert {name: (action, keys_of(action)) for name, action in own_clips(first).items()} == clips
    assert api.bake(first).action == clips["Walk"][0]


def test_a_rig_that_is_imported_again_finds_its_clips(scene):
    rig = rigs.humanoid("Hero")
    walk = api.bake(rig).action
    bpy.data.batch_remove([rig, *rig.children])
    assert api.bake(rigs.humanoid("Hero")).action == walk


def test_the_preview_range_shows_the_clip_and_gives_way_to_the_shot(scene):
    rig, path = rigs.humanoid(), add_path("Path", [(0, 0, 0), (0, -2, 0)])
    scene.frame_end, scene.frame_start = 1240, 1001

    def shown():
        return scene.use_preview_range and (scene.frame_preview_start, scene.frame_preview_end)

    api.bake(rig, cycle_time=1)
    assert shown() == (1001, 1030)
    api.bake(rig, path=path)
    assert not shown()
    scene.frame_end = 1010
    assert (1001, api.bake(rig, path=path).action.frame_range[1]) == shown()
    scene.frame_preview_start, scene.frame_preview_end = 990, 1500
    api.bake(rig, path=path)
    assert (shown(), scene.frame_start, scene.frame_end) == ((990, 1500), 1001, 1010)


def test_a_new_rate_keeps_the_seconds_of_other_animation_and_clips_stay_fresh(scene):
    rig, mover = rigs.humanoid(), link("Mover", keys={1: (0, 0, 0), 61: (0, -2, 0)})
    route = api.bake(rig, name="Route", path=mover).action
    for fps in (48, 25):
        assert not api.bake(rig, fps=fps).warnings
        assert mover.animation_data.action.frame_range[1] == pytest.approx(1 + 2 * fps)
        assert not stale_warnings(rig, own_clips(rig))
    assert api.bake(rig, name="Route", path=mover, fps=60).action == route
    assert not stale_warnings(rig, own_clips(rig))


def test_in_the_sidebar_a_route_is_a_clip_of_its_own(sidebar):  # noqa: F811
    rig, sidebar.live = add(2), "ALWAYS"
    bpy.ops.footfall.bake()
    loop = rig.animation_data.action
    keys = keys_of(loop)
    rig.footfall_path = add_path("Path", [(0, 0, 0), (0, -1, 0)])
    for _ in range(2):
        bpy.ops.footfall.bake()
    route = own_clips(rig)["Walk Route"]
    assert (keys_of(loop), len(bpy.data.actions), rig.animation_data.action) == (keys, 2, route)
    keys = keys_of(route)
    rig.footfall_path = None
    assert keys_of(route) == keys
    bpy.ops.footfall.bake()
    assert (keys_of(route), rig.animation_data.action) == (keys, loop)


def test_names_in_any_script(scene):
    rig, names = rigs.humanoid(), ["می\u200cدود", "歩く\u3000速い", "Walk\u00a0fast", "🚶\u200d♀"]
    assert [api.bake(rig, name=name).action.name for name in names] == names


@pytest.mark.parametrize("reduce_keys", [False, True])
def test_axis_angle_bones_match_quaternions_between_frames(scene, reduce_keys):
    rig, frames = rigs.humanoid(), np.arange(1, 20, 0.25)
    api.bake(rig, gait="run", root_motion=True, turn_rate=200, cycle_time=0.7)
    wanted = played(rig, frames)
    for bone in rig.pose.bones:
        bone.rotation_mode = "AXIS_ANGLE"
    api.bake(rig, gait="run", root_motion=True, turn_rate=200, cycle_time=0.7, reduce_keys=reduce_keys)
    assert np.abs(played(rig, frames) - wanted)[..., 3].max() < (0.015 if reduce_keys else 0.003)


@pytest.mark.parametrize("values", [{}, {"root_motion": True}, {"turn_rate": 40}])
def test_a_loop_moves_before_its_first_frame_as_before_its_last(scene, values):
    rig = rigs.humanoid()
    first, last = api.bake(rig, **values).action.frame_range
    early, start, late, end, after = played(rig, [first - 0.25, first, last - 0.25, last, last + 5])[..., :3, 3]
    smear = np.linalg.norm(end - late, axis=1)
    assert np.linalg.norm(start - early, axis=1) == pytest.approx(smear, abs=0.2 * smear.max())
    assert after == pytest.approx(end)
