"""Keeping the record on one of Footfall's actions true while its keys move in time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Action

from .markers import baked_markers
from .prints import prints_of
from .records import KEY, details_of, is_readable


@contextmanager
def still_a_clip(undo: ExitStack, action: Action, stretch: Callable[[float], float]) -> Iterator[None]:
    """Stretch the action's keys within this. It then counts as edited only if it did before."""
    if not is_readable(action):
        yield
        return
    stamp, before = action[KEY], prints_of(action)
    undo.callback(action.__setitem__, KEY, stamp.to_dict())
    yield
    details = details_of(action)
    if clip := details.get("clip"):
        details["markers"] = [(name, round(stretch(frame))) for name, frame in baked_markers(action)]
        if details.get("inputs"):
            details["inputs"] = _stretched_inputs(details["inputs"], stretch)
        ratio = stretch(1) - stretch(0)
        clip["fps"] *= ratio
        clip["first_frame"] = round(stretch(clip["first_frame"]))
        clip["frames"] = round((clip["frames"] - 1) * ratio) + 1
        stamp["details"] = json.dumps(details)
    for name, after in prints_of(action).items():
        if stamp.get(name) == before[name]:
            stamp[name] = after


def _stretched_inputs(inputs: dict[str, Any], stretch: Callable[[float], float]) -> dict[str, Any]:
    """Return a route's prints of its inputs, with a clock that leads from stretched frames to those they were of."""
    rate, offset = inputs["clock"]
    rate /= stretch(1) - stretch(0)
    return {**inputs, "clock": (rate, offset - rate * stretch(0))}
