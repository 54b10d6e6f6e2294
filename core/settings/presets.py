"""Presets: flat JSON tables of settings, with lengths in leg lengths so that they carry between rigs."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from ..errors import SettingError
from . import Settings
from .body import BodySettings
from .cycle import CycleSettings
from .declare import is_finite, is_text, shown, specs
from .reading import setting_values
from .style import StyleSettings

FORMAT = 1  # The number of the file format. It rises when a key changes its meaning.
TEMPO = ("speed", "stride", "cycle_time")  # Any two of these decide the third.
# A preset is saved from these settings, and choosing a preset in the sidebar replaces them.
MANNER = frozenset(
    name
    for declared in (CycleSettings, StyleSettings, BodySettings)
    for name, spec in specs(declared).items()
    if spec.group != "output" and name not in ("posture", "own_carriage")
)


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later values over earlier ones. Of speed, stride and cycle time, earlier ones yield to leave two."""
    merged: dict[str, Any] = {}
    for layer in layers:
        earlier = [name for name in merged if name in TEMPO and name not in layer and merged[name] is not None]
        room = max(0, 2 - sum(layer.get(name) is not None for name in TEMPO))
        dropped = {*layer, *earlier[: max(0, len(earlier) - room)]}
        merged = {**{name: value for name, value in merged.items() if name not in dropped}, **layer}
    return merged


def read_preset(table: Any, leg_length: float) -> tuple[dict[str, Any], str]:
    """Return the checked settings in world units, and the description, of a preset's JSON value."""
    if not isinstance(table, dict):
        raise SettingError('It must be a table of settings, such as {"gait": "trot"}.')
    table = setting_values(table)
    number = table.pop("format", FORMAT)
    if type(number) not in (int, float) or not number >= 1:
        raise SettingError(f"'format' must be {FORMAT}, not {shown(number)}.")
    if number > FORMAT:
        raise SettingError(f"It was saved by a newer Footfall (format {number}). Update Footfall.")
    description = table.pop("description", None) or ""
    if not is_text(description):
        raise SettingError(f"'description' must be text, not {shown(description)}.")
    _leg_range(table.pop("legs", None))
    checked = Settings.of(**table)
    return _scaled({name: getattr(checked, name) for name in table}, leg_length), description


def is_for(table: dict[str, Any], legs: int) -> bool:
    """Return whether a preset that has been read is meant for a creature with this many legs."""
    least, most = _leg_range(setting_values(table).get("legs"))
    return least <= legs <= most


def _leg_range(given: Any) -> tuple[float, float]:
    if given is None:
        return 1, math.inf
    if not (isinstance(given, list) and len(given) == 2 and all(map(is_finite, given))):
        raise SettingError(
            f"'legs' must be the fewest and the most legs that the preset suits, such as [2, 4], not {shown(given)}."
        )
    return given[0], given[1]


def write_preset(values: Mapping[str, Any], leg_length: float, description: str = "") -> str:
    """The text of a preset that gives these settings on a rig of this leg length."""
    checked = Settings.of(**values)
    relative = _scaled({name: getattr(checked, name) for name in values}, 1 / leg_length)
    tidy = {name: float(f"{value:.6g}") if type(value) is float else value for name, value in relative.items()}
    table = {"format": FORMAT, "description": description, **tidy}
    return json.dumps(table, indent=2, ensure_ascii=False, default=vars) + "\n"


def _scaled(values: Mapping[str, Any], factor: float) -> dict[str, Any]:
    known = specs(Settings)
    return {
        name: value * factor if value is not None and known[name].unit in ("length", "speed") else value
        for name, value in values.items()
    }
