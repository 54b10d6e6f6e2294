"""The flags of `footfall bake` for goals, herds and crowds."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..core.errors import SettingError
from ..core.settings.declare import build
from ..core.settings.herd import HerdSettings
from .flags import flag

_OF_ONE_RIG = ("set", "clips", "clean_copy", "polish_layer", "vary")  # These flags mean nothing for a crowd.


def add_herd_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("goals, herds and crowds").add_argument
    add("--goal", metavar="OBJECT", help="Find the way to this object, in place of a path")
    add("--herd", type=int, metavar="N", help="Make a herd of N from the rig, picked by --seed, and bake them together")
    add("--spread", type=float, metavar="N", help="How widely that herd stands (default: 1)")
    add("--together", action="store_true", help="Bake every rig with legs in the file, so that they avoid each other")
    add("--plan", action="store_true", help="Only plan where the herd goes, and save that in a .blend")
    add("--share", type=_share, metavar="K/N", help="Bake only part K of N of the herd, on the courses of the whole")


def check_herd_flags(arguments: Namespace) -> None:
    """Raises SettingError."""
    build(HerdSettings, {"count": arguments.herd, "spread": arguments.spread})
    if arguments.spread is not None and arguments.herd is None:
        raise SettingError("--spread says how widely a herd stands. Give --herd N too.")
    if arguments.goal is not None and arguments.path is not None:
        raise SettingError("Give --goal or --path, not both. The way to a goal becomes the path.")
    if arguments.plan and arguments.share:
        raise SettingError(
            "--plan bakes nothing, so it has no share. Plan first, and then bake each share of that file."
        )
    for name in _OF_ONE_RIG if is_crowd(arguments) else ():
        if getattr(arguments, name):
            raise SettingError(f"{flag(name)} is for one rig, so it cannot be used on a herd or a crowd. Leave it out.")


def is_crowd(arguments: Namespace) -> bool:
    return arguments.herd is not None or arguments.together or arguments.plan or arguments.share is not None


def _share(text: str) -> tuple[int, int]:
    part, _, whole = text.partition("/")
    if not (part.isdecimal() and whole.isdecimal() and 1 <= int(part) <= int(whole)):
        raise ArgumentTypeError(f"must be which part and of how many, such as 2/4, not '{text}'")
    return int(part), int(whole)
