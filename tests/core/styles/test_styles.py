"""The piston, toy and cartoon styles."""

import numpy as np
import pytest

from footfall import api
from support import measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize("gait", ["walk", "run"])
@pytest.mark.parametrize("style", ["piston", "toy", "cartoon"])
@pytest.mark.parametrize("kind", rigs.LEGS)
def test_every_style_keeps_its_feet_planted(kind, style, gait):
    rig = getattr(rigs, kind)()
    api.bake(rig, style=style, gait=gait, root_motion=True)
    score = measure.score(rig, rigs.LEGS[kind], floor=0)
    measure.assert_sound(score, slip=1)
    assert score.tear <= 0.5
    assert score.seam <= 0.01


def test_a_piston_knee_only_pumps_while_its_foot_orbits_an_ellipse():
    rig = api.add_creature(4, build="piston")
    leg = api.detect(rig).legs[0].bones
    size = api.bake(rig).clip.character.leg_length
    api.bake(rig, style="piston", ellipse_width=0.4 * size, ellipse_height=0.15 * size, fps=60)
    poses = motion.matrices(rig, leg)
    hip, knee = poses[:, 0, :3, 3], poses[:, -1, :3, 3]
    foot = knee + poses[:, -1, :3, 1] * rig.data.bones[leg[-1]].length
    assert np.ptp((knee - hip)[:, :2], axis=0).max() < 0.002 * size
    assert np.ptp(knee[:, 2]) > 0.1 * size
    assert np.ptp(foot @ motion.FORWARD) == pytest.approx(0.4 * size, rel=0.06)
    assert np.ptp(foot[:, 2]) == pytest.approx(0.15 * size, rel=0.06)


@pytest.mark.parametrize("wave", ["triangle", "sine"])
def test_a_toy_swings_stiff_legs_against_its_arms(wave):
    rig = rigs.humanoid()
    api.bake(rig, style="toy", toy_wave=wave)
    thigh, shin = motion.pitches(rig, ["thigh.L", "shin.L", "foot.L"]).T
    leg, arm = (thigh + shin) / 2, motion.pitches(rig, ["upper_arm.L", "hand.L"])[:, 0]
    assert np.ptp(thigh - shin) < 1
    assert (leg.min(), leg.max()) == pytest.approx((-11.25, 11.25), abs=0.3)
    assert arm == pytest.approx(-leg, abs=1)
    assert (np.ptp(np.abs(np.diff(leg))) < 0.3 * np.abs(np.diff(leg)).mean()) == (wave == "triangle")


@pytest.mark.parametrize(("brisk", "seconds"), [(0.75, 0.675), (1.75, 0.45)])
def test_a_cartoon_cycle_follows_its_formulas(brisk, seconds):
    rig = rigs.humanoid()
    height, leg = 1.75, 0.92
    clip = api.bake(rig, style="cartoon", speed=brisk * height, fps=120).clip
    assert clip.seconds == pytest.approx(seconds, abs=0.01)
    swing = np.degrees(np.arcsin(min(brisk * height * seconds / (4 * leg), 0.6)))
    assert motion.pitches(rig, ["thigh.L", "foot.L"])[0, 0] == pytest.approx(swing, abs=2.5)


def test_a_cartoon_quadruped_moves_in_diagonal_pairs():
    rig = rigs.quadruped()
    api.bake(rig, style="cartoon", root_motion=True)
    lands = motion.touchdowns(measure.score(rig, rigs.LEGS["quadruped"], floor=0).touching)
    assert lands == pytest.approx((0.5, 0, 0, 0.5), abs=0.06)


def test_a_cartoon_knee_gives_in_stance_and_bends_in_swing():
    rig = rigs.humanoid()
    api.bake(rig, style="cartoon", fps=60)
    bend = -np.diff(motion.pitches(rig, ["thigh.L", "shin.L", "foot.L"]))[:-1, 0]
    stance, swing = np.array_split(bend, 2)
    assert stance.max() == pytest.approx(6, abs=2)
    assert swing.max() == pytest.approx(30, abs=5)
