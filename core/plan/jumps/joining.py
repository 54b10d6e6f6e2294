"""Cut a route into the walks between its standing jumps, and join their steps again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...gait.flights import Moment
from ...math import Array
from ...math.curves import index_of
from ...math.tables import joined, rows_of
from ..plan import Trajectory
from ..start_stop import eased, pulls, speed_change_time, start_delay
from ..stepping.steps import NO_MOVE, Steps, stand_at
from ..timetable import Timetable
from ..walker import Walker
from .sites import Site
from .standing import Jump, standing_jump

# All tuned.
_EARLY_CROUCH = 0.55  # of the crouch, that passes while the last foot is still coming down
_EARLY_START = 0.12  # of the recovery, after which the weight begins to shift for the next step
_HASTE = 1.4  # times the planned speed, until the creature has caught up with its timetable or an animated object
_LAST_STEP = 0.5  # cycles kept free for a foot that comes in late before a jump
_PER_FRAME = ("position", "rotation", "homes", "home_rotations", "progress", "speed", "stride_scale", "hip_turn")


@dataclass(frozen=True, eq=False)
class Stretch:
    """A walk from a stand. Its own frames and progress count from 0."""

    frame: int  # of the whole route, that it starts on
    progress: float  # likewise
    walker: Walker
    trajectory: Trajectory  # as far as the route's end


def jump_from(stretch: Stretch, steps: Steps, whole: Trajectory, site: Site, earliest: float) -> Jump:
    """Return the jump that follows the steps of a stretch, in the whole route's time, and not before `earliest`."""
    walker, walked = stretch.walker, steps.trajectory
    landing = whole.retimed(whole.frame_of(np.full(2, site.landing)))
    stand = walked.retimed(np.array([len(walked.progress) - 1.0]))
    ends = in_a_row([replace(stand, progress=stand.progress + stretch.progress), landing.lasting(1)])
    footholds = rows_of(steps.footholds, np.isinf(steps.lift)), stand_at(walker, landing, 0.0)
    arrival = float(walked.frame_of(walked.progress[-1] - NO_MOVE * walker.leg_length))
    ready = (stretch.frame + max(steps.land.max() * walker.fps, arrival)) / walker.fps
    crouch = standing_jump(walker, ends, footholds, site.height, 0.0).flight.moments[Moment.CROUCHED]
    return standing_jump(walker, ends, footholds, site.height, max(ready - _EARLY_CROUCH * crouch, earliest))


def jump_frames(walker: Walker, whole: Trajectory, site: Site) -> float:
    """Return the frames to keep free for a jump, from when the feet should have settled until the next walk."""
    ends = whole.retimed(whole.frame_of(np.array([site.take_off, site.landing])))
    jump = standing_jump(walker, ends, (stand_at(walker, ends, 0.0), stand_at(walker, ends, 1.0)), site.height, 0.0)
    early = _EARLY_CROUCH * jump.flight.moments[Moment.CROUCHED] - _LAST_STEP * walker.easy_cycle.seconds
    return float(_recovered(jump) - early) * walker.fps


def _recovered(jump: Jump) -> float:
    absorbed, end = jump.flight.moments[[Moment.ABSORBED, Moment.END]]
    return float(absorbed + _EARLY_START * (end - absorbed))


def stretch_after(walker: Walker, whole: Trajectory, jump: Jump, site: Site, on_time: bool) -> Stretch:
    """Return the rest of the route, setting off from a jump's landing. If `on_time` it catches up with `whole`."""
    delay, old, table = start_delay(walker) * walker.fps, float(whole.frame_of(site.landing)), walker.timetable
    leaving = float(whole.frame_of(site.landing + NO_MOVE * walker.leg_length))
    frame, haste = math.ceil(max(_recovered(jump) * walker.fps, (leaving - delay) * on_time)), _HASTE if on_time else 1
    ramp = speed_change_time(walker, whole.speed.max()) * walker.fps + walker.cycle_frames
    frames = np.arange(math.ceil(len(whole.progress) - old + delay + ramp))
    reached = whole.frame_of(site.landing + pulls(walker)[0] * (np.maximum(frames - delay, 0) / walker.fps) ** 2 / 2)
    reached = np.minimum.accumulate(np.maximum(reached, leaving * on_time) - haste * frames) + haste * frames
    reached = np.maximum(eased(walker, np.minimum(reached, frame + frames) if on_time else reached), old)
    rest = whole.retimed(np.append(old, reached[1:])).counted_from(site.landing)
    rest = replace(rest, speed=rest.speed * np.maximum(np.gradient(reached), 1))

    def later(planned: float) -> float:
        last = min(planned, len(whole.progress) - 1 - walker.cycle_frames)
        return float(index_of(reached, last)) - last

    cues = [cue.moved(later(cue.frame)) for cue in table.cues if cue.frame > old]
    least = round(table.least_frames + later(table.least_frames))
    table = Timetable(0, table.last and round(table.last + later(table.last)), least, cues)
    return Stretch(frame, site.landing, replace(walker, keys=walker.keys.since(frame), timetable=table), rest)


def joined_steps(whole: Trajectory, walks: Sequence[tuple[Stretch, Steps]], jumps: Sequence[Jump]) -> Steps:
    """Return the steps of the whole route. Each jump lies between two walks."""
    if not jumps:
        return walks[0][1]
    fps, pieces, gaits, leave, land, flights, problems = walks[0][0].walker.fps, [], [], [], [], [], []
    for number, (stretch, steps) in enumerate(walks):
        start, first = stretch.frame / fps, np.isinf(steps.leave)
        leave.append(steps.leave + start)
        land.append(steps.land + start)
        if number:
            leave[-1][first], land[-1][first] = jumps[number - 1].leave, jumps[number - 1].land
        flights += [replace(flight, moments=flight.moments + start) for flight in steps.flights]
        problems += [replace(problem, seconds=problem.seconds + start) for problem in steps.problems]
        frames = len(steps.trajectory.progress)
        if number < len(jumps):
            jump = jumps[number]
            frames = int(jump.flight.moments[Moment.CROUCHED] * fps) - stretch.frame
            times = np.arange(stretch.frame + frames, walks[number + 1][0].frame) / fps
            steps = steps.lasting(frames + len(times))
            flights.append(jump.flight)
        pieces.append(steps.trajectory.lasting(frames).counted_from(-stretch.progress))
        pieces += [jump.trajectory(times)] if number < len(jumps) else []
        gaits.append(steps.gait)
    legs = np.concatenate([steps.leg for _, steps in walks])
    order = np.argsort(legs, kind="stable")
    return Steps(
        replace(in_a_row(pieces), stairs=whole.stairs, gaps=whole.gaps),
        max((steps for _, steps in walks), key=lambda steps: len(steps.leg)).cycle,
        joined(gaits),
        legs[order],
        np.concatenate(leave)[order],
        np.concatenate(land)[order],
        rows_of(joined([steps.footholds for _, steps in walks]), order),
        tuple(problems),
        flights=tuple(flights),
    )


def in_a_row(pieces: Sequence[Trajectory]) -> Trajectory:
    names = [name for name in _PER_FRAME if getattr(pieces[0], name) is not None]
    columns: dict[str, Array] = {name: np.concatenate([getattr(each, name) for each in pieces]) for name in names}
    return replace(pieces[0], **columns)  # type: ignore[arg-type]
