"""What an animator adds: exaggeration, waiting, turns, climbing and arms that clear the body."""

from itertools import combinations

import numpy as np
import pytest

from footfall import api
from footfall.core.math.filters import Timeline
from footfall.core.pose.waiting import fidgets_of
from support import examples, measure, motion, poses, rigs, skeletons
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")


def turns(rig, bone):
    """A bone's yaw to the left and pitch downward from rest, in degrees (frames, 2)."""
    rest = np.array(rig.data.bones[bone].matrix_local)[:3, :3]
    ahead = motion.matrices(rig, [bone])[:, 0, :3, :3] @ rest.T @ motion.FORWARD
    yaw = np.unwrap(np.arctan2(ahead @ motion.LEFT, ahead @ motion.FORWARD))
    return np.degrees(np.column_stack([yaw, -np.arcsin(ahead[:, 2].clip(-1, 1))]))


def test_exaggeration_grows_the_bob_and_the_swing_on_planted_feet():
    rig, seen = rigs.humanoid(), []
    for exaggeration in (0, 0.5, 1):
        api.bake(rig, exaggeration=exaggeration)
        hips, hand = motion.heads(rig, ["hips", "hand.L"]).swapaxes(0, 1)
        seen.append((np.ptp(hips[:, 2]), np.ptp(hand[:, 1])))
        measure.assert_sound(measure.score(rig, rigs.LEGS["humanoid"], floor=0), slip=1)
    assert (np.array(seen[1:]) > 1.15 * np.array(seen[:-1])).all()


def test_the_wave_along_a_very_long_back_leaves_the_end_hips_by_their_feet():
    rig = api.add_creature(100)
    character = api.bake(rig).clip.character
    ends = [character.anatomy.legs[place].bones[0] for place in (0, -1)]
    standing = np.ptp([rig.data.bones[name].head_local.y for name in ends])
    walking = np.ptp(motion.heads(rig, ends)[..., 1], axis=1)
    assert standing - walking.mean() < 0.22 * character.leg_length


def test_exaggeration_lifts_an_animals_feet_and_a_persons_toes():
    animal, person, lifts, strikes = rigs.quadruped(), rigs.humanoid(), [], []
    for exaggeration in (0, 0.5, 1):
        api.bake(animal, exaggeration=exaggeration)
        lifts.append(np.ptp(motion.heads(animal, ["fore_paw.L"])[:, 0, 2]))
        api.bake(person, exaggeration=exaggeration)
        strikes.append(-turns(person, "foot.L")[0, 1])
    assert np.diff(lifts).min() > 0.1 * lifts[0]
    assert np.diff(strikes).min() > 4


@pytest.mark.parametrize("from_example", [False, True])
def test_a_person_on_a_mark_shifts_and_glances_unless_told_not_to(from_example):
    subject = Subject("humanoid")
    example = examples.artist_clip(subject.rig) if from_example else None
    api.add_mark(path := subject.straight(2), subject.size, frame=50, wait=6)

    def waiting(**settings):
        assert not api.bake(subject.rig, path=path, example=example, fps=30, **settings).warnings
        return motion.heads(subject.rig, ["hips"])[55:225, 0, 0], turns(subject.rig, "head")[55:225, 0]

    hips, head = waiting()
    subject.assert_planted()
    assert 0.1 < np.ptp(hips) < 0.22
    assert np.ptp(head) > 45
    assert np.abs(waiting(seed=1)[1] - head).max() > 15
    assert np.ptp(waiting(fidget=0)[0]) < 0.05


@pytest.mark.parametrize("seed", range(20))
def test_fidgets_are_smooth_never_repeat_and_begin_alike_however_long_the_wait(seed):
    def fidgets(*waits):
        standing = np.concatenate([np.arange(frames + 20) >= 20 for frames in waits])
        time = Timeline(len(standing), 30, 1, False)
        return np.array([*vars(fidgets_of(time, standing, "restless", seed, np.ones(time.frames))).values()])

    twice, longer, brief = fidgets(300, 300), fidgets(900), fidgets(47 + seed)
    assert np.abs(twice[:, :320] - twice[:, 320:]).max() > 0.3
    assert longer[:, :200] == pytest.approx(twice[:, :200])
    for each in (twice, brief):
        assert np.abs(each).max() <= 1
        assert np.abs(np.diff(each)).max() < 0.35
        assert not each[:, [20, -1]].any()


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
def test_idle_variations_differ_and_join_the_idle(kind):
    rig, played = getattr(rigs, kind)(), []
    for name in ("Idle", "IdleShift", "IdleLook", "IdleRestless"):
        (result,) = api.bake_set(rig, [name])
        played.append(poses.played(rig, np.linspace(*result.action.frame_range, 20).round().astype(int).tolist()))
        assert np.abs(played[-1][[0, -1]] - played[0][0]).max() < 1e-3
    assert min(np.abs(a - b).max() for a, b in combinations(played, 2)) > 0.15


def test_a_turn_eases_with_the_head_first_and_a_pivot_on_the_ball():
    subject = Subject("humanoid")
    clip = api.bake(subject.rig, turn_angle=180, root_motion=True, fps=30).clip
    hips, head, foot = (turns(subject.rig, bone)[:, 0] for bone in ("hips", "head", "foot.R"))
    rates = np.diff(hips)
    assert max(rates[:5].max(), rates[-5:].max()) < 0.2 * rates.max()
    assert (head > 20).argmax() <= (hips > 20).argmax() - 5
    assert (head - hips).max() > 35
    assert foot[int(clip.contacts["R"][0][1] * 30)] > 20


