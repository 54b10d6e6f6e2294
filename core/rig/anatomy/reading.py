"""The parts of an anatomy from the JSON that `footfall inspect --json` prints, as a user has edited it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import MISSING, fields
from typing import Any, get_args

from ...errors import SettingError
from ...settings.declare import shown
from ...settings.names import leg_name, spelled_as_in
from ...settings.reading import with_plain_keys
from .model import Anatomy, Knee, Leg, Limb, Side

_INFORMATION = ("armature", "corrected", "standing", "notes", "doubts")  # printed, but not read back
_ROWS = {"legs": Leg, "arms": Limb, "wings": Limb}
_CHOICES = {"side": get_args(Side), "knee": get_args(Knee)}


def read_parts(document: Any, bones: Collection[str], *, whole: bool) -> dict[str, Any]:
    """Return fields of `Anatomy`; with `whole`, at least those that it requires. `validity` checks their values."""
    parts = _table(document, Anatomy, "the anatomy", whole, _INFORMATION)
    for key, value in parts.items():
        if key not in _ROWS:
            parts[key] = _respelled(value, bones)
        elif isinstance(value, list):
            rows = (_table(row, _ROWS[key], f"entry {place} of '{key}'") for place, row in enumerate(value, 1))
            parts[key] = tuple(_ROWS[key](**{name: _field(name, row[name], bones) for name in row}) for row in rows)
    return parts


def _table(value: Any, kind: type, where: str, whole: bool = True, ignored: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SettingError(
            f"{where.capitalize()} must be a table, not {shown(value)}. Start from `footfall inspect --json`."
        )
    table = {key: each for key, each in with_plain_keys(value).items() if key not in ignored}
    known = {field.name: field for field in fields(kind) if field.name not in ignored}
    for key in table:
        if key not in known:
            raise SettingError(f"There is no {shown(key)} in {where}. Its keys are: {', '.join(known)}.")
    for key, field in known.items():
        if whole and key not in table and field.default is MISSING:
            raise SettingError(f"'{key}' is missing from {where}. Add it.")
    return table


def _field(name: str, value: Any, bones: Collection[str]) -> Any:
    if name == "name":
        return leg_name(value) if isinstance(value, str) else value
    return _respelled(value, _CHOICES.get(name, bones))


def _respelled(value: Any, names: Collection[str], depth: int = 2) -> Any:
    """Return the value with lists as tuples, and text in the letter case that it has among `names`."""
    if isinstance(value, list) and depth:
        return tuple(_respelled(item, names, depth - 1) for item in value)
    return spelled_as_in(value, names) if isinstance(value, str) else value
