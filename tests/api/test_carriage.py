"""The rig's own clips say how it carries its tail, head, wings, pincers and hands."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from footfall import api
from footfall.scene.keys.fcurves import fcurves_of
from support import control_rigs, drawing, examples, measure, motion, poses, rigs, skeletons
from support.addon import sidebar  # noqa: F401

pytestmark = pytest.mark.usefixtures("scene")
TAIL = [f"tail{n}" for n in range(1, 5)]


def clip(rig, name, bends, axis=(1, 0, 0)):
    """An action of the whole body, in which these bones are bent by some degrees about an axis of the armature."""
    keys = {}
    for bone in rig.pose.bones:
        own = bone.bone.matrix_local.to_3x3().transposed() @ Quaternion(axis, 1).axis
        keys[bone.name, "rotation_quaternion"] = [Quaternion(own, np.radians(bends.get(bone.name, 0)))] * 2
        bone.rotation_mode = "QUATERNION"
    action = poses.hand_made(rig, name, keys)
    action.use_fake_user = True
    return action


def rises(rig, bone):
    """Degrees above the level that a bone points, on each frame."""
    return np.degrees(np.arcsin(motion.matrices(rig, [bone])[:, 0, 2, 1]))


def test_a_tail_and_a_head_are_carried_as_in_the_walk_unless_that_is_turned_off():
    rig = rigs.quadruped()
    clip(rig, "Dog|Walk", dict.fromkeys(TAIL, 25) | {"neck": 30})
    wanted, before = [rises(rig, bone)[0] for bone in ("tail3", "neck")], poses.file_state()
    assert api.carriage_of(rig) == {"tail": "Dog|Walk", "head": "Dog|Walk"}
    assert poses.file_state() == before
    api.bake(rig, name="Ours")
    assert [rises(rig, bone).mean() for bone in ("tail3", "neck")] == pytest.approx(wanted, abs=9)
    assert np.ptp(motion.heads(rig, ["tail4"])[..., 0]) > 0.01  # it still wags
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["quadruped"], floor=0))
    api.bake(rig, name="Ours", own_carriage=False)
    assert rises(rig, "tail3").mean() < wanted[0] - 40


def test_two_clips_that_agree_outvote_the_walk_and_other_moves_have_no_say():
    rig = rigs.quadruped()
    for name, degrees in {"Walk": -10, "Attack": 40, "Death": 40, "Walk Back": 40, "Idle": 20}.items():
        clip(rig, name, dict.fromkeys(TAIL, degrees))
    assert api.carriage_of(rig)["tail"] == "Walk"
    clip(rig, "Run", dict.fromkeys(TAIL, 20))
    assert api.carriage_of(rig)["tail"] in ("Idle", "Run")


def test_baked_clips_a_part_of_the_body_and_a_body_that_lies_are_no_source():
    rig = rigs.quadruped()
    first = poses.keys_of(api.bake(rig).action)
    assert api.carriage_of(rig) == {}
    poses.hand_made(rig, "Idle", {("tail1", "rotation_quaternion"): [(0.9, 0.4, 0, 0)] * 2}).use_fake_user = True
    clip(rig, "Take 1", {"hips": 90, "tail1": 30}, axis=(0, 1, 0))
    assert api.carriage_of(rig) == {}
    clip(rig, "Stroll", {"tail1": 30})
    once, again = (poses.keys_of(api.bake(rig).action) for _ in range(2))
    assert once == again != first


def test_an_edit_of_the_clip_is_followed():
    rig = rigs.quadruped()
    walk = clip(rig, "Walk", {"tail1": 60})
    api.bake(rig, name="Ours")
    high = rises(rig, "tail1").mean()
    for curve in (each for each in fcurves_of(walk) if "tail1" in each.data_path and each.array_index):
        examples.change_keys(walk, curve.data_path, curve.array_index, lambda _, c=curve: -c.evaluate(5.5) / 2)
    api.bake(rig, name="Ours")
    assert rises(rig, "tail1").mean() < high - 15


@pytest.mark.parametrize(
    ("build", "bone", "part"), [(skeletons.scorpion, "claw0", "arms"), (skeletons.dragon, "w0", "wings")]
)
def test_pincers_and_wings_are_held_as_in_the_idle(build, bone, part):
    rig = rigs.build("Beast", build()[0])
    clip(rig, "Idle", {f"{bone}.L": 40, f"{bone}.R": -40}, axis=(0, -1, 0))
    wanted = rises(rig, f"{bone}.L")[0]
    api.bake(rig)
    assert api.carriage_of(rig)[part] == "Idle"
    assert rises(rig, f"{bone}.L").mean() == pytest.approx(wanted, abs=8)


def test_a_fist_stays_closed_while_its_arm_swings():
    fingers = [
        bone
        for n, y in enumerate((-0.03, 0, 0.03))
        for bone in rigs.chain(f"f{n}a f{n}b f{n}c", "hand", [(0.88 + 0.03 * k, y, 1.43) for k in range(4)], 0.008)
    ]
    sides = [
        (name, f"hand.{name[-1]}" if parent == "hand" else parent, *rest)
        for name, parent, *rest in rigs.mirrored(fingers)
    ]
    rig = rigs.humanoid(more=sides)
    clip(rig, "Idle", {name: 70 for name, *_ in sides if name.endswith("L")}, axis=(0, 1, 0))
    api.bake(rig)
    hand, finger = motion.matrices(rig, ["hand.L", "f1a.L"])[..., :3, 1].swapaxes(0, 1)
    assert np.degrees(np.arccos((hand * finger).sum(-1))) == pytest.approx(70, abs=1)
    assert rises(rig, "upper_arm.L").mean() < -60


def test_a_control_rig_is_played_to_read_it():
    rig = control_rigs.with_ik()
    clip(rig, "Idle", {"head": 25})
    wanted, before = rises(rig, "head")[0], poses.file_state()
    assert api.carriage_of(rig) == {"head": "Idle"}
    assert poses.file_state() == before
    assert api.bake(rig).obstacles == ()
    assert rises(rig, "head").mean() == pytest.approx(wanted, abs=5)


@pytest.mark.parametrize(("girths", "level"), [([0.1, 0.08, 0.055, 0.035, 0.01], True), ([0.015] * 5, False)])
def test_without_clips_a_massive_tail_stays_level_and_a_thin_one_hangs(girths, level):
    tail = rigs.chain(" ".join(TAIL), "hips", [(0, 0.4 + 0.2 * n, 0.6) for n in range(5)], girths)
    body = [*skeletons.ROOT, *skeletons.BARREL, *skeletons.NECK, *rigs.mirrored([*skeletons.FORE, *skeletons.HIND])]
    api.bake(rig := rigs.build("Beast", [*body, *tail]))
    assert (np.abs(rises(rig, "tail4")).max() < 8) == level


def test_the_sidebar_names_the_source(sidebar):  # noqa: F811
    rig = rigs.quadruped()
    clip(rig, "Dog|Walk", dict.fromkeys(TAIL, 25))
    assert "From Walk" in drawing.words()
    bpy.ops.footfall.bake()
    assert "Tail from Walk" in drawing.words()
    sidebar.walk.own_carriage = False
    assert "from Walk" not in drawing.words()
