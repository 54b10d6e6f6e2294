"""Each kind of rig that public files have shown to be hard is read rightly, and walks with all of its skin."""

import json
from operator import itemgetter

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene import files
from footfall.scene.controls.checking import UnevenScale
from footfall.scene.rig.reading import prominence
from support import control_rigs, hard_skeletons, measure, motion, odd_skeletons, rigs, skeletons
from support.hard_skeletons import reparented
from support.odd_skeletons import SHANKS, person
from support.rigs import chain, mirrored
from support.skeletons import ARM, HUMAN_LEGS, LEG, ROOT, TORSO

pytestmark = pytest.mark.usefixtures("scene")


def legs_of(rig):
    return [list(leg.bones) for leg in api.anatomy_of(rig).legs]


def walks(rig, legs):
    result = api.bake(rig, root_motion=True)
    measure.assert_sound(measure.score(rig, legs), slip=1)
    assert not result.warnings
    return result


def drift(rig, bone, leader):
    """How far a bone's head strays over the clip, as seen from another bone."""
    own, above = motion.matrices(rig, [bone, leader]).swapaxes(0, 1)
    return np.ptp(np.linalg.solve(above, own)[:, :3, 3], axis=0).max()


def skin_on(rig, frame):
    bpy.context.scene.frame_set(frame)
    return measure.posed_points(rig.children)


def repaint(rig, bone, weights):
    """Share out again the vertices that a bone has."""
    skin = rig.children[0]
    index = skin.vertex_groups[bone].index
    own = [vertex.index for vertex in skin.data.vertices if any(each.group == index for each in vertex.groups)]
    for name, weight in weights.items():
        (skin.vertex_groups.get(name) or skin.vertex_groups.new(name=name)).add(own, weight, "REPLACE")
    return own


@pytest.mark.parametrize("design", odd_skeletons.ODD)
def test_it_is_read_and_walks(design):
    bones, legs = design()
    rig = rigs.build("Rig", bones)
    assert legs_of(rig) == legs
    anatomy = api.anatomy_of(rig)
    assert anatomy.forward == pytest.approx((0, -1, 0))
    if design is odd_skeletons.pillars_round_a_belly:
        assert [leg.knee for leg in anatomy.legs] == ["backward", "backward", "forward", "forward"]
    if design is not odd_skeletons.long_sword:  # which would plough the floor
        walks(rig, legs)


def test_bones_with_no_parents_keep_together_in_the_clip_and_in_its_export(tmp_path):
    rig = rigs.build("Puma", odd_skeletons.without_parents()[0])
    anatomy = api.anatomy_of(rig)
    assert (anatomy.body, anatomy.head, anatomy.tails) == ("hips", "head", (("t2", "t1", "t0"),))
    api.bake(rig, fps=30)
    assert max(drift(rig, *pair) for pair in (("head", "neck"), ("t2", "t1"), ("hind1.L", "hind0.L"))) < 1e-3
    before = skin_on(rig, 9)
    api.export(rig, tmp_path / "a.glb")
    files.load(tmp_path / "a.glb")
    copy = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    assert copy.data.bones["hind1.L"].parent.name == "hind0.L"
    measure.assert_sound(measure.score(copy, skeletons.BEAST_LEGS), slip=1.5)
    assert np.ptp(skin_on(copy, 9), axis=0) == pytest.approx(np.ptp(before, axis=0), abs=0.1)


def test_a_weighted_target_and_a_shield_on_a_control_go_with_their_limbs():
    target = chain("target", None, [(0.1, 0, 0.08), (0.1, 0.2, 0.08)], 0.001)
    shield = [*chain("grip", "chest", [(0.72, 0, 1.43), (0.8, 0, 1.43)], 0),
              *chain("plate", "grip", [(0.8, 0.3, 1.43), (0.8, -0.4, 1.43)], 0.1)]  # fmt: skip
    rig = rigs.build("Knight", person([*LEG, *target], [*ARM, *shield]))
    for side in "LR":
        rig.children[0].vertex_groups.remove(rig.children[0].vertex_groups[f"target.{side}"])
        repaint(rig, f"foot.{side}", {f"target.{side}": 0.3})
    assert (legs_of(rig), len(api.anatomy_of(rig).arms)) == (HUMAN_LEGS, 2)
    api.bake(rig)
    assert max(drift(rig, "target.L", "foot.L"), drift(rig, "plate.R", "hand.R")) < 1e-3


