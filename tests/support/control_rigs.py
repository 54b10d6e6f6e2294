"""The test humanoid with its legs under the kinds of control that people build by hand."""

import math

import bpy
from mathutils import Matrix, Vector

from support import rigs


def bent_humanoid(name="Humanoid"):
    """Its knees are a little forward, as riggers leave them for IK."""
    rig = rigs.humanoid(name)
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        rig.data.edit_bones[f"shin.{side}"].head.y -= 0.03
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def constrain(owner, kind, target, subtarget="", **options):
    constraint = owner.constraints.new(kind)
    if target:
        constraint.target, constraint.subtarget = target, subtarget
    for name, value in options.items():
        setattr(constraint, name, value)
    return constraint


def add_bones(rig, bones):
    """Bones that do not deform, as (name, parent, head, tail, roll)."""
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent, head, tail, roll in bones:
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll, bone.use_deform = head, tail, roll, False
        bone.parent = rig.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")


def _twin(rig, name, parent, of):
    bone = rig.data.bones[of]
    return (
        name,
        parent,
        bone.head_local.copy(),
        bone.tail_local.copy(),
        bone.AxisRollFromMatrix(bone.matrix_local.to_3x3())[1],
    )


def _pole(rig, side):
    knee = rig.data.bones[f"shin.{side}"].head_local
    return f"pole.{side}", "root", knee + Vector((0, -0.5, 0)), knee + Vector((0, -0.6, 0)), 0


def _leg_ik(rig, side, target, subtarget="", pole=None, pole_bone=""):
    ik = constrain(rig.pose.bones[f"shin.{side}"], "IK", target, subtarget, chain_count=2)
    ik.pole_target, ik.pole_subtarget, ik.pole_angle = pole, pole_bone, -math.pi / 2
    return ik


def with_ik():
    """A target and a pole for each leg. The foot copies its target's rotation."""
    rig = bent_humanoid()
    for side in "LR":
        add_bones(rig, [_twin(rig, f"target.{side}", "root", f"foot.{side}"), _pole(rig, side)])
        _leg_ik(rig, side, rig, f"target.{side}", rig, f"pole.{side}")
        constrain(rig.pose.bones[f"foot.{side}"], "COPY_ROTATION", rig, f"target.{side}")
    return rig


def with_heel_targets():
    """Each target points back from the ankle, and the foot copies its turn from rest with two axes inverted."""
    rig = bent_humanoid()
    for side in "LR":
        ankle = rig.data.bones[f"foot.{side}"].head_local.copy()
        add_bones(rig, [(f"target.{side}", None, ankle, ankle + Vector((0, 0.15, 0)), 0), _pole(rig, side)])
        _leg_ik(rig, side, rig, f"target.{side}", rig, f"pole.{side}")
        spaces = dict.fromkeys(("owner_space", "target_space"), "LOCAL_WITH_PARENT")
        foot = rig.pose.bones[f"foot.{side}"]
        constrain(foot, "COPY_ROTATION", rig, f"target.{side}", invert_y=True, invert_z=True, **spaces)
    return rig


def with_heel_targets_left_turned():
    """Only the poles have shapes, so the targets pass for machinery, whose pose is the rig's own."""
    rig = with_heel_targets()
    for side in "LR":
        rig.pose.bones[f"pole.{side}"].custom_shape = bpy.data.objects.new("Ball", None)
    rig.pose.bones["target.L"].matrix_basis = Matrix.Rotation(0.9, 4, "Z")
    return rig


def with_copied_rotations():
    """The IK is on a hidden chain, and the leg copies only its rotations, as in Auto-Rig Pro."""
    rig = with_ik()
    for side in "LR":
        thigh, shin = f"thigh.{side}", f"shin.{side}"
        add_bones(rig, [_twin(rig, f"ik_{thigh}", "hips", thigh), _twin(rig, f"ik_{shin}", f"ik_{thigh}", shin)])
        posed = rig.pose.bones
        posed[f"ik_{shin}"].constraints.copy(posed[shin].constraints[0])
        posed[shin].constraints.remove(posed[shin].constraints[0])
        for name in (thigh, shin):
            constrain(posed[name], "COPY_ROTATION", rig, f"ik_{name}")
    return rig


def with_child_of():
    """The targets ride on the root through Child Of, and use Euler rotation."""
    rig = with_ik()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        rig.data.edit_bones[f"target.{side}"].parent = None
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in "LR":
        rig.pose.bones[f"target.{side}"].rotation_mode = "ZXY"
        constrain(rig.pose.bones[f"target.{side}"], "CHILD_OF", rig, "root", set_inverse_pending=True)
    bpy.context.view_layer.update()
    return rig


def with_reverse_foot():
    """A foot control carries a pivot at the ball, which carries a hidden IK target. Only controls have shapes."""
    rig = bent_humanoid()
    shape = bpy.data.objects.new("Shape", None)
    for side in "LR":
        ankle, ball = (rig.data.bones[f"{name}.{side}"].head_local.copy() for name in ("foot", "toe"))
        heel = Vector((ankle.x, 0.06, 0))
        bones = [(f"step.{side}", "root", heel, heel + Vector((0, -0.25, 0)), 0), _pole(rig, side)]
        bones += [(f"roll.{side}", f"step.{side}", ball, ankle, 0)]
        bones += [_twin(rig, f"ankle.{side}", f"roll.{side}", f"foot.{side}")]
        add_bones(rig, [*bones, _twin(rig, f"tip.{side}", f"step.{side}", f"toe.{side}")])
        posed = rig.pose.bones
        _leg_ik(rig, side, rig, f"ankle.{side}", rig, f"pole.{side}")
        constrain(posed[f"foot.{side}"], "COPY_ROTATION", rig, f"ankle.{side}")
        constrain(posed[f"toe.{side}"], "COPY_ROTATION", rig, f"tip.{side}")
        posed[f"roll.{side}"].lock_location = (True, True, True)
        for name in ("step", "roll", "pole"):
            posed[f"{name}.{side}"].custom_shape = shape
    return rig


