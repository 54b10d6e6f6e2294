"""Rigs whose rest pose, hierarchy or skin misleads, as public files have shown."""

from itertools import product

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from support import measure, motion, rigs
from support.hard_skeletons import reparented
from support.odd_skeletons import SHANKS, SHELL, person
from support.rigs import chain, mirrored
from support.skeletons import BARREL, BEAST_LEGS, FORE, HIND, HUMAN_LEGS, LEG, NECK, ROOT

pytestmark = pytest.mark.usefixtures("scene")


def walks(rig, legs):
    assert [list(leg.bones) for leg in api.anatomy_of(rig).legs] == legs
    assert not api.bake(rig, root_motion=True).warnings
    measure.assert_sound(measure.score(rig, legs), slip=1)


def swung(bones, degrees):
    """A limb turned backward about its first joint."""
    hip, turn = np.array(bones[0][2]), np.array(Matrix.Rotation(np.radians(degrees), 3, "X"))
    return [(*bone[:2], *(tuple(hip + turn @ (end - hip)) for end in bone[2:4]), *bone[4:]) for bone in bones]


@pytest.mark.parametrize("fore_right", [0, -50])
def test_a_quadruped_that_rests_in_a_gallop_stands_as_in_its_own_walk(fore_right):
    angles = {"fore0.L": 0, "fore0.R": fore_right, "hind0.L": 95, "hind0.R": 95}
    left, right = mirrored([*FORE, *swung(HIND, 95)]), mirrored([*swung(FORE, fore_right), *swung(HIND, 95)])
    rig = rigs.build("Dog", [*ROOT, *BARREL, *NECK, *left[:7], *right[7:]])
    for (name, degrees), phase in zip(angles.items(), (0, np.pi, np.pi, 0)):
        bone = rig.pose.bones[name]
        axis = bone.bone.matrix_local.to_3x3().inverted().col[0]
        for frame in range(1, 26):
            swing = 15 * np.sin(phase + np.pi * (frame - 1) / 12)
            bone.rotation_quaternion = Matrix.Rotation(np.radians(swing - degrees), 3, axis).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name = "Walk"
    walks(rig, BEAST_LEGS)
    assert np.ptp(motion.heads(rig, ["hips", "withers"])[..., 2]) < 0.15


def test_limbs_whose_middles_hang_from_the_root_are_joined_past_their_bare_controls():
    hip, knee, ankle = (np.array(bone[2]) for bone in LEG[:3])
    leg = [
        *chain("upper", "hips", [tuple(hip), tuple((hip + knee) / 2)], 0.04),
        *chain("middle", "root", [tuple((hip + knee) / 2), tuple(knee)], 0.04),
        *chain("lower", "root", [tuple(knee), tuple(ankle)], 0.04),
        *chain("fk0 fk1", "upper", [tuple(hip), tuple(knee), tuple(ankle + 0.01)], 0),
        *reparented(LEG[2:], foot="fk1"),
    ]
    rig = rigs.build("Rig", person(leg))
    skin = rig.children[0]
    for side in "LR":
        near = [v.index for v in skin.data.vertices if abs(v.co.z - ankle[2]) < 0.01 and (v.co.x > 0) == (side == "L")]
        for name in ("lower", "foot"):
            skin.vertex_groups[f"{name}.{side}"].add(near, 0.5, "REPLACE")
    walks(rig, [[f"{name}.{side}" for name in ("upper", "middle", "lower", "foot", "toe")] for side in "LR"])


def test_a_round_stump_that_the_shin_shares_is_not_rolled():
    rig = rigs.build("Teddy", person([*SHANKS, *chain("foot", "shin", [(0.1, 0, 0.08), (0.1, -0.005, 0)], 0.09)]))
    skin = rig.children[0]
    for side in "LR":
        foot = skin.vertex_groups[f"foot.{side}"]
        own = [v.index for v in skin.data.vertices if any(each.group == foot.index for each in v.groups)]
        foot.add(own, 0.55, "REPLACE")
        skin.vertex_groups[f"shin.{side}"].add(own, 0.45, "REPLACE")
    assert [leg.foot for leg in api.anatomy_of(rig).legs] == [None, None]
    walks(rig, [leg[:3] for leg in HUMAN_LEGS])


def test_bones_named_for_their_joints_start_at_the_hip_and_end_in_a_tall_boot():
    joints = [(0.15, 0, 0.95), (0.27, 0, 0.74), (0.3, 0.12, 0.4), (0.3, 0.05, 0.05)]
    sole = chain("sole", "Ankle", [(0.3, 0.2, 0.03), (0.3, -0.3, 0.03)], 0.06)
    rig = rigs.build("Troll", person([*chain("Hip Knee Ankle", "hips", joints, 0.06), *sole]))
    for side in "LR":
        weights = rig.children[0].vertex_groups
        group = weights[f"sole.{side}"]
        own = [v.index for v in rig.children[0].data.vertices if any(each.group == group.index for each in v.groups)]
        weights.remove(group)
        weights[f"Ankle.{side}"].add(own, 1, "REPLACE")
    assert [leg.foot for leg in api.anatomy_of(rig).legs] == ["Ankle.L", "Ankle.R"]
    walks(rig, [[f"{name}.{side}" for name in ("Hip", "Knee", "Ankle")] for side in "LR"])


