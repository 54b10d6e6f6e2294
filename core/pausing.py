"""Long work in slices, so that whoever waits for it can draw progress and cancel.

The work runs on a thread, but only as a coroutine: at any moment either it or its caller is running, never both.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_SLICE = 0.25  # seconds


class _Cancelled(BaseException):
    pass


class _Worker(threading.Thread):
    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.work, self.outcome = work, Future[Any]()
        self.until = time.perf_counter() + _SLICE
        self.paused: SimpleQueue[bool] = SimpleQueue()  # False once it has ended
        self.resumed: SimpleQueue[bool] = SimpleQueue()  # False to cancel

    def run(self) -> None:
        try:
            self.outcome.set_result(self.work())
        except BaseException as error:
            self.outcome.set_exception(error)
        self.paused.put(False)


def pause_point() -> None:
    """Within `in_slices`, hand back to the caller if this slice is used up. Elsewhere it does nothing."""
    worker = threading.current_thread()
    if isinstance(worker, _Worker) and time.perf_counter() > worker.until:
        worker.paused.put(True)
        if not worker.resumed.get():
            raise _Cancelled
        worker.until = time.perf_counter() + _SLICE


def in_slices(work: Callable[[], T], first: float, last: float) -> Generator[float, None, T]:
    """Return the work's result, and meanwhile yield progress that creeps from `first` toward `last`.

    Closing the generator stops the work. The work must not touch Blender's data.
    """
    worker, slices = _Worker(work), 0
    worker.start()
    try:
        while worker.paused.get():
            slices += 1
            yield last - (last - first) / (1 + slices * _SLICE)
            worker.resumed.put(True)
    finally:
        worker.resumed.put(False)
        worker.join()
    result: T = worker.outcome.result()
    return result