def test_pincers_that_are_laid_out_are_held_in_front():
    rig = rigs.build("Scorpion", odd_skeletons.flat_with_pincers()[0])
    api.bake(rig)
    shoulder, wrist = motion.heads(rig, ["p0.L", "jaw0.L"]).swapaxes(0, 1)
    assert ((wrist - shoulder) @ motion.FORWARD).min() > 0.2


def test_a_small_claw_is_no_leg_if_its_twin_is_a_large_one():
    bones, legs = hard_skeletons.lobster()
    joints = [(0.06, -0.25, 0.2), (0.3, -0.35, 0.35), (0.5, -0.5, 0.25), (0.6, -0.6, 0.06)]
    small = mirrored(chain("p0 p1 p2", "head", joints, 0.015))[3:]
    large = mirrored(chain("p0 p1 p2", "head", joints, [0.015, 0.05, 0.07, 0.02]))[:3]
    body = [bone for bone in bones if bone[0][:2] not in ("p0", "p1", "p2", "p3")]
    assert legs_of(rigs.build("Fiddler", [*body, *large, *small])) == legs


def test_twins_that_hang_from_different_bones_of_the_back_are_paired_by_name():
    back = chain("rump waist chest head", "root", [(0, y, 0.8) for y in (0.7, 0.15, -0.35, -0.8, -1.1)], 0.15)
    sockets = {"hind.L": ("rump", 0.62, 0.2), "hind.R": ("waist", 0.36, -0.1)}
    sockets |= {"fore.L": ("chest", -0.38, -0.3), "fore.R": ("waist", -0.1, 0.05)}
    limbs = {}
    for name, (parent, y, step) in sockets.items():
        x, names = 0.16 if name[-1] == "L" else -0.16, [name.replace(".", f"_{part}.") for part in ("up", "mid", "low")]
        knee = np.array([x, y + step / 2, 0.6 - np.sqrt(0.3**2 - step**2 / 4)])
        ankle = knee + (0, step / 2 + 0.04, knee[2] - 0.6)
        limbs[name] = chain(" ".join(names), parent, [(x, y, 0.6), knee, ankle, ankle - (0, 0.08, 0)], 0.03)
    anatomy = api.detect(rigs.build("Wolf", [*ROOT, *back, *(bone for limb in limbs.values() for bone in limb)]))
    assert anatomy.forward == pytest.approx((0, -1, 0), abs=0.01)
    assert [leg.bones[0] for leg in anatomy.legs] == ["fore_up.L", "fore_up.R", "hind_up.L", "hind_up.R"]


def test_feet_that_hang_from_one_base_bone_are_put_on_their_legs():
    body = chain(
        "rump chest neck head", None, [(0, 0.2, 0.5), (0, 0, 0.5), (0, -0.3, 0.6), (0, -0.3, 0.9), (0, -0.3, 1.1)], 0.1
    )
    thigh = chain("thigh", "chest", [(0.15, 0, 0.35), (0.15, 0, 0.04)], 0.02)
    web = chain("web", "base", [(0.15, 0, 0.03), (0.15, -0.18, 0.02)], 0.02)
    rig = rigs.build("Duck", [*chain("base", None, [(0, 0.1, 0), (0, -0.1, 0)], 0), *body, *mirrored([*thigh, *web])])
    assert legs_of(rig) == [[f"thigh.{side}", f"web.{side}"] for side in "LR"]
    walks(rig, legs_of(rig))


def test_a_spur_that_the_shin_shares_with_the_foot_bears_like_a_heel():
    spur = chain("spur", "foot", [(0.1, 0.24, 0.03), (0.1, 0.45, 0.03)], 0.01)
    rig = rigs.build("Raptor", person([*LEG, *spur]))
    for side in "LR":
        repaint(rig, f"spur.{side}", {f"spur.{side}": 0, f"shin.{side}": 0.51, f"foot.{side}": 0.49})
    sole = walks(rig, HUMAN_LEGS).clip.character.legs[0].sole
    assert (sole.ankle - sole.probes.points)[:, 0].max() > 0.4


def test_an_upper_arm_that_is_named_for_its_shoulder_joint_is_no_blade():
    back = chain("rump chest head", "root", [(0, y, 0.95) for y in (0.5, -0.1, -0.7, -1.1)], 0.2)
    fore = [(0.2, -0.6, 0.76), (0.2, -0.3, 0.48), (0.2, -0.34, 0.08), (0.2, -0.42, 0.04), (0.2, -0.54, 0.04)]
    hind = [(0.2, 0.5, 0.76), (0.2, 0.24, 0.36), (0.2, 0.48, 0.08), (0.2, 0.26, 0.04)]
    limbs = [*chain("shoulder elbow wrist palm", "chest", fore, 0.04), *chain("hip knee ankle", "rump", hind, 0.04)]
    assert legs_of(rigs.build("Bear", [*ROOT, *back, *mirrored(limbs)]))[0][0] == "shoulder.L"


