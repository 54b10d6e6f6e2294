"""`footfall demo`: something to look at."""

from __future__ import annotations

from argparse import Namespace

from ..api.files import demo
from .bake import report
from .console import Console


def execute(arguments: Namespace, console: Console) -> None:
    for file, result in demo(arguments.output):
        console.result(f"Wrote {file}")
        if result:
            report(result, console)
