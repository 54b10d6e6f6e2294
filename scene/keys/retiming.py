"""Keeping the record on one of Footfall's actions true while its keys move in time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Action

from .records import KEY, details_of, is_readable
from .store import prints_of


@contextmanager
def still_a_clip(undo: ExitStack, action: Action, stretch: Callable[[float], float]) -> Iterator[None]:
    """Stretch the action's keys within this. It then counts as edited only if it did before."""
    if not is_readable(action):
        yield
        return
    stamp, before = action[KEY], prints_of(action)
    undo.callback(action.__setitem__, KEY, stamp.to_dict())
    yield
    for name, after in prints_of(action).items():
        if stamp.get(name) == before[name]:
            stamp[name] = after
    details = details_of(action)
    if clip := details.get("clip"):
        ratio = stretch(1) - stretch(0)
        clip["fps"] *= ratio
        clip["first_frame"] = round(stretch(clip["first_frame"]))
        clip["frames"] = round((clip["frames"] - 1) * ratio) + 1
        stamp["details"] = json.dumps(details)
