"""The standard that every default walk meets, on generated, hand-built and shared rigs."""

import pytest

from footfall import api
from support import measure, rigs

pytestmark = pytest.mark.usefixtures("scene")
both_ways = pytest.mark.parametrize("root_motion", [False, True], ids=["in place", "root motion"])
# The wasp is posed in flight, and has a test of its own.
SHARED = [name for name in rigs.shared_labels() if not name.endswith(".blend") and "wasp" not in name]


def walk(rig, legs, root_motion, **floor):
    result = api.bake(rig, root_motion=root_motion)
    assert 0.5 <= result.clip.seconds <= 1.6
    return measure.score(rig, legs, speed=result.clip.speed, **floor), result


@both_ways
@pytest.mark.parametrize("legs", [2, 3, 4, 6, 8, 30])
def test_generated_creatures(legs, root_motion):
    rig = api.add_creature(legs)
    score, result = walk(rig, [leg.bones for leg in api.detect(rig).legs], root_motion, floor=0)
    measure.assert_good_walk(score)
    assert result.warnings == ()


@pytest.mark.parametrize("legs", [2, 4, 6])
@pytest.mark.parametrize("bones", [1, 2, 3, 5, 8])
def test_any_number_of_bones(legs, bones):
    rig = api.add_creature(legs, bones=bones)
    score, _ = walk(rig, [leg.bones for leg in api.detect(rig).legs], root_motion=True, floor=0)
    measure.assert_good_walk(score, slip=5 if bones == 1 else 1)


@both_ways
@pytest.mark.parametrize("kind", rigs.LEGS)
def test_hand_built_rigs(kind, root_motion):
    score, result = walk(getattr(rigs, kind)(), rigs.LEGS[kind], root_motion, floor=0)
    measure.assert_good_walk(score)
    assert result.warnings == ()


@pytest.mark.parametrize("name", SHARED)
def test_shared_rigs(name):
    rig, legs = rigs.load_shared(name), rigs.shared_legs(name)
    for root_motion in (False, True):
        score, _ = walk(rig, legs, root_motion)
        measure.assert_good_walk(score, api.detect(rig).forward, slip=5 if len(legs[0]) == 1 else 1)


def test_a_rig_posed_in_flight_gets_a_sane_walk_and_a_warning():
    rig = rigs.load_shared("q_wasp.fbx")
    score, result = walk(rig, rigs.shared_legs("q_wasp.fbx"), root_motion=False)
    assert score.tear <= 0.5
    assert score.seam <= 0.01
    assert result.warnings[0].startswith("Some of the mesh 'Wasp' has no weights")  # one vertex of it
    assert result.warnings[1].startswith("The rest pose does not stand")


def test_the_measure_sees_a_foot_that_slides_or_sinks():
    rig, legs = rigs.quadruped(), rigs.LEGS["quadruped"]
    score, result = walk(rig, legs, root_motion=False, floor=0)
    too_fast = measure.score(rig, legs, speed=1.1 * result.clip.speed, floor=0)
    assert too_fast.slide == pytest.approx(10 * score.stride * max(score.down), rel=0.3)
    assert measure.score(rig, legs, floor=0.03 * score.leg_length).sink == pytest.approx(3 + score.sink, abs=0.3)
