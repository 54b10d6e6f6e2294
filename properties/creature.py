"""The build of a generated creature, as fields that rebuild it."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from .. import api
from ..core.creature import CreatureSettings
from .preview import refresh_now
from .tables import Table
from .view import View, forget_views


class CreatureTable(Table):
    def own(self, view: View) -> dict[str, Any]:
        return {name: value for name, value in view.creature.items() if value != self.defaults.get(name)}

    def chosen(self, view: View) -> dict[str, Any]:
        if (anatomy := view.anatomy) is None:
            return {}
        return {"bones": len(anatomy.legs[0].bones), "arms": bool(anatomy.arms), "tail": bool(anatomy.tails)}

    def store(self, rig: Object, name: str, value: Any) -> None:
        api.rebuild_creature(rig, **{name: value})
        forget_views()
        refresh_now(rig)


CREATURE = CreatureTable("creature", CreatureSettings)
