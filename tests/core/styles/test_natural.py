"""The built-in style's runs, animals, carriage and turns, read off the evaluated rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.styles.natural import strokes
from footfall.scene import files
from support import measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")
LEG, ARM = ["thigh.L", "shin.L", "foot.L"], ["upper_arm.L", "forearm.L", "hand.L"]
TABLES = rigs.SHARED / "motion" / "tables"


def heading(rig, left, right):
    """Degrees to the left (frames,) that the line from one bone to another faces."""
    across = -np.diff(motion.heads(rig, [left, right]), axis=1)[:, 0]
    return np.degrees(np.arctan2(-across @ motion.FORWARD, across @ motion.LEFT))


def shapes(rig, table, segments):
    """Each segment's RMS angle from a measured cycle, without the mean, at the phase that fits best."""
    measured, phases = np.genfromtxt(TABLES / f"{table}.csv", delimiter=",", names=True), np.arange(100) / 100
    misses = []
    for name, bones in segments.items():
        poses = motion.matrices(rig, bones)
        way = poses[:, 1, :3, 3] - poses[:, 0, :3, 3] if bones[1:] else poses[:, 0, :3, 1]
        angles = np.degrees(np.unwrap(np.arctan2(way @ motion.FORWARD, -way[:, 2])))
        ours = np.interp(phases, np.linspace(0, 1, len(angles)), angles)
        theirs = np.interp(phases, measured["pct"] / 100, measured[f"{name}_deg"], period=1)
        misses.append([np.std(np.roll(ours, shift) - theirs) for shift in range(100)])
    return np.array(misses)[:, np.square(misses).sum(0).argmin()]


@pytest.mark.skipif(not TABLES.exists(), reason="needs the measured cycles")
@pytest.mark.parametrize(("table", "froude"), [("human_run_3ms", 0.99), ("human_run_5ms", 2.75)])
def test_a_person_runs_like_measured_runners(table, froude):
    rig = rigs.humanoid()
    api.bake(rig, gait="run", speed=np.sqrt(froude * 9.81 * 0.92))
    segments = {"thigh": LEG[:2], "shank": LEG[1:], "upper_arm": ARM[:2], "forearm": ARM[1:]}
    assert (shapes(rig, table, segments) <= (6, 7, 10, 15)).all()


@pytest.mark.skipif(not TABLES.exists(), reason="needs the measured cycles")
@pytest.mark.parametrize(
    ("gait", "table", "speed", "most"),
    [
        ("walk", "dog_pace_walk_{}", 1.11, 10),
        ("trot", "dog_trot_{}", 1.98, 10),
        ("gallop", "dog_gallop_fast_{}_leading", 4.34, 14),
    ],
)
def test_a_dog_moves_like_the_measured_dog(gait, table, speed, most):
    files.load(TABLES.parent / "clips" / "nc_dog_trot.bvh")
    rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    api.bake(rig, gait=gait, speed=speed, fps=60)
    for end, names, bones in (
        ("fore", "scapula humerus forearm metacarpus", ["LeftShoulder", "LeftArm", "LeftForeArm", "LeftHand"]),
        ("hind", "femur tibia metatarsus", ["LeftUpLeg", "LeftLeg", "LeftFoot"]),
    ):
        segments = {name: bones[place : place + 2] for place, name in enumerate(names.split())}
        assert shapes(rig, table.format(end), segments).max() <= most


def test_a_runners_heel_comes_up_with_speed_and_the_arms_pump_behind_the_trunk():
    rig, folds = rigs.humanoid(), []
    for speed in (2.1, 3, 5, 9):
        api.bake(rig, gait="run", speed=speed, root_motion=True, fps=60)
        folds.append(-np.diff(motion.pitches(rig, LEG)).min())
        upper, fore = motion.pitches(rig, ARM).T
        assert upper.mean() < -15
        assert 75 < (fore - upper).mean() < 115
        assert np.ptp(heading(rig, "upper_arm.L", "upper_arm.R")) > 2 * np.ptp(heading(rig, "thigh.L", "thigh.R"))
        assert not measure.score(rig, rigs.LEGS["humanoid"], floor=0).touching.any(0).all()
    assert folds == pytest.approx((88, 103, 126, 148), abs=10)


