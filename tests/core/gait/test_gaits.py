"""When and where the feet land: gaits, phase spacing, and speed = stride / cycle time."""

import numpy as np
import pytest

from footfall import api
from footfall.core.clip import LegState
from footfall.core.errors import SettingError
from support import measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")

# Touchdowns in the order of the hand-built rigs' legs: front to back, left before right.
FOUR_LEGS = {
    "walk": (0.25, 0.75, 0, 0.5),
    "amble": (0.2, 0.7, 0, 0.5),
    "trot": (0.5, 0, 0, 0.5),
    "pace": (0, 0.5, 0, 0.5),
    "canter": (0.3, 0.6, 0, 0.3),
    "gallop": (0.5, 0.6, 0, 0.1),
    "rotary-gallop": (0.6, 0.5, 0, 0.1),
    "bound": (0.5, 0.5, 0, 0),
    "pronk": (0, 0, 0, 0),
}
SIX_LEGS = {
    "tripod": (0, 1 / 2, 1 / 2, 0, 0, 1 / 2),
    "tetrapod": (2 / 3, 0, 1 / 3, 2 / 3, 0, 1 / 3),
    "wave": (2 / 6, 5 / 6, 1 / 6, 4 / 6, 0, 3 / 6),
    "even": (240 / 360, 300 / 360, 120 / 360, 180 / 360, 0, 60 / 360),
}
WITH_FLIGHT = ("run", "hop", "gallop", "rotary-gallop", "bound", "pronk")


def scored(rig, legs=None, **settings):
    result = api.bake(rig, root_motion=True, **settings)
    score = measure.score(rig, legs or [leg.bones for leg in api.detect(rig).legs], floor=0)
    measure.assert_sound(score, slip=1)
    assert score.tear <= 0.5
    assert score.seam <= 0.01
    return score, result


def assert_lands(score, wanted):
    assert np.abs((motion.touchdowns(score.touching) - wanted + 0.5) % 1 - 0.5).max() <= 0.06


@pytest.mark.parametrize("gait", FOUR_LEGS)
def test_four_legged_gaits(gait):
    score, _ = scored(rigs.quadruped(), rigs.LEGS["quadruped"], gait=gait)
    assert_lands(score, FOUR_LEGS[gait])
    assert gait not in WITH_FLIGHT or not score.touching.any(0).all()


@pytest.mark.parametrize("gait", SIX_LEGS)
def test_six_legged_gaits(gait):
    assert_lands(scored(api.add_creature(6), gait=gait)[0], SIX_LEGS[gait])


@pytest.mark.parametrize("gait", ["walk", "run", "sneak", "hop"])
def test_two_legged_gaits(gait):
    score, _ = scored(rigs.humanoid(), rigs.LEGS["humanoid"], gait=gait)
    assert_lands(score, (0, 0 if gait == "hop" else 0.5))
    assert score.touching.any(0).all() == (gait not in WITH_FLIGHT)


@pytest.mark.parametrize("legs", [1, 3, 5, 8, 12])
def test_any_creature_runs_with_time_in_the_air(legs):
    assert not scored(api.add_creature(legs), gait="run")[0].touching.any(0).all()


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"gait": "even"}, (0.5, 0.75, 0, 0.25)),
        ({"gait": "even", "phase_spacing": 90, "side_offset": 180}, (0.25, 0.75, 0, 0.5)),
        ({"gait": "custom", "leg_phases": {"L1": 36, "R2": 270}}, (0.1, 0.75, 0, 0.75)),
        ({"gait": "canter", "lead": "left"}, (0.3, 0, 0, 0.7)),
        ({"phase_offset": 90}, (0.5, 0, 0.25, 0.75)),
    ],
)
def test_phases_can_be_adjusted(settings, wanted):
    assert_lands(scored(rigs.quadruped(), rigs.LEGS["quadruped"], **settings)[0], wanted)


