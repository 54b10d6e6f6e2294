"""Flags derived from declared settings."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from typing import Any

from ..core.errors import SettingError
from ..core.settings.declare import Spec, build, specs

UNITS = {
    "length": "UNITS",
    "speed": "UNITS_PER_S",
    "seconds": "SECONDS",
    "degrees": "DEGREES",
    "degrees_per_second": "DEGREES_PER_S",
    "leg_lengths": "LEG_LENGTHS",
}
_READERS = {"number": float, "integer": int}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, declared: type) -> None:
    """One flag for each setting, under its group's heading. Flags that are not given stay None."""
    groups: dict[str, Any] = {}
    defaults = declared()
    for name, spec in specs(declared).items():
        if spec.group not in groups:
            groups[spec.group] = parser.add_argument_group(f"{spec.group.replace('_', ' ')} settings")
        help = _help(spec, getattr(defaults, name)).replace("%", "%%")
        groups[spec.group].add_argument(flag(name), help=help, **_form(spec))


def given(arguments: argparse.Namespace, declared: type) -> dict[str, Any]:
    """The settings that were given, checked. Raises SettingError."""
    values = {}
    for name, spec in specs(declared).items():
        value = getattr(arguments, name)
        if value is None:
            continue
        if spec.kind == "per_leg":
            value = {leg: read_value("number", number) for leg, number in read_pairs(name, ",".join(value)).items()}
        elif spec.record:
            kinds = {key: each.kind for key, each in specs(spec.record).items()}
            value = [
                {key: read_value(kinds.get(key), text) for key, text in read_pairs(name, row).items()} for row in value
            ]
        values[name] = value
    checked: Any = build(declared, values)
    return {name: getattr(checked, name) for name in values}


def _form(spec: Spec) -> Mapping[str, Any]:
    if spec.kind == "switch":
        return {"action": argparse.BooleanOptionalAction}
    if spec.kind == "per_leg":
        return {"action": "append", "metavar": f"LEG={UNITS.get(spec.unit, 'N')},..."}
    if spec.record:
        return {"action": "append", "metavar": "KEY=VALUE,..."}
    if spec.kind in _READERS:
        return {"type": _READERS[spec.kind], "metavar": UNITS.get(spec.unit, "N")}
    return {"metavar": "FILE" if spec.unit == "file" else "NAME"}


def _help(spec: Spec, default: Any) -> str:
    text = spec.help
    if spec.choices:
        text += f". One of: {', '.join(spec.choices)}"
    if spec.record:
        text += f". Give the flag once for each. Keys: {', '.join(specs(spec.record))}"
    if default in (None, "") or spec.record or spec.kind == "per_leg":
        return text
    return f"{text} (default: {('on' if default else 'off') if spec.kind == 'switch' else default})"


def read_pairs(name: str, text: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in text.split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise SettingError(f"{flag(name)} takes NAME=VALUE pairs with commas between, not '{text}'.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def read_value(kind: str | None, text: str) -> Any:
    """A number where one is due. Anything else is left for the setting's own check to name."""
    try:
        return _READERS[kind](text) if kind in _READERS else text
    except ValueError:
        return text
