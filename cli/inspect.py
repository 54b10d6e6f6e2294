"""`footfall inspect`: what was found in a rig."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from .. import api
from ..api.files import load
from ..core.gait.tables import fitting_gaits
from .console import Console
from .rigs import chosen_rig


def execute(arguments: Namespace, console: Console) -> None:
    load(arguments.input)
    found = api.describe(chosen_rig(arguments, console))
    for note in found["notes"]:
        if all(note != doubt["taken"] for doubt in found["doubts"]):
            console.warn(note)
    for number, doubt in enumerate(found["doubts"], 1):
        console.warn(f"{doubt['taken']} To {doubt['other'].lower()}, add --other-reading {number}.")
    if arguments.json:
        console.result(json.dumps(found, indent=2))
    else:
        console.result("\n".join(f"{label:<10}{text}" for label, text in _rows(found) if text))


def _rows(found: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield "Armature", found["armature"]
    yield "Forward", ", ".join(f"{round(part, 3) + 0.0:g}" for part in found["forward"])
    yield "Ground", f"{round(found['ground'], 4) + 0.0:g}"
    yield "Legs", len(found["legs"])
    for leg in found["legs"]:
        details = [f"{key} {leg[key]}" for key in ("knee", "foot", "girdle") if leg[key]]
        yield f"  {leg['name']} ", f"{' > '.join(leg['bones'])}  ({', '.join(details)})"
    for key in ("root", "body", "spine", "neck", "head"):
        yield key.title(), " > ".join(found[key]) if isinstance(found[key], list) else found[key]
    for key in ("arm", "wing"):
        for limb in found[f"{key}s"]:
            yield f"{key.title()} {limb['side']}", " > ".join(limb["bones"])
    for tail in found["tails"]:
        yield "Tail", " > ".join(tail)
    yield "Gaits", ", ".join(fitting_gaits(len(found["legs"])))
