"""A sharp turn in full stride: the body brakes, turns over its feet, and sets off the new way."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...gait.reach import widest_turn
from ...gait.schedule import GaitSchedule
from ...math import DEGREE, Array, X, Z, axis_angle, length, smoothstep
from ...math.curves import ease_in
from ..start_stop import crawling_duties
from ..walker import Walker
from .steps import Steps
from .transition import Places, run_up, steps_along

# All tuned.
_BIPED_TURN = 100 * DEGREE  # in a cycle, on average
_SHARE_OF_WIDEST = 0.55  # likewise on more legs, of the most that they can turn on the spot
_LEAST_CYCLES = 2  # one to brake and one to set off
_BIPED_WIDENING = 0.08  # leg lengths that its feet stand farther out, so that they pass each other
_WIDENING = 0.19  # likewise for more legs that are upright
_HARDEST = 0.47  # gravities; the mean push that changes the way
_WIDE = (0.47, 0.3)  # shares of the clip from its middle, between which that begins
_TURNING = (0.06, 0.94)  # the shares of the clip between which the body turns


def step_pivot(walker: Walker, leaving: Walker) -> tuple[Steps, range]:
    """Return the steps, and the frames that the clip keeps."""
    character, cycle, angle = walker.character, walker.cycle, (walker.settings.turn_angle or 180) * DEGREE
    duty = float(crawling_duties(cycle.duties, 0).mean())
    per_cycle = _BIPED_TURN if character.is_biped else _SHARE_OF_WIDEST * widest_turn(character, 0.0, duty)
    change = axis_angle(Z, angle) @ X - X
    pushing = cycle.speed * float(length(change)) / (_HARDEST * character.gravity * cycle.seconds)
    frames = round(math.ceil(max(abs(angle) / per_cycle, pushing, _LEAST_CYCLES)) * walker.cycle_frames)
    (times, kept), seconds = run_up(walker, leaving, frames), frames / walker.fps

    def way(when: Array) -> Places:
        moved = cycle.speed * (np.outer(when, X) + np.outer(ease_in(when, seconds), change))
        facing = axis_angle(Z, angle * smoothstep(when / seconds, *_TURNING))
        return character.origin + moved @ character.axes.T, character.axes @ facing

    gait = GaitSchedule.steady(cycle, len(times))
    share_of_speed = length(X + np.outer(smoothstep(times, 0, seconds), change))
    gait = replace(gait, duties=crawling_duties(gait.duties, share_of_speed[:, None]))
    widest = (_BIPED_WIDENING if character.is_biped else _WIDENING) * walker.leg_length * (1 - character.sprawl)
    widening = widest * smoothstep(np.abs(times / seconds - 0.5), *_WIDE)
    return steps_along(walker, gait, times / cycle.seconds, times, kept, way, widening), kept
