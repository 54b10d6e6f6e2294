"""The command line's two streams, kept apart from everything that Blender prints."""

from __future__ import annotations

import os
import shutil
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TextIO

from .signals import catch_signals, interrupted_status, stop_if_asked

DONE = 0  # The exit status of success.
FAILED = 1  # The exit status of a job that cannot be done.
WRONG_ARGUMENTS = 2  # The exit status that argparse and most commands use for this.


@dataclass(frozen=True)
class Console:
    results: TextIO
    messages: TextIO

    def result(self, text: object) -> None:
        _write(text, self.results)

    def note(self, text: str) -> None:
        _write(text, self.messages)

    def warn(self, text: str) -> None:
        self.note(f"warning: {text}")

    def fail(self, text: object) -> None:
        stop_if_asked()  # After a signal, the error is only Blender's report of the interruption.
        self.note(f"error: {text}")


def run_and_exit(job: Callable[[Console], int | None], verbose: bool = False) -> NoReturn:
    """Run a program that uses Blender, and end the process with the status that it returns."""
    console, status = _take_over_streams(verbose), FAILED
    try:
        catch_signals()
        status = _status_of(job, console)
    except KeyboardInterrupt:
        status = interrupted_status()
    finally:
        try:
            _remove_blenders_scratch()
        finally:
            os._exit(status)  # Blender 4.x can hang or crash while the interpreter shuts down.


def _status_of(job: Callable[[Console], int | None], console: Console) -> int:
    try:
        status = job(console) or DONE
        console.results.flush()
    except BrokenPipeError:
        return FAILED
    except Exception:
        console.fail(f"This is a fault in Footfall or its installation.\n{traceback.format_exc()}")
        return FAILED
    stop_if_asked()
    return status


def _remove_blenders_scratch() -> None:
    """Blender makes a folder for each session, and removes it only in the shutdown that is skipped here."""
    folder = Path(getattr(getattr(sys.modules.get("bpy"), "app", None), "tempdir", ""))
    if folder.name.startswith("blender_"):
        shutil.rmtree(folder, ignore_errors=True)


def _take_over_streams(verbose: bool) -> Console:
    """Keep the real streams for ourselves. Blender's chatter, from C and from Python, goes to stderr or nowhere."""

    def writer(descriptor: int) -> TextIO:
        # On Windows, Python would give a pipe or a file the local code page, which lacks most scripts.
        return os.fdopen(os.dup(descriptor), "w", 1, "utf-8", "backslashreplace")

    console = Console(writer(1), writer(2))
    chatter = os.dup(2) if verbose else os.open(os.devnull, os.O_WRONLY)
    os.dup2(chatter, 1)
    os.dup2(chatter, 2)
    # On a Windows console, Python's own streams fail once their descriptors lead elsewhere.
    sys.stdout = sys.stderr = writer(chatter)
    return console


def _write(text: object, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except OSError as error:  # Windows has another error for a pipe that nobody reads.
        raise BrokenPipeError from error
