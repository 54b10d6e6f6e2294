"""Detecting and correcting the anatomy."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any, cast

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from .. import api
from ..api.rigs import read_skeleton, select_bones, selected_bones, skinned_meshes
from ..core.errors import FootfallError
from ..core.rig.anatomy.corrections import as_chain, side_of, without_bones
from ..core.rig.anatomy.model import Anatomy, Chain, Limb
from ..properties.anatomy import changing_legs, show_leg_with
from ..properties.tables import active_row
from ..properties.view import view_of
from .base import EditOperator, RigOperator

PARTS = (
    ("spine", "Spine", "The trunk after the body bone, up to the chest"),
    ("neck", "Neck", "Between the chest and the head"),
    ("arms", "Arm", "From the upper arm to the hand"),
    ("wings", "Wing", "From the shoulder to the tip"),
    ("tails", "Tail", "From the base to the tip"),
)


def needs_legs(rig: Object) -> str:
    view = view_of(rig)
    return "" if view.anatomy else view.problem.rstrip(".")


def needs_selection(rig: Object) -> str:
    if rig.mode not in ("POSE", "EDIT") or not selected_bones(rig):
        return "Select the bones in Pose or Edit mode first"
    return ""


class FOOTFALL_OT_detect_legs(RigOperator):
    """Find the legs and the rest of the body again. This removes your corrections"""

    bl_idname = "footfall.detect_legs"
    bl_label = "Detect Legs"
    changes_walk = True

    def run(self, context: Context, rig: Object) -> None:
        anatomy = api.detect(rig)
        with changing_legs(rig):
            api.forget_anatomy(rig)
        self.tell(f"Found {len(anatomy.legs)} leg{'s' * (len(anatomy.legs) != 1)}", anatomy.notes)


class FOOTFALL_OT_add_leg(EditOperator):
    """Make a leg of the selected bones. It replaces any limb that uses one of them"""

    bl_idname = "footfall.add_leg"
    bl_label = "Add Leg"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_selection(rig)

    def run(self, context: Context, rig: Object) -> None:
        bones = selected_bones(rig)
        with changing_legs(rig):
            show_leg_with(api.add_leg(rig, bones), set(bones))


class FOOTFALL_OT_remove_leg(EditOperator):
    """Stop the highlighted leg from walking"""

    bl_idname = "footfall.remove_leg"
    bl_label = "Remove Leg"

    name: StringProperty(name="Leg", description="By default, the highlighted leg", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_legs(rig)

    def run(self, context: Context, rig: Object) -> None:
        legs = api.anatomy_of(rig).legs
        with changing_legs(rig):
            api.remove_leg(rig, self.name or legs[active_row("legs", len(legs))].name)


class FOOTFALL_OT_use_current_pose(RigOperator):
    """Use the rig's current pose as its standing pose"""

    bl_idname = "footfall.use_current_pose"
    bl_label = "Use Current Pose"
    changes_walk = True

    def run(self, context: Context, rig: Object) -> None:
        posed = api.use_current_pose(rig).standing
        self.tell(
            "The rig now stands in this pose" if posed else "The rig is not posed, so Footfall chooses its stance"
        )


class FOOTFALL_OT_forget_pose(EditOperator):
    """Work out the standing pose from the rest pose again"""

    bl_idname = "footfall.forget_pose"
    bl_label = "Forget Standing Pose"

    def run(self, context: Context, rig: Object) -> None:
        anatomy = api.anatomy_of(rig)
        if anatomy.standing:
            try:
                ground = api.detect(rig).ground
            except FootfallError:
                ground = anatomy.ground
            api.store_anatomy(rig, replace(anatomy, standing={}, ground=ground))


class _PartOperator(EditOperator):
    part: EnumProperty(name="Part", items=PARTS)
    index: IntProperty(description="Which arm, wing or tail; -1 for a new one", default=-1, options={"SKIP_SAVE"})


