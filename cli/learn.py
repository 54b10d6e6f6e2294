"""`footfall learn`: clips in, a saved style out."""

from __future__ import annotations

from argparse import Namespace

from .. import api
from ..api.files import check_as_clip, load, parts_of
from .console import Console
from .outputs import check_target
from .rigs import chosen_clip, chosen_rig


def execute(arguments: Namespace, console: Console) -> None:
    read = [*parts_of(arguments.input), *filter(None, [arguments.anatomy])]
    check_target(arguments.output, read, overwrite=True)
    check_as_clip(arguments.input, arguments.frames)
    load(arguments.input, fps=None)
    armature = chosen_rig(arguments, console)
    actions = [chosen_clip(armature, name) for name in arguments.clip or [None]]
    api.save_style(armature, actions, arguments.output, frames=arguments.frames)
    console.result(f"Wrote {arguments.output}")
