"""What any clip does, and how well."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.analysis import Analysis, analyse_moves, best_move
from ...core.analysis.quality import Quality
from ...core.math import Array
from ...core.settings.limits import check_frame_rate
from ...core.take_clip import worst_of
from ...scene.examples.finding import find_action
from ...scene.examples.reading import Span, checked_span, read_action, span_of
from ...scene.state import scene_rate
from ..rig.anatomy import character_of

_MENDED = {"slide", "sink", "seam"}  # Fix Feet corrects these figures.
_MOST_LISTED = 6  # Stretches of frames that one warning names.
_NOTED_TILT = 0.8  # Degrees. Most captures are off level by less. Tuned.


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
    moves: tuple[Span, ...] = ()  # the frames of each move between its cuts. The cycle and the gait are one move's
    glitches: tuple[Span, ...] = ()  # the frames on which a part of the body jumps away and back
    tilt: float = 0.0  # degrees by which its floor is off level


def check_clip(armature: Object, action: Action | str, *, frames: Any = None) -> ClipCheck:
    """Find a clip's cycle, contacts, speed and gait, and measure its feet on a level floor. Nothing changes.

    `frames` is the first and last frame of a part of it.
    """
    character, action = character_of(armature), find_action(armature, action)
    check_frame_rate(scene_rate())
    span = span_of(armature, action, checked_span(frames, "frames"))
    reading = read_action(armature, character, action, span, scene_rate())
    moves = analyse_moves(character, reading.animation)
    found, step = best_move([move for _, move in moves]), reading.frames[1] - reading.frames[0]
    assessment = worst_of([(round(step * move.first), move.assessment) for _, move in moves])

    def ends(first: int, last: int, offset: int = 0) -> Span:
        return round(float(span[0] + step * (offset + first)), 2), round(float(span[0] + step * (offset + last)), 2)

    cycle = found.cycle if found.steps or found.loop else None
    seconds = (len(cycle) - 1) / reading.animation.fps if cycle else None
    warnings = assessment.warnings(round(span[0]), advice=False)
    if found.uneven:
        warnings = [f"{not_level(action)}, so its figures and its gait may be wrong. Check a level part of it."]
    elif {fault.figure for fault in assessment.faults} & _MENDED:
        warnings.append(f"Fix Feet writes a copy with planted feet{' and a closed loop' * found.loop}.")
    warnings[:0] = take_notes(action, moves, reading.frames, fixed=False)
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
        cycle=ends(cycle[0], cycle[-1], found.first) if cycle else None,
        cycle_time=seconds,
        gait=found.gait or None,
        speed=found.speed,
        stride=None if seconds is None else found.speed * seconds,
        direction=found.direction,
        contacts={
            leg.name: [ends(a, b, move.first) for _, move in moves for a, b in _runs(move.down[:, place])]
            for place, leg in enumerate(character.legs)
        },
        quality=assessment.quality,
        poor=tuple(fault.figure for fault in assessment.faults),
        warnings=tuple(warnings),
        moves=tuple(ends(frames[0], frames[-1]) for frames, _ in moves),
        glitches=tuple(ends(*run) for run in _glitches(moves)),
        tilt=float(np.degrees(max(move.tilt for _, move in moves))),
    )


def not_level(action: Action) -> str:
    return f"'{action.name}' goes uphill or downhill, but Footfall reads a clip on level floors"


def take_notes(action: Action, moves: list[tuple[range, Analysis]], frames: Array, fixed: bool) -> list[str]:
    """Return what was found wrong with a take as a whole. `frames` are the action's, one for each pose."""

    def spans(runs: list[list[int]]) -> str:
        words = [f"{frames[a]:.6g}" + f" to {frames[b]:.6g}" * (b > a) for a, b in runs[:_MOST_LISTED]]
        return ", ".join(words) + f" and {len(runs) - _MOST_LISTED} more" * (len(runs) > _MOST_LISTED)

    notes = []
    if len(moves) > 1:
        listed = spans([[own[0], own[-1]] for own, _ in moves])
        way = "Each was fixed by itself." if fixed else "The cycle, gait and speed are those of one."
        notes.append(f"'{action.name}' has {len(moves)} moves, on frames {listed}. {way}")
    if runs := _glitches(moves):
        way = "The copy goes smoothly over that." if fixed else "Fix Feet and examples go smoothly over that."
        notes.append(f"'{action.name}' has a glitch on frame{'s' * (runs[0][0] < runs[-1][1])} {spans(runs)}. {way}")
    if (tilt := np.degrees(max(move.tilt for _, move in moves))) > _NOTED_TILT:
        way = "The copy is level." if fixed else "It is measured as if it were level, and Fix Feet levels it."
        notes.append(f"The floor of '{action.name}' is {tilt:.1f} degrees off level. {way}")
    return notes


def _glitches(moves: list[tuple[range, Analysis]]) -> list[list[int]]:
    return _runs(np.isin(range(moves[-1][0].stop), np.concatenate([move.glitches for _, move in moves])))


def _runs(flags: Array) -> list[list[int]]:
    """Return the first and last place of each run of true flags."""
    return (np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2) - (0, 1)).tolist()
