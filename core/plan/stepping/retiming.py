"""Keep the body over its feet where they could not land as planned: it waits for them, then catches up."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...gait.flights import jump_weight
from ...math import Array, dot, smoothstep
from ...math.curves import at
from ...math.filters import running_max, smooth
from ..plan import acted
from ..walker import Walker
from .steps import NUDGE, Steps

# All tuned. Times are in cycles.
_NEAR = 1.2  # round a displaced landing, in which the body is retimed
_NEAR_FADE = 0.6  # over which that fades
_SPEED_SMOOTHING = 0.3  # of the speed that tells a standing body
_LEAD_SMOOTHING = 0.5  # of the feet's lead on the body
_UNDER_WAY = 0.25  # of the cruising speed


def waiting_for_feet(walker: Walker, steps: Steps, edited: Array) -> Steps:
    """Return the same steps, with the trajectory retimed round those that were searched for or `edited`."""
    trajectory, cycle_frames = steps.trajectory, walker.cycle_frames
    frames = np.arange(len(trajectory.progress))
    displaced = ~steps.footholds.direct | np.isin(np.arange(len(steps.leg)), edited)
    landings = steps.land[displaced & np.isfinite(steps.land)] * walker.fps
    if not len(landings):
        return steps
    near = np.zeros(len(frames))
    near[np.minimum(landings.astype(int), frames[-1])] = 1
    near = smooth(running_max(near, _NEAR * cycle_frames), _NEAR_FADE * cycle_frames)
    fixed = np.maximum(jump_weight(steps.flights, frames / walker.fps), acted(steps.acts, len(frames)))
    near *= 1 - smooth(running_max(fixed, _NEAR_FADE * cycle_frames), _NEAR_FADE * cycle_frames)

    homes, nudge = trajectory.homes, NUDGE * walker.leg_length
    ways = at(homes, trajectory.frame_of(trajectory.progress + nudge)) - at(
        homes, trajectory.frame_of(trajectory.progress - nudge)
    )
    ways /= 2 * nudge
    ahead = dot(_feet(walker, steps, frames / walker.fps) - homes, ways).mean(axis=1)
    # A body that stands stays where it stands.
    speeds = smooth(np.gradient(trajectory.progress), _SPEED_SMOOTHING * cycle_frames)
    moving = smoothstep(speeds * cycle_frames / walker.cycle.stride, 0, _UNDER_WAY)
    shifted = trajectory.progress + smooth(ahead, _LEAD_SMOOTHING * cycle_frames) * near * moving
    rising = (np.maximum.accumulate(shifted) + np.minimum.accumulate(shifted[::-1])[::-1]) / 2
    return replace(steps, trajectory=trajectory.retimed(trajectory.frame_of(rising)))


def _feet(walker: Walker, steps: Steps, times: Array) -> Array:
    """Return each foot (frames, legs, 3), moving straight from one footprint to the next."""
    feet = np.empty((len(times), walker.legs, 3))
    bounds = np.searchsorted(steps.leg, np.arange(walker.legs + 1))
    for leg, (first, last) in enumerate(pairwise(bounds)):
        moments = np.column_stack([steps.leave[first:last], steps.land[first:last]]).ravel()[2:]
        numbers = np.interp(times, [-1, *moments], np.arange(len(moments) + 1) // 2)
        feet[:, leg] = at(steps.footholds.position[first:last], numbers)
    return feet
