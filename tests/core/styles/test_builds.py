"""Each build of body steps in its own way: hoofed, heavy on two folded legs, low on long heels, and on six boots."""

import numpy as np
import pytest

from footfall import api
from support import measure, motion, rigs, skeletons

pytestmark = pytest.mark.usefixtures("scene")


def walked(bones, *legs):
    """Bake the default walk, check its contact, and return the rig. Each of `legs` names a pair's bones."""
    rig = rigs.build("Rig", [*skeletons.ROOT, *bones])
    assert not api.bake(rig).warnings
    chains = [[f"{name}.{side}" for name in leg.split()] for leg in legs for side in "LR"]
    measure.assert_sound(measure.score(rig, chains, floor=0))
    return rig


def on_legs(spine, girth, legs):
    trunk = rigs.chain("hips ribs chest neck", "root", spine, girth)
    return [*trunk, *rigs.mirrored([bone for leg in legs for bone in leg])]


def beast(back, girth, *legs):
    return on_legs([(0, y, back) for y in (0.45, 0.15, -0.15, -0.45, -0.6)], girth, legs)


def sloping(rump, chest, half, *legs):
    points = [(0, half * y, rump + (chest - rump) * (1 - y) / 2) for y in (1, 0.33, -0.33, -1)]
    return on_legs([*points, (0, -half - 0.2, chest + 0.05)], 0.1, legs)


def test_a_foreleg_with_one_low_joint_folds_forward_and_stands_straight_under_a_level_chest():
    collar = rigs.chain("shoulder", "chest", [(0.02, -0.4, 0.8), (0.11, -0.4, 0.79)], 0.03)
    fore = [(0.12, -0.4, 0.76), (0.12, -0.42, 0.41), (0.12, -0.4, 0.08), (0.12, -0.48, 0.02)]
    hind = [(0.12, 0.4, 0.86), (0.12, 0.27, 0.62), (0.12, 0.47, 0.36), (0.12, 0.43, 0.08), (0.12, 0.35, 0.02)]
    names = "arm cannon hoof", "thigh shin hock heel"
    legs = rigs.chain(names[0], "shoulder", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)
    rig = walked(beast(0.84, 0.18, collar, *legs), *names)
    bend = -np.diff(motion.pitches(rig, ["arm.L", "cannon.L", "hoof.L"]))[:, 0]
    assert bend.min() > 0
    assert np.percentile(bend, 30) < 25 < 50 < bend.max()
    assert motion.heads(rig, ["neck"])[:, 0, 2].min() > 0.84 - 0.07


def test_a_long_heel_stays_out_of_a_low_rump():
    fore = [(0.16, -0.35, 0.5), (0.16, -0.27, 0.27), (0.16, -0.37, 0.04), (0.16, -0.47, 0.02)]
    hind = [(0.18, 0.35, 0.52), (0.18, 0.62, 0.38), (0.18, 0.66, 0.04), (0.18, 0.36, 0.02)]
    names = "arm forearm paw", "thigh shin sole"
    rig = walked(
        beast(0.48, 0.28, rigs.chain(names[0], "chest", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)), *names
    )
    hip, hock, heel = motion.heads(rig, ["thigh.L", "shin.L", "sole.L"])[..., 2].T
    assert heel.max() < 0.16
    assert (hock < hip).all()


def test_a_heavy_biped_on_folded_legs_steps_low_and_drops_onto_each_foot():
    trunk = rigs.chain(
        "hips chest head", "root", [(0, 0.1, 0.66), (0, -0.15, 0.75), (0, -0.4, 0.95), (0, -0.65, 1)], 0.16
    )
    leg = [(0.2, 0.05, 0.62), (0.2, -0.17, 0.44), (0.2, 0.1, 0.28), (0.2, -0.02, 0.05), (0.2, -0.24, 0.03)]
    rig = walked(
        [*trunk, *rigs.mirrored(rigs.chain("thigh shin hock foot", "hips", leg, 0.04))], "thigh shin hock foot"
    )
    hip, knee, ankle = motion.heads(rig, ["thigh.L", "shin.L", "foot.L"])[..., 2].T
    assert (hip - knee).min() > 0.08
    assert ankle.max() < 0.25
    assert np.ptp(motion.heads(rig, ["hips"])[:, 0, 2]) > 0.05


def test_laid_out_legs_that_end_in_boots_stand_on_them():
    rows = {"a": -0.2, "b": 0.0, "c": 0.2}
    legs = [
        rigs.chain(f"{name}0 {name}1", "shell", [(0.1, y, 0.3), (0.4, y, 0.305), (0.7, y, 0.3)], [0.03, 0.03, 0.09])
        for name, y in rows.items()
    ]
    shell = rigs.chain("shell head", "root", [(0, 0.3, 0.36), (0, -0.3, 0.36), (0, -0.5, 0.38)], 0.1)
    rig = rigs.build("Beetle", [*skeletons.ROOT, *shell, *rigs.mirrored([bone for leg in legs for bone in leg])])
    assert not api.bake(rig).warnings
    along = motion.matrices(rig, [f"{name}1.L" for name in rows])[..., 2, 1]
    assert np.median(along, 0).max() < -0.85


