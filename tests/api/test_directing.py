"""Keyed settings, marks, a route's ends and life at a stop, on the evaluated rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.core.settings import Settings
from footfall.core.settings.keys import KEYABLE
from footfall.scene import files
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import own_clips
from footfall.scene.shot.director import director_of, keyed_curves
from support import control_rigs, measure, rigs
from support.routes import Subject, airborne, headings_of, keyed_empty, speeds_of

pytestmark = pytest.mark.usefixtures("scene")
SLIDERS = [name for name, spec in KEYABLE.items() if spec.group in ("character", "layers") and name != "wings"]


def places(subject, frames, bone="hips"):
    """(frames, 3) in leg lengths."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append((subject.rig.matrix_world @ subject.rig.pose.bones[bone].head)[:])
    return np.array(found) / subject.size


def key(rig, name, keys):
    for frame, value in keys.items():
        api.key_setting(rig, name, value, frame)


def landings(result):
    """The scene frames on which each leg lands, with those of any run-up and run-out."""
    plan = result.clip.plan
    frames = plan.steps.land * plan.fps - plan.kept.start + plan.first_frame
    return {leg.name: frames[plan.steps.leg == n][1:] for n, leg in enumerate(result.clip.character.legs)}


def assert_planted(subject):
    measure.assert_sound(measure.score(subject.rig, subject.legs))


def test_a_walk_sinks_into_a_crouch_on_its_keys_which_outlive_the_bake(tmp_path):
    walker = Subject("humanoid")
    key(walker.rig, "crouch", {45: 0, 60: 1})
    api.bake(walker.rig)
    result = api.bake(walker.rig)
    heights = places(walker, range(1, 90))[:, 2]
    assert heights[:44].min() > heights[0] - 0.06
    assert heights[60:].max() < heights[0] - 0.18
    assert not result.warnings
    walker.assert_planted()

    files.save(tmp_path / "shot.blend")
    files.load(tmp_path / "shot.blend")
    rig = bpy.data.objects["Humanoid"]
    assert np.allclose(api.bake(rig).clip.heads, result.clip.heads)
    api.clear_setting_keys(rig, "crouch")
    assert api.bake(rig).clip.loop


def test_a_dog_breaks_into_a_trot_on_the_frame_and_speeds_up():
    dog = Subject("quadruped")
    key(dog.rig, "gait", {1: "walk", 70: "trot"})
    result = api.bake(dog.rig, path=dog.straight(9))
    fore, hind = (landings(result)[name] for name in ("L1", "R2"))
    apart = np.abs(fore[:, None] - hind).min(1)
    assert apart[(fore > 20) & (fore < 55)].min() > 3
    assert apart[(fore > 85) & (fore < 120)].max() < 1
    speeds = speeds_of(result.clip.plan)
    assert speeds[90] > 1.5 * speeds[45]
    assert_planted(dog)


def test_a_limp_starts_on_its_key():
    walker = Subject("humanoid")
    key(walker.rig, "limp", {70: 0, 75: 1})
    plan = api.bake(walker.rig, path=walker.straight(7)).clip.plan
    before, after = (
        airborne(plan, np.linspace(*span, 600)).mean(0) for span in ((0.9, 0.9 + plan.cycle.seconds), (3.5, 6.5))
    )
    assert abs(before[0] - before[1]) < 0.06
    assert after[0] > after[1] + 0.12


@pytest.mark.parametrize("name", SLIDERS)
def test_every_slider_follows_its_keys_and_leaves_earlier_frames_alone(name):
    walker = Subject("quadruped" if name in ("tail", "shoulder_blades", "follow_through") else "humanoid")
    path, usual = walker.straight(6), getattr(Settings(), name)
    if name == "fidget":
        api.add_mark(path, 2 * walker.size, wait=4)
    plain = api.bake(walker.rig, path=path, speed=0.9 * walker.size, stride=walker.size).clip
    key(walker.rig, name, {120: usual, 125: 0.3 if usual else 15 if name == "lean" else 0.8})
    keyed = api.bake(walker.rig, path=path, speed=0.9 * walker.size, stride=walker.size).clip
    change = np.abs(keyed.rotations[:190] - plain.rotations[:190]).max((1, 2, 3))
    assert change[:40].max() < 0.01 < change[130:].max()


def test_an_idle_lasts_as_long_as_its_keys_and_a_loop_says_that_it_cannot():
    walker = Subject("humanoid")
    key(walker.rig, "crouch", {1: 0, 200: 1})
    assert not api.bake(walker.rig, motion="idle").clip.loop
    first, last = places(walker, [1, 200])[:, 2]
    assert last < first - 0.18
    result = api.bake(walker.rig, path=None)
    assert result.clip.loop
    assert "as they are on the first frame" in result.warnings[0]


