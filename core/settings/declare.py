"""How a setting is declared and checked. Properties, flags, presets and docs derive from this."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from sys import float_info
from typing import Any, Literal, TypeVar

from ..errors import SettingError
from .limits import LARGEST, SMALLEST
from .names import leg_name

_LONGEST_QUOTE = 80  # Letters of a bad value that a message quotes, so that the message stays readable.
T = TypeVar("T")
Kind = Literal["number", "integer", "switch", "choice", "text", "per_leg", "records"]
Read = Literal["clip", "step", "frame"]
Unit = Literal["", "length", "speed", "seconds", "degrees", "degrees_per_second", "leg_lengths", "file"]


@dataclass(frozen=True)
class Spec:
    kind: Kind
    label: str
    help: str
    group: str
    unit: Unit = ""
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False  # If set, zero is refused too.
    choices: Mapping[str, str] = field(default_factory=dict)  # Each value maps to its meaning.
    record: type | None = None  # For the kind "records", this is the dataclass of one row.
    # A setting is read once a clip, a step or a frame. The last two kinds can be keyed.
    # The poser finds those that are read every frame in `Rhythm.settings`.
    read: Read = "clip"


def setting(default: Any, kind: Kind, label: str, help: str, group: str, **more: Any) -> Any:
    """Declare a dataclass field. A default of None means automatic."""
    metadata = {"spec": Spec(kind, label, help, group, **more)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def specs(declared: Any) -> dict[str, Spec]:
    return {item.name: item.metadata["spec"] for item in fields(declared)}


def build(declared: type[T], values: Mapping[str, Any]) -> T:
    """An instance from outside values, each checked by name."""
    known, defaults = specs(declared), declared()
    checked = {}
    for name, value in values.items():
        if name not in known:
            close = get_close_matches(str(name)[:_LONGEST_QUOTE], known, 1)
            hint = f"Did you mean '{close[0]}'?" if close else "The settings reference lists them all."
            raise SettingError(f"There is no setting named {shown(name)}. {hint}")
        checked[name] = getattr(defaults, name) if value is None else check(name, known[name], value)
    return declared(**checked)


def check(name: str, spec: Spec, value: Any) -> Any:
    """The value in its stored form, or a SettingError."""
    if spec.kind in ("number", "integer"):
        return _number(name, spec, value)
    if spec.kind == "choice":
        choice = "-".join(value.lower().replace("_", " ").split()) if isinstance(value, str) else None
        if choice and choice in spec.choices:
            return choice
        raise SettingError(f"'{name}' cannot be {shown(value)}. Choose one of: {', '.join(spec.choices)}.")
    if spec.kind == "switch" and value in (True, False):
        return bool(value)
    if spec.kind == "text" and is_text(value):
        return value
    if spec.kind == "per_leg" and isinstance(value, Mapping):
        return _per_leg(name, spec, value)
    if spec.record and isinstance(value, list | tuple):
        rows = [vars(row) if isinstance(row, spec.record) else row for row in value]
        if all(isinstance(row, Mapping) for row in rows):
            return tuple(build(spec.record, row) for row in rows)
    wanted = {"switch": "true or false", "text": "text", "per_leg": "a number for each leg's name"}
    raise SettingError(f"'{name}' must be {wanted.get(spec.kind, 'a list of tables')}, not {shown(value)}.")


def is_text(value: Any) -> bool:
    """Whether this is text that Blender can store: JSON's escapes can spell a null or half a character."""
    return isinstance(value, str) and not re.search(r"[\0\ud800-\udfff]", value)


def is_finite(value: Any) -> bool:
    """Whether this is a number that a float can hold. True and False are not."""
    size: Any = abs(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    return bool(size <= float_info.max)


def shown(value: Any) -> str:
    """A bad value as a message quotes it: cut short if it is long or deeply nested."""
    if value is None:
        return "null"
    return repr(value[:_LONGEST_QUOTE]) if isinstance(value, str) else reprlib.repr(value)


def _per_leg(name: str, spec: Spec, values: Mapping[Any, Any]) -> dict[str, float]:
    numbers = {}
    for key, value in values.items():
        leg = leg_name(str(key))
        if leg in numbers:
            raise SettingError(f"'{name}' gives leg {leg} twice. Keep one.")
        numbers[leg] = _number(f"{name}[{leg}]", spec, value)
    return numbers


def _number(name: str, spec: Spec, value: Any) -> float:
    if not is_finite(value):
        raise SettingError(f"'{name}' must be a finite number, not {shown(value)}.")
    number = float(value)
    if spec.positive and number <= 0:
        raise SettingError(f"'{name}' must be greater than 0, not {number:g}.")
    slack = 1e-6 * abs(number)  # Blender stores numbers in single precision.
    if not spec.low - slack <= number <= spec.high + slack:
        span = f"at least {spec.low:g}" if spec.high == math.inf else f"from {spec.low:g} to {spec.high:g}"
        raise SettingError(f"'{name}' must be {span}, not {number:g}.")
    if spec.high == math.inf and number > LARGEST:
        raise SettingError(f"'{name}' must be at most {LARGEST:g}, not {number:g}.")
    if spec.positive and number < SMALLEST:
        raise SettingError(f"'{name}' must be at least {SMALLEST:g}, not {number:.3g}.")
    number = min(max(number, spec.low), spec.high)
    if spec.kind == "integer" and number != int(number):
        raise SettingError(f"'{name}' must be a whole number, not {number:g}.")
    return int(number) if spec.kind == "integer" else number
