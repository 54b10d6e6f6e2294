"""The command line's two streams, kept apart from everything that Blender prints."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from typing import TextIO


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


def take_over_streams(verbose: bool) -> Console:
    """Keep the real streams for ourselves. Blender's chatter, from C and from Python, goes to stderr or nowhere."""
    results, messages = (
        os.fdopen(os.dup(stream.fileno()), "w", encoding=stream.encoding, errors="backslashreplace")
        for stream in (sys.stdout, sys.stderr)
    )
    chatter = os.dup(2) if verbose else os.open(os.devnull, os.O_WRONLY)
    os.dup2(chatter, 1)
    os.dup2(chatter, 2)
    return Console(results, messages)
