"""Noticing that another window has changed the file under a running job.

A modal operator holds back only the input of its own window. In a second window the user can still undo or delete.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

_UNDO_EVENTS = ("undo_pre", "redo_pre")
_DATA_THAT_JOBS_READ = ("scenes", "collections", "objects", "armatures", "meshes", "curves", "actions")


class Watch:
    """Closes a job before an undo frees its data, and tells whether a paused job is safe to go on with."""

    def __init__(self, job: Generator[Any, None, Any], rigs: Sequence[Object]) -> None:
        self._job = job
        self._rigs = {rig.session_uid for rig in rigs}
        self._undone = False
        self._contents: set[Any] = set()
        for event in _UNDO_EVENTS:
            getattr(bpy.app.handlers, event).append(self._before_undo)

    def pause(self) -> None:
        """Note what the file holds. A job adds and removes data of its own, so this follows each of its slices."""
        self._contents = self._read_contents()

    def is_interrupted(self) -> bool:
        return self._undone or not self._contents <= self._read_contents()

    def close(self) -> None:
        for handlers in (getattr(bpy.app.handlers, event) for event in _UNDO_EVENTS):
            if self._before_undo in handlers:
                handlers.remove(self._before_undo)
        with suppress(ReferenceError):  # The job cannot put back an object that has been deleted.
            self._job.close()

    def _before_undo(self, *_: Any) -> None:
        self._undone = True
        with suppress(ReferenceError):
            self._job.close()

    def _read_contents(self) -> set[Any]:
        contents: set[Any] = {block.session_uid for kind in _DATA_THAT_JOBS_READ for block in getattr(bpy.data, kind)}
        # A deleted path or terrain stays in the file while the rig points to it, but it leaves the scene.
        for obj in bpy.context.scene.objects:
            contents.add(("in the scene", obj.session_uid))
            if obj.session_uid in self._rigs:  # Edit mode can delete bones, and leaving it makes all bones anew.
                contents.add((obj.mode, obj.session_uid))
        return contents
