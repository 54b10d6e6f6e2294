"""What is kept from one bake to the next: for the few rigs or terrains that were used last, and during a drag."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
_LONGEST_REST = 1.0  # Seconds between two ticks of one drag. No timer ends a script's. Tuned.


class Recent(OrderedDict[Key, Value]):
    """A dictionary that keeps only the `most` entries that were set last."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)


@dataclass
class _Drag:
    """What the ticks of one drag share. It may hold Blender data, so it ends before an undo or a file load."""

    readings: dict[Hashable, Any] = field(default_factory=dict)
    ticking: bool = False
    ticks: int = 0  # that have ended
    last_tick: float = 0.0


_drag = _Drag()


@contextmanager
def drag_tick() -> Iterator[None]:
    """Within the block `held` reads each thing only once for the whole drag. A failure ends the drag."""
    if time.monotonic() - _drag.last_tick > _LONGEST_REST:
        end_drag()
    _drag.ticking = True
    try:
        yield
        _drag.ticks += 1
    except BaseException:
        end_drag()
        raise
    finally:
        _drag.ticking, _drag.last_tick = False, time.monotonic()


def held(key: Hashable, read: Callable[[], Value]) -> Value:
    """Return what `read` does. In a drag, that is what it did on the first tick that asked for this key."""
    if not (_drag.ticking and key in _drag.readings):
        return hold(key, read())
    value: Value = _drag.readings[key]
    return value


def hold(key: Hashable, value: Value) -> Value:
    """Return the value. In a drag, `held` gives it from now on."""
    if _drag.ticking:
        _drag.readings[key] = value
    return value


def is_mid_drag() -> bool:
    """Return whether this tick follows another. A single click has only a first one."""
    return _drag.ticking and _drag.ticks > 0


def end_drag() -> None:
    _drag.ticks = 0
    _drag.readings.clear()
