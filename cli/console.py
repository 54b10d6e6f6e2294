"""The command line's two streams, kept apart from everything that Blender prints."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, TextIO

DONE, FAILED, WRONG_ARGUMENTS, INTERRUPTED = 0, 1, 2, 130


@dataclass(frozen=True)
class Console:
    results: TextIO
    messages: TextIO

    def result(self, text: object) -> None:
        print(text, file=self.results, flush=True)

    def note(self, text: str) -> None:
        print(text, file=self.messages, flush=True)

    def warn(self, text: str) -> None:
        self.note(f"warning: {text}")

    def fail(self, text: object) -> None:
        self.note(f"error: {text}")


def run_and_exit(job: Callable[[Console], int | None], verbose: bool = False) -> NoReturn:
    """Run a program that uses Blender, and end the process with the status that it returns."""
    console, status = _take_over_streams(verbose), FAILED
    try:
        status = job(console) or DONE
        console.results.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        pass
    except Exception:
        console.fail(f"This is a fault in Footfall or its installation.\n{traceback.format_exc()}")
    finally:
        os._exit(status)  # Blender 4.x can hang or crash while the interpreter shuts down


def _take_over_streams(verbose: bool) -> Console:
    """Keep the real streams for ourselves. Blender's chatter, from C and from Python, goes to stderr or nowhere."""
    results, messages = (
        os.fdopen(os.dup(stream.fileno()), "w", encoding=stream.encoding, errors="backslashreplace")
        for stream in (sys.stdout, sys.stderr)
    )
    chatter = os.dup(2) if verbose else os.open(os.devnull, os.O_WRONLY)
    os.dup2(chatter, 1)
    os.dup2(chatter, 2)
    return Console(results, messages)
