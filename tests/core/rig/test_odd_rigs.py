"""Rigs built in ways that the usual ones are not, each walked and read off the evaluated rig."""

import numpy as np
import pytest

from footfall import api
from footfall.scene.generated.course import extrude
from support import measure, motion, rigs, skeletons
from support.rigs import chain, mirrored
from support.skeletons import ARM, LEG, ROOT, TORSO

pytestmark = pytest.mark.usefixtures("scene")


def person(leg=LEG, arm=ARM, extras=()):
    return rigs.build("Person", [*ROOT, *TORSO, *mirrored([*leg, *arm]), *extras])


def walks_well(rig):
    legs = [list(leg.bones) for leg in api.anatomy_of(rig).legs]
    result = api.bake(rig, root_motion=True)
    measure.assert_good_walk(measure.score(rig, legs))
    assert not result.warnings
    motion.assert_no_pops(rig, legs, rates=(60, 120), root_motion=True)


def give_skin(rig, source, target):
    skin = rig.children[0]
    group = skin.vertex_groups[source]
    own = [vertex.index for vertex in skin.data.vertices if any(each.group == group.index for each in vertex.groups)]
    skin.vertex_groups[target].add(own, 1, "REPLACE")
    skin.vertex_groups.remove(group)


@pytest.mark.parametrize("shoe", [0.06, 0.2, 0.42])
def test_a_leg_with_no_foot_bone_bends_forward_whatever_its_shoe(shoe):
    leg = chain("thigh shin", "hips", [(0.1, 0, 0.92), (0.1, 0, 0.48), (0.1, 0, 0)], 0.06)
    rig = person([*leg, *chain("shoe", "shin", [(0.1, 0.05, 0.04), (0.1, -shoe, 0.04)], 0.06)])
    for side in "LR":
        give_skin(rig, f"shoe.{side}", f"shin.{side}")
    assert [(leg.bones, leg.knee) for leg in api.detect(rig).legs] == [
        ((f"thigh.{side}", f"shin.{side}"), "forward") for side in "LR"
    ]
    walks_well(rig)


def test_twist_joints_placed_by_eye_are_not_knees():
    joints = [(0.1, 0, 0.92), (0.1, -0.02, 0.84), (0.11, -0.03, 0.52), (0.12, -0.012, 0.3), (0.12, -0.01, 0.08)]
    rig = person(chain("a b c d foot", "hips", [*joints, (0.12, -0.2, 0.02)], 0.04))
    walks_well(rig)
    bends = np.diff(motion.pitches(rig, ["a.L", "b.L", "c.L", "d.L", "foot.L"]))
    assert np.ptp(bends[:, [0, 2]], axis=0).max() < 1
    assert np.ptp(bends[:, 1]) > 45


def test_toes_that_all_hang_from_the_shank_move_as_one_foot():
    ankle = (0.12, 0, 0.03)
    leg = chain("thigh shin shank", "hips", [(0.1, 0, 0.92), (0.12, -0.2, 0.66), (0.12, 0.1, 0.36), ankle], 0.03)
    tips = {"inner": (0.02, -0.2), "middle": (0.12, -0.25), "outer": (0.22, -0.2), "hind": (0.12, 0.14)}
    rig = person([*leg, *(chain(name, "shank", [ankle, (*tip, 0.02)], 0.025)[0] for name, tip in tips.items())])
    walks_well(rig)
    toes = motion.matrices(rig, [f"{name}.L" for name in tips])
    assert np.ptp(np.linalg.solve(toes[:, :1], toes), axis=0).max() < 1e-3


def test_a_spur_does_not_turn_a_reverse_kneed_walker_round():
    leg = chain("a b c", "hips", [(0.15, 0, 0.92), (0.15, 0.3, 0.55), (0.15, 0, 0.1), (0.15, -0.3, 0.04)], 0.06)
    rig = person([*leg, *chain("d", "c", [(0.15, 0, 0.09), (0.15, 0.18, 0.03)], 0.04)])
    anatomy = api.detect(rig)
    assert anatomy.forward == pytest.approx((0, -1, 0))
    assert {leg.knee for leg in anatomy.legs} == {"backward"}


def test_a_crouching_thigh_is_not_a_hip_bone():
    hind = [(0.08, 0.35, 0.58), (0.15, 0.05, 0.35), (0.14, 0.45, 0.05), (0.14, 0.1, 0.025), (0.14, -0.02, 0.02)]
    legs = mirrored([*skeletons.FORE, *chain("a b c d", "hips", hind, 0.03)])
    rig = rigs.build("Hare", [*ROOT, *skeletons.BARREL, *skeletons.NECK, *legs])
    assert [leg.bones[0] for leg in api.detect(rig).legs[2:]] == ["a.L", "a.R"]


def test_a_torso_that_ends_in_a_plait_is_not_a_tail():
    waist = chain("waist", "hips", [(0, 0.02, 0.95), (0, 0, 1.08)], 0.1)
    plait = chain("p0 p1", "head", [(0, 0.1, 1.7), (0, 0.2, 1.55), (0, 0.25, 1.35)], 0.02)
    torso = [("spine", "waist", *TORSO[1][2:]), *TORSO[2:], *plait]
    bones = [*ROOT, TORSO[0], *waist, *torso, *mirrored([*LEG, *ARM])]
    names = {"head": "skull"}
    anatomy = api.detect(rigs.build("Person", [(names.get(a, a), names.get(b, b), *rest) for a, b, *rest in bones]))
    assert (anatomy.tails, len(anatomy.arms), anatomy.spine[-1]) == ((), 2, "chest")


