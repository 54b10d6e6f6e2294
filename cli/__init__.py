"""The `footfall` command: arguments in, exit status out."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import NoReturn

from ..core.errors import FootfallError
from .arguments import UsageError, parse
from .console import DONE, FAILED, WRONG_ARGUMENTS, Console, run_and_exit


def main(words: Sequence[str], console: Console) -> int:
    try:
        with redirect_stdout(console.results):
            arguments = parse(words)
        # This is loaded late, so that help and wrong arguments do not wait for Blender.
        import_module(f".{arguments.command}", __name__).execute(arguments, console)
    except SystemExit:  # argparse exits after --help or --version.
        return DONE
    except UsageError as error:
        console.fail(error)
        return WRONG_ARGUMENTS
    except FootfallError as error:
        console.fail(error)
        return FAILED
    return DONE


def run() -> NoReturn:
    """The process's entry point."""
    run_and_exit(lambda console: main(sys.argv[1:], console), verbose="--verbose" in sys.argv)
