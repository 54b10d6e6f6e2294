"""The user's corrections are kept with the rig, and outlive changes to it."""

import json
import math
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene import files
from footfall.scene.stored_settings import store_section, stored_section
from support import rigs, skeletons


@pytest.fixture
def dog(scene):
    """Corrected in ways that detection would never give."""
    rig = rigs.quadruped()
    found = api.detect(rig)
    legs = (replace(found.legs[0], knee="out", sole_offset=0.1), *found.legs[1:])
    api.store_anatomy(rig, replace(found, legs=legs, forward=(3, 0, 1), ground=-0.1))
    return rig


@contextmanager
def editing(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    yield rig.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def test_corrections_survive_saving_until_forgotten(dog, tmp_path):
    corrected = api.anatomy_of(dog)
    assert (corrected.forward, corrected.legs[0].knee) == ((1, 0, 0), "out")
    files.save(tmp_path / "dog.blend")
    files.load(tmp_path / "dog.blend")
    dog = bpy.data.objects["Quadruped"]
    assert api.anatomy_of(dog) == corrected != api.detect(dog)
    assert json.loads(json.dumps(api.describe(dog))) == api.describe(dog)
    assert api.describe(dog)["corrected"]
    api.forget_anatomy(dog)
    assert api.anatomy_of(dog) == api.detect(dog)


@pytest.mark.parametrize("apply", [False, True])
def test_corrections_follow_the_object(dog, apply):
    dog.location, dog.rotation_euler.z, dog.scale = (5, 5, 2), math.pi / 2, (10, 10, 10)
    if apply:
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.transform_apply()
    anatomy = api.anatomy_of(dog)
    assert (*anatomy.forward, anatomy.ground) == pytest.approx((0, 1, 0, 1), abs=1e-5)
    assert anatomy.notes == ()


def test_mirroring_swaps_sides(dog):
    dog.scale.x = -1
    assert [leg.side for leg in api.anatomy_of(dog).legs] == ["R", "L", "R", "L"]


def test_renamed_bones_are_found_again(dog):
    before = api.anatomy_of(dog)
    for bone in list(dog.data.bones):
        bone.name = f'骨 "{bone.name}\\'
    dog.location.x = 3
    after = api.anatomy_of(dog)
    assert after.legs[0].bones == tuple(f'骨 "{name}\\' for name in before.legs[0].bones)
    assert (after.legs[0].knee, after.body, after.notes) == ("out", '骨 "hips\\', ())


def test_swapped_names_are_followed_by_place(dog):
    for old, new in (("radius.L", "spare"), ("radius.R", "radius.L"), ("spare", "radius.R")):
        dog.data.bones[old].name = new
    assert api.anatomy_of(dog).legs[0].bones[:2] == ("humerus.L", "radius.R")


def test_deleted_bones_are_left_out_with_a_note(dog):
    with editing(dog) as bones:
        for name in ("fore_paw.L", "tail4", *rigs.LEGS["quadruped"][3]):
            bones.remove(bones[name])
        bones["head"].tail.z += 0.2
    anatomy = api.anatomy_of(dog)
    assert [len(leg.bones) for leg in anatomy.legs] == [3, 4, 4]
    assert (anatomy.legs[0].foot, len(anatomy.tails[0]), anatomy.head) == (None, 3, "head")
    assert "'fore_paw.L' of leg L1" in anatomy.notes[0]


def test_a_deleted_body_is_named(dog):
    with editing(dog) as bones:
        bones.remove(bones["hips"])
    with pytest.raises(FootfallError, match=r"'hips' has been deleted.*Detect Legs"):
        api.anatomy_of(dog)


@pytest.mark.parametrize(("change", "message"), [({"format": 2}, "newer Footfall"), ({"bones": 3}, "damaged")])
def test_unreadable_records_are_explained(dog, change, message):
    store_section(dog, "anatomy", {**stored_section(dog, "anatomy"), **change})
    with pytest.raises(FootfallError, match=message):
        api.anatomy_of(dog)
    api.forget_anatomy(dog)
    assert len(api.anatomy_of(dog).legs) == 4


def test_a_removed_leg_can_be_added_again(scene):
    rig = rigs.spider()
    found = api.anatomy_of(rig)
    assert [leg.name for leg in api.remove_leg(rig, "L2").legs if leg.side == "L"] == ["L1", "L2", "L3"]
    api.add_leg(rig, reversed(found.legs[2].bones))
    assert api.anatomy_of(rig).legs == found.legs


def test_facing_about_swaps_sides_and_ends(scene):
    rig = rigs.quadruped()
    api.face(rig, (0, 2, 0))
    anatomy = api.anatomy_of(rig)
    assert [leg.bones[0] for leg in anatomy.legs] == ["femur.R", "femur.L", "humerus.R", "humerus.L"]
    assert (anatomy.forward, anatomy.legs[0].name, anatomy.legs[0].knee) == ((0, 1, 0), "L1", "backward")


def test_an_arm_can_be_made_a_leg(scene):
    rig = rigs.humanoid()
    anatomy = api.add_leg(rig, ["hand.R", "upper_arm.R", "forearm.R"])
    assert [leg.side for leg in anatomy.legs if leg.bones == ("upper_arm.R", "forearm.R", "hand.R")] == ["R"]
    assert [arm.side for arm in anatomy.arms] == ["L"]


def test_legs_can_be_added_where_none_were_found(scene):
    rig = rigs.build("Bust", skeletons.bust()[0])
    for side in "LR":
        anatomy = api.add_leg(rig, [f"upper_arm.{side}", f"forearm.{side}", f"hand.{side}"])
    assert [(leg.name, leg.bones[0]) for leg in anatomy.legs] == [("L", "upper_arm.L"), ("R", "upper_arm.R")]
    assert anatomy.arms == ()


def with_first_leg(anatomy, **changes):
    return replace(anatomy, legs=(replace(anatomy.legs[0], **changes), *anatomy.legs[1:]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda rig, _: api.add_leg(rig, []), "Select the leg's"),
        (lambda rig, _: api.add_leg(rig, ["nothing"]), "no bone 'nothing'"),
        (lambda rig, _: api.add_leg(rig, ["femur.L", "tibia.L", "femur.R", "tibia.R"]), "not in one chain"),
        (lambda rig, _: api.add_leg(rig, ["hips", "femur.L"]), "both the body and leg"),
        (lambda rig, _: api.face(rig, "north"), "three numbers"),
        (lambda rig, _: api.remove_leg(rig, "L9"), "L1, R1, L2, R2"),
        (lambda rig, found: api.store_anatomy(rig, replace(found, legs=())), "at least one leg"),
        (lambda rig, found: api.store_anatomy(rig, replace(found, forward=(0, 0, 1))), "Forward"),
        (lambda rig, found: api.store_anatomy(rig, replace(found, ground=math.nan)), "ground"),
        (lambda rig, found: api.store_anatomy(rig, replace(found, head="gone")), "'gone'"),
        (lambda rig, found: api.store_anatomy(rig, with_first_leg(found, name="R1")), "name of its own"),
        (lambda rig, found: api.store_anatomy(rig, with_first_leg(found, knee="left")), "forward, backward"),
        (lambda rig, found: api.store_anatomy(rig, with_first_leg(found, foot="head")), "not a bone of leg"),
        (lambda rig, found: api.store_anatomy(rig, with_first_leg(found, bones=found.legs[0].bones[::-1])), "order"),
    ],
)
def test_mistakes_are_named_and_change_nothing(dog, mistake, message):
    before = api.anatomy_of(dog)
    with pytest.raises(FootfallError, match=message):
        mistake(dog, before)
    assert api.anatomy_of(dog) == before


def test_the_current_pose_becomes_the_standing_pose(scene):
    rig = rigs.spider()
    for bone in rig.pose.bones:
        if bone.name.startswith("femur"):
            bone.rotation_quaternion = (0.98, -0.2, 0, 0)
    api.use_current_pose(rig)
    rig.location, rig.rotation_euler.z, rig.scale = (1, 2, 3), 1, (2, 2, 2)

    anatomy = api.anatomy_of(rig)
    for bone in rig.pose.bones:
        moved = np.reshape(anatomy.standing[bone.name], (4, 4)) @ (rig.matrix_world @ bone.bone.matrix_local)
        assert moved == pytest.approx(np.array(rig.matrix_world @ bone.matrix), abs=1e-4)
    skin = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert anatomy.ground == pytest.approx(min((skin.matrix_world @ v.co).z for v in skin.data.vertices), abs=1e-4)
    assert abs(anatomy.ground - 3) > 0.1

    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    assert api.use_current_pose(rig).standing == {}
