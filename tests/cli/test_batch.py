import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from support import measure, rigs

pytestmark = pytest.mark.usefixtures("scene")
LEGS = rigs.LEGS["quadruped"]


@pytest.fixture
def pack():
    return [rigs.quadruped(f"Dog {number}") for number in range(3)]


def first_poses(pack):
    bpy.context.scene.frame_set(1)
    return np.array([[bone.tail[:] for bone in rig.pose.bones] for rig in pack])


def test_each_rig_gets_a_good_walk_with_its_own_phase_and_character(pack):
    results = api.bake_many(pack, seed=7)
    assert [rig.animation_data.action for rig in pack] == [result.action for result in results]
    assert len({result.settings.energy for result in results}) == 3
    scores = [measure.score(rig, LEGS, floor=0) for rig in pack]
    for score in scores:
        measure.assert_good_walk(score)
    first_legs = [score.touching[0, :-1] for score in scores]
    landings = np.sort([np.argmax(down & ~np.roll(down, 1)) / len(down) for down in first_legs])
    assert np.diff(landings, append=landings[0] + 1).min() > 0.12


def test_a_seed_gives_the_same_crowd_in_any_order_and_another_seed_does_not(pack):
    api.bake_many(pack, seed=1)
    first = first_poses(pack)
    api.bake_many(pack[::-1], seed=1)
    np.testing.assert_allclose(first_poses(pack), first, atol=1e-6)
    api.bake_many(pack, seed=2)
    assert np.abs(first_poses(pack) - first).max() > 0.01


def test_without_a_seed_they_walk_alike(pack):
    api.bake_many(pack, seed=None)
    assert np.ptp(first_poses(pack), axis=0).max() < 1e-6


def test_variation_stays_near_the_preset(pack):
    plain = api.bake(pack[0], preset="heavy-mech").settings.weight
    assert plain > 0.5
    assert all(abs(result.settings.weight - plain) <= 0.3 for result in api.bake_many(pack, preset="heavy-mech"))


def test_one_bad_rig_is_named_and_nothing_is_baked(pack):
    with pytest.raises(FootfallError, match=r"'Humanoid'.*trot"):
        api.bake_many([*pack, rigs.humanoid()], gait="trot")
    assert not bpy.data.actions
