"""What any clip does, and how well."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.analysis import analyse
from ...core.analysis.quality import Quality
from ...core.math import Array
from ...core.settings.limits import check_frame_rate
from ...scene.examples.finding import find_action
from ...scene.examples.reading import Span, checked_span, read_action, span_of
from ...scene.state import scene_rate
from ..rig.anatomy import character_of

_MENDED = {"slide", "sink", "seam"}  # Fix Feet corrects these figures.


@dataclass(frozen=True)
class ClipCheck:
    """Frames are the action's own."""

    name: str
    frames: Span  # the first and the last
    fps: float
    loop: bool
    in_place: bool  # its speed is then the one that its feet imply
    cycle: Span | None  # the best single cycle; its last frame repeats its first. None if nothing repeats
    cycle_time: float | None  # seconds
    gait: str | None  # "idle" if no foot steps; None if the steps never repeat
    speed: float  # units a second
    stride: float | None
    direction: float  # of travel, degrees to the left of forward
    contacts: dict[str, list[Span]]  # by leg: the first and last frame of each contact
    quality: Quality
    poor: tuple[str, ...]  # the names of its figures that earned a warning
    warnings: tuple[str, ...]


def check_clip(armature: Object, action: Action | str, *, frames: Any = None) -> ClipCheck:
    """Find a clip's cycle, contacts, speed and gait, and measure its feet on a level floor. Nothing changes.

    `frames` is the first and last frame of a part of it.
    """
    character, action = character_of(armature), find_action(armature, action)
    check_frame_rate(scene_rate())
    span = span_of(armature, action, checked_span(frames, "frames"))
    reading = read_action(armature, character, action, span, scene_rate())
    found, step = analyse(character, reading.animation), reading.frames[1] - reading.frames[0]

    def ends(first: int, last: int) -> Span:
        return round(float(span[0] + step * (found.first + first)), 2), round(
            float(span[0] + step * (found.first + last)), 2
        )

    cycle = found.cycle if found.steps or found.loop else None
    seconds = (len(cycle) - 1) / reading.animation.fps if cycle else None
    warnings = found.assessment.warnings(round(ends(0, 0)[0]), advice=False)
    if found.uneven:
        warnings = [f"{not_level(action)}, so its figures and its gait may be wrong. Check a level part of it."]
    elif {fault.figure for fault in found.assessment.faults} & _MENDED:
        warnings.append(f"Fix Feet writes a copy with planted feet{' and a closed loop' * found.loop}.")
    if not found.steps:
        warnings.insert(0, f"'{action.name}' has no steps in it. As an example, it can only be the idle.")
    elif cycle is None:
        warnings.insert(0, "Its steps never repeat, so it can be fixed but cannot be an example.")
    return ClipCheck(
        name=action.name,
        frames=(round(span[0], 2), round(span[1], 2)),
        fps=scene_rate(),
        loop=found.loop,
        in_place=found.in_place,
        cycle=ends(cycle[0], cycle[-1]) if cycle else None,
        cycle_time=seconds,
        gait=found.gait or None,
        speed=found.speed,
        stride=None if seconds is None else found.speed * seconds,
        direction=found.direction,
        contacts={
            leg.name: [ends(*run) for run in _runs(down)]
            for leg, down in zip(character.legs, found.down.T, strict=True)
        },
        quality=found.assessment.quality,
        poor=tuple(fault.figure for fault in found.assessment.faults),
        warnings=tuple(warnings),
    )


def not_level(action: Action) -> str:
    return f"'{action.name}' goes uphill or downhill, but Footfall reads a clip on a level floor"


def _runs(flags: Array) -> list[list[int]]:
    """Return the first and last place of each run of true flags."""
    return (np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2) - (0, 1)).tolist()
