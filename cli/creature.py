"""`footfall creature`: a generated robot, written to a file."""

from __future__ import annotations

from argparse import Namespace

from .. import api
from ..api.files import save, start_empty
from .console import Console


def execute(arguments: Namespace, console: Console) -> None:
    start_empty()
    armature = api.add_creature(**arguments.settings)
    if arguments.output.suffix.lower() == ".blend":
        save(arguments.output)
    else:
        api.export(armature, arguments.output, clips=[], add_to_file=False)
    console.result(arguments.output)
