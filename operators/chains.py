"""Adding and removing the oscillators and springs of single chains."""

from __future__ import annotations

from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, Object

from ..api.rigs import selected_bones
from ..api.stored import store_values
from ..core.errors import FootfallError
from ..core.rig.character import Character
from ..core.rig.loose_chains import loose_chains
from ..properties.tables import active_row, set_active_row
from ..properties.view import fresh_view, view_of
from .base import EditOperator


class _AddRows(EditOperator):
    setting: str
    bone: StringProperty(name="Bone", description="By default, the selected bone", options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        view = fresh_view(rig)
        if view.character is None:
            raise FootfallError(view.problem)
        index = view.character.skeleton.index
        if self.bone and self.bone not in index:
            raise FootfallError(f"'{rig.name}' has no deforming bone '{self.bone}'. Choose another.")
        wanted = [self.bone] if self.bone else selected_bones(rig) if rig.mode != "OBJECT" else []
        rows = list(view.values.get(self.setting, ()))
        rows += self.new_rows(view.character, sorted(index[name] for name in wanted if name in index), rows)
        store_values(rig, **{self.setting: rows})
        set_active_row(self.setting, len(rows) - 1)

    def new_rows(self, character: Character, bones: list[int], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        raise NotImplementedError


class _RemoveRow(EditOperator):
    setting: str

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if view_of(rig).values.get(cls.setting) else f"There is no {cls.setting.removesuffix('s')}"

    def run(self, context: Context, rig: Object) -> None:
        rows = list(view_of(rig).values[self.setting])
        del rows[active_row(self.setting, len(rows))]
        store_values(rig, **{self.setting: rows or None})


class FOOTFALL_OT_add_oscillator(_AddRows):
    """Give the selected bone, or chain of bones, a swing of its own"""

    bl_idname = "footfall.add_oscillator"
    bl_label = "Add Oscillator"
    setting = "oscillators"

    def new_rows(self, character: Character, bones: list[int], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        skeleton, anatomy = character.skeleton, character.anatomy
        if not bones:
            return [{"bone": anatomy.head or anatomy.body}]
        return [{"bone": skeleton.names[bones[0]], "chain": len(set(bones) & set(skeleton.family(bones[0])))}]


class FOOTFALL_OT_add_spring(_AddRows):
    """Set the strength and stiffness of the selected chain. With none selected, list every chain that springs"""

    bl_idname = "footfall.add_spring"
    bl_label = "Tune Springs"
    setting = "springs"

    def new_rows(self, character: Character, bones: list[int], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        firsts = bones[:1] or [tail.bones[0] for tail in character.tails] + [
            chain.bones[0] for chain in loose_chains(character)
        ]
        names = [character.skeleton.names[bone] for bone in firsts]
        if not (unlisted := [name for name in names if all(row.get("bone") != name for row in rows)]):
            raise FootfallError(
                "There is no chain to add. In Pose Mode, select the first bone of one that should spring."
            )
        return [{"bone": name} for name in unlisted]


class FOOTFALL_OT_remove_oscillator(_RemoveRow):
    """Remove the highlighted oscillator"""

    bl_idname = "footfall.remove_oscillator"
    bl_label = "Remove Oscillator"
    setting = "oscillators"


class FOOTFALL_OT_remove_spring(_RemoveRow):
    """Give the highlighted chain its usual spring again, if it has one"""

    bl_idname = "footfall.remove_spring"
    bl_label = "Remove Spring"
    setting = "springs"


CLASSES = (FOOTFALL_OT_add_oscillator, FOOTFALL_OT_remove_oscillator, FOOTFALL_OT_add_spring, FOOTFALL_OT_remove_spring)