@pytest.mark.parametrize(
    ("name", "value", "frame", "message"),
    [
        ("crouh", 1, 1, "Did you mean 'crouch'"),
        ("style", "toy", 1, "cannot be keyed"),
        ("crouch", 7, 1, "from 0 to 1"),
        ("crouch", 1, float("nan"), "'frame' must be a finite"),
        ("gait", "trot", 1, "does not fit"),
    ],
)
def test_a_bad_key_is_refused_and_changes_nothing(name, value, frame, message):
    rig, count = rigs.humanoid(), len(bpy.data.objects)
    with pytest.raises(SettingError, match=message):
        api.key_setting(rig, name, value, frame)
    assert len(bpy.data.objects) == count


def test_a_duplicate_gets_keys_of_its_own():
    rig = rigs.humanoid()
    api.key_setting(rig, "crouch", 0.2, 1)
    bpy.context.scene.collection.objects.link(twin := rig.copy())
    api.key_setting(twin, "crouch", 0.9, 1)
    values = [keyed_curves(director_of(each))["crouch"].evaluate(1) for each in (rig, twin)]
    assert values == pytest.approx([0.2, 0.9])


def test_one_speed_key_rules_over_the_speed_field():
    walker = Subject("humanoid")
    api.key_speed(path := walker.straight(4), 0.6, 1)
    assert speeds_of(api.bake(walker.rig, path=path, speed=1.3).clip.plan).max() == pytest.approx(0.6, 0.02)


@pytest.mark.parametrize("kind", ["humanoid", "quadruped", "spider"])
def test_marks_are_met_on_their_frames_with_settled_feet(kind):
    walker = Subject(kind)
    path = walker.straight(7)
    api.add_mark(path, 1.5 * walker.size, frame=45)
    api.add_mark(path, (0.3, -3.5 * walker.size, 0), frame=115, wait=1)
    api.add_mark(path, frame=290, facing=-90, wait=0.5)
    plan = api.bake(walker.rig, path=path).clip.plan
    gone = -plan.trajectory.position[:, 1] / walker.size
    assert gone[[44, 114, 143, 289]] - gone[0] == pytest.approx([1.5, 3.5, 3.5, 7], abs=0.06)
    assert gone[96] < 3.49 and gone[170] > 3.6
    assert not airborne(plan, np.r_[114:140, 289:304] / 30).any()
    assert airborne(plan, np.arange(107, 114) / 30).any()
    assert headings_of(plan)[[114, 289]] == pytest.approx([0, -90], abs=1)
    walker.assert_planted()


@pytest.mark.parametrize("stepping", ["gait", "reactive"])
def test_a_mark_is_met_over_steps(stepping):
    walker = Subject("humanoid")
    terrain = walker.solids([(-2, 0), (1.2, 0), (1.2, 0.15), (1.7, 0.15), (1.7, 0.3), (6, 0.3)])
    api.add_mark(path := walker.straight(3.2), frame=150, wait=0.3)
    result = api.bake(walker.rig, path=path, terrain=terrain, stepping=stepping)
    assert 125 < max(frames.max() for frames in landings(result).values()) <= 150.3
    assert not [warning for warning in result.warnings if "late" in warning]
    walker.assert_planted(terrain)


def test_marks_that_cannot_be_met_are_named():
    walker = Subject("humanoid")
    path = walker.straight(8)
    far = api.add_mark(path, frame=20)
    with pytest.raises(FootfallError, match=f"'{far.name}' so soon"):
        api.bake(walker.rig, path=path)
    far["frame"] = 100
    assert "too fast for the gait" in " ".join(api.bake(walker.rig, path=path).warnings)
    api.add_mark(path, 1, frame=120)
    with pytest.raises(FootfallError, match="its frame is not later"):
        api.bake(walker.rig, path=path)
    with pytest.raises(SettingError, match="no mark at 99"):
        api.add_mark(path, 99)
    with pytest.raises(FootfallError, match="goes on a curve"):
        api.add_mark(walker.rig)


def test_a_closed_path_has_a_mark_at_its_start_and_another_at_its_end():
    walker = Subject("quadruped")
    path = walker.path((0, 0), (0, -3), (3, -3), (3, 0), kind="BEZIER", closed=True)
    api.add_mark(path, 0, frame=30)
    api.add_mark(path, frame=330)
    frames = np.concatenate([*landings(api.bake(walker.rig, path=path)).values()])
    assert 30 < frames.min() < 55
    assert 318 < frames.max() <= 330.3
    with pytest.raises(FootfallError, match="cannot begin in stride"):
        api.bake(walker.rig, path=path, begin="in-stride")


