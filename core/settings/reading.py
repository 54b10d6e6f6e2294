"""The one reader of the JSON files that users write: presets, clip lists and anatomy."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import FootfallError, SettingError
from .declare import shown
from .limits import MOST_JSON_BYTES

_LONGEST_INTEGER = 18  # Digits. A longer number is read as a float, since Python refuses very long integers.


@contextmanager
def json_file(path: Path, kind: str) -> Iterator[Any]:
    """Yield the file's value. Errors in reading it, and those raised in the block, name the file as this kind."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_JSON_BYTES + 1)
    except OSError as error:
        raise FootfallError(f"Cannot read the {kind} '{path}': {error.strerror}. Check the path.") from error
    try:
        yield parse_json(content)
    except FootfallError as error:
        raise type(error)(f"{kind.capitalize()} '{path.name}': {error}") from error


def parse_json(content: bytes) -> Any:
    """Return the value of JSON in UTF-8 or UTF-16. A repeated key is refused."""
    if len(content) > MOST_JSON_BYTES:
        raise SettingError(f"It is over the limit of {MOST_JSON_BYTES // 10**6} MB. Check that it is the right file.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats, parse_int=_integer)
    except UnicodeDecodeError:
        raise SettingError("It is not UTF-8 or UTF-16 text. Save it again with the encoding UTF-8.") from None
    except json.JSONDecodeError as error:
        text = error.doc
        place = f"line {error.lineno}, column {error.colno}"
        found = shown(text[error.pos :].partition("\n")[0].strip()[:20]) if text[error.pos :].strip() else "its end"
        raise SettingError(f"It is not valid JSON at {found} ({place}): {error.msg}. Fix it there.") from error
    except RecursionError:
        raise SettingError("Its lists or tables are nested too deeply. Check that it is the right file.") from None


def with_plain_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    """Return the table with `Step Height` and `step-height` as `step_height`. Two spellings of a key are refused."""
    return _without_repeats(("_".join(str(key).lower().replace("-", " ").split()), table[key]) for key in table)


def setting_values(table: Mapping[Any, Any]) -> dict[str, Any]:
    """Return a table of settings with plain keys, in its rows too. The names of legs stay as they are written."""
    return {
        name: [with_plain_keys(row) if isinstance(row, Mapping) else row for row in value]
        if isinstance(value, list)
        else value
        for name, value in with_plain_keys(table).items()
    }


def _integer(digits: str) -> float:
    return int(digits) if len(digits) <= _LONGEST_INTEGER else float(digits)


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for key, value in pairs:
        if key in table:
            raise SettingError(f"{shown(key)} is given twice. Keep one.")
        table[key] = value
    return table
