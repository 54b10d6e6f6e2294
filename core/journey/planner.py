"""From a guide and a ground to a Plan."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, length
from ..cycle import choose_cycle
from ..errors import FootfallError
from ..limits import check_size
from ..plan import Footsteps, Plan
from ..settings import Settings
from ..stance import Stance
from .clearance import shape_swings
from .clock import step_by_clock
from .edits import Edit, apply_edits
from .footholds import Holds, joined
from .ground import Ground
from .guides import Ahead, Guide, Line, Motion
from .pacing import pace
from .passage import Passage, make_passage
from .reactive import step_reactively
from .stepping import DeadEnd, Steps
from .support import OVERHANG_PENALTY
from .trace import Problem, Trace
from .track import Track, lay_track
from .walker import Walker

_RETREATS = 8
_MOST_WARNINGS = 6


def plan_route(
    stance: Stance,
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
    walker = _walker(stance, settings, fps, guide, ground)
    track = lay_track(walker, guide)
    paced = pace(walker, guide, track, target)
    passage = make_passage(walker, track, paced, guide.points if isinstance(guide, Motion) else None)
    if passage.progress[-1] < 0.01 * walker.size:
        raise FootfallError("The path neither moves nor turns. Key its location, or choose a curve as the path.")
    # With no path and no distance, the end of the terrain is where the walk is meant to end.
    open_ended = isinstance(guide, Ahead) and settings.distance is None
    steps, failed = _step(walker, passage, _wall(walker, track, paced.stations, passage), open_ended)
    planned = steps.holds.position
    steps, edited = apply_edits(walker, steps, edits)
    footsteps, stuck = _footsteps(walker, steps)

    moving = int(np.argmax(steps.passage.progress >= steps.passage.progress[-1] - 1e-6 * walker.size))
    frames = int(max(steps.land.max() * fps, moving) + 0.4 * walker.cycle.seconds * fps) + 2
    check_size(walker.legs, len(stance.skeleton.names), frames)
    poor = steps.holds.penalty >= OVERHANG_PENALTY * walker.size
    problems = sorted([*steps.problems, *_faults(walker, steps, poor, stuck)], key=lambda problem: problem.seconds)
    problems = [replace(p, message=f"At frame {first_frame + round(p.seconds * fps)} {p.message}") for p in problems]
    warnings = [problem.message for problem in problems]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS - 1 : -1] = [f"The overlay shows {len(warnings) - _MOST_WARNINGS} more problems."]
    return Plan(
        fps,
        steps.passage.lasting(frames).route,
        footsteps,
        walker.cycle,
        first_frame=first_frame,
        warnings=(*walker.cycle.warnings, *warnings),
        trace=_trace(steps, failed, frames / fps, poor, stuck, tuple(problems), planned, edited),
    )


def _walker(stance: Stance, settings: Settings, fps: float, guide: Guide, ground: Ground) -> Walker:
    """Where the guide sets the speed, the cruising gait is the one for its usual speed."""
    walker = Walker(stance, settings, fps, ground, choose_cycle(stance, settings))
    speeds = guide.speeds if isinstance(guide, Line) else None
    if isinstance(guide, Motion):
        speeds = length(np.diff(guide.points, axis=0) * [1, 1, walker.climbs]) * fps
    if speeds is None or not (speeds > 0.02 * walker.size).any():
        return walker
    usual = float(np.median(speeds[speeds > 0.2 * speeds.max()]))
    return replace(walker, cycle=walker.cycle_at(max(usual, 0.4 * walker.cycle.speed)))


def _wall(walker: Walker, track: Track, stations: Array, passage: Passage) -> float | None:
    """The progress at which the creature must stop, for its nose not to meet a wall."""
    if track.surface.blocked is None:
        return None
    last = track.surface.blocked - track.samples(walker.half_length + 0.5 * walker.size)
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
    position = steps.passage.route.position[-1]
    if dead_end:
        message = (
            f"leg {walker.leg_name(dead_end.leg)} has no foothold in reach, so the creature stops at the edge. The "
            "route leaves the terrain here, or meets a gap, slope or no-step object that is too much to cross."
        )
        position = dead_end.holds.position[0] if len(dead_end.holds.position) else position
    problem = Problem(max(float(steps.land.max()), 0.0), position, message)
    return replace(steps, problems=(*steps.problems, problem)), dead_end.holds if dead_end else None


def _footsteps(walker: Walker, steps: Steps) -> tuple[Footsteps, Array]:
    """The plan's footsteps, and which of their swings hit something."""
    holds, arrives = steps.holds, np.flatnonzero(np.isfinite(steps.land))
    pairs = np.column_stack([arrives - 1, arrives])
    controls, stuck = np.repeat(holds.position[:, None], 2, axis=1), np.zeros(len(steps.leg), bool)
    controls[arrives], stuck[arrives] = shape_swings(
        walker, steps.leg[arrives], holds.position[pairs], holds.rotation[pairs]
    )
    lift = np.full(len(steps.leg), np.inf)
    lift[arrives - 1] = steps.leave[arrives]
    return Footsteps(steps.leg, steps.land, lift, holds.position, holds.rotation, controls), stuck


def _faults(walker: Walker, steps: Steps, poor: Array, stuck: Array) -> list[Problem]:
    """One problem for each kind of fault, at its first step."""
    hurried = np.subtract(steps.land, steps.leave, where=np.isfinite(steps.land), out=np.full(len(poor), np.inf))
    kinds = (
        (poor & steps.holds.found, "finds no room for its whole sole", "Make the treads or stones larger"),
        (stuck, "cannot clear an obstacle in its swing", "Lower the obstacle or lead the route round it"),
        (hurried * walker.fps < 1.5, "has too few frames to swing", "Slow the route down or raise the frame rate"),
    )
    problems = []
    for faulty, fault, advice in kinds:
        if faulty.any():
            step = int(np.argmin(np.where(faulty, np.maximum(steps.land, 0), np.inf)))
            more = f", as do {faulty.sum() - 1} later steps" if faulty.sum() > 1 else ""
            message = f"leg {walker.leg_name(int(steps.leg[step]))} {fault}{more}. {advice}."
            problems.append(Problem(max(float(steps.land[step]), 0.0), steps.holds.position[step], message))
    return problems


def _trace(
    steps: Steps,
    failed: Holds | None,
    end: float,
    poor: Array,
    stuck: Array,
    problems: tuple[Problem, ...],
    planned: Array,
    edited: Array,
) -> Trace:
    holds, seconds = steps.holds, np.maximum(steps.land, 0)
    if failed is not None:
        holds, seconds = joined([holds, failed]), np.append(seconds, np.full(len(failed.ray), end))
    searches = [(rows, when) for rows, when in zip(holds.spiral, seconds, strict=True) if rows is not None]
    samples = np.vstack([np.zeros((0, 4)), *(rows for rows, _ in searches)])
    when = np.concatenate([[], *(np.full(len(rows), when) for rows, when in searches)])
    return Trace(
        holds.ray,
        holds.direct,
        seconds,
        samples[:, :3],
        samples[:, 3] > 0,
        when,
        poor,
        stuck,
        problems,
        planned,
        edited,
    )
