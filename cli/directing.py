"""The flags that direct a shot: keys on settings, marks and the polish layer."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from ..core.errors import SettingError
from ..core.settings.declare import build, is_finite, specs
from ..core.settings.keys import NAMED, checked_key
from ..core.settings.shot import MarkSettings
from .flags import read_pairs, read_value

_SWITCHES = dict.fromkeys(("1", "yes", "true", "on"), True) | dict.fromkeys(("0", "no", "false", "off"), False)


def add_directing_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("directing a shot").add_argument
    key = "Key a setting, such as crouch=0.8@40 or look_at=Door@90. Give the flag once for each key"
    add("--key", action="append", default=[], metavar="SETTING=VALUE@FRAME", help=key)
    mark = f"Put a mark on the path. Give the flag once for each. Keys: {', '.join(specs(MarkSettings))}"
    add("--mark", action="append", default=[], metavar="KEY=VALUE,...", help=mark)
    add("--carry", type=_carry, metavar="OBJECT@FRAME", help="Take an object in both hands on this frame, and carry it")
    lock = "Keep the baked route of the .blend as it is up to this frame, in this bake and later ones"
    add("--lock", type=int, metavar="FRAME", help=lock)
    add("--unlock", action="store_true", help="Let this bake and later ones change every frame again")
    add("--polish-layer", action="store_true", help="Add a layer for your own keys over the clip, in a .blend")


def read_directing_flags(arguments: Namespace) -> None:
    """Replace the words of `--key` and `--mark` with their checked values. Raises SettingError."""
    arguments.key = [_key(text) for text in arguments.key]
    rows = [read_pairs("mark", text) for text in arguments.mark]
    arguments.mark = [build(MarkSettings, {key: _of_mark(key, text) for key, text in row.items()}) for row in rows]
    if arguments.unlock and arguments.lock is not None:
        raise SettingError("--lock and --unlock contradict each other. Give one of them.")


def _of_mark(key: str, text: str) -> Any:
    kind = specs(MarkSettings)[key].kind if key in specs(MarkSettings) else "number"
    return (
        _SWITCHES.get(text.lower(), text)
        if kind == "switch"
        else text
        if kind == "text"
        else read_value("number", text)
    )


def _carry(text: str) -> tuple[str, float]:
    name, _, frame = text.rpartition("@")
    if not (name and is_finite(number := read_value("number", frame))):
        raise ArgumentTypeError(f"must be OBJECT@FRAME, such as Box@90, not '{text}'")
    return name, number


def _key(text: str) -> tuple[str, Any, float]:
    name, equals, rest = text.partition("=")
    value, at, frame = rest.rpartition("@")
    if not (equals and at):
        raise SettingError(f"--key takes SETTING=VALUE@FRAME, such as crouch=0.8@40, not '{text}'.")
    name = name.strip().lower().replace("-", "_")
    own = value.strip() or None if name in NAMED else read_value("number", value.strip())
    return name, *checked_key(name, own, read_value("number", frame))
