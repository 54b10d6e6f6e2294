"""How long a sharp turn in full stride lasts, and the way that the body goes in it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..math import DEGREE, Array, smoothstep
from ..math.curves import running_sum
from ..rig.character import Character
from .cycle import Cycle
from .reach import widest_turn

# All tuned.
_BIPED_TURN = 100 * DEGREE  # in a cycle, on average
_SHARE_OF_WIDEST = 0.55  # likewise on more legs, of the most that they can turn on the spot
_LEAST_CYCLES = 2  # one to brake and one to set off
_HARDEST = 0.47  # gravities; the mean push that changes the way
_TURNING = (0.06, 0.94)  # the shares of the clip between which the body turns
_EARLY_BRAKING = 2.0  # a power of the share of the speed, so that many legs have slowed before they turn fastest
_LONG_BACK = 3.0  # leg lengths from the first hips to the last; a longer back that bends winds round
_EASING = 2.4  # a winding body's bend lasts this times as long as one at its sharpest throughout
_SAMPLES = np.linspace(0, 1, 513)  # shares of the clip, at which the way is worked out


@dataclass(frozen=True, eq=False)
class PivotWay:
    """Places are complex, in the creature space of the clip's first frame."""

    seconds: float
    speed: float  # of the loop at both ends
    yaws: Array  # (samples,)
    velocities: Array  # (samples,) in shares of that speed
    winds: bool  # each row of legs follows the one ahead

    def places(self, times: Array) -> tuple[Array, Array]:
        """Return where the middle of the body is at any times, and its yaw."""
        own, within = _SAMPLES * self.seconds, np.clip(times, 0, self.seconds)
        gone = running_sum((self.velocities[1:] + self.velocities[:-1]) / 2 * np.diff(own))
        beyond = (times - within) * np.interp(times, own, self.velocities)
        return self.speed * (np.interp(times, own, gone) + beyond), np.interp(times, own, self.yaws)

    def share_of_speed(self, times: Array) -> Array:
        return np.interp(times, _SAMPLES * self.seconds, np.abs(self.velocities))


def pivot_way(character: Character, cycle: Cycle, angle: float, duty: float, bendiness: float, fps: float) -> PivotWay:
    """Return the way of a turn that lasts whole cycles. `duty` is that of a crawl, and `bendiness` is the walker's.

    A biped cuts straight back. More legs cannot run sideways, so they slow down and go the way that they face. A long
    back keeps its speed and winds round, since its ends would take an age to step round its middle.
    """
    change, back = np.exp(1j * angle) - 1, float(np.ptp(cycle.homes[:, 0]))
    winds = bool(bendiness) and float(np.ptp(character.hips[:, 0])) > _LONG_BACK * character.leg_length
    per_cycle = _BIPED_TURN if character.is_biped else _SHARE_OF_WIDEST * widest_turn(character, 0.0, duty)
    cycles = (back + _EASING * abs(angle) / bendiness) / cycle.stride if winds else abs(angle) / per_cycle
    pushing = cycle.speed * abs(change) / (_HARDEST * character.gravity * cycle.seconds)
    seconds = round(math.ceil(max(cycles, pushing, _LEAST_CYCLES)) * cycle.seconds * fps) / fps
    if winds:  # the head starts to turn on the first frame, and the tail ends on the last
        lead = float(np.abs(cycle.homes[:, 0]).max()) / (cycle.speed * seconds)
        yaws = angle * smoothstep(_SAMPLES, lead, 1 - lead)
        return PivotWay(seconds, cycle.speed, yaws, np.exp(1j * yaws), winds)
    yaws, straight = angle * smoothstep(_SAMPLES, *_TURNING), 1 + change * smoothstep(_SAMPLES)
    velocities = straight if character.is_biped else np.abs(straight) ** _EARLY_BRAKING * np.exp(1j * yaws)
    return PivotWay(seconds, cycle.speed, yaws, velocities, winds)
