"""The walk lands on a rig's controls, whatever they are built from."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.controls.poles import shared_pole
from footfall.core.errors import FootfallError
from footfall.jobs.bake import baking
from footfall.scene import files
from footfall.scene.keys.fcurves import set_action
from footfall.scene.ownership.actions import assign, own_clips
from support import control_rigs, measure, motion, rigify, rigs
from support.control_rigs import constrain
from support.poses import frames_of, hand_made, key_count, keyed_bones, moving_bones, played, worst_miss

LEGS = rigs.LEGS["humanoid"]
BUILDS = {
    "with_ik": {"target.L", "pole.L"},
    "with_heel_targets": {"target.L", "pole.L"},
    "with_heel_targets_left_turned": {"target.L", "pole.L"},
    "with_copied_rotations": {"target.L", "pole.L"},
    "with_child_of": {"target.L"},
    "with_reverse_foot": {"step.L", "roll.L", "pole.L"},
    "with_tracked_foot": {"step.L", "roll.L"},
    "with_mechanism_parents": {"target.L", "pole.L"},
    "with_empties": {"hips"},
    "with_second_armature": set(),
    "with_drivers": {"dial_shin.L"},
}


@pytest.mark.parametrize("build", BUILDS)
def test_hand_built_controls(scene, build):
    rig = getattr(control_rigs, build)()
    # With no check of the evaluated rig, so that this tests the model and not the mending.
    result = baking.rewrite(baking.prepare(rig, root_motion=True, turn_rate=30))
    assert worst_miss(rig, result) < 0.25
    assert BUILDS[build] <= keyed_bones(result.action)
    assert not {"ankle.L", "tip.L"} & keyed_bones(result.action)
    result = api.bake(rig)
    assert not result.obstacles
    measure.assert_good_walk(measure.score(rig, LEGS, speed=result.clip.speed))
    assert own_clips(rig) == {"Walk": result.action}


@pytest.mark.parametrize("build", ["with_child_of", "with_empties", "with_second_armature"])
def test_controls_of_a_moved_turned_and_scaled_rig(scene, build):
    rig = getattr(control_rigs, build)()
    holder = bpy.data.objects.new("Holder", None)
    for obj in scene.objects:
        obj.parent = obj.parent or holder
    scene.collection.objects.link(holder)
    holder.location, holder.rotation_euler.z, holder.scale = (3, 1, 2), 1.0, (5, 5, 5)
    if build == "with_child_of":
        for side in "LR":
            rig.pose.bones[f"target.{side}"].constraints[0].set_inverse_pending = True
    assert worst_miss(rig, baking.rewrite(baking.prepare(rig, root_motion=True))) < 0.25


def test_controls_that_were_left_with_deform_on_still_steer_their_legs(scene):
    rig = control_rigs.with_reverse_foot()
    for bone in rig.data.bones:
        bone.use_deform = True
    result = api.bake(rig)
    assert not result.obstacles
    measure.assert_good_walk(measure.score(rig, LEGS, speed=result.clip.speed))


def _on_the_foot(rig, ik, side):
    rig.pose.bones[f"shin.{side}"].constraints.remove(ik)
    constrain(rig.pose.bones[f"foot.{side}"], "IK", rig, f"target.{side}", chain_count=2, use_tail=False)


def _under(parent):
    def reparent(rig, ik, side):
        bpy.ops.object.mode_set(mode="EDIT")
        rig.data.edit_bones[f"target.{side}"].parent = rig.data.edit_bones.get(parent)
        bpy.ops.object.mode_set(mode="OBJECT")

    return reparent


def _through_the_foot(rig, ik, side):
    foot = rig.pose.bones[f"foot.{side}"]
    rig.pose.bones[f"shin.{side}"].constraints.remove(ik)
    foot.constraints.remove(foot.constraints[0])
    constrain(foot, "IK", rig, f"target.{side}", chain_count=3, use_rotation=True)


def _whole_chain(rig, ik, side):
    ik.pole_target, ik.chain_count = None, 0
    _under("")(rig, ik, side)


def _looking(rig, ik, side):
    if side == "L":
        control_rigs.add_bones(rig, [("look", "root", (0, 0, 2.5), (0, 0, 2.6), 0)])
        constrain(rig.pose.bones["head"], "DAMPED_TRACK", rig, "look")


def _on_a_connected_body(rig, ik, side):
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["root"].tail = rig.data.edit_bones["hips"].head
    rig.data.edit_bones["hips"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")


VARIANTS = {
    "no pole": lambda rig, ik, side: setattr(ik, "pole_target", None),
    "wrong pole angle": lambda rig, ik, side: setattr(ik, "pole_angle", 0.7),
    "half influence": lambda rig, ik, side: setattr(ik, "influence", 0.5),
    "muted": lambda rig, ik, side: setattr(ik, "mute", True),
    "through the foot": _through_the_foot,
    "whole chain": _whole_chain,
    "stretchy": lambda rig, ik, side: setattr(rig.pose.bones[f"shin.{side}"], "ik_stretch", 0.2),
    "hinged target": lambda rig, ik, side: setattr(rig.data.bones[f"target.{side}"], "use_inherit_rotation", False),
    "world location": lambda rig, ik, side: setattr(rig.data.bones[f"target.{side}"], "use_local_location", False),
    "on the foot": _on_the_foot,
    "under the hips": _under("hips"),
    "head target": _looking,
    "connected body": _on_a_connected_body,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ways_to_set_up_ik(scene, variant):
    rig = control_rigs.with_ik()
    for side in "LR":
        VARIANTS[variant](rig, rig.pose.bones[f"shin.{side}"].constraints[0], side)
    result = baking.rewrite(baking.prepare(rig, root_motion=True, turn_rate=30))
    assert worst_miss(rig, result) < 0.25


def test_a_thigh_that_may_not_twist_in_its_ik_chain_can_be_raised_high(scene):
    rig = control_rigs.with_ik()
    for side in "LR":
        rig.pose.bones[f"thigh.{side}"].lock_ik_y = True
        rig.pose.bones[f"shin.{side}"].lock_ik_y = rig.pose.bones[f"shin.{side}"].lock_ik_z = True
    result = api.bake(rig, gait="run", crouch=1, step_height=0.5)
    assert worst_miss(rig, result, ["foot.L", "foot.R"]) < 0.5
    assert not result.warnings


@pytest.mark.parametrize("build", [control_rigs.with_child_of, control_rigs.with_empties, rigify.generated])
def test_controls_allow_for_the_armatures_own_motion(scene, build):
    rig = build()
    for frame, place, heading in ((1, (0, 0, 0), 0), (50, (0.3, -1.5, 0), 0.5)):
        rig.location, rig.rotation_euler.z = place, heading
        rig.keyframe_insert("location", frame=frame)
        rig.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(20)
    result = baking.rewrite(baking.prepare(rig, path=rig))
    assert worst_miss(rig, result, result.clip.character.anatomy.legs[0].bones) < 0.5


def test_a_target_with_a_delta_transform_is_measured_and_allowed_for(scene):
    rig = control_rigs.with_empties()
    target = bpy.data.objects["Target.R"]
    target.location.y, target.delta_location.y = -0.3, 0.3
    assert worst_miss(rig, api.bake(rig)) < 0.25


def test_a_spline_ik_tail_is_named_and_the_legs_still_walk(scene):
    rig = rigs.quadruped()
    bpy.ops.curve.primitive_bezier_curve_add(location=(0, 0.6, 0.6), radius=0.2)
    constrain(rig.pose.bones["tail4"], "SPLINE_IK", None, chain_count=4).target = bpy.context.object
    result = api.bake(rig)
    assert [(each.owner, each.constraint) for each in result.obstacles] == [("tail4", "Spline IK")]
    measure.assert_good_walk(measure.score(rig, rigs.LEGS["quadruped"], speed=result.clip.speed))


def test_target_objects_follow_the_clip_and_go_back_afterwards(scene):
    rig = control_rigs.with_empties()
    kick = hand_made(bpy.data.objects["Target.R"], "Kick", {("", "location"): [(-0.2, 0, 0.1), (-0.2, -0.4, 0.4)]})
    nod = hand_made(rig, "Nod", {("head", "rotation_quaternion"): [(1, 0, 0, 0), (0.8, 0.6, 0, 0)]})
    before = played(rig, [1, 5, 10])
    walk, run = api.bake(rig), api.bake(rig, name="Run", gait="run")
    count = len(bpy.data.actions)
    for result in (walk, run):
        assign(rig, result.action)
        assert worst_miss(rig, result) < 0.25
    api.bake(rig)
    assert len(bpy.data.actions) == count
    assign(rig, nod)
    assert bpy.data.objects["Target.R"].animation_data.action == kick
    assert np.allclose(played(rig, [1, 5, 10]), before, atol=1e-4)


def test_a_constraint_that_the_model_lacks_is_measured_and_allowed_for(scene):
    rig = control_rigs.with_reverse_foot()
    control_rigs.add_bones(rig, [("socket", "root", (0, 0, 0), (0, 0.1, 0), 0)])
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["step.L"].parent = rig.data.edit_bones["socket"]
    bpy.ops.object.mode_set(mode="OBJECT")
    spaces = {"owner_space": "LOCAL", "target_space": "LOCAL"}
    constrain(rig.pose.bones["socket"], "TRANSFORM", rig, "hips", from_min_y=-1, from_max_y=1, to_max_y=0.2, **spaces)
    assert worst_miss(rig, baking.rewrite(baking.prepare(rig))) > 5
    result = api.bake(rig)
    assert worst_miss(rig, result) < 0.25
    assert not result.obstacles


def test_a_constraint_that_cannot_be_driven_is_named_and_a_clean_copy_walks(scene):
    rig = control_rigs.with_ik()
    limits = {f"use_{end}_y": True for end in ("min", "max")}
    constrain(rig.pose.bones["target.R"], "LIMIT_LOCATION", None, name="Leash", owner_space="POSE", **limits)
    result = api.bake(rig)
    assert [(each.owner, each.constraint) for each in result.obstacles] == [("target.R", "Leash")]
    assert all(word in result.warnings[0] for word in ("'Leash'", "'target.R'", "Clean Copy"))
    assert result.quality.slide > 10
    assert not rig.pose.bones["target.R"].constraints[0].mute
    copy = api.clean_copy(rig)
    measure.assert_good_walk(measure.score(copy, LEGS, speed=api.bake(copy).clip.speed))


def pin(rig, bone, place):
    """No key can move the bone from this place in the rig."""
    limits = {f"{end}_{axis}": value for end in ("min", "max") for axis, value in zip("xyz", place)}
    limits |= {f"use_{name}": True for name in limits}
    constrain(rig.pose.bones[bone], "LIMIT_LOCATION", None, name="Pin", owner_space="POSE", **limits)


def test_a_gross_miss_is_named_before_a_harmless_one(scene):
    rig = control_rigs.with_ik()
    pin(rig, "pole.L", (0.5, -1, 0.5))
    assert not api.bake(rig).warnings
    pin(rig, "target.R", (-0.19, 0, 0.08))
    assert [(each.owner, each.constraint) for each in api.bake(rig).obstacles] == [("target.R", "Pin")]


def test_a_knee_that_its_pole_bends_backward_is_named(scene):
    rig = control_rigs.with_ik()
    pin(rig, "pole.L", (0.1, 2, 0.5))
    assert [each.owner for each in api.bake(rig, crouch=0.5).obstacles] == ["pole.L"]


def test_a_driver_that_cannot_be_driven_is_named(scene):
    rig = control_rigs.with_drivers()
    for fcurve in rig.animation_data.drivers:
        if '"thigh.L"' in fcurve.data_path:
            fcurve.driver.variables.remove(fcurve.driver.variables[0])
    result = api.bake(rig)
    assert [(each.owner, each.constraint) for each in result.obstacles] == [("thigh.L", "")]


def test_a_keyed_influence_is_held_where_it_stands(scene):
    rig = control_rigs.with_ik()
    ik = rig.pose.bones["shin.L"].constraints[0]
    for frame, influence in ((10, 0.0), (1, 1.0)):
        ik.influence = influence
        ik.keyframe_insert("influence", frame=frame)
    fade = rig.animation_data.action
    result = api.bake(rig)
    assert ik.influence == 1
    set_action(rig, fade)
    scene.frame_set(10)
    set_action(rig, result.action)
    assert worst_miss(rig, result) < 0.25
    assert ik.influence == 1


def test_linked_rigs_need_an_override_and_then_keep_their_clip(scene, tmp_path):
    rig = control_rigs.with_ik()
    collection = bpy.data.collections.new("Hero")
    for obj in (rig, *rig.children):
        collection.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {collection})
    files.start_empty()
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, linked):
        linked.collections = ["Hero"]
    with pytest.raises(FootfallError, match="Library Override"):
        api.bake(bpy.data.objects["Humanoid"])
    context = bpy.context
    context.scene.collection.children.link(linked.collections[0])
    override = linked.collections[0].override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    speed = api.bake(override.objects["Humanoid"]).clip.speed
    context.scene.collection.children.unlink(linked.collections[0])
    files.save(tmp_path / "shot.blend")
    files.load(tmp_path / "shot.blend")
    rig = bpy.context.scene.objects["Humanoid"]
    measure.assert_good_walk(measure.score(rig, LEGS, speed=speed))
    api.bake(rig)
    assert len(bpy.data.actions) == 1


@pytest.mark.parametrize("kind", list(rigify.LEGS))
def test_rigify_walks_on_its_controls(kind):
    rig = rigify.generated(kind)
    result = api.bake(rig)
    assert not result.warnings
    measure.assert_good_walk(measure.score(rig, rigify.LEGS[kind], speed=result.clip.speed))
    assert worst_miss(rig, result, rigify.LEGS[kind][0]) < 1
    keyed = keyed_bones(result.action)
    assert {"root", "torso", "hips", "chest", "head", "foot_ik.L", "foot_heel_ik.L"} <= keyed
    assert not [name for name in moving_bones(result.action) if name.startswith(("DEF-", "ORG-", "MCH-"))]
    # Engines get no scale, so what Rigify's stretch does to the bones has to be cancelled.
    lengths = np.linalg.norm(played(rig, frames_of(result.action), rigify.LEGS[kind][0])[..., :3, 1], axis=-1)
    assert np.abs(lengths - 1).max() < 0.015

    dense = key_count(result.action)
    result = api.bake(rig, reduce_keys=True)
    assert key_count(result.action) <= dense / 3
    assert measure.score(rig, rigify.LEGS[kind], speed=result.clip.speed).slide <= 1


@pytest.mark.parametrize(
    ("switch", "value"), [("IK_FK", 1.0), ("IK_Stretch", 0.0), ("pole_vector", True), ("IK_parent", 2)]
)
def test_rigify_walks_with_its_switches_as_the_user_set_them(switch, value):
    rig = rigify.generated()
    holders = [rig.pose.bones[f"{limb}_parent.{side}"] for limb in ("thigh", "upper_arm") for side in "LR"]
    for holder in holders:
        holder[switch] = value
    rig.update_tag()
    result = baking.rewrite(baking.prepare(rig, root_motion=True))
    assert worst_miss(rig, result, rigify.LEGS["basic_human"][0]) < 1
    assert worst_miss(rig, result, ["DEF-hand.L", "DEF-spine.006"]) < 2
    assert [holder[switch] for holder in holders] == [value] * 4


def test_machinery_that_rigify_leaves_posed_stays_so():
    rig = rigify.generated("basic_quadruped")
    before = played(rig, [1])
    for _ in range(2):
        result = baking.rewrite(baking.prepare(rig))
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    assert worst_miss(rig, result, rigify.LEGS["basic_quadruped"][0]) < 1
    rig.animation_data.action = None
    for bone in rig.pose.bones:
        if bone.custom_shape:
            bone.matrix_basis.identity()
    assert np.allclose(played(rig, [1]), before, atol=1e-4)


def _rig_state(rig):
    return (
        [(bone.rotation_mode, np.array(bone.bone.matrix_local).tolist()) for bone in rig.pose.bones],
        [(each.name, each.mute, each.influence) for bone in rig.pose.bones for each in bone.constraints],
        [(fcurve.data_path, fcurve.mute) for fcurve in rig.animation_data.drivers],
        [(each.name, each.is_visible, len(each.bones)) for each in rig.data.collections_all],
    )


def test_the_users_rigify_actions_play_as_before():
    rig = rigify.generated()
    turn = [(1, 0, 0, 0), (0.8, 0.6, 0, 0)]
    hand_made(rig, "Switch", {("thigh_parent.R", '["IK_FK"]'): (0.0, 1.0)}).use_fake_user = True
    rig.pose.bones["thigh_parent.L"]["IK_FK"] = 1.0
    keys = {("thigh_fk.L", "rotation_quaternion"): turn, ("foot_ik.R", "location"): [(0, 0, 0), (0, 0, 0.2)]}
    kick = hand_made(rig, "Kick", keys)
    rig.update_tag()
    before, state = played(rig, [1, 5, 10]), _rig_state(rig)
    result = api.bake(rig)
    assert worst_miss(rig, result, [bone for leg in rigify.LEGS["basic_human"] for bone in leg]) < 1
    assign(rig, kick)
    assert np.allclose(played(rig, [1, 5, 10]), before, atol=1e-5)
    assert _rig_state(rig) == state


@pytest.mark.parametrize("name", ["q_robot.blend", "q_cat.blend", "m2m_human_ik.blend"])
def test_shared_control_rigs(name):
    if name == "m2m_human_ik.blend" and bpy.app.version < (4, 5):
        pytest.skip("saved in a format that this Blender cannot open")
    rig = rigs.load_shared(name)
    result = api.bake(rig)
    assert not result.obstacles
    forward = result.clip.character.anatomy.forward
    measure.assert_good_walk(measure.score(rig, rigs.shared_legs(name), speed=result.clip.speed), forward)


def test_a_shared_pole_stays_off_the_line_of_every_leg():
    """Two legs at a right angle, whose knee planes meet right on the line of the second."""
    lines, outs = np.eye(3)[[0, 1], None], np.array([[[0, 1.0, 0]], [[0, 0, 1.0]]])
    places = lines * [[[0.2]], [[3.0]]] + outs
    place = shared_pole(*(each.swapaxes(0, 1) for each in (places, lines, outs)))[0]
    assert place[2] > 0.3
    assert place[1] > 3 * place[2] > 9 * abs(place[0])


@pytest.mark.parametrize("direction", [0, 90])
def test_legs_that_share_a_pole_keep_their_feet_planted(direction):
    rig, legs = rigs.load_shared("q_spider.blend"), rigs.shared_legs("q_spider.blend")
    # Its feet rest a little beyond the ends of their IK chains, so its own IK tears them in any pose.
    built_in = measure.score(rig, legs).tear
    result = api.bake(rig, direction=direction, root_motion=bool(direction))
    score = measure.score(rig, legs, **({} if direction else {"speed": result.clip.speed}))
    assert not result.obstacles
    assert max(score.slide, score.sink) <= 1
    assert score.tear <= built_in + 0.02


def test_a_short_thigh_on_ik_never_comes_square_to_its_leg_where_the_pole_would_flip_it(scene):
    rig = control_rigs.with_ik()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        rig.data.edit_bones[f"shin.{side}"].head.z = 0.64
    bpy.ops.object.mode_set(mode="OBJECT")
    result = api.bake(rig, step_height=0.55)
    hip, knee, ankle = motion.heads(rig, LEGS[0][:3]).swapaxes(0, 1)
    cosines = ((knee - hip) * (ankle - hip)).sum(1) / np.linalg.norm([knee - hip, ankle - hip], axis=2).prod(0)
    assert 60 < np.degrees(np.arccos(cosines.min())) < 82
    assert not result.obstacles