@pytest.mark.parametrize(("direction", "delay"), [("forward", 2 / 6), ("backward", -2 / 6)])
def test_metachronal_waves_run_along_the_body(direction, delay):
    score, _ = scored(api.add_creature(12), gait="metachronal", wave_count=2, wave_direction=direction)
    assert_lands(score, [(5 - leg // 2) * delay + leg % 2 / 2 for leg in range(12)])


def test_auto_changes_gait_with_speed():
    rig = rigs.quadruped()
    cycles = [api.bake(rig, gait="auto", speed=speed).clip.plan.cycle for speed in (0.5, 1.0, 2.2, 4.5)]
    assert [cycle.gait.name for cycle in cycles] == ["walk", "walk", "trot", "gallop"]
    assert (np.diff([cycle.stride for cycle in cycles]) > 0).all()
    assert (np.diff([cycle.duties[0] for cycle in cycles]) < 0).all()


def test_a_gait_that_does_not_fit_is_refused_with_those_that_do():
    rig = rigs.humanoid()
    with pytest.raises(SettingError, match=r"'trot' does not fit 2 legs.*sneak, hop"):
        api.bake(rig, gait="trot")
    assert rig.animation_data is None


@pytest.mark.parametrize(
    "given", [{"speed": 0.75, "stride": 0.6}, {"speed": 0.75, "cycle_time": 0.8}, {"stride": 0.6, "cycle_time": 0.8}]
)
def test_any_two_of_speed_stride_and_time_settle_the_third(given):
    """Stride is the distance between prints, and the root's travel."""
    rig = rigs.quadruped()
    score, _ = scored(rig, rigs.LEGS["quadruped"], **given)
    assert score.seconds == pytest.approx(0.8)
    root, paw = np.diff(motion.heads(rig, ["root", "hind_paw.L"])[[0, -1]], axis=0)[0]
    assert root == pytest.approx(0.6 * motion.FORWARD, abs=1e-4)
    assert paw == pytest.approx(root, abs=1e-4)


def test_three_that_disagree_are_refused():
    with pytest.raises(SettingError, match="only two"):
        api.bake(rigs.humanoid(), speed=1, stride=1, cycle_time=2)


def test_too_long_a_stride_is_shortened_with_a_warning():
    score, result = scored(rigs.humanoid(), rigs.LEGS["humanoid"], stride=5)
    assert score.stride < 2.2
    assert "shortened" in result.warnings[0]


@pytest.mark.parametrize("kind", rigs.LEGS)
def test_step_height_is_how_high_the_foot_rises(kind):
    score, _ = scored(getattr(rigs, kind)(), rigs.LEGS[kind], step_height=0.09)
    assert score.lift / 100 * score.leg_length == pytest.approx(0.09, rel=0.12)


@pytest.mark.parametrize("kind", rigs.LEGS)
@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_travel_can_point_anywhere_and_feet_keep_to_their_sides(kind, degrees):
    rig = getattr(rigs, kind)()
    score, _ = scored(rig, rigs.LEGS[kind], direction=degrees)
    assert np.degrees(np.arctan2(score.velocity @ motion.LEFT, score.velocity @ motion.FORWARD)) % 360 == pytest.approx(
        degrees, abs=0.1
    )
    across = motion.heads(rig, [leg[-1] for leg in rigs.LEGS[kind]]) @ motion.LEFT
    assert (across[:, 0::2] - across[:, 1::2]).min() > 0.05


def test_a_leg_passes_through_its_states_in_order():
    rig = rigs.humanoid()
    score, result = scored(rig, rigs.LEGS["humanoid"])
    states = result.clip.states[:-1, 0]
    assert [LegState(state).name for state in states[states != np.roll(states, 1)]] == [
        "INITIAL_CONTACT", "DOUBLE_SUPPORT", "SINGLE_SUPPORT", "DOUBLE_SUPPORT", "FOOT_LIFT", "SWING",
    ]  # fmt: skip
    assert score.touching[0, :-1][states < LegState.FOOT_LIFT].all()
    assert not score.touching[0, :-1][states == LegState.SWING][:-1].any()