def with_empties():
    """Targets and poles are objects. The left ones are children of the armature."""
    rig = bent_humanoid()
    for side in "LR":
        target, pole = (bpy.data.objects.new(f"{name}.{side}", None) for name in ("Target", "Pole"))
        target.matrix_world, pole.location = rig.data.bones[f"foot.{side}"].matrix_local, _pole(rig, side)[2]
        for empty in (target, pole):
            bpy.context.scene.collection.objects.link(empty)
            empty.parent = rig if side == "L" else None
        _leg_ik(rig, side, target, pole=pole)
        constrain(rig.pose.bones[f"foot.{side}"], "COPY_ROTATION", target)
    bpy.context.view_layer.update()
    return rig


def with_second_armature():
    """Every bone copies its twin in another armature, which has the IK."""
    leader = with_ik()
    leader.name = "Leader"
    bpy.data.objects.remove(leader.children[0])
    rig = bent_humanoid()
    for bone in rig.pose.bones:
        constrain(bone, "COPY_TRANSFORMS", leader, bone.name)
    return rig


def with_drivers():
    """Drivers pass each of three controls' rotations on to a thigh, a shin and a foot."""
    rig = bent_humanoid()
    for side in "LR":
        for name, parent in (("thigh", "hips"), ("shin", f"dial_thigh.{side}"), ("foot", f"dial_shin.{side}")):
            add_bones(rig, [_twin(rig, f"dial_{name}.{side}", parent, f"{name}.{side}")])
            bone = rig.pose.bones[f"{name}.{side}"]
            bone.rotation_mode = rig.pose.bones[f"dial_{bone.name}"].rotation_mode = "XYZ"
            for fcurve in bone.driver_add("rotation_euler"):
                fcurve.driver.type = "SUM"
                variable = fcurve.driver.variables.new()
                variable.type = "TRANSFORMS"
                target = variable.targets[0]
                target.id, target.bone_target, target.transform_space = rig, f"dial_{bone.name}", "LOCAL_SPACE"
                target.transform_type = f"ROT_{'XYZ'[fcurve.array_index]}"
    return rig


def with_tracked_foot():
    """As in Auto-Rig Pro: the foot copies a helper that tracks a pivot at the ball, and is kept upright by a lock."""
    rig = with_reverse_foot()
    for side in "LR":
        above = rig.data.bones[f"foot.{side}"].matrix_local @ Vector((0, 0.05, 0.2))
        marker = f"up.{side}", f"roll.{side}", above, above + Vector((0, 0, 0.05)), 0
        add_bones(rig, [_twin(rig, f"aim.{side}", f"step.{side}", f"foot.{side}"), marker])
        aim = rig.pose.bones[f"aim.{side}"]
        aim.bone.use_inherit_rotation = False
        constrain(aim, "COPY_LOCATION", rig, f"shin.{side}", head_tail=1)
        constrain(aim, "DAMPED_TRACK", rig, f"roll.{side}")
        constrain(aim, "LOCKED_TRACK", rig, f"up.{side}", track_axis="TRACK_Z", lock_axis="LOCK_Y")
        rig.pose.bones[f"foot.{side}"].constraints[0].subtarget = aim.name
    return rig


def with_mechanism_parents():
    """As in BlenRig, CloudRig and old Rigify: deforming bones hang from machinery, some of it flagged to deform."""
    rig = with_ik()
    for side in "LR":
        parts = (("thigh", "hips"), ("shin", f"mch_thigh.{side}"), ("foot", f"mch_shin.{side}"))
        add_bones(rig, [_twin(rig, f"mch_{name}.{side}", parent, f"{name}.{side}") for name, parent in parts])
        add_bones(rig, [_twin(rig, f"pin.{side}", "hips", f"thigh.{side}")])
        rig.data.bones[f"pin.{side}"].use_deform = True
        bpy.ops.object.mode_set(mode="EDIT")
        for name, _ in parts:
            bone = rig.data.edit_bones[f"{name}.{side}"]
            bone.use_connect, bone.parent = False, rig.data.edit_bones[f"mch_{name}.{side}"]
        bpy.ops.object.mode_set(mode="OBJECT")
        for name in ("shin", "foot"):
            own = rig.pose.bones[f"{name}.{side}"].constraints
            rig.pose.bones[f"mch_{name}.{side}"].constraints.copy(own[0])
            own.remove(own[0])
    return rig


def with_ik_arms_and_a_cycle():
    """Each forearm takes some twist from its own hand, which rigs of the 2.4 series did."""
    rig = with_ik()
    for side in "LR":
        add_bones(rig, [_twin(rig, f"grip.{side}", "chest", f"hand.{side}")])
        forearm, hand = (rig.pose.bones[f"{name}.{side}"] for name in ("forearm", "hand"))
        constrain(forearm, "IK", rig, f"grip.{side}", chain_count=2)
        spaces = {"owner_space": "LOCAL", "target_space": "LOCAL"}
        constrain(forearm, "COPY_ROTATION", rig, hand.name, use_x=False, use_z=False, influence=0.25, **spaces)
        constrain(hand, "COPY_ROTATION", rig, f"grip.{side}")
    return rig


def with_a_tethered_foot():
    """A constraint that no keys can work through."""
    rig = with_ik()
    constrain(rig.pose.bones["target.R"], "LIMIT_DISTANCE", rig, "root", distance=0.2)
    return rig