def test_a_forepaw_folds_at_the_wrist_and_draws_back_before_it_lands():
    rig = rigs.quadruped()
    api.bake(rig, gait="trot", fps=120)
    forearm, cannon = motion.pitches(rig, ["radius.L", "cannon.L", "fore_paw.L"]).T
    assert 60 < np.ptp(forearm - cannon) < 120
    ahead = np.diff(motion.heads(rig, ["scapula.L", "fore_paw.L"]), axis=1)[:, 0] @ motion.FORWARD
    assert ahead.max() - ahead[len(ahead) // 2] > 0.05 * 0.54  # it lands half way through the cycle


@pytest.mark.parametrize(
    ("name", "fore", "hind"),
    [
        ("q_wolf.glb", "FORE_PAW", "HIND_PAW"),
        ("fox.glb", "FORE_PAW", "HIND_PAW"),
        ("m2m_horse.glb", "FORE_HOOF", "HIND_HOOF"),
    ],
)
def test_paws_and_hooves_are_told_apart(name, fore, hind):
    character = api.bake(rigs.load_shared(name)).clip.character
    assert [strokes.strokes_of(character, leg) for leg in character.legs[::2]] == [
        vars(strokes)[fore],
        vars(strokes)[hind],
    ]


def test_the_head_is_lowest_as_a_foreleg_bears_most():
    rig = rigs.quadruped()
    down, up = api.bake(rig, fps=60).clip.contacts["L1"][0]
    neck = motion.pitches(rig, ["neck", "head"])[:-1, 0]
    assert np.ptp(neck) > 4
    assert neck[round(30 * (down + up))] < neck.mean() - 0.25 * np.ptp(neck)


def test_a_trotting_back_bends_into_a_turn_with_the_head_leading_and_the_body_banked():
    rig = rigs.quadruped()
    for rate in (120, -120):
        assert not api.bake(rig, gait="trot", turn_rate=rate).warnings
        hips, shoulders = heading(rig, "femur.L", "femur.R"), heading(rig, "scapula.L", "scapula.R")
        head, back = motion.matrices(rig, ["head", "ribs"])[..., :3, :3].swapaxes(0, 1)
        gaze = np.degrees(np.arctan2(head[..., 1] @ motion.LEFT, head[..., 1] @ motion.FORWARD))
        assert np.sign(rate) * (shoulders - hips).mean() > 10
        assert np.sign(rate) * (gaze - shoulders).mean() > 8
        assert np.sign(rate) * (back[..., 2] @ motion.LEFT).mean() > 0.1


@pytest.mark.parametrize("direction", [90, -90])
def test_a_sideways_run_turns_the_hips_and_not_the_chest(direction):
    rig = rigs.humanoid()
    clip = api.bake(rig, gait="run", direction=direction, root_motion=True).clip
    assert np.sign(direction) * heading(rig, "thigh.L", "thigh.R").mean() > 35
    assert abs(heading(rig, "upper_arm.L", "upper_arm.R").mean()) < 10
    assert clip.direction == pytest.approx(direction)
    assert motion.matrices(rig, ["root"])[0, 0] == pytest.approx(
        np.array(rig.data.bones["root"].matrix_local), abs=1e-4
    )
    score = measure.score(rig, rigs.LEGS["humanoid"], floor=0)
    measure.assert_sound(score, slip=1)


def test_a_start_leans_in_and_a_stop_leans_back():
    rig, leans = rigs.humanoid(), {}
    for name in ("cycle", "start", "stop"):
        api.bake(rig, motion=name, speed=1.6)
        leans[name] = 180 - motion.pitches(rig, ["hips", "neck"])[:, 0] % 360
    assert leans["start"].max() > leans["cycle"].max() + 2
    assert leans["stop"].min() < leans["stop"][-1] - 2


def test_weight_drops_onto_each_step_with_the_arms_held_wide():
    rig, seen = rigs.humanoid(), []
    for weight in (0, 1):
        api.bake(rig, weight=weight, speed=1.1, stride=1.2)
        hips, hand = motion.heads(rig, ["hips", "hand.L"]).swapaxes(0, 1)
        seen.append((np.ptp(hips[:, 2]), np.ptp(hips[:, 0]), hand[:, 0].mean()))
    assert (np.array(seen[1]) > 1.25 * np.array(seen[0])).all()


@pytest.mark.parametrize("style", ["natural", "cartoon"])
@pytest.mark.parametrize(
    ("kind", "setting", "bones"),
    [
        ("quadruped", "head_height", ["neck", "head"]),
        ("quadruped", "tail_height", ["tail4", "tail1"]),
        ("humanoid", "chest_height", ["chest", "neck"]),
        ("humanoid", "elbow_bend", ["forearm.L", "hand.L"]),
    ],
)
def test_carriage_settings_turn_their_part_by_about_their_angle(kind, setting, bones, style):
    rig, angles = getattr(rigs, kind)(), []
    for degrees in (0, 20):
        api.bake(rig, style=style, **{setting: degrees})
        angles.append(np.unwrap(motion.pitches(rig, bones)[:, 0], period=360).mean())
    assert (angles[1] - angles[0] + 180) % 360 - 180 == pytest.approx(-17 if setting == "tail_height" else 17, abs=5)


def test_toe_out_turns_planted_feet():
    rig = rigs.humanoid()
    api.bake(rig, toe_out=20, root_motion=True)
    foot = np.diff(motion.heads(rig, ["foot.L", "toe.L"]), axis=1)[5, 0]
    assert np.degrees(np.arctan2(foot @ motion.LEFT, foot @ motion.FORWARD)) == pytest.approx(20, abs=1)
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["humanoid"], floor=0))


