"""The `footfall` command: arguments in, exit status out."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import NoReturn

from ..core.errors import FootfallError
from .arguments import UsageError, parse
from .console import Console, take_over_streams

DONE, FAILED, WRONG_ARGUMENTS, INTERRUPTED = 0, 1, 2, 130


def main(words: Sequence[str], console: Console) -> int:
    try:
        with redirect_stdout(console.results):
            arguments = parse(words)
        # Loaded late, so that help and wrong arguments do not wait for Blender.
        import_module(f".{arguments.command}", __name__).execute(arguments, console)
    except SystemExit:  # after --help or --version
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
    console = take_over_streams(verbose="--verbose" in sys.argv)
    status = FAILED
    try:
        status = main(sys.argv[1:], console)
        console.results.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        pass
    except Exception:
        console.fail(f"This is a fault in Footfall or its installation.\n{traceback.format_exc()}")
    finally:
        os._exit(status)  # Blender 4.x can hang or crash while the interpreter shuts down