@pytest.mark.parametrize("from_example", [False, True])
def test_a_climber_leans_bends_the_arms_and_watches_the_ground(from_example):
    subject = Subject("humanoid")
    example = examples.artist_clip(subject.rig) if from_example else None
    hill = subject.solids([(-3, 0), (3, 0), (6, 1.3), (7, 1.3), (10, 0), (14, 0)])
    api.bake(subject.rig, path=subject.straight(11), terrain=hill, example=example)
    along = motion.heads(subject.rig, ["hips"])[:, 0] @ motion.FORWARD / subject.size
    elbow = np.diff(motion.pitches(subject.rig, ["upper_arm.L", "forearm.L", "hand.L"]))[:, 0]
    figures = np.column_stack([turns(subject.rig, "chest")[:, 1], turns(subject.rig, "head")[:, 1], elbow])
    level, up, down = (figures[np.abs(along - place) < 0.6].mean(0) for place in (1.2, 4.5, 8.5))
    assert (up - level > (8, 6, 15)).all()
    assert down[1] - level[1] > 12


@pytest.mark.parametrize("how", ["direction", "face_target"])
def test_a_sideways_run_on_a_route_turns_the_hips_and_not_the_chest(how):
    subject = Subject("humanoid")
    target = subject.path((0, -500), (0, -501))
    target.location.y = -500
    inputs = {"direction": 90} if how == "direction" else {"face_target": target}
    assert not api.bake(subject.rig, path=subject.path((0, 0), (9, 0)), gait="run", **inputs).warnings
    subject.assert_planted()
    hips, chest, root = (turns(subject.rig, bone)[:, 0] for bone in ("hips", "chest", "root"))
    middle = slice(len(hips) // 3, -len(hips) // 3)
    assert hips[middle].mean() > 35
    assert max(abs(chest[middle].mean()), np.abs(root).max(), abs(hips[0]), abs(hips[-1])) < 12


def test_a_sword_stays_out_of_a_big_head():
    head = rigs.chain("head", "neck", [(0, -0.1, 1.3), (0, -0.1, 2)], 0.42)
    arm = rigs.chain("upper_arm forearm hand", "chest", [(x, 0, 1.4) for x in (0.2, 0.45, 0.7, 0.78)], 0.035)
    sword = rigs.chain("sword", "hand.L", [(0.74, 0, 1.4), (0.74, -0.8, 1.4)], 0.015)
    leg = rigs.chain(
        "thigh shin foot", "hips", [(0.1, 0, 0.92), (0.1, -0.02, 0.5), (0.1, 0, 0.08), (0.1, -0.2, 0.04)], 0.04
    )
    torso = rigs.chain("hips chest neck", "root", [(0, 0, z) for z in (0.9, 1.1, 1.25, 1.3)], 0.12)
    rig = rigs.build("Knight", [*skeletons.ROOT, *torso, *head, *rigs.mirrored([*arm, *leg]), *sword])
    api.bake(rig, elbow_bend=35)
    skull, blade = motion.matrices(rig, ["head", "sword"]).swapaxes(0, 1)
    points = (np.linalg.inv(skull) @ blade @ np.array([(0, y, 0, 1) for y in np.linspace(0, 0.8, 9)]).T).swapaxes(1, 2)
    beside = (points[..., 1] > 0) & (points[..., 1] < 0.7)
    assert beside.any()
    assert np.hypot(points[..., 0], points[..., 2])[beside].min() > 0.4


@pytest.mark.parametrize("settings", [{}, {"gait": "run"}, {"motion": "jump"}])
def test_arms_swing_clear_of_a_big_belly(settings):
    torso = rigs.chain("hips belly chest neck head", "root", [(0, 0, z) for z in (0.9, 0.95, 1.2, 1.45, 1.5, 1.7)], 0.1)
    paunch = rigs.chain("paunch", "belly", [(0, -0.1, 0.9), (0, -0.1, 1.2)], 0.33)
    arm = rigs.chain("upper_arm forearm hand", "chest", [(x, 0, 1.4) for x in (0.18, 0.45, 0.7, 0.78)], 0.035)
    leg = rigs.chain(
        "thigh shin foot", "hips", [(0.1, 0, 0.92), (0.1, -0.02, 0.5), (0.1, 0, 0.08), (0.1, -0.2, 0.04)], 0.04
    )
    rig = rigs.build("Ogre", [*skeletons.ROOT, *torso, *paunch, *rigs.mirrored([*arm, *leg])])
    api.bake(rig, **settings)
    belly, forearm = motion.matrices(rig, ["paunch", "forearm.L"]).swapaxes(0, 1)
    along = np.array([(0, y, 0, 1) for y in np.linspace(0, 0.33, 9)]).T
    points = (np.linalg.inv(belly) @ forearm @ along).swapaxes(1, 2)
    beside = (points[..., 1] > 0.05) & (points[..., 1] < 0.25)
    assert beside.any()
    assert np.hypot(points[..., 0], points[..., 2])[beside].min() > 0.33
