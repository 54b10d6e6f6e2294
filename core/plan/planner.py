"""From a guide and a ground to a Plan."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import FootfallError
from ..gait.cycle import Cycle, choose_cycle
from ..math import Array, length
from ..math.ground import Ground
from ..math.signals import at
from ..rig.character import Character
from ..settings import Settings
from ..settings.limits import check_path_speed, check_size
from .edits import Edit, apply_edits
from .guides import Ahead, Guide, Line, Motion
from .plan import Footsteps, Plan
from .report import report
from .stepping.balance import balanced
from .stepping.clock import step_by_clock
from .stepping.reactive import step_reactively
from .stepping.steps import DeadEnd, Steps, stand_at
from .terrain.clearance import shape_swings
from .terrain.footholds import Holds
from .terrain.shins import find_grazes, step_aside
from .trace import Problem
from .trajectory.pacing import pace
from .trajectory.passage import Passage, make_passage
from .trajectory.track import Track, lay_track
from .walker import Walker

_RETREATS = 8
_SHIN_ROUNDS = 5


def plan_route(
    character: Character,
    settings: Settings,
    fps: float,
    guide: Guide,
    ground: Ground,
    *,
    target: Array | None = None,
    edits: tuple[Edit, ...] = (),
    first_frame: int = 1,
) -> Plan:
    """`target` (frames, 3) is the place to face. The clip starts on scene frame `first_frame`."""
    walker = _walker(character, settings, fps, guide, ground)
    track = lay_track(walker, guide)
    paced = pace(walker, guide, track, target)
    passage = make_passage(walker, track, paced, guide.points if isinstance(guide, Motion) else None)
    notes = []
    if not isinstance(guide, Motion) and (frame := _first_footing(walker, passage)):
        track = replace(track, start=float(at(paced.stations, frame)))
        paced = pace(walker, guide, track, target)
        passage = make_passage(walker, track, paced, None)
        notes.append("There is no room to stand at the start of the route, so the walk starts a little along it.")
    if passage.progress[-1] < 0.01 * walker.size:
        raise FootfallError("The path neither moves nor turns. Key its location, or choose a curve as the path.")
    # With no path and no distance, the end of the terrain is where the walk is meant to end.
    open_ended = isinstance(guide, Ahead) and settings.distance is None
    steps, failed = _step(walker, passage, _wall(walker, track, paced.stations, passage), open_ended)
    if settings.stepping == "reactive":
        walker = replace(walker, cycle=_cycle_walked(walker, steps))
    planned = steps.holds.position
    steps, edited = apply_edits(walker, steps, edits)

    moving = int(np.argmax(steps.passage.progress >= steps.passage.progress[-1] - 1e-6 * walker.size))
    frames = int(max(steps.land.max() * fps, moving) + 0.4 * walker.cycle.seconds * fps) + 2
    check_size(walker.legs, len(character.skeleton.names), frames)
    steps = replace(steps, passage=steps.passage.lasting(frames))
    steps, plan, stuck = _swing(walker, steps, edited)
    planned = np.where(np.isin(np.arange(len(planned)), edited)[:, None], planned, steps.holds.position)
    warnings, trace = report(walker, steps, failed, stuck, planned, edited, first_frame)
    return replace(plan, first_frame=first_frame, warnings=(*walker.cycle.warnings, *notes, *warnings), trace=trace)


def _walker(character: Character, settings: Settings, fps: float, guide: Guide, ground: Ground) -> Walker:
    """Where the guide sets the speed, the cruising gait is the one for its usual speed."""
    walker = Walker(character, settings, fps, ground, choose_cycle(character, settings))
    speeds = guide.speeds if isinstance(guide, Line) else None
    if isinstance(guide, Motion):
        speeds = length(np.diff(guide.points, axis=0) * [1, 1, walker.climbs]) * fps
    if speeds is None or not (speeds > 0.02 * walker.size).any():
        return walker
    check_path_speed(speeds.max())
    usual = float(np.median(speeds[speeds > 0.2 * speeds.max()]))
    return replace(walker, cycle=walker.cycle_at(max(usual, 0.4 * walker.cycle.speed)))


def _first_footing(walker: Walker, passage: Passage) -> float:
    """The first frame on which all feet can stand well, if it is within a body's length. Otherwise 0."""
    farthest = min(walker.half_length + 1.5 * walker.size, 0.8 * float(passage.progress[-1]))
    for progress in np.arange(0, farthest, 0.15 * walker.size):
        frame = float(passage.frame_of(progress))
        holds = stand_at(walker, passage, frame)
        if holds.found.all() and (not progress or holds.direct.all()):
            return frame
    return 0.0


