"""A button that offers names in a search menu."""

from __future__ import annotations

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Event, Object

from ..core.errors import FootfallError
from ..properties.session import active_rig
from .base import EditOperator, Outcome

_offered: list[tuple[str, str, str]] = []  # Blender needs these strings to be kept alive.


def _offered_items(_: Any, context: Context | None) -> list[tuple[str, str, str]]:
    return _offered


class Picker(EditOperator):
    """Blender does not inherit `bl_property`, so each subclass sets that to "offered"."""

    offered: EnumProperty(name="Choice", items=_offered_items, options={"HIDDEN", "SKIP_SAVE"})

    def names(self, rig: Object) -> list[str]:
        raise NotImplementedError

    def lacking(self, rig: Object) -> str:
        """What to say if there is nothing to offer."""
        return f"There is no clip to choose. Animate '{rig.name}', or choose a file with clips."

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        try:
            _offered[:] = [(name, name, "") for name in self.names(rig)]
            if not _offered:
                raise FootfallError(self.lacking(rig))
        except FootfallError as error:
            return self.refuse(rig, error)
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def picked_or(self, named: str) -> str:
        """Return what was picked, or else what a script has named."""
        return str(self.offered) if self.properties.is_property_set("offered") else named
