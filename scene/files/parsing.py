"""The one place where a parser's failure on a user's model becomes a message."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import FootfallError


class UnreadableError(FootfallError):
    """A model is missing, damaged, or in a form that Footfall cannot write back."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"There is no readable model at '{path}' ({reason}). Check the path, or export it again.")
        self.reason = reason


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """A damaged file can fail a parser in any way, so every failure within the block is reported as that."""
    try:
        yield
    except (FootfallError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableError(path, getattr(error, "strerror", None) or f"it is damaged: {error}") from error


def is_text_fbx(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return b"FBX" in start and b"\0" not in start