def _cycle_walked(walker: Walker, steps: Steps) -> Cycle:
    """The reactive stepper keeps no clock, so the tempo of the body's own motion is read off its steps."""
    rows = np.flatnonzero(np.isfinite(steps.land) & np.isfinite(steps.lift))
    if not len(rows):
        return replace(walker.cycle, warnings=())
    seconds = float(np.median(steps.lift[rows] - steps.leave[rows]))
    stride = max(float(np.median(length(np.diff(steps.holds.position, axis=0))[rows - 1])), 0.1 * walker.size)
    return replace(walker.cycle, seconds=seconds, stride=stride, speed=stride / seconds, warnings=())


def _wall(walker: Walker, track: Track, stations: Array, passage: Passage) -> float | None:
    """The progress at which the creature must stop, for its nose not to meet a wall."""
    if track.surface.blocked is None:
        return None
    last = track.surface.blocked - (walker.half_length + 0.5 * walker.size) / track.spacing
    return float(np.interp(last, stations, passage.progress)) if last < stations[-1] else None


def _step(walker: Walker, passage: Passage, stop: float | None, quietly: bool) -> tuple[Steps, Holds | None]:
    """Steps to the end of the passage or to the last place to stand, and the search that failed there."""
    stepper = step_reactively if walker.settings.stepping == "reactive" else step_by_clock
    dead_end: DeadEnd | None = None
    for retreat in range(_RETREATS):
        halted = passage if stop is None else passage.halted(stop, walker.cycle.seconds * walker.fps)
        steps = stepper(walker, halted)
        if isinstance(steps, Steps):
            break
        dead_end = dead_end or steps
        stop = max(min(steps.progress, halted.progress[-1] - 0.15 * walker.size * (1 + retreat)), 0.0)
    else:
        steps = stepper(walker, passage.halted(0.0, 1.0))
    assert isinstance(steps, Steps)  # standing still cannot fail once the first stand is found
    if stop is None or (quietly and stop > walker.size):
        return steps, None
    message = "something is in the way, so the creature stops before it. Lead the route round it"
    message += "." if walker.climbs else ", or turn on Walls and Ceilings."
    position = steps.passage.trajectory.position[-1]
    if dead_end:
        message = (
            f"leg {walker.leg_name(dead_end.leg)} has no foothold in reach, so the creature stops at the edge. The "
            "route leaves the terrain here, or meets a gap, slope or no-step object that is too much to cross."
        )
        position = dead_end.holds.position[0] if len(dead_end.holds.position) else position
    problem = Problem(max(float(steps.land.max()), 0.0), position, message)
    return replace(steps, problems=(*steps.problems, problem)), dead_end.holds if dead_end else None


def _swing(walker: Walker, steps: Steps, fixed: Array) -> tuple[Steps, Plan, Array]:
    """The steps, moved if a leg needed it; their plan, with its swings; and which swings still hit something."""
    count = len(steps.leg)
    controls, stuck = np.repeat(steps.holds.position[:, None], 2, axis=1), np.zeros(count, bool)
    changed, extra, displaced = np.ones(count, bool), np.zeros(count), ~steps.holds.direct
    displaced[fixed[fixed >= 0]] = True
    tries = []
    for attempt in range(_SHIN_ROUNDS):
        holds, rows = steps.holds, np.flatnonzero(changed & np.isfinite(steps.land))
        pairs, tall = np.column_stack([rows - 1, rows]), np.zeros(count, bool)
        controls[rows], tall[rows], stuck[rows] = shape_swings(
            walker, steps.leg[rows], holds.position[pairs], holds.rotation[pairs], extra[rows]
        )
        footsteps = Footsteps(steps.leg, steps.land, steps.lift, holds.position, holds.rotation, controls.copy())
        walked = balanced(walker, steps, displaced)
        plan = Plan(walker.fps, walked.passage.trajectory, footsteps, walker.cycle)
        if not attempt and not tall.any():
            return walked, plan, stuck
        grazes = find_grazes(walker, plan, changed if attempt else tall)
        tries.append((grazes.depth, (walked, plan, stuck | grazes.deep)))
        if not grazes.depth:
            break
        moved = grazes.standing.any(axis=1)
        steps = replace(steps, holds=step_aside(walker, walked, grazes, fixed))
        extra += grazes.swinging * 0.05 * walker.size
        changed, displaced = moved | np.roll(moved, 1) | grazes.swinging, displaced | moved
    return min(tries, key=lambda each: each[0])[1]