def test_arms_reach_ahead_to_balance_a_landing_and_then_settle():
    rig = rigs.humanoid()
    (flight,) = api.bake(rig, motion="jump", fps=30).clip.plan.flights
    hand, shoulder, hips = motion.heads(rig, ["hand.L", "upper_arm.L", "hips"]).swapaxes(0, 1)
    landed = round(flight.land * 30)
    lowest = landed + hips[landed:, 2].argmin()
    ahead, above = (hand - shoulder) @ motion.FORWARD, (hand - shoulder)[:, 2]
    assert ahead[lowest] > 0.2
    assert above[landed] > above[lowest] + 0.1
    assert ahead[lowest:].min() < ahead[-1] == pytest.approx(ahead[0], abs=0.02)


def figure(girth, *hand):
    trunk = rigs.chain("hips chest neck head", "root", [(0, 0, z) for z in (0.9, 1.1, 1.45, 1.5, 1.7)], 0.1)
    trunk[0] = rigs.chain("hips", "root", [(0, 0, 0.9), (0, 0, 1.1)], girth)[0]
    arm = rigs.chain("upper_arm forearm hand", "chest", [(x, 0, 1.4) for x in (0.18, 0.45, 0.7, 0.78)], 0.035)
    leg = [(0.1, 0, 0.92), (0.1, -0.02, 0.5), (0.1, 0, 0.08), (0.1, -0.2, 0.04)]
    limbs = [*arm, *hand, *rigs.chain("thigh shin foot", "hips", leg, 0.04)]
    return walked([*trunk, *rigs.mirrored(limbs)], "thigh shin foot")


@pytest.mark.parametrize("girth", [0.36, 0.7])
def test_forearms_hang_from_elbows_that_a_round_body_holds_out(girth):
    upper, fore = np.degrees(np.arcsin(motion.matrices(figure(girth), ["upper_arm.L", "forearm.L"])[..., 0, 1])).T
    assert 25 < upper.mean() < 72
    assert fore.mean() < upper.mean() - 15


def test_long_fingers_are_no_prop():
    fingers = [
        rigs.chain(f"{name}1 {name}2", "hand", [(x, y, 1.4) for x in (0.78, 1.0, 1.25)], 0.01)
        for name, y in (("a", -0.04), ("b", 0), ("c", 0.04))
    ]
    rig = figure(0.12, *(bone for finger in fingers for bone in finger))
    assert motion.matrices(rig, ["forearm.L"])[:, 0, 2, 1].min() < -0.95


def test_a_deep_body_takes_shorter_steps_than_a_slim_one_on_the_same_legs():
    fore = [(0.14, -0.5, 0.8), (0.14, -0.45, 0.45), (0.14, -0.5, 0.08), (0.14, -0.58, 0.02)]
    hind = [(0.14, 0.5, 0.8), (0.14, 0.43, 0.45), (0.14, 0.5, 0.08), (0.14, 0.42, 0.02)]
    names = "arm forearm paw", "thigh shin heel"
    legs = rigs.chain(names[0], "chest", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)
    slim, deep = (
        np.ptp(motion.heads(walked(beast(0.8, girth, *legs), *names), ["paw.L"]) @ motion.FORWARD)
        for girth in (0.15, 0.48)
    )
    assert 0.6 * slim < deep < 0.85 * slim


def test_a_spider_on_stilts_hangs_its_body_and_reaches_high_with_its_first_legs():
    legs = [
        rigs.chain(f"{n}0 {n}1", "shell", [(0.1, y, 0.5), (0.55, 2.2 * y, 0.6), (0.75, 2.8 * y, 0.0)], 0.015)
        for n, y in zip("abcd", (-0.15, -0.05, 0.05, 0.15), strict=True)
    ]
    shell = rigs.chain("shell head", "root", [(0, 0.3, 0.5), (0, -0.25, 0.5), (0, -0.4, 0.5)], 0.1)
    rig = rigs.build("Spider", [*skeletons.ROOT, *shell, *rigs.mirrored([bone for leg in legs for bone in leg])])
    assert not api.bake(rig).warnings
    assert motion.heads(rig, ["shell"])[:, 0, 2].mean() < 0.43
    first, last = (motion.matrices(rig, ["a1.L", "d1.L"]) @ (0, rig.data.bones["a1.L"].length, 0, 1)).swapaxes(0, 1)
    assert np.ptp(first[:, 2]) > 1.4 * np.ptp(last[:, 2])
    assert first[:, 1].mean() < -0.5 < 0.5 < last[:, 1].mean()


def carried(rig, fore, hind):
    """Return the mean heights of the shoulders and of the hips."""
    return motion.heads(rig, [f"{fore}.L", f"{hind}.L"])[..., 2].mean(0)