def test_a_last_joint_on_the_floor_under_its_own_skin_is_read():
    joints = [(0.1, 0, 0.95), (0.1, -0.05, 0.5), (0.1, 0, 0), (0.1, -0.1, 0.03)]
    rig = rigs.build("Peg", person(chain("thigh shin tip", "hips", joints, 0.03)))
    for vertex in rig.children[0].data.vertices:
        vertex.co.z = max(vertex.co.z, 0.004)
    assert [leg[:2] for leg in legs_of(rig)] == [[f"thigh.{side}", f"shin.{side}"] for side in "LR"]


def test_a_robe_on_connected_legs_stays_out_of_the_floor():
    joints = [(0, 0, 0.95), (0.15, 0, 0.9), (0.15, 0, 0.5), (0.15, 0, 0)]
    rig = rigs.build("Wizard", person(chain("hip thigh shin", "hips", joints, [0.05, 0.1, 0.25, 0.38])))
    assert legs_of(rig) == [[f"thigh.{side}", f"shin.{side}"] for side in "LR"]
    walks(rig, legs_of(rig))


def test_a_foot_bone_that_hardly_moves_its_shoe_is_not_rolled():
    rig = rigs.build("Goblin", person([*SHANKS, *chain("foot", "shin", [(0.1, 0, 0.08), (0.1, -0.2, 0.02)], 0.04)]))
    for side in "LR":
        repaint(rig, f"foot.{side}", {f"shin.{side}": 0.8, f"foot.{side}": 0.2})
    assert [leg.foot for leg in api.anatomy_of(rig).legs] == [None, None]
    walks(rig, legs_of(rig))


def test_a_foot_that_floats_under_a_bare_leg_of_a_control_rig_is_on_that_leg():
    bare = [(*bone[:4], 0, 0) for bone in SHANKS]
    helper = chain("helper", "hips", [(0.1, 0.1, 0.3), (0.1, 0.2, 0.3)], 0)
    rig = rigs.build("Kiwi", person([*bare, *helper, *reparented(LEG[2:], foot="helper")]))
    for side in "LR":
        rig.data.bones[f"thigh.{side}"].use_deform = rig.data.bones[f"shin.{side}"].use_deform = True
        rig.pose.bones[f"helper.{side}"].constraints.new("LIMIT_SCALE")
    assert legs_of(rig) == HUMAN_LEGS


def test_a_foot_that_copies_its_control_from_rest_follows_the_walk():
    rig = control_rigs.with_ik()
    copies = [each for bone in rig.pose.bones for each in bone.constraints if each.type == "COPY_ROTATION"]
    for each in copies:
        each.owner_space, each.target_space = "LOCAL_WITH_PARENT", "LOCAL_OWNER_ORIENT"
    assert copies
    api.bake(rig)
    measure.assert_sound(measure.score(rig, HUMAN_LEGS), slip=1)


@pytest.mark.parametrize(("axis", "degrees"), [("X", -90), ("Y", 90)])
def test_a_rig_that_lies_down_walks_upright(scene, axis, degrees):
    rig = rigs.humanoid()
    rig.matrix_world = Matrix.Rotation(np.radians(degrees), 4, axis)
    scene.view_layers[0].update()
    walks(rig, HUMAN_LEGS)
    head, foot = motion.heads(rig, ["head", "foot.L"]).swapaxes(0, 1)
    assert (head - foot)[:, 2].min() > 1.2


def test_front_and_back_in_the_names_of_the_legs_outweigh_left_and_right():
    legs = [chain(f"{end}_0 {end}_1", "shell", [(0.1, 0.1 * y, 0.3), (0.45, 0.45 * y, 0.35), (0.5, 0.5 * y, 0)], 0.02)
            for end, y in (("front", 1), ("back", -1))]  # fmt: skip
    shell = chain("shell", "root", [(0, 0, 0.25), (0, 0, 0.4)], 0.15)
    anatomy = api.detect(rigs.build("Mech", [*ROOT, *shell, *mirrored([*legs[0], *legs[1]])]))
    assert anatomy.forward == (0, 1, 0)
    assert "named left are on the right" in anatomy.doubts[0].taken


