"""Picking something up, and carrying it in both hands."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.controls.model import rigid
from ...core.errors import FootfallError
from ...core.math import Array, Z, axis_angle, path_length
from ...core.pose.acts.hands import arm_on
from ...core.rig.character import Character
from ...core.settings.keys import checked_key
from ...scene.keys.fcurves import active_action, fcurves_of, remove_fcurve
from ...scene.ownership.movers import carriers_of
from ...scene.rig.scale import placement_of
from ...scene.rig.skin import skinned_meshes
from ...scene.sampling import sample_parts
from ...scene.shot.director import director_of, keyed_settings
from ...scene.shot.timeline import CARRY
from ...scene.state import scene_rate
from ...scene.stored_settings import stored_values
from ..rig.anatomy import character_of
from .directing import key_setting

# All are tuned.
_REACHING = 0.35  # Seconds before the lift, on which the hands are keyed, so that they are there in time.
_LIFTING = 0.7  # Seconds from where the object lies to where it is carried.
_BELOW = 0.6  # Arm lengths under the shoulders, at which its middle is carried.
_LEAST_AHEAD = 0.5  # Arm lengths in front of them.
_LOW = (0.6, 1.0)  # Hip heights at which an object needs a full crouch, and none.
_ROOM = 0.06  # Arm lengths between it and the body.


def carry(armature: Object, obj: Object, frame: float | None = None) -> Object:
    """Have the creature take an object in both hands on this frame, or the current one, and carry it from then on.

    The object gets a constraint, whose influence is keyed. It leads to an empty on the chest, which is returned: move
    that to change how the object is held.
    """
    character = character_of(armature)
    if not (arm_on(character, 1) and arm_on(character, -1)):
        raise FootfallError(f"'{armature.name}' needs two arms to carry something. Add them under Anatomy.")
    if not isinstance(obj, Object) or obj.library or obj in (*carriers_of([armature]), *skinned_meshes(armature)):
        raise FootfallError("Choose an object of this file to carry, other than the creature and what moves it.")
    frame = checked_key("left_hand", obj, bpy.context.scene.frame_current if frame is None else frame)[1]
    for hand in ("left_hand", "right_hand"):
        key_setting(armature, hand, obj, max(round(frame - _REACHING * scene_rate()), bpy.context.scene.frame_start))

    constraint: Any = obj.constraints.get(CARRY) or obj.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.influence = CARRY, 0
    action: Any = active_action(obj)
    for curve in fcurves_of(action, obj):
        if curve.data_path == constraint.path_from_id("influence"):
            remove_fcurve(action, curve)
    chest = (character.anatomy.body, *character.anatomy.spine)[-1]
    rest = placement_of(armature) @ np.array(armature.data.bones[chest].matrix_local)
    lying, posed = sample_parts([(obj, ""), (armature, chest)], [frame])[0]
    place = _carried(character, obj, lying, rigid(posed)[:3, :3] @ rigid(rest)[:3, :3].T)
    _crouch_for(armature, character, lying, posed[2, 3] - rest[2, 3], frame)

    grip: Any = constraint.target or bpy.data.objects.new(f"{obj.name} Carried", None)
    if not grip.users_collection:
        obj.users_collection[0].objects.link(grip)
    grip.parent, grip.parent_type, grip.parent_bone = armature, "BONE", chest
    tail = Matrix.Translation((0, armature.data.bones[chest].length, 0))  # A bone holds its children at its tail.
    grip.matrix_parent_inverse = (Matrix(rest.tolist()) @ tail).inverted_safe()
    grip.matrix_basis, grip.empty_display_size = Matrix(place.tolist()), 0.1 * character.leg_length
    constraint.target = grip
    keys = [(frame, 0), (round(frame + _LIFTING * scene_rate()), 1)]
    for when, constraint.influence in keys if frame > bpy.context.scene.frame_start else [(frame, 1)]:
        constraint.keyframe_insert("influence", frame=when)
    obj.update_tag(refresh={"TIME"})
    return grip


def carried_things() -> set[Object]:
    """Return all that creatures pick up in this shot, and the empties that hold it. They belong to no character."""
    held: list[Any] = [obj for obj in bpy.context.scene.objects if CARRY in obj.constraints]
    return {*held, *filter(None, (getattr(obj.constraints[CARRY], "target", None) for obj in held))}


def _crouch_for(armature: Object, character: Character, lying: Array, rise: float, frame: float) -> None:
    """Key a crouch for something that lies low, unless the user keys that. `rise` is the ground's, near enough."""
    height = (lying[2, 3] - rise - character.origin[2]) / character.hip_height
    depth = float(np.interp(height, _LOW, (1, 0)))
    if depth and frame > bpy.context.scene.frame_start and "crouch" not in keyed_settings(director_of(armature)):
        usual = stored_values(armature).get("crouch", 0.0)
        for seconds, value in ((-_LIFTING, usual), (0, max(depth, usual)), (_LIFTING, usual)):
            key_setting(armature, "crouch", value, round(frame + seconds * scene_rate()))


def _carried(character: Character, obj: Object, lying: Array, turn: Array) -> Array:
    """Return the object's matrix in front of the resting creature, turned by the nearest right angle to how it lies."""
    own = (turn @ character.axes).T @ lying[:3, 0]
    yaw = np.arctan2(own[1], own[0])
    facing = np.arctan2(lying[1, 0], lying[0, 0])
    axes = axis_angle(Z, np.round(yaw / (np.pi / 2)) * np.pi / 2 - facing) @ lying[:3, :3]  # In creature space.
    corners = np.array(obj.bound_box) @ axes.T

    arms = [arm for side in (1, -1) if (arm := arm_on(character, side))]
    heads, anatomy = character.posture.heads, character.anatomy
    reach = max(path_length(heads[[arm.shoulder, arm.elbow or arm.shoulder, arm.hand]]) for arm in arms)
    middle = heads[[arm.shoulder for arm in arms]].mean(0) - Z * _BELOW * reach
    trunk = character.posture.skin_of([character.skeleton.index[name] for name in (anatomy.body, *anatomy.spine)])
    beside = trunk[np.abs(trunk[:, 2] - middle[2]) < np.ptp(corners[:, 2]) / 2 + _ROOM * reach, 0]
    front = beside.max(initial=middle[0]) + _ROOM * reach + np.ptp(corners[:, 0]) / 2
    middle[0] = max(front, middle[0] + _LEAST_AHEAD * reach)
    place = np.eye(4)
    place[:3, :3], place[:3, 3] = character.axes @ axes, character.origin + character.axes @ (middle - corners.mean(0))
    return place
