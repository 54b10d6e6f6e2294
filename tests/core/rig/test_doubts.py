"""Close calls are told and can be settled, a rig's own walk settles them too, and corrections take one step."""

import json

import bpy
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.scene import files
from footfall.scene.rig.selected_bones import select_bones
from support import control_rigs, hard_skeletons, rigs, skeletons
from support.addon import sidebar  # noqa: F401
from support.command import footfall, succeeds

pytestmark = pytest.mark.usefixtures("scene")
CLAW = ("p0.L", "p1.L", "p2.L")


def lobster():
    return rigs.build("Lobster", hard_skeletons.lobster()[0])


def test_ordinary_rigs_have_no_doubts():
    for build in (rigs.humanoid, rigs.quadruped, rigs.spider):
        assert api.detect(build()).doubts == ()


def test_pincers_on_the_floor_are_offered_as_legs():
    rig = lobster()
    (doubt,) = api.detect(rig).doubts
    assert (doubt.kind, doubt.other, sorted(doubt.chains)[0]) == ("not_leg", "Add Legs", CLAW)
    taken = api.take_other_reading(rig, 1)
    assert (len(taken.legs), taken.legs[0].bones, taken.doubts, taken.notes) == (8, CLAW, (), ())


def test_a_doubt_outlasts_other_corrections_and_saving_until_it_is_kept(tmp_path):
    api.flip_knee(lobster(), "L2")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    files.load(tmp_path / "a.blend")
    rig = bpy.data.objects["Lobster"]
    assert [doubt.kind for doubt in api.anatomy_of(rig).doubts] == ["not_leg"]
    with pytest.raises(SettingError, match="Choose from 1 to 1"):
        api.keep_reading(rig, 2)
    api.keep_reading(rig, 1)
    assert (len(api.anatomy_of(rig).legs), api.anatomy_of(rig).doubts) == (6, ())


def test_a_knee_near_the_limit_is_offered_flipped():
    joints = [(0.1, 0, 0.92), (0.1, 0.04, 0.5), (0.1, 0, 0.08), (0.1, -0.2, 0.02)]
    leg = rigs.mirrored(rigs.chain("thigh shin foot", "hips", joints, 0.04))
    rig = rigs.build("Person", [*skeletons.ROOT, *skeletons.TORSO, *leg])
    assert {leg.knee for leg in api.detect(rig).legs} == {"forward"}
    assert {leg.knee for leg in api.take_other_reading(rig, 1).legs} == {"backward"}


def as_the_artists(rig):
    """Bake the stored anatomy, pass the clip off as the artist's, and go back to detection."""
    action = api.bake(rig).action
    for key in list(action.keys()):
        del action[key]
    api.forget_anatomy(rig)
    return api.detect(rig)


def test_a_limb_that_the_rigs_own_walk_plants_is_a_leg():
    rig = lobster()
    api.take_other_reading(rig, 1)
    found = as_the_artists(rig)
    assert (len(found.legs), found.doubts) == (8, ())


def test_the_rigs_own_walk_shows_its_front():
    rig = rigs.build("Bug", skeletons.radial(4, 45)[0])
    assert api.take_other_reading(rig, 1).forward == (0, 1, 0)
    found = as_the_artists(rig)
    assert (found.forward, found.doubts) == ((0, 1, 0), ())


def test_a_foot_or_its_control_stands_for_its_leg():
    rig = control_rigs.with_ik()
    assert [api.leg_of(rig, bone) for bone in ("toe.L", "target.R", "hand.L")] == ["L", "R", None]
    api.remove_leg(rig, "R")
    assert [list(leg.bones) for leg in api.add_leg_of(rig, "target.R").legs] == rigs.LEGS["humanoid"]
    with pytest.raises(FootfallError, match="part of the trunk"):
        api.add_leg_of(rig, "spine")


@pytest.mark.usefixtures("sidebar")
def test_corrections_of_one_click():
    rig, ops = lobster(), bpy.ops.footfall
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(rig, ["p2.L"])
    ops.toggle_leg()
    assert api.anatomy_of(rig).legs[0].bones == CLAW
    knee = api.anatomy_of(rig).legs[0].knee
    ops.flip_knee()
    assert api.anatomy_of(rig).legs[0].knee != knee
    ops.toggle_leg()
    assert len(api.anatomy_of(rig).legs) == 6
    ops.detect_legs()
    ops.settle_doubt(number=1)
    assert len(api.anatomy_of(rig).legs) == 8
    ops.turn_forward()
    assert api.anatomy_of(rig).forward == (1, 0, 0)


def test_the_command_tells_doubts_and_takes_corrections(tmp_path):
    lobster()
    path = tmp_path / "a.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))

    def legs(*flags):
        return json.loads(succeeds("inspect", path, "--json", *flags).out)["legs"]

    assert "To add legs, add --other-reading 1." in succeeds("inspect", path).err
    assert [len(legs(*flags)) for flags in ((), ("--other-reading", 1), ("--add-foot", "p3.L"))] == [6, 8, 7]
    assert [leg["knee"] for leg in legs("--flip-knee", "R1")[:2]] == ["up", "out"]
    assert "There is no doubt 3" in footfall("inspect", path, "--other-reading", 3).err
