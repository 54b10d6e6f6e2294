"""The tables of values that the sidebar edits. Each reads from and writes to the armature's stored settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Object

from ..api import store_set
from ..api.stored import store_section, store_values
from ..core.settings import Settings
from ..core.settings.body import Oscillator, Spring
from ..core.settings.declare import check, specs
from ..core.settings.export import ExportSettings
from ..core.settings.families import GAIT_SPEEDS
from ..core.settings.presets import layered
from .automatic import chosen_values
from .derive import single_specs
from .view import View, view_of

PER_LEG = {name: spec for name, spec in specs(Settings).items() if spec.kind == "per_leg"}


def active_row(rows: str, count: int) -> int:
    """The highlighted row of one of the sidebar's lists; -1 if it is empty."""
    return min(getattr(bpy.context.window_manager.footfall, f"active_{rows}"), count - 1)


def set_active_row(rows: str, index: int) -> None:
    setattr(bpy.context.window_manager.footfall, f"active_{rows}", max(index, 0))


class Table(ABC):
    def __init__(self, key: str, declared: Any) -> None:
        self.key, self.specs, self.defaults = key, single_specs(declared), vars(declared())

    @abstractmethod
    def own(self, view: View) -> dict[str, Any]:
        """What the user set."""

    @abstractmethod
    def store(self, rig: Object, name: str, value: Any) -> None:
        """Save a checked value. None takes it out."""

    def inherited(self, view: View) -> dict[str, Any]:
        """What holds where the user set nothing. None is automatic."""
        return self.defaults

    def chosen(self, view: View) -> dict[str, Any]:
        return {}

    def shown(self, view: View, name: str) -> Any:
        for layer in (self.own, self.inherited, self.chosen):
            if (value := layer(view).get(name)) is not None:
                return value
        return None

    def write(self, rig: Object, name: str, value: Any) -> None:
        value = None if value is None else check(name, self.specs[name], value)
        self.store(rig, name, None if value == self.inherited(view_of(rig))[name] else value)


class WalkTable(Table):
    def own(self, view: View) -> dict[str, Any]:
        return view.values

    def inherited(self, view: View) -> dict[str, Any]:
        return self.defaults | view.inherited

    def chosen(self, view: View) -> dict[str, Any]:
        return chosen_values(view.character, view.cycle)

    def shown(self, view: View, name: str) -> Any:
        value = super().shown(view, name)
        # These take two more cycles to find, which a drag must not wait for unless they are in sight.
        return view.gait_speeds.get(name) if value is None and view.cycle and name in GAIT_SPEEDS.values() else value

    def store(self, rig: Object, name: str, value: Any) -> None:
        store_section(rig, "settings", layered(view_of(rig).values, {name: value}))


class ClipTable(Table):
    """The highlighted clip of the set: the settings in which it differs from the walk."""

    def own(self, view: View) -> dict[str, Any]:
        return view.clips[active_row("clips", len(view.clips))] if view.clips else {}

    def inherited(self, view: View) -> dict[str, Any]:
        own = self.own(view)
        carried = view.clip_values[active_row("clips", len(view.clips))].items() if own else ()
        return {**self.defaults, **{name: value for name, value in carried if value is not None and name not in own}}

    def chosen(self, view: View) -> dict[str, Any]:
        return chosen_values(view.character, view.clip_cycle(active_row("clips", len(view.clips))))

    def write(self, rig: Object, name: str, value: Any) -> None:
        self.store(rig, name, value)  # A value that equals the walk's is stored too, since the walk may change.

    def store(self, rig: Object, name: str, value: Any) -> None:
        clips = list(view_of(rig).clips)
        index = active_row("clips", len(clips))
        clips[index] = layered(clips[index], {name: value})
        store_set(rig, clips)


class ExportTable(Table):
    def own(self, view: View) -> dict[str, Any]:
        return view.export

    def store(self, rig: Object, name: str, value: Any) -> None:
        store_section(rig, "export", {**view_of(rig).export, name: value})


class RecordTable(Table):
    """The highlighted row of a setting that is a list, such as an oscillator."""

    @property
    def setting(self) -> str:
        return f"{self.key}s"

    def own(self, view: View) -> dict[str, Any]:
        rows = view.values.get(self.setting, ())
        return rows[active_row(self.setting, len(rows))] if rows else {}

    def store(self, rig: Object, name: str, value: Any) -> None:
        if rows := list(view_of(rig).values.get(self.setting, ())):
            index = active_row(self.setting, len(rows))
            rows[index] = {key: each for key, each in {**rows[index], name: value}.items() if each is not None}
            store_values(rig, **{self.setting: rows})


@dataclass(frozen=True)
class _NoFields:
    pass


class LegTimingTable(Table):
    """The highlighted leg's entry in each per-leg setting."""

    def __init__(self, key: str) -> None:
        super().__init__(key, _NoFields)
        self.specs = {name: replace(spec, kind="number") for name, spec in PER_LEG.items()}
        self.defaults = dict.fromkeys(PER_LEG)

    def own(self, view: View) -> dict[str, Any]:
        leg = self._leg(view)
        return {name: view.values[name][leg] for name in PER_LEG if leg in view.values.get(name, ())}

    def chosen(self, view: View) -> dict[str, Any]:
        if view.cycle is None:
            return {}
        leg = active_row("legs", len(view.cycle.phases))
        phase = (float(view.cycle.phases[leg]) * 360 - view.values.get("phase_offset", 0)) % 360
        return {"leg_phases": phase, "leg_duty_factors": float(view.cycle.duties[leg])}

    def store(self, rig: Object, name: str, value: Any) -> None:
        store_per_leg(rig, name, self._leg(view_of(rig)), value)

    @staticmethod
    def _leg(view: View) -> str:
        return view.anatomy.legs[active_row("legs", len(view.anatomy.legs))].name if view.anatomy else ""


def store_per_leg(rig: Object, name: str, leg: str, value: float | None) -> None:
    table = {**view_of(rig).values.get(name, {}), leg: value}
    table = check(name, PER_LEG[name], {key: each for key, each in table.items() if each is not None})
    store_values(rig, **{name: table or None})


WALK = WalkTable("walk", Settings)
CLIP = ClipTable("clip", Settings)
EXPORT = ExportTable("export", ExportSettings)
OSCILLATOR = RecordTable("oscillator", Oscillator)
SPRING = RecordTable("spring", Spring)
LEG_TIMING = LegTimingTable("leg_timing")


def export_fields(view: View) -> list[str]:
    """Return the export settings that have an effect, given the others."""
    unread = ["placement", "export_scale"] if EXPORT.shown(view, "skeleton") == "original" else ["source"]
    unread += [] if EXPORT.shown(view, "other_actions") else ["loops", "one_shots"]
    return [name for name in EXPORT.specs if name not in unread]
