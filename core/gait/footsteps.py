"""Footsteps, and which of them each foot is on or between on every frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..math import Array

_INSTANT = 1e-6  # seconds; a foot is down on the very frames that it lands and lifts
_MOST_SHORTENING = 0.3  # of a contact, that each of its ends may give up. Tuned


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Every footprint, in world space, sorted by leg and then by time. Frame 0 is at 0 seconds.

    Each leg's first step lands at or before the first frame and its last lifts at or after the
    last frame. Those two times may be infinite, for a foot that stands.
    """

    leg: Array  # (steps,)
    land: Array  # (steps,) seconds
    lift: Array  # (steps,) seconds
    position: Array  # (steps, 3) the middle of the sole
    rotation: Array  # (steps, 3, 3) columns: the way the creature faces, left, the ground's normal
    controls: Array  # (steps, 2, 3) inner Bézier points of the swing that arrives here

    @property
    def followed(self) -> Array:
        """(steps,) bool: the next step is the same leg's."""
        return np.append(self.leg[1:] == self.leg[:-1], False)


@dataclass(frozen=True, eq=False)
class Contacts:
    """Every array is (frames, legs)."""

    step: Array  # the footprint that the foot last landed on
    coming: Array  # the one that it is heading for; the same while it is down
    down: Array
    swing: Array  # share of its swing that has passed; 0 while it is down


def locate(steps: Footsteps, times: Array, legs: int) -> Contacts:
    """Return where every foot is among its footsteps at these rising times."""
    bounds = np.searchsorted(steps.leg, np.arange(legs + 1))
    span = times[-1] - times[0] + 4
    keys = steps.leg * span + np.clip(steps.land, times[0] - 1, times[-1] + 1)
    step = np.searchsorted(keys, np.arange(legs) * span + times[:, None] + _INSTANT, side="right") - 1
    step = np.maximum(step, bounds[:-1])
    down = (times[:, None] <= steps.lift[step] + _INSTANT) | (step == bounds[1:] - 1)
    coming = step + ~down
    lift = np.where(down, times[:, None], steps.lift[step])
    air_time = np.where(down, 1, steps.land[coming] - lift)
    return Contacts(step, coming, down, (times[:, None] - lift) / air_time)


def shortened(steps: Footsteps, contacts: Contacts, times: Array, unwanted: Array) -> Footsteps:
    """Return the steps with feet landing later and lifting earlier, so as not to be down on these (frames, legs)."""
    frames, _ = met = np.nonzero(unwanted)
    step, when, frame = contacts.step[met], times[frames], times[1] - times[0]
    land, lift = steps.land.copy(), steps.lift.copy()
    early = when - land[step] < lift[step] - when
    np.maximum.at(land, step[early], when[early] + frame)
    np.minimum.at(lift, step[~early], when[~early] - frame)
    most = _MOST_SHORTENING * np.nan_to_num(steps.lift - steps.land, posinf=0)
    return replace(steps, land=np.minimum(land, steps.land + most), lift=np.maximum(lift, steps.lift - most))


def intervals(steps: Footsteps, legs: int, start: float, end: float) -> list[list[tuple[float, float]]]:
    """Return, per leg, when it is down between two times, in seconds from the first."""
    mine = (steps.lift > start + _INSTANT) & (steps.land < end - _INSTANT)
    times = np.clip(np.column_stack([steps.land[mine], steps.lift[mine]]), start, end) - start
    found: list[list[tuple[float, float]]] = [[] for _ in range(legs)]
    for leg, (down, up) in zip(steps.leg[mine].tolist(), times.round(6).tolist(), strict=True):
        found[leg].append((down, up))
    return found
