"""Long work as a generator that yields between its chunks, so that whoever runs it can draw progress and cancel."""

from __future__ import annotations

import time
from collections.abc import Generator
from contextlib import closing
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Generator[None, None, T]

_SLICE = 0.1  # seconds of work between two reports of progress


def finish(work: Generator[Any, None, T]) -> T:
    """Run work to its end, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def with_progress(work: Work[T], first: float, last: float) -> Generator[float, None, T]:
    """Return the work's result. Meanwhile, yield progress that creeps from `first` toward `last`."""
    slices, due = 0, time.perf_counter() + _SLICE
    with closing(work):
        while True:
            try:
                next(work)
            except StopIteration as stop:
                return stop.value
            if time.perf_counter() > due:
                slices += 1
                yield last - (last - first) / (1 + slices * _SLICE)
                due = time.perf_counter() + _SLICE
