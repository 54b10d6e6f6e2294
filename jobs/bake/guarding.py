"""Keeping a paused bake from touching data that Blender has freed."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from typing import Any, TypeVar

import bpy

from ...core.errors import FootfallError

T = TypeVar("T")
_FREEING_EVENTS = ("load_pre", "undo_pre", "redo_pre")


def guarded(steps: Generator[float, None, T]) -> Generator[float, None, T]:
    """Return the steps' result. They are closed before an undo or another file frees the data that they would put back.

    Otherwise a bake that a script has left unfinished would crash Blender when Python collects it.
    """
    stopped = []

    def stop(*_: Any) -> None:
        stopped.append(True)
        steps.close()

    lists = [getattr(bpy.app.handlers, event) for event in _FREEING_EVENTS]
    for handlers in lists:
        handlers.append(stop)
    try:
        result = yield from steps
    finally:
        for handlers in lists:
            with suppress(ValueError):  # Blender drops handlers when it opens a file.
                handlers.remove(stop)
    if stopped:
        raise FootfallError("The bake was cancelled by an undo, or because another file was opened. Bake again.")
    return result
