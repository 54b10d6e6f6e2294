"""Tails, ears, hair, capes and skirts follow through, read off the evaluated rig."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from footfall.core.math.filters import Timeline
from footfall.core.rig.loose_chains import loose_chains
from support import measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")
PANELS = 8


def _panel(name, number):
    x, y = np.cos(2 * np.pi * number / PANELS), np.sin(2 * np.pi * number / PANELS)
    joints = [(out * x, 0.75 * out * y, z) for out, z in ((0.17, 0.97), (0.22, 0.82), (0.26, 0.67), (0.29, 0.52))]
    return rigs.chain(" ".join(f"{name}.{number}{place}" for place in range(3)), "hips", joints, 0.012)


def dressed(skirt="skirt"):
    """A person with a skirt, a cape that has no telling name, a ponytail, a jaw that hangs open, and a satchel."""
    return rigs.humanoid(more=[
        *(bone for number in range(PANELS) for bone in _panel(skirt, number)),
        *rigs.chain("B1 B2 B3 B4", "chest", [(0, 0.16 + 0.03 * n, 1.45 - 0.34 * n) for n in range(5)], 0.02),
        *rigs.chain("ponytail", "head", [(0, 0.1, 1.7), (0, 0.17, 1.5)], 0.02),
        *rigs.chain("snout", "head", [(0, -0.04, 1.62), (0, -0.3, 1.62)], 0.02),
        *rigs.chain("mandible", "head", [(0, -0.04, 1.58), (0, -0.27, 1.45)], 0.015),
        *rigs.chain("satchel", "spine", [(0.16, 0, 1.2), (0.18, 0, 1.1)], 0.04),
    ])  # fmt: skip


def swing(rig, bone, parent):
    """Degrees (frames,) by which a bone points away from where it rests on its parent."""
    own, above = motion.matrices(rig, [bone, parent])[..., :3, :3].swapaxes(0, 1)
    rest = np.array(rig.data.bones[parent].matrix_local.inverted() @ rig.data.bones[bone].matrix_local)[:3, 1]
    return np.degrees(np.arccos(np.clip((above.swapaxes(1, 2) @ own)[..., 1] @ rest, -1, 1)))


@pytest.mark.parametrize("skirt", ["skirt", "Bone"])
def test_soft_chains_are_found_by_name_or_by_shape(skirt):
    character = api.bake(dressed(skirt)).clip.character
    found = {character.skeleton.names[chain.bones[0]] for chain in loose_chains(character)}
    assert found == {"B1", "ponytail", *(f"{skirt}.{number}0" for number in range(PANELS))}


@pytest.mark.parametrize("settings", [{}, {"gait": "run"}, {"turn_rate": 60}, {"motion": "idle"}], ids=str)
def test_a_loop_with_springs_closes_and_stays_above_the_floor(settings):
    rig = dressed()
    result = api.bake(rig, **settings)
    poses = motion.matrices(rig, ["B4", "ponytail", "skirt.62"])
    assert poses[-1] == pytest.approx(poses[0], abs=1e-4)
    assert result.quality.under < 0.5
    assert result.warnings == ()


def test_each_chain_has_its_own_strength_and_stiffness():
    rig = dressed()

    def moves(**settings):
        api.bake(rig, **settings)
        return np.ptp(swing(rig, "ponytail", "head")), np.ptp(swing(rig, "B4", "chest"))

    hair, cape = moves()
    assert min(hair, cape) > 3
    assert moves(follow_through=0) == pytest.approx((0, 0), abs=0.1)
    assert moves(springs=[{"bone": "ponytail", "strength": 0}]) == pytest.approx((0, cape), abs=0.1)
    assert moves(springs=[{"bone": "ponytail", "strength": 2}])[0] > 1.5 * hair
    assert moves(springs=[{"bone": "ponytail", "stiffness": 6}])[0] < 0.6 * hair


def test_any_bone_can_be_given_a_spring_unless_it_carries_a_leg():
    rig = dressed()
    api.bake(rig, springs=[{"bone": "satchel"}])
    assert np.ptp(swing(rig, "satchel", "spine")) > 1
    for bone, message in (("hips", "cannot spring"), ("shin.L", "cannot spring"), ("wig", "not among the bones")):
        with pytest.raises(SettingError, match=message):
            api.bake(rig, springs=[{"bone": bone}])


def test_a_cape_streams_behind_a_runner():
    rig, behind = dressed(), []
    for speed in (1.2, 5):
        api.bake(rig, gait="auto", speed=speed)
        behind.append(-motion.pitches(rig, ["B1", "B4"]).mean())
    assert behind[1] > behind[0] + 20


@pytest.mark.parametrize("settings", [{}, {"gait": "run"}, {"preset": "march"}], ids=str)
@pytest.mark.parametrize("skirt", ["skirt", "Bone"])
def test_a_skirt_clears_the_thigh(skirt, settings):
    rig = dressed(skirt)

    def clearance(**more):
        """How far the panels before the left thigh keep ahead of its middle, at the least."""
        api.bake(rig, **settings, **more)
        hip, knee = motion.heads(rig, ["thigh.L", "shin.L"]).swapaxes(0, 1)
        thigh = (knee - hip) / np.linalg.norm(knee - hip, axis=1, keepdims=True)
        panels = motion.heads(rig, [f"{skirt}.62", f"{skirt}.72"]) - hip[:, None]
        return (panels * np.cross(motion.LEFT, -thigh)[:, None]).sum(-1).max(1).min()

    assert clearance(follow_through=0) < 0.06 < clearance()  # the thigh's radius there


def test_a_tail_trails_the_bodys_bob_from_base_to_tip():
    rig = rigs.quadruped()
    api.bake(rig, gait="trot", fps=60)
    base, tip = motion.matrices(rig, ["tail1", "tail4"])[:-1, :, 2, 1].T
    assert np.ptp(tip) > 0.25
    assert 0.2 < np.angle(np.fft.rfft(base)[2] / np.fft.rfft(tip)[2]) < 2.5
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["quadruped"], floor=0, speed=api.bake(rig).clip.speed))


def test_springs_are_at_rest_where_a_start_begins_and_a_stop_ends():
    rig, poses = dressed(), []
    for name, frame in (("idle", 0), ("start", 0), ("stop", -1)):
        api.bake(rig, motion=name)
        poses.append(motion.heads(rig, ["B4", "skirt.62"])[frame])
    assert np.ptp(poses, axis=0).max() < 0.005


def test_an_open_mouth_is_shut():
    rig = dressed()
    api.bake(rig)
    bpy.context.scene.frame_set(3)
    assert 0.03 < (rig.pose.bones["snout"].tail - rig.pose.bones["mandible"].tail).length < 0.07  # 0.17 at rest


@pytest.mark.parametrize("seed", range(5))
def test_the_spring_filter_solves_a_mass_on_a_spring(seed):
    rng, loop = np.random.default_rng(seed), bool(seed % 2)
    time, beat, damping = Timeline(601, 300, 1.0, loop), rng.uniform(6, 20), rng.uniform(0.3, 1)
    driver = np.sin(np.pi * time.times / 2) ** 4 * np.cos(np.pi * rng.integers(1, 6) * time.times)
    mass = time.spring(driver, np.array([beat]), damping)[:, 0]
    pulled = beat**2 * (driver - mass) - 2 * damping * beat * time.rate(mass)
    assert time.rate(time.rate(mass))[3:-3] == pytest.approx(pulled[3:-3], abs=0.01 * np.abs(pulled).max())
    assert mass[0] == pytest.approx(mass[-1] if loop else 0, abs=1e-3)


def test_a_staff_on_the_back_is_carried_clear_of_the_floor_and_a_sword_is_held_up():
    staff = rigs.chain("pole", "spine", [(0.05, 0.2, 1.2), (0.05, 0.2, 0.01)], 0.015)
    sword = rigs.chain("blade", "hand.R", [(-0.82, 0, 1.43), (-0.82, -0.9, 1.43)], 0.02)
    rig = rigs.humanoid(more=[*staff, *sword])
    assert api.bake(rig, crouch=0.4).quality.under == 0
    pole, blade = motion.matrices(rig, ["pole", "blade"]).swapaxes(0, 1)
    assert (pole[:, 2, 3] + 1.19 * pole[:, 2, 1]).min() > 0
    assert blade[:, 2, 1].min() > 0.5
    assert np.abs(blade[:, 0, 1]).max() < 0.45
