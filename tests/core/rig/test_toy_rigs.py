"""Rigs as small games have them: floating feet, pegs for legs, spokes with no body, and eyes with no names."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.generated.course import add_path
from support import control_rigs, examples, measure, motion, rigs, skeletons
from support.hard_skeletons import reparented
from support.odd_skeletons import person
from support.rigs import chain, mirrored
from support.skeletons import ROOT

pytestmark = pytest.mark.usefixtures("scene")
SHOE = [(0.14, 0.1, 0.04), (0.14, -0.05, 0.04), (0.14, -0.2, 0.04)]
FEET = [["foot.L"], ["foot.R"]]


def walks(rig, legs):
    result = api.bake(rig, root_motion=True)
    measure.assert_sound(measure.score(rig, legs), slip=1)
    return result


def tipped(rig, axis, degrees):
    rig.rotation_euler[axis] = np.radians(degrees)
    bpy.context.view_layer.update()
    return rig


@pytest.mark.parametrize(("parent", "toes"), [("hips", False), ("root", True), (None, False)])
def test_floating_feet_step_from_a_virtual_hip(parent, toes):
    rig = person(chain("foot toe", parent, SHOE, 0.05) if toes else chain("foot", parent, SHOE[::2], 0.05))
    rig = rigs.build("Mascot", rig)
    if parent == "root":  # a rig with constraints is keyed another way
        control_rigs.constrain(rig.pose.bones["neck"], "LIMIT_ROTATION", None, "")
    result = walks(rig, FEET)
    assert not result.warnings
    assert result.clip.speed > 0.5
    soles = motion.matrices(rig, ["foot.L", "foot.R"])
    assert np.abs(soles[..., 2, 1]).max() < np.sin(np.radians(45)), "neither foot tips over"


def test_a_clip_on_floating_feet_is_fixed_and_learned():
    rig = rigs.build("Mascot", person(chain("foot", "hips", SHOE[::2], 0.05)))
    action = examples.make_feet_slide(rig, examples.artist_clip(rig))
    assert measure.score(rig, FEET, floor=0).slide > 3
    assert not api.fix_clip(rig, action).warnings
    measure.assert_sound(measure.score(rig, FEET, floor=0), slip=1)
    assert not api.bake(rig, example=action, root_motion=True).warnings
    measure.assert_sound(measure.score(rig, FEET), slip=1)


def toy(top, bottom, name="leg"):
    legs = [chain(f"{name}{n}", "body", [(0.2, y, top), (0.2, y, bottom)], 0.07)[0] for n, y in enumerate((-0.3, 0.3))]
    body = chain("body head", "root", [(0, 0.4, 0.7), (0, -0.4, 0.7), (0, -0.7, 0.9)], 0.3)
    return rigs.build("Toy", [*ROOT, *body, *mirrored(legs)]), [[f"{name}{n}.{side}"] for n in "01" for side in "LR"]


def test_pegs_whose_skin_goes_on_up_into_the_body_are_legs():
    rig, legs = toy(0.7, 0)
    bpy.ops.object.mode_set(mode="EDIT")
    for (name,) in legs:
        rig.data.edit_bones[name].head.z = 0.3
    bpy.ops.object.mode_set(mode="OBJECT")
    assert [list(leg.bones) for leg in api.detect(rig).legs] == legs
    walks(rig, legs)


@pytest.mark.parametrize(("axis", "degrees"), [(0, 0), (0, -90), (1, 90)])
def test_legs_whose_bones_point_up_from_their_soles(axis, degrees):
    rig, legs = toy(0, 0.4, "pata")
    assert sorted(list(leg.bones) for leg in api.detect(tipped(rig, axis, degrees)).legs) == legs
    walks(rig, legs)


@pytest.mark.parametrize("has_body", [True, False])
def test_a_spider_on_its_nose_is_stood_up(has_body):
    spokes = []
    for name, y in zip("abc", (-0.45, 0, 0.45)):
        joints = [(out * np.sqrt(1 - y * y), out * y, 0.3) for out in (0, 0.3, 0.6, 0.9)]
        spokes += chain(f"{name}0 {name}1 {name}2", "shell" if has_body else None, joints, [0.1, 0.03, 0.02, 0.01])
    shell = reparented(skeletons.SHELL, shell=None) * has_body
    rig = tipped(rigs.build("Spider", [*shell, *mirrored(spokes)]), 0, 90)
    anatomy = api.detect(rig)
    assert sorted(leg.side for leg in anatomy.legs) == list("LLLRRR")
    assert "lies down" in anatomy.notes[0]
    walks(rig, [list(leg.bones) for leg in anatomy.legs])


def test_legs_that_trail_behind_are_let_down():
    body = chain("chest hips", "root", [(0, y, 0.3) for y in (-0.5, 0, 0.6)], 0.2)
    head = chain("head", "chest", [(0, -0.55, 0.3), (0, -0.9, 0.3)], 0.15)
    legs = []
    for name, parent, y in (("foreleg", "chest", -0.45), ("leg", "hips", 0.4)):
        joints = [(0.22, y, 0.2), (0.27, y + 0.25, 0.12), (0.27, y + 0.5, 0.1), (0.27, y + 0.65, 0.06)]
        legs += chain(f"{name}0 {name}1 {name}2", parent, joints, 0.05)
    rig = rigs.build("Swimmer", [*ROOT, *body, *head, *mirrored(legs)])
    anatomy = api.detect(rig)
    assert "trail behind" in anatomy.notes[0]
    assert not walks(rig, [list(leg.bones) for leg in anatomy.legs]).warnings


def test_a_tail_and_a_head_with_no_parent_are_found():
    body = chain("body", None, [(0, 0, 0.95), (0, -0.3, 1.0)], 0.15)
    neck = chain("neck head", None, [(0, -0.3, 1.0), (0, -0.5, 1.2), (0, -0.7, 1.2)], 0.06)
    tail = chain("a b c", None, [(0, y, 0.95) for y in (0, 0.3, 0.6, 0.9)], 0.05)
    rig = rigs.build("Wyvern", [*body, *neck, *tail, *mirrored(reparented(skeletons.LEG, thigh="body"))])
    anatomy = api.detect(rig)
    assert (anatomy.neck, anatomy.head, anatomy.tails) == (("neck",), "head", (("a", "b", "c"),))
    walks(rig, skeletons.HUMAN_LEGS)
    joints = motion.heads(rig, ["body", "neck", "a"])
    assert np.ptp(np.linalg.norm(joints[:, 1:] - joints[:, :1], axis=-1), axis=0).max() < 0.005


def test_one_of_two_unnamed_eyes_is_not_the_head():
    eyes = mirrored(chain("x", "head", [(0, 0, 1.75), (0.002, -0.15, 1.75)], 0.05))
    names = {"head": "b", "neck": "a"}
    bones = [(names.get(name, name), names.get(parent, parent), *rest) for name, parent, *rest in person(more=eyes)]
    assert api.detect(rigs.build("Robot", bones)).head == "b"


def test_feet_stay_planted_round_a_bend_on_an_armature_that_is_scaled_unevenly():
    rig, angles = rigs.humanoid(), np.linspace(0, np.pi / 2, 12)
    rig.scale = (1, 1.3, 1)
    bpy.context.view_layer.update()
    api.bake(rig, path=add_path("Arc", 2 * np.column_stack([1 - np.cos(angles), -np.sin(angles), 0 * angles])))
    score = measure.score(rig, rigs.LEGS["humanoid"], floor=0)
    assert max(score.slide, score.sink) < 1
