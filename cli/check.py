"""`footfall check`: what a clip does, and how well."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict

from .. import api
from ..api.files import check_as_clip, load
from .bake import quality_line
from .console import Console
from .rigs import chosen_clip, chosen_rig


def execute(arguments: Namespace, console: Console) -> None:
    check_as_clip(arguments.input, arguments.frames)
    load(arguments.input, fps=None)
    armature = chosen_rig(arguments, console)
    found = api.check_clip(armature, chosen_clip(armature, arguments.clip), frames=arguments.frames)
    if arguments.json:
        console.result(json.dumps(asdict(found), indent=2))
    else:
        console.result("\n".join(f"{label:<10}{text}" for label, text in _rows(found)))
    for warning in found.warnings:
        console.warn(warning)


def _rows(found: api.ClipCheck) -> Iterator[tuple[str, str]]:
    yield "Clip", found.name
    kind = f"{'loops' if found.loop else 'does not loop'}, {'in place' if found.in_place else 'travelling'}"
    yield "Frames", f"{_span(found.frames)} at {found.fps:.4g} a second; {kind}"
    yield "Cycle", f"frames {_span(found.cycle)}, {found.cycle_time:.2f} s" if found.cycle else "none"
    yield "Gait", found.gait or "none that repeats"
    yield "Speed", f"{found.speed:.4g} units/s" + (f", stride {found.stride:.4g}" if found.stride else "")
    yield "Direction", f"{round(found.direction)} degrees to the left of forward"
    for leg, contacts in found.contacts.items():
        yield f"  {leg} ", f"down on frames {', '.join(map(_span, contacts))}" if contacts else "never down"
    yield "Quality", quality_line(found.quality)


def _span(frames: tuple[float, float]) -> str:
    return f"{frames[0]:g} to {frames[1]:g}"
