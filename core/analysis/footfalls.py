"""When each foot of any animation is down, even where it slides or floats, and the speed that the feet imply."""

from __future__ import annotations

import numpy as np

from ..gait.tables import first_leg, gaits_for, touchdowns
from ..math import Array, dot, length, unit
from ..math.filters import Timeline, running_max
from ..rig.character import Character

# All tuned on artists' loops and on captures. Lengths are in leg lengths.
_LOW, _LOW_SHARE = 0.02, 0.2  # a foot is low within this of its own floor, or this share of its lift if that is more
_FLOOR_PERCENTILE = 15
_LEFT_BEHIND = 0.7  # a foot that goes with the body at less than this share of its speed is being stepped from
_STILL = 0.15  # a second; so is one that is slower than this
_BLIP = 0.03  # seconds each way; shorter contacts and shorter lifts are noise
_DUTY_WEIGHT = 0.7  # of a duty factor's error against a phase's, in naming a gait
_ALIASES = ("even", "custom", "metachronal", "sneak", "amble")  # told from a walk only by choice


def foot_motion(soles: Array, time: Timeline) -> tuple[Array, Array]:
    """Return each foot's height above its own floor (frames, legs), and the level velocity of its lowest probe."""
    frames, legs = np.ogrid[: len(soles) - 1, : soles.shape[1]]
    heights = soles[:, :, 2]
    lowest = (heights[1:] + heights[:-1]).argmin(-1)
    velocity = (soles[frames + 1, legs, :, lowest] - soles[frames, legs, :, lowest]) * time.fps * (1, 1, 0)
    return heights.min(-1) - np.percentile(heights.min(-1), _FLOOR_PERCENTILE, axis=0), time.on_frames(velocity)


def implied_velocity(character: Character, heights: Array, velocity: Array, time: Timeline) -> Array:
    """Return the body's velocity (3,) over a floor that runs under the low feet of a clip in place."""
    low = _low(character, heights)
    weights = np.exp(-np.maximum(heights, 0) / (_LOW * character.leg_length))
    implied = -(velocity * weights[..., None]).sum((0, 1)) / weights.sum()
    stepped_from = low & (dot(velocity, implied) < 0)
    if stepped_from.any():
        implied = -velocity[stepped_from].mean(0)
    down = find_contacts(character, heights, velocity + implied, np.broadcast_to(implied, (time.frames, 3)), time)
    return -velocity[down].mean(0) if down.any() else implied


def find_contacts(character: Character, heights: Array, velocity: Array, body: Array, time: Timeline) -> Array:
    """Return which feet are down (frames, legs), given their motion over the ground and the body's (frames, 3)."""
    still = length(velocity) < _STILL * character.leg_length
    left_behind = (
        dot(velocity, unit(body)[:, None]) < _LEFT_BEHIND * length(body)[:, None] - _STILL * character.leg_length
    )
    down = (_low(character, heights) & (still | left_behind)) * 1.0
    reach = _BLIP * time.fps
    filled = -running_max(-running_max(down, reach, time.loop), reach, time.loop)
    return running_max(-running_max(-filled, reach / 2, time.loop), reach / 2, time.loop) > 0


def cycle_timing(down: Array) -> tuple[Array, Array]:
    """Return when each leg lands and its duty factor (legs,), from one cycle's frames without the repeated one.

    A foot that touches more than once counts as down for all but its longest time in the air.
    """
    frames, phases, duties = len(down), [], []
    for own in down.T:
        touches = np.flatnonzero(own) if own.any() else np.zeros(1, int)
        gaps = np.diff(touches, append=touches[0] + frames)
        phases.append((touches[gaps.argmax()] + gaps.max()) % frames / frames)
        duties.append(1 - (gaps.max() - 1 + (gaps.max() > 1)) / frames)
    return np.array(phases), np.array(duties)


def name_gait(character: Character, phases: Array, duties: Array) -> str:
    """Return the name of the gait whose footfalls are most like these."""
    sides, errors = character.sides, {}
    for gait in gaits_for(sides).values():
        if gait.name not in _ALIASES and not (gait.name == "run" and len(sides) == 4):
            patterns = [touchdowns(gait, sides, character.ranks, lead) for lead in ("left", "right")]
            apart = (np.array(patterns) - phases + phases[first_leg(sides)] + 0.5) % 1 - 0.5
            errors[gait.name] = np.abs(apart).mean(1).min() + _DUTY_WEIGHT * abs(gait.duty - duties.mean()) / 2
    return min(errors, key=errors.__getitem__)


def _low(character: Character, heights: Array) -> Array:
    return heights < np.maximum(_LOW * character.leg_length, _LOW_SHARE * heights.max(0))
