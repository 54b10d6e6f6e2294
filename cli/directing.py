"""The flags that direct a shot: keys on settings, marks and the polish layer."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from ..core.errors import SettingError
from ..core.settings.declare import build, specs
from ..core.settings.keys import checked_key
from ..core.settings.shot import MarkSettings
from .flags import read_pairs, read_value


def add_directing_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("directing a shot").add_argument
    key = "Key a setting, such as crouch=0.8@40. Give the flag once for each key"
    add("--key", action="append", default=[], metavar="SETTING=VALUE@FRAME", help=key)
    mark = f"Put a mark on the path. Give the flag once for each. Keys: {', '.join(specs(MarkSettings))}"
    add("--mark", action="append", default=[], metavar="KEY=VALUE,...", help=mark)
    add("--polish-layer", action="store_true", help="Add a layer for your own keys over the clip, in a .blend")


def read_directing_flags(arguments: Namespace) -> None:
    """Replace the words of `--key` and `--mark` with their checked values. Raises SettingError."""
    arguments.key = [_key(text) for text in arguments.key]
    rows = [read_pairs("mark", text) for text in arguments.mark]
    arguments.mark = [
        build(MarkSettings, {key: read_value("number", text) for key, text in row.items()}) for row in rows
    ]


def _key(text: str) -> tuple[str, Any, float]:
    name, equals, rest = text.partition("=")
    value, at, frame = rest.rpartition("@")
    if not (equals and at):
        raise SettingError(f"--key takes SETTING=VALUE@FRAME, such as crouch=0.8@40, not '{text}'.")
    name = name.strip().lower().replace("-", "_")
    return name, *checked_key(name, read_value("number", value.strip()), read_value("number", frame))