def test_a_tall_shoe_with_a_toe_bone_is_a_foot_and_no_hock():
    joints = [(0.12, 0, 0.9), (0.12, -0.02, 0.62), (0.12, 0, 0.35), (0.12, -0.35, 0.06), (0.12, -0.6, 0.06)]
    rig = rigs.build("Toy", person(chain("thigh shin foot toe", "hips", joints, 0.06)))
    skin = rig.children[0]
    for side in "LR":
        group = skin.vertex_groups[f"foot.{side}"].index
        own = [v for v in skin.data.vertices if any(each.group == group and each.weight > 0.5 for each in v.groups)]
        for vertex in sorted(own[:8], key=lambda v: v.co.z)[:3]:
            vertex.co.y, vertex.co.z = 0.12, 0
        for vertex in sorted(own[-8:], key=lambda v: v.co.z)[:3]:
            vertex.co.z = 0
    assert [leg.foot for leg in api.anatomy_of(rig).legs] == ["foot.L", "foot.R"]
    walks(rig, HUMAN_LEGS)


def test_the_upturned_toe_of_a_long_shoe_stays_out_of_the_floor():
    joints = [(0.12, 0, 0.9), (0.12, 0, 0.42), (0.12, 0, 0)]
    rig = rigs.build("Mole", person(chain("thigh shin", None, joints, 0.09)))
    for vertex in rig.children[0].data.vertices:
        if vertex.co.z < 0.01 and vertex.co.y < -0.08:
            vertex.co.y, vertex.co.z = -0.4, 0.09
    walks(rig, [leg[:2] for leg in HUMAN_LEGS])


def test_a_prop_that_lies_a_hundred_times_too_far_off_is_no_part_of_the_body():
    rig = rigs.humanoid()
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, -90))
    prop = bpy.context.object
    prop.parent, prop.parent_type, prop.parent_bone = rig, "BONE", "hips"
    prop.matrix_world = Matrix.Translation((30, 0, -90))
    anatomy = api.anatomy_of(rig)
    assert (anatomy.notes, anatomy.forward) == ((), (0, -1, 0))
    assert not api.bake(rig).warnings


def test_a_sole_that_is_partly_weighted_to_a_stray_bone_is_named():
    rig = rigs.build("Rig", person(more=chain("stray", "root", [(0, 0, 0), (0, 0.3, 0)], 0)))
    rig.data.bones["stray"].use_deform = True
    skin = rig.children[0]
    skin.vertex_groups.new(name="stray").add([v.index for v in skin.data.vertices if v.co.z < 0.01], 0.4, "REPLACE")
    assert "is partly weighted to 'stray'" in api.bake(rig).warnings[0]


def test_a_leg_under_an_uneven_scale_keeps_its_joints_together():
    rig = rigs.humanoid()
    rigs.widen_unconnected(rig)
    assert len(api.bake(rig, direction=90, root_motion=True).warnings) == 1
    score = measure.score(rig, HUMAN_LEGS)
    assert max(score.tear, score.slide) < 1


def test_a_lunge_that_is_the_only_clip_does_not_turn_the_rig_round():
    legs = mirrored(
        chain("a b c", "back", [(0.1, 0.1, 0.5), (0.1, 0.02, 0.38), (0.1, 0.14, 0.27), (0.1, 0.1, 0)], 0.03)
    )
    rig = rigs.build(
        "Raptor", [*chain("back chest tip", None, [(0, 0.2 - 0.3 * n, 0.5) for n in range(4)], 0.1), *legs]
    )
    for bone in list(rig.data.bones):
        bone.name = bone.name.replace(".L", "x").replace(".R", "y")
    for frame, name in product(range(25), ("ax", "ay", "bx", "by")):
        bone, phase = rig.pose.bones[name], np.pi * frame / 12
        angle = 0.5 * np.sin(phase) if name[0] == "a" else 0.9 * max(np.cos(phase), 0)
        axis = bone.bone.matrix_local.to_3x3().inverted().col[0]
        bone.rotation_quaternion = Matrix.Rotation(angle, 3, axis).to_quaternion()
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    assert (api.anatomy_of(rig).forward, api.anatomy_of(rig).notes) == ((0, -1, 0), ())


def test_targets_with_a_dab_of_weight_do_not_lengthen_some_legs_of_a_spider():
    rows = {"a": -0.3, "b": -0.1, "c": 0.1, "d": 0.3}
    legs = [chain(f"{n}0 {n}1", "shell", [(x, y, 0.2) for x in (0.1, 0.45, 0.8)], 0.02) for n, y in rows.items()]
    target = chain("target", "root", [(0.8, -0.3, 0.2), (0.9, -0.3, 0.2)], 0)
    rig = rigs.build("Spider", [*ROOT, *SHELL, *mirrored([bone for leg in legs for bone in leg]), *target])
    rig.data.bones["target"].use_deform, skin = True, rig.children[0]
    tip = [vertex.index for vertex in skin.data.vertices if vertex.co.x > 0.79 and vertex.co.y < -0.25]
    skin.vertex_groups.new(name="target").add(tip, 0.3, "REPLACE")
    assert [len(leg.bones) for leg in api.anatomy_of(rig).legs] == [2] * 8


def test_ribs_under_the_shoulders_are_no_arms():
    rig = rigs.build("Rig", person(more=mirrored(chain("side", "spine", [(0, 0, 1.2), (0.55, 0, 1.2)], 0.05))))
    assert [arm.bones[-1] for arm in api.anatomy_of(rig).arms] == ["hand.L", "hand.R"]
