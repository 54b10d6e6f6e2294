"""Join the steps of two stretches of a route, at a stand or in stride."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import Array, from_rotvec, inverse, smoothstep, to_rotvec
from ...math.tables import joined, rows_of
from ..jumps.joining import in_a_row
from ..plan import Trajectory
from ..stepping.steps import Steps
from ..walker import Walker

# All tuned.
_FADE = 1.0  # cycles over which a difference between the two trajectories dies away
_SHORTEST_SWING = 0.6  # share of its planned time that a swing keeps, when it has to begin late
_COMING_DOWN = 0.1  # seconds in which a foot that is in the air lands, at the least
_LEAST_STANCE = 2  # frames


def followed_by(
    walker: Walker, before: Steps, seam: int, after: Steps, skip: int = 0, brings_feet: bool = False
) -> Steps:
    """Return the steps `before` up to a frame, and from there those `after`, whose own frame `skip` that is.

    With `brings_feet`, the last steps before the seam go to where the feet stand after it.
    """
    now, shift, tick = seam / walker.fps, (seam - skip) / walker.fps, _LEAST_STANCE / walker.fps
    leave, land = np.append(before.leave, after.leave + shift), np.append(before.land, after.land + shift)
    lift, legs = np.append(before.lift, after.lift + shift), np.append(before.leg, after.leg)
    is_old, rows, prints = np.arange(len(legs)) < len(before.leg), list[int](), list[int]()
    for leg in range(walker.legs):
        old, new = np.flatnonzero((legs == leg) & is_old), np.flatnonzero((legs == leg) & ~is_old)
        kept, standing = old[land[old] <= now + tick / 4], new[land[new] <= now][-1]
        later, holds = new[new > standing], kept.copy()
        if len(kept) < len(old) and lift[kept[-1]] < now:  # it is in the air
            early = lift[standing] - now > max(now - land[standing], 2 * _COMING_DOWN) or np.isinf(leave[standing])
            later = new[new >= standing] if early or not len(later) else later
            leave[later[0]], due = lift[kept[-1]], land[old[len(kept)]]
            land[later[0]] = max(land[later[0]], now + _COMING_DOWN, due if np.isinf(land[later[0]]) else now)
        elif len(later):
            earliest = land[kept[-1]] + tick if after.acts else max(now, land[kept[-1]] + tick)
            swing = _SHORTEST_SWING * (land[later[0]] - leave[later[0]])
            stance = lift[standing] - land[standing]  # in stride, no foot stays down longer than the walk's do
            due = land[kept[-1]] + stance if np.isfinite(stance) else np.inf
            leave[later[0]] = max(min(leave[later[0]], due), earliest)
            land[later[0]] = max(land[later[0]], leave[later[0]] + swing)
        if len(later) > 1:
            leave[later[1]] = max(leave[later[1]], land[later[0]] + tick)
            land[later[1]] = max(land[later[1]], leave[later[1]] + tick)
        if brings_feet and lift[standing] >= now:
            holds[-1] = standing
        rows, prints = [*rows, *kept, *later], [*prints, *holds, *later]

    count = len(after.trajectory.position)
    rest = _going_on(walker, before.trajectory.lasting(seam + 1), after.trajectory.retimed(np.arange(skip, count)))
    whole = in_a_row([before.trajectory.lasting(seam), rest])
    return Steps(
        replace(whole, stairs=(*whole.stairs, *rest.stairs), gaps=(*whole.gaps, *rest.gaps)),
        before.cycle,
        joined([before.gait.lasting(seam), rows_of(after.gait, slice(skip, None))]),
        legs[rows],
        leave[rows],
        land[rows],
        rows_of(joined([before.footholds, after.footholds]), np.array(prints)),
        (*before.problems, *(replace(each, seconds=max(each.seconds + shift, now)) for each in after.problems)),
        after.failed,
        (
            *before.flights,
            *(replace(each, moments=each.moments + shift) for each in after.flights if each.lift + shift > now),
        ),
        (*before.acts, *(replace(each, first=each.first + seam - skip) for each in after.acts)),
        after.setback,
    )


def _going_on(walker: Walker, before: Trajectory, after: Trajectory) -> Trajectory:
    """Return the trajectory `after`, eased so that it begins where the other ends, and as fast."""
    shares = np.minimum(np.arange(len(after.position)) / (_FADE * walker.cycle_frames), 1)
    weights, leads = smoothstep(shares, 1, 0), shares * (1 - shares) ** 2 * _FADE * walker.cycle_frames

    def moved(old: Array, new: Array) -> Array:
        lacking = old[-1] - old[max(len(old) - 2, 0)] - (new[min(1, len(new) - 1)] - new[0])
        return new + np.multiply.outer(weights, old[-1] - new[0]) + np.multiply.outer(leads, lacking)

    def turned(old: Array, new: Array) -> Array:
        return from_rotvec(np.multiply.outer(weights, to_rotvec(old[-1] @ inverse(new[0])))) @ new

    return replace(
        after.counted_from(after.progress[0] - before.progress[-1]),
        position=moved(before.position, after.position),
        homes=moved(before.homes, after.homes),
        rotation=turned(before.rotation, after.rotation),
        home_rotations=turned(before.home_rotations, after.home_rotations),
    )