class FOOTFALL_OT_assign_part(_PartOperator):
    """Use the selected bones as this part of the body"""

    bl_idname = "footfall.assign_part"
    bl_label = "Assign Selected Bones"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_legs(rig) or needs_selection(rig)

    def run(self, context: Context, rig: Object) -> None:
        skeleton, anatomy = read_skeleton(rig), api.anatomy_of(rig)
        names = selected_bones(rig)
        if self.part == "tails":  # A tail's bones may be parented from the tip.
            body = skeleton.heads[skeleton.index[anatomy.body]]
            chain = _outward(skeleton, names, body)
        else:
            chain = as_chain(skeleton, names)
        anatomy = without_bones(_with_part(anatomy, self.part, self.index, None), set(chain))
        value = Limb(side_of(skeleton, anatomy, chain), chain) if self.part in ("arms", "wings") else chain
        api.store_anatomy(rig, _with_part(anatomy, self.part, -1, value))


class FOOTFALL_OT_remove_part(_PartOperator):
    """Stop moving these bones as this part of the body"""

    bl_idname = "footfall.remove_part"
    bl_label = "Remove Part"

    def run(self, context: Context, rig: Object) -> None:
        api.store_anatomy(rig, _with_part(api.anatomy_of(rig), self.part, self.index, None))


class FOOTFALL_OT_select_part(RigOperator):
    """Select these bones"""

    bl_idname = "footfall.select_part"
    bl_label = "Select Bones"
    bl_options = {"UNDO", "INTERNAL"}

    part: EnumProperty(name="Part", items=(("legs", "Leg", ""), *PARTS))
    index: IntProperty(min=0)

    def run(self, context: Context, rig: Object) -> None:
        found = getattr(api.anatomy_of(rig), self.part)
        if self.part not in ("spine", "neck"):
            found = found[self.index] if self.index < len(found) else ()
        if hidden := select_bones(rig, getattr(found, "bones", found)):
            self.report({"WARNING"}, f"{hidden} of these bones are hidden. Show their bone collection to see them")
        if context.mode == "OBJECT" and rig.visible_get():
            rig.select_set(True)
            context.view_layer.objects.active = rig
            bpy.ops.object.mode_set(mode="POSE")


class FOOTFALL_OT_clean_copy(RigOperator):
    """Add a copy with only the deforming bones and no constraints, for a rig that Footfall cannot drive"""

    bl_idname = "footfall.clean_copy"
    bl_label = "Make Clean Copy"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_legs(rig)

    def run(self, context: Context, rig: Object) -> None:
        self.tell(f"Added '{api.clean_copy(rig).name}' in the same place. Hide the original and bake the copy")


class FOOTFALL_OT_bake_clean_copy(RigOperator):
    """Bake on a copy with only the deforming bones and the same settings, and hide this rig and its meshes"""

    bl_idname = "footfall.bake_clean_copy"
    bl_label = "Bake on a Clean Copy"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return needs_legs(rig)

    def run(self, context: Context, rig: Object) -> None:
        copy = api.clean_copy(rig)
        for original in (rig, *skinned_meshes(rig)):
            if original.visible_get():
                original.hide_set(True)
        self.tell(f"'{copy.name}' is a clean copy of '{rig.name}', which is now hidden")
        # The bake reports on the copy's own panel, whether it works or not.
        with contextlib.suppress(RuntimeError), context.temp_override(active_object=copy, object=copy):
            cast(Any, bpy.ops).footfall.bake()


def _outward(skeleton: Any, names: list[str], start: Any) -> Chain:
    """The bones as one chain that leads away from a point."""
    chain = as_chain(skeleton, names)
    first, last = (((skeleton.heads[skeleton.index[chain[end]]] - start) ** 2).sum() for end in (0, -1))
    return chain if first <= last else chain[::-1]


def _with_part(anatomy: Anatomy, part: str, index: int, value: Any) -> Anatomy:
    """Replace the spine or neck, or take out one arm, wing or tail and add `value` if there is one."""
    changed: Any = value or ()
    if part not in ("spine", "neck"):
        kept = [each for row, each in enumerate(getattr(anatomy, part)) if row != index]
        changed = (*kept, value) if value else tuple(kept)
    return replace(anatomy, **{part: changed})


CLASSES = (
    FOOTFALL_OT_detect_legs,
    FOOTFALL_OT_add_leg,
    FOOTFALL_OT_remove_leg,
    FOOTFALL_OT_use_current_pose,
    FOOTFALL_OT_forget_pose,
    FOOTFALL_OT_assign_part,
    FOOTFALL_OT_remove_part,
    FOOTFALL_OT_select_part,
    FOOTFALL_OT_clean_copy,
    FOOTFALL_OT_bake_clean_copy,
)
