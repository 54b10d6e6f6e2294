"""Blender properties from declared settings."""

from __future__ import annotations

import math
from typing import Any

from bpy import app, props

from ..core.settings.declare import Spec, specs

AUTOMATIC = "auto"
_UNITS: dict[str, dict[str, str]] = {
    "length": {"subtype": "DISTANCE"},
    "speed": {"unit": "VELOCITY"},
    "seconds": {"subtype": "TIME_ABSOLUTE"},
    "degrees": {"subtype": "ANGLE"},
    "degrees_per_second": {"subtype": "ANGLE"},
    "leg_lengths": {"subtype": "PERCENTAGE"},
}
# Blender shows angles from radians, and the sidebar shows leg lengths in percent.
_FACTORS = {"degrees": math.pi / 180, "degrees_per_second": math.pi / 180, "leg_lengths": 100.0}
_UNIT_HELP = {"degrees_per_second": ". In degrees a second", "leg_lengths": ". In percent of leg length"}
# One click on a field's arrow changes it by this many hundredths of the unit shown.
_STEPS = {"degrees": 100, "degrees_per_second": 100, "leg_lengths": 10}
_ACRONYMS = {"fabrik": "FABRIK", "ccd": "CCD", "L": "Left", "R": "Right", "C": "Centre"}
_SMALLEST = 1e-3  # The least value of a field that must be over 0. A smaller one would show as 0.
_LARGEST = 1e9  # The end of a field whose setting has no limit, since Blender needs a finite range.
# From 4.5, Blender warns of a path that starts with // unless its property has this option.
BLEND_RELATIVE: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if app.version >= (4, 5) else set()


def single_specs(declared: Any) -> dict[str, Spec]:
    """The settings that one field can show."""
    return {name: spec for name, spec in specs(declared).items() if spec.kind not in ("per_leg", "records")}


def choice_items(spec: Spec) -> list[tuple[str, str, str, int]]:
    return [
        (choice, _ACRONYMS.get(choice, choice.replace("-", " ").title()), meaning, number)
        for number, (choice, meaning) in enumerate(spec.choices.items())
    ]


def to_blender(spec: Spec, value: Any) -> Any:
    """A setting as its property holds it. An automatic number is 0."""
    if spec.kind == "choice":
        return list(spec.choices).index(value) if value in spec.choices else 0
    if spec.kind == "number":
        return (value or 0.0) * _FACTORS.get(spec.unit, 1.0)
    return {"integer": int, "switch": bool, "text": str}[spec.kind](value or ("" if spec.kind == "text" else 0))


def from_blender(spec: Spec, value: Any) -> Any:
    """The reverse. Where a setting cannot be 0, that means automatic."""
    if spec.kind == "choice":
        return value if isinstance(value, str) else list(spec.choices)[value]
    if spec.kind not in ("number", "integer"):
        return value
    if value == 0 and _never_zero(spec):
        return None
    if spec.kind == "number":
        value = float(f"{value / _FACTORS.get(spec.unit, 1.0):.6g}")  # Six digits drop single precision's noise.
    return min(max(value, spec.low), spec.high)


def make_property(spec: Spec, default: Any, **more: Any) -> Any:
    common: dict[str, Any] = {
        "name": spec.label,
        "description": spec.help + _UNIT_HELP.get(spec.unit, ""),
        "default": to_blender(spec, default),
        "options": set(),
        **more,
    }
    if spec.kind == "choice":
        return props.EnumProperty(**{"items": choice_items(spec), **common})
    if spec.kind == "switch":
        return props.BoolProperty(**common)
    if spec.kind == "text" and spec.unit == "file":
        return props.StringProperty(**{**common, "options": common["options"] | BLEND_RELATIVE}, subtype="FILE_PATH")
    if spec.kind == "text":
        return props.StringProperty(**common)
    low = max(spec.low, _SMALLEST if spec.positive else -_LARGEST)
    high = to_blender(spec, min(spec.high, _LARGEST))
    least = to_blender(spec, spec.low if spec.positive else low)
    if default is None and _never_zero(spec):
        least = to_blender(spec, 0)
        common["description"] += ". 0 is automatic"
    span = {"min": least, "max": high, "soft_min": to_blender(spec, low), "soft_max": high}
    if spec.kind == "integer":
        return props.IntProperty(**span, **common)
    unit: dict[str, Any] = _UNITS.get(spec.unit, {"subtype": "FACTOR" if spec.high <= 3 else "NONE"})
    digits = 1 if spec.unit in _STEPS else 3 if spec.unit in ("length", "speed") else 2
    return props.FloatProperty(**span, **unit, step=_STEPS.get(spec.unit, 1), precision=digits, **common)


def operator_properties(declared: Any, **more: Any) -> dict[str, Any]:
    """Properties for an operator's annotations. A switch that can be automatic has three states."""
    defaults, made = declared(), {}
    for name, spec in single_specs(declared).items():
        if spec.kind == "switch" and getattr(defaults, name) is None:
            choices = dict.fromkeys((AUTOMATIC, "yes", "no"), "")
            made[name] = make_property(Spec("choice", spec.label, spec.help, spec.group, choices=choices), None, **more)
        else:
            made[name] = make_property(spec, getattr(defaults, name), **more)
    return made


def operator_values(declared: Any, operator: Any) -> dict[str, Any]:
    """The settings that were given to an operator, and no others."""
    given = {
        name: (spec, getattr(operator, name))
        for name, spec in single_specs(declared).items()
        if operator.properties.is_property_set(name)
    }
    states = {AUTOMATIC: None, "yes": True, "no": False}
    return {
        name: states.get(value, value) if spec.kind == "switch" else from_blender(spec, value)
        for name, (spec, value) in given.items()
    }


def _never_zero(spec: Spec) -> bool:
    return spec.positive or spec.low > 0
