"""Hold a planned walk to its timetable: find the marks that it misses, and cut it to the clip's frames."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math.curves import at
from .guides import Mark
from .plan import Plan, Trajectory
from .stepping.steps import Steps
from .walker import Walker

# All tuned.
_THERE = 0.01  # leg lengths from a mark, within which the body has arrived
_SETTING_OFF = 0.3  # cycles before the body moves, in which a foot may lift for the next step
_ON_TIME = (0.25, 1.5)  # frames by which a stop and a pass in stride may miss, which nobody sees


def _lateness(walker: Walker, planned: Trajectory, steps: Steps) -> dict[Mark, float]:
    """Return by how many frames the body or the last foot is late for each mark that it misses, or early."""
    late, walked, near = {}, steps.trajectory, _THERE * walker.leg_length
    for arrival in walker.timetable.arrivals:
        progress = float(at(planned.progress, arrival.planned))
        if progress > walked.progress[-1] + near:  # the walk ends before it, and says why
            continue
        if arrival.wait is None:
            frame = float(walked.frame_of(progress))
        else:
            frame = float(walked.frame_of(progress - near))
            leaving = arrival.planned + arrival.wait + frame - planned.frame_of(progress - near)
            settling = steps.leave * walker.fps < leaving - _SETTING_OFF * walker.cycle_frames
            frame = max(frame, steps.land[settling].max() * walker.fps)
        if max(frame - arrival.due, (arrival.due - frame) * (arrival.wait is None)) > _ON_TIME[arrival.wait is None]:
            late[arrival.mark] = frame - arrival.due
    return late


def timing_warnings(walker: Walker, planned: Trajectory, steps: Steps) -> list[str]:
    warnings = [
        f"The creature is {np.ceil(abs(frames)):.0f} frames {'late' if frames > 0 else 'early'} at the mark "
        f"'{mark.name}'. Give the mark {'a later' if frames > 0 else 'an earlier'} frame."
        for mark, frames in _lateness(walker, planned, steps).items()
    ]
    fastest = min(planned.speed.max(), np.diff(planned.progress).max() * walker.fps)
    if fastest > walker.cycle.speed and not walker.keys.changes_cycle and not walker.cycle.warnings:
        warnings += walker.cycle_at(float(fastest)).warnings
    if walker.settings.stepping == "reactive" and {walker.settings.first_foot, walker.settings.last_foot} != {"auto"}:
        warnings.append("Reactive stepping picks its own feet. For First Foot and Last Foot, set Stepping to Gait.")
    return warnings


def usual_gait(walker: Walker, planned: Trajectory) -> str:
    """Return the name of the gait that most of a walk has, to label its clip with."""
    speed = float(np.median(planned.speed[1:][np.diff(planned.progress) > 0]))
    return (walker.cycle_at(speed) if speed > walker.cycle.speed else walker.cycle).gait.name


def without_runs(walker: Walker, planned: Trajectory, plan: Plan) -> Plan:
    """Return the plan with its run-up and its run-out left out of the clip."""
    table, count = walker.timetable, len(plan.kept)
    last = count - 1
    if table.last is not None:  # legs that hold the body back get to the end later
        lag = float(plan.trajectory.frame_of(at(planned.progress, table.last))) - table.last
        last = min(table.last + round(lag) * (lag > walker.cycle_frames / 2), last)
    return replace(plan, kept=plan.kept[min(table.run_up, last - 1) : last + 1])
