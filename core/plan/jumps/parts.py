"""A jump in the three parts that a game plays while its physics moves the character: start, fall and land."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ..plan import Plan

# Tuned. Shares of the time in the air: the fall drifts between these two, and its first pose is the later one.
_FALLING = (0.72, 0.84)
_FALL_SECONDS = 1.0  # the length of the loop, slow enough to read as a drift
_FOR_EVER = 1e3  # seconds; stands in for a flight that never ends


def falling_frames(jump: Plan) -> tuple[float, int]:
    """Return the frames of the jump that the fall drifts between. The three parts meet on the second."""
    flight = jump.flights[0]
    early, late = (flight.lift + share * (flight.land - flight.lift) for share in _FALLING)
    return early * jump.fps, int(late * jump.fps)


def cut_jump(jump: Plan, part: str) -> Plan:
    """Return the jump with only its start or its landing kept."""
    meeting = falling_frames(jump)[1]
    return replace(jump, kept=range(meeting + 1) if part == "start" else range(meeting, jump.kept.stop))


def fall_of(jump: Plan) -> Plan:
    """Return a loop that hangs in the air where the jump's parts meet."""
    frames, steps = round(_FALL_SECONDS * jump.fps) + 1, jump.steps
    before = ~np.isfinite(steps.land)
    times = {"land": np.where(before, -np.inf, _FOR_EVER), "lift": np.where(before, -_FOR_EVER, np.inf)}
    aloft = replace(steps, **times)
    return replace(
        jump,
        trajectory=jump.trajectory.retimed(np.full(frames, falling_frames(jump)[1])),
        steps=aloft,
        gait=GaitSchedule.steady(jump.cycle, frames),
        loop=True,
        kept=range(frames),
        flights=(),
    )
