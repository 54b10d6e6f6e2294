"""Builds that public files have shown to walk badly, though their legs were easy to find."""

import numpy as np
import pytest

from footfall import api
from support import measure, motion, rigs
from support.odd_skeletons import SHELL, person
from support.rigs import chain, mirrored
from support.skeletons import ARM, BARREL, BEAST_LEGS, FORE, HIND, LEG, NECK, ROOT, TORSO, _line

pytestmark = pytest.mark.usefixtures("scene")


def beast(fore=FORE, hind=HIND, more=()):
    return rigs.build("Beast", [*ROOT, *BARREL, *NECK, *mirrored([*fore, *hind]), *more])


def drift(rig, bone, leader):
    own, above = motion.matrices(rig, [bone, leader]).swapaxes(0, 1)
    return np.ptp(np.linalg.solve(above, own)[:, :3, 3], axis=0).max()


def comb(spacing, knee=(0.4, 0.45), tip=0.6):
    joints = ((0.1, 0.2), knee, (tip, 0))
    rows = {name: (place - 1.5) * spacing for place, name in enumerate("abcd")}
    legs = (chain(f"{n}0 {n}1", "shell", [(x, y, z) for x, z in joints], [0.02, 0.02, 0.003]) for n, y in rows.items())
    head = chain("head", "shell", [(0, -0.3, 0.2), (0, -0.45, 0.2)], 0.08)
    return [*ROOT, *SHELL, *head, *mirrored([bone for leg in legs for bone in leg])]


def test_straight_hind_legs_that_rest_far_behind_do_not_crouch():
    joints = [(0.1, 0.32, 0.55), (0.1, 0.435, 0.3), (0.1, 0.56, 0.04), (0.1, 0.49, 0.02)]
    rig = beast(hind=chain("hind0 hind1 hind2", "hips", joints, 0.03))
    api.bake(rig)
    assert motion.heads(rig, ["hind0.L"])[..., 2].mean() > 0.52


def test_tall_hooves_do_not_pass_through_each_other():
    def leg(name, parent, y, knee):
        joints = [(0.1, y, 0.55), (0.1, y + knee, 0.3), (0.1, y, 0.06), (0.1, y - 0.17, 0.06)]
        return chain(f"{name}0 {name}1 {name}2", parent, joints, [0.03, 0.03, 0.14, 0.14])

    rig = beast(leg("fore", "withers", -0.25, 0.04), leg("hind", "hips", 0.28, -0.06))
    api.bake(rig)
    fore, hind = motion.heads(rig, ["fore2.L", "hind2.L"]).swapaxes(0, 1)
    assert (hind - fore)[:, 1].min() > 0.12  # a hoof is 0.17 long, and the fore one is lifted and tipped by then


def test_a_leg_on_the_middle_line_has_a_lane_of_its_own():
    side = [(0.04, -0.02, 0.92), (0.1, -0.06, 0.5), (0.17, -0.04, 0.08), (0.17, -0.15, 0.02)]
    odd = [(0, 0.1, 0.92), (0, 0.08, 0.5), (0, 0.14, 0.08), (0, 0.03, 0.02)]
    legs = [*mirrored(chain("thigh shin foot", "hips", side, 0.03)), *chain("leg0 leg1 leg2", "hips", odd, 0.03)]
    rig = rigs.build("Tripod", [*ROOT, *TORSO, *legs])
    api.bake(rig)
    assert np.abs(motion.heads(rig, ["foot.L", "foot.R"])[..., 0]).min() > 0.13


def test_crowded_legs_that_stand_side_by_side_are_fanned_out():
    rig = rigs.build("Spider", comb(0.15))
    result = api.bake(rig)
    knees = motion.heads(rig, [f"{name}1.L" for name in "abcd"])
    assert np.diff(knees[..., 1]).min() > 0.04
    assert not result.warnings


def test_a_dab_of_weight_on_an_ik_target_goes_with_its_leg():
    rig = rigs.build("Crab", [*comb(0.3), *chain("target", "root", [(0.6, 0.45, 0), (0.6, 0.55, 0)], 0)])
    rig.data.bones["target"].use_deform = True
    skin = rig.children[0]
    tip = min(skin.data.vertices, key=lambda vertex: np.linalg.norm(np.subtract(vertex.co, (0.6, 0.45, 0))))
    skin.vertex_groups.new(name="target").add([tip.index], 0.4, "REPLACE")
    api.bake(rig)
    assert drift(rig, "target", "d1.L") < 1e-3


def test_the_tip_of_a_tail_that_hangs_from_nothing_goes_with_the_tail():
    tail = _line("tail", "hips", (0, 0.4, 0.6), (0, 0.8, 0.35), 2, 0.03)
    rig = beast(more=[*tail, *chain("tuft", None, [(0, 0.8, 0.35), (0, 0.92, 0.3)], 0.04)])
    assert api.anatomy_of(rig).tails == (("tail0", "tail1", "tuft"),)
    api.bake(rig)
    assert drift(rig, "tuft", "tail1") < 1e-3


def test_antlers_that_hang_from_the_neck_are_no_wings():
    antler = _line("a", "neck", (0, -0.48, 0.75), (0.25, -0.3, 1.1), 3, 0.015)
    rig = beast(more=mirrored(antler))
    anatomy = api.anatomy_of(rig)
    assert (anatomy.wings, anatomy.arms) == ((), ())
    api.bake(rig)
    assert drift(rig, "a2.L", "head") < 1e-3
    measure.assert_sound(measure.score(rig, BEAST_LEGS), slip=1)


