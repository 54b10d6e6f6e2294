"""Keep the body over its feet where they could not land as planned: it waits for them, then catches up."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...math import Array, dot, smoothstep
from ...math.signals import at, smooth, widen
from ..walker import Walker
from .steps import Steps


def balanced(walker: Walker, steps: Steps, displaced: Array) -> Steps:
    """The same steps, with the passage retimed round those that are `displaced` (steps,) from their homes."""
    passage, cycle_frames = steps.passage, walker.cycle.seconds * walker.fps
    frames = np.arange(len(passage.progress))
    landings = steps.land[displaced & np.isfinite(steps.land)] * walker.fps
    if not len(landings):
        return steps
    near = np.zeros(len(frames))
    near[np.minimum(landings.astype(int), frames[-1])] = 1
    near = smooth(widen(near, 1.2 * cycle_frames), 0.6 * cycle_frames)

    homes, nudge = passage.trajectory.homes, 0.1 * walker.size
    ways = at(homes, passage.frame_of(passage.progress + nudge)) - at(homes, passage.frame_of(passage.progress - nudge))
    ways /= 2 * nudge
    ahead = dot(_feet(walker, steps, frames / walker.fps) - homes, ways).mean(axis=1)
    # A body that stands stays where it stands.
    moving = smoothstep(
        smooth(np.gradient(passage.progress), 0.3 * cycle_frames) * cycle_frames / walker.cycle.stride, 0, 0.25
    )
    shifted = passage.progress + smooth(ahead, 0.5 * cycle_frames) * near * moving
    rising = (np.maximum.accumulate(shifted) + np.minimum.accumulate(shifted[::-1])[::-1]) / 2
    return replace(steps, passage=passage.retimed(passage.frame_of(rising)))


def _feet(walker: Walker, steps: Steps, times: Array) -> Array:
    """(frames, legs, 3) each foot, moving straight from one footprint to the next."""
    feet = np.empty((len(times), walker.legs, 3))
    bounds = np.searchsorted(steps.leg, np.arange(walker.legs + 1))
    for leg, (first, last) in enumerate(pairwise(bounds)):
        moments = np.column_stack([steps.leave[first:last], steps.land[first:last]]).ravel()[2:]
        numbers = np.interp(times, [-1, *moments], np.arange(len(moments) + 1) // 2)
        feet[:, leg] = at(steps.holds.position[first:last], numbers)
    return feet