def test_short_forelegs_with_wrists_behind_their_shoulders_keep_the_chest_up():
    blade = rigs.chain("blade", "chest", [(0.17, -0.41, 1.02), (0.17, -0.5, 0.64)], 0.04)
    fore = [(0.17, -0.5, 0.64), (0.17, -0.33, 0.4), (0.17, -0.28, 0.17), (0.17, -0.5, 0.03)]
    hind = [(0.17, 0.7, 1.03), (0.17, 0.6, 0.5), (0.17, 0.85, 0.24), (0.17, 0.79, 0.04), (0.17, 0.6, 0.03)]
    names = "arm forearm paw", "thigh shin foot toe"
    legs = rigs.chain(names[0], "blade", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)
    chest, rump = carried(walked(sloping(1.05, 1.0, 0.6, blade, *legs), *names), "arm", "thigh")
    assert chest > 0.64 - 0.025
    assert rump > 1.03 - 0.05


def test_a_rump_on_stilts_comes_down_and_the_feet_move_apart():
    fore = [(0.12, -0.3, 0.64), (0.12, -0.14, 0.4), (0.12, -0.22, 0.06), (0.12, -0.34, 0.03)]
    hind = [(0.12, 0.27, 1.14), (0.12, 0.12, 0.75), (0.12, 0.4, 0.38), (0.12, 0.36, 0.06), (0.12, 0.22, 0.03)]
    names = "arm forearm paw", "thigh shin hock foot"
    legs = rigs.chain(names[0], "chest", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)
    rig = walked(sloping(1.16, 0.7, 0.3, *legs), *names)
    chest, rump = carried(rig, "arm", "thigh")
    assert rump - chest < 0.3
    assert np.diff(motion.heads(rig, ["foot.L", "paw.L"]) @ motion.FORWARD).mean() > 0.58 + 0.12


def test_a_propped_chest_comes_down_to_walk_and_the_hind_feet_keep_behind():
    fore = [(0.15, -0.35, 0.93), (0.15, -0.3, 0.61), (0.15, -0.34, 0.28), (0.15, -0.38, 0.04), (0.15, -0.52, 0.03)]
    hind = [(0.15, 0.42, 0.77), (0.15, 0.3, 0.46), (0.15, 0.52, 0.24), (0.15, 0.44, 0.04), (0.15, 0.3, 0.03)]
    names = "arm forearm wrist paw", "thigh shin hock foot"
    legs = rigs.chain(names[0], "chest", fore, 0.03), rigs.chain(names[1], "hips", hind, 0.03)
    rig = walked(sloping(0.8, 0.95, 0.4, *legs), *names)
    chest, rump = carried(rig, "arm", "thigh")
    assert chest - rump < 0.08
    assert np.diff(motion.heads(rig, ["foot.L", "thigh.L"]) @ motion.FORWARD).mean() > 0.08


def test_a_hen_with_no_wing_bones_rocks_and_thrusts_its_head_at_each_step():
    points = [(0, 0.1, 0.5), (0, -0.1, 0.6), (0, -0.3, 0.75), (0, -0.4, 1.0), (0, -0.55, 1.05)]
    leg = [(0.1, 0.03, 0.35), (0.1, 0, 0.04), (0.1, -0.14, 0.02)]
    trunk = rigs.chain("hips chest neck head", "root", points, [0.2, 0.2, 0.06, 0.06, 0.03])
    rig = walked([*trunk, *rigs.mirrored(rigs.chain("shank foot", "hips", leg, 0.02))], "shank foot")
    thrust = np.diff(motion.heads(rig, ["hips", "head"]) @ motion.FORWARD)[:-1, 0]
    assert np.ptp(thrust) > 0.15
    assert np.abs(np.fft.rfft(thrust))[1:].argmax() + 1 == 2


def test_arms_with_no_elbows_swing_as_far_ahead_as_behind():
    trunk = rigs.chain("chest head", "root", [(0, 0, z) for z in (0.5, 1.2, 1.7)], 0.2)
    arm = rigs.chain("arm", "chest", [(0.33, 0, 1.1), (0.35, 0, 0.55)], 0.08)
    leg = rigs.chain("leg", "chest", [(0.12, 0, 0.52), (0.12, 0, 0.0)], 0.08)
    rig = rigs.build("Block", [*skeletons.ROOT, *trunk, *rigs.mirrored([*arm, *leg])])
    api.bake(rig)
    ahead = motion.matrices(rig, ["arm.L"])[:, 0, :3, 1] @ motion.FORWARD
    assert ahead.max() > max(0.3, -0.75 * ahead.min())


def test_a_persons_toes_hang_as_the_foot_passes_the_other():
    rig = figure(0.12)
    left, right = (motion.heads(rig, ["foot.L", "foot.R"])).swapaxes(0, 1)
    passing = np.where(left[:, 2] > right[:, 2], np.abs((left - right) @ motion.FORWARD), np.inf).argmin()
    toes, flat = np.degrees(np.arcsin(-motion.matrices(rig, ["foot.L", "foot.R"])[passing, :, 2, 1]))
    assert toes - flat > 12
