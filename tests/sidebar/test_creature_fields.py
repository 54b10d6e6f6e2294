"""A generated creature is rebuilt from the sidebar, and keeps its walk."""

import bpy
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene.stored_settings import store_values, stored_values
from support import measure, rigs
from support.addon import add, sidebar  # noqa: F401

pytestmark = pytest.mark.usefixtures("sidebar")


def counts():
    return [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.actions)]


@pytest.mark.parametrize("legs", [2, 8])
def test_the_leg_count_rebuilds_the_creature_and_its_walk(legs):
    rig = add(location=(1, 2, 0))
    store_values(rig, crouch=0.2, gait="trot")
    bpy.ops.footfall.bake()
    before = counts()
    bpy.context.scene.footfall.creature.legs = legs
    found = api.anatomy_of(rig).legs
    assert (len(found), api.creature_options(rig)["legs"], counts()) == (legs, legs, before)
    assert (bpy.context.object, rig.location[:]) == (rig, (1, 2, 0))
    assert stored_values(rig) == {"crouch": pytest.approx(0.2)}  # neither has a trot
    measure.assert_good_walk(measure.score(rig, [leg.bones for leg in found]))


def test_a_creature_that_was_edited_or_not_generated_is_not_rebuilt():
    with pytest.raises(FootfallError, match="not a creature that Footfall generated"):
        api.rebuild_creature(rigs.quadruped(), legs=6)
    rig = add()
    rig.children[0].data.vertices[0].co.z += 0.1
    with pytest.raises(FootfallError, match="have been edited"):
        api.rebuild_creature(rig, legs=6)
    assert len(api.anatomy_of(rig).legs) == 4


def test_bad_options_leave_the_creature_as_it_is():
    rig = add()
    before = counts()
    with pytest.raises(FootfallError, match="legs"):
        api.rebuild_creature(rig, legs=-3)
    assert (len(api.anatomy_of(rig).legs), counts()) == (4, before)