def test_a_run_up_with_no_ground_under_it_is_reported():
    walker = Subject("humanoid")
    result = api.bake(
        walker.rig, path=walker.straight(3), terrain=walker.solids([(-0.4, 0), (6, 0)]), begin="in-stride"
    )
    assert "too little ground" in result.warnings[0]


def test_marks_and_keys_keep_their_moments_at_another_rate_and_make_a_clip_stale():
    walker = Subject("humanoid")
    mark = api.add_mark(path := walker.straight(3), frame=91)
    key(walker.rig, "lean", {1: 0, 31: 10})
    result = api.bake(walker.rig, path=path, fps=60)
    assert mark["frame"] == 181
    assert max(frames.max() for frames in landings(result).values()) == pytest.approx(181, abs=0.1)
    assert not stale_warnings(walker.rig, own_clips(walker.rig))
    mark["wait"] = 1.0
    assert stale_warnings(walker.rig, own_clips(walker.rig))
    api.bake(walker.rig, path=path)
    api.key_setting(walker.rig, "lean", 20, 61)
    assert stale_warnings(walker.rig, own_clips(walker.rig))


@pytest.mark.parametrize(("foot", "leg"), [("left", "L"), ("right", "R")])
def test_a_route_begins_and_ends_on_either_foot_standing_or_in_stride(foot, leg):
    walker = Subject("humanoid")
    ends = {"path": walker.straight(5), "first_foot": foot, "last_foot": foot}
    lands = landings(api.bake(walker.rig, **ends))
    assert min(lands, key=lambda name: lands[name][0]) == max(lands, key=lambda name: lands[name][-1]) == leg

    result = api.bake(walker.rig, begin="in-stride", end="in-stride", **ends)
    first, last = map(round, result.action.frame_range)
    assert first == 1
    assert np.abs(landings(result)[leg][:, None] - [first, last]).min(0).max() < 0.1
    gone = -places(walker, [1, 2, 60, 61, last - 1, last], "root")[:, 1]
    assert gone[[0, -1]] == pytest.approx([0, 5], abs=0.04)
    assert np.diff(gone)[[0, 4]] == pytest.approx(np.diff(gone)[2], rel=0.02)
    assert_planted(walker)


def test_an_animated_object_is_followed_in_full_stride_from_its_first_frame():
    walker = Subject("humanoid")
    leader = keyed_empty(walker.size, {11: (0, 0, 0), 101: (0, -4, 0)})
    for curve in fcurves_of(leader.animation_data.action):
        curve.keyframe_points[0].interpolation = "LINEAR"
    result = api.bake(walker.rig, path=leader, begin="in-stride", end="in-stride", first_foot="left")
    assert result.action.frame_range[:] == (11, 101)
    left, right = (places(walker, [11], f"foot.{side}")[0, 1] for side in "LR")
    assert left < right - 0.4
    assert_planted(walker)


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
def test_a_stop_neither_freezes_nor_dips(kind):
    walker = Subject(kind)
    api.add_mark(path := walker.straight(9), 4.5 * walker.size, wait=4)
    plan = api.bake(walker.rig, path=path).clip.plan
    still = np.flatnonzero(speeds_of(plan)[30:-40] < 1e-6) + 31
    hips, head = (places(walker, still[15:-15], bone) for bone in ("hips", "head"))
    assert np.ptp(hips[:, 0]) > 0.01
    assert np.linalg.norm(head[10:] - head[:-10], axis=1).min() > 1e-4
    heights = places(walker, range(1, still[-1] + 50))[:, 2]
    assert heights[still[0] - 30 :].min() > heights[40 : still[0] - 40].min() - 0.008


def test_a_shot_is_directed_on_a_control_rig_in_the_style_of_an_example():
    rig = control_rigs.with_ik()
    example = api.bake(rig, name="Strut", preset="strut").action
    walker = Subject("humanoid")
    walker.rig, path = rig, walker.straight(4)
    api.add_mark(path, frame=120, facing=45, wait=2)
    key(rig, "crouch", {50: 0, 70: 0.7})
    result = api.bake(rig, example=example, path=path, begin="in-stride", look_at=keyed_empty(1, {1: (3, -5, 1)}))
    assert not result.warnings
    assert max(frames.max() for frames in landings(result).values()) <= 120.3
    heights = places(walker, [30, 130, 150])
    assert heights[1, 2] < heights[0, 2] - 0.1
    assert np.abs(heights[1] - heights[2]).max() > 1e-3
    assert_planted(walker)
