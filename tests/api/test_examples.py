"""The Example style: the user's own clips, played anywhere."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.bake import live
from footfall.scene import files
from support import control_rigs, examples, measure, poses, rigify, rigs, routes

pytestmark = pytest.mark.usefixtures("scene")
LEGS = rigs.LEGS["humanoid"]
MANNER = {"arms": 1.8, "lean": 10, "speed": 1.1}  # unlike the default walk
ARTISTS = {name: label["walk_clip"] for name, label in rigs.shared_labels().items() if label.get("walk_clip")}


@pytest.fixture
def rig():
    return rigs.humanoid()


@pytest.fixture
def stroll(rig):
    return examples.artist_clip(rig, **MANNER)


def assert_planted(rig, legs=LEGS, **floor):
    score = measure.score(rig, legs, **floor)
    measure.assert_sound(score, slip=1)
    return score


@pytest.mark.parametrize("kind", rigs.LEGS)
def test_a_spoilt_clip_is_replayed_with_planted_feet(kind):
    rig = getattr(rigs, kind)()
    action = examples.open_the_seam(rig, examples.make_feet_slide(rig, examples.artist_clip(rig, crouch=0.3), 0.025))
    assert measure.score(rig, rigs.LEGS[kind], floor=0).slide > 2
    result = api.bake(rig, example=action)
    assert (result.settings.style, result.action.frame_range[:]) == ("example", action.frame_range[:])
    assert assert_planted(rig, rigs.LEGS[kind], floor=0).seam <= 0.01
    legs, rest = examples.distance(rig, action, result.action)
    assert legs <= 10
    assert rest <= 3


@pytest.mark.parametrize("share", [0.7, 1.35])
def test_other_speeds_keep_the_manner(rig, stroll, share):
    plain = api.bake(rig, name="Plain", speed=1.1 * share).action
    result = api.bake(rig, example="Stroll", speed=1.1 * share)
    assert -assert_planted(rig, floor=0).velocity[1] == pytest.approx(1.1 * share, rel=0.02)
    assert examples.distance(rig, stroll, result.action)[1] < 0.6 * examples.distance(rig, stroll, plain)[1]


@pytest.mark.parametrize("settings", [{"direction": 90}, {"motion": "idle"}, {"motion": "start"}])
def test_loose_feet_stay_on_their_legs_where_the_example_is_blended(rig, settings):
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        foot = rig.data.edit_bones[f"foot.{side}"]
        foot.use_connect, foot.parent = False, rig.data.edit_bones["root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    api.bake(rig, example=examples.artist_clip(rig, **MANNER), root_motion=True, **settings)
    assert assert_planted(rig, floor=0).tear < 0.5


@pytest.mark.parametrize("direction", [45, 90, 180])
def test_directions(rig, stroll, direction):
    api.bake(rig, example=stroll, direction=direction, root_motion=True)
    x, y, _ = assert_planted(rig, floor=0).velocity
    assert np.degrees(np.arctan2(x, -y)) % 360 == pytest.approx(direction, abs=1)


@pytest.mark.parametrize(
    "settings", [{"turn_rate": 40}, *({"motion": each} for each in ("turn", "start", "stop", "idle"))]
)
def test_turns_starts_and_stops(rig, stroll, settings):
    assert api.bake(rig, example=stroll, root_motion=True, **settings).warnings == ()
    assert_planted(rig, floor=0)


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
def test_a_bent_path_over_stairs_and_a_slope(kind):
    subject = routes.Subject(kind)
    action = examples.artist_clip(subject.rig)
    stairs = [(1, 0), (1, 0.12), (1.5, 0.12), (1.5, 0.24), (2.5, 0.24), (4, 0)]
    ground = subject.solids([(-2, -1), (-2, 0), *stairs, (7, 0), (7, -1)])
    path = subject.path((0, 0), (0, -2.5), (0.8, -5), kind="NURBS")
    api.bake(subject.rig, example=action, path=path, terrain=ground)
    subject.assert_planted(ground)


def test_a_route_that_speeds_up_goes_from_the_walk_to_the_run():
    subject = routes.Subject("humanoid")
    rig, jaw = subject.rig, examples.add_jaw(subject.rig)
    for value, settings in enumerate(({"motion": "idle"}, {"speed": 1.1}, {"gait": "run", "speed": 3.0})):
        examples.key_extra(
            rig, examples.artist_clip(rig, f"Clip {value}", **settings), jaw, '["which"]', [float(value)]
        )
    path = subject.straight(14)
    for frame, speed in ((1, 0), (10, 0), (30, 1.1), (80, 1.1), (120, 3.0)):
        api.key_speed(path, speed, frame)
    result = api.bake(rig, example=["Clip 2", "Clip 0", "Clip 1"], path=path)
    which = examples.values_of(result.action, 'pose.bones["jaw"]["which"]')
    assert which[[0, 60, 140]] == pytest.approx([0, 1, 2], abs=0.1)
    in_the_air = ~assert_planted(rig, floor=0).touching.any(0)
    assert not in_the_air[:80].any()
    assert in_the_air[125:160].any()


def test_a_whole_set_from_one_walk(rig, stroll, tmp_path):
    results = api.bake_set(rig, example="Stroll")
    assert [each.warnings for each in results] == [()] * len(results)
    for result in results:
        if result.clip.loop and not result.clip.turn_rate:
            examples.play(rig, result.action)
            assert_planted(rig, floor=0, speed=result.clip.speed)
    clips = {each.settings.name: each for each in results}
    assert clips["Run"].clip.speed > 1.5 * clips["Walk"].clip.speed
    assert examples.distance(rig, stroll, clips["Walk"].action)[1] <= 3
    assert api.export(rig, tmp_path / "set.glb").warnings == ()


def test_a_crowd(rig, stroll):
    other = rigs.humanoid("Other")
    results = api.bake_many([rig, other], example=stroll)
    assert [each.settings.style for each in results] == ["example"] * 2
    assert examples.distance(other, stroll, results[1].action)[1] <= 5


@pytest.mark.parametrize("make", [control_rigs.with_ik, control_rigs.with_drivers, rigify.generated])
def test_control_rigs(make):
    rig = make()
    action = examples.artist_clip(rig, **MANNER)
    result = api.bake(rig, example=action)
    assert result.obstacles == ()
    assert_planted(rig, [leg.bones for leg in api.anatomy_of(rig).legs], floor=0)
    # Rigify's IK decides how a nearly straight arm rolls, so there only the way that each bone points is compared.
    legs, rest = examples.distance(rig, action, result.action, roll=make is not rigify.generated)
    assert legs <= 10
    assert rest <= 3


@pytest.mark.parametrize(
    ("make", "reduced"), [(rigs.humanoid, False), (rigs.humanoid, True), (control_rigs.with_ik, False)]
)
def test_what_has_no_role_plays_as_in_the_example(make, reduced):
    rig = make()
    jaw, head = examples.add_jaw(rig), rig.pose.bones["head"]
    action = examples.artist_clip(rig)
    examples.key_extra(rig, action, jaw, "location", [(0, 0, 0), (0, 0.03, 0), (0, 0, 0)])
    examples.key_extra(rig, action, head, "scale", [(1, 1, 1), (1.4, 1.4, 1.4), (1, 1, 1)])
    examples.key_extra(rig, action, rig, '["glow"]', [0.0, 2.0, 0.0])
    examples.key_extra(rig, action, jaw, '["mouth"]', [0, 3, 0])
    baked = api.bake(rig, example=action, speed=0.8, reduce_keys=reduced).action
    reach = examples.values_of(baked, 'pose.bones["jaw"].location', 1)
    assert (reach.min(), reach.max()) == pytest.approx((0, 0.03), abs=1e-3)
    assert examples.values_of(baked, 'pose.bones["head"].scale') == pytest.approx(1 + 0.4 * reach / 0.03, abs=0.02)
    assert examples.values_of(baked, '["glow"]') == pytest.approx(2 * reach / 0.03, abs=0.1)
    assert set(examples.values_of(baked, 'pose.bones["jaw"]["mouth"]').round(4)) <= {0, 1, 2, 3}
    bpy.context.scene.frame_set(1 + int(reach.argmax()))
    assert api.bake(rig).action == baked
    assert head.scale[:] == (1, 1, 1)


def test_an_arm_that_cannot_be_driven_plays_the_examples_own_keys():
    rig = control_rigs.with_ik()
    action = examples.artist_clip(rig)
    bend = control_rigs.constrain(rig.pose.bones["upper_arm.L"], "TRANSFORM", rig, "root", map_to="ROTATION")
    bend.owner_space, bend.to_min_x_rot, bend.to_max_x_rot = "LOCAL", 1.0, 1.0
    bend.to_min_z_rot = bend.to_max_z_rot = 0.8
    rig.pose.bones["upper_arm.L"].lock_rotation = (True, True, True)
    result = api.bake(rig, example=action)
    assert "play the example's own keys" in result.warnings[-1]
    assert result.obstacles == ()
    assert examples.distance(rig, action, result.action)[1] <= 3


def test_sliders_act_on_top(rig, stroll):
    arm = api.anatomy_of(rig).arms[0].bones[-2]
    swings = [examples.swing(rig, api.bake(rig, example=stroll, arms=arms).action, arm) for arms in (0.3, 1, 1.5)]
    assert swings[0] < 0.6 * swings[1] < 0.5 * swings[2]
    heights = [examples.sample(rig, api.bake(rig, example=stroll, crouch=each).action, ["head"]) for each in (0, 0.6)]
    assert heights[1][..., 2, 3].mean() < heights[0][..., 2, 3].mean() - 0.05
    assert_planted(rig, floor=0)


@pytest.mark.parametrize("ours", [False, True], ids=["an artist's", "baked"])
def test_an_example_named_walk_is_not_baked_over(rig, ours):
    action = api.bake(rig).action if ours else examples.artist_clip(rig, "Walk")
    keys = poses.keys_of(action)
    baked = [api.bake(rig, example="Walk", speed=speed).action for speed in (0.8, 0.9)]
    assert baked[0] == baked[1] != action
    assert poses.keys_of(action) == keys
    assert action.users


def test_a_preview_follows_an_edit_of_the_example(rig, stroll):
    before = examples.swing(rig, api.bake(rig, example=stroll).action, "head")
    examples.change_keys(stroll, 'pose.bones["head"].rotation_quaternion', 1, lambda t: 0.2 * np.sin(2 * np.pi * t))
    previewed = poses.keys_of(action := live.preview(rig, example=stroll).action)
    assert examples.swing(rig, action, "head") > before + 20
    assert poses.keys_of(api.bake(rig, example=stroll).action) == previewed


def test_frames_pick_a_part_of_a_long_take():
    subject = routes.Subject("humanoid")
    path = subject.straight(12)
    for frame, speed in ((1, 0.7), (90, 0.7), (110, 1.4)):
        api.key_speed(path, speed, frame)
    take = examples.artist_clip(subject.rig, path=path)
    speeds = [api.bake(subject.rig, example=take, example_frames=part).clip.speed for part in ((20, 90), (120, 190))]
    assert speeds == pytest.approx([0.7, 1.4], rel=0.05)


def test_the_choice_is_stored_on_the_rig(rig, stroll, tmp_path):
    api.store_examples(rig, "Stroll")
    keys = poses.keys_of(api.bake(rig).action)
    stroll.name, stroll.use_fake_user = "Renamed", False
    files.save(tmp_path / "kept.blend")
    files.load(tmp_path / "kept.blend")
    rig = bpy.data.objects["Humanoid"]
    assert api.stored_examples(rig) == {"example": [bpy.data.actions["Renamed"]]}
    assert poses.keys_of(api.bake(rig).action) == keys
    api.store_examples(rig)
    assert api.bake(rig).settings.style == "natural"
    assert bpy.data.actions["Renamed"].users


def test_a_clip_goes_by_its_part_after_the_last_bar(rig, stroll):
    stroll.name = "Armature|Take 1|Stroll"
    assert {api.check_clip(rig, name).name for name in (stroll.name, "Stroll", " stroll")} == {stroll.name}
    stroll.copy().name = "Other|Stroll"
    with pytest.raises(FootfallError, match=r"could be any of: Armature.Take 1.Stroll, Other.Stroll"):
        api.bake(rig, example="Stroll")


def test_bad_examples_get_one_message_and_change_nothing(rig, stroll):
    examples.artist_clip(rigs.spider(), "Scuttle")
    examples.artist_clip(rig, "Wait", motion="idle")
    poses.hand_made(rig, "Slide", {("", "location"): ((0, 0, 0), (1, 0, 0))})
    before = poses.file_state()
    for keywords, message in (
        ({"example": "Wait"}, "'Wait' has no steps in it"),
        ({"example": "Scuttle"}, "'Scuttle' is for another rig"),
        ({"example": "Slide"}, "keys no bones"),
        ({"example": "Strol"}, "no clip named 'Strol'. It has: Stroll, Wait.$"),
        ({"example": 3}, "must be an action or an action's name"),
        ({"example": ["Stroll"] * 25}, "25 examples and the limit is 24"),
        ({"example": "Stroll", "example_frames": (9, 2)}, "earlier frame first"),
        ({"example": "Stroll", "example_frames": "1-9"}, "must be a first and a last frame"),
        ({"example_frames": (1, 9)}, "Give 'example' too"),
        ({"style": "example"}, "none is chosen"),
    ):
        with pytest.raises(FootfallError, match=message):
            api.bake(rig, **keywords)
    assert poses.file_state() == before


@pytest.mark.parametrize("name", ARTISTS)
def test_artists_walks(name):
    rig, legs = rigs.load_shared(name), rigs.shared_legs(name)
    slip, own = 5 if len(legs[0]) == 1 else 1, api.bake(rig, example=ARTISTS[name]).clip.speed
    for share in (1, 0.7, 1.35):
        result = api.bake(rig, example=ARTISTS[name], speed=own * share)
        score = measure.score(rig, legs, speed=result.clip.speed)
        assert max(score.slide, score.sink) <= slip
        assert score.seam <= 0.01
