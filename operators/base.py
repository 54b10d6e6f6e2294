"""What every operator on a rig shares: a poll with a reason, one clear error, and one undo step."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import Context, Object, Operator

from ..core.errors import FootfallError
from ..properties.preview import after_edit, settle_sketches
from ..properties.session import active_rig, memory_of, redraw
from ..properties.view import forget_views

Outcome = set[Any]


class RigOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}
    changes_walk = False  # If set, the live preview follows this operator.

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        """Why the button is greyed, if it is."""
        return ""

    def run(self, context: Context, rig: Any) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = active_rig(context)
        if rig is None:
            reason = "Select an armature, or add one with Add > Armature > Footfall Creature"
        elif rig.library:
            reason = f"'{rig.name}' is linked from another file. Use Object > Library Override > Make first"
        else:
            reason = cls.obstacle(context, rig)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> Outcome:
        rig: Any = active_rig(context)
        if not self.changes_walk:
            settle_sketches()
        memory_of(rig).refusal = ""
        try:
            self.run(context, rig)
        except FootfallError as error:
            return self.refuse(rig, error)
        finally:
            forget_views()
            redraw()
        if self.changes_walk:
            after_edit(rig)
        return {"FINISHED"}

    def refuse(self, rig: Object, error: FootfallError) -> Outcome:
        memory_of(rig).refusal = str(error)
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def tell(self, summary: str, warnings: Iterable[str] = ()) -> None:
        self.report({"INFO"}, summary)
        for warning in warnings:
            self.report({"WARNING"}, warning)


class EditOperator(RigOperator):
    """A small edit of the stored settings. It has no redo panel."""

    bl_options = {"UNDO", "INTERNAL"}
    changes_walk = True
