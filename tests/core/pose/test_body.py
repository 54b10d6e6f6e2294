"""How the legs bend and the rest of the body moves, read off the evaluated rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from support import measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")
LEFT_LEG = rigs.LEGS["humanoid"][0]


def knee_bend(rig, leg=LEFT_LEG):
    return -np.diff(motion.pitches(rig, leg[:3]))[:, 0]


@pytest.mark.parametrize("solver", ["fabrik", "two-bone", "ccd"])
@pytest.mark.parametrize("kind", rigs.LEGS)
def test_every_solver_walks(kind, solver):
    rig = getattr(rigs, kind)()
    api.bake(rig, solver=solver, root_motion=True)
    measure.assert_good_walk(measure.score(rig, rigs.LEGS[kind], floor=0))


@pytest.mark.parametrize("settings", [{}, {"gait": "run"}, {"direction": 180}, {"stride": 9}])
def test_a_dead_straight_leg_never_bends_backward(settings):
    rig = rigs.humanoid()
    api.bake(rig, **settings)
    assert knee_bend(rig).min() > 0


@pytest.mark.parametrize("kind", rigs.LEGS)
def test_knees_do_not_pop_as_the_frame_rate_doubles(kind):
    motion.assert_no_pops(getattr(rigs, kind)(), rigs.LEGS[kind], rates=(30, 60, 120))


def test_a_heel_that_lands_does_not_jolt_the_knee():
    motion.assert_no_pops(api.add_creature(2), [["thigh.R", "shin.R", "foot.R"]], (60, 120, 240), cycle_time=1.2)


def test_a_knee_stays_inside_its_own_ik_limit():
    rig = rigs.humanoid()
    api.bake(rig)
    assert knee_bend(rig).max() > 55
    for side in "LR":
        shin = rig.pose.bones[f"shin.{side}"]
        shin.use_ik_limit_x, shin.ik_min_x, shin.ik_max_x = True, np.radians(-45), np.radians(45)
    result = api.bake(rig, root_motion=True)
    assert knee_bend(rig).max() < 46
    score = measure.score(rig, rigs.LEGS["humanoid"], floor=0)
    measure.assert_sound(score, slip=1)
    assert not result.warnings


def test_hips_are_highest_in_mid_stance_walking_and_lowest_running():
    rig = rigs.humanoid()
    for gait, sign in (("walk", 1), ("run", -1)):
        clip = api.bake(rig, gait=gait).clip
        height = motion.heads(rig, ["hips"])[:-1, 0, 2]
        middle = round(np.mean(clip.contacts["L"][0]) * 30)
        assert sign * (height[middle] - height.mean()) > 0.7 * np.ptp(height) / 2 > 0.005


def test_a_body_in_flight_falls_with_gravity():
    rig = rigs.humanoid()
    clip = api.bake(rig, gait="hop", fps=60).clip
    height = motion.heads(rig, ["thigh.L"])[:, 0, 2]
    flying = np.flatnonzero((clip.states >= 3).all(1))
    assert np.diff(height[flying], 2).mean() * 60**2 == pytest.approx(-9.81, rel=0.1)


def test_a_biped_rolls_from_heel_to_toe_with_its_feet_under_it():
    rig = rigs.humanoid()
    lift = round(api.bake(rig).clip.contacts["L"][0][1] * 30)
    foot = motion.pitches(rig, ["foot.L", "toe.L"])[:, 0]
    flat = foot[lift // 3]
    assert foot[0] > flat + 8
    assert foot[lift] < flat - 25
    assert np.abs(motion.heads(rig, ["foot.L"])[..., 0]).max() < 0.1  # 0.19 at rest


def test_arms_come_down_and_swing_against_the_legs_whatever_their_roll():
    rig = rigs.humanoid()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for number, bone in enumerate(rig.data.edit_bones):
        bone.roll += 0.9 * number
    bpy.ops.object.mode_set(mode="OBJECT")
    api.bake(rig)
    shoulder, hand, foot = motion.heads(rig, ["upper_arm.L", "hand.L", "foot.L"]).swapaxes(0, 1)
    assert (shoulder - hand)[:, 2].min() > 0.4
    assert hand[:, 0].min() > 0.17
    assert np.ptp(hand @ motion.FORWARD) > 0.2
    assert np.corrcoef(hand @ motion.FORWARD, foot @ motion.FORWARD)[0, 1] < -0.85


def test_the_chest_turns_against_the_pelvis():
    rig = rigs.humanoid()
    api.bake(rig)
    points = motion.heads(rig, ["thigh.L", "thigh.R", "upper_arm.L", "upper_arm.R"]) @ motion.FORWARD
    assert np.corrcoef(points[:, 0] - points[:, 1], points[:, 2] - points[:, 3])[0, 1] < -0.9


def test_the_head_nods_twice_and_the_tail_sways_once_with_lag():
    rig = rigs.quadruped()
    api.bake(rig)
    head, base, tip = motion.matrices(rig, ["head", "tail1", "tail4"])[..., :3, 1].swapaxes(0, 1)
    assert motion.beats(head[:, 2]) == 2
    assert motion.beats(tip[:, 0]) == 1
    lag = np.angle(np.fft.rfft(base[:-1, 0])[1] / np.fft.rfft(tip[:-1, 0])[1])
    assert 0.3 < lag < 2.8


def test_a_gallop_flexes_the_back_and_a_walk_swings_the_shoulder_blades():
    rig, flex = rigs.quadruped(), {}
    for gait in ("gallop", "walk"):
        api.bake(rig, gait=gait)
        back = motion.pitches(rig, ["hips", "loin", "withers", "neck"])
        flex[gait] = np.ptp(back[:, 0] - back[:, 2])
    assert flex["gallop"] > flex["walk"] + 15
    assert np.ptp(motion.pitches(rig, ["scapula.L", "humerus.L"])) > 15


@pytest.mark.parametrize(
    ("kind", "layer", "bone"),
    [
        ("humanoid", "arms", "upper_arm.L"),
        ("humanoid", "spine", "chest"),
        ("humanoid", "head", "head"),
        ("quadruped", "tail", "tail2"),
        ("quadruped", "spine", "ribs"),
        ("quadruped", "shoulder_blades", "scapula.L"),
    ],
)
def test_a_layer_that_is_off_leaves_its_bones_to_the_animator(kind, layer, bone):
    rig = getattr(rigs, kind)()
    for strength in (1, 0):
        api.bake(rig, **{layer: strength})
        rig.pose.bones[bone].rotation_quaternion = (0.6, 0.8, 0, 0)
        bpy.context.scene.frame_set(3 + strength)
        assert (abs(rig.pose.bones[bone].rotation_quaternion.x - 0.8) < 1e-6) == (strength == 0)


@pytest.mark.parametrize("wave", ["sine", "triangle"])
def test_an_oscillator_swings_any_bone(wave):
    rig = rigs.humanoid()
    swing = {"bone": "hand.L", "axis": "x", "amplitude": 20, "beats": 3, "wave": wave}
    api.bake(rig, arms=0, cycle_time=1.2, oscillators=[swing])
    forearm, hand = motion.matrices(rig, ["forearm.L", "hand.L"])[..., :3, :3].swapaxes(0, 1)
    turned = forearm.swapaxes(1, 2) @ hand
    angle = np.degrees(np.arctan2(turned[:, 2, 1], turned[:, 1, 1]))
    assert motion.beats(angle) == 3
    assert np.ptp(angle) == pytest.approx(40, abs=0.1)
    assert (np.ptp(np.abs(np.diff(angle))) < 0.1) == (wave == "triangle")


def test_an_oscillator_on_the_trunk_leaves_the_feet_planted():
    rig = rigs.quadruped()
    api.bake(rig, root_motion=True, oscillators=[{"bone": "loin", "axis": "yaw", "amplitude": 4, "chain": 2}])
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["quadruped"], floor=0))


def test_an_oscillator_on_a_missing_bone_is_refused():
    with pytest.raises(SettingError, match="antenna"):
        api.bake(rigs.humanoid(), oscillators=[{"bone": "antenna"}])


def test_character_sliders_do_what_they_say():
    rig = rigs.humanoid()

    def walk(**settings):
        clip = api.bake(rig, root_motion=True, **settings).clip
        score = measure.score(rig, rigs.LEGS["humanoid"], floor=0)
        measure.assert_sound(score, slip=1)
        assert score.seam <= 0.01
        return clip, score, motion.heads(rig, ["hips", "head", "foot.L"]).mean(0)

    clip, score, (hips, head, foot) = walk()
    assert walk(weight=1)[0].seconds > clip.seconds
    assert walk(energy=1)[1].lift > score.lift
    assert walk(crouch=1)[2][0, 2] < hips[2] - 0.1
    assert np.diff(walk(lean=20)[2][:2], axis=0)[0] @ motion.FORWARD > (head - hips) @ motion.FORWARD + 0.1
    assert walk(stance_width=2)[2][2, 0] > 1.8 * foot[0]
    assert np.diff(walk(limp=1)[1].down)[0] > 0.1
    first, again, other = (walk(irregularity=1, seed=seed)[2] for seed in (1, 1, 2))
    assert first == pytest.approx(again)
    assert first != pytest.approx(other, abs=1e-3)


def test_a_person_walks_like_measured_people():
    rig = rigs.load_shared("mannequiny.glb")
    hip = (rig.matrix_world @ rig.data.bones["thigh.l"].head_local).z
    api.bake(rig, speed=0.43 * np.sqrt(9.81 * hip), root_motion=True, fps=60)
    people = np.genfromtxt(rigs.SHARED / "reference" / "human_walk.csv", delimiter=",", names=True)
    legs = rigs.shared_legs("mannequiny.glb")
    score, (thigh, shin) = measure.score(rig, legs), motion.pitches(rig, legs[0][:3])[:-1].T
    since_touchdown = 100 * (np.arange(len(thigh)) / len(thigh) - motion.touchdowns(score.touching)[0])
    for joint, ours, most in (("thigh", thigh, 5), ("knee", thigh - shin, 6)):
        errors = np.interp(people["percent"], since_touchdown, ours, period=100) - people[joint]
        assert np.sqrt(np.mean(errors**2)) <= most, joint
    assert score.slide <= 1.5


def test_slow_walks_bend_the_knee_less_than_fast_ones():
    rig, peaks = rigs.humanoid(), []
    for speed in (0.5, 1.3, 1.9):
        api.bake(rig, speed=speed)
        bend = knee_bend(rig)
        peaks.append((bend[: len(bend) // 4].max(), bend.max()))
    assert (np.diff(peaks, axis=0) > 0).all()


def test_the_tail_slider_scales_the_sway_and_leaves_the_carriage():
    rig, tips = rigs.quadruped(), []
    for strength in (1, 0.3):
        api.bake(rig, tail=strength)
        tips.append(motion.heads(rig, ["tail4"])[:-1, 0] - motion.heads(rig, ["tail1"])[:-1, 0])
    assert np.ptp(tips[1][:, 0]) < 0.6 * np.ptp(tips[0][:, 0])  # what is left is mostly the sway of the hips
    assert tips[1][:, 2].mean() == pytest.approx(tips[0][:, 2].mean(), abs=0.03 * float(np.linalg.norm(tips[0][0])))