def test_broad_flat_limbs_are_wings_and_a_stout_rump_does_not_flop():
    wing = chain("w0 w1 w2", "chest", [(x, 0, 1.4) for x in (0.1, 0.7, 1.2, 1.7)], 0.03)
    vanes = [chain(f"v{n}", "w1", [(1, 0, 1.4), (1, y, 1.4)], 0.03)[0] for n, y in enumerate((-0.25, 0.3))]
    rump = chain("r0 r1 r2", "chest", [(0, 0.1 * n, 1.4 + 0.05 * n) for n in range(1, 5)], 0.25)
    rig = rigs.build("Duck", [*ROOT, *TORSO, *rump, *mirrored([*LEG, *wing, *vanes])])
    assert (len(api.anatomy_of(rig).wings), api.anatomy_of(rig).arms) == (2, ())
    api.bake(rig)
    assert drift(rig, "r2", "chest") < 1e-3


def test_skin_that_no_reading_can_move_is_reported():
    rig = rigs.humanoid()
    rig.children[0].vertex_groups["head"].remove(repaint(rig, "head", {})[-8:])
    assert any("has no weights, so it stays behind" in each for each in api.bake(rig).warnings)
    rig = rigs.humanoid("Other")
    rig.children[0].data.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    assert any("does not lie on its bones" in each for each in api.bake(rig).warnings)


def test_thick_flat_legs_stand_on_their_rims_and_carry_their_claws():
    rows = {"a": -0.27, "b": 0, "c": 0.27}
    legs = [
        bone
        for name, y in rows.items()
        for bone in (
            *chain(f"{name}0 {name}1", "shell", [(x, y, 0.12) for x in (0.05, 0.35, 0.65)], [0.05, 0.06, 0.11]),
            *chain(f"{name}claw", "root", [(0.65, y, 0.13), (0.65, y, 0.25)], 0.02),
        )
    ]
    shell = chain("shell head", "root", [(0, y, 0.35) for y in (0.3, -0.3, -0.5)], 0.15)
    rig = rigs.build("Beetle", [*ROOT, *shell, *mirrored(legs)])
    assert legs_of(rig) == [[f"{name}0.{side}", f"{name}1.{side}"] for name in rows for side in "LR"]
    walks(rig, legs_of(rig))
    assert drift(rig, "aclaw.L", "a1.L") < 1e-3


def test_hip_bones_on_a_rig_that_is_scaled_unevenly_keep_the_feet_still():
    hip = chain("hip", "hips", [(0, 0, 1), (0.1, 0, 0.92)], 0.03)
    rig = rigs.build("Villager", person([*hip, *reparented(LEG, thigh="hip")]))
    rigs.widen_unconnected(rig)
    assert legs_of(rig) == HUMAN_LEGS
    api.bake(rig, root_motion=True)
    assert measure.score(rig, HUMAN_LEGS).slide < 1


def test_a_knee_that_is_pressed_far_back_under_an_erect_body_bends_forward():
    joints = [(0.1, 0, 0.92), (0.1, 0.06, 0.5), (0.1, 0, 0.08), (0.1, -0.2, 0.02)]
    anatomy = api.detect(rigs.build("Shepherd", person(chain("thigh shin foot", "hips", joints, 0.04))))
    assert ([leg.knee for leg in anatomy.legs], anatomy.doubts[0].kind) == (["forward"] * 2, "knee")


ODD_RIGS = rigs.SHARED / "odd_rigs" / "rigs.json"


@pytest.mark.skipif(not ODD_RIGS.exists(), reason="../shared/odd_rigs is not here")
@pytest.mark.parametrize("label", json.loads(ODD_RIGS.read_text()) if ODD_RIGS.exists() else [], ids=itemgetter("file"))
def test_shared_odd_rigs(label):
    try:
        files.load(ODD_RIGS.with_name(label["file"]))
    except FootfallError as error:
        assert "has Draco compression" in str(error)
        pytest.skip("this build of Blender cannot read Draco")
    rig = max((each for each in bpy.context.scene.objects if each.type == "ARMATURE"), key=prominence)
    anatomy = api.detect(rig)
    assert anatomy.forward == ((-1, 0, 0) if label["forward"] == "-X" else (0, -1, 0))
    assert [(leg.side, list(leg.bones)) for leg in anatomy.legs] == [
        (leg["side"], leg["bones"]) for leg in label["legs"]
    ]
    assert all(left.knee == right.knee for left, right in zip(anatomy.legs[::2], anatomy.legs[1::2]))
    result = api.bake(rig)
    assert max(result.quality.slide, result.quality.sink) <= 1
    stretched = np.ptp(rig.matrix_world.to_scale()) > 1e-3
    assert [type(each) for each in result.obstacles] == [UnevenScale] * int(stretched)
