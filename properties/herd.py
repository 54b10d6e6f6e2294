"""The count, the spread and the seed of a herd, as fields that scatter it again."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from .. import api
from ..api.herds import leader_of, select_alone
from ..core.settings.herd import HerdSettings
from .session import active_rig, forget_crowds
from .tables import Table
from .view import View, forget_views


class HerdTable(Table):
    def own(self, view: View) -> dict[str, Any]:
        options = api.herd_options(rig) if (rig := active_rig()) else {}
        return {name: value for name, value in options.items() if value != self.defaults[name]}

    def store(self, rig: Object, name: str, value: Any) -> None:
        options = {**api.herd_options(rig), name: self.defaults[name] if value is None else value}
        leader = leader_of(rig)
        if leader != rig:  # The active copy may be about to go.
            select_alone(leader)
        api.add_herd(leader, options.pop("count", 1), **options)
        forget_crowds()
        forget_views()


HERD = HerdTable("herd", HerdSettings)