def test_an_arm_starts_after_both_collar_bone_and_shoulder_blade():
    joints = [(x, 0, 1.43) for x in (0.02, 0.11, 0.19, 0.33, 0.47, 0.72, 0.82)]
    rig = person(arm=chain("clavicle shoulder a b c hand", "chest", joints, 0.04))
    assert api.detect(rig).arms[0].bones[0] == "a.L"


def test_a_rig_modelled_in_mid_stride_walks_evenly_on_flat_feet():
    rig = rigs.build("Person", skeletons.mid_stride()[0])
    walks_well(rig)
    feet = [motion.pitches(rig, [f"foot.{side}", f"toe.{side}"]) for side in "LR"]
    assert np.median(feet[1]) == pytest.approx(np.median(feet[0]), abs=8)


@pytest.mark.parametrize("across", [(0, 0, 1), (0, -1, 0)], ids=["palms forward", "palms down"])
def test_lowered_hands_face_the_thighs(across):
    fingers = []
    for number in (-1, 0, 1):
        joints = [tuple(np.add((x, 0, 1.43), 0.03 * number * np.array(across))) for x in (0.82, 0.87, 0.92)]
        fingers += chain(f"f{number}a f{number}b", "hand", joints, 0.008)
    rig = person(arm=[*ARM, *fingers])
    api.bake(rig)
    for side in "LR":
        knuckles = np.diff(motion.heads(rig, [f"f-1a.{side}", f"f1a.{side}"]), axis=1)[:, 0] / 0.06
        assert (knuckles @ motion.FORWARD).mean() > 0.8


def test_a_knee_modelled_pressed_back_still_bends_forward():
    joints = [(0.1, 0, 0.92), (0.1, 0.025, 0.5), (0.1, 0, 0.08), (0.1, -0.13, 0.02), (0.1, -0.2, 0.02)]
    rig = person(chain("thigh shin foot toe", "hips", joints, 0.04))
    walks_well(rig)
    assert np.diff(motion.pitches(rig, rigs.LEGS["humanoid"][0][:3])).max() < 0


@pytest.mark.parametrize(
    "outline",
    [
        [(0.1, 0.2), (0.15, 0.16), (0.4, 0.19), (0.65, 0.2), (0.9, 0.19)],
        [(0.1, 0.06), (0.16, 0.07), (0.35, 0.4), (0.6, 0.28), (0.75, 0)],
    ],
    ids=["laid out flat with a kink", "slung low"],
)
def test_odd_spider_legs_arch(outline):
    legs = []
    for number, (x, y) in enumerate([(0.7, -0.7), (0.7, 0.7)]):
        names = " ".join(f"{part}{number}" for part in "abcd")
        legs += chain(names, "shell", [(out * x, out * y, z) for out, z in outline], [0.02, 0.02, 0.02, 0.015, 0.003])
    shell = chain("shell", "root", [(0, 0, outline[0][1]), (0, 0, 0.3)], 0.1)
    rig = rigs.build("Bug", [*ROOT, *shell, *mirrored(legs)])
    api.bake(rig, root_motion=True)
    chains = [leg.bones for leg in api.anatomy_of(rig).legs]
    score = measure.score(rig, chains)
    assert len(chains) == 4
    measure.assert_sound(score, slip=1)
    motion.assert_no_pops(rig, chains)


def short_armed_dog():
    fore = [(0.1, -0.3, 0.5), (0.1, -0.2, 0.4), (0.1, -0.36, 0.12), (0.1, -0.44, 0.04), (0.1, -0.55, 0.02)]
    legs = mirrored([*chain("humerus radius paw toes", "withers", fore, 0.025), *skeletons.HIND])
    return rigs.build("Dog", [*ROOT, *skeletons.BARREL, *skeletons.NECK, *legs])


def test_short_forelegs_walk_well_with_one_stride_in_a_loop_and_on_a_path():
    rig = short_armed_dog()
    walks_well(rig)
    loop = api.bake(rig).clip
    steps = api.bake(rig, distance=8, terrain=extrude("Floor", [np.array([(-3.0, 0), (12, 0)])], 1, 6)).clip.plan.steps
    assert -np.diff(steps.position[steps.leg == 0, 1])[3:-3] == pytest.approx(loop.speed * loop.seconds, rel=0.01)


@pytest.mark.parametrize("gait", ["walk", "gallop"])
@pytest.mark.parametrize("design", [skeletons.elephant, skeletons.lizard])
def test_trunks_and_tails_stay_above_the_floor(scene, design, gait):
    rig = rigs.build("Beast", design()[0])
    result = api.bake(rig, gait=gait)
    for frame in range(scene.frame_start, scene.frame_preview_end):
        scene.frame_set(frame)
        assert measure.posed_points(rig.children)[:, 2].min() > -0.015 * result.clip.character.leg_length


def test_a_pedestal_on_the_root_is_not_the_body():
    pedestal = chain("root", None, [(0, 0, 0), (0, 0, 0.01)], 0.5)
    anatomy = api.detect(rigs.build("Figurine", [*pedestal, *TORSO, *mirrored([*LEG, *ARM])]))
    assert (anatomy.root, anatomy.body) == ("root", "hips")


@pytest.mark.parametrize(("kind", "degrees"), [("humanoid", -90), ("quadruped", 90)])
def test_a_rig_that_is_tipped_over_is_told_to_stand_up(scene, kind, degrees):
    rig = getattr(rigs, kind)()
    rig.rotation_euler.x = np.radians(degrees)
    scene.view_layers[0].update()
    assert any("upright" in note for note in api.detect(rig).notes)
