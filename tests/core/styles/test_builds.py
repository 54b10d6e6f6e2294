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


def beast(back, girth, *legs):
    trunk = rigs.chain("hips ribs chest neck", "root", [(0, y, back) for y in (0.45, 0.15, -0.15, -0.45, -0.6)], girth)
    return [*trunk, *rigs.mirrored([bone for leg in legs for bone in leg])]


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