@pytest.mark.parametrize(
    ("kind", "layer", "bone"),
    [("quadruped", "tail", "tail4"), ("quadruped", "head", "head"), ("humanoid", "arms", "hand.L")],
)
def test_a_layers_strength_changes_its_motion_and_not_its_posture(kind, layer, bone):
    rig, places = getattr(rigs, kind)(), []
    for strength in (1, 0.2):
        api.bake(rig, energy=-0.6, **{layer: strength})
        places.append(motion.heads(rig, [bone])[:-1, 0])
    assert places[1].mean(0) == pytest.approx(places[0].mean(0), abs=0.02)
    assert np.abs((places[1] - places[1].mean(0)) - (places[0] - places[0].mean(0))).max() > 0.005
    if layer != "head":  # that one also steadies the head, so a weaker one lets it ride on the body
        assert np.linalg.norm(places[1].std(0)) < 0.9 * np.linalg.norm(places[0].std(0))


def test_an_action_gives_the_posture_and_stays_as_it_is():
    rig = rigs.humanoid()
    for name, turn in (
        ("upper_arm.L", (0.8, -0.6, 0, 0)),
        ("forearm.L", (0.7, 0, 0, -0.7)),
        ("thigh.L", (0.9, 0.4, 0, 0)),
    ):
        rig.pose.bones[name].rotation_quaternion = turn
        rig.pose.bones[name].keyframe_insert("rotation_quaternion", frame=1)
    guard = rig.animation_data.action
    guard.name = "Guard"
    held = motion.heads(rig, ["hand.L"])[0, 0]
    api.bake(rig, posture="guard", root_motion=False, name="Walk")
    assert motion.heads(rig, ["hand.L"]).mean(0)[0] == pytest.approx(held, abs=0.12)
    assert motion.pitches(rig, LEG)[:, 0].mean() == pytest.approx(
        motion.pitches(rig, ["thigh.R", "shin.R"]).mean(), abs=2
    )
    with pytest.raises(FootfallError, match="Guard"):
        api.bake(rig, posture="Slouch")
