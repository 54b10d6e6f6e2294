"""The pose markers that say when each foot lands and lifts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bpy.types import Action

from .records import details_of

Marker = tuple[str, int]
_AT_THE_END = 1e-6  # Seconds. A contact that is this close to an end of the clip reaches it.


def baked_markers(action: Action) -> list[Marker]:
    """Return the markers that the action would have if the user had left them alone."""
    details = details_of(action)
    if "markers" in details:  # A change of frame rate has moved them.
        return [(name, frame) for name, frame in details["markers"]]
    return contact_markers(details["clip"]) if "clip" in details else []


def contact_markers(record: Mapping[str, Any]) -> list[Marker]:
    """Return the markers that a bake writes for a clip with this record, in order of time."""
    markers = []
    for leg, contacts in record["contacts"].items():
        if not contacts:
            continue
        starts_down, ends_down = contacts[0][0] < _AT_THE_END, contacts[-1][1] > record["seconds"] - _AT_THE_END
        downs, ups = [down for down, _ in contacts], [up for _, up in contacts]
        # A foot that is down as the clip starts has not just landed, unless it was up as the loop ended.
        if starts_down and (ends_down or not record["loop"]):
            del downs[0]
        if ends_down and (starts_down or not record["loop"]):
            del ups[-1]
        for event, times in (("down", downs), ("up", ups)):
            markers += [(f"{leg} {event}", record["first_frame"] + round(time * record["fps"])) for time in times]
    return sorted(markers, key=lambda marker: marker[1])
