"""A sharp turn in full stride: the body brakes, turns over its feet, and sets off the new way."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.pivot_ways import pivot_way
from ...gait.schedule import GaitSchedule
from ...math import DEGREE, Array, Z, axis_angle, smoothstep
from ..start_stop import crawling_duties
from ..walker import Walker
from .steps import Steps
from .transition import Places, run_up, steps_along

# All tuned.
_BIPED_WIDENING = 0.08  # leg lengths that its feet stand farther out, so that they pass each other
_WIDENING = 0.19  # likewise for more legs, unless they stand wide already
_WIDE = (0.47, 0.3)  # shares of the clip from its middle, between which that begins


def step_pivot(walker: Walker, leaving: Walker) -> tuple[Steps, range]:
    """Return the steps, and the frames that the clip keeps."""
    character, cycle, angle = walker.character, walker.cycle, (walker.settings.turn_angle or 180) * DEGREE
    duty = float(crawling_duties(cycle.duties, 0).mean())
    turn = pivot_way(character, cycle, angle, duty, walker.bendiness, walker.fps)
    times, kept = run_up(walker, leaving, round(turn.seconds * walker.fps))

    def way(when: Array) -> Places:
        moved, yaw = turn.places(when)
        moved = np.stack([moved.real, moved.imag], -1) @ character.axes.T[:2]
        return character.origin + moved, character.axes @ axis_angle(Z, yaw)

    gait = GaitSchedule.steady(cycle, len(times))
    gait = replace(gait, duties=crawling_duties(gait.duties, turn.share_of_speed(times)[:, None]))
    widest = (_BIPED_WIDENING if character.is_biped else _WIDENING) * walker.leg_length * (1 - character.splay)
    widening = widest * smoothstep(np.abs(times / turn.seconds - 0.5), *_WIDE)
    return steps_along(walker, gait, times / cycle.seconds, times, kept, way, widening, turn.winds), kept