def test_a_leg_beside_a_fat_abdomen_is_not_taken_for_its_foot():
    rows = {"a": -0.2, "b": -0.08, "c": 0.04}
    legs = [chain(name, "thorax", [(0.14, y, 0.2), (0.24, y, 0)], 0.02)[0] for name, y in rows.items()]
    trunk = chain("thorax n0 n1 n2 head", None, [(0, y, 0.12) for y in (-0.04, -0.2, -0.25, -0.3, -0.35, -0.5)], 0.07)
    belly = chain("belly0 belly1 belly2", "thorax", [(0, y, 0.16) for y in (0.04, 0.18, 0.3, 0.7)], 0.13)
    rig = rigs.build("Ant", [*trunk, *belly, *mirrored(legs)])
    skin = rig.children[0]
    dab = min(skin.data.vertices[5 * 24 : 6 * 24], key=lambda vertex: abs(vertex.co.y) - vertex.co.x)
    skin.vertex_groups["belly0"].remove([dab.index])
    skin.vertex_groups["belly2"].add([dab.index], 1, "REPLACE")
    assert len(api.anatomy_of(rig).legs) == 6


def test_a_side_that_hangs_from_a_copy_of_the_body_is_still_paired():
    def side(x, parent, tag):
        tips = {"a": (0.6, -0.2), "b": (0.62, 0.02), "c": (0.58, 0.22)}
        skew = 0.03 * (x < 0)  # placed by eye
        return [
            bone
            for name, (out, y) in tips.items()
            for bone in chain(
                f"{name}{tag}0 {name}{tag}1",
                parent,
                [(0.1 * x, y / 3, 0.2), (0.4 * x, 0.7 * y + skew, 0.35 + skew), (out * x, y + skew, 0)],
                [0.02, 0.02, 0.003],
            )
        ]

    copy = chain("copy", "shell", [(0, 0.3, 0.2), (0, -0.3, 0.2)], 0.05)
    anatomy = api.anatomy_of(rigs.build("Crab", [*ROOT, *SHELL, *copy, *side(1, "shell", "p"), *side(-1, "copy", "q")]))
    assert len(anatomy.legs) == 6
    assert abs(anatomy.forward[1]) > 0.99


def test_a_sole_that_is_partly_weighted_to_the_other_foot_is_named():
    rig = rigs.humanoid()
    skin = rig.children[0]
    toe = skin.vertex_groups["toe.L"].index
    own = [each for each in skin.data.vertices if any(group.group == toe for group in each.groups)]
    tip = min(own, key=lambda vertex: vertex.co.y + 3 * vertex.co.z)
    skin.vertex_groups["foot.R"].add([tip.index], 0.6, "REPLACE")
    assert "The foot of leg L is partly weighted to 'foot.R'" in api.bake(rig).warnings[0]


def test_a_weighted_heel_is_not_taken_for_the_toe():
    heel = chain("heel", "foot", [(0.04, 0.05, 0), (0.3, 0.05, 0)], 0.03)
    anatomy = api.anatomy_of(rigs.build("Knight", person([*LEG, *heel])))
    assert [leg.bones[-1] for leg in anatomy.legs] == ["toe.L", "toe.R"]


def test_thin_flat_legs_do_not_stand_on_the_belly_at_their_hips():
    rows = {"a": -0.25, "b": 0, "c": 0.25}
    joints = ((0.1, 0), (0.25, 0.12), (0.7, 0))
    legs = [
        bone
        for name, y in rows.items()
        for bone in chain(f"{name}0 {name}1", "shell", [(x, y + dy, 0.12) for x, dy in joints], [0.06, 0.02, 0.01])
    ]
    head = chain("head", "shell", [(0, -0.3, 0.2), (0, -0.45, 0.2)], 0.08)
    rig = rigs.build("Beetle", [*ROOT, *SHELL, *head, *mirrored(legs)])
    assert not api.bake(rig).warnings
    measure.assert_sound(measure.score(rig, [list(leg.bones) for leg in api.anatomy_of(rig).legs]), slip=1)


def test_turning_a_doubtful_front_round_swaps_the_head_and_the_tail():
    ends = [
        _line(name, "mid", (0, 0.3 * way, 0.6), (0, 0.7 * way, 0.6), 2, 0.05) for name, way in (("p", -1), ("q", 1))
    ]
    legs = [
        chain(f"{name}0 {name}1", "mid", [(0.1, y, 0.55), (0.1, y, 0.3), (0.1, y, 0)], 0.03)
        for name, y in (("a", -0.25), ("b", 0.25))
    ]
    middle = chain("mid", "root", [(0, 0, 0.55), (0, 0, 0.65)], 0.2)
    rig = rigs.build("Pushmi", [*ROOT, *middle, *ends[0], *ends[1], *mirrored([*legs[0], *legs[1]])])
    for bone in list(rig.data.bones):  # left and right would tell the front
        bone.name = bone.name.replace(".L", "x").replace(".R", "y")
    before = api.anatomy_of(rig)
    assert (before.doubts[0].kind, before.head[0], before.tails) == ("forward", "p", (("q0", "q1"),))
    after = api.take_other_reading(rig, 1)
    assert (after.forward, after.head[0], after.tails) == ((0, 1, 0), "q", (("p0", "p1"),))


def test_a_staff_in_a_t_pose_is_carried_and_does_not_lie_across_the_body():
    staff = chain("staff", "hand.R", [(-0.8, 0, 1.43), (-0.8, 0, 0.3)], 0.02)
    rig = rigs.build("Shepherd", person(LEG, ARM, staff))
    api.bake(rig)
    ways = motion.matrices(rig, ["staff"])[:, 0, :3, 1]
    assert ways[:, 2].max() < -0.7
